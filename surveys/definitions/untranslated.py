"""What people who choose a language would still read in another one."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from surveys.definitions import translation
from surveys.definitions.study import Flow
from surveys.definitions.words import ONE, built_in_phrases
from surveys.instruments import catalogue
from surveys.sentences import counted, listed

_PARTS = {
    "title": "the title",
    "consent": "the consent text",
    "terminology": "the terminology",
    "debrief": "the debrief",
    "point": "answer label",
    "item point": "answer label",
    "text": "statement or question",
    "option": "option",
    "stimulus": "stimulus text",
    "instructions": "instruction",
    "phrase": "button or message",
}
_PLURALS = {"statement or question": "statements or questions", "button or message": "buttons and messages"}


class Gap(NamedTuple):
    language: str
    parts: str
    """Such as "the consent text and 5 answer labels"."""


def missing(flow: Flow, language: str) -> dict[str, str]:
    """By its key in `translations`, each text that has no current translation, and what part of the study it is.

    The built-in instruments and the pages' own phrases are written in English, whatever the study's language.
    """
    outdated, base = flow.outdated_translations.get(language, ()), language.partition("-")[0]
    table = {key: text for key, text in flow.translations.get(language, {}).items() if key not in outdated}
    found = {}
    for place, text, own in translation.places(flow, language):
        key = translation.key_of(place, text)
        written_in = "en" if text in _built_in_texts() else flow.language.partition("-")[0]
        is_translated = table.get(key) or table.get(text) or (own and key not in outdated)
        if written_in != base and not is_translated and any(map(str.isalpha, text)):
            found[key] = _PARTS.get(str(place[0]), "other text")
    english, shown = built_in_phrases(), translation.texts(flow)
    for name, text in english.items():
        is_translated = name in built_in_phrases(language) or table.get(text)
        if text in shown and not is_translated and not table.get(english.get(name.removesuffix(ONE), text)):
            found.setdefault(text, _PARTS["phrase"])
    return found


def gaps(flow: Flow) -> list[Gap]:
    """For each of the study's languages that lacks something, its own included."""
    counts = {code: Counter(missing(flow, code).values()) for code in flow.languages}
    return [
        Gap(code, listed([_counted(*each) for each in parts.items()], most=20))
        for code, parts in counts.items()
        if parts
    ]


def _counted(part: str, count: int) -> str:
    return part if part.startswith("the ") else counted(count, part, _PLURALS.get(part, ""))


@cache
def _built_in_texts() -> frozenset[str]:
    flows = (
        Flow.parse({"title": "-", "questionnaires": [{"instrument": catalogue.builtin(name)}]})
        for name in catalogue.names()
    )
    return frozenset(text for flow in flows for _, text, _ in translation.places(flow, ""))
