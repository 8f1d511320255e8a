"""Letting someone in, once."""

from base64 import urlsafe_b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field

from django.db import IntegrityError, transaction
from django.db.models import BooleanField
from django.db.models.expressions import RawSQL
from django.utils import timezone
from django.utils.crypto import salted_hmac

from surveys.fieldwork import allocation, context, journey
from surveys.fieldwork.sittings import KEY_LENGTH
from surveys.models import Kind, Participant, Response, Status, Study, prepared
from surveys.models.teams import new_key
from surveys.studies.setup import Setup


class TurnedAway(Exception):
    """Nothing was stored. The argument is the way out: closed, study_full or screened_out."""


@dataclass(frozen=True)
class Arrival:
    """What the link and the browser say about someone who has not consented yet."""

    kind: str
    language: str
    platform_id: str = ""
    submission_id: str = ""
    group_id: int | None = None
    at_kiosk: bool = False
    invited: bool = False
    network: int | None = None
    """See `Response.network`."""
    earlier_keys: tuple[str, ...] = ()
    """The participants that this browser has been, in any study."""
    carried: Mapping[str, str] = field(default_factory=dict)
    """The version and the context values, as the link gives them."""
    rates_again: bool = False


_KEY_BY_PLATFORM_ID = prepared.Query(
    # The constant repeats the condition of the unique index, so that the index is used.
    lambda: (
        Participant.objects.filter(study_id=0)
        .filter(kind="?")
        .filter(platform_id="?")
        .filter(RawSQL("NOT (platform_id = '')", [], BooleanField()))
        .values_list("key")
    )
)


def known_key(setup: Setup, arrival: Arrival) -> str:
    """The key of whoever entered with this platform id before."""
    rows = _KEY_BY_PLATFORM_ID.rows(setup.study.pk, arrival.kind, arrival.platform_id) if arrival.platform_id else []
    return rows[0][0] if rows else ""


def check_entry(setup: Setup, arrival: Arrival) -> None:
    """Raise `TurnedAway` unless a newcomer may consent now. Changes nothing."""
    if arrival.rates_again:
        return
    if arrival.kind == Kind.PILOT:
        if setup.study.state == Study.State.CLOSED or not (setup.flow.consent and setup.flow.asks_something):
            raise TurnedAway("closed")
        return
    if setup.study.state != Study.State.OPEN:
        raise TurnedAway("closed")
    if _took_an_excluded_study(setup, arrival):
        raise TurnedAway(Status.SCREENED_OUT)
    if allocation.is_full(setup, arrival.kind, arrival.group_id, arrival.network):
        raise TurnedAway(Status.STUDY_FULL)


def _took_an_excluded_study(setup: Setup, arrival: Arrival) -> bool:
    if not (setup.excluded_studies and (arrival.platform_id or arrival.earlier_keys)):
        return False
    people = Participant.objects.filter(study__in=setup.excluded_studies, kind=arrival.kind)
    if arrival.platform_id:
        people = people.filter(platform_id=arrival.platform_id).exclude(platform_id="")
    else:
        people = people.filter(key__in=arrival.earlier_keys)
    # Someone who was turned away there saw nothing, and may be just whom this study wants.
    turned_away = [Status.SCREENED_OUT, Status.STUDY_FULL]
    return Response.objects.filter(participant__in=people).exclude(status__in=turned_away).exists()


def enrol(setup: Setup, arrival: Arrival, ticket: str) -> str:
    """Record consent and start the first wave.

    Returns the personal link, or only its key to someone who entered before.

    The link is derived from `ticket`, a random value in the consent form, so posting that form twice enrols once.
    """
    digest = salted_hmac(
        "personal link", f"{setup.study.pk} {arrival.platform_id} {ticket or new_key()}", algorithm="sha512"
    )
    link = urlsafe_b64encode(digest.digest()).decode()[: 2 * KEY_LENGTH]
    newcomer = Participant(
        study_id=setup.study.pk,
        kind=arrival.kind,
        key=link[:KEY_LENGTH],
        secret=link[KEY_LENGTH:],
        platform_id=arrival.platform_id,
        group_id=arrival.group_id,
        at_kiosk=arrival.at_kiosk,
    )
    try:
        check_entry(setup, arrival)
        with transaction.atomic():
            prepared.insert(newcomer)
            _begin(setup, newcomer, arrival)
    except (IntegrityError, TurnedAway):
        if Participant.objects.filter(key=newcomer.key).exists():
            return link
        if earlier := known_key(setup, arrival):
            return earlier
        raise
    return link


def enrol_invited(setup: Setup, participant: Participant, arrival: Arrival) -> None:
    """Record the consent of someone whose personal link was made beforehand."""
    try:
        check_entry(setup, arrival)
        with transaction.atomic():
            _begin(setup, participant, arrival)
    except (IntegrityError, TurnedAway):
        if not participant.responses.exists():
            raise


def invite(study: Study, platform_id: str = "", group_id: int | None = None) -> Participant:
    """A participant with a personal link, who takes no place until they consent. One id always gets the same one."""
    values = {"study": study, "kind": study.main_kind, "platform_id": platform_id}
    if not platform_id:
        return Participant.objects.create(group_id=group_id, **values)
    # Repeating the unique index's condition lets SQLite use it.
    return Participant.objects.exclude(platform_id="").get_or_create(defaults={"group_id": group_id}, **values)[0]


def _begin(setup: Setup, participant: Participant, arrival: Arrival) -> None:
    now, groups = timezone.now(), list(setup.flow.offered_groups)
    response = Response(
        study_id=setup.study.pk,
        participant=participant,
        kind=participant.kind,
        revision_id=setup.study.revision_id,
        group_id=participant.group_id or (groups[0] if len(groups) == 1 else None),
        language=arrival.language,
        submission_id=arrival.submission_id,
        network=arrival.network,
        consented_at=now,
        started_at=now,
        **context.fields_for(setup, arrival.carried),
    )
    journey.advance(setup, response, now)
    if response.status == Status.STUDY_FULL:
        raise TurnedAway(Status.STUDY_FULL)
    prepared.insert(response)
