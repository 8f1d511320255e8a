import json
import os
import subprocess
import sys
from io import StringIO
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pytest
from django.core.management import call_command

from surveys.instruments.schema import Instrument
from surveys.refusal import Refusal
from tests.analysis.reports import simulated
from tests.factories import add_responses, make_study
from tests.shared import shared_file

MANAGE = Path(__file__).parents[2] / "manage.py"
RECODED, BARE = ["--values", "1,6,2,3,4"], ["--columns", ",".join(f"Q{number}" for number in range(2, 20))]
EXPORTS = {
    **{f"{name}.csv": [] for name in ("clean", "qualtrics_text", "google_forms", "limesurvey", "surveymonkey")},
    **{
        name: [] for name in ("excel_titled.csv", "qualtrics_utf16.tsv", "microsoft_forms.xlsx", "spss_agree_first.sav")
    },
    "qualtrics_recoded.csv": RECODED,
    "bare_numbered.csv": BARE,
}


def analyse(file, *options, instrument="xeq"):
    output = StringIO()
    call_command(
        "analyse", str(file), "--instrument", str(instrument), *map(str, options), stdout=output, stderr=StringIO()
    )
    return output.getvalue()


def results(file, *options, **keywords):
    return json.loads(analyse(file, "--json", *options, **keywords))


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "responses.csv"
    simulated.groups(["Sales", "Customers"], 20).rename(columns={simulated.GROUP: "Team"}).to_csv(path, index=False)
    return path


def test_the_sse_study_gives_the_papers_scores():
    printed = analyse(shared_file("reference/sse/study.csv"), "--group", "condition", instrument="sse")
    rows = [line.split() for line in printed.splitlines()]
    assert ["BARS", "44", "0.665782"] in [row[:3] for row in rows]
    assert ["BASELINE", "56", "0.437124"] in [row[:3] for row in rows]
    assert "Cronbach's alpha" in printed


def test_json_has_the_documented_keys_and_a_companions_results():
    found = results(
        shared_file("reference/sse/study.csv"), "--group", "condition", "--companion", "rtlx", instrument="sse"
    )
    assert found["reliability"]["alpha"] == pytest.approx(0.9601, abs=5e-5)
    assert found["comparison"]["cohen_d"] == pytest.approx(1.1258, abs=5e-5)
    assert found["comparison"]["mann_whitney"]["u"] == 1964
    assert found["cfa"]["one_factor"]["status"] == "ok"
    assert found["retest"]["status"] == "skipped"
    workload = found["instruments"]["rtlx"]["scores"]["groups"]
    assert workload["BARS"]["items"]["tlx_performance"]["mean"] == pytest.approx(3.68, abs=0.005)


@pytest.mark.parametrize(("name", "options"), EXPORTS.items(), ids=EXPORTS)
def test_every_tools_export_gives_the_same_scores(name, options):
    expected = json.loads(shared_file("exports/expected.json").read_text(encoding="utf-8"))
    found = results(shared_file(f"exports/{name}"), "--group", "Team", *options)
    scores = found["scores"]
    assert found["n"]["complete"] == expected["complete"]
    assert scores["overall"]["mean"] == pytest.approx(expected["system_score"])
    assert {name: each["mean"] for name, each in scores["factors"].items()} == pytest.approx(expected["factors"])
    by_team = {name: each["overall"]["mean"] for name, each in scores["groups"].items()}
    assert by_team == pytest.approx(expected["system_score_by_team"])


@pytest.mark.parametrize(
    ("name", "cause"), [("qualtrics_recoded.csv", "6.*--values"), ("bare_numbered.csv", "--columns")]
)
def test_an_ambiguous_export_is_refused_with_the_fix(name, cause):
    with pytest.raises(Refusal, match=cause):
        analyse(shared_file(f"exports/{name}"))


def test_real_exports_of_other_scales():
    sus = results(shared_file("exports/real_sus.csv"), instrument="sus")
    assert (sus["scores"]["overall"]["mean"], sus["n"]["complete"]) == (pytest.approx(71.667, abs=5e-4), 30)
    assert sus["reliability"]["alpha"] == pytest.approx(0.7599, abs=5e-5)
    workload = results(shared_file("exports/real_tlx.csv"), instrument="rtlx")["scores"]
    assert (workload["overall"]["mean"], workload["range"]["high"]) == (pytest.approx(13.833, abs=5e-4), 100)


