import io
import random
from itertools import combinations

import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from analysis.publishing import publications
from analysis.publishing.drawing import VERSIONS_HIDDEN
from analysis.runs import links, runs
from surveys.fieldwork.exclusions import override
from surveys.fieldwork.recording import Entry, record
from surveys.fieldwork.withdrawal import erase
from surveys.importing import batches
from surveys.instruments import catalogue
from surveys.models import Role
from surveys.refusal import Refusal
from surveys.studies import corrections
from tests.analysis.product import add_release, make_product_study
from tests.analysis.reports.reading import figures, table
from tests.analysis.reports.subtraction import smallest_recoverable
from tests.factories import add_responses, edit_study, make_member, make_study
from tests.program import Program
from tests.publishing import preview, publish
from tests.worker import do_jobs

pytestmark = pytest.mark.usefixtures("undrawn")
XEQ = catalogue.builtin("xeq")


def opened(study):
    return runs.stored(study, Role.VIEWER)


def test_the_total_counts_everyone_while_small_groups_are_hidden(team):
    study = make_study(team, conditions=[], groups=["Customers", "Staff", "Managers"])
    ids, people = study.revision.flow.group_ids, [("Customers", 4)] * 9 + [("Staff", 2)] * 4 + [("Managers", 1)] * 3
    record(study, [Entry(dict.fromkeys(XEQ.item_ids, answer), group_id=ids[name]) for name, answer in people], "api")
    for response in study.responses.all():
        override(response, "include", "Answered alike on purpose.", "test")
    publish(study)
    report = opened(study)
    results = report.results["instruments"]["xeq"]
    assert results["scores"]["overall"]["mean"] == pytest.approx((9 * 4 + 4 * 2 + 3 * 1) / 16)
    assert (report.people, results["n"]["incomplete"]) == (16, 0)
    assert figures(report.document)["People counted"].detail == "Nobody was left out."
    assert list(table(report.document, "Score by stakeholder group")) == ["Customers"]
    assert report.document.charts["scores-groups"].title == "Dimensions", "It is of everyone, not of the customers."
    assert not [name for name in ("Staff", "Managers") if name in report.source_data + report.document_data]


def test_a_published_report_of_large_groups_has_the_researchers_figures(team):
    study = make_study(team, groups=["Sales", "Customers", "Auditors"])
    for seed in range(6):
        add_responses(
            study, 10, condition=("Praised", "Blamed")[seed % 2], group=study.groups.all()[seed % 3].name, seed=seed
        )
    full, shared = runs.up_to_date(study).source.scales[0].results, publish(study).source.scales[0].results
    assert (shared.scores.overall, shared.findings) == (full.scores.overall, full.findings)
    assert (shared.reliability.alpha, shared.comparison.welch) == (full.reliability.alpha, full.comparison.welch)
    assert (shared.efa.kmo, shared.reliability.inter_item.matrix) == (full.efa.kmo, ())


def test_a_researcher_publishes_exactly_what_was_previewed_and_only_once(study, owner_client):
    add_responses(study, 8)
    link, stranger = links.share(study, "Board", 1, "test"), Client()
    address = owner_client.post(reverse("admin:make_preview", args=[study.pk])).url
    assert "not ready yet" in owner_client.post(address, follow=True).text
    do_jobs(publications.PREVIEW)
    previewed = BeautifulSoup(owner_client.get(address).text, "html.parser").select_one(".report").text
    assert "No report is published" in stranger.get(link.address).text

    add_responses(study, 6, seed=1)
    runs.up_to_date(study)
    assert "The responses have changed" in owner_client.get(address).text
    for _ in range(2):
        assert "The report is published" in owner_client.post(address, follow=True).text
    assert not publications.current(study).opened
    page = stranger.get(link.address).text
    assert BeautifulSoup(page, "html.parser").select_one(".report").text == previewed and "Published on" in page
    assert [each.what for each in study.audit_entries.filter(what__startswith="Published")] == ["Published run 1."]


def test_an_old_preview_publishes_nothing(study, owner_client):
    responses = add_responses(study, 12)
    replaced, _ = preview(study), preview(study)
    address = reverse("admin:publication", args=[study.pk, replaced.pk])
    assert "Make a new preview" in owner_client.post(address, follow=True).text

    before_withdrawal = preview(study)
    erase(responses[0].participant, "test")
    runs.up_to_date(study)
    with pytest.raises(Refusal, match="no longer kept"):
        publications.publish(before_withdrawal, "test")
    assert not study.publications.exists()


def test_publishing_waits_until_five_have_changed(study):
    responses = add_responses(study, 12)
    publish(study)
    opened(study)
    assert publish(study).people == 12
    add_responses(study, 2, seed=1)
    override(responses[0], "exclude", "A colleague.", "test")
    erase(responses[1].participant, "test")
    with pytest.raises(Refusal, match="differ by only 4 people"):
        publish(study)
    assert opened(study).people == 12
    add_responses(study, 1, seed=2)
    assert publish(study).people == 13


