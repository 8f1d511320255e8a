import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection

from surveys import jobs
from surveys.fieldwork import withdrawal
from surveys.models import Participant
from surveys.studies import lifecycle
from tests.factories import make_study
from tests.visitor import complete

REMARK = "My neighbour Quentin Zappelheim told me"


@pytest.fixture
def study(transactional_db):
    if connection.vendor != "sqlite":
        pytest.skip("about SQLite's files")
    questions = [{"id": "remark", "text": "Anything else?", "kind": "text"}]
    study = make_study(questionnaires=[{"instrument": "xeq", "questions": questions}])
    complete(study, remark=REMARK)
    assert is_on_disk()
    return study


def is_on_disk():
    database = Path(connection.settings_dict["NAME"])
    return any(REMARK.encode() in file.read_bytes() for file in database.parent.glob(f"{database.name}*"))


def test_erased_text_leaves_the_files_at_once(study):
    withdrawal.erase(Participant.objects.get(), "test")
    assert not is_on_disk()


def test_text_that_a_reader_holds_leaves_the_files_once_it_is_done(study):
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM surveys_response")
        lifecycle.delete_study(study, "test")
    assert is_on_disk()
    jobs.do_if_ready("emptying the log", study.team)
    assert not is_on_disk()
