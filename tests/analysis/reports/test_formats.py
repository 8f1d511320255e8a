import re
import shutil
import sys
from io import BytesIO
from xml.etree import ElementTree

import openpyxl
import pypdf
import pytest
import typst
from bs4 import BeautifulSoup
from PIL import Image

from analysis.reports.build import study_report
from analysis.reports.document import SCORE_PARTS, SIMULATED, VALIDATION_PARTS
from analysis.reports.formats.files import chart_file
from analysis.reports.formats.html import to_fragment, to_html
from analysis.reports.formats.pdf import to_pdf
from analysis.reports.formats.text import to_text
from analysis.reports.formats.xlsx import to_xlsx
from analysis.reports.source import Versions
from tests.analysis.reports import simulated
from tests.analysis.reports.reading import figures
from tests.analysis.reports.simulated import HOSTILE, SCRIPTS


def pages(document):
    return pypdf.PdfReader(BytesIO(to_pdf(document))).pages


def cells(document):
    workbook = openpyxl.load_workbook(BytesIO(to_xlsx(document)))
    return [cell for sheet in workbook for row in sheet.iter_rows() for cell in row if cell.value is not None]


def test_every_format_shows_the_same_score_and_says_it_is_simulated(report):
    score = figures(report)["Overall score"].value.value
    printed = [page.extract_text() for page in pages(report)]
    assert f"{score:.2f}" in printed[0]
    assert all(SIMULATED in page for page in printed)
    assert BeautifulSoup(to_html(report), "html.parser").select_one(".report-figure").text == f"{score:.2f}"
    assert f"Overall score: {score:.6f}" in to_text(report)
    values = [cell.value for cell in cells(report)]
    assert pytest.approx(score, abs=1e-14) in values
    assert all(SIMULATED in each for each in (values, to_text(report), to_fragment(report, VALIDATION_PARTS)))
    assert all("Simulated data" in chart.svg for chart in report.charts.values())


def test_the_summary_fits_page_one_whatever_the_names():
    names = [f"{letter} group with a name that goes on and on and on " * 2 for letter in "ABCDEFGH"]
    frame = simulated.groups(names).assign(condition=lambda frame: frame[simulated.GROUP].str[:60])
    earlier = simulated.version("v" * 100, simulated.groups(names[::-1][:7]))
    versions = Versions(previous=earlier, current=simulated.version("w" * 100, frame))
    cover = simulated.COVER.model_copy(update={"title": "A long title " * 15, "notices": ("A notice. " * 30,)})
    plan = simulated.BY_GROUP.model_copy(update={"breakdowns": ("condition",)})
    built_from = simulated.source(frame, plan=plan, cover=cover, scale={"versions": versions})
    (only,) = pages(study_report(built_from, ["summary"]))
    assert "A dot is a mean" in only.extract_text()


def fonts_of(page):
    fonts = (each.get_object() for each in page["/Resources"]["/Font"].values())
    return " ".join(font.get("/BaseFont") or font["/Name"] for font in fonts)


def test_each_script_is_printed_in_a_font_that_has_it():
    if not {"Noto Sans CJK SC", "Noto Sans Arabic", "Noto Color Emoji"} <= set(typst.Fonts().families()):
        pytest.skip("needs Debian's fonts-noto-core, fonts-noto-cjk and fonts-noto-color-emoji")
    document = study_report(simulated.source(simulated.groups(SCRIPTS, 6)), ["summary", "scores"])
    page = pages(document)[1]
    assert all(family in fonts_of(page) for family in ("CJK", "Arabic", "Devanagari", "Emoji"))
    assert "no font" not in page.extract_text()
    assert page.extract_text().count(SCRIPTS[0]) >= 2  # In the chart's key and in the table.
    assert all(name in document.charts["scores-groups"].svg for name in SCRIPTS)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fontconfig, to hide the system's fonts")
def test_without_system_fonts_the_pdf_names_those_to_install(monkeypatch, tmp_path, caplog):
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    (page,) = pages(study_report(simulated.source(simulated.groups(SCRIPTS, 6)), ["summary"]))
    advice = (
        "Install Noto Color Emoji, Noto Sans CJK, Noto Sans Devanagari "
        "(on Debian or Ubuntu: fonts-noto-color-emoji fonts-noto-cjk fonts-noto-core)"
    )
    assert "DejaVuSans" in fonts_of(page)
    assert "Noto" not in fonts_of(page)
    assert advice.replace(" ", "") in "".join(page.extract_text().split())
    assert advice in caplog.text


def test_users_text_stays_text_in_html_pdf_and_charts(hostile):
    page = BeautifulSoup(to_html(hostile), "html.parser")
    assert not page.select("script, r")
    assert set(HOSTILE) <= {cell.text for cell in page.select("th")}
    printed = "".join(each.extract_text() for each in pages(hostile)).replace(" ", "")
    assert all(name.replace(" ", "") in printed for name in HOSTILE)
    chart = study_report(simulated.source(simulated.groups(HOSTILE, 6)), ["scores"]).charts["scores-groups"]
    assert set(HOSTILE) <= set(ElementTree.fromstring(chart.svg).itertext())


def test_no_cell_becomes_a_formula(hostile):
    written = cells(hostile)
    assert {cell.data_type for cell in written} == {"s", "n"}
    assert set(HOSTILE) <= {str(cell.value).strip() for cell in written}


def test_a_fragment_needs_no_inline_style_or_script_and_repeats_no_id(report):
    page = BeautifulSoup(to_fragment(report, chart_url="/charts/"), "html.parser")
    assert len(page.select(".report-chart > svg:first-child")) == len(report.charts)
    assert not page.select("script, style, [style]")
    ids = [element["id"] for element in page.select("[id]")]
    assert len(ids) == len(set(ids))


def test_a_fragment_shows_the_parts_asked_for(report):
    def sections(parts):
        return {each["id"] for each in BeautifulSoup(to_fragment(report, parts), "html.parser").select("section")}

    assert "report-summary" in sections(SCORE_PARTS) - sections(VALIDATION_PARTS)
    assert "report-checks" in sections(VALIDATION_PARTS) - sections(SCORE_PARTS)


def test_a_fragments_links_lead_to_svg_and_png(report):
    links = BeautifulSoup(to_fragment(report, ["scores"], "/charts/"), "html.parser").select("#report-scores a")
    svg, png = (chart_file(report, link["href"].removeprefix("/charts/")) for link in links)
    assert ElementTree.fromstring(svg.content).tag == "{http://www.w3.org/2000/svg}svg"
    assert (0, 114, 178) in {colour for _, colour in Image.open(BytesIO(png.content)).convert("RGB").getcolors(10**6)}
    assert chart_file(report, "scores-groups.pdf") is chart_file(report, "other.svg") is None


def test_the_html_file_fetches_nothing(report):
    assert not re.search(r'(src|href)="(?!#|data:)', to_html(report).decode())


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_html_fits_a_phone_and_passes_axe_in_both_themes(report):
    from axe_playwright_python.sync_playwright import Axe
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 320, "height": 700})
        complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.set_content(to_html(report).decode())
        assert complaints == []
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        light = Axe().run(page)
        page.evaluate("document.body.classList.add('dark')")
        dark = Axe().run(page, context="#report-summary, #report-checks", options={"runOnly": ["color-contrast"]})
        browser.close()
    assert [each.generate_snapshot() for each in (light, dark)] == ["", ""]
