"""Participants' pages, in `surveys/jinja2`. Django's own templates took over a quarter of a journey's CPU."""

from functools import cache, partial
from typing import Any

from django.template import defaultfilters
from django.templatetags.static import static
from jinja2 import ChainableUndefined, Environment, PackageLoader

_templates = Environment(
    loader=PackageLoader("surveys", "jinja2"), autoescape=True, undefined=ChainableUndefined, auto_reload=False
)
_templates.globals["static"] = cache(static)
_templates.filters["floatformat"] = defaultfilters.floatformat
_templates.filters["linebreaks"] = partial(defaultfilters.linebreaks_filter, autoescape=True)


def html_of(template: str, context: dict[str, Any]) -> str:
    return _templates.get_template(template).render(context)
