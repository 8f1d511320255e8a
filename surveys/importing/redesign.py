"""Fitting a study that has no responses yet to a file: its within-person variables, and the range of its answers."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from surveys import columns
from surveys.definitions.steps import all_steps
from surveys.definitions.study import Flow, StudyDefinition
from surveys.definitions.when import GROUP
from surveys.importing.placing import Responses
from surveys.importing.storing import add_questions
from surveys.importing.summary import Problem
from surveys.instruments.schema import Instrument
from surveys.models import Kind, Study
from surveys.refusal import Refusal
from surveys.studies import storage
from surveys.studies.setup import setup_of
from surveys.tables.table import Column
from surveys.tables.words import first_few, folded, words

_KEYS = ("steps", "variables", "primary")


def fitted(study: Study, responses: Responses, asked: Sequence[Instrument], found: Mapping[str, Column]) -> Flow:
    """The study as the file needs it. The plan gains the changes, or the problem that prevents them."""
    plan, reading, flow = responses.plan, responses.reading, setup_of(study).flow
    by_items = {each.item_ids: each for each in asked}
    widened = {by_items[each.item_ids].name: each for each in reading.instruments if each != by_items[each.item_ids]}
    repeated = [
        each
        for each in reading.instruments
        if reading.within
        and not flow.within_of.get(each.item_ids[0])
        and any(responses.differs(responses.points(item_id)) for item_id in each.item_ids)
    ]
    if not (widened or repeated or plan.new_questions):
        return flow
    what = [f"{name} on {each.lowest}–{each.highest}" for name, each in widened.items()]
    what += [f"{each.name} under each level of {first_few(plan.summary.within)}" for each in repeated]
    answered = study.responses.exclude(kind__in=[Kind.PILOT, Kind.STAGED]).exists()
    if what and (answered or (repeated and any(leaf.within for leaf in flow.leaves))):
        why = "it has responses" if answered else "it has within-person variables of its own"
        cause = f"The file has {' and '.join(what)}. The study does not, and cannot change, as {why}."
        plan.summary.problems.append(Problem(cause=cause, fix="Import the file into a new study."))
        return flow
    before = storage.definition_of(study).to_data()
    data = deepcopy(before)
    for step in all_steps(data["steps"]):
        if wider := widened.get(step.get("ask", {}).get("instrument", {}).get("name")):
            step["ask"]["instrument"] = wider.shortened(None).to_data()
    for name, wider in widened.items():
        data |= {"primary": wider.name} if folded(data.get("primary", "")) == folded(name) else {}
    if repeated:
        _repeat(data, flow, responses, {each.name for each in repeated}, found)
    try:
        after = StudyDefinition.parse(data).to_data()
        ids = [question["id"] for question in plan.new_questions]
        plan.questions_within = {key for key in ids if _varies(responses, found[key])}
        add_questions(data, plan.new_questions, plan.questions_within)
        result = StudyDefinition.parse(data)
    except Refusal as refusal:
        plan.summary.problems.append(Problem(cause=f"The study cannot take this file's design: {refusal}."))
        return flow
    if what:
        plan.redesign = {
            side: {key: own.get(key) for key in _KEYS} for side, own in (("before", before), ("after", after))
        }
        plan.summary.notes.append(
            f"The study changes to ask {' and '.join(what)}, as it then will of anyone who takes part through its link."
        )
    return result


def _varies(responses: Responses, column: Column) -> bool:
    return bool(responses.differs(responses.cells(column, lambda text: text or None)))


def _repeat(
    data: dict[str, Any], flow: Flow, responses: Responses, names: set[str], found: Mapping[str, Column]
) -> None:
    """Put these instruments in one repeat, with the questions whose answers differ between a person's rows."""
    taken = {
        *map(folded, (*columns.RESERVED, GROUP, columns.OCCASION, columns.POSITION, *flow.within_of, *flow.levels))
    }
    variables = []
    for place, column in enumerate(responses.reading.within):
        levels = list(dict.fromkeys(own[place] for own in responses.block_names if own[place]))
        if column.position:  # The copies of a scale keep their order. A column's is only that of the first person.
            levels.sort(key=lambda level: [word.zfill(9) if word.isdigit() else word for word in words(level)])
        name = f"within_{column.name}" if folded(column.name) in taken else column.name
        variables.append({"name": name[:100], "levels": levels, "within": True})
    varying = {key for key, column in found.items() if _varies(responses, column)}
    repeat: dict[str, Any] = {"repeat": [each["name"] for each in variables], "order": "random", "steps": []}
    steps: list[dict[str, Any]] = []
    for step in data["steps"]:
        page = step.get("ask", {})
        questions, is_scale = page.get("questions", []), page.get("instrument", {}).get("name") in names
        inside = [each for each in questions if each["id"] in varying and not page.get("quiz")]
        outside = [each for each in questions if each not in inside]
        if not (is_scale or inside):
            steps.append(step)
            continue
        steps += [repeat] * (not repeat["steps"])
        repeat["steps"].append(step | {"ask": (page if is_scale else {}) | {"questions": inside}})
        if outside or (page.get("instrument") and not is_scale):
            steps.append(step | {"ask": ({} if is_scale else page) | {"questions": outside}})
    data |= {"steps": steps, "variables": [*data.get("variables", ()), *variables]}
