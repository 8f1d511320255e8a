from datetime import timedelta
from itertools import count

import pytest
import time_machine
from django.utils import timezone

from analysis.models.results import Job, Run, Summary
from analysis.runs import jobs, runs, snapshots, work
from analysis.tasks import analyse_studies, score_responses
from surveys.models import Role
from tests.factories import add_responses

pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.fixture
def wait():
    with time_machine.travel(timezone.now(), tick=False) as clock:
        yield lambda seconds: clock.shift(timedelta(seconds=seconds))


@pytest.fixture
def half_a_second_each(monkeypatch):
    ticks = count(0, 0.5)
    monkeypatch.setattr(jobs.time, "process_time", lambda: next(ticks))


def tick():
    score_responses()
    analyse_studies()


def validation(study):
    return Job.objects.get(study=study, kind=Job.Kind.VALIDATION)


def test_a_burst_becomes_one_run_after_thirty_quiet_seconds(study, wait):
    for seed in range(3):
        add_responses(study, 2, seed=seed)
        tick()
        wait(29)
    tick()
    assert not Run.objects.exists()
    wait(1)
    tick()
    tick()
    assert [run.people for run in Run.objects.all()] == [6]


def test_a_run_waits_at_most_ten_minutes(study, wait, monkeypatch):
    monkeypatch.setattr(snapshots, "summarise", lambda job: None)
    for seconds in range(0, 601, 25):
        assert not Run.objects.exists(), seconds
        add_responses(study, 1, seed=seconds)
        tick()
        wait(25)
    assert Run.objects.get().people == 25


@pytest.mark.usefixtures("half_a_second_each")
def test_summaries_are_spaced_in_a_rush_and_prompt_outside_one(study, wait, monkeypatch):
    made = []
    monkeypatch.setattr(snapshots, "summarise", made.append)
    for _ in range(60):
        jobs.prepare(study.pk)
        jobs.note_changes(study.pk, 50)
        score_responses()
        wait(2)
    assert len(made) * 0.5 / 120 < 0.025
    wait(2)
    score_responses()
    assert made[-1].changes == validation(study).changes
    add_responses(study, 1)
    score_responses()
    assert made[-1].changes == validation(study).changes


@pytest.mark.usefixtures("half_a_second_each")
def test_a_steady_trickle_cannot_keep_summaries_running(study, wait, monkeypatch):
    made = []
    monkeypatch.setattr(snapshots, "summarise", made.append)
    for seed in range(100):
        add_responses(study, 1, seed=seed)
        score_responses()
        wait(2)
    assert 0.01 < len(made) * 0.5 / 200 < 0.04


def test_a_large_studys_summary_stays_off_the_quick_queue(study, monkeypatch):
    monkeypatch.setattr(work, "LARGE", 3)
    add_responses(study, 4)
    score_responses()
    assert (study.scores.count(), Summary.objects.count()) == (4, 0)
    analyse_studies()
    assert Summary.objects.get().people == 4


def test_a_failure_keeps_the_last_good_run_until_the_next_request(study, monkeypatch):
    add_responses(study, 4)
    good = runs.up_to_date(study)
    add_responses(study, 1)
    runs.request_run(study)
    with monkeypatch.context() as patch:
        patch.setattr("analysis.psychometrics.battery.analyse", lambda *_, **__: 1 / 0)
        tick()
    assert "went wrong" in validation(study).failure
    assert runs.stored(study, Role.RESEARCHER, validated=True) == good
    assert not runs.is_current(good)
    assert not jobs.due_analyses().exists()
    runs.request_run(study)
    tick()
    assert (validation(study).failure, Run.objects.first().people) == ("", 5)


def test_a_dead_workers_run_is_taken_up_again(study, wait):
    add_responses(study, 4)
    runs.request_run(study)
    score_responses()
    assert jobs.claim(validation(study))
    assert not jobs.claim(validation(study))
    tick()
    assert not Run.objects.exists()
    wait(20)
    tick()
    assert Run.objects.get().people == 4


def test_a_run_that_kills_every_worker_is_given_up(study, wait):
    runs.request_run(study)
    score_responses()
    for _ in range(jobs.MOST_ATTEMPTS):
        assert jobs.claim(validation(study))
        wait(20)
    tick()
    assert "worker stopped" in validation(study).failure
    assert not jobs.due_analyses().exists()


def test_a_change_during_a_run_leaves_it_due(study, monkeypatch, wait):
    runs.request_run(study)
    monkeypatch.setattr(snapshots, "validate", lambda job: jobs.note_changes(study.pk, 1))
    tick()
    wait(30)
    assert list(jobs.due_analyses()) == [validation(study)]
