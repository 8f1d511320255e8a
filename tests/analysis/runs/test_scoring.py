import threading
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from analysis.models.results import Score
from analysis.runs import scoring
from surveys.fieldwork.recording import Entry, record
from surveys.fieldwork.withdrawal import erase
from surveys.models import PendingWork, Response
from surveys.studies import lifecycle
from tests.factories import add_responses, edit_study, make_study
from tests.racing import at_once
from tests.worker import do_jobs

UTILITY = (3, 9, 11, 12, 14, 17)
ANSWERS = {f"xeq_{number}": 1 if number in UTILITY else 4 for number in range(1, 19)}


def score_due():
    return do_jobs("scoring")


def test_scores_are_written_and_follow_the_weights(study):
    record(study, [Entry(ANSWERS)], "api")
    score_due()
    score = Score.objects.get()
    assert (score.instrument, score.person, score.system) == ("xeq", pytest.approx(3), pytest.approx(13 / 4))
    assert score.factors == pytest.approx({"Learning": 4, "Utility": 1, "Fulfilment": 4, "Engagement": 4})
    assert not PendingWork.objects.exists()

    edit_study(study, analysis={"factor_weights": {"Utility": 3}})
    score_due()
    assert Score.objects.values_list("person", "system").get() == pytest.approx((3, 15 / 6))


def test_each_instrument_is_scored_once_it_is_complete(team):
    study = make_study(team, questionnaires=["xeq", "sus"])
    [partial] = record(study, [Entry(ANSWERS | {"sus_1": 3}, status="started")], "api")
    [pilot] = record(study, [Entry(ANSWERS | {f"sus_{number}": 3 for number in range(1, 11)})], "api", kind="pilot")
    record(study, [Entry(ANSWERS)], "import", kind="staged")
    score_due()
    found = {(score.response_id, score.instrument): round(score.person, 9) for score in Score.objects.all()}
    assert found == {(partial.pk, "xeq"): 3, (pilot.pk, "xeq"): 3, (pilot.pk, "sus"): 50}


def test_an_edit_that_keeps_the_formulas_rewrites_no_score(study):
    add_responses(study, 20)
    score_due()
    edit_study(study, title="Renamed")
    with CaptureQueriesContext(connection) as queries:
        score_due()
    assert not [query for query in queries if "analysis_score" in query["sql"] and not query["sql"].startswith("SEL")]
    assert Score.objects.count() == 20


def test_a_large_study_does_not_hold_up_a_small_one(team, monkeypatch):
    monkeypatch.setattr(scoring, "BATCH", 5)
    large, small = make_study(team), make_study(team)
    add_responses(large, 23)
    add_responses(small, 1)
    score_due()
    order = list(Score.objects.order_by("pk").values_list("study_id", flat=True))
    assert order[:6] == [large.pk] * 5 + [small.pk]


def test_a_step_that_is_cut_short_loses_nothing_and_stops_no_other_study(team, monkeypatch, time_machine):
    broken, sound = make_study(team), make_study(team)
    add_responses(broken, 3)
    add_responses(sound, 2)
    with monkeypatch.context() as patch:
        sweep = scoring._sweep
        patch.setattr(scoring, "_sweep", lambda state, *rest: sweep(state, *rest) or (state.study == broken and 1 / 0))
        score_due()
    assert (broken.scores.count(), sound.scores.count()) == (0, 2)
    time_machine.move_to(timezone.now() + timedelta(seconds=3))
    score_due()
    assert broken.scores.count() == 3


def test_erasure_removes_scores_at_once(study):
    leaver, stayer = add_responses(study, 2)
    score_due()
    erase(leaver.participant, "test")
    assert [score.response for score in Score.objects.all()] == [stayer]
    score_due()
    assert Score.objects.count() == 1
    lifecycle.delete_study(study, "test")
    assert not Score.objects.exists()
    assert not PendingWork.objects.exists()


def in_thread(work):
    def run():
        try:
            work()
        finally:
            connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    return thread


def test_two_workers_and_a_command_write_each_score_once(race, monkeypatch):
    """The command takes one batch, so the other two are the workers' to score."""
    monkeypatch.setattr(scoring, "BATCH", 4)
    study = make_study(questionnaires=["xeq"])
    PendingWork.objects.all().delete()
    scoring.score_study(study.pk)
    responses = [add_responses(study, 1, seed=seed)[0] for seed in range(12)]
    written, scores = [], scoring.StudyFormulas.scores
    monkeypatch.setattr(scoring.StudyFormulas, "scores", lambda *args: written.append(args[2]) or scores(*args))

    def command():
        with suppress(*() if race.guarded else [IntegrityError]):
            scoring.step(study.pk)

    race.guarded_by_row_locks()
    race.meet_at(scoring, "_write", 2)
    at_once([score_due, score_due, command])
    expected = {response.pk: sum(response.answers.values()) / 18 for response in responses}
    stored = dict(Score.objects.values_list("response", "person"))
    assert (sorted(written) == sorted(expected) and stored == pytest.approx(expected)) == race.guarded


def test_a_response_that_is_being_changed_is_scored_afterwards(postgresql, study):
    held, free = add_responses(study, 2)
    with transaction.atomic():
        Response.objects.select_for_update().get(pk=held.pk)
        in_thread(score_due).join()
        assert [score.response for score in Score.objects.all()] == [free]
    score_due()
    assert Score.objects.count() == 2


def test_catching_up_never_waits_for_a_response_while_it_holds_a_later_one(postgresql, study):
    first, second = add_responses(study, 2)
    PendingWork.objects.create(study=study, response_id=second.pk)
    with transaction.atomic():
        Response.objects.select_for_update().get(pk=first.pk)
        catching_up = in_thread(lambda: scoring.score_study(study.pk))
        catching_up.join(0.5)
        Response.objects.select_for_update(nowait=True).get(pk=second.pk)
    catching_up.join()
    assert Score.objects.count() == 2
