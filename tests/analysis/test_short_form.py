"""A short form's whole path, from the pages to a published report."""

import csv
import json
import random
from collections import Counter
from statistics import fmean

import pytest
from django.core.management import call_command

from analysis.reports import sharing
from analysis.reports.formats.text import to_text
from analysis.runs import runs, scoring
from surveys.definitions.sampling import items_for
from surveys.fieldwork import simulation
from surveys.fieldwork.recording import Entry, record
from surveys.instruments.catalogue import builtin
from surveys.refusal import Refusal
from surveys.studies import files, templates
from tests import researcher
from tests.analysis.exports.test_export_study import export
from tests.analysis.exports.test_supplement import reproduced, rscript, unpacked  # noqa: F401
from tests.factories import add_responses, editing, make_study, simulated_answers
from tests.program import faults
from tests.publishing import publish
from tests.visitor import arrive

XEQ = builtin("xeq")
FOUR = {"xeq_1": 4, "xeq_2": 4, "xeq_3": 4, "xeq_5": 4}
BLANK = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"/>'


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    monkeypatch.setattr("analysis.reports.outline.to_svg", lambda *_: BLANK)


def short_study(team, name="xeq", **keys):
    return make_study(team, **{"conditions": [], "questionnaires": [{"instrument": name, "sample": 1}]} | keys)


def add_sampled(study, people, level=0.5, **fields):
    study.refresh_from_db()
    (instrument,), first = study.revision.flow.instruments.values(), study.responses.count()
    entries = []
    for turn in range(first, first + people):
        answers = simulated_answers(instrument, random.Random(turn), level)
        entries.append(Entry({key: answers[key] for key in items_for(instrument, 0, turn)}))
    return record(study, entries, "api", **fields)


def scores_of(study):
    return runs.summary_up_to_date(study).source.scales[0].results.scores


def test_pages_ask_four_items_evenly_and_keep_them_on_a_reload(team, tmp_path):
    study, asked = short_study(team), []
    for _ in range(6):
        visitor = arrive(study).agree()
        asked.append(visitor.names)
        assert visitor.open(visitor.address).names == asked[-1]
        assert visitor.post(**dict.fromkeys(XEQ.item_ids, "4")).code
    dealt = Counter(key for names in asked for key in names)
    assert [dealt[item.id] for name in ("Engagement", "Utility") for item in XEQ.factors[name]] == [2] * 3 + [1] * 6
    assert [(list(each.answers), each.flags) for each in study.responses.order_by("pk")] == [(own, {}) for own in asked]
    rows = csv.DictReader(export(study, tmp_path / "data.csv").open(encoding="utf-8-sig"))
    for row, names in zip(rows, asked, strict=True):
        assert row["xeq_score"] == ""
        assert {key.strip() for key in row["not_shown"].split(";")} == set(XEQ.item_ids) - set(names)


def test_speed_goes_by_the_answers_given(team):
    study = short_study(team, minutes=3)
    responses = record(study, [Entry(FOUR, seconds=seconds) for seconds in (5, 15)], "api")
    assert [list(each.flags) for each in responses] == [["speed"], []]


def test_the_step_form_sets_it_and_the_preview_shows_it(team, owner_client):
    study = make_study(team, conditions=[], opened=False)
    assert "would ask every item" in researcher.step(owner_client, study, 0).send({"sample": "6"}).faults
    assert researcher.step(owner_client, study, 0).send({"sample": "1"}) is None
    study.refresh_from_db()
    assert files.study_data(study)["questionnaires"] == [{"instrument": "xeq", "sample": 1}]
    page = owner_client.get(f"/admin/studies/{study.pk}/preview/0/?page=questionnaire-1").text
    assert sum(item.text in page for item in XEQ.items) == 4


def test_nothing_may_depend_on_an_item_that_is_sampled(team):
    why = {"questions": [{"id": "why", "text": "Why?", "kind": "text", "when": {"xeq_1": [1]}}]}
    with pytest.raises(Refusal, match="nothing can depend on 'xeq_1'"):
        short_study(team, questionnaires=[{"instrument": "xeq", "sample": 1}, why])


def test_the_api_draws_items_takes_them_and_gives_no_personal_score(team, program):
    study = short_study(team)
    drawn = program.get(f"studies/{study.slug}/sample/").json()["items"]["xeq"]
    assert sorted(item.factor for item in XEQ.items if item.id in drawn) == sorted(XEQ.factors)
    assert program.submit(study, condition=None, answers=dict.fromkeys(drawn, 2)).status_code == 201
    three = program.submit(study, condition=None, answers=FOUR | {"xeq_1": None})
    assert "an answer to 1 of xeq_1, xeq_10, xeq_15" in str(faults(three))
    scoring.score_study(study.pk)
    assert [row["scores"] for row in program.get(f"studies/{study.slug}/scores/").json()["results"]] == [{}]
    assert scores_of(study).overall.mean == 2


