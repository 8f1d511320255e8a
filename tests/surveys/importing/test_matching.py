import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.importing.matching import candidates
from surveys.refusal import Refusal
from tests.shared import shared_file
from tests.surveys.importing.files import AGREEMENT, PAIR, SSE, SUS, TLX, XEQ, answers, read, scale_of

LAYOUTS = ["{}", "How was it? [{}]", "Please rate it. - {}", "7. {}", "Q12_3 {}", " {} ", "(b) {} *", "<b>{}</b>"]


def matched(header, instrument):
    return list(candidates([(header,)], [instrument]))


@given(st.sampled_from([XEQ, SSE, SUS]), st.sampled_from(LAYOUTS), st.sampled_from([str, str.upper]), st.data())
def test_items_are_found_in_any_order_and_layout_despite_a_typo(instrument, layout, case, data):
    items = data.draw(st.permutations(instrument.items))

    def mistyped(text):
        word = data.draw(st.sampled_from([word for word in text.split() if word.isalpha() and len(word) > 6] or ["~~"]))
        return text.replace(word, word[:3] + word[4:], 1)

    found = candidates([(case(layout.format(mistyped(item.text))),) for item in items], [instrument])
    assert {item: [match.column for match in matches] for item, matches in found.items()} == {
        item.id: [place] for place, item in enumerate(items)
    }


@pytest.mark.parametrize("name", ["LoanBot", "the loan assistant", "ChatGPT-4", "the system"])
@pytest.mark.parametrize("instrument", [XEQ, SUS, SSE], ids=lambda instrument: instrument.name)
def test_the_systems_name_may_be_substituted(instrument, name):
    for item in instrument.items:
        header = item.text
        for subject in ("the AI system", "this system", "the system", "this search engine", "the search engine"):
            header = header.replace(subject, name)
        assert matched(header, instrument) == [item.id]


@pytest.mark.parametrize(
    ("instrument", "header"),
    [
        (XEQ, "The experience was not satisfying."),
        (XEQ, "The experience was unsatisfying."),
        (XEQ, "The experience was dissatisfying."),
        (XEQ, "The experience was satisfying for my manager."),
        (XEQ, "The explanations received throughout the experience were inconsistent."),
        (XEQ, "The information presented during the experience was unclear."),
        (XEQ, "I am confident about not using the AI system."),
        (SUS, "I thought the system wasn't easy to use."),
        (SUS, "I thought the system was hard to use."),
        (SSE, "I am able to see and understand how changes in the query affect the result ordering."),
        (SSE, "I understand why each result is ordered in a certain place."),
    ],
)
def test_a_question_that_only_reads_alike_is_no_match(instrument, header):
    assert matched(header, instrument) == []


def test_the_item_banks_other_statements_match_nothing_in_the_full_file():
    with shared_file("scales/xeq-item-bank.csv").open(encoding="utf-8") as file:
        others = [row["text"] for row in csv.DictReader(file) if not matched(row["text"], XEQ)]
    assert len(others) >= 32 - 18
    reading = read([others + [item.text for item in XEQ.items], [1] * len(others) + [5] * 18], XEQ)
    assert answers(reading) == [[5] * 18]


def test_sse_47_does_not_stand_in_for_its_opposite():
    headers = [item.text for item in SSE.items if item.id != "sse_46"]
    with pytest.raises(Refusal, match="No column matches sse_46"):
        read([headers, [4] * 18], SSE)


@pytest.mark.parametrize("layout", ["{}", "SUS{:02}", "SUS[SQ{:03}]", "sus.{}", "Post_SUS_{}", "SUS Q{}", "{}."])
def test_numbers_match_when_bare_or_beside_the_scales_name(layout):
    numbers = [10, *range(1, 10)]
    assert answers(read([map(layout.format, numbers), [5] + [1] * 9], SUS)) == [[1] * 9 + [5]]


@pytest.mark.parametrize(
    "headers", [[f"Q{n}" for n in range(1, 11)], list(range(10)), list(range(1, 12)), [f"UEQ{n}" for n in range(1, 11)]]
)
def test_other_numbers_never_match(headers):
    with pytest.raises(Refusal, match="never matched by position"):
        read([headers, [3] * len(headers)], SUS)


def test_a_row_of_answers_is_not_taken_for_item_numbers():
    with pytest.raises(Refusal, match="never matched by position"):
        read([["Q1", "Q2"], [1, 2], [3, 3]])


def test_wording_overrules_a_misleading_id():
    instrument = scale_of({1: "", 5: ""}, ids=("Q1", "Q2"))
    wording = ["Do you agree to take part?", *(item.text for item in instrument.items)]
    assert answers(read([["Q1", "Q2", "Q3"], wording, [1, 4, 5]], instrument)) == [[4, 5]]


@pytest.mark.parametrize("layout", ["{}", "NASA-TLX [{}]", "TLX_{}", "{} (0-20)", "Rate the task: {}"])
def test_tlx_is_matched_by_name(layout):
    headers = [layout.format(item.label) for item in reversed(TLX.items)]
    assert answers(read([headers, [6, 5, 4, 3, 2, 1]], TLX)) == [[1, 2, 3, 4, 5, 6]]


