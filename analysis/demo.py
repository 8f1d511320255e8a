"""Example studies for `serve --demo`. Every response is simulated from a fixed seed, and every effect is planted."""

import random
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from analysis import demo_comments
from surveys import columns
from surveys.definitions.route import Stop
from surveys.definitions.when import GROUP, applies
from surveys.fieldwork import careless, simulation
from surveys.fieldwork.recording import Entry, record
from surveys.fieldwork.simulated_answers import Tendencies, fitting, ratings, trait
from surveys.models import Response, Status, Study, SystemVersion, Team
from surveys.models.interaction import Event
from surveys.models.participants import new_code
from surveys.stimuli import collections
from surveys.studies import lifecycle, templates
from surveys.studies.setup import setup_of

SEED = 1
ACTOR = "demonstration"
SYSTEM = "Insurance quote assistant"
_SUGGESTIONS = (
    "Say “the AI system”, not “the system”.",
    "Ask about one thing at a time.",
    "Plainer words would help people outside the field.",
    "Word this as what happened, not as what did not.",
)

_RELIANCE = {
    "none": Tendencies(level=0, takes_right_advice=0.55, takes_wrong_advice=0.45),
    "feature": Tendencies(level=0.7, takes_right_advice=0.85, takes_wrong_advice=0.85),
    "counterfactual": Tendencies(level=0.6, takes_right_advice=0.8, takes_wrong_advice=0.05),
}
"""Both kinds of explanation please. Features raise reliance on any advice, and counterfactuals only on right advice."""


@transaction.atomic
def seed(team: Team) -> None:
    """Add five of the templates and two releases of one system, unless the team has demonstration studies already."""
    Team.objects.select_for_update(no_key=True).get(pk=team.pk)
    if not team.studies.filter(simulated=True, simulation=None).exists():
        for part in (_expert_review, _search, _pilot, _quick, _releases, _reliance):
            part(team, random.Random(SEED))


def _study(name: str, team: Team, **changes: Any) -> Study:
    study = templates.create_from(name, team, ACTOR, simulated=True, **changes)
    lifecycle.open_study(study, ACTOR)
    return study


def _entry(study: Study, chance: random.Random, answers: dict[str, Any], days_ago: int, **fields: Any) -> Entry:
    usual = 60 * (setup_of(study).flow.minutes or 5)
    finished = timezone.now() - timedelta(days=days_ago + 5 * chance.random())
    return Entry(answers, seconds=round(usual * chance.uniform(0.65, 1.5)), finished_at=finished, **fields)


def _rate(study: Study, chance: random.Random, days_ago: int, **groups: tuple[int, float, dict[str, float]]) -> None:
    """For each stakeholder group: how many people, their level, and their shifts."""
    flow, entries = setup_of(study).flow, []
    xeq = flow.instruments["xeq"]
    for name, (people, level, shifts) in groups.items():
        for _ in range(people):
            answers = ratings(xeq, trait(xeq, chance, level), chance, shifts)
            written = answers | demo_comments.comment_on(answers)
            entries.append(_entry(study, chance, written, days_ago, group_id=flow.group_ids[name]))
    record(study, entries, Response.Source.API)
    demo_comments.curate(study, ACTOR)


def _quick(team: Team, chance: random.Random) -> None:
    groups: dict[str, Any] = {"Customers": (34, 0.7, {}), "Staff": (22, 0.5, {}), "Managers and auditors": (9, 0.4, {})}
    _rate(_study("xeq-quick", team), chance, 1, **groups)


def _releases(team: Team, chance: random.Random) -> None:
    """The story of the XEQ paper's section 6.2: sales staff miss Utility, and item 14 most, until a new release.

    In that release, everyone wants more detail, so it too has something to fix.
    """
    releases: list[tuple[str, int, float, dict[str, float], dict[str, float]]] = [
        ("1.0", 90, 0.2, {"Utility": -0.7, "xeq_14": -0.9}, {}),
        ("2.0", 7, 0.7, {"Utility": 0.1}, {"xeq_17": -0.9}),
    ]
    for version, days_ago, level, of_staff, of_all in releases:
        study = _study(
            "xeq-quick",
            team,
            slug=lifecycle.free_slug(f"quote-assistant-{version[0]}"),
            title=f"{SYSTEM} {version}",
            system={"name": SYSTEM, "version": version},
            groups=["Customers", "Sales staff"],
        )
        released = timezone.localdate() - timedelta(days=days_ago + 10)
        SystemVersion.objects.filter(studies=study).update(released_on=released)
        groups = {"Customers": (70, 0.8, of_all), "Sales staff": (60, level, of_staff | of_all)}
        _rate(study, chance, days_ago, **groups)


