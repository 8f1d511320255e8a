"""What one cell of an item's column says: a code, a label, or both."""

import re
from dataclasses import dataclass

from surveys.tables import labels
from surveys.tables.words import MARKUP, folded, letters, number, one_line, tidy

_CODE = r"(?P<code>[+−-]?\d+(?:[.,]0+)?)"
_CODED_LABELS = [
    re.compile(rf"[(\[]?{_CODE}[\s.:=)\]–—-]*[(\[]?(?P<label>[^\W\d].*?)[)\]]?"),
    re.compile(rf"(?P<label>[^\W\d]\D*?)(?: [–—-] |[\s:=(\[]*){_CODE}[)\]]?"),
]


@dataclass(frozen=True)
class Cell:
    """A distinct value: a code, a label, or both, as in `1 - strongly disagree`."""

    text: str
    code: float | None
    label: str

    @classmethod
    def parse(cls, value: str, spss_label: str | None = None) -> "Cell":
        text = one_line(MARKUP.sub(" ", tidy(value)))
        if spss_label:
            return cls(f"{text} = {tidy(spss_label)}", number(text), cls.parse(spss_label).label)
        if (code := number(text)) is not None:
            return cls(text, code, "")
        for pattern in _CODED_LABELS:
            if len(text) < 200 and (parts := pattern.fullmatch(text)):
                return cls(text, number(parts["code"]), letters(parts["label"]))
        return cls(text, None, letters(text))

    @property
    def is_blank(self) -> bool:
        return self.text in ("", ".", "-", "–", "—") or self.label in labels.MISSING

    def is_called(self, entry: "Cell") -> bool:
        """Whether an entry of `--values` or `--missing` names this value."""
        if folded(entry.text) == folded(self.text):
            return True
        if entry.label:
            return entry.label == self.label and entry.code in (None, self.code)
        return entry.code is not None and entry.code == self.code
