"""A report before its charts are drawn. Drawing is the slow step, and terminal text does without it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from analysis.reports.charts.canvas import PHONE_WIDTH, Drawing, to_svg
from analysis.reports.document import Block, Chart, Document, Part, Section, Table
from analysis.reports.source import Cover


@dataclass(frozen=True)
class Sketch:
    key: str
    title: str
    description: str
    drawing: Drawing
    data: Table | None = None
    fits_a_phone: bool = True
    """It is drawn a second time, at a phone's width. Otherwise a phone scrolls it sideways."""


Piece = Block | Sketch


@dataclass(frozen=True)
class Outline:
    key: str
    title: str
    part: Part
    pieces: Iterable[Piece]
    """Usually a generator, so a section that is not wanted costs nothing."""

    def as_tables(self) -> "Outline":
        pieces = (piece.data if isinstance(piece, Sketch) else piece for piece in self.pieces)
        return replace(self, pieces=filter(None, pieces))


def assemble(cover: Cover, outlines: Iterable[Outline], *, charts: bool = True) -> Document:
    """Sections with nothing to say are left out."""
    sections = []
    for outline in outlines:
        blocks = tuple(
            _chart(piece, outline.key, cover) if isinstance(piece, Sketch) else piece
            for piece in outline.pieces
            if charts or not isinstance(piece, Sketch)
        )
        if blocks:
            sections.append(Section(key=outline.key, title=outline.title, part=outline.part, blocks=blocks))
    return Document(**cover.model_dump(exclude={"notices"}), sections=tuple(sections))


def _chart(sketch: Sketch, section_key: str, cover: Cover) -> Chart:
    key, label = f"{section_key}-{sketch.key}", "Simulated data" if cover.simulated else ""
    return Chart(
        key=key,
        title=sketch.title,
        description=sketch.description,
        svg=to_svg(sketch.drawing, key, label),
        phone_svg=to_svg(sketch.drawing, key, label, PHONE_WIDTH) if sketch.fits_a_phone else "",
        data=sketch.data,
    )
