"""One person's record."""

from bs4 import BeautifulSoup
from django.urls import reverse

from surveys.fieldwork.withdrawal import erase
from surveys.models.interaction import Event
from tests.factories import add_responses, make_study
from tests.surveys.fieldwork.cases import case_on, load, loans
from tests.visitor import arrive

SCALE = {
    "name": "Ease",
    "scale": {1: "No", 5: "Yes"},
    "items": [{"id": "a", "text": "A"}, {"id": "b", "text": "B", "reverse": True}],
}


def text(client, response):
    page = client.get(reverse("admin:response", args=[response.study_id, response.pk]))
    return " ".join(BeautifulSoup(page.content, "html.parser").get_text(" ").split())


def test_it_shows_the_arm_the_scores_and_the_decisions_until_they_are_erased(owner_client, tmp_path):
    steps = [{"trials": {"cases": "cases.csv", "count": 4}}, {"ask": {"instrument": SCALE}}]
    variables = {"model": ["weak", "strong"], "tone": {"levels": ["warm", "cold"], "within": True}}
    study = load(tmp_path, loans(), variables=variables, steps=[{"repeat": "tone", "steps": steps}])
    visitor = arrive(study).agree()
    for answers in ({"a": 5, "b": 2}, {"a": 1, "b": 4}):
        for _ in range(4):
            visitor.post(decision="Refuse" if case_on(visitor) == "c4" else "Lend")
        visitor.post(**answers)
    response = study.responses.get()
    first, second = (block.levels["tone"] for block in response.all_blocks())
    page = text(owner_client, response)
    assert f"Model {response.condition.name} Tone {first} → {second}" in page
    assert f"Ease {first} 4.50 1 to 5 Ease {second} 1.50" in page
    assert "Right: 7 of 8. Agreed with the advice: 7 of 8. Followed wrong advice: 1 of 2." in page
    erase(response.participant, "test")
    assert not [word for word in ("Ease", "Decisions", "→") if word in text(owner_client, response)]


def test_it_shows_the_task(team, owner_client):
    study = make_study(team, conditions=[{"name": "Live", "stimulus": {"link": "https://example.org", "track": True}}])
    [response] = add_responses(study, 1, condition="Live")
    Event.objects.bulk_create(Event(response=response, type=kind) for kind in ("query", "query", "view"))
    assert "Queries 2 Documents viewed 1" in text(owner_client, response)
