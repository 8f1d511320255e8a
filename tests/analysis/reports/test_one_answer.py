"""A report gives one answer to one question, and no figure that the scale cannot hold."""

import numpy as np
import pandas as pd
from pytest import approx

from analysis.psychometrics.plan import Plan
from analysis.reports.build import brief_report, study_report
from analysis.reports.document import Interval, Notice
from tests.analysis.reports import reading, simulated
from tests.analysis.reports.simulated import GROUP, XEQ, answers, source

IDS = list(XEQ.item_ids)


def test_a_group_at_the_ceiling_is_in_the_test_of_all_groups():
    frame = pd.concat([answers(12, "A", 1, 3), answers(12, "B", 2, 3), answers(12, "C", 3, 99)], ignore_index=True)
    made = source(frame, validate=True)
    found, report = made.scales[0].results.comparison, brief_report(made)
    assert "'C'" in found.anova.reason and found.kruskal_wallis.df == 2
    assert [(pair.a, pair.b, pair.p < 0.05) for pair in found.games_howell] == [
        ("A", "B", False),
        ("A", "C", True),
        ("B", "C", True),
    ]
    rows = reading.table(report, "Differences between groups")
    assert {name: str(row["Verdict"]) for name, row in rows.items()} == {
        "3 groups: Kruskal-Wallis test, p": "Clearly different"
    }


def test_two_groups_that_do_not_vary_have_no_test_of_their_pair():
    frame = pd.concat([answers(6, "A", 1, 3), answers(6, "B", 2, -99), answers(6, "C", 3, 99)], ignore_index=True)
    found = source(frame, validate=True).scales[0].results.comparison
    assert [(pair.a, pair.b) for pair in found.games_howell] == [("A", "B"), ("A", "C")]


def opposed(shifts):
    """The same people twice, apart from the shifts."""
    return pd.concat([answers(60, "Managers", 1, 3, shifts), answers(60, "Staff", 1, 3)], ignore_index=True)


def test_with_weights_every_section_compares_the_weighted_score():
    frame = opposed({"Engagement": 1, "Utility": -0.6, "Learning": -0.4})
    made = source(frame, validate=True, plan=Plan(group=GROUP, factor_weights={"Engagement": 5}))
    results = made.scales[0].results
    plain = frame[IDS].mean(axis=1).groupby(frame[GROUP]).mean()
    gap = results.scores.groups["Managers"].overall.mean - results.scores.groups["Staff"].overall.mean
    assert plain["Managers"] < plain["Staff"] and gap > 0
    assert results.comparison.difference == approx(gap)
    assert results.comparison.welch.p == approx(results.findings.groups[GROUP][0].p)
    assert "Engagement 5" in reading.figures(brief_report(made))["Overall score"].detail


def test_without_weights_the_report_says_which_score_answers_when_the_two_part():
    report = study_report(source(opposed({"Engagement": 1.2, "Utility": -0.9}), validate=True), ["validation"])
    assert any("go by the overall score" in notice.text for notice in reading.blocks(report, Notice))


def test_no_interval_passes_the_ends_of_the_scale():
    frame = pd.DataFrame(np.repeat([[2], [4], [1], [5]], len(IDS), axis=1), columns=IDS).assign(**{GROUP: list("AABB")})
    made = source(frame, validate=True)
    assert made.scales[0].results.scores.groups["A"].overall.ci == approx((1, 5))
    tables = [table for section in study_report(made).sections for table in section.tables()]
    cells = [cell for table in tables for row in table.rows for cell in row if isinstance(cell, Interval)]
    assert len(cells) > 20 and all(-4 <= cell.low.value <= cell.high.value <= 5 for cell in cells)


def test_only_conditions_built_to_differ_are_a_check_of_the_scale():
    def verdicts(names):
        frame = pd.concat([answers(20, name) for name in names], ignore_index=True)
        rows = reading.table(brief_report(source(frame, validate=True, plan=simulated.BY_GROUP)), "Main checks")
        return [row["Verdict"].tone for name, row in rows.items() if " against " in name]

    assert verdicts(["positive", "negative"]) == ["caution", "caution"]
    assert verdicts(["Sales", "Customers"]) == []
