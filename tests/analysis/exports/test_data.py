import csv
import datetime
import io

import openpyxl
import pyreadstat
import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from analysis.exports.codebook import codebook
from analysis.exports.dataset import Choices, dataset, unwatched, variables
from analysis.exports.formats.delimited import stream_csv
from analysis.exports.formats.sav import spss_names, write_sav
from analysis.exports.formats.workbook import write_xlsx
from analysis.exports.variables import Variable, distinct
from surveys import columns
from surveys.fieldwork.recording import Entry, record
from surveys.importing.reader import read_responses
from surveys.instruments import catalogue
from surveys.models import Contact, Response, Status
from surveys.stimuli import engagement
from surveys.studies import lifecycle
from tests.factories import add_responses, edit_study, editing, make_study

XEQ = [f"xeq_{number}" for number in range(1, 19)]
ODD_IDS = ["1st item", "ALL", "größe?", "a-b", "a_b", "=sum", "问题"]
ODD_SCALE = {
    "name": "Odd",
    "scale": {-2: "Against", 0: "Neither", 2: "For"},
    "items": [{"id": key, "text": f"Wording number {at} " + "é" * 200 * (at == 4)} for at, key in enumerate(ODD_IDS)],
}
QUESTIONS = [
    {"id": "role", "text": "Your role?", "options": ["-none-", "Sales"]},
    {"id": "uses", "text": "What for?", "kind": "multiple", "options": ["Work", "Home"]},
    {"id": "change", "text": "By how much?", "kind": "number"},
    {"id": "comment", "text": "Anything else?", "kind": "text"},
]


def csv_bytes(study, **choices):
    return b"".join(stream_csv(dataset(study, Choices(**choices))))


def csv_rows(study, **choices):
    return list(csv.DictReader(io.StringIO(csv_bytes(study, **choices).decode("utf-8-sig"), newline="")))


def written(study, path):
    data = dataset(study, Choices())
    if path.suffix == ".csv":
        path.write_bytes(b"".join(stream_csv(data)))
    elif path.suffix == ".xlsx":
        write_xlsx(data, path)
    else:
        write_sav(data, path, unwatched)
    return path


def answer(study, answers, **fields):
    return record(study, [Entry(answers, **fields)], Response.Source.API)[0]


@pytest.fixture
def odd_study(team):
    study = make_study(
        team,
        conditions=[{"name": "+AI"}, {"name": "Ünïcode 条件"}],
        questionnaires=[{"instrument": ODD_SCALE, "questions": QUESTIONS}],
    )
    plus, other = study.conditions.all()
    own = {"role": "-none-", "uses": ["Home"], "change": -1.5, "comment": '=HYPERLINK("x"), "so"\nthere'}
    answer(study, dict(zip(ODD_IDS, [-2, -1, 0, 1, 2, -2, -1], strict=True)) | own, condition_id=plus.pk)
    answer(study, dict.fromkeys(ODD_IDS, 0) | {"comment": "<r>a & b</r>"}, condition_id=other.pk, participant="@me")
    return study


def test_columns_come_in_the_documented_order_with_the_paper_s_scores(study):
    utility = [item.id for item in catalogue.builtin("xeq").factors["Utility"]]
    answer(study, dict.fromkeys(XEQ, 5) | dict.fromkeys(utility, 2), condition_id=study.conditions.first().pk)
    [row] = csv_rows(study)
    assert list(row)[:24] == ["participant", "wave", "condition", "status", "included", *XEQ, "xeq_score"]
    assert [row[name] for name in ("wave", "condition", "status", "included")] == ["1", "Praised", "complete", "true"]
    # Six items at 2 and twelve at 5; one dimension at 2 and three at 5.
    scores = {"xeq_score": "4", "xeq_utility_score": "2", "xeq_system_score": "4.25", "xeq_total": "72"}
    assert {name: row[name] for name in scores} == scores
    assert {name for name in row if not name.startswith("xeq_")} <= columns.RESERVED


def test_sse_scores_meet_the_published_targets(team):
    study = make_study(team, questionnaires=["sse"])
    for point in (1, 4, 7):
        answer(study, dict.fromkeys(catalogue.builtin("sse").item_ids, point))
    assert [float(row["sse_score"]) for row in csv_rows(study)] == pytest.approx([0.620120, 0.5, 0.379880], abs=1e-6)


def test_an_unfinished_response_is_listed_without_a_score(study):
    answer(study, {"xeq_1": 3}, status=Status.STARTED)
    [row] = csv_rows(study)
    assert [row[name] for name in ("xeq_1", "xeq_2", "xeq_score", "included")] == ["3", "", "", "false"]


