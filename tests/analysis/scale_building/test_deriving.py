from datetime import timedelta
from unittest import mock

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from analysis.runs import runs
from analysis.scale_building import computing, work
from analysis.scale_building.deriving import DerivationSettings
from surveys.fieldwork import withdrawal
from surveys.fieldwork.recording import Entry, record
from surveys.models import Response
from surveys.studies import library
from tests.analysis.scale_building.pools import BAD, GOOD, IDS, pool_study
from tests.factories import make_study
from tests.worker import do_one_job


def derivation(study):
    return study.developments.get().source.scales[0].results.derivation


def test_a_new_study_runs_on_the_instrument_that_was_derived(team, open_tab):
    study = pool_study(team)
    tab = open_tab(study, "derive").do("derive")
    assert sorted(each.item for each in derivation(study).dropped) == BAD
    for shown in ("40 of 52 items kept, on 2 factors", "200 people", "other 259", "Models compared on the held-out"):
        assert shown in tab.text
    tab.do("publish", name="Clarity scale", factor0="Reasons", factor1="Trust").do("publish", name="Clarity scale")
    scale = team.instruments.get(name="Clarity scale", version=1).definition
    assert {frozenset(item.id for item in items) for items in scale.factors.values()} == {
        frozenset(GOOD[:20]),
        frozenset(GOOD[20:]),
    }
    assert set(scale.factors) == set(scale.scoring.factor_weights) == {"Reasons", "Trust"}
    assert all(0.68 < item.weight < 0.88 for item in scale.items)
    assert "459 simulated responses" in scale.note

    next_study = make_study(team, questionnaires=["Clarity scale"])
    for point in (1, 7, 7, 4):
        person = Client()
        link = person.post(f"/s/{next_study.slug}/", {"consent": "yes"})["Location"]
        person.post(link)
        person.post(link, dict.fromkeys(GOOD, point))
    scores = runs.summary_up_to_date(next_study).results["instruments"]["Clarity scale"]["scores"]
    assert scores["overall"]["mean"] == pytest.approx((0 + 1 + 1 + 0.5) / 4)


def test_the_researcher_overrules_the_log_and_publishes_only_what_they_saw(team, open_tab):
    study = pool_study(team)
    tab = open_tab(study, "derive").do("derive")
    seen = tab.fields()["shown"]
    assert "Widespread" in tab.text
    assert "Choose one" in tab.do("derive", item2="keep", pair0="on").text
    tab.do("derive", item2="", item51="keep", item9="drop")
    assert set(IDS) - set(derivation(study).instrument.item_ids) == {*BAD, "q3", "q10"} - {"q52"}
    assert "derived again since" in tab.do("publish", shown=seen).text
    assert team.instruments.count() == 1
    tab.do("publish")
    assert "q52" in library.find(team, "pool-derived").definition.item_ids
    record(study, [Entry(dict.fromkeys(IDS, 4))], Response.Source.API)
    assert "have changed since" in tab.load().text


def test_too_few_people_get_a_reason_and_nothing_to_publish(team, open_tab):
    tab = open_tab(pool_study(team, people=30), "derive").do("derive")
    assert "No scale was derived. 13 of the 30 people" in tab.text
    tab.do("publish", name="Forced", shown=1)
    assert team.instruments.count() == 1


def test_work_that_a_dead_worker_held_is_taken_up_and_finally_given_up(team):
    study = pool_study(team, people=5)
    work.request(study, "derivation", "pool")
    with time_machine.travel(timezone.now()) as clock, mock.patch.object(computing, "compute", side_effect=SystemExit):
        for _ in range(3):
            with pytest.raises(SystemExit):
                do_one_job("scale building")
            do_one_job("scale building")
            clock.shift(timedelta(minutes=3))
        do_one_job("scale building")
    assert "stopped each time" in study.developments.get().failure


def test_results_are_never_shown_for_settings_that_changed_meanwhile(team):
    study, compute = pool_study(team, people=5), computing.compute
    work.request(study, "derivation", "pool")

    def interrupted(development):
        work.request(study, "derivation", "pool", DerivationSettings(seed=2))
        return compute(development)

    with mock.patch.object(computing, "compute", interrupted):
        do_one_job("scale building")
    assert not study.developments.get().ready
    do_one_job("scale building")
    assert study.developments.get().source.scales[0].results.plan.seed == 2


def test_publishing_takes_in_what_is_on_the_screen_and_only_data_that_still_count(team, open_tab):
    study = pool_study(team)
    tab = open_tab(study, "derive").do("derive")
    assert "Derive again, then publish" in tab.do("publish", item9="drop", factor0="Reasons", name="Mine").text
    tab.do("derive", factor1="Trust")
    assert (tab.fields()["name"], {tab.fields()[f"factor{n}"] for n in (0, 1)}) == ("Mine", {"Reasons", "Trust"})
    record(study, [Entry(dict.fromkeys(IDS, 4))], Response.Source.API)
    tab.do("publish", factor0="Renamed")
    assert "q10" not in library.find(team, "Mine").definition.item_ids and tab.fields()["factor0"] == "Renamed"
    withdrawal.erase(study.responses.filter(included=True).earliest("pk").participant, "test")
    assert "no longer count" in tab.do("publish", name="Later").text
    assert not library.versions(team, "Later")
