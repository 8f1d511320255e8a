"""Running calls at the same moment, each in its own thread and database connection."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import IntegrityError, connection

from surveys.jobs import leases
from surveys.models import Response, Tally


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


def claim_without_a_lock(monkeypatch):
    """The control for races between workers: each reads the first ready job, and takes it a moment later."""

    def claim(jobs):
        job = jobs.first()
        time.sleep(0.02)
        try:
            return job and leases.grant(job)
        except IntegrityError:  # It was done meanwhile, and another worker has just saved it again too.
            return None

    monkeypatch.setattr(leases, "claim", claim)


def tallies_match_a_recount(study):
    """The recount uses only what defines a place, not the flag that the tallies are kept by."""
    first = Response.objects.filter(study=study, wave=1, source="page")
    holders = first.filter(included=True) | first.filter(reserved_until__isnull=False)
    tallies = Tally.objects.filter(study=study).values_list("kind", "group", "condition", "taken")
    return Counter(holders.values_list("kind", "group", "condition")) == Counter({row[:3]: row[3] for row in tallies})
