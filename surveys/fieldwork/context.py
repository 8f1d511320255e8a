"""The system version and the context values that come with a person, in their link or through the API.

Anyone can edit a link, so a link never adds to the study. What the study does not list is kept apart, in
`Response.unlisted`, and takes its place once the team lists it.
"""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db.models import Count
from django.utils import timezone

from surveys import jobs
from surveys.definitions.product import VERSION
from surveys.models import PendingWork, Response, Study, SystemVersion, prepared, short_transactions
from surveys.models.participants import HAS_UNLISTED
from surveys.models.short_transactions import short_transaction
from surveys.studies.setup import Setup, setup_of

UNREADABLE = "(unreadable)"
"""Stands for an unlisted value that is too long or odd to keep, such as a placeholder that was not filled in."""
_READABLE = re.compile(r"\w[\w .+/-]{0,39}")
_FIELDS = ("context", "unlisted", "system_version")


def names_of(setup: Setup) -> list[str]:
    """What a link may carry. Where conditions have versions of their own, allocation decides the version."""
    return [*[VERSION] * (not any(setup.own_versions.values())), *setup.context]


def carried_in(setup: Setup, query: Mapping[str, str]) -> dict[str, str]:
    # No listed value is over 100 characters, so the cut cannot make one.
    return {name: value[:101] for name in names_of(setup) if (value := query.get(name, "").strip())} if query else {}


def fields_for(setup: Setup, carried: Mapping[str, str]) -> dict[str, Any]:
    """The fields of a response that came with these values. Only a version costs a query."""
    fields: dict[str, Any] = {"context": {}, "unlisted": {}}
    for name, value in carried.items():
        if name == VERSION:
            fields["system_version_id"] = found = _version_called(setup, value)
        elif found := next((each for each in setup.context.get(name, ()) if each.casefold() == value.casefold()), None):
            fields["context"][name] = found
        if not found:
            fields["unlisted"][name] = value if _READABLE.fullmatch(value) else UNREADABLE
    return fields


def _version_called(setup: Setup, name: str) -> Any:
    if not setup.study.system_version_id:
        return None
    versions = dict(
        SystemVersion.objects.filter(system__versions=setup.study.system_version_id).values_list("name", "pk")
    )
    return versions.get(name) or {known.casefold(): pk for known, pk in versions.items()}.get(name.casefold())


def settle_version(setup: Setup, response: Response) -> None:
    """Once the condition is known. The study's own version is only for someone whose link named none."""
    named = response.system_version_id or VERSION in response.unlisted
    if not named or setup.own_versions.get(response.condition_id):
        response.system_version_id = setup.version_rated_in(response.condition_id)


def replace(setup: Setup, response: Response, carried: Mapping[str, str]) -> None:
    """Give a locked response the values of another link."""
    for name, value in ({"system_version_id": None} | fields_for(setup, carried)).items():
        setattr(response, name, value)
    settle_version(setup, response)
    prepared.update(response, _FIELDS)


def unlisted_in(study: Study) -> Counter[tuple[str, str]]:
    """How many responses came with each name and value that the study does not list, pilots included."""
    names, found = names_of(setup_of(study)), Counter[tuple[str, str]]()
    for values, count in study.responses.filter(HAS_UNLISTED).values_list("unlisted").annotate(Count("pk")):
        found.update({(name, value): count for name, value in values.items() if name in names})
    return found


def count_lately_unlisted(study: Study) -> int:
    """Over the last 30 days, so that one stray link does not leave a notice for ever."""
    return study.responses.filter(HAS_UNLISTED, started_at__gte=timezone.now() - timedelta(days=30)).count()


def ask_to_adopt(instance: Study | SystemVersion, **_: object) -> None:
    """Receives `post_save`: an edited study or a new version may list what some responses are waiting for."""
    if isinstance(instance, Study):
        studies = [instance]
    else:
        studies = list(Study.objects.filter(system_version__system=instance.system_id).order_by("pk"))
    for study in studies:
        if study.responses.filter(HAS_UNLISTED).exists():
            jobs.ask("adopting", study)


@jobs.kind("adopting", Study, queue="quick", attempts=None)
def _adopt(study: Study, _lease: jobs.Lease) -> None:
    setup, known = setup_of(study), dict[str, dict[str, Any]]()
    for batch in short_transactions.batches(study.responses.filter(HAS_UNLISTED)):
        with short_transaction():
            for response in batch.order_by("pk").select_for_update():
                if (key := repr(response.unlisted)) not in known:
                    known[key] = fields_for(setup, response.unlisted)
                if (now := known[key])["unlisted"] != response.unlisted:
                    response.context, response.unlisted = response.context | now["context"], now["unlisted"]
                    response.system_version_id = now.get("system_version_id") or response.system_version_id
                    prepared.update(response, _FIELDS)
    PendingWork.objects.create(study=study)
