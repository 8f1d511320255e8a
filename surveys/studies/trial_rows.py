"""A study's stored trials as rows, for the analysis and the export."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from surveys import columns
from surveys.models import Response, Study, Trial
from surveys.models.studies import flow_of

RESPONSE = "response_id"
NUMERIC = "numeric"
EXTRAS = (RESPONSE, NUMERIC, "first_seconds", "server_seconds")
"""Keys that every row has beside the export's columns."""

_DECISIONS = ("correct", "advice", "first", "final")
_OWN = (*_DECISIONS, *(name for name in (*columns.TRIAL, *EXTRAS) if name not in _DECISIONS))
_OF_RESPONSE = ("participant__label", "wave", "revision_id", "condition_id")


def variables_of(study: Study) -> list[str]:
    """The variables that get a column in the trial rows.

    A study that has conditions and no between-person variable has one, named `condition`.
    """
    flow = flow_of(study.revision_id)
    plain = flow.conditions and not flow.between_levels(None)
    return [columns.CONDITION] * bool(plain) + [variable.name for variable in flow.variables]


def trial_rows(study: Study, responses: QuerySet[Response] | None = None) -> Iterator[dict[str, Any]]:
    """A row per trial of these responses: by default, all of the kind that the study analyses, finished or not.

    Practice is left out, and `position` counts a response's other trials from 1. What is unknown is None.
    """
    responses = study.responses.filter(kind=study.main_kind) if responses is None else responses
    trials = Trial.objects.filter(response__in=responses.order_by().values("pk"), practice=False)
    variables, names = variables_of(study), dict(study.conditions.values_list("pk", "name"))
    # Few of the JSON texts differ, so each is read once. Reading all of them took a third of a summary's time.
    texts, read = [Cast(name, TextField()) for name in ("levels", *_DECISIONS)], cache(_read)
    stored = trials.values_list(*(f"response__{name}" for name in _OF_RESPONSE), *texts, *_OWN[len(_DECISIONS) :])
    positions: Counter[int] = Counter()
    between: dict[tuple[Any, Any], dict[str, Any]] = {}
    for label, wave, revision, condition_id, levels, *own in stored.iterator(5000):
        if (revision, condition_id) not in between:
            condition, name = flow_of(revision).condition_by_id.get(condition_id), names.get(condition_id)
            # A control has no levels, and its present name stands for them.
            of_condition = flow_of(revision).between_levels(condition and condition.model_copy(update={"name": name}))
            of_condition[columns.CONDITION] = name
            between[revision, condition_id] = {variable: of_condition.get(variable) for variable in variables}
        own[: len(_DECISIONS)] = map(read, own[: len(_DECISIONS)])
        cells = dict(zip(_OWN, own, strict=True))
        positions[cells[RESPONSE]] += 1
        person = {columns.PARTICIPANT: label, columns.WAVE: wave, columns.POSITION: positions[cells[RESPONSE]]}
        yield person | between[revision, condition_id] | read(levels) | cells


def _read(text: str | None) -> Any:
    return text and json.loads(text)
