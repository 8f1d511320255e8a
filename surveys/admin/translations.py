"""The Design tab's translations, one language at a time."""

from functools import partial
from hashlib import sha256
from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from surveys.admin.design import SECTIONS, Block, Section, edit
from surveys.admin.editing import Folding
from surveys.admin.pages import show, study_page
from surveys.admin.settings_form import ProseField
from surveys.fieldwork import translation
from surveys.models import Study
from surveys.records import Definition, Language
from surveys.refusal import Refusal
from surveys.studies import lifecycle
from surveys.studies.setup import setup_of

TEMPLATE = "admin/design/translations.html"


class _Choice(Definition):
    language: Language


class TranslationForm(Folding, forms.Form):
    def __init__(self, language: str, study: Study, data: Any = None, files: Any = None) -> None:
        super().__init__(data)
        self.language, self.study = language, study
        self.table = study.translations.get(language, {})
        self.keys: dict[str, str] = {}
        phrases = set(translation.built_in_phrases().values())
        for key, original in translation.texts(setup_of(study).flow).items():
            # Named after its text, so that it still means the same if the study is edited meanwhile.
            name = "t" + sha256(key.encode()).hexdigest()[:16]
            lines = min(1 + len(original) // 90 + original.count("\n"), 12)
            self.keys[name] = key
            self.fields[name] = ProseField(
                label=original,
                required=False,
                initial=self.table.get(key, ""),
                widget=forms.Textarea({"rows": lines, "lang": language, "dir": "auto"}),
            )
        self.folds = {"Buttons and messages": [name for name, key in self.keys.items() if key in phrases]}

    def store(self) -> list[str]:
        if not self.has_changed():
            return []
        table = self.table | {key: self.cleaned_data[name] for name, key in self.keys.items()}
        row = Study.objects.filter(pk=self.study.pk)
        # Read again under the lock, since another language may just have been saved.
        tables = row.get().translations | {self.language: {key: text for key, text in table.items() if text}}
        row.update(translations={language: table for language, table in tables.items() if table})
        return [f"{len(self.changed_data)} of the texts in '{self.language}'"]


@study_page("translations", "design/translations/edit/")
def translations(request: HttpRequest, study: Study) -> HttpResponseBase:
    language = request.GET.get("language", "").strip().lower().replace("_", "-")
    if request.POST.get("action") == "remove":
        _remove(study, language, request.user)
        return redirect(request.path)
    try:
        _Choice.parse({"language": language})
    except Refusal:
        problem = language and "Give the language's code, such as de, fr or pt-br."
        return show(request, study, TEMPLATE, sections=SECTIONS, here="translations", problem=problem)
    block = Block(partial(TranslationForm, language), f"In “{language}”", "What you leave empty is shown as written.")
    return edit(request, study, "translations", Section("Translations", (block,), TEMPLATE), language=language)


@transaction.atomic
def _remove(study: Study, language: str, actor: Any) -> None:
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
    if study.translations.pop(language, None) is not None:
        study.save(update_fields=["translations"])
        lifecycle.revise(study, actor, f"Edited Translations: removed '{language}'.")
