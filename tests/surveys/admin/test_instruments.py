import pytest
from django.urls import reverse

from surveys.instruments import catalogue, schema
from surveys.models import Role
from surveys.studies import library, storage
from tests.factories import edit_study, make_member, make_study, make_team
from tests.researcher import Form

NEW = "/admin/instruments/new/"


def editor(client, row, query=""):
    return Form(client, reverse("admin:edit_instrument", args=[row.pk]) + query)


def own_copy(team, name):
    return library.save(team, catalogue.builtin(name).model_copy(update={"name": "Mine", "wider": None}))


def test_an_instrument_is_made_by_form(owner_client, team):
    typed = {"name": "My scale", "scale": "0 = Never\r\n3: Often", "statements": "I knew.\r\n\r\nI felt lost."}
    assert not Form(owner_client, NEW).send(typed)
    assert library.find(team, "my scale").data == {
        "name": "My scale",
        "scale": {"0": "Never", "3": "Often"},
        "items": [{"id": "my_scale_1", "text": "I knew."}, {"id": "my_scale_2", "text": "I felt lost."}],
    }


@pytest.mark.parametrize("name", ["sse", "rtlx-100", "sus"])
@pytest.mark.parametrize("query", ["", "?yaml=1"])
def test_an_untouched_editor_makes_no_version(owner_client, team, name, query):
    assert not editor(owner_client, own_copy(team, name), query).send()
    assert team.instruments.count() == 1


def test_an_edit_is_a_new_version_that_keeps_what_the_form_does_not_show(owner_client, team):
    first = own_copy(team, "sse")
    study = make_study(team, questionnaires=["Mine"])
    assert not editor(owner_client, first).send({"form-0-DELETE": "on", "form-1-text": "Reworded.", "name": "MINE"})
    second = library.find(team, "Mine")
    item = second.definition.items[0]
    assert (second.version, item.id, item.text, item.weight, item.reverse) == (2, "sse_2", "Reworded.", 0.938, True)
    assert second.definition.scoring == first.definition.scoring
    assert storage.definition_of(study).instruments == {"Mine": first.definition}
    download = owner_client.get(reverse("admin:instrument_file", args=[second.pk]))
    assert schema.Instrument.from_yaml(download.content) == second.definition


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": "XEQ"}, "name of a built-in"),
        ({"name": "mine"}, "has an instrument called 'Mine'"),
        ({"scale": "1 = No\r\n1 = Yes"}, "given twice"),
        ({"scale": "0 Never\r\n1 Often"}, "Start every line"),
        ({"statements": ""}, "at least one item"),
    ],
)
def test_a_faulty_instrument_names_its_cause(owner_client, team, changes, cause):
    own_copy(team, "sus")
    assert cause in Form(owner_client, NEW).send({"name": "New", "statements": "I knew."} | changes).faults
    assert team.instruments.count() == 1


def test_instruments_stay_in_their_team(client, team):
    own, foreign = own_copy(team, "sus"), own_copy(make_team("Elsewhere"), "sse")
    client.force_login(make_member(team, Role.VIEWER))
    listed = client.get("/admin/instruments/").text
    assert "Lending" in listed and "Elsewhere" not in listed and "CC BY-NC-SA" in listed
    assert "unnecessarily complex" in client.get(reverse("admin:instrument", args=[own.pk])).text
    refused = [("instrument", foreign), ("instrument_file", foreign), ("edit_instrument", own)]
    assert {client.get(reverse(f"admin:{name}", args=[row.pk])).status_code for name, row in refused} == {404}


def test_a_removed_item_takes_its_pairs_along_and_its_id_is_not_given_out_again(owner_client, team):
    items = [{"id": f"mine_{n}", "text": "?"} for n in (1, 2)]
    data = {"name": "Mine", "scale": {0: "No", 1: "Yes"}, "items": items, "similar_pairs": [["mine_1", "mine_2"]]}
    editor(owner_client, library.save(team, schema.Instrument.parse(data))).send({"form-1-DELETE": "on"})
    editor(owner_client, library.find(team, "Mine")).send({"statements": "New."})
    assert library.find(team, "Mine").definition.item_ids == ("mine_1", "mine_3")


