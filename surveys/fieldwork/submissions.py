"""Which of a platform's submissions a response is paid under.

A submission pays for one response, and a response is paid under one submission. People keep their old links, so an
id counts only the first time that they come with it.
"""

from django.db import transaction

from surveys.fieldwork import pay
from surveys.fieldwork.sittings import Sitting
from surveys.models import Participant, Response, Status


def if_new(participant: Participant, submission: str) -> str:
    """The submission id, or nothing if it is from an old link."""
    spent = participant.spent_submissions.filter(submission_id__iexact=submission)
    filed = participant.responses.filter(submission_id__iexact=submission)
    return submission if submission and not (filed.exists() or spent.exists()) else ""


def arrive(sitting: Sitting, submission: str) -> Response | None:
    """The response that this submission pays for, which is filed under it if need be. None if it would pay twice."""
    participant, latest = sitting.participant, sitting.response
    if latest is None or latest.source != Response.Source.PAGE or not participant.platform_id:
        return latest
    if submission.lower() in ("", latest.submission_id.lower()):
        return latest
    with transaction.atomic():
        responses = list(participant.responses.order_by("wave").select_for_update())
        if own := next((each for each in responses if each.submission_id.lower() == submission.lower()), None):
            return own
        latest = responses[-1]
        if not _needs_a_submission(latest):
            _spend(participant, submission)
            return None
        if if_new(participant, submission):
            refile(latest, submission, Response.Pay.UNDECIDED)
        return latest


def _needs_a_submission(response: Response) -> bool:
    if response.pay_status in (Response.Pay.APPROVED, Response.Pay.PAID):
        return False
    if response.status == Status.STARTED:
        return True
    if response.pay_status == Response.Pay.RETURNED:
        return pay.has_finished(response)
    return response.pay_status == Response.Pay.UNDECIDED and not response.submission_id


def refile(response: Response, submission: str, pay_status: str) -> None:
    """Pay the response under another submission from now on. The caller has locked it."""
    if response.submission_id:
        _spend(response.participant, response.submission_id)
    response.submission_id, response.pay_status = submission, pay_status
    response.save(update_fields=["submission_id", "pay_status"])


def _spend(participant: Participant, submission: str) -> None:
    participant.spent_submissions.get_or_create(submission_id=submission.lower())
