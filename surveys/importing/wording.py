"""Whether a header asks an item's question.

Overall likeness cannot decide this: "I trust…" and "I do not trust…" are nearly the same text. So the two are aligned
word by word, and only differences that keep the meaning are allowed.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from rapidfuzz.distance import OSA

from surveys.tables.words import MARKUP, plain

MAX_HEADER_LETTERS = 1_500
MAX_NAME_WORDS = 5
TYPO, FILLER, NAME, STEM = 2, 2, 3, 1
NO_MATCH = 1_000

_NEGATIONS = frozenset(["not", "no", "never", "nor", "neither", "without", "hardly", "unable", "nothing"])
_NEGATING_PREFIXES = ("un", "in", "im", "ir", "il", "dis", "mis", "non")
_FILLERS = frozenset(["a", "an", "the", "this", "that", "to", "of", "very", "with", "in", "is", "was", "are", "were"])
# What questionnaires call the thing being rated, and researchers replace with its name.
_SUBJECT = re.compile(r"((the|this|that) )?((ai|search) )?(system|engine|task|product|tool|app|website)( s)?")
_REWRITES = [
    (re.compile(r"\b(cannot|can['’]?t)\b"), "can not"),
    (re.compile(r"n['’]t\b"), " not"),
    (re.compile(r"\bi['’]m\b"), "i am"),
    (re.compile(r"\bit['’]s\b"), "it is"),
    (MARKUP, " "),
    # Finstad's (2006) replacement in the SUS, which most studies now use.
    (re.compile(r"\b(cumbersome ?/ ?)?awkward\b"), "cumbersome"),
]
_WORD_AFTER_GAP = re.compile(r"([\W_]*)(\d+|[^\W\d_]+)")


@dataclass(frozen=True)
class Sentence:
    words: tuple[str, ...]
    breaks: frozenset[int]
    """The places between words where a stem or a number may end and the statement begin."""


@lru_cache(maxsize=8192)
def sentence(text: str) -> Sentence:
    text = plain(text[-MAX_HEADER_LETTERS:])
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    found = _WORD_AFTER_GAP.findall(text.rstrip(" .?!:*])"))
    words = tuple(word for _, word in found)
    breaks = {0, len(words)} | {place for place, (gap, _) in enumerate(found) if gap.strip(" '’")}
    breaks |= {edge for place, word in enumerate(words) if word.isdigit() for edge in (place, place + 1)}
    return Sentence(words, frozenset(breaks))


@lru_cache(maxsize=32768)
def distance(item_text: str, header_text: str) -> int | None:
    """How far a header's wording is from an item's, with 0 for the same. None if it asks something else."""
    item, header = sentence(item_text).words, sentence(header_text)
    if item == header.words:
        return 0
    asked, subjects = header.words, _subjects(item)

    @cache
    def rest(done: int, at: int) -> int:
        """The least cost of aligning what remains of both."""
        if done == len(item):
            return NO_MATCH if at not in header.breaks else STEM * (at < len(asked))
        if item[done : done + 1] == asked[at : at + 1] and done not in subjects and item[done] not in _FILLERS:
            return rest(done + 1, at + 1)
        steps = _steps(item[done : done + 2], asked[at : at + 2])
        if done in subjects:
            steps += [(NAME, subjects[done] - done, length) for length in _name_lengths(asked[at:])]
        return min((cost + rest(done + used, at + read) for cost, used, read in steps), default=NO_MATCH)

    starts = [start for start in header.breaks if not start or asked[start - 1] not in _NEGATIONS]
    cost = min(STEM * (start > 0) + rest(0, start) for start in starts)
    return cost if cost <= 2 * STEM + NAME + len(item) // 2 else None


def _steps(item: tuple[str, ...], asked: tuple[str, ...]) -> list[tuple[int, int, int]]:
    """Ways forward from the next two words of each: a cost, and how many words of item and header it uses."""
    steps = [(FILLER, 1, 0)] if item[0] in _FILLERS else []
    if not asked:
        return steps
    if asked[0] in _FILLERS:
        steps.append((FILLER, 0, 1))
    if item[0] == asked[0]:
        steps.append((0, 1, 1))
    elif _is_typo(item[0], asked[0]) or {item[0], asked[0]} <= _FILLERS:
        steps.append((TYPO, 1, 1))
    elif item[0] == "".join(asked):
        steps.append((TYPO, 1, 2))
    elif asked[0] == "".join(item):
        steps.append((TYPO, 2, 1))
    return steps


def _is_typo(word: str, typed: str) -> bool:
    if word.isdigit() or typed.isdigit() or (word in _NEGATIONS) != (typed in _NEGATIONS):
        return False
    if word.startswith(_NEGATING_PREFIXES) != typed.startswith(_NEGATING_PREFIXES) and abs(len(word) - len(typed)) > 1:
        return False
    longest = max(len(word), len(typed))
    # Two slips at the start of a word often make its opposite: increased, decreased.
    allowed = 0 if longest < 3 else 2 if longest >= 8 and word[:2] == typed[:2] else 1
    return OSA.distance(word, typed, score_cutoff=allowed) <= allowed


@lru_cache(maxsize=1024)
def _subjects(item: tuple[str, ...]) -> dict[int, int]:
    """Where each mention of the rated system ends, by where it starts."""
    spans = ((start, end) for start in range(len(item)) for end in range(start + 1, min(start + 4, len(item)) + 1))
    return {start: end for start, end in spans if _SUBJECT.fullmatch(" ".join(item[start:end]))}


def _name_lengths(asked: tuple[str, ...]) -> range:
    name = asked[:MAX_NAME_WORDS]
    return range(1, next((place for place, word in enumerate(name) if word in _NEGATIONS), len(name)) + 1)
