"""Someone who rates again counts once in any figure."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analysis.dataset.latest import latest_ratings
from analysis.exports.dataset import Choices, dataset
from analysis.filters.filter import Filter
from analysis.psychometrics import means
from analysis.reports.formats.text import to_text
from analysis.reports.sections.change import compare
from analysis.runs import runs
from analysis.runs.sources import AnalysisInput
from surveys.fieldwork.exclusions import override
from surveys.fieldwork.recording import Entry, record
from surveys.instruments import catalogue
from surveys.models import Block, Response
from surveys.refusal import Refusal
from tests.factories import edit_study, make_study, simulated_answers
from tests.publishing import publish

XEQ = catalogue.builtin("xeq")
IN_PRODUCT = {
    "conditions": [],
    "system": {"name": "Assistant", "version": "1.0"},
    "context": {"plan": ["free", "pro"]},
    "rate_again_days": 30,
    "rules": {"pattern": "off"},
}


@pytest.fixture
def study(team, undrawn):
    return make_study(team, **IN_PRODUCT)


def rate(study, version, people, answers=None, **fields):
    """Each gives every item the point in `answers`, or else simulated ones."""
    version, _ = study.system_version.system.versions.get_or_create(name=version)
    stored = []
    for person in people:
        rating = Response.objects.filter(participant__label=str(person)).count() + 1
        chance = random.Random(f"{person} {rating}")
        given = dict.fromkeys(XEQ.item_ids, answers[person]) if answers else simulated_answers(XEQ, chance)
        stored += record(
            study, [Entry(given, str(person))], "api", rating=rating, system_version_id=version.pk, **fields
        )
    return stored


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans())))
def test_the_rule_keeps_each_persons_last_covered_row(rows):
    people, covered = np.array([row[0] for row in rows], int), np.array([row[1] for row in rows], bool)
    last = {person: place for place, (person, is_covered) in enumerate(rows) if is_covered}
    assert np.flatnonzero(latest_ratings(people, covered)).tolist() == sorted(last.values())


def test_the_whole_a_version_a_filter_and_the_export_each_take_the_latest_that_they_cover(study):
    rate(study, "1.0", "abc", {"a": 1, "b": 2, "c": 3}, context={"plan": "free"})
    rate(study, "1.0", "a", {"a": 2}, context={"plan": "free"})
    *_, careless = rate(study, "2.0", "adb", {"a": 5, "d": 4, "b": 5}, context={"plan": "pro"})
    override(careless, "exclude", "A test.", "test")

    summary = runs.summary_up_to_date(study)
    overall = summary.source.scales[0].results.scores.overall
    assert (summary.people, overall.n, overall.mean) == (4, 4, pytest.approx((5 + 2 + 3 + 4) / 4))
    assert (summary.source.flow.stages, summary.source.flow.exclusions) == ({"Started": 4, "Finished": 4}, {})
    by_version = [(each.scores.overall.n, each.scores.overall.mean) for each in summary.versions]
    assert by_version == [(3, pytest.approx((2 + 2 + 3) / 3)), (2, pytest.approx(4.5))]
    free = AnalysisInput.of(study, Filter.read(study, "is.context_plan=free")).source()
    assert free.scales[0].results.scores.overall.mean == pytest.approx((2 + 2 + 3) / 3)

    def included(query):
        table = dataset(study, Choices(filter=query))
        rows = [
            dict(zip((each.name for each in table.variables), row, strict=True)) for row in next(iter(table.batches))
        ]
        return [
            (row["participant"], row["rating_number"], row["context_plan"]) for row in rows if row["included"] == "true"
        ]

    assert included("") == [("b", 1, "free"), ("c", 1, "free"), ("a", 3, "pro"), ("d", 1, "pro")]
    assert included("is.context_plan=free") == [("b", 1, "free"), ("c", 1, "free"), ("a", 2, "free")]
    edit_study(study, context={})
    assert len(included("")) == 4, "A context name that has values keeps its column."


def test_versions_that_the_same_people_rated_are_compared_as_pairs(study):
    before, after = dict(enumerate([1, 2, 3, 4, 2, 3])), dict(enumerate([2, 3, 5, 4, 3, 4]))
    rate(study, "1.0", before, before)
    rate(study, "2.0", after, after)
    summary = runs.summary_up_to_date(study)
    expected = stats.ttest_rel(list(after.values()), list(before.values())).pvalue
    assert compare(summary.source.scales[0].versions).whole.overall.p == pytest.approx(expected)
    assert "6 people rated both" in " ".join(to_text(summary.document).split())


def test_a_repeated_scale_counts_in_each_version_too(team, undrawn):
    steps, variables = (
        [{"repeat": "style", "steps": [{"ask": "xeq"}]}],
        {"style": {"levels": ["a", "b"], "within": True}},
    )
    study = make_study(team, **IN_PRODUCT, questionnaires=[], steps=steps, variables=variables)
    for rating, (name, point) in enumerate([("1.0", 1), ("1.0", 2), ("2.0", 4)], 1):
        version, _ = study.system_version.system.versions.get_or_create(name=name)
        for person in "xyz":
            answers = dict.fromkeys(XEQ.item_ids, point)
            blocks = [Block(position=n, levels={"style": level}, answers=answers) for n, level in enumerate("ab", 1)]
            record(study, [Entry({}, person, blocks=blocks)], "api", rating=rating, system_version_id=version.pk)
    summary = runs.summary_up_to_date(study)
    found = [summary.source.scales[0].results.scores, *(each.scores for each in summary.versions)]
    assert [(each.overall.n, round(each.overall.mean, 9)) for each in found] == [(3, 4), (3, 2), (3, 4)]


@pytest.mark.parametrize(("only_before", "both", "only_after"), [(20, 20, 20), (0, 15, 40), (30, 3, 8), (2, 30, 2)])
@pytest.mark.parametrize("correlation", [0, 0.8])
def test_the_interval_of_a_change_covers_it_when_some_people_rated_both(only_before, both, only_after, correlation):
    chance, covered, runs = np.random.default_rng(1), 0, 1000
    covariance = [[1, 1.5 * correlation], [1.5 * correlation, 1.5**2]]
    for draw in chance.multivariate_normal([0, 0], covariance, (runs, only_before + both + only_after)):
        before, after, shared = draw[: only_before + both, 0], draw[only_before:, 1], draw[only_before:][:both]
        low, high = means.overlapping(*map(means.summarise, (after, before, shared[:, 1] - shared[:, 0]))).ci
        covered += low <= 0 <= high
    assert 0.93 <= covered / runs <= 0.97


def published_versions(study):
    return [each.scores.overall.n for each in publish(study).versions if not each.overlaps]


def test_versions_are_published_when_enough_people_rated_again(study):
    rate(study, "1.0", range(20))
    rate(study, "2.0", range(10, 30))
    assert published_versions(study) == [20, 20]


def test_the_earlier_ratings_of_one_keen_person_cannot_be_worked_out(study):
    for release in range(6):
        rate(study, f"{release + 1}.0", ["keen", *range(6 * release, 6 * release + 6)])
    assert published_versions(study) == [7]


def test_publishing_waits_while_few_people_have_changed_their_rating(study):
    rate(study, "1.0", range(10), dict.fromkeys(range(10), 2))
    publish(study)
    study.publications.update(opened=True)
    rate(study, "1.0", range(4), dict.fromkeys(range(4), 5))
    with pytest.raises(Refusal, match="differ by only 4 people"):
        publish(study)
