"""A document as PDF, and a chart as PNG, both set by Typst. Text reaches Typst as JSON, never as markup."""

import datetime
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from analysis.reports.document import Bars, Block, Chart, Document, Dots, Figures, Fixes, Section, Table
from analysis.reports.formats.typesetting import typeset

FOLDER = Path(__file__).parent
_CHART_ALONE = """#import "chart.typ": advice, picture
#set page(width: auto, height: auto, margin: 6pt)
#picture(json(bytes(sys.inputs.document)))
#if advice != none { block(width: 340pt, advice) }"""
_LEGIBLE_HEIGHT = 900
_TEXT = "{http://www.w3.org/2000/svg}text"


def to_pdf(document: Document) -> bytes:
    data = {
        "title": document.title,
        "dateline": document.dateline,
        "label": document.label,
        "sections": [
            {"title": section.title, "part": section.part, "blocks": list(_blocks(section))}
            for section in document.sections
        ],
    }
    made = datetime.datetime.combine(document.date, datetime.time(), datetime.UTC)
    return typeset((FOLDER / "report.typ").read_text("utf-8"), data, format="pdf", timestamp=int(made.timestamp()))


def to_png(chart: Chart) -> bytes:
    return typeset(_CHART_ALONE, _chart(chart), format="png", ppi=300)


def _chart(chart: Chart) -> dict[str, Any]:
    """A chart's text apart from its shapes, as chart.typ takes it."""
    root = ElementTree.fromstring(chart.svg)
    labels = [_label(element) for element in root.iter(_TEXT)]
    for element in root.iter():
        element[:] = [child for child in element if child.tag != _TEXT]
    _, _, width, height = map(float, root.attrib["viewBox"].split())
    picture = {"width": width, "height": height, "labels": labels, "shapes": ElementTree.tostring(root, "unicode")}
    return chart.model_dump(exclude={"svg", "phone_svg", "data"}) | picture


def _label(element: ElementTree.Element) -> dict[str, Any]:
    angle, x, y = map(float, element.attrib["transform"].removeprefix("rotate(").removesuffix(")").split())
    return {
        "text": element.text or "",
        "x": x,
        "y": y,
        "angle": angle,
        "anchor": element.attrib["text-anchor"],
        "size": float(element.attrib["font-size"].removesuffix("px")),
        "colour": element.attrib["fill"],
    }


def _blocks(section: Section) -> Iterator[dict[str, Any]]:
    for block in section.blocks:
        drawn = _block(block)
        yield drawn
        # A chart that must shrink past reading to fit a page is followed by its numbers.
        if isinstance(block, Chart) and block.data and drawn["height"] > _LEGIBLE_HEIGHT:
            yield _block(block.data)


def _block(block: Block) -> dict[str, Any]:
    match block:
        case Figures():
            figures = [figure.model_dump() | {"value": str(figure.value)} for figure in block.figures]
            return {"kind": block.kind, "figures": figures}
        case Table():
            return block.model_dump(exclude={"rows"}) | {
                "rows": list(block.styled_rows()),
                "styles": block.styles,
                "note": block.styled_note,
            }
        case Bars():
            return block.model_dump() | {
                "bars": [(bar.label, bar.share, str(bar.percent), bar.count) for bar in block.bars]
            }
        case Dots():
            marks = [(mark.label, str(mark.mean), mark.tone, *places) for mark, places in block.placed()]
            return block.model_dump() | {"marks": marks, "guides": block.tick_places}
        case Fixes():
            fixes = [fix.model_dump() | {"stretches": list(fix.stretches())} for fix in block.fixes]
            return block.model_dump() | {"fixes": fixes}
        case Chart():
            return _chart(block)
        case _:
            return block.model_dump()
