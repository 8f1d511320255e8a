import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.psychometrics import battery
from analysis.psychometrics.means import summary
from analysis.psychometrics.plan import Plan
from analysis.reports.build import study_report, trend_report
from analysis.reports.document import SCORE_PARTS, Document, Notice, Points
from analysis.reports.formats.pdf import to_pdf
from analysis.reports.formats.text import to_text
from analysis.reports.sharing import shareable
from analysis.reports.source import Engagement, Flow, Scale, Source, Versions
from analysis.reports.subtraction import Reader
from surveys.instruments.catalogue import builtin
from surveys.instruments.schema import Instrument
from tests.analysis.reports import simulated
from tests.analysis.reports.reading import blocks, figures, fixes, headline, points, table
from tests.analysis.reports.simulated import COVER, GROUP, XEQ, answers, source, version
from tests.shared import shared_file

UNPRINTABLE = r"\bnan\b|\binf\b|None(?! is)"


def page_one(built_from):
    return study_report(built_from, ["summary"])


def test_page_one_tells_the_story_that_was_planted(report):
    said = points(report)
    assert said["By stakeholder group"].startswith("The score is clearly lower for Sales staff")
    assert "furthest apart on Utility" in said["By stakeholder group"]
    assert "on “The experience helped to complete" in said["By stakeholder group"]
    assert said["Dimensions"].startswith("Utility")
    assert fixes(report)[0].text.startswith("The experience helped to complete")
    assert fixes(report)[0].verdict.text == "Clearly weaker than the rest"
    assert figures(report)["Benchmark"].detail == "Release 3, 24 systems. Provisional."


def test_the_headline_is_the_mean_of_the_dimensions(report):
    frame = simulated.first_release()
    expected = sum(frame[[item.id for item in items]].to_numpy().mean() for items in XEQ.factors.values()) / 4
    assert figures(report)["Overall score"].value.value == pytest.approx(expected, abs=1e-12)
    assert figures(report)["People counted"].value.value == 238


def test_a_new_release_is_compared_only_among_groups_that_rated_both():
    second = simulated.second_release()
    versions = Versions(previous=version("1.0", simulated.first_release()), current=version("2.0", second))
    document = study_report(source(second, scale={"versions": versions}), SCORE_PARTS)
    assert headline(document).endswith("and is clearly better than 1.0 among Sales staff.")
    assert "Clearly better on Utility" in points(document)["Since 1.0"]
    assert "90 people rated 1.0, and 80 rated 2.0." in to_text(document)


def test_a_change_in_who_was_asked_is_not_passed_off_as_a_change_in_the_system():
    def release(customers, sales):
        return pd.concat([answers(customers, level=4), answers(sales, "Sales staff", 2, 2.5)])

    versions = Versions(previous=version("1", release(20, 80)), current=version("2", release(80, 20)))
    document = page_one(source(release(80, 20), scale={"versions": versions}))
    assert "The mix of stakeholder groups changed" in points(document)["Since 1"]
    assert headline(document).endswith("but 1 was rated by a different mix of people.")
    assert "Clearly better" not in figures(document)["Change since 1"].detail


def test_noise_is_never_a_finding():
    frame = pd.concat([answers(40, "A", 11), answers(40, "B", 12)])
    versions = Versions(previous=version("1", frame.iloc[::2]), current=version("2", frame.iloc[1::2]))
    assert headline(page_one(source(frame, scale={"versions": versions}))).endswith("with no clear change since 1.")
    document = page_one(source(frame))
    found = next(each.points for each in blocks(document, Points) if each.title == "Findings")
    assert [each.brief for each in found] == ["No clear difference.", "None is clearly weaker than the others.", "Yes."]
    assert all("95% interval" in each.text for each in found[:2])
    assert {each.verdict.text for each in fixes(document)} == {"Could be chance"}


def test_the_people_still_needed_follow_from_the_spread():
    single = Instrument.parse({"name": "One", "scale": {1: "", 5: ""}, "items": [{"id": "a", "text": "A"}]})
    frame = pd.DataFrame({"a": [2.0, 2, 3, 4, 4]})
    # The SD is 1, and t(0.975, n − 1) / √n first falls to 0.2 at n = 99.
    said = points(page_one(source(frame, instrument=single, plan=Plan())))
    assert "About 94 more would bring that to the target of ±0.2" in said["Enough people?"]
    for precision, opening in ((2, "Yes."), (1e-9, "Not for the target")):
        said = points(page_one(source(frame, instrument=single, plan=Plan(), precision=precision)))
        assert said["Enough people?"].startswith(opening)


def test_a_document_and_its_source_survive_json(story, report):
    assert Document.model_validate_json(report.model_dump_json()) == report
    assert Source.model_validate(story.model_dump(mode="json")) == story


def test_scores_alone_make_no_validation_part_and_two_charts():
    document = study_report(source(simulated.first_release()))
    assert {section.part for section in document.sections} == {"summary", "scores", "methods"}
    assert list(document.charts) == ["scores-groups", "items-answers-1"]


