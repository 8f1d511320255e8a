"""The signs of careless answering, and what they do to a response."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from django.conf import settings

from surveys import columns
from surveys.definitions.settings import Rules
from surveys.definitions.steps import Questionnaire
from surveys.instruments.schema import Instrument
from surveys.models import Kind, Response, Status
from surveys.studies.setup import Setup

REASONS = {
    "attention": "Failed an attention check",
    "speed": "Too fast",
    "pattern": "Answered in a pattern",
    "long_string": "A long run of equal answers",
    "opposite_pairs": "Opposite items answered alike",
    "similar_pairs": "Similar items answered far apart",
    "override": "Excluded by the researcher",
}
"""A response excluded on several grounds is counted under the first."""

VERDICT_FIELDS = ["flags", "flagged", "exclusion", "included"]
FEWEST_ITEMS_FOR_A_PATTERN = 5
FEWEST_ON_A_SHORT_FORM = 10
"""Honest people often give a few sampled items one answer, and leaving them out would move the score."""
SECONDS_AN_ANSWER_ON_A_SHORT_FORM = 2
"""Nobody slower than this is too fast, since a duration in whole minutes overstates a few questions."""


def judge(response: Response, setup: Setup) -> None:
    """Set the response's `VERDICT_FIELDS` from its answers, the study's rules and any override. Saves nothing."""
    complete, rules = response.status == Status.COMPLETE, setup.rules
    flags: dict[str, str] = {}
    grounds = set()
    for rule, evidence in _signs(response, setup) if complete else ():
        if (action := getattr(rules, rule)) != "off":
            flags[rule] = f"{flags[rule]} {evidence}" if rule in flags else evidence
        if action == "exclude":
            grounds.add(rule)
    if "speed" in flags and rules.exclude_instant and is_instant(response):
        flags["speed"] += " That is faster than anyone can answer."
        grounds.add("speed")
    excluding = next(filter(grounds.__contains__, REASONS)) if grounds else ""
    if response.override:
        excluding = "override" if response.override == Response.Override.EXCLUDE else ""
    response.flags, response.flagged = flags, bool(flags)
    response.exclusion = excluding if complete else ""
    response.included = complete and not excluding


def is_instant(response: Response) -> bool:
    """Whether a visitor got through the pages faster than any person could."""
    if response.source != Response.Source.PAGE or response.kind == Kind.SIMULATED or response.seconds is None:
        return False
    return response.seconds < _answers_given(response) * settings.LEAST_SECONDS_AN_ANSWER


def _answers_given(response: Response) -> int:
    return len(response.answers) + sum(len(block.answers) for block in response.all_blocks())


def _signs(response: Response, setup: Setup) -> Iterator[tuple[str, str]]:
    minutes, seconds, rules = setup.flow.minutes, response.seconds, setup.rules
    least = (minutes or 0) * 60 * rules.speed_share
    if response.flow.has_short_form:
        least = min(least, _answers_given(response) * SECONDS_AN_ANSWER_ON_A_SHORT_FORM)
    if seconds is not None and seconds < least:
        yield "speed", f"Took {seconds:.0f} seconds, against a stated {minutes} minutes."
    for page, answers, order, where in _answered_pages(response):
        for check in _failed_checks(page, answers) if page.checks else ():
            yield "attention", f"Failed '{check}'{where}."
        if instrument := page.scored:
            for rule, evidence in _instrument_signs(page, instrument, answers, order, rules):
                yield rule, f"{instrument.display_name}{where}: {evidence}."


def _answered_pages(response: Response) -> Iterator[tuple[Questionnaire, Mapping[str, Any], list[str] | None, str]]:
    """Each questionnaire with its answers and their order, once for every block that it stands in."""
    blocks = response.all_blocks()
    for leaf, page in response.flow.asks.items():
        if not leaf.within:
            yield page, response.answers, response.shown.get(leaf.name), ""
        for block in blocks:
            if block.levels.keys() == leaf.within and block.levels.get(columns.OCCASION) == leaf.step.occasion:
                yield page, block.answers, block.shown.get(leaf.name), f" in block {block.position}"


def count_failed_checks(response: Response) -> int:
    return sum(len(_failed_checks(page, answers)) for page, answers, *_ in _answered_pages(response))


def _failed_checks(page: Questionnaire, answers: Mapping[str, Any]) -> list[str]:
    middle = page.instrument.midpoint if page.instrument else 0
    return [check.id for check in page.checks if check.id in answers and not check.passes(answers[check.id], middle)]


def _instrument_signs(
    page: Questionnaire,
    instrument: Instrument,
    answers: Mapping[str, Any],
    order: list[str] | None,
    rules: Rules,
) -> Iterator[tuple[str, str]]:
    """A rule change runs this for every response, so each sign is first ruled out in the cheapest way."""
    items, reversed_items = instrument.id_sets
    if instrument.sample:
        items = items.intersection(order or answers)
    keys = order or instrument.item_ids
    sequence = list(map(answers.get, keys if items.issuperset(keys) else filter(items.__contains__, keys)))
    # An import from a shuffled questionnaire has lost the order, and with it all but the plainest pattern.
    if order or page.order == "fixed" or len(set(sequence)) == 1:
        if shape := pattern(sequence, instrument):
            yield "pattern", shape
        keyed_both_ways = reversed_items and 0 < len(items & reversed_items) < len(items)
        if keyed_both_ways and (run := longest_run(sequence)) > rules.long_string_limit:
            yield "long_string", f"{run} equal answers running"
    if pairs := instrument.opposite_pairs:
        middle = instrument.midpoint
        alike = sum((a - middle) * (b - middle) > 0 for a, b in _answered(pairs, answers))
        if alike > rules.opposite_pairs_limit:
            yield "opposite_pairs", f"{alike} opposite pairs on the same side of neutral"
    if pairs := instrument.similar_pairs:
        apart = sum(abs(a - b) > rules.similar_pairs_gap for a, b in _answered(pairs, answers))
        if apart > rules.similar_pairs_limit:
            yield "similar_pairs", f"{apart} similar pairs over {rules.similar_pairs_gap} points apart"


def _answered(pairs: Sequence[tuple[str, str]], answers: Mapping[str, Any]) -> list[tuple[float, float]]:
    return [(answers[a], answers[b]) for a, b in pairs if a in answers and b in answers]


def pattern(sequence: Sequence[Any], instrument: Instrument) -> str:
    if len(sequence) < (FEWEST_ON_A_SHORT_FORM if instrument.sample else FEWEST_ITEMS_FOR_A_PATTERN):
        return ""
    if sequence[0] == sequence[2] and sequence[2:] == sequence[:-2] and None not in sequence:
        return "one answer throughout" if sequence[0] == sequence[1] else "a zigzag"
    for a, b in pairwise(sequence):
        if a is None or b is None or abs(b - a) != instrument.step:
            return ""
    turns = {b for a, b, c in zip(sequence, sequence[1:], sequence[2:], strict=False) if a == c}
    return "a staircase" if turns <= {instrument.lowest, instrument.highest} else ""


def longest_run(sequence: Sequence[Any]) -> int:
    longest, run, last = 0, 0, None
    for answer in sequence:
        run, last = run + 1 if answer == last else 1, answer
        if run > longest and answer is not None:
            longest = run
    return longest