def _pilot(team: Team, chance: random.Random) -> None:
    study = _study("xeq-pilot", team)
    setup, entries = setup_of(study), []
    xeq = setup.flow.instruments["xeq"]
    for condition_id, condition in setup.conditions.items():
        group = condition.group or ""
        asked = [question for question in setup.flow.screening if applies(question.when, {GROUP: group})]
        for number in range(70 if group == "Student" else 54):
            standing = trait(xeq, chance, 0.65 if condition.polarity == "positive" else -0.25)
            about = {question.id: fitting(question, chance) for question in asked}
            who = {"participant": new_code(), "group_id": setup.flow.group_ids[group], "condition_id": condition_id}
            entry = _entry(study, chance, about | ratings(xeq, standing, chance), 35, **who)
            mishaps = [
                replace(entry, seconds=chance.randint(50, 150)),
                replace(entry, answers=about | dict.fromkeys(xeq.item_ids, 3)),
                replace(entry, answers=about, status=Status.STARTED, seconds=None),
                replace(entry, answers=about | {asked[0].id: 17}, status=Status.SCREENED_OUT, condition_id=None),
            ]
            entries.append(mishaps[number] if number < len(mishaps) and chance.random() < 0.7 else entry)
            if group == "Student" and number >= 50:
                later = ratings(xeq, {name: chance.gauss(value, 0.45) for name, value in standing.items()}, chance)
                entries.append(_entry(study, chance, later, 1, wave=2, **who))
    record(study, entries, Response.Source.API)


def _expert_review(team: Team, chance: random.Random) -> None:
    study = _study("xeq-expert-review", team)
    flow = setup_of(study).flow
    pool = flow.questionnaires[0].instrument
    assert pool
    merits = {item_id: (chance.uniform(3.3, 5.2), chance.uniform(3.2, 5)) for item_id in pool.item_ids}
    entries = []
    for _ in range(13):
        answers: dict[str, Any] = {}
        for item_id, merit in merits.items():
            relevance, clarity = (min(max(round(chance.gauss(mean, 0.8)), 1), 5) for mean in merit)
            answers |= {f"{item_id}_relevance": relevance, f"{item_id}_clarity": clarity}
            if relevance > 3 > clarity:
                answers[f"{item_id}_suggestion"] = chance.choice(_SUGGESTIONS)
        entries.append(_entry(study, chance, answers, 60, condition_id=flow.condition_ids["Examples"]))
    record(study, entries, Response.Source.API)


def _search(team: Team, chance: random.Random) -> None:
    study = _study("sse-search", team)
    setup, entries = setup_of(study), []
    sse, workload = setup.flow.instruments.values()
    for name, level in (("BASELINE", -0.25), ("BARS", 0.65)):
        for number in range(52):
            answers = ratings(sse, trait(sse, chance, level), chance)
            answers |= ratings(workload, trait(workload, chance, -1.1), chance)
            answers |= {"check_atlantic": 6 if number == 0 else 1, "check_instructed": 5 if number == 1 else 7}
            entries.append(_entry(study, chance, answers, 14, condition_id=setup.flow.condition_ids[name]))
    responses = record(study, entries, Response.Source.API)
    page = setup.flow.questionnaires[0].answer_ids
    for response in responses:
        response.shown = {"questionnaire-1": chance.sample(page, len(page))}
        careless.judge(response, setup)
    Response.objects.bulk_update(responses, ["shown", *careless.VERDICT_FIELDS])
    Event.objects.bulk_create(event for response in responses for event in _searching(response, chance))


def _searching(response: Response, chance: random.Random) -> Iterator[Event]:
    topic = chance.choice(collections.find(response.study.team_id, collections.CLOSED_QUESTIONS).topics)
    steps = [(Event.Type.START, topic.id)]
    for _ in range(chance.randint(1, 4)):
        steps.append((Event.Type.QUERY, " ".join(chance.sample(topic.question.rstrip("?").split(), 3))))
        opened = chance.sample(collections.built_in_documents(), chance.randint(1, 3))
        steps += [(Event.Type.VIEW, str(document.position)) for document in opened]
    at: datetime = response.started_at - timedelta(seconds=response.seconds or 0)
    for kind, detail in [*steps, (Event.Type.DONE, chance.choice(topic.options))]:
        yield Event(response=response, type=kind, detail=detail, at=at)
        at += timedelta(seconds=chance.uniform(8, 35))


def _reliance(team: Team, _chance: random.Random) -> None:
    def tendencies(stop: Stop) -> Tendencies:
        """Trust starts alike, and the explanations move it."""
        planted = _RELIANCE[stop.facts["explanation"]]
        return replace(planted, level=0.1) if stop.levels.get(columns.OCCASION) == "before" else planted

    study, crowd = _study("reliance", team), simulation.Crowd(0.06, 0.02, SEED, tendencies)
    for number in range(96):
        simulation.send(study, crowd, number)
