"""Later waves: when each opens for a person, and starting one."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from surveys.definitions.settings import Retest
from surveys.definitions.study import SCREENING, Flow
from surveys.fieldwork import journey, submissions
from surveys.fieldwork.sittings import Sitting
from surveys.models import Participant, Response, Status, Study
from surveys.studies.setup import setup_of


@dataclass(frozen=True)
class Window:
    wave: int
    opens: datetime
    closes: datetime

    @property
    def is_open(self) -> bool:
        return self.opens <= timezone.now() < self.closes


def in_zone(moment: datetime, zone: str) -> str:
    """A time as a participant reads it, which always names its zone."""
    local = f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}"
    return f"{local} UTC" if zone == "UTC" else f"{local} ({zone.replace('_', ' ')})"


def delay(settings: Retest, wave: int) -> timedelta:
    return timedelta(days=settings.after_days * (wave - 1))


def window(settings: Retest, completed_at: datetime, wave: int) -> Window:
    opens = completed_at + delay(settings, wave)
    return Window(wave, opens, opens + timedelta(days=settings.window_days))


def first_wave(sitting: Sitting) -> Response | None:
    """The person's first response, if it lets them take later waves."""
    latest = sitting.response
    first = latest if latest is None or latest.wave == 1 else sitting.participant.responses.get(wave=1)
    return first if first and first.status == Status.COMPLETE else None


def _later_windows(sitting: Sitting) -> list[Window]:
    settings, latest = sitting.setup.retest, sitting.response
    if latest is None or latest.wave >= settings.waves or not (first := first_wave(sitting)) or not first.finished_at:
        return []
    return [window(settings, first.finished_at, wave) for wave in range(latest.wave + 1, settings.waves + 1)]


def next_window(sitting: Sitting) -> Window | None:
    """The next wave that is open or still to come. Missing one does not forfeit the rest."""
    return next((entry for entry in _later_windows(sitting) if timezone.now() < entry.closes), None)


def missed_window(sitting: Sitting) -> Window | None:
    """The last wave that has closed since the person finished one."""
    now = timezone.now()
    since = (sitting.response and sitting.response.finished_at) or now
    return next((entry for entry in reversed(_later_windows(sitting)) if since < entry.closes <= now), None)


@transaction.atomic
def start_wave(sitting: Sitting, wave: int, submission_id: str) -> None:
    """Show the first wave's arm again, in the same words."""
    first = Response.objects.select_for_update().get(participant=sitting.participant, wave=1)
    if first.status != Status.COMPLETE or sitting.participant.responses.filter(wave=wave).exists():
        return
    same = (
        "study_id",
        "kind",
        "revision_id",
        "group_id",
        "condition_id",
        "order",
        "system_version_id",
        "language",
        "consented_at",
    )
    response = Response(participant=sitting.participant, wave=wave, **{name: getattr(first, name) for name in same})
    response.answers = carried_over(first, response.flow)
    response.submission_id = submissions.if_new(sitting.participant, submission_id)
    journey.advance(sitting.setup, response, response.started_at)
    response.save()


def carried_over(first: Response, flow: Flow) -> dict[str, Any]:
    """A retest skips the screening and any quiz. These are the answers to them that decide what else is shown."""
    skipped = (page for leaf, page in flow.asks.items() if leaf.name == SCREENING or page.quiz)
    whens = [step.when for step in (*flow.steps, *(leaf.step for leaf in flow.leaves))]
    deciding = set().union(*whens, *(each.when for each in flow.questions)) & first.answers.keys()
    return {key: first.answers[key] for page in skipped for key in page.answer_ids if key in deciding}


def due_now(study: Study, wave: int) -> QuerySet[Participant]:
    """The people for whom this wave is open, and who have not finished it."""
    settings = setup_of(study).retest
    latest = timezone.now() - delay(settings, wave)
    earliest = latest - timedelta(days=settings.window_days)
    first = study.responses.filter(wave=1, source=Response.Source.PAGE, status=Status.COMPLETE, kind=study.main_kind)
    people = first.filter(finished_at__gt=earliest, finished_at__lte=latest).values("participant")
    ended = Response.objects.filter(participant=OuterRef("pk"), wave=wave).exclude(status=Status.STARTED)
    return Participant.objects.filter(~Exists(ended), pk__in=people).order_by("pk")
