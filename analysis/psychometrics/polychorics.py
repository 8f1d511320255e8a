"""Polychoric correlations: those of the normal variables that ordered answers are taken to cut into steps.

As in lavaan, they are estimated in two steps (Olsson 1979), and their covariances follow Muthén (1984). All pairs of
items are worked on at once, as a stack of two-way tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import pi, sqrt

import numpy as np
from scipy import special

from analysis.psychometrics.moments import Moments
from analysis.psychometrics.results.base import Skipped
from surveys.sentences import in_quotes

MAX_ITEMS = 100
MAX_ANSWERS = 12
_BOUND = 0.999
_NEARLY_PERFECT = 0.99
_IMPOSSIBLE = sqrt(np.finfo(float).eps)
"""As in lavaan, a cell that is less probable than this counts as this probable, and pulls the estimate neither way."""
_FAR = 20.0
"""Stands for an infinite threshold."""
_CHUNK = 2000


@dataclass(frozen=True)
class Polychorics:
    ids: tuple[str, ...]
    n: int
    correlation: np.ndarray
    gamma: np.ndarray
    """n times the covariances of the correlations. A subset shares it, and has its own `places` in it."""
    places: np.ndarray
    """Each pair of items' row of `gamma`."""

    def subset(self, ids: Sequence[str]) -> "Polychorics":
        own = np.ix_(*[[self.ids.index(item_id) for item_id in ids]] * 2)
        return Polychorics(tuple(ids), self.n, self.correlation[own], self.gamma, self.places[own])

    @property
    def variances(self) -> np.ndarray:
        """The diagonal of `covariances`."""
        return self.gamma.diagonal()[self._rows]

    @property
    def covariances(self) -> np.ndarray:
        """Γ of these items' pairs, in the order of the upper triangle."""
        return self.gamma[np.ix_(self._rows, self._rows)]

    @cached_property
    def positive_definite(self) -> bool:
        return bool(np.linalg.eigvalsh(self.correlation)[0] > 1e-8)

    @property
    def cautions(self) -> list[str]:
        caution = (
            "The polychoric correlations are not positive definite, as happens with few people or rare answers. They "
            "are fitted as they are. Treat the ordinal figures as provisional."
        )
        return [] if self.positive_definite else [caution]

    @property
    def _rows(self) -> np.ndarray:
        return self.places[np.triu_indices(len(self.ids), 1)]


def polychorics(moments: Moments) -> Polychorics | Skipped:
    """An answer that nobody chose has no threshold, and an empty cell stays empty except in a 2 × 2 table."""
    ids, n = moments.ids, moments.n
    if not 2 <= len(ids) <= MAX_ITEMS:
        return Skipped(reason=f"Ordinal figures are given for scales of 2 to {MAX_ITEMS} items.")
    if n <= len(ids):
        return Skipped(reason=f"Ordinal figures need more people than items, and there are {n} for {len(ids)}.")
    if moments.constant:
        return Skipped(reason=f"Everyone gave the same answer to {in_quotes(moments.constant)}, so it has no order.")
    chosen = [np.unique(moments.centred[row]) for row in moments.rows]
    if fine := [item_id for item_id, own in zip(ids, chosen, strict=True) if len(own) > MAX_ANSWERS]:
        return Skipped(
            reason=f"Ordinal figures are for at most {MAX_ANSWERS} different answers, "
            f"and {in_quotes(fine[:1])} has more."
        )
    codes = np.array([own.searchsorted(moments.centred[row]) for row, own in zip(moments.rows, chosen, strict=True)])
    tables = _Tables(codes)
    r, settled = tables.estimate(moments.correlation[tables.a, tables.b])
    if (doubtful := np.flatnonzero(~settled | (np.abs(r) > _NEARLY_PERFECT))).size:
        pair = in_quotes([ids[tables.a[doubtful[0]]], ids[tables.b[doubtful[0]]]])
        return Skipped(
            reason=f"The polychoric correlation of {pair} cannot be estimated: their answers are nearly in step, or "
            "some are too rare."
        )
    correlation, places = np.eye(len(ids)), np.zeros((len(ids), len(ids)), int)
    for rows, columns in ((tables.a, tables.b), (tables.b, tables.a)):
        correlation[rows, columns], places[rows, columns] = r, np.arange(len(r))
    return Polychorics(ids, n, correlation, tables.gamma(r), places)