def test_a_study_that_changes_form_scores_everyone_together(team):
    study = make_study(team, conditions=[])
    full = add_responses(study, 6)
    with editing(study) as data:
        data["questionnaires"] = [{"instrument": "xeq", "sample": 1}]
    assert scores_of(study).person is not None
    short = add_sampled(study, 5)
    with editing(study) as data:
        data["questionnaires"] = ["xeq"]
    values = [fmean(fmean(each.answers[item.id] for item in own) for own in XEQ.factors.values()) for each in full]
    values += [fmean(each.answers.values()) for each in short]
    found = scores_of(study)
    assert (found.overall.n, found.overall.mean) == (11, pytest.approx(fmean(values)))
    assert found.cautions[0].startswith("Short form: some people answered 4 of the 18 items")


def test_simulated_people_give_effects_in_a_repeated_short_form_of_subscales(team):
    steps = [{"repeat": "style", "steps": [{"ask": {"instrument": "ueq-s", "sample": 1}}]}]
    variables = {"style": {"levels": ["plain", "rich"], "within": True}, "speed": ["slow", "fast"]}
    study = short_study(team, questionnaires=[], steps=steps, variables=variables, simulated=True)
    for number in range(6):
        simulation.send(study, simulation.Crowd(), number)
    run = runs.up_to_date(study)
    assert {scale.results.effects["score"].people for scale in run.source.scales} == {6}
    assert "not from the scale's authors" in to_text(run.document)


def test_an_export_gives_the_same_score_when_imported_or_analysed(team, tmp_path, capsys):
    study, copy = short_study(team, "sse"), short_study(team, "sse")
    add_sampled(study, 8)
    path, wanted = export(study, tmp_path / "data.csv"), scores_of(study).overall
    call_command("import_responses", copy.slug, str(path))
    assert scores_of(copy).overall == wanted
    capsys.readouterr()
    call_command("analyse", str(path), "--instrument", "sse", "--sample", "1", "--json", "--scores-only")
    assert json.loads(capsys.readouterr().out)["scores"]["overall"]["mean"] == pytest.approx(wanted.mean)


def test_r_reproduces_a_weighted_short_form(team, tmp_path, rscript):  # noqa: F811
    study = short_study(team, "sse", groups=["Staff", "Customers"], analysis={"compare": "stakeholder_group"})
    for level, pk in zip((0.3, 0.7), study.revision.flow.group_ids.values(), strict=True):
        add_sampled(study, 8, level, group_id=pk)
    found = reproduced(rscript, unpacked(study, tmp_path), "C.UTF-8")
    assert {("sse", "scores.overall.mean"), ("sse", "comparison.welch.t")} <= found.keys()


def test_a_published_report_shows_items_only_while_no_subtraction_leaves_a_few_answers(team):
    study = short_study(team, groups=["Staff", "Customers"], system={"name": "Quotes", "version": "1"})
    staff, customers = study.revision.flow.group_ids.values()

    def published(people, group):
        add_sampled(study, people, group_id=group)
        report = publish(study)
        study.publications.filter(pk=report.pk).update(opened=True)
        found = report.source.scales[0].results
        parts = [*found.scores.breakdowns["stakeholder_group"].values(), *(each.scores for each in report.versions)]
        assert len(parts) > 1 and not any(part.items for part in parts)
        assert bool(found.findings.items) == bool(found.scores.items)
        assert (sharing.ITEMS_HIDDEN in report.document_data) != bool(found.scores.items)
        return len(found.scores.items)

    assert published(12, staff) == 0
    assert published(18, customers) == 18
    assert published(6, staff) == 0
    with pytest.raises(Refusal, match="differ by only 2 people"):
        published(2, staff)


def test_templates_and_choosers_say_what_a_company_can_use(owner_client, program):
    assert "xeq: Non-commercial" in templates.describe("xeq-short")
    assert "hoffman-trust: A company can use it" in templates.describe("product-feedback")
    advice = "xeq and xeq-3d are non-commercial. A company can use hoffman-trust, tia, sus, rtlx and rtlx-100"
    assert advice in owner_client.get("/admin/instruments/").text
    uses = {row["name"]: row["commercial_use"] for row in program.get("instruments/").json()["results"]}
    assert {uses[name] for name in ("sse", "scs", "hoffman-satisfaction")} == {"Commercial use is not confirmed."}
