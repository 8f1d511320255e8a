"""The study file's shorthand: a stimulus in each condition, a quiz and questionnaires. It becomes steps when read."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from surveys import columns
from surveys.definitions.design import MAX_CONDITIONS, Variable, crossing
from surveys.definitions.questions import SHORT_WHEN
from surveys.definitions.steps import Questionnaire, Questions, Step, Stimulus, all_steps
from surveys.records import Definition, Name

MAX_QUESTIONNAIRES = 20
SHORT_KEYS = ("quiz", "quiz_mistakes_allowed", "quiz_recall", "questionnaires")


class _Shown(Definition):
    model_config = ConfigDict(extra="ignore")

    name: Name
    stimulus: Stimulus = Stimulus()


class Shorthand(Definition):
    """A study file without steps. It is checked as written, so that a message names a place in the user's file."""

    model_config = ConfigDict(extra="ignore")

    variables: tuple[Variable, ...] = ()
    conditions: Annotated[tuple[_Shown, ...], Field(max_length=MAX_CONDITIONS)] = ()
    quiz: Questions = ()
    quiz_mistakes_allowed: Annotated[int, Field(ge=0, le=200)] = 0
    quiz_recall: bool = False
    questionnaires: Annotated[tuple[Questionnaire, ...], Field(max_length=MAX_QUESTIONNAIRES)] = ()
    steps: tuple[Step, ...] = ()


def expand(data: dict[str, Any]) -> dict[str, Any]:
    """The same study with steps, a list of variables, and every condition written out."""
    if isinstance(variables := data.get("variables"), dict):
        listed = [
            {"name": name, **(own if isinstance(own, dict) else {"levels": own})} for name, own in variables.items()
        ]
        data = data | {"variables": listed}
    short = Shorthand.model_validate(data)
    if short.steps and short.questionnaires:
        raise ValueError("give either questionnaires or steps, not both: a questionnaire is a step with 'ask'")
    shown = [
        Step(show=each.stimulus, when={columns.CONDITION: each.name})
        for each in short.conditions
        if not each.stimulus.is_empty
    ]
    steps = [*shown, *short.steps, *(Step(ask=page) for page in short.questionnaires)]
    if short.quiz:
        quiz = Questionnaire(
            questions=short.quiz, quiz=True, mistakes_allowed=short.quiz_mistakes_allowed, recall=short.quiz_recall
        )
        steps.insert(next((place for place, step in enumerate(steps) if not step.show), len(steps)), Step(ask=quiz))
    bare = [{key: value for key, value in each.items() if key != "stimulus"} for each in data.get("conditions", ())]
    rest = {key: value for key, value in data.items() if key not in SHORT_KEYS}
    return rest | {"conditions": bare or crossing(short.variables), "steps": steps}


def shorten(data: dict[str, Any]) -> dict[str, Any]:
    """A study's data as its file gives it: in shorthand, wherever that can say it all. `data` is changed."""
    pages = [step["ask"] for step in all_steps(data.get("steps")) if isinstance(step.get("ask"), dict)]
    for question in (*data.get("screening", ()), *(each for page in pages for each in page.get("questions", ()))):
        when = question.pop("when", {})
        question |= {key: when.pop(key)[0] for key in SHORT_WHEN if len(when.get(key, ())) == 1}
        question |= {"when": when} if when else {}
    if variables := data.get("variables"):
        with suppress(ValueError):  # Only a study that lists its conditions can cross to too many.
            if data.get("conditions") == [each.to_data() for each in crossing(tuple(map(Variable.parse, variables)))]:
                del data["conditions"]
        data["variables"] = {each.pop("name"): each if each.get("within") else each["levels"] for each in variables}
        return data
    return _without_steps(data) or data


def _without_steps(data: dict[str, Any]) -> dict[str, Any] | None:
    steps, short = list(data.get("steps", ())), {}
    conditions = {each["name"]: dict(each) for each in data.get("conditions", ())}
    while steps and set(steps[0]) == {"show", "when"}:
        step = steps.pop(0)
        owner = next((each for name, each in conditions.items() if step["when"] == {columns.CONDITION: [name]}), None)
        if owner is None or "stimulus" in owner:
            return None
        owner["stimulus"] = step["show"]
    if any(set(step) != {"ask"} for step in steps):
        return None
    pages = [step["ask"] for step in steps]
    if pages and isinstance(pages[0], dict) and pages[0].get("quiz") and "title" not in pages[0]:
        quiz = pages.pop(0)
        short = {
            "quiz": quiz["questions"],
            "quiz_mistakes_allowed": quiz.get("mistakes_allowed"),
            "quiz_recall": quiz.get("recall"),
        }
    if len(pages) > MAX_QUESTIONNAIRES:
        return None
    short |= {"questionnaires": pages}
    written = data | {"conditions": list(conditions.values())}
    entries = (entry for key in written for entry in (short.items() if key == "steps" else [(key, written[key])]))
    return {key: value for key, value in entries if value}
