from io import BytesIO

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image

from surveys.admin.design import SECTIONS
from surveys.models import System
from surveys.records import read_yaml
from surveys.studies import files, library, lifecycle, storage, templates
from tests.factories import add_responses, make_study, make_team, read_study
from tests.researcher import Form, outline, press, section, step


def picture():
    Image.new("RGB", (4, 4)).save(content := BytesIO(), "PNG")
    return SimpleUploadedFile("negative arm.png", content.getvalue())


def definition(study):
    study.refresh_from_db()
    return storage.definition_of(study)


def every_form(client, study):
    steps = [step(client, study, place) for place in range(len(outline(client, study).select("ol form")))]
    return [*(section(client, study, name) for name in SECTIONS), *steps]


@pytest.mark.parametrize("template", templates.names())
def test_saving_untouched_sections_changes_nothing(owner_client, team, template):
    study = templates.create_from(template, team, "test")
    before, edition = definition(study), study.edition
    assert [form.faults for form in every_form(owner_client, study) if form.send()] == []
    assert (definition(study), study.edition) == (before, edition)


EXPECTED = """
slug: renamed
title: Loans
consent: "One.\\nTwo."
terminology: Terms.
debrief: Bye.
language: de
minutes: 9
time_limit_minutes: 30
system: {name: Loans, version: "2"}
excludes: [earlier]
groups: [{name: Staff, description: We work here., cap: 20}]
conditions:
  - name: Live
    polarity: positive
    domain: Loans
    group: Staff
    weight: 2
    cap: 10
    system: {name: Loans, version: "2"}
    stimulus: {text: Try it., link: "https://example.org/", embed: true, track: true, minimum_seconds: 5,
               minimum_events: 2}
screening: [{id: how_old_are_you, text: "How old are you now?", kind: number, minimum: 18, group: Staff}]
quiz: [{id: topic, text: Topic, kind: multiple, options: [Loans, Cats], accept: [Loans], condition: Live}]
quiz_mistakes_allowed: 1
questionnaires:
  - instrument: sse
    title: Search
    order: random
    checks: [{id: pick_7, text: Pick 7., answer: 7}]
  - questions: [{id: status_2, text: Status, kind: text, optional: true}]
allocation: {method: simple, cap: 50}
recruitment: {platform: sona, codes: {complete: "0123"}, returns: {screened_out: "https://example.org/out"}}
rules: {pattern: exclude, long_string_limit: 6}
retest: {waves: 2, by_mail: false}
translations: {fr: {title: Prêts}}
"""


def test_the_forms_say_everything_that_the_study_file_can(owner_client, team):
    earlier = make_study(team, slug="earlier")
    study = make_study(team, opened=False, conditions=[], questionnaires=[])
    version = System.objects.create(team=team, name="Loans").versions.create(name="2").pk

    def save(name, changes=None, **rows):
        form = (section if name in SECTIONS else step)(owner_client, study, name)
        for prefix, fields in rows.items():
            form.add(prefix, **fields)
        again = form.send(changes)
        assert not again, again.faults

    texts = {"slug": "renamed", "title": "Loans", "consent": "One.\r\nTwo.", "terminology": "Terms.", "debrief": "Bye."}
    save("basics", texts | {"language": "DE", "minutes": 9, "time_limit_minutes": 30, "system": version})
    save("groups", group={"name": "Staff", "description": "We work here."})
    save(
        "conditions",
        condition={"name": "Live", "polarity": "positive", "domain": "Loans", "group": "Staff", "system": version},
    )
    age = {"text": "How old are you now?", "kind": "number", "minimum": 18, "options": "Hidden", "group": "Staff"}
    save("screening", screening_question=age)
    sse = {"instrument": library.find(team, "sse").pk, "title": "Search", "order": "random"}
    save("ask", sse, attention_check={"text": "Pick 7.", "answer": 7})
    save("ask", question={"text": "Status", "kind": "text", "optional": "on"})
    topic = {"id": "topic", "text": "Topic", "kind": "multiple", "options": "Loans\r\n\r\nCats", "accept": "Loans"}
    save("quiz", {"mistakes_allowed": 1}, quiz_question=topic | {"condition": "Live"})
    link = {"link": "https://example.org/", "embed": "on", "track": "on", "minimum_seconds": 5, "minimum_events": 2}
    save("show", link | {"text": "Try it.", "condition": "Live"})
    shares = {"condition-0-cap": 10, "condition-0-weight": 2, "group-0-cap": 20}
    save("size", shares | {"allocation-method": "simple", "allocation-cap": 50})
    ways = {"recruitment-codes-complete": "0123", "recruitment-returns-screened_out": "https://example.org/out"}
    save("recruitment", ways | {"recruitment-platform": "sona", "excludes": [earlier.slug]})
    save("rules", {"rules-pattern": "exclude", "rules-long_string_limit": 6})
    save("retest", {"retest-waves": 2, "retest-by_mail": []})
    french = Form(owner_client, reverse("admin:translations", args=[study.pk]) + "?language=FR")
    assert not french.send({french.page.textarea["name"]: "Prêts"})
    assert definition(study) == read_study(EXPECTED, team)