class _Tables:
    """Arrays run over pairs of items, the first item's answers, and the second's.

    An item with fewer answers than the others is padded with answers that nobody gave and nobody could.
    """

    def __init__(self, codes: np.ndarray) -> None:
        """`codes` has a row per item and a column per person, and numbers each item's answers from 0."""
        self.codes, self.size, self.n = codes, codes.max() + 1, codes.shape[1]
        self.a, self.b = np.triu_indices(len(codes), 1)
        self.margins = np.array([np.bincount(row, minlength=self.size) for row in codes])
        below = np.pad(self.margins.cumsum(axis=1), ((0, 0), (1, 0))) / self.n
        self.cuts = special.ndtri(below).clip(-_FAR, _FAR)
        # Owen's formula divides by the thresholds.
        self.cuts[self.cuts == 0] = 1e-100
        counts = np.zeros(len(self.a) * self.size**2)
        for start in range(0, self.n, _CHUNK):
            counts += np.bincount(self._cells(start).ravel(), minlength=len(counts))
        self.counts = counts.reshape(-1, self.size, self.size)

    def estimate(self, pearson: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The most likely correlations given the thresholds, and which of them settled.

        Newton's method, which bisects where a step would leave the range that the slopes so far allow.
        """
        counts, r = self._without_empty_corners(), pearson.clip(-0.95, 0.95)
        low, high = np.full(len(r), -_BOUND), np.full(len(r), _BOUND)
        active = np.arange(len(r))
        for _ in range(100):
            now = r[active]
            share, (slope, bend) = self._inverse_probabilities(now, active), self._derivatives(now, active)
            score = (counts[active] * slope * share).sum(axis=(1, 2))
            curvature = (counts[active] * ((slope * share) ** 2 - bend * share)).sum(axis=(1, 2))
            low[active], high[active] = np.where(score > 0, now, low[active]), np.where(score < 0, now, high[active])
            step = score / curvature.clip(min=1e-300)
            inside = (low[active] <= now + step) & (now + step <= high[active])
            r[active] = np.where(inside, now + step, (low[active] + high[active]) / 2)
            # Newton's error is about the square of its last step. A flat likelihood settles nothing.
            active = active[~inside | (np.abs(step) > 1e-5) | (curvature < 1e-3)]
            if not active.size:
                break
        return r, ~np.isin(np.arange(len(r)), active)

    def gamma(self, r: np.ndarray) -> np.ndarray:
        """n Σ ψψᵀ over people, where ψ is a person's influence on each correlation, also through the thresholds.

        ψ depends only on the cell that the person is in, so it is worked out by cell and looked up.
        """
        every = np.arange(len(r))
        share = self._inverse_probabilities(r, every)
        scores = self._derivatives(r, every)[0] * share
        weights = self.counts * scores * share
        through_first = self._through_thresholds(r, self.a, self.b, weights)
        through_second = self._through_thresholds(r, self.b, self.a, weights.mT)
        information = (self.counts * scores**2).sum(axis=(1, 2), keepdims=True)
        influence = ((scores - through_first[:, :, None] - through_second[:, None, :]) / information).ravel()
        total = np.zeros((len(r), len(r)))
        for start in range(0, self.n, _CHUNK):
            people = influence[self._cells(start)]
            total += people @ people.T
        total *= self.n
        return total

    def _cells(self, start: int) -> np.ndarray:
        """For each pair (row) and a chunk of people, the person's place in the flattened tables."""
        codes = self.codes[:, start : start + _CHUNK]
        cells = (codes * self.size)[self.a]
        cells += codes[self.b]
        cells += np.arange(len(self.a))[:, None] * self.size**2
        return cells

    def _without_empty_corners(self) -> np.ndarray:
        """lavaan moves half a person into the one empty cell of a 2 × 2 table, and keeps the margins."""
        counts, binary = self.counts.copy(), (self.margins > 0).sum(axis=1) == 2
        empty, signs = counts[:, :2, :2] == 0, np.array([[1, -1], [-1, 1]])
        moved = binary[self.a] & binary[self.b] & (empty.sum(axis=(1, 2)) == 1)
        counts[moved, :2, :2] += (empty[moved] * signs).sum(axis=(1, 2), keepdims=True) * signs / 2
        return counts

    def _corners(self, r: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.cuts[self.a[pairs], :, None], self.cuts[self.b[pairs], None, :], r[:, None, None]

    def _inverse_probabilities(self, r: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """1 / each cell's probability, or 0 for an impossible cell. The bivariate normal is by Owen's (1956) T."""
        h, k, r = self._corners(r, pairs)
        below = np.minimum(special.ndtr(h), special.ndtr(k))
        h, k, root = h[:, 1:-1], k[:, :, 1:-1], np.sqrt(1 - r**2)
        below[:, 1:-1, 1:-1] = (
            (special.ndtr(h) + special.ndtr(k) - (h * k < 0)) / 2
            - special.owens_t(h, (k / h - r) / root)
            - special.owens_t(k, (h / k - r) / root)
        )
        probabilities = _by_cell(below)
        return (probabilities > _IMPOSSIBLE) / probabilities.clip(min=_IMPOSSIBLE)

    def _derivatives(self, r: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and second derivatives of each cell's probability by the correlation."""
        h, k, r = self._corners(r, pairs)
        rest = 1 - r**2
        distance = (h**2 - 2 * r * h * k + k**2) / rest
        density = np.exp(-distance.clip(max=500) / 2) / (2 * pi * np.sqrt(rest))
        return _by_cell(density), _by_cell(density * (r + h * k - r * distance) / rest)

    def _through_thresholds(self, r: np.ndarray, own: np.ndarray, other: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What each answer to `own` takes off a correlation's score by moving that item's thresholds: A₂₁ A₁₁⁻¹ s.

        An answer's influence on a threshold is (whether it lies below − the share that does) / (n · the density there),
        and that density cancels the one in A₂₁.
        """
        h, k, r = self.cuts[own, 1:-1, None], self.cuts[other, None, :], r[:, None, None]
        given = np.diff(special.ndtr((k - r * h) / np.sqrt(1 - r**2)), axis=2)
        pull = ((weights[:, :-1] - weights[:, 1:]) * given).sum(axis=2)
        lies_below = np.tri(self.size - 1, self.size)
        return (pull @ lies_below - (pull * special.ndtr(h[:, :, 0])).sum(axis=1, keepdims=True)) / self.n


def _by_cell(at_corners: np.ndarray) -> np.ndarray:
    return np.diff(np.diff(at_corners, axis=1), axis=2)
