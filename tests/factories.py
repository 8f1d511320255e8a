"""Teams, studies and simulated responses, made through the product's own functions."""

import random
from contextlib import contextmanager
from itertools import count

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from surveys.fieldwork.recording import Entry, record
from surveys.models import Response, Role, Team
from surveys.models.studies import stimulus_path
from surveys.records import read_yaml
from surveys.studies import files, lifecycle

PASSWORD = "a long test password"
_numbers = count(1)

TWO_CONDITIONS = [
    {"name": "Praised", "polarity": "positive", "stimulus": {"text": "The assistant explains each step."}},
    {"name": "Blamed", "polarity": "negative", "stimulus": {"text": "The assistant repeats itself."}},
]


def make_team(name="Lending"):
    return Team.objects.create(name=name)


def make_member(team, role=Role.OWNER):
    name = f"{role.label.lower()}{next(_numbers)}"
    user = User.objects.create_user(name, f"{name}@example.org", PASSWORD)
    team.memberships.create(user=user, role=role)
    return user


def make_study(team=None, *, opened=True, simulated=False, **definition):
    """An open two-condition XEQ study. Keywords replace keys of its study file."""
    team = team or make_team()
    data = {
        "slug": f"loans-{next(_numbers)}",
        "title": "Loan assistant",
        "consent": "We store your answers, and not your name.",
        "conditions": TWO_CONDITIONS,
        "questionnaires": ["xeq"],
    }
    study = lifecycle.create(team, files.parse_study(data | definition, team), "test", simulated=simulated)
    if opened:
        lifecycle.open_study(study, "test")
    return study


def read_study(source, team, folder=None):
    return files.parse_study(read_yaml(source), team, folder)


@contextmanager
def editing(study, same_meaning=None):
    """Gives the study file's data to change, and then applies it."""
    study.refresh_from_db()
    data = files.study_data(study)
    yield data
    edit = lifecycle.Edit(files.parse_study(data, study.team).to_data(), same_meaning=same_meaning)
    lifecycle.revise(study, edit, "test", "Edited.")


def edit_study(study, same_meaning=None, **keys):
    with editing(study, same_meaning) as data:
        data |= keys


@transaction.atomic
def set_stimuli(study, **stimulus):
    """Change every condition's stimulus. A file is given as its content and its name."""
    stored = {
        key: default_storage.save(stimulus_path(None, each.name), each)
        for key, each in stimulus.items()
        if isinstance(each, File)
    }
    edit = lifecycle.begin_edit(study)
    for step in edit.data["steps"]:
        step.get("show", {}).update(stimulus | stored)
    lifecycle.revise(study, edit, "test", "Edited.")


def simulated_answers(instrument, chance, level=0.5):
    """One person's answers, around `level` of the way up the scale."""
    span = instrument.highest - instrument.lowest
    own = instrument.lowest + span * chance.gauss(level, 0.18)

    def answer(item):
        wish = instrument.keyed(item, chance.gauss(own, span * 0.18))
        return min(instrument.points, key=lambda point: abs(point - wish))

    return {item.id: answer(item) for item in instrument.items}


def add_responses(study, number, *, condition=None, group=None, level=0.5, seed=0, own_answers=dict):
    """Complete responses to every instrument. The condition and group go by name. `own_answers` adds to each."""
    chance, flow = random.Random(seed), study.revision.flow
    entries = [
        Entry(
            {
                key: value
                for entry in flow.instruments.values()
                for key, value in simulated_answers(entry, chance, level).items()
            }
            | own_answers(),
            condition_id=flow.condition_ids[condition] if condition else None,
            group_id=flow.group_ids[group] if group else None,
        )
        for _ in range(number)
    ]
    return record(study, entries, Response.Source.API)
