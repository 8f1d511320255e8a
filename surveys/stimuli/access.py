"""What the stimulus page needs to know about a live system or a search task."""

import secrets
from urllib.parse import urlencode, urlsplit

from django.urls import reverse

from surveys.definitions.steps import Stimulus
from surveys.models import Response
from surveys.models.interaction import Event
from surveys.stimuli import tokens

TOKEN_PARAMETER = "clarimeter"


def task_address(stimulus: Stimulus, response: Response) -> str:
    """The address that the stimulus page links to or embeds. In a preview the response is unsaved."""
    if not (stimulus.search_interface or stimulus.track):
        return stimulus.link
    if response.pk:
        token = tokens.for_response(response)
    else:
        token = tokens.for_preview(response.study.team_id, stimulus, secrets.randbits(32))
    if stimulus.search_interface:
        return reverse("search-task", args=[token])
    link = urlsplit(stimulus.link)
    return link._replace(query="&".join(filter(None, [link.query, urlencode({TOKEN_PARAMETER: token})]))).geturl()


def lacks_search_answer(stimulus: Stimulus, response: Response) -> bool:
    return bool(stimulus.search_interface) and not response.events.filter(type=Event.Type.DONE).exists()


def task_is_done(stimulus: Stimulus, response: Response) -> bool:
    """Whether the participant has done enough to go on. A search task always needs its answer."""
    if not response.pk:
        return True
    if lacks_search_answer(stimulus, response):
        return False
    least = stimulus.minimum_events
    return not least or response.events.filter(type__in=Event.REPORTED).count() >= least
