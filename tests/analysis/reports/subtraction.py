"""What a reader can work out from the totals of given sets of people, by plain linear algebra."""

from collections import Counter
from itertools import combinations

import numpy as np
from scipy.linalg import null_space


def smallest_recoverable(sets):
    """The fewest people, if under five, to whom some combination of the sets' totals applies alone."""
    sets = list({frozenset(each) for each in sets})
    # People in exactly the same sets cannot be told apart, so each such class is one unknown.
    classes = Counter(tuple(pk in each for each in sets) for pk in set().union(*sets))
    if not classes:
        return None
    sizes = list(classes.values())
    # A combination is zero outside some classes exactly if their rows of the null space are dependent.
    null = null_space(np.array(list(classes), float).T)
    small = [place for place, size in enumerate(sizes) if size < 5]
    found = []
    for count in range(1, 5):
        eligible = [place for place in small if sizes[place] + count <= 5]
        chosen = np.array(list(combinations(eligible, count)), int).reshape(-1, count)
        people = np.array(sizes)[chosen].sum(axis=1)
        rows = null[chosen[people < 5]]
        dependent = np.linalg.eigvalsh(rows @ rows.transpose(0, 2, 1))[:, 0] < 1e-10
        found += people[people < 5][dependent].tolist()
    return min(found, default=None)
