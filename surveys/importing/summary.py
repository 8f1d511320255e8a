"""How a file was read. A worker stores this, and the confirmation screen and the commands show it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel

from surveys.importing.options import as_flags
from surveys.sentences import counted
from surveys.tables.words import first_few, one_line, quoted

Method = Literal["choice", "wording", "id", "name", "number"]

ROLE_TITLES = {
    "id": "Participant",
    "wave": "Wave",
    "group": "Group",
    "condition": "Condition",
    "domain": "Domain",
    "duration": "Duration",
}
EXAMPLE_ROWS = 5
_STEM_AND_STATEMENT = re.compile(r"^(.{1,500}?)(?: - (.+)| \[(.+)\])$")


def _statement_first(parts: re.Match[str]) -> str:
    return f"{parts[2] or parts[3]} ({parts[1]})"


class Choice(BaseModel):
    """One answer to a question about a file."""

    label: str
    """A statement, such as "They are the same people"."""
    options: dict[str, Any]
    """What it adds to the reading options."""

    def __str__(self) -> str:
        return f"If {self.label[0].lower()}{self.label[1:]}, add {as_flags(self.options)}."


class Problem(BaseModel):
    """Something that stops the reading until a person decides."""

    cause: str
    """It names no option and no control, since every interface shows it."""
    fix: str = ""
    """For a command's user."""
    on_screen: str = ""
    """The fix in terms of the confirmation screen's controls, where `fix` names an option."""
    choices: list[Choice] = []
    suggests: bool = False
    """The summary shows one way to settle it, which the person may accept."""

    @property
    def screen_fix(self) -> str:
        return self.on_screen or ("" if "--" in self.fix else self.fix)

    def __str__(self) -> str:
        return " ".join(filter(None, [self.cause, *map(str, self.choices), self.fix]))


class Header(BaseModel):
    name: str
    """Unique in the file, and what options call the column."""
    wording: str = ""
    """A second header row's text, or an SPSS variable label."""
    personal: bool = False
    keepable: bool = False
    """Nothing in it is known to identify a person, so a study may store it as text."""

    @property
    def brief(self) -> str:
        """On one short line, with a statement ahead of the stem that it shares with its neighbours."""
        name, wording = (_STEM_AND_STATEMENT.sub(_statement_first, text) for text in (self.name, self.wording))
        line = one_line(f"{name}: {wording}" if wording else name)
        return line if len(line) <= 100 else f"{line[:99]}…"


class ItemColumn(BaseModel):
    item: str
    header: Header | None = None
    method: Method | None = None
    reversed: bool = False
    """The file's numbers run the other way, and were turned round."""
    labelled: bool = False
    """Labels in the file settle the direction."""


class Value(BaseModel):
    text: str
    point: int | None = None
    count: int
    understood: bool = True
    """An understood value without a point is a missing answer."""

    @property
    def meaning(self) -> str:
        return "not understood" if not self.understood else "missing" if self.point is None else str(self.point)


class InstrumentSummary(BaseModel):
    name: str
    items: list[ItemColumn]
    values: list[Value] = []
    directions: list[str] = []
    """What the ends of the scale are taken to mean, then the same for each item that differs."""
    complete: int = 0
    occurrences: int = 1
    in_copies: bool = False
    """Each of its occurrences is read."""
    in_blocks: bool = False
    """What is `complete` counts blocks, of which a person has several."""

    @property
    def found(self) -> bool:
        return any(item.header for item in self.items)

    def lines(self) -> Iterator[str]:
        if not self.found:
            yield f"{self.name}: not in this file"
            return
        yield f"{self.name}: {counted(self.complete, 'complete block' if self.in_blocks else 'complete response')}"
        width = max(len(item.item) for item in self.items)
        for item in self.items:
            source = f"'{item.header.brief}' (by {item.method})" if item.header else "no column"
            yield f"  {item.item:<{width}}  {source}"
        yield from (f"  {direction}" for direction in self.directions)
        for value in self.values:
            yield f"  {quoted(value.text) if value.text else 'empty'} -> {value.meaning} ({value.count:,})"


class LeftOut(BaseModel):
    reason: str
    count: int
    rows: list[int]
    """The first few, numbered as a spreadsheet shows them."""

    def __str__(self) -> str:
        examples = ", ".join(map(str, self.rows)) + (", …" if self.count > len(self.rows) else "")
        return f"{counted(self.count, 'row')}: {self.reason} (row{'' if self.count == 1 else 's'} {examples})"


class OtherColumn(BaseModel):
    """Something that a study records beside its scales: a question, a variable, the language or the version."""

    key: str
    title: str
    header: str = ""


class Summary(BaseModel):
    sheet: str = ""
    sheets: list[str] = []
    """Every sheet that holds as many items as the one read."""
    headers: list[Header] = []
    rows: int = 0
    """Rows below the header that are not empty."""
    instruments: list[InstrumentSummary] = []
    roles: dict[str, str] = {}
    """The header of each role that has a column, by the keys of `options.ROLES`."""
    waves: list[str] = []
    long: list[str] = []
    """The headers by which a file with a row for each answer was reshaped."""
    long_headers: list[Header] = []
    """The file's headers before that."""
    within: list[str] = []
    """The headers under whose levels each person has a row."""
    levels: list[str] = []
    """Every within-person level, by the file's name for it."""
    others: list[OtherColumn] = []
    kept_columns: list[str] = []
    left_behind: list[str] = []
    """The headers of the columns that a study will not store."""
    left_out: list[LeftOut] = []
    notes: list[str] = []
    """What was decided for the reader, who should be told."""
    problems: list[Problem] = []
    own_export: bool = False

    @property
    def kept(self) -> int:
        return self.rows - sum(entry.count for entry in self.left_out)

    def leave_out(self, rows: Sequence[int], reason: str) -> None:
        if rows:
            self.left_out.append(LeftOut(reason=reason, count=len(rows), rows=list(rows[:EXAMPLE_ROWS])))

    def as_text(self) -> str:
        place = f" of sheet {quoted(self.sheet)}" if self.sheet else ""
        lines = [f"Read {counted(self.rows, 'row')}{place}, and kept {self.kept:,}."]
        lines += [f"Left out {entry}" for entry in self.left_out]
        lines += [f"{ROLE_TITLES[role]} column: {quoted(header)}" for role, header in self.roles.items()]
        if len(self.waves) > 1:
            lines.append(f"Waves, earliest first: {', '.join(map(quoted, self.waves))}")
        if self.within:
            lines.append(f"Within people: {first_few(self.within)}")
        for instrument in self.instruments:
            lines += instrument.lines()
        lines += [f"{other.key} is read from {quoted(other.header)}" for other in self.others if other.header]
        if self.left_behind:
            lines.append(f"Left behind: {first_few(self.left_behind, 60)}")
        return "\n".join([*lines, *self.notes, *map(str, self.problems)])
