import csv
import io
import json
from collections import Counter
from datetime import timedelta

import pytest
import time_machine
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.utils import timezone

from analysis.exports.dataset import Choices, dataset, unwatched
from analysis.exports.formats.delimited import stream_csv
from analysis.exports.formats.sav import write_sav
from analysis.exports.formats.workbook import write_xlsx
from surveys.fieldwork import exclusions, withdrawal
from surveys.fieldwork.recording import Entry, record
from surveys.importing import batches, storing
from surveys.importing.options import Options
from surveys.instruments.scoring import formulas
from surveys.models import Block, Contact, Participant, PendingWork, Response
from surveys.refusal import Refusal
from surveys.studies import lifecycle
from surveys.studies.setup import setup_of
from tests.factories import add_responses, edit_study, make_study
from tests.shared import shared_file
from tests.surveys.importing.files import SSE, SUS, TLX, XEQ, as_csv
from tests.visitor import arrive, complete
from tests.worker import do_jobs

pytestmark = pytest.mark.django_db
VARIED = [1, 4, 2, 5, 3, 3, 1, 2, 4, 4, 5, 1, 3, 2, 2, 5, 4, 1]


def xeq_file(*people, header="participant", extra=()):
    return [[header, *XEQ.item_ids, *extra], *([name, *VARIED, *rest] for name, *rest in map(list, people))]


def stored(study, *fields):
    return list(study.responses.order_by("pk").values_list("participant__label", *fields))


def undo(study):
    batches.undo(study.imports.filter(state="done").first(), "test")
    do_jobs("import", "import removal", "unconfirmed uploads")


def test_a_qualtrics_export_is_stored_without_its_preview_or_addresses(study, run):
    expected = json.loads(shared_file("exports/expected.json").read_text())
    PendingWork.objects.all().delete()
    assert "Imported 25 responses" in run(study, shared_file("exports/qualtrics_text.csv"), "--group", "Team")
    for team, score in expected["system_score_by_team"].items():
        rows = study.responses.filter(kind="real", included=True, group__name=team)
        assert sum(formulas(XEQ).system.apply(row.answers) for row in rows) / 12 == pytest.approx(score)
    assert study.responses.get(status="started").answers == {"xeq_1": 3, "xeq_2": 4, "xeq_3": 5, "xeq_4": 3, "xeq_5": 5}
    everything = [list(rows.values()) for rows in (study.responses, study.participants, study.imports)]
    assert "192.0.2." not in str(everything)
    assert PendingWork.objects.filter(study=study).exists()


def test_the_sse_study_joins_the_conditions_of_the_same_names(team, run):
    study = make_study(team, conditions=[{"name": "Bars"}, {"name": "Baseline"}], questionnaires=["sse", "rtlx"])
    run(study, shared_file("reference/sse/study.csv"), "--group", "condition")
    bars = [formulas(SSE).person.apply(row.answers) for row in study.responses.filter(condition__name="Bars")]
    assert (len(bars), sum(bars) / 44, study.groups.count()) == (44, pytest.approx(0.665782, abs=1e-6), 0)
    assert study.responses.first().answers.keys() == {*SSE.item_ids, *TLX.item_ids}


def test_imported_responses_are_screened(team, run):
    check = {"id": "heed", "text": "Choose the second answer.", "answer": 2}
    study = make_study(team, minutes=10, questionnaires=[{"instrument": "xeq", "checks": [check]}])
    rows = xeq_file(["a", 2, 600], ["b", 5, 600], ["c", 2, 20], extra=["Rate it [Choose the second answer]", "Took"])
    run(study, [*rows, ["d", *[5] * 18, 2, 600]], "--duration", "took")
    verdicts = [(label, list(flags), included) for label, flags, included in stored(study, "flags", "included")]
    assert verdicts == [("a", [], True), ("b", ["attention"], False), ("c", ["speed"], True), ("d", ["pattern"], True)]


def test_a_repeat_adds_nothing_but_equal_answers_are_no_repeat(study, run, tmp_path):
    anonymous = xeq_file(["9:00"], ["9:01"], header="Timestamp")
    run(study, anonymous)
    (tmp_path / "resaved.txt").write_bytes(as_csv([["Title"], *anonymous], "\t", "utf-16"))
    assert "already imported from 'answers.csv'" in run(study, tmp_path / "resaved.txt")
    assert study.responses.count() == 2
    run(study, xeq_file("a", "b"))
    assert "Imported 1 response " in run(study, xeq_file("A", "b", "c"))
    assert (study.responses.count(), study.imports.count()) == (5, 3)


