"""The Design section for a study that runs inside the team's product: its settings, its snippet and its link."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.templatetags.static import static
from django.utils.html import escape
from django.utils.http import urlencode

from surveys.admin import design
from surveys.admin.editing import EntryForm, Rows, StudyForm
from surveys.admin.pages import study_page
from surveys.admin.settings_form import LinesField
from surveys.colours import shades_of
from surveys.definitions import product
from surveys.fieldwork import context, recruitment
from surveys.models import Study
from surveys.records import first_repeat
from surveys.refusal import Refusal
from surveys.studies import listing
from surveys.studies.lifecycle import Edit
from surveys.studies.setup import Setup, setup_of

MOST_UNLISTED = 20


class PanelForm(StudyForm):
    panel_origins = LinesField(
        label="Sites that may show the panel",
        required=False,
        help_text="One a line, such as https://app.example.com. No other site can put the study in a frame.",
        widget=forms.Textarea({"rows": 2}),
    )
    rate_again_days = forms.IntegerField(
        label="Days until a person may rate again",
        required=False,
        min_value=1,
        max_value=1000,
        help_text="Empty for never. In any figure, a person counts once, with their latest rating.",
    )

    def clean_panel_origins(self) -> list[str]:
        try:
            return list(dict.fromkeys(map(product.origin, self.cleaned_data["panel_origins"])))
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from None


class ContextForm(EntryForm):
    record = product.ContextEntry

    name = forms.CharField(max_length=30, help_text="As it stands in the link, such as plan or feature.")
    options = LinesField(
        label="Values", help_text="One a line, such as free and pro.", widget=forms.Textarea({"rows": 3})
    )


class ContextRows(Rows):
    form, noun, key = ContextForm, "context name", "context"
    max_num = product.MAX_CONTEXT

    def opened_on(self) -> dict[str, Any]:
        return {self.key: _as_rows(self.stored)}

    def apply(self, edit: Edit) -> list[str]:
        edit.data[self.key] = _as_rows(edit.data)
        changes = super().apply(edit)
        if repeated := first_repeat([row["name"] for row in edit.data[self.key]]):
            raise Refusal(f"The context name '{repeated}' is given twice.")
        edit.data[self.key] = {row["name"]: row["options"] for row in edit.data[self.key]}
        return changes


def _as_rows(data: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"name": name, "options": values} for name, values in data.get("context", {}).items()]


SECTION = design.Section(
    "In your product",
    (
        design.Block(PanelForm, "In your product", "Ask people where they use your system, release after release."),
        design.Block(
            ContextRows, "Context", "What your product knows about each rating. Results can be filtered by it."
        ),
    ),
    template="admin/design/product.html",
)


@study_page("product", "design/product/")
def product_page(request: HttpRequest, study: Study) -> HttpResponseBase:
    if "unlisted_name" in request.POST:
        name, value = request.POST["unlisted_name"], request.POST.get("unlisted_value", "")
        listing.add(study, name, value, request.user)
        messages.success(request, f"Added {name} {value}. Its responses will follow in a moment.")
        return redirect(request.path)
    setup, unlisted = setup_of(study), context.unlisted_in(study)
    return design.edit(
        request,
        study,
        "product",
        SECTION,
        snippet=snippet(setup) if setup.panel_origins else "",
        example=_example_link(setup),
        unlisted=[(*pair, count, pair[1] != context.UNREADABLE) for pair, count in unlisted.most_common(MOST_UNLISTED)],
        more_unlisted=max(len(unlisted) - MOST_UNLISTED, 0),
    )


def snippet(setup: Setup) -> str:
    """Its placeholders are not well-formed values, so one that is left in cannot make everyone the same person."""
    data = {"study": setup.study.slug, "id": "{{ user id }}"}
    if setup.study.system_version and product.VERSION in context.names_of(setup):
        data[product.VERSION] = setup.study.system_version.name
    data |= {f"context-{name}": f"{{{{ {name} }}}}" for name in setup.context}
    if setup.brand and setup.brand.colour:
        data["colour"] = shades_of(setup.brand.colour).light
    attributes = "".join(f'\n  data-{name}="{escape(value)}"' for name, value in data.items())
    return f'<script async src="{settings.CLARIMETER_URL}{static("panel.js")}"{attributes}></script>'


def _example_link(setup: Setup) -> str:
    query = {recruitment.id_parameter(setup.recruitment): "user-1042"}
    if setup.study.system_version and product.VERSION in context.names_of(setup):
        query[product.VERSION] = setup.study.system_version.name
    return f"{setup.study.link}?{urlencode(query | {name: values[0] for name, values in setup.context.items()})}"
