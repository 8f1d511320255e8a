"""The Design tab's history: every revision as participants saw it, and corrections to what responses recorded."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from surveys.admin.design import show_design
from surveys.admin.pages import study_page
from surveys.admin.steps import describe
from surveys.definitions.fields import Sheet, sheets
from surveys.definitions.study import SCREENING
from surveys.definitions.translation import language_in
from surveys.models import Status, Study, SystemVersion
from surveys.records import write_yaml
from surveys.refusal import Refusal
from surveys.sentences import counted
from surveys.studies import corrections, files, revisions
from surveys.views.markdown import to_html


class VersionCorrectionForm(forms.Form):
    wrong: forms.Field = forms.ModelChoiceField(None, label="Recorded as", required=False, empty_label="No version")
    condition: forms.Field = forms.ModelChoiceField(None, label="In the condition", required=False, empty_label="Any")
    right: forms.Field = forms.ModelChoiceField(None, label="Really rated", required=False, empty_label="No version")

    def __init__(self, study: Study, data: Any = None) -> None:
        super().__init__(data)
        fields: Any = self.fields
        versions = SystemVersion.objects.filter(system__team_id=study.team_id).select_related("system")
        fields["wrong"].queryset = fields["right"].queryset = self.versions = versions
        fields["condition"].queryset = study.conditions.all()


@study_page("history", "design/history/")
def history(request: HttpRequest, study: Study) -> HttpResponseBase:
    if request.method == "POST":
        _correct(request, study)
        return redirect(request.path)
    responses = study.responses.filter(kind=study.main_kind).exclude(status=Status.WITHDRAWN)
    form, every = VersionCorrectionForm(study), list(study.revisions.defer("data"))
    counts = dict(responses.values_list("revision").annotate(Count("pk")))
    rows = [
        {
            "revision": revision,
            "responses": counts.get(revision.pk, 0),
            "reworded": list(
                revisions.rewordings([each.pk for each in every[:place]], revisions.fields_in(revision.pk))
            ),
        }
        for place, revision in enumerate(every)
    ]
    names = {version.pk: str(version) for version in form.versions}
    rated = responses.values_list("system_version").annotate(Count("pk")).order_by("system_version") if names else ()
    context = {"rows": rows[::-1], "form": form, "rated": [(names.get(pk, "No version"), n) for pk, n in rated]}
    return show_design(request, study, "history", "admin/design/history.html", **context)


def _correct(request: HttpRequest, study: Study) -> None:
    if (number := request.POST.get("revision", "")).isdecimal():
        revision = get_object_or_404(study.revisions, number=int(number[:9]))
        corrections.correct_meaning(revision, request.POST.get("same_meaning") == "yes", request.user)
        messages.success(request, "Saved. The results will follow in a moment.")
        return
    if not (form := VersionCorrectionForm(study, request.POST)).is_valid():
        raise Refusal("Nothing was changed, because that version or condition is no longer there.")
    moved = corrections.correct_version(study, actor=request.user, **form.cleaned_data)
    messages.success(
        request, f"Corrected {counted(moved, 'response')}." if moved else "No response needed that correction."
    )


@study_page("revision", "design/history/<int:number>/")
def read_revision(request: HttpRequest, study: Study, number: int) -> HttpResponseBase:
    revision = get_object_or_404(study.revisions, number=number)
    flow = revision.flow
    words = flow.words(language_in(flow.languages, request.GET.get("lang", "")))
    asked = sheets(flow, words)
    steps = [
        describe(leaf.step.to_data())
        | ({"title": "Screening"} if leaf.name == SCREENING else {})
        | {
            "repeat": leaf.repeat and describe(leaf.repeat.to_data())["content"],
            "text": to_html(
                words.say(leaf.step.show.text) if leaf.step.show else asked.get(leaf, Sheet()).instructions
            ),
            "fields": asked[leaf].fields if leaf in asked else (),
        }
        for leaf in flow.leaves
    ]
    texts = {name.title(): to_html(text) for name, text in words.long.items() if text}
    context = {"revision": revision, "flow": flow, "language": words.language, "texts": texts, "steps": steps}
    file = write_yaml(files.revision_data(revision))
    return show_design(request, study, "history", "admin/design/revision.html", file=file, **context)
