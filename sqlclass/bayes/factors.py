"""What one feature adds to each class's score. Tables are here, and densities in curves.py."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sqlclass import expressions as ex
from sqlclass.bayes.cells import Cells
from sqlclass.scoring.inputs import Inputs
from sqlclass.scoring.shortcuts import CodedInput
from sqlclass.scoring.softmax import IMPOSSIBLE, constant

ByClass = Sequence[float]
Counts = Mapping[int, ByClass]
"""The weight of each class, by cell."""
_Values = Mapping[tuple[int, ...], Mapping[int, float]]
"""By the parents' cells, and then the feature's own."""

_LONGEST_LIST = 200_000


class Factor(ABC):
    """Each method gives None for an expression that would be 0 in every row."""

    @abstractmethod
    def log_likelihood(self, inputs: Inputs, label: int) -> ex.Expr | None:
        """ln P(the row's value | class); 0 if the value is skipped."""

    def score(self, inputs: Inputs, label: int) -> ex.Expr | None:
        """The log-likelihood, give or take what all classes share, and apart from a veto."""
        return self.log_likelihood(inputs, label)

    def veto(self, inputs: Inputs, label: int) -> ex.Expr | None:
        """Above 0 where the likelihood is exactly 0."""
        return None

    @abstractmethod
    def records(self) -> Iterator[tuple[dict[str, object], ByClass]]:
        """The rows of a readable table: what each is about, and its number for each class."""


@dataclass(frozen=True)
class Table(Factor):
    """P(cell | class), or P(cell | class, the parents' cells)."""

    cells: Cells
    counts: Counts
    laplace: float
    """In units of weight."""
    parents: Sequence[Cells] = ()
    given_parents: Mapping[tuple[int, ...], Counts] = field(default_factory=dict)
    """Where the parents are missing, or were never seen together, `counts` stands in."""

    def log_likelihood(self, inputs: Inputs, label: int) -> ex.Expr | None:
        return self._write(inputs, lambda shares: _log(shares[label], IMPOSSIBLE))

    def score(self, inputs: Inputs, label: int) -> ex.Expr | None:
        # Measured against the first class, two classes need one lookup and not two.
        if label == 0:
            return None
        return self._write(inputs, lambda shares: _log(shares[label], 0) - _log(shares[0], 0))

    def veto(self, inputs: Inputs, label: int) -> ex.Expr | None:
        if all(all(shares) for table in self._shares.values() for shares in table.values()):
            return None
        return self._write(inputs, lambda shares: float(shares[label] == 0))

    def records(self) -> Iterator[tuple[dict[str, object], ByClass]]:
        for context, table in self._shares.items():
            given = ", ".join(
                f"{parent.feature.name}{' =' if parent.feature.is_category else ''} "
                f"{parent.label(cell)}"
                for parent, cell in zip(self.parents, context, strict=False)
            )
            for cell, shares in table.items():
                yield {"given": given, "value": self.cells.label(cell)}, shares

    @cached_property
    def _shares(self) -> dict[tuple[int, ...], dict[int, ByClass]]:
        """The likelihoods by the parents' cells, with () for the table that ignores them."""
        seen = [cell for cell in sorted(self.counts) if any(self.counts[cell])]
        if not seen:
            return {}
        whole = sum(sum(self.counts[cell]) for cell in seen)
        of_all_rows = {
            cell: [sum(self.counts[cell]) / whole] * len(self.counts[cell]) for cell in seen
        }
        plain = self._smoothed(self.counts, of_all_rows)
        return {(): plain} | {
            context: self._smoothed(counts, plain) for context, counts in self.given_parents.items()
        }

    def _smoothed(self, counts: Counts, fallback: Counts) -> dict[int, ByClass]:
        """`fallback` names the cells, and answers for a class with nothing to divide by."""
        added = self.laplace * len(fallback)
        totals = [sum(column) + added for column in zip(*counts.values(), strict=True)]
        nothing = [0.0] * len(totals)
        return {
            cell: [
                (count + self.laplace) / total if total else share
                for count, total, share in zip(
                    counts.get(cell, nothing), totals, shares, strict=True
                )
            ]
            for cell, shares in fallback.items()
        }

    def _write(self, inputs: Inputs, measure: Callable[[ByClass], float]) -> ex.Expr | None:
        values = {
            context: {cell: measure(of) for cell, of in table.items()}
            for context, table in self._shares.items()
        }
        if not any(any(table.values()) for table in values.values()):
            return None
        return self._from_list(inputs, values) or self._by_cases(inputs, values)

    def _from_list(self, inputs: Inputs, values: _Values) -> ex.Expr | None:
        axes = [*self.parents, self.cells]
        shape = [axis.size + 1 for axis in axes]
        columns = [one for axis in axes if isinstance(one := inputs[axis.feature.name], CodedInput)]
        if len(columns) < len(axes) or math.prod(shape) > _LONGEST_LIST:
            return None
        grid = np.zeros(shape)
        for context, table in values.items():  # The table that ignores the parents comes first.
            grid[context][..., list(table)] = list(table.values())
        index = columns[0].cell
        for column, size in zip(columns[1:], shape[1:], strict=True):
            index = ex.add([ex.product([index, ex.number(size)]), column.cell])
        return columns[0].shortcuts.pick(grid.ravel().tolist(), index)

    def _by_cases(self, inputs: Inputs, values: _Values) -> ex.Expr:
        lookups = {context: self._lookup(inputs, table) for context, table in values.items()}
        plain = lookups.pop(()) or constant(0)
        branches = [
            (self._is_context(inputs, context), lookup or constant(0))
            for context, lookup in lookups.items()
        ]
        return ex.case(branches, plain)

    def _is_context(self, inputs: Inputs, context: Sequence[int]) -> ex.Expr:
        pairs = zip(self.parents, context, strict=True)
        return ex.all_of([one.holds(inputs[one.feature.name], [cell]) for one, cell in pairs])

    def _lookup(self, inputs: Inputs, values: Mapping[int, float]) -> ex.Expr | None:
        cells_of: dict[float, list[int]] = defaultdict(list)
        for cell, value in values.items():
            if value:
                cells_of[value].append(cell)
        if not cells_of:
            return None
        column = inputs[self.cells.feature.name]
        branches = [
            (self.cells.holds(column, cells), ex.number(value)) for value, cells in cells_of.items()
        ]
        # One DOUBLE among its results makes the whole CASE a DOUBLE.
        return ex.case(branches, constant(0))


def _log(share: float, of_zero: float) -> float:
    return math.log(share) if share else of_zero
