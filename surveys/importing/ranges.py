"""A scale that people answered on another range than its own, such as NASA-TLX on 1–10."""

from collections.abc import Collection
from typing import Any

from surveys.importing.options import Options
from surveys.importing.summary import Choice, Problem
from surveys.instruments.schema import Instrument
from surveys.tables.words import folded

FEWEST_ANSWERS = 20
_USUAL_RANGES = ((1, 5), (1, 7), (1, 10), (0, 10), (1, 20), (0, 20), (1, 21))


def stated(options: Options, instrument: Instrument, matched: Collection[str]) -> tuple[int, int] | None:
    """The range given for this instrument. One without a name counts if `matched` holds no other instrument's item."""
    ranges = {folded(name): ends for name, ends in options.ranges.items()}
    return ranges.get(folded(instrument.name)) or (ranges.get("") if set(matched) <= {*instrument.item_ids} else None)


def is_renumbering(instrument: Instrument, low: int, high: int) -> bool:
    """Whether the range has as many points as the scale, as 0–4 has for 1–5."""
    return high - low + 1 == len(instrument.points)


def on_range(instrument: Instrument, low: int, high: int) -> Instrument:
    """The same items between other ends. Only the ends keep their labels, and a summed score keeps its span."""
    if is_renumbering(instrument, low, high) or (low, high) == (instrument.lowest, instrument.highest):
        return instrument

    def ends(labels: dict[str, str]) -> dict[int, str]:
        return {low: labels.get(str(instrument.lowest), ""), high: labels.get(str(instrument.highest), "")}

    data: dict[str, Any] = instrument.to_data()
    translations = list(data.get("translations", {}).values())
    for part in (data, *data["items"], *translations):
        part |= {"scale": ends(part["scale"])} if "scale" in part else {}
    for words in translations:
        words["item_scales"] = {key: ends(labels) for key, labels in words.get("item_scales", {}).items()}
    scoring = data.get("scoring", {}) | {"column": instrument.score_column}
    if instrument.scoring.method == "sum":
        scoring["multiplier"] = instrument.scoring.multiplier * (instrument.highest - instrument.lowest) / (high - low)
    title = instrument.display_name.removesuffix(f", {instrument.lowest}–{instrument.highest}")
    named = {"name": f"{instrument.name[:85]}-{low}-{high}", "title": f"{title[:900]}, {low}–{high}"}
    return Instrument.parse(data | named | {"scoring": scoring, "step": 1, "wider": None})


def questions(instrument: Instrument, numbers: Collection[float], answers: int) -> list[Problem]:
    """Ask where every answer on a long scale would fit a usual scale of half its length."""
    own = (instrument.lowest, instrument.highest)
    if answers < FEWEST_ANSWERS or not numbers or len(instrument.points) <= 11:
        return []
    least, most = min(numbers), max(numbers)
    fitting = [(low, high) for low, high in _USUAL_RANGES if low <= least and most <= high <= instrument.midpoint]
    if not fitting:
        return []
    choices = [
        Choice(label=f"People answered on {low}–{high}", options={"ranges": {instrument.name: [low, high]}})
        for low, high in (*fitting[:2], own)
    ]
    cause = f"The answers to {instrument.name} lie between {least:g} and {most:g}, though it runs to {own[1]}."
    return [Problem(cause=cause, choices=choices)]
