"""Every way of reading a study's results gives the figures that the textbook formulas give for its answers."""

import csv
import io
import json
import random
import re
from statistics import fmean, stdev, variance

import openpyxl
import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command
from pypdf import PdfReader

from tests.factories import make_study
from tests.program import Program, content
from tests.worker import do_jobs

# The XEQ's key, by item number.
DIMENSIONS = {
    "Learning": (2, 4, 7, 8),
    "Utility": (3, 9, 11, 12, 14, 17),
    "Fulfilment": (5, 6, 13, 16, 18),
    "Engagement": (1, 10, 15),
}
T_975 = {15: 2.144786688, 30: 2.045229642}
"""Student's quantile for a 95% interval, by the number of people."""
ALPHA = "Internal consistency: Cronbach's alpha"
CHECK = {"id": "check", "text": "Choose Disagree.", "answer": 2}


def simulated_people(chance, level):
    levels = [chance.gauss(level, 0.6) for _ in range(15)]
    return [{f"xeq_{n}": min(5, max(1, round(chance.gauss(own, 0.8)))) for n in range(1, 19)} for own in levels]


def by_formula(groups):
    """By row: the mean, its interval's ends and the SD. Alpha stands alone."""
    everyone = [person for people in groups.values() for person in people]

    def dimension(person, name):
        return fmean(person[f"xeq_{number}"] for number in DIMENSIONS[name])

    def overall(people):
        return [fmean(dimension(person, name) for name in DIMENSIONS) for person in people]

    def summary(scores):
        margin = T_975[len(scores)] * stdev(scores) / len(scores) ** 0.5
        return [fmean(scores), fmean(scores) - margin, fmean(scores) + margin, stdev(scores)]

    item_variances = sum(variance(person[item] for person in everyone) for item in everyone[0])
    return {
        "Overall score": summary(overall(everyone)),
        **{name: summary([dimension(person, name) for person in everyone]) for name in DIMENSIONS},
        **{name: summary(overall(people)) for name, people in groups.items()},
        ALPHA: [18 / 17 * (1 - item_variances / variance(sum(person.values()) for person in everyone))],
    }


def in_results(results):
    scores = results["scores"]
    groups = {name: group["overall"] for name, group in scores["groups"].items()}
    rows = {"Overall score": scores["overall"], **scores["factors"], **groups}
    figures = {name: [row["mean"], *row["ci"], row["sd"]] for name, row in rows.items()}
    return figures | {ALPHA: [results["reliability"].get("alpha")]}


def assert_unrounded(found, expected):
    assert found == {name: pytest.approx(figures, abs=1e-8) for name, figures in expected.items()}


def assert_printed(text, expected):
    """Each row's name, followed by its own figures and nothing else but words."""
    words = " ".join(text.replace("’", "'").split())
    for name, figures in expected.items():
        row = r"\D+".join(re.escape(f"{figure:.{3 if name == ALPHA else 2}f}") for figure in figures)
        assert re.search(rf"{name} (\d+ )?{row}", words), (name, figures)


def in_workbook(file, expected):
    found = {}
    for sheet in openpyxl.load_workbook(io.BytesIO(file)):
        header = ()
        for row in sheet.iter_rows(values_only=True):
            header = row if row[0] in ("Measure", "Group", "Check and estimator") else header
            cells = dict(zip(header, row, strict=False))
            wanted = ["Value"] if row[0] == ALPHA else ["Score", "95% interval: low", "95% interval: high", "SD"]
            if row[0] in expected and all(isinstance(cells.get(name), float | int) for name in wanted):
                found.setdefault(row[0], [cells[name] for name in wanted])
    return found


def test_dashboard_pdf_xlsx_api_and_command_give_the_same_figures(team, owner_client, tmp_path):
    chance = random.Random(5)
    groups = {"Customers": simulated_people(chance, 3.8), "Staff": simulated_people(chance, 2.9)}
    expected = by_formula(groups)
    study = make_study(
        team, groups=list(groups), conditions=[], questionnaires=[{"instrument": "xeq", "checks": [CHECK]}]
    )
    program, here = Program(team), f"studies/{study.slug}"
    for group, people in groups.items():
        for answers in people:
            program.submit(study, group=group, condition=None, answers=answers | {"check": 2})
    # Neither of these may count anywhere.
    stray = {"group": "Staff", "condition": None}
    program.submit(study, **stray, answers=groups["Customers"][0] | {"check": 5})
    program.post(program.submit(study, **stray)["Location"] + "erase/")
    program.post(f"{here}/runs/")
    do_jobs()

    pages = [owner_client.get(f"/admin/studies/{study.pk}/{tab}/").content for tab in ("results", "validation")]
    assert_printed(" ".join(BeautifulSoup(page, "html.parser").get_text(" ") for page in pages), expected)

    pdf = PdfReader(io.BytesIO(content(program.get(f"{here}/downloads/report.pdf"))))
    assert_printed(" ".join(page.extract_text() for page in pdf.pages), expected)

    assert_unrounded(in_workbook(content(program.get(f"{here}/downloads/tables.xlsx")), expected), expected)

    assert_unrounded(in_results(program.get(f"{here}/runs/1/").json()["results"]["instruments"]["xeq"]), expected)
    live = in_results(program.get(f"{here}/results/").json()["results"]["instruments"]["xeq"])
    assert_unrounded(live | {ALPHA: expected[ALPHA]}, expected)
    rows = program.get(f"{here}/scores/", included="true").json()["results"]
    assert fmean(row["scores"]["xeq"]["system"] for row in rows) == pytest.approx(expected["Overall score"][0])

    for name in ("results.json", "data.csv"):
        call_command("export_study", study.slug, out=tmp_path / name, stdout=io.StringIO())
    assert_unrounded(in_results(json.loads((tmp_path / "results.json").read_text())["instruments"]["xeq"]), expected)
    assert len(list(csv.DictReader((tmp_path / "data.csv").read_text("utf-8-sig").splitlines()))) == 31
    printed = io.StringIO()
    options = ["--instrument", "xeq", "--group", "stakeholder_group", "--json"]
    call_command("analyse", str(tmp_path / "data.csv"), *options, stdout=printed)
    assert_unrounded(in_results(json.loads(printed.getvalue())), expected)
