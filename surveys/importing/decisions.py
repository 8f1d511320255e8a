"""A file with a row for each decision. The study's table of cases says what was right and what was advised."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from surveys import columns
from surveys.definitions.cases import Case
from surveys.definitions.dealing import levels_at
from surveys.definitions.kinds.number import number_in
from surveys.definitions.route import Arm, Stop
from surveys.definitions.study import FrozenFlow
from surveys.importing.placing import Responses
from surveys.importing.roles import NO_DECISION
from surveys.importing.summary import Problem
from surveys.models import Status, Study
from surveys.models.studies import route_in
from surveys.sentences import counted
from surveys.studies import uploads
from surveys.tables.table import Column
from surveys.tables.words import first_few, folded, number, quoted

TITLES = {
    "case": "Case, in a file of trials",
    "final": "Final decision",
    "first": "First decision",
    "correct": "Right answer",
    "advice": "Advice",
    "confidence": "Confidence",
    "seconds": "Seconds on the trial",
}
REQUIRED = ("case", "final")


class _Fault(Exception):
    """Carries the end of a sentence that starts with the row."""


def add_to(responses: Responses, study: Study, flow: FrozenFlow, found: Mapping[str, Column]) -> None:
    """Add the file's trials to the responses. Someone with as many as the study gives is complete."""
    plan, table = responses.plan, responses.reading.table
    cells = {name: responses.cells(found[name]) for name in TITLES if name in found}
    positions = responses.cells(column, number) if (column := table.find(columns.POSITION)) else None
    groups, conditions = ({folded(k): pk for k, pk in ids.items()} for ids in (flow.group_ids, flow.condition_ids))

    @cache
    def draws(group: str, condition: str, retest: bool) -> list[tuple[Stop, int, dict[str, Case]]]:
        assert study.revision_id
        route = route_in(study.revision_id, groups.get(group), Arm(conditions.get(condition or group)), retest)
        steps = [(stop, stop.trials) for stop in route.draws if stop.trials and stop.trials.count]
        pools = (uploads.cases_in(step.cases).pool(levels_at(flow, stop)).by_id for stop, step in steps)
        return [
            (stop, step.count or 0, {folded(key): case for key, case in pool.items()})
            for (stop, step), pool in zip(steps, pools, strict=True)
        ]

    due = 0
    for row in plan.rows:
        steps = draws(folded(row.group or ""), folded(row.condition or ""), row.fields["wave"] > 1)
        places = sorted(row.places, key=lambda place: positions[place] or 0) if positions else row.places
        for place in (place for place in places if cells["case"][place]):
            levels = [folded(name) for name in responses.block_names[place] if name]
            try:
                trial = _trial(steps, levels, {name: cells[name][place] if name in cells else "" for name in TITLES})
                if any(trial["case"] == earlier["case"] for earlier in row.trials):
                    raise _Fault(f"has the case {quoted(trial['case'])} a second time for one person")
            except _Fault as fault:
                cause = f"Row {responses.numbers[place]} {fault}."
                plan.summary.problems.append(Problem(cause=cause, fix="Correct the file, or the study's cases."))
                return
            row.trials.append(trial | {"position": len(row.trials) + 1})
        due = sum(count for _, count, _ in steps)
        if len(row.trials) >= due and not plan.summary.own_export:
            row.fields["status"] = Status.COMPLETE.value
    short = sum(row.fields["status"] != Status.COMPLETE for row in plan.rows)
    plan.summary.notes.append(
        f"The rows are {counted(sum(len(row.trials) for row in plan.rows), 'trial')} of "
        f"{counted(len(plan.rows), 'response')}." + f" Of those, {short:,} are unfinished and not scored." * bool(short)
    )
    if short == len(plan.rows) > 1 and not plan.summary.own_export:
        cause = f"The study gives a person {counted(due, 'trial')} and nobody has as many, so none could be scored."
        plan.summary.problems.append(Problem(cause=cause, fix="Correct the study's count of trials."))


def _trial(
    steps: list[tuple[Stop, int, dict[str, Case]]], levels: list[str], given: Mapping[str, str]
) -> dict[str, Any]:
    key = given["case"]
    fitting = (each for each in steps if sorted(map(folded, each[0].levels.values())) == sorted(levels))
    stop, case = next(((stop, pool[folded(key)]) for stop, _, pool in fitting if folded(key) in pool), (None, None))
    if not stop or not case:
        raise _Fault(f"has the case {quoted(key)}, which the study does not give under this row's condition and levels")
    for name, stated in (("correct", case.correct), ("advice", case.advice)):
        if (own := _decision(case, given[name])) not in (None, stated):
            raise _Fault(f"has {quoted(str(own))} as '{name}', but the study's case {quoted(case.id)} does not")
    confidence, seconds = (number(given[name]) for name in ("confidence", "seconds"))
    if folded(given["confidence"]) not in NO_DECISION and confidence not in range(1, 6):
        raise _Fault(f"has the confidence {quoted(given['confidence'])}, which is not from 1 to 5")
    if folded(given["seconds"]) not in NO_DECISION and (seconds is None or seconds < 0):
        raise _Fault(f"has {quoted(given['seconds'])} as its seconds")
    return {
        "levels": dict(stop.levels),
        "case": case.id,
        "numeric": not case.options,
        "correct": case.correct,
        "advice": case.advice,
        "first": _decision(case, given["first"]),
        "final": _decision(case, given["final"]),
        "confidence": confidence and int(confidence),
        "seconds": seconds,
    }


def _decision(case: Case, text: str) -> str | float | None:
    options = {folded(option): option for option in case.options.values()}
    if folded(text) in options or folded(text) in NO_DECISION:
        return options.get(folded(text))
    if not options and number(text) is not None:
        return number_in(folded(text).replace("−", "-"))
    allowed = f"one of {first_few(list(options.values()))}" if options else "a number"
    raise _Fault(f"has the decision {quoted(text)}, which is not {allowed}")
