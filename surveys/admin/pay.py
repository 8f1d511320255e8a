"""The Pay tab: the approval list, and reconciliation with Prolific."""

import re
from dataclasses import astuple

from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from surveys.admin.pages import show, study_page
from surveys.definitions import platforms
from surveys.definitions.settings import Recruitment
from surveys.fieldwork import pay, reconciliation
from surveys.models import Study
from surveys.refusal import Refusal
from surveys.sentences import counted
from surveys.studies.setup import setup_of

LISTED_AT_ONCE = 500


def _wave(request: HttpRequest, study: Study) -> int:
    waves = range(1, setup_of(study).retest.waves + 1)
    return next((wave for wave in waves if str(wave) == request.GET.get("wave")), 1)


def _recruits(study: Study) -> bool:
    return setup_of(study).recruitment != Recruitment()


@study_page("pay", "pay/", tab="Pay", order=35, in_use=_recruits)
def approvals(request: HttpRequest, study: Study) -> HttpResponseBase:
    if request.method == "POST":
        # The form names the responses that were listed, so nobody who finished since is marked unseen.
        listed = [int(number) for number in re.findall(r"\b[0-9]{1,18}\b", request.POST.get("listed", ""))]
        changed = pay.approve(study, listed[:LISTED_AT_ONCE], request.user)
        messages.success(request, f"Marked {changed} as approved.")
        return redirect(request.get_full_path())
    setup, wave = setup_of(study), _wave(request, study)
    due = pay.awaiting_approval(setup, wave).only("submission_id", "code", "participant__platform_id")
    entries = [(response, pay.approval_id(setup, response)) for response in due[:LISTED_AT_ONCE]]
    return show(
        request,
        study,
        "admin/fieldwork/pay.html",
        wave=wave,
        waves=range(1, setup.retest.waves + 1),
        platform=platforms.platform_of(setup.recruitment),
        ids=[name for _, name in entries if name],
        listed=" ".join(str(response.pk) for response, name in entries if name),
        without_id=[response for response, name in entries if not name],
        returned=pay.finished_but_returned(study, wave).only("participant__platform_id", "participant__label")[
            :LISTED_AT_ONCE
        ],
        more=len(entries) == LISTED_AT_ONCE,
    )


@study_page("rejections", "pay/rejections/")
def rejections(request: HttpRequest, study: Study) -> HttpResponseBase:
    grounds = pay.grounds_for_rejection(setup_of(study), _wave(request, study))
    return show(request, study, "admin/fieldwork/rejections.html", grounds=grounds)


@study_page("reconcile", "pay/reconcile/")
def reconcile(request: HttpRequest, study: Study) -> HttpResponseBase:
    wave = _wave(request, study)
    if request.method != "POST":
        return show(request, study, "admin/fieldwork/reconcile.html", wave=wave)
    if request.POST.get("action") == "move":
        return _make_moves(request, study, wave)
    upload = request.FILES.get("export")
    if not upload or (upload.size or 0) > reconciliation.MAX_BYTES:
        raise Refusal(f"Choose Prolific's export, of at most {reconciliation.MAX_BYTES // 1_000_000} MB.")
    submissions = reconciliation.read_submissions(upload.read())
    outcome = reconciliation.reconcile(setup_of(study), wave, submissions, request.user)
    # The file is not kept, so the form carries what it said.
    moves = [row.move for row in outcome.mismatches if row.move]
    offers = {move: signing.dumps(astuple(move), salt="move") for move in moves[:LISTED_AT_ONCE]}
    return show(
        request,
        study,
        "admin/fieldwork/reconcile.html",
        wave=wave,
        outcome=outcome,
        mismatches=[(row, row.move and offers.get(row.move)) for row in outcome.mismatches],
        offered=len(offers),
        more=len(moves) > len(offers),
    )


def _make_moves(request: HttpRequest, study: Study, wave: int) -> HttpResponseBase:
    try:
        moves = [reconciliation.Move(*signing.loads(offer, salt="move")) for offer in request.POST.getlist("move")]
    except signing.BadSignature:
        raise Refusal("Nothing was changed. Upload the export again.") from None
    made = reconciliation.make_moves(study, moves, request.user)
    skipped = (
        f" {len(moves) - made} had changed since the upload, and stayed as they were." if made < len(moves) else ""
    )
    messages.success(request, f"Filed {counted(made, 'response')} under the submission shown.{skipped}")
    return redirect(f"{reverse('admin:pay', args=[study.pk])}?wave={wave}")
