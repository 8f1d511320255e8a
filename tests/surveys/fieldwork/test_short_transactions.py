"""Long writes leave gaps in which participants can write."""

import pytest
from django.db import connection

from surveys.fieldwork import exclusions
from surveys.models import short_transactions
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
    exclusions.rescreen(study)
    assert pauses == ([False] * 3 if connection.vendor == "sqlite" else [])
