"""A study's texts and the pages' own phrases, in one language."""

from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from surveys.records import read_yaml

LONG_TEXTS = ("title", "consent", "terminology", "debrief")
"""A translation names these. It gives every other text by its wording."""

ONE = "_one"
"""Ends the key of the phrase that stands in for another when its number is 1."""

_FOLDER = Path(__file__).with_name("phrases")


@cache
def built_in_languages() -> frozenset[str]:
    return frozenset(path.stem for path in _FOLDER.glob("*.yaml"))


@cache
def built_in_phrases(language: str = "en") -> dict[str, str]:
    """Those that the language's file has. `de-at` is served by the file for `de`."""
    path = _FOLDER / f"{language.partition('-')[0]}.yaml"
    return read_yaml(path.read_bytes()) if path.is_file() else {}


class Words:
    """A study's texts in one language. Whatever has no translation, or an outdated one, is shown as written."""

    def __init__(
        self, language: str, long: Mapping[str, str], table: Mapping[str, str], outdated: Collection[str] = ()
    ) -> None:
        self.language, self._outdated = language, set(outdated)
        self._table = {key: text for key, text in table.items() if key not in self._outdated}
        self.long = {name: self._table.get(name) or self.say(text) for name, text in long.items()}
        own = built_in_phrases(language)
        self.phrases = {}
        for key, english in built_in_phrases().items():
            # A researcher who has translated only the plural would rather see that than another language.
            plural = built_in_phrases().get(key.removesuffix(ONE), english)
            self.phrases[key] = self._table.get(english) or own.get(key) or self._table.get(plural) or english

    def say(self, text: str, in_instrument: str | None = None) -> str:
        """A text in this language: by the study's translation, or else by the instrument's own."""
        if text in self._outdated:
            return text
        return (self._table.get(text) if text not in LONG_TEXTS else "") or in_instrument or text

    def phrase(self, key: str, **values: object) -> str:
        # Not str.format: a researcher's translation may hold any braces.
        text = self.phrases[key + ONE if 1 in values.values() and key + ONE in self.phrases else key]
        for name, value in values.items():
            text = text.replace(f"{{{name}}}", str(value))
        return text
