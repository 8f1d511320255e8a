from datetime import date
from statistics import fmean, stdev

import pytest

from analysis.exports.results import up_to_date
from analysis.runs import runs
from analysis.systems.context import OWN_WEIGHTS
from surveys.instruments import catalogue
from surveys.studies import lifecycle
from tests.factories import add_responses, make_study, make_team

pytestmark = pytest.mark.usefixtures("no_charts")


def system_scores(*studies):
    """Each person's mean of the four dimension means."""
    dimensions = catalogue.builtin("xeq").factors.values()
    answers = [response.answers for study in studies for response in study.responses.filter(included=True)]
    return [fmean(fmean(own[item.id] for item in items) for items in dimensions) for own in answers]


def versions(study):
    return runs.summary_up_to_date(study).source.scales[0].versions


def test_the_previous_version_pools_its_studies_under_equal_weights(rate):
    oldest = rate("1")
    earlier = [
        rate("2", groups={"sales STAFF": (6, 0.3)}, analysis={"factor_weights": {"Utility": 9}}),
        rate("2", groups={"Sales staff": (9, 0.5)}),
    ]
    study = rate("3", groups={"Sales staff": (7, 0.8)}, analysis={"factor_weights": {"Learning": 5}})
    found, before = versions(study), system_scores(*earlier)
    pooled = found.previous.groups["Sales staff"].overall
    assert (found.previous.name, found.current.name, versions(oldest)) == ("2", "3", None)
    assert (pooled.n, pooled.mean, pooled.sd) == pytest.approx((15, fmean(before), stdev(before)))
    assert found.current.scores.overall.mean == pytest.approx(fmean(system_scores(study)))
    assert OWN_WEIGHTS in runs.summary_up_to_date(study).source.cover.notices


def test_another_key_team_or_a_simulation_is_never_the_previous_version(rate):
    rate("1", questionnaires=["xeq-3d"])
    rate("1", simulated=True)
    rate("1", team=make_team("Rivals"))
    assert versions(rate("2")) is None


def test_conditions_may_rate_two_versions_but_not_two_systems(team):
    def study_of(*rated):
        conditions = [
            {"name": f"{name} {number}", "system": {"name": name, "version": number}} for name, number in rated
        ]
        study = make_study(team, conditions=conditions)
        for people, condition in enumerate(conditions, 3):
            add_responses(study, people, condition=condition["name"])
        return study

    found = versions(study_of(("Quotes", "1"), ("Quotes", "2")))
    assert (found.previous.scores.overall.n, found.current.scores.overall.n) == (3, 4)
    assert versions(study_of(("Quotes", "2"), ("Claims", "1"))) is None


def test_a_report_follows_changes_to_the_previous_version(rate):
    earlier, study = rate("1"), rate("2")
    add_responses(earlier, 2, seed=5)
    assert up_to_date(study).source.scales[0].versions.previous.scores.overall.n == 10

    earlier.system_version.released_on = date(2999, 1, 1)
    earlier.system_version.save()
    assert (versions(study), versions(earlier).previous.name) == (None, "2")

    lifecycle.delete_study(study, "test")
    assert versions(earlier) is None
