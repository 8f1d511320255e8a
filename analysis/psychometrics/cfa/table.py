"""The parameter table: which cells of a model are fixed, free or held equal, within a group and across groups."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Table:
    """Each array has a row per group and a column per cell."""

    cells: np.ndarray
    """The values of fixed cells, and where the others start."""
    numbers: np.ndarray
    """Each cell's free parameter. Equal cells share one, and a fixed cell has `free`, which is one past the last."""
    free: int

    @classmethod
    def of(cls, cells: np.ndarray, labels: Sequence[Sequence[Hashable | None]]) -> "Table":
        """Cells with one label are held equal, and those labelled None are fixed."""
        named = dict.fromkeys(label for row in labels for label in row if label is not None)
        number = {label: place for place, label in enumerate([*named, None])}
        return cls(cells, np.array([[number[label] for label in row] for row in labels]), len(named))

    @property
    def start(self) -> np.ndarray:
        return self.total(self.cells) / self.total(np.ones_like(self.cells))

    def filled(self, values: np.ndarray) -> np.ndarray:
        """The cells, given the free parameters' values."""
        return np.where(self._is_free, values.take(self.numbers, mode="clip"), self.cells)

    def total(self, by_cell: np.ndarray) -> np.ndarray:
        """Summed over each free parameter's cells, as a gradient is."""
        return np.bincount(self.numbers.ravel(), by_cell.ravel(), self.free + 1)[:-1]

    def pair_total(self, by_pair: np.ndarray) -> np.ndarray:
        """The same for a matrix over each group's pairs of cells, as information is."""
        size = self.free + 1
        return np.bincount(self._pairs, by_pair.ravel(), size * size).reshape(size, size)[:-1, :-1]

    def ties(self, group: int = 0) -> np.ndarray:
        """A row per cell and a column per free parameter, with 1 where the cell holds the parameter."""
        return np.equal.outer(self.numbers[group], np.arange(self.free)).astype(float)

    @cached_property
    def _is_free(self) -> np.ndarray:
        return self.numbers < self.free

    @cached_property
    def _pairs(self) -> np.ndarray:
        return (self.numbers[:, :, None] * (self.free + 1) + self.numbers[:, None, :]).ravel()
