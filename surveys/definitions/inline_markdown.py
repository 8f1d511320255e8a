"""The Markdown of a question: emphasis, code, links and line breaks. It stands in a legend, so it has no blocks."""

import nh3
from markdown_it import MarkdownIt

_parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("strikethrough").disable("image")


def as_html(text: str) -> str:
    return nh3.clean(_parser.renderInline(text), set_tag_attribute_values={"a": {"target": "_blank"}})


def without_marks(text: str) -> str:
    tokens = (token for line in _parser.parseInline(text) for token in line.children or ())
    return "".join(" " if token.type.endswith("break") else token.content for token in tokens)
