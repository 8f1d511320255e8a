"""Plays the reader who keeps every view and tries every subtraction."""

import random
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.runs import disclosure
from analysis.runs.disclosure import NONE, Person
from tests.analysis.runs.subtraction import smallest_recoverable


def figures(batches, people):
    """The sets of people behind a view's figures: per instrument, the total, each condition and each group."""
    cells = disclosure.counted(batches)
    for bit in (1, 2):
        on_scale = {pk: cell for pk, cell in cells.items() if people[pk].scales & bit}
        yield set(on_scale)
        for side, name in {node for cell in on_scale.values() for node in enumerate(cell)}:
            yield {pk for pk, cell in on_scale.items() if cell[side] == name}


def test_the_reader_in_these_tests_finds_what_naive_views_give_away():
    ten = set(range(10))
    assert smallest_recoverable([ten, ten | {10}]) == 1
    assert smallest_recoverable([ten, set(range(5)), set(range(3, 10))]) == 2
    # Each view differs from each other by five or more, and still two subtractions leave one person.
    assert smallest_recoverable([ten, set(range(10, 20)), set(range(21))]) == 1
    assert smallest_recoverable([ten, set(range(15))]) is None


@given(st.integers(0, 2**32))
@settings(max_examples=120)
def test_no_combination_of_views_singles_out_fewer_than_five(seed):
    chance = random.Random(seed)
    conditions, groups = chance.randint(1, 4), chance.randint(1, 4)
    everyone, people, batches, seen = {}, {}, [], []
    for _ in range(chance.randint(2, 9)):
        for _ in range(chance.choice([0, 1, 4, 12, 30])):
            cell = (chance.randint(1, conditions), min(chance.randint(0, groups), chance.randint(0, groups + 3)))
            everyone[len(everyone) + 1] = people[len(everyone) + 1] = Person(cell, chance.choice([3] * 12 + [1, 2]))
        for pk in chance.sample(sorted(everyone), min(len(everyone), chance.choice([0, 0, 1, 2, 8]))):
            if people.pop(pk, None) is None:  # Excluded or withdrawn, or else included again.
                people[pk] = everyone[pk]
        batches = disclosure.advance(batches, people, final=chance.random() < 0.3)
        assert set(disclosure.counted(batches)) <= set(people)
        seen += figures(batches, people)
    assert smallest_recoverable(seen) is None


@given(st.lists(st.tuples(st.integers(1, 3), st.integers(1, 4)), min_size=1, max_size=40))
def test_people_enter_together_exactly_when_every_cut_has_five(cells):
    nodes = sorted({node for cell in cells for node in enumerate(cell)})
    sides = (set(side) for size in range(1, len(nodes)) for side in combinations(nodes, size))
    thinnest = min(sum(((0, a) in side) != ((1, b) in side) for a, b in cells) for side in sides)
    batches = disclosure.advance([], {pk: Person(cell, 1) for pk, cell in enumerate(cells, 1)}, final=False)
    assert (len(batches) == 1 and len(disclosure.counted(batches)) == len(cells)) == (thinnest >= 5)


@pytest.mark.parametrize(("conditions", "groups"), [(2, 1), (2, 3), (4, 4)])
@pytest.mark.parametrize("looks_every", [1, 60])
def test_a_finished_study_of_sixty_shows_nearly_everyone(conditions, groups, looks_every):
    shown = []
    for seed in range(10):
        chance, people, batches = random.Random(seed), {}, []
        for pk in range(1, 61):
            people[pk] = Person((pk % conditions + 1, chance.randint(1, groups)), 1)
            if pk % looks_every == 0:
                batches = disclosure.advance(batches, people, final=False)
        shown.append(len(disclosure.counted(disclosure.advance(batches, people, final=True))))
    assert min(shown) >= 56
    assert np.mean(shown) >= 58


def test_a_leaver_takes_four_others_and_brings_them_back():
    people = {pk: Person((pk % 2 + 1, pk % 3 + 1), 1) for pk in range(1, 61)}
    fewer = {pk: person for pk, person in people.items() if pk != 7}
    batches = disclosure.advance(disclosure.advance([], people, final=False), fewer, final=False)
    assert len(disclosure.counted(batches)) == 55
    assert len(disclosure.counted(disclosure.advance(batches, people, final=False))) == 60


def test_an_erased_response_is_not_named():
    batches = disclosure.advance([], {pk: Person((1, 1), 1) for pk in range(1, 6)}, final=False)
    assert disclosure.anonymised(batches, {1, 2, 4, 5})[0].members == {(1, 1): [1, 2, NONE, 4, 5]}
