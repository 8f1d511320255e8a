"""Starting a study: from a few inputs, a template or a study file."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.functional import lazy
from django.utils.html import format_html

from surveys.admin.condition_forms import BareConditionForm
from surveys.admin.editing import FAULTS, Entries, not_saved, without_empty
from surveys.admin.instruments import credit
from surveys.admin.pages import show_page, site_page
from surveys.admin.settings_form import LinesField, ProseField
from surveys.admin.stimulus_forms import SimpleStimulusForm
from surveys.admin.study_forms import BasicsForm
from surveys.admin.teams import ask_for_team, working_team
from surveys.definitions.design import MAX_CONDITIONS, Condition
from surveys.definitions.steps import Stimulus
from surveys.definitions.study import StudyDefinition
from surveys.instruments import catalogue
from surveys.models import Study, Team
from surveys.records import MAX_BYTES
from surveys.refusal import Refusal
from surveys.sentences import counted
from surveys.studies import files, library, lifecycle, templates

USUAL_INSTRUMENT = "xeq"
_ABOUT = {name: field.help_text for name, field in BasicsForm.base_fields.items()}


class QuickForm(forms.Form):
    title = forms.CharField(max_length=200, help_text=_ABOUT["title"])
    consent = ProseField(label="Consent text", required=False, help_text=_ABOUT["consent"])
    terminology = ProseField(required=False, help_text=_ABOUT["terminology"], widget=forms.Textarea({"rows": 2}))
    groups = LinesField(
        label="Stakeholder groups",
        required=False,
        help_text="One a line, such as Customers and Loan officers. Participants say which they are. Optional.",
        widget=forms.Textarea({"rows": 2}),
    )
    questionnaires = forms.MultipleChoiceField(
        required=False,
        initial=[USUAL_INSTRUMENT],
        help_text=lazy(catalogue.choosing_advice, str)(),
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, team: Team, data: Any) -> None:
        super().__init__(data)
        self.instruments = {row.name: row for row in library.newest(team)}
        field: Any = self.fields["questionnaires"]
        field.choices = [
            (name, format_html('<strong>{}</strong><span class="helptext">{}</span>', row, credit(row)))
            for name, row in sorted(self.instruments.items(), key=lambda entry: entry[0] != USUAL_INSTRUMENT)
        ]

    def definition(self, conditions: Entries) -> StudyDefinition:
        data = self.cleaned_data
        return StudyDefinition.parse(
            data
            | {
                "slug": lifecycle.free_slug(data["title"]),
                "conditions": [form.entry() for form in conditions.kept],
                "questionnaires": [
                    {"instrument": self.instruments[name].definition} for name in data["questionnaires"]
                ],
            }
        )


class FirstConditionForm(SimpleStimulusForm, BareConditionForm):
    """A condition with its stimulus, as in the study file's shorthand."""

    folds = {"Image, video or link": ("image", "video", "captions", "image_description", "link")}

    def values(self) -> dict[str, Any]:
        values = super().values()
        stimulus = {name: values.pop(name) for name in SimpleStimulusForm.base_fields}
        return values | {"stimulus": without_empty(stimulus)}

    def clean(self) -> None:
        if not self.errors:
            entry = self.entry()
            self.check(Stimulus, entry.pop("stimulus", {}))
            self.check(Condition, entry)


class FirstConditions(Entries):
    """Two to begin with, of opposite polarity. One that is left untouched is dropped."""

    form, noun = FirstConditionForm, "condition"
    extra, max_num = 2, MAX_CONDITIONS

    def get_form_kwargs(self, index: int | None) -> dict[str, Any]:
        return {"initial": {"polarity": {0: "positive", 1: "negative", None: ""}.get(index, "")}}


@site_page("new_study", "studies/new/")
def new_study(request: HttpRequest) -> HttpResponseBase:
    if not (team := working_team(request)):
        return ask_for_team(request, "New study")
    data = request.POST or None
    form, conditions = QuickForm(team, data), FirstConditions(data, request.FILES or None, prefix="condition")
    problem = FAULTS if form.is_bound else ""
    if all([form.is_valid(), conditions.is_valid()]):
        try:
            study = lifecycle.create(team, form.definition(conditions), request.user)
            return redirect("admin:overview", study.pk)
        except Refusal as refusal:
            problem = not_saved(refusal)
    context = {"team": team, "form": form, "conditions": conditions, "problem": problem}
    return show_page(request, "admin/studies/new.html", title="New study", **context)


@site_page("study_from_template", "studies/new/template/")
def from_template(request: HttpRequest) -> HttpResponseBase:
    if not (team := working_team(request)):
        return ask_for_team(request, "New study")
    if request.method == "POST":
        return redirect("admin:overview", templates.create_from(request.POST.get("name", ""), team, request.user).pk)
    offered = {name: templates.describe(name) for name in templates.names()}
    return show_page(request, "admin/studies/templates.html", title="New study", team=team, templates=offered)


@site_page("study_from_file", "studies/new/file/")
def from_file(request: HttpRequest) -> HttpResponseBase:
    if not (team := working_team(request)):
        return ask_for_team(request, "New study")
    if request.method != "POST":
        return show_page(request, "admin/studies/file.html", title="New study", team=team)
    upload: Any = request.FILES.get("file")
    if not upload:
        raise Refusal("Choose a study file first.")
    definition, missing = files.read_upload(upload.read(MAX_BYTES + 1), team)
    if Study.objects.filter(slug__iexact=definition.slug).exists():
        definition = definition.model_copy(update={"slug": lifecycle.free_slug(definition.slug)})
    study = lifecycle.create(team, definition, request.user)
    if missing:
        messages.warning(request, f"The study names {counted(missing, 'file')} that this team does not have yet.")
    return redirect("admin:overview", study.pk)