@pytest.mark.parametrize("resaved", [False, True])
def test_a_later_export_of_a_form_adds_only_its_new_rows(study, run, resaved):
    header, *rows = csv.reader(io.StringIO(shared_file("exports/google_forms.csv").read_text()))
    run(study, [header, *rows[:18]])
    later = [[f"day {n}", *row[1:]] for n, row in enumerate(rows)] if resaved else rows[:4:-1]
    assert "Imported 6 responses" in run(study, [[*header, "New question"], *later])
    assert "Imported 1 response " in run(study, [header, ["2031/01/01 9:00:00", *rows[0][1:]]])


def test_a_file_that_nobody_could_be_scored_from_is_refused(study, run):
    with pytest.raises(CommandError, match=r"none could be scored\. xeq_18 has 0 answers"):
        run(study, [XEQ.item_ids, VARIED[:17], VARIED[1:]])


QUESTIONS = [
    {"id": "age", "text": "Your age?", "kind": "number"},
    {"id": "uses", "text": "What do you use it for?", "kind": "multiple", "options": ["Work, paid", "Play"]},
    {"id": "role", "text": "Your role?", "options": ["Clerk", "Manager"]},
]


def test_the_studys_questions_variables_language_and_version_are_imported(team, run):
    design = {"variables": {"detail": ["low", "high"], "tone": ["warm", "cold"]}, "conditions": []}
    page = {"instrument": "xeq", "questions": QUESTIONS}
    study = make_study(team, system={"name": "Loans", "version": "2"}, questionnaires=[page], **design)
    old = study.system_version.system.versions.create(name="1")
    extra = [
        "AGE",
        "What do you use it for?",
        "Your role",
        "Tone",
        "detail",
        "UserLanguage",
        "version",
        "Site",
        "Email",
    ]
    rows = xeq_file(
        ["a", 41, "Play, Work, paid", "Cook", "cold", "Low", "DE", 1, "Leeds", "a@example.org"], extra=extra
    )
    with pytest.raises(CommandError, match=r"row 2 'Cook' is not an answer.*--missing Cook.*--item role="):
        run(study, rows)
    rows[1][21] = "clerk"
    assert "Left behind: 'Site', 'Email'" in run(study, rows)
    response = study.responses.get()
    assert [response.answers[key] for key in ("age", "uses", "role")] == [41, ["Work, paid", "Play"], "Clerk"]
    assert (response.condition.name, response.language, response.system_version) == ("low, cold", "de", old)


def test_other_columns_are_kept_as_questions_that_nobody_is_asked(study, run):
    complete(study)
    rows = xeq_file(["a", "Slow, but clear", "a@example.org"], extra=["Any comments?", "Contact"])
    with pytest.raises(CommandError, match="never kept"):
        run(study, rows, "--keep", "Contact")
    run(study, rows, "--keep", "Any comments?")
    assert b'"Slow, but clear"' in exported(study)
    complete(study)
    assert [each.answers.get("any_comments") for each in study.responses.order_by("pk")] == [
        None,
        "Slow, but clear",
        None,
    ]
    undo(study)
    study.refresh_from_db()
    assert not study.revision.flow.questions


@pytest.mark.parametrize("rows", ["responses", "blocks"])
def test_our_own_export_of_blocks_imports_back_unchanged(team, run, tmp_path, rows):
    page = {"instrument": "rtlx", "questions": [{"id": "note", "text": "Anything else?", "kind": "text"}]}
    variables = {"help": {"levels": ["with help", "no help"], "within": True}}
    steps = [{"ask": "xeq"}, {"repeat": "help", "steps": [{"ask": page}]}]
    source, target = (make_study(team, questionnaires=[], variables=variables, steps=steps) for _ in range(2))

    def blocks(*points):
        own = zip(variables["help"]["levels"], points, strict=False)
        answers = [({"help": level}, dict.fromkeys(TLX.item_ids, point) | {"note": level}) for level, point in own]
        return [Block(position=at, levels=levels, answers=each) for at, (levels, each) in enumerate(answers, 1)]

    once = dict(zip(XEQ.item_ids, VARIED, strict=True))
    entries = [Entry(once, "a", blocks=blocks(3, 9)), Entry(once, "b", blocks=blocks(5), status="started")]
    record(source, [*entries, Entry({"xeq_1": 2}, "c", status="started")], "import")
    (path := tmp_path / "data.csv").write_bytes(exported(source, rows))
    run(target, path)
    assert exported(target, rows).decode() == exported(source, rows).decode()
    assert "Imported 0 responses" in run(source, path)


