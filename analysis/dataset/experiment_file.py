"""An experiment's blocks and trials, from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isfinite
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from analysis.psychometrics.decisions.measures import DECISIONS, EXTRAS, NUMERIC
from analysis.psychometrics.experiment import Observations
from analysis.psychometrics.frames import CASE, POSITION, Blocks, Trials
from analysis.psychometrics.results.decisions import MEASURES
from analysis.psychometrics.results.effects import Design
from analysis.psychometrics.results.experiment import SCORE
from surveys import columns
from surveys.importing import repeats, roles
from surveys.importing.options import Options, split_list
from surveys.importing.reader import Reading, read_responses
from surveys.importing.roles import NO_DECISION
from surveys.importing.rows import Selection
from surveys.instruments.schema import Instrument
from surveys.records import Definition, first_repeat
from surveys.refusal import Refusal
from surveys.tables import labels
from surveys.tables.table import Column
from surveys.tables.words import first_few, folded, letters, quoted

TRIAL_COLUMNS = (CASE, *DECISIONS, *EXTRAS, POSITION)
MOST_CHOICES = 10
"""Decisions written as numbers are taken for codes of choices, up to this many different ones."""


class Layout(Definition):
    """Which of a file's columns play which part in an experiment, by their headers."""

    between: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    covariates: tuple[str, ...] = ()
    outcome: tuple[str, ...] = ()
    trials: bool = False
    decisions: Literal["choices", "numbers"] | None = None

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self | None:
        """None where the options describe no experiment."""
        lists = {name: split_list(arguments[name]) for name in ("between", "within", "covariates")}
        layout = cls.parse({name: arguments[name] for name in cls.model_fields} | lists)
        if layout.decisions and not layout.trials:
            raise Refusal("--decisions says how to read trials. Add --trials, or leave it out.")
        return layout if layout.headers else None

    def is_measure(self, outcome: str) -> bool:
        """With trials, an outcome may name one of their measures, to put it first."""
        return self.trials and outcome in MEASURES

    @property
    def headers(self) -> tuple[str, ...]:
        return (*self.between, *self.within, *self.covariates, *self.outcome, *TRIAL_COLUMNS * self.trials)


def read_rows(content: bytes, instruments: Sequence[Instrument], options: Options, layout: Layout) -> Reading:
    """Every row that is a response, with its participant and its answers to the instruments."""
    renamed = {name: header for name, header in options.items.items() if layout.trials and name in TRIAL_COLUMNS}
    changes: dict[str, Any] = {"items": {name: each for name, each in options.items.items() if name not in renamed}}
    if changes["items"] and not instruments:
        stray = quoted(next(iter(changes["items"])))
        raise Refusal(f"--item names {stray}, which is none of the columns of trials: {first_few(TRIAL_COLUMNS)}.")
    other_columns = (*layout.headers, *renamed.values())
    options = options.model_copy(update=changes)
    return read_responses(content, instruments, options, other_columns=other_columns, trials=layout.trials)


def observations(reading: Reading, options: Options, layout: Layout) -> tuple[Reading, Observations]:
    """The reading, now with a row per block and an account of every row left out, and what those rows hold."""
    file = _File(reading, options)
    between = [file.add_levels(header, "--between") for header in layout.between]
    within = tuple(file.add_levels(header, "--within") for header in reading.summary.within)
    # Groups stand in where no variable is named. Without a scale, being a variable is all that --group can mean.
    groups = [header for header in map(reading.summary.roles.get, ("group", "condition")) if header][:1]
    if not (between or within) or (options.group and not reading.instruments):
        between += [file.add_levels(header, "--group") for header in groups if header not in (*between, *within)]
    design = Design(
        between=tuple(between),
        within=within,
        covariates=tuple(file.add_numbers(header, "--covariates") for header in layout.covariates),
    )
    asked = [name if layout.is_measure(name) else file.add_numbers(name, "--outcome") for name in layout.outcome]
    outcomes = [name for name in asked if not layout.is_measure(name)]
    items = [item_id for instrument in reading.instruments for item_id in instrument.item_ids]
    _check_names([*design.variables, *design.covariates, *outcomes], items, layout)
    if items and SCORE in outcomes:
        raise Refusal(f"An outcome called '{SCORE}' would share its name with the scale's. Leave out --instrument.")
    if layout.trials:
        file.add_trials(layout.decisions)
    else:
        file.add_positions(design)
        file.leave_out_repeats([*items, *outcomes], reading.within)
    rows = file.kept()
    trials = Trials(rows, design) if layout.trials else None
    blocks = _blocks_of_trials(rows, design, [*items, *outcomes]) if trials else rows
    return replace(reading, frame=blocks), Observations(Blocks(blocks, design), tuple(asked), trials)


def _check_names(names: list[str], items: Sequence[str], layout: Layout) -> None:
    if twice := first_repeat(names):
        raise Refusal(f"The column {quoted(twice)} is named twice. Give it one part in the experiment.")
    taken = {columns.PARTICIPANT, columns.INCLUDED, *(*TRIAL_COLUMNS, NUMERIC) * layout.trials}
    # One item may be an outcome of its own.
    taken |= set(items) - {name for name in names if folded(name) in map(folded, layout.outcome)}
    if clashes := [name for name in names if name in taken]:
        raise Refusal(f"The name {quoted(clashes[0])} has a meaning of its own here. Give that column another header.")


