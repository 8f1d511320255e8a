"""Forms for questionnaires, the researcher's own questions, and attention checks."""

from functools import cached_property
from itertools import count
from typing import Any

from django import forms
from django.utils.text import slugify

from surveys import columns
from surveys.admin.editing import Folds, RecordForm, Rows
from surveys.admin.settings_form import LinesField
from surveys.definitions import questions
from surveys.models import Instrument, Question, Questionnaire
from surveys.studies import library, revisions


def credit(instrument: Instrument) -> str:
    """What a researcher should read wherever they choose an instrument."""
    own = instrument.definition
    parts = [f"{len(own.items)} items", own.citation, own.licence and f"Licence: {own.licence}", own.note]
    return " ".join(part.rstrip(".") + "." for part in parts if part)


class _InstrumentSelect(forms.Select):
    credits: dict[int, str] = {}

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        option["attrs"]["data-credit"] = self.credits.get(value, "")
        return option


class QuestionnaireForm(RecordForm):
    folds = {"Heading, order and expert review": ("title", "order", "review")}

    class Meta(RecordForm.Meta):
        model = Questionnaire
        fields = ["instrument", "title", "order", "review"]
        widgets = {"instrument": _InstrumentSelect({"data-credits": True})}
        labels = {
            "title": "Heading",
            "order": "Order of items",
            "review": "Expert review: rate each item's relevance and clarity, instead of answering it",
        }
        help_texts = {"instrument": "Its citation and licence are under Instruments."}

    def __init__(self, instruments: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.offer("instrument", instruments, "None: only your own questions")
        self.fields["instrument"].widget.credits = {row.pk: credit(row) for row in instruments}


class Questionnaires(Rows):
    form, noun, related = QuestionnaireForm, "questionnaire", "questionnaires"
    ordered, max_num = True, 20

    @cached_property
    def shared(self) -> dict[str, Any]:
        offered = [row.pk for row in library.newest(self.study.team)] + [row.instrument_id for row in self.rows]
        return {"instruments": Instrument.objects.filter(pk__in=offered)}


class _AskedForm(RecordForm):
    key = forms.CharField(
        label="Column name", max_length=100, required=False, help_text="In the data. Left empty, it is made for you."
    )

    def __init__(self, offers: dict[str, tuple[Any, str]], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        for name in offers.keys() & self.fields.keys():
            self.offer(name, *offers[name])

    def is_set(self, field: forms.BoundField) -> bool:
        return field.name != "key" and super().is_set(field)

    def clean_key(self) -> str:
        return self.cleaned_data["key"] or self.instance.key

    def store(self) -> list[str]:
        self.instance.key = self.instance.key or self._free_key()
        return super().store()

    def _free_key(self) -> str:
        """Not one that was ever used, or two questions' answers would share a column."""
        stem = "_".join(slugify(self.instance.text).split("-")[:4])[:40] or "question"
        used = [*self.study.questions.values_list("key", flat=True), *revisions.answer_ids(self.study)]
        taken = {key.casefold() for key in used} | columns.RESERVED
        return next(key for n in count(1) if (key := stem if n == 1 else f"{stem}_{n}") not in taken)


class QuestionForm(_AskedForm):
    options = LinesField(required=False, help_text="One a line.")
    folds: Folds = {"Column name, page and who is asked": ("key", "questionnaire", "group", "condition")}

    class Meta(RecordForm.Meta):
        model = Question
        fields = [
            "text",
            "kind",
            "minimum",
            "maximum",
            "options",
            "optional",
            "key",
            "questionnaire",
            "group",
            "condition",
        ]
        labels = {
            "text": "Question",
            "optional": "May be left unanswered",
            "questionnaire": "Page",
            "group": "Only for the group",
            "condition": "Only in the condition",
        }

    def clean(self) -> None:
        data = self.cleaned_data
        # The page hides the inputs that do not suit the kind, so whatever they still hold is dropped.
        if data.get("kind") != "number":
            data |= {"minimum": None, "maximum": None}
        if data.get("kind") in ("number", "text"):
            data |= {"options": [], "accept": []}
        own = {
            name: data[name] for name in data.keys() & questions.Question.model_fields.keys() - {"group", "condition"}
        }
        self.check(questions.Question, own | {"id": data.get("key") or data.get("text", "")[:40]})

    def edited(self) -> list[str]:
        cleared = ("minimum", "maximum", "options", "accept") if "kind" in self.changed_data else ()
        return [name for name in self._meta.fields or () if name in self.changed_data or name in cleared]


class ScreeningForm(QuestionForm):
    accept = LinesField(
        label="Options that let a person in", required=False, help_text="One a line. Empty to let everyone in."
    )
    folds = {"Column name and who is asked": ("key", "group", "condition")}

    class Meta(QuestionForm.Meta):
        fields = ["text", "kind", "minimum", "maximum", "options", "accept", "optional", "key", "group"]
        labels = QuestionForm.Meta.labels | {"minimum": "Lowest that passes", "maximum": "Highest that passes"}


class QuizForm(ScreeningForm):
    accept = LinesField(label="Right answers", required=False, help_text="One a line, as written among the options.")

    class Meta(ScreeningForm.Meta):
        fields = [*ScreeningForm.Meta.fields, "condition"]


class CheckForm(_AskedForm):
    folds = {"Column name and page": ("key", "questionnaire")}

    class Meta(RecordForm.Meta):
        model = Question
        fields = ["text", "answer", "key", "questionnaire"]
        labels = {"text": "Statement", "answer": "Scale point that passes", "questionnaire": "Page"}
        help_texts = {
            "text": "An instruction, such as “Choose Strongly Agree”, or nonsense, such as “I swim to work on Mars”.",
            "answer": "Leave it empty for nonsense, which any disagreement passes.",
        }


class _Asked(Rows):
    related = "questions"
    ordered = True
    usual_page = "A last page of their own"

    @cached_property
    def shared(self) -> dict[str, Any]:
        offers = {
            "group": (self.study.groups.all(), "Everyone"),
            "condition": (self.study.conditions.all(), "Every condition"),
            "questionnaire": (self.study.questionnaires.select_related("instrument"), self.usual_page),
        }
        return {"offers": offers}


class OwnQuestions(_Asked):
    form, noun, fixed = QuestionForm, "question", {"stage": Question.Stage.QUESTIONNAIRE}


class Screening(_Asked):
    form, noun, fixed = ScreeningForm, "screening question", {"stage": Question.Stage.SCREENING}


class Quiz(_Asked):
    form, noun, fixed = QuizForm, "quiz question", {"stage": Question.Stage.QUIZ}


class Checks(_Asked):
    form, noun, fixed = CheckForm, "attention check", {"stage": Question.Stage.CHECK}
    ordered, usual_page = False, "The first instrument's"
