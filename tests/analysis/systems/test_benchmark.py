import csv
import io
from statistics import fmean

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from analysis.models import BenchmarkEntry, BenchmarkRelease
from analysis.psychometrics.results.base import Summary
from analysis.psychometrics.results.scores import ScoreSummary
from analysis.runs import runs
from analysis.systems import benchmark, contributions, editing, exchange
from surveys.instruments import catalogue
from surveys.instruments.scoring import formulas
from surveys.refusal import Refusal
from surveys.studies import lifecycle
from tests.factories import make_team
from tests.worker import do_jobs

pytestmark = pytest.mark.usefixtures("db", "no_charts")

HEADER = "system,instrument,n,overall,Learning,Utility,Fulfilment,Engagement\n"


def xeq_file(scores):
    """Simulated systems that score the same on every dimension."""
    rows = (f"Rival {place},xeq,30,{score},{score},{score},{score},{score}\n" for place, score in enumerate(scores))
    return (HEADER + "".join(rows)).encode()


def publish(content):
    exchange.import_entries(content)
    return benchmark.publish("test")


def standing(name, mean, **factors):
    instrument, one = catalogue.builtin(name), {"sd": None, "ci": None, "n": 1}
    means = {item.id: factors.get(item.factor, mean) for item in instrument.items}
    # The team's own weights, which the benchmark ignores, could give a mean of dimensions any overall score.
    overall = -1 if instrument.scoring.method == "factor_mean" else formulas(instrument).system.apply(means)
    parts = {name: Summary(mean=each.apply(means), **one) for name, each in formulas(instrument).factors.items()}
    return benchmark.standing(instrument, ScoreSummary(overall=Summary(mean=overall, **one), factors=parts))


def stored():
    return [(entry.name, entry.people, entry.overall, entry.factors) for entry in benchmark.entries()]


def command(*arguments):
    call_command("benchmark", *map(str, arguments), stdout=(output := io.StringIO()))
    return output.getvalue()


def test_categories_begin_at_their_percentiles():
    # For 2.0, 2.2 … 4.0, R's quantile gives 2.5, 3.0, 3.5 and 3.8.
    publish(xeq_file(round(2 + 0.2 * step, 1) for step in range(11)))
    expected = {3.8: "Excellent", 3.79: "Good", 3.5: "Good", 3.49: "Above average", 3.0: "Above average"}
    expected |= {2.99: "Below average", 2.5: "Below average", 2.49: "Bad"}
    assert {score: standing("xeq", score).overall for score in expected} == expected
    # The six Utility items are a quarter of the score, not a third: 3.0, where the mean of 18 items is 2.78.
    mixed = standing("xeq", 11 / 3, Utility=1)
    assert (mixed.overall, mixed.factors["Utility"], mixed.factors["Learning"]) == ("Above average", "Bad", "Good")
    assert standing("sus", 3) is None


def test_a_low_workload_is_the_good_end():
    publish(b"system,instrument,overall\n" + b"".join(b"S%d,rtlx,%d\n" % (score, score) for score in range(2, 13)))
    assert [standing("rtlx", score).overall for score in (3, 3.1, 7, 9.6)] == [
        "Excellent",
        "Good",
        "Above average",
        "Bad",
    ]


@pytest.mark.parametrize(
    ("systems", "has_category", "provisional"),
    [(9, False, True), (10, True, True), (99, True, True), (100, True, False)],
)
def test_small_releases_give_no_category_or_a_provisional_one(systems, has_category, provisional):
    release = publish(xeq_file([3.21] * systems))
    found = standing("xeq", 4)
    assert (found.release, found.systems, found.provisional) == ("Release 1", systems, provisional)
    assert bool(found.overall) == bool(found.factors) == ("3.21" in str(release.standards)) == has_category


def test_a_release_is_frozen_and_reaches_reports_without_naming_anyone(rate):
    study = rate("1")
    with pytest.raises(Refusal, match="no entries"):
        benchmark.publish("test")
    publish(xeq_file([1.1] * 10))
    with pytest.raises(Refusal, match="same as release 1"):
        benchmark.publish("test")
    exchange.import_entries(xeq_file([4.9] * 12))
    summary = runs.summary_up_to_date(study)
    assert summary.source.scales[0].benchmark.overall == "Excellent"
    assert "Release 1, 10 systems" in summary.document_data and "Provisional" in summary.document_data
    assert "Rival" not in summary.document_data + summary.source_data
    assert benchmark.publish("test").number == 2
    assert runs.summary_up_to_date(study).source.scales[0].benchmark.overall == "Bad"


def test_a_system_counts_once_with_equal_weights_and_under_a_code(rate, owner_client):
    first = rate("1")
    studies = [rate("2", analysis={"factor_weights": {"Utility": 9}}), rate("2", groups={"Customers": (5, 0.9)})]
    rate("2", simulated=True, groups={"Customers": (20, 0.1)})
    address = reverse("admin:system_benchmark", args=[first.system_version.system_id])
    for study in (first, studies[0]):
        owner_client.post(address, {"version": study.system_version_id, "instrument": "xeq"})
    [(_, people, overall, factors)] = stored()
    answers = [response.answers for study in studies for response in study.responses.all()]
    expected = {
        name: fmean(own[item.id] for own in answers for item in items)
        for name, items in catalogue.builtin("xeq").factors.items()
    }
    assert (people, factors, overall) == (13, pytest.approx(expected), pytest.approx(fmean(expected.values())))
    assert "Version 2 on xeq" in owner_client.get(address).text

    exported = exchange.export_entries()
    assert b"Quotes" not in exported and b"Lending" not in exported
    assert exchange.import_entries(exported).contributions == len(stored()) == 1
    owner_client.post(address, {"instrument": "xeq"})
    exchange.import_entries(exported)
    assert stored() == []


