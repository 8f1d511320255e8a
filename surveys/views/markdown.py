"""A researcher's Markdown, ready for a template and drawn once in each process."""

from functools import lru_cache

from django.utils.safestring import SafeString

from surveys.definitions.markdown import as_html


@lru_cache(maxsize=512)
def to_html(text: str) -> SafeString:
    """A wide table scrolls in a box of its own, which the keyboard can reach."""
    html = as_html(text).replace("<table>", '<div class="table" tabindex="0"><table>')
    return SafeString(html.replace("</table>", "</table></div>"))
