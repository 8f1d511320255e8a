import csv
import io
import json
import zipfile
from statistics import fmean

import openpyxl
import pyreadstat
import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from pypdf import PdfReader

from analysis.exports import definition, files
from surveys.refusal import Refusal
from surveys.studies import lifecycle, storage
from tests.factories import add_responses, make_study, make_team, read_study
from tests.visitor import complete

PICTURE = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c4890000000b49444154789c6360000200000500017a5eab3f"
    "0000000049454e44ae426082"
)


def export(study, path, *options):
    call_command("export_study", study.slug, "--out", str(path), *options, stdout=io.StringIO())
    return path


def test_every_format_is_up_to_date_without_a_worker_and_gives_the_same_score(study, tmp_path):
    add_responses(study, 6, condition="Praised")
    export(study, tmp_path / "results.json")
    add_responses(study, 6, condition="Blamed", level=0.2, seed=1)

    rows = list(csv.DictReader(export(study, tmp_path / "data.CSV").read_text("utf-8-sig").splitlines()))
    score = fmean(float(row["xeq_system_score"]) for row in rows)
    results = json.loads(export(study, tmp_path / "results.json").read_text())["instruments"]["xeq"]
    assert (len(rows), results["n"]["complete"]) == (12, 12)
    assert results["scores"]["overall"]["mean"] == pytest.approx(score)
    assert pyreadstat.read_sav(export(study, tmp_path / "data.sav"))[0]["xeq_system_score"].mean() == pytest.approx(
        score
    )
    assert openpyxl.load_workbook(export(study, tmp_path / "data.xlsx"))["Data"].max_row == 13
    tables = openpyxl.load_workbook(export(study, tmp_path / "tables.xlsx", "--tables")).worksheets[0]
    assert pytest.approx(score) in [cell for row in tables.values for cell in row]
    assert f"{score:.2f}" in PdfReader(export(study, tmp_path / "report.pdf")).pages[0].extract_text()
    assert f"{score:.2f}" in export(study, tmp_path / "report.html").read_text()
    assert "1 = Strongly Disagree" in export(study, tmp_path / "codebook.csv", "--codebook").read_text()
    assert len(list(tmp_path.iterdir())) == study.audit_entries.filter(what__startswith="Exported").count() - 1 == 8


def test_the_study_file_loads_elsewhere_with_its_stimuli(team, tmp_path, settings):
    (tmp_path / "screen.png").write_bytes(PICTURE)
    source = """{slug: shown, title: Shown, questionnaires: [xeq],
        conditions: [{name: A, stimulus: {image: screen.png, image_description: A screen}}]}"""
    study = lifecycle.create(team, read_study(source, team, tmp_path), "test")
    (out := tmp_path / "out").mkdir()
    [name] = study.revision.flow.files
    text, stored = export(study, out / "study.yaml").read_text(), default_storage.open(name).read()
    definition.write_zip(study, tmp_path / "study.zip")
    assert zipfile.ZipFile(tmp_path / "study.zip").namelist() == ["study.yaml", name]

    settings.MEDIA_ROOT = tmp_path / "another server"
    other = make_team("Elsewhere")
    copy = lifecycle.create(other, read_study(text.replace("slug: shown", "slug: copy"), other, out), "test")
    assert [default_storage.open(each).read() for each in copy.revision.flow.files] == [stored]
    assert storage.definition_of(copy).questionnaires == storage.definition_of(study).questionnaires


def test_a_failure_leaves_the_old_file_and_nothing_else(study, tmp_path, monkeypatch):
    def fail(data):
        yield b"half"
        raise OSError(28, "No space left on device")

    (path := tmp_path / "data.csv").write_text("earlier")
    monkeypatch.setattr(files, "stream_csv", fail)
    with pytest.raises(Refusal, match="no space left"):
        export(study, path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("data.docx", [], "one of those endings"),
        ("nowhere/data.csv", [], "no folder"),
        ("tables.csv", ["--tables"], "ending in .xlsx"),
        ("paper.zip", ["--platform-ids"], "only to the data"),
    ],
)
def test_refusals(study, tmp_path, name, options, message):
    with pytest.raises(Refusal, match=message):
        export(study, tmp_path / name, *options)
    assert not list(tmp_path.iterdir())


def test_an_unknown_study_is_refused(db, tmp_path):
    with pytest.raises(Refusal, match="no study 'absent'"):
        call_command("export_study", "absent", "--out", tmp_path / "data.csv")


def test_a_study_without_a_scale_has_data_but_no_report(team, tmp_path):
    study = make_study(team, questionnaires=[{"questions": [{"id": "remarks", "text": "?", "kind": "text"}]}])
    assert "remarks" in export(study, tmp_path / "data.csv").read_text()
    names = zipfile.ZipFile(export(study, tmp_path / "paper.zip")).namelist()
    assert sorted(names) == ["README.txt", "codebook.csv", "data.csv", "study.yaml"]
    with pytest.raises(Refusal, match="no scale"):
        export(study, tmp_path / "report.pdf")


def test_an_expert_review_exports_its_own_results(team, tmp_path):
    pool = {"name": "Pool", "scale": {1: "No", 5: "Yes"}, "items": [{"id": "a", "text": "Clear?"}]}
    study = make_study(team, conditions=[], questionnaires=[{"instrument": pool, "review": True}])
    for relevance in (5, 4, 4, 2):
        complete(study, a_relevance=relevance)
    call_command("export_study", study.slug, out=tmp_path / "review.json")
    results = json.loads((tmp_path / "review.json").read_text())["instruments"]["Pool"]
    assert results["content_validity"]["items"]["a"]["i_cvi"] == 0.75
