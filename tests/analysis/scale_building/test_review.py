import io
from datetime import timedelta

import pypdf
import pytest
import time_machine
from django.utils import timezone

from analysis.scale_building import review, work
from surveys.fieldwork import withdrawal
from surveys.fieldwork.recording import Entry, record
from surveys.instruments.schema import Instrument
from surveys.models import Response, Role
from surveys.studies import library, templates
from tests.factories import edit_study, make_member, make_team

# The XEQ paper's 18 items, by how many of its 13 experts found them relevant, and 14 that fall short.
AGREEING = [13] * 4 + [12] * 5 + [11] * 5 + [10] * 4 + [6] * 14


@pytest.fixture
def study(team):
    study = templates.create_from("xeq-expert-review", team, "test")
    entries = []
    for expert in range(13):
        answers = {f"bank_{n}_relevance": 4 if expert < count else 3 for n, count in enumerate(AGREEING, 1)}
        answers |= {f"bank_{n}_clarity": 2 + 3 * (expert < 10) for n in range(1, 33)}
        entries.append(Entry(answers | ({"bank_2_suggestion": "<i>Say it plainly</i>"} if expert == 0 else {})))
    record(study, entries, Response.Source.API)
    return study


def validity(study):
    return study.developments.get().source.scales[0].results.content_validity


def test_the_papers_figures_appear_at_the_papers_cut_off(study, open_tab):
    tab = open_tab(study, "review")
    assert sum(name.startswith("keep") for name in tab.fields()) == 14
    tab.do("cutoff", cutoff="0.75")
    assert sum(name.startswith("keep") for name in tab.fields()) == 18
    for shown in ("0.8846", "0.2222", "I-CVI 0.77 (10 of 13) CVR 0.54 Clarity 4.31", "<i>Say it plainly</i>"):
        assert shown in tab.text
    pdf = tab.client.get(tab.page.find("a", string="PDF")["href"]).content
    assert "0.8846" in pypdf.PdfReader(io.BytesIO(pdf)).pages[0].extract_text()


def test_decisions_make_one_new_version_and_leave_the_study_alone(study, team, open_tab):
    tab = open_tab(study, "review")
    tab.do("publish", keep0="", keep31="on", text1="It was\r\nclear.", factor1="Learning", factor2="learning")
    tab.do("publish")
    saved = library.find(team, "xeq-item-bank")
    assert saved.version == 2
    assert saved.definition.item_ids == (*(f"bank_{n}" for n in range(2, 15)), "bank_32")
    assert saved.definition.items[0].text == "It was clear."
    assert [item.id for item in saved.definition.factors["Learning"]] == ["bank_2", "bank_3"]
    assert library.holding(study.team, review.pools(study)["xeq-item-bank"]).version == 1


@pytest.mark.parametrize(("changes", "cause"), [({"name": "xeq"}, "built-in"), ({"text0": " "}, "Give the wording")])
def test_a_refusal_keeps_what_was_typed(study, team, open_tab, changes, cause):
    tab = open_tab(study, "review").do("publish", text5="Carefully reworded.", **changes)
    assert cause in tab.text
    assert (tab.fields()["text5"].strip(), team.instruments.count()) == ("Carefully reworded.", 1)


def test_a_withdrawn_expert_leaves_the_figures_and_suggestions_at_once(study, open_tab):
    tab = open_tab(study, "review")
    withdrawal.erase(study.responses.earliest("pk").participant, "test")
    assert study.developments.get().source_data == ""
    assert "12 experts" in tab.load().text
    assert "plainly" not in tab.text


def test_a_new_expert_is_taken_in_and_a_pilot_is_not(study, open_tab):
    open_tab(study, "review")
    for kind in ("real", "pilot"):
        record(study, [Entry({"bank_1_relevance": 1})], Response.Source.API, kind=kind)
    with time_machine.travel(timezone.now() + timedelta(seconds=10)):
        assert "(13 of 14)" in open_tab(study, "review").text


def test_ratings_of_an_earlier_wording_do_not_count_for_the_new_one(study, team):
    data = review.pools(study)["xeq-item-bank"].to_data()
    data["items"][0]["text"] = "Other words."
    edit_study(study, questionnaires=[{"instrument": data, "review": True}])
    record(study, [Entry({"bank_1_relevance": 1, "bank_2_relevance": 1})], Response.Source.API)
    work.review_up_to_date(study)
    assert [(item.agreeing, item.experts) for item in list(validity(study).items.values())[:2]] == [(0, 1), (13, 14)]


def test_a_revision_mentions_nothing_that_went():
    pool = Instrument.parse(
        {
            "name": "pool",
            "scale": {1: "No", 2: "Yes"},
            "items": [{"id": key, "text": key, "factor": key.upper()} for key in "abc"],
            "opposite_pairs": [["a", "b"], ["b", "c"]],
            "scoring": {"factor_weights": {"A": 2, "C": 3}},
            "translations": {"de": {"items": {"a": "ah", "b": "be", "c": "ze"}}},
        }
    )
    revised = review.revised(
        pool, "pool", {"a": review.Decision(text="a", factor="A"), "b": review.Decision(text="new", factor="")}
    )
    assert (revised.opposite_pairs, revised.scoring.factor_weights) == ((("a", "b"),), {"A": 2})
    assert revised.translations["de"].items == {"a": "ah"}


def test_only_the_teams_researchers_get_in(study, team, open_tab, client):
    tab = open_tab(study, "review")
    addresses = [tab.address, tab.page.find("a", string="PDF")["href"], f"/admin/studies/{study.pk}/derive/"]
    for user in (make_member(team, Role.VIEWER), make_member(make_team("Other"))):
        client.force_login(user)
        assert {ask(address).status_code for address in addresses for ask in (client.get, client.post)} == {404}


def test_a_review_without_experts_says_so(team, open_tab):
    assert "No expert has rated" in open_tab(templates.create_from("xeq-expert-review", team, "test"), "review").text


def test_the_cut_off_sets_the_ticks_and_keeps_the_wording_before_and_after_a_save(study, team, open_tab):
    def ticks():
        return sum(name.startswith("keep") for name in tab.fields())

    tab = open_tab(study, "review").do("cutoff", cutoff="0.75", text31="Half done.", name="Mine")
    assert (ticks(), tab.fields()["text31"].strip(), team.instruments.count()) == (18, "Half done.", 1)
    assert "Apply it first" in tab.do("publish", cutoff="0.9").text
    tab.do("publish", cutoff="0.75", keep0="")
    assert ticks() == len(library.find(team, "Mine").definition.items) == 17
    tab.do("cutoff", cutoff="0.9")
    assert (ticks(), tab.fields()["text31"].strip()) == (9, "Half done.")
    assert tab.page.select_one(".cm-page form button").has_attr("disabled"), "Enter presses the first button"
