"""The built-in instruments, one YAML file each."""

import re
from functools import cache
from pathlib import Path

from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import key_of
from surveys.records import Definition
from surveys.refusal import Refusal
from surveys.sentences import listed

FOLDER = Path(__file__).with_name("builtin")
RESERVED = ("xeq", "xeq-3d", "sse", "sus", "rtlx", "rtlx-100", "scs", "hoffman-satisfaction", "hoffman-trust")
"""A study file may define its own instrument under any other name, even one that is built in too."""
FOR_COMPANIES = ("hoffman-trust", "tia", "sus", "rtlx", "rtlx-100")
"""Those whose recorded licence covers their items and allows commercial use."""


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


@cache
def builtin(name: str) -> Instrument:
    return Instrument.from_yaml((FOLDER / f"{name}.yaml").read_bytes())


def commercial_use(instrument: Instrument) -> str:
    """What its recorded licence means for a company. Nothing for an instrument that records none."""
    if _is_non_commercial(instrument):
        return "Non-commercial: a company needs the authors' permission."
    if instrument.licence in {builtin(name).licence for name in FOR_COMPANIES}:
        return "A company can use it, on the licence's terms."
    return "Commercial use is not confirmed." if instrument.licence else ""


def _is_non_commercial(instrument: Instrument) -> bool:
    return bool(re.search(r"\bBY-NC\b|non-?commercial", instrument.licence, re.IGNORECASE))


def choosing_advice() -> str:
    """For wherever a scale is chosen."""
    barred = listed([name for name in names() if _is_non_commercial(builtin(name))], 20)
    return (
        f"Of the built-in scales, {barred} are non-commercial. A company can use {listed(list(FOR_COMPANIES), 20)}, "
        "on their licences' terms. For the others, commercial use is not confirmed: ask their authors."
    )


def other_keys(instrument: Instrument) -> list[Instrument]:
    """The built-in instruments that have the same items as this one, in other dimensions."""

    def key(each: Instrument) -> set[frozenset[str]]:
        return {frozenset(item.id for item in items) for items in each.factors.values()}

    alike = [each for each in map(builtin, names()) if set(each.item_ids) == set(instrument.item_ids)]
    return [each for each in alike if len(each.factors) > 1 and key(each) != key(instrument)]


class Grades(Definition):
    """Published grades for the mean score of a built-in instrument."""

    source: str
    average: float
    lowest_scores: dict[str, float]
    """By grade, best first."""

    def of(self, score: float) -> str:
        return next(grade for grade, lowest in self.lowest_scores.items() if round(score, 9) >= lowest)


def grades(instrument: Instrument) -> Grades | None:
    for path in (FOLDER / "grades").glob("*.yaml"):
        if key_of(builtin(path.stem)) == key_of(instrument):
            return Grades.from_yaml(path.read_bytes())
    return None


def find(name_or_path: str) -> Instrument:
    """A built-in instrument by name, or the one in a YAML file."""
    if name_or_path.lower() in names():
        return builtin(name_or_path.lower())
    path = Path(name_or_path)
    if not path.is_file():
        raise Refusal(f"'{name_or_path}' is neither a file nor a built-in instrument ({', '.join(names())}).")
    try:
        return Instrument.from_yaml(path.read_bytes())
    except Refusal as refusal:
        raise Refusal(f"{path.name}: {refusal}") from None
