"""Sending one message from a job. Every kind of mail shares this sender, these settings and these rules.

A fault of the server delays a message, and never loses it. Only a fault of the address or of the message ends it.
"""

import re
import smtplib
import ssl
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends import smtp
from django.core.mail.message import sanitize_address

from surveys.jobs.running import TryAgain

SETTINGS: dict[str, Any] = {
    "queue": "mail",
    "every": 10,
    "attempts": None,
    "pause": timedelta(seconds=30),
    "lease": timedelta(minutes=2),
    "time_limit": timedelta(minutes=5),
}
SECONDS_FOR_A_REPLY = 20
SECONDS_TO_CONFIRM = 120
"""A server may scan a message before it says that it has taken it."""

_STATUS = re.compile(rb"[45]\.\d{1,3}\.\d{1,3}\b")
# Of RFC 3463's statuses, and RFC 7505's for a domain that takes no mail, those that blame the recipient's address.
_BAD_ADDRESS = ("5.1.1", "5.1.2", "5.1.3", "5.1.4", "5.1.6", "5.1.10", "5.2.1")
_NO_SUCH_USER = re.compile(
    rb"(no such|unknown|invalid) (user|mailbox|recipient)|user unknown|unroute?able address", re.I
)


class NotSent(TryAgain):
    """A message was not sent. The reason leaves out the server's own words, which may quote the address."""

    def __init__(self, reason: str, *, for_good: bool = False) -> None:
        super().__init__(reason)
        self.for_good = for_good


def obstacle() -> str:
    """Why no mail can be sent, or "" if it can."""
    if not settings.MAIL_IS_SET_UP:
        return "No mail server is set up. The operator can name one in EMAIL_URL."
    if _uses_a_server() and links_are_local():
        return "Links would work only on the server itself. The operator can give a public address in CLARIMETER_URL."
    return ""


def links_are_local() -> bool:
    host = urlsplit(settings.CLARIMETER_URL).hostname or ""
    return bool(re.fullmatch(r"(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1?", host))


def _uses_a_server() -> bool:
    """Otherwise mail goes to the console or to files, to try things out."""
    return settings.EMAIL_BACKEND == "django.core.mail.backends.smtp.EmailBackend"


def message_id(name: object) -> str:
    """A header that is the same for every attempt, so that a mailbox can drop a repeat."""
    return f"<{name}@{urlsplit(settings.CLARIMETER_URL).hostname}>"


def send(message: EmailMessage) -> None:
    try:
        sanitize_address(message.to[0], "utf-8")
    except ValueError:
        raise NotSent("The address cannot be written in a mail header.", for_good=True) from None
    try:
        with _Backend(timeout=SECONDS_FOR_A_REPLY) if _uses_a_server() else get_connection() as connection:
            connection.send_messages([message])
    except (OSError, ValueError) as error:
        raise _explained(error) from None


def _explained(error: Exception) -> NotSent:
    match error:
        case smtplib.SMTPRecipientsRefused():
            [(code, reply)] = error.recipients.values()
            if code >= 500 and _blames_the_address(reply):
                return NotSent(f"The mail server refused the address ({_codes(code, reply)}).", for_good=True)
            return NotSent(f"The mail server would not pass the message on ({_codes(code, reply)}).")
        case smtplib.SMTPDataError(smtp_code=code, smtp_error=said):
            return NotSent(f"The mail server refused the message ({_codes(code, said)}).", for_good=code >= 500)
        case smtplib.SMTPAuthenticationError(smtp_code=code, smtp_error=said):
            return NotSent(f"The mail server refused the user name or password ({_codes(code, said)}).")
        case smtplib.SMTPResponseException(smtp_code=code, smtp_error=said):
            return NotSent(f"The mail server refused the sender ({_codes(code, said)}).")
        case ssl.SSLCertVerificationError():
            return NotSent("The mail server's certificate is not trusted, or is for another name.")
        case smtplib.SMTPNotSupportedError():
            return NotSent("The mail server does not offer the encryption or sign-in that EMAIL_URL asks for.")
        case OSError():
            return NotSent(f"The mail server could not be reached ({type(error).__name__}).")
    return NotSent("The sender in CLARIMETER_MAIL_FROM, or the sign-in in EMAIL_URL, cannot be written in mail.")


def _blames_the_address(reply: bytes) -> bool:
    """550 alone may mean that relaying is refused, so a reply that does not say is taken for the server's fault."""
    status = _status(reply)
    return status in _BAD_ADDRESS if status else bool(_NO_SUCH_USER.search(reply))


def _status(reply: bytes | str) -> str:
    found = _STATUS.match(reply) if isinstance(reply, bytes) else None
    return found[0].decode() if found else ""


def _codes(code: int, reply: bytes | str) -> str:
    return f"code {code} {_status(reply)}".strip()


class _Client(smtplib.SMTP):
    """Waits longer once the server has the whole message. Silence after that is no reason to send it again."""

    _last_code = 0

    def getreply(self) -> tuple[int, bytes]:
        handed_over, self._last_code = self._last_code == 354, 0  # 354 asks for the message itself.
        if self.sock:
            self.sock.settimeout(SECONDS_TO_CONFIRM if handed_over else self.timeout)
        try:
            self._last_code, reply = super().getreply()
        except smtplib.SMTPServerDisconnected:
            if handed_over:
                raise NotSent("The mail server never confirmed it, so it may have arrived.", for_good=True) from None
            raise
        return self._last_code, reply


class _SslClient(_Client, smtplib.SMTP_SSL):
    pass


class _Backend(smtp.EmailBackend):
    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return _SslClient if self.use_ssl else _Client