def test_other_answers_under_a_known_id_need_a_decision(study, run):
    run(study, xeq_file(["1", "Praised"], extra=["condition"]))
    other = [["participant", *XEQ.item_ids], ["1", *reversed(VARIED)]]
    with pytest.raises(CommandError, match="already has other answers"):
        run(study, other)
    run(study, other, "--as-wave", "2")
    assert stored(study, "wave", "condition__name") == [("1", 1, "Praised"), ("1", 2, "Praised")]
    undo(study)
    assert stored(study, "wave", "participant__kind") == [("1", 1, "real")]
    run(study, other, "--id", "")
    assert study.participants.count() == 2


def test_a_later_export_completes_an_unfinished_row_and_undo_takes_that_back(study, run):
    run(study, [["participant", *XEQ.item_ids], ["a", 1, 4]])
    first = study.imports.get()
    run(study, xeq_file("a"))
    assert stored(study, "included", "answers") == [("a", True, dict(zip(XEQ.item_ids, VARIED, strict=True)))]
    with pytest.raises(Refusal, match="Undo that one first"):
        batches.undo(first, "test")
    undo(study)
    assert stored(study, "status", "included", "answers") == [("a", "started", False, {"xeq_1": 1, "xeq_2": 4})]


def test_mail_addresses_become_codes_that_still_link_waves(study, run, settings):
    run(study, xeq_file(["Joy@example.org"], header="Email"), "--id", "email")
    settings.SECRET_KEY = "the key of another installation"
    run(study, xeq_file(["joy@example.org", "x"], header="Email", extra=["Note"]), "--id", "email", "--as-wave", "2")
    assert study.responses.count() == 2
    assert "joy" not in study.participants.get().label.lower()


def test_undo_removes_the_import_and_its_groups_and_nothing_else(study, run):
    (own,) = add_responses(study, 1)
    rows = xeq_file(["a", "Lab"], extra=["Team"])
    run(study, rows, "--group", "Team")
    imported = study.responses.get(source="import")
    for response in (own, imported):
        response.scores.create(study=study, instrument="xeq", person=3, system=3)
    Contact.objects.create(participant=imported.participant, email="ada@example.org")
    batches.undo(study.imports.get(), "test")
    assert list(study.responses.filter(kind="real")) == [own]
    do_jobs("import", "import removal", "unconfirmed uploads")
    assert (study.scores.get().response, Contact.objects.count()) == (own, 0)
    assert (list(study.responses.all()), study.participants.count(), study.groups.count()) == ([own], 1, 0)
    assert "Imported 1 response" in run(study, rows)


def test_a_files_groups_and_conditions_are_never_offered_to_participants(study, run):
    complete(study)
    run(study, xeq_file(["a", "Staff", "Old"], ["b", "Guests", "Old"], extra=["stakeholder_group", "condition"]))
    for _ in range(3):
        assert "The assistant" in arrive(study, "?group=Staff").agree().text
    found = Counter(study.responses.values_list("source", "group__name", "condition__name"))
    assert found == {
        ("page", None, "Praised"): 2,
        ("page", None, "Blamed"): 2,
        ("import", "Staff", "Old"): 1,
        ("import", "Guests", "Old"): 1,
    }


@pytest.mark.parametrize(
    ("header", "person"), [("PROLIFIC_PID", "Preview-1"), ("participant", "5F3A9C0B1D2E4F5A6B7C8D9E")]
)
def test_a_platform_id_stays_out_of_exports_and_blocks_a_second_entry(study, run, header, person):
    rows = xeq_file([person], header=header)
    rows[1][5] = ""
    run(study, rows)
    assert person.lower().encode() not in b"".join(stream_csv(dataset(study, Choices(), unwatched))).lower()
    visitor = arrive(study, f"?id={person}")
    assert visitor.send(visitor.address, {"xeq_5": 1}).heading == "You have already taken part"
    run(study, xeq_file([person.upper()], header=header))
    assert study.responses.get().status == "complete"
    lifecycle.close_study(study, "test")
    withdrawal.purge_identities(study, "test")
    assert person.lower() not in str(Participant.objects.values()).lower()


@pytest.mark.parametrize("fault", [RuntimeError, KeyboardInterrupt])
def test_an_import_is_all_or_nothing(study, run, monkeypatch, fault):
    def fail(*_):
        assert list(Response.objects.values_list("kind", flat=True)) == ["staged"] * 3
        raise fault

    monkeypatch.setattr(storing, "TRANSACTION_ROWS", 2)
    monkeypatch.setattr(storing, "publish", fail)
    with pytest.raises(fault):
        run(study, xeq_file(["a", "x"], ["b", "x"], ["c", "y"], extra=["Team"]), "--group", "Team")
    assert [rows.count() for rows in (study.responses, study.participants, study.groups, study.imports)] == [0] * 4


