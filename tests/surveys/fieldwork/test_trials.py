"""Decision trials, through the pages."""

import io
import zipfile
from collections import Counter
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from PIL import Image

from analysis.exports.definition import write_zip
from surveys.fieldwork import withdrawal
from surveys.models import Response, Study, Trial
from surveys.studies import lifecycle, templates, uploads
from surveys.studies.trial_rows import trial_rows
from tests.factories import make_team
from tests.surveys.fieldwork.cases import case_on, load, loans, picture
from tests.visitor import arrive, complete

pytestmark = pytest.mark.usefixtures("team")
TWO_STAGES = {"order": "fixed", "first_decision": True, "confidence": True}


def cells(study, *names):
    return [tuple(row[name] for name in names) for row in trial_rows(study)]


def wait(seconds):
    Response.objects.update(page_started_at=F("page_started_at") - timedelta(seconds=seconds))


def colour(visitor, address):
    answer = visitor.client.get(address)
    return answer.status_code == 200 and Image.open(io.BytesIO(b"".join(answer.streaming_content))).getpixel((0, 0))


@pytest.fixture
def pictured(tmp_path):
    (tmp_path / "form.png").write_bytes(picture("red"))
    (tmp_path / "says-refuse.png").write_bytes(picture("blue"))
    rows = loans(2, image="form.png", explanation_image="says-refuse.png", explanation_text="Too many debts.")
    return load(tmp_path, rows, trials=TWO_STAGES | {"feedback": True})


def test_two_decisions_are_stored_once_each_and_practice_is_left_out(tmp_path):
    study = load(tmp_path, loans(), trials=TWO_STAGES | {"practice": 2, "count": 2}, variables={"tone": ["a", "b"]})
    visitor, headings = arrive(study).agree(), []
    for first, final in [("Lend", "Lend")] * 2 + [("Refuse", "Lend"), ("Lend", "Refuse")]:
        headings.append(visitor.heading)
        address, data = visitor.form(decision=first)
        visitor.send(address, data).send(address, data | {"decision": final, "confidence": 1})
        assert f"Your first decision: {first}" in visitor.open(address).text
        assert "Please answer" in visitor.post(decision=final).text
        visitor.post(decision=final, confidence=4)
    assert headings == ["Practice case 1 of 2", "Practice case 2 of 2", "Case 1 of 2", "Case 2 of 2"]
    response = study.responses.get()
    assert visitor.code and response.included
    who, tone = response.participant.label, response.condition.name
    names = "participant wave position tone case correct advice first final confidence"
    assert cells(study, *names.split()) == [
        (who, 1, 1, tone, "c3", "Lend", "Lend", "Refuse", "Lend", 4),
        (who, 1, 2, tone, "c4", "Lend", "Refuse", "Lend", "Refuse", 4),
    ]


def test_nothing_is_given_away_before_it_is_due(pictured):
    visitor = arrive(pictured).agree()
    here, first_page = visitor.address, visitor.seen[-1]
    assert colour(visitor, visitor.page.img["src"]) == (255, 0, 0)
    assert not any(word in first_page for word in ("advises", "debts", "explanation", ".png", "right answer"))
    for page in ("trial-1.first", "trial-1", "trial-2"):
        assert not colour(visitor, f"{here}explanation_image/?page={page}")
    visitor.post(decision="Refuse")
    assert "The AI advises: Lend Too many debts." in visitor.text and "right answer" not in visitor.text
    assert colour(visitor, visitor.page.select_one(".advice img")["src"]) == (0, 0, 255)
    visitor.post(decision="Refuse", confidence=2)
    assert "was not right Your decision: Refuse The right answer: Lend" in visitor.text


def test_each_level_has_its_own_rows_and_share_of_wrong_advice_and_no_case_comes_twice(tmp_path):
    rows = [row for style in ("plain", "rich") for row in loans(8, style=style, explanation_text=f"Told {style}ly.")]
    steps = [{"repeat": "style", "steps": [{"trials": {"cases": "cases.csv"}}]}]
    study = load(tmp_path, rows, steps=steps, variables={"style": {"levels": ["plain", "rich"], "within": True}})
    met = []
    for _ in range(2):
        visitor = arrive(study).agree()
        while not visitor.code:
            met.append((case_on(visitor), "plain" if "plainly" in visitor.text else "rich"))
            visitor.post(decision="Lend")
    assert cells(study, "case", "style") == met
    assert {met[0][1], met[8][1]} == {"plain", "rich"} and set(Counter(case for case, _ in met).values()) == {2}
    assert sorted(Counter(cells(study, "participant", "style", "advice")).values()) == [1] * 4 + [3] * 4


def test_a_number_is_kept_within_its_limits_and_zero_is_a_decision(tmp_path):
    rows = [{"case": "flat", "text": "Its price?", "correct": "2,5", "advice": "0"}]
    study = load(tmp_path, rows, trials={"first_decision": True, "minimum": -5, "maximum": 10})
    visitor = arrive(study).agree()
    assert "10 or less" in visitor.post(decision="11").text
    assert "The AI advises: 0 Your first decision: 0" in visitor.post(decision="0").text
    visitor.post(decision="-1.5")
    assert cells(study, "correct", "advice", "first", "final", "numeric") == [(2.5, 0, 0, -1.5, True)]


