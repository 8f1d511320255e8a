"""Forms for the researcher's own questions and for attention checks."""

from functools import cached_property
from itertools import count
from typing import Any

from django import forms
from django.utils.text import slugify

from surveys import columns
from surveys.admin.editing import EntryForm, Rows
from surveys.admin.settings_form import LinesField, ProseField
from surveys.admin.when_forms import Limits, WhenForm
from surveys.definitions.kinds import QUESTION_KINDS
from surveys.definitions.questions import SCALE_KINDS, Check, Question
from surveys.definitions.when import GROUP
from surveys.models import Study
from surveys.studies import revisions
from surveys.studies.lifecycle import Edit


def _id_field() -> forms.Field:
    return forms.CharField(
        label="Column name", max_length=100, required=False, help_text="In the data. Left empty, it is made for you."
    )


class _AskedForm(EntryForm):
    folds = {"Column name": ("id",)}

    def is_set(self, field: forms.BoundField) -> bool:
        return field.name != "id" and super().is_set(field)

    def values(self) -> dict[str, Any]:
        values = super().values()
        # Until the entry is saved, its text stands for an id that is still to be made.
        return values | {"id": values["id"] or self.before.get("id") or " ".join(values["text"].split())[:40]}


class QuestionForm(_AskedForm, WhenForm):
    record = Question

    text = ProseField(
        label="Question",
        max_length=1000,
        help_text="In Markdown: **bold**, *italic* and links.",
        widget=forms.Textarea({"rows": 1}),
    )
    kind = forms.ChoiceField(choices=[(name, kind.title) for name, kind in QUESTION_KINDS.items()], initial="single")
    minimum = forms.FloatField(required=False)
    maximum = forms.FloatField(required=False)
    options = LinesField(
        required=False, help_text="One a line. For a scale, the labels of all its points or of its two ends."
    )
    optional = forms.BooleanField(label="May be left unanswered", required=False)
    no_response = forms.BooleanField(label="Offer “No response”", required=False)
    id = _id_field()

    def values(self) -> dict[str, Any]:
        values = super().values()
        # The page hides the inputs that do not suit the kind, so whatever they still hold is dropped.
        if values["kind"] not in ("number", *SCALE_KINDS):
            values |= {"minimum": None, "maximum": None}
        if values["kind"] in ("number", "text"):
            values |= {"options": [], "accept": []}
        if values["kind"] in SCALE_KINDS:
            values |= {"accept": []}
        return values


class ScreeningForm(QuestionForm):
    minimum = forms.FloatField(label="Lowest that passes", required=False)
    maximum = forms.FloatField(label="Highest that passes", required=False)
    accept = LinesField(
        label="Options that let a person in", required=False, help_text="One a line. Empty to let everyone in."
    )
    field_order = ["text", "kind", "minimum", "maximum", "options", "accept"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """A scale has no answer that passes, so it is offered only to a question that is one already."""
        super().__init__(*args, **kwargs)
        kinds: Any = self.fields["kind"]
        kinds.choices = [
            each for each in kinds.choices if each[0] not in SCALE_KINDS or each[0] == self.before.get("kind")
        ]


class QuizForm(ScreeningForm):
    accept = LinesField(label="Right answers", required=False, help_text="One a line, as written among the options.")


class CheckForm(_AskedForm):
    record = Check

    text = forms.CharField(
        label="Statement",
        max_length=1000,
        help_text="An instruction, such as “Choose Strongly Agree”, or nonsense, such as “I swim to work on Mars”.",
    )
    answer = forms.IntegerField(
        label="Scale point that passes",
        required=False,
        help_text="Leave it empty for nonsense, which any disagreement passes.",
    )
    id = _id_field()


def ids_ever_used(study: Study) -> set[str]:
    """In lower case, with the names that no id may take."""
    used = {key.casefold() for flow in revisions.flows(study) for key in (*flow.within_of, *flow.levels)}
    return used | {*columns.RESERVED, GROUP}


class Asked(Rows):
    identity, heading, ordered = "id", "text", True

    def apply(self, edit: Edit) -> list[str]:
        """A new id is not one that was ever used, or two questions' answers would share a column."""
        taken = ids_ever_used(self.study) | {form.cleaned_data["id"].casefold() for form in self.kept}
        taken |= {
            entry["id"].casefold() for key in ("questions", "checks") for entry in self.holder(edit.data).get(key, ())
        }
        for form in self.kept:
            if not form.cleaned_data["id"] and not form.before:
                stem = "_".join(slugify(form.cleaned_data["text"]).split("-")[:4])[:40] or "question"
                key = next(key for n in count(1) if (key := stem if n == 1 else f"{stem}_{n}") not in taken)
                form.cleaned_data["id"] = key
                taken.add(key)
        return super().apply(edit)


class Screening(Asked):
    form, noun, key = ScreeningForm, "screening question", "screening"

    @cached_property
    def shared(self) -> dict[str, Any]:
        return {"limits": Limits({GROUP: [group["name"] for group in self.stored.get("groups", ())]})}
