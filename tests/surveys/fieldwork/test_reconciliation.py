import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from surveys.fieldwork import reconciliation
from surveys.models import Response
from tests.factories import add_responses, make_study
from tests.prolific import PROLIFIC, accept, export, link, listed, offers, pid, reconcile
from tests.visitor import arrive, complete

EXPORT = export(
    ("sub-fine", "fine", "APPROVED", "DONE"),
    ("sub-ghost", "ghost", "AWAITING REVIEW", "DONE"),
    ("sub-late", "late", "TIMED-OUT", ""),
    ("sub-quit", "quit", "AWAITING REVIEW", "NOCODE"),
    ("sub-typo", "typo", "AWAITING REVIEW", "DONNE"),
    ("sub-left", "left", "RETURNED", "CONSENT_REVOKED"),
)


@pytest.fixture
def study(team):
    return make_study(team, recruitment=PROLIFIC)


def problems(page):
    return {row.platform_id: row.problem for row in page.context["mismatches"]}


def filed():
    return dict(Response.objects.values_list("submission_id", "pay_status"))


@pytest.mark.parametrize(
    "content",
    [EXPORT, ("Export\n\n" + EXPORT.upper().replace(",", ";")).encode("utf-16")],
    ids=["plain", "saved again"],
)
def test_reconciliation_lists_every_mismatch(study, owner_client, content):
    for name in ("fine", "late", "typo", "absent"):
        complete(study, link(name))
    arrive(study, link("quit")).agree()
    assert problems(reconcile(owner_client, study, content)) == {
        pid("ghost"): "Is awaiting review on Prolific, but nothing is stored here.",
        pid("late"): "Finished here, but is timed out on Prolific.",
        pid("quit"): "Is awaiting review on Prolific, but did not finish here (started).",
        pid("typo"): "Finished here, but handed in the code DONNE.",
        pid("absent"): "Finished here, but not in the file.",
    }
    assert {name: status for name, status in filed().items() if status} == {"sub-fine": "paid", "sub-late": "returned"}


def test_a_total_row_is_not_a_submission():
    assert len(reconciliation.read_submissions(f"{EXPORT}Total,,,780,\n".encode())) == 6


def test_another_studys_export_is_refused(study, owner_client):
    complete(study, link("nobody of theirs"))
    assert "another study" in reconcile(owner_client, study, EXPORT).text


def test_every_status(study, owner_client):
    expected = {
        **dict.fromkeys(["RESERVED", "ACTIVE", "UNKNOWN", "AWAITING REVIEW"], ""),
        **dict.fromkeys(["APPROVED", "PARTIALLY APPROVED", "SCREENED OUT"], "paid"),
        **dict.fromkeys(["RETURNED", "TIMED-OUT"], "returned"),
        "REJECTED": "rejected",
    }
    ids = {status: status.lower().replace(" ", "") for status in expected}
    for status, submission in ids.items():
        complete(study, link(status, submission))
    page = reconcile(owner_client, study, export(*((ids[status], status, status, "DONE") for status in ids)))
    assert filed() == {ids[status]: pay for status, pay in expected.items()}
    assert problems(page).keys() == {pid(status) for status in ids if status not in ("AWAITING REVIEW", "APPROVED")}
    assert listed(owner_client, study)[0] == ["reserved", "active", "unknown", "awaitingreview"]
    assert pid("TIMED-OUT") in owner_client.get(reverse("admin:pay", args=[study.pk])).text


def test_a_paid_screen_out_is_paid_and_agrees(team, owner_client):
    adult = {"id": "adult", "text": "?", "options": ["Yes", "No"], "accept": ["Yes"]}
    study = make_study(team, recruitment=PROLIFIC, screening=[adult])
    arrive(study, link("a")).agree().post(adult="No")
    assert not problems(reconcile(owner_client, study, export(("sub-a", "a", "SCREENED OUT", "OUT"))))
    assert filed() == {"sub-a": "paid"}


def test_a_later_file_can_undo_a_return_but_no_payment_or_decision(study, owner_client):
    for name in "abc":
        complete(study, link(name))
    reconcile(owner_client, study, export(("sub-a", "a", "TIMED-OUT", ""), ("sub-b", "b", "APPROVED", "DONE")))
    Response.objects.filter(submission_id="sub-c").update(pay_status="rejected")
    reconcile(owner_client, study, export(*((f"sub-{name}", name, "AWAITING REVIEW", "DONE") for name in "abc")))
    assert filed() == {"sub-a": "", "sub-b": "paid", "sub-c": "rejected"}


def test_a_rejection_in_a_top_up_study_leaves_the_finished_submission_alone(study, owner_client):
    complete(study, link("a"))
    page = reconcile(owner_client, study, export(("top-up", "a", "REJECTED", "NOCODE")))
    assert "Another submission, top-up, is rejected" in problems(page)[pid("a")]
    assert filed() == {"sub-a": ""} and not offers(page)


@pytest.mark.parametrize(("second", "after"), [("AWAITING REVIEW", {"sub-a": ""}), ("APPROVED", {"second": "paid"})])
def test_two_submissions_with_one_code_are_a_mismatch(study, owner_client, second, after):
    complete(study, link("a"))
    page = reconcile(
        owner_client, study, export(("sub-a", "a", "AWAITING REVIEW", "DONE"), ("second", "a", second, "DONE"))
    )
    assert page.context["sent"].agreed == 0 and "pay only one" in problems(page)[pid("a")]
    assert filed() == {"sub-a": ""}
    accept(owner_client, study, offers(page))
    assert filed() == after


def test_a_missing_submission_id_is_offered_and_a_stale_offer_does_nothing(study, owner_client):
    complete(study, link("a", ""))
    moves = offers(reconcile(owner_client, study, export(("sub-a", "a", "AWAITING REVIEW", "DONE"))))
    assert "Filed 0 responses" in accept(owner_client, study, ["0", "x"]).text and filed() == {"": ""}
    assert "Filed 1 response" in accept(owner_client, study, moves).text and filed() == {"sub-a": ""}
    Response.objects.update(pay_status="approved")
    assert "1 had changed" in accept(owner_client, study, moves).text and filed() == {"sub-a": "approved"}


def test_a_link_that_was_passed_on_pays_only_its_owner(study, owner_client):
    complete(study, link("a"))
    complete(study, link("b", "sub-a"))
    page = reconcile(owner_client, study, export(("sub-a", "a", "APPROVED", "DONE")))
    assert Response.objects.get(pay_status="paid").participant.platform_id == pid("a")
    assert list(problems(page)) == [pid("b")]


def test_forty_people_take_as_many_statements_as_two(team, owner_client):
    def statements(people):
        study, names = make_study(team, recruitment=PROLIFIC), [f"p{number}" for number in range(people)]
        for name, response in zip(names, add_responses(study, people), strict=True):
            study.responses.filter(pk=response.pk).update(source="page", submission_id=name, code="DONE")
            study.participants.filter(responses=response.pk).update(platform_id=pid(name))
        content = export(*((name, name, "APPROVED", "DONE") for name in names))
        with CaptureQueriesContext(connection) as queries:
            assert reconcile(owner_client, study, content).context["sent"].agreed == people
        assert study.responses.filter(pay_status="paid").count() == people
        return sum("surveys_response" in query["sql"] for query in queries)

    assert statements(40) <= statements(2)
