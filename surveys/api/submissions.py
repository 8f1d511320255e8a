"""A team's own product brings a person: to be given a personal link, or with answers that it collected."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from surveys.api import answers, trials
from surveys.api.refusals import Conflict, Invalid, withdrawn
from surveys.definitions.product import VERSION
from surveys.fieldwork import context, enrolment, recruitment, repeats, retest
from surveys.fieldwork.recording import Entry, record
from surveys.models import AuditEntry, Participant, Response, Status, Study
from surveys.studies.setup import Setup, setup_of

_ANSWERED = "This person has a response in this wave already, and it cannot be replaced."


@dataclass(frozen=True)
class Submission:
    answers: Mapping[str, Any]
    platform_id: str = ""
    participant: str = ""
    wave: int = 1
    group: str = ""
    condition: str = ""
    language: str = ""
    carried: Mapping[str, str] = field(default_factory=dict)
    """From `carried`."""
    seconds: float | None = None
    finished_at: datetime | None = None
    blocks: Sequence[Mapping[str, Any]] = ()
    """In the order met, each with its `levels` and `answers`."""
    trials: Sequence[Mapping[str, Any]] = ()
    """In the order met, each with its `case` and decisions."""


def as_stored(study: Study, platform_id: str) -> str:
    """The id as the pages would store it, so that one person is one participant whichever way they come."""
    settings = setup_of(study).recruitment
    stored = recruitment.platform_id(settings, {recruitment.id_parameter(settings): platform_id})
    if platform_id and not stored:
        raise Invalid({"platform_id": "An id has up to 100 letters, digits and any of _ @ . + | : = -"})
    return stored


def carried(study: Study, version: str, values: Mapping[str, str]) -> dict[str, str]:
    """The version and context values of a request, as a link would carry them."""
    setup = setup_of(study)
    if unknown := values.keys() - setup.context.keys():
        listed = f"Choose from {', '.join(setup.context)}." if setup.context else "The study lists none."
        raise Invalid({"context": f"'{min(unknown)[:40]}' is not a context name. {listed}"})
    if version and VERSION not in context.names_of(setup):
        raise Invalid({VERSION: "This study's conditions have versions of their own. Leave this out."})
    return context.carried_in(setup, {**values, VERSION: version})


def known_as(study: Study, platform_id: str, kind: str = "") -> QuerySet[Participant]:
    people = study.participants.filter(kind=kind or study.main_kind)
    return people.filter(platform_id=as_stored(study, platform_id)).exclude(platform_id="")


@transaction.atomic
def personal_link(study: Study, actor: Any, platform_id: str = "", group: str = "") -> Participant:
    """The participant whose link to hand over. A closed study only repeats the links that it has, for retests."""
    setup, person = setup_of(study), known_as(study, platform_id).first()
    if person and person.responses.filter(status=Status.WITHDRAWN).exists():
        raise withdrawn()
    if not person and study.state == Study.State.CLOSED:
        raise Conflict("not_open", "The study is closed, so nobody new can enter. Open it again first.")
    group_id = _chosen("group", group, _among(setup.flow.group_ids, setup.flow.offered_groups)) if group else None
    person = person or enrolment.invite(study, as_stored(study, platform_id), group_id)
    if group_id and group_id != (person.group_id or person.responses.values_list("group", flat=True).first()):
        raise Conflict("other_group", "This person has a link already, which is not for that group. Leave it out.")
    AuditEntry.record(study, actor, f"Fetched the personal link of {person}.")
    return person


@transaction.atomic
def submit(study: Study, submission: Submission, actor: Any) -> Response:
    """Store one wave's answers, screened like any others. They take no place under a cap."""
    if study.state != Study.State.OPEN:
        raise Conflict("not_open", "The study is not open, so it takes no responses. Open it first.")
    setup, finished_at = setup_of(study), submission.finished_at or timezone.now()
    person = _person(study, submission)
    before = _response_before(setup, person, submission.wave, finished_at)
    language = _chosen("language", submission.language or setup.flow.language, {n: n for n in setup.flow.languages})
    placed: dict[str, Any] = _placement(setup, submission, person, before) | {"wave": submission.wave}
    fields = context.fields_for(setup, submission.carried)
    draft = Response(revision_id=study.revision_id, participant=person, **placed)
    if before and submission.wave == 1:
        draft.rating = fields["rating"] = before.rating + 1
        draft.answers = repeats.carried_over(setup, before)
    elif before:
        draft.answers = retest.carried_over(before, draft.flow)
    status = answers.read(draft, submission.answers, submission.blocks)
    decided = trials.read(draft, submission.trials, complete=status == Status.COMPLETE)
    if not (decided or draft.answers or draft.all_blocks()):
        raise Invalid({"answers": "There is no answer to store."})
    times: dict[str, Any] = {"seconds": submission.seconds, "finished_at": finished_at}
    entry = Entry(
        draft.answers, person.label, status=status, blocks=draft.all_blocks(), trials=decided, **times, **placed
    )
    started_at = finished_at - timedelta(seconds=submission.seconds or 0)
    try:
        (response,) = record(study, [entry], Response.Source.API, language=language, started_at=started_at, **fields)
    except IntegrityError:
        raise Conflict("already_answered", _ANSWERED) from None
    AuditEntry.record(study, actor, f"Submitted the response of {response}.")
    return response


