"""Comparing Prolific's export with what is stored here. Of the file, only what became of each submission is kept.

A row changes a response only if it is that response's own submission. Whatever else it suggests, a person decides.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from surveys import jobs
from surveys.fieldwork import pay, submissions
from surveys.models import AuditEntry, Response, Study, short_transactions
from surveys.models.reconciliations import Reconciliation, delete_file
from surveys.models.short_transactions import short_transaction
from surveys.refusal import Refusal
from surveys.tables.words import one_line

JOB = "reconciliation"
MAX_BYTES = 50_000_000
KEPT_FOR = timedelta(days=1)
"""The list of mismatches, which holds platform ids."""
Pay = Response.Pay
_PAY_BY_STATUS = {
    "AWAITING REVIEW": Pay.UNDECIDED,
    "APPROVED": Pay.PAID,
    "PARTIALLY APPROVED": Pay.PAID,
    "SCREENED OUT": Pay.PAID,
    "REJECTED": Pay.REJECTED,
    "RETURNED": Pay.RETURNED,
    "TIMED OUT": Pay.RETURNED,
}
_UNDER_WAY = ("RESERVED", "ACTIVE")
_PAID_IN_FULL = ("AWAITING REVIEW", "APPROVED")
_COMPARED = ("participant__platform_id", "submission_id", "status", "status_before_withdrawal", "code", "pay_status")
_MISSING = ("CONSENT_REVOKED", "DATA_EXPIRED", "NOCODE", "N/A")


@dataclass(frozen=True)
class Submission:
    submission: str
    person: str
    status: str
    code: str

    @property
    def pay(self) -> str | None:
        """None while Prolific does not know."""
        return _PAY_BY_STATUS.get(self.status)

    @property
    def costs_money(self) -> bool:
        """It has been paid, or will be unless it is rejected."""
        return self.pay in (Pay.UNDECIDED, Pay.PAID)

    @property
    def state(self) -> str:
        return self.status.lower() or "without a status"


class Move(NamedTuple):
    """Filing a response under another submission than the one that it has."""

    response_id: int
    old: str
    new: str
    paid: bool


class Mismatch(NamedTuple):
    platform_id: str
    problem: str
    response_id: int | None = None
    move: Move | None = None
    """What would settle it, if the researcher agrees."""


@dataclass
class Outcome:
    agreed: int = 0
    mismatches: list[Mismatch] = field(default_factory=list)


@transaction.atomic
def send(study: Study, wave: int, upload: File | None, actor: Any) -> Reconciliation:
    """Have a worker compare the wave with Prolific's export."""
    if not upload or upload.size > MAX_BYTES:
        raise Refusal(f"Choose Prolific's export, of at most {MAX_BYTES // 1_000_000} MB.")
    who, name = AuditEntry.name_of(actor), one_line(upload.name or "")[:255]
    sent = Reconciliation.objects.create(study=study, wave=wave, who=who, name=name, file=upload)
    jobs.ask(JOB, sent)
    return sent


@transaction.atomic
def _end(sent: Reconciliation, **outcome: Any) -> bool:
    """Returns whether this was its first end."""
    delete_file(sent)
    return bool(Reconciliation.objects.filter(pk=sent.pk).exclude(file="").update(file="", **outcome))


@jobs.kind(JOB, Reconciliation, on_failure=lambda sent, why: _end(sent, failure=why))
def _compare(sent: Reconciliation, lease: jobs.Lease) -> None:
    """After an interruption it starts again. The statuses that were stored by then agree with the file already."""
    if not sent.file:
        return
    lease.report("Reading the file", 0)
    rows = read_submissions(Path(sent.file.path))
    lease.report("Comparing", 20)
    outcome = _reconcile(sent.study, sent.wave, rows, lease)
    with transaction.atomic():
        if _end(sent, agreed=outcome.agreed, mismatches=outcome.mismatches):
            what = f"Reconciled wave {sent.wave} with {len(rows)} submissions in Prolific's export."
            AuditEntry.record(sent.study, sent.who, what)


def mismatches_of(sent: Reconciliation, part: slice) -> list[Mismatch]:
    return [Mismatch(person, problem, pk, move and Move(*move)) for person, problem, pk, move in sent.mismatches[part]]


