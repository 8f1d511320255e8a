"""No edit rewrites history. Each edit is made as a researcher makes it, in an open study that has answers."""

import csv
import io
import json
import zipfile

import pytest
from django.core.management import call_command
from django.urls import reverse

from analysis.exports.dataset import Choices, variables
from analysis.models.results import Score
from analysis.reports.formats.text import to_text
from analysis.runs import runs
from surveys.fieldwork.recording import Entry, record
from surveys.instruments.schema import Instrument
from surveys.models import Response, SystemVersion
from surveys.records import write_yaml
from surveys.refusal import Refusal
from surveys.studies import files, library, lifecycle
from tests.factories import add_responses, edit_study, editing, make_study, read_study
from tests.researcher import Form, section, step
from tests.visitor import arrive, complete

# With a5 reversed these two people score 3.6 and 3.4. Without, they score 3.2 and 3.4.
ANSWERS = [{"a1": 4, "a2": 3, "a3": 4, "a4": 3, "a5": 2}, {"a1": 4, "a2": 3, "a3": 4, "a4": 3, "a5": 3}]


def scale(last="I felt lost.", reverse=True, labels=("Never", "Always"), more=()):
    items = [{"id": f"a{n}", "text": f"Statement {n}."} for n in range(1, 5)]
    items += [{"id": "a5", "text": last, "reverse": reverse}, *more]
    return {"name": "Mine", "scale": {1: labels[0], 5: labels[1]}, "items": items}


def answer(study, answers=ANSWERS, **fields):
    study.refresh_from_db()
    record(study, [Entry(dict(each), **fields) for each in answers], Response.Source.API)


@pytest.fixture
def study(team):
    study = make_study(team, conditions=[], questionnaires=[scale()])
    answer(study)
    return study


@pytest.fixture
def export(tmp_path):
    def written(study, name, *options):
        call_command("export_study", study.slug, "--out", str(tmp_path / name), *options, stdout=io.StringIO())
        content = (tmp_path / name).read_bytes()
        if name.endswith(".csv"):
            return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
        return json.loads(content) if name.endswith(".json") else zipfile.ZipFile(io.BytesIO(content))

    return written


def means(export, study):
    found = export(study, "results.json")["instruments"]
    return {name: (each["n"]["complete"], round(each["scores"]["overall"]["mean"], 6)) for name, each in found.items()}


def choose(client, study, definition, **more):
    """Choose a new version of the instrument in the study's questionnaire."""
    row = library.save(study.team, Instrument.parse(definition))
    return step(client, study, 0).send({"instrument": row.pk, **more})


def report(study):
    study.refresh_from_db()
    return " ".join(to_text(runs.up_to_date(study).document).split())


def test_each_response_is_scored_by_the_version_it_answered(owner_client, study, export):
    assert not choose(owner_client, study, scale("I knew my way.", reverse=False))
    assert means(export, study) == {"Mine": (2, 3.5)}
    answer(study)
    assert means(export, study) == {"Mine": (2, 3.3), "Mine (revision 1)": (2, 3.5)}
    assert [row["mine_score"] for row in export(study, "data.csv")] == ["3.6", "3.4", "3.2", "3.4"]
    assert list(Score.objects.order_by("response").values_list("person", flat=True)) == pytest.approx(
        [3.6, 3.4, 3.2, 3.4]
    )
    assert "its versions are reported apart" in report(study)


def test_adding_an_item_keeps_the_earlier_scores(owner_client, study, export):
    assert not choose(owner_client, study, scale(more=[{"id": "a6", "text": "One more."}]))
    answer(study, [dict.fromkeys(["a1", "a2", "a3", "a4", "a6"], 5) | {"a5": 1}])
    assert means(export, study) == {"Mine": (1, 5), "Mine (revision 1)": (2, 3.5)}
    assert [(row["a6"], row["mine_score"]) for row in export(study, "data.csv")] == [
        ("", "3.6"),
        ("", "3.4"),
        ("5", "5"),
    ]