def test_every_opened_report_binds_later_ones_even_when_taken_down(study):
    add_responses(study, 8)
    publish(study)
    opened(study)
    later = add_responses(study, 6, seed=1)
    second = publish(study)
    opened(study)
    publications.take_down(study, second.pk, "test")
    assert opened(study) is None
    for response in later[1:]:
        override(response, "exclude", "A colleague.", "test")
    assert "only 1 person" in preview(study).refusal


def test_a_report_that_nobody_opened_binds_no_later_one(study):
    add_responses(study, 6)
    first = publish(study)
    add_responses(study, 1, seed=1)
    assert publish(study).people == 7
    with pytest.raises(Refusal, match="nothing was taken down"):
        publications.take_down(study, first.pk, "test")
    assert [each.people for each in study.publications.all()] == [7]


def test_a_report_that_is_opened_after_the_preview_binds_it(study):
    add_responses(study, 6)
    publish(study)
    add_responses(study, 1, seed=1)
    draft = preview(study)
    opened(study)
    with pytest.raises(Refusal, match="Someone opened the earlier report"):
        publications.publish(draft, "test")
    assert opened(study).people == 6


def test_a_published_report_outlives_its_run_and_an_earlier_run_can_be_published(study):
    responses = add_responses(study, 12)
    pinned = runs.up_to_date(study)
    runs.pin(pinned, True, "test")
    add_responses(study, 6, seed=1)
    publish(study)
    erase(responses[0].participant, "test")
    runs.up_to_date(study)
    assert ([run.number for run in study.runs.all()], opened(study).people) == ([3, 1], 18)
    assert publish(study, pinned).people == 12


def test_closing_a_study_offers_publishing_until_it_is_done(study, owner_client, client):
    add_responses(study, 6)
    runs.up_to_date(study)
    address, offer = reverse("admin:overview", args=[study.pk]), "Preview the report"
    assert offer not in owner_client.get(address).text
    assert offer in owner_client.post(address, {"action": "close"}, follow=True).text
    publish(study)
    assert offer not in owner_client.get(address).text


def test_a_viewer_has_no_results_until_they_are_published(study):
    add_responses(study, 6)
    draft, viewer = preview(study), Client()
    viewer.force_login(make_member(study.team, Role.VIEWER))
    results = reverse("admin:results", args=[study.pk])
    assert "No report is published" in viewer.get(results).text and "No published report" in viewer.get("/admin/").text
    assert viewer.get(reverse("admin:publication", args=[study.pk, draft.pk])).status_code == 404
    publications.publish(draft, "test")
    assert not publications.current(study).opened
    assert "Published on" in viewer.get(results).text and publications.current(study).opened


def test_a_comparison_by_own_question_is_not_published(team):
    question = {"id": "ill", "text": "Are you ill?", "options": ["Unwell", "Well"]}
    study = make_study(
        team,
        questionnaires=[{"instrument": "xeq", "questions": [question]}],
        analysis={"compare": "ill", "contrast": ["Unwell", "Well"]},
    )
    answers = [dict(zip(XEQ.item_ids, random.Random(n).choices(range(1, 6), k=18), strict=True)) for n in range(12)]
    record(study, [Entry(each | {"ill": question["options"][n % 2]}) for n, each in enumerate(answers)], "api")
    assert "Unwell" in runs.up_to_date(study).document_data
    report = publish(study)
    assert not [text for text in ("Unwell", "Are you ill") if text in report.source_data + report.document_data]


@pytest.fixture
def bring(tmp_path):
    def import_people(study, people, instrument="xeq"):
        items = catalogue.builtin(instrument).item_ids
        rows = [[f"p{person}", *random.Random(person).choices("12345", k=len(items))] for person in people]
        path = tmp_path / f"{instrument}-{people[0]}-{len(people)}.csv"
        path.write_text("\n".join(",".join(row) for row in [["participant", *items], *rows]))
        call_command("import_responses", study.slug, str(path), stdout=io.StringIO())

    return import_people


@pytest.mark.parametrize(("again", "waits"), [(range(11), True), (range(3, 15), True), (range(17), False)])
def test_people_who_are_imported_again_are_recognised(study, bring, again, waits):
    bring(study, range(12))
    publish(study)
    opened(study)
    batches.undo(study.imports.first(), "test")
    do_jobs("import removal")
    bring(study, again)
    assert ("has to wait" in preview(study).refusal) == waits


