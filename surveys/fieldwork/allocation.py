"""Who gets which arm, and the tallies that keep the arms level."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from datetime import timedelta
from typing import Any

from django.db.models import Count, QuerySet
from django.utils import timezone

from surveys import jobs
from surveys.definitions.study import FrozenFlow
from surveys.fieldwork import careless, context
from surveys.models import Kind, PendingWork, Response, Tally, prepared, short_transactions
from surveys.models.short_transactions import short_transaction
from surveys.studies.setup import Setup

_chance = random.SystemRandom()
_LAPSED = {"reserved_until": None, "holds_place": False, "network": None}


def _all_tallies() -> QuerySet[Tally, Any]:
    return Tally.objects.filter(study_id=0).filter(kind="?").order_by("pk").values_list(*prepared.columns_of(Tally))


_TALLIES = {False: prepared.Query(_all_tallies), True: prepared.Query(lambda: _all_tallies().select_for_update())}


def _tallies(study_id: int, kind: str, *, lock: bool) -> list[Tally]:
    """Caps span groups, so the lock does too. It is always taken in one order, and after any response's lock."""
    return [prepared.load(Tally, row) for row in _TALLIES[lock].rows(study_id, kind)]


def _count(tally: Tally, change: int) -> None:
    tally.taken += change
    prepared.update(tally, ("taken",))


def vacancies(setup: Setup, flow: FrozenFlow, tallies: Sequence[Tally], group_id: int | None) -> list[Tally]:
    """The tallies to which one more member of this group may be added. Pilots are not capped."""
    counted = [tally for tally in tallies if tally.kind != Kind.PILOT]

    def under(cap: int | None, rows: Iterable[Tally]) -> bool:
        return cap is None or sum(row.taken for row in rows) < cap

    def has_room(condition_id: int | None) -> bool:
        if condition_id is None:
            return True
        own = (row for row in counted if row.condition_id == condition_id)
        return setup.is_open_to(condition_id, group_id) and under(setup.conditions[condition_id].cap, own)

    group = setup.groups.get(group_id or 0)
    if not under(setup.allocation.cap, counted):
        return []
    if group and not under(group.cap, (row for row in counted if row.group_id == group_id)):
        return []
    roomy = set(filter(has_room, flow.offered_conditions))
    return [
        row for row in tallies if row.group_id == group_id and row.condition_id in roomy and row.order < flow.orders
    ]


def choose(setup: Setup, vacant: Sequence[Tally], tallies: Sequence[Tally]) -> Tally:
    """Choose an arm among the vacant ones.

    First a condition, by its weight, and then the order that has been used least in it.

    Every one of `tallies` counts towards its condition, even an order that the study no longer uses.
    """
    weights = [setup.conditions[tally.condition_id].weight if tally.condition_id else 1 for tally in vacant]
    if setup.allocation.method == "simple":
        return _chance.choices(vacant, weights)[0]
    taken: Counter[int | None] = Counter()
    for tally in tallies:
        if tally.group_id == vacant[0].group_id:
            taken[tally.condition_id] += tally.taken
    # Sainte-Laguë's quotient keeps unequal weights in proportion at every sample size.
    ranks = [
        ((2 * taken[row.condition_id] + 1) / weight, row.taken) for row, weight in zip(vacant, weights, strict=True)
    ]
    best = min(ranks)
    return _chance.choice([tally for tally, rank in zip(vacant, ranks, strict=True) if rank == best])


def is_full(setup: Setup, kind: str, group_id: int | None = None, network: int | None = None) -> bool:
    """Whether this group, or without one every group, has no place left. Takes no lock and no place."""
    if not setup.is_capped:
        return False
    tallies = _tallies(setup.study.pk, kind, lock=False)
    groups = [group_id] if group_id else list(setup.flow.offered_groups) or [None]
    if any(vacancies(setup, setup.flow, tallies, group) for group in groups):
        return False
    return not any(_places_to_yield(setup, setup.flow, tallies, groups, network))