@pytest.mark.parametrize(
    ("same", "expected"), [("yes", {"Mine": (3, 3.533333)}), ("no", {"Mine": (1, 3.6), "Mine (revision 1)": (2, 3.5)})]
)
@pytest.mark.parametrize(
    ("edit", "before", "after"),
    [({"last": "I was lost."}, "I felt lost.", "I was lost."), ({"labels": ("No", "Yes")}, "1 = Never", "1 = No;")],
)
def test_the_researcher_says_whether_a_rewording_means_the_same(
    owner_client, study, export, edit, before, after, same, expected
):
    asked = choose(owner_client, study, scale(**edit))
    assert "say whether the meaning is the same" in asked.faults and study.revisions.count() == 1
    assert not asked.send({"same_meaning": same})
    answer(study, ANSWERS[:1])
    assert means(export, study) == expected
    note = next(row for row in export(study, "codebook.csv", "--codebook") if row["variable"] == "a5")["note"]
    newer, older = note.split("Revision 2, 1 person:")[1].split("Revision 1, 2 people:")
    assert (before in older, after in newer, before in newer) == (True, True, False)
    table = next(each for each in runs.up_to_date(study).document.sections if each.key == "wordings").blocks[0]
    [old, new] = [" ".join(str(getattr(cell, "value", cell)) for cell in row) for row in table.rows]
    assert before in old and "Revision 1 2" in old and after in new and "Revision 2 1" in new


def test_a_wrong_answer_about_the_meaning_can_be_corrected_and_is_logged(owner_client, study, export):
    edit_study(study, same_meaning=False, questionnaires=[scale("I was lost.")])
    answer(study)
    assert len(means(export, study)) == 2
    owner_client.post(reverse("admin:history", args=[study.pk]), {"revision": 2, "same_meaning": "yes"})
    assert means(export, study) == {"Mine": (4, 3.5)}
    assert study.audit_entries.filter(what="Said that what revision 2 reworded means the same as before.").exists()


def test_going_back_to_the_old_words_rejoins_their_answers(study, export):
    edit_study(study, same_meaning=False, questionnaires=[scale("Something else.")])
    edit_study(study, questionnaires=[scale()])
    answer(study)
    assert means(export, study) == {"Mine": (4, 3.5)}


def test_a_question_with_a_new_meaning_compares_only_those_who_answered_that(team, export):
    def asking(text):
        return [{"instrument": scale(), "questions": [{"id": "uses", "text": text, "options": ["Yes", "No"]}]}]

    study = make_study(team, conditions=[], questionnaires=asking("Do you use it?"), analysis={"compare": "uses"})
    answer(study, [each | {"uses": "Yes"} for each in ANSWERS])
    edit_study(study, same_meaning=False, questionnaires=asking("Do you avoid it?"))
    answer(study, [ANSWERS[0] | {"uses": "Yes"}, ANSWERS[1] | {"uses": "No"}])
    scores = export(study, "results.json")["instruments"]["Mine"]["scores"]
    assert (scores["overall"]["n"], scores["groups"]["Yes"]["overall"]["n"]) == (4, 1)


def test_a_response_keeps_the_system_version_it_rated(owner_client, team, export):
    study = make_study(team, system={"name": "Loans", "version": "1.0"})
    complete(study)
    half_way = arrive(study).agree()
    old, new = SystemVersion.objects.get(), team.systems.get().versions.create(name="1.1")
    assert not section(owner_client, study, "basics").send({"system": new.pk})
    half_way.finish(), complete(study)
    assert [row["system_version"] for row in export(study, "data.csv")] == ["Loans 1.0", "Loans 1.0", "Loans 1.1"]
    study.refresh_from_db()
    assert {each.version_id: each.scores.overall.n for each in runs.up_to_date(study).versions} == {
        old.pk: 2,
        new.pk: 1,
    }

    for _ in range(2):
        owner_client.post(reverse("admin:history", args=[study.pk]), {"wrong": old.pk, "right": new.pk})
    assert {each.version_id: each.scores.overall.n for each in runs.up_to_date(study).versions} == {new.pk: 3}
    logged = study.audit_entries.filter(what__startswith="Corrected").values_list("what", flat=True)
    assert list(logged) == ["Corrected the system version of 2 responses from Loans 1.0 to Loans 1.1."]


