"""Trying a study out on simulated people, who consent, are allocated and post each page as real ones do.

They go through a simulated copy of the study. So the study itself stays free to edit, and the copy has every page,
report and export, each labelled as simulated.
"""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from surveys import jobs
from surveys.definitions import duration
from surveys.definitions.route import Stop
from surveys.definitions.settings import Recruitment, Retest
from surveys.fieldwork import allocation, enrolment, journey, pages, sittings
from surveys.fieldwork.simulated_answers import Person, Tendencies
from surveys.models import AuditEntry, Kind, Response, Simulation, Study
from surveys.models.interaction import Event
from surveys.models.short_transactions import short_transaction
from surveys.refusal import Refusal
from surveys.studies import lifecycle, storage
from surveys.studies.setup import setup_of

MAX_PEOPLE = 1000
SECONDS_A_TURN = 20
ACTOR = "simulation"


@dataclass(frozen=True)
class Crowd:
    abandoning: float = 0
    careless: float = 0
    """These two are each person's chances."""
    seed: int = 0
    tendencies: Callable[[Stop], Tendencies] = lambda _: Tendencies()


@transaction.atomic
def start(study: Study, actor: Any, *, people: int, abandoning: int, careless: int) -> Simulation:
    """Copy the study as it is now, in place of any earlier copy. `abandoning` and `careless` are percentages."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
    # The copy must recruit nobody, mail nobody, and add to no system's trend.
    original = storage.definition_of(study)
    apart: dict[str, Any] = {"recruitment": Recruitment(), "retest": Retest(), "excludes": (), "system": None}
    apart["conditions"] = tuple(each.model_copy(update={"system": None}) for each in original.conditions)
    if faults := lifecycle.obstacles(study.team, original.model_copy(update=apart)):
        raise Refusal(" ".join(faults))
    if earlier := Simulation.objects.filter(original=study).first():
        if jobs.state_of("simulation", earlier).due_at:
            raise Refusal("The last simulation is still running. Wait for it, or close its copy to stop it.")
        lifecycle.delete_study(earlier.study, actor)
    names = {"slug": lifecycle.free_slug(f"{study.slug[:60]}-pilot"), "internal_name": f"Pilot of {study.name[:190]}"}
    copy = lifecycle.create(study.team, original.model_copy(update=apart | names), actor, simulated=True)
    lifecycle.open_study(copy, actor)
    simulation = Simulation.objects.create(
        study=copy, original=study, people=people, abandoning=abandoning, careless=careless
    )
    AuditEntry.record(study, actor, f"Simulated {people:,} people, in a copy.")
    jobs.ask("simulation", simulation)
    return simulation


def _fail(simulation: Simulation, reason: str) -> None:
    Simulation.objects.filter(pk=simulation.pk).update(failure=reason)
    lifecycle.close_study(simulation.study, ACTOR)


@jobs.kind("simulation", Simulation, on_failure=_fail)
def _simulate(simulation: Simulation, _lease: jobs.Lease) -> datetime | None:
    """In turns, so that other work does not wait for a large crowd."""
    study, began = simulation.study, time.monotonic()
    crowd = Crowd(simulation.abandoning / 100, simulation.careless / 100, seed=simulation.pk)
    for number in range(simulation.sent, simulation.people):
        study.refresh_from_db()
        if not send(study, crowd, number):
            break
        Simulation.objects.filter(pk=simulation.pk).update(sent=number + 1)
        if time.monotonic() - began > SECONDS_A_TURN:
            return timezone.now()
    lifecycle.close_study(study, ACTOR)
    return None


def send(study: Study, crowd: Crowd, number: int) -> bool:
    """Take one person through an open simulated study, or give False if it is closed or full.

    Sending the same `number` again carries on from where that person was.
    """
    assert study.simulated
    setup, chance = setup_of(study), random.Random(f"{crowd.seed} {number}")
    try:
        link = enrolment.enrol(setup, enrolment.Arrival(Kind.SIMULATED, setup.flow.language), f"{crowd.seed} {number}")
    except enrolment.TurnedAway:
        return False
    person = Person(chance, is_careless=chance.random() < crowd.careless)
    # How far through the pages they give up, if they do.
    patience = chance.random() if chance.random() < crowd.abandoning else 1
    pace, usual_seconds = chance.uniform(0.7, 1.4) * (0.3 if person.is_careless else 1), {}
    while (sitting := sittings.find(link)) and (response := sitting.response) and response.page:
        route, flow = response.route, response.flow
        if route.places[response.page] + 1 > patience * len(route.stops):
            _abandon(response)
            break
        if route not in usual_seconds:
            usual_seconds[route] = duration.route_seconds(flow, route)
        stop = route[response.page]
        # They keep to the duration that the study states, if it states one.
        stretch = flow.minutes * 60 / usual_seconds[route] if flow.minutes else 1
        seconds = duration.page_seconds(flow, stop) * stretch * pace * chance.uniform(0.7, 1.3)
        page = pages.page_at(response, stop)
        posted = person.fill_in(page, journey.shown_fields(response, page), crowd.tendencies(stop))
        with short_transaction():
            _spend(response, stop, seconds)
            errors = journey.submit(link, posted | {"page": [journey.marker(response)]})
            if isinstance(errors, journey.PageErrors):
                why = errors.notice or next(iter(errors.problems.values()))
                raise Refusal(f"A simulated person could not get past the page '{stop.name}', which said: {why}")
    return True


def _spend(response: Response, stop: Stop, seconds: float) -> None:
    """Move the response's start back, as if the person had been on the page that long, and do any task on it."""
    if stop.show:
        seconds = max(seconds, stop.show.minimum_seconds + 1)
        done = [(Event.Type.QUERY, "simulated")] * stop.show.minimum_events
        done += [(Event.Type.VIEW, str(place)) for place in range(stop.show.minimum_views)]
        Event.objects.bulk_create(
            Event(response=response, type=kind, detail=what, at=timezone.now()) for kind, what in done
        )
    if stop.trials and stop.trials.seconds:
        seconds = min(seconds, stop.trials.seconds * 0.9)
    spent = timedelta(seconds=seconds)
    Response.objects.filter(pk=response.pk).update(
        page_started_at=timezone.now() - spent,
        started_at=F("started_at") - spent,
        consented_at=F("consented_at") - spent,
    )


def _abandon(response: Response) -> None:
    """Their reservation runs out before the next person comes."""
    Response.objects.filter(pk=response.pk).exclude(reserved_until=None).update(reserved_until=response.started_at)
    allocation.expire_reservations()
