from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from surveys.fieldwork import pay, recruitment, withdrawal
from surveys.models import Participant, Response, Study
from surveys.models.participants import SpentSubmission
from surveys.refusal import Refusal
from surveys.studies import lifecycle
from surveys.studies.setup import setup_of
from tests.factories import add_responses, make_study
from tests.prolific import PROLIFIC, link, listed, pid
from tests.visitor import Visitor, arrive, complete

RETURN = "https://app.prolific.com/submissions/complete?cc="
YES_OR_NO = {"text": "?", "options": ["Yes", "No"], "accept": ["Yes"]}


def way_back(visitor):
    return (button := visitor.page.select_one(".actions a")) and button["href"]


def test_a_code_and_a_return_for_each_way_out(team):
    study = make_study(
        team,
        recruitment=PROLIFIC,
        allocation={"cap": 1},
        screening=[{"id": "adult", **YES_OR_NO}],
        quiz=[{"id": "read", **YES_OR_NO}],
    )
    leavers = [
        arrive(study, link("a")).agree().post(adult="Yes").post().post(read="No").post(read="No"),
        arrive(study, link("b")).post(consent="no"),
        arrive(study, link("c")).agree().post(adult="No"),
        arrive(study, link("d")).agree().post(adult="Yes").post().post(read="Yes").finish(),
        arrive(study, link("e")),
    ]
    for visitor, code in zip(leavers, ["QUIZ", "NOPE", "OUT", "DONE", "FULL"], strict=True):
        assert (visitor.code, way_back(visitor)) == (code, RETURN + code)
        assert visitor.response["Refresh"].endswith(f"url={RETURN}{code}")
        assert "DONE" not in "".join(visitor.seen[: -1 if code == "DONE" else None])


def test_a_later_visit_shows_the_receipt_without_leaving(team, time_machine):
    visitor = complete(make_study(team, recruitment=PROLIFIC), link("a"))
    time_machine.move_to(timezone.now() + timedelta(days=1))
    assert visitor.open(visitor.personal_link).code == "DONE"
    assert "Refresh" not in visitor.response


def test_an_unfilled_placeholder_is_not_an_id(team):
    study = make_study(team, recruitment=PROLIFIC)
    template = recruitment.platform_link(setup_of(study))
    assert "?PROLIFIC_PID={{%PROLIFIC_PID%}}&" in template
    visitor = Visitor(template).agree()
    assert "Enter your Prolific ID" in visitor.text and not Participant.objects.exists()
    visitor.agree(platform_id=f" {pid('a').upper()} ").finish()
    assert Response.objects.values_list("participant__platform_id", "submission_id").get() == (pid("a"), "")


@pytest.mark.parametrize("query", ["", "?PROLIFIC_PID=hello"])
def test_only_what_prolific_could_pay_passes_as_its_id(team, query):
    study = make_study(team, recruitment=PROLIFIC)
    visitor = arrive(study, query).agree(platform_id="hello")
    assert "24 letters and digits" in visitor.text and not Participant.objects.exists()
    assert visitor.agree(platform_id=f"{pid('a')}@Email.Prolific.com").finish().code == "DONE"
    assert arrive(study, link("a")).code == "DONE"
    assert arrive(study, "?SESSION_ID=top-up").agree(platform_id=pid("a")).heading == "You have been here before"
    assert Participant.objects.get().platform_id == pid("a")


def test_someone_who_was_let_in_under_a_malformed_id_can_finish(team):
    study = make_study(team, recruitment=PROLIFIC)
    arrive(study, link("a")).agree()
    Participant.objects.update(platform_id="hello")
    assert arrive(study, "?PROLIFIC_PID=hello").finish().code == "DONE"


def test_a_platform_id_resumes_but_cannot_withdraw_or_redirect_mail(team, mailbox):
    study = make_study(team, retest={"waves": 2})
    first = arrive(study, "?id=a").agree().post()
    second = arrive(study, "?id=a")
    assert second.names == first.names and not second.personal_link
    assert "email" not in second.finish().text
    for ending in ("withdraw/", "contact/", "opt-out/"):
        answer = second.client.post(second.address + ending, {"email": "a@example.org", "time_zone": "UTC"})
        assert answer.status_code == 404
    assert Response.objects.get().status == "complete"


