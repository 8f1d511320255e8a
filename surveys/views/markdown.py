"""A researcher's Markdown, ready for a template and drawn once in each process."""

from functools import lru_cache

from django.utils.safestring import SafeString

from surveys.definitions.markdown import as_html


@lru_cache(maxsize=512)
def to_html(text: str) -> SafeString:
    return SafeString(as_html(text))
