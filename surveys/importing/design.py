"""Fitting a file's groups and conditions to the study's.

A study gains those that it lacks. They are not offered to people who take part through its link.
"""

from collections.abc import Iterable

from surveys import columns
from surveys.importing.plan import Plan
from surveys.importing.reader import Reading
from surveys.importing.summary import Problem
from surveys.models import Study
from surveys.studies.setup import setup_of
from surveys.tables.words import first_few, folded

MAX_NAMES = 50


def fit(plan: Plan, study: Study, reading: Reading) -> None:
    conditions = {folded(condition.name): condition for condition in setup_of(study).conditions.values()}
    roles = plan.summary.roles
    if "group" in roles and roles.get("condition", roles["group"]) == roles["group"]:
        _choose_between_group_and_condition(plan, set(conditions))
    groups = {folded(name) for name in study.groups.values_list("name", flat=True)}
    plan.new_groups = _unknown((row.group for row in plan.rows), groups)
    new_conditions = _unknown((row.condition for row in plan.rows), set(conditions))
    plan.new_conditions = {name: _about_condition(reading, name) for name in new_conditions}
    _announce(plan, "condition", new_conditions, len(conditions))
    _announce(plan, "stakeholder group", plan.new_groups, len(groups))
    domains = {name: condition.domain for name, condition in conditions.items()}
    for row in plan.rows if "domain" in roles else ():
        # Left empty, the response follows its condition if that is edited.
        if row.condition and row.fields["domain"] == domains.get(folded(row.condition)):
            row.fields["domain"] = ""


def _unknown(names: Iterable[str | None], known: set[str]) -> list[str]:
    return sorted(name for name in set(names) if name and folded(name) not in known)


def _choose_between_group_and_condition(plan: Plan, conditions: set[str]) -> None:
    """`--group condition` is how `analyse` compares conditions. A study knows them as conditions."""
    roles, names = plan.summary.roles, {row.group for row in plan.rows}
    if (any(names) and not _unknown(names, conditions)) or "condition" in roles:
        roles["condition"] = roles.pop("group")
        for row in plan.rows:
            row.group, row.condition = None, row.group


def _about_condition(reading: Reading, name: str) -> dict[str, str]:
    """The polarity and domain on which all of a condition's rows agree."""
    rows = reading.frame.index[reading.frame.get(columns.CONDITION, reading.frame.get(columns.GROUP)) == name]
    polarity = reading.table.find(columns.POLARITY)
    polarities = {folded(text) for text in polarity.cells()[rows]} if polarity else set()
    domains = set(reading.frame.loc[rows, columns.DOMAIN].fillna("")) if columns.DOMAIN in reading.frame else set()
    return {
        "polarity": polarities.pop() if polarities in ({"positive"}, {"negative"}) else "",
        "domain": domains.pop() if len(domains) == 1 else "",
    }


def _announce(plan: Plan, kind: str, names: list[str], present: int) -> None:
    if present + len(names) > MAX_NAMES:
        cause = f"The file has {len(names)} new {kind}s, but a study may have at most {MAX_NAMES}."
        plan.summary.problems.append(Problem(cause=cause, fix="Choose another column."))
    elif names:
        plan.summary.notes.append(
            f"The study gains the {kind}{'s' if names[1:] else ''} {first_few(names)}, "
            "which will not be offered to people who take part through its link."
        )
