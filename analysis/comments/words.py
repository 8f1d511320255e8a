"""How a search compares words: in any script, without letter case, accents, or differences of width and spacing."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import groupby

from surveys.tables.words import plain

_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_ALIKE = str.maketrans({"ı": "i", "’": "'", "“": '"', "”": '"', "„": '"'})


def searchable(text: str) -> str:
    return " ".join(_folded(text).split())


def terms_of(search: str) -> list[str]:
    """Each word, or each phrase that stands in quotation marks."""
    return list(dict.fromkeys(phrase or word for phrase, word in _TERM.findall(searchable(search))))


def marked(text: str, terms: Sequence[str]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether a search for these terms found it."""
    if not terms:
        return [(text, False)]
    letters = list(map(cache(_folded), text))
    origins = [place for place, own in enumerate(letters) for _ in own]
    pattern = "|".join(r"\s+".join(map(re.escape, term.split())) for term in sorted(terms, key=len, reverse=True))
    found = {place for match in re.finditer(pattern, "".join(letters)) for place in origins[slice(*match.span())]}
    pieces = groupby(enumerate(text), lambda each: each[0] in found)
    return [("".join(letter for _, letter in piece), is_found) for is_found, piece in pieces]


def _folded(text: str) -> str:
    return plain(text).translate(_ALIKE)
