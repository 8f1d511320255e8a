"""The Pay tab: the approval list, and reconciliation with Prolific."""

import re

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from surveys import jobs
from surveys.admin.pages import show, study_page
from surveys.definitions import platforms
from surveys.definitions.settings import Recruitment
from surveys.fieldwork import pay, reconciliation
from surveys.models import Study
from surveys.models.reconciliations import Reconciliation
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
        earlier = study.reconciliations.filter(wave=wave).defer("mismatches")
        return show(request, study, "admin/fieldwork/reconcile.html", wave=wave, earlier=earlier)
    sent = reconciliation.send(study, wave, request.FILES.get("export"), request.user)
    return redirect("admin:reconciliation", study.pk, sent.pk)


@study_page("reconciliation", "pay/reconcile/<int:reconciliation_id>/")
def reconciled(request: HttpRequest, study: Study, reconciliation_id: int) -> HttpResponseBase:
    if not (sent := study.reconciliations.filter(pk=reconciliation_id).first()):
        messages.info(request, "That comparison is no longer kept. Upload the export again.")
        return redirect("admin:reconcile", study.pk)
    if request.method == "POST":
        return _make_moves(request, study, sent)
    page = Paginator(range(len(sent.mismatches)), LISTED_AT_ONCE).get_page(request.GET.get("page"))
    listed = reconciliation.mismatches_of(sent, slice(page.start_index() - 1, page.end_index()))
    return show(
        request,
        study,
        "admin/fieldwork/reconciliation.html",
        sent=sent,
        job=jobs.state_of(reconciliation.JOB, sent),
        page=page,
        mismatches=listed,
        offered=any(row.move for row in listed),
    )


def _make_moves(request: HttpRequest, study: Study, sent: Reconciliation) -> HttpResponseBase:
    ticked = set(request.POST.getlist("move"))
    offered = filter(None, (row.move for row in reconciliation.mismatches_of(sent, slice(None))))
    moves = [move for move in offered if str(move.response_id) in ticked]
    made = reconciliation.make_moves(study, moves, request.user)
    skipped = (
        f" {len(moves) - made} had changed since the upload, and stayed as they were." if made < len(moves) else ""
    )
    messages.success(request, f"Filed {counted(made, 'response')} under the submission shown.{skipped}")
    return redirect(f"{reverse('admin:pay', args=[study.pk])}?wave={sent.wave}")
