"""Storing a page's answers and moving on, until the participant finishes or leaves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import ceil, inf
from typing import Any

from django.db import transaction
from django.utils import timezone

from surveys.definitions import platforms
from surveys.definitions.kinds.field import Field, read_answers
from surveys.definitions.route import BEFORE_ALLOCATION, next_stop
from surveys.definitions.when import GROUP
from surveys.fieldwork import allocation, careless, context, pages, recruitment, sittings, trials
from surveys.fieldwork.pages import Page
from surveys.fieldwork.sittings import Sitting
from surveys.jobs.scheduling import CLOCKS_AGREE_WITHIN
from surveys.models import Block, PendingWork, Response, Status, prepared
from surveys.models.participants import new_code
from surveys.stimuli import access, search_answer
from surveys.studies.setup import Setup

_PROGRESS = (
    *("page", "answers", "shown", "page_seconds", "page_started_at", "group", "condition", "order", "system_version"),
    "turn",
    *("holds_place", "reserved_until", "network", "status", "finished_at", "seconds", "code", *careless.VERDICT_FIELDS),
)
_CLOCK_SET_BACK = "(clock set back)"
"""Under this name, `page_seconds` notes that the response's duration cannot be known."""
_MOVE = ("page", "page_started_at", "reserved_until")
"""All that a trial changes in a response that goes on."""


@dataclass
class PageErrors:
    """Why a page was not accepted. Nothing was stored, except the answer to a search task."""

    sitting: Sitting
    notice: str = ""
    problems: dict[str, str] = field(default_factory=dict)


def marker(response: Response) -> str:
    """The value by which a form names its page, so that a repeated post of an earlier page can be ignored."""
    return f"{max(response.wave, response.rating)}.{response.page}" + ".again" * is_second_try(response)


def is_second_try(response: Response) -> bool:
    """Whether the person has failed once at the quiz that they are on."""
    return _first_try(response.page) in response.page_seconds


def _first_try(page: str) -> str:
    """The name under which `page_seconds` keeps a failed first try."""
    return f"{page} (first try)"


def shown_fields(response: Response, page: Page) -> list[Field]:
    if page.stimulus and page.stimulus.search_interface:
        return search_answer.fields(page.stimulus, response, pages.words_in(response.revision_id, response.language))
    return page.arranged(f"{response.participant.key} {max(response.wave, response.rating)}")


@transaction.atomic
def submit(
    link: str, posted: Mapping[str, Sequence[str]], query: Mapping[str, str] = {}
) -> Sitting | PageErrors | None:
    """Store the page that the person is on, and give where they now are. A post for any other page changes nothing."""
    sitting = sittings.find(link, lock=True)
    if sitting is None or (response := sitting.response) is None or not response.page:
        return None
    if marker(response) not in posted.get("page", [marker(response)]):
        return None
    if (carried := context.carried_in(sitting.setup, query)) and _has_rated_nothing(response):
        context.replace(sitting.setup, response, carried)
    now, page = timezone.now(), pages.page_at(response, response.route[response.page])
    fields = shown_fields(response, page)
    elapsed = now - (response.page_started_at or now)
    spent, is_set_back = max(elapsed.total_seconds(), 0), elapsed < -CLOCKS_AGREE_WITHIN
    if is_set_back:
        response.page_seconds[_CLOCK_SET_BACK] = round(-elapsed.total_seconds(), 3)
    search = page.stimulus if page.stimulus and page.stimulus.search_interface else None
    if search:
        posted = {**search_answer.so_far(response), **posted}
    fields = trials.still_asked(page.stop, fields, spent)
    answers, problems = read_answers(fields, posted, pages.words_in(response.revision_id, response.language))
    if search and answers:
        search_answer.store(search, response, answers.pop(search_answer.NAME))
    if problems:
        return PageErrors(sitting, problems=problems)
    if notice := _too_early(response, page, inf if is_set_back else spent):
        return PageErrors(sitting, notice)

    # A question that was left out counts against its criterion.
    status = page.way_out({question.id: answers.get(question.id) for question in page.asks})
    if status and page.stop.ask and page.stop.ask.is_comprehension_check and not is_second_try(response):
        response.page_seconds[_first_try(page.name)], response.page_started_at = round(spent, 3), now
        if response.holds_place:
            allocation.renew(sitting.setup, response)
    elif page.stop.trial:
        trials.store(response, page.stop, answers, spent, posted.get(trials.BROWSER_TIME, ()))
        advance(sitting.setup, response, now)
    elif page.name == GROUP:
        response.page_seconds[page.name] = round(spent, 3)
        _join_group(sitting.setup, response, answers[GROUP], now)
    else:
        _store_page(response, page, answers, [entry.key for entry in fields], spent)
        if status:
            _leave(sitting.setup, response, status, now)
        else:
            advance(sitting.setup, response, now)
    prepared.update(response, _MOVE if page.stop.trial and response.page and not is_set_back else _PROGRESS)
    if page.items or response.status != Status.STARTED:
        prepared.insert(PendingWork(study_id=response.study_id, response_id=response.pk))
    return sitting


