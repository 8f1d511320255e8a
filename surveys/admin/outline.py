"""A study's steps and size, in a few words each."""

from collections.abc import Iterator
from math import gcd
from typing import Any

from django.utils.text import Truncator

from surveys.admin.preview import group_for
from surveys.admin.step_forms import Data
from surveys.definitions.duration import route_seconds
from surveys.definitions.route import Arm, route_of
from surveys.sentences import counted
from surveys.studies.setup import Setup

_MEDIA = {"image": "an image", "video": "a video", "link": "a link", "search_interface": "a search task"}
_TRIALS = {"practice": "practice trial", "count": "trial"}
_TRIAL_OPTIONS = {
    "first_decision": "two stages",
    "confidence": "confidence",
    "feedback": "feedback",
    "seconds": "timed",
}
_ORDERS = {"balanced": "counterbalanced", "random": "in random order", "fixed": "as listed"}


def content_of(step: Data) -> str:
    show, ask = step.get("show", {}), step.get("ask", {})
    parts = [_opening_words(show.get("text", "")), ask.get("title", "")]
    parts += [word for key, word in _MEDIA.items() if key in show]
    if instrument := ask.get("instrument"):
        parts.append(("Expert review of " if ask.get("review") else "") + instrument.get("title", instrument["name"]))
    parts += [f"short form of {ask['sample']} from each dimension"] if "sample" in ask else []
    if len(questions := ask.get("questions", ())) == 1 and not instrument:
        parts.append(_opening_words(questions[0]["text"]))
    elif questions:
        parts.append(counted(len(questions), "question"))
    parts += [counted(len(ask["checks"]), "check")] if "checks" in ask else []
    if trials := step.get("trials"):
        parts += [counted(trials[key], noun) for key, noun in _TRIALS.items() if trials.get(key)]
        parts += [words for key, words in _TRIAL_OPTIONS.items() if key in trials]
    if "repeat" in step:
        parts.append(f"for each level of {' and '.join(step['repeat'])}, {_ORDERS[step.get('order', 'balanced')]}")
    return " · ".join(filter(None, parts))


def _opening_words(markdown: str) -> str:
    return Truncator(" ".join(filter(None, (word.strip("#*_>|`") for word in markdown.split())))).chars(90)


def limits_of(step: Data) -> str:
    """Who is shown a step."""
    return ", and ".join(f"{key} is {_matched(match)}" for key, match in step.get("when", {}).items())


def _matched(match: Any) -> str:
    if isinstance(match, list):
        return " or ".join(match)
    return " and ".join(
        f"{word} {match[key]:g}" for key, word in (("minimum", "at least"), ("maximum", "at most")) if key in match
    )


def figures(setup: Setup) -> Iterator[tuple[str, str, str]]:
    """The arms, the people and the minutes: each as a figure, a note, and the Design page that sets it."""
    flow, offered = setup.flow, {pk: each for pk, each in setup.conditions.items() if each.offered}
    arms = max(len(offered), 1) * flow.orders
    parts = [counted(len(offered), "condition")] * bool(offered) + [f"{flow.orders} orders"] * (flow.orders > 1)
    plain = offered and not flow.variables
    yield counted(arms, "arm"), " × ".join(parts) or "Everyone meets the same", "conditions" if plain else "variables"
    yield *_people(setup.allocation.cap, [each.weight for each in offered.values()] or [1], flow.orders), "size"
    routes = (route_of(flow, group_for(setup, pk), Arm(pk)) for pk in offered or [None])
    minutes = sorted({max(round(route_seconds(flow, route) / 60), 1) for route in routes})
    span = f"{minutes[0]} to " * (len(minutes) > 1) + counted(minutes[-1], "minute")
    told = f"Participants are told {flow.minutes}" if flow.minutes else "An estimate. Time a pilot."
    yield f"About {span}", told, "basics"


def _people(cap: int | None, weights: list[int], orders: int) -> tuple[str, str]:
    """Arms are level again after each round of allocation."""
    arms, a_round = len(weights) * orders, sum(weights) // gcd(*weights) * orders
    if not cap:
        return (
            "No cap",
            f"Every {a_round:,} people fill the arms evenly" if arms > 1 else "Set how many people you want",
        )
    if cap % a_round:
        note = f"{cap - cap % a_round + a_round:,} would fill the arms evenly"
    else:
        note = f"{cap // arms:,} in each arm" if a_round == arms else "Shared out by weight"
    return counted(cap, "person", "people"), note
