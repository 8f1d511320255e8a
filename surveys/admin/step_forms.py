"""Forms for one step: a stimulus, a questionnaire, a quiz or a repeat."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, ClassVar

from django import forms

from surveys import columns
from surveys.admin.editing import without_empty
from surveys.admin.instruments import credit
from surveys.admin.question_forms import Asked, CheckForm, QuestionForm, QuizForm
from surveys.admin.stimulus_forms import StimulusForm
from surveys.admin.when_forms import Limits, WhenForm
from surveys.definitions.arranging import name_occasions
from surveys.definitions.steps import STEP_KINDS, Step, all_steps
from surveys.definitions.when import GROUP
from surveys.instruments import catalogue
from surveys.instruments.schema import Instrument
from surveys.models import Study
from surveys.models.interaction import Collection
from surveys.studies import library, storage
from surveys.studies.lifecycle import Edit

Data = dict[str, Any]


def keyed_steps(data: Data) -> Iterator[tuple[str, Data, Data]]:
    """Each step's key, the step, and the study or repeat that holds it.

    The key comes from the step's content. So a page that was opened on a step finds it wherever it has moved, and
    does not find it once someone has changed it.
    """
    seen: Counter[str] = Counter()
    for top in data.get("steps", ()):
        for step, holder in ((top, data), *((inner, top) for inner in top.get("steps", ()))):
            own = json.dumps({key: value for key, value in step.items() if key != "steps"}, sort_keys=True)
            digest = sha256(own.encode()).hexdigest()[:12]
            seen[digest] += 1
            yield f"{digest}-{seen[digest]}", step, holder


@dataclass
class Place:
    """The step that a page edits or, if there is none with this key, where a new one goes."""

    kind: str
    """A key of `surveys.admin.steps.KINDS`."""
    key: str
    inside: str = ""
    """The key of the repeat that a new step goes into."""
    condition: str = ""
    """The one that a new step is limited to at first."""
    before: str = ""
    """The key of the step that a new one goes before, or "end"."""
    located: tuple[Data, Data] | None = None
    """An edit's data and the step in it, once `step_in` has been called."""

    def find(self, data: Data) -> tuple[Data, Data]:
        """The step, which is empty if it is new, and what holds it."""
        steps = {key: (step, holder) for key, step, holder in keyed_steps(data)}
        if self.key in steps and kind_of(steps[self.key][0]) == self.kind:
            return steps[self.key]
        repeat = steps[self.before][1] if self.before in steps else steps.get(self.inside, (data,))[0]
        return {}, repeat if "repeat" in repeat and self.kind != "repeat" else data

    def step_in(self, data: Data) -> Data:
        """The step in an edit's data, added if it is new."""
        if not self.located or self.located[0] is not data:
            step, holder = self.find(data)
            if not step:
                holder.setdefault("steps", []).insert(self._new_place(data, holder), step)
            self.located = (data, step)
        return self.located[1]

    def _new_place(self, data: Data, holder: Data) -> int:
        """Where no place was chosen, a stimulus or a quiz goes before the questionnaires."""
        steps = [(key, step) for key, step, own in keyed_steps(data) if own is holder]
        later = {"show": ("quiz", "trials", "ask", "repeat"), "quiz": ("trials", "ask", "repeat")}.get(self.kind, ())
        follows = (key == self.before if self.before else kind_of(step) in later for key, step in steps)
        return next((place for place, found in enumerate(follows) if found), len(steps))

    def limits(self, data: Data) -> Limits:
        step, holder = self.find(data)
        stop = step or next((each for key, each, _ in keyed_steps(data) if key == self.before), {})
        names = {
            key: [each["name"] for each in data.get(kind, ())]
            for key, kind in ((GROUP, "groups"), (columns.CONDITION, "conditions"))
        }
        for variable in data.get("variables", ()):
            if not variable.get("within"):
                controls = [each["name"] for each in data["conditions"] if "levels" not in each]
                names[variable["name"]] = [*variable["levels"], *controls]
            elif variable["name"] in holder.get("repeat", ()):
                names[variable["name"]] = variable["levels"]
        questions = list(data.get("screening", ()))
        for earlier in all_steps(data.get("steps")):
            if earlier is stop:
                break
            questions += earlier.get("ask", {}).get("questions", ())
        return Limits(names, {each["id"]: each["text"] for each in questions if each.get("kind") != "text"})


def kind_of(step: Data) -> str:
    return "quiz" if step.get("ask", {}).get("quiz") else next(kind for kind in STEP_KINDS if kind in step)


