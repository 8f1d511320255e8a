"""Freezing what participants see, and reading a study across its revisions."""

from django.db.models import Exists, OuterRef

from surveys.definitions.questions import Question
from surveys.definitions.study import Condition, Flow, FrozenFlow, StudyDefinition
from surveys.instruments.schema import Instrument
from surveys.models import Response, Revision, Study
from surveys.models.studies import flow_of
from surveys.refusal import Refusal


def freeze(study: Study, definition: StudyDefinition) -> Revision:
    """The revision that shows `definition`: the current one if nothing visible has changed, else a new one."""
    flow = FrozenFlow.parse(
        {name: getattr(definition, name) for name in Flow.model_fields}
        | {
            "groups": [group.model_copy(update={"cap": None}) for group in definition.groups],
            "conditions": [
                Condition(name=entry.name, offered=entry.offered, stimulus=entry.stimulus)
                for entry in definition.conditions
            ],
            "group_ids": {name.strip(): pk for name, pk in study.groups.values_list("name", "pk")},
            "condition_ids": {name.strip(): pk for name, pk in study.conditions.values_list("name", "pk")},
        }
    )
    data, current = flow.to_data(), study.revision
    if current and current.data == data:
        return current
    answered = Response.objects.filter(study=study, revision=OuterRef("pk"))
    for earlier in study.revisions.filter(Exists(answered.exclude(kind="pilot"))):
        _check_comparable(earlier.flow, flow)
    if study.state == Study.State.DRAFT:
        study.revisions.exclude(Exists(answered)).delete()
    last = study.revisions.last()
    return study.revisions.create(number=last.number + 1 if last else 1, data=data)


def _meanings(flow: Flow) -> dict[str, str]:
    meanings = {question.id: f"a {question.kind} question" for question in flow.questions}
    for instrument in flow.instruments.values():
        meanings |= dict.fromkeys(instrument.item_ids, f"a scale from {instrument.lowest} to {instrument.highest}")
    return meanings


def _check_comparable(earlier: Flow, later: Flow) -> None:
    """Answers under one id share a column and a statistic, so they must stay on one scale."""
    before = _meanings(earlier)
    for key, meaning in _meanings(later).items():
        if before.get(key, meaning) != meaning:
            raise Refusal(
                f"People have answered '{key}' as {before[key]}, so it cannot become {meaning}. "
                "Give it a new id, or duplicate the study."
            )


def flows(study: Study) -> list[FrozenFlow]:
    """The current revision, then the earlier ones, newest first."""
    return [flow_of(pk) for pk in study.revisions.order_by("-number").values_list("pk", flat=True)]


def instruments(study: Study) -> dict[str, Instrument]:
    """Every instrument that has been asked, in its newest form, by name. The first is the main one.

    One that was replaced by another key to the same items (`xeq` by `xeq-3d`) is left out.
    """
    found: dict[str, Instrument] = {}
    for flow in flows(study):
        covered = {item for instrument in found.values() for item in instrument.item_ids}
        for name, instrument in flow.instruments.items():
            if covered.isdisjoint(instrument.item_ids):
                found.setdefault(name, instrument)
    return found


def questions(study: Study) -> dict[str, Question]:
    """Every question of the researcher's that has been asked, in its newest form, by id."""
    found: dict[str, Question] = {}
    for flow in flows(study):
        for question in flow.questions:
            found.setdefault(question.id, question)
    return found


def answer_ids(study: Study) -> list[str]:
    """Every key that a stored answer can have."""
    return list(dict.fromkeys(key for flow in flows(study) for key in flow.answer_ids))
