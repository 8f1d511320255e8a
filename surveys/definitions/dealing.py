"""Which cases a person meets, and whether a study's tables have enough of them for everyone."""

import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache, partial
from itertools import islice

from surveys import columns
from surveys.definitions.cases import COLUMNS, Case, Cases, Levels, Pool, column_name, fault, is_known
from surveys.definitions.design import Condition
from surveys.definitions.route import Route, Stop
from surveys.definitions.study import Flow, Leaf
from surveys.definitions.trials import MAX_TRIALS, Trials
from surveys.definitions.when import GROUP
from surveys.refusal import Refusal
from surveys.sentences import counted

Tables = Callable[[str], Cases]
"""Gives the table that a step names."""


def levels_at(flow: Flow, stop: Stop) -> Levels:
    return {name: stop.facts.get(name) for name in _known_levels(flow)}


def _known_levels(flow: Flow) -> dict[str, list[str]]:
    """By each name that a table's column can have: what its cells may hold."""
    controls, between = [each.name for each in flow.conditions if not each.levels], flow.between_levels(None)
    known = {each.name: [*each.levels, *(controls if each.name in between else ())] for each in flow.variables}
    return known | ({columns.CONDITION: [each.name for each in flow.conditions]} if flow.conditions else {})


def deal(flow: Flow, route: Route, tables: Tables, seed: str) -> dict[int, Case]:
    """By the position of each trial on the route: its case. The same seed deals the same cases."""
    chance, dealt, met = random.Random(seed), dict[int, Case](), set[str]()
    for stop in route.draws:
        assert stop.trials and stop.trial
        step, pool = stop.trials, tables(stop.trials.cases).pool(levels_at(flow, stop))
        if step.order == "fixed":
            cases = list(islice((case for case in pool.by_id.values() if case.id not in met), step.size))
        else:
            # Practice takes what is left, so that it does not upset the share of wrong advice.
            scored = _draw(pool, step.count or 0, met, chance)
            cases = _draw(pool, step.practice or 0, met | {case.id for case in scored}, chance) + scored
        met.update(case.id for case in cases)
        dealt.update(enumerate(cases, stop.trial.position))
    return dealt


def _draw(pool: Pool, size: int, met: Collection[str], chance: random.Random) -> list[Case]:
    """Cases that have not been met, in random order, with their share of wrong advice and some of each kind."""
    gone = [pool.by_id[key].misleads for key in met if key in pool.by_id]
    left = {wrong: len(cases) - gone.count(wrong) for wrong, cases in pool.by_kind.items()}
    if not (size := min(size, sum(left.values()))):
        return []
    misleading = round(size * left[True] / sum(left.values()))
    if size > 1 and all(left.values()):
        misleading = min(max(misleading, 1), size - 1)
    drawn: list[Case] = []
    for wrong, wanted in ((True, misleading), (False, size - misleading)):
        # Enough that those already met can be set aside, without going through a large table.
        sample = chance.sample(pool.by_kind[wrong], wanted + gone.count(wrong))
        drawn += [case for case in sample if case.id not in met][:wanted]
    chance.shuffle(drawn)
    return drawn


@dataclass(frozen=True, eq=False)
class _Draw:
    leaf: Leaf
    step: Trials
    pool: Pool
    levels: Levels

    @property
    def where(self) -> str:
        named = ", ".join(f"{name} is '{level}'" for name, level in self.levels.items() if level)
        return f" where {named}" if named else ""


def _draws_by_person(flow: Flow, tables: Tables) -> Iterator[list[_Draw]]:
    """For each kind of person, every draw that they may meet. Those that depend on an answer are among them."""
    seen = set()
    conditions: list[Condition | None] = [each for each in flow.conditions if each.offered]
    groups: list[str | None] = [each.name for each in flow.groups]
    for condition in conditions or [None]:
        for group in groups or [None]:
            person = {GROUP: group, columns.CONDITION: condition and condition.name} | flow.between_levels(condition)
            stops = [Stop("", leaf, person | levels) for leaf in flow.trials for levels in flow.block_levels(leaf)]
            draws = []
            for stop in stops:
                if stop.leaf and stop.trials and stop.is_shown(None):
                    table = tables(stop.trials.cases)
                    levels = {k: v for k, v in levels_at(flow, stop).items() if column_name(k) in table.columns}
                    draws.append(_Draw(stop.leaf, stop.trials, table.pool(levels), levels))
            key = tuple((draw.leaf, draw.pool) for draw in draws)
            if key not in seen and (not condition or condition.group in (None, group)):
                seen.add(key)
                yield draws


