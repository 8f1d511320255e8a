"""Columns of a published scale that seem to run the other way. They are asked about, and never turned on a guess."""

import math

import numpy as np

from surveys.importing.answers import Answers
from surveys.importing.mapping import Mapping
from surveys.importing.options import Options
from surveys.importing.summary import Choice, Problem
from surveys.instruments import catalogue
from surveys.instruments.schema import Instrument, Item
from surveys.tables.words import first_few, folded

FEWEST_ROWS = 5
OPPOSED = -0.3
"""The correlation with the other items below which some oppose them, if it is also beyond chance."""
Z_FOR_USUAL_SLIPS, Z_FOR_OTHERS = 2.33, 3.72
"""One-sided 1% for the slips that files often have, and 0.01% for any other item, since each of those is tried."""
FAR_APART = 0.4
"""The share of the scale's span by which a usual slip may also show, in the means."""


def questions(
    instrument: Instrument, mapping: Mapping, answers: Answers, options: Options, keep: np.ndarray
) -> list[Problem]:
    settled = {*map(folded, options.reverse)} - {folded(instrument.name)} | {*map(folded, options.as_is)}
    if folded(instrument.name) in settled or not answers.points or not _is_published(instrument):
        return []
    unsettled = [
        item
        for item in instrument.items
        if item.id in answers.points and item.id not in answers.labelled and folded(item.id) not in settled
    ]
    # A column called just `Performance` does not say whether it is the published rating or this instrument's.
    if swapped := [
        item for item in unsettled if item.scale and item.reverse and mapping.methods[item.id] in ("name", "number")
    ]:
        why = f"could run either way: {instrument.name} asks it with its ends swapped from the published form."
        return [_question(instrument, mapping, swapped[:1], why)]
    keyed = {
        item.id: instrument.keyed(item, 0) + (-1) ** item.reverse * answers.points[item.id][keep]
        for item in instrument.items
        if item.id in answers.points
    }
    usual = [[item for item in unsettled if item.reverse], *([item] for item in unsettled if item.scale)]
    suspects = [(items, True) for items in usual if items] + [([item], False) for item in unsettled]
    for items, is_usual in suspects:
        if why := _opposition(instrument, keyed, {item.id for item in items}, is_usual):
            return [_question(instrument, mapping, items, why)]
    return []


def _is_published(instrument: Instrument) -> bool:
    """Only then is it known that the items agree. In a new scale, whether they do is a result."""
    return any(set(instrument.item_ids) <= set(catalogue.builtin(name).item_ids) for name in catalogue.names())


def _opposition(instrument: Instrument, keyed: dict[str, np.ndarray], suspects: set[str], is_usual: bool) -> str:
    """How these items go against the rest once all are scored, or "" if they do not clearly."""
    if len(keyed) - len(suspects) < 2:
        return ""
    own = sum(keyed[key] for key in suspects) / len(suspects)
    rest = sum(points for key, points in keyed.items() if key not in suspects) / (len(keyed) - len(suspects))
    both = np.array([own, rest])[:, ~np.isnan(own + rest)]
    if (rows := both.shape[1]) < FEWEST_ROWS:
        return ""
    r = float(np.corrcoef(both)[0, 1]) if both.std(axis=1).min() > 1e-9 else 0
    chance = math.tanh((Z_FOR_USUAL_SLIPS if is_usual else Z_FOR_OTHERS) / math.sqrt(rows - 3))
    if r < min(OPPOSED, -chance):
        return f"may run the other way: once scored, the correlation with the other items is {r:.2f}."
    mean, others = both.mean(axis=1)
    gap, turned = abs(mean - others), abs(2 * instrument.midpoint - mean - others)
    if is_usual and r < -OPPOSED and gap >= FAR_APART * (instrument.highest - instrument.lowest) and turned < gap / 2:
        return f"may run the other way: once scored, the mean is {mean:.1f}, against {others:.1f} for the other items."
    return ""


def _question(instrument: Instrument, mapping: Mapping, items: list[Item], why: str) -> Problem:
    ids, ends = [item.id for item in items], items[0].scale
    if ends.get(instrument.lowest) and ends.get(instrument.highest) and len(items) == 1:
        turned, straight = (f"A high number means {ends[end]}" for end in (instrument.lowest, instrument.highest))
    else:
        turned = "The file holds the answers already reversed" if items[0].reverse else "The numbers run the other way"
        straight = "The numbers are as people gave them"
    choices = [Choice(label=turned, options={"reverse": ids}), Choice(label=straight, options={"as_is": ids})]
    headers = first_few([mapping.columns[item_id].name for item_id in ids], 5)
    return Problem(cause=f"Column{'s' * (len(ids) > 1)} {headers} {why}", choices=choices)
