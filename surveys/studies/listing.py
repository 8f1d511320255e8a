"""Adding to a study a version or a context value that responses came with before the study listed it."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from surveys.definitions.product import VERSION
from surveys.models import Study
from surveys.models.participants import HAS_UNLISTED
from surveys.refusal import Refusal
from surveys.studies import lifecycle


@transaction.atomic
def add(study: Study, name: str, value: str, actor: Any) -> None:
    """A version is dated by its first response, so that it takes its proper place among the releases."""
    edit = lifecycle.begin_edit(study)
    waiting = study.responses.filter(HAS_UNLISTED).order_by("started_at").values_list("unlisted", "started_at")
    if not (first := next((started for unlisted, started in waiting if unlisted.get(name) == value), None)):
        raise Refusal("No response is waiting for that any more.")
    if name == VERSION:
        if not study.system_version:
            raise Refusal("This study rates no system yet. Choose a system version under Basics first.")
        versions = study.system_version.system.versions
        if value.casefold() not in {each.name.casefold() for each in versions.all()}:
            versions.get_or_create(name=value, defaults={"released_on": timezone.localdate(first)})
    elif (values := edit.data.get("context", {}).get(name)) is None:
        raise Refusal(f"The study no longer has the context name '{name}'.")
    elif value.casefold() not in map(str.casefold, values):
        values.append(value)
    lifecycle.revise(study, edit, actor, f"Added {name} '{value}', which responses had named.")
