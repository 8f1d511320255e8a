import pytest

from surveys.refusal import Refusal
from tests.surveys.importing.files import TLX, answers, read

EXPORT = [
    ["participant", "wave", "condition", "status", "included", "a1", "a2"],
    ["x", 1, "P", "complete", "TRUE", 1, 2],
    ["y", 1, "N", "complete", "false", 3, 3],
    ["z", 1, "N", "started", "false", 4, ""],
]


def reasons(reading):
    return {entry.reason: entry.rows for entry in reading.summary.left_out}


def waves(*names, **options):
    return read([["id", "wave", "a1", "a2"], *(["x", name, 1, 2] for name in names)], **options).frame.wave.tolist()


def test_previews_are_not_responses_whatever_they_hold():
    rows = [["Status", "Finished", "ResponseId", "a1", "a2"], [1, 1, "R_1", 9, 9], [0, 1, "R_2", 1, 2]]
    reading = read([*rows, [8, 1, "R_3", 1, 1], rows[0]])
    assert answers(reading) == [[1, 2]]
    assert reasons(reading) == {
        "a preview or test, not a response": [2],
        "marked as spam by Qualtrics": [4],
        "repeats the header": [5],
    }


def test_another_tools_status_of_1_is_no_preview():
    assert answers(read([["Status", "a1", "a2"], [1, 3, 4]])) == [[3, 4]]


def test_our_own_export_keeps_its_exclusions():
    reading = read(EXPORT)
    assert reading.frame.participant.tolist() == ["x"]
    assert reasons(reading) == {"not finished": [4], "marked as not included": [3]}
    assert read(EXPORT, for_study=True).frame.participant.tolist() == ["x", "y", "z"]


def test_equal_answers_are_not_repeats():
    assert read([["a1", "a2"], [1, 2], [1, 2]]).frame.participant.tolist() == ["row 2", "row 3"]


def test_a_participant_keeps_their_fullest_row():
    reading = read([["PROLIFIC_PID", "a1", "a2"], ["x", 1, ""], ["x", 3, 4], ["x", 3, 4], ["{{%PROLIFIC_PID%}}", 5, 5]])
    assert answers(reading) == [[3, 4], [5, 5]]
    assert sorted(reasons(reading).values()) == [[2], [4]]


def test_two_full_rows_of_one_participant_need_a_decision():
    rows = [["id", "time", "a1", "a2"], ["x", "T2", 1, 2], ["x", "T1", 3, 4]]
    with pytest.raises(Refusal, match=r"Rows 2 and 3 have the same participant in 'id'.*--wave"):
        read(rows)
    assert read(rows, id="").frame.participant.is_unique
    assert read(rows, wave="Time").frame.wave.tolist() == [2, 1]


@pytest.mark.parametrize(
    "names", [(1, 0), (10, 2), ("Week 10", "week 2"), ("Post", "pre"), ("retest", "test"), ("2026-10-01", "2026-09-30")]
)
def test_waves_are_numbered_in_order_of_time(names):
    assert waves(*names) == [2, 1]


def test_waves_of_unknown_order_need_it_stated():
    for names in (("spring", "autumn"), ("01/02/2026", "02/01/2026")):
        with pytest.raises(Refusal, match="--waves"):
            waves(*names)
    assert waves("spring", "autumn", waves=["Autumn", "Spring"]) == [2, 1]
    with pytest.raises(Refusal, match="Row 3 has no wave"):
        waves(1, "")


def test_a_study_can_be_given_its_second_wave_alone():
    assert (waves(2, for_study=True), waves(2)) == ([2], [1])


def test_groups_and_durations_as_people_type_them():
    rows = [
        ["Team", "Took", "a1", "a2"],
        ["Lab", "1:30", 1, 1],
        ["lab ", "90,5", 1, 1],
        ["Lab", "", 1, 1],
        ["", 0, 1, 1],
    ]
    frame = read(rows, group="team", duration="took").frame
    assert frame.stakeholder_group.fillna("none").tolist() == ["Lab", "Lab", "Lab", "none"]
    assert frame.duration_seconds.fillna(-1).tolist() == [90, 90.5, -1, 0]


def test_personal_columns_reach_neither_frame_nor_summary():
    rows = [["IPAddress", "Contact", "a1", "a2"], ["192.0.2.1", "ada@example.org", 1, 2]]
    reading = read(rows)
    kept = reading.frame.to_csv() + reading.summary.model_dump_json()
    assert "192.0.2.1" not in kept
    assert "example.org" not in kept
    with pytest.raises(Refusal, match="never kept"):
        read(rows, group="Contact")


def test_a_condition_may_be_called_not_applicable():
    frame = read([["condition", "a1", "a2"], ["N/A", 1, 2], ["Why", 3, 4], ["", 3, 4]]).frame
    assert frame.condition.fillna("none").tolist() == ["N/A", "Why", "none"]


@pytest.mark.parametrize(("who", "kept"), [("", 2), ("Item", 2), ("P1", 3)])
def test_a_row_of_item_numbers_is_nobody(who, kept):
    rows = [["Who", *(item.text for item in TLX.items)], [who, *range(1, 7)], ["P2", *[14] * 6], ["P3", *[12] * 6]]
    assert len(read(rows, TLX).frame) == kept


PEOPLE = [["Who", "a1", "a2"], ["Ada", 1, 2], ["Bo", 2, 5], ["Cy", 4, 4]]


@pytest.mark.parametrize(
    "below",
    [
        [["Mean", 2.33, 3.67], ["St. dev.", 1.53, 1.53]],
        [["Median", 2, 4]],
        [["Item average", 2, 4]],
        [["Min", 1, 2], ["Max", 4, 5], ["n", 3, 3]],
        [["Total", 7, 11]],
        [["Mode", 1, 2]],
        [["", "2,3", "3,7"]],
    ],
)
def test_rows_that_sum_up_the_answers_are_no_responses(below):
    reading = read([*PEOPLE, [], *below, ["Bo came late"]])
    assert answers(reading) == [[1, 2], [2, 5], [4, 4]]
    assert reasons(reading)["sums up the rows above it"] == list(range(6, 6 + len(below)))


@pytest.mark.parametrize("below", [[["Max", 3, 3]], [["", 2, 4]], [["Max", 4, 5], ["Di", 1, 1]]])
def test_a_response_that_resembles_a_summary_is_kept(below):
    assert answers(read([*PEOPLE, *below]))[3:] == [row[1:] for row in below]


def test_a_last_row_of_other_fractions_is_refused():
    with pytest.raises(Refusal, match=r"row 5: '4\.5' is not a whole number"):
        read([*PEOPLE, ["", 4.5, 1]])
