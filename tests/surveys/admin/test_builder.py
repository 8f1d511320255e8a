import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from surveys.models import AuditEntry
from tests.factories import make_study
from tests.researcher import Form, outline, press, section, step
from tests.surveys.admin.test_design import definition, picture
from tests.visitor import arrive, complete

CROSSED = {"accuracy": ["high", "low"], "explanation": ["none", "why"]}
WITHIN = {"style": {"levels": ["plain", "rich", "bare"], "within": True}}
AGE = {"ask": {"questions": [{"id": "age", "text": "Age", "kind": "number"}]}}


def draft(team, *steps, **keys):
    keys = {"conditions": [], "questionnaires": [], "opened": False} | keys
    return make_study(team, steps=[*steps] or [{"ask": "sus"}], **keys)


def shown(text, **when):
    return {"show": {"text": text}, "when": when}


def texts(study):
    def text(each):
        return [*map(text, each.steps)] if each.repeat else each.show.text if each.show else each.ask.answer_ids[0]

    return [*map(text, definition(study).steps)]


def names(study):
    return [condition.name for condition in definition(study).conditions]


def test_variables_cross_and_a_left_out_cell_and_a_control_outlast_later_edits(owner_client, team):
    study = draft(team)
    form = section(owner_client, study, "variables").add("variable", name="accuracy", levels="high\r\nlow")
    assert not form.add("variable", name="explanation", levels="none\r\nwhy").send()
    assert names(study) == ["high, none", "high, why", "low, none", "low, why"]

    form = section(owner_client, study, "conditions").add("condition", name="alone")
    assert not form.send({"condition-2-DELETE": "on", "condition-1-polarity": "positive"})
    step(owner_client, study, "show").send({"text": "Why.", "level_3": "why", "condition": "high, why"})
    kept = study.conditions.get(name="high, why").pk
    changes = {"variable-1-name": "reason", "variable-1-levels": "none\r\nbecause\r\nwhat-if"}
    assert not section(owner_client, study, "variables").send(changes)
    assert names(study) == ["high, none", "high, because", "high, what-if", "low, because", "low, what-if", "alone"]
    made = definition(study)
    assert made.steps[0].to_data()["when"] == {"condition": ["high, because"], "reason": ["because"]}
    assert (made.conditions[1].polarity, study.conditions.get(name="high, because").pk) == ("positive", kept)


def test_a_step_for_one_condition_follows_it_when_a_variable_comes_and_goes(owner_client, team):
    study = draft(team, shown("A", condition="high"), variables={"accuracy": ["high", "low"]})
    assert not section(owner_client, study, "variables").add("variable", name="tone", levels="warm\r\ncold").send()
    assert definition(study).steps[0].when["condition"].options == ("high, warm", "high, cold")
    assert not section(owner_client, study, "variables").send({"variable-1-DELETE": "on"})
    assert (names(study), definition(study).steps[0].when["condition"].options) == (["high", "low"], ("high",))


def test_a_within_person_variable_brings_a_repeat_and_leaves_its_steps_behind(owner_client, team):
    study = draft(team, shown("A"), shown("B"))
    section(owner_client, study, "variables").add("variable", name="style", levels="a\r\nb", within="on").send()
    press(owner_client, study, 1, "in_below")
    assert texts(study) == ["A", ["B"]]
    assert not section(owner_client, study, "variables").send({"variable-0-DELETE": "on"})
    assert texts(study) == ["A", "B"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"variable-0-levels": "high"}, "at least two levels"),
        ({"variable-0-levels": "\n".join(map(str, range(26)))}, "cross to 52 conditions"),
        ({"variable-0-name": "explanation"}, "named twice"),
        ({"variable-0-name": "other"}, "People have taken part"),
        ({"variable-0-levels": "low\nnew\nnewer\nhigh", "variable-1-DELETE": "on"}, "Nothing was saved"),
    ],
)
def test_a_faulty_variable_changes_nothing(owner_client, team, changes, cause):
    study = draft(team, variables=CROSSED, opened=True)
    complete(study)
    before = definition(study)
    assert cause in section(owner_client, study, "variables").send(changes).faults
    assert definition(study) == before


