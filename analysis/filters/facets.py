"""What a study's responses can be filtered by. Each facet has the name of its column in the data export."""

import datetime
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from django.db.models import Exists, FloatField, OuterRef, Q
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThanOrEqual, In, IRegex, LessThanOrEqual

from analysis.filters.stored_answers import TextOf, TicksAny
from surveys import columns
from surveys.definitions.kinds.choice import MultipleChoice, SingleChoice
from surveys.definitions.kinds.field import Field
from surveys.definitions.kinds.text import Text
from surveys.models import Block, Study, SystemVersion
from surveys.models.studies import flow_of
from surveys.models.systems import in_release_order
from surveys.studies.history import History
from surveys.studies.setup import Setup, setup_of

Test = Literal["is", "from", "to", "has"]
Kind = Literal["options", "numbers", "dates", "words"]
TESTS: dict[Kind, tuple[Test, ...]] = {
    "options": ("is",),
    "numbers": ("from", "to"),
    "dates": ("from", "to"),
    "words": ("has",),
}
Match = Callable[[Test, Any], Q]
"""Called with a list of options, a number, a date or some words."""


@dataclass(frozen=True)
class Facet:
    column: str
    title: str
    kind: Kind
    match: Match
    options: tuple[str, ...] = ()
    is_question: bool = False
    is_within: bool = False
    """A within-person variable. It chooses among each person's blocks and trials, and not among people."""


def facets(study: Study) -> dict[str, Facet]:
    setup, history = setup_of(study), History(study)
    flows = [flow_of(revision.pk) for revision in history.answered]
    found = [
        _by_name(columns.VERSION, "Version", "system_version", _versions(study)),
        _by_name(columns.GROUP, "Group", "group", {row.name: [pk] for pk, row in setup.groups.items()}),
        _by_name(columns.CONDITION, "Condition", "condition", {row.name: [pk] for pk, row in setup.conditions.items()}),
        *_variables(setup),
        *(
            Facet(columns.of_context(name), _title(name), "options", partial(_in_context, name), values)
            for name, values in setup.context.items()
        ),
        _by_name(columns.LANGUAGE, "Language", "language", {code: [code] for flow in flows for code in flow.languages}),
        Facet(columns.FINISHED_AT, "Dates", "dates", _finished),
        *(
            _question(history, key)
            for key in dict.fromkeys(question.id for flow in flows for question in flow.questions)
            if key in history.fields
        ),
    ]
    return {facet.column: facet for facet in found}


def _title(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")


def _by_name(column: str, title: str, field: str, stored: Mapping[str, Sequence[Any]]) -> Facet:
    """`stored` gives the values of a response's field that each option stands for."""

    def match(_: Test, names: list[str]) -> Q:
        return Q(**{f"{field}__in": [value for name in names for value in stored[name]]})

    return Facet(column, title, "options", match, tuple(stored))


def _versions(study: Study) -> dict[str, list[int]]:
    """A version's name alone, unless the study rates several systems."""
    rated = Exists(study.responses.filter(system_version=OuterRef("pk"), system_version__isnull=False))
    versions = in_release_order(
        SystemVersion.objects.filter(rated, system__team=study.team_id).select_related("system")
    )
    several = len({version.system_id for version in versions}) > 1
    return {str(version) if several else version.name: [version.pk] for version in versions}


def _variables(setup: Setup) -> Iterator[Facet]:
    flow = setup.flow
    for name in flow.between_levels(None):
        conditions: dict[str, list[int]] = {level: [] for level in flow.levels[name]}
        for pk, condition in setup.conditions.items():
            conditions.setdefault(str(flow.between_levels(condition)[name]), []).append(pk)
        yield _by_name(name, _title(name), "condition", conditions)
    within = {name: levels for name, levels in flow.levels.items() if name not in flow.between_levels(None)}
    for name, levels in within.items():
        yield Facet(name, _title(name), "options", lambda *_: Q(), levels, is_within=True)


def _in_context(name: str, _: Test, values: list[str]) -> Q:
    return Q(In(TextOf("context", name), values))


def _finished(test: Test, day: datetime.date) -> Q:
    if test == "from":
        return Q(finished_at__gte=datetime.datetime.combine(day, datetime.time.min, datetime.UTC))
    return Q(finished_at__lte=datetime.datetime.combine(day, datetime.time.max, datetime.UTC))


def _question(history: History, key: str) -> Facet:
    """Only answers to the question in its latest meaning match. Of a repeated question, any one answer is enough."""
    field, meant = history.fields[key][0][1], history.with_latest_meaning(key)
    repeated = history.blocks_of(key) != [{}]

    def match(test: Test, wanted: Any) -> Q:
        answer = _answer(field, test, wanted)
        if repeated:
            answer |= Q(Exists(Block.objects.filter(answer, response=OuterRef("pk"))))
        return answer & Q(revision__in=[revision.pk for revision in meant])

    is_choice = isinstance(field, SingleChoice | MultipleChoice)
    kind: Kind = "options" if is_choice else "words" if isinstance(field, Text) else "numbers"
    return Facet(key, field.plain_text, kind, match, history.options_of(key) if is_choice else (), is_question=True)


def _answer(field: Field, test: Test, wanted: Any) -> Q:
    text = TextOf("answers", field.key)
    if isinstance(field, MultipleChoice):
        return Q(TicksAny("answers", field.key, wanted))
    if test == "is":
        return Q(In(text, wanted))
    if test == "has":  # On SQLite, only a regular expression ignores the case of letters outside ASCII.
        return Q(IRegex(text, re.escape(wanted)))
    return Q((GreaterThanOrEqual if test == "from" else LessThanOrEqual)(Cast(text, FloatField()), wanted))
