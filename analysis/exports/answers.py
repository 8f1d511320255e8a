"""The columns for what people answered, in any revision, and the scores that follow from it."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from analysis.exports.variables import SEPARATOR, Variable
from surveys.definitions.questions import Check, Question
from surveys.definitions.study import REVIEW_PARTS, Questionnaire
from surveys.importing.labels import RELEVANCE
from surveys.instruments.schema import Instrument, Item
from surveys.instruments.scoring import Formula, formulas
from surveys.models import Revision

SCORE_DECIMALS = 12
"""Enough to lose only floating-point noise, which would otherwise show a 3 as 3.0000000000000004."""


def items(revisions: list[Revision]) -> list[Variable]:
    """`revisions` run from the newest, whose wording labels the column."""
    found: dict[str, Variable] = {}
    for page in (page for revision in revisions for page in revision.flow.questionnaires):
        for variable in _page_items(page):
            found.setdefault(variable.name, variable)
    return list(found.values())


def _page_items(page: Questionnaire) -> Iterator[Variable]:
    if not (instrument := page.instrument):
        return
    for item in instrument.items:
        yield from _review(item) if page.review else [_item(instrument, item)]


def _item(instrument: Instrument, item: Item) -> Variable:
    facts = [
        f"{instrument.display_name}, {instrument.lowest} to {instrument.highest}",
        f"dimension {item.factor}" if item.factor else "",
        "reversed for scoring, but given here as answered" if item.reverse else "",
    ]
    label = f"{item.label}: {item.text}" if item.label else item.text
    points = {point: text for point, text in sorted((item.scale or instrument.scale).items()) if text}
    return Variable(item.id, label, _number(item.id), "integer", points, note="; ".join(filter(None, facts)) + ".")


def _review(item: Item) -> list[Variable]:
    relevance, clarity, suggestion = (f"{item.id}_{part}" for part in REVIEW_PARTS)
    return [
        Variable(relevance, f"Relevance: {item.text}", _number(relevance), "integer", RELEVANCE),
        Variable(clarity, f"Clarity: {item.text}", _number(clarity), "integer", note="From 1 to 5; higher is clearer."),
        Variable(suggestion, f"Suggestion: {item.text}", _text(suggestion), publishable=False),
    ]


def own_score(instrument: Instrument) -> Variable:
    return _score(instrument.score_column, f"{instrument.display_name}: score", formulas(instrument).person)


def part_scores(instrument: Instrument, weights: Mapping[str, float]) -> Iterator[Variable]:
    stem, title = instrument.score_column.removesuffix("_score"), instrument.display_name
    found = formulas(instrument, weights)
    for name, formula in found.factors.items():
        word = re.sub(r"\W+", "_", name.lower()).strip("_")
        yield _score(f"{stem}_{word}_score", f"{title}: {name}", formula)
    if instrument.scoring.method == "factor_mean":
        label = f"{title}: weighted mean of the dimensions, whose mean over people is the system score"
        yield _score(f"{stem}_system_score", label, found.system)
        yield _score(f"{stem}_total", f"{title}: sum of the answers", _total(instrument))


def _total(instrument: Instrument) -> Formula:
    signs = {item.id: -1.0 if item.reverse else 1.0 for item in instrument.items}
    offset = sum(instrument.keyed(item, 0) for item in instrument.items)
    return Formula(signs, offset, instrument.lowest * len(signs), instrument.highest * len(signs))


def _score(name: str, label: str, formula: Formula) -> Variable:
    def read(row: Any) -> float | None:
        try:
            return plain(round(formula.apply(row.answers), SCORE_DECIMALS))
        except KeyError:
            return None

    better = "lower" if formula.lower_is_better else "higher"
    note = f"From {formula.low:g} to {formula.high:g}; {better} is better. Empty unless all its items were answered."
    return Variable(name, label, read, "number", note=note)


def questions(revisions: list[Revision]) -> Iterator[Variable]:
    """The researcher's own questions, then the attention checks."""
    forms: dict[str, dict[Any, Question]] = {}
    checks: dict[str, Variable] = {}
    for revision in revisions:
        for question in revision.flow.questions:
            forms.setdefault(question.id, {})[revision.pk] = question
        for page in revision.flow.questionnaires:
            for check in page.checks:
                checks.setdefault(check.id, _check(check, page))
    for by_revision in forms.values():
        yield from _question(by_revision)
    yield from checks.values()


def _question(forms: dict[Any, Question]) -> Iterator[Variable]:
    """`forms` holds the question as each revision asked it. An id keeps its kind once answered, but not before."""
    newest = next(iter(forms.values()))
    key, kinds = newest.id, {form.kind for form in forms.values()}
    options = tuple(dict.fromkeys(option for form in forms.values() for option in form.options))
    if kinds == {"number"}:
        yield Variable(key, newest.text, _number(key), "number", publishable=False)
    elif kinds == {"single"}:
        yield Variable(key, newest.text, _text(key), options=options)
    elif kinds == {"multiple"}:
        yield Variable(key, newest.text, _text(key), note="The options ticked. Each also has a column of its own.")
        for number, option in enumerate(options, 1):
            offered = {revision for revision, form in forms.items() if option in form.options}
            label, points = f"{newest.text} [{option}]", {0: "Not ticked", 1: "Ticked"}
            yield Variable(f"{key}_option_{number}", label, _ticked(key, option, offered), "integer", points)
    else:
        yield Variable(key, newest.text, _text(key), publishable=kinds <= {"single", "multiple"})


def _check(check: Check, page: Questionnaire) -> Variable:
    if check.answer is None or not page.instrument:
        note = "An attention check, from 1 (strong disagreement) to 4 (strong agreement). 1 and 2 pass."
        return Variable(check.id, check.text, _number(check.id), "integer", note=note)
    points = {point: text for point, text in sorted(page.instrument.scale.items()) if text}
    note = f"An attention check. {check.answer} passes."
    return Variable(check.id, check.text, _number(check.id), "integer", points, note=note)


def plain(number: float | None) -> float | None:
    """A whole number without its decimal point."""
    return int(number) if isinstance(number, float) and number.is_integer() and abs(number) < 1e15 else number


def _number(key: str) -> Callable[[Any], float | None]:
    def read(row: Any) -> float | None:
        answer = row.answers.get(key)
        if type(answer) is int:
            return answer
        return plain(answer) if isinstance(answer, float) else None

    return read


def _text(key: str) -> Callable[[Any], str | None]:
    def read(row: Any) -> str | None:
        answer = row.answers.get(key)
        if isinstance(answer, list):
            return SEPARATOR.join(answer)
        return answer if answer is None else str(answer)

    return read


def _ticked(key: str, option: str, offered: set[Any]) -> Callable[[Any], int | None]:
    def read(row: Any) -> int | None:
        answer = row.answers.get(key)
        return None if answer is None or row.revision_id not in offered else int(option in answer)

    return read
