import re

import pytest

from surveys.definitions.words import Words, built_in_languages, built_in_phrases

ENGLISH = built_in_phrases()


@pytest.mark.parametrize("language", sorted(built_in_languages() - {"en"}))
def test_a_language_has_only_known_phrases_with_the_same_blanks(language):
    for key, text in built_in_phrases(language).items():
        assert sorted(re.findall(r"\{\w+}|\|", text)) == sorted(re.findall(r"\{\w+}|\|", ENGLISH[key])), key


def test_german_has_every_phrase():
    assert list(built_in_phrases("de")) == list(ENGLISH)


def test_a_phrase_that_a_language_lacks_is_shown_in_english(monkeypatch):
    monkeypatch.delitem(built_in_phrases("de"), "finish")
    words = Words("de", {}, {})
    assert (words.phrase("finish"), words.phrase("continue")) == ("Finish", "Weiter")


def test_no_phrase_puts_one_before_a_plural():
    words = Words("en", {}, {})
    for key, text in ENGLISH.items():
        for name in set(re.findall(r"\{(\w+)} [a-z]+s\b", text)) - {"limit", "platform", "email", "address"}:
            assert not re.search(r"\b1 [a-z]+s\b", words.phrase(key, **{name: 1})), key
    assert words.phrase("too_soon", seconds=1).endswith("in one second.")
    assert words.phrase("too_soon", seconds=21).endswith("in 21 seconds.")


def test_a_researchers_plural_stands_in_for_a_singular_that_they_left_out():
    words = Words("it", {}, {ENGLISH["duration"]: "Minuti: {minutes}"})
    assert words.phrase("duration", minutes=1) == "Minuti: 1"
