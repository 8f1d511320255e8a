"""Answers reduced once to their covariances, from which reliability and factor analysis work."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from analysis.psychometrics.means import NOISE
from surveys.sentences import in_quotes

FEWEST_FOR_FACTORS = 50
_SINGULAR = 1e-8


@dataclass(frozen=True)
class Moments:
    ids: tuple[str, ...]
    covariance: np.ndarray
    """With divisor n − 1."""
    centred: np.ndarray
    """A row per item and a column per person. A subset shares it, and has its own `rows` of it."""
    rows: np.ndarray
    means: np.ndarray

    @classmethod
    def of(cls, ids: Sequence[str], answers: np.ndarray) -> "Moments":
        """From complete answers, with a row per person."""
        centred = np.array(answers.T, float, order="C")
        means = centred.sum(axis=1) / max(len(answers), 1)
        centred -= means[:, None]
        return cls(tuple(ids), centred @ centred.T / max(len(answers) - 1, 1), centred, np.arange(len(ids)), means)

    def subset(self, ids: Sequence[str]) -> "Moments":
        places = [self.ids.index(item_id) for item_id in ids]
        covariance = self.covariance[np.ix_(places, places)]
        return Moments(tuple(ids), covariance, self.centred, self.rows[places], self.means[places])

    @property
    def n(self) -> int:
        return self.centred.shape[1]

    @property
    def ml_covariance(self) -> np.ndarray:
        return self.covariance * (self.n - 1) / self.n

    @cached_property
    def constant(self) -> list[str]:
        return [each for each, variance in zip(self.ids, self.covariance.diagonal(), strict=True) if variance < NOISE]

    def varying(self) -> "Moments":
        return self.subset([each for each in self.ids if each not in self.constant]) if self.constant else self

    @cached_property
    def fits(self) -> dict[Any, Any]:
        """By model, for `cfa.estimation.by_likelihood`."""
        return {}

    @cached_property
    def correlation(self) -> np.ndarray:
        return correlations(self.covariance).clip(-1, 1)

    def why_singular(self) -> str | None:
        """Why no factor model can be fitted, if so."""
        if len(self.ids) < 3:
            return "A factor model needs at least three items."
        if self.n <= len(self.ids):
            return f"A factor model needs more people than items, and there are {self.n} for {len(self.ids)}."
        if self.constant:
            return f"Everyone gave the same answer to {in_quotes(self.constant)}, so no factor model can be fitted."
        values, vectors = np.linalg.eigh(self.correlation)
        if values[0] > _SINGULAR:
            return None
        involved = np.abs(vectors[:, values <= _SINGULAR]).max(axis=1) > 1e-4
        names = in_quotes([item_id for item_id, tied in zip(self.ids, involved, strict=True) if tied])
        return f"The answers to {names} repeat or follow exactly from one another, so no factor model can be fitted."

    def why_not_factored(self) -> str | None:
        if len(self.ids) >= 3 and self.n < FEWEST_FOR_FACTORS:
            return f"Factor analysis needs at least {FEWEST_FOR_FACTORS} people, and this has {self.n}."
        return self.why_singular()


def correlations(covariance: np.ndarray) -> np.ndarray:
    """Of one covariance matrix, or a stack of them."""
    sd = np.sqrt(np.diagonal(covariance, axis1=-2, axis2=-1))
    return covariance / sd[..., :, None] / sd[..., None, :]


def small_sample(n: int, recommended: int) -> list[str]:
    caution = f"This rests on {n} people, under the {recommended} recommended. Treat it as provisional."
    return [caution] if n < recommended else []
