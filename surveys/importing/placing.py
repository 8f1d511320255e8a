"""From a reading's rows to responses: one for each person and wave, with each answer given once or in its block."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np

from surveys import columns
from surveys.definitions.study import Flow
from surveys.importing.plan import Levels, Plan, Row
from surveys.importing.reader import Reading
from surveys.importing.summary import Problem
from surveys.models import Status
from surveys.tables.table import Column
from surveys.tables.words import first_few, folded, number, quoted, words


class Responses:
    """Fills `plan.rows`. Its methods take a value for each row of the reading's frame."""

    flow: Flow
    """The study as it will be once the file is imported."""

    def __init__(self, plan: Plan, reading: Reading, identities: Sequence[tuple[str, str]]) -> None:
        self.plan, self.reading, frame = plan, reading, reading.frame
        self.numbers: list[int] = reading.table.rows[frame.index].tolist()
        self.several = bool(reading.within or reading.trials)
        within = [self.cells(column) for column in reading.within]
        self.block_names: list[tuple[str, ...]] = list(zip(*within, strict=True)) or [()] * len(frame)
        by_person: dict[tuple[object, int], Row] = {}
        self.owners: list[Row] = []
        self.first_place: dict[tuple[int, Levels], int] = {}
        for place, ((label, platform_id), wave) in enumerate(
            zip(identities, frame[columns.WAVE].tolist(), strict=True)
        ):
            line = self.numbers[place]
            if not (row := by_person.get((label or line, wave))):
                fields = {"wave": wave, "status": Status.STARTED.value, "answers": {}}
                row = by_person[label or line, wave] = Row([], [], label, None, None, fields, platform_id)
            row.places.append(place)
            row.numbers += [line] * (line not in row.numbers)
            self.owners.append(row)
        plan.rows = list(by_person.values())
        about = (self._of_role(role, name) for role, name in _PERSONAL_ROLES.items())
        seconds = self._optional(columns.SECONDS)
        for row, group, condition, domain in zip(plan.rows, *about, strict=True):
            row.group, row.condition = group, condition
            # A time that stands in each of a person's rows is the whole. Times that differ are each block's.
            times = [seconds[place] for place in row.places if seconds[place] is not None]
            row.fields |= {
                "domain": domain or "",
                "seconds": sum(times) if len(set(times)) > 1 else max(times, default=None),
            }

    def _optional(self, name: str) -> list[Any]:
        frame = self.reading.frame
        if name not in frame:
            return [None] * len(frame)
        return frame[name].astype(object).where(frame[name].notna(), None).tolist()

    def _of_role(self, role: str, name: str) -> list[Any]:
        return self.of_each(self._optional(name), self.plan.summary.roles.get(role, name))

    def cells(self, column: Column, convert: Callable[[str], Any] = str) -> list[Any]:
        """A column's value in each of the frame's rows. `convert` sees each distinct text once."""
        codes = column.codes[self.reading.frame.index]
        values = {code: convert(column.texts[code]) for code in np.unique(codes).tolist()}
        return [values[code] for code in codes.tolist()]

    def differs(self, values: Sequence[Any]) -> Row | None:
        """The first response whose rows hold different values. Some of them may leave it empty."""
        for row in self.plan.rows if self.several else ():
            given = [values[place] for place in row.places if values[place] is not None]
            if any(value != given[0] for value in given):
                return row
        return None

    def of_each(self, values: Sequence[Any], name: str) -> list[Any]:
        """For each response, the value that its rows agree on."""
        if not self.several:
            return list(values)
        if row := self.differs(values):
            cause = (
                f"{quoted(name)} differs between the rows of one person, from row {row.numbers[0]} on, "
                "but the study has it once for each person."
            )
            self._stop(cause, "Make it a within-person variable, leave it behind, or correct the file.")
        return [next((values[at] for at in row.places if values[at] is not None), None) for row in self.plan.rows]

    def put(self, key: str, values: Sequence[Any], levels: Levels = ()) -> None:
        """Store the answers to one id, in the block with these `levels` or else in each row's own."""
        if levels or not self.flow.within_of[key]:
            for row, value in zip(self.plan.rows, self.of_each(values, key), strict=True):
                if value is not None:
                    (row.blocks.setdefault(levels, {}) if levels else row.fields["answers"])[key] = value
            return
        block_of = cache(self._finder(key))
        for place, (row, names, value) in enumerate(zip(self.owners, self.block_names, values, strict=True)):
            if value is not None and (found := block_of(names)):
                self.first_place.setdefault((id(row), found), place)
                if row.blocks.setdefault(found, {}).setdefault(key, value) != value:
                    cause = f"One person has different answers to {key} in one block, from row {row.numbers[0]} on."
                    self._stop(cause, "Correct the file.")

    def _finder(self, key: str) -> Callable[[tuple[str, ...]], Levels]:
        """Gives the block that a row's levels name. A header may join several, in any order that leaves no doubt."""
        flow, headers = self.flow, [words(column.name) for column in self.reading.within]
        asking = (leaf for leaf, page in flow.asks.items() if key in page.answer_ids)
        blocks = [tuple(levels.items()) for leaf in asking for levels in flow.block_levels(leaf)]
        variables = [words(name) for name, _ in blocks[0]]
        order = sorted(
            range(len(headers)), key=lambda at: variables.index(headers[at]) if headers[at] in variables else at
        )

        def find(names: tuple[str, ...]) -> Levels:
            given = [names[at] for at in order if names[at]]
            fitting = [each for each in blocks if [folded(level) for _, level in each] == list(map(folded, given))]
            fitting = fitting or [
                each for each in blocks if folded("_".join(dict(each).values())) == folded("_".join(given))
            ]
            fitting = fitting or [
                each
                for each in blocks
                if any(
                    words(" ".join(levels)) == words(" ".join(given)) for levels in permutations(dict(each).values())
                )
            ]
            if len(fitting) == 1:
                return fitting[0]
            known = first_few([", ".join(dict(each).values()) for each in blocks])
            if given:
                cause = f"The file has {key} under {quoted(', '.join(given))}, but the study asks it under {known}."
                self._stop(
                    cause,
                    "Give the levels the study's names, with --levels OLD=NEW,….",
                    "Give the levels the study's names below.",
                )
            else:
                cause = f"The study asks {key} under each of {known}, but the file has it once for each person."
                self._stop(
                    cause,
                    "Name the columns of levels with --within.",
                    "Choose the columns of levels under Within people.",
                )
            return ()

        return find

    def _stop(self, cause: str, fix: str, on_screen: str = "") -> None:
        """One problem is enough, as the next items would have the same."""
        if not self.plan.summary.problems:
            self.plan.summary.problems.append(Problem(cause=cause, fix=fix, on_screen=on_screen))

    def points(self, item_id: str) -> list[int | None]:
        cells = self.reading.frame[item_id].to_numpy()
        known = ~np.isnan(cells)
        return np.where(known, np.where(known, cells, 0).astype(int), None).tolist()  # type: ignore[call-overload]

    def add_scales(self, suffix: str) -> None:
        """A response is complete once it answers all that an instrument asks, in any block."""
        held = (entry for entry in self.plan.summary.instruments if entry.found)
        for instrument, entry in zip(self.reading.instruments, held, strict=True):
            if self.reading.is_stacked and not entry.in_copies and self.flow.within_of.get(instrument.item_ids[0]):
                cause = f"The study repeats {entry.name}, but the file has it once for each person."
                self._stop(cause, "Import it from a file that says which block it answers.")
            for item_id in instrument.item_ids:
                self.put(item_id + suffix, self.points(item_id))
            complete = instrument.has_enough(self.reading.frame[list(instrument.item_ids)].notna().to_numpy())
            for place in np.flatnonzero(complete).tolist():
                self.owners[place].fields["status"] = Status.COMPLETE.value

    def put_blocks_in_order(self) -> None:
        """Order each person's blocks by the file's `position`, or without one as the study lists them."""
        flow, column = self.flow, self.reading.table.find(columns.POSITION)
        written = [tuple(levels.items()) for leaf in flow.asks for levels in flow.block_levels(leaf)]
        rank = {levels: place for place, levels in reversed(list(enumerate(written)))}
        given = self.cells(column, number) if column else [None] * len(self.owners)
        for row in (row for row in self.plan.rows if row.blocks):
            order = {
                levels: (given[self.first_place.get((id(row), levels), row.places[0])] or 0, rank[levels])
                for levels in row.blocks
            }
            row.blocks = {levels: row.blocks[levels] for levels in sorted(order, key=order.__getitem__)}


_PERSONAL_ROLES = {"group": columns.GROUP, "condition": columns.CONDITION, "domain": columns.DOMAIN}
