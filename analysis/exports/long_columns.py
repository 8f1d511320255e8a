"""The columns of the data with a row per block or per trial. Such a row is its response's, with a `part` added."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from analysis.exports.variables import Variable
from surveys import columns
from surveys.definitions.kinds.number import plain
from surveys.models import Block, Response, Study
from surveys.studies.setup import setup_of
from surveys.studies.trial_rows import RESPONSE, trial_rows

_BLOCK_SECONDS = "block_seconds"


def _column(name: str, label: str, kind: Any = "text", **rest: Any) -> Variable:
    return Variable(name, label, kind, read=lambda row: plain(row.part.get(name)), **rest)


def position(of: str) -> Variable:
    return _column(columns.POSITION, f"The {of}'s place in the order met", "integer", note="From 1.")


def within_levels(study: Study, *, occasions: bool) -> list[Variable]:
    flow = setup_of(study).flow
    names = [each.name for each in flow.variables if each.within]
    names += [columns.OCCASION] * (occasions and columns.OCCASION in flow.levels)
    return [_column(name, f"Level of {name}", note="Empty in a row that stands outside it.") for name in names]


def block_seconds() -> Variable:
    return _column(_BLOCK_SECONDS, "Seconds on the block's pages", "number", publishable=False)


def decisions(*, numeric: bool) -> list[Variable]:
    kind, written = ("number", "") if numeric else ("text", "An option as the table of cases writes it, or a number. ")
    clock = "By the browser's clock where it reported, or else by the server's."
    return [
        _column("case", "The case's id"),
        _column("correct", "The right answer", kind, note=written.strip()),
        _column("advice", "The AI's advice", kind, note=f"{written}Empty where none was given."),
        _column("first", "The decision before the advice", kind, note=written.strip()),
        _column("final", "The final decision", kind, note=f"{written}Empty if the time ran out."),
        _column("confidence", "Confidence in the final decision", "integer", note="From 1, unsure, to 5, sure."),
        _column("seconds", "Seconds on the trial's decisions", "number", note=clock),
        _column("first_seconds", "The part of those seconds before the advice", "number"),
        _column("server_seconds", "Seconds by the server's clock, with loading", "number", publishable=False),
    ]


def in_blocks(stored: list[Any]) -> Iterator[Any]:
    """A row for each block, with the answers given once too. A response without blocks keeps one row."""
    found = defaultdict(list)
    for block in Block.objects.filter(response__in=[row.pk for row in stored]).order_by("position").values():
        found[block["response_id"]].append(block)
    for row in stored:
        if not found[row.pk]:
            yield row._replace(part={})
        for block in found[row.pk]:
            seconds = block["seconds"] and round(block["seconds"], 3)
            part = block["levels"] | {columns.POSITION: block["position"], _BLOCK_SECONDS: seconds}
            yield row._replace(answers=row.answers | block["answers"], shown=block["shown"], part=part)


def in_trials(study: Study, stored: list[Any]) -> Iterator[Any]:
    found = defaultdict(list)
    for trial in trial_rows(study, Response.objects.filter(pk__in=[row.pk for row in stored])):
        found[trial[RESPONSE]].append(trial)
    return (row._replace(part=trial) for row in stored for trial in found[row.pk])
