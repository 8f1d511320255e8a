"""Effects and decisions are published only where they describe no set of people that the report would hide."""

import pytest

from analysis.runs import runs
from surveys.fieldwork.withdrawal import erase
from surveys.models import Role, Trial
from tests.analysis.experiments import MIXED, add_people, make_experiment
from tests.publishing import preview, publish
from tests.surveys.fieldwork.cases import load, loans

pytestmark = pytest.mark.usefixtures("undrawn")


def keys(report):
    return [section.key for section in report.document.sections]


@pytest.fixture
def repeated(team):
    return make_experiment(team, steps=[MIXED["steps"][2], MIXED["steps"][4]])


@pytest.fixture
def decided(team, tmp_path):
    return load(tmp_path, loans(), variables={"tone": ["warm", "cold"]})


def test_large_conditions_get_the_researcher_s_effects_and_nothing_of_one_person(repeated):
    add_people(repeated, 24)
    report, full = publish(repeated), runs.up_to_date(repeated)
    assert report.source.scales[0].results.effects == full.source.scales[0].results.effects
    assert {"effects-1", "apa"} <= set(keys(report))
    assert not [key for key in report.document.charts if "people" in key]
    assert ("age" in full.results["effects"], report.results["effects"], report.results["outcomes"]) == (True, {}, {})


def test_a_small_condition_takes_the_effects_with_it(repeated):
    add_people(repeated, 12, condition="weak")
    add_people(repeated, 3, condition="strong", seed=1)
    report = publish(repeated)
    assert (report.source.experiment, report.source.scales[0].results.effects) == (None, {})
    assert "strong" not in report.source_data + report.document_data


def test_a_repeated_scale_waits_for_five_new_people_and_no_longer(repeated):
    add_people(repeated, 12)
    publish(repeated)
    runs.stored(repeated, Role.VIEWER)
    add_people(repeated, 2, seed=1)
    assert "differ by only 2 people" in preview(repeated).refusal
    add_people(repeated, 8, seed=2)
    assert "effects-1" in keys(publish(repeated))


def test_decisions_are_published_without_their_cases_and_wait_after_a_withdrawal(decided):
    people = add_people(decided, 20)
    report, full = publish(decided), runs.up_to_date(decided).results
    assert report.results["decisions"]["measures"] == full["decisions"]["measures"]
    assert report.results["effects"] == full["effects"]
    assert not any(case["measures"] for case in report.results["decisions"]["cases"].values())
    assert "decisions" in keys(report)
    runs.stored(decided, Role.VIEWER)
    erase(people[0].participant, "test")
    assert "differ by only 1 person" in preview(decided).refusal


def test_a_measure_that_a_few_people_lack_is_hidden(decided):
    people = add_people(decided, 20)
    Trial.objects.filter(response=people[0], case__in=["c4", "c8"]).update(final=None)
    measures = publish(decided).results["decisions"]["measures"]
    assert ("accuracy" in measures, "over_reliance" in measures) == (True, False)


def test_decisions_alone_wait_for_five_people_in_each_condition(decided):
    add_people(decided, 8)
    assert "Each condition needs at least five people" in preview(decided).refusal
