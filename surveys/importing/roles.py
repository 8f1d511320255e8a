"""The columns that say who answered, when, in which group and for how long."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from surveys import columns
from surveys.importing.options import MAX_WAVES, ROLES, Options
from surveys.importing.summary import ROLE_TITLES, Problem, Summary
from surveys.tables.identity import is_personal_header
from surveys.tables.table import Column, Table
from surveys.tables.words import folded, letters, number, one_line, quoted, words

NO_DECISION = {"", "na", "n/a", "#n/a", "nan", "null"}
MAX_GROUPS = 200
MAX_NAME_LENGTH = 100

_USUAL_HEADERS = {
    "id": (
        *(columns.PARTICIPANT, "participant id", "PROLIFIC_PID", "prolific id", "pid", "subject id"),
        *("respondent id", "response id", "id"),
        *("participant code", "user id", "worker id", "person id", "subject", "person", "respondent", "run id"),
    ),
    "wave": (columns.WAVE,),
    "group": (columns.GROUP,),
    "condition": (columns.CONDITION,),
    "domain": (columns.DOMAIN,),
    "duration": (columns.SECONDS, "duration (in seconds)", "interviewtime"),
}
LANGUAGE_HEADERS = (columns.LANGUAGE, "language", "UserLanguage", "startlanguage")
"""Ours, the plain word, Qualtrics' and LimeSurvey's."""
PERSONAL_VALUE = re.compile(r"[^@\s]+@[^@\s]+\.\w+|\d{1,3}(\.\d{1,3}){3}|([0-9a-fA-F]{0,4}:){3,7}[0-9a-fA-F]{1,4}")
_PLATFORM_HEADER = re.compile(r"prolific|mturk|workerid|sona(id|code|$)|surveycode|cloudresearch|platformid")
_PLATFORM_VALUE = re.compile(r"[0-9a-fA-F]{24}|[0-9a-fA-F]{32}|A(?=.*\d)[0-9A-Z]{11,14}")
"""As Prolific, Connect and MTurk write them."""
_WAVE_WORDS = [
    ("pre", "pretest", "before", "baseline", "test", "first", "initial"),
    ("mid", "during"),
    ("post", "posttest", "after", "retest", "second"),
    ("followup", "third"),
]


def is_personal(column: Column) -> bool:
    """Whether a column holds names, mail addresses, IP addresses or locations, none of which is ever stored."""
    if any(map(is_personal_header, column.heading)):
        return True
    sample = [value.strip() for value in column.values[:50] if value.strip()]
    return 2 * sum(1 for value in sample if len(value) < 255 and PERSONAL_VALUE.fullmatch(value)) > len(sample)


def holds_platform_ids(header: str, ids: Sequence[str]) -> bool:
    sample = [text for text in ids[:200] if text]
    typical = 2 * sum(1 for text in sample if _PLATFORM_VALUE.fullmatch(text)) > len(sample)
    return typical or bool(_PLATFORM_HEADER.search(letters(header)))


def identifies(column: Column) -> bool:
    """Whether a column could lead back to a person, and so is never stored as an answer."""
    return is_personal(column) or holds_platform_ids(column.name, column.texts)


def no_column(table: Table, header: str, purpose: str = "") -> Problem:
    cause = f"There is no column {quoted(header)}{purpose and f' for {purpose}'}."
    return Problem(cause=cause, fix=f"The file's columns are {table.listing()}.", on_screen="Choose another below.")


def usual_columns(table: Table, role: str) -> list[Column]:
    return [column for column in filter(None, map(table.find, _USUAL_HEADERS[role])) if any(column.texts)]


def find_roles(table: Table, options: Options, taken: Collection[Column], summary: Summary) -> dict[str, Column]:
    """Each role's column: the one chosen, or else one with a usual header."""
    found = {}
    for role in ROLES:
        header = getattr(options, role)
        if header is None:
            column = next((column for column in usual_columns(table, role) if column not in taken), None)
        elif not (column := table.find(header)) and header:
            summary.problems.append(no_column(table, header, f"the {ROLE_TITLES[role].lower()}"))
        if column:
            found[role] = column
    return found


