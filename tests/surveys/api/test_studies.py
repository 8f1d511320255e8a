from surveys.api.views.studies import INSTRUMENT_EXAMPLE, STUDY_EXAMPLE
from surveys.models import AuditEntry, Study
from tests.factories import add_responses, make_study, make_team
from tests.program import refusal


def test_a_study_is_created_opened_and_closed_under_the_tokens_name(program, client):
    created = program.post("studies/", STUDY_EXAMPLE)
    assert (created.status_code, created.json()["state"], created.json()["definition"]) == (201, "draft", STUDY_EXAMPLE)
    assert program.get(created["Location"]).json() == created.json()
    assert program.post("studies/loan-assistant/open/").json()["state"] == "open"
    assert b"We store your answers" in client.get("/s/loan-assistant/").content
    assert program.post("studies/loan-assistant/close/").json()["state"] == "closed"
    log = AuditEntry.objects.exclude(study=None).order_by("pk")
    assert [entry.what for entry in log] == ["Created the study.", "Opened the study.", "Closed the study."]
    assert {entry.who for entry in log} == {f"{program.maker.email}, by API token '{program.name}'"}


def test_a_study_file_is_taken_as_it_is(program):
    text = "slug: a\ntitle: No\nquestionnaires: [sus]\nrecruitment: {codes: {complete: 0123456}}"
    definition = program.post("studies/", text, content_type="application/yaml").json()["definition"]
    assert (definition["title"], definition["recruitment"]) == ("No", {"codes": {"complete": "0123456"}})


def test_a_refusal_keeps_its_words_and_changes_nothing(program):
    program.post("studies/", STUDY_EXAMPLE | {"consent": ""})
    opening, twin = program.post("studies/loan-assistant/open/"), program.post("studies/", STUDY_EXAMPLE)
    assert refusal(opening) == refusal(twin) == (422, "refused")
    assert opening.json()["error"]["message"] == "The study needs a consent text."
    assert Study.objects.get().state == "draft"


def test_a_definition_cannot_name_what_is_not_the_teams(program):
    theirs = make_study(make_team("Elsewhere"), questionnaires=[INSTRUMENT_EXAMPLE])
    picture = [{"name": "A", "stimulus": {"image": "stimuli/theirs.png", "image_description": "A chart"}}]
    for change in ({"excludes": [theirs.slug]}, {"questionnaires": ["My scale"]}, {"conditions": picture}):
        assert refusal(program.post("studies/", STUDY_EXAMPLE | change)) == (422, "refused")
    assert Study.objects.count() == 1


def test_an_instrument_is_saved_in_versions_and_can_be_asked(program):
    first = program.post("instruments/", INSTRUMENT_EXAMPLE).json()
    assert program.post("instruments/", INSTRUMENT_EXAMPLE).json() == first
    program.post("instruments/", INSTRUMENT_EXAMPLE | {"instructions": "Think of today."})
    rows = {(row["name"], row["version"], row["built_in"]) for row in program.get("instruments/").json()["results"]}
    assert {("xeq", 1, True), ("My scale", 1, False), ("My scale", 2, False)} <= rows
    (asked,) = program.post("studies/", STUDY_EXAMPLE | {"questionnaires": ["my scale"]}).json()["instruments"]
    definition = program.get(f"instruments/{asked['id']}/").json()["definition"]
    assert (definition["instructions"], definition["items"]) == ("Think of today.", INSTRUMENT_EXAMPLE["items"])


def test_progress_is_counted_by_condition(study, program):
    add_responses(study, 3, condition="Praised")
    counts = program.get(f"studies/{study.slug}/progress/").json()
    assert [each["analysed"] for each in (counts["total"], *counts["conditions"].values())] == [3, 3, 0]
