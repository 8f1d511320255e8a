"""Which sets of people a report may describe, so that no subtraction leaves fewer than five.

A set of people is known here only by its tally of answers, which the report gives anyway. Two tallies never differ by
more people than the sets do. So nothing has to record who was counted, and people are recognised even if they are
imported again under new ids. On a very short scale two unrelated sets can have like tallies by chance, and then more is
hidden than need be.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

from analysis.psychometrics.results.scores import ScoreSummary

SMALLEST_GROUP = 5
_MOST_COMBINED = 7
"""With more groups than this, there are too many sums of them to try."""


@dataclass(frozen=True)
class Tally:
    people: int
    answers: dict[tuple[str, int], tuple[int, ...]]
    """By an item's id and its number of points: how many people chose each point."""

    @classmethod
    def of(cls, scores: ScoreSummary) -> "Tally":
        counts = {name: item.counts or item.first_counts for name, item in scores.items.items()}
        counts |= {f" digest {name}": own for name, own in scores.digests.items()}
        return cls(scores.overall.n, {(name, len(own)): own for name, own in counts.items()})

    @property
    def size(self) -> int:
        """The fewest ratings that it can be made of.

        A total lacks the earlier ratings of those who rated again, so the total less a version has negative counts.
        """
        signed = (sum(map(abs, counts)) for counts in self.answers.values() if counts and min(counts) < 0)
        return max([abs(self.people), *signed])

    def __add__(self, other: "Tally") -> "Tally":
        return self._combined(other, operator.add)

    def __sub__(self, other: "Tally") -> "Tally":
        return self._combined(other, operator.sub)

    def _combined(self, other: "Tally", how: Callable[[int, int], int]) -> "Tally":
        items = self.answers.keys() & other.answers.keys()
        answers = {item: tuple(map(how, self.answers[item], other.answers[item])) for item in items}
        return Tally(how(self.people, other.people), answers)


Groups = Mapping[str, Tally]


class Reader:
    """Someone who keeps every tally that they are shown, and adds and subtracts them."""

    def __init__(self, *, corrections: bool = False) -> None:
        """With `corrections`, one set of answers gone and another new may be one person whose row was corrected."""
        self._corrections = corrections
        self._breakdowns: list[tuple[Tally, Groups]] = []
        self._known: dict[int, list[Tally]] = defaultdict(list)

    def read(self, whole: Tally, groups: Groups) -> None:
        self._breakdowns.append((whole, groups))
        for tally in _sums(whole, groups):
            if tally not in self._known[tally.people]:
                self._known[tally.people].append(tally)

    def knows(self, tally: Tally) -> bool:
        return any(self._apart(tally, known) == 0 for known in self._known[tally.people])

    def singled_out(self, tally: Tally) -> int:
        """How many people this tally would single out, by itself or beside a known one: from 1 to 4, or 0."""
        if tally.size < SMALLEST_GROUP:
            return tally.size
        sizes = range(tally.people - SMALLEST_GROUP + 1, tally.people + SMALLEST_GROUP)
        gaps = (self._apart(tally, known) for size in sizes for known in self._known[size])
        return next(filter(_few, gaps), 0)

    def gives_away_an_item(self, tally: Tally) -> bool:
        """Whether an item has 1 to 4 answers, or differs by as few from a known tally. For a short form."""
        known = [each.answers for tallies in self._known.values() for each in tallies]
        return any(
            _few(sum(counts))
            or any(_few(sum(map(abs, map(operator.sub, counts, each[item])))) for each in known if item in each)
            for item, counts in tally.answers.items()
        )

    def may_read(self, whole: Tally, groups: Groups) -> bool:
        """Whether the total and all of its groups are safe."""
        return whole.people > 0 and self._is_safe(whole, groups)

    def show(self, whole: Tally, groups: Groups) -> list[str]:
        """Read the groups that are safe beside their total, and return their names.

        A group that singles anyone out is hidden, and so are enough others that the total gives nothing away.
        """
        shown = {name: tally for name, tally in groups.items() if not self.singled_out(tally)}
        while shown and not self._is_safe(whole, shown):
            smallest_first = sorted(shown, key=lambda name: groups[name].people)
            choices = [{name: groups[name] for name in shown if name != hidden} for hidden in smallest_first]
            shown = next((choice for choice in choices if self._is_safe(whole, choice)), choices[0])
        self.read(whole, shown)
        return list(shown)

    def _is_safe(self, whole: Tally, groups: Groups) -> bool:
        for other_whole, other_groups in self._breakdowns:
            in_both = groups.keys() & other_groups.keys()
            rest = _rest(whole, (groups[name] for name in in_both))
            if _few(self._apart(rest, _rest(other_whole, (other_groups[name] for name in in_both)))):
                return False
        return not any(map(self.singled_out, _sums(whole, groups)))

    def _apart(self, first: Tally, second: Tally) -> int:
        """The fewest people by whom two sets differ, counted up to five. Sets with no item in common are far apart."""
        items, most = first.answers.keys() & second.answers.keys(), 0
        for item in items:
            unmatched = sum(map(abs, map(operator.sub, first.answers[item], second.answers[item])))
            gap = (unmatched + abs(first.people - second.people)) // 2 if self._corrections else unmatched
            if (most := max(most, gap)) >= SMALLEST_GROUP:
                return SMALLEST_GROUP
        return most if items else SMALLEST_GROUP


def _few(people: int) -> bool:
    return 0 < people < SMALLEST_GROUP


def _rest(whole: Tally, parts: Iterable[Tally]) -> Tally:
    return reduce(operator.sub, parts, whole)


def _sums(whole: Tally, groups: Groups) -> Iterator[Tally]:
    """What a reader can work out from one breakdown: any groups together, and everyone else."""
    yield whole
    yield _rest(whole, groups.values())
    for size in range(1, len(groups) + 1) if len(groups) <= _MOST_COMBINED else (1,):
        for some in combinations(groups.values(), size):
            yield (together := reduce(operator.add, some))
            yield whole - together
