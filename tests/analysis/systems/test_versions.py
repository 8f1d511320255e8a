"""The order of versions, the change between them, and each one's benchmark category."""

from datetime import date

import pytest

from analysis.runs import runs
from surveys.models import SystemVersion
from surveys.models.systems import in_release_order
from tests.analysis.systems.test_benchmark import publish as release
from tests.analysis.systems.test_benchmark import xeq_file
from tests.analysis.systems.test_pages import drawn, page
from tests.factories import add_responses, edit_study
from tests.program import faults, refusal
from tests.publishing import publish
from tests.worker import do_jobs

pytestmark = pytest.mark.usefixtures("no_charts")
LOW, HIGH = ({"Sales staff": (8, level)} for level in (0.2, 0.8))


def version(name, pk=1, day=1):
    return SystemVersion(pk=pk, name=name, released_on=date(2027, 1, day))


def scale_of(study):
    return runs.summary_up_to_date(study).source.scales[0]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [("1.0", "2.0"), ("1.9", "1.10"), ("v1.9", "1.10"), ("2", "2.0.1"), ("Model 9", "model v10"), ("1.0", "2.0-beta")],
)
def test_numbers_order_the_versions_of_one_day_and_dates_come_first(earlier, later):
    first, second = version(earlier, 2), version(later, 1)
    assert in_release_order([second, first]) == [first, second] and first.has_known_order(second)
    assert in_release_order([version(earlier, 1, day=2), version(later, 2)])[0].name == later


@pytest.mark.parametrize(
    "names", [("blue", "green"), ("2.0-beta", "2.0"), ("alpha 4", "beta 3"), ("2", "2.0"), ("1", "new")]
)
def test_some_names_do_not_tell(names):
    assert not version(names[0]).has_known_order(version(names[1]))


def test_an_improvement_reads_as_one_whichever_version_was_added_first(rate):
    later, earlier = rate("2.0", groups=HIGH), rate("1.0", groups=LOW)
    assert (scale_of(later).versions.previous.name, scale_of(earlier).versions) == ("1.0", None)


def test_no_change_is_given_until_the_team_says_which_came_first(rate, owner_client):
    green, blue = rate("green", groups=HIGH), rate("blue", groups=LOW)
    system, ids = green.system_version.system, (blue.system_version_id, green.system_version_id)
    assert scale_of(green).versions is scale_of(blue).versions is None
    assert "Nothing says which" in runs.summary_up_to_date(green).source.cover.notices[0]
    text = drawn(owner_client, system).get_text()
    assert "Say which version came first" in text and "Change from" not in text

    def order(first, second):
        posted = {"subject": "order", "place-1": first, "place-2": second}
        return owner_client.post(page("system_versions", system), posted, follow=True).text

    assert "chosen twice" in order(ids[0], ids[0])
    assert "Which came first?" not in order(*ids)
    assert (scale_of(green).versions.previous.name, scale_of(blue).versions) == ("blue", None)
    assert "Change from blue to green" in drawn(owner_client, system).get_text()
    system.versions.create(name="red")
    assert "have changed since" in order(*ids)


def test_a_study_of_several_versions_compares_its_latest_two_and_places_each(rate, owner_client):
    release(xeq_file([2.5 + step / 10 for step in range(10)]))
    study = rate("1.10", groups=HIGH)
    for name in ("1.8", "1.2"):
        edit_study(study, system={"name": "Quotes", "version": name})
        add_responses(study, 6, group="Sales staff", level=0.1, seed=name)
    rate("1.9")
    scale = scale_of(study)
    assert (scale.versions.previous.name, scale.versions.current.name) == ("1.8", "1.10")
    categories = [("1.2", "Bad"), ("1.8", "Bad"), ("1.10", "Excellent")]
    assert [(each.version, each.overall) for each in scale.benchmarks] == categories
    assert scale.benchmark == scale.benchmarks[-1]
    system = study.system_version.system
    assert "Benchmark of 1.10 Excellent" in " ".join(drawn(owner_client, system).get_text(" ").split())
    assert "<strong>Excellent (provisional)</strong>" in owner_client.get(page("system_benchmark", system)).text


def test_one_version_in_both_menus_is_said_and_shows_no_others(rate, owner_client):
    first, *_ = (rate(name).system_version for name in "123")
    text = owner_client.get(page("system", first.system), {"earlier": first.pk, "later": first.pk}).text
    assert "Choose two different versions" in text and "awaited" not in text


def test_the_api_gives_the_trend_and_the_viewers_part_of_it(rate, program):
    studies = [rate("3", groups=HIGH), rate("1", groups=LOW), rate("2", groups=LOW)]
    (system,) = program.get("systems/").json()["results"]
    assert [each["name"] for each in system["versions"]] == ["1", "2", "3"]
    address = f"systems/{system['id']}/trend/"

    def trend(**query):
        assert refusal(program.get(address, **query)) == (409, "not_ready")
        do_jobs("trend")
        return program.get(address, **query).json()

    found, means = trend(earlier="1", later="3"), [scale_of(each).results.scores.overall.mean for each in studies]
    assert [each["scores"]["overall"]["mean"] for each in found["versions"]] == pytest.approx([*means[1:], means[0]])
    assert found["change"]["overall"]["difference"] == pytest.approx(means[0] - means[1])
    assert list(faults(program.get(address, earlier="3", later="3"))) == ["later"]
    assert list(faults(program.get(address, scale="sus"))) == ["scale"]
    assert refusal(program.get(address, published="true")) == (409, "not_scored")
    publish(studies[1])
    shared = trend(published="true")
    assert ([each["name"] for each in shared["versions"]], shared["change"]) == (["1"], None)
