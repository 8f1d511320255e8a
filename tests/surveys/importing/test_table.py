import contextlib
import io

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from surveys.refusal import Refusal
from surveys.tables import limits
from surveys.tables.table import read_table
from tests.surveys.importing.files import answers, as_csv, as_ods, as_xlsx, read

ROWS = [["Team", "a1", "a2"], ["Büro", 1, 2], ["Café; 2, 3", 4, 5]]
TITLES = [[], [["Résultats, mars"], []], [["sep=;"]], [["Exported on", "4 March"], ["By", "us"], ["", "", ""]]]


@given(
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(TITLES),
    st.integers(1, 3),
)
def test_how_a_file_was_saved_makes_no_difference(separator, encoding, newline, title, copies):
    reading = read(as_csv([*title, ROWS[0], *ROWS[1:] * copies, []], separator, encoding, newline), group="TEAM")
    assert answers(reading) == [[1, 2], [4, 5]] * copies
    assert reading.frame.stakeholder_group.tolist() == ["Büro", "Café; 2, 3"] * copies
    assert reading.table.rows[0] == len(title) + 2


@given(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]), st.integers(1, 4), st.integers(0, 30))
def test_a_stray_nul_does_not_garble_accents(encoding, nuls, rows_before):
    text = "Team,Note\n" + "Büro,x\n" * rows_before + "Café" + "\0" * nuls + ",x\n"
    assert read_table(text.encode(encoding), ["Team"], [])["Team"].tolist() == ["Büro"] * rows_before + ["Café"]


@pytest.mark.parametrize(
    "data", [as_xlsx(Notes=[["Read me"]], Answers=[["Title"], [], *ROWS]), as_ods(ROWS)], ids=["xlsx", "ods"]
)
def test_workbooks(data):
    reading = read(data)
    assert (answers(reading), reading.summary.sheet) == ([[1, 2], [4, 5]], "Answers")


def test_two_sheets_of_answers_need_a_choice():
    data = as_xlsx(Pre=ROWS[:2], Post=ROWS[::2])
    with pytest.raises(Refusal, match="Several sheets hold answers: 'Pre', 'Post'"):
        read(data)
    assert answers(read(data, sheet="post")) == [[4, 5]]
    with pytest.raises(Refusal, match="no sheet 'Mid'"):
        read(data, sheet="Mid")


def test_qualtrics_workbook_has_two_header_rows():
    rows = [["StartDate", "Progress", "a1", "a2"], ["Start Date", "Progress", "Eins", "Zwei"], ["", 100, 1, 2]]
    assert answers(read(as_xlsx(Sheet0=rows))) == [[1, 2]]


def test_surveymonkey_may_ask_each_item_as_its_own_question():
    assert answers(read([["Respondent ID", "a1", "a2"], ["", "Response", "Response"], [7, 1, 2]])) == [[1, 2]]


def test_a_response_that_echoes_the_header_is_still_a_response():
    assert answers(read([["Work", "Play", "a1", "a2"], ["Work", "Play", "Agree", "Agree"]])) == [[4, 4]]
    assert answers(read([[1, 2], [1, 2], [1, 2]])) == [[1, 2], [1, 2]]


@pytest.mark.parametrize("team", ["贬功佬柜" * 8, "ЮщЪжЯ", "½ ± Ö"])
@pytest.mark.parametrize("separator", ",;")
def test_utf8_is_read_as_that_however_odd_its_words(team, separator):
    reading = read(as_csv([ROWS[0], *[[team, 1, 2]] * 9], separator), group="Team")
    assert set(reading.frame.stakeholder_group) == {team}


