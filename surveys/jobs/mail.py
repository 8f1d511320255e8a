"""Sending one message from a job. Every kind of mail shares this sender and these settings."""

import smtplib
from datetime import timedelta
from typing import Any

from django.core.mail import EmailMessage

from surveys.jobs.running import TryAgain

SETTINGS: dict[str, Any] = {
    "queue": "mail",
    "every": 10,
    "attempts": None,
    "pause": timedelta(seconds=30),
    "lease": timedelta(minutes=2),
    "time_limit": timedelta(minutes=5),
}


class NotSent(TryAgain):
    """The reason leaves out the server's own words, which may quote the address."""

    def __init__(self, reason: str, *, for_good: bool = False) -> None:
        super().__init__(reason)
        self.for_good = for_good


def send(message: EmailMessage) -> None:
    try:
        message.send()
    except smtplib.SMTPRecipientsRefused as error:
        code = next(iter(error.recipients.values()))[0]
        raise NotSent(f"The mail server refused the address (code {code}).", for_good=code >= 500) from None
    except smtplib.SMTPResponseException as error:
        raise NotSent(f"The mail server refused the message (code {error.smtp_code}).") from None
    except OSError as error:
        raise NotSent(f"The mail server could not be reached ({type(error).__name__}).") from None
    except ValueError:
        raise NotSent("The address cannot be written in a mail header.", for_good=True) from None
