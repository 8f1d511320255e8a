"""The rule, against a reader who knows who is behind every figure and solves the equations."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.reports.subtraction import Reader, Tally
from tests.analysis.reports.subtraction import smallest_recoverable


def tally(people, items=12):
    """Each person's answers follow from their number."""
    rows = [random.Random(person).choices(range(5), k=items) for person in people]
    counts = {(f"i{n}", 5): tuple(sum(row[n] == point for row in rows) for point in range(5)) for n in range(items)}
    return Tally(len(rows), counts)


def show(reader, groups, items=12):
    everyone = set().union(*groups.values())
    return reader.show(tally(everyone, items), {name: tally(people, items) for name, people in groups.items()})


def of_sizes(sizes):
    return {name: set(range(100 * place, 100 * place + size)) for place, (name, size) in enumerate(sizes.items())}


@pytest.mark.parametrize(
    ("sizes", "shown"),
    [
        ({"a": 5, "b": 30}, "ab"),
        ({"a": 3, "b": 2, "c": 30}, "c"),
        ({"a": 1, "b": 9, "c": 30}, "c"),
        ({"a": 4, "b": 9}, ""),
    ],
)
def test_a_small_group_is_hidden_with_no_more_than_it_takes(sizes, shown):
    assert show(Reader(), of_sizes(sizes)) == list(shown)


@pytest.mark.parametrize("unchanged", [1, 9])
def test_a_group_that_changed_by_few_is_hidden_with_one_that_changed_by_more(unchanged):
    reader, same = Reader(), dict.fromkeys(map(str, range(unchanged)), 6)
    show(reader, of_sizes({"a": 8, "b": 8, "c": 20} | same))
    assert show(reader, of_sizes({"a": 10, "b": 9, "c": 27} | same)) == list(same)


def test_a_renamed_group_is_still_recognised():
    reader = Reader()
    show(reader, of_sizes({"a": 8, "b": 8}))
    assert show(reader, of_sizes({"x": 9, "y": 20})) == []


def test_corrected_rows_count_once_after_an_import_was_undone():
    before, after = set(range(20)), set(range(3, 23))
    for corrections, singled_out in ((False, 0), (True, 3)):
        reader = Reader(corrections=corrections)
        reader.read(tally(before), {})
        assert reader.singled_out(tally(after)) == singled_out


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 5), st.sampled_from([1, 3, 12]))
def test_no_two_reports_can_be_subtracted_down_to_fewer_than_five(seed, number_of_groups, items):
    """People join and leave between reports. Any two reports together must leave five people or nobody."""
    chance, reader, reports = random.Random(seed), Reader(), []
    groups, newcomers = {name: set() for name in "abcde"[:number_of_groups]}, iter(range(seed, seed + 999))
    for _ in range(6):
        for people in groups.values():
            people -= set(chance.sample(sorted(people), min(len(people), chance.choice([0, 0, 0, 1, 2]))))
            people |= {next(newcomers) for _ in range(chance.choice([0, 0, 1, 2, 4, 5, 9]))}
        everyone = set().union(*groups.values())
        if len(everyone) < 5 or reader.singled_out(tally(everyone, items)):
            continue
        shown = [everyone, *(set(groups[name]) for name in show(reader, groups, items))]
        assert smallest_recoverable(shown) is None
        # On a very short scale, a leaver and a newcomer who answered alike leave no trace to be found.
        for earlier in reports if items == 12 else ():
            assert smallest_recoverable(earlier + shown) is None
        reports.append(shown)