def _has_rated_nothing(response: Response) -> bool:
    """Someone who consented during one release and answers during the next is rating the next."""
    passed = response.route.stops[: response.route.places[response.page]]
    return response.wave == 1 and not any(
        stop.ask or stop.trial for stop in passed if stop.name not in BEFORE_ALLOCATION
    )


def _store_page(response: Response, page: Page, answers: dict[str, Any], order: list[str], spent: float) -> None:
    """In the page's block, which is saved, or else in the response."""
    stop = page.stop
    holder = response.block_at(stop.block) if stop.block else response
    holder.answers |= answers
    if page.items and stop.leaf:
        holder.shown[stop.leaf.name] = order
    if isinstance(holder, Block):
        holder.levels, holder.seconds = dict(stop.levels), round((holder.seconds or 0) + spent, 3)
        if holder.pk:
            prepared.update(holder, ("answers", "shown", "seconds"))
        else:
            prepared.insert(holder)
    else:
        response.page_seconds[page.name] = round(spent, 3)


def _too_early(response: Response, page: Page, spent: float) -> str:
    words = pages.words_in(response.revision_id, response.language)
    if page.stimulus and page.stimulus.minimum_seconds > spent:
        return words.phrase("too_soon", seconds=ceil(page.stimulus.minimum_seconds - spent))
    if page.stimulus and (reason := access.still_to_do(page.stimulus, response)):
        return words.phrase(reason)
    return ""


def _join_group(setup: Setup, response: Response, choice: str, now: datetime) -> None:
    if choice == pages.NO_GROUP:
        _leave(setup, response, Status.SCREENED_OUT, now)
    elif int(choice) not in setup.groups or allocation.is_full(setup, response.kind, int(choice), response.network):
        _leave(setup, response, Status.STUDY_FULL, now)
    else:
        response.group_id, response.page = int(choice), ""
        advance(setup, response, now)


def advance(setup: Setup, response: Response, now: datetime) -> None:
    """Move to the next page, allocating on the way if that is due. The caller saves the response."""
    following = _next_page(response)
    limit = response.flow.time_limit_minutes
    # Someone who has answered everything has finished, however late.
    if following and limit and now > response.started_at + timedelta(minutes=limit):
        return _leave(setup, response, Status.TIMED_OUT, now)
    unplaced = response.is_first and response.page in ("", *BEFORE_ALLOCATION)
    if unplaced and following not in BEFORE_ALLOCATION:
        if not allocation.allocate(setup, response):
            return _leave(setup, response, Status.STUDY_FULL, now)
        following = _next_page(response)
    if not following:
        return _leave(setup, response, Status.COMPLETE, now)
    if response.flow.has_short_form and response.turn is None and following not in BEFORE_ALLOCATION:
        response.turn = _next_turn(response.study_id)
    response.page, response.page_started_at = following, now
    if response.holds_place:
        allocation.renew(setup, response)
    return None


def _next_turn(study_id: int) -> int:
    """Two people who arrive at the same instant may share a turn, which only makes the deal a little less even."""
    dealt = Response.objects.filter(study_id=study_id, turn__isnull=False)
    last = dealt.order_by("-turn").values_list("turn", flat=True).first()
    return 0 if last is None else last + 1


def _next_page(response: Response) -> str:
    stop = next_stop(response.route, response.page, response.answers_in)
    return stop.name if stop else ""


def _leave(setup: Setup, response: Response, status: Status, now: datetime) -> None:
    response.status, response.page, response.reserved_until = status, "", None
    response.finished_at, response.network = now, None
    if _CLOCK_SET_BACK not in response.page_seconds:
        response.seconds = round(max((now - response.started_at).total_seconds(), 0), 3)
    if recruitment.is_recruited(setup.recruitment, response.participant):
        response.code = platforms.code_for(setup.recruitment, recruitment.way_out(response))
    if status == Status.COMPLETE and not response.code and response.rating == 1:
        response.code = new_code()
    careless.judge(response, setup)
    allocation.settle([response], is_capped=setup.is_capped)
