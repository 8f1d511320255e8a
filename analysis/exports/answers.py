"""The columns for what people answered, in any revision, and the scores that follow from it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any
from uuid import UUID

from analysis.exports.tags import tag_column
from analysis.exports.variables import Variable
from surveys import columns
from surveys.definitions.kinds.field import Column
from surveys.definitions.kinds.number import plain
from surveys.definitions.kinds.rating import Rating
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import Formula, formulas
from surveys.models.studies import flow_of
from surveys.sentences import counted
from surveys.studies.history import History, Past, Wording, span

SCORE_DECIMALS = 12
"""Enough to lose only floating-point noise, which would otherwise show a 3 as 3.0000000000000004."""

Levels = Mapping[str, str]
Scores = Callable[[Instrument], Iterable[tuple[str, str, Formula]]]
"""Gives the name, label and formula of some of an instrument's scores."""


def items(history: History, *, wide: bool = True) -> Iterator[Variable]:
    """The columns of the scales' items.

    With `wide`, here and below, whatever is repeated has its columns once for each block.
    """
    own = {*_questions(history), *_checks(history)}
    return (variable for key in history.fields if key not in own for variable in _answers(history, key, wide))


def questions(history: History, *, wide: bool = True) -> Iterator[Variable]:
    """The researcher's own questions, then the attention checks."""
    keys = dict.fromkeys(key for key in (*_questions(history), *_checks(history)) if key in history.fields)
    return (variable for key in keys for variable in _answers(history, key, wide))


def _questions(history: History) -> list[str]:
    return [question.id for revision in history.answered for question in flow_of(revision.pk).questions]


def _checks(history: History) -> list[str]:
    return [check.id for each in history.answered for page in flow_of(each.pk).questionnaires for check in page.checks]


def _answers(history: History, key: str, wide: bool) -> Iterator[Variable]:
    for levels in history.blocks_of(key) if wide else [{}]:
        for column, offered_in in _columns(history, key):
            yield _in_block(column, levels, _answer(key, column.cell, levels, offered_in))
        for column, read in tag_column(history.study, key, levels):
            yield _in_block(column, levels, read)


def _columns(history: History, key: str) -> Iterator[tuple[Column, set[UUID] | None]]:
    """An id's columns. The column of one option comes with the revisions that offered it."""
    forms, wordings = history.fields[key], history.wordings[key]
    kinds = {Rating if isinstance(field, Rating) else type(field) for _, field in forms}
    if len(kinds) > 1:  # An id keeps its kind once answered, but not for pilots.
        yield Column(key, wordings[0].field.statement, publishable=False, cell=str), None
        return
    options = tuple(dict.fromkeys(value for _, field in forms for value, _ in field.choices))
    first = wordings[0].field.columns(options)[0]
    yield _with_history(first, forms, wordings), None
    others: dict[str, tuple[Column, set[UUID]]] = {}
    for revision, field in forms:
        for column in field.columns(options)[1:]:
            others.setdefault(column.name, (column, set()))[1].add(revision.pk)
    yield from others.values()


def _with_history(column: Column, forms: list[Any], wordings: list[Wording]) -> Column:
    """No label may put an answer under words that its giver did not see."""
    notes: dict[str, list[Past]] = {}
    for revision, field in forms:
        notes.setdefault(field.note, []).append(revision)
    lines = [f"{span(own).capitalize()}: {note}" for note, own in notes.items()] if len(notes) > 1 else [column.note]
    if len(wordings) > 1:
        same = len({each.meaning for each in wordings}) == 1
        lines.append(
            f"Reworded, {'with the same' if same else 'with a new'} meaning; see the column {columns.REVISION}."
        )
        lines += map(_described, wordings)
        label = " / ".join(dict.fromkeys(each.field.statement for each in wordings))
        points = [each.field.columns(())[0].points for each in wordings]
        labels = {
            point: " / ".join(dict.fromkeys(own[point] for own in points if point in own))
            for point in sorted(set().union(*points))
        }
        column = replace(column, label=label, points=labels)
    return replace(column, note=" ".join(filter(None, lines)))


def _described(wording: Wording) -> str:
    field, people = wording.field, counted(wording.people or 0, "person", "people")
    answers = f" ({field.answer_labels})" if field.answer_labels else ""
    return f"{span(wording.revisions).capitalize()}, {people}: “{field.statement}”{answers}."


