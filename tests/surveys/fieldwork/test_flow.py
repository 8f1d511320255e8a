from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from surveys.definitions.study import FrozenFlow
from surveys.fieldwork import withdrawal
from surveys.models import Participant, Response
from surveys.refusal import Refusal
from tests.factories import make_study
from tests.visitor import Visitor, arrive, complete

SCREENING = [
    {"id": "age", "text": "Age?", "kind": "number", "minimum": 18, "maximum": 30},
    {"id": "field", "text": "Subject?", "kind": "multiple", "options": ["Maths", "Art"], "accept": ["Maths"]},
]
QUIZ = [
    {"id": "about", "text": "About?", "options": ["Loans", "Cats"], "accept": ["Loans"]},
    {"id": "seen", "text": "Seen?", "kind": "multiple", "options": ["Chat", "Map"], "accept": ["Chat"]},
]
CHECKED = {
    "instrument": "sse",
    "order": "random",
    "checks": [{"id": "swim", "text": "I swim to work."}, {"id": "pick", "text": "Select the last.", "answer": 7}],
}


@pytest.mark.parametrize(
    ("answers", "status"),
    [
        ({"age": 18, "field": ["Art", "Maths"]}, "started"),
        ({"age": 31, "field": "Maths"}, "screened_out"),
        ({"age": 20, "field": "Art"}, "screened_out"),
    ],
)
def test_screening_comes_before_allocation(team, answers, status):
    visitor = arrive(make_study(team, screening=SCREENING)).agree()
    assert "30" not in visitor.page.form.text
    visitor.post(**answers)
    response = Response.objects.get()
    assert (response.status, bool(response.condition), response.holds_place) == (status, *[status == "started"] * 2)


def test_screening_follows_the_group(team):
    study = make_study(team, groups=["Student", "Parent"], screening=[SCREENING[0] | {"group": "Student"}])
    assert arrive(study).agree().choose("Student").names == ["age"]
    assert "The assistant" in arrive(study).agree().choose("Parent").text
    assert arrive(study).agree().choose("None of these").heading == "Thank you for your interest"


@pytest.mark.parametrize(
    ("answers", "allowed", "status"),
    [
        ({"about": "Loans", "seen": "Chat"}, 0, "started"),
        ({"about": "Loans", "seen": ["Chat", "Map"]}, 0, "failed_quiz"),
        ({"about": "Cats", "seen": "Chat"}, 1, "started"),
    ],
)
def test_a_failed_quiz_ends_early_and_frees_the_place(team, answers, allowed, status):
    arrive(make_study(team, quiz=QUIZ, quiz_mistakes_allowed=allowed, quiz_recall=True)).agree().post().post(**answers)
    assert Response.objects.values_list("status", "holds_place").get() == (status, status == "started")


@pytest.mark.parametrize(("second", "status"), [("Loans", "started"), ("Cats", "failed_quiz")])
def test_a_quiz_gives_two_tries_with_the_stimulus_to_read(team, second, status):
    conditions = [{"name": "P", "stimulus": {"text": "It lends money."}}]
    visitor = arrive(make_study(team, quiz=QUIZ, conditions=conditions)).agree().post()
    assert "It lends money." in visitor.text and "two tries" in visitor.text
    wrong = visitor.form(about="Cats", seen="Chat")
    visitor.send(*wrong).send(*wrong)  # A double click is one try.
    assert "It lends money." in visitor.text and "your last try" in visitor.text
    visitor.post(about=second, seen="Chat")
    response = Response.objects.get()
    assert (response.status, response.answers["about"]) == (status, second)
    assert "quiz (first try)" in response.page_seconds


def test_a_quiz_in_a_repeat_shows_its_own_round_and_has_its_own_tries(team):
    shows = [{"show": {"text": f"Text {level}."}, "when": {"style": level}} for level in "ab"]
    inner = [*shows, {"ask": {"quiz": True, "questions": QUIZ[:1]}}]
    steps = [{"repeat": "style", "order": "fixed", "steps": inner}, {"ask": {"instrument": "sse"}}]
    variables = {"style": {"levels": ["a", "b"], "within": True}}
    visitor = arrive(make_study(team, variables=variables, steps=steps, conditions=[], questionnaires=[])).agree()
    for level in "ab":
        visitor.post().post(about="Cats")
        assert visitor.page.details.get_text(" ", strip=True) == f"What you were shown Text {level}."
        visitor.post(about="Loans")
    assert visitor.finish().heading == "Thank you"


