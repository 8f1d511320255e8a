"""Who may be counted in a shared view, so that no sum or difference of any views singles out fewer than five people.

People enter in batches, and a view counts whole batches only. Whatever can be worked out from any number of views can
therefore be worked out from each batch's own totals by condition and by stakeholder group. Picture a batch as a graph,
with a node for each condition and each group, and an edge for each person. The people whom a combination of those
totals describes are the edges across a cut. So a batch is safe if its every cut has at least five edges.

A batch is only ever split into safe batches, and nobody enters twice, so views to come cannot undo this.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from analysis.reports.sharing import SMALLEST_GROUP

NONE = 0
"""In place of a condition or group that is absent or withheld, and of the id of a response that was erased."""

Cell = tuple[int, int]
"""The ids of a condition and a stakeholder group."""
Members = dict[Cell, list[int]]


class Person(NamedTuple):
    cell: Cell
    scales: int
    """A bit for each instrument on which they count. Each has its own totals, so a batch must agree on this."""


class Batch(NamedTuple):
    members: Members
    counted: bool

    def to_data(self) -> list[object]:
        return [[[*cell, ids] for cell, ids in self.members.items()], self.counted]

    @classmethod
    def from_data(cls, data: list) -> "Batch":
        return cls({(condition, group): ids for condition, group, ids in data[0]}, data[1])


def advance(batches: Sequence[Batch], people: Mapping[int, Person], *, final: bool) -> list[Batch]:
    """The batches for the next view, given everyone who now counts, by response id.

    Someone who fits no safe batch waits for company. If no more are expected (`final`), they enter without their
    condition or group instead.
    """
    entered = {pk for batch in batches for ids in batch.members.values() for pk in ids}
    waiting: dict[int, Members] = defaultdict(dict)
    for pk, person in people.items():
        if pk not in entered:
            waiting[person.scales].setdefault(person.cell, []).append(pk)
    parts = [part for batch in batches for part in _without_leavers(batch.members, people)]
    parts += [part for members in waiting.values() for part in _admitted(members, final)]
    return [Batch(part, len(scales := _scales(part, people)) == 1 and 0 not in scales) for part in parts]


def counted(batches: Iterable[Batch]) -> dict[int, Cell]:
    return {pk: cell for batch in batches if batch.counted for cell, ids in batch.members.items() for pk in ids}


def distance(batches: Sequence[Batch], people: Mapping[int, Person]) -> int:
    """How many people a view counts wrongly or lacks."""
    ids = [pk for batch in batches if batch.counted for ids in batch.members.values() for pk in ids]
    return len(ids) + len(people) - 2 * sum(pk in people for pk in ids)


def anonymised(batches: Iterable[Batch], remaining: set[int]) -> list[Batch]:
    """The same batches, no longer saying which condition and group an erased response had."""
    return [
        Batch({cell: [pk * (pk in remaining) for pk in ids] for cell, ids in batch.members.items()}, batch.counted)
        for batch in batches
    ]


def _scales(members: Members, people: Mapping[int, Person]) -> Counter[int]:
    return Counter(people[pk].scales if pk in people else 0 for ids in members.values() for pk in ids)


def _admitted(waiting: Members, final: bool) -> Iterator[Members]:
    for keep_condition, keep_group in ((1, 1), (0, 1), (1, 0), (0, 0))[: 4 if final else 1]:
        cells = {cell: (cell[0] * keep_condition, cell[1] * keep_group) for cell in waiting}
        masked: Members = {}
        for cell, ids in waiting.items():
            masked.setdefault(cells[cell], []).extend(ids)
        for piece in _pieces(_sizes(masked)):
            yield {cell: masked[cell] for cell in piece}
            waiting = {cell: ids for cell, ids in waiting.items() if cells[cell] not in piece}


def _without_leavers(members: Members, people: Mapping[int, Person]) -> list[Members]:
    """Split off those who no longer count, with as few others as it takes for every part to be safe."""
    scales = _scales(members, people)
    if len(scales) == 1:
        return [members]
    usual = max(scales.keys() - {0}, key=scales.__getitem__)
    stays = {pk for ids in members.values() for pk in ids if pk in people and people[pk].scales == usual}
    everyone = _sizes(members)
    staying = +Counter({cell: sum(pk in stays for pk in ids) for cell, ids in members.items()})
    while True:
        kept = _pieces(staying)
        staying = sum(kept, Counter[Cell]())
        gone = _pieces(everyone - staying)
        if not (exposed := everyone - staying - sum(gone, Counter[Cell]())):
            break
        staying -= Counter(_nearest(staying, exposed))
    ordered = {cell: sorted(ids, key=lambda pk: pk not in stays) for cell, ids in members.items()}
    return [
        *({cell: ordered[cell][:size] for cell, size in piece.items()} for piece in kept),
        *({cell: ordered[cell][-size:] for cell, size in piece.items()} for piece in gone),
    ]


def _nearest(staying: Counter[Cell], exposed: Counter[Cell]) -> list[Cell]:
    """The cells from which one more person should go, to give cover to the exposed."""
    conditions, groups = map(set, zip(*exposed, strict=True))
    same = [cell for cell in exposed if cell in staying]
    return same or [max(staying, key=lambda cell: (cell[0] in conditions) + (cell[1] in groups))]


def _sizes(members: Members) -> Counter[Cell]:
    return Counter({cell: len(ids) for cell, ids in members.items()})


def _pieces(sizes: Counter[Cell]) -> list[Counter[Cell]]:
    """The largest safe batches among these cells. Cells that lie across a thin cut are in none."""
    if not sizes:
        return []
    if (side := _thin_cut(sizes)) is None:
        return [sizes]
    return [
        piece
        for inside in (True, False)
        for piece in _pieces(Counter({cell: n for cell, n in sizes.items() if _ends(cell, side) == {inside}}))
    ]


def _ends(cell: Cell, side: set[tuple[int, int]]) -> set[bool]:
    return {node in side for node in enumerate(cell)}


def _thin_cut(sizes: Counter[Cell]) -> set[tuple[int, int]] | None:
    """The nodes on one side of a cut through fewer than five people, if there is one (Stoer and Wagner, 1997)."""
    nodes = sorted({node for cell in sizes for node in enumerate(cell)})
    places = {node: place for place, node in enumerate(nodes)}
    weights = np.zeros((len(nodes), len(nodes)))
    for (condition, group), size in sizes.items():
        weights[places[0, condition], places[1, group]] = weights[places[1, group], places[0, condition]] = size
    merged = [{node} for node in nodes]
    while len(merged) > 1:
        degrees = weights.sum(axis=1)
        if degrees.min() < SMALLEST_GROUP:
            return merged[degrees.argmin()]
        # The last two nodes in this order cannot be parted by less than the last one's degree, so they are merged.
        ties, order = np.zeros(len(merged)), []
        for _ in merged:
            order.append(int(ties.argmax()))
            ties += weights[order[-1]]
            ties[order[-1]] = -np.inf
        into, last = order[-2:]
        weights[into] += weights[last]
        weights[:, into] += weights[:, last]
        weights[into, into] = 0
        weights = np.delete(np.delete(weights, last, 0), last, 1)
        merged[into] |= merged[last]
        del merged[last]
    return None
