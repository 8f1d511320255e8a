"""Long writes leave gaps in which participants can write."""

import pytest
from django.db import connection

from surveys.fieldwork import screening
from surveys.models import Participant, Response, Study, short_transactions
from surveys.studies import lifecycle
from tests.factories import add_responses, edit_study, make_study

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def two_rows_a_turn(monkeypatch):
    monkeypatch.setattr(short_transactions, "ROWS", 2)


def test_sqlite_is_left_free_between_the_turns_of_rescreening(monkeypatch):
    study, pauses = make_study(), []
    add_responses(study, 6)
    edit_study(study, rules={"pattern": "exclude"})
    monkeypatch.setattr(short_transactions.time, "sleep", lambda _: pauses.append(connection.in_atomic_block))
    screening.rescreen(study)
    assert pauses == ([False] * 4 if connection.vendor == "sqlite" else [])


def test_a_deletion_that_is_cut_short_leaves_a_closed_study_that_can_be_deleted_again(monkeypatch):
    study, other, delete = make_study(), make_study(), lifecycle._delete_people
    add_responses(study, 5)
    add_responses(other, 3)

    def fail_on_the_second_turn(people):
        if study.responses.count() < 5:
            raise KeyboardInterrupt
        delete(people)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(lifecycle, "_delete_people", fail_on_the_second_turn)
        lifecycle.delete_study(study, "test")
    study.refresh_from_db()
    assert (study.state, study.responses.count()) == ("closed", 3)
    assert study.audit_entries.first().what.startswith("Began to delete")
    lifecycle.delete_study(study, "test")
    assert (list(Study.objects.all()), Participant.objects.count(), Response.objects.count()) == ([other], 3, 3)
