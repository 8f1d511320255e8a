"""Participants who stand at a task."""

from datetime import timedelta

from django.utils import timezone

from surveys.models import Participant, Response
from surveys.stimuli import access
from tests.factories import make_study

LIVE = {"link": "https://system.example.org/try?mode=a%20b#top", "track": True}


def searching(interface="plain", collection="harbour-news", **more):
    return {"search_interface": interface, "search_collection": collection, **more}


def study_with(team, stimulus):
    return make_study(team, conditions=[{"name": "Hidden name", "stimulus": stimulus}])


def arrive(study):
    """A response that reached the stimulus page a minute ago."""
    return Response.objects.create(
        study=study,
        participant=Participant.objects.create(study=study),
        revision=study.revision,
        condition=study.conditions.get(),
        page="stimulus",
        page_started_at=timezone.now() - timedelta(minutes=1),
    )


def stimulus_of(response):
    return response.flow.stimuli[0]


def address(response):
    return access.task_address(stimulus_of(response), response)


def is_done(response):
    return not access.still_to_do(stimulus_of(response), response)


def stored(response):
    return list(response.events.exclude(type__in=["start", "draft"]).order_by("pk").values_list("type", "detail"))