def test_two_people_on_one_browser_stay_two(team):
    study = make_study(team, recruitment=PROLIFIC)
    visitor = complete(study, link("a"))
    assert visitor.open(study.link + link("b")).agree().finish().code == "DONE"
    assert sorted(Response.objects.values_list("submission_id", flat=True)) == ["sub-a", "sub-b"]


@pytest.mark.parametrize("same_browser", [True, False])
@pytest.mark.parametrize("days", [1, 40])
def test_a_top_up_study_or_a_shut_wave_hands_out_no_second_code(team, time_machine, same_browser, days):
    study = make_study(team, recruitment=PROLIFIC, retest={"waves": 2})
    first = complete(study, link("a"))
    time_machine.move_to(timezone.now() + timedelta(days=days))
    again = (first if same_browser else Visitor()).open(study.link + link("a", "another"))
    assert "DONE" not in again.seen[-1] and "return your submission" in again.text
    assert ("opens on" in again.text) == (days == 1)
    assert "DONE" in arrive(study, link("a")).text


@pytest.mark.parametrize("first_link", [link("a", ""), link("a", "returned")])
def test_the_submission_under_which_someone_finishes_is_the_one_approved(team, owner_client, first_link):
    study = make_study(team, recruitment=PROLIFIC)
    arrive(study, first_link).agree()
    assert arrive(study, link("a")).finish().code == "DONE"
    assert listed(owner_client, study)[0] == ["sub-a"]


def test_a_purge_waits_for_someone_who_is_still_to_be_paid(team, time_machine):
    study = make_study(team, recruitment=PROLIFIC)
    visitor = arrive(study, link("a")).agree()
    arrive(study, link("gone")).agree()
    lifecycle.close_study(study, "test")
    with pytest.raises(Refusal, match="still answering"):
        withdrawal.purge_identities(study, "test")
    assert visitor.finish().code == "DONE"
    time_machine.move_to(timezone.now() + timedelta(hours=2))
    withdrawal.purge_identities(study, "test", unpaid=1)
    assert not Participant.objects.exclude(platform_id="").exists()


def test_a_purge_counts_whom_it_would_leave_unpaid(team, owner_client):
    study = make_study(team, recruitment=PROLIFIC)
    for name in "abc":
        complete(study, link(name))
    arrive(study, link("a", "top-up"))
    slow = arrive(study, link("slow")).agree()
    Response.objects.filter(submission_id="sub-b").update(pay_status="returned")
    Response.objects.filter(submission_id="sub-c").update(pay_status="paid")
    lifecycle.close_study(study, "test")
    address = reverse("admin:purge", args=[study.pk])
    assert "2 finished responses" in owner_client.get(address).text
    slow.finish()
    assert "3 finished responses" in owner_client.post(address, {"confirm": "on", "unpaid": 2}, follow=True).text
    assert Participant.objects.exclude(platform_id="").count() == 4
    owner_client.post(address, {"confirm": "on", "unpaid": 3})
    assert not Participant.objects.exclude(platform_id="").exists() and not SpentSubmission.objects.exists()
    slow.open(f"{slow.personal_link}?SESSION_ID=sub-slow")
    assert not Response.objects.exclude(submission_id="").exists()


SONA = "https://uni.sona-systems.com/webstudy_credit.aspx?experiment_id=1&credit_token=t"


@pytest.mark.parametrize(
    "ending", ["", "&survey_code=", "&survey_code=XXXX", "&survey_code={id}", "&survey_code=${e://Field/id}"]
)
def test_sona_gets_the_persons_own_code(team, ending):
    settings = {"platform": "sona", "id_parameter": "sona", "returns": {"complete": SONA + ending}}
    assert way_back(complete(make_study(team, recruitment=settings), "?sona=30039")) == f"{SONA}&survey_code=30039"


@pytest.mark.parametrize("box", ["codes", "returns"])
def test_prolifics_completion_address_gives_its_code(team, box):
    study = make_study(team, recruitment={"platform": "prolific", box: {"complete": RETURN + "C1A2B3"}})
    visitor = complete(study, link("a"))
    assert (visitor.code, way_back(visitor)) == ("C1A2B3", RETURN + "C1A2B3")


