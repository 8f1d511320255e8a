"""The form for a step of decision trials."""

from contextlib import nullcontext
from copy import deepcopy
from typing import Any, cast

from django import forms
from django.core.files import File
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.text import capfirst

from surveys.admin.step_forms import Data, StepForm
from surveys.admin.stimulus_forms import StoredFileField
from surveys.definitions import dealing
from surveys.definitions.cases import MAX_CASES, MAX_IMAGES
from surveys.definitions.steps import Step, all_steps
from surveys.definitions.study import StudyDefinition
from surveys.definitions.trials import MAX_TRIALS
from surveys.refusal import Refusal
from surveys.sentences import counted, listed
from surveys.studies import case_tables, uploads


def table_summary(name: str) -> str:
    """What was understood of a table, for the researcher to check."""
    try:
        table = uploads.cases_in(name)
    except Refusal as refusal:
        return str(refusal)
    parts = [f"{counted(len(table.ids), 'case')} in {counted(len(table.rows), 'row')}"]
    if judged := [case for case in table.rows if None not in (case.advice, case.correct)]:
        parts.append(f"wrong advice in {sum(case.misleads for case in judged) / len(judged):.0%}")
    parts += [counted(len(table.images), "image")] if table.images else []
    return f"{', '.join(parts)}. Columns: {listed([column for column in table.columns if column], 20)}."


class _TableInput(forms.FileInput):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return files.get(name) or data.get(f"{name}_stored", "")

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        chooser = super().render(name, None, attrs, renderer)
        kept = '<input type="hidden" name="{}_stored" value="{}"><p><strong>✓ Uploaded:</strong> {}</p>'
        return chooser + format_html(kept, name, value, table_summary(value)) if value else chooser


class TrialsForm(StepForm):
    part = "trials"

    cases = StoredFileField(
        label="Table of cases",
        widget=_TableInput({"accept": ".csv,.tsv,.xlsx,.xls,.ods"}),
        error_messages={"required": "Choose a table of cases."},
    )
    images = forms.FileField(
        label="ZIP of images",
        required=False,
        help_text=f"If the table names any: up to {MAX_IMAGES:,}. Choose it together with the table.",
        widget=forms.FileInput({"accept": ".zip"}),
    )
    count = forms.IntegerField(
        label="Trials for each person",
        min_value=0,
        max_value=MAX_TRIALS,
        required=False,
        help_text="In a repeat, for each level. Empty for as many as the table allows.",
    )
    first_decision = forms.BooleanField(label="Decide alone first, then again with the advice", required=False)
    confidence = forms.BooleanField(label="Ask for confidence in the final decision", required=False)
    feedback = forms.BooleanField(label="Show the right answer after each trial", required=False)
    practice = forms.IntegerField(
        label="Practice trials",
        min_value=0,
        max_value=MAX_TRIALS,
        initial=0,
        required=False,
        help_text="They come first, and are never scored.",
    )
    order = forms.ChoiceField(
        label="Cases",
        choices=[("random", "Drawn at random for each person"), ("fixed", "From the top of the table, in order")],
        initial="random",
    )
    seconds = forms.IntegerField(label="Time limit for each decision (seconds)", min_value=1, required=False)
    question = forms.CharField(max_length=1000, required=False, help_text="Instead of “What is your decision?”")
    minimum = forms.FloatField(label="Lowest number allowed", required=False)
    maximum = forms.FloatField(label="Highest number allowed", required=False)
    folds = {
        "Practice, order and time limit": ("practice", "order", "seconds"),
        "The question, and limits on a number": ("question", "minimum", "maximum"),
    }

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.table = cast(StoredFileField, self.fields["cases"])
        self.table.stored = self.before.get("cases", "")
        self.table.help_text = format_html(
            "CSV or XLSX, up to {} cases. Only <code>case</code> and <code>text</code> are required. "
            '<a href="{}" download>Download an example</a>.',
            f"{MAX_CASES:,}",
            static("admin_pages/example-cases.csv"),
        )

    def clean_cases(self) -> str:
        sent, archive = self.cleaned_data["cases"], self.files.get("images")
        if isinstance(sent, File):
            try:
                sheet = case_tables.Sheet(sent)
                with case_tables.images_in_zip(archive) if archive else nullcontext(case_tables.no_images) as images:
                    sent = sheet.stage(self.study.team, images)
            except Refusal as refusal:
                raise forms.ValidationError(str(refusal)) from None
        elif sent not in self._tables() and not uploads.is_staged("cases", sent):
            raise forms.ValidationError("This table is no longer here. Upload it again.")
        elif archive:
            self.add_error("images", "Choose the table again too, so that its images can be found by name.")
        self.table.stored = sent
        return sent

    def _tables(self) -> list[str]:
        return [step["trials"]["cases"] for step in all_steps(self.stored.get("steps")) if "trials" in step]

    def values(self) -> dict[str, Any]:
        return {name: value for name, value in super().values().items() if name != "images"}

    def clean(self) -> None:
        """The table is checked against the whole study. Another step's table is left for its own form."""
        if self.errors:
            return
        data = deepcopy(self.stored)
        step: Data = self.place.step_in(data)
        self.write(step)
        if not self.check(Step, step):
            return
        try:
            definition = case_tables.with_counts(StudyDefinition.parse(data))
            dealing.check(definition, uploads.cases_in, only=self.cleaned_data["cases"])
        except Refusal as refusal:
            self.add_error("cases", f"{capfirst(str(refusal).rstrip('.'))}.")
        else:
            written = [each for each in all_steps(data["steps"]) if "trials" in each]
            pairs = zip(written, definition.trials.values(), strict=True)
            self.cleaned_data["count"] = next(trials.count for each, trials in pairs if each is step)
