"""Answers that arrive all at once, as JSON, put through the checks of the pages that would have asked them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from surveys.api.refusals import Invalid
from surveys.definitions.kinds.field import Field, read_answers
from surveys.definitions.route import walk
from surveys.definitions.study import SCREENING
from surveys.fieldwork import pages
from surveys.fieldwork.pages import Page
from surveys.models import Participant, Response, Status
from surveys.studies.setup import Setup

_NOT_ASKED = "The study does not ask this of this person in this wave."


def read(response: Response, given: Mapping[str, Any], blocks: Sequence[Mapping[str, Any]]) -> Status:
    """Put the answers into an unsaved response and its blocks, and say how it ended. Raises `Invalid`.

    Screening questions, the quiz and attention checks may not have been asked, and count only if answered.
    Someone who fails the first two need not have answered the rest.
    """
    sent = {0: ("answers", given)} | _by_position(response, blocks)
    unasked = {position: set(answers) for position, (_, answers) in sent.items()}
    problems: dict[str, str] = {}
    status = Status.COMPLETE
    for stop in walk(response.route, response.answers_in):
        if stop.trial:
            continue
        page = pages.page_at(response, stop, every_item=True)
        if not (fields := _fields(page, required=status == Status.COMPLETE)):
            continue
        if stop.block not in sent:
            if status == Status.COMPLETE:
                problems["blocks"] = f"There is no block with the levels {json.dumps(stop.levels, ensure_ascii=False)}."
            continue
        path, answers = sent[stop.block]
        found, faults = read_fields(response, fields, answers)
        response.answers_in(stop.block).update(found)
        problems |= {f"{path}.{key}": fault + _possible(fields[key]) for key, fault in faults.items()}
        if status == Status.COMPLETE and not faults and (lacking := _lacks_sample(page, found)):
            problems[path] = lacking
        unasked[stop.block] -= fields.keys()
        if status == Status.COMPLETE:
            status = page.way_out(found) or status
    for position, keys in unasked.items():
        problems |= {f"{sent[position][0]}.{key}": _NOT_ASKED for key in sorted(keys)}
    if problems:
        raise Invalid(problems)
    if not any(map(response.answers_in, sent)) and not response.route.draws:
        raise Invalid({"answers": "There is no answer to store."})
    # The route's order is not the one in which the team's product showed them.
    for place, position in enumerate(filter(None, sent), 1):
        block = response.block_at(position)
        block.position, block.levels = place, dict(response.route.blocks[position])
    return status


def _by_position(response: Response, blocks: Sequence[Mapping[str, Any]]) -> dict[int, tuple[str, Mapping[str, Any]]]:
    """Each block's place in the request and its answers, by its position on the route."""
    found = {}
    for number, block in enumerate(blocks):
        position = next((at for at, levels in response.route.blocks.items() if levels == block["levels"]), None)
        if position is None or position in found:
            raise Invalid({f"blocks.{number}.levels": "The study has no such block for this person, or it came twice."})
        found[position] = (f"blocks.{number}.answers", block["answers"])
    return found


def screen_out(setup: Setup, group_id: int | None, given: Mapping[str, Any]) -> bool:
    response = Response(revision_id=setup.study.revision_id, participant=Participant(), group_id=group_id)
    if SCREENING not in response.route.places:
        return False
    page = pages.page_at(response, response.route[SCREENING])
    found, _ = read_fields(response, _fields(page, required=False), given)
    return bool(page.way_out(found))


def read_fields(
    response: Response, fields: dict[str, Field], given: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, str]]:
    posted = {key: _as_posted(given.get(key)) for key in fields}
    # A JSON number is written the English way, whatever language the person read.
    return read_answers(fields.values(), posted, pages.words_in(response.revision_id, "en"))


def _fields(page: Page, *, required: bool) -> dict[str, Field]:
    """By id: a program needs no attention check disguised."""
    required &= not page.judges
    sampled = page.items if page.stop.ask and page.stop.ask.sample else ()
    asked = [
        field if required and not field.no_response and field not in sampled else replace(field, optional=True)
        for field in (*page.items, *page.questions)
    ]
    checks = [replace(field, name=field.key, optional=True) for field in page.checks]
    return {field.key: field for field in asked + checks}


def _lacks_sample(page: Page, answers: Mapping[str, Any]) -> str:
    """The team's product chooses a short form's items, so any will do, but not too few of them."""
    instrument = page.stop.ask.scored if page.stop.ask else None
    if not instrument or not instrument.sample or instrument.no_response:
        return ""
    for pool in instrument.pools:
        ids, least = [instrument.item_ids[place] for place in pool], min(instrument.sample, len(pool))
        if sum(key in answers for key in ids) < least:
            return f"The short form needs an answer to {least} of {', '.join(ids)}, chosen at random."
    return ""


def _as_posted(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [] if value is None else [value]
    return [f"{each:.15f}".rstrip("0").rstrip(".") if isinstance(each, float) else str(each) for each in values]


def _possible(field: Field) -> str:
    values = [value for value, _ in field.choices]
    return f" The answers are {', '.join(values[:25])}{', …' if len(values) > 25 else '.'}" if values else ""