def test_a_decision_after_the_time_limit_does_not_count_and_the_person_goes_on(tmp_path):
    study = load(tmp_path, loans(3), trials={"seconds": 20})
    visitor = arrive(study).agree()
    assert "Please answer" in visitor.post().text
    wait(20)
    visitor.post(decision="Lend")
    wait(30)
    visitor.post(decision="Lend")
    wait(600)
    assert "Applicant" not in visitor.open(visitor.address).text and "is up" in visitor.text
    assert visitor.post().code
    assert cells(study, "final", "seconds") == [("Lend", 20), (None, 20), (None, 20)]


@pytest.mark.parametrize(("sent", "believed"), [("24500", True), ("900", False), ("99000", False), ("nan", False)])
def test_the_browsers_time_is_taken_where_the_servers_bears_it_out(tmp_path, sent, believed):
    study = load(tmp_path, loans(1))
    visitor = arrive(study).agree()
    wait(25)
    visitor.post(decision="Lend", milliseconds=sent)
    ((seconds, by_server),) = cells(study, "seconds", "server_seconds")
    assert by_server >= 25 and seconds == (24.5 if believed else by_server)


def test_a_new_table_changes_nothing_for_those_who_have_begun_nor_for_their_retest(tmp_path):
    retest = {"waves": 2, "after_days": 7}
    study = load(tmp_path, loans(40), trials={"count": 2}, retest=retest)
    early = arrive(study).agree().post(decision="Lend")
    revision = study.revision_id
    assert load(tmp_path, loans(40), "--update", trials={"count": 2}, retest=retest).revision_id == revision
    load(tmp_path, loans(40, text="Other {n}.", correct="Refuse"), "--update", trials={"count": 2}, retest=retest)
    assert "Other" in arrive(study).agree().text and "Applicant" in early.open(early.address).text
    early.post(decision="Lend")
    Response.objects.update(finished_at=F("finished_at") - timedelta(days=8))
    assert "Applicant" in early.open(early.address).post().text
    early.post(decision="Refuse").post(decision="Refuse")
    rows = cells(study, "case", "correct", "wave")
    assert rows == [(case, "Lend", wave) for wave in (1, 2) for case, *_ in rows[:2]]


def test_a_translation_is_shown_and_the_original_is_stored(tmp_path):
    rows = loans(1, **{"Text (DE)": "Antrag {n}.", "option 1 (de)": "Verleihen"})
    study = load(tmp_path, rows, translations={"de": {"Refuse": "Ablehnen"}})
    visitor = arrive(study, "?lang=de").agree()
    assert "Antrag 1. Die KI empfiehlt: Verleihen Wie entscheiden Sie? Verleihen Ablehnen" in visitor.text
    visitor.choose("Verleihen")
    assert cells(study, "final") == [("Lend",)]


def test_withdrawing_erases_the_decisions(tmp_path):
    study = load(tmp_path, loans(2))
    complete(study)
    assert Trial.objects.count() == 2
    withdrawal.erase(study.participants.get(), "test")
    assert not Trial.objects.exists()


def test_a_copy_keeps_the_files_and_the_last_study_takes_them_along(pictured, django_capture_on_commit_callbacks):
    complete(pictured)
    copy, files = lifecycle.duplicate(pictured, "test"), uploads.files_of([pictured.revision])
    for study, left in ((pictured, 3), (copy, 0)):
        with django_capture_on_commit_callbacks(execute=True):
            lifecycle.delete_study(study, "test")
        assert sum(map(default_storage.exists, files)) == left


def test_the_studys_zip_loads_in_another_team(pictured, tmp_path):
    write_zip(pictured, tmp_path / "study.zip")
    zipfile.ZipFile(tmp_path / "study.zip").extractall(tmp_path / "unpacked")
    file, revision = tmp_path / "unpacked/study.yaml", pictured.revision_id
    call_command("load_study", file, "--update", stdout=io.StringIO())
    assert Study.objects.get().revision_id == revision
    file.write_text(file.read_text().replace("slug: loans", "slug: again"))
    call_command("load_study", file, "--open", team=make_team("Other").name, stdout=io.StringIO())
    again = Study.objects.get(slug="again")
    visitor = arrive(again).agree()
    assert colour(visitor, visitor.page.img["src"]) == (255, 0, 0)
    assert uploads.files_of([again.revision]).isdisjoint(uploads.files_of([pictured.revision]))


def test_a_late_trial_takes_the_same_statements_as_an_early_one(tmp_path):
    visitor, counts = arrive(load(tmp_path, loans(12), trials={"first_decision": True})).agree(), []
    for _ in range(11):
        with CaptureQueriesContext(connection) as queries:
            visitor.post(decision="Lend").post(decision="Lend")
        counts.append(len(queries))
    assert len(set(counts)) == 1 and counts[0]


@pytest.mark.parametrize(
    ("name", "scored", "wrong"), [("reliance", 16, 4), ("compare-explanations", 12, 3), ("forward-simulation", 12, 0)]
)
def test_a_template_can_be_answered_to_the_end(team, name, scored, wrong):
    study = templates.create_from(name, team, "test")
    lifecycle.open_study(study, "test")
    visitor = complete(study)
    rows = cells(study, "advice", "correct")
    assert visitor.code and "illustrations" in "".join(visitor.seen)
    assert (len(rows), sum(advice not in (None, correct) for advice, correct in rows)) == (scored, wrong)
