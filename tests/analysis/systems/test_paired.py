"""The same people rating two versions of a system."""

import pytest
from scipy import stats

from analysis.reports.formats.text import to_text
from analysis.reports.sections.change import compare
from analysis.reports.source import Versions
from analysis.runs import runs
from analysis.systems.history import history
from analysis.systems.ratings import ratings
from surveys.models import Role
from tests.analysis.experiments import MIXED, add_people, make_experiment
from tests.analysis.runs.test_experiments import long
from tests.publishing import publish

pytestmark = pytest.mark.usefixtures("no_charts")


def test_levels_that_name_versions_are_compared_as_pairs_wherever_versions_are(team):
    variables, steps = {"style": {"levels": ["1.0", "2.0"], "within": True}}, MIXED["steps"][2:3]
    study = make_experiment(team, variables=variables, steps=steps, system={"name": "Quotes", "version": "1.0"})
    add_people(study, 12, planted={"clear": {"2.0": 0.2}})
    assert [each.scores.overall.n for each in runs.summary_up_to_date(study).versions] == [12]
    system = study.system_version.system
    system.versions.create(name="2.0")
    table = long(study, "clear").pivot(index="person", columns="style", values="y")
    expected = stats.ttest_rel(table["2.0"], table["1.0"]).pvalue

    summary = runs.summary_up_to_date(study)
    assert "the t-tests are paired" in " ".join(to_text(summary.document).split())
    published = publish(study)
    found = [summary.source.scales[0].versions, published.source.scales[0].versions]
    for role in (Role.RESEARCHER, Role.VIEWER):
        previous, current = history(ratings(system, role)).values()
        found.append(Versions(previous=previous, current=current))
    for versions in found:
        overall = compare(versions).whole.overall
        assert (overall.mean_b, overall.mean_a, overall.p) == pytest.approx((*table.mean(), expected))
