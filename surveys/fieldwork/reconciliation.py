"""Comparing Prolific's export with what is stored here. Of the file, only pay decisions and submission ids are kept."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from surveys.fieldwork import pay
from surveys.models import AuditEntry, Response, Status, short_transactions
from surveys.models.short_transactions import short_transaction
from surveys.refusal import Refusal
from surveys.studies.setup import Setup

MAX_BYTES = 20_000_000
_HANDED_IN = ("AWAITING REVIEW", "APPROVED")
_DECISIONS = {"APPROVED": Response.Pay.PAID, "REJECTED": Response.Pay.REJECTED}
_COMPARED = ("participant__platform_id", "submission_id", "status", "status_before_withdrawal", "code", "pay_status")
_MISSING = ("CONSENT_REVOKED", "DATA_EXPIRED", "NOCODE", "N/A")


@dataclass(frozen=True)
class Submission:
    submission: str
    person: str
    status: str
    code: str


@dataclass(frozen=True)
class Mismatch:
    platform_id: str
    problem: str
    response: Response | None = None


@dataclass
class Outcome:
    agreed: int = 0
    mismatches: list[Mismatch] = field(default_factory=list)


def read_submissions(content: bytes) -> list[Submission]:
    from surveys.tables.table import read_table  # It loads pandas, which a web process otherwise does without.

    headers = ["Submission id", "Participant id", "Status", "Completion code"]
    table = read_table(content, headers[:3], headers[3:]).reindex(columns=headers, fill_value="")
    rows = (["" if cell.upper() in _MISSING else cell for cell in row] for row in table.itertuples(index=False))
    return [
        Submission(submission.lower(), person.lower(), re.sub(r"[\s_-]+", " ", status.upper()), code)
        for submission, person, status, code in rows
        if person or (submission and status)
    ]


def reconcile(setup: Setup, wave: int, submissions: list[Submission], actor: Any) -> Outcome:
    known = pay.recruited(setup.study, wave).exclude(participant__platform_id="")
    responses = list(known.only(*_COMPARED))
    by_person = {response.participant.platform_id: response for response in responses}
    by_submission = {response.submission_id.lower(): response for response in responses if response.submission_id}
    _check_wave(setup, wave, submissions, set(by_submission))
    outcome, matched = Outcome(), {}
    # Someone who returned a submission and came back has two rows. The one that was handed in counts.
    for row in sorted(submissions, key=lambda row: row.status not in _HANDED_IN):
        response = by_submission.get(row.submission) or by_person.get(row.person)
        if response and response.pk in matched:
            continue
        if response:
            matched[response.pk] = (response, row)
        if problems := " ".join(_problems(row, response)):
            outcome.mismatches.append(Mismatch(row.person or row.submission, problems, response))
        else:
            outcome.agreed += 1
    outcome.mismatches += [
        Mismatch(response.participant.platform_id, "Finished here, but not in the file.", response)
        for response in responses
        if response.pk not in matched and _finished(response)
    ]
    _keep(setup, matched, actor)
    return outcome


def _check_wave(setup: Setup, wave: int, submissions: list[Submission], known: set[str]) -> None:
    """Waves share their people, so the wrong wave's file would match everyone and mark them paid."""
    listed = {row.submission for row in submissions}
    others = setup.study.responses.exclude(wave=wave).exclude(submission_id="").values_list("submission_id", "wave")
    if not listed & known and (other := next((number for name, number in others if name.lower() in listed), None)):
        raise Refusal(f"This file lists the submissions of wave {other}. Choose that wave, and upload it again.")
    if known and not listed & known:
        raise Refusal("None of this file's submissions is known here. Is it the export of another study?")


def _finished(response: Response | None) -> bool:
    return response is not None and Status.COMPLETE in (response.status, response.status_before_withdrawal)


def _problems(row: Submission, response: Response | None) -> Iterator[str]:
    there = row.status.lower() or "without a status"
    if response is None:
        if row.status in _HANDED_IN:
            yield f"Is {there} on Prolific, but nothing is stored here."
    elif _finished(response):
        if row.status not in _HANDED_IN:
            yield f"Finished here, but is {there} on Prolific."
        elif row.code.casefold() != response.code.casefold():
            yield f"Finished here, but handed in {f'the code {row.code}' if row.code else 'no code'}."
    elif row.status in _HANDED_IN and not (response.code and row.code.casefold() == response.code.casefold()):
        yield f"Is {there} on Prolific, but did not finish here ({response.get_status_display().lower()})."


def _keep(setup: Setup, matched: dict[int, tuple[Response, Submission]], actor: Any) -> None:
    changes = {pk: change for pk in sorted(matched) if (change := _news(*matched[pk]))}
    AuditEntry.record(setup.study, actor, f"Reconciled {len(matched)} submissions with Prolific's export.")
    ids = list(changes)
    for start in range(0, len(ids), short_transactions.ROWS):
        with short_transaction():
            for pk in ids[start : start + short_transactions.ROWS]:
                Response.objects.filter(pk=pk).update(**changes[pk])


def _news(response: Response, row: Submission) -> dict[str, str]:
    """What the file knows better."""
    told = {"submission_id": row.submission[:100], "pay_status": _DECISIONS.get(row.status, "")}
    return {name: value for name, value in told.items() if value and value != getattr(response, name)}
