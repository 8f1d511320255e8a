"""The columns of a file across which measurement invariance is checked, other than its stakeholder groups."""

from dataclasses import dataclass, replace

from surveys import columns
from surveys.importing import roles
from surveys.importing.options import ROLES
from surveys.importing.reader import Reading
from surveys.refusal import Refusal
from surveys.tables.words import quoted


@dataclass(frozen=True)
class FileGroups:
    reading: Reading
    """Its frame has the added columns too."""
    added: dict[str, str]
    """The file's header of each, by its name in the frame."""
    asked: str | None
    """The frame's name for the column of `--invariance`."""


def with_groups(reading: Reading, asked: str | None) -> FileGroups:
    """Add the column that `--invariance` names, and a column of languages if people differ in it."""
    table, frame = reading.table, reading.frame
    chosen, language = table.find(asked) if asked else None, table.first_of(roles.LANGUAGE_HEADERS)
    if asked is not None and not chosen:
        raise Refusal(f"There is no column {quoted(asked)} for --invariance. The file's columns are {table.listing()}.")
    # Where one column fills both roles, it is the stakeholder group.
    filled = sorted(reading.summary.roles.items(), key=lambda role: role[0] == "group")
    names, added = {header: ROLES[role] for role, header in filled}, {}
    for column in (language, chosen):
        if not column or column.name in names:
            continue
        cells = roles.categories(column)[frame.index]
        problems = roles.category_problems(frame.assign(**{columns.GROUP: cells}), {"group": column})
        if problems and column is chosen:
            raise Refusal(f"{problems[0].cause} Choose another with --invariance.")
        if column is chosen or (not problems and len(set(cells) - {None}) > 1):
            taken = column.name in frame or column.name in columns.RESERVED
            name = columns.LANGUAGE if column is language else f"{column.name} (groups)" if taken else column.name
            frame, names[column.name], added[name] = frame.assign(**{name: cells}), name, column.name
    return FileGroups(replace(reading, frame=frame), added, names[chosen.name] if chosen else None)
