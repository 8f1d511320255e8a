from collections import Counter

import pytest
from django.urls import reverse

from surveys.fieldwork import simulation
from surveys.models import Simulation, Study
from surveys.studies import lifecycle, templates
from tests.factories import make_study
from tests.worker import do_jobs

FEELING = {"ask": {"questions": [{"id": "feeling", "text": "How is it?", "kind": "slider"}]}}


def simulate(study, people, abandoning=0, careless=0):
    run = simulation.start(study, "test", people=people, abandoning=abandoning, careless=careless)
    while simulation._simulate(Simulation.objects.get(pk=run.pk), None):
        pass
    return run.study


def test_120_people_of_whom_some_abandon_leave_every_arm_within_one_of_level(team):
    variables = {"accuracy": ["high", "low"], "tone": ["warm", "cold"], "style": {"levels": ["a", "b"], "within": True}}
    steps = [{"repeat": "style", "steps": [FEELING]}]
    study = make_study(team, opened=False, variables=variables, steps=steps, conditions=[], questionnaires=[])
    responses = simulate(study, 120, abandoning=20).responses
    usable = Counter(responses.filter(included=True).values_list("condition", "order"))
    assert len(usable) == 8 and max(usable.values()) - min(usable.values()) <= 1
    assert 10 < responses.filter(status="started", holds_place=False).count() == 120 - usable.total()
    assert (set(responses.values_list("kind", flat=True)), study.responses.count()) == ({"simulated"}, 0)


@pytest.mark.parametrize("name", templates.names())
def test_careful_people_finish_every_template_unflagged_for_speed_or_attention(team, name):
    responses = simulate(templates.create_from(name, team, "test"), 2).responses.all()
    assert [(each.status, each.flags.keys() & {"speed", "attention"}) for each in responses] == [
        ("complete", set())
    ] * 2


def test_they_pass_every_kind_of_gate_and_careless_ones_are_caught(team):
    questions = [
        {"id": "height", "text": "?", "kind": "number", "minimum": 1.231, "maximum": 1.239},
        {"id": "debt", "text": "?", "kind": "number", "maximum": -5},
        {"id": "pets", "text": "?", "kind": "multiple", "options": list("abc"), "accept": ["a", "c"]},
    ]
    task = {"link": "https://example.org/", "track": True, "minimum_events": 3, "minimum_seconds": 900}
    study = make_study(
        team,
        language="de",
        groups=["Staff", "Public"],
        screening=questions[:2],
        quiz=questions[2:],
        conditions=[{"name": "Live", "stimulus": task}],
        questionnaires=[{"instrument": "rtlx-100", "checks": [{"id": "pick", "text": "Pick 0.", "answer": 0}]}],
        allocation={"cap": 4},
        recruitment={"platform": "prolific", "codes": {"complete": "C0DE", "screened_out": "OUT"}},
        opened=False,
    )
    copy = simulate(study, 60, careless=60)
    assert set(copy.responses.values_list("status", "exclusion")) == {("complete", ""), ("complete", "attention")}
    assert copy.responses.filter(included=True).count() == 4
    assert not copy.responses.filter(code="C0DE").exists()


def test_sending_a_person_again_adds_nobody(team):
    study = make_study(team, simulated=True)
    for _ in range(2):
        simulation.send(study, simulation.Crowd(), 0)
    assert study.responses.get().status == "complete"


def test_the_page_leads_to_a_labelled_report_and_a_second_run_replaces_the_first(owner_client, team):
    study = make_study(team, opened=False, questionnaires=["umux-lite"])
    address, asked = reverse("admin:simulate", args=[study.pk]), {"people": 6, "abandoning": 0, "careless": 0}
    owner_client.post(address, asked)
    assert "still running" in owner_client.post(address, asked, follow=True).text
    do_jobs()
    assert "6 gave usable answers" in owner_client.get(address).text
    copy = Study.objects.get(simulated=True)
    assert "No response in this copy is real" in owner_client.get(reverse("admin:results", args=[copy.pk])).text
    assert copy.state == "closed"
    owner_client.post(address, asked | {"people": 2})
    assert Study.objects.get(simulated=True).pk != copy.pk
    lifecycle.delete_study(study, "test")
    assert Simulation.objects.get().original is None


def test_a_study_that_could_not_open_is_refused(owner_client, team):
    study = make_study(team, opened=False, consent="")
    answer = owner_client.post(
        reverse("admin:simulate", args=[study.pk]), {"people": 6, "abandoning": 0, "careless": 0}, follow=True
    )
    assert ("needs a consent text" in answer.text, Study.objects.count()) == (True, 1)
