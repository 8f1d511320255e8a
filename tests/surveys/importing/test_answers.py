import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.refusal import Refusal
from tests.surveys.importing.files import AGREEMENT, PAIR, TLX, answers, read, scale_of

SEVEN = scale_of({1: "Strongly Disagree", 4: "Neutral", 7: "Strongly Agree"})
SPELLINGS = [
    str,
    lambda point: f" {point},0 ",
    lambda point: f"{point}.00",
    lambda point: f"{point:E}",
    lambda point: AGREEMENT[point - 1].upper(),
    lambda point: f"{point} - {AGREEMENT[point - 1]}",
    lambda point: f"{AGREEMENT[point - 1]} ({point})",
    lambda point: f"{AGREEMENT[point - 1]} ({6 - point})",
    lambda point: f"{AGREEMENT[point - 1]}{point}",
    lambda point: f"{point - 3} = {AGREEMENT[point - 1]}",
]


def column(cells, instrument=PAIR, **options):
    return [first for first, _ in answers(read([["a1", "a2"], *([c, cells[0]] for c in cells)], instrument, **options))]


@given(st.lists(st.integers(1, 5), min_size=1, max_size=12), st.sampled_from(SPELLINGS))
def test_every_spelling_gives_the_same_points(points, spell):
    assert column([spell(point) for point in points]) == points


@pytest.mark.parametrize(
    ("cells", "instrument", "points"),
    [
        (["Agree", "Somewhat agree", "Neither agree nor disagree", "Disagree"], SEVEN, [6, 5, 4, 2]),
        (["Agree", "Strongly agree"], PAIR, [4, 5]),
        (["Agree", "Somewhat agree", "Disagree"], scale_of({1: "Disagree", 5: "Agree"}), [5, 4, 1]),
        (["Agree", "Strongly disagree"], scale_of({1: "Strongly agree", 5: "Strongly disagree"}), [2, 5]),
        (["never", "Often", "Rarely"], scale_of({0: "Never", 3: "Often"}), [0, 3, 1]),
        (["2 times", "3 times", "0"], scale_of({0: "Once", 1: "2 times", 2: "3 times"}), [1, 2, 0]),
        (["-", "++", "--"], scale_of({1: "--", 2: "-", 3: "+", 4: "++"}), [2, 4, 1]),
        (["1 - strongly agree", "2", "5 - strongly disagree"], PAIR, [5, 4, 1]),
        (["1 - strongly agree", "2"], PAIR, [5, 4]),
        (["0 - strongly disagree", "1", "4 - strongly agree"], PAIR, [1, 2, 5]),
        (["7. I trust it completely.", "4", "1) Not one bit"], SEVEN, [7, 4, 1]),
        (["3", "N/A", "Prefer not to say", "", "#N/A"], PAIR, [3, None, None, None, None]),
    ],
)
def test_labels_are_read_as_a_set_and_win_over_codes(cells, instrument, points):
    assert column(cells, instrument) == points


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([3, 6], "Column 'a1', row 3: '6' is outside the 1–5 scale"),
        ([3, 0], "row 3: '0' is outside"),
        ([3, -99], r"'-99' is outside.*--missing"),
        ([3, "3,5"], "'3,5' is not a whole number"),
        ([3, "Meh"], r"'Meh' is not a label.*--values"),
        ([3, "2 times"], "'2 times' is not a label"),
        ([3, "9. Meh"], "'9. Meh' is outside"),
        ([3, "2;4"], "'2;4' is not a label"),
        (["Strongly agree", "Agree", "Somewhat agree"], "is not a label"),
        (["1 - strongly disagree", "4", "7 - strongly agree"], "'4' has no label"),
    ],
)
def test_what_is_not_understood_stops_the_reading(cells, message):
    with pytest.raises(Refusal, match=message):
        column(cells)


def test_five_labels_are_not_stretched_over_seven_points():
    with pytest.raises(Refusal, match="scale of 5 points"):
        column(AGREEMENT * 20, SEVEN)


def test_a_scale_without_its_middle_is_pointed_out():
    rows = [["a1", "a2"], *([label, label] for label in AGREEMENT * 20)]
    assert read(rows).summary.notes == []
    assert "Nobody chose 3" in read([row for row in rows if row[0] != AGREEMENT[2]]).summary.notes[0]


def test_a_person_can_map_values():
    assert column(["gut", "Schlecht", "6"], values=["schlecht", "6", "mittel", "ok", "Gut"]) == [5, 1, 2]
    assert column([3, -99], missing=["-99"]) == [3, None]
    assert column([3, "Meh", 9], points={"Mine": {"meh": 2, "9": None}}) == [3, 2, None]
    assert column([1, 4], reverse=["mine"]) == [5, 2]


@pytest.mark.parametrize(
    ("cells", "values", "message"),
    [
        ([1, 5], [1, 6, 2, 3, 4], "'5' is not in the list of answers"),
        ([1], [1, 2, 3], "has 3, but Mine has 5"),
        ([1], [1, 2, 2, 3, 4], "twice"),
        (["1 - strongly disagree"], [5, 4, 3, 2, 1], "point 1 by its label, but point 5 in the list"),
    ],
)
def test_values_are_checked(cells, values, message):
    with pytest.raises(Refusal, match=message):
        column(cells, values=values)


def test_performance_can_run_from_failure_to_perfect():
    names = [item.label for item in TLX.items]
    turned = [[2, 2, 2, 18, 2, 2]]
    assert answers(read([names, [2] * 6], TLX, reverse=["tlx_performance"])) == turned
    names[3] += " (0 = Failure, 20 = Perfect)"
    reading = read([names, [2] * 6], TLX)
    assert answers(reading) == turned
    assert "Performance: from 0 (Perfect) to 20 (Failure); the file's numbers run" in reading.summary.as_text()


def test_a_plain_performance_column_is_asked_about_where_the_instrument_asks_it_the_other_way():
    data = TLX.to_data()
    data["items"][3] |= {"reverse": True, "scale": {0: "Failure", 20: "Perfect"}}
    swapped, names = TLX.parse(data), [item.label for item in TLX.items]
    with pytest.raises(Refusal, match=r"means Failure, add --reverse tlx_performance.*Perfect, add --as-is"):
        read([names, [2] * 6], swapped)
    assert answers(read([names, [2] * 6], swapped, as_is=["tlx_performance"])) == [[2] * 6]
    assert answers(read([names, [2] * 6], swapped, reverse=["tlx_performance"])) == [[2, 2, 2, 18, 2, 2]]
    assert answers(read([names, [2] * 6], swapped, items={"tlx_performance": "Performance"})) == [[2] * 6]
    assert answers(read([TLX.item_ids, [2] * 6], swapped)) == [[2] * 6]
    names[3] += " (0 = Failure, 20 = Perfect)"
    assert answers(read([names, [2] * 6], swapped)) == [[2] * 6]


def test_spss_columns_follow_their_own_labels_even_those_nobody_chose(tmp_path):
    labels = {"a1": {1: "Strongly agree", 5: "Strongly disagree"}, "a2": {1: "Strongly disagree", 5: "Strongly agree"}}
    frame = pd.DataFrame({"a1": [2, 9], "a2": [2, 4], "arm": [1, 2]})
    labels["arm"] = {1: "Control", 2: "Treated"}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels, missing_ranges={"a1": [9]})
    reading = read(tmp_path / "a.sav", group="arm")
    assert answers(reading) == [[4, 2], [None, 4]]
    assert reading.frame.stakeholder_group.tolist() == ["Control", "Treated"]
