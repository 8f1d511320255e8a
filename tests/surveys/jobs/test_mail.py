"""Both kinds of mail against a real server, by the same rules."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.core.mail import EmailMessage

from config import environment
from surveys.accounts import teams
from surveys.jobs import mail
from surveys.models import Invitation, Role, TeamInvite
from tests.factories import make_study
from tests.mailbox import free_port, mail_server
from tests.visitor import complete
from tests.worker import do_jobs

ADDRESS = "p@example.org"


class Pending:
    """One message that is due."""

    def __init__(self, model, time_machine):
        self.model, self.time_machine = model, time_machine

    def work(self, times=1):
        """An hour apart, which outlasts any pause."""
        for _ in range(times):
            self.time_machine.shift(timedelta(hours=1))
            do_jobs("retest mail", "team invitation")

    @property
    def problem(self):
        return self.model.objects.get().problem


@pytest.fixture(params=["retest", "team"])
def pending(request, team, mailbox, time_machine):
    time_machine.move_to(datetime(2027, 3, 1, 9, tzinfo=UTC), tick=False)
    if request.param == "team":
        teams.invite(team, ADDRESS, Role.VIEWER, "test")
        return Pending(TeamInvite, time_machine)
    study = make_study(team, retest={"waves": 2, "after_days": 1, "reminder_days": 0})
    complete(study).post(email=ADDRESS, time_zone="UTC")
    time_machine.shift(timedelta(days=1))
    return Pending(Invitation, time_machine)


def test_a_bad_server_delays_a_message_and_loses_none(pending, mailbox, settings):
    for refusal in ({"RCPT": "554 5.7.1 Relay access denied"}, {"MAIL": "530 5.7.0 Sign in"}, {"DATA": "451 Later"}):
        mailbox.refusals = refusal
        pending.work()
        assert next(iter(refusal.values()))[:3] in pending.problem and ADDRESS not in pending.problem
    mailbox.refusals, port, settings.EMAIL_PORT = {}, settings.EMAIL_PORT, free_port()
    pending.work()
    assert "could not be reached" in pending.problem
    settings.EMAIL_PORT = port
    pending.work(2)
    assert ([message["To"] for message in mailbox.messages], pending.problem) == ([ADDRESS], "")


@pytest.mark.parametrize(
    ("refusal", "problem"),
    [
        ({"RCPT": "550 5.1.1 Not here"}, "The mail server refused the address (code 550 5.1.1)."),
        ({"DATA": "554 5.7.1 Spam"}, "The mail server refused the message (code 554 5.7.1)."),
        ({"DATA": "hang up"}, "The mail server never confirmed it, so it may have arrived."),
    ],
)
def test_what_cannot_get_better_is_tried_once(pending, mailbox, refusal, problem):
    mailbox.refusals = refusal
    pending.work(3)
    assert (mailbox.attempts, pending.problem) == (1, problem)


@pytest.mark.parametrize(("patience", "confirmed"), [(30, True), (0.05, False)])
def test_a_server_that_is_slow_to_confirm_gets_one_copy(pending, mailbox, monkeypatch, patience, confirmed):
    monkeypatch.setattr(mail, "SECONDS_FOR_A_REPLY", 0.5 if confirmed else 30)
    monkeypatch.setattr(mail, "SECONDS_TO_CONFIRM", patience)
    mailbox.seconds_to_confirm = 0.7
    pending.work(3)
    assert (len(mailbox.messages), not pending.problem) == (1, confirmed)


def test_a_link_that_only_the_server_could_open_is_not_sent(pending, mailbox, settings):
    for address in ("http://127.0.0.1:8000", "http://localhost", "http://[::1]:8000"):
        settings.CLARIMETER_URL = address
        pending.work()
    assert not mailbox.attempts and "CLARIMETER_URL" in mail.obstacle()
    settings.CLARIMETER_URL = "https://later.example.org"
    pending.work()
    assert "https://later.example.org/" in mailbox.messages[0].get_content()


def refusal_of(**message):
    with pytest.raises(mail.NotSent) as raised:
        mail.send(EmailMessage("Hello", "Text", to=[ADDRESS], **message))
    return raised.value


def test_only_a_reply_that_blames_the_address_ends_a_message(mailbox):
    replies = {
        "550 5.1.1 Recipient address rejected: User unknown in local recipient table": True,
        "556 5.1.10 Domain does not accept mail": True,
        "550 No such user here": True,
        "550 relay not permitted": False,
        "550 Mailbox unavailable": False,
        "550 5.1.0 Sender address rejected: User unknown": False,
        "553 5.1.8 Domain of sender address does not exist": False,
        "552 5.2.2 Mailbox full": False,
        "450 4.1.1 Unverified address": False,
    }
    for reply, for_good in replies.items():
        mailbox.refusals = {"RCPT": reply}
        assert refusal_of().for_good == for_good, reply


def test_a_mistyped_sender_is_not_the_fault_of_the_address(mailbox):
    refusal = refusal_of(from_email="Lab <lab@")
    assert "CLARIMETER_MAIL_FROM" in str(refusal) and not refusal.for_good


@pytest.fixture
def certificate(tmp_path):
    """A file with a key, and a certificate for 127.0.0.1 that it signed itself."""
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=mail"),
        datetime.now(UTC),
    )
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (path := tmp_path / "mail.pem").write_bytes(secret + signed.public_bytes(pem))
    return path


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_starttls_and_a_password(settings, monkeypatch, certificate):
    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"lab@example.org", b"p#ss/word"), handled=False)

    def configure(scheme, password):
        monkeypatch.setenv("EMAIL_URL", f"{scheme}://lab%40example.org:{password}@127.0.0.1:{settings.EMAIL_PORT}")
        for name, value in environment.mail().items():
            setattr(settings, name, value)

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)
    secured = {"tls_context": context, "require_starttls": True, "authenticator": check, "auth_required": True}
    with mail_server(settings, **secured) as box:
        configure("smtp", "p%23ss%2Fword")
        refusals = {"does not offer": refusal_of()}
        configure("smtp+tls", "wrong")
        refusals["certificate is not trusted"] = refusal_of()
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        refusals["user name or password"] = refusal_of()
        configure("smtp+tls", "p%23ss%2Fword")
        mail.send(EmailMessage("Hello", "Text", to=[ADDRESS]))
    assert [message["Subject"] for message in box.messages] == ["Hello"]
    for words, refusal in refusals.items():
        assert words in str(refusal) and not refusal.for_good
