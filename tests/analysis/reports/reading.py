"""Finding things in a document, as a reader would."""

from analysis.reports.document import Figures, Fixes, Headline, Points, cell_text


def blocks(document, kind):
    return [block for section in document.sections for block in section.blocks if isinstance(block, kind)]


def points(document):
    found = [point for block in blocks(document, Points) for point in block.points]
    return {point.lead: " ".join([point.in_full, *point.entries]) for point in found}


def headline(document):
    return blocks(document, Headline)[0].text


def fixes(document):
    return blocks(document, Fixes)[0].fixes


def figures(document):
    return {figure.label: figure for block in blocks(document, Figures) for figure in block.figures}


def table(document, title):
    """Rows by their first cell, each as cells by column."""
    found = next(each for section in document.sections for each in section.tables() if each.title == title)
    return {cell_text(row[0]): dict(zip(found.columns, row, strict=True)) for row in found.rows}
