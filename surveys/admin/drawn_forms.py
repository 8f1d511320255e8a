"""Forms as a page draws them: stamping each with what it shows, and putting typed values back into one.

This works on the finished HTML, so that it holds for every form, however its template was written.
"""

import re
import secrets
from collections.abc import Iterable, Iterator
from hashlib import sha256

from bs4 import BeautifulSoup, Tag
from django.http import QueryDict
from django.utils.html import format_html
from django.utils.text import capfirst
from pydantic import BaseModel, ValidationError

STAMP = "_stamp"
CSRF = "csrfmiddlewaretoken"
Values = dict[str, list[str]]

# Users' text is escaped, and forms cannot be nested. Parsing only the forms spares a long report.
_FORM = re.compile(r'<form\b[^>]*\bmethod="post".*?</form>', re.DOTALL)
_ROW_MARKS = ("_FORMS", "-position", "-row")


def _digest(values: Iterable[str]) -> str:
    texts = [text for value in values if (text := value.replace("\r\n", "\n").strip())]
    return sha256(repr(texts).encode()).hexdigest()[:12]


class Stamp(BaseModel):
    """A hidden record of what a form showed. It grants nothing: whoever alters theirs only loses its protection."""

    once: str
    """Differs each time that the form is drawn."""
    form: str
    """Tells the form from the others on its page."""
    shown: dict[str, str]
    """A digest of each input's value."""
    fixed: list[str]
    """The names of its buttons and hidden inputs."""

    @classmethod
    def of(cls, posted: QueryDict) -> "Stamp | None":
        try:
            return cls.model_validate_json(posted.get(STAMP, ""))
        except ValidationError:
            return None

    def differing(self, values: Values) -> Values:
        """The values that are not as the form showed them. A box that is no longer ticked has an empty list."""
        return {
            name: values.get(name, [])
            for name in {**self.shown, **values}
            if name not in (STAMP, CSRF, *self.fixed)
            and _digest(values.get(name, ())) != self.shown.get(name, _digest(()))
        }


class DrawnForm:
    def __init__(self, html: str) -> None:
        self.html = html
        [self.tag] = BeautifulSoup(html, "html.parser").find_all("form")
        self.inputs: dict[str, list[Tag]] = {}
        self.fixed: list[tuple[str, str]] = []
        for control in self.tag.find_all(["input", "select", "textarea", "button"], attrs={"name": True}):
            name, kind = str(control["name"]), control.get("type")
            if name == CSRF or "__prefix__" in name or kind == "file" or control.has_attr("disabled"):
                continue
            if control.name == "button" or (kind == "hidden" and not name.endswith(_ROW_MARKS)):
                # A form is still the same one when its version has changed.
                self.fixed.append((name, "" if control.has_attr("data-version") else str(control.get("value", ""))))
            else:
                self.inputs.setdefault(name, []).append(control)
        self.identity = _digest([str(self.tag.get("action", "")), repr(self.fixed)])
        self.values: Values = {
            name: [value for control in controls for value in _sent_by(control)]
            for name, controls in self.inputs.items()
        }

    def stamp(self) -> Stamp:
        shown = {name: _digest(values) for name, values in self.values.items()}
        fixed = sorted({name for name, _ in self.fixed})
        return Stamp(once=secrets.token_urlsafe(12), form=self.identity, shown=shown, fixed=fixed)

    def stamped(self, stamp: Stamp) -> str:
        field = format_html('<input type="hidden" name="{}" value="{}">', STAMP, stamp.model_dump_json())
        return f"{self.html.removesuffix('</form>')}{field}</form>"

    def refill(self, typed: Values, stamp: Stamp) -> Values:
        """Show the values that were typed into the form of `stamp`. Gives back those that have no place here."""
        # Rows go by number, so a value goes back only if its number still belongs to the same row.
        lists = tuple(name.removesuffix("TOTAL_FORMS") for name in self.inputs if name.endswith("TOTAL_FORMS"))
        changed = stamp.differing(self.values)
        same_rows = tuple(name.removesuffix("row") for name in self.inputs.keys() - changed if name.endswith("-row"))
        placed = {
            name
            for name in typed.keys() & self.inputs.keys()
            if not name.startswith(lists) or (name.startswith(same_rows) and not name.endswith(_ROW_MARKS))
        }
        for name in placed:
            for control in self.inputs[name]:
                _show(control, typed[name])
        self.tag["data-unsaved"] = ""
        self.html = str(self.tag)
        return {name: values for name, values in typed.items() if name not in placed}

    def in_words(self, name: str) -> tuple[str, str]:
        """An input's label, and the value that the form was drawn with."""
        if not (controls := self.inputs.get(name)):
            return _title(name), "nothing"
        control, values = controls[0], self.values[name]
        labels = self.tag.find_all("label", attrs={"for": str(control.get("id", name))})
        label = labels[0].get_text().strip(": ") if labels and len(controls) == 1 else control.get("aria-label")
        words = {option.get("value"): option.get_text() for option in control.find_all("option")} | {"on": "ticked"}
        return str(label or _title(name)), ", ".join(words.get(value, value) for value in values) or "nothing"


def _sent_by(control: Tag) -> Iterator[str]:
    if control.name == "select":
        options = control.find_all("option")
        chosen = [option for option in options if option.has_attr("selected")]
        for option in chosen or ([] if control.has_attr("multiple") else options[:1]):
            yield str(option.get("value", option.get_text()))
    elif control.name == "textarea":
        yield control.get_text()
    elif control.get("type") not in ("checkbox", "radio"):
        yield str(control.get("value", ""))
    elif control.has_attr("checked"):
        yield str(control.get("value", "on"))


def _show(control: Tag, values: list[str]) -> None:
    if control.name == "select":
        for option in control.find_all("option"):
            _switch(option, "selected", option.get("value", option.get_text()) in values)
    elif control.name == "textarea":
        control.string = "\n" + "".join(values)  # Browsers drop the first line break.
    elif control.get("type") in ("checkbox", "radio"):
        _switch(control, "checked", control.get("value", "on") in values)
    else:
        control["value"] = "".join(values)


def _switch(tag: Tag, attribute: str, on: bool) -> None:
    tag.attrs.pop(attribute, None)
    if on:
        tag[attribute] = ""


def _title(name: str) -> str:
    """For an input whose label is not at hand. Rows are counted from 1."""
    words = re.findall(r"\d+|[^\W\d_]+", name)
    return capfirst(" ".join(str(int(word[:6]) + 1) if word.isdecimal() else word for word in words))


def under_titles(typed: Values) -> list[tuple[str, str]]:
    """Typed values under titles, for a person to copy."""
    texts = ((name, "\n".join(values)) for name, values in typed.items() if not name.endswith(_ROW_MARKS))
    return [(_title(name), text) for name, text in texts if text.strip()]


class DrawnPage:
    def __init__(self, html: str) -> None:
        self.html = html
        self.forms = [DrawnForm(form) for form in _FORM.findall(html)]

    def find(self, identity: str) -> DrawnForm | None:
        return next((form for form in self.forms if form.identity == identity), None)

    def stamped(self, stamps: Iterable[Stamp]) -> str:
        """The page, with one of these stamps in each form."""
        pairs = zip(self.forms, stamps, strict=True)
        return _FORM.sub(lambda _: DrawnForm.stamped(*next(pairs)), self.html)