def test_pilots_are_apart_and_withdrawn_and_staged_rows_are_nowhere(study):
    answer(study, {}, participant="real")
    answer(study, {}, participant="gone", status=Status.WITHDRAWN)
    for kind in ("pilot", "staged", "simulated"):
        record(study, [Entry({}, participant=kind)], Response.Source.API, kind=kind)
    assert [row["participant"] for row in csv_rows(study)] == ["real"]
    assert [row["participant"] for row in csv_rows(study, pilots=True)] == ["pilot"]


def test_platform_ids_need_asking_for_and_contact_details_and_keys_never_leave(study):
    [response] = add_responses(study, 1)
    study.participants.update(platform_id="PROLIFIC123")
    study.responses.update(submission_id="SUBMISSION9", code="CODE77")
    Contact.objects.create(participant=response.participant, email="ada@example.org")
    plain, asked = csv_bytes(study).decode(), csv_bytes(study, platform_ids=True).decode()
    assert "PROLIFIC123" not in plain and "SUBMISSION9" not in plain
    assert "PROLIFIC123" in asked and "SUBMISSION9" in asked
    for secret in ("ada@example.org", "CODE77", response.participant.key, response.participant.secret):
        assert secret not in asked


def test_changed_rules_and_weights_apply_at_once(study):
    answer(study, dict.fromkeys(XEQ, 5))
    edit_study(study, rules={"pattern": "exclude"})
    [row] = csv_rows(study)
    assert (row["included"], row["exclusion"], row["flags"]) == ("false", "pattern", "pattern")


def test_answers_to_a_question_or_option_that_was_later_removed_stay(odd_study):
    asked = odd_study.revision.flow.within_of
    with editing(odd_study, same_meaning=True) as data:
        for page in data["questionnaires"]:
            page["questions"] = [each for each in page.get("questions", ()) if each["id"] != "change"]
            for question in page["questions"]:
                question |= {"options": ["Work", "Study"]} if question["id"] == "uses" else {}
    answer(odd_study, {"uses": ["Study"]})
    first, _, last = csv_rows(odd_study)
    ticks = ["uses_option_1", "uses_option_2", "uses_option_3"]
    assert (first["change"], first["uses"], first["revision"], last["revision"]) == ("-1.5", "Home", "1", "2")
    assert [[row[name] for name in ticks] for row in (first, last)] == [["0", "", "1"], ["0", "1", ""]]
    assert set(asked) <= {name.lstrip("'") for name in first}


def test_csv_has_a_byte_order_mark_and_no_formula_yet_keeps_negative_numbers(odd_study):
    assert csv_bytes(odd_study).startswith(b"\xef\xbb\xbfparticipant,")
    first, second = csv_rows(odd_study)
    assert (first["1st item"], first["'=sum"], first["change"]) == ("-2", "-2", "-1.5")
    assert (first["condition"], first["role"], second["participant"]) == ("'+AI", "'-none-", "'@me")
    assert first["comment"] == '\'=HYPERLINK("x"), "so"\nthere'
    assert datetime.datetime.strptime(first["finished_at"] + "Z", "%Y-%m-%d %H:%M:%S%z").date().year > 2000


def test_xlsx_holds_text_as_text_and_numbers_as_numbers(odd_study, tmp_path):
    workbook = openpyxl.load_workbook(written(odd_study, tmp_path / "data.xlsx"))
    assert not [cell for sheet in workbook for row in sheet for cell in row if cell.data_type == "f"]
    header, *rows = workbook["Data"].values
    first, second = (dict(zip(header, row, strict=True)) for row in rows)
    assert (first["=sum"], first["change"], first["condition"]) == (-2, -1.5, "+AI")
    assert (first["comment"], second["comment"]) == ('=HYPERLINK("x"), "so"\nthere', "<r>a & b</r>")
    assert isinstance(first["finished_at"], datetime.datetime)
    assert [row[0] for row in workbook["Codebook"].values][1:] == list(header)
    assert [path.name for path in tmp_path.iterdir()] == ["data.xlsx"]


def test_spss_has_labels_and_takes_any_id(odd_study, tmp_path):
    frame, about = pyreadstat.read_sav(written(odd_study, tmp_path / "data.sav"))
    names = {entry[0]: entry[-1] for entry in codebook(variables(odd_study, Choices()))}
    assert frame.loc[0, [names[key] for key in ODD_IDS]].tolist() == [-2, -1, 0, 1, 2, -2, -1]
    assert (names["a_b"], about.column_names_to_labels[names["ALL"]]) == ("a_b", "ALL: Wording number 1")
    assert about.variable_value_labels["a_b"] == {-2: "Against", 0: "Neither", 2: "For"}
    assert about.variable_value_labels["role"][frame.loc[0, "role"]] == "-none-"
    assert frame["condition"].tolist() == ["+AI", "Ünïcode 条件"]
    finished = odd_study.responses.order_by("pk")[0].finished_at
    assert frame.loc[0, "finished_at"] == finished.replace(tzinfo=None, microsecond=0)
    assert frame["consented_at"].isna().all()


