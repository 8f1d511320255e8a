import io
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction

from analysis.comments import curating, finding
from analysis.comments.questions import comment_questions
from analysis.models import Comment, CommentTag
from analysis.runs.scoring import score_study
from surveys.fieldwork import exclusions, withdrawal
from surveys.fieldwork.recording import Entry, record
from surveys.importing import batches
from surveys.models import Block, PendingWork
from surveys.refusal import Refusal
from surveys.studies import lifecycle
from tests.analysis.comments.writers import CLEAR, CONTENT, NOTE, commented_study, texts, write
from tests.factories import edit_study, make_study
from tests.surveys.importing.files import as_csv
from tests.visitor import complete
from tests.worker import do_jobs


@pytest.fixture
def study(team):
    return commented_study(team)


@pytest.fixture
def imported(tmp_path):
    def run(study, rows, *arguments):
        (tmp_path / "answers.csv").write_bytes(as_csv(rows))
        call_command("import_responses", study.slug, str(tmp_path / "answers.csv"), *arguments, stdout=io.StringIO())
        study.refresh_from_db()
        score_study(study.pk)

    return run


def test_comments_come_from_pages_the_api_and_imports(study, program, imported):
    complete(study, note="From a page")
    assert program.submit(study, condition=None, answers=CONTENT | {"note": "From a program"}).status_code == 201
    imported(study, [[*CONTENT, "note"], [1, 2, 5, "From a file"], [4, 4, 2, ""]])
    found = finding.comments_of(study).order_by("pk")
    assert texts(found) == ["From a page", "From a program", "From a file"]
    assert [(each.score, each.low_items) for each in found[1:]] == [
        (pytest.approx(4), []),
        (pytest.approx(4 / 3), ["lost", "why", "next"]),
    ]


def test_a_comment_in_a_block_has_that_blocks_ratings(team):
    variables = {"style": {"levels": ["plain", "long"], "within": True}}
    steps = [
        {"repeat": "style", "steps": [{"ask": {"instrument": CLEAR, "questions": [NOTE]}}]},
        {"ask": {"questions": [NOTE | {"id": "overall"}]}},
    ]
    study = make_study(team, conditions=[], questionnaires=[], variables=variables, steps=steps)
    blocks = [
        Block(position=1, levels={"style": "long"}, answers={"why": 1, "next": 2, "lost": 3, "note": "Too long"}),
        Block(position=2, levels={"style": "plain"}, answers=CONTENT | {"note": "Better"}),
    ]
    record(study, [Entry({"overall": "Mixed"}, blocks=blocks)], "api")
    score_study(study.pk)
    assert {each.text: (each.levels, round(each.score, 9), each.low_items) for each in study.comments.all()} == {
        "Too long": ({"style": "long"}, 2, ["why", "next"]),
        "Better": ({"style": "plain"}, 4, []),
        "Mixed": ({}, 3, ["why"]),
    }


def test_who_someone_is_is_no_comment(team, imported):
    others = {"email": "Where can we reach you?", "q2": "What is your name?", "q3": "Phone number:"}
    asked = [NOTE | {"id": key, "text": text} for key, text in others.items()]
    study = commented_study(team, NOTE, NOTE | {"id": "mails", "text": "Were the emails clear?"}, *asked)
    assert write(study, "ada@example.org", email="Ada", q2="Ada", q3="0123") is None
    imported(study, [[*CONTENT, "Feedback"], [4, 4, 2, "Kept from a file"]], "--keep", "Feedback")
    assert comment_questions(study) == {"note": "Anything else?", "mails": "Were the emails clear?"}
    assert not Comment.objects.exists()

    edit_study(study, analysis={"comments": {"feedback": True}})
    score_study(study.pk)
    assert texts(finding.comments_of(study)) == ["Kept from a file"]


def test_tags_and_quotes_outlast_rescoring_and_setting_a_question_aside(study):
    comment = write(study, "Too slow")
    comment.tags.create(study=study, name="speed")
    for wanted in (False, True):
        edit_study(study, analysis={"comments": {"note": wanted}})
        PendingWork.objects.create(study=study, response_id=comment.response_id)
        score_study(study.pk)
        assert list(finding.comments_of(study).values_list("pk", "tags__name")) == [(comment.pk, "speed")] * wanted