def test_steps_go_in_and_out_of_a_repeat_and_are_added_at_a_place(owner_client, team):
    study = draft(team, shown("A"), {"repeat": "style", "steps": [shown("B")]}, shown("C"), variables=WITHIN)
    press(owner_client, study, 3, "in_above")
    assert texts(study) == ["A", ["B", "C"]]
    after = BeautifulSoup(press(owner_client, study, 2, "out_above").content, "html.parser")
    assert (texts(study), after.select_one(".cm-step[aria-current] .cm-soft").text) == (["A", "B", ["C"]], "B")
    Form(owner_client, after.find_all("a", string="Add stimulus above")[-1]["href"]).send({"text": "D"})
    Form(owner_client, outline(owner_client, study).select_one("[aria-label='Add stimulus']")["href"]).send(
        {"text": "E"}
    )
    assert texts(study) == ["A", "B", ["D", "C"], "E"]


def test_a_copy_asks_an_instrument_on_another_occasion_and_questions_under_new_ids(owner_client, team):
    study = draft(team, AGE, {"ask": "sus"})
    for place in (1, 2, 0):
        press(owner_client, study, place, "copy")
    assert texts(study) == ["age", "age_2", "sus_1", "sus_1", "sus_1"]
    assert [each.occasion for each in definition(study).steps] == [None, None, "before", "after", "time 3"]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, ["4 arms 4 conditions", "No cap Every 4 people fill the arms evenly"]),
        ({"allocation": {"cap": 120}}, ["4 arms 4 conditions", "120 people 30 in each arm"]),
        (
            {"variables": CROSSED | WITHIN, "allocation": {"cap": 100}},
            ["24 arms 4 conditions × 6 orders", "100 people 120 would fill the arms evenly"],
        ),
    ],
)
def test_the_outline_counts_arms_people_and_minutes(owner_client, team, keys, expected):
    # 1,150 words are five minutes of reading.
    steps = [shown("word " * 1150, explanation="why"), shown("word " * 230)]
    steps += [{"repeat": "style", "steps": [shown("Hello")]}] * ("variables" in keys)
    study = draft(team, *steps, **{"variables": CROSSED} | keys)
    figures = [figure.text for figure in outline(owner_client, study).select(".cm-figure")]
    assert figures[:2] == expected
    assert figures[2].startswith("About 1 to 6 minutes")


def page_in(response):
    pane = BeautifulSoup(response.content, "html.parser")
    return pane, BeautifulSoup(pane.iframe["srcdoc"], "html.parser") if pane.iframe else None


def test_the_preview_offers_the_arms_that_meet_a_step_and_serves_its_own_image(owner_client, team):
    inner = [shown("Plain", style="plain"), shown("Rich", style="rich", accuracy="low")]
    study = draft(team, {"repeat": "style", "steps": inner}, variables={"accuracy": ["high", "low"], **WITHIN})
    step(owner_client, study, 2).send({"image": picture(), "image_description": "Bars"})
    row, address = outline(owner_client, study).select(".cm-step:has(form)")[2], reverse("admin:steps", args=[study.pk])
    assert row.img["src"].startswith("data:image/webp")
    pane, _ = page_in(owner_client.get(address, {"step": row["data-step"], "pane": 1}))
    arms = pane.select("#preview-arm option")
    assert [arm.text for arm in arms] == [f"low · order {n}" for n in range(1, 7)]
    for arm in arms:
        _, page = page_in(owner_client.get(address, {"step": row["data-step"], "pane": 1, "arm": arm["value"]}))
        assert ("Rich" in page.text, owner_client.get(page.img["src"]).status_code) == (True, 200)


def test_the_preview_of_a_form_shows_what_is_typed_and_stores_nothing(owner_client, team):
    study = draft(team, shown("Old"))
    form, before = step(owner_client, study, 0), (definition(study), study.revision_id, AuditEntry.objects.count())
    typed = {name: value for name, value in form.values.items() if name != "_stamp"}
    _, page = page_in(owner_client.post(form.address + "?pane=1", typed | {"text": "**New**"}))
    assert page.strong.text == "New"
    pane, page = page_in(owner_client.post(form.address + "?pane=1", typed | {"text": ""}))
    assert (page, "shows nothing" in pane.text) == (None, True)
    assert (definition(study), study.revisions.get().pk, AuditEntry.objects.count()) == before


def test_the_team_sees_the_internal_name_and_participants_do_not(owner_client, team):
    study = make_study(team, questionnaires=["xeq", "sus"])
    revision = study.revision_id
    assert not section(owner_client, study, "basics").send({"internal_name": "Deception arm", "primary": "sus"})
    assert (definition(study).primary, study.revision_id) == ("sus", revision)
    assert "Deception arm</a>" in owner_client.get("/admin/?q=decep").text
    assert "Deception" not in "".join(arrive(study).agree().finish().seen)