def categories(column: Column) -> np.ndarray:
    """Each row's group, or None. Spellings that differ only in case or spacing become the commonest of them."""
    counts: Counter[str] = Counter()
    for text, count in zip(column.texts, np.bincount(column.codes, minlength=len(column.texts)), strict=True):
        counts[one_line(text)] += count
    spelling = {folded(text): text for text, _ in reversed(counts.most_common())}
    return column.cells(lambda text: None if text == "#N/A" else spelling[folded(one_line(text))] or None)


def levels(column: Column, missing: Collection[str]) -> np.ndarray:
    """Each row's level of a variable, or None. R writes NA where there is none."""
    lacking = {"na", *map(folded, missing)}
    return np.where(column.cells(lambda text: folded(text) in lacking, bool), None, categories(column))  # type: ignore[call-overload]


def category_problems(frame: pd.DataFrame, found: Mapping[str, Column]) -> list[Problem]:
    """Check that a column's values could be groups. They are printed in reports, so must not name people."""
    problems = []
    for role in (role for role in ("group", "condition", "domain") if role in found):
        names, header = frame[ROLES[role]].dropna().unique(), quoted(found[role].name)
        if any(PERSONAL_VALUE.fullmatch(name[:255]) for name in names):
            cause = f"The {role} column {header} holds mail or IP addresses, which are never kept."
        elif len(names) > MAX_GROUPS:
            cause = f"The {role} column {header} has {len(names):,} different values; the limit is {MAX_GROUPS}."
        elif any(len(name) > MAX_NAME_LENGTH for name in names):
            cause = f"The {role} column {header} has a value of over {MAX_NAME_LENGTH} characters."
        else:
            continue
        fix = f'Choose another with --{role}, or none with --{role} "".'
        problems.append(Problem(cause=cause, fix=fix, on_screen="Choose another, or none."))
    return problems


def participants(column: Column, *, ignore_case: bool) -> np.ndarray:
    """Each row's id, or "". People who type their id again at a later wave seldom keep its case."""
    spelling: dict[str, str] = {}

    def identify(text: str) -> str:
        if text in ("NA", "N/A") or "{{" in text or "${" in text:  # A platform's placeholder, never filled in.
            return ""
        return spelling.setdefault(text.casefold(), text) if ignore_case else text

    return column.cells(identify)


def seconds(text: str) -> float:
    """A duration in seconds or as [h:]mm:ss; NaN for anything else."""
    parts = [number(part) for part in text.split(":")]
    if len(parts) > 3 or any(part is None or part < 0 for part in parts):
        return np.nan
    return sum((part or 0) * 60**power for power, part in enumerate(reversed(parts)))


def wave_numbers(names: Collection[str], order: Sequence[str], *, as_numbered: bool) -> dict[str, int] | None:
    """Each wave's number from 1, or None if the names do not show their order.

    `as_numbered` keeps the names' own numbers, since a study may be given its second wave in a file of its own.
    """
    if order:
        places = {folded(name): place for place, name in enumerate(order, 1)}
        return {name: places[folded(name)] for name in names} if places.keys() >= set(map(folded, names)) else None
    keys = _wave_keys(names)
    if keys is None:
        return dict.fromkeys(names, 1) if len(names) == 1 else None
    if as_numbered and all(len(key) == 1 and key[0] in range(1, MAX_WAVES + 1) for key in keys.values()):
        return {name: int(key[0]) for name, key in keys.items()}
    ranks = sorted(set(keys.values()))
    return {name: ranks.index(key) + 1 for name, key in keys.items()}


def _wave_keys(names: Collection[str]) -> dict[str, tuple[float, ...]] | None:
    """What to sort by: numbers, `T1` and `T2`, dates with the year first, or words such as pre and post."""
    numbers = {name: (value,) for name in names if (value := number(name)) is not None}
    if len(numbers) == len(names):
        return dict(numbers)
    digits = {name: tuple(float(word) for word in words(name) if word.isdigit()) for name in names}
    patterns = {tuple(word for word in words(name) if not word.isdigit()) for name in names}
    if len(patterns) == 1 and all(len(key) == 1 or (key and key[0] > 1900) for key in digits.values()):
        return digits
    stages = {
        name: (float(at), 0.0) for name in names for at, stage in enumerate(_WAVE_WORDS) if letters(name) in stage
    }
    return dict(stages) if len(set(stages.values())) == len(names) else None
