import sys
import time
from datetime import timedelta
from functools import partial

import pytest
from django.db import transaction
from django.utils import timezone

from surveys import jobs
from surveys.jobs import leases, running, scheduling
from surveys.jobs.kinds import KINDS
from surveys.models import Job, Study
from surveys.refusal import Refusal
from surveys.studies import lifecycle
from tests.factories import make_study, make_team
from tests.racing import at_once
from tests.worker import do_jobs, do_one_job


@pytest.fixture
def define():
    """Registers the kind `trial`, and returns the list of the studies that it is called with."""

    def register(work=lambda study, lease: None, **settings):
        calls = []
        jobs.kind("trial", Study, **settings)(lambda study, lease: calls.append(study) or work(study, lease))
        return calls

    yield register
    KINDS.pop("trial", None)


@pytest.fixture
def wait(time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    return lambda seconds: time_machine.shift(timedelta(seconds=seconds))


def fail(error):
    def work(*_):
        raise error

    return work


def times_tried(wait, seconds):
    """The seconds at which an attempt is made."""
    return [second for second in range(seconds) if (do_jobs("trial"), wait(1))[0]]


def test_waiting_requests_are_met_together_and_leave_no_row(define, study):
    calls = define()
    for _ in range(3):
        jobs.ask("trial", study)
    do_jobs("trial")
    assert calls == [study] and not Job.objects.filter(kind="trial")


def test_a_request_is_rolled_back_with_its_transaction(define, study):
    define()
    with transaction.atomic():
        jobs.ask("trial", study)
        transaction.set_rollback(True)
    assert not do_jobs("trial")


def test_a_request_made_meanwhile_runs_it_again_and_spares_the_record_an_old_failure(define, study):
    told = []

    def work(study, lease):
        if len(calls) == 1:
            jobs.ask("trial", study)
            raise Refusal("No.")

    calls = define(work, on_failure=lambda *why: told.append(why))
    jobs.ask("trial", study)
    assert (len(do_jobs("trial")), told) == (2, [])


def test_teams_take_turns_through_a_backlog(define, team):
    calls, other = define(), make_team("Other")
    many, few = [make_study(team) for _ in range(4)], [make_study(other) for _ in range(2)]
    for study in many + few:
        jobs.ask("trial", study)
    do_jobs("trial")
    assert calls == [many[0], few[0], many[1], few[1], many[2], many[3]]


def test_an_error_is_tried_again_after_longer_pauses_and_then_given_up(define, study, wait):
    define(fail(OSError("/secret/path")), attempts=4)
    jobs.ask("trial", study)
    assert times_tried(wait, 40) == [0, 2, 6, 14]
    assert jobs.state_of("trial", study).failure == running.FAULT


def test_a_refusal_ends_a_job_and_reaches_its_record(define, study, wait):
    told = []
    define(fail(Refusal("Too wide.")), on_failure=lambda *why: told.append(why))
    jobs.ask("trial", study)
    assert (times_tried(wait, 5), told) == ([0], [(study, "Too wide.")])


@pytest.mark.parametrize("error", [jobs.TryAgain("Down."), Refusal("Down.")])
def test_work_that_is_never_given_up_pauses_for_at_most_half_an_hour(define, study, wait, error):
    define(fail(error), attempts=None)
    jobs.ask("trial", study)
    for _ in range(30):
        assert do_jobs("trial")
        wait(1800)
    assert jobs.state_of("trial", study).failure == "Down."


def test_a_dead_workers_job_is_taken_up_when_its_lease_lapses_but_not_for_ever(define, study, wait):
    define(lambda *_: sys.exit())
    jobs.ask("trial", study)
    for _ in range(3):
        with pytest.raises(SystemExit):
            do_jobs("trial")
        wait(29)
        assert not do_jobs("trial")
        wait(1)
    do_jobs("trial")
    assert jobs.state_of("trial", study).failure == running.WORKER_DIED


def test_a_worker_that_was_overtaken_can_neither_write_nor_finish(define, study, wait):
    define()
    slow = jobs.take("trial", study)
    wait(30)
    next(running.in_turn(kind="trial")).report("Reading", 40)
    with pytest.raises(jobs.LeaseLost):
        slow.report("Writing", 90)
    jobs.finish(slow)
    job = jobs.state_of("trial", study)
    assert (job.running, job.step, job.percent) == (True, "Reading", 40)


def test_a_clock_set_back_an_hour_lengthens_no_wait_and_breaks_no_lease(define, team, wait):
    define(quiet=timedelta(seconds=10), longest_wait=timedelta(minutes=1))
    due, quiet, held = (make_study(team) for _ in range(3))
    jobs.ask("trial", due, urgent=True)
    jobs.ask("trial", quiet)
    jobs.ask("trial", held, urgent=True)
    jobs.take("trial", held)
    wait(-3600)
    assert times_tried(wait, 35) == [0, 10, 30]


def test_only_changed_inputs_ask_and_their_row_goes_with_the_study(define, study):
    define()
    done = [(jobs.ask_if_changed("trial", study, {"cap": cap}), do_one_job("trial"))[1] for cap in (1, 1, 2, 2, 1)]
    assert done == [False, False, True, False, True]
    lifecycle.delete_study(study, "test")
    assert not Job.objects.filter(kind="trial")


def test_catching_up_does_not_wait_for_a_worker(define, study):
    calls = define()
    jobs.take("trial", study)
    assert [jobs.catch_up("trial", study), jobs.catch_up("trial", study), calls] == [True, False, [study]]


def test_the_age_of_the_oldest_due_job_is_known_for_each_queue(define, team, wait):
    define(queue="mail")
    for _ in range(2):
        jobs.ask("trial", make_study(team))
        wait(70)
    assert scheduling.waiting() == {"mail": timedelta(seconds=140)}


def test_a_long_job_keeps_its_lease(define, transactional_db):
    seen = []

    def work(study, lease):
        first = Job.objects.get(kind="trial").leased_until
        for _ in range(500):
            if Job.objects.get(kind="trial").leased_until > first:
                return seen.append("renewed")
            time.sleep(0.01)
        return None

    define(work, lease=timedelta(seconds=0.3))
    jobs.ask("trial", make_study())
    do_jobs("trial")
    assert seen == ["renewed"]


def test_four_workers_do_each_job_once(define, race):
    calls, studies = define(), [make_study() for _ in range(6)]
    for study in studies:
        jobs.ask("trial", study)
    race.guarded_by_row_locks()
    race.meet_at(leases, "grant", 4)
    at_once([partial(do_jobs, "trial")] * 4)
    assert (sorted(calls, key=lambda study: study.pk) == studies) == race.guarded
