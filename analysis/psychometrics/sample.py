"""The rows that count, as arrays, and the groups they fall into."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.psychometrics import person_scores
from analysis.psychometrics.moments import Moments
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results import Counts
from surveys import columns
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import Formula, Formulas, formulas
from surveys.refusal import Refusal

MAX_GROUPS = 100
_FIRST_WAVES = re.compile(r"pre|before|baseline|test$|first|initial", re.IGNORECASE)


@dataclass(frozen=True)
class Grouping:
    """`codes` gives each row's place in `names`, or −1 for an empty cell."""

    column: str
    names: tuple[str, ...]
    codes: np.ndarray

    @classmethod
    def of(cls, cells: pd.Series, first: Sequence[str] = ()) -> "Grouping":
        """The groups named in `first` come in that order, and the others after them, sorted."""
        codes, values = pd.factorize(cells)
        labels = [_label(value) for value in values]
        present = set(labels) - {""}
        names = (*(name for name in dict.fromkeys(first) if name in present), *_sorted(present - set(first)))
        places = {name: place for place, name in enumerate(names)}
        return cls(str(cells.name), names, np.array([*(places.get(label, -1) for label in labels), -1])[codes])

    def in_sorted_order(self) -> "Grouping":
        names = _sorted(self.names)
        return Grouping(self.column, names, np.array([*map(names.index, self.names), -1])[self.codes])

    def member(self, name: str) -> np.ndarray:
        return self.codes == self.names.index(name)

    def only(self, chosen: np.ndarray | slice) -> "Grouping":
        """Some of the rows, without the groups that none of them is in."""
        codes = self.codes[chosen]
        present = np.bincount(codes[codes >= 0], minlength=len(self.names)) > 0
        names = tuple(name for name, kept in zip(self.names, present, strict=True) if kept)
        return Grouping(self.column, names, np.append(present.cumsum() - 1, -1)[codes])


@dataclass(frozen=True)
class Sample:
    """The complete, included rows of one wave."""

    instrument: Instrument
    plan: Plan
    frame: pd.DataFrame
    """Every row, chosen or not."""
    chosen: np.ndarray
    raw: np.ndarray
    """On a short form, NaN for what was not asked."""
    counts: Counts

    @property
    def n(self) -> int:
        return len(self.raw)

    @cached_property
    def formulas(self) -> Formulas:
        return formulas(self.instrument, self.plan.factor_weights)

    @cached_property
    def keyed(self) -> np.ndarray:
        reverse = [item.reverse for item in self.instrument.items]
        if not any(reverse):
            return self.raw
        return np.where(reverse, self.instrument.lowest + self.instrument.highest - self.raw, self.raw)

    @cached_property
    def moments(self) -> Moments:
        """Of keyed answers."""
        return Moments.of(self.instrument.item_ids, self.keyed)

    @property
    def factors(self) -> dict[str, list[str]]:
        return {name: [item.id for item in items] for name, items in self.instrument.factors.items()}

    @cached_property
    def own_scores(self) -> np.ndarray:
        return self.apply(self.formulas.person)

    @property
    def weighted(self) -> bool:
        """Whether the team has given some dimensions more weight than others."""
        return bool(unequal_weights(self.instrument, self.plan))

    def apply(self, formula: Formula) -> np.ndarray:
        return person_scores.apply(formula, self.instrument, self.raw)

    def grouping(self, column: str) -> Grouping:
        if column not in self._groupings:
            cells = self.frame[column] if column in self.frame else pd.Series(np.nan, self.frame.index, name=column)
            self._groupings[column] = Grouping.of(cells[self.chosen])
        return self._groupings[column]

    @cached_property
    def _groupings(self) -> dict[str, Grouping]:
        return {}

    @cached_property
    def compared(self) -> Grouping | None:
        """The plan's groups, or the default ones."""
        if self.plan.group:
            return self.grouping(self.plan.group)
        defaults = [self.grouping(column) for column in (columns.POLARITY, columns.CONDITION)]
        usable = [each for each in defaults if len(each.names) > 1] or [each for each in defaults[1:] if each.names]
        named = [each for each in usable if set(self.plan.contrast or ()) <= set(each.names)]
        return next(iter(named or usable), None)

    @property
    def contrast(self) -> tuple[str, str] | None:
        """Groups A and B, where both have people."""
        names = self.compared.names if self.compared else ()
        if self.plan.contrast:
            return self.plan.contrast if len(set(self.plan.contrast) & set(names)) == 2 else None
        if names == ("negative", "positive") and not self.plan.group:
            return "positive", "negative"
        return (names[0], names[1]) if len(names) == 2 else None


