"""Small files and texts that would take gigabytes or minutes are refused, and those of real use are not."""

import io
import struct
import zipfile

import pytest
from django.core.files.base import ContentFile
from PIL import Image

from surveys import confined
from surveys.definitions import markdown
from surveys.importing import matching, reshaping
from surveys.records import read_yaml
from surveys.refusal import Refusal
from surveys.studies import case_tables, uploads, video
from surveys.tables import limits
from surveys.tables.table import read_table
from tests.factories import edit_study, make_study
from tests.surveys import test_damaged_files as small
from tests.surveys.importing.files import PAIR, answers, as_ods, as_xlsx, read

LONG_LINK = "[a] " * 8000 + "\n\n[a]: https://example.org/" + "x" * 12_000
EMPTY_CELLS = ("|a" * 250 + "\n" + "|-" * 250 + "\n" + "x\n" * 250 + "\n") * 30
BROKEN_QUOTATIONS = "> #\na\n" * 8000


def one_string_in_many_rows():
    with (
        zipfile.ZipFile(io.BytesIO(as_xlsx(A=[["x" * 32_000]]))) as one,
        zipfile.ZipFile(file := io.BytesIO(), "w") as many,
    ):
        rows = "<worksheet><sheetData>" + '<row><c t="s"><v>0</v></c></row>' * 100_000 + "</sheetData></worksheet>"
        for name in one.namelist():
            many.writestr(name, rows if "sheet1" in name else one.read(name))
    return file.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        lambda: as_xlsx(**{f"S{number}": {0: ["a1"], 9999: [""] * 1999 + ["far"]} for number in range(10)}),
        one_string_in_many_rows,
        lambda: as_ods([[1]], 'table:number-rows-repeated="90000"', 'table:number-columns-repeated="999"'),
    ],
    ids=["far cells", "shared string", "repeats"],
)
def test_a_workbook_is_stopped_at_the_limit_of_memory(monkeypatch, make):
    monkeypatch.setattr(confined, "MAX_MEMORY", 100_000_000)
    with pytest.raises(Refusal, match="more than 100 MB of memory"):
        read(make())