def test_the_log_names_what_changed_but_not_its_value(owner_client, owner, study):
    form = section(owner_client, study, "conditions").add("condition", name="Third")
    form.send({"condition-0-domain": "Secret.", "condition-1-DELETE": "on"})
    entry = study.audit_entries.first()
    assert (entry.who, entry.what) == (
        owner.email,
        "Edited Conditions: removed the condition 'Blamed'; domain of the condition 'Praised'; "
        "added the condition 'Third'.",
    )


def test_a_refusal_rolls_back_and_keeps_what_was_typed_and_uploaded(owner_client, study):
    before = definition(study)
    again = step(owner_client, study, 0).send({"text": "Long text", "image": picture()})
    assert "needs a description" in again.faults
    assert (again.values["text"], definition(study)) == (["Long text"], before)
    assert not again.send({"image_description": "Bars"})
    image = definition(study).stimuli[0].image
    assert default_storage.exists(image) and "negative" not in image


def test_a_replaced_file_goes_unless_a_revision_shows_it(owner_client, team, django_capture_on_commit_callbacks):
    study = make_study(team, opened=False)

    def upload():
        step(owner_client, study, 0).send({"image": picture(), "image_description": "Bars"})
        return definition(study).stimuli[0].image

    with django_capture_on_commit_callbacks(execute=True):
        drafted, shown = upload(), upload()
        lifecycle.open_study(study, "test")
        step(owner_client, study, 0).send({"image_removed": "on"})
    assert (default_storage.exists(drafted), default_storage.exists(shown)) == (False, True)
    assert definition(study).stimuli[0].image == ""


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("basics", {"consent": ""}, "needs a consent text"),
        ("basics", {"minutes": 0}, "must be at least 1"),
        ("basics", {"title": "a\x07b"}, "control character"),
        ("show", {"link": "example.org"}, "must start with https://"),
        ("show", {"image": SimpleUploadedFile("a.png", b"<svg/>")}, "PNG or JPEG"),
        ("show", {"video_stored": "../secret-key"}, "Upload it again"),
        ("conditions", {"condition-1-DELETE": "on"}, "condition 'Blamed' has responses"),
        ("conditions", {"condition-TOTAL_FORMS": "x"}, "Nothing was saved"),
        ("groups", {"group-0-DELETE": "on"}, "group 'Staff' has responses"),
        ("groups", {"group-1-DELETE": "on"}, "'Praised' is for the stakeholder group 'Public'"),
        ("ask", {}, "needs an instrument or questions"),
        ("show", {}, "shows nothing"),
        ("size", {"condition-0-weight": 0}, "greater than or equal to 1"),
        ("recruitment", {"recruitment-platform": "prolific"}, "completion code"),
        ("retest", {"retest-time_zone": "London"}, "such as Europe/London"),
    ],
)
def test_a_faulty_edit_names_its_cause_and_changes_nothing(owner_client, team, name, changes, cause):
    conditions = [{"name": "Praised", "group": "Public"}, {"name": "Blamed"}]
    study = make_study(team, groups=["Staff", "Public"], conditions=conditions)
    add_responses(study, 1, condition="Blamed", group="Staff")
    before = definition(study)
    assert cause in (section if name in SECTIONS else step)(owner_client, study, name).send(changes).faults
    assert definition(study) == before


