import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.psychometrics.experiment import Observations, experiment, scale_results
from analysis.psychometrics.frames import Blocks, Trials
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results.effects import Design
from analysis.reports.build import brief_report, study_report
from analysis.reports.document import Notice, Paragraph
from analysis.reports.formats.html import to_html
from analysis.reports.formats.text import to_text
from analysis.reports.source import Scale, Source
from tests.analysis.psychometrics.experiments import blocks, trials
from tests.analysis.reports import reading
from tests.analysis.reports.simulated import COVER, HOSTILE, XEQ, answers

BETWEEN, WITHIN = Design(between=("condition",)), Design(within=("version",))


def source(observed, primary=None, rated=True):
    scales = [Scale(instrument=XEQ, results=scale_results(observed, XEQ, Plan(draws=20)))] if rated else []
    return Source(cover=COVER, scales=scales, experiment=experiment(observed, primary))


def rated_and_decided(ratings, trust, primary=None):
    """`ratings` and `trust` are those under no explanation, then under one. Both groups have the same noise."""
    rows = pd.concat(
        [answers(40, level=level).assign(condition=name) for name, level in zip(("none", "why"), ratings, strict=True)]
    )
    rows["participant"] = [*range(0, 80, 2), *range(1, 80, 2)]
    decided = trials(80, 12, 1, dict(zip(("none", "why"), trust, strict=True))).rename(
        columns={"explanation": "condition"}
    )
    return source(Observations(Blocks(rows, BETWEEN), trials=Trials(decided, BETWEEN)), primary)


@pytest.fixture(scope="module")
def misled():
    return rated_and_decided((3, 3.8), (0.2, 0.9))


@pytest.fixture(scope="module")
def repeated():
    versions = [answers(30, seed=1, level=level).assign(version=name) for name, level in (("v1", 3), ("v2", 3.2))]
    return Observations(Blocks(pd.concat(versions).reset_index(names="participant"), WITHIN))


def test_page_one_says_when_an_explanation_is_liked_and_misleads(misled):
    said = reading.points(study_report(misled, ["summary"]))["Said against did"]
    assert re.match(
        r"On the XEQ score, “why” is rated clearly higher than “none”, but it also .*raises reliance on wrong", said
    )


@pytest.mark.parametrize(
    ("ratings", "trust", "words"),
    [
        ((3, 3), (0.2, 0.9), "but the ratings are not clearly different"),
        ((3, 3.8), (0.5, 0.5), "but there is no clear difference in accuracy"),
        ((3, 3), (0.5, 0.5), "Neither"),
    ],
)
def test_page_one_says_when_only_one_side_differs(ratings, trust, words):
    assert words in reading.points(brief_report(rated_and_decided(ratings, trust)))["Said against did"]


def test_the_primary_outcome_leads(misled):
    assert next(iter(reading.figures(brief_report(misled)))) == "Overall score"
    led = misled.model_copy(update={"experiment": misled.experiment.model_copy(update={"primary": "over_reliance"})})
    report = brief_report(led)
    assert next(iter(reading.figures(report))) == next(iter(reading.points(report))) == "Reliance on wrong advice"


def test_a_variable_has_one_test_in_the_report_and_the_decisions_have_their_charts(misled):
    report = study_report(misled)
    assert misled.scales[0].results.comparison.welch.p < 0.05 and "Welch" not in to_text(report)
    assert {"decisions-reliance-1", "decisions-team-1"} <= set(report.charts)
    assert str(reading.table(report, "Together against alone")["Accuracy of the AI alone"]["Alone"]) == "66.7%"


def test_results_are_written_in_apa_form(repeated):
    made = source(repeated)
    term = made.scales[0].results.effects["score"].terms["version"]
    text = " ".join(each.text for each in reading.blocks(study_report(made, ["methods"]), Paragraph))
    assert f"main effect of version was significant, F(1, 29) = {term.f:.2f}, p < .001, ηp² = ." in text
    assert "a 2 (version) repeated-measures ANOVA" in text and "30 complete responses" in text


def test_each_persons_line_is_drawn_only_on_request_and_never_in_a_shared_report(repeated):
    made, people = source(repeated), repeated.people([(XEQ, Plan())])
    assert Source.model_validate_json(made.model_dump_json()) == made

    def lines(made, **more):
        return [key for key in study_report(made, ["scores"], **more).charts if "people" in key]

    assert lines(made, by_person=people) == ["effects-1-people-1"]
    assert lines(made) == lines(made.model_copy(update={"shared": True}), by_person=people) == []


def test_validation_is_of_one_level_and_says_so(repeated):
    report = study_report(source(repeated), ["validation"])
    assert any("those under “v1”" in notice.text for notice in reading.blocks(report, Notice))
    assert [str(row["People"]) for row in reading.table(report, "Internal consistency under each level").values()] == [
        "30"
    ] * 2


def test_markup_in_a_level_stays_text_and_an_interaction_is_named():
    rows = blocks(dict.fromkeys(HOSTILE[:2], 15), {"time": HOSTILE[2:]})
    rows["y"] += 3 * ((rows.group == HOSTILE[0]) & (rows.time == HOSTILE[2]))
    observed = Observations(Blocks(rows, Design(between=("group",), within=("time",))), ("y",))
    report = study_report(source(observed, "y", rated=False), by_person=observed.people([]))
    assert "The effect of group clearly depends on time" in reading.points(report)["Y"]
    assert "effects-1-interaction-1" in report.charts and b"<script>alert" not in to_html(report)


@pytest.mark.parametrize(("y", "words"), [(np.nan, "nobody has a value"), (2.0, "does not vary")])
def test_an_outcome_that_cannot_be_tested_is_its_reason(y, words):
    observed = Observations(Blocks(blocks({"a": 4, "b": 4}).assign(y=y), Design(between=("group",))), ("y",))
    assert words in " ".join(to_text(study_report(source(observed, "y", rated=False))).split())


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(1, 9), st.integers(1, 4), st.sampled_from([0, 0.2, 0.6]), st.integers(0, 99))
def test_any_small_experiment_can_be_reported(people, cases, gaps, seed):
    rows, design = trials(people, cases, seed), Design(between=("explanation",))
    rated = answers(people, seed=seed).join(rows.drop_duplicates("participant").reset_index(drop=True))
    holes = np.random.default_rng(seed).random((len(rows), 4)) < gaps
    rows[["correct", "advice", "first", "final"]] = rows[["correct", "advice", "first", "final"]].mask(holes)
    text = to_text(brief_report(source(Observations(Blocks(rated, design), trials=Trials(rows, design)))))
    assert "Decisions" in text and not re.search(r"\b(nan|inf|None)\b[^ ]", text)
