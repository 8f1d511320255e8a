"""The decisions of a set of trials: by person, by level and by case."""

from collections.abc import Mapping

import numpy as np

from analysis.psychometrics import means
from analysis.psychometrics.decisions import measures
from analysis.psychometrics.decisions.model import crossed_model
from analysis.psychometrics.effects.factorial import describe
from analysis.psychometrics.frames import CASE, People, Trials, level_keys, means_by
from analysis.psychometrics.results.base import Difference, Skipped
from analysis.psychometrics.results.decisions import SHARES, CaseSummary, Decisions
from analysis.psychometrics.sample import Grouping

_ALONE = {"first_accuracy": "accuracy", "ai_accuracy": "accuracy", "first_error": "error", "ai_error": "error"}
"""Each measure of the person or the AI alone, with the same measure of the two together."""


def by_person(trials: Trials) -> dict[str, People]:
    """Each measure that anybody has, ready for `effects`."""
    return {name: trials.people(values) for name, values in _defined(measures.per_trial(trials)).items()}


def decisions(trials: Trials) -> Decisions | Skipped:
    decided, every = measures.decided(trials), measures.per_trial(trials)
    if not decided.any():
        return Skipped(reason="Nobody has made a decision yet.")
    if not (values := _defined(every)):
        return Skipped(reason="Decisions can be measured only against the right answer or the advice.")
    described = {name: describe(trials.people(own), (0, 1) if name in SHARES else None) for name, own in values.items()}
    return Decisions(
        people=len(np.unique(trials.person[decided])),
        trials=decided.sum(),
        undecided=(~decided).sum(),
        levels=level_keys({name: each.names for name, each in trials.groupings.items()}),
        measures={name: measure for name, measure in described.items() if measure},
        team=_team(trials, values),
        cases=_cases(trials, values, decided),
        model=crossed_model(trials, every["accuracy"]),
    )


def _defined(values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: own for name, own in values.items() if not np.isnan(own).all()}


def _team(trials: Trials, values: Mapping[str, np.ndarray]) -> dict[str, Difference]:
    """Paired t tests, each on the trials that have both measures: a level without advice says nothing of the AI."""
    differences = {}
    for alone, together in _ALONE.items():
        if alone in values and together in values:
            both = ~np.isnan(values[alone] + values[together])
            a, b = (trials.people(np.where(both, values[name], np.nan)).means for name in (together, alone))
            if (known := ~np.isnan(a)).any():
                a, b = a[known], b[known]
                test = means.paired(means.summarise(a - b))
                differences[alone] = means.difference((together, alone), means.summarise(a), means.summarise(b), test)
    return means.as_family(differences)


def _cases(trials: Trials, values: Mapping[str, np.ndarray], decided: np.ndarray) -> dict[str, CaseSummary]:
    """Someone who met a case more than once counts once, with their mean."""
    cases = Grouping.of(trials.counted[CASE])
    usable, size = decided & (cases.codes >= 0), len(cases.names)
    meetings, places = np.unique(trials.person[usable] * size + cases.codes[usable], return_inverse=True)
    case = meetings % max(size, 1)
    found = {name: means_by(case, means_by(places, own[usable], len(case)), size) for name, own in values.items()}
    return {
        label: CaseSummary(
            people=people, measures={name: own[at] for name, own in found.items() if not np.isnan(own[at])}
        )
        for at, (label, people) in enumerate(zip(cases.names, np.bincount(case, minlength=size), strict=True))
        if people
    }
