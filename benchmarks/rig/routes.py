"""Every route in the URL configuration, with example values for one study. Import this after `Rig.install`."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from analysis.exports.files import OFFERS
from analysis.models import Run, ShareLink
from surveys.admin.design import SECTIONS
from surveys.models import Instrument, Study


def templates(patterns: Any = None, prefix: str = "/") -> Iterator[str]:
    """Such as `/admin/studies/%(study_id)s/`."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        template = prefix + normalize(entry.pattern.regex.pattern)[0][0]
        if isinstance(entry, URLResolver):
            yield from templates(entry.url_patterns, template)
        else:
            yield template


def examples(template: str, study: Study) -> dict[str, str]:
    """Paths, by a label that is the same for every study. None if the route needs something that the study lacks."""
    names = re.findall(r"%\((\w+)\)s", template)
    choices = [_values(name, template, study) for name in names]
    found = {}
    for values in product(*choices):
        shown = [
            value if len(choice) > 1 else f"‹{name}›"
            for name, value, choice in zip(names, values, choices, strict=True)
        ]
        found[template % dict(zip(names, shown, strict=True))] = template % dict(zip(names, values, strict=True))
    return found


def _values(name: str, template: str, study: Study) -> list[Any]:
    match name, template.partition(f"/%({name})s")[0].rpartition("/")[2]:
        case "name", "downloads" | "files":
            return list(OFFERS)
        case _, "charts":
            first = next(iter(Run.objects.filter(study=study).latest("number").document.charts))
            return [f"{first}.svg", f"{first}.png"]
        case "name", "design":
            return list(SECTIONS)
        case "slug", _:
            return [study.slug]
        case "study_id", _:
            return [study.pk]
        case "team_id", _:
            return [study.team_id]
        case "condition_id", _:
            return [study.conditions.earliest("pk").pk]
        case "wave", _:
            return [2]
        case _, "responses" | "participants":
            return [study.responses.latest("pk").pk]
        case _, "comments":
            return [study.comments.latest("pk").pk]
        case _, "instruments":
            return [Instrument.objects.get(name="xeq").pk]
        case _, "runs":
            return [Run.objects.filter(study=study).latest("number").number]
        case _, "shared":
            return [ShareLink.objects.get(study=study).key]
        case _, "p":
            person = study.participants.latest("pk")
            return [person.key + person.secret]
        case "system_id", _:
            return [study.system_version.system_id]
    return []