@pytest.mark.parametrize(
    "study",
    [
        {"simulated": True},
        {"groups": {"Staff": (4, 0.5)}},
        {"questionnaires": [{"name": "Own", "scale": {1: "No", 5: "Yes"}, "items": [{"id": "a", "text": "A"}]}]},
    ],
)
def test_simulations_handfuls_and_own_scales_never_enter(rate, study):
    version = rate("1", **study).system_version
    for name in ("xeq", "Own"):
        with pytest.raises(Refusal, match="no scores to contribute"):
            contributions.contribute(version, name, "test")


def test_deleting_a_system_withdraws_it_and_no_other(rate):
    studies = [rate("1"), rate("1", team=make_team("Rivals"))]
    kept = [contributions.contribute(study.system_version, "xeq", "test") for study in studies][1]
    system = studies[0].system_version.system
    lifecycle.delete_study(studies[0], "test")
    editing.delete(system, "test")
    assert list(benchmark.entries()) == [kept]


def test_a_file_as_people_save_it_reads_as_a_clean_one():
    exchange.import_entries(f"{HEADER}Café,xeq,1200,3.25,3,3.5,4,2.5\n".encode())
    clean = stored()
    typed = "Ours\n\nSYSTEM;Instrument;N;engagement;learning;utility;fulfilment\n Café ;XEQ;1.200;2,5;3;3,5;4E0\n;\n"
    assert exchange.import_entries(typed.encode("cp1252")) == exchange.Imported(added=0, updated=1, contributions=0)
    assert (
        stored() == clean == [("Café", 1200, 3.25, {"Learning": 3, "Utility": 3.5, "Fulfilment": 4, "Engagement": 2.5})]
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B,xeq,30,,3,3,3,62", "Row 3: '62' under 'Engagement' is not a mean from 1 to 5"),
        ("B,xeq,30,,3,3,,3", "no score under 'Fulfilment'"),
        ("B,xeq,30,3.4,3,3,3,3", "not the mean of the dimensions"),
        ("B,xeq,30,,3,3,NaN,3", "'NaN' under 'Fulfilment' is not a mean"),
        ("Total,,30,3,3,3,3,3", "'Total' needs one of the instruments"),
        ("B,ueq,30,3,3,3,3,3", "not one of the instruments"),
        ("B,xeq,2,3,3,3,3,3", "number of people"),
        (",xeq,30,3,3,3,3,3", "needs a name"),
        ("a,xeq,30,4,4,4,4,4", "Rows 2 and 3 both score"),
    ],
)
def test_one_bad_row_imports_nothing(row, message):
    with pytest.raises(Refusal, match=message):
        exchange.import_entries(f"{HEADER}A,xeq,30,3,3,3,3,3\n{row}\n".encode())
    assert stored() == []


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.floats(0, 100), min_size=1, max_size=4), st.sampled_from(["=1+1", "-x", 'Ünï, "so"', "007"]))
def test_an_export_imports_as_it_was(scores, name):
    BenchmarkEntry.objects.all().delete()
    for place, score in enumerate(scores):
        BenchmarkEntry.objects.create(instrument="sus", name=f"{name}{place}", folded_name=place, overall=score)
    before, exported = stored(), exchange.export_entries()
    assert not [row for row in csv.reader(io.StringIO(exported.decode())) if row[0][0] in "=-"]
    BenchmarkEntry.objects.all().delete()
    exchange.import_entries(exported)
    assert stored() == [(name, None, pytest.approx(score, abs=1e-11), {}) for name, _, score, _ in before]


def test_the_command(tmp_path):
    (tmp_path / "in.csv").write_bytes(xeq_file([2, 3, 4]))
    assert "added: 3" in command("import", tmp_path / "in.csv")
    assert "removed: 1" in command("remove", "rival 1")
    assert "Release 1" in command("publish")
    assert "2 systems on xeq (too few for categories)" in command("releases")
    command("export", "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines() == command("export").splitlines()


def test_only_the_operator_imports_exports_and_publishes(owner, owner_client):
    address, export = reverse("admin:benchmark"), reverse("admin:benchmark_export")

    def send(content):
        status = owner_client.post(address, {"file": SimpleUploadedFile("entries.csv", content)}).status_code
        do_jobs("benchmark upload")
        return status

    assert [send(xeq_file([3])), owner_client.get(address).status_code, owner_client.get(export).status_code] == [
        404
    ] * 3
    owner.is_superuser = True
    owner.save()
    send(b"name,score\nA,3\n")
    assert "Nothing was imported" in owner_client.get(address).text
    send(xeq_file([2, 3]))
    assert "Entries added: 2" in owner_client.get(address).text
    owner_client.post(address, {"remove": benchmark.entries()[0].pk})
    owner_client.post(address, {"publish": ""})
    assert BenchmarkRelease.objects.get().standards["xeq"]["systems"] == 1
    assert b"Rival 1,xeq,30,3" in owner_client.get(export).getvalue()