@lru_cache(maxsize=64)
def _shared(one: Pool, other: Pool) -> int:
    return len(one.by_id.keys() & other.by_id.keys())


def _sure_of(draw: _Draw, draws: Sequence[_Draw], sizes: Mapping[Leaf, int]) -> int:
    """How many cases are left for a draw, whichever ones the others take."""
    place, repeat = draws.index(draw), draw.leaf.repeat
    # The rounds of a repeat can come in any order.
    rivals = [*draws[:place], *(other for other in draws[place + 1 :] if repeat and other.leaf.repeat is repeat)]
    taken = sum(min(sizes[other.leaf], _shared(draw.pool, other.pool)) for other in rivals)
    return max(len(draw.pool.by_id) - taken, 0)


def sizes_of(flow: Flow, tables: Tables) -> dict[Leaf, int]:
    """How many trials each step has. One that gives no count has as many as everyone can be dealt."""
    sizes, people = {leaf: step.size for leaf, step in flow.trials.items()}, list(_draws_by_person(flow, tables))

    def runs_out(leaf: Leaf, size: int) -> bool:
        own = ((draw, draws) for draws in people for draw in draws if draw.leaf is leaf)
        return any(_sure_of(draw, draws, sizes | {leaf: size}) < size for draw, draws in own)

    for leaf, step in flow.trials.items():
        if None in (step.count, step.practice):
            possible = range(step.size + 1, min(len(tables(step.cases).ids), MAX_TRIALS + 1) + 1)
            sizes[leaf] += max(bisect_left(possible, True, key=partial(runs_out, leaf)), 1)
    return sizes


def check(flow: Flow, tables: Tables, only: str = "") -> None:
    """Refuses tables that do not fit the study's variables, or could run out. `only` names one table to check."""
    for step in flow.trials.values():
        if only in ("", step.cases):
            _check_cells(flow, step, tables(step.cases))
    sizes = {leaf: step.size for leaf, step in flow.trials.items()}
    for draws in _draws_by_person(flow, tables):
        own = [draw for draw in draws if only in ("", draw.step.cases)]
        _check_one_row_each(own, tables)
        for draw in own:
            if (left := _sure_of(draw, draws, sizes)) < draw.step.size:
                has = len(draw.pool.by_id)
                others = f" Other trials may take {has - left} of them, and nobody meets a case id twice."
                raise Refusal(
                    f"A step has {counted(draw.step.size, 'trial')}, but its table has {counted(has, 'case')}"
                    f"{draw.where}.{others * (left < has)} Add cases, or lower the count."
                )


def _check_cells(flow: Flow, step: Trials, table: Cases) -> None:
    known = {column_name(name): levels for name, levels in _known_levels(flow).items()}
    absent = [name for name in (*COLUMNS, *known) if name not in table.columns]
    for column in table.columns:
        if column not in known and not is_known(column) and (near := get_close_matches(column, absent, 1, 0.8)):
            raise fault(table.header_row, column, f"did you mean '{near[0]}'? If not, rename or delete the column.")
    allowed = {column: {"", *map(str.casefold, known[column])} for column in table.columns if column in known}
    for case in table.rows:
        for column, levels in allowed.items():
            if (level := case.cells.get(column, "")).casefold() not in levels:
                choices = ", ".join(f"'{each}'" for each in known[column])
                raise fault(case.row, column, f"there is no level '{level[:80]}'. Use {choices}, or nothing for all.")
        if step.feedback and case.correct is None:
            raise fault(case.row, "correct", "feedback needs the right answer.")


def _check_one_row_each(draws: Sequence[_Draw], tables: Tables) -> None:
    by_table = defaultdict(list)
    for draw in draws:
        by_table[draw.step.cases].append(draw)
        for case in draw.pool.doubles:
            first = draw.pool.by_id[case.id]
            raise fault(
                case.row,
                "case",
                f"'{case.id}' is also in row {first.row}, and both rows apply{draw.where}. "
                "If a variable tells them apart, add it to the study, and name a column after it.",
            )
    for name, own in by_table.items():
        reached = set().union(*(draw.pool.by_id for draw in own))
        for case in (case for case in tables(name).rows if case.id not in reached):
            raise fault(case.row, "case", f"'{case.id}' has no row that applies{own[0].where or ' at this step'}.")