def test_a_save_does_not_undo_an_opening_or_another_section(owner_client, team):
    study = make_study(team, opened=False)
    basics, conditions = section(owner_client, study, "basics"), section(owner_client, study, "conditions")
    section(owner_client, study, "size").send({"allocation-cap": 30, "condition-0-cap": 7})
    lifecycle.open_study(study, "test")
    assert not basics.send({"title": "Later"})
    assert not conditions.send({"condition-0-domain": "Loans"})
    saved = definition(study)
    assert (study.state, saved.title, saved.allocation.cap, saved.conditions[0].cap) == ("open", "Later", 30, 7)


def test_the_second_of_two_edits_is_warned_and_then_keeps_both(owner_client, study):
    late = section(owner_client, study, "basics")
    section(owner_client, study, "basics").send({"consent": "Theirs."})
    warned = late.send({"title": "Mine"})
    assert "Theirs." in warned.faults and definition(study).title != "Mine"
    assert not warned.send()
    assert (definition(study).consent, definition(study).title) == ("Theirs.", "Mine")


def test_two_edits_of_one_list_keep_both(owner_client, study):
    late = section(owner_client, study, "conditions")
    section(owner_client, study, "conditions").add("condition", name="Third").send({"condition-0-domain": "Loans"})
    assert not late.send({"condition-1-domain": "Health"}).send()
    assert [each.domain for each in definition(study).conditions] == ["Loans", "Health", ""]


def test_a_value_whose_row_has_gone_is_shown_and_lands_in_no_other(owner_client, study):
    late = section(owner_client, study, "conditions").add("condition", name="Third")
    section(owner_client, study, "conditions").send({"condition-0-DELETE": "on"})
    warned = late.send({"condition-0-domain": "Health"})
    assert {"Health", "Third"} <= {each.text.strip() for each in warned.page.select("textarea[readonly]")}
    assert not warned.send()
    assert [(each.name, each.domain) for each in definition(study).conditions] == [("Blamed", "")]


def test_a_repeated_post_adds_one_row(owner_client, study):
    form = section(owner_client, study, "screening").add("screening_question", text="Age", kind="number")
    form.send(), form.send()
    assert len(definition(study).screening) == 1
    form = step(owner_client, study, "show")
    assert not form.send({"text": "More."})
    assert not form.send({"text": "More."})
    assert [each.text for each in definition(study).stimuli].count("More.") == 1
    assert "the steps have changed" in form.send({"text": "Other."}).faults
    assert len(definition(study).stimuli) == 3


def test_steps_can_be_moved_and_a_second_click_moves_nothing(owner_client, team):
    study = make_study(team, conditions=[], questionnaires=["xeq", "sus", "scs"])
    page = outline(owner_client, study)
    press(owner_client, study, 2, "up", page)
    assert "done once" in press(owner_client, study, 2, "up", page).text
    assert "The steps had changed" in press(owner_client, study, 1, "up", page).text
    assert list(definition(study).instruments) == ["xeq", "scs", "sus"]


def test_the_last_questionnaire_of_an_open_study_stays(owner_client, study):
    assert "needs a questionnaire" in press(owner_client, study, 2, "remove").text
    assert list(definition(study).instruments) == ["xeq"]


