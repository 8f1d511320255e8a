import json
import subprocess
import sys
from argparse import ArgumentParser

import pandas as pd
import pytest

from surveys.importing.options import Options, add_reading_arguments, options_from_arguments
from surveys.importing.summary import Summary
from surveys.instruments.scoring import formulas
from surveys.refusal import Refusal
from tests.shared import shared_file
from tests.surveys.importing.files import PAIR, SSE, SUS, TLX, XEQ, answers, read

EXPORTS = {
    "clean.csv": {},
    "qualtrics_text.csv": {},
    "qualtrics_utf16.tsv": {},
    "qualtrics_recoded.csv": {"values": (1, 6, 2, 3, 4)},
    "google_forms.csv": {},
    "microsoft_forms.xlsx": {},
    "limesurvey.csv": {},
    "surveymonkey.csv": {},
    "excel_titled.csv": {},
    "spss_agree_first.sav": {},
    "bare_numbered.csv": {"columns": [f"q{number}" for number in range(2, 20)]},
}


def scores(reading, place=0):
    instrument = reading.instruments[place]
    return reading.frame.dropna(subset=instrument.item_ids).apply(formulas(instrument).system.apply, axis=1)


@pytest.mark.parametrize("name", EXPORTS)
def test_every_tools_export_gives_the_same_scores(name):
    expected = json.loads(shared_file("exports/expected.json").read_text())
    reading = read(shared_file(f"exports/{name}"), XEQ, group="team", **EXPORTS[name])
    assert reading.summary.instruments[0].complete == expected["complete"]
    assert scores(reading).mean() == pytest.approx(expected["system_score"])
    by_team = scores(reading).groupby(reading.frame.stakeholder_group).mean().to_dict()
    assert by_team == pytest.approx(expected["system_score_by_team"])


@pytest.mark.parametrize(
    ("name", "message"),
    [("qualtrics_recoded.csv", "'Q4_7', row 5: '6' is outside.*--values"), ("bare_numbered.csv", "--columns")],
)
def test_ambiguous_exports_are_refused(name, message):
    with pytest.raises(Refusal, match=message):
        read(shared_file(f"exports/{name}"), XEQ)


def test_real_sus():
    assert scores(read(shared_file("exports/real_sus.csv"), SUS)).mean() == pytest.approx(71.667, abs=1e-3)


def test_tlx_on_0_to_100_is_read_as_that_but_not_into_a_study_of_0_to_20():
    path = shared_file("exports/real_tlx.csv")
    reading = read(path, TLX)
    assert scores(reading).mean() == pytest.approx(13.833, abs=1e-3)
    assert reading.frame.tlx_performance.iloc[1] == 100
    assert "read as rtlx-100" in reading.summary.as_text()
    with pytest.raises(Refusal, match="on 0–100, not 0–20"):
        read(path, TLX, for_study=True)


def test_one_slip_does_not_widen_tlx():
    with pytest.raises(Refusal, match=r"'25' is outside.*rtlx-100"):
        read([TLX.item_ids, [3, 7, 25, 0, 10, 20]], TLX)


def test_the_sse_authors_files():
    published = read(shared_file("reference/sse/questionnaire_responses.csv"), SSE)
    study = read(shared_file("reference/sse/study.csv"), SSE, TLX, group="condition")
    means = scores(study).groupby(study.frame.stakeholder_group).mean().to_dict()
    assert means == pytest.approx({"BARS": 0.665782, "BASELINE": 0.437124}, abs=1e-6)
    assert scores(published).tolist() == scores(study).tolist()
    assert study.frame.tlx_effort.tolist() == pd.read_csv(shared_file("reference/sse/study.csv")).Effort.tolist()


def test_a_file_may_hold_one_of_several_instruments():
    reading = read([SUS.item_ids, [3] * 10], XEQ, SUS)
    assert reading.instruments == (SUS,)
    assert "xeq: not in this file" in reading.summary.as_text()


def test_the_summary_accounts_for_every_row_and_value_and_survives_storage():
    summary = read([["pid", "a1", "a2"], ["x", "Agree", "N/A"], [], ["y", "", ""], ["z", 4, "agree"]]).summary
    assert Summary.model_validate_json(summary.model_dump_json()).as_text().splitlines() == [
        "Read 3 rows, and kept 2.",
        "Left out 1 row: no answers (row 4)",
        "Participant column: 'pid'",
        "Mine: 1 complete response",
        "  a1  'a1' (by id)",
        "  a2  'a2' (by id)",
        "  Scale: from 1 (Strongly disagree) to 5 (Strongly agree)",
        "  'Agree' -> 4 (1)",
        "  '4' -> 4 (1)",
        "  'agree' -> 4 (1)",
        "  empty -> missing (2)",
        "  'N/A' -> missing (1)",
    ]


def test_experts_rate_relevance_from_1_to_5_whatever_the_instruments_scale():
    ratings = ["Not Relevant at All", "Neutral", "Somewhat Relevant", "Extremely Relevant", 2, 5]
    assert answers(read([TLX.item_ids, ratings], TLX, content_validity=True)) == [[1, 3, 4, 5, 2, 5]]
    graded = [PAIR.item_ids, ["Somewhat relevant", "Very relevant"], ["Extremely relevant", "Slightly relevant"]]
    assert answers(read(graded, content_validity=True)) == [[3, 4], [5, 2]]
    with pytest.raises(Refusal, match="'7' is outside the 1–5 relevance scale"):
        read([SSE.item_ids, [7] * 19], SSE, content_validity=True)


def test_command_line_options():
    parser = ArgumentParser()
    add_reading_arguments(parser)
    given = ["--group", "Team", "--id", "", "--columns", 'A, "B, or C"', "--missing=-99,0", "--item", "a1=x=y"]
    assert options_from_arguments(vars(parser.parse_args(given))) == Options(
        group="Team", id="", columns=("A", "B, or C"), missing=("-99", "0"), items={"a1": "x=y"}
    )


def test_the_records_load_without_the_scientific_stack():
    modules = "surveys.importing.options, surveys.importing.summary, surveys.tables.limits"
    code = f"import sys, {modules}; print(sorted({{'pandas', 'numpy'}} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
