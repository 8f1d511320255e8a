"""What the admin asks for before a study opens."""

import pytest
from django.core.files.base import ContentFile

from surveys.models import Study
from surveys.refusal import Refusal
from surveys.studies import lifecycle, storage, templates
from tests.factories import edit_study, make_study, set_stimuli
from tests.researcher import section


def test_a_templates_consent_text_gets_a_contact(owner_client, team):
    assert all(templates.lacks_contact(templates._read(name)["consent"]) for name in templates.names())
    study = templates.create_from("xeq-quick", team, "test", translations={"de": {"consent": "Ich stimme zu."}})
    address = f"/admin/studies/{study.pk}/"
    assert "names nobody to contact" in owner_client.post(address, {"action": "open"}, follow=True).text
    owner_client.post(address, {"action": "open", "contact": "lab@example.org"})
    opened = storage.definition_of(Study.objects.get(state="open"))
    assert opened.consent.endswith("contact lab@example.org.")
    assert opened.words("de").long["consent"] == "Ich stimme zu.\n\nlab@example.org"


def test_a_time_limit_allows_the_stated_duration(owner_client, team):
    study = make_study(team, opened=False, minutes=10)
    assert "expected 10 minutes" in section(owner_client, study, "basics").send({"time_limit_minutes": 9}).faults
    edit_study(study, time_limit_minutes=9)
    with pytest.raises(Refusal, match="time limit"):
        lifecycle.open_study(study, "test")
    edit_study(study, time_limit_minutes=10)
    lifecycle.open_study(study, "test")


def test_a_file_with_another_teams_image_makes_a_draft_that_waits_for_it(owner_client, team):
    text = """{slug: theirs, title: Theirs, consent: Agree., questionnaires: [xeq], conditions: [
        {name: A, stimulus: {text: Look., image: stimuli/a.png, image_description: Bars}},
        {name: B, stimulus: {video: stimuli/b.mp4}}]}"""
    page = owner_client.post("/admin/studies/new/file/", {"file": ContentFile(text, "study.yaml")}, follow=True).text
    assert "names 2 files" in page and "Add the image here" in page
    study = team.studies.get()
    assert [(each.files, each.image_description) for each in study.revision.flow.stimuli] == [({}, "Bars"), ({}, "")]
    with pytest.raises(Refusal, match="Add the video here"):
        lifecycle.open_study(study, "test")
    set_stimuli(study, text="Look.")
    lifecycle.open_study(study, "test")


def test_a_study_file_finds_its_system_whatever_the_case(team):
    for name, version in (("Helper", "V1"), ("helper", "v1")):
        make_study(team, system={"name": name, "version": version})
    assert [str(version) for system in team.systems.all() for version in system.versions.all()] == ["Helper V1"]
