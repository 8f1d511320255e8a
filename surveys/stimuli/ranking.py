"""BM25, and what the explaining interfaces show of it. This loads numpy, so import it only to search."""

import logging
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import bm25s
import numpy as np
from bm25s.stopwords import STOPWORDS_EN

from surveys.models.interaction import Document
from surveys.refusal import Refusal
from surveys.stimuli import collections
from surveys.tables.words import plain

K1, B = 1.2, 0.75
DROPOUT = 0.2
"""The chance that a word of the query is left out, in the measure of confidence."""

# bm25s sets its own logger to DEBUG.
logging.getLogger("bm25s").setLevel(logging.WARNING)

_POSSESSIVE = re.compile(r"['’]s\b")
# Indic and Thai vowel signs are not \w, but belong to their word.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0e7f])+")
_STOP_WORDS = frozenset(STOPWORDS_EN)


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
def _singular(word: str) -> str:
    """Regular English plurals only, so that a term is still a word that people recognise."""
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes")) else word.removesuffix("s")


def build(documents: Iterable[Document]) -> bm25s.BM25:
    vocabulary: dict[str, int] = {}
    ids = [
        [vocabulary.setdefault(_singular(word), len(vocabulary)) for word in _words(f"{entry.title} {entry.text}")]
        for entry in documents
    ]
    if not vocabulary:
        raise Refusal("The documents have no words to search for.")
    index = bm25s.BM25(k1=K1, b=B, method="lucene", dtype="float64")
    index.index(bm25s.tokenization.Tokenized(ids, vocabulary), show_progress=False)
    return index


@lru_cache(maxsize=4)
def _index(folder: Path | None) -> bm25s.BM25:
    if folder is None:
        return build(collections.built_in_documents())
    return bm25s.BM25.load(folder, mmap=True, show_progress=False)


def search(corpus: collections.Corpus, query: str, start: int, count: int) -> Ranking:
    """The hits from place `start`, counting from 0. A repeated term counts once, and ties keep the file's order."""
    typed: dict[str, str] = {}
    for word in _words(query):
        typed.setdefault(_singular(word), word)
    if not typed:
        return Ranking([], 0, [])
    index = _index(corpus.uploaded.folder if corpus.uploaded else None)
    parts = np.array([index.get_scores([term]) for term in typed])
    scores = parts.sum(axis=0)
    matching = np.flatnonzero(scores)
    order = matching[np.argsort(-scores[matching], kind="stable")]
    hits = [
        Hit(int(column) + 1, tuple(parts[:, column].tolist()), float(scores[column] / scores[order[0]]))
        for column in order[start : start + count]
    ]
    return Ranking(list(typed.values()), len(order), hits)
