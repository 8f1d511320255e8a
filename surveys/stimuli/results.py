"""A page of search results, with everything that any of the three interfaces shows."""

from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from django.utils.text import Truncator

from surveys.stimuli.collections import Corpus

if TYPE_CHECKING:
    from surveys.stimuli.ranking import Hit

PER_PAGE = 10
COLOURS = 8
SNIPPET_WORDS, SNIPPET_CHARACTERS = 22, 200


@dataclass(frozen=True)
class Segment:
    """One word's part of a bar. `start` and `width` are percentages of the top result's bar."""

    word: str
    colour: int
    share: float
    start: float
    width: float


@dataclass(frozen=True)
class Result:
    position: int
    title: str
    snippet: str
    relevance: float
    confidence: float
    segments: list[Segment]


@dataclass(frozen=True)
class Listing:
    results: list[Result]
    matches: int
    first: int
    last: int


def listing(corpus: Corpus, query: str, page: int) -> Listing:
    from surveys.stimuli.ranking import search  # Loads numpy, which the rest of a journey does without.

    start = (page - 1) * PER_PAGE
    ranking = search(corpus, query, start, PER_PAGE)
    documents = corpus.documents([hit.position for hit in ranking.hits])
    results = [
        Result(
            hit.position,
            document.title,
            Truncator(Truncator(document.text[:2000]).words(SNIPPET_WORDS)).chars(SNIPPET_CHARACTERS),
            100 * hit.relevance,
            100 * hit.confidence,
            _segments(hit, ranking.words),
        )
        for hit, document in zip(ranking.hits, documents, strict=True)
    ]
    return Listing(results, ranking.matches, start + 1, start + len(results))


def _segments(hit: "Hit", words: list[str]) -> list[Segment]:
    widths = [100 * share * hit.relevance for share in hit.shares]
    parts = zip(words, hit.shares, accumulate(widths, initial=0.0), widths, strict=False)
    return [
        Segment(word, place % COLOURS, 100 * share, start, width)
        for place, (word, share, start, width) in enumerate(parts)
        if share
    ]