def test_a_recall_test_hides_the_stimulus_and_is_not_for_prolific(team):
    visitor = arrive(make_study(team, quiz=QUIZ, quiz_recall=True)).agree()
    assert "The assistant" in visitor.text and "The assistant" not in visitor.post().text
    prolific = {"platform": "prolific", "codes": {"complete": "DONE"}}
    with pytest.raises(Refusal, match="Prolific forbids"):
        make_study(team, slug="other", quiz=QUIZ, quiz_recall=True, recruitment=prolific)


def test_a_quiz_in_a_revision_from_the_first_release_stays_a_recall_test():
    flow = FrozenFlow.parse({"title": "Old", "quiz": QUIZ})
    assert [page.recall for page in flow.asks.values()] == [True]


def test_minimum_viewing_time(team, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    study = make_study(team, conditions=[{"name": "P", "stimulus": {"text": "Read.", "minimum_seconds": 30}}])
    visitor = arrive(study).agree()
    time_machine.shift(timedelta(seconds=18))
    assert "continue in 12 seconds" in visitor.post().text
    time_machine.shift(timedelta(seconds=12))
    assert visitor.post().names


def test_the_time_limit_ends_the_study_but_loses_no_answer(team, time_machine):
    study = make_study(team, time_limit_minutes=10, questionnaires=["xeq", "sus"], debrief="It was a mock-up.")
    early, late = arrive(study).agree().post(), arrive(study).agree().post()
    late.post(**late.plausible())
    time_machine.move_to(timezone.now() + timedelta(minutes=11))
    assert (early.post(**early.plausible()).heading, early.code) == ("The time is up", None)
    assert "It was a mock-up." in late.finish().text
    assert [(row.status, len(row.answers)) for row in Response.objects.order_by("pk")] == [
        ("timed_out", 18),
        ("complete", 28),
    ]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("12", 12),
        (" 2,5 ", 2.5),
        ("0", 0),
        ("1.234", 1.234),
        *((text, None) for text in ("1,234", "nan", "1e3", "-1", "99")),
    ],
)
def test_own_questions(team, typed, stored):
    questions = [
        {"id": "years", "text": "Years?", "kind": "number", "minimum": 0, "maximum": 80},
        {"id": "remarks", "text": "Remarks?", "kind": "text", "optional": True},
    ]
    visitor = (
        arrive(make_study(team, conditions=[], questionnaires=[{"questions": questions}])).agree().post(years=typed)
    )
    assert Response.objects.get().answers == ({} if stored is None else {"years": stored})
    assert bool(visitor.page.select(".why")) == (stored is None)


def test_random_order_is_stable_and_stored_as_shown(team):
    study, orders, places = make_study(team, conditions=[], questionnaires=[CHECKED]), set(), set()
    for _ in range(6):
        visitor = arrive(study).agree()
        names = visitor.names
        assert visitor.open(visitor.address).names == visitor.post().names == names
        disguises = {visitor.name_of("I swim"): "swim", visitor.name_of("Select the last"): "pick"}
        visitor.finish()
        shown = Response.objects.latest("pk").shown["questionnaire-1"]
        assert shown == [disguises.get(name, name) for name in names]
        orders.add(tuple(key for key in shown if key.startswith("sse")))
        places.add(shown.index("swim"))
    assert len(orders) == 6 and len(places) > 1


def test_checks_look_like_items_in_the_markup(team):
    visitor = arrive(make_study(team, conditions=[], questionnaires=[CHECKED])).agree()
    shapes = {
        frozenset((tag.name, *tag.attrs, *tag.get("class", ())) for tag in box.select("*"))
        for box in visitor.page.select("fieldset")
    }
    assert len(shapes) == 1
    assert all(name.removeprefix("sse_").isdigit() for name in visitor.names) and len(set(visitor.names)) == 21
    offered = [radio["value"] for radio in visitor.page.select(f"[name={visitor.name_of('I swim')}]")]
    assert offered == list("123567")


