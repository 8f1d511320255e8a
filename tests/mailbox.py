"""A real SMTP server on loopback, which can be told to misbehave."""

import asyncio
import socket
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller


class Mailbox:
    def __init__(self):
        self.messages, self.attempts, self.refusals = [], 0, {}
        """`refusals` gives the reply to MAIL, RCPT or DATA. At DATA, "hang up" takes the message first."""
        self.seconds_to_confirm = 0

    async def handle_MAIL(self, server, session, envelope, address, options):
        self.attempts += 1
        envelope.mail_from = None if "MAIL" in self.refusals else address
        return self.refusals.get("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if "RCPT" in self.refusals:
            return f"{self.refusals['RCPT']} <{address}>"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        reply = self.refusals.get("DATA", "250 OK")
        if reply in ("250 OK", "hang up"):
            self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        if reply == "hang up":
            server.transport.close()
        await asyncio.sleep(self.seconds_to_confirm)
        return reply


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def mail_server(settings, **options):
    """The installation gets a public address too, which only stands in links."""
    box = Mailbox()
    server = Controller(box, hostname="127.0.0.1", port=free_port(), **options)
    server.start()
    settings.MAIL_IS_SET_UP, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    settings.CLARIMETER_URL = "http://surveys.example.org"
    try:
        yield box
    finally:
        server.stop()
