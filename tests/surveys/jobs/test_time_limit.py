"""In processes of their own, since passing the limit ends the worker."""

import subprocess
import sys
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from surveys import jobs
from surveys.jobs.kinds import KINDS, JobKind
from surveys.models import Study
from tests.factories import make_study
from tests.worker import do_jobs

WORKER = """
import re, sys, time, django
from datetime import timedelta
from django.conf import settings
settings.DATABASES["default"]["NAME"] = sys.argv[1]
django.setup()
from surveys import jobs
from surveys.models import Study
from tests.worker import do_jobs
work = {"sleeping": lambda *_: time.sleep(600), "stopping threads": lambda *_: re.match("(a+)+b", "a" * 99)}
jobs.kind("endless", Study, time_limit=timedelta(seconds=0.6), lease=timedelta(seconds=2))(work[sys.argv[2]])
do_jobs("endless")
"""


@pytest.mark.parametrize(
    ("how", "logged", "failure"),
    [
        ("sleeping", "passed its time limit", "It was stopped at its time limit of 0.01 minutes."),
        ("stopping threads", "Timeout", "The worker stopped each time it tried, perhaps for lack of memory."),
    ],
)
def test_a_job_that_passes_its_limit_ends_its_worker(transactional_db, monkeypatch, time_machine, how, logged, failure):
    monkeypatch.setitem(KINDS, "endless", JobKind("endless", Study, pytest.fail, attempts=1))
    jobs.ask("endless", study := make_study())
    command = [sys.executable, "-c", WORKER, str(connection.settings_dict["NAME"]), how]
    worker = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert worker.returncode == 1 and logged in worker.stderr
    time_machine.move_to(timezone.now() + timedelta(seconds=3))
    do_jobs("endless")
    assert jobs.state_of("endless", study).failure == failure