def test_studies_that_exclude_each_other(team):
    first = make_study(team, screening=SCREENING[:1])
    arrive(first, "?id=too-old").agree().post(age=60)
    anonymous = arrive(first).agree().post(age=20)
    arrive(first, "?id=took-first").agree().post(age=20)
    second = make_study(team, excludes=[first.slug])
    complete(second, "?id=took-second")
    refused = [arrive(second, "?id=took-first"), arrive(first, "?id=took-second"), anonymous.open(second.link)]
    assert [visitor.heading for visitor in refused] == ["Thank you for your interest"] * 3
    assert complete(second, "?id=too-old").code


def test_a_kiosk_serves_one_person_after_another_and_its_history_cannot_withdraw(study):
    visitor = Visitor(study.kiosk_link).agree()
    history, link = visitor.address, visitor.personal_link
    assert (visitor.post().response["Cache-Control"], visitor.page.select("[data-page]")) == ("no-store", [])
    assert visitor.finish().follow("Next participant").agree().finish().code
    assert Response.objects.filter(status="complete").count() == 2
    assert (visitor.open(history).heading, visitor.code, visitor.personal_link) == ("This session is over", None, None)
    assert Visitor(link).code
    assert visitor.open(history + "withdraw/").response.status_code == 404
    assert Visitor(link + "withdraw/").post().heading == "You are no longer in this study"


def test_someone_who_resumes_by_id_is_told_how_to_withdraw(team):
    study = make_study(team, recruitment={"id_parameter": "id"})
    assert "ask the researcher" not in arrive(study, "?id=p1").agree().text
    elsewhere = arrive(study, "?id=p1")
    assert "ask the researcher to erase" in elsewhere.text and "ask the researcher to erase" in elsewhere.finish().text
    withdrawal.erase(Participant.objects.get(), "a researcher")
    assert "withdraw" not in arrive(study, "?id=p1").text


def test_a_broken_link_is_explained_in_the_browsers_language(db):
    assert Visitor("/s/nothing/", accept_language="sw, de-AT;q=0.8").page.html["lang"] == "de"


def test_translations(team):
    instrument = {
        "name": "Mine",
        "scale": {1: "No", 2: "Yes"},
        "items": [{"id": "a", "text": "Clear?"}],
        "translations": {"de": {"scale": {1: "Nein", 2: "Ja"}, "items": {"a": "Klar?"}}},
    }
    question = {"id": "job", "text": "Job?", "options": ["Nurse", "Cook"]}
    study = make_study(
        team,
        conditions=[],
        questionnaires=[{"instrument": instrument, "questions": [question]}],
        translations={"de": {"consent": "Wir speichern.", "Cook": "Koch"}, "ar": {"I agree to take part": "أوافق {0}"}},
    )
    arabic = arrive(study, "?lang=ar")
    assert (arabic.page.html["dir"], arabic.page.button.text) == ("rtl", "أوافق {0}")
    visitor = arrive(study).follow("Deutsch")
    assert "Wir speichern." in visitor.text
    assert "Klar? Nein Ja Job? Nurse Koch Abschließen" in visitor.agree().text
    assert visitor.post(a=2, job="Cook").heading == "Vielen Dank"
    assert Response.objects.values_list("language", "answers").get() == ("de", {"a": 2, "job": "Cook"})


def test_a_preview_shows_every_page_and_stores_nothing(team, owner):
    study = make_study(team, opened=False, groups=["A", "B"], screening=SCREENING, quiz=QUIZ, debrief="A mock-up.")
    visitor = Visitor()
    visitor.client.force_login(owner)
    visitor.open(reverse("admin:preview", args=[study.pk, study.conditions.get(name="Blamed").pk]))
    visitor.follow("I agree to take part")
    while visitor.heading != "Thank you":
        visitor.follow("Continue")
    pages = "".join(visitor.seen)
    assert all(text in pages for text in ("describes you", "Age?", "repeats itself", "About?", "xeq_18", "A mock-up."))
    assert not Participant.objects.exists()
