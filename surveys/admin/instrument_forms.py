"""Writing an instrument, by form or as YAML."""

import re
from itertools import count
from typing import Any

from django import forms
from django.utils.text import slugify

from surveys.admin.editing import Entries, Folding
from surveys.admin.settings_form import LinesField, ProseField
from surveys.instruments.schema import MAX_ITEMS, Instrument
from surveys.records import MAX_BYTES, first_repeat
from surveys.refusal import Refusal
from surveys.studies import library

USUAL_SCALE = {1: "Strongly disagree", 2: "Disagree", 3: "Neutral", 4: "Agree", 5: "Strongly agree"}


class AboutForm(Folding, forms.Form):
    name = forms.CharField(max_length=100, help_text="Short. Study files and data columns use it.")
    title = forms.CharField(max_length=1000, required=False, help_text="Its full name. Optional.")
    instructions = ProseField(required=False, help_text="Shown above the items.", widget=forms.Textarea({"rows": 2}))
    scale = LinesField(
        label="Response scale",
        help_text="One point a line, as “1 = Never”. Whole numbers in between are points too, without a label.",
        widget=forms.Textarea({"rows": 5}),
    )
    citation = forms.CharField(max_length=1000, required=False)
    licence = forms.CharField(max_length=1000, required=False)
    note = forms.CharField(max_length=1000, required=False, help_text="What to know before choosing it.")
    no_response = forms.BooleanField(label="Offer “No response” beside each item", required=False)
    differential = forms.BooleanField(
        label="Semantic differential: write each item as two opposites, such as “confusing / clear”", required=False
    )
    subscales = forms.BooleanField(label="No total: score each factor alone, as a subscale", required=False)
    folds = {
        "Subscales, differentials and “No response”": ("subscales", "differential", "no_response"),
        "Citation, licence and note": ("citation", "licence", "note"),
    }

    def __init__(self, current: dict[str, Any], data: Any) -> None:
        points = sorted((int(point), label) for point, label in current.get("scale", USUAL_SCALE).items())
        own = {"scale": [f"{point} = {label}" for point, label in points]}
        super().__init__(data, initial=current | own | {"subscales": not current.get("scoring", {}).get("total", True)})

    def clean_scale(self) -> dict[int, str]:
        lines = self.cleaned_data["scale"]
        found = [re.fullmatch(r"(-?\d{1,4})\s*(?:[=:]\s*(.*))?", line) for line in lines]
        numbered = [(int(match[1]), match[2] or "") for match in found if match]
        if not numbered and not any(line[0].isdigit() for line in lines):
            return dict(enumerate(lines, 1))
        if len(numbered) < len(lines):
            raise forms.ValidationError("Start every line with a whole number and =, as in “1 = Never”.")
        if repeated := first_repeat([str(point) for point, _ in numbered]):
            raise forms.ValidationError(f"The point {repeated} is given twice.")
        return dict(numbered)


class ItemForm(Folding, forms.Form):
    text = forms.CharField(label="Statement", max_length=1000)
    id = forms.CharField(
        label="Column name", max_length=100, required=False, widget=forms.TextInput({"placeholder": "Automatic"})
    )
    factor = forms.CharField(label="Factor (optional)", max_length=100, required=False)
    reverse = forms.BooleanField(label="Reversed: agreeing means less of what is measured", required=False)


class Items(Entries):
    form, noun = ItemForm, "item"
    ordered, max_num = True, MAX_ITEMS


class NewItemsForm(Folding, forms.Form):
    statements = LinesField(
        label="New items",
        required=False,
        help_text="One statement a line. For an item with a factor, or a reversed one, use “Add item”.",
        widget=forms.Textarea({"rows": 6}),
    )


def assemble(
    current: dict[str, Any], about: AboutForm, items: Items, statements: list[str], used: set[str]
) -> Instrument:
    """What the forms do not show, such as weights and translations, is carried over from `current`.

    An id that is `used`, by any version of any instrument, is not given out again: two statements' answers would
    share a column.
    """
    written = [form.initial | {name: form.cleaned_data[name] for name in ItemForm.base_fields} for form in items.kept]
    written += [{"id": "", "text": text} for text in statements]
    if not written:
        raise Refusal("An instrument needs at least one item.")
    taken, name = {key.casefold() for key in used | {item["id"] for item in written}}, about.cleaned_data["name"]
    stem = (slugify(name) or slugify(name, allow_unicode=True)).replace("-", "_")[:80] or "item"
    free = (key for n in count(1) if (key := f"{stem}_{n}").casefold() not in taken)
    written = [item | {"id": item["id"] or next(free)} for item in written]
    weighted = current.get("scoring", {}).get("factor_weights", ())
    changes = about.cleaned_data | {"items": library.spelled_alike(written, weighted)}
    changes["scoring"] = current.get("scoring", {}) | {"total": not changes.pop("subscales")}
    ends = min(about.cleaned_data["scale"]), max(about.cleaned_data["scale"])
    for item in changes["items"] if changes["differential"] else ():
        if len(poles := item["text"].split(" / ")) == 2:
            item["scale"] = dict(zip(ends, poles, strict=True))
    if not current:
        return Instrument.parse(changes)
    return library.edited(Instrument.parse(current), changes | {"wider": current.get("wider")})


class YamlForm(forms.Form):
    text = ProseField(label="Definition", required=False, widget=forms.Textarea({"rows": 22, "class": "cm-code"}))
    file = forms.FileField(label="Or upload a file", required=False, widget=forms.FileInput({"accept": ".yaml,.yml"}))

    def definition(self) -> Instrument:
        upload = self.cleaned_data["file"]
        return Instrument.from_yaml(upload.read(MAX_BYTES + 1) if upload else self.cleaned_data["text"])
