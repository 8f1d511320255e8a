"""The downloads, as LibreOffice and PSPP read them. Neither shares any code with the libraries that wrote them."""

import csv
import datetime
import shutil
import subprocess

import pytest

from surveys.fieldwork.recording import Entry, record
from surveys.models import Response
from tests.analysis.exports.test_data import written
from tests.factories import make_study

SCALE = {
    "name": "Short",
    "scale": {-1: "Against", 0: "Neither", 1: "For"},
    "items": [{"id": "clear", "text": "Es war verständlich."}, {"id": "useful", "text": "It helped."}],
}
QUESTIONS = [
    {"id": "role", "text": "Your role?", "options": ["Sales", "审计"]},
    {"id": "change", "text": "By how much?", "kind": "number"},
    {"id": "remark", "text": "Anything else?", "kind": "text"},
]
FINISHED = datetime.datetime(2026, 5, 4, 13, 2, 11, tzinfo=datetime.UTC)
LONG = "é" * 300 + " 🚗"  # SPSS stores a text of over 255 bytes in pieces.
PEOPLE = {
    "007": {"clear": -1, "useful": 0, "role": "审计", "change": -1.25, "remark": '=1+1, "so"'},
    "second": {"clear": 1, "useful": 1, "role": "Sales", "remark": LONG},
}


@pytest.fixture
def answered(team):
    study = make_study(team, questionnaires=[{"instrument": SCALE, "questions": QUESTIONS}])
    entries = [Entry(answers, participant=name, finished_at=FINISHED) for name, answers in PEOPLE.items()]
    record(study, entries, Response.Source.API)
    return study


def run(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"needs {program} on the PATH")
    subprocess.run([program, *arguments], check=True, capture_output=True, timeout=300)


def columns(path, *names):
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return {name: [row[name].strip() for row in rows] for name in names}


def test_libreoffice_reads_the_workbook(answered, tmp_path):
    workbook = written(answered, tmp_path / "data.xlsx")
    # Commas, double quotes, UTF-8, cells as they are shown, and a file for each sheet.
    as_csv = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", as_csv, "--outdir", tmp_path, workbook)
    expected = {
        "participant": ["007", "second"],
        "clear": ["-1", "1"],
        "useful": ["0", "1"],
        "short_score": ["-0.5", "1"],
        "role": ["审计", "Sales"],
        "change": ["-1.25", ""],
        "remark": ['=1+1, "so"', LONG],
        "finished_at": ["2026-05-04 13:02:11"] * 2,
    }
    assert columns(tmp_path / "data-Data.csv", *expected) == expected
    assert "Es war verständlich." in (tmp_path / "data-Codebook.csv").read_text("utf-8")


def test_pspp_reads_the_spss_file(answered, tmp_path):
    written(answered, tmp_path / "data.sav")
    save = "SAVE TRANSLATE /TYPE=CSV /FIELDNAMES /OUTFILE="
    (tmp_path / "read.sps").write_text(
        f"CD '{tmp_path}'.\nGET FILE='data.sav'.\nDISPLAY DICTIONARY.\n"
        f"{save}'values.csv' /CELLS=VALUES.\n{save}'labels.csv' /CELLS=LABELS.\n"
    )
    run("pspp", "-o", tmp_path / "output.csv", tmp_path / "read.sps")
    values = {
        "participant": ["007", "second"],
        "clear": ["-1", "1"],
        "useful": ["0", "1"],
        "short_score": ["-0.5", "1"],
        "role": ["2", "1"],
        "change": ["-1.25", ""],
        "remark": ['=1+1, "so"', LONG],
        "finished_at": ["05/04/2026 13:02:11"] * 2,
    }
    labels = {"clear": ["Against", "For"], "useful": ["Neither", "For"], "role": ["审计", "Sales"]}
    assert columns(tmp_path / "values.csv", *values) == values
    assert columns(tmp_path / "labels.csv", *labels) == labels
    output = (tmp_path / "output.csv").read_text("utf-8")
    assert "Es war verständlich." in output
    assert "warning" not in output
