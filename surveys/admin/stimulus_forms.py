"""The inputs of a stimulus, and its uploads."""

from base64 import b64encode
from functools import lru_cache
from io import BytesIO
from typing import Any

from django import forms
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.html import format_html

from surveys.admin.editing import EntryForm
from surveys.admin.settings_form import ProseField
from surveys.refusal import Refusal
from surveys.studies import uploads

_THUMBNAIL_SIZE = (240, 160)
_FILE_KINDS = {
    "image": ("image/png,image/jpeg,image/gif,image/webp", "PNG, JPEG, GIF or WebP"),
    "video": ("video/mp4", "MP4 with H.264"),
    "captions": (".vtt,.srt", "WebVTT or SRT"),
}


@lru_cache(maxsize=256)
def thumbnail(name: str) -> str:
    """A small copy of a stored or staged image, as an address that holds it. Empty if the file has gone."""
    from PIL import Image

    try:
        with default_storage.open(f"staged/{name}" if uploads.is_staged("image", name) else name) as file:
            (image := Image.open(file)).thumbnail(_THUMBNAIL_SIZE)
            image.convert("RGBA").save(small := BytesIO(), "WEBP")
    except OSError:
        return ""
    return f"data:image/webp;base64,{b64encode(small.getvalue()).decode()}"


class StimulusInput(forms.FileInput):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return files.get(name) or ("" if data.get(f"{name}_removed") else data.get(f"{name}_stored", ""))

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        chooser = super().render(name, None, attrs, renderer)
        kept = '<input type="hidden" name="{0}_stored" value="{1}"><div class="cm-spread"><strong>✓ Uploaded</strong>'
        removal = '<label><input type="checkbox" name="{0}_removed"> Remove</label></div>'
        if value and self.attrs["accept"].startswith("image") and (small := thumbnail(value)):
            chooser += format_html('<img class="cm-thumbnail" src="{}" alt="The uploaded image">', small)
        return chooser + format_html(kept + removal, name, value) if value else chooser


class StoredFileField(forms.Field):
    """Its value is a name in storage. An upload is staged at once, so it outlasts a fault elsewhere in the form."""

    stored = ""

    def bound_data(self, data: Any, initial: Any) -> str:
        return self.stored

    def has_changed(self, initial: Any, data: Any) -> bool:
        return isinstance(data, File) or data != str(initial or "")


class StimulusField(StoredFileField):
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


class SimpleStimulusForm(EntryForm):
    text = ProseField(
        label="What participants read",
        required=False,
        help_text="In Markdown: **bold**, *italic*, lists, tables and links.",
        widget=forms.Textarea({"rows": 5}),
    )
    image, video, captions = (StimulusField(kind) for kind in _FILE_KINDS)
    image_description = forms.CharField(
        max_length=1000, required=False, help_text="Needed with an image, for people who cannot see it."
    )
    link = forms.CharField(max_length=2000, required=False, help_text="To a page or to your live system.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: Any = self.fields
        for kind in _FILE_KINDS:
            fields[kind].stored = self.initial.get(kind, "")


class StimulusForm(SimpleStimulusForm):
    embed = forms.BooleanField(label="Show the linked page in a frame, instead of a new tab", required=False)
    track = forms.BooleanField(
        label="Add a token to the link, with which your system reports what participants do", required=False
    )
    search_interface = forms.ChoiceField(
        choices=[
            ("", "None"),
            ("plain", "Plain"),
            ("bars", "Query-term bars"),
            ("confidence", "Relevance and confidence"),
        ],
        required=False,
    )
    search_collection = forms.ChoiceField(required=False)
    minimum_seconds = forms.IntegerField(label="Minimum viewing time (seconds)", min_value=0, initial=0, required=False)
    minimum_views = forms.IntegerField(
        label="Minimum of results opened", min_value=0, initial=0, required=False, help_text="In the search task."
    )
    minimum_events = forms.IntegerField(
        label="Minimum of interactions",
        min_value=0,
        initial=0,
        required=False,
        help_text="In a tracked link or a search task.",
    )
    folds = {
        "Image or video": ("image", "video", "captions", "image_description"),
        "Link or live system": ("link", "embed", "track"),
        "Search task": ("search_interface", "search_collection"),
        "Minimum time and interaction": ("minimum_seconds", "minimum_views", "minimum_events"),
    }

    def offer_collections(self, known: list[str]) -> None:
        field: Any = self.fields["search_collection"]
        field.choices = [
            (name, name or "None") for name in dict.fromkeys(["", *known, self.initial.get("search_collection", "")])
        ]
