"""What the stimulus page needs to know about a live system or a search task."""

from urllib.parse import urlencode, urlsplit

from django.urls import reverse

from surveys.definitions.steps import Stimulus
from surveys.models import Response
from surveys.models.interaction import Event
from surveys.stimuli import search_answer, tokens

TOKEN_PARAMETER = "clarimeter"


def task_address(stimulus: Stimulus, response: Response) -> str:
    """The address that the stimulus page links to or embeds. In a preview the response is unsaved."""
    if not (stimulus.search_interface or stimulus.track):
        return stimulus.link
    if response.pk:
        token = tokens.for_response(response)
    else:
        token = tokens.for_preview(response.study.team_id, stimulus, search_answer.PREVIEW_DRAW)
    if stimulus.search_interface:
        return reverse("search-task", args=[token])
    link = urlsplit(stimulus.link)
    return link._replace(query="&".join(filter(None, [link.query, urlencode({TOKEN_PARAMETER: token})]))).geturl()


def still_to_do(stimulus: Stimulus, response: Response) -> str:
    """The key of the phrase that says why the participant cannot go on yet, or "" if they can."""
    searching = bool(stimulus.search_interface)
    if not (response.pk and (searching or stimulus.minimum_views or stimulus.minimum_events)):
        return ""
    done = response.events.values_list("detail")
    if searching and not done.filter(type=Event.Type.DONE).exists():
        return "missing"
    if stimulus.minimum_views and done.filter(type=Event.Type.VIEW).distinct().count() < stimulus.minimum_views:
        return "search_open_more"
    if stimulus.minimum_events and done.filter(type__in=Event.REPORTED).count() < stimulus.minimum_events:
        return "search_not_enough" if searching else "task_unfinished"
    return ""
