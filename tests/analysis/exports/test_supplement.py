import csv
import json
import os
import random
import shutil
import subprocess
import zipfile
from statistics import fmean

import pytest

from analysis.exports.dataset import unwatched
from analysis.exports.supplement import reproduction
from analysis.exports.supplement.archive import write_supplement
from analysis.runs import runs
from surveys.fieldwork.recording import Entry, record
from surveys.models import Response, Status
from tests.factories import add_responses, make_study, read_study

ITEMS = {"Clarity": ["=a", "b 2", "größe"], 'Use"); quit() #': ["d", "NA", "-f"], "信任": ["g", "h", "i"]}
SCALE = {
    "name": "Three sides",
    "scale": {-3: "No", 3: "Yes"},
    "items": [
        {"id": key, "text": f"Item {key}", "factor": factor, "reverse": key == "d"}
        for factor, keys in ITEMS.items()
        for key in keys
    ],
    "scoring": {"method": "factor_mean"},
}
CONDITIONS = ["+AI", "NA", 'Ünï, "so"', "Unchosen"]


def unpacked(study, folder):
    write_supplement(study, folder / "supplement.zip", unwatched)
    zipfile.ZipFile(folder / "supplement.zip").extractall(folder)
    return folder


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def three_factor_study(team, **analysis):
    """Simulated answers with three correlated factors, an excluded pattern, a retest and an unfinished response."""
    study = make_study(
        team,
        conditions=[{"name": name} for name in CONDITIONS],
        questionnaires=[{"instrument": SCALE}],
        rules={"pattern": "exclude"},
        analysis={"compare": "condition", "factor_weights": {"Clarity": 3}, **analysis},
    )
    chance, conditions, entries = random.Random(1), list(study.conditions.all()), []
    for person in range(260):
        general = chance.gauss(0.2 * (person % 4), 0.9)
        sides = {key: side for keys in ITEMS.values() for side in [general + chance.gauss(0, 0.7)] for key in keys}
        answers = {key: max(-3, min(3, round(chance.gauss(side, 0.8)))) for key, side in sides.items()}
        answers["d"] *= -1
        entries.append(Entry(answers, f"p{person % 250}", 1 + person // 250, condition_id=conditions[person % 4].pk))
    entries += [Entry(dict.fromkeys(answers, 3)), Entry({"g": 1}, status=Status.STARTED)]
    record(study, entries, Response.Source.API)
    return study


@pytest.fixture(scope="module")
def rscript():
    path = os.environ.get("RSCRIPT") or shutil.which("Rscript")
    if not path:
        pytest.skip("needs Rscript on the PATH, or its path in RSCRIPT")
    check = "quit(status = !all(c('psych', 'lavaan') %in% rownames(installed.packages())))"
    if subprocess.run([path, "-e", check], check=False).returncode:
        pytest.skip("needs the R packages psych and lavaan (Debian: r-cran-psych, r-cran-lavaan)")
    return path


def reproduced(rscript, folder, locale):
    run = subprocess.run(
        [rscript, "reproduce.R"], cwd=folder, capture_output=True, text=True, env=os.environ | {"LC_ALL": locale}
    )
    assert (run.returncode, run.stderr) == (0, ""), run.stdout
    return {(row["scale"], row["statistic"]): float(row["r"]) for row in table(folder / "reproduced.csv")}


def test_r_reproduces_the_results_whatever_the_names(team, tmp_path, rscript):
    model = "One =~ `=a` + same*`b 2` + same*größe + d + 0.9*`-f`\nTwo =~ NA*g + h + i\nTwo ~~ 1*Two\nd ~~ `-f`"
    study = three_factor_study(team, contrast=CONDITIONS[:3], model=model)
    found = reproduced(rscript, unpacked(study, tmp_path), "C")
    ours = json.loads((tmp_path / "results.json").read_text())["instruments"]["Three sides"]
    expected = {
        "scores.overall.mean": ours["scores"]["overall"]["mean"],
        "reliability.alpha": ours["reliability"]["alpha"],
        "reliability.factors.Clarity.alpha": ours["reliability"]["factors"]["Clarity"]["alpha"],
        "cfa.correlated.robust.cfi": ours["cfa"]["correlated"]["robust"]["cfi"],
        "comparison.anova.f": ours["comparison"]["anova"]["f"],
        **{f"cfa.{name}.chi2": ours["cfa"][name]["chi2"] for name in ("one_factor", "second_order", "custom")},
    }
    assert {name: found["Three sides", name] for name in expected} == pytest.approx(expected, rel=1e-5)
    assert (tmp_path / "reproduce.R").read_bytes() == reproduction.SCRIPT.read_bytes()


def test_r_reproduces_a_two_group_study_and_notices_a_changed_answer(study, tmp_path, rscript):
    add_responses(study, 20, condition="Praised", level=0.6)
    add_responses(study, 15, condition="Blamed", level=0.4, seed=1)
    found = reproduced(rscript, unpacked(study, tmp_path), "C.UTF-8")
    ours = json.loads((tmp_path / "results.json").read_text())["instruments"]["xeq"]["comparison"]
    tests = [found["xeq", f"comparison.{name}"] for name in ("welch.t", "student.p", "cohen_d", "mann_whitney.u")]
    assert tests == pytest.approx(
        [ours["welch"]["t"], ours["student"]["p"], ours["cohen_d"], ours["mann_whitney"]["u"]]
    )

    data = tmp_path / "data.csv"
    data.write_bytes(data.read_bytes().replace(b",true,3,", b",true,4,", 1))
    assert subprocess.run([rscript, "reproduce.R"], cwd=tmp_path, capture_output=True, check=False).returncode == 1


def test_nothing_in_the_archive_leads_back_to_a_person_or_to_pay(team, tmp_path):
    questions = [
        {"id": "comment", "text": "Anything else?", "kind": "text"},
        {"id": "phone", "text": "Your number?", "kind": "number"},
        {"id": "role", "text": "Your role?", "options": ["Sales", "Other"]},
    ]
    study = make_study(
        team,
        debrief="Thanks. Your code is C1A2B3.",
        questionnaires=[{"instrument": "xeq", "questions": questions}],
        recruitment={
            "platform": "prolific",
            "codes": {"complete": "C1A2B3"},
            "returns": {"retest": "https://x.example/?cc=Z9Y8X7"},
        },
    )
    responses = add_responses(study, 20)
    for place, response in enumerate(responses):
        response.answers |= {"comment": "I am Ada Lovelace", "phone": 7700900123, "role": "Sales"}
        response.seconds, response.submission_id = 431.25, "SUBMISSION9"
        response.participant.platform_id = f"PROLIFIC{place}"
        response.participant.save()
        response.save()
    folder = unpacked(study, tmp_path)
    everything = "".join(
        path.read_text() for path in folder.rglob("*") if path.suffix in (".csv", ".yaml", ".json", ".txt")
    )
    secrets = ["Ada Lovelace", "7700900123", "431.25", "PROLIFIC1", "SUBMISSION9", "C1A2B3", "Z9Y8X7"]
    assert [each for each in secrets + [row.participant.label for row in responses] if each in everything] == []
    rows = table(folder / "data.csv")
    assert [name for name in rows[0] if name.endswith(("_at", "_id", "seconds"))] == []
    assert [(row["participant"], row["role"]) for row in rows] == [(str(number), "Sales") for number in range(1, 21)]
    published = [[int(row[f"xeq_{item}"]) for item in range(1, 19)] for row in rows]
    stored = [[response.answers[f"xeq_{item}"] for item in range(1, 19)] for response in responses]
    assert published != stored and sorted(published) == sorted(stored)
    assert [row["variable"] for row in table(folder / "codebook.csv")] == list(rows[0])
    assert read_study((folder / "study.yaml").read_text(), team).debrief == "Thanks. Your code is CODE."


def test_the_results_are_of_the_archive_s_rows_when_someone_finishes_meanwhile(study, tmp_path, monkeypatch):
    add_responses(study, 4)
    analyse = runs.up_to_date

    def overtaken(study):
        run = analyse(study)
        add_responses(study, 1, level=1, seed=1)
        return run

    monkeypatch.setattr(runs, "up_to_date", overtaken)
    rows = table(unpacked(study, tmp_path) / "data.csv")
    overall = json.loads((tmp_path / "results.json").read_text())["instruments"]["xeq"]["scores"]["overall"]
    assert (overall["n"], overall["mean"]) == (5, pytest.approx(fmean(float(row["xeq_system_score"]) for row in rows)))