@pytest.mark.parametrize(
    ("settings", "refusal"),
    [
        ({"platform": "sona", "codes": {"complete": "C1"}}, "A code grants no credit"),
        ({"platform": "sona", "returns": {"complete": "https://uni.sona-systems.com/"}}, "whom to credit"),
        ({"platform": "connect", "codes": {"complete": "https://connect.example.org/done"}}, "is an address"),
        (PROLIFIC | {"returns": {"complete": RETURN + "OLD"}}, "another code than DONE"),
    ],
)
def test_a_study_that_could_not_pay_does_not_open(team, settings, refusal):
    study = make_study(team, recruitment=settings, opened=False)
    with pytest.raises(Refusal, match=refusal):
        lifecycle.open_study(study, "test")
    Study.objects.update(state="open")  # As an earlier version would have let it.
    lifecycle.change(study, "test", "Edited.", title="Still editable")
    lifecycle.close_study(study, "test")
    assert Study.objects.values_list("title", "state").get() == ("Still editable", "closed")


def test_connect_never_sends_a_screen_out_to_the_completion_address(team):
    settings = {"platform": "connect", "returns": {"complete": "https://connect.example.org/done"}}
    study = make_study(team, recruitment=settings, screening=[{"id": "adult", **YES_OR_NO}])
    assert not way_back(arrive(study, "?participantId=A").agree().post(adult="No"))
    assert way_back(arrive(study, "?participantId=B").agree().post(adult="Yes").finish()).endswith("/done")


def test_anyone_else_gets_a_code_of_their_own(study):
    assert len({complete(study).code for _ in range(3)} - {None}) == 3


def test_the_approval_list_ignores_exclusion_and_withdrawal(team, owner_client):
    checks = [{"id": name, "text": f"Pick 5 ({name}).", "answer": 5} for name in ("one", "two")]
    study = make_study(team, recruitment=PROLIFIC, questionnaires=[{"instrument": "xeq", "checks": checks}])
    complete(study, link("good"), xeq_19=5, xeq_20=5)
    complete(study, link("slip"), xeq_19=5, xeq_20=1)
    complete(study, link("careless"), xeq_19=1, xeq_20=1)
    complete(study, link("gone"), xeq_19=5, xeq_20=5).follow("Withdraw from this study").post()
    slow = arrive(study, link("slow")).agree()
    assert [row.submission_id for row, _ in pay.grounds_for_rejection(setup_of(study), 1)] == ["sub-careless"]
    ids, marker = listed(owner_client, study)
    assert ids == ["sub-good", "sub-slip", "sub-careless", "sub-gone"]
    slow.finish()
    owner_client.post(reverse("admin:pay", args=[study.pk]), {"listed": marker})
    assert listed(owner_client, study)[0] == ["sub-slow"]


def test_approving_a_stale_list_undoes_no_decision(team, owner_client):
    study = make_study(team, recruitment=PROLIFIC)
    for name in "abc":
        complete(study, link(name))
    _, marker = listed(owner_client, study)
    Response.objects.filter(submission_id="sub-a").update(pay_status="rejected")
    Response.objects.filter(submission_id="sub-b").update(pay_status="paid")
    owner_client.post(reverse("admin:pay", args=[study.pk]), {"listed": f"{marker} {10**30}"})
    assert list(Response.objects.order_by("pk").values_list("pay_status", flat=True)) == [
        "rejected",
        "paid",
        "approved",
    ]


def test_grounds_for_rejection_follow_neither_the_rules_nor_the_pilots(team):
    checks = [{"id": name, "text": f"Pick 5 ({name}).", "answer": 5} for name in ("one", "two")]
    questionnaires = [{"instrument": "xeq", "checks": checks}]
    study = make_study(team, recruitment=PROLIFIC, questionnaires=questionnaires, rules={"attention": "off"})
    complete(study, link("careless"), xeq_19=1, xeq_20=1)
    for name in ("fast", "pilot"):
        complete(study, link(name) + f"&pilot={study.pilot_key}" * (name == "pilot"), xeq_19=5, xeq_20=5)
    add_responses(study, 12)
    # Thirteen people take 600 s and one 60 s: the mean is 561, and the deviation 139. The pilot would hide that.
    study.responses.update(source="page", seconds=600)
    study.responses.filter(submission_id="sub-fast").update(seconds=60)
    study.responses.filter(kind="pilot").update(seconds=9000)
    assert {row.submission_id for row, _ in pay.grounds_for_rejection(setup_of(study), 1)} == {
        "sub-careless",
        "sub-fast",
    }
