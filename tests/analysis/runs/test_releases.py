import io
import random

import pytest
from django.core.management import call_command
from django.urls import reverse

from analysis.models.results import Job, SharedView
from analysis.runs import jobs, releases, runs, work
from surveys.fieldwork.recording import Entry, record
from surveys.fieldwork.screening import override
from surveys.fieldwork.withdrawal import erase
from surveys.importing import batches
from surveys.importing.work import run_due
from surveys.instruments import catalogue
from surveys.models import Role
from surveys.studies import lifecycle
from tests.analysis.runs.subtraction import smallest_recoverable
from tests.factories import add_responses, edit_study, make_member, make_study

pytestmark = pytest.mark.usefixtures("undrawn")
PEOPLE = 56
TELLTALE = {
    "name": "telltale",
    "scale": {0: "No", 1: "Yes"},
    "scoring": {"method": "factor_mean"},
    "items": [{"id": f"i{n}", "text": f"I am person {n}.", "factor": "AB"[n % 2]} for n in range(PEOPLE)],
}


@pytest.fixture(autouse=True)
def viewer(team):
    return make_member(team, Role.VIEWER)


def look(study):
    work.catch_up(study, Job.Kind.SHARING)
    return runs.stored(study, Role.VIEWER)


def sets_behind(data):
    """Each person says yes to their own item alone, so any summary shows exactly whom it is of."""
    if isinstance(data, dict):
        if isinstance(data.get("items"), dict) and "overall" in data and "counts" in data["items"].get("i0", ()):
            yield {key for key, item in data["items"].items() if item["counts"][1]}
        data = list(data.values())
    for part in data if isinstance(data, list) else ():
        yield from sets_behind(part)


@pytest.mark.parametrize("seed", range(3))
def test_a_viewer_who_keeps_every_view_cannot_subtract_down_to_fewer_than_five(team, seed):
    chance = random.Random(seed)
    conditions = [
        {"name": "A", "polarity": "positive", "system": {"name": "Loans", "version": str(1 + seed % 2)}},
        {"name": "B", "polarity": "negative"},
        {"name": "C", "polarity": "negative"},
    ]
    system, groups = {"name": "Loans", "version": "1"}, ["Sales", "Customers", "Regulators"]
    study = make_study(team, questionnaires=[TELLTALE], conditions=conditions, groups=groups, system=system)
    flow, present, seen = study.revision.flow, [], []
    entries = [
        Entry(
            {f"i{n}": int(n == person) for n in range(PEOPLE)},
            condition_id=flow.condition_ids[chance.choice("AABBC")],
            group_id=flow.group_ids[chance.choices(groups, (8, 8, 1))[0]],
        )
        for person in range(PEOPLE)
    ]
    for step, arrivals in enumerate((30, 1, 12, 0, 13, 0, 0)):
        present += record(study, [entries.pop() for _ in range(arrivals)], "api")
        if step in (1, 4):
            erase(present.pop(chance.randrange(len(present))).participant, "test")
        if step in (2, 3, 6):
            override(chance.choice(present), "exclude", "A colleague.", "test")
        if step in (3, 6):
            compare = chance.choice(["condition", "stakeholder_group"])
            edit_study(study, analysis={"factor_weights": {"A": step}, "compare": compare})
        if step == 5:
            lifecycle.close_study(study, "test")
        view = look(study)
        seen += sets_behind([view.source.model_dump(mode="json"), [each.model_dump() for each in view.versions]])
        assert view.source.scales[0].with_excluded is None
    assert len({frozenset(each) for each in seen}) > 10
    assert smallest_recoverable(seen) is None


def test_a_viewer_of_a_finished_study_sees_the_researchers_figures(team):
    study = make_study(team, groups=["Sales", "Customers", "Auditors"])
    for seed in range(6):
        add_responses(study, 10, condition=("Praised", "Blamed")[seed % 2], group=study.groups.all()[seed % 3].name)
    full, shared = runs.up_to_date(study).source.scales[0].results, look(study).source.scales[0].results
    assert shared.scores.overall == full.scores.overall
    assert shared.scores.breakdowns["stakeholder_group"]["Sales"].overall.n == 20
    matrix = {"inter_item": {"items", "matrix"}}
    assert shared.reliability.model_dump(exclude=matrix) == full.reliability.model_dump(exclude=matrix)
    assert (shared.reliability.inter_item.matrix, shared.comparison) == ((), full.comparison)