def test_a_contrast_sets_the_sign_whatever_its_letter_case(file):
    by_default = results(file, "--group", "Team")["comparison"]
    chosen = results(file, "--group", "team", "--contrast", "sales, CUSTOMERS")["comparison"]
    assert (by_default["a"], chosen["a"]) == ("Customers", "Sales")
    assert chosen["welch"]["t"] == pytest.approx(-by_default["welch"]["t"])


def test_weights_change_the_system_score(file):
    scores = results(file, "--scores-only", "--weights", "utility=1,Learning=0,Engagement=0,Fulfilment=0")["scores"]
    utility = pd.read_csv(file)[[item.id for item in simulated.XEQ.factors["Utility"]]]
    assert scores["overall"]["mean"] == pytest.approx(utility.to_numpy().mean())


def test_waves_domains_factors_and_a_model_reach_the_analysis(tmp_path):
    frame = simulated.with_retest(simulated.first_release().assign(Area=["a", "b"] * 119))
    frame.rename(columns={"participant": "Who", "wave": "When"}).to_csv(tmp_path / "waves.csv", index=False)
    (tmp_path / "model.txt").write_text("Use =~ xeq_3 + xeq_9 + xeq_11 + xeq_14")
    options = ["--id", "Who", "--wave", "When", "--domain", "Area", "--factors", 3, "--model", tmp_path / "model.txt"]
    found = results(tmp_path / "waves.csv", *options)
    assert (found["n"]["complete"], found["retest"]["n"]) == (238, 119)
    assert found["comparison"]["mixed"]["domains"] == 2
    assert len(found["efa"]["loadings"]["xeq_1"]) == 3
    assert found["cfa"]["custom"]["df"] == 2


def test_a_rerun_repeats_and_another_seed_does_not(file):
    first, again, other = (results(file, "--group", "Team", *seed) for seed in ([], [], ["--seed", 7]))
    assert first == again
    assert first["comparison"]["lda"] != other["comparison"]["lda"]


def test_each_output_is_written(file, tmp_path):
    paths = [tmp_path / f"report.{extension}" for extension in ("PDF", "html", "xlsx", "json")]
    found = results(file, "--title", "March release", *(part for path in paths for part in ("--out", path)))
    assert "March release" in pypdf.PdfReader(paths[0]).pages[0].extract_text()
    assert "<h1>March release</h1>" in paths[1].read_text(encoding="utf-8")
    assert openpyxl.load_workbook(paths[2]).active["A1"].value == "March release"
    assert json.loads(paths[3].read_text()) == found


def test_a_simulated_export_stays_labelled(team, tmp_path):
    study, file = make_study(team, simulated=True), tmp_path / "data.csv"
    add_responses(study, 10)
    call_command("export_study", study.slug, "--out", file)
    assert "Simulated data" in analyse(file, "--scores-only")


def test_content_validity_meets_the_papers_figures(tmp_path):
    agreeing = [13] * 4 + [12] * 5 + [11] * 5 + [10] * 4
    ratings = {item: [5] * n + [2] * (13 - n) for item, n in zip(simulated.XEQ.item_ids, agreeing, strict=True)}
    pd.DataFrame(ratings).to_csv(tmp_path / "experts.csv", index=False)
    found = results(tmp_path / "experts.csv", "--content-validity", "--out", tmp_path / "experts.pdf")[
        "content_validity"
    ]
    assert (found["s_cvi_average"], found["s_cvi_universal"]) == pytest.approx((0.8846, 0.2222), abs=5e-5)
    assert "0.8846" in pypdf.PdfReader(tmp_path / "experts.pdf").pages[0].extract_text()
    assert "Items kept: 18" in analyse(tmp_path / "experts.csv", "--content-validity", "--cutoff", 0.75)


