"""A study's responses as one table: a row per participant and wave, per block, or per trial."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal

from django.db.models import QuerySet

from analysis.dataset.designs import StudyDesign
from analysis.exports import answers, long_columns, metadata_columns
from analysis.exports.variables import Variable, distinct
from analysis.filters.filter import Filter
from analysis.reports.document import SIMULATED
from surveys import columns as names
from surveys.fieldwork import repeats
from surveys.fieldwork.exclusions import rescreen
from surveys.models import Kind, Response, Status, Study, Trial
from surveys.stimuli import engagement
from surveys.studies.history import History
from surveys.studies.setup import setup_of

BATCH = 500
PILOT = "Pilot responses. They are not part of the study's results."

Progress = Callable[[str, int, int], None]
"""Called with the step in hand, how much of it is done, and how much there is."""
Row = list[Any]
Rows = Literal["responses", "blocks", "trials"]
"""What one row stands for."""


@dataclass(frozen=True)
class Choices:
    pilots: bool = False
    """The pilot responses, in place of the study's own."""
    platform_ids: bool = False
    filter: str = ""
    """As the address of the Results tab holds it."""


@dataclass(frozen=True)
class Dataset:
    title: str
    notice: str
    """What a reader must know before using these rows, if anything."""
    variables: list[Variable]
    batches: Iterable[list[Row]]
    """Read once."""


def unwatched(step: str, done: int, total: int) -> None:
    """A progress callback that does nothing, for work that nobody waits for."""


def exported(study: Study, choices: Choices) -> QuerySet[Response]:
    kind = Kind.PILOT if choices.pilots else study.main_kind
    every = Response.objects.filter(study=study, kind=kind).exclude(status=Status.WITHDRAWN)
    return Filter.read(study, choices.filter).narrow(every)


def rows_of(study: Study) -> list[Rows]:
    """The forms in which this study's data come: a row for each response, and perhaps for each block or trial."""
    design = StudyDesign(History(study))
    has: dict[Rows, bool] = {"responses": True, "blocks": design.has_blocks, "trials": design.has_trials}
    return [rows for rows in has if has[rows]]


def dataset(study: Study, choices: Choices, progress: Progress = unwatched, rows: Rows = "responses") -> Dataset:
    """The responses under the study's current rules, oldest first, scored as they are read."""
    rescreen(study)
    ids = list(exported(study, choices).order_by("pk").values_list("pk", flat=True))
    columns = variables(study, choices, rows)
    return Dataset(study.title, notice(study, choices), columns, batches(study, choices, columns, ids, progress, rows))


def notice(study: Study, choices: Choices) -> str:
    notices = [SIMULATED * study.simulated, PILOT * choices.pilots, Filter.read(study, choices.filter).notice]
    return " ".join(filter(None, notices))


def variables(study: Study, choices: Choices, rows: Rows = "responses") -> list[Variable]:
    """The data's columns. No filter changes them, so one script and one codebook serve every part of the data."""
    history = History(study, exported(study, replace(choices, filter="")))
    if rows != "responses":
        return distinct(_long_variables(history, choices, rows))
    return distinct(
        chain(
            _leading(study, choices),
            answers.items(history),
            answers.own_scores(history),
            metadata_columns.design(study),
            metadata_columns.from_the_product(study, history.responses),
            answers.questions(history),
            answers.part_scores(history, setup_of(study).analysis.factor_weights),
            metadata_columns.task() if engagement.has_task(study) else (),
            metadata_columns.exclusions(),
            metadata_columns.collection(history),
            metadata_columns.not_shown(history),
            metadata_columns.platform() if choices.platform_ids else (),
        )
    )


def _leading(study: Study, choices: Choices) -> list[Variable]:
    """Whoever averages the included rows counts each person once, as the results do."""
    rows = (
        exported(study, choices).filter(included=True) if repeats.anyone_rated_again(study) else Response.objects.none()
    )
    return metadata_columns.leading(study, set(rows.filter(repeats.replaced(rows)).values_list("pk", flat=True)))


def _long_variables(history: History, choices: Choices, rows: Rows) -> Iterator[Variable]:
    study, setup = history.study, setup_of(history.study)
    own = (*metadata_columns.design(study), *metadata_columns.from_the_product(study, history.responses))
    of_response = {each.name: each for each in (*_leading(study, choices), *own)}
    between = list(setup.flow.between_levels(None)) or [names.CONDITION] * bool(setup.conditions)
    collection = metadata_columns.collection(history)
    yield from map(of_response.pop, (names.PARTICIPANT, names.WAVE))
    yield long_columns.position(rows.removesuffix("s"))
    yield from map(of_response.pop, between)
    yield from long_columns.within_levels(study, occasions=rows == "blocks")
    if rows == "blocks":
        yield from chain(answers.items(history, wide=False), answers.own_scores(history, wide=False))
        yield from answers.questions(history, wide=False)
        yield from answers.part_scores(history, setup.analysis.factor_weights, wide=False)
        yield long_columns.block_seconds()
        yield from (each for each in collection if each.name == names.ITEM_ORDER)
    else:
        has_choices = Trial.objects.filter(response__in=history.responses, numeric=False).exists()
        yield from long_columns.decisions(numeric=not has_choices)
    yield from chain(of_response.values(), metadata_columns.exclusions())
    yield from (each for each in collection if each.name in (names.KIND, names.REVISION, names.LANGUAGE))
    yield from metadata_columns.platform() if choices.platform_ids else ()


def batches(
    study: Study,
    choices: Choices,
    columns: list[Variable],
    ids: list[int],
    progress: Progress,
    rows: Rows = "responses",
) -> Iterator[list[Row]]:
    """The rows of these responses, in this order.

    Each batch is a short query, so memory stays flat and no cursor is open while a slow reader takes the rows.
    """
    readers, chosen = [variable.read for variable in columns], Filter.read(study, choices.filter)
    size = BATCH // 5 if rows == "trials" else BATCH
    for done in range(0, len(ids), size):
        progress("Reading responses", done, len(ids))
        wanted = ids[done : done + size]
        stored = metadata_columns.read(study, wanted, choices.platform_ids)
        found = [row for row in map(stored.get, wanted) if row]
        if rows != "responses":
            parts = long_columns.in_blocks(found) if rows == "blocks" else long_columns.in_trials(study, found)
            found = [row for row in parts if chosen.keeps(row.part)]
        yield [[read(row) for read in readers] for row in found]
