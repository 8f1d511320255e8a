"""Changing a study's variables, so that its conditions and steps follow."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from surveys import columns
from surveys.definitions.design import Variable, crossing
from surveys.definitions.steps import all_steps

Data = dict[str, Any]
Levels = Mapping[str, str]


def set_variables(data: Data, changes: Sequence[tuple[Variable | None, Variable]]) -> dict[str, str]:
    """Replace the variables with the second of each pair, which was the first. `data` is changed.

    Gives each renamed condition's new name by its old one, which the caller has the study follow.
    Raises `ValueError` if they cross to too many conditions.
    """
    names = {old.name: new.name for old, new in changes if old}
    levels = {old.name: _renamed_levels(old, new) for old, new in changes if old}
    was_within = {old.name for old, _ in changes if old and old.within}
    for entry in _limited(data):
        entry["when"] = {
            names.get(key, key): [levels[key].get(each, each) for each in match] if key in levels else match
            for key, match in entry["when"].items()
        }
    within = [new.name for _, new in changes if new.within]
    data["steps"] = list(_repeats_kept(data.get("steps", ()), names, within))
    data["steps"] += [{"repeat": [name]} for name in within if name not in map(names.get, was_within)]
    data["variables"] = [new.to_data() for _, new in changes]
    return _recross(data, changes, names, levels)


def _renamed_levels(old: Variable, new: Variable) -> dict[str, str]:
    """A level is renamed when a name that is new stands on the line of one that has gone."""
    pairs = zip(old.levels, new.levels, strict=False)
    return {was: now for was, now in pairs if was not in new.levels and now not in old.levels}


def _limited(data: Data) -> list[Data]:
    """The steps and questions that have a `when`."""
    steps = list(all_steps(data.get("steps")))
    questions = [question for step in steps for question in step.get("ask", {}).get("questions", ())]
    return [entry for entry in (*steps, *questions) if "when" in entry]


def _repeats_kept(steps: Sequence[Data], names: Mapping[str, str], within: list[str]) -> Iterator[Data]:
    """A repeat that is left without a variable gives way to the steps inside it."""
    for step in steps:
        if "repeat" not in step:
            yield step
        elif left := [names[name] for name in step["repeat"] if names.get(name) in within]:
            yield step | {"repeat": left}
        else:
            yield from (each | {"when": step.get("when", {}) | each.get("when", {})} for each in step.get("steps", ()))


def _recross(
    data: Data,
    changes: Sequence[tuple[Variable | None, Variable]],
    names: Mapping[str, str],
    levels: Mapping[str, Mapping[str, str]],
) -> dict[str, str]:
    """Each cell takes over from the conditions that agree with it. A cell that was left out stays out."""
    pairs = [(old, new) for old, new in changes if not new.within]
    kept = {
        new.name: [levels[old.name].get(level, level) for level in old.levels]
        for old, new in pairs
        if old and not old.within
    }
    cells = [each for each in data.get("conditions", ()) if each.get("levels")]
    controls = [each for each in data.get("conditions", ()) if not each.get("levels")]

    def now(condition: Data) -> Levels:
        own = condition["levels"].items()
        return {names[name]: levels[name].get(level, level) for name, level in own if names.get(name) in kept}

    same_variables = len(kept) == len(pairs) and all(len(each["levels"]) == len(kept) for each in cells)
    conditions, renamed, heirs = [], {}, dict[str, list[str]]()
    for cell in crossing(tuple(new for _, new in pairs)):
        parents = [each for each in cells if kept and now(each).items() <= cell.levels.items()]
        if same_variables and parents:
            for each in parents:
                if each["name"] == ", ".join(each["levels"].get(old.name, "") for old, _ in pairs if old):
                    renamed[each["name"]] = cell.name
                conditions.append(each | {"name": renamed.get(each["name"], each["name"]), "levels": cell.levels})
        elif parents or not kept or any(cell.levels[name] not in known for name, known in kept.items()):
            conditions.append((parents[0] if parents else {}) | cell.to_data())
            for each in parents:
                heirs.setdefault(each["name"], []).append(cell.name)
    for when in (entry["when"] for entry in _limited(data) if columns.CONDITION in entry["when"]):
        when[columns.CONDITION] = list(
            dict.fromkeys(heir for name in when[columns.CONDITION] for heir in heirs.get(name, [name]))
        )
    data["conditions"] = [*conditions, *controls]
    return {old: new for old, new in renamed.items() if old != new}
