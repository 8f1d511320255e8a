"""Reading a table of cases, from a study file and in the admin."""

import io
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from django.conf import settings
from django.contrib.staticfiles import finders
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse

from surveys.models import Study
from surveys.refusal import Refusal
from surveys.studies import case_tables, lifecycle, uploads
from tests.factories import make_study
from tests.researcher import step
from tests.surveys.fieldwork.cases import load, loans, picture, table
from tests.visitor import arrive

pytestmark = pytest.mark.usefixtures("team")
TONES = {"variables": {"tone": ["warm", "dry"]}}


def changed(row, **cells):
    """Four cases, with these cells in the row that a spreadsheet gives this number."""
    rows = loans(4)
    rows[row - 2] |= {name.replace("option", "option "): cell for name, cell in cells.items()}
    return rows


def stored_files():
    return {path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()}


def zipped(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return SimpleUploadedFile("images.zip", content.getvalue())


def only_step(study):
    study.refresh_from_db()
    (trials,) = study.revision.flow.trials.values()
    return trials


@pytest.mark.parametrize(
    ("rows", "keys", "message"),
    [
        ([{"case": "a", "words": "b"}], {}, "Row 1, the header, has no column 'text'"),
        (changed(3, text=""), {}, "Row 3, column 'text': this cell is empty"),
        (changed(4, correct="Maybe"), {}, "Row 4, column 'correct': 'Maybe' is not one of this row's options"),
        (changed(2, option2=""), {}, "Row 2, column 'option 1': a choice has 2 to 50"),
        (changed(2, option2="lend"), {}, "Row 2, column 'option 2': the option 'lend' is in this row twice"),
        ([{"case": "a", "text": "b", "advice": "1,500"}], {}, "Row 2, column 'advice': '1,500' can be read in two"),
        ([{"case": "a", "text": "b", "advice": "nan"}], {}, "Row 2, column 'advice': 'nan' is not a number"),
        (changed(5, case="c1"), {}, "Row 5, column 'case': 'c1' is also in row 2"),
        (changed(2, explanaton_text="Why"), {}, "Row 1, column 'explanaton_text': did you mean 'explanation_text'"),
        (changed(3, tone="cold"), TONES, "Row 3, column 'tone': there is no level 'cold'"),
        (changed(3, tone="warm"), TONES, "Row 3, column 'case': 'c2' has no row that applies where tone is 'dry'"),
        (changed(3, correct=""), {"trials": {"feedback": True}}, "Row 3, column 'correct': feedback needs"),
        (changed(3, image="absent.png"), {}, "Row 3, column 'image': 'absent.png' cannot be used"),
        (changed(3, image="study.yaml"), {}, "Row 3, column 'image': .* not a whole PNG"),
        (loans(4), {"trials": {"count": 4, "practice": 1}}, "5 trials, but its table has 4 cases"),
        (loans(501), {}, "Give the trials a count"),
        (loans(10_001), {}, "10,001 cases, and may have 10,000"),
        (loans(2001, image="{n}.png"), {}, "2,001 images, and may have 2,000"),
        (loans(4), {"trials": {"count": 500, "practice": 1}}, "could meet 501 trials"),
        (loans(4), {"variables": {"advice": ["a", "b"]}}, "a variable cannot be called 'advice'"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_bad_table_is_refused_with_its_place_and_nothing_is_stored(tmp_path, rows, keys, message):
    before = stored_files()
    with pytest.raises((CommandError, Refusal), match=message):
        load(tmp_path, rows, **keys)
    assert not Study.objects.exists() and stored_files() == before


@pytest.mark.parametrize(
    ("given", "sizes"), [({}, (0, 8)), ({"practice": 1}, (1, 7)), ({"practice": True, "count": 3}, (3, 0))]
)
def test_a_step_without_a_count_takes_the_whole_table(tmp_path, given, sizes):
    trials = only_step(load(tmp_path, loans(), trials=given))
    assert (trials.practice, trials.count) == sizes


@pytest.mark.parametrize("above", ["Loan cases;;\n\n", "sep=;\n", "# exported, today\nCase\n"])
def test_what_stands_above_the_header_is_skipped(team, above):
    table = f"{above}case;text;correct\nA;Lend, or not?;3\n"
    name = case_tables.Sheet(io.BytesIO(table.encode())).stage(team, case_tables.no_images)
    (case,) = uploads.cases_in(name).rows
    assert (case.id, case.cells["text"], case.correct, case.row) == ("A", "Lend, or not?", 3, table.count("\n"))


def test_a_workbook_keeps_its_markdown_and_a_formula_stays_text(team):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        book.add_worksheet("Notes").write_row(0, 0, ["About these"])
        sheet = book.add_worksheet("Cases")
        sheet.write_row(1, 0, ["Case", " TEXT", "Correct", "Explanation text"])
        sheet.write_row(3, 0, [7, "- one\n  - two", -2.5, "@SUM(A1)"])
    name = case_tables.Sheet(io.BytesIO(content.getvalue())).stage(team, case_tables.no_images)
    uploads.keep([name])
    (case,) = uploads.cases_in(name).rows
    assert (case.row, case.id, case.cells["text"], case.correct) == (4, "7", "- one\n  - two", -2.5)
    assert case.cells["explanation_text"] == "@SUM(A1)" and b"'@SUM" in Path(default_storage.path(name)).read_bytes()


def test_the_admin_keeps_an_upload_through_a_fault_and_previews_it(owner_client, team):
    study, images = make_study(team, opened=False), {"all/Form.PNG": picture("red"), "unused.txt": b"Notes"}

    def upload():
        return SimpleUploadedFile("cases.csv", table(loans(3, image="form.png")))

    form = step(owner_client, study, "trials")
    assert "Row 2, column 'image'" in form.send({"cases": upload()}).faults
    assert "not in a ZIP" in form.send({"cases": upload(), "images": SimpleUploadedFile("a.zip", b"no")}).faults
    again = form.send({"cases": upload(), "images": zipped(**images), "count": 4})
    assert "its table has 3 cases" in again.faults and "3 cases in 3 rows" in again.page.text
    assert again.send({"count": "", "first_decision": "on"}) is None
    assert (only_step(study).count, only_step(study).first_decision) == (3, True)
    page = owner_client.get(reverse("admin:preview", args=[study.pk, 0]) + "?page=trial-3").text
    assert owner_client.get(page.partition('<img src="')[2].partition('"')[0])["Content-Type"] == "image/png"
    assert "3 trials" in owner_client.get(reverse("admin:revision", args=[study.pk, study.revision.number])).text


def test_the_example_table_can_be_used_as_it_is(owner_client, team):
    study = make_study(team)
    with Path(finders.find("admin_pages/example-cases.csv")).open("rb") as example:
        assert step(owner_client, study, "trials").send({"cases": example}) is None
    assert only_step(study).count == 4


def test_a_step_cannot_name_another_teams_table(owner_client, team, tmp_path):
    theirs = only_step(load(tmp_path, loans(), "--team", "Others")).cases
    assert "no longer here" in step(owner_client, make_study(team), "trials").send({"cases_stored": theirs}).faults


def test_a_draft_whose_levels_have_left_its_table_behind_cannot_open_and_does_not_break(tmp_path):
    study = lifecycle.duplicate(load(tmp_path, loans(1, tone="warm") + loans(1, tone="dry"), **TONES), "test")
    lifecycle.change(study, "test", "Edited.", variables={"tone": ["kind", "curt"]}, conditions=[])
    with pytest.raises(Refusal, match="Row 2, column 'tone': there is no level 'warm'"):
        lifecycle.open_study(study, "test")
    pilot = arrive(study, f"?pilot={study.pilot_key}").agree()
    assert "no case to show" in pilot.text and pilot.post().heading == "Thank you"
