"""What the report says in words must be true of its numbers, on awkward data too."""

import pandas as pd

from analysis.psychometrics.plan import Plan
from analysis.reports.build import study_report
from analysis.reports.formats.text import to_text
from surveys.instruments.catalogue import builtin
from surveys.instruments.schema import Instrument
from tests.analysis.reports.reading import fixes, points, table
from tests.analysis.reports.simulated import GROUP, answers, source, with_retest

BY_GROUP = "By stakeholder group"


def scale(*ids):
    return Instrument.parse({"name": "Own", "scale": {1: "", 5: ""}, "items": [{"id": i, "text": "T"} for i in ids]})


def said(frame, **options):
    return points(study_report(source(frame, **options), ["summary"]))


def text(frame, **options):
    return " ".join(to_text(study_report(source(frame, **options))).split())


def test_a_few_people_who_happen_to_agree_are_not_enough():
    frame = answers(3).assign(**dict.fromkeys(builtin("xeq").item_ids, 4.0)).assign(xeq_1=[3.0, 4, 4])
    assert said(frame)["Enough people?"].startswith("Not yet: 3 people show too little")
    assert "only a rough guide" in said(pd.concat([frame] * 2))["Enough people?"]


def test_groups_that_cannot_be_tested_are_not_called_alike():
    frame = pd.concat([answers(1, "A", level=5), answers(20, "B", level=2)])
    assert said(frame)[BY_GROUP].startswith("Too few to compare.")


def test_a_finding_about_a_small_coded_group_says_so():
    found = said(pd.concat([answers(4, "1", level=1), answers(20, "2", level=4.5)]))[BY_GROUP]
    assert found.startswith("The score is clearly lower for group 1 (")
    assert "only 4 people" in found


def test_a_smaller_gap_is_not_called_the_widest():
    # The gap on a is 1.0, but noisy. That on b and c is 0.8.
    low = {"a": [1.0, 1, 1, 1, 5] * 2, "b": [3.0, 3, 3, 3, 4] * 2, "c": [4.0, 3, 3, 3, 3] * 2, GROUP: "Low"}
    high = {"a": [1.0, 1, 5, 5, 2] * 2, "b": 4.0, "c": 4.0, GROUP: "High"}
    found = said(pd.concat(map(pd.DataFrame, (low, high))), instrument=scale("a", "b", "c"))[BY_GROUP]
    assert "clearly lower for Low" in found
    assert "furthest apart" not in found


def test_people_in_no_group_are_accounted_for():
    frame = pd.concat([answers(10, "A"), answers(10, "B", 2), answers(3, None, 3)])
    assert "3 people are in no listed group" in text(frame)
    assert "no listed group" not in text(frame[:20])


def test_a_high_workload_is_worse_and_not_weaker():
    workload = builtin("rtlx")
    frame = answers(40, level=6, shifts={"tlx_effort": 5}, instrument=workload)
    first = fixes(study_report(source(frame, instrument=workload), ["summary"]))[0]
    assert first.text.startswith("Effort: ") and first.verdict.text == "Clearly worse than the rest"


def test_an_opposed_dimension_gives_the_mean_that_its_gap_is_from():
    sse = builtin("sse")
    frame = pd.DataFrame({key: [2.0, 3, 4] for key in sse.item_ids})
    frame[[item.id for item in sse.factors["Roadblocks"]]] += 3
    found = said(frame, instrument=sse, plan=Plan())["Dimensions"]
    assert "Roadblocks (6.00, where lower is better; 2.00 once reversed)" in found


def test_items_that_correlate_negatively_are_not_called_unrelated():
    frame = answers(40).assign(xeq_1=lambda frame: 6 - frame.xeq_1)
    assert "Some items run against each other" in text(frame, validate=True)


def test_only_retest_within_condition_gets_a_verdict():
    frame = with_retest(pd.concat([answers(24, "A", level=2), answers(24, "B", 2)], ignore_index=True))
    document = study_report(source(frame, validate=True))
    rows = table(document, "Test-retest reliability")
    assert "stability" not in rows["Everyone, pooled"]["Verdict"].text
    assert "stability" in rows["Within condition"]["Verdict"].text
    assert "under 30 pairs are provisional" in " ".join(to_text(document).split())


def test_the_methods_name_no_dimension_where_there_is_none():
    assert "Each item was compared" in text(answers(9, instrument=scale("a", "b")), instrument=scale("a", "b"))