def select(frame: pd.DataFrame, instrument: Instrument, plan: Plan, wave: int = 0) -> Sample:
    """Choose the rows of the first wave, or of a later one, that are included and complete on the instrument."""
    _check_plan(frame, instrument, plan)
    answers = read_answers(frame, instrument)
    in_wave, included = counted_rows(frame, wave)
    included = in_wave & (included | plan.count_excluded)
    chosen = included & person_scores.has_enough(instrument, answers)
    counts = Counts(
        rows=len(frame),
        complete=int(chosen.sum()),
        later_waves=int((~in_wave).sum()),
        excluded=int((in_wave & ~included).sum()),
        incomplete=int((included & ~chosen).sum()),
    )
    return Sample(instrument, plan, frame, chosen, answers[chosen], counts)


def unequal_weights(instrument: Instrument, plan: Plan) -> dict[str, float]:
    """Each dimension's weight in a mean of dimensions. Empty where they all weigh the same."""
    chosen = instrument.scoring.factor_weights | plan.factor_weights
    weights = {name: chosen.get(name, 1) for name in instrument.factors}
    return weights if len(set(weights.values())) > 1 and instrument.scoring.method == "factor_mean" else {}


def counted_rows(frame: pd.DataFrame, wave: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Whether each row is of this wave, and whether it is included."""
    included = np.ones(len(frame), bool)
    if columns.INCLUDED in frame:
        included = frame[columns.INCLUDED].astype("boolean").to_numpy(bool, na_value=True)
    return waves(frame).codes.clip(min=0) == wave, included


def waves(frame: pd.DataFrame) -> Grouping:
    """Waves in the order of time: by number, else "pre" and its like first, else as they first appear."""
    if columns.WAVE not in frame:
        return Grouping(columns.WAVE, (), np.full(len(frame), -1))
    found = Grouping.of(frame[columns.WAVE])
    if all(re.search(r"\d", name) for name in found.names):
        return found
    seen = [code for code in pd.unique(found.codes) if code >= 0]
    order = sorted(seen, key=lambda code: not _FIRST_WAVES.match(found.names[code]))
    places = np.append(np.argsort(order), -1)
    return Grouping(found.column, tuple(found.names[code] for code in order), places[found.codes])


def read_answers(frame: pd.DataFrame, instrument: Instrument) -> np.ndarray:
    ids = list(instrument.item_ids)
    if len(frame) and (absent := [item_id for item_id in ids if item_id not in frame]):
        raise Refusal(f"There is no column for item '{absent[0]}'. Give each item a column, headed by its id.")
    return within_scale(frame.reindex(columns=ids), instrument.lowest, instrument.highest)


def complete_answers(frame: pd.DataFrame, instrument: Instrument) -> pd.DataFrame:
    """The instrument's columns, empty in any row that has too few answers to count."""
    answers = read_answers(frame, instrument)
    whole = np.where(person_scores.has_enough(instrument, answers)[:, None], answers, np.nan)
    return pd.DataFrame(whole, frame.index, list(instrument.item_ids))


def within_scale(answers: pd.DataFrame, lowest: int, highest: int) -> np.ndarray:
    try:
        values = answers.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise Refusal("Some answers are not numbers. Replace each label with its scale point.") from None
    outside = (values < lowest) | (values > highest)
    if outside.any():
        row, column = np.argwhere(outside)[0]
        raise Refusal(
            f"Item '{answers.columns[column]}' has the answer {values[row, column]:g}, but the scale runs from "
            f"{lowest} to {highest}. Correct it, or leave it empty."
        )
    return values


def _check_plan(frame: pd.DataFrame, instrument: Instrument, plan: Plan) -> None:
    for column in (plan.group, plan.domain):
        if column and len(frame) and column not in frame:
            raise Refusal(f"There is no column '{column}' to group by. Check its spelling.")
    weights = {**instrument.scoring.factor_weights, **plan.factor_weights}
    if instrument.scoring.method == "factor_mean" and not any(weights.get(name, 1) for name in instrument.factors):
        raise Refusal("Every dimension has a weight of 0. Give at least one a weight above 0.")


def _label(value: object) -> str:
    """A column with empty cells holds 2 as 2.0."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).strip()


def _sorted(names: Iterable[str]) -> tuple[str, ...]:
    """Numbers by value, and text alphabetically with "T2" before "T10"."""
    names = sorted(names)
    try:
        return tuple(sorted(names, key=float))
    except ValueError:
        return tuple(sorted(names, key=lambda name: re.sub(r"\d+", lambda run: run[0].zfill(20), name.casefold())))
