import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from surveys.models import Role, Study
from surveys.studies import storage
from tests.factories import add_responses, make_member, make_study, make_team
from tests.researcher import Form

NEW = "/admin/studies/new/"


def overview(study):
    return reverse("admin:overview", args=[study.pk])


def test_a_few_inputs_make_a_study_that_opens(owner_client):
    about = {"title": "Loan assistant", "consent": "We store answers.", "groups": "Staff\r\nPublic"}
    conditions = {"condition-0-name": "Clear", "condition-0-text": "Because…", "condition-1-name": "Vague"}
    assert not Form(owner_client, NEW).send(about | conditions)
    study = Study.objects.get()
    assert "shown nothing in the condition Vague" in owner_client.get(overview(study)).text
    page = owner_client.post(overview(study), {"action": "open"}, follow=True).text
    assert 'value="http://127.0.0.1:8000/s/loan-assistant/"' in page
    made = storage.definition_of(study)
    assert [(each.name, each.polarity) for each in made.conditions] == [("Clear", "positive"), ("Vague", "negative")]
    assert ([group.name for group in made.groups], list(made.instruments)) == (["Staff", "Public"], ["xeq"])


def test_a_title_alone_makes_a_draft_that_says_what_it_lacks(owner_client):
    assert not Form(owner_client, NEW).send({"title": "研究", "questionnaires": []})
    study = Study.objects.get()
    page = owner_client.post(overview(study), {"action": "open"}, follow=True).text
    assert "needs a consent text" in page and "needs a questionnaire" in page
    assert (Study.objects.get().state, study.conditions.count()) == ("draft", 0)


def test_a_refused_study_keeps_what_was_typed(owner_client):
    again = Form(owner_client, NEW).send({"title": "Loans", "consent": "Long.", "questionnaires": ["xeq", "xeq-3d"]})
    assert "used twice" in again.faults
    assert (again.values["consent"], Study.objects.count()) == (["Long."], 0)


def test_someone_in_several_teams_chooses_among_those_they_work_in(owner_client, owner):
    second, watched = make_team("Second"), make_team("Watched")
    second.memberships.create(user=owner, role=Role.RESEARCHER)
    watched.memberships.create(user=owner, role=Role.VIEWER)
    page = owner_client.get(NEW).text
    assert "For which team?" in page and "Second" in page and "Watched" not in page
    for team in (watched, second):
        owner_client.post(f"{NEW}template/?team={team.pk}", {"name": "xeq-quick"})
    assert [study.team for study in Study.objects.all()] == [second]


def test_a_downloaded_study_file_uploads_as_a_new_draft(owner_client, study):
    content = owner_client.get(reverse("admin:study_file", args=[study.pk])).content
    owner_client.post(f"{NEW}file/", {"file": SimpleUploadedFile("study.yaml", content)})
    copy = Study.objects.exclude(pk=study.pk).get()
    assert storage.definition_of(copy) == storage.definition_of(study).model_copy(update={"slug": f"{study.slug}-2"})
    faulty = {"file": SimpleUploadedFile("study.yaml", b"slug: a\ntitel: b")}
    assert "check its spelling" in owner_client.post(f"{NEW}file/", faulty, follow=True).text


def test_a_viewer_sees_no_keys_or_codes_and_changes_nothing(client, team):
    study = make_study(team, recruitment={"platform": "prolific", "codes": {"complete": "PAYME"}})
    secrets = (study.pilot_key, study.kiosk_key, "PAYME", "PROLIFIC_PID")
    client.force_login(make_member(team, Role.VIEWER))
    pages = client.get(overview(study)).text + client.get("/admin/").text
    assert study.title in pages and not [secret for secret in secrets if secret in pages]
    assert client.post(overview(study), {"action": "close"}).status_code == 404
    for name in ("design", "study_file", "translations", "planning", "delete_study"):
        assert client.get(reverse(f"admin:{name}", args=[study.pk])).status_code == 404
    assert Study.objects.get().state == "open"


@pytest.mark.parametrize(
    ("role", "typed", "remains"), [(Role.OWNER, "doomed", 0), (Role.OWNER, "yes", 1), (Role.RESEARCHER, "doomed", 1)]
)
def test_only_an_owner_who_confirms_deletes_a_study(client, team, role, typed, remains):
    study = make_study(team, slug="doomed")
    add_responses(study, 2)
    client.force_login(make_member(team, role))
    client.post(reverse("admin:delete_study", args=[study.pk]), {"slug": typed})
    assert Study.objects.count() == remains


def test_closing_and_duplicating(owner_client, study):
    for action in ("close", "duplicate"):
        owner_client.post(overview(study), {"action": action})
    assert sorted(Study.objects.values_list("state", flat=True)) == ["closed", "draft"]