def test_only_people_who_count_are_heard(study):
    write(study, "Counts")
    write(study, "Gave up", {"status": "started"})
    exclusions.override(write(study, "Excluded").response, "exclude", "Careless", "test")
    record(study, [Entry(CONTENT | {"note": "A pilot"})], "api", kind="pilot")
    score_study(study.pk)
    assert texts(finding.comments_of(study)) == ["Counts"]
    assert sorted(texts(finding.comments_of(study, included=None))) == ["Counts", "Excluded"]


def test_an_erasure_takes_the_comment_without_waiting_for_a_worker(study):
    gone, kept = write(study, "Gone"), write(study, "Kept")
    gone.tags.create(study=study, name="speed")
    withdrawal.erase(gone.response.participant, "test")
    assert (texts(Comment.objects.all()), CommentTag.objects.count()) == (["Kept"], 0)
    kept.tags.create(study=study, name="speed")
    lifecycle.delete_study(study, "test")
    assert (Comment.objects.count(), CommentTag.objects.count()) == (0, 0)


@pytest.mark.parametrize("then", ["it is removed", "the study is deleted"])
def test_undoing_an_import_takes_the_comments_that_it_brought_or_added(study, imported, then):
    header = ["participant", *CONTENT]
    imported(study, [header, ["a", 4, 4, 2]])
    imported(study, [[*header, "note"], ["a", 4, 4, 2, "Added"], ["b", 2, 4, 2, "Brought"]])
    assert sorted(texts(finding.comments_of(study))) == ["Added", "Brought"]
    batches.undo(study.imports.latest("pk"), "test")
    assert not Comment.objects.exists()
    if then == "it is removed":
        do_jobs("import removal")
    else:
        study.refresh_from_db()
        lifecycle.change(study, "test", "Edited.", title="No process has read this edition")
        lifecycle.delete_study(study, "test")
    assert not Comment.objects.exists()


def test_tagging_waits_for_an_erasure_and_is_then_refused(postgresql, study):
    comment = write(study, "Too slow")

    def tag():
        with closing(connection), pytest.raises(Refusal, match="gone"):
            curating.change(comment, "test", add_tags=["speed"])

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            withdrawal.erase(comment.response.participant, "test")
            wait([tagging := pool.submit(tag)], 0.3)
        tagging.result()


def about(study, *items, most=9):
    found = finding.about_items(study, dict.fromkeys(items, finding.comments_of(study)), most)
    return [texts(found[item]) for item in items]


def test_an_item_gets_the_words_of_those_who_singled_it_out(study):
    general, of_why, of_next = (
        "Everything about it was bad.",
        "It never says why it refused.",
        "And what do I do now, then?",
    )
    write(study, general, why=1, next=1, lost=5)
    write(study, of_next, why=2, next=1)
    write(study, of_why.upper(), why=1, next=2, lost=4)
    write(study, of_why, why=1, next=2)
    write(study, "Nothing", why=1)
    write(study, "I liked all of it very much.")
    chosen = write(study, "Lost!", why=1, next=1, lost=5)
    assert about(study, "why", "next") == [[of_why, general], [of_next]]
    curating.change(chosen, "test", quoted=True)
    assert about(study, "why", most=2) == [["Lost!", of_why]]


def test_a_low_rating_of_an_earlier_meaning_says_nothing_of_the_item(study):
    write(study, "About the old statement.", why=1)
    reworded = CLEAR | {"items": [{"id": "why", "text": "It is fast."}, *CLEAR["items"][1:]]}
    edit_study(study, same_meaning=False, questionnaires=[{"instrument": reworded, "questions": [NOTE]}])
    write(study, "About the new statement.", why=1)
    assert about(study, "why") == [["About the new statement."]]


def test_the_upgrade_has_the_comments_of_scored_responses_collected(study):
    write(study, "From before")
    Comment.objects.all().delete()
    study.scores.update(formulas="of the release")
    import_module("analysis.migrations.0007_comments").collect_comments(apps, None)
    do_jobs("scoring")
    assert texts(finding.comments_of(study)) == ["From before"]
