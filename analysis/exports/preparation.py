"""A worker's part: writing the files that are due, and deleting those that have expired."""

import logging
import shutil
import time
import uuid
from datetime import timedelta

from django.db import DatabaseError, InterfaceError
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from analysis.exports import files
from analysis.exports.dataset import Choices, Progress
from analysis.models.downloads import Download, downloads_folder
from surveys.refusal import Refusal

KEPT = timedelta(hours=24)
CLAIM = timedelta(minutes=3)
"""Renewed with each report of progress. It outlasts the longest silent step, which is writing a large SPSS file."""
MOST_ATTEMPTS = 3
SECONDS_BETWEEN_REPORTS = 0.5

log = logging.getLogger(__name__)


class _Superseded(Exception):
    """The attempt is void: answers were erased, or another worker has taken over."""


def prepare_next() -> bool:
    """Write the file that has waited longest. Returns whether there was one."""
    if not (download := _due().select_related("study").order_by("created_at").first()):
        return False
    claim = {"attempt": uuid.uuid4(), "claimed_until": timezone.now() + CLAIM, "step": "Starting", "percent": 0}
    if _due().filter(pk=download.pk).update(attempts=F("attempts") + 1, **claim):
        download.attempt = claim["attempt"]  # type: ignore[assignment]
        _prepare(download)
    return True


def _due() -> QuerySet[Download]:
    free = Q(claimed_until=None) | Q(claimed_until__lte=timezone.now())
    return Download.objects.filter(free, state=Download.State.DUE)


def _prepare(download: Download) -> None:
    mine, kept = Download.objects.filter(pk=download.pk, attempt=download.attempt), False
    try:
        _write(download, mine)
        size, expires_at = download.path.stat().st_size, timezone.now() + KEPT
        kept = bool(mine.update(state=Download.State.READY, percent=100, size=size, expires_at=expires_at))
    except (DatabaseError, InterfaceError):
        raise  # The claim lapses, and the file is taken up again.
    except Refusal as refusal:
        mine.update(state=Download.State.FAILED, failure=str(refusal))
    except Exception:
        # An erasure takes the folder from under the writer, which is no fault.
        if mine.update(
            state=Download.State.FAILED, failure="The file could not be written. The worker's log says why."
        ):
            log.exception("Preparing %s of study %s failed", download, download.study_id)
    finally:
        if not kept:
            shutil.rmtree(download.path.parent, ignore_errors=True)


def _write(download: Download, mine: QuerySet[Download]) -> None:
    if download.attempts >= MOST_ATTEMPTS:
        raise Refusal("The worker stopped each time it tried, perhaps for lack of memory. CSV needs the least.")
    download.path.parent.mkdir(parents=True)
    choices = Choices(download.pilots, download.platform_ids)
    files.write(download.study, files.OFFERS[download.name], choices, download.path, _reporter(mine))


def _reporter(mine: QuerySet[Download]) -> Progress:
    last_step, last_time = "", 0.0

    def report(step: str, done: int, total: int) -> None:
        nonlocal last_step, last_time
        # Each report is a write, and on SQLite participants wait for the one writer.
        if step != last_step or time.monotonic() - last_time >= SECONDS_BETWEEN_REPORTS:
            last_step, last_time = step, time.monotonic()
            if not mine.update(step=step[:200], percent=100 * done // total, claimed_until=timezone.now() + CLAIM):
                raise _Superseded

    return report


def expire() -> None:
    """Delete what has been kept long enough, and whatever a dead worker or a deleted account left behind."""
    if (expired := Download.objects.filter(expires_at__lte=timezone.now())).exists():
        expired.delete()
    # Folders are listed first: one that exists by then was claimed by then.
    folders = list(downloads_folder().glob("*/*"))
    live = {str(attempt) for attempt in Download.objects.values_list("attempt", flat=True)}
    for folder in folders:
        if folder.name not in live:
            shutil.rmtree(folder, ignore_errors=True)
