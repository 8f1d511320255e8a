"""A document as plain text for a terminal. Scores get six decimals there, for checking against other tools."""

import textwrap
from collections.abc import Iterator

from tabulate import tabulate

from analysis.reports.document import (
    Bars,
    Block,
    Cell,
    Document,
    Figures,
    Fixes,
    Headline,
    Interval,
    Notice,
    Number,
    Paragraph,
    Points,
    Table,
    cell_text,
)

WIDTH = 100
SCORE_DECIMALS = 6
_CELL_WIDTH = 44


def to_text(document: Document) -> str:
    pieces = ["\n".join(filter(None, [document.title, document.dateline, document.label]))]
    for section in document.sections:
        pieces.append(f"\n{section.title}\n{'=' * min(len(section.title), WIDTH)}")
        pieces += filter(None, ("\n".join(_lines(block)) for block in section.blocks))
    return "\n\n".join(pieces) + "\n"


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Figures():
            for figure in block.figures:
                yield f"{figure.label}: {_cell(figure.value)}" + (f" ({figure.detail})" if figure.detail else "")
        case Points():
            for point in block.points:
                lead = point.lead if point.lead.endswith("?") else f"{point.lead}:"
                yield textwrap.fill(f"- {lead} {point.in_full}", WIDTH, subsequent_indent="  ")
                for entry in point.entries:
                    yield textwrap.fill(entry, WIDTH, initial_indent="    * ", subsequent_indent="      ")
        case Fixes():
            yield from _lines(block.points)
        case Bars():
            yield from _lines(block.data)
        case Headline() | Paragraph():
            yield textwrap.fill(block.text, WIDTH)
        case Notice():
            yield textwrap.fill(f"Note: {block.text}", WIDTH)
        case Table():
            yield block.title
            yield tabulate(
                [[textwrap.fill(_cell(cell), _CELL_WIDTH) for cell in row] for row in block.rows],
                [textwrap.fill(name, 20, break_long_words=False) for name in block.columns],
                colalign=["right" if style == "number" else "left" for style in block.styles] if block.rows else None,
                disable_numparse=True,
            )
            yield from textwrap.wrap(block.note, WIDTH)


def _cell(cell: Cell) -> str:
    if isinstance(cell, Interval):
        return f"{_cell(cell.low)} to {_cell(cell.high)}"
    if isinstance(cell, Number) and cell.style == "score":
        return str(cell.model_copy(update={"decimals": SCORE_DECIMALS}))
    return cell_text(cell)
