"""Freezing what participants see, and refusing an edit that stored answers could not be read through."""

from collections.abc import Iterator
from functools import lru_cache
from uuid import UUID

from django.db.models import Exists, OuterRef

from surveys import columns
from surveys.definitions.design import Condition
from surveys.definitions.fields import as_written
from surveys.definitions.kinds.field import Field
from surveys.definitions.study import Flow, FrozenFlow, StudyDefinition
from surveys.instruments.scoring import key_of
from surveys.models import Kind, Response, Revision, Study
from surveys.models.studies import flow_of
from surveys.refusal import Refusal
from surveys.sentences import listed


class MeaningUnclear(Refusal):
    """An edit rewords what people have answered, and does not say whether the meaning is the same."""

    def __init__(self, reworded: list[tuple[Field, Field]]) -> None:
        names = listed([f"'{after.key}'" for _, after in reworded])
        super().__init__(f"People have answered {names} in other words. Say whether the meaning is the same.")
        self.reworded = reworded
        """Each field before and after."""


def freeze(study: Study, definition: StudyDefinition, same_meaning: bool | None) -> Revision:
    """The revision that shows `definition`: the current one if nothing visible has changed, else a new one."""
    visible = {key: value for key, value in definition.to_data().items() if key in Flow.model_fields}
    flow = FrozenFlow.parse(
        visible
        | {
            "groups": [group.model_copy(update={"cap": None}) for group in definition.groups],
            "conditions": [
                Condition(name=each.name, offered=each.offered, levels=each.levels).to_data()
                for each in definition.conditions
            ],
            "group_ids": dict(study.groups.values_list("name", "pk")),
            "condition_ids": dict(study.conditions.values_list("name", "pk")),
        }
    )
    data, current = flow.to_data(), study.revision
    if current and current.flow.to_data() == data:
        return current
    responses = Response.objects.filter(revision=OuterRef("pk"))
    answered = list(study.revisions.filter(Exists(responses.exclude(kind=Kind.PILOT))).only("pk"))
    if current and answered:
        for earlier in answered:
            _check_answers_fit(earlier, current, flow)
            _check_design_fits(earlier.flow, flow)
        if same_meaning is None and (reworded := _to_decide(study, answered, flow)):
            raise MeaningUnclear(reworded)
    if study.state == Study.State.DRAFT and not has_added_answers(study):
        study.revisions.exclude(Exists(responses)).delete()
    last = study.revisions.last()
    number = last.number + 1 if last else 1
    return study.revisions.create(number=number, data=data, same_meaning=bool(same_meaning or not answered))


def has_added_answers(study: Study) -> bool:
    """Whether an import added answers to responses that were already stored.

    Release 0.1.0 let an import add answers that a response's revision does not ask. Another has their wording.
    """
    return study.imports.exclude(extended={}).exists()


def flows(study: Study) -> list[FrozenFlow]:
    """The current revision, then the earlier ones, newest first."""
    return [flow_of(pk) for pk in study.revisions.order_by("-number").values_list("pk", flat=True)]


@lru_cache(maxsize=256)
def fields_in(revision_id: UUID) -> dict[str, Field]:
    """A revision's items and questions by id, untranslated."""
    return as_written(flow_of(revision_id))


def wording(field: Field) -> tuple[str, str]:
    return field.statement, field.answer_labels


def rewordings(earlier: list[UUID], fields: dict[str, Field]) -> Iterator[tuple[Field, Field]]:
    """The fields that are in words which no earlier revision had, each after its last wording. Oldest comes first."""
    for key, field in fields.items():
        forms = [fields_in(pk)[key] for pk in earlier if key in fields_in(pk)]
        if forms and wording(field) not in map(wording, forms):
            yield forms[-1], field


def _to_decide(study: Study, answered: list[Revision], flow: Flow) -> list[tuple[Field, Field]]:
    """The rewordings whose answers would be pooled with earlier ones if their meaning is the same."""
    keys = {key_of(instrument) for revision in answered for instrument in revision.flow.instruments.values()}
    pooled = {
        item for instrument in flow.instruments.values() if key_of(instrument) in keys for item in instrument.item_ids
    }
    pooled |= {each.id for each in flow.questions} & {key for revision in answered for key in fields_in(revision.pk)}
    found = rewordings(list(study.revisions.values_list("pk", flat=True)), as_written(flow))
    return [(before, after) for before, after in found if after.key in pooled]


def _check_answers_fit(earlier: Revision, current: Revision, later: Flow) -> None:
    """Answers under one id share a column, so they must stay of one kind and in one place."""
    before, now = fields_in(earlier.pk), fields_in(current.pk)
    for key, field in as_written(later).items():
        if key not in before:
            continue
        unchanged = key in now and now[key].answered_as == field.answered_as
        if before[key].answered_as != field.answered_as and not unchanged:
            raise Refusal(
                f"People have answered '{key}' as {before[key].answered_as}, so it cannot become {field.answered_as}. "
                "Give it a new id, or duplicate the study."
            )
        if earlier.flow.within_of[key] != later.within_of[key]:
            raise Refusal(
                f"People have answered '{key}', so it cannot move into or out of a repeat or an occasion. "
                "Give it a new id, or duplicate the study."
            )


def _check_design_fits(earlier: FrozenFlow, later: FrozenFlow) -> None:
    """Stored blocks name their levels, and a stored condition stands for its own."""

    def design(flow: Flow) -> object:
        within = {variable.name: set(variable.levels) for variable in flow.variables if variable.within}
        return within, set(flow.between_levels(None))

    occasions = [set(flow.levels.get(columns.OCCASION, ())) for flow in (earlier, later)]
    if design(earlier) != design(later) or not occasions[0] <= occasions[1]:
        raise Refusal(
            "People have taken part, so the variables, the within-person levels and the occasions cannot change. "
            "Duplicate the study to change them."
        )
    for pk, condition in later.condition_by_id.items():
        if pk in earlier.condition_by_id and earlier.condition_by_id[pk].levels != condition.levels:
            raise Refusal(
                f"People have taken part, so the levels of '{condition.name}' cannot change. Add a condition."
            )
