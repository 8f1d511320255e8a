import pandas as pd
import pytest

from analysis.psychometrics import battery
from analysis.psychometrics.means import summary
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.consistency import Reliability
from analysis.reports import allow_list, build, sharing
from analysis.reports.build import study_report
from analysis.reports.document import Paragraph
from analysis.reports.formats.text import to_text
from analysis.reports.outline import Outline
from analysis.reports.source import Engagement, Scale
from analysis.reports.subtraction import Reader
from surveys.refusal import Refusal
from tests.analysis.psychometrics.languages import LANGUAGE, two_languages
from tests.analysis.reports.reading import table
from tests.analysis.reports.simulated import GROUP, XEQ, answers, source
from tests.analysis.reports.subtraction import smallest_recoverable


def shareable(full):
    return sharing.shareable(full, Reader())


def shareable_results(results):
    whole = source(answers(5)).model_copy(update={"scales": (Scale(instrument=XEQ, results=results),)})
    return shareable(whole).scales[0].results


@pytest.fixture(scope="module")
def frame():
    return pd.concat([answers(40), answers(9, "Sales staff", 2), answers(1, "Director", 3, 1)], ignore_index=True)


def test_a_small_group_goes_with_the_one_that_would_give_it_away(frame):
    built_from = source(frame, validate=True, engagement={"Director": Engagement(queries=summary(7, None, 1))})
    assert "Director" in study_report(built_from, ["scores"]).model_dump_json()
    shared = study_report(shareable(built_from))
    everything = shared.model_dump_json() + shareable(built_from).model_dump_json()
    assert "Director" not in everything
    assert "Sales staff" not in everything
    assert list(table(shared, "Score by stakeholder group")) == ["Customers"]
    assert sharing.EXPLANATION in " ".join(to_text(shared).split())


@pytest.mark.parametrize(
    "conditions",
    [["P"] * 20 + ["N"] * 31, ["P"] * 10 + ["Q"] * 10 + ["Alone"] + ["R"] * 5 + ["S"] * 25],
    ids=["one person apart", "a hidden condition within a group"],
)
def test_two_groupings_cannot_be_subtracted_to_find_a_person(conditions):
    frame = pd.concat([answers(21), answers(30, "Sales staff", 2)]).assign(condition=conditions)
    results = battery.analyse(frame, XEQ, Plan(breakdowns=(GROUP,)))
    shared = shareable_results(results)
    assert list(shared.scores.breakdowns[GROUP]) == ["Customers", "Sales staff"]
    shown = [
        {place for place, cell in enumerate(frame[column]) if cell == name}
        for column, groups in shared.scores.breakdowns.items()
        for name in groups
    ]
    assert smallest_recoverable([range(len(frame)), *shown]) is None
    assert shared.comparison.status == "skipped"


def test_groupings_that_cross_are_both_shown():
    frame = pd.concat([answers(21), answers(23, "Sales staff", 2)]).assign(condition=["P", "N"] * 22)
    shared = shareable_results(battery.score(frame, XEQ, Plan(breakdowns=(GROUP,))))
    assert {column: len(groups) for column, groups in shared.scores.breakdowns.items()} == {GROUP: 2, "condition": 2}


def test_charts_that_could_show_one_person_are_dropped(story, report):
    shared = study_report(shareable(story))
    revealing = {"comparison-spread", "consistency-heat-map", "retest-scatter"}
    assert revealing <= set(report.charts) - set(shared.charts)
    assert {"scores-groups"} < set(shared.charts)


def test_under_five_people_cannot_be_published():
    with pytest.raises(Refusal, match="at least five people"):
        shareable(source(answers(4)))


def test_one_excluded_person_cannot_be_found_by_subtraction():
    frame = answers(30).assign(included=[False] + [True] * 29)
    everyone = {"with_excluded": battery.score(frame, XEQ, Plan(count_excluded=True)).scores.overall}
    title = "Scores with and without the exclusions"
    assert title in to_text(study_report(source(frame, scale=everyone), ["scores"]))
    assert title not in to_text(study_report(shareable(source(frame, scale=everyone)), ["scores"]))


def test_invariance_is_published_only_for_groups_that_are_shown():
    frame = two_languages(shifts={"xeq_8": -0.8}, people=(150, 150))
    frame[GROUP] = ["Customers"] * 144 + ["Director"] + ["Auditors"] * 5 + ["Sales staff"] * 150
    full = source(frame, validate=True)
    shared = shareable(full)
    checks = shared.scales[0].results.invariance_by_column
    assert (set(full.scales[0].results.invariance_by_column), set(checks)) == ({GROUP, LANGUAGE}, {GROUP})
    assert "xeq_8" in checks[GROUP].differing and "Director" not in shared.model_dump_json()
    assert "may come from the scale" in study_report(shared, ["summary"]).model_dump_json()


def test_a_new_field_is_hidden_at_any_depth_until_it_is_listed(story):
    class WithPeople(Reliability):
        each_person: tuple[float, ...] = ()

    class WithSection(Results):
        novelty: Reliability | Skipped = Skipped(reason="Not run.")

    found = story.scales[0].results
    reliability = WithPeople(**dict(found.reliability), each_person=(1.0, 5.0))
    shared = shareable_results(WithSection(**dict(found) | {"reliability": reliability}, novelty=found.reliability))
    assert (shared.reliability.alpha, shared.reliability.each_person) == (found.reliability.alpha, ())
    assert shared.novelty == allow_list.LEFT_OUT


def test_a_new_section_is_hidden_until_it_is_listed(story, monkeypatch):
    sections = [Outline(key, key, "scores", [Paragraph(text="Text.")]) for key in ("items-2", "novelty")]
    monkeypatch.setattr(build, "_study", lambda *arguments: iter(sections))
    assert [each.key for each in study_report(story).sections] == ["items-2", "novelty"]
    assert [each.key for each in study_report(shareable(story)).sections] == ["items-2"]
