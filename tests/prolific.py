"""Prolific's side of a study: its ids, links and export."""

from hashlib import sha256

from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from surveys.models import Reconciliation
from tests.worker import do_jobs

CODES = {"complete": "DONE", "no_consent": "NOPE", "screened_out": "OUT", "failed_quiz": "QUIZ", "study_full": "FULL"}
PROLIFIC = {"platform": "prolific", "codes": CODES | {"retest": "AGAIN"}}


def pid(name):
    return sha256(name.encode()).hexdigest()[:24]


def link(name, submission=None):
    return f"?PROLIFIC_PID={pid(name)}&STUDY_ID=s&SESSION_ID={f'sub-{name}' if submission is None else submission}"


def export(*rows):
    """Each row is a submission id, a person's name, a status and a code."""
    lines = [f"{submission},{pid(name)},{status},CONSENT_REVOKED,{code}" for submission, name, status, code in rows]
    return "\n".join(["Submission id,Participant id,Status,Age,Completion code", *lines, ""])


def reconcile(client, study, content, wave=1):
    upload = SimpleUploadedFile("export.csv", content.encode() if isinstance(content, str) else content)
    sent = client.post(f"{reverse('admin:reconcile', args=[study.pk])}?wave={wave}", {"export": upload})
    do_jobs("reconciliation")
    return client.get(sent["Location"])


def offers(page):
    return [box["value"] for box in BeautifulSoup(page.content, "html.parser").select("[name=move]")]


def accept(client, study, moves):
    address = reverse("admin:reconciliation", args=[study.pk, Reconciliation.objects.latest("pk").pk])
    return client.post(address, {"move": moves}, follow=True)


def listed(client, study, wave=1):
    """The approval list, and what its form posts."""
    page = BeautifulSoup(client.get(reverse("admin:pay", args=[study.pk]), {"wave": wave}).content, "html.parser")
    ids = page.select_one("#ids")
    return (ids.text.split(), page.select_one("[name=listed]")["value"]) if ids else ([], "")
