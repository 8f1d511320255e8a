import pytest

from analysis.runs import scoring
from surveys.fieldwork.recording import Entry, record
from surveys.models import AuditEntry, Contact
from tests.factories import add_responses
from tests.program import XEQ, refusal


def ids(answer):
    return [row["id"] for row in answer.json()["results"]]


def test_pages_neither_skip_nor_repeat_while_responses_arrive(study, program):
    expected = [response.pk for response in add_responses(study, 5)]
    page = program.get(f"studies/{study.slug}/responses/", page_size=2)
    seen = ids(page)
    expected += [response.pk for response in add_responses(study, 2)]
    while address := page.json()["next"]:
        seen += ids(page := program.get(address))
    assert seen == expected


def test_pilots_stay_apart_and_an_unfinished_import_stays_hidden(study, program):
    real, pilot, staged = (record(study, [Entry(XEQ)], "api", kind=kind)[0].pk for kind in ("real", "pilot", "staged"))
    address = f"studies/{study.slug}/responses/"
    assert (ids(program.get(address)), ids(program.get(address, pilots="true"))) == ([real], [pilot])
    assert refusal(program.get(f"{address}{staged}/")) == (404, "not_found")


def test_filters_find_a_person_or_a_status(study, program):
    first, second = (program.submit(study, platform_id=name).json() for name in ("user-1", "user-2"))
    unfinished = record(study, [Entry({}, status="started")], "import")[0].pk
    address = f"studies/{study.slug}/responses/"
    assert ids(program.get(address, platform_id="user-2")) == [second["id"]]
    assert ids(program.get(address, participant=first["participant"], wave=1)) == [first["id"]]
    assert ids(program.get(address, status="started")) == ids(program.get(address, included="false")) == [unfinished]
    assert ids(program.get(address, platform_id="user-3")) == []


def test_platform_ids_come_only_when_asked_for_and_reading_is_logged(study, program):
    program.submit(study, platform_id="user-1")
    Contact.objects.create(participant=study.participants.get(), email="ada@example.org", time_zone="UTC")
    address = f"studies/{study.slug}/responses/"
    assert b"user-1" not in program.get(address).content + program.get(address).content
    identified = program.get(address, platform_ids="true")
    assert identified.json()["results"][0]["platform_id"] == "user-1"
    assert b"ada@" not in identified.content
    readings = {entry.what for entry in AuditEntry.objects.filter(what__startswith="Read")}
    assert readings == {"Read individual responses.", "Read individual responses, with platform ids."}


def test_scores_follow_a_response_and_go_with_it(study, program):
    stored = program.submit(study)
    address = f"studies/{study.slug}/scores/"
    assert program.get(address).json()["results"][0]["scores"] == {}
    scoring.score_study(study.pk)
    assert program.get(address).json()["results"][0]["scores"]["xeq"]["person"] == pytest.approx(69 / 18)
    for _ in range(2):
        erased = program.post(stored["Location"] + "erase/").json()
        assert (erased["status"], erased["answers"], erased["condition"]) == ("withdrawn", {}, None)
    assert program.get(address).json()["results"][0]["scores"] == {}
