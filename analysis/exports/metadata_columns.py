"""The export's own columns: who answered, in what condition, when, and whether the response counts."""

from collections import namedtuple
from collections.abc import Callable, Container, Iterator, Mapping
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from analysis.exports.answers import block_column
from analysis.exports.variables import Variable
from surveys import columns
from surveys.columns import SEPARATOR
from surveys.definitions.kinds.number import plain
from surveys.definitions.route import Arm, walk
from surveys.definitions.sampling import items_for
from surveys.fieldwork.careless import REASONS
from surveys.fieldwork.repeats import anyone_rated_again
from surveys.models import Block, Response, Status, Study, SystemVersion
from surveys.models.participants import HAS_UNLISTED
from surveys.models.studies import flow_of, route_in
from surveys.stimuli import engagement
from surveys.studies.history import History
from surveys.studies.setup import setup_of

_PLAIN = (
    *("pk", "participant_id", "participant__label", "wave", "condition_id", "status", "included", "domain", "group_id"),
    *("seconds", "exclusion", "override", "kind", "source", "revision_id", "language", "system_version_id"),
    *("consented_at", "started_at", "finished_at", "study_id", "turn", "rating"),
)
_JSON = ("answers", "flags", "shown", "page_seconds", "context", "unlisted")
_PLATFORM = ("participant__platform_id", "submission_id", "pay_status")
_FIELDS = [*_JSON, "task", "blocks", *_PLAIN, *_PLATFORM, "part"]
_Stored = namedtuple("_Stored", _FIELDS, defaults=[None] * (len(_PLATFORM) + 1))  # type: ignore[misc]


def read(study: Study, ids: list[int], platform_ids: bool) -> dict[int, Any]:
    """By id, what the variables read, for the responses that have not been withdrawn since they were listed."""
    responses = Response.objects.filter(pk__in=ids).exclude(status=Status.WITHDRAWN)
    texts = [Cast(name, TextField()) for name in _JSON]
    rows = list(responses.values_list(*texts, *_PLAIN, *(_PLATFORM if platform_ids else ())))
    # One call for the whole batch parses several times faster than one for each cell.
    size, tasks = len(_JSON), engagement.by_response(study, ids)
    parsed = from_json("[" + ",".join([f"[{','.join(row[:size])}]" for row in rows]) + "]")
    blocks: dict[int, dict[frozenset, Any]] = {pk: {} for pk in ids}
    for pk, levels, answers in Block.objects.filter(response__in=ids).values_list("response_id", "levels", "answers"):
        blocks[pk][frozenset(levels.items())] = answers
    cells = {
        row[size]: (*own, tasks.get(row[size]), blocks[row[size]], *row[size:])
        for own, row in zip(parsed, rows, strict=True)
    }
    return {pk: _Stored(*each) for pk, each in cells.items()}


def _column(name: str, label: str, read: str | Callable[[Any], Any], kind: Any = "text", **rest: Any) -> Variable:
    """`read` is a function of the stored row, or the name of one of its fields."""
    return Variable(name, label, kind, read=attrgetter(read) if isinstance(read, str) else read, **rest)


def leading(study: Study, replaced: Container[int]) -> list[Variable]:
    """`replaced` has the ids of the ratings for which a later one counts."""
    conditions = _by("condition_id", dict(study.conditions.values_list("pk", "name")))
    statuses = ", ".join(status for status in Status.values if status != Status.WITHDRAWN)
    included = "true for a response that is complete and not excluded, else false. Results use the first wave of those."
    return [
        _column(columns.PARTICIPANT, "Participant", "participant__label", note="The same in every wave."),
        _column(columns.WAVE, "Wave", "wave", "integer", note="1, then 2 and up for retests."),
        _column(columns.CONDITION, "Condition", conditions),
        _column(columns.STATUS, "How far the response got", "status", note=f"One of {statuses}."),
        _column(columns.INCLUDED, "Counts in the analysis", partial(_included, replaced), note=included),
    ]