def _old() -> QuerySet[Reconciliation]:
    return Reconciliation.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).defer("mismatches")


@jobs.kind("old reconciliations", every=600, find=_old)
def _forget_old() -> None:
    _old().delete()


def read_submissions(source: Path | bytes) -> list[Submission]:
    from surveys.tables.table import read_table  # It loads pandas, which a web process does without.

    headers = ["Submission id", "Participant id", "Status", "Completion code"]
    table = read_table(source, headers[:3], headers[3:]).reindex(columns=headers, fill_value="")
    rows = (["" if cell.upper() in _MISSING else cell[:200] for cell in row] for row in table.itertuples(index=False))
    return [
        Submission(submission.lower(), person.lower(), re.sub(r"[\s_-]+", " ", status.upper()), code)
        for submission, person, status, code in rows
        if person or (submission and status)
    ]


def _reconcile(study: Study, wave: int, rows: list[Submission], lease: jobs.Lease) -> Outcome:
    """Each person counts once, however many rows they have."""
    responses = list(pay.recruited(study, wave).exclude(participant__platform_id="").only(*_COMPARED))
    others = study.responses.exclude(wave=wave).exclude(submission_id="").values_list("submission_id", "wave")
    other_waves = {name.lower(): number for name, number in others}
    _check_file(rows, responses, other_waves)
    by_response, strangers = _sort_by_response(rows, responses)
    outcome, changes = Outcome(), defaultdict(list)
    for response in responses:
        theirs = by_response.get(response.pk, [])
        own = next((row for row in theirs if row.submission and row.submission == response.submission_id.lower()), None)
        if own and (status := _pay_after(response, own)) != response.pay_status:
            changes[response.pay_status, status].append(response)
            response.pay_status = status
        rest = [row for row in theirs if row is not own]
        if problems := " ".join([*_of_own(own, response), *_of_others(rest, response, other_waves)]):
            move = _move(response, own, [row for row in rest if row.submission not in other_waves])
            outcome.mismatches.append(Mismatch(response.participant.platform_id, problems, response.pk, move))
        elif theirs:
            outcome.agreed += 1
    for person, theirs in strangers.items():
        if problems := " ".join(filter(None, map(_of_stranger, theirs))):
            outcome.mismatches.append(Mismatch(person, problems))
        else:
            outcome.agreed += 1
    _keep(changes, lease)
    return outcome


def _check_file(rows: list[Submission], responses: list[Response], other_waves: dict[str, int]) -> None:
    listed, people = {row.submission for row in rows} - {""}, {row.person for row in rows}
    if any(response.submission_id.lower() in listed for response in responses):
        return
    if other := next((number for name, number in other_waves.items() if name in listed), None):
        raise Refusal(f"This file lists the submissions of wave {other}. Choose that wave, and upload it again.")
    if responses and not any(response.participant.platform_id in people for response in responses):
        raise Refusal("Nobody in this file is known here. Is it the export of another study?")


def _sort_by_response(
    rows: list[Submission], responses: list[Response]
) -> tuple[dict[int, list[Submission]], dict[str, list[Submission]]]:
    """The rows of each response, and those of each person who has none."""
    by_person = {response.participant.platform_id: response for response in responses}
    by_submission = {response.submission_id.lower(): response for response in responses if response.submission_id}
    known: dict[int, list[Submission]] = defaultdict(list)
    strangers: dict[str, list[Submission]] = defaultdict(list)
    for row in dict.fromkeys(rows):
        response = by_person.get(row.person)
        # Two people have one submission id if one of them passed their link on. It is then the named person's.
        if not response or response.submission_id.lower() != row.submission:
            response = by_submission.get(row.submission, response)
        (known[response.pk] if response else strangers[row.person or row.submission]).append(row)
    return known, strangers


def _pay_after(response: Response, own: Submission) -> str:
    """A payment is never taken back. While Prolific awaits a review, the researcher's decision stands."""
    if own.pay is None or response.pay_status == Pay.PAID:
        return response.pay_status
    return own.pay if own.pay != Pay.UNDECIDED or response.pay_status == Pay.RETURNED else response.pay_status