def test_a_bad_last_cell_stores_nothing(study, run):
    with pytest.raises(CommandError, match="Column 'xeq_18', row 3: '9' is outside"):
        run(study, [*xeq_file("a"), ["b", *VARIED[:17], 9]])
    assert not Participant.objects.exists()


def test_another_worker_finishes_what_a_dead_one_began(study, monkeypatch, django_capture_on_commit_callbacks):
    batch = batches.upload(study, ContentFile(as_csv(xeq_file("a", "b")), "a.csv"), "test", confirmed=True)
    waiting = batches.upload(study, ContentFile(as_csv(xeq_file("c")), "b.csv"), "test", confirmed=True)
    name = batch.file.name

    def die(*_):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(storing, "publish", die)
        do_jobs("import", "import removal", "unconfirmed uploads")
    do_jobs("import", "import removal", "unconfirmed uploads")
    waiting.refresh_from_db()
    assert (stored(study, "kind"), waiting.state) == ([("a", "staged"), ("b", "staged")], "queued")
    with time_machine.travel(timezone.now() + timedelta(minutes=2)), django_capture_on_commit_callbacks(execute=True):
        do_jobs("import", "import removal", "unconfirmed uploads")
    assert stored(study, "kind") == [("a", "real"), ("b", "real"), ("c", "real")]
    assert not default_storage.exists(name)


def test_an_upload_that_nobody_confirms_is_deleted(study, django_capture_on_commit_callbacks):
    name = batches.upload(study, ContentFile(as_csv(xeq_file("a")), "a.csv"), "test").file.name
    do_jobs("import", "import removal", "unconfirmed uploads")
    assert default_storage.exists(name)
    with time_machine.travel(timezone.now() + timedelta(hours=7)), django_capture_on_commit_callbacks(execute=True):
        do_jobs("import", "import removal", "unconfirmed uploads")
    assert not default_storage.exists(name)
    assert not study.imports.exists()


def test_experts_ratings_go_into_a_review(team, run):
    study = make_study(team, conditions=[], questionnaires=[{"instrument": "sus", "review": True}])
    run(study, [[item.text for item in SUS.items], ["Extremely relevant"] * 10])
    assert study.responses.get().answers == {f"sus_{number}_relevance": 5 for number in range(1, 11)}


def test_saved_mapping_and_dry_run(study, run):
    rows = [[f"Q{number}" for number in range(2, 20)], VARIED]
    batches.save_mapping(study, "Lab", Options(columns=["Q2:Q19"], reverse=["sus_1"]))
    assert "Would import 1 response" in run(study, rows, "--mapping", "Lab", "--dry-run")
    assert not study.responses.exists()
    with pytest.raises(CommandError, match=r"no saved mapping 'Other'\. It has 'Lab'"):
        run(study, rows, "--mapping", "Other")


def exported(study, rows="responses"):
    return b"".join(stream_csv(dataset(study, Choices(), rows=rows)))


def export_file(study, path):
    data = dataset(study, Choices())
    if path.suffix == ".csv":
        path.write_bytes(b"".join(stream_csv(data)))
    else:
        write_xlsx(data, path) if path.suffix == ".xlsx" else write_sav(data, path, unwatched)
    return path


@pytest.mark.parametrize("name", ["data.csv", "data.xlsx", "data.sav"])
def test_our_own_export_imports_back_unchanged(team, run, tmp_path, name):
    questions = [
        {"id": "age", "text": "Your age?", "kind": "number"},
        {"id": "uses", "text": "Used for?", "kind": "multiple", "options": ["Work", "Work; paid", "Play"]},
        {"id": "role", "text": "Your role?", "options": ["Clerk", "Manager"]},
        {"id": "note", "text": "Anything else?", "kind": "text"},
    ]
    check = {"id": "heed", "text": "Choose the second answer.", "answer": 2}
    design = {"groups": ["Büro"], "questionnaires": [{"instrument": "xeq", "checks": [check], "questions": questions}]}
    source, target = make_study(team, **design), make_study(team, **design)
    flow, full = source.revision.flow, dict(zip(XEQ.item_ids, VARIED, strict=True))
    own = {"age": 41.5, "uses": ["Work; paid", "Play"], "role": "Manager", "note": "=1+1,\n“fine”", "heed": 2}
    where = {"group_id": flow.group_ids["Büro"], "condition_id": flow.condition_ids["Blamed"], "seconds": 61.25}
    entries = [
        Entry(full | own, "007", **where),
        Entry(full, "007", wave=2, **where),
        Entry(full | {"heed": 5}),
        Entry({"xeq_1": 2}, status="started"),
        Entry({"age": 12}, status="screened_out"),
    ]
    shown = {"questionnaire-1": ["heed", *reversed(XEQ.item_ids)]}
    responses = record(source, entries, "import", shown=shown, page_seconds={"consent": 3.5}, language="en")
    exclusions.override(responses[1], "exclude", "Came twice.", "test")
    path = export_file(source, tmp_path / name)
    run(target, path)
    assert exported(target).decode() == exported(source).decode()
    assert "Imported 0 responses" in run(source, path)


