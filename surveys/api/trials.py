"""Decisions that a team's own product collected. It chose the cases, and the study's table says what was right."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from surveys.api.answers import read_fields
from surveys.api.refusals import Invalid
from surveys.definitions.cases import Case, Pool
from surveys.definitions.dealing import levels_at
from surveys.definitions.route import Stop
from surveys.fieldwork import pages, trials
from surveys.models import Response, Trial
from surveys.sentences import counted
from surveys.studies import uploads

Given = Mapping[str, Any]


def read(response: Response, given: Sequence[Given], *, complete: bool) -> list[Trial]:
    """The unsaved trials of a response whose answers are in place. Practice is not sent. Raises `Invalid`."""
    room = {stop: stop.trials.count or 0 for stop in response.route.draws if stop.trials}
    room = {stop: count for stop, count in room.items() if stop.is_shown(response.answers_in)}
    found: dict[str, Trial] = {}
    for number, entry in enumerate(given):
        path, key = f"trials.{number}", entry["case"]
        free = (stop for stop, count in room.items() if count and stop.levels == entry.get("levels", {}))
        if key in found:
            raise Invalid({f"{path}.case": "Nobody meets a case twice in a wave."})
        if not (stop := next((stop for stop in free if key in _pool(response, stop).by_id), None)):
            raise Invalid({f"{path}.case": "No step with these levels has this case and a trial left for this person."})
        room[stop] -= 1
        found[key] = _trial(response, stop, _pool(response, stop).by_id[key], entry, path)
        found[key].position, found[key].practice = number + 1, False
    for stop, count in room.items():
        if count and complete:
            under = f" with the levels {json.dumps(stop.levels, ensure_ascii=False)}" * bool(stop.levels)
            raise Invalid({"trials": f"The study asks this person for {counted(count, 'more trial')}{under}."})
    return list(found.values())


def _pool(response: Response, stop: Stop) -> Pool:
    assert stop.trials
    return uploads.cases_in(stop.trials.cases).pool(levels_at(response.flow, stop))


def _trial(response: Response, stop: Stop, case: Case, entry: Given, path: str) -> Trial:
    assert stop.trials and stop.trial
    step, words = stop.trials, pages.words_in(response.revision_id, "en")
    decision, *confidence = trials.fields(replace(stop, trial=stop.trial._replace(stage="final")), case, words)
    asked = [replace(decision, key=name, name=name) for name in step.stages if name != "feedback"] + confidence
    # Under a time limit, any of them may have gone unanswered.
    fields = {field.key: replace(field, optional=bool(step.seconds)) for field in asked}
    answers, problems = read_fields(response, fields, entry)
    unasked = (name for name in ("first", trials.CONFIDENCE) if name not in fields and entry.get(name) is not None)
    if problems := problems | dict.fromkeys(unasked, "This step does not ask this."):
        raise Invalid({f"{path}.{name}": problem for name, problem in problems.items()})
    return trials.new_trial(stop, case, seconds=entry.get("seconds"), **answers)
