"""Whoever did the work is payable once, whichever links they use."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import product

import pytest
from django.urls import reverse

from surveys.accounts import teams
from surveys.models import Response, Role
from tests.factories import make_study
from tests.prolific import PROLIFIC, accept, export, link, listed, offers, pid, reconcile
from tests.visitor import Visitor, arrive, complete
from tests.worker import do_jobs


@pytest.fixture
def study(team, time_machine):
    time_machine.move_to(datetime(2027, 3, 1, 12, tzinfo=UTC), tick=False)
    return make_study(team, recruitment=PROLIFIC, retest={"waves": 2, "after_days": 7})


def filed():
    return list(Response.objects.order_by("wave").values_list("submission_id", flat=True))


@pytest.mark.parametrize(("old", "finishes"), list(product(["returned", "first", "top-up", "personal"], [True, False])))
def test_an_old_link_does_not_take_the_place_of_the_second_waves(study, time_machine, old, finishes):
    personal = arrive(study, link("a", "returned")).agree().personal_link
    arrive(study, link("a", "first")).finish()
    assert not arrive(study, link("a", "top-up")).code
    time_machine.shift(timedelta(days=7))
    visitor = (Visitor(personal) if old == "personal" else arrive(study, link("a", old))).post()
    if finishes:
        assert "start it there now" in visitor.finish().text and "Refresh" not in visitor.response
    assert filed() == ["first", ""]
    real = arrive(study, link("a", "second")).finish()
    assert real.code == "AGAIN" and "start it there now" not in real.text
    assert [arrive(study, link("a", name)).code for name in ("first", "third", "second")] == ["DONE", None, "AGAIN"]
    assert filed() == ["first", "second"]


def test_a_tab_of_a_returned_submission_does_not_take_the_response_back(study):
    old_tab = arrive(study, link("a", "returned")).agree().open(study.link + link("a", "returned"))
    arrive(study, link("a", "new"))
    assert old_tab.open(old_tab.address).finish().code == "DONE"
    assert filed() == ["new"]


def test_someone_who_came_too_early_gets_their_code_under_that_submission(study, time_machine):
    complete(study, link("a", "first"))
    assert not arrive(study, link("a", "early")).code
    time_machine.shift(timedelta(days=7))
    arrive(study, link("a", "early")).post().finish()
    assert arrive(study, link("a", "early")).code == "AGAIN"


@pytest.mark.parametrize(("status", "code"), [("APPROVED", None), ("REJECTED", "DONE"), ("RETURNED", "DONE")])
def test_coming_back_unfinished_after_a_decision(study, owner_client, status, code):
    arrive(study, link("a", "first")).agree()
    reconcile(owner_client, study, export(("first", "a", status, "")))
    assert arrive(study, link("a", "again")).finish().code == code
    assert listed(owner_client, study)[0] == (["again"] if code else [])


class Prolific:
    """Keeps each submission's state, and pays for those that are approved."""

    def __init__(self, study, client):
        self.study, self.client, self.submissions, self.paid = study, client, {}, Counter()

    def start(self, project, name, attempt=""):
        submission = f"{project}-{name}{attempt}"
        self.submissions[submission] = [project, name, "ACTIVE", ""]
        visitor = arrive(self.study, link(name, submission))
        visitor.submission = submission
        return visitor

    def end(self, visitor, status=None):
        """The person hands in the code that they see, and without one returns the submission."""
        status = status or ("AWAITING REVIEW" if visitor.code else "RETURNED")
        self.submissions[visitor.submission][2:] = status, visitor.code or ""

    def reconcile(self, project, wave):
        rows = [(name, *row[1:]) for name, row in self.submissions.items() if row[0] == project]
        page = reconcile(self.client, self.study, export(*rows), wave)
        accept(self.client, self.study, offers(page))
        return {row.platform_id for row in page.context["mismatches"]}

    def approve(self, wave):
        ids, marker = listed(self.client, self.study, wave)
        for submission in ids:
            row = self.submissions[submission]
            assert row[2] == "AWAITING REVIEW", submission
            row[2] = "APPROVED"
            self.paid[row[1], wave] += 1
        self.client.post(reverse("admin:pay", args=[self.study.pk]), {"listed": marker})


def test_two_waves_on_prolific_pay_every_finisher_exactly_once(study, owner, owner_client, mailbox, time_machine):
    prolific, personal = Prolific(study, owner_client), {}
    mailbox.refusals = {"RCPT": "554 5.7.1 Relay access denied"}

    for name in ("plain", "oldlink", "personal", "twice", "pushy", "silent"):
        prolific.end(visitor := prolific.start("main", name).agree().finish())
        personal[name] = visitor.personal_link
    for name in ("quitter", "returner"):
        prolific.end(prolific.start("main", name).agree())
    prolific.end(prolific.start("main", "slow").agree().finish(), "TIMED-OUT")
    prolific.end(prolific.start("main", "decliner").post(consent="no"), "RETURNED")
    assert prolific.reconcile("main", 1) == {pid("slow")}
    prolific.approve(1)

    prolific.end(prolific.start("topup", "newcomer").agree().finish())
    for name in ("returner", "slow", "twice"):
        prolific.end(prolific.start("topup", name).finish())
    prolific.end(prolific.start("topup", "pushy"), "REJECTED")
    assert pid("pushy") in prolific.reconcile("topup", 1)
    prolific.approve(1)

    time_machine.shift(timedelta(days=7))
    owner_client.force_login(owner)
    teams.invite(study.team, "colleague@example.org", Role.RESEARCHER, owner)
    assert do_jobs("retest mail", "team invitation") == ["team invitation"] and not mailbox.messages
    for name in ("plain", "slow", "newcomer"):
        prolific.end(prolific.start("retest", name).post().finish())
    prolific.end(prolific.start("retest", "pushy").post())
    prolific.end(prolific.start("retest", "pushy", "-again").finish())
    Visitor(personal["personal"]).post().finish()
    for name, old in {"oldlink": "main-oldlink", "returner": "main-returner", "twice": "topup-twice"}.items():
        arrive(study, link(name, old)).post().finish()
    for name in ("personal", "oldlink", "returner", "twice"):
        prolific.end(prolific.start("retest", name))
    # This one starts on Prolific, but answers by the personal link and types the code in.
    visitor = prolific.start("retest", "silent")
    prolific.end(visitor.open(personal["silent"]).post().finish())
    prolific.end(prolific.start("retest-topup", "plain"))
    assert prolific.reconcile("retest", 2) == {pid("silent")}

    for project, wave in [("retest", 2), ("retest-topup", 2), ("main", 1), ("topup", 1), ("retest", 2)]:
        prolific.approve(wave)
        prolific.reconcile(project, wave)
    finishers = [*personal, "returner", "slow", "newcomer"]
    assert prolific.paid == dict.fromkeys(product(finishers, (1, 2)), 1)
    assert "AWAITING REVIEW" not in [row[2] for row in prolific.submissions.values()]
    assert list(study.responses.filter(status="complete").values_list("pay_status", flat=True)) == ["paid"] * 18
    # Prolific forbids asking for an address, so the colleague's is the only message that the server held up.
    mailbox.refusals = {}
    time_machine.shift(timedelta(hours=1))
    do_jobs("retest mail", "team invitation")
    assert [message["To"] for message in mailbox.messages] == ["colleague@example.org"]
