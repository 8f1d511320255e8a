"""The Design tab's translations, one language at a time."""

from functools import partial
from hashlib import sha256
from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from surveys.admin.design import Block, Section, edit, show_design
from surveys.admin.editing import Folding
from surveys.admin.languages import code_of
from surveys.admin.pages import study_page
from surveys.admin.settings_form import ProseField
from surveys.definitions import translation, untranslated
from surveys.definitions.study import Flow
from surveys.definitions.words import built_in_phrases
from surveys.models import Study
from surveys.records import Definition, Language
from surveys.refusal import Refusal
from surveys.studies import lifecycle
from surveys.studies.setup import setup_of

TEMPLATE = "admin/design/translations.html"
MISSING = "Not translated yet."
OUTDATED = "Outdated: the original has changed. Participants do not see this until you edit or confirm it."


class _Choice(Definition):
    language: Language


def _as_shown(flow: Flow, language: str) -> dict[str, str]:
    """By the original: the translations that come with Clarimeter or with an instrument."""
    english, places = built_in_phrases(), translation.places(flow, language)
    phrases = {english[name]: text for name, text in built_in_phrases(language).items() if name in english}
    return phrases | {text: own or "" for _, text, own in places}


class TranslationForm(Folding, forms.Form):
    def __init__(self, language: str, study: Study, data: Any = None, files: Any = None) -> None:
        super().__init__(data)
        self.language, self.study = language, study
        flow = setup_of(study).flow
        table, outdated = flow.translations.get(language, {}), flow.outdated_translations.get(language, ())
        self.keys: dict[str, str] = {}
        missing, shown_in = untranslated.missing(flow, language), _as_shown(flow, language)
        for key, original in translation.texts(flow).items():
            # Named after its text, so that it still means the same if the study is edited meanwhile.
            name = "t" + sha256(key.encode()).hexdigest()[:16]
            lines = min(1 + len(original) // 90 + original.count("\n"), 12)
            self.keys[name] = key
            self.fields[name] = ProseField(
                label=original,
                required=False,
                initial=table.get(key, ""),
                widget=forms.Textarea(
                    {"rows": lines, "lang": language, "dir": "auto", "placeholder": shown_in.get(key, "")}
                ),
                help_text=MISSING if key in missing else "",
            )
            if key in outdated:
                self.fields[name].help_text = OUTDATED
                self.fields[f"{name}_checked"] = forms.BooleanField(label="It is still right as it is", required=False)
        # A scale's label may read the same as one of the pages' own phrases, and must not be hidden among them.
        own = {translation.key_of(place, text) for place, text, _ in translation.places(flow, language)}
        phrases = {name: key in missing for name, key in self.keys.items() if key not in own}
        self.folds = {
            "Buttons and messages that are not translated yet": [name for name, lacks in phrases.items() if lacks],
            "Buttons and messages": [name for name, lacks in phrases.items() if not lacks],
        }

    def apply(self, edit: lifecycle.Edit) -> list[str]:
        tables = edit.data.setdefault("translations", {})
        table = tables.get(self.language, {}) | {key: self.cleaned_data[name] for name, key in self.keys.items()}
        tables[self.language] = {key: text for key, text in table.items() if text}
        if not tables[self.language]:
            del tables[self.language]
        looked_at = {self.keys[name.removesuffix("_checked")] for name in self.changed_data}
        edit.confirmed[self.language] = list(looked_at)
        return [f"{len(looked_at)} of the texts in '{self.language}'"] if looked_at else []


@study_page("translations", "design/translations/")
def translations(request: HttpRequest, study: Study) -> HttpResponseBase:
    language = code_of(request.GET.get("language", ""))
    if request.POST.get("action") == "remove":
        _remove(study, language, request.user)
        return redirect(request.path)
    flow = setup_of(study).flow
    context: dict[str, Any] = {"flow": flow, "gaps": untranslated.gaps(flow)}
    try:
        _Choice.parse({"language": language})
    except Refusal:
        problem = language and "That language is not known by name. Give its code, such as de, fr or pt-br."
        return show_design(request, study, "translations", TEMPLATE, problem=problem, **context)
    block = Block(
        partial(TranslationForm, language),
        f"In “{language}”",
        "What you leave empty is shown as the grey text in its box, or else as written.",
    )
    section = Section("Translations", (block,), TEMPLATE)
    return edit(request, study, "translations", section, language=language, **context)


@transaction.atomic
def _remove(study: Study, language: str, actor: Any) -> None:
    change = lifecycle.begin_edit(study)
    if change.data.get("translations", {}).pop(language, None) is not None:
        lifecycle.revise(study, change, actor, f"Edited Translations: removed '{language}'.")
