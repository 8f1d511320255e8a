"""A researcher's longer texts as safe HTML, at a cost that is in proportion to their length.

Markdown can make a short text very long: a link is defined once and used many times, and a table's short rows are
filled to its header's width. Quotations that keep breaking off are searched to their end each time.
"""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import takewhile
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from surveys.refusal import Refusal
from surveys.tables.words import quoted

MAX_STEPS = 60_000
"""In laying out one text. A line takes a few, and a table's cell three."""
MAX_STEPS_IN_ALL = 500_000
MAX_LINK_CHARACTERS = 500_000


def _count_step(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A rule that never matches. The parser asks it first wherever a block may start or end."""
    state.env["steps"] += 1
    if not silent and state.src.startswith(">", state.bMarks[line] + state.tShift[line]):
        state.env["steps"] += sum(1 for _ in takewhile(lambda below: not state.isEmpty(below), range(line, end)))
    if state.env["steps"] + len(state.tokens) > MAX_STEPS:
        raise Refusal("has too many table cells or lines to show. Shorten it.")
    return False


_parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
_parser.block.ruler.before("table", "count", _count_step, {"alt": ["paragraph", "reference", "blockquote", "list"]})


def _steps(text: str) -> int:
    """Lay out the blocks alone, which is quick and shows what the whole would cost."""
    notes: dict[str, Any] = {"steps": 0}
    tokens = _parser.block.parse(text.replace("\r\n", "\n").replace("\r", "\n"), _parser, notes, []) or []
    longest = max((len(link["href"] + link["title"]) for link in notes.get("references", {}).values()), default=0)
    if longest * text.count("]") > MAX_LINK_CHARACTERS:
        raise Refusal("repeats a long link too often to show. Shorten the link, or use it less.")
    return notes["steps"] + len(tokens)


def check(texts: Iterable[str]) -> None:
    """Refuse texts that could not be shown as they are meant."""
    steps = 0
    for text in texts:
        try:
            steps += _steps(text)
        except Refusal as refusal:
            raise Refusal(f"The text {quoted(text, 60)} {refusal}") from None
        if steps > MAX_STEPS_IN_ALL:
            raise Refusal("Together, the texts have too many table cells or lines to show. Shorten them.")


def texts_in(data: Any) -> Iterator[str]:
    """Those of several lines, anywhere in a definition's data. One line cannot grow."""
    if isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from texts_in(part)
    elif isinstance(data, str) and ("\n" in data or "\r" in data):
        yield data


def as_html(text: str) -> str:
    """Headings start at level two, under the page's own. Links open a new tab, so no answer is left behind.

    A text that `check` has not seen, and would refuse, is shown as it was typed.
    """
    try:
        _steps(text)
        tokens = _parser.parse(text, {"steps": 0})
    except Refusal:
        return "<p>" + escape(text).replace("\n", "<br>\n") + "</p>"
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    levels = sorted({token.tag for token in headings})
    for token in headings:
        token.tag = f"h{min(levels.index(token.tag) + 2, 6)}"
    html = _parser.renderer.render(tokens, _parser.options, {})
    return nh3.clean(html, set_tag_attribute_values={"a": {"target": "_blank"}})