def test_flow_exclusions_and_engagement_are_reported():
    frame = answers(30).assign(included=[False] * 6 + [True] * 24)
    everyone = battery.score(frame, XEQ, Plan(count_excluded=True)).scores.overall
    built_from = source(
        frame,
        scale={"with_excluded": everyone},
        flow=Flow(exclusions={"Failed a check": 6}, drop_out={"P": {"started": 40, "finished": 30}}),
        engagement={"P": Engagement(queries=summary(2.54, 1.95, 24))},
    )
    document = study_report(built_from)
    assert figures(document)["People counted"].detail == "Left out: 6 excluded."
    assert table(document, "Drop-out by condition")["P"]["Drop-out"].value == 0.25
    assert table(document, "Scores with and without the exclusions")[XEQ.title]["People"].value == 30
    assert table(document, "What people did during the task")["Queries"]["SD"].value == 1.95
    assert "6 excluded (Failed a check: 6)" in " ".join(to_text(document).split())


def test_the_sse_study_gives_the_papers_aspect_order_and_workload():
    sse, workload, plan = builtin("sse"), builtin("rtlx"), Plan(group="condition")
    frame = pd.read_csv(shared_file("reference/sse/study.csv")).rename(columns={i.label: i.id for i in workload.items})
    scales = tuple(Scale(instrument=each, results=battery.score(frame, each, plan)) for each in (sse, workload))
    document = study_report(Source(cover=COVER, scales=scales))
    name, first = next(iter(table(document, "Aspect scores").items()))
    assert name.startswith("Local Interpretability: I do not understand why each result")
    assert first["Size of difference"].value == pytest.approx(1.8226, abs=5e-5)
    assert "Roadblocks (lower is better)" in table(document, "Score and dimensions")
    text = " ".join(to_text(document).split())
    assert "lay web search only" in text
    assert "items-2-ratings" in document.charts


AWKWARD = {
    "nobody": answers(0),
    "one person": answers(1),
    "two people in two groups": pd.concat([answers(1), answers(1, "Sales staff", 2)]),
    "all alike": answers(60).assign(**dict.fromkeys(XEQ.item_ids, 5.0)).assign(**{GROUP: ["A", "B"] * 30}),
    "a constant and a copied item": answers(60).assign(xeq_1=3.0, xeq_2=lambda frame: frame.xeq_3),
    "all excluded": answers(5).assign(included=False),
}


@pytest.mark.parametrize("frame", AWKWARD.values(), ids=AWKWARD)
def test_awkward_data_gives_reasons_and_no_false_figure(frame):
    document = study_report(source(frame, validate=True))
    assert not re.search(UNPRINTABLE, to_text(document))
    assert figures(document) or blocks(document, Notice)[0].text.startswith("There is no score to show.")
    assert to_pdf(document).startswith(b"%PDF")


@settings(max_examples=15)
@given(st.data())
def test_any_small_study_can_be_reported(data):
    method, width = data.draw(st.sampled_from(["mean", "factor_mean", "sum", "min_max"])), data.draw(st.integers(1, 4))
    item = st.fixed_dictionaries({"factor": st.sampled_from("FG"), "reverse": st.booleans()})
    items = [{"id": f"i{at}", "text": "Text", **data.draw(item)} for at in range(width)]
    scoring = {"method": method, "lower_is_better": data.draw(st.booleans())}
    scale = {0: "", data.draw(st.sampled_from([1, 4, 10])): ""}
    instrument = Instrument.parse({"name": "Own", "scale": scale, "items": items, "scoring": scoring})
    row = st.tuples(st.sampled_from(["A", "B", "C", None]), *[st.sampled_from(instrument.points)] * width)
    frame = pd.DataFrame(data.draw(st.lists(row, min_size=1, max_size=14)), columns=[GROUP, *instrument.item_ids])
    built_from = source(frame, validate=True, instrument=instrument)
    if data.draw(st.booleans()) and len(frame) >= 5:
        built_from = shareable(built_from, Reader())
    text = to_text(study_report(built_from))
    assert not re.search(UNPRINTABLE, text)
    assert "Overall score" in text


def test_a_trend_compares_any_two_versions():
    frames = {"0.9": answers(60, level=3), "1.0": simulated.first_release(), "2.0": simulated.second_release()}
    history = [version(name, frame) for name, frame in frames.items()]
    document = trend_report(COVER, XEQ, history, ("0.9", "1.0"))
    assert points(document)["What changed"].startswith("Among Customers, who rated both, version 1.0")
    assert {"trend-dimensions", "trend-groups", "trend-group-1"} <= set(document.charts)
    assert table(document, "Stakeholder groups by version")["Sales staff"]["People"].value == 80
    assert "No version" in to_text(trend_report(COVER, XEQ, []))


def test_the_methods_paragraph_cites_the_scale(report):
    assert "(XEQ) scale (Wijekoon et al., 2024): 18 items in 4 dimensions" in report.model_dump_json()
