"""Forms for conditions, their stimuli, and stakeholder groups."""

from functools import cached_property
from typing import Any

from django import forms
from django.core.files import File
from django.core.validators import MinValueValidator
from django.utils.html import format_html

from surveys.admin.editing import Folds, RecordForm, Rows
from surveys.definitions import study as schema
from surveys.models import Condition, StakeholderGroup, SystemVersion
from surveys.refusal import Refusal
from surveys.stimuli import collections
from surveys.studies import uploads

_FILE_KINDS = {
    "image": ("image/png,image/jpeg,image/gif,image/webp", "PNG, JPEG, GIF or WebP"),
    "video": ("video/mp4", "MP4 with H.264"),
    "captions": (".vtt,.srt", "WebVTT or SRT"),
}


class StimulusInput(forms.FileInput):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return files.get(name) or ("" if data.get(f"{name}_removed") else data.get(f"{name}_stored", ""))

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        chooser = super().render(name, None, attrs, renderer)
        kept = '<input type="hidden" name="{0}_stored" value="{1}"><div class="cm-spread"><strong>✓ Uploaded</strong>'
        removal = '<label><input type="checkbox" name="{0}_removed"> Remove</label></div>'
        return chooser + format_html(kept + removal, name, value) if value else chooser


class StimulusField(forms.Field):
    """Its value is a name in storage. An upload is staged at once, so it outlasts a fault elsewhere in the form."""

    stored = ""

    def __init__(self, kind: str) -> None:
        accepted, formats = _FILE_KINDS[kind]
        about = f"{formats}, up to {uploads.MAX_MEGABYTES[kind]} MB."
        super().__init__(
            required=False, label=kind.title(), help_text=about, widget=StimulusInput({"accept": accepted})
        )
        self.kind = kind

    def clean(self, value: Any) -> str:
        if isinstance(value, File):
            try:
                value = uploads.stage(self.kind, value)
            except Refusal as refusal:
                raise forms.ValidationError(str(refusal)) from None
        elif value not in ("", self.stored) and not uploads.is_staged(self.kind, value):
            raise forms.ValidationError("This file is no longer here. Upload it again.")
        self.stored = value
        return value

    def bound_data(self, data: Any, initial: Any) -> str:
        return self.stored

    def has_changed(self, initial: Any, data: Any) -> bool:
        return isinstance(data, File) or data != str(initial or "")


class SimpleConditionForm(RecordForm):
    image, video, captions = (StimulusField(kind) for kind in ("image", "video", "captions"))
    folds: Folds = {"Image, video or link": ("image", "video", "captions", "image_description", "link")}

    class Meta(RecordForm.Meta):
        model = Condition
        fields = ["name", "polarity", "domain", "text", "image", "image_description", "video", "captions", "link"]
        widgets = {"text": forms.Textarea({"rows": 5})}
        labels = {
            "text": "What participants read",
            "embed": "Show the linked page in a frame, instead of a new tab",
            "track": "Add a token to the link, with which your system reports what participants do",
            "group": "Only for the group",
            "offered": "Give this condition to new participants",
            "minimum_seconds": "Minimum viewing time (seconds)",
            "minimum_events": "Minimum of interactions",
        }
        help_texts = {
            "name": "Participants never see it.",
            "polarity": "Is this meant as the good or the poor experience?",
            "domain": "Such as Loans. Optional.",
            "text": "In Markdown: **bold**, *italic*, lists, tables and links.",
            "image_description": "Needed with an image, for people who cannot see it.",
            "link": "To a page or to your live system.",
            "system_version": "If it differs from the study's.",
            "minimum_events": "In a tracked link or a search task.",
        }

    def prepare(self) -> None:
        fields: Any = self.fields
        fields["polarity"].choices = [("", "None"), *fields["polarity"].choices[1:]]
        for kind in _FILE_KINDS:
            fields[kind].stored = getattr(self.instance, kind).name or ""

    def clean(self) -> None:
        stimulus = {name: value for name, value in self.cleaned_data.items() if name in schema.Stimulus.model_fields}
        about = {name: self.cleaned_data.get(name) for name in ("name", "polarity", "domain")}
        self.definition = self.check(schema.Condition, about | {"stimulus": stimulus})


class ConditionForm(SimpleConditionForm):
    search_collection = forms.ChoiceField(required=False)
    folds = {
        "Image or video": ("image", "video", "captions", "image_description"),
        "Link or live system": ("link", "embed", "track"),
        "Search task": ("search_interface", "search_collection"),
        "Who gets it, system version and minimum time": (
            "offered",
            "group",
            "system_version",
            "minimum_seconds",
            "minimum_events",
        ),
    }

    class Meta(SimpleConditionForm.Meta):
        fields = [
            *SimpleConditionForm.Meta.fields,
            *("embed", "track", "search_interface", "search_collection"),
            *("offered", "group", "system_version", "minimum_seconds", "minimum_events"),
        ]

    def __init__(self, groups: Any, versions: Any, searchable: list[str], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.offer("group", groups, "Everyone")
        self.offer("system_version", versions, "The study's")
        names = dict.fromkeys(["", *searchable, self.instance.search_collection])
        fields: Any = self.fields
        fields["search_collection"].choices = [(name, name or "None") for name in names]
        fields["search_interface"].choices = [("", "None"), *fields["search_interface"].choices[1:]]


def versions_of(team_id: int) -> Any:
    return SystemVersion.objects.filter(system__team_id=team_id).select_related("system")


class _AllocatedRows(Rows):
    """Rows that responses point at, by the field `answered_as`."""

    answered_as: str
    max_num = 50

    def remove(self, form: Any) -> str:
        if self.study.responses.filter(**{self.answered_as: form.instance}).exists():
            raise Refusal(
                f"The {self.noun} '{form.heading}' has responses (pilots count too), so it cannot be removed. "
                "Untick its box for new participants instead."
            )
        return super().remove(form)


class Conditions(_AllocatedRows):
    form, noun, related, answered_as = ConditionForm, "condition", "conditions", "condition"

    @cached_property
    def shared(self) -> dict[str, Any]:
        team = self.study.team
        return {
            "groups": self.study.groups.all(),
            "versions": versions_of(team.pk),
            "searchable": collections.names(team),
        }


class GroupForm(RecordForm):
    class Meta(RecordForm.Meta):
        model = StakeholderGroup
        fields = ["name", "description", "offered"]
        labels = {"offered": "Offer this group to new participants"}
        help_texts = {"description": "Helps participants to recognise themselves. Optional."}


class Groups(_AllocatedRows):
    form, noun, related, answered_as = GroupForm, "group", "groups", "group"


class _ShareForm(RecordForm):
    def prepare(self) -> None:
        for name in self._meta.fields or ():
            self.fields[name].validators += [MinValueValidator(1)]
            self.fields[name].widget.attrs["min"] = 1
        self.fields["cap"].widget.attrs["placeholder"] = "No limit"


class ConditionShareForm(_ShareForm):
    class Meta(RecordForm.Meta):
        model = Condition
        fields = ["cap", "weight"]


class GroupShareForm(_ShareForm):
    class Meta(RecordForm.Meta):
        model = StakeholderGroup
        fields = ["cap"]


class _Shares(Rows):
    """Rows that are added and removed elsewhere."""

    can_delete = False

    @property
    def kept(self) -> list[Any]:
        return [form for form in self.forms if form.instance.pk]


class ConditionShares(_Shares):
    form, noun, related = ConditionShareForm, "condition", "conditions"


class GroupShares(_Shares):
    form, noun, related = GroupShareForm, "group", "groups"