def design(study: Study) -> list[Variable]:
    setup = setup_of(study)
    conditions, flow = setup.conditions, setup.flow
    domains = {pk: condition.domain for pk, condition in conditions.items()}
    polarities = {pk: condition.polarity for pk, condition in conditions.items()}
    versions = SystemVersion.objects.filter(system__team_id=study.team_id).select_related("system")
    levels = {
        name: {pk: flow.between_levels(each)[name] for pk, each in conditions.items()}
        for name in flow.between_levels(None)
    }
    return [
        *(_column(name, f"Level of {name}", _by("condition_id", own)) for name, own in levels.items()),
        _column(
            columns.GROUP, "Stakeholder group", _by("group_id", {pk: each.name for pk, each in setup.groups.items()})
        ),
        _column(columns.POLARITY, "The condition's polarity", _by("condition_id", polarities)),
        _column(columns.DOMAIN, "Application domain", lambda row: row.domain or domains.get(row.condition_id)),
        _column(
            columns.VERSION, "The system and version rated", _by("system_version_id", {v.pk: str(v) for v in versions})
        ),
    ]


def from_the_product(study: Study, responses: QuerySet[Response]) -> Iterator[Variable]:
    """Only a study that uses them has these columns. A context name keeps its column for as long as it has values."""
    setup = setup_of(study)
    if setup.rate_again_days or anyone_rated_again(study):
        note = (
            "2 and up when the person rated again. Of their ratings in this file, only the latest usable is included."
        )
        yield _column(columns.RATING, "Which of the person's ratings", "rating", "integer", note=note)
    stored = responses.exclude(context={}).order_by().values_list("context", flat=True).distinct()
    for name in dict.fromkeys([*setup.context, *sorted(set().union(*stored))]):
        yield _column(columns.of_context(name), f"Context: {name}", partial(_in_context, name))
    if responses.filter(HAS_UNLISTED).exists():
        yield _column(columns.UNLISTED, "What the link gave and the study does not list", _unlisted, publishable=False)


def _in_context(name: str, row: Any) -> str | None:
    return row.context.get(name)


def _unlisted(row: Any) -> str:
    return SEPARATOR.join(f"{name}: {value}" for name, value in sorted(row.unlisted.items()))


def task() -> list[Variable]:
    def column(name: str, label: str, kind: Any, publishable: bool = True) -> Variable:
        return _column(name, label, lambda row: getattr(row.task, name, None), kind, publishable=publishable)

    return [
        column(columns.TASK_TOPIC, "The task's topic", "text"),
        column(columns.TASK_ANSWER, "The answer given to the task", "text", publishable=False),
        column(columns.TASK_SECONDS, "Seconds on the task", "number", publishable=False),
        column(columns.TASK_QUERIES, "Queries made", "integer"),
        column(columns.TASK_VIEWS, "Different documents viewed", "integer"),
    ]


def exclusions() -> list[Variable]:
    reasons = "; ".join(f"{rule}: {reason.lower()}" for rule, reason in REASONS.items())
    return [
        _column(columns.EXCLUSION, "Why the response is excluded", "exclusion", note=f"{reasons}."),
        _column(columns.FLAGS, "Signs of careless answering", _flags, note="Named as under exclusion."),
        _column(columns.OVERRIDE, "The researcher's own decision", "override", note="include or exclude."),
    ]


