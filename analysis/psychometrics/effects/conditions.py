"""Who can be tested: the people who lack nothing, in conditions that form a full crossing."""

from dataclasses import replace
from itertools import product

import numpy as np

from analysis.psychometrics.frames import People, combined
from analysis.psychometrics.sample import Grouping
from surveys.sentences import in_quotes


def complete(people: People) -> People:
    """Without the levels under which nobody has the outcome, and then without anyone who lacks anything."""
    people = _measured_blocks(people)
    lacking = np.isnan(people.values).any(axis=1) | (combined(people.between, people.n) < 0) | (not people.values.size)
    for values in people.covariates.values():
        lacking |= np.isnan(values)
    return people.only(~lacking)


def _measured_blocks(people: People) -> People:
    """Reliance, for one, is not defined under a level that gives no advice."""
    measured = {name: ~np.isnan(people.by_level(name)).all(axis=0) for name in people.within if people.values.size}
    blocks = [all(known) for known in product(*measured.values())]
    if all(blocks):
        return people
    return replace(
        people,
        values=people.values[:, blocks],
        within={name: tuple(np.array(people.within[name], object)[known]) for name, known in measured.items()},
        positions=None if people.positions is None else people.positions[:, blocks],
    )


def conditions(people: People) -> Grouping:
    """The combinations of between-person levels that have people, as one variable."""
    names = tuple(map(", ".join, product(*(each.names for each in people.between))))
    return Grouping("condition", names, combined(people.between, people.n)).only(slice(None))


def in_control(people: People) -> np.ndarray:
    """Whether each person's condition stands outside the crossing: its levels occur only with each other."""
    varied = [each for each in people.between if len(each.names) > 1]
    if len(varied) < 2:
        return np.zeros(people.n, bool)
    condition = combined(varied, people.n)
    together = np.bincount(condition)[condition]
    outside = np.all([np.bincount(each.codes)[each.codes] == together for each in varied], axis=0)
    # Where every condition is like that, there is no crossing to stand outside of.
    return outside & ~outside.all()


def without_constants(people: People) -> People:
    """Without the variables that have one level."""
    return replace(
        people,
        between=tuple(each for each in people.between if len(each.names) > 1),
        within={name: levels for name, levels in people.within.items() if len(levels) > 1},
    )


def too_thin(people: People) -> str | None:
    """Why the conditions cannot be tested, if one has nobody or one person."""
    names = list(map(", ".join, product(*(each.names for each in people.between))))
    sizes = np.bincount(combined(people.between, people.n), minlength=len(names))
    if empty := [name for name, size in zip(names, sizes, strict=True) if not size]:
        return f"Nobody with complete data is in {in_quotes(empty)}, so the variables' effects cannot be told apart."
    if people.n < 2:
        return "One person's data cannot show an effect."
    if alone := [name for name, size in zip(names, sizes, strict=True) if size == 1]:
        return f"Only one person with complete data is in {in_quotes(alone)}. A test needs two in each condition."
    return None
