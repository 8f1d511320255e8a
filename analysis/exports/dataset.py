"""A study's responses as one table: a row per participant and wave."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.db.models import QuerySet

from analysis.exports import answers, metadata_columns
from analysis.exports.variables import Variable, distinct
from analysis.reports.document import SIMULATED
from surveys.fieldwork.screening import rescreen
from surveys.models import Kind, Response, Status, Study
from surveys.stimuli import engagement
from surveys.studies.history import History
from surveys.studies.setup import setup_of

BATCH = 500
PILOT = "Pilot responses. They are not part of the study's results."

Progress = Callable[[str, int, int], None]
"""Called with the step in hand, how much of it is done, and how much there is."""
Row = list[Any]


@dataclass(frozen=True)
class Choices:
    pilots: bool = False
    """The pilot responses, in place of the study's own."""
    platform_ids: bool = False


@dataclass(frozen=True)
class Dataset:
    title: str
    notice: str
    """What a reader must know before using these rows, if anything."""
    variables: list[Variable]
    batches: Iterable[list[Row]]
    """Read once."""


def unwatched(step: str, done: int, total: int) -> None:
    """The progress of work that nobody waits for."""


def exported(study: Study, choices: Choices) -> QuerySet[Response]:
    kind = Kind.PILOT if choices.pilots else study.main_kind
    return Response.objects.filter(study=study, kind=kind).exclude(status=Status.WITHDRAWN)


def dataset(study: Study, choices: Choices, progress: Progress = unwatched) -> Dataset:
    """The responses under the study's current rules, oldest first, scored as they are read."""
    rescreen(study)
    ids = list(exported(study, choices).order_by("pk").values_list("pk", flat=True))
    columns = variables(study, choices)
    return Dataset(study.title, notice(study, choices), columns, batches(study, choices, columns, ids, progress))


def notice(study: Study, choices: Choices) -> str:
    return " ".join([SIMULATED] * study.simulated + [PILOT] * choices.pilots)


def variables(study: Study, choices: Choices) -> list[Variable]:
    history = History(study, exported(study, choices))
    return distinct(
        chain(
            metadata_columns.leading(study),
            answers.items(history),
            answers.own_scores(history),
            metadata_columns.design(study),
            answers.questions(history),
            answers.part_scores(history, setup_of(study).analysis.factor_weights),
            metadata_columns.task() if engagement.has_task(study) else (),
            metadata_columns.exclusions(),
            metadata_columns.collection(history),
            metadata_columns.not_shown(history),
            metadata_columns.platform() if choices.platform_ids else (),
        )
    )


def batches(
    study: Study, choices: Choices, columns: list[Variable], ids: list[int], progress: Progress
) -> Iterator[list[Row]]:
    """The rows of these responses, in this order.

    Each batch is a short query, so memory stays flat and no cursor is open while a slow reader takes the rows.
    """
    readers = [variable.read for variable in columns]
    for done in range(0, len(ids), BATCH):
        progress("Reading responses", done, len(ids))
        wanted = ids[done : done + BATCH]
        stored = metadata_columns.read(study, wanted, choices.platform_ids)
        yield [[read(row) for read in readers] for row in map(stored.get, wanted) if row]