def test_a_comparison_and_a_limit_follow_a_renamed_group(owner_client, team, export):
    analysis = {"compare": "stakeholder_group", "contrast": ["Staff", "Clients"]}
    asked = [{"instrument": "xeq", "questions": [{"id": "why", "text": "Why?", "kind": "text", "group": "Clients"}]}]
    study = make_study(team, groups=["Clients", "Staff", "Managers"], analysis=analysis, questionnaires=asked)
    for seed, group in enumerate(("Clients", "Staff", "Managers")):
        add_responses(study, 6, group=group, seed=seed)
    before = export(study, "results.json")["instruments"]["xeq"]["comparison"]
    assert not section(owner_client, study, "groups").send({"group-0-name": "Staff", "group-1-name": "Employees"})
    after = export(study, "results.json")["instruments"]["xeq"]["comparison"]
    assert (after["a"], after["b"], after["welch"]) == ("Employees", "Staff", before["welch"])
    study.refresh_from_db()
    assert study.revision.flow.questions[0].when["group"].options == ("Staff",)


def test_an_outdated_consent_translation_is_kept_and_its_language_not_offered(owner_client, team):
    study = make_study(team, translations={"de": {"consent": "Wir speichern nichts."}})
    on_the_old_page = arrive(study, "?lang=de")
    assert not section(owner_client, study, "basics").send({"consent": "We store everything."})
    for visitor in (arrive(study, "?lang=de"), on_the_old_page.agree()):
        assert "We store everything." in visitor.text and not visitor.page.select(".languages")
    assert not study.responses.exists()

    form = Form(owner_client, reverse("admin:translations", args=[study.pk]) + "?language=de")
    assert ["Wir speichern nichts."] in form.values.values() and "Outdated" in form.page.text
    assert not form.send({form.page.select_one("[name$=_checked]")["name"]: "on"})
    assert "Wir speichern nichts." in arrive(study, "?lang=de").text


def test_a_reworded_text_keeps_its_translation_for_reuse_and_does_not_show_it(team):
    question = {"id": "why", "text": "Why?", "kind": "text"}
    study = make_study(
        team, conditions=[], questionnaires=[{"questions": [question]}], translations={"de": {"Why?": "Warum?"}}
    )
    edit_study(study, questionnaires=[{"questions": [question | {"text": "Why not?"}]}])
    assert "Why not?" in arrive(study, "?lang=de").agree().text
    assert files.study_data(study)["outdated_translations"] == {"de": ["Why not?"]}
    with editing(study) as data:
        assert data["translations"]["de"]["Why not?"] == "Warum?"
        data["translations"]["de"]["Why not?"] = "Warum nicht?"
    assert "Warum nicht?" in arrive(study, "?lang=de").agree().text


def test_a_questionnaire_that_nobody_answered_goes(owner_client, team, export):
    study = make_study(
        team, conditions=[], questionnaires=["sus", {"questions": [{"id": "why", "text": "?", "kind": "text"}]}]
    )
    complete(study, f"?pilot={study.pilot_key}", why="Pilot")
    arrive(study).agree()
    edit_study(study, questionnaires=["scs"])
    add_responses(study, 3)
    assert list(export(study, "results.json")["instruments"]) == ["scs"]
    assert not [name for name in export(study, "data.csv")[0] if name.startswith(("sus", "why"))]
    assert export(study, "data.csv", "--pilots")[0]["why"] == "Pilot"


def test_every_revision_can_be_read_in_the_admin_and_is_in_the_supplement(owner_client, study, export):
    edit_study(study, same_meaning=True, consent="New terms.", questionnaires=[scale("I was lost.")])
    first = owner_client.get(reverse("admin:revision", args=[study.pk, 1])).text
    assert "I felt lost." in first and "not your name" in first and "New terms." not in first
    archive = export(study, "supplement.zip")
    earlier = read_study(archive.read("revision-1.yaml"), study.team)
    assert (earlier.instruments["Mine"].items[4].text, b"I was lost." in archive.read("study.yaml")) == (
        "I felt lost.",
        True,
    )


@pytest.fixture
def update(tmp_path):
    def apply(data, *options):
        (tmp_path / "study.yaml").write_text(write_yaml(data))
        call_command("load_study", str(tmp_path / "study.yaml"), "--update", *options, stdout=(said := io.StringIO()))
        return said.getvalue()

    return apply


