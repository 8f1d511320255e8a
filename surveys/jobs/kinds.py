"""The kinds of job, and the settings in which they differ. Each app imports its own when Django starts."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

Work = TypeVar("Work", bound=Callable[..., datetime | None])


@dataclass(frozen=True)
class JobKind:
    name: str
    model: type[Model] | None
    work: Callable[..., datetime | None]
    """Given a model, it takes the record and the `Lease`. It is safe to repeat, and may return when to go on."""
    queue: str = "heavy"

    quiet: timedelta = timedelta()
    """It starts once nobody has asked for this long,"""
    longest_wait: timedelta = timedelta()
    """or at the latest this long after the first request."""
    every: float | None = None
    """Seconds between the scheduler's own requests."""
    find: Callable[[], QuerySet[Any]] | None = None
    """The records that the scheduler asks for. Without a model, it asks once if there are any."""

    lease: timedelta = timedelta(seconds=30)
    """How long a dead worker holds it up. It must outlast any library call that stops Python's other threads."""
    time_limit: timedelta = timedelta(minutes=30)
    attempts: int | None = 3
    """None for work that is never given up, even after a `Refusal`."""
    pause: timedelta = timedelta(seconds=2)
    """After the first failed attempt. It doubles with each further one."""
    on_failure: Callable[[Any, str], object] | None = None
    """Tells the record why the job was given up. Without this, the job keeps the reason."""


KINDS: dict[str, JobKind] = {}


def kind(name: str, model: type[Model] | None = None, **settings: Any) -> Callable[[Work], Work]:
    """Register the function as the work of a `JobKind`."""

    def register(work: Work) -> Work:
        KINDS[name] = JobKind(name, model, work, **settings)
        return work

    return register