def test_an_old_tab_finds_its_step_after_a_move_and_never_overwrites_another(owner_client, study):
    moved, changed = step(owner_client, study, 0), step(owner_client, study, 1)
    press(owner_client, study, 0, "down")
    step(owner_client, study, 0).send({"text": "Theirs."})
    assert not moved.send({"text": "Mine."})
    warned = changed.send({"text": "Late."})
    assert ("the steps have changed" in warned.faults, warned.values["text"]) == (True, ["Late."])
    assert [stimulus.text for stimulus in definition(study).stimuli] == ["Theirs.", "Mine."]


def test_choices_and_rows_are_those_of_this_study_and_team(owner_client, owner, study):
    elsewhere = make_team("Elsewhere")
    elsewhere.memberships.create(user=owner)
    own = {"name": "Hidden", "scale": {1: "No", 2: "Yes"}, "items": [{"id": "h", "text": "?"}]}
    system = {"name": "Hidden", "version": "1"}
    other = make_study(elsewhere, title="Hidden", groups=["Hidden"], questionnaires=[own], system=system)
    assert not any("Hidden" in str(form.page) for form in every_form(owner_client, study))
    for name, changes in [
        ("basics", {"system": other.system_version_id}),
        ("conditions", {"condition-0-group": "Hidden"}),
        ("ask", {"instrument": elsewhere.instruments.get().pk}),
        ("recruitment", {"excludes": [other.slug]}),
    ]:
        assert "valid choice" in (section if name in SECTIONS else step)(owner_client, study, name).send(changes).faults
    before = definition(other)
    stolen = {"condition-0-row": "Hidden", "condition-0-name": "Stolen"}
    section(owner_client, study, "conditions").send(stolen)
    assert definition(other) == before


def test_translations_keep_other_languages_and_can_be_removed(owner_client, team):
    study = make_study(team, translations={"de": {"title": "Kredite"}, "fr": {"title": "Prêts"}})
    address = reverse("admin:translations", args=[study.pk])
    german = Form(owner_client, address + "?language=de")
    owner_client.post(address + "?language=fr", {"action": "remove"})
    german.send({german.page.select("textarea")[1]["name"]: "Einwilligung"})
    assert definition(study).translations == {"de": {"title": "Kredite", "consent": "Einwilligung"}}
    assert "such as de" in owner_client.get(address + "?language=Klingon").text


def test_every_key_survives_a_save_of_every_section(owner_client, team):
    make_study(team, slug="earlier")
    data = read_yaml(EXPECTED)
    data["groups"].append({"name": "Retired", "offered": False})
    data["conditions"].append({"name": "Old", "offered": False, "stimulus": {"text": "    code\n\nEnd.  \n"}})
    data["screening"].append({"id": "height", "text": "Height", "kind": "number", "minimum": 0, "maximum": 1e-05})
    data["questionnaires"][0]["checks"].append({"id": "mars", "text": "I swim on Mars."})
    data["questionnaires"][0]["questions"] = [
        {"id": "pet", "text": "Pet", "options": ["A,  b", "0"], "group": "Retired"}
    ]
    data["questionnaires"].insert(0, {"instrument": "xeq", "review": True})
    data["recruitment"] |= {"platform": "other", "id_parameter": "who", "codes": {"complete": "0", "retest": "R"}}
    data["rules"] |= {"speed_share": 0.25, "opposite_pairs_limit": 0}
    data["retest"] |= {"reminder_days": 0, "time_zone": "Asia/Tokyo"}
    data["analysis"] = {"compare": "pet", "contrast": ["0", "A,  b"], "seed": 0, "signed_rank": True}
    study = lifecycle.create(team, files.parse_study(data, team), "test")
    lifecycle.open_study(study, "test")
    before, edition = definition(study), study.edition
    assert before == files.parse_study(data, team)
    assert [form.faults for form in every_form(owner_client, study) if form.send()] == []
    assert (definition(study), study.edition) == (before, edition)
