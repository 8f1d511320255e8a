"""What a study has to translate, and which translations an edit leaves out of date."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from surveys.definitions.study import Flow
from surveys.definitions.words import LONG_TEXTS, built_in_phrases
from surveys.instruments.schema import Instrument, Translation

Place = tuple[object, ...]


def language_in(offered: list[str], wish: str) -> str:
    """The language that a link asks for, or else the first: `de-AT` is served by `de`."""
    wish = wish.strip().lower().replace("_", "-")
    return next((code for code in (wish, wish.partition("-")[0]) if code in offered), offered[0])


def texts(flow: Flow) -> dict[str, str]:
    """Everything that can be translated, by its key in `translations`: the study's own texts, then the phrases."""
    own = {key_of(place, text): text for place, text, _ in places(flow, "")}
    searches = any(stimulus.search_interface for stimulus in flow.stimuli)
    unused = ("search_",) * (not searches) + ("trial_",) * (not flow.trials)
    phrases = [text for key, text in built_in_phrases().items() if not key.startswith(unused)]
    return own | {text: text for text in phrases if text not in LONG_TEXTS}


def carried_over(before: Flow, after: Flow, confirmed: Mapping[str, Collection[str]]) -> dict[str, Any]:
    """The `translations` and `outdated_translations` of `after`, given the study as it was.

    A translation is outdated once its original changes and it does not, until it is changed or `confirmed`.
    """
    tables, marks = {}, {}
    still_used = set(texts(after).values())
    for language, table in after.translations.items():
        tables[language], outdated = dict(table), set(after.outdated_translations.get(language, ()))
        was, now = _translated(before, language), _translated(after, language)
        for place, (original, translation) in now.items():
            old_original, old_translation = was.get(place, (original, ""))
            key = key_of(place, original)
            # A text that has only moved to another place keeps its own translation.
            reworded = original != old_original and (place[0] in LONG_TEXTS or old_original not in still_used)
            removed = place[0] in LONG_TEXTS and not translation
            if reworded and old_translation and translation in ("", old_translation) and not removed:
                tables[language][key] = old_translation
                outdated.add(key)
        earlier = before.translations.get(language, {})
        for key in set(before.outdated_translations.get(language, ())) & earlier.keys() - set(
            confirmed.get(language, ())
        ):
            if table.get(key, None if key in LONG_TEXTS else earlier[key]) == earlier[key]:
                tables[language][key] = earlier[key]
                outdated.add(key)
            else:
                outdated.discard(key)
        current = {key_of(place, original) for place, (original, _) in now.items()} & tables[language].keys()
        if outdated := outdated & current - set(confirmed.get(language, ())):
            marks[language] = sorted(outdated)
    return {"translations": tables, "outdated_translations": marks}


def key_of(place: Place, text: str) -> str:
    return str(place[0]) if place[0] in LONG_TEXTS else text


def _translated(flow: Flow, language: str) -> dict[Place, tuple[str, str]]:
    table = flow.translations.get(language, {})
    return {
        place: (text, table.get(key_of(place, text)) or table.get(text) or own or "")
        for place, text, own in places(flow, language)
    }


def places(flow: Flow, language: str) -> Iterator[tuple[Place, str, str | None]]:
    """Each text, where it stands, and the translation that its instrument brings."""
    for name in LONG_TEXTS:
        if text := getattr(flow, name):
            yield (name,), text, None
    yield from (
        (place, text, own) for place, text, own in _short_texts(flow, language) if text and text not in LONG_TEXTS
    )


def _short_texts(flow: Flow, language: str) -> Iterator[tuple[Place, str, str | None]]:
    for number, group in enumerate(flow.groups):
        yield ("group", number), group.name, None
        yield ("group description", number), group.description, None
    for number, stimulus in enumerate(flow.stimuli):
        yield ("stimulus", number), stimulus.text, None
        yield ("image", number), stimulus.image_description, None
    for number, step in enumerate(flow.trials.values()):
        yield ("decision", number), step.question, None
    for question in flow.questions:
        yield ("text", question.id), question.text, None
        yield from ((("option", question.id, number), option, None) for number, option in enumerate(question.options))
    for leaf, page in flow.asks.items():
        yield ("heading", leaf.name), page.title, None
        yield from ((("text", check.id), check.text, None) for check in page.checks)
        if page.instrument:
            yield from _instrument_texts(page.instrument, page.instrument.translations.get(language, Translation()))


def _instrument_texts(instrument: Instrument, own: Translation) -> Iterator[tuple[Place, str, str | None]]:
    yield ("instructions", instrument.name), instrument.instructions, own.instructions
    for point, label in sorted(instrument.scale.items()):
        yield ("point", instrument.name, point), label, own.scale.get(point)
    for item in instrument.items:
        yield ("label", item.id), item.label or "", own.item_labels.get(item.id)
        yield ("text", item.id), item.text, own.items.get(item.id)
        for point, label in sorted(item.scale.items()):
            yield ("item point", item.id, point), label, own.item_scales.get(item.id, {}).get(point)