def test_an_exports_exclusions_stand_under_other_rules(team, run, tmp_path):
    strict, lenient = make_study(team, rules={"pattern": "exclude"}), make_study(team, conditions=[], opened=False)
    record(strict, [Entry(dict.fromkeys(XEQ.item_ids, 5), "a", condition_id=strict.conditions.first().pk)], "api")
    run(lenient, export_file(strict, tmp_path / "data.csv"))
    assert stored(lenient, "included") == [("a", False)]
    lenient.refresh_from_db()
    assert setup_of(lenient).conditions[lenient.responses.get().condition_id].polarity == "positive"


def test_simulated_responses_never_become_real(study, team, run, tmp_path):
    demo = make_study(team, simulated=True)
    add_responses(demo, 1)
    with pytest.raises(CommandError, match="holds simulated responses"):
        run(study, export_file(demo, tmp_path / "data.csv"))


@pytest.mark.parametrize(("encoding", "told"), [("cp1252", True), ("utf-8", False), ("utf-16", False)])
def test_a_code_page_that_had_to_be_assumed_is_named(study, run, tmp_path, encoding, told):
    (path := tmp_path / "saved.csv").write_bytes(
        as_csv(xeq_file(["a", "Größe"], extra=["Team"])).decode().encode(encoding)
    )
    assert ("read as Windows-1252" in run(study, path, "--group", "Team")) == told


@pytest.fixture
def extended(team, run):
    """A draft whose one imported response gained a second scale, which was added to the study afterwards."""
    study = make_study(team, opened=False, conditions=[])
    run(study, xeq_file(["a"]))
    edit_study(study, questionnaires=["xeq", "sus"])
    assert "Adds answers to 1 response" in run(study, [["participant", *SUS.item_ids], ["a", *[5, 1] * 4, 4, 2]])
    return study


def test_added_answers_outlive_their_step(extended):
    edit_study(extended, questionnaires=["xeq"])
    text = b"".join(stream_csv(dataset(extended, Choices(), unwatched))).decode("utf-8-sig")
    assert [row["sus_score"] for row in csv.DictReader(io.StringIO(text))] == ["95"]


def test_undoing_added_answers_returns_the_response_to_its_revision(extended):
    undo(extended)
    assert stored(extended, "revision__number") == [("a", 1)]


REMARK = {"questions": [{"id": "remark", "text": "Anything else?", "kind": "text", "optional": True}]}


@pytest.fixture
def redesigned(team, run):
    """A draft that lost a scale and gained a question after its one response was imported."""
    study = make_study(team, opened=False, conditions=[], questionnaires=["xeq", "sus"])
    run(study, xeq_file(["a"]))
    edit_study(study, questionnaires=["xeq", REMARK])
    return study


def test_answers_that_no_one_revision_asks_are_refused_and_the_remedy_works(redesigned, run):
    later = xeq_file(["a", "Too long"], extra=["remark"])
    with pytest.raises(CommandError, match="Undo the earlier import, then import both files"):
        run(redesigned, later)
    assert "remark" not in redesigned.responses.get().answers
    batches.undo(redesigned.imports.get(state="done"), "test")
    do_jobs()
    run(redesigned, xeq_file(["a"]))
    run(redesigned, later)
    edit_study(redesigned, questionnaires=["xeq"])
    assert b"Too long" in exported(redesigned)


def test_such_answers_that_an_earlier_release_stored_outlive_their_step(redesigned, run, monkeypatch):
    monkeypatch.setattr(storing, "_check_all_is_asked", lambda *_: None)
    run(redesigned, xeq_file(["a", "Too long"], extra=["remark"]))
    edit_study(redesigned, questionnaires=["xeq"])
    assert b"Too long" in exported(redesigned)
