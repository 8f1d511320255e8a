import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.definitions.study import StudyDefinition
from surveys.instruments.schema import Instrument
from surveys.refusal import Refusal

STUDY = {"slug": "s", "title": "T"}
SCALE = {"name": "n", "scale": {1: "No", 2: "Yes"}, "items": [{"id": "a", "text": "A"}]}


@pytest.mark.parametrize(
    ("record", "data", "message"),
    [
        (Instrument, SCALE | {"scale": {1: "Yes"}}, "scale: this needs at least 2 entries"),
        (Instrument, SCALE | {"items": SCALE["items"] * 201}, "items: this can have at most 200 entries"),
        (Instrument, SCALE | {"items": [{"id": "a"}]}, "items > entry 1 > text: this is required"),
        (StudyDefinition, STUDY | {"minutes": "ten"}, "minutes: this must be a whole number"),
        (
            StudyDefinition,
            STUDY | {"conditions": [{"name": "A", "polarity": "good"}]},
            "conditions > entry 1 > polarity: choose 'positive' or 'negative', or leave it empty",
        ),
        (
            StudyDefinition,
            STUDY | {"translations": {"French": {}}},
            "translations > French: give the language as its code in small letters, such as fr for French, de or pt-br",
        ),
    ],
)
def test_a_fault_is_told_in_plain_words(record, data, message):
    with pytest.raises(Refusal) as refusal:
        record.parse(data)
    assert str(refusal.value) == message


@given(
    st.sampled_from(sorted(Instrument.model_fields)),
    st.recursive(st.sampled_from(["", "x", "-5000", "1.5", "x" * 2000]), lambda inner: st.lists(inner, max_size=2)),
)
def test_no_fault_is_told_in_pydantics_words(key, value):
    try:
        Instrument.parse(SCALE | {key: value})
    except Refusal as refusal:
        assert not re.search("should|Tuple|Dictionary|validation", str(refusal))
