from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from analysis.models.results import Run, Summary
from analysis.runs import changes, runs, snapshots
from surveys import jobs
from surveys.models import Role
from tests.factories import add_responses, make_study
from tests.worker import do_jobs, do_one_job, skip_pauses

pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.fixture
def wait():
    with time_machine.travel(timezone.now(), tick=False) as clock:
        yield lambda seconds: clock.shift(timedelta(seconds=seconds))


def validation(study):
    return jobs.state_of("validation", study)


def test_a_burst_becomes_one_run_after_thirty_quiet_seconds(study, wait):
    for seed in range(3):
        add_responses(study, 2, seed=seed)
        do_jobs()
        wait(29)
    do_jobs()
    assert not Run.objects.exists()
    wait(1)
    do_jobs()
    do_jobs()
    assert [run.people for run in Run.objects.all()] == [6]


def test_a_run_waits_at_most_ten_minutes(study, wait, monkeypatch):
    monkeypatch.setattr(snapshots, "summarise", lambda *_: None)
    for seconds in range(0, 601, 25):
        assert not Run.objects.exists(), seconds
        add_responses(study, 1, seed=seconds)
        do_jobs()
        wait(25)
    assert Run.objects.get().people == 25


def test_summaries_are_prompt_for_a_lone_change_and_spaced_in_a_rush(study, wait):
    shown = []
    for seed in range(40):
        add_responses(study, 1, seed=seed)
        do_jobs()
        shown.append(Summary.objects.get().people)
        wait(1)
    assert shown == [1] * 31 + [32] * 9
    wait(1)
    do_jobs()
    assert Summary.objects.get().people == 40


def test_a_large_studys_summary_stays_off_the_quick_queue(team, monkeypatch):
    monkeypatch.setattr(changes, "LARGE", 3)
    studies = {size: make_study(team) for size in (3, 4)}
    for size, study in studies.items():
        add_responses(study, size)
    do_jobs("scoring")
    asked = [jobs.state_of("summary", study) for study in studies.values()]
    assert [(job.queue, job.urgent) for job in asked] == [("quick", True), ("heavy", False)]


def test_a_change_during_a_summary_does_not_start_another_at_once(study, wait, monkeypatch):
    def summarise(*_):
        add_responses(study, 1)
        do_jobs("scoring")

    monkeypatch.setattr(snapshots, "summarise", summarise)
    add_responses(study, 1)
    assert do_one_job("scoring") and do_one_job("summary")
    assert not do_one_job("summary")
    wait(2)
    assert do_one_job("summary")


def test_a_failure_keeps_the_last_good_run_until_the_next_request(study, monkeypatch):
    add_responses(study, 4)
    good = runs.up_to_date(study)
    add_responses(study, 1)
    runs.request_run(study)
    with monkeypatch.context() as patch:
        patch.setattr("analysis.psychometrics.battery.analyse", lambda *_, **__: 1 / 0)
        do_jobs("scoring")
        skip_pauses("validation")
    assert "went wrong" in validation(study).failure
    assert runs.stored(study, Role.RESEARCHER, validated=True) == good
    assert not runs.is_current(good)
    assert not validation(study).due_at
    runs.request_run(study)
    do_jobs()
    assert (validation(study).failure, Run.objects.first().people) == ("", 5)


def test_a_change_during_a_run_leaves_it_due(study, monkeypatch, wait):
    runs.request_run(study)
    monkeypatch.setattr(snapshots, "validate", lambda *_: changes.note(study))
    do_jobs()
    assert not do_one_job("validation")
    wait(30)
    assert do_one_job("validation")
