"""Deleting, purging and reconciling a large study are jobs, which can be cut short and done again."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils import timezone

from analysis.models import ShareLink
from surveys.accounts import teams
from surveys.fieldwork import reconciliation, withdrawal
from surveys.models import AuditEntry, DeletedStudy, Job, Participant, Reconciliation, Response, short_transactions
from surveys.refusal import Refusal
from surveys.studies import lifecycle
from tests.factories import add_responses, make_member, make_study, make_team
from tests.prolific import PROLIFIC, export, link, pid
from tests.visitor import arrive, complete
from tests.worker import do_jobs

NAMES = "abcde"


@pytest.fixture
def study(team, monkeypatch):
    monkeypatch.setattr(short_transactions, "ROWS", 2)
    study = make_study(team, recruitment=PROLIFIC)
    for name in NAMES:
        complete(study, link(name))
    return study


@pytest.fixture
def cut_short(monkeypatch):
    """Does a job as far as its second turn, and leaves it due."""

    def do(kind):
        turns = [short_transactions.locked]
        with monkeypatch.context() as patch:
            patch.setattr(short_transactions, "locked", lambda rows: turns.pop()(rows))
            do_jobs(kind)
        Job.objects.filter(kind=kind).update(due_at=timezone.now())

    return do


def test_a_study_that_is_being_deleted_is_closed_to_everyone(study, owner_client, program, client):
    arrive(study, link("under way")).agree()
    person = study.participants.latest("pk")
    shared = ShareLink.objects.create(study=study, label="Board", expires_at=timezone.now() + timedelta(days=1))
    addresses = [study.link, person.personal_link, shared.address, reverse("admin:overview", args=[study.pk])]

    def statuses():
        return {client.get(each).status_code for each in addresses} | {
            program.get(f"studies/{study.slug}/").status_code
        }

    assert statuses() == {200}
    page = owner_client.post(reverse("admin:delete_study", args=[study.pk]), {"slug": study.slug}, follow=True)
    assert "Waiting for its turn" in page.text and study.title in page.text
    assert statuses() == {404} and Response.objects.count() == 6
    assert study.title not in owner_client.get(reverse("admin:index")).text
    with pytest.raises(Refusal, match="still being deleted"):
        teams.delete(study.team)
    assert make_study(study.team, slug=study.slug).state == "open"
    client.force_login(make_member(make_team("Other")))
    assert study.title not in client.get(reverse("admin:deletions")).text


def test_a_deletion_goes_on_where_it_was_cut_short(study, cut_short, owner_client):
    add_responses(other := make_study(study.team), 3)
    assert [lifecycle.delete_study(study, "test") for _ in range(2)] == [False, False]
    cut_short("deletion")
    assert study.responses.count() == 3
    assert "tried again" in owner_client.get(reverse("admin:deletions")).text
    do_jobs("deletion")
    assert (Participant.objects.count(), Response.objects.count(), other.responses.count()) == (3, 3, 3)
    assert not DeletedStudy.objects.exists() and not Job.objects.filter(kind="deletion").exists()
    assert AuditEntry.objects.filter(what="Deleted the study 'Loan assistant' and its 5 responses.").count() == 1


def test_a_purge_goes_on_where_it_was_cut_short_and_keeps_the_study_closed(study, cut_short, owner_client):
    complete(other := make_study(study.team, recruitment=PROLIFIC), link("z"))
    reconciliation.send(study, 1, ContentFile(export(("sub-a", "a", "RETURNED", "")), "export.csv"), "test")
    lifecycle.close_study(study, "test")
    withdrawal.purge_identities(study, "test", unpaid=5)
    cut_short("purge")
    assert study.participants.filter(platform_id="").count() == 2
    assert "<progress" in owner_client.get(reverse("admin:purging", args=[study.pk])).text
    with pytest.raises(Refusal, match="still being purged"):
        lifecycle.open_study(study, "test")
    do_jobs("purge")
    assert "are gone" in owner_client.get(reverse("admin:purging", args=[study.pk])).text
    assert set(study.responses.values_list("participant__platform_id", "submission_id", "code")) == {("", "", "")}
    assert other.participants.get().platform_id == pid("z") and not Reconciliation.objects.exists()


def test_a_reconciliation_can_be_cut_short_and_leaves_no_file(study, cut_short, django_capture_on_commit_callbacks):
    content = export(*((f"sub-{name}", name, "APPROVED", "DONE") for name in NAMES))
    sent = reconciliation.send(study, 1, ContentFile(content, "export.csv"), "test")
    path, paid = Path(sent.file.path), study.responses.filter(pay_status="paid")
    cut_short("reconciliation")
    assert (paid.count(), path.exists()) == (2, True)
    with django_capture_on_commit_callbacks(execute=True):
        do_jobs("reconciliation")
    sent.refresh_from_db()
    assert (paid.count(), sent.agreed, sent.mismatches, path.exists()) == (5, 5, [], False)
    assert study.audit_entries.filter(what__startswith="Reconciled").count() == 1
    Reconciliation.objects.update(created_at=timezone.now() - timedelta(hours=25))
    do_jobs("old reconciliations")
    assert not Reconciliation.objects.exists()