def _blocks_of_trials(rows: pd.DataFrame, design: Design, numeric: list[str]) -> pd.DataFrame:
    """Ratings and outcomes may stand in every trial of a block, or in one. The block has their mean."""
    keys = list(dict.fromkeys([columns.PARTICIPANT, columns.WAVE, *design.within]))
    rest = [name for name in rows if name not in (*keys, CASE, *DECISIONS, *EXTRAS, NUMERIC)]
    grouped = rows.groupby(keys, sort=False)
    averaged = [name for name in rest if name in (*numeric, POSITION)]
    return grouped[[name for name in rest if name not in averaged]].first().join(grouped[averaged].mean()).reset_index()


class _File:
    """The reading's frame over all of the file's rows, as columns are added and rows left out."""

    def __init__(self, reading: Reading, options: Options) -> None:
        self.table, self.summary, self.options = reading.table, reading.summary, options
        self.frame = reading.frame.reindex(range(len(self.table.rows)))
        self.selection = Selection(self.table, self.summary)
        self.selection.keep = self.frame.index.isin(reading.frame.index)
        self.missing = set(map(folded, options.missing))

    def kept(self) -> pd.DataFrame:
        if not self.selection.keep.any():
            raise Refusal("No rows are left." + "".join(f" Left out {entry}." for entry in self.summary.left_out))
        rows = self.frame[self.selection.keep]
        return rows.astype({columns.WAVE: int}) if rows[columns.WAVE].dtype == float else rows

    def _find(self, header: str, option: str) -> Column:
        if column := self.table.find(header):
            return column
        raise Refusal(
            f"There is no column {quoted(header)} for {option}. The file's columns are {self.table.listing()}."
        )

    def add_levels(self, header: str, option: str) -> str:
        column = self._find(header, option)
        self.frame[column.name] = levels = pd.Series(roles.levels(column, self.missing), self.frame.index)
        if problems := roles.category_problems(levels[self.selection.keep].to_frame(columns.GROUP), {"group": column}):
            raise Refusal(f"{problems[0].cause} Choose another for {option}.")
        return column.name

    def add_numbers(self, header: str, option: str) -> str:
        column = self._find(header, option)
        self.frame[column.name] = self._numbers(
            column, "Correct it, or name values that mean no answer with --missing."
        )
        return column.name

    def _numbers(self, column: Column, fix: str) -> np.ndarray:
        values = column.cells(_number, float)
        blank = column.cells(lambda text: folded(text) in self.missing or letters(text) in {"", *labels.MISSING}, bool)
        blank |= np.isin(values, [_number(text) for text in self.missing])
        if (wrong := np.isnan(values) & ~blank & self.selection.keep).any():
            row, text = self.table.rows[wrong][0], column.cells()[wrong][0]
            raise Refusal(f"Row {row} has {quoted(text)} under {quoted(column.name)}, which is not a number. {fix}")
        return np.where(blank, np.nan, values)

    def add_positions(self, design: Design) -> None:
        if design.within and POSITION not in self.frame and (column := self.table.find(POSITION)):
            # The header may as well mean a job, so a column of text is no reason to refuse.
            self.frame[POSITION] = column.cells(_number, float)

    def leave_out_repeats(self, values: list[str], within: Sequence[Column]) -> None:
        if person := self.table.find(self.summary.roles.get("id", "")):
            repeats.leave_out_repeats(self.selection, self.frame, list(dict.fromkeys(values)), person, within)
        if self.summary.problems:
            raise Refusal(str(self.summary.problems[0]))

    def add_trials(self, kind: str | None) -> None:
        found = {}
        for name in TRIAL_COLUMNS:
            header = self.options.items.get(name)
            column = self._find(header, f"--item {name}") if header else None if header == "" else self.table.find(name)
            if column:
                found[name] = column
            elif name in (CASE, "final"):
                raise Refusal(f"Trials need a column '{name}'. Name it with --item {name}=COLUMN.")
        choices = {name: found[name].cells(self._choice) for name in DECISIONS if name in found}
        numeric = self._are_numbers(choices, kind)
        self.frame[CASE], self.frame[NUMERIC] = found.pop(CASE).cells(), numeric
        for name, column in found.items():
            fix = f'Correct it, or do without the column: --item {name}="".'
            self.frame[name] = choices[name] if name in choices and not numeric else self._numbers(column, fix)

    def _choice(self, text: str) -> str | None:
        """The same choice is the same text, whatever its letter case, and whether it is written 1 or 1.0."""
        if folded(text) in NO_DECISION | self.missing:
            return None
        return folded(text) if np.isnan(value := _number(text)) else f"{value:z.15g}"

    def _are_numbers(self, choices: Mapping[str, np.ndarray], kind: str | None) -> bool:
        seen = {name: set(cells[self.selection.keep]) - {None} for name, cells in choices.items()}
        different = set().union(*seen.values())
        if kind is None and different and not np.isnan([_number(text) for text in different]).any():
            kind, other = ("numbers", "choices") if len(different) > MOST_CHOICES else ("choices", "numbers")
            self.summary.notes.append(
                f"The decisions take {len(different):,} different values, and were read as {kind}. "
                f"If they are {other}, add --decisions {other}."
            )
        for name, own in seen.items() if kind != "numbers" else ():
            if len(own) > 1 and len(seen["final"]) > 1 and own.isdisjoint(seen["final"]):
                raise Refusal(
                    f"'{name}' holds {first_few(sorted(own), 3)}, "
                    f"but 'final' holds {first_few(sorted(seen['final']), 3)}. "
                    "Each of these columns must hold the option itself, written in the same way."
                )
        return kind == "numbers"


def _number(text: str) -> float:
    """With a decimal point or comma, or an exponent as R writes one. NaN for anything else."""
    try:
        value = float(folded(text).replace("−", "-").replace(",", "."))
    except ValueError:
        return np.nan
    return value if isfinite(value) and abs(value) < 1e100 else np.nan