def test_a_small_group_is_neither_shown_nor_in_the_total(team):
    study = make_study(team, groups=["Sales", "Regulators"])
    add_responses(study, 12, condition="Praised", group="Sales")
    add_responses(study, 2, condition="Praised", group="Regulators")
    view = look(study)
    assert (view.people, view.source.cover.notices) == (12, (releases.LAGGING,))
    assert "Regulators" not in view.source_data + view.document_data


def test_one_more_or_one_excluded_changes_no_figure(study):
    responses = add_responses(study, 12, condition="Praised")
    before = look(study).results
    add_responses(study, 1, condition="Praised", seed=1)
    assert look(study).results == before
    override(responses[0], "exclude", "A colleague.", "test")
    assert look(study).results == before


@pytest.mark.parametrize(("people", "left"), [(12, 7), (9, 0)])
def test_a_withdrawal_leaves_the_view_at_once_with_four_others(study, people, left, django_capture_on_commit_callbacks):
    responses = add_responses(study, people, condition="Praised")
    assert look(study).people == people
    with django_capture_on_commit_callbacks(execute=True):
        erase(responses[0].participant, "test")
    assert [job.kind for job in jobs.due_analyses()] == [Job.Kind.SHARING]
    assert look(study).people == left
    kept = {pk for view in SharedView.objects.all() for cells, _ in view.batches for *_, ids in cells for pk in ids}
    assert responses[0].pk not in kept


def test_a_view_that_nobody_saw_binds_no_later_one(study):
    add_responses(study, 6, condition="Praised")
    runs.up_to_date(study)
    add_responses(study, 1, condition="Praised", seed=1)
    assert look(study).people == 7


def test_a_view_that_is_seen_while_the_next_is_being_built_binds_it(study, monkeypatch):
    add_responses(study, 6, condition="Praised")
    runs.up_to_date(study)
    add_responses(study, 1, condition="Praised", seed=1)
    draw = releases.study_report
    monkeypatch.setattr(releases, "study_report", lambda source: runs.stored(study, Role.VIEWER) and draw(source))
    assert look(study).people == 6


def test_a_comparison_by_own_question_is_not_shared(team):
    question = {"id": "ill", "text": "Are you ill?", "options": ["Unwell", "Well"]}
    study = make_study(
        team, questionnaires=[{"instrument": "xeq", "questions": [question]}], analysis={"compare": "ill"}
    )
    for place, response in enumerate(add_responses(study, 12, condition="Praised")):
        response.answers["ill"] = question["options"][place % 2]
        response.save()
    assert "Unwell" in runs.up_to_date(study).document_data
    view = look(study)
    assert "Unwell" not in view.source_data + view.document_data


@pytest.fixture
def bring(tmp_path):
    def import_people(study, people, instrument="xeq"):
        items = catalogue.builtin(instrument).item_ids
        rows = [[f"p{person}", *random.Random(person).choices("12345", k=len(items))] for person in people]
        path = tmp_path / f"{instrument}-{len(people)}.csv"
        path.write_text("\n".join(",".join(row) for row in [["participant", *items], *rows]))
        call_command("import_responses", study.slug, str(path), stdout=io.StringIO())

    return import_people


def undo(study):
    batches.undo(study.imports.first(), "test")
    run_due()


def test_an_import_that_replaces_a_seen_one_cannot_be_subtracted_from_it(study, bring, owner_client):
    bring(study, range(12))
    assert look(study).people == 12
    undo(study)
    bring(study, range(11))
    assert look(study).people == 0
    add_responses(study, 6, condition="Praised")
    view = look(study)
    assert (view.people, view.source.cover.notices) == (6, (releases.REIMPORTED,))
    assert "xeq-11.csv" in owner_client.get(reverse("admin:share", args=[study.pk])).text


def test_an_import_that_no_view_counted_can_be_replaced(study, bring):
    bring(study, range(3))
    assert look(study).people == 0
    undo(study)
    bring(study, range(12))
    work.catch_up(study, Job.Kind.SHARING)
    undo(study)
    bring(study, range(11))
    assert look(study).people == 11


def test_the_view_follows_answers_that_an_import_adds_to_the_same_people(team, bring):
    study = make_study(team, questionnaires=["xeq", "sus"])
    bring(study, range(12))
    assert look(study).results["instruments"]["sus"]["n"]["complete"] == 0
    bring(study, range(12), "sus")
    assert look(study).results["instruments"]["sus"]["n"]["complete"] == 12
    undo(study)
    assert look(study).results["instruments"]["sus"]["n"]["complete"] == 0
