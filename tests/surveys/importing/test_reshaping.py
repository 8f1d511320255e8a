"""Layouts other than a row for each person, and the questions that an ambiguous file raises. All data are simulated."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.instruments.scoring import formulas
from surveys.refusal import Refusal
from tests.surveys.importing.files import SUS, TLX, XEQ, answers, read, scale_of

THREE = scale_of({1: "Strongly disagree", 5: "Strongly agree"}, ids=("clear", "quick", "useful"))
GRIDS = st.lists(st.lists(st.integers(1, 5), min_size=3, max_size=3), min_size=2, max_size=6)


def by_person(reading):
    return dict(zip(reading.frame.participant, answers(reading), strict=True))


def agreeing(instrument, people, seed=1):
    """Answers around each person's own opinion, which is mostly favourable."""
    chance, span = random.Random(seed), instrument.highest - instrument.lowest
    opinions = [chance.uniform(0.5, 0.95) for _ in range(people)]
    shares = ([min(1, chance.gauss(opinion, 0.08)) for _ in instrument.items] for opinion in opinions)
    return [
        [
            instrument.keyed(item, instrument.lowest + round(share * span))
            for item, share in zip(instrument.items, row, strict=True)
        ]
        for row in shares
    ]


@given(GRIDS, st.randoms(use_true_random=False))
def test_a_row_for_each_answer_in_any_order(grid, chance):
    rows = [[f"p{n}", key, point] for n, own in enumerate(grid) for key, point in zip(THREE.item_ids, own, strict=True)]
    chance.shuffle(rows)
    numbered = [["id", "subject", "question", "rating"], *([place, *row] for place, row in enumerate(rows))]
    assert by_person(read(numbered, THREE)) == {f"p{n}": own for n, own in enumerate(grid)}


@given(GRIDS)
def test_a_column_for_each_option(grid):
    header = [f"{key}_{letter}" for key in THREE.item_ids for letter in "abcde"]
    rows = [["1" * (point == option) for point in own for option in range(1, 6)] for own in grid]
    assert answers(read([header, *rows], THREE, values=list("abcde"))) == grid


def test_a_stray_cell_among_ticks_is_refused_and_decimals_are_no_slip():
    header, rows = (
        [f"{key}_{letter}" for key in THREE.item_ids for letter in "abcde"],
        [["0.0", "1.0", "", "", "0"] * 3] * 4,
    )
    assert answers(read([header, *rows], THREE, values=list("abcde"))) == [[2] * 3] * 4
    with pytest.raises(Refusal, match="row 6: '#REF!'"):
        read([header, *rows, ["", "#REF!", *rows[0][2:]]], THREE, values=list("abcde"))


def test_a_copy_that_lacks_an_item_is_not_passed_over():
    with pytest.raises(Refusal, match="appears 2 times"):
        read([[f"{stem}_SUS{n}" for stem in "ab" for n in range(1, 11)][:-1], [3] * 19], SUS)


def test_two_ticks_are_refused_and_a_person_without_any_is_counted():
    header = ["who", "item", "option", "ticked"]
    rows = [[who, key, n, int(who != "z" and n == 2)] for who in "xz" for key in THREE.item_ids for n in (1, 2)]
    reading = read([header, *rows], THREE, id="who", long=header[1:])
    assert (by_person(reading), reading.summary.left_out[0].reason) == ({"x": [2, 2, 2]}, "no answers")
    wide = [f"{key}_{letter}" for key in THREE.item_ids for letter in "abc"]
    with pytest.raises(Refusal, match="'a; b' is not in the list"):
        read([wide, *[[1, "", ""] * 3] * 10, [1, 1, ""] * 3], THREE, values=list("abcde"))


def test_a_long_file_with_conditions_is_asked_about():
    rows = [["person", "tool", "item", "value"]]
    rows += [[who, tool, key, n] for who in "xyz" for n, tool in enumerate("AB", 1) for key in THREE.item_ids]
    with pytest.raises(Refusal, match="add --id person --within tool"):
        read(rows, THREE)
    assert answers(read(rows, THREE, within=["tool"])) == [[1, 1, 1], [2, 2, 2]] * 3


def jspsych(pages, cell="response", subject=True):
    rows = [["rt", cell, "trial_type", "trial_index", "time_elapsed", *["subject"] * subject]]
    for n, page in enumerate(pages):
        own = [f"s{n}"] * subject
        rows.append([812, "j", "html-keyboard-response", 0, 900, *own])
        rows.append([5011, json.dumps(page), "survey-likert", 1, 6000, *own])
        rows.append([2210, json.dumps({"Q0": "It was fine"}), "survey-text", 2, 8300, *own])
    return rows


def test_jspsych_counts_options_from_zero_even_if_nobody_chose_the_first():
    named = [{"useful": 3, "clear": 1, "quick": 2}, {"clear": 4, "quick": 4, "useful": ""}]
    assert by_person(read(jspsych(named), THREE)) == {"s0": [2, 3, 4], "s1": [5, 5, None]}
    unnamed = jspsych([{"Q0": 0, "Q1": 1, "Q2": 2}, {"Q0": 4, "Q1": 3, "Q2": 2}], "responses", subject=False)
    with pytest.raises(Refusal, match=r"1 'survey-likert of 3, Q0', 2 'survey-likert of 3, Q1'"):
        read(unnamed, THREE)
    assert answers(read(unnamed, THREE, columns=["1:3"])) == [[1, 2, 3], [5, 4, 3]]


OTREE = ["participant.id_in_session", "participant.code", "participant._is_bot", "session.code"]