def _of_own(own: Submission | None, response: Response) -> Iterator[str]:
    finished = pay.has_finished(response)
    if own is None:
        if finished and response.pay_status in (Pay.UNDECIDED, Pay.APPROVED):
            yield f"Finished here, but {'not in the file' if response.submission_id else 'without a submission id'}."
        return
    right_code = bool(response.code) and own.code.casefold() == response.code.casefold()
    if own.person and own.person != response.participant.platform_id:
        yield f"On Prolific, this submission belongs to {own.person}."
    if own.status not in _PAID_IN_FULL:
        paid_otherwise = response.pay_status == Pay.PAID and own.pay == Pay.RETURNED
        if finished and not paid_otherwise:
            yield f"Finished here, but is {own.state} on Prolific."
        elif own.pay is None and own.status not in _UNDER_WAY:
            yield f"Is {own.state} on Prolific."
    elif finished and not right_code:
        yield f"Finished here, but handed in {f'the code {own.code}' if own.code else 'no code'}."
    elif not right_code:
        yield f"Is {own.state} on Prolific, but did not finish here ({response.get_status_display().lower()})."


def _of_others(rows: list[Submission], response: Response, other_waves: dict[str, int]) -> Iterator[str]:
    """Returning a second submission is what people are asked to do, so that needs no look."""
    for row in rows:
        if row.submission in other_waves:
            yield f"The submission {row.submission} is filed under wave {other_waves[row.submission]}."
        elif not response.submission_id:
            yield f"Their submission {row.submission} is {row.state} on Prolific."
        elif row.pay != Pay.RETURNED:
            yield f"Another submission, {row.submission}, is {row.state} on Prolific."
            if row.costs_money and response.pay_status != Pay.RETURNED:
                yield f"They are filed under {response.submission_id}: pay only one."


def _of_stranger(row: Submission) -> str:
    return f"Is {row.state} on Prolific, but nothing is stored here." if row.costs_money else ""


def _move(response: Response, own: Submission | None, others: list[Submission]) -> Move | None:
    """Offer the submission that has been paid or, unless their own one is handed in too, one that can be."""
    payable = (row for row in others if row.costs_money and 0 < len(row.submission) <= 100)
    best = max(payable, key=lambda row: row.pay == Pay.PAID, default=None)
    if not best or not pay.has_finished(response) or response.pay_status == Pay.PAID:
        return None
    paid = best.pay == Pay.PAID
    return (
        Move(response.pk, response.submission_id, best.submission, paid)
        if paid or not (own and own.costs_money)
        else None
    )


def _keep(changes: dict[tuple[str, str], list[Response]], lease: jobs.Lease) -> None:
    """A response that was decided or filed anew since it was read is left alone."""
    done, total = 0, sum(map(len, changes.values()))
    for (before, after), responses in changes.items():
        for start in range(0, len(responses), short_transactions.ROWS):
            read = {each.pk: each.submission_id for each in responses[start : start + short_transactions.ROWS]}
            lease.report("Storing pay statuses", 50 + 50 * done // total)
            done += len(read)
            with short_transaction():
                rows = Response.objects.filter(pk__in=read, submission_id__in=read.values(), pay_status=before)
                short_transactions.locked(rows).update(pay_status=after)


@transaction.atomic
def make_moves(study: Study, moves: list[Move], actor: Any) -> int:
    """Returns how many were made. One is skipped if its response has been paid or filed anew since it was offered."""
    wanted = {move.response_id: move for move in moves}
    responses = list(
        study.responses.filter(pk__in=wanted).exclude(pay_status=Pay.PAID).order_by("pk").select_for_update()
    )
    taken = set(
        study.responses.filter(submission_id__in=[move.new for move in moves]).values_list("submission_id", flat=True)
    )
    made = 0
    for response in responses:
        move = wanted[response.pk]
        if response.submission_id == move.old and move.new not in taken and response.participant.platform_id:
            submissions.refile(response, move.new, Pay.PAID if move.paid else Pay.UNDECIDED)
            made += 1
    if made:
        AuditEntry.record(study, actor, f"Filed {made} under another submission.")
    return made
