"""Mail that was overdue when a backup was restored. It may have been sent since the backup, so it waits."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from surveys.accounts import mailing as team_mail
from surveys.fieldwork import mailing as retest_mail
from surveys.jobs import holding
from surveys.models import Invitation
from surveys.sentences import counted


def _unsent() -> dict[str, QuerySet[Any]]:
    """By kind of job."""
    return {"retest mail": retest_mail.waiting(), "team invitation": team_mail.waiting()}


def _held() -> list[QuerySet[Any]]:
    return [holding.held(kind, messages) for kind, messages in _unsent().items()]


def hold() -> None:
    for kind, messages in _unsent().items():
        holding.hold(kind, messages)
        messages.update(problem="Held after a restore, until the operator releases it.")


@transaction.atomic
def release(*, discard: bool) -> int:
    """Let the held mail be sent, or discard it. Returns the number of messages."""
    retest, team = _held()
    if discard:
        why = "Discarded after a restore."
        count = retest.update(state=Invitation.State.CANCELLED, problem=why)
        count += team.update(mail_failed=True, problem=why)
    else:
        count = retest.update(problem="") + team.update(problem="")
    for kind in _unsent():
        holding.release(kind)
    return count


def warning() -> str:
    if not (count := sum(messages.count() for messages in _held())):
        return ""
    return (
        f"Mail is held since a restore, as it may have been sent before: {counted(count, 'message')}. "
        "Run `clarimeter release_mail` to send it, or add --discard."
    )