@pytest.mark.parametrize(("options", "reported"), [((), 2), (("--same-meaning",), 1)])
def test_a_file_takes_a_rewording_as_a_new_meaning_unless_told(study, update, export, options, reported):
    data = files.study_data(study) | {"questionnaires": [scale("I was lost.")]}
    assert ("new meaning: a5" in update(data, *options)) == (reported == 2)
    assert "as the file says already" in update(data, *options)
    answer(study)
    assert (len(means(export, study)), study.revisions.count()) == (reported, 2)


def test_a_file_applied_twice_does_not_confirm_an_outdated_translation(team, update):
    study = make_study(team, translations={"de": {"consent": "Alt."}})
    data = files.study_data(study) | {"consent": "New."}
    assert "Not offered until" in update(data)
    update(data)
    assert "Alt." not in arrive(study, "?lang=de").text
    update(data, "--confirm-language", "de")
    assert "Alt." in arrive(study, "?lang=de").text


def test_a_file_renames_a_group_only_when_it_says_so(team, update):
    study = make_study(team, groups=["Clients"])
    [response] = add_responses(study, 1, group="Clients")
    data = files.study_data(study)
    with pytest.raises(Refusal, match="'Clients' has responses"):
        update(data | {"groups": ["Customers"]})
    for _ in range(2):
        update(data | {"groups": [{"name": "Customers", "was": "Clients"}]})
    assert Response.objects.get(pk=response.pk).group.name == "Customers"
    with pytest.raises(Refusal, match="no study 'other' to update"):
        update(data | {"slug": "other"})


def test_answers_stay_though_an_unanswered_revision_had_them_in_blocks(team, export):
    study = make_study(team, conditions=[], questionnaires=[], steps=[{"ask": {"instrument": scale()}, "as": "before"}])
    edit_study(study, steps=[{"ask": {"instrument": scale()}}])
    answer(study)
    edit_study(study, questionnaires=["sus"])
    assert [row["mine_score"] for row in export(study, "data.csv")] == ["3.6", "3.4"]


def test_a_renamed_control_is_followed_where_it_stands_for_a_level(team):
    conditions = [{"name": level, "levels": {"tone": level}} for level in ("warm", "dry")]
    steps = [{"show": {"text": "No assistant."}, "when": {"tone": "none"}}, {"ask": "sus"}]
    design = {"variables": {"tone": ["warm", "dry"]}, "conditions": [*conditions, {"name": "none"}], "steps": steps}
    study = make_study(team, questionnaires=[], **design)
    edit = lifecycle.begin_edit(study)
    edit.data["conditions"][2]["name"], edit.renamed = "control", {"conditions": {"none": "control"}}
    lifecycle.revise(study, edit, "test", "Renamed.")
    assert study.revision.flow.steps[0].when["tone"].options == ("control",)


def test_a_rating_that_becomes_a_slider_stays_a_number_that_can_be_published(team):
    useful = {"id": "useful", "text": "How useful?", "options": ["Not", "Very"], "minimum": 1, "maximum": 7}
    study = make_study(team, conditions=[], questionnaires=[{"questions": [useful | {"kind": "rating"}]}])
    answer(study, [{"useful": 3}])
    edit_study(study, questionnaires=[{"questions": [useful | {"kind": "slider"}]}])
    [column] = [each for each in variables(study, Choices()) if each.name == "useful"]
    assert (column.kind, column.publishable) == ("integer", True)


@pytest.mark.parametrize("variables", [{}, {"style": ["plain", "rich"]}])
def test_people_who_never_met_a_scale_are_not_incomplete_on_it(team, export, variables):
    steps = [{"ask": "umux-lite"}]
    study = make_study(
        team, conditions=[], groups=["Staff", "Clients"], variables=variables, steps=steps, questionnaires=[]
    )
    complete(study, "?group=Staff")
    edit_study(study, questionnaires=[], steps=[*steps, {"ask": "sus", "when": {"group": "Staff"}}])
    for group in ("Staff", "Staff", "Clients"):
        complete(study, f"?group={group}")
    counts = {name: each["n"] for name, each in export(study, "results.json")["instruments"].items()}
    assert {name: (n["rows"], n["complete"]) for name, n in counts.items()} == {"umux-lite": (4, 4), "sus": (2, 2)}
