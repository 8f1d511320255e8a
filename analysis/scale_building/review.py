"""Experts' ratings of a pool, and the version that the researcher makes of it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import Field

from surveys.definitions.study import Flow
from surveys.fieldwork.repeats import one_each
from surveys.instruments.schema import Instrument
from surveys.models import Study
from surveys.models.studies import flow_of
from surveys.records import Definition
from surveys.refusal import Refusal
from surveys.studies import library
from surveys.studies.setup import setup_of


class Decision(Definition):
    """How an item goes on, if it is kept."""

    text: str
    factor: str


class Draft(Definition):
    """The researcher's choices as they were last sent, by item id."""

    name: str
    rated: dict[str, str]
    """Each item's wording at the time. A choice does not carry over to other words."""
    decisions: dict[str, Decision]
    kept: tuple[str, ...] | None = None
    """None while the ticks follow the cut-off."""


class ReviewSettings(Definition):
    cutoff: Annotated[float, Field(ge=0, le=1)] = 0.78
    draft: Draft | None = None


def pools(study: Study) -> dict[str, Instrument]:
    """The instruments under review, by name."""
    return _reviewed(setup_of(study).flow)


def _reviewed(flow: Flow) -> dict[str, Instrument]:
    return {page.instrument.name: page.instrument for page in flow.questionnaires if page.review and page.instrument}


def judgements(study: Study, pool: Instrument, part: str) -> Iterator[dict[str, Any]]:
    """For each expert who counts, by item id: their `relevance`, `clarity` or `suggestion`.

    What they said of an item that has since been reworded is left out: it was about other words.
    """
    wording = {(item.id, item.text) for item in pool.items}
    counted = one_each(study.responses.filter(kind=study.main_kind, wave=1, included=True), study).order_by("pk")
    for revision_id, answers in counted.values_list("revision_id", "answers").iterator():
        shown = (item for instrument in _reviewed(flow_of(revision_id)).values() for item in instrument.items)
        keys = {item.id: f"{item.id}_{part}" for item in shown if (item.id, item.text) in wording}
        yield {item_id: answers[key] for item_id, key in keys.items() if answers.get(key) not in (None, "")}


def suggestions(study: Study, pool: Instrument) -> dict[str, list[tuple[str, int]]]:
    """By item id: each suggestion, and how many made it. They are read afresh, so that withdrawal leaves no copy."""
    found: dict[str, Counter[str]] = {item_id: Counter() for item_id in pool.item_ids}
    for expert in judgements(study, pool, "suggestion"):
        for item_id, text in expert.items():
            found[item_id][text] += 1
    return {item_id: counts.most_common() for item_id, counts in found.items()}


def revised(pool: Instrument, name: str, kept: Mapping[str, Decision]) -> Instrument:
    """The pool with only the kept items."""
    if not kept:
        raise Refusal("Keep at least one item.")
    chosen = [item.to_data() | dict(decision) for item in pool.items if (decision := kept.get(item.id))]
    items = library.spelled_alike(chosen, pool.scoring.factor_weights)
    factors = {item["factor"] for item in items}
    weights = {factor: size for factor, size in pool.scoring.factor_weights.items() if factor in factors}
    changes = {"name": name, "items": items, "scoring": pool.scoring.to_data() | {"factor_weights": weights}}
    return library.edited(pool, changes | ({"title": name} if name != pool.name else {}))