class StepForm(WhenForm):
    """Its inputs are the keys of the step and of the step's `part`, side by side."""

    part: ClassVar[str] = ""
    own_keys: ClassVar[tuple[str, ...]] = ("when", "as")

    def __init__(self, place: Place, study: Study, data: Any = None, files: Any = None) -> None:
        self.place, self.study, self.stored = place, study, storage.definition_of(study).to_data()
        step = place.find(self.stored)[0]
        self.is_new, flat = not step, {**step, **step.get(self.part, {})}
        if self.is_new and place.condition:
            flat["when"] = {columns.CONDITION: [place.condition]}
        flat.pop(self.part, None)
        super().__init__(data, files, before=flat, limits=place.limits(self.stored))

    def write(self, step: Data) -> None:
        for name, value in self.values().items():
            holder = step.setdefault(self.part, {}) if self.part and name not in self.own_keys else step
            holder.pop(name, None)
            holder |= without_empty({name: value})

    def clean(self) -> None:
        """A questionnaire is checked once its questions have joined it."""

    def apply(self, edit: Edit) -> list[str]:
        self.write(self.place.step_in(edit.data))
        return ["added it"] if self.is_new else self.edited


class ShowForm(StepForm, StimulusForm):
    part = "show"

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.offer_collections(Collection.names_for(self.study.team))

    def clean(self) -> None:
        if not self.errors:
            step: Data = {}
            self.write(step)
            self.check(Step, step)


class _InstrumentSelect(forms.Select):
    credits: dict[int | str, str] = {}

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        option["attrs"]["data-credit"] = self.credits.get(value, "")
        return option


class AskForm(StepForm):
    part = "ask"

    instrument = forms.TypedChoiceField(
        coerce=int,
        required=False,
        widget=_InstrumentSelect({"data-credits": True}),
    )
    sample = forms.IntegerField(
        label="Short form: items from each dimension",
        min_value=1,
        required=False,
        help_text="Each person is asked this many, drawn at random: with 1, XEQ is four questions. You get the "
        "system's score, but no personal scores or factor analysis. Leave it empty to ask every item.",
    )
    title = forms.CharField(label="Heading", max_length=1000, required=False)
    order = forms.ChoiceField(
        label="Order of items", choices=[("fixed", "Fixed"), ("random", "Random")], initial="fixed"
    )
    review = forms.BooleanField(
        label="Expert review: rate each item's relevance and clarity, instead of answering it", required=False
    )
    folds = {"Heading, order, occasion and expert review": ("title", "order", "as", "review")}

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["as"] = forms.CharField(
            label="Occasion",
            max_length=100,
            required=False,
            help_text="Tells two askings apart. An instrument that you ask twice gets “before” and “after”.",
        )
        team, asked = self.study.team, self.before.get("instrument")
        current = library.holding(team, Instrument.parse(asked)) if asked else None
        self.rows = {row.pk: row for row in [*filter(None, [current]), *library.newest(team)]}
        self.initial["instrument"] = current.pk if current else ""
        chooser: Any = self.fields["instrument"]
        chooser.choices = [("", "None: only your own questions"), *((pk, str(row)) for pk, row in self.rows.items())]
        chooser.help_text = advice = catalogue.choosing_advice()
        chooser.widget.credits = {pk: f"{credit(row)} {advice}" for pk, row in self.rows.items()} | {"": advice}

    def values(self) -> dict[str, Any]:
        values = super().values()
        return values | {"instrument": values["instrument"] and self.rows[values["instrument"]].data}

    def apply(self, edit: Edit) -> list[str]:
        changes = super().apply(edit)
        name_occasions(edit.data)
        return changes


class QuizStepForm(StepForm):
    part = "ask"

    mistakes_allowed = forms.IntegerField(
        min_value=0, initial=0, help_text="With more than this on both tries, the person's study ends."
    )
    recall = forms.BooleanField(
        label="Recall test: one try, without the stimulus", required=False, help_text="Prolific forbids this."
    )

    def values(self) -> dict[str, Any]:
        return super().values() | {"quiz": True}


class RepeatForm(StepForm):
    repeat = forms.MultipleChoiceField(label="Under each level of", widget=forms.CheckboxSelectMultiple)
    order = forms.ChoiceField(
        choices=[("balanced", "Counterbalanced"), ("random", "Random for each person"), ("fixed", "As listed")],
        initial="balanced",
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        chooser: Any = self.fields["repeat"]
        chooser.choices = [(each["name"],) * 2 for each in self.stored.get("variables", ()) if each.get("within")]
        self.initial.setdefault("repeat", [name for name, _ in chooser.choices[:1]])


class _InStep(Asked):
    def __init__(self, place: Place, *args: Any) -> None:
        self.place = place
        super().__init__(*args)

    def opened_on(self) -> Data:
        return self.place.find(self.stored)[0].get("ask", {})

    def holder(self, data: Data) -> Data:
        return self.place.step_in(data).setdefault("ask", {})


class OwnQuestions(_InStep):
    form, noun, key = QuestionForm, "question", "questions"

    @cached_property
    def shared(self) -> dict[str, Any]:
        return {"limits": self.place.limits(self.stored)}


class QuizQuestions(OwnQuestions):
    form, noun = QuizForm, "quiz question"


class Checks(_InStep):
    form, noun, key, ordered = CheckForm, "attention check", "checks", False