@pytest.mark.parametrize(
    ("headers", "names"),
    [
        ([f"{stem} [{item.text}]" for stem in ("Before", "After") for item in SUS.items], ["Before", "After"]),
        ([item.text.replace("the system", name) for name in ("the system", "Bot") for item in SUS.items], ["1", "2"]),
        ([*SUS.item_ids, *SUS.item_ids], ["1", "2"]),
        ([*SUS.item_ids, *(f"{item_id}_post" for item_id in SUS.item_ids)], ["1", "post"]),
        ([f"{stem}_SUS{n}" for stem in ("pre", "post") for n in range(1, 11)], ["pre", "post"]),
        ([f"SUS{n}{stem}" for stem in ("old", "new") for n in range(1, 11)], ["old", "new"]),
    ],
)
def test_a_scale_that_appears_twice_is_two_blocks_of_one_person(headers, names):
    rows = [headers, [1] * 10 + [5] * 10]
    reading = read(rows, SUS)
    assert (answers(reading), reading.summary.levels) == ([[1] * 10, [5] * 10], names)
    assert reading.frame.participant.nunique() == 1
    assert answers(read(rows, SUS, occurrence=2)) == [[5] * 10]


def test_one_repeated_item_needs_a_choice():
    rows = [[*SUS.item_ids, "sus_3"], [1] * 10 + [5]]
    with pytest.raises(Refusal, match="not clear which column is sus_3"):
        read(rows, SUS)
    assert answers(read(rows, SUS, items={"sus_3": "sus_3 (2)"}))[0][2] == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["A"]}, "has 1, but Mine has 2 items"),
        ({"columns": ["Z"]}, "no column 'Z'. The file's columns are 1 'A', 2 'B', 3 'C'"),
        ({"columns": ["A:Z"]}, "no column 'Z'"),
        ({"columns": ["3:4"]}, "no column '4'"),
        ({"columns": ["A", "Z"]}, "no column 'Z'"),
        ({"columns": ["A", "a"]}, "chosen for both a1 and a2"),
        ({"columns": ["A:B"], "group": "Team"}, "no column 'Team'"),
    ],
)
def test_chosen_columns_are_checked(options, message):
    with pytest.raises(Refusal, match=message):
        read([["A", "B", "C"], [1, 2, 3]], **options)


@pytest.mark.parametrize("layout", ["How was it? [{}]", "Rate it - {}"])
def test_a_bipolar_item_is_found_after_a_stem_but_not_with_its_poles_swapped(layout):
    items = [{"id": "pace", "text": "Slow - Fast"}, {"id": "fast", "text": "Fast"}]
    bipolar = SUS.parse({"name": "Mine", "scale": {-3: "", 3: ""}, "items": items})
    assert matched(layout.format("Slow - Fast"), bipolar) == ["pace"]
    assert "pace" not in matched(layout.format("Fast - Slow"), bipolar)


def test_an_items_id_does_not_vouch_for_other_wording():
    wording = [item.text.replace("unnecessarily complex", "to be simple") for item in SUS.items]
    rows = [SUS.item_ids, wording, ['{"ImportId":"x"}'] * 10, [4] * 10]
    with pytest.raises(Refusal, match=r"'sus_2' asks 'I found the system to be simple\.', but sus_2 is"):
        read(rows, SUS)
    assert answers(read(rows, SUS, items={"sus_2": "sus_2"})) == [[4] * 10]
    rows[1] = [f"Aussage Nummer {number} auf Deutsch" for number in range(10)]
    assert answers(read(rows, SUS)) == [[4] * 10]


def test_ids_that_are_a_survey_tools_own_numbering_may_be_shifted():
    instrument, header = scale_of({1: "", 5: ""}, ids=("q1", "q2")), ["Q1", "Q2", "Q3"]
    rows = [header, [1, 4, 5], [1, 5, 4]]
    with pytest.raises(Refusal, match="'Q3' holds answers like the 2 items"):
        read(rows, instrument)
    assert answers(read(rows, instrument, columns=["Q2:Q3"])) == [[4, 5], [5, 4]]
    assert answers(read([header, [1, 4, "A comment"]], instrument)) == [[1, 4]]


@pytest.mark.parametrize("matrix", [False, True])
def test_a_column_for_each_option_is_read_as_one(matrix):
    cells = [(item.text, option) for item in PAIR.items for option in AGREEMENT]
    questions = [text if option == AGREEMENT[0] else "" for text, option in cells]
    header = [["Rate it", *[""] * 9], [" - ".join(cell) for cell in cells]] if matrix else [questions, AGREEMENT * 2]
    rows = [[option * (option == chosen) for _, option in cells] for chosen in AGREEMENT]
    assert answers(read([*header, *rows])) == [[point, point] for point in range(1, 6)]


def test_positions_count_the_files_columns_unless_a_header_is_that_number():
    rows = [["A", "", "B", "C"], [1, "", 2, 3]]
    assert answers(read(rows, columns=["3:4"])) == answers(read(rows, columns=["3", "C"])) == [[2, 3]]
    assert answers(read([["x", "3", "2"], [1, 4, 5]], columns=["2", "3"])) == [[5, 4]]


@pytest.mark.parametrize("layout", ["TLX{n}", "NASA_{n}", "{label}{text} []", "{label} {text}", "pre_{id}", "a.1.{id}"])
def test_tlx_under_numbers_joined_names_and_affixes(layout):
    headers = [layout.format(n=n, **vars(item)) for n, item in enumerate(TLX.items, 1)]
    assert answers(read([headers[::-1], [6, 5, 4, 3, 2, 1]], TLX)) == [[1, 2, 3, 4, 5, 6]]
