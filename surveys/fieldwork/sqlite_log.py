"""Getting erased text out of SQLite's files. `secure_delete` blanks it in the database, but the log keeps old pages."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db import connection, transaction
from django.dispatch import receiver
from django.utils import timezone

from surveys import jobs
from surveys.models import Study, Team
from surveys.signals import erased

_PATIENCE = 0.25
"""Seconds to wait for readers. Nobody can write meanwhile."""


@receiver(erased)
def empty_after_commit(sender: Any = None, *, study: Study, **_: Any) -> None:
    if connection.vendor == "sqlite":
        transaction.on_commit(partial(_empty_now_or_soon, study.team), robust=True)


def _empty_now_or_soon(team: Team) -> None:
    if not _emptied():
        jobs.ask("emptying the log", team)


@jobs.kind("emptying the log", Team, queue="quick", attempts=None)
def _try_again(_team: Team, _lease: jobs.Lease) -> datetime | None:
    return None if _emptied() else timezone.now() + timedelta(seconds=5)


def _emptied() -> bool:
    """False while a long read, such as an export, still needs the log."""
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=_PATIENCE)) as own:
        is_busy, _, _ = own.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_busy
