import pytest
from django.urls import reverse

from surveys.fieldwork import exclusions
from surveys.fieldwork.progress import progress
from surveys.fieldwork.recording import Entry, record
from surveys.models import AuditEntry, Response
from surveys.refusal import Refusal
from tests.factories import edit_study, make_study
from tests.visitor import arrive

PAIRS = [[f"i{n}", f"i{n + 1}"] for n in range(1, 13, 2)]


def judged(study, digits, seconds=None, **more):
    [instrument] = study.revision.flow.instruments.values()
    answers = dict(zip(instrument.item_ids, map(int, digits), strict=True)) | more
    return record(study, [Entry(answers, seconds=seconds)], "api")[0]


def pool(team, **pairs):
    items = [{"id": f"i{n}", "text": "?"} for n in range(1, 13)]
    return make_study(team, questionnaires=[{"name": "Pool", "scale": {1: "No", 7: "Yes"}, "items": items, **pairs}])


@pytest.mark.parametrize(
    ("digits", "shape"),
    [
        ("555555555555555555", "one answer throughout"),
        ("151515151515151515", "a zigzag"),
        ("343434343434343434", "a zigzag"),
        ("123454321234543212", "a staircase"),
        ("345432123454321234", "a staircase"),
        ("123432123432123432", None),
        ("555555555555555554", None),
        ("444444444443232323", None),
    ],
)
def test_patterns_only_flag_by_default(study, digits, shape):
    response = judged(study, digits)
    assert response.flags == ({"pattern": f"XAI Experience Quality (XEQ): {shape}."} if shape else {})
    assert response.included


@pytest.mark.parametrize(("digits", "flags"), [("2222222213571357135", []), ("2222222221357135713", ["long_string"])])
def test_a_run_of_more_than_eight_on_a_scale_keyed_both_ways(team, digits, flags):
    assert list(judged(make_study(team, questionnaires=["sse"]), digits).flags) == flags


def test_a_run_is_counted_in_the_order_shown(team):
    visitor = arrive(make_study(team, conditions=[], questionnaires=[{"instrument": "sse", "order": "random"}])).agree()
    visitor.post(**dict(zip(visitor.names, "2222222221357135713", strict=True)))
    assert list(Response.objects.get().flags) == ["long_string"]


@pytest.mark.parametrize(
    ("kind", "digits", "flagged"),
    [
        ("opposite_pairs", "566512234471", False),
        ("opposite_pairs", "566512237771", True),
        ("similar_pairs", "147425631513", False),
        ("similar_pairs", "147425631514", True),
    ],
)
def test_pairs(team, kind, digits, flagged):
    assert (kind in judged(pool(team, **{kind: PAIRS}), digits).flags) == flagged


@pytest.mark.parametrize(("minutes", "seconds", "flagged"), [(10, 299, True), (10, 300, False), (None, 1, False)])
def test_under_half_the_stated_time(team, minutes, seconds, flagged):
    assert judged(make_study(team, minutes=minutes), "124351243512435124", seconds).flagged == flagged


@pytest.mark.parametrize(("swim", "pick", "included"), [(1, 7, True), (3, 7, True), (5, 7, False), (1, 6, False)])
def test_a_failed_check_excludes(team, swim, pick, included):
    checks = [{"id": "swim", "text": "I swim."}, {"id": "pick", "text": "Pick 7.", "answer": 7}]
    study = make_study(team, questionnaires=[{"instrument": "sse", "checks": checks}])
    assert judged(study, "1357135713571357135", swim=swim, pick=pick).included == included


def test_an_override_is_logged_and_outlasts_the_rules(study):
    kept, dropped, honest = judged(study, "5" * 18), judged(study, "4" * 18), judged(study, "124351243512435124")
    with pytest.raises(Refusal, match="reason"):
        exclusions.override(kept, "include", " ", "me")
    exclusions.override(kept, "include", "Delighted, by their remarks.", "me")
    exclusions.override(honest, "exclude", "A colleague.", "me")
    edit_study(study, rules={"pattern": "exclude"})
    exclusions.rescreen(study)
    verdicts = dict(Response.objects.values_list("pk", "exclusion"))
    assert verdicts == {kept.pk: "", dropped.pk: "pattern", honest.pk: "override"}
    total, _ = progress(study)
    assert (total.analysed, total.excluded) == (1, {"Answered in a pattern": 1, "Excluded by the researcher": 1})
    assert AuditEntry.objects.filter(who="me", what__contains=kept.participant.label).exists()
    assert all(len(answers) == 18 for answers in Response.objects.values_list("answers", flat=True))


def test_the_admin_shows_the_evidence_and_takes_a_decision(study, owner_client):
    arrive(study).agree().finish(**{f"xeq_{n}": 5 for n in range(1, 19)})
    honest = judged(study, "124351243512435124")
    flagged = Response.objects.get(flagged=True)
    listing = owner_client.get(reverse("admin:participants", args=[study.pk]), {"view": "flagged"}).text
    assert flagged.participant.label in listing and honest.participant.label not in listing
    address = reverse("admin:response", args=[study.pk, flagged.pk])
    page = owner_client.get(address).text
    assert all(
        text in page for text in ("one answer throughout", "was satisfying", "Strongly Agree", "Time on stimulus")
    )
    owner_client.post(address, {"action": "override", "override": "exclude", "override_note": "Too quick."})
    assert Response.objects.get(included=False) == flagged
    assert "Excluded" in owner_client.get(reverse("admin:log", args=[study.pk])).text


def test_the_list_takes_as_many_queries_for_three_as_for_one(study, owner_client, django_assert_num_queries):
    address = reverse("admin:participants", args=[study.pk])
    arrive(study).agree()
    owner_client.get(address)
    with django_assert_num_queries(99, exact=False) as one:
        owner_client.get(address)
    expected = len(one)
    arrive(study).agree(), arrive(study).agree()
    with django_assert_num_queries(expected):
        owner_client.get(address)
