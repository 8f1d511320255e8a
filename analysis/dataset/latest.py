"""The rule by which someone who has rated several times counts once."""

import numpy as np


def latest_ratings(people: np.ndarray, covered: np.ndarray) -> np.ndarray:
    """Which rows count in a figure: each person's latest, among the rows that the figure covers.

    The rows are first-wave responses in the order of their ids, which is the order in which a person gave them.
    `people` has each row's participant. `covered` is true for the rows that are included and pass the figure's filter.
    """
    newest_first = np.flatnonzero(covered)[::-1]
    _, first_seen = np.unique(people[newest_first], return_index=True)
    counted = np.zeros(len(people), bool)
    counted[newest_first[first_seen]] = True
    return counted
