"""Moving and copying the steps in a study's data. Each function changes the data, which is checked afterwards."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import chain, count
from typing import Any

from surveys.definitions.steps import all_steps

Data = dict[str, Any]


def place_of(step: Data, holder: Data) -> int:
    """The step's index in its holder. Two steps may be equal, so `list.index` would not do."""
    return next(place for place, each in enumerate(holder["steps"]) if each is step)


def moves(data: Data, step: Data, holder: Data) -> dict[str, tuple[Data, int]]:
    """The possible moves by name, each with the step's new holder and its index there."""
    steps, place = holder["steps"], place_of(step, holder)
    found = {"up": (holder, place - 1)} if place else {}
    found |= {"down": (holder, place + 1)} if place + 1 < len(steps) else {}
    if holder is not data:
        outer = place_of(holder, data)
        found |= {"out_above": (data, outer), "out_below": (data, outer + 1)}
    elif "repeat" not in step:
        if "up" in found and "repeat" in steps[place - 1]:
            found["in_above"] = (steps[place - 1], len(steps[place - 1].get("steps", ())))
        if "down" in found and "repeat" in steps[place + 1]:
            found["in_below"] = (steps[place + 1], 0)
    return found


def move(data: Data, step: Data, holder: Data, name: str) -> None:
    target, place = moves(data, step, holder)[name]
    remove(step, holder)
    target.setdefault("steps", []).insert(place, step)


def remove(step: Data, holder: Data) -> None:
    del holder["steps"][place_of(step, holder)]


def copy(data: Data, step: Data, holder: Data, taken: set[str]) -> Data:
    """Put a copy after the step, and give it.

    An instrument is asked again on another occasion. A page of the researcher's own questions gets ids that are not
    `taken`, so that it can be reworded.
    """
    twin, new_ids = deepcopy(step), dict[str, str]()
    holder["steps"].insert(place_of(step, holder) + 1, twin)
    for each in all_steps([twin]):
        page = each.get("ask", {})
        for entry in (each, *page.get("questions", ())):
            if "when" in entry:
                entry["when"] = {new_ids.get(key, key): match for key, match in entry["when"].items()}
        if "instrument" in page:
            each.pop("as", None)
            continue
        for question in page.get("questions", ()):
            key = next(key for n in count(2) if (key := f"{question['id'][:95]}_{n}").casefold() not in taken)
            new_ids[question["id"]] = question["id"] = key
            taken.add(key.casefold())
    name_occasions(data)
    return twin


def name_occasions(data: Data) -> None:
    """Where an instrument is asked more than once, give an occasion to each asking that lacks one."""
    askings: dict[str, list[Data]] = {}
    for step in all_steps(data.get("steps")):
        if instrument := step.get("ask", {}).get("instrument"):
            askings.setdefault(instrument["name"], []).append(step)
    for steps in (steps for steps in askings.values() if len(steps) > 1):
        free = _occasions_but({step.get("as", "") for step in steps})
        for step in steps:
            step["as"] = step.get("as") or next(free)


def _occasions_but(used: set[str]) -> Iterator[str]:
    return (name for name in chain(("before", "after"), (f"time {n}" for n in count(3))) if name not in used)