def test_what_is_reworded_or_removed_loses_its_translations(owner_client, team):
    german = {"instructions": "Bitte.", "scale": {1: "Nein", 5: "Ja"}, "items": {"a": "Eins", "b": "Zwei", "c": "Drei"}}
    items = [{"id": key, "text": f"Statement {key}."} for key in "abc"]
    data = {"name": "Mine", "instructions": "Please.", "scale": {1: "No", 5: "Yes"}, "items": items}
    first = library.save(team, schema.Instrument.parse(data | {"translations": {"de": german}}))
    assert not editor(owner_client, first).send() and team.instruments.count() == 1
    changes = {"form-0-DELETE": "on", "form-1-text": "The opposite.", "scale": "1 = No\r\n7 = Yes"}
    assert not editor(owner_client, first).send(changes)
    left = library.find(team, "Mine").definition.translations["de"]
    assert left.to_data() == {"instructions": "Bitte.", "items": {"c": "Drei"}}


def test_two_people_editing_an_instrument_keep_both_changes(owner_client, team):
    first = own_copy(team, "sus")
    mine, theirs = editor(owner_client, first), editor(owner_client, first)
    assert not theirs.send({"form-0-text": "Theirs.", "form-2-DELETE": "on", "statements": "Their new one."})
    mine = mine.send({"form-1-text": "Mine.", "statements": "My new one."})
    assert "someone has saved version 2" in mine.faults and team.instruments.count() == 2
    assert not mine.send()
    untouched = [item.text for item in first.definition.items[3:]]
    texts = [item.text for item in library.find(team, "Mine").definition.items]
    assert texts == ["Theirs.", "Mine.", *untouched, "My new one.", "Their new one."]


def test_a_renamed_instrument_stays_one_and_its_studies_stay_as_they_are(owner_client, team):
    first = own_copy(team, "sus")
    study = make_study(team, questionnaires=["Mine"])
    assert not editor(owner_client, first).send({"name": "Ours"})
    edit_study(study, title="Edited since")
    assert list(team.instruments.values_list("name", "version")) == [("Ours", 2), ("Ours", 1)]
    assert list(storage.definition_of(study).instruments) == ["Mine"] and library.find(team, "mine") == first
    assert not editor(owner_client, library.find(team, "Ours")).send({"name": "Another", "copy": "yes"})
    assert [row.name for row in library.newest(team) if row.team] == ["Another", "Ours"]


def test_a_new_instrument_has_factors_in_one_spelling_and_reversed_items(owner_client, team):
    form = Form(owner_client, NEW).add("form", text="I trust it.", factor="Trust")
    assert not form.add("form", text="I doubt it.", factor="trust", reverse="on").send({"name": "Mine"})
    assert library.find(team, "Mine").data["items"] == [
        {"id": "mine_1", "text": "I trust it.", "factor": "Trust"},
        {"id": "mine_2", "text": "I doubt it.", "factor": "Trust", "reverse": True},
    ]
    text = "{name: B, scale: {1: No, 2: Yes}, items: [{id: a, text: a, factor: Use}, {id: b, text: b, factor: use}]}"
    assert "another case" in Form(owner_client, NEW + "?yaml=1").send({"text": text}).faults


def test_no_two_instruments_are_given_the_same_id(owner_client, team):
    names = ["信任", "满意", "信任 2", "满意 2", "👍", "👎"]
    for name in names:
        assert not Form(owner_client, NEW).send({"name": name, "statements": "One."})
    ids = [library.find(team, name).definition.item_ids[0] for name in names]
    assert ids[:2] == ["信任_1", "满意_1"] and len(set(ids)) == len(names)


def test_only_an_instrument_that_no_study_asks_can_be_deleted(owner_client, team):
    first = own_copy(team, "sus")
    study, address = make_study(team, questionnaires=["Mine"]), reverse("admin:delete_instrument", args=[first.pk])
    editor(owner_client, first).send({"name": "Ours"})
    assert "asks this instrument" in owner_client.post(address, {"versions": 2}, follow=True).text
    edit_study(study, questionnaires=["xeq"])
    assert "saved a new version" in owner_client.post(address, {"versions": 1}, follow=True).text
    owner_client.post(address, {"versions": 2})
    assert not team.instruments.exists()