def test_a_scale_that_few_have_joined_is_hidden_while_the_others_go_ahead(team, bring):
    study = make_study(team, questionnaires=["xeq", "sus"])
    bring(study, range(12))
    bring(study, range(8), "sus")
    publish(study)
    opened(study)
    bring(study, range(8, 10), "sus")
    assert "only 2 people" in preview(study).refusal
    bring(study, range(12, 17))
    scales = publish(study).results["instruments"]
    assert (scales["xeq"]["scores"]["overall"]["n"], scales["sus"]["scores"]["status"]) == (17, "skipped")


def sets_behind(data):
    """Each person says yes to their own item, so any summary shows exactly whom it is of."""
    if isinstance(data, dict):
        if isinstance(data.get("items"), dict) and "overall" in data and "counts" in data["items"].get("i0", ()):
            yield {key for key, item in data["items"].items() if key[0] == "i" and item["counts"][1]}
        data = list(data.values())
    for part in data if isinstance(data, list) else ():
        yield from sets_behind(part)


@pytest.mark.parametrize("seed", range(2))
def test_no_two_figures_in_any_published_reports_single_out_fewer_than_five(team, seed):
    chance, names = random.Random(seed), [*(f"i{n}" for n in range(48)), *(f"other{n}" for n in range(8))]
    telltale = {"name": "telltale", "scale": dict(enumerate("abcde")), "items": [{"id": n, "text": n} for n in names]}
    conditions = [
        {"name": "A", "polarity": "positive", "system": {"name": "Loans", "version": str(1 + seed)}},
        {"name": "B", "polarity": "negative"},
        {"name": "C", "polarity": "negative"},
    ]
    system, groups = {"name": "Loans", "version": "1"}, ["Sales", "Customers", "Regulators"]
    study = make_study(team, questionnaires=[telltale], conditions=conditions, groups=groups, system=system)
    flow, present, seen = study.revision.flow, [], []
    entries = [
        Entry(
            {name: int(name == f"i{person}") if name[0] == "i" else chance.randrange(5) for name in names},
            condition_id=flow.condition_ids[chance.choice("AABBC")],
            group_id=flow.group_ids[chance.choices(groups, (8, 8, 1))[0]],
        )
        for person in range(48)
    ]
    for arrivals in (28, 1, 7, 12):
        present += record(study, [entries.pop() for _ in range(arrivals)], "api")
        erase(present.pop(chance.randrange(len(present))).participant, "test")
        if not (draft := preview(study)).refusal:
            publications.publish(draft, "test")
            report = opened(study)
            assert report.people == len(present)
            seen += sets_behind(
                [report.source.model_dump(mode="json"), [each.model_dump() for each in report.versions]]
            )
    distinct = {frozenset(each) for each in seen}
    assert len(distinct) > 6
    assert not [pair for pair in combinations(distinct, 2) if smallest_recoverable(pair)]


def test_a_program_previews_publishes_and_takes_down(study):
    add_responses(study, 6)
    program, number = Program(study.team), runs.up_to_date(study).number
    asked = program.send("POST", f"/api/v1/studies/{study.slug}/runs/{number}/preview/", {})
    address = f"/api/v1/studies/{study.slug}/publications/{asked.json()['id']}/"
    assert (asked.status_code, asked["Location"].endswith(address)) == (202, True)
    assert program.get(address).json()["results"] is None
    do_jobs(publications.PREVIEW)
    assert program.get(address).json()["results"]["instruments"]["xeq"]["n"]["complete"] == 6
    assert program.send("POST", f"{address}publish/", {}).json()["published_at"]
    assert opened(study).people == 6
    assert program.send("DELETE", f"{address}publish/", {}).status_code == 204
    assert opened(study) is None


def test_joining_two_versions_of_a_scale_singles_nobody_out(team):
    scale = XEQ.to_data() | {"name": "Mine"}
    study = make_study(team, conditions=[], questionnaires=[scale])
    add_responses(study, 6)
    scale["items"][0]["text"] = "Other words."
    edit_study(study, same_meaning=False, questionnaires=[scale])
    add_responses(study, 7, seed=1)
    publish(study)
    assert figures(opened(study).document)["People counted"].detail == "Left out: 6 who were not asked these items."
    add_responses(study, 1, seed=2)
    corrections.correct_meaning(study.revision, True, "test")
    study.refresh_from_db()
    with pytest.raises(Refusal, match="only 1 person"):
        publish(study)


@pytest.mark.parametrize(("newest", "hidden"), [(3, True), (8, False)])
def test_a_report_that_hides_a_version_says_that_its_figures_pool_them(team, newest, hidden):
    study = make_product_study(team)
    for name, people in (("1.0", 20), ("2.0", newest)):
        add_release(study, name, people, level=3, weak="xeq_10")
    report = publish(study)
    assert (VERSIONS_HIDDEN in report.document_data) == hidden
    assert ("version 2.0 scores" in report.document_data) != hidden