def test_otrees_wide_export_has_a_block_for_each_round_that_was_answered():
    rounds = [f"rate.{n}.player.{field}" for n in (1, 2, 3) for field in ("tool", *THREE.item_ids)]
    rows = [
        [*OTREE, *rounds],
        [1, "ab12", 0, "s", "", "", "", "", "old", 1, 2, 3, "new", 4, 4, 5],
        [2, "cd34", 0, "s", "", "", "", "", "new", 5, 5, 5, "old", 2, 2, 1],
        [3, "bot1", 1, "s", "", "", "", "", "new", 3, 3, 3, "old", 3, 3, 3],
        [4, "none", 0, "s", *[""] * 12],
    ]
    reading = read(rows, THREE)
    assert (reading.summary.levels, reading.frame.participant.tolist()) == (["2", "3"], ["ab12"] * 2 + ["cd34"] * 2)
    assert (reading.summary.rows, [entry.rows for entry in reading.summary.left_out]) == (4, [[4], [5]])
    by_tool = read(rows, THREE, within=["tool"])
    assert (by_tool.summary.within, by_tool.within[0].cells()[:4].tolist()) == (["tool"], ["old", "new", "new", "old"])


def test_otrees_export_of_one_app_has_a_row_for_each_round():
    rows = [[*OTREE, *(f"player.{key}" for key in THREE.item_ids), "subsession.round_number"]]
    rows += [[n, f"code{n}", 0, "s", *([n] * 3 if turn == 2 else [""] * 3), turn] for turn in (1, 2) for n in (1, 2)]
    assert by_person(read(rows, THREE)) == {"code1": [1, 1, 1], "code2": [2, 2, 2]}


def test_copies_are_paired_by_name_and_not_by_place():
    header = ["clear_pre", "clear_post", "quick_post", "quick_pre", "useful_pre", "useful_post"]
    assert answers(read([header, [1, 5, 4, 2, 3, 3]], THREE)) == [[1, 2, 3], [5, 4, 3]]


def test_copies_of_which_each_person_answered_one_are_conditions():
    header = [f"{arm}_{key}" for arm in ("why", "none") for key in THREE.item_ids]
    reading = read([header, [1, 2, 3, "", "", ""], ["", "", "", 4, 5, 4]], THREE)
    assert (reading.within, reading.frame.condition.tolist()) == ((), ["why", "none"])


def test_recoded_copies_and_response_times_are_no_blocks():
    grid, header = agreeing(SUS, 12), [*SUS.item_ids, *(f"{key}_x" for key in SUS.item_ids)]
    with pytest.raises(Refusal, match=r"follows from another.*--occurrence"):
        read([header, *([*row, *(6 - point for point in row)] for row in grid)], SUS)
    assert answers(read([header, *([*row, *range(900, 910)] for row in grid)], SUS)) == grid


@pytest.mark.parametrize("header", ["UserID", "Teilnehmer"])
def test_people_who_stand_once_under_each_level_are_asked_about(header):
    designs = [(f"u{n}", tool, load) for n in range(6) for tool in "AB" for load in ("low", "high", "top")]
    rows = [["id", header, "tool", "load", *XEQ.item_ids]]
    rows += [[n, *design, *own] for n, (design, own) in enumerate(zip(designs, agreeing(XEQ, 36), strict=True))]
    with pytest.raises(
        Refusal, match=f"add --id {header} --within tool,load. If every row is another person, add --id id"
    ):
        read(rows, XEQ)
    assert read(rows, XEQ, id=header, within=["tool", "load"]).frame.participant.nunique() == 6
    assert read(rows, XEQ, id="id").frame.participant.nunique() == 36


@pytest.mark.parametrize("seed", range(10))
def test_an_ordinary_file_raises_no_question(seed):
    chance = random.Random(seed)
    for instrument in (SUS, TLX, XEQ):
        about = ([chance.randint(20, 32), chance.choice("fm"), "AB"[n % 2], n % 6] for n in range(24))
        rows = [[*own, *row] for own, row in zip(about, agreeing(instrument, 24, seed), strict=True)]
        assert len(read([["age", "gender", "arm", "order", *instrument.item_ids], *rows], instrument).frame) == 24


def test_sus_saved_with_its_items_reversed_is_asked_about():
    given_ = agreeing(SUS, 15)
    saved = [SUS.item_ids, *([SUS.keyed(item, p) for item, p in zip(SUS.items, row, strict=True)] for row in given_)]
    negative = "sus_2,sus_4,sus_6,sus_8,sus_10"
    with pytest.raises(Refusal, match=f"already reversed, add --reverse {negative}.*add --as-is {negative}"):
        read(saved, SUS)
    assert answers(read(saved, SUS, reverse=negative.split(","))) == given_
    assert answers(read(saved, SUS, as_is=["sus"])) == saved[1:]


def test_any_item_of_a_published_scale_is_asked_about_but_not_one_of_a_new_scale():
    rows = [[*row[:6], 6 - row[6], *row[7:]] for row in agreeing(XEQ, 60)]
    with pytest.raises(Refusal, match="'xeq_7' may run the other way"):
        read([XEQ.item_ids, *rows], XEQ)
    assert len(read([THREE.item_ids, *(row[4:7] for row in rows)], THREE).frame) == 60


def test_a_range_with_as_many_points_is_a_renumbering_and_a_sum_keeps_its_span():
    assert answers(read([SUS.item_ids, [4, 0] * 5], SUS, ranges={"": (0, 4)})) == [[5, 1] * 5]
    reading = read([SUS.item_ids, [7, 1] * 5], SUS, ranges={"sus": (1, 7)})
    assert formulas(reading.instruments[0]).person.apply(reading.frame.iloc[0]) == pytest.approx(100)
