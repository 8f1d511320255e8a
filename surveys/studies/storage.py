"""A study's definition, to and from the rows that the admin edits."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Model

from surveys.definitions import questions
from surveys.definitions import study as schema
from surveys.models import Condition, Question, Questionnaire, StakeholderGroup, Study, System, SystemVersion, Team
from surveys.refusal import Refusal
from surveys.studies import library

_STUDY = (
    *("slug", "title", "consent", "terminology", "debrief", "language"),
    *("minutes", "time_limit_minutes", "quiz_mistakes_allowed", "translations"),
)
_SETTINGS = ("allocation", "recruitment", "rules", "retest", "analysis")
_GROUP = ("name", "description", "offered", "cap")
_CONDITION = ("name", "polarity", "domain", "offered", "weight", "cap")
_STIMULUS = tuple(schema.Stimulus.model_fields)
_QUESTIONNAIRE = ("title", "order", "review")
_QUESTION = ("text", "kind", "options", "optional", "accept", "minimum", "maximum")
_CHECK = ("text", "answer")


def definition_of(study: Study) -> schema.StudyDefinition:
    """What the rows say now. Raises `Refusal` if they contradict each other."""
    asked = list(study.questions.select_related("group", "condition"))
    conditions = study.conditions.select_related("group", "system_version__system")
    return schema.StudyDefinition.parse(
        {
            **_values(study, _STUDY + _SETTINGS),
            "system": _system_data(study.system_version),
            "excludes": sorted(study.excludes.values_list("slug", flat=True)),
            "groups": [_values(group, _GROUP) for group in study.groups.all()],
            "conditions": [_condition_data(condition) for condition in conditions],
            "screening": _question_data(row for row in asked if row.stage == Question.Stage.SCREENING),
            "quiz": _question_data(row for row in asked if row.stage == Question.Stage.QUIZ),
            "questionnaires": _questionnaire_data(list(study.questionnaires.select_related("instrument")), asked),
        }
    )


def _values(source: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def _name(row: Model | None) -> str | None:
    return str(row) if row else None


def _system_data(version: SystemVersion | None) -> dict[str, str] | None:
    return {"name": version.system.name, "version": version.name} if version else None


def _condition_data(row: Condition) -> dict[str, Any]:
    files = {kind: getattr(row, kind).name or "" for kind in ("image", "video", "captions")}
    return {
        **_values(row, _CONDITION),
        "group": _name(row.group),
        "system": _system_data(row.system_version),
        "stimulus": _values(row, _STIMULUS) | files,
    }


def _question_data(rows: Iterable[Question]) -> list[dict[str, Any]]:
    return [
        {"id": row.key, **_values(row, _QUESTION), "group": _name(row.group), "condition": _name(row.condition)}
        for row in rows
    ]


def _questionnaire_data(pages: list[Questionnaire], asked: list[Question]) -> list[dict[str, Any]]:
    own = [row for row in asked if row.stage == Question.Stage.QUESTIONNAIRE]
    checks = [row for row in asked if row.stage == Question.Stage.CHECK]
    first = next((page.pk for page in pages if page.instrument_id), None)
    if checks and not first:
        raise Refusal("An attention check needs a questionnaire to stand in.")
    data = [
        {
            **_values(page, _QUESTIONNAIRE),
            "instrument": page.instrument.definition if page.instrument else None,
            "checks": [
                {"id": row.key, **_values(row, _CHECK)} for row in checks if (row.questionnaire_id or first) == page.pk
            ],
            "questions": _question_data(row for row in own if row.questionnaire_id == page.pk),
        }
        for page in pages
    ]
    data.append({"instrument": None, "questions": _question_data(row for row in own if not row.questionnaire_id)})
    # A page waits, unseen, for its first question.
    return [page for page in data if page["instrument"] or page["questions"]]


def store(team: Team, definition: schema.StudyDefinition, *, simulated: bool = False) -> Study:
    """Write a new study's rows."""
    study = Study.objects.create(
        team=team,
        simulated=simulated,
        system_version=_system_version(team, definition.system),
        **_values(definition, _STUDY),
        **{name: getattr(definition, name).to_data() for name in _SETTINGS},
    )
    excluded = list(team.studies.filter(slug__in=definition.excludes))
    if missing := set(definition.excludes) - {other.slug for other in excluded}:
        raise Refusal(f"excludes: this team has no study '{min(missing)}'.")
    study.excludes.set(excluded)
    groups: dict[str | None, StakeholderGroup] = {
        group.name: study.groups.create(**_values(group, _GROUP)) for group in definition.groups
    }
    conditions: dict[str | None, Condition] = {
        condition.name: study.conditions.create(
            group=groups.get(condition.group),
            system_version=_system_version(team, condition.system),
            **_values(condition, _CONDITION),
            **_values(condition.stimulus, _STIMULUS),
        )
        for condition in definition.conditions
    }

    def ask(stage: str, entries: Iterable[questions.Question], page: Questionnaire | None = None) -> None:
        for entry in entries:
            limits = {"group": groups.get(entry.group), "condition": conditions.get(entry.condition)}
            study.questions.create(stage=stage, questionnaire=page, key=entry.id, **limits, **_values(entry, _QUESTION))

    ask(Question.Stage.SCREENING, definition.screening)
    ask(Question.Stage.QUIZ, definition.quiz)
    for position, entry in enumerate(definition.questionnaires):
        instrument = library.adopt(team, entry.instrument) if entry.instrument else None
        page = study.questionnaires.create(position=position, instrument=instrument, **_values(entry, _QUESTIONNAIRE))
        ask(Question.Stage.QUESTIONNAIRE, entry.questions, page)
        for check in entry.checks:
            study.questions.create(
                stage=Question.Stage.CHECK, questionnaire=page, key=check.id, **_values(check, _CHECK)
            )
    return study


def _system_version(team: Team, named: schema.SystemVersion | None) -> SystemVersion | None:
    if named is None:
        return None
    system, _ = System.objects.get_or_create(team=team, name=named.name)
    return system.versions.get_or_create(name=named.version)[0]