def test_spss_labels_an_imported_option_that_the_study_never_offered(odd_study, tmp_path):
    answer(odd_study, {"role": "Support"})
    frame, _ = pyreadstat.read_sav(written(odd_study, tmp_path / "data.sav"), apply_value_formats=True)
    assert frame["role"].dropna().tolist() == ["-none-", "Support"]


@given(st.lists(st.text(min_size=1, max_size=100) | st.sampled_from(["to", "TO", "a" * 70, "a" * 71, "x.", "x"])))
def test_spss_names_are_legal_and_distinct(ids):
    names = spss_names(distinct(Variable(key, "", read=str) for key in ids))
    assert len({name.lower() for name in names} - {"to"}) == len(ids)
    for name in names:
        assert name.isascii() and name[0].isalpha() and name[-1] != "." and len(name) <= 64
        assert name.replace(".", "_").isidentifier()


@pytest.mark.parametrize("extension", [".csv", ".xlsx", ".sav"])
def test_exports_are_read_back_by_the_importer(odd_study, study, tmp_path, extension):
    add_responses(study, 12, condition="Blamed")
    for each in (study, odd_study):
        [instrument] = each.revision.flow.instruments.values()
        frame = read_responses(written(each, tmp_path / f"data{extension}"), [instrument], for_study=True).frame
        stored = each.responses.order_by("pk")
        ids = list(instrument.item_ids)
        assert frame[ids].to_numpy().tolist() == [[response.answers[key] for key in ids] for response in stored]
        assert frame["participant"].tolist() == [response.participant.label for response in stored]
        assert frame["condition"].tolist() == [response.condition.name for response in stored]


@pytest.mark.parametrize("extension", [".csv", ".xlsx", ".sav"])
def test_an_export_imported_into_a_copy_of_the_study_exports_the_same(odd_study, tmp_path, extension):
    shown, timings = {"questionnaire-1": ODD_IDS[::-1]}, {"questionnaire-1": 61.5}
    odd_study.responses.update(shown=shown, page_seconds=timings, seconds=70.25)
    answer(odd_study, {"ALL": 1}, status=Status.STARTED)
    copy = lifecycle.duplicate(odd_study, "test")
    call_command("import_responses", copy.slug, written(odd_study, tmp_path / f"data{extension}"), stdout=io.StringIO())
    before, after = ([row | {"response_source": ""} for row in csv_rows(each)] for each in (odd_study, copy))
    assert after == before


def test_a_task_s_columns_sum_up_its_events(team):
    stimulus = {"link": "https://example.org/assistant", "track": True}
    study = make_study(team, conditions=[{"name": "Live", "stimulus": stimulus}])
    busy, _ = add_responses(study, 2, condition="Live")
    for seconds, (kind, detail) in enumerate([("start", ""), ("query", "a"), ("query", "b"), ("done", "=42")]):
        busy.events.create(type=kind, detail=detail, at=busy.started_at + datetime.timedelta(seconds=seconds))
    cells = [[row[name] for name in engagement.Task._fields] for row in csv_rows(study)]
    assert cells == [["", "'=42", "3.0", "2", "0"], [""] * 5]


def test_a_study_without_responses_exports_its_columns(study, tmp_path):
    assert csv_rows(study) == []
    assert openpyxl.load_workbook(written(study, tmp_path / "data.xlsx"))["Data"].max_row == 1
    frame, _ = pyreadstat.read_sav(written(study, tmp_path / "data.sav"))
    assert frame.empty and "xeq_18" in frame


def test_simulated_data_is_labelled_in_every_format(team, tmp_path):
    study = make_study(team, simulated=True)
    add_responses(study, 1)
    assert csv_rows(study)[0]["response_kind"] == "simulated"
    assert openpyxl.load_workbook(written(study, tmp_path / "data.xlsx")).sheetnames[0] == "Simulated data"
    assert pyreadstat.read_sav(written(study, tmp_path / "data.sav"))[1].file_label.startswith("Simulated data.")


def test_rows_are_read_in_batches_without_a_query_each(study, monkeypatch, django_assert_max_num_queries):
    monkeypatch.setattr("analysis.exports.dataset.BATCH", 20)
    labels = [response.participant.label for response in add_responses(study, 50)]
    with django_assert_max_num_queries(25):
        assert [row["participant"] for row in csv_rows(study)] == labels