def _person(study: Study, submission: Submission) -> Participant:
    if not submission.participant:
        return enrolment.invite(study, as_stored(study, submission.platform_id))
    if submission.platform_id:
        raise Invalid({"participant": "Give this or platform_id, not both."})
    if person := study.participants.filter(kind=study.main_kind, label=submission.participant).first():
        return person
    raise Invalid({"participant": "The study has nobody of this name. Your own id for a person goes in platform_id."})


def _response_before(setup: Setup, person: Participant, wave: int, finished_at: datetime) -> Response | None:
    """The one that a later wave or rating follows. Refuses what the pages would not let this person take."""
    # Erasure takes the same locks, so no wave can slip in beside a withdrawal.
    earlier = {response.wave: response for response in person.responses.order_by("wave", "rating").select_for_update()}
    if any(response.status == Status.WITHDRAWN for response in earlier.values()):
        raise withdrawn()
    if wave == 1 and wave in earlier and (again := repeats.allowed_from(setup, earlier[max(earlier)])):
        if finished_at < again:
            raise Conflict("already_answered", f"This person may rate again from {again:%Y-%m-%d %H:%M} UTC.")
        return earlier[wave]
    if wave in earlier:
        raise Conflict("already_answered", _ANSWERED)
    if wave == 1:
        _check_entry(setup, person)
        return None
    if wave > setup.retest.waves:
        raise Invalid({"wave": f"The study's last wave is {setup.retest.waves}."})
    if not (first := earlier.get(1)) or first.status != Status.COMPLETE or not first.finished_at:
        raise Conflict("wave_not_open", "This person has not completed the first wave. Submit that one first.")
    window = retest.window(setup.retest, first.finished_at, wave)
    if not window.opens <= finished_at < window.closes:
        span = f"from {window.opens:%Y-%m-%d %H:%M} to {window.closes:%Y-%m-%d %H:%M} UTC"
        raise Conflict("wave_not_open", f"This person's wave {wave} runs {span}, and finished_at lies outside that.")
    return first


def _check_entry(setup: Setup, person: Participant) -> None:
    try:
        enrolment.check_entry(setup, enrolment.Arrival(person.kind, "", person.platform_id))
    except enrolment.TurnedAway as way_out:
        # That the study is full is no reason to lose answers which have been given.
        if way_out.args[0] == Status.SCREENED_OUT:
            raise Conflict("excluded", "This person took part in a study that excludes them from this one.") from None


def _placement(setup: Setup, submission: Submission, person: Participant, first: Response | None) -> dict[str, Any]:
    """The group and the condition. A later wave or rating keeps those of the first."""
    settled = first.group_id if first else person.group_id
    groups = _among(setup.flow.group_ids, [settled] if first or settled else setup.flow.offered_groups)
    group_id = _chosen("group", submission.group, groups)
    if first:
        possible = [first.condition_id]
    elif not submission.condition and answers.screen_out(setup, group_id, submission.answers):
        possible = []  # Screening comes before allocation.
    else:
        offered = filter(None, setup.flow.offered_conditions)
        possible = [pk for pk in offered if setup.is_open_to(pk, group_id)]
    conditions = _among(setup.flow.condition_ids, possible)
    return {"group_id": group_id, "condition_id": _chosen("condition", submission.condition, conditions)}


def _among(ids: Mapping[str, int], possible: Container[int | None]) -> dict[str, int]:
    return {name: pk for name, pk in ids.items() if pk in possible}


def _chosen(key: str, name: str, offered: Mapping[str, Any]) -> Any:
    """What `name` stands for. With only one to choose from, it may be left out."""
    if not name and len(offered) <= 1:
        return next(iter(offered.values()), None)
    for known, value in offered.items():
        if known.casefold() == name.casefold():
            return value
    choices = ", ".join(f"'{known}'" for known in offered)
    raise Invalid({key: f"Choose from {choices}." if offered else "There is none to choose here. Leave this out."})