def collection(history: History) -> list[Variable]:
    numbers = _by("revision_id", {revision.pk: revision.number for revision in history.past})
    times = {
        columns.CONSENTED_AT: ("Consent given", "consented_at"),
        columns.STARTED_AT: ("Started", "started_at"),
        columns.FINISHED_AT: ("Finished", "finished_at"),
    }
    return [
        _column(columns.KIND, "Kind of response", "kind", note="real, pilot or simulated."),
        _column(columns.SOURCE, "How the response arrived", "source", note="page, api or import."),
        _column(columns.REVISION, "The revision of the study that was answered", numbers, "integer"),
        _column(columns.LANGUAGE, "The language of the pages", "language"),
        _column(columns.ITEM_ORDER, "Items in the order shown", _order),
        _column(columns.SECONDS, "Seconds taken", _seconds, "number", publishable=False),
        _column(columns.PAGE_SECONDS, "Seconds on each page", _page_seconds, publishable=False),
        *(_column(name, f"{label} (UTC)", field, "time", publishable=False) for name, (label, field) in times.items()),
    ]


def not_shown(history: History) -> list[Variable]:
    """The column of what a person was not asked. Only a study that asks some people less than others has it."""
    leaves = [leaf for revision in history.answered for leaf in flow_of(revision.pk).asks]
    limited = (entry for leaf in leaves for entry in (leaf.repeat, leaf.step, *getattr(leaf.step.ask, "questions", ())))
    note = "Any other empty cell was shown and not answered. Given for complete responses that were not imported."
    column = _column(columns.NOT_SHOWN, "What this person was not asked", _not_shown, note=note)
    sampled = any(flow_of(revision.pk).has_short_form for revision in history.answered)
    return [column] if sampled or any(entry and entry.when for entry in limited) else []


def _not_shown(row: Any) -> str:
    if row.status != Status.COMPLETE or row.source == Response.Source.IMPORT:
        return ""
    # The order of the blocks makes no difference to what is asked in them.
    route = route_in(row.revision_id, row.group_id, Arm(row.condition_id), row.wave > 1 or row.rating > 1)

    def answers(position: int) -> Any:
        return row.blocks.get(frozenset(route.blocks.get(position, {}).items()), {}) if position else row.answers

    shown = set()
    for stop in walk(route, answers):
        keys = set(stop.answer_ids(answers))
        if stop.ask and stop.ask.sample and (instrument := stop.ask.scored):
            dealt = answers(stop.block) if row.turn is None else items_for(instrument, row.study_id, row.turn)
            keys -= set(instrument.item_ids).difference(dealt)
        shown |= {block_column(key, stop.levels) for key in keys}
    return SEPARATOR.join(name for name in _answer_columns(row.revision_id) if name not in shown)


@lru_cache(maxsize=256)
def _answer_columns(revision_id: UUID) -> list[str]:
    flow = flow_of(revision_id)
    asked = (
        (key, levels)
        for leaf, page in flow.asks.items()
        for levels in flow.block_levels(leaf)
        for key in page.answer_ids
    )
    return [block_column(key, levels) for key, levels in asked]


def platform() -> list[Variable]:
    labels = {
        columns.PLATFORM_ID: "The person's id on the platform",
        columns.SUBMISSION_ID: "The platform's submission id",
        columns.PAY_STATUS: "Pay status",
    }
    return [
        _column(name, label, stored, publishable=False)
        for (name, label), stored in zip(labels.items(), _PLATFORM, strict=True)
    ]


def _by(key: str, values: Mapping[Any, Any]) -> Callable[[Any], Any]:
    return lambda row: values.get(getattr(row, key))


def _included(replaced: Container[int], row: Any) -> str:
    return "true" if row.included and row.pk not in replaced else "false"


def _flags(row: Any) -> str:
    return SEPARATOR.join(rule for rule in REASONS if rule in row.flags) if row.flags else ""


def _seconds(row: Any) -> float | None:
    return None if row.seconds is None else plain(round(row.seconds, 3))


def _order(row: Any) -> str:
    # A page's name ends in its number, and PostgreSQL does not keep the order of keys.
    pages = sorted(row.shown, key=lambda page: (len(page), page))
    return SEPARATOR.join([key for page in pages for key in row.shown[page]])


def _page_seconds(row: Any) -> str:
    return SEPARATOR.join([f"{page}: {seconds:.1f}" for page, seconds in sorted(row.page_seconds.items())])