def _places_to_yield(
    setup: Setup, flow: FrozenFlow, tallies: Sequence[Tally], groups: Sequence[int | None], network: int | None
) -> Iterator[tuple[Tally, int]]:
    """Each tally and network whose reservation could make room in a full study, the most crowded network first.

    A network yields only to one that holds at least two places fewer. So it can fill a study, as a lecture hall does,
    but cannot keep others out, and two crowds do not take places from each other for ever.
    """
    if network is None or not tallies:
        return
    reserved = _reservations(tallies[0]).values_list("network", "group", "condition", "order").annotate(Count("pk"))
    held: Counter[int] = Counter()
    for holder, *_, count in reserved:
        held[holder] += count
    by_arm = {(tally.group_id, tally.condition_id, tally.order): tally for tally in tallies}
    for holder, group_id, condition_id, order, _ in sorted(reserved, key=lambda row: -held[row[0]]):
        if held[holder] >= held[network] + 2 and (tally := by_arm.get((group_id, condition_id, order))):
            freed = copy(tally)
            freed.taken -= 1
            after = [freed if row is tally else row for row in tallies]
            if any(vacancies(setup, flow, after, group) for group in groups):
                yield tally, holder


def _reservations(tally: Tally) -> QuerySet[Response]:
    """Those of visitors, in the tally's whole study."""
    return Response.objects.filter(
        study_id=tally.study_id, kind=tally.kind, reserved_until__isnull=False, network__isnull=False
    )


def _make_room(setup: Setup, response: Response, tallies: Sequence[Tally]) -> None:
    """Let a crowded network's stalest reservation lapse. Its holder can still finish."""
    for tally, holder in _places_to_yield(setup, response.flow, tallies, [response.group_id], response.network):
        arm = {"group_id": tally.group_id, "condition_id": tally.condition_id, "order": tally.order}
        theirs = _reservations(tally).filter(network=holder, **arm).order_by("reserved_until")
        # The tallies are locked already, so waiting for a response could deadlock.
        if stalest := theirs.select_for_update(skip_locked=True).first():
            Response.objects.filter(pk=stalest.pk).update(**_LAPSED)
            prepared.insert(PendingWork(study_id=stalest.study_id, response_id=stalest.pk))
            _count(tally, -1)
            return


def allocate(setup: Setup, response: Response) -> bool:
    """Give the response an arm and reserve its place, unless the study is full. The caller saves it."""
    tallies = _tallies(response.study_id, response.kind, lock=True)
    if not (vacant := vacancies(setup, response.flow, tallies, response.group_id)):
        _make_room(setup, response, tallies)
        if not (vacant := vacancies(setup, response.flow, tallies, response.group_id)):
            return False
    tally = choose(setup, vacant, tallies)
    _count(tally, 1)
    response.condition_id, response.order, response.holds_place = tally.condition_id, tally.order, True
    context.settle_version(setup, response)
    renew(setup, response)
    return True


def renew(setup: Setup, response: Response) -> None:
    response.reserved_until = timezone.now() + timedelta(minutes=setup.allocation.reservation_minutes)


def settle(responses: Iterable[Response], *, is_capped: bool = False) -> None:
    """Update the tallies for these locked responses of one study, taking or freeing places. The caller saves them."""
    changes: Counter[tuple[int, str, int | None, int | None, int]] = Counter()
    for response in responses:
        allocated = response.is_first and response.source == Response.Source.PAGE
        deserved = allocated and (response.included or response.reserved_until is not None)
        if deserved and is_capped and not response.override and careless.is_instant(response):
            deserved = False
        if deserved != response.holds_place:
            response.holds_place = deserved
            place = (response.study_id, response.kind, response.group_id, response.condition_id, response.order)
            changes[place] += 1 if deserved else -1
    for study_id, kind in sorted({key[:2] for key in changes}):
        for tally in _tallies(study_id, kind, lock=True):
            if change := changes[study_id, kind, tally.group_id, tally.condition_id, tally.order]:
                _count(tally, change)


def _overdue() -> QuerySet[Response]:
    return Response.objects.filter(reserved_until__lt=timezone.now())


@jobs.kind("reservations", queue="quick", every=10, find=_overdue)
def expire_reservations() -> None:
    """Free the places of people who have stopped. They can still come back and finish."""
    overdue = _overdue()
    while study_id := overdue.values_list("study_id", flat=True).order_by("reserved_until").first():
        with short_transaction():
            lapsed = list(
                overdue.filter(study_id=study_id).order_by("pk").select_for_update()[: short_transactions.ROWS]
            )
            for response in lapsed:
                response.reserved_until = None
            settle(lapsed)
            Response.objects.filter(pk__in=[row.pk for row in lapsed]).update(**_LAPSED)
            PendingWork.objects.bulk_create(PendingWork(study_id=study_id, response_id=row.pk) for row in lapsed)
