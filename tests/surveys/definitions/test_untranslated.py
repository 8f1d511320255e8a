import pytest

from surveys.definitions import untranslated
from surveys.definitions.study import Flow
from surveys.instruments import catalogue

XEQ = catalogue.builtin("xeq")
AGE = {"id": "age", "text": "Age?", "options": ["18-24", "Older"]}


def flow(instrument=XEQ, **more):
    return Flow.parse({"title": "Loans", "consent": "Agree?", "questionnaires": [{"instrument": instrument}], **more})


def test_what_is_missing_is_counted_by_part():
    table = {"title": "Kredite", "Age?": "Alter?", **{item.text: "Aussage" for item in XEQ.items[1:]}}
    found = untranslated.missing(flow(screening=[AGE], translations={"de": table}), "de")
    assert set(found) - {XEQ.instructions} == {"consent", "Older", XEQ.items[0].text, *XEQ.scale.values()}
    [gap] = untranslated.gaps(flow(screening=[AGE], translations={"de": table}))
    assert gap.language == "de"
    assert all(part in gap.parts for part in ("the consent text", "1 option", "5 answer labels", "1 statement"))


def test_an_instruments_own_translation_counts_and_an_outdated_one_does_not():
    instrument = XEQ.to_data() | {"translations": {"de": {"items": {"xeq_1": "Eins"}}}}
    study = flow(instrument, translations={"de": {"consent": "Ja?"}}, outdated_translations={"de": ["consent"]})
    found = untranslated.missing(study, "de")
    assert ("consent" in found, XEQ.items[0].text in found, XEQ.items[1].text in found) == (True, False, True)


@pytest.mark.parametrize(
    ("language", "lacks"), [("en", set()), ("en-gb", set()), ("de", {"item"}), ("sw", {"item", "button"})]
)
def test_the_studys_own_language_lacks_what_comes_in_english(language, lacks):
    found = untranslated.missing(flow(language=language), language)
    texts = {"item": XEQ.items[0].text, "button": "Continue", "own": "consent"}
    assert {name for name, text in texts.items() if text in found} == lacks
