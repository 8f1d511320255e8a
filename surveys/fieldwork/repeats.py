"""Rating again: when a person may, starting the rating, and counting the person once."""

import random
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from surveys.fieldwork import context, journey, retest
from surveys.fieldwork.sittings import Sitting
from surveys.models import Kind, Response, Status, Study, prepared
from surveys.models.participants import REPEATED
from surveys.studies.setup import Setup


def allowed_from(setup: Setup, latest: Response) -> datetime | None:
    """When the person whose latest response this is may rate again. Whoever did not complete their first may not."""
    earned = latest.wave == 1 and (latest.rating > 1 or latest.status == Status.COMPLETE)
    is_open = setup.study.state == Study.State.OPEN or (
        setup.study.state == Study.State.DRAFT and latest.kind == Kind.PILOT
    )
    if setup.rate_again_days and earned and is_open and latest.finished_at:
        return latest.finished_at + timedelta(days=setup.rate_again_days)
    return None


def is_due(setup: Setup, latest: Response) -> bool:
    return bool((moment := allowed_from(setup, latest)) and moment <= timezone.now())


@transaction.atomic
def start(sitting: Sitting, language: str, carried: Mapping[str, str]) -> None:
    """Record consent to another rating, in the study's present words. It takes no place, and earns no pay."""
    setup, now = sitting.setup, timezone.now()
    responses = sitting.participant.responses.order_by("wave", "rating")
    # Erasure takes this lock too. Once it is held, a rating that another tab has just started can be seen.
    responses.select_for_update().first()
    if not (latest := responses.last()) or not is_due(setup, latest):
        return
    response = Response(
        study_id=setup.study.pk,
        participant=sitting.participant,
        rating=latest.rating + 1,
        kind=latest.kind,
        revision_id=setup.study.revision_id,
        group_id=latest.group_id,
        condition_id=_condition_after(setup, latest),
        order=latest.order,
        language=language,
        answers=carried_over(setup, latest),
        consented_at=now,
        started_at=now,
        **context.fields_for(setup, carried),
    )
    context.settle_version(setup, response)
    journey.advance(setup, response, now)
    prepared.insert(response)


def _condition_after(setup: Setup, latest: Response) -> int | None:
    """The same one, unless the study has stopped offering it."""
    offered = [pk for pk in setup.conditions if setup.is_open_to(pk, latest.group_id)]
    return random.choice(offered) if offered and latest.condition_id not in offered else latest.condition_id


def carried_over(setup: Setup, latest: Response) -> dict[str, Any]:
    """The screening and any quiz are not asked again. Their answers still describe the person."""
    unchanged = {question.id for question in setup.flow.screening if question in latest.flow.screening}
    return {key: latest.answers[key] for key in unchanged & latest.answers.keys()} | retest.carried_over(
        latest, setup.flow
    )


def anyone_rated_again(study: Study) -> bool:
    return study.responses.filter(REPEATED).exists()


def replaced(responses: QuerySet[Response]) -> Exists:
    """Whether another of these stands for the person: their latest included rating does, or else their latest.

    This is `analysis.dataset.latest.latest_ratings` in SQL, for counts and exports.
    """
    later = Q(rating__gt=OuterRef("rating"), included__gte=OuterRef("included"))
    own = responses.filter(participant=OuterRef("participant"), wave=OuterRef("wave"))
    return Exists(own.filter(later | Q(included__gt=OuterRef("included"))))


def one_each(responses: QuerySet[Response], study: Study) -> QuerySet[Response]:
    """The responses, without the ratings that are `replaced`."""
    return responses.exclude(replaced(responses)) if anyone_rated_again(study) else responses