def _in_block(column: Column, levels: Levels, read: Callable[[Any], Any]) -> Variable:
    where = ", ".join(f"{name} {level}" for name, level in levels.items())
    named: dict[str, Any] = {
        "name": block_column(column.name, levels),
        "label": column.label + (f" [{where}]" if where else ""),
    }
    return Variable(**vars(column) | named, read=read)


def block_column(name: str, levels: Levels) -> str:
    return "_".join([name, *levels.values()])


def _answer(
    key: str, cell: Callable[[Any], Any] | None, levels: Levels, offered_in: set[UUID] | None
) -> Callable[[Any], Any]:
    if not cell and not levels:
        return lambda row: row.answers.get(key)
    block = frozenset(levels.items())

    def read(row: Any) -> Any:
        answer = (row.blocks.get(block, {}) if block else row.answers).get(key)
        if answer is None or (offered_in is not None and row.revision_id not in offered_in):
            return None
        return cell(answer) if cell else answer

    return read


def own_scores(history: History, *, wide: bool = True) -> Iterator[Variable]:
    return _scores(
        history, wide, lambda each: [(each.score_column, f"{each.display_name}: score", formulas(each).person)]
    )


def part_scores(history: History, weights: Mapping[str, float], *, wide: bool = True) -> Iterator[Variable]:
    def parts(instrument: Instrument) -> Iterator[tuple[str, str, Formula]]:
        stem, title = instrument.score_column.removesuffix("_score"), instrument.display_name
        found = formulas(instrument, weights)
        for name, formula in found.factors.items():
            word = re.sub(r"\W+", "_", name.lower()).strip("_")
            yield f"{stem}_{word}_score", f"{title}: {name}", formula
        if instrument.scoring.method == "factor_mean":
            label = f"{title}: weighted mean of the dimensions"
            label += "" if instrument.sample else ", whose mean over people is the system score"
            yield f"{stem}_system_score", label, found.system
            yield f"{stem}_total", f"{title}: sum of the answers", _total(instrument)

    return _scores(history, wide, parts)


def _total(instrument: Instrument) -> Formula:
    signs = {item.id: -1.0 if item.reverse else 1.0 for item in instrument.items}
    offset = sum(instrument.keyed(item, 0) for item in instrument.items)
    return Formula(signs, offset, instrument.lowest * len(signs), instrument.highest * len(signs))


def _scores(history: History, wide: bool, scores_of: Scores) -> Iterator[Variable]:
    """The versions of an instrument share their columns, and each row is scored by the version that it answered."""
    found: list[tuple[Column, dict[UUID, Formula], list[Levels]]] = []
    for version in history.versions:
        for name, label, formula in scores_of(version.instrument):
            own = dict.fromkeys(version.revisions, formula)
            twins = (
                at for at, (other, used, _) in enumerate(found) if other.name == name and used.keys().isdisjoint(own)
            )
            if (place := next(twins, None)) is None:
                better = "lower" if formula.lower_is_better else "higher"
                note = f"From {formula.low:g} to {formula.high:g}; {better} is better. "
                note += "Empty unless all its items were answered."
                note += " The short form gives no personal score." * bool(version.instrument.sample)
                found.append(
                    (Column(name, label, "number", note=note), own, history.blocks_of(version.instrument.item_ids[0]))
                )
            else:
                column, used, blocks = found[place]
                note = f"{column.note} In {span(version.asked_in)} it is by another version, and not comparable."
                found[place] = replace(column, note=note), used | own, blocks
    for column, by_revision, blocks in found:
        if wide and blocks != [{}]:
            yield _in_block(replace(column, label=f"{column.label}, as the mean over blocks"), {}, _mean(by_revision))
        for levels in blocks if wide else [{}]:
            yield _in_block(column, levels, _score(by_revision, levels))


def _score(by_revision: Mapping[UUID, Formula], levels: Levels) -> Callable[[Any], float | None]:
    block = frozenset(levels.items())

    def read(row: Any) -> float | None:
        try:
            score = by_revision[row.revision_id].apply(row.blocks[block] if block else row.answers)
        except KeyError:
            return None
        return plain(round(score, SCORE_DECIMALS))

    return read


def _mean(by_revision: Mapping[UUID, Formula]) -> Callable[[Any], float | None]:
    def read(row: Any) -> float | None:
        formula = by_revision.get(row.revision_id)
        score = formula.mean_over(row.blocks.values()) if formula else None
        return None if score is None else plain(round(score, SCORE_DECIMALS))

    return read
