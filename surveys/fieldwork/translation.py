"""A study's texts and the pages' own phrases, in a participant's language."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from surveys.definitions.study import Flow
from surveys.records import read_yaml

LONG_TEXTS = ("title", "consent", "terminology", "debrief")
_FOLDER = Path(__file__).with_name("phrases")


@cache
def built_in_phrases(language: str = "en") -> dict[str, str]:
    """English stands in for a language without a file."""
    path = _FOLDER / f"{language.partition('-')[0]}.yaml"
    return read_yaml(path.read_bytes()) if path.is_file() else built_in_phrases()


def languages(flow: Flow) -> list[str]:
    return list(dict.fromkeys([flow.language, *flow.translations]))


def language_in(flow: Flow, wish: str) -> str:
    """The language that a link asks for, if the study has it: `de-AT` is served by `de`."""
    wish, offered = wish.strip().lower().replace("_", "-"), languages(flow)
    return next((code for code in (wish, wish.partition("-")[0]) if code in offered), flow.language)


class Words:
    """Whatever has no translation is shown as written."""

    def __init__(self, flow: Flow, language: str) -> None:
        self.language = language
        self._table = flow.translations.get(language, {})
        self.long = {name: self._table.get(name) or self.say(getattr(flow, name)) for name in LONG_TEXTS}
        own = built_in_phrases(language)
        self.phrases = {key: self._table.get(text) or own[key] for key, text in built_in_phrases().items()}

    def say(self, text: str) -> str:
        return (self._table.get(text) if text not in LONG_TEXTS else "") or text

    def phrase(self, key: str, **values: object) -> str:
        # Not str.format: a researcher's translation may hold any braces.
        text = self.phrases[key]
        for name, value in values.items():
            text = text.replace(f"{{{name}}}", str(value))
        return text


def texts(flow: Flow) -> dict[str, str]:
    """Everything that can be translated, by its key in `translations`: the study's own texts, then the phrases."""
    own = {name: getattr(flow, name) for name in LONG_TEXTS}
    searches = any(condition.stimulus.search_interface for condition in flow.conditions)
    phrases = [text for key, text in built_in_phrases().items() if searches or not key.startswith("search_")]
    rest = {text: text for text in (*_short_texts(flow), *phrases) if text not in LONG_TEXTS}
    return {key: text for key, text in (own | rest).items() if text}


def _short_texts(flow: Flow) -> Iterator[str]:
    for group in flow.groups:
        yield from (group.name, group.description)
    for condition in flow.conditions:
        yield from (condition.stimulus.text, condition.stimulus.image_description)
    for question in flow.questions:
        yield from (question.text, *question.options)
    for page in flow.questionnaires:
        yield from (page.title, *(check.text for check in page.checks))
        if page.instrument:
            yield from (page.instrument.instructions, *page.instrument.scale.values())
            for item in page.instrument.items:
                yield from (item.label or "", item.text, *item.scale.values())
