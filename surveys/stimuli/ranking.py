"""BM25, and what the explaining interfaces show of it. This loads numpy, so import it only to search."""

import logging
import math
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

import bm25s
import numpy as np
import Stemmer
from bm25s.stopwords import STOPWORDS_EN
from filelock import FileLock

from surveys.models.interaction import Collection, Document
from surveys.refusal import Refusal
from surveys.stimuli import collections
from surveys.tables.words import plain

K1, B = 1.2, 0.75
DROPOUT = 0.2
"""The chance that a word of the query is left out, in the measure of confidence."""

# bm25s sets its own logger to DEBUG.
logging.getLogger("bm25s").setLevel(logging.WARNING)

_INDEX = "stems"
_POSSESSIVE = re.compile(r"['’]s\b")
# Indic and Thai vowel signs are not \w, but belong to their word.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0e7f])+")
_STOP_WORDS = frozenset(STOPWORDS_EN)
_MISSED_PLURALS = {"buses": "bus", "busses": "bus", "gases": "gas", "lenses": "lens", "quizzes": "quiz"}
"""Common plurals to which Snowball gives another stem than to their singular."""


@dataclass(frozen=True)
class Hit:
    position: int
    parts: tuple[float, ...]
    """What each of the query's terms adds to the score."""
    relevance: float
    """The score, as a share of the top result's."""

    @property
    def shares(self) -> list[float]:
        return [part / sum(self.parts) for part in self.parts]

    @property
    def confidence(self) -> float:
        """1 − SD / mean of the score, when each term is left out at random. The score is a sum, so this is exact."""
        return 1 - math.sqrt(DROPOUT / (1 - DROPOUT)) * math.hypot(*self.shares)


@dataclass(frozen=True)
class Ranking:
    words: list[str]
    """A word as typed for each of the query's terms."""
    matches: int
    hits: list[Hit]


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(_POSSESSIVE.sub("", plain(text))) if word not in _STOP_WORDS]


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    # A stemmer may not be shared between threads.
    return Stemmer.Stemmer("english", 0).stemWord(_MISSED_PLURALS.get(word, word))


def build(documents: Iterable[Document]) -> bm25s.BM25:
    vocabulary: dict[str, int] = {}
    ids = [
        [vocabulary.setdefault(_stem(word), len(vocabulary)) for word in _words(f"{entry.title} {entry.text}")]
        for entry in documents
    ]
    if not vocabulary:
        raise Refusal("The documents have no words to search for.")
    index = bm25s.BM25(k1=K1, b=B, method="lucene", dtype="float64")
    index.index(bm25s.tokenization.Tokenized(ids, vocabulary), show_progress=False)
    return index


def save(collection: Collection, documents: Iterable[Document]) -> None:
    """Write the index, whole or not at all."""
    folder, unfinished = collection.folder / _INDEX, collection.folder / "unfinished"
    build(documents).save(unfinished, show_progress=False)
    shutil.rmtree(folder, ignore_errors=True)
    unfinished.rename(folder)


@lru_cache(maxsize=4)
def _index(key: UUID | None) -> bm25s.BM25:
    if key is None:
        return build(collections.built_in_documents())
    collection = Collection.objects.get(key=key)
    with FileLock(collection.folder / "lock"):
        # Version 0.1.0 indexed words, not their stems.
        if not (collection.folder / _INDEX).exists():
            save(collection, collection.documents.order_by("position").iterator())
    return bm25s.BM25.load(collection.folder / _INDEX, mmap=True, show_progress=False)


def search(corpus: collections.Corpus, query: str, start: int, count: int) -> Ranking:
    """The hits from place `start`, counting from 0. A repeated term counts once, and ties keep the file's order."""
    typed: dict[str, str] = {}
    for word in _words(query):
        typed.setdefault(_stem(word), word)
    if not typed:
        return Ranking([], 0, [])
    index = _index(corpus.uploaded.key if corpus.uploaded else None)
    parts = np.array([index.get_scores([term]) for term in typed])
    scores = parts.sum(axis=0)
    matching = np.flatnonzero(scores)
    order = matching[np.argsort(-scores[matching], kind="stable")]
    hits = [
        Hit(int(column) + 1, tuple(parts[:, column].tolist()), float(scores[column] / scores[order[0]]))
        for column in order[start : start + count]
    ]
    return Ranking(list(typed.values()), len(order), hits)
