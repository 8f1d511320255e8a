"""Renaming a stakeholder group or a condition everywhere in a study's data."""

from collections.abc import Mapping
from typing import Any

from surveys import columns
from surveys.definitions.steps import all_steps
from surveys.definitions.when import GROUP

Renamed = Mapping[str, Mapping[str, str]]
"""Under "groups" and "conditions": each new name by the old one."""


def follow(data: dict[str, Any], renamed: Renamed) -> None:
    """Make whatever refers to an old name refer to the new one. `data` is changed."""
    names = {GROUP: renamed.get("groups", {}), columns.CONDITION: renamed.get("conditions", {})}
    # A control's name stands for its level of each between-person variable.
    controls = {each.get("name") for each in data.get("conditions", ()) if not each.get("levels")}
    of_controls = {old: new for old, new in names[columns.CONDITION].items() if new in controls}
    for condition in data.get("conditions", ()):
        names |= dict.fromkeys(condition.get("levels", ()), of_controls)
    steps = list(all_steps(data.get("steps")))
    pages = [step["ask"] for step in steps if "ask" in step]
    questions = [*data.get("screening", ()), *(each for page in pages for each in page.get("questions", ()))]
    for when in (entry["when"] for entry in (*steps, *questions) if "when" in entry):
        when |= {key: [new.get(name, name) for name in when[key]] for key, new in names.items() if key in when}
    for condition in data.get("conditions", ()):
        if group := condition.get("group"):
            condition["group"] = names[GROUP].get(group, group)
    analysis = data.get("analysis", {})
    # Where nothing has polarity, the default compares conditions or groups.
    compared = {columns.GROUP: names[GROUP], columns.CONDITION: names[columns.CONDITION]}
    compared[columns.POLARITY] = {**names[GROUP], **names[columns.CONDITION]}
    if "contrast" in analysis and (new := compared.get(analysis.get("compare", columns.POLARITY))):
        analysis["contrast"] = [new.get(name, name) for name in analysis["contrast"]]