def test_an_image_is_stopped_at_the_limit_of_time(monkeypatch):
    monkeypatch.setattr(confined, "MAX_SECONDS", -0.7)
    Image.new("P", (1, 1)).save(file := io.BytesIO(), "GIF")
    start, mark, frame = file.getvalue()[:-1].partition(b",")
    with pytest.raises(Refusal, match="Save it smaller"):
        uploads.vet("image", ContentFile(start + (mark + frame) * 700_000 + b";"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"a1,a2," + b"x" * 1_000_000 + b"\n1,2,3\n", "Row 1 has more than 1,000,000 characters"),
        (lambda: b"a1,a2\n1,2\n" + b"," * 1_000_001, "Row 3 has more than 1,000,000 characters"),
        (lambda: b'a1,a2\n1,"' + (b"x" * 999 + b"\n") * 1001 + b'"\n', "Line 2 .* not closed within 1,000,000"),
        (lambda: b"a1,a2" + b"\n" * 5_000_001, "more than 5,000,000 lines"),
        (lambda: [["a1", "a2"], *[[1, f"{number}" * 900_000] for number in range(6)]], "'a2' has too many or too long"),
        (lambda: as_xlsx(**{f"S{number}": [] for number in range(101)}), "more than 100 sheets"),
        (lambda: as_xlsx(A=[["x" * 32_000] * 32]), "Row 1 has more than 1,000,000 characters"),
        (lambda: as_xlsx(**{name: [["x" * 2000] * 200] for name in "ABC"}), "rows around it hold more than 1,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_over_a_limit_is_refused_with_the_cause(make, message):
    with pytest.raises(Refusal, match=message):
        read(make())


@pytest.mark.parametrize(
    ("module", "limit", "rows", "message"),
    [
        (matching, "MAX_ALIGNED_WORDS", [[item.text for item in PAIR.items], [1, 2]], "Too many headers resemble"),
        (reshaping, "MAX_JSON_MARKS", [["trial_type", "response"], ["survey", '{"a1":1,"a2":2}']], "answers in JSON"),
        (limits, "MAX_MEMORY", [["a1", "a2"], [1, 2]], "MB of memory"),
    ],
)
def test_what_follows_reading_has_limits_too(monkeypatch, module, limit, rows, message):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(Refusal, match=message):
        read(rows)


def test_a_long_header_is_matched_by_its_end_and_a_long_cell_is_kept_whole():
    header = [f"{'Read this first. ' * 2000} - {item.text}" for item in PAIR.items]
    assert answers(read([header, [1, 2]])) == [[1, 2]]
    assert read_table(b"text\n" + b"x" * 500_000 + b"\n", ["text"]).text.tolist() == ["x" * 500_000]


@pytest.mark.parametrize(
    "text",
    [
        "a: &a [x, x]\n"
        + "".join(f"{'a' * n}: &{'a' * n} [*{'a' * (n - 1)}, *{'a' * (n - 1)}]\n" for n in range(2, 40)),
        f"a: &a {'x' * 50_000}\nb: [{'*a, ' * 50}]",
        "a: &a [*a]",
    ],
    ids=["many values", "long text", "endless"],
)
def test_an_alias_counts_as_all_that_it_stands_for(text):
    with pytest.raises(Refusal, match="counting an alias"):
        read_yaml(text)


def test_aliases_within_the_limit_are_read():
    assert read_yaml("a: &a {1: No}\nb: [*a, *a]") == {"a": {"1": "No"}, "b": [{"1": "No"}] * 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [(LONG_LINK, "repeats a long link"), (EMPTY_CELLS, "too many table cells"), (BROKEN_QUOTATIONS, "or lines")],
    ids=["link", "tables", "quotations"],
)
def test_a_text_that_grows_is_refused_or_if_stored_already_is_shown_as_typed(team, monkeypatch, text, message):
    with pytest.raises(Refusal, match=message):
        make_study(team, consent=text)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(markdown, "check", lambda _: None)
        study = make_study(team, consent=text)
    edit_study(study, title="Other edits go on")
    with pytest.raises(Refusal, match=message):
        edit_study(study, debrief=text + "Thanks.")
    page = markdown.as_html(text + "<b>")
    assert len(page) < 4 * len(text) and page.endswith("&lt;b&gt;</p>")


def test_a_long_table_and_many_links_are_shown():
    table = "|a" * 10 + "\n" + "|-" * 10 + "\n" + ("|12" * 10 + "\n") * 500
    page = markdown.as_html(table + "\n" + "[a] " * 200 + "\n\n[a]: https://example.org/" + "x" * 1000)
    assert (page.count("<td>12"), page.count("<a href")) == (5000, 200)


def test_a_videos_boxes_are_counted_over_all_its_levels(monkeypatch):
    monkeypatch.setattr(video, "_MAX_BOXES", 100)
    tracks = [small.box(b"trak", *[small.box(b"free")] * 20)] * 20
    with pytest.raises(Refusal, match="damaged"):
        uploads.vet("video", ContentFile(small.video(*tracks)))


def test_a_zip_is_not_trusted_about_its_size():
    with pytest.raises(Refusal, match="unusual way"):
        small.unzip(small.zipped(method=zipfile.ZIP_BZIP2))
    with pytest.raises(Refusal, match="limit of 20 MB"):
        small.unzip(small.zipped(bytes(21_000_000)))
    data = small.zipped()
    with pytest.raises(Refusal, match="too many files"):
        small.unzip(data[:-10] + struct.pack("<I", 10_000_001) + data[-6:])


def test_a_table_of_cases_has_a_limit_of_cells(monkeypatch):
    monkeypatch.setattr(case_tables, "MAX_CELLS", 3)
    with pytest.raises(Refusal, match="more than 3 cells"):
        case_tables.Sheet(io.BytesIO(b"case,text\nA,Lend?\n"))
