"""Races: calls that run at the same moment, each in its own thread and database connection.

A test that takes the `race` fixture runs twice: as the product is, and as a control with the guard off, when it must go
wrong. So it names its guard, has the runners meet between reading and writing, and ends `assert right == race.guarded`.
"""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from threading import Barrier, BrokenBarrierError

from django.db import connection
from django.db.backends.utils import CursorWrapper

from surveys.models import Response, Tally, libpq

ROW_LOCK = re.compile(r" FOR (NO KEY )?UPDATE.*")


class Race:
    def __init__(self, guarded, monkeypatch):
        self.guarded, self.monkeypatch, self.dropped = guarded, monkeypatch, []

    def meet_at(self, holder, name, runners):
        """Hold the first calls of a function until `runners` are there, so that luck decides nothing.

        A guard lets only one of them get that far, and it goes on alone after a moment.
        """
        original, gate, calls = getattr(holder, name), Barrier(runners), count()

        def wait_then_call(*args, **kwargs):
            if next(calls) < runners:
                with suppress(BrokenBarrierError):
                    gate.wait(0.2 if self.guarded else 30)
            return original(*args, **kwargs)

        self.monkeypatch.setattr(holder, name, wait_then_call)

    def guarded_by(self, holder, name, stand_in):
        if not self.guarded:
            self.monkeypatch.setattr(holder, name, stand_in)

    def guarded_by_row_locks(self):
        execute, rows = CursorWrapper.execute, libpq.rows
        self.guarded_by(libpq, "rows", lambda database, sql, values: rows(database, ROW_LOCK.sub("", sql), values))
        self.guarded_by(CursorWrapper, "execute", lambda own, sql, *rest: execute(own, ROW_LOCK.sub("", sql), *rest))

    def guarded_by_constraint(self, model, name):
        if not self.guarded:
            [constraint] = [each for each in model._meta.constraints if each.name == name]
            with connection.schema_editor() as editor:
                editor.remove_constraint(model, constraint)
            self.dropped.append((model, constraint))

    def restore_constraints(self):
        for model, constraint in self.dropped:
            with connection.schema_editor() as editor:
                editor.execute(f"TRUNCATE {model._meta.db_table} CASCADE")
                editor.add_constraint(model, constraint)


def at_once(calls):
    gate = Barrier(len(calls))

    def run(call):
        gate.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def tallies_match_a_recount(study):
    """The recount uses only what defines a place, not the flag that the tallies are kept by."""
    first = Response.objects.filter(study=study, wave=1, source="page")
    holders = first.filter(included=True) | first.filter(reserved_until__isnull=False)
    tallies = Tally.objects.filter(study=study).values_list("kind", "group", "condition", "taken")
    return Counter(holders.values_list("kind", "group", "condition")) == Counter({row[:3]: row[3] for row in tallies})
