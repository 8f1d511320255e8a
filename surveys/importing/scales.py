"""Reading one instrument's columns, and the account of it that the summary gives."""

import numpy as np

from surveys.importing import directions, ranges, roles, rows
from surveys.importing.answers import ANSWERS_TO_SEE_EVERY_POINT, Answers, Decoder
from surveys.importing.mapping import Mapping
from surveys.importing.options import Options
from surveys.importing.summary import Header, InstrumentSummary, ItemColumn, Problem
from surveys.instruments import catalogue
from surveys.instruments.schema import Instrument
from surveys.tables import labels
from surveys.tables.table import Column
from surveys.tables.words import folded, letters, number, quoted


def header_of(column: Column) -> Header:
    wording = " ".join(column.heading[-1].split()) if column.heading[1:] else ""
    differs = letters(wording) != letters(column.name)
    return Header(
        name=column.name,
        wording=wording if differs else "",
        personal=roles.is_personal(column),
        keepable=not roles.identifies(column),
    )


def relevance_scale(instrument: Instrument) -> Instrument:
    items = [{"id": item.id, "text": item.text} for item in instrument.items]
    return Instrument.parse({"name": instrument.name, "scale": labels.RELEVANCE, "items": items})


def read_instrument(
    instrument: Instrument,
    mapping: Mapping,
    options: Options,
    selection: rows.Selection,
    points: dict[str, np.ndarray],
    for_study: bool,
) -> Instrument:
    """Add an instrument's answers to `points` and its account to the summary, and return what it was read as."""
    summary, numbers = selection.summary, selection.table.rows
    scale = relevance_scale(instrument) if options.content_validity else instrument
    name, used = instrument.name, [mapping.columns[key] for key in instrument.item_ids if key in mapping.columns]
    stated = ranges.stated(options, instrument, mapping.columns) if used and not options.content_validity else None
    if not stated and not options.values and any(column.from_zero for column in used):
        stated = (0, len(scale.points) - 1)
        summary.notes.append(f"jsPsych counts a question's options from 0, so 0 is read as {scale.lowest}.")
    if stated and stated != (scale.lowest, scale.highest):
        if ranges.is_renumbering(scale, *stated):
            options = options.model_copy(update={"values": tuple(map(str, range(stated[0], stated[1] + 1)))})
        else:
            summary.notes.append(f"{name} is scored on {stated[0]}–{stated[1]}, as answered, not on {_span(scale)}.")
            instrument = ranges.on_range(scale, *stated)
            scale = instrument.model_copy(update={"name": name})
    answers = Decoder(scale, mapping.columns, options, selection.keep).read(numbers)
    if answers.problems and scale.wider and max(answers.numbers, default=0) > scale.highest:
        wider = catalogue.builtin(scale.wider)
        cause = f"The answers reach {max(answers.numbers):g}, so they are on {_span(wider)}, not {_span(scale)}"
        if not answers.numbers <= set(wider.points):
            if not for_study:
                answers.problems[0].fix += f" If the ratings run {_span(wider)}, use --instrument {wider.name}."
        elif for_study:
            answers.problems = [Problem(cause=f"{cause} as {scale.name} is. Import them into a study of {wider.name}.")]
        else:
            summary.notes.append(f"{cause}: the file is read as {wider.name}.")
            renamed = {
                kind: tuple(wider.name if folded(each) == folded(name) else each for each in getattr(options, kind))
                for kind in ("reverse", "as_is")
            }
            options = options.model_copy(update=renamed)
            return read_instrument(wider, mapping, options, selection, points, for_study)
    summary.problems += answers.problems
    if not (answers.problems or summary.own_export or options.content_validity):
        if not stated and not options.values:
            summary.problems += ranges.questions(scale, answers.numbers, answers.given)
        summary.problems += directions.questions(scale, mapping, answers, options, selection.keep)
    summary.notes += _cautions(scale, mapping, answers)
    summary.instruments.append(_account(scale, mapping, answers))
    if answers.points:
        points |= {item: answers.points.get(item, np.full(len(numbers), np.nan)) for item in instrument.item_ids}
    return instrument


def _cautions(instrument: Instrument, mapping: Mapping, answers: Answers) -> list[str]:
    """What is valid, yet more often a slip than the truth."""
    if answers.problems:
        return []
    empty = [item_id for item_id, points in answers.points.items() if np.isnan(points).all()]
    notes = [f"Column {quoted(mapping.columns[item_id].name)} ({item_id}) has no answers." for item_id in empty[:3]]
    given, last = answers.given, instrument.item_ids[-1]
    if mapping.methods.get(last) == "number" and not last[-1].isdigit():
        order = ", ".join(item.label or item.id for item in instrument.items)
        notes.append(f"The numbered columns of {instrument.name} are taken in this order, so check it: {order}.")
    worded = [value.text for value in answers.values if value.point is not None and number(value.text) is None]
    if worded and len(answers.labelled) < len(answers.points) and worded[-1][0].isdigit():
        notes.append(f"Answers such as {quoted(worded[-1])} are read by their numbers. Check their direction.")
    top = max(answers.numbers, default=instrument.highest)
    if given >= ANSWERS_TO_SEE_EVERY_POINT and not answers.labelled and top <= 0.75 * instrument.highest:
        notes.append(
            f"No answer is above {top:g}. Check that people answered {instrument.name} on {_span(instrument)}."
        )
    used, middle = {value.point for value in answers.values}, (instrument.lowest + instrument.highest) / 2
    if given >= ANSWERS_TO_SEE_EVERY_POINT and set(instrument.points) - used == {middle}:
        notes.append(
            f"Nobody chose {middle:g}, the middle. Check that people were offered it, as {instrument.name} asks."
        )
    return notes


def _span(instrument: Instrument) -> str:
    return f"{instrument.lowest}–{instrument.highest}"


def _account(instrument: Instrument, mapping: Mapping, answers: Answers) -> InstrumentSummary:
    items = [
        ItemColumn(
            item=item_id,
            header=header_of(mapping.columns[item_id]) if item_id in mapping.columns else None,
            method=mapping.methods.get(item_id),
            reversed=item_id in answers.reversed,
            labelled=item_id in answers.labelled,
        )
        for item_id in instrument.item_ids
    ]
    turned = 2 * len(answers.reversed) > len(answers.points)
    directions = [f"Scale: {_direction(instrument, instrument.scale, turned)}"]
    for item in instrument.items:
        if item.id in answers.points and (item.scale or (item.id in answers.reversed) != turned):
            direction = _direction(instrument, item.scale or instrument.scale, item.id in answers.reversed)
            directions.append(f"{item.label or item.id}: {direction}")
    occurrences = mapping.occurrences.get(instrument.name, 1)
    return InstrumentSummary(
        name=instrument.name, items=items, values=answers.values, directions=directions, occurrences=occurrences
    )


def _direction(instrument: Instrument, scale: dict[int, str], turned: bool) -> str:
    low, high = (
        f"{point} ({scale[point]})" if scale.get(point) else point for point in (instrument.lowest, instrument.highest)
    )
    return f"from {low} to {high}" + ("; the file's numbers run the other way, and are turned round" if turned else "")
