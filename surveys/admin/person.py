"""What one person's record says of them beside their answers: their arm, scores, decisions and task."""

from collections.abc import Iterator
from typing import Any

from surveys import columns
from surveys.instruments.scoring import formulas
from surveys.models import Response
from surveys.stimuli import engagement


def record_of(response: Response) -> dict[str, Any]:
    """For the template `admin/fieldwork/person.html`."""
    return {
        "arm": list(_arm(response)),
        "scores": list(_scores(response)),
        **_decisions(response),
        "task": engagement.by_response(response.study, [response.pk]).get(response.pk),
    }


def _in_words(response: Response, levels: dict[str, str]) -> str:
    return ", ".join(levels[name] for name in response.flow.in_order(levels))


def _arm(response: Response) -> Iterator[tuple[str, str]]:
    """Each variable with its level or, within people, with its levels in the order given."""
    flow = response.flow
    condition = flow.condition_by_id.get(response.condition_id)
    yield from condition.levels.items() if condition else ()
    # What was answered elsewhere came in an order of its own, and someone who is not yet allocated has none.
    blocks = [block.levels for block in response.all_blocks()]
    met = [*blocks, *(stop.levels for stop in response.route.stops)] if blocks or response.trials.exists() else []
    orders: dict[str, dict[str, None]] = {}
    for levels in met:
        if own := {name: level for name, level in levels.items() if name != columns.OCCASION}:
            orders.setdefault(", ".join(flow.in_order(own)), {})[_in_words(response, own)] = None
    yield from ((names, " → ".join(levels)) for names, levels in orders.items())


def _scores(response: Response) -> Iterator[dict[str, Any]]:
    """By the scales as this person answered them. A scale with an unanswered item has no score."""
    holders = [("", response.answers), *((_in_words(response, b.levels), b.answers) for b in response.all_blocks())]
    for instrument in response.flow.instruments.values():
        found = formulas(instrument)
        for where, answers in holders:
            if (score := found.person.mean_over([answers])) is not None:
                dimensions = {name: formula.apply(answers) for name, formula in found.factors.items()}
                about = {"scale": instrument.display_name, "block": where, "formula": found.person}
                yield about | {"score": score, "dimensions": dimensions.items()}


def _decisions(response: Response) -> dict[str, Any]:
    trials = list(response.trials.all())
    choices = [each for each in trials if not (each.practice or each.numeric or each.final is None)]
    marked = [each for each in choices if each.correct is not None]
    advised = [each for each in choices if each.advice is not None]
    misled = [each for each in advised if each.correct not in (None, each.advice)]
    counts = [
        ("Right", sum(each.final == each.correct for each in marked), len(marked)),
        ("Agreed with the advice", sum(each.final == each.advice for each in advised), len(advised)),
        ("Followed wrong advice", sum(each.final == each.advice for each in misled), len(misled)),
    ]
    return {
        "trials": [(each, _in_words(response, each.levels)) for each in trials],
        "decided": [count for count in counts if count[2]],
    }
