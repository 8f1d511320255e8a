"""A worker's part: writing the files that are due, and deleting those that have expired."""

import shutil
import uuid
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from analysis.exports import files
from analysis.exports.dataset import Choices
from analysis.models.downloads import Download, downloads_folder
from surveys import jobs

KEPT = timedelta(hours=24)


def choices_of(download: Download) -> Choices:
    return Choices(download.pilots, download.platform_ids, download.filter)


def _due(download: Download) -> QuerySet[Download]:
    return Download.objects.filter(pk=download.pk, state=Download.State.DUE)


def _fail(download: Download, why: str) -> None:
    _due(download).update(state=Download.State.FAILED, failure=why)


@jobs.kind("download", Download, lease=timedelta(minutes=3), on_failure=_fail)
def _prepare(download: Download, lease: jobs.Lease) -> datetime | None:
    """An erasure voids the attempt, and the file is then written again."""
    download.attempt = uuid.uuid4()
    if not _due(download).update(attempt=download.attempt):
        return None
    mine, kept = _due(download).filter(attempt=download.attempt), False

    def report(step: str, done: int, total: int) -> None:
        if not mine.exists():
            raise jobs.LeaseLost
        lease.report(step, 100 * done // total)

    try:
        download.path.parent.mkdir(parents=True)
        files.write(download.study, files.OFFERS[download.name], choices_of(download), download.path, report)
        size, expires_at = download.path.stat().st_size, timezone.now() + KEPT
        kept = bool(mine.update(state=Download.State.READY, size=size, expires_at=expires_at))
    except Exception:
        if mine.exists():  # Otherwise an erasure took the folder from under the writer, which is no fault.
            raise
    finally:
        if not kept:
            shutil.rmtree(download.path.parent, ignore_errors=True)
    return None if kept else timezone.now()


@jobs.kind("expired downloads", queue="quick", every=60)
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
