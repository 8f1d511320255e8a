"""Text as it is compared: without regard to case, spacing, accents or punctuation."""

import re
import unicodedata
from collections.abc import Sequence

_WORD = re.compile(r"\d+|[^\W\d_]+")
_NUMBER = re.compile(r"[+-]?(\d{1,15}([.,]\d+)?|\d([.,]\d+)?e[+-]0\d)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_GUARDED_FORMULA = re.compile(r"'\s*[-=+@]")
MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|&nbsp;")
# The marks that Latin letters carry. Those of other scripts tell words apart.
_ACCENTS = re.compile("[\u0300-\u036f\u200b-\u200d\ufeff]")


def tidy(text: str) -> str:
    """A cell without padding, or the apostrophe with which exports stop a spreadsheet from running it."""
    text = unicodedata.normalize("NFC", text).replace("\0", "").strip().strip("\ufeff\u200b")
    return text[1:] if _GUARDED_FORMULA.match(text) else text


def one_line(text: str) -> str:
    return " ".join(_CONTROL.sub(" ", text).split())


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def plain(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("´", "'"))).casefold()


def words(text: str) -> tuple[str, ...]:
    """Runs of letters, and numbers without their leading zeros: `XEQ[SQ001]` is xeq, sq, 1."""
    return tuple(word.lstrip("0") or "0" for word in _WORD.findall(plain(text)))


def letters(text: str) -> str:
    return "".join(words(text))


def number(text: str) -> float | None:
    """The number in a cell, with a decimal point or comma, or an exponent: 5.00E+00, but not the id 12e45."""
    text = folded(text).replace("−", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def quoted(text: str, length: int = 80) -> str:
    """A file's text on one short line. A long header's own words come last, after the stem that it shares."""
    line = one_line(text if len(text) < 4 * length else text[: 2 * length] + text[-2 * length :])
    return f"'{line}'" if len(line) <= length else f"'{line[: length // 4]}…{line[-length * 3 // 4 :]}'"


def first_few(texts: Sequence[str], most: int = 8) -> str:
    """A file's texts for a message: quoted, shortened, and no more than `most` of them."""
    return ", ".join(quoted(text, 30) for text in texts[:most]) + (", …" if len(texts) > most else "")