def test_one_accent_late_in_a_long_windows_file():
    reading = read(as_csv([ROWS[0], *[["Lab", 1, 2]] * 3000, ROWS[1]], encoding="cp1252"), group="Team")
    assert reading.frame.stakeholder_group.iloc[-1] == "Büro"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"\n ,\n", "empty"),
        (b"a1,a2\n", "no responses"),
        (b'a1,a2,note\n1,2,"so\n3,4,x\n', "Line 2 has a quotation mark"),
        (b"note,a1,a2\nwell, 3,1,2\n", "Row 2 has 4 cells but the header has 3"),
        (b"%PDF-1.7\n", "not a CSV"),
        (b"$FL2 cut short", "SPSS file is damaged"),
        (as_xlsx(A=ROWS)[:900], "not a workbook"),
        (b"a1,a2" + b",x" * 2000 + b"\n", "more than 2,000 columns"),
        (as_csv([ROWS[0], *[["東京", 1, 2], ["大阪", 3, 4]] * 8], encoding="cp932"), "encoding is unusual"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_refused_with_the_cause(data, message):
    with pytest.raises(Refusal, match=message):
        read(data)


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_BYTES", "over the limit"), ("MAX_MEMORY", "MB of memory"), ("MAX_ROWS", "rows")]
)
def test_limits(monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(Refusal, match=message):
        read(as_xlsx(A=ROWS))


@settings(max_examples=20)
@given(st.sampled_from([as_csv(ROWS), as_ods(ROWS), as_xlsx(A=ROWS)]), st.floats(0, 1), st.binary(max_size=6))
def test_a_damaged_file_is_refused_or_gives_points_of_the_scale(data, share, noise):
    place = int(share * len(data))
    with contextlib.suppress(Refusal):
        points = answers(read(data[:place] + noise + data[place + len(noise) :]))
        assert {point for row in points for point in row} <= {None, 1, 2, 3, 4, 5}


@pytest.mark.parametrize("text", ["One; two", "One, two; three", '"Hello," she said'])
def test_a_single_column_keeps_its_punctuation(text):
    assert read_table(f"text\nPlain\n{text}\n".encode(), ["text"]).text.tolist() == ["Plain", text]


def test_tabs_without_quoting_keep_a_quotation():
    table = read_table(b'title\ttext\nA\t"Hello," she said\nB\tA 5" disk\n', ["text"])
    assert table.text.tolist() == ['"Hello," she said', 'A 5" disk']


def test_a_plain_table_is_found_by_its_wanted_columns():
    data = as_csv([["Export"], ["SUBMISSION_ID ", "status", "Age"], [], ["007", " APPROVED", ""]], ";")
    table = read_table(data, ["Submission id"], ["Status", "Time taken"])
    assert table.to_dict("index") == {4: {"Submission id": "007", "Status": "APPROVED", "Age": ""}}
    with pytest.raises(Refusal, match="no column 'Participant id'"):
        read_table(data, ["Submission id", "Participant id"])


@pytest.mark.parametrize(("name", "encoding"), [("Отдел", "cp1251"), ("Τμήμα", "cp1253"), ("销售部", "gbk")])
def test_another_alphabet_in_an_older_encoding_is_refused(name, encoding):
    with pytest.raises(Refusal, match="Save it as CSV UTF-8"):
        read_table(f"team,score\n{name},4\nSales,3\n".encode(encoding), ["team"])


@pytest.mark.parametrize("name", ["Größe", "Informação", "créée", "jäääär", "“Été”…", "€€€"])
def test_western_words_in_windows_1252_are_read(name):
    assert list(read_table(f"team,score\n{name},4\n".encode("cp1252"), ["team"])["team"]) == [name]


def test_a_formula_without_its_value_is_refused_and_one_with_it_is_read():
    uncalculated, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["team", "score"], ["Sales", "=6-2"]):
        uncalculated.active.append(row)
    uncalculated.save(file)
    with pytest.raises(Refusal, match="Cell B2 has a formula that was saved without its value"):
        read_table(file.getvalue(), ["team"])
    with xlsxwriter.Workbook(file := io.BytesIO()) as calculated:
        sheet = calculated.add_worksheet()
        sheet.write_row(0, 0, ["team", "score"])
        sheet.write_formula(1, 0, '="Sales"', value="Sales")
        sheet.write_formula(1, 1, "=6-2", value=4)
    assert read_table(file.getvalue(), ["team"]).to_numpy().tolist() == [["Sales", "4"]]
