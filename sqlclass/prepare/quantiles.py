"""Exact weighted quantiles, without a sort and without holding a column.

The engine counts a column on a grid. The cells that hold a wanted quantile are counted again on a
finer grid, until each holds a single value. That takes about three passes.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqlclass import expressions as ex
from sqlclass.data.bins import Floats, Grid
from sqlclass.data.moments import double_range, exact_weight, number_of
from sqlclass.data.source import select
from sqlclass.data.survey import Profile, Survey

_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Distribution:
    """Runs of a column's values, in order. Those at the shares asked for hold one value each."""

    lows: Floats
    highs: Floats
    weights: Floats

    @property
    def is_empty(self) -> bool:
        return not len(self.weights)

    def quantile(self, share: float) -> float:
        """The value at this share of the weight; the middle of two if it falls between them."""
        first, last = self._runs_at(share)
        return float(self.highs[first] / 2 + self.lows[last] / 2)

    def gaps(self, shares: Sequence[float]) -> list[tuple[float, float]]:
        """The neighbouring values between which to cut, as near each share as ties allow."""
        ends = self._ends()[:-1]
        if len(ends) <= len(shares) and (self.lows == self.highs).all():
            chosen = list(range(len(ends)))
        else:
            distances = (np.abs(ends - share) for share in shares if len(ends))
            chosen = sorted({int(np.argmax(one <= one.min() + _TOLERANCE)) for one in distances})
        return [(float(self.highs[run]), float(self.lows[run + 1])) for run in chosen]

    def unsettled(self, shares: Sequence[float]) -> list[int]:
        """The runs that must be counted more finely."""
        if len(self.weights) <= len(shares) + 1:  # Few values, perhaps: find them all.
            runs = set(range(len(self.weights)))
        else:
            runs = {run for share in shares for run in self._runs_at(share)}
        return sorted(run for run in runs if self.lows[run] < self.highs[run])

    def _ends(self) -> Floats:
        return np.asarray(np.cumsum(self.weights) / self.weights.sum(), dtype=np.float64)

    def _runs_at(self, share: float) -> tuple[int, int]:
        found = np.searchsorted(self._ends()[:-1], [share - _TOLERANCE, share + _TOLERANCE])
        return int(found[0]), int(found[1])


def distributions(
    found: Survey, columns: Sequence[Profile], shares: Sequence[float]
) -> list[Distribution]:
    """One for each ordered column, as doubles, exact at `shares`."""
    grids = {index: Grid((double_range(column),)) for index, column in enumerate(columns)}
    runs: list[list[tuple[float, float, float]]] = [[] for _ in columns]
    result = {}
    while grids:
        queries = [_histogram(found, index, columns[index], grid) for index, grid in grids.items()]
        with found.engine.tuned_for(found.usable.rows):
            cells = found.rereading.rows_of_each(queries)
        for index, _, weight, low, high, *_ in cells:
            runs[index].append((low, high, weight))
        counted, grids = grids, {}
        for index, grid in counted.items():
            ordered = sorted(runs[index])
            result[index] = Distribution(*np.array(ordered, dtype=float).reshape(-1, 3).T)
            unsettled = dict.fromkeys(result[index].unsettled(shares))
            finer = Grid(tuple(ordered[run][:2] for run in unsettled))
            # A grid cannot part the very smallest doubles, and then it comes back unchanged.
            if unsettled and finer != grid:
                grids[index] = finer
                runs[index] = [run for at, run in enumerate(ordered) if at not in unsettled]
    return [result[index] for index in range(len(columns))]


def _histogram(found: Survey, index: int, column: Profile, grid: Grid) -> ex.Expr:
    engine, value = found.engine, ex.column("value")
    columns = {
        "value": number_of(engine, column),
        "frequency": exact_weight(found),
        "mark": ex.number(0),
    }
    rows = found.rereading.select([ex.alias(one, name) for name, one in columns.items()])
    if grid.pieces != (double_range(column),):
        on_grid = [ex.between(value, ex.number(low), ex.number(high)) for low, high in grid.pieces]
        rows = select(engine, rows, [*map(ex.column, columns)], ex.any_of(on_grid))
    cell = grid.cell(engine, value)
    return engine.fill("data/histogram", index=index, rows=rows, cell=cell, cells=grid.cells)