def test_a_derived_instrument_drops_the_bad_items_and_can_be_used(tmp_path):
    random = np.random.default_rng(5)
    loadings = np.array([[0.8, 0]] * 6 + [[0, 0.8]] * 6 + [[0.15, 0]] * 2)
    noise = random.normal(size=(459, 14)) * np.sqrt(1 - (loadings**2).sum(axis=1))
    latent = random.multivariate_normal([0, 0], [[1, 0.3], [0.3, 1]], 459) @ loadings.T + noise
    ids = [f"q{number}" for number in range(14)]
    pd.DataFrame((4 + 1.4 * latent).round().clip(1, 7), columns=ids).to_csv(tmp_path / "pool.csv", index=False)
    items = [{"id": each, "text": f"Statement {each}"} for each in ids]
    pool, derived = tmp_path / "pool.yaml", tmp_path / "derived.yaml"
    pool.write_text(Instrument.parse({"name": "Pool", "scale": {1: "No", 7: "Yes"}, "items": items}).to_yaml())
    printed = analyse(tmp_path / "pool.csv", "--derive", derived, "--out", tmp_path / "log.pdf", instrument=pool)
    assert "Why each item was dropped" in printed
    assert sorted(Instrument.from_yaml(derived.read_bytes()).item_ids) == sorted(ids[:12])
    assert (
        0.45 < results(tmp_path / "pool.csv", "--scores-only", instrument=derived)["scores"]["overall"]["mean"] < 0.55
    )


def test_too_few_people_derive_no_instrument(file, tmp_path):
    with pytest.raises(Refusal, match="No instrument was written"):
        analyse(file, "--derive", tmp_path / "derived.yaml")
    assert not (tmp_path / "derived.yaml").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--group", "Teem"], "no column 'Teem'"),
        (["--group", "Team", "--contrast", "Sales,Staff"], "no group 'Staff'. Choose from 'Sales' and 'Customers'"),
        (["--group", "Team", "--contrast", "Sales"], "two different groups"),
        (["--contrast", "A,B"], "--contrast needs groups"),
        (["--weights", "Usefulness=2"], "no dimension 'Usefulness'"),
        (["--weights", "2"], "--weights takes"),
        (["--factors", 0], "factors"),
        (["--seed", -1], "seed"),
        (["--companion", "xeq-3d"], "one at a time"),
        (["--companion", "sus"], "sus"),
        (["--out", "report.docx"], "--out writes .pdf"),
        (["--out", "missing/report.pdf"], "no folder 'missing'"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(file, options, message):
    with pytest.raises(Refusal, match=message):
        analyse(file, *options)


def test_an_input_is_never_overwritten(file, tmp_path):
    workbook, pool = tmp_path / "responses.xlsx", tmp_path / "pool.yaml"
    pd.read_csv(file).to_excel(workbook, index=False)
    pool.write_text(simulated.XEQ.to_yaml(), encoding="utf-8")
    before = workbook.read_bytes(), pool.read_bytes()
    for option, path in (("--out", workbook), ("--derive", pool)):
        with pytest.raises(Refusal, match="would write over"):
            analyse(workbook, option, path, instrument=pool)
    assert (workbook.read_bytes(), pool.read_bytes()) == before


def test_progress_shows_on_a_terminal_and_stays_out_of_the_json(file, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert results(file)["validated"]
    assert "Reading |" in capsys.readouterr().err


def test_the_real_command_prints_pure_json_and_makes_no_data_folder(file, tmp_path):
    def run(*options):
        environment = os.environ | {"CLARIMETER_DATA_DIR": str(tmp_path / "data"), "DATABASE_URL": "nonsense"}
        command = [sys.executable, MANAGE, "analyse", "--instrument", "xeq", *options]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    done, refused = run(file, "--json", "--out", tmp_path / "report.html"), run(tmp_path / "absent.csv")
    assert json.loads(done.stdout)["n"]["complete"] == 40
    assert not (tmp_path / "data").exists()
    assert (refused.returncode, refused.stdout) == (1, "")
    assert refused.stderr == f"'{tmp_path / 'absent.csv'}' cannot be opened: no such file or directory.\n"
