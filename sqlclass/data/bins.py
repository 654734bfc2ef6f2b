"""Bins that follow a column's own distribution, whatever the row order, thread count or engine.

Arithmetic gives each value a cell of a fine grid. The engine counts the cells, and where one is
crowded (beside an outlier, say) the grid gets a finer piece there and is counted again. Cells are
then joined into bins. As a cell's real lowest and highest values are counted with it, a cut
between two bins sends every training value the way its bin went.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.rereading import Rereading
from sqlclass.data.steps import sharp_steps
from sqlclass.engines.base import Engine

_CELLS_IN_A_PIECE = 4096
_CELLS_IN_A_GRID = 32_000  # so that a cell number is two bytes, which group fastest
_MOST_ROUNDS = 8
_NEW_PIECES_IN_A_ROUND = 3
_GAP_WITHIN_A_CROWD = 16
# This share of the bins is spaced by log-odds, down to tails of this size, so that a rare class
# at one end of a column can be cut off.
_TAIL_SHARE_OF_BINS = 0.2
_SMALLEST_TAIL = 1e-5
# A cell beside a step in the target is divided if it holds more than this share of all rows, or of
# the rows on the step's smaller side.
_STEP_PRECISION = 0.0005
_SIDE_PRECISION = 0.02

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Grid:
    pieces: tuple[tuple[float, float], ...]
    """The lowest and highest value of each piece, in rising order."""
    is_curved: bool = False
    """Whether the one piece has finer cells at its low end, where amounts of money, time and the
    like crowd. That spares most columns a second count. Otherwise pieces are divided evenly."""

    @property
    def cells_in_a_piece(self) -> int:
        return min(_CELLS_IN_A_PIECE, _CELLS_IN_A_GRID // len(self.pieces))

    @property
    def cells(self) -> int:
        return len(self.pieces) * self.cells_in_a_piece

    def cell(self, engine: Engine, value: ex.Expr) -> ex.Expr:
        """The value's cell number, which never falls as the value rises."""
        if self.is_curved:
            ((low, high),) = self.pieces
            scale = _scale((self.cells_in_a_piece - 1) ** 2, low, high)
            return engine.fill("data/curved_cell", value=value, low=low, scale=scale)
        cells = []
        for index, (low, high) in enumerate(self.pieces):
            scale = _scale(self.cells_in_a_piece - 1, low, high)
            holes = {"low": low, "scale": scale, "first": index * self.cells_in_a_piece}
            cells.append(engine.fill("data/cell", value=value, **holes))
        tests = [ex.binary(exp.LTE, value, ex.number(high)) for _, high in self.pieces[:-1]]
        return ex.case(zip(tests, cells, strict=False), cells[-1])


def _scale(last: int, low: float, high: float) -> float:
    return min(last / (high - low), 1e300) if high > low else 0.0


@dataclass(frozen=True)
class Histogram:
    """The occupied cells of a grid, in order."""

    grid: Grid
    cells: NDArray[np.int64]
    counts: Floats
    lows: Floats
    highs: Floats
    marks: Floats

    @cached_property
    def steps(self) -> list[int]:
        """The places of the cells that come just after a sharp step in the target."""
        return sharp_steps(self.counts, self.marks)


@dataclass(frozen=True)
class Bins:
    grid: Grid
    bin_of_cell: list[int]
    lows: list[float]
    highs: list[float]
    """The lowest and highest training value in each bin."""


def find_bins(
    each: Rereading,
    rows: Mapping[str, ex.Expr],
    ranges: dict[str, tuple[float, float]],
    most_bins: int,
    *,
    finer_tails: bool = True,
) -> dict[str, Bins]:
    """Bins for each name in `ranges`. Its rows have a DOUBLE `value`, `frequency` and `mark`."""
    grids = {
        name: Grid(((float(low), float(high)),), is_curved=True)
        for name, (low, high) in ranges.items()
    }
    histograms: dict[str, Histogram] = {}
    for _ in range(_MOST_ROUNDS):
        if not grids:
            break
        histograms |= _count_cells(each, rows, grids)
        finer = {name: _finer_grid(histograms[name], most_bins) for name in grids}
        grids = {name: grid for name, grid in finer.items() if grid != grids[name]}
    return {name: _join_cells(found, most_bins, finer_tails) for name, found in histograms.items()}


def _count_cells(
    each: Rereading, rows: Mapping[str, ex.Expr], grids: dict[str, Grid]
) -> dict[str, Histogram]:
    engine = each.source.engine
    queries = [
        engine.fill(
            "data/histogram",
            index=index,
            rows=rows[name],
            cell=grid.cell(engine, ex.column("value")),
            cells=grid.cells,
        )
        for index, (name, grid) in enumerate(grids.items())
    ]
    with engine.workspace() as workspace:
        found = engine.arrays(each.in_turn(workspace, queries))
    order = np.lexsort((found["cell"], found["feature"]))
    starts = np.searchsorted(found["feature"][order], range(1, len(grids)))
    return {
        name: Histogram(
            grid,
            found["cell"][part].astype(np.int64),
            found["n"][part],
            found["low"][part],
            found["high"][part],
            found["marks"][part],
        )
        for (name, grid), part in zip(grids.items(), np.split(order, starts), strict=True)
    }


def _finer_grid(histogram: Histogram, most_bins: int) -> Grid:
    """The grid with pieces of their own for its most crowded stretches; the same if none is."""
    counts, cells = histogram.counts, histogram.cells
    is_mixed = histogram.lows < histogram.highs
    # With few cells in use the column may have few values, and then each deserves its own bin.
    too_many = 0 if len(cells) <= most_bins else 2 * _capped(counts, is_mixed, most_bins).sum()
    is_crowded = counts * most_bins > too_many
    for step in histogram.steps:
        smaller_side = min(counts[:step].sum(), counts[step:].sum())
        enough = min(_STEP_PRECISION * counts.sum(), _SIDE_PRECISION * smaller_side)
        is_crowded[step - 1 : step + 1] |= counts[step - 1 : step + 1] > enough
    crowded = np.flatnonzero(is_mixed & is_crowded)
    if not len(crowded):
        return histogram.grid
    crowds = np.split(crowded, np.flatnonzero(np.diff(cells[crowded]) > _GAP_WITHIN_A_CROWD) + 1)
    crowds.sort(key=lambda crowd: -counts[crowd].sum())
    starts = {0, *np.flatnonzero(np.diff(cells // histogram.grid.cells_in_a_piece)) + 1}
    for crowd in crowds[:_NEW_PIECES_IN_A_ROUND]:
        starts |= {crowd[0], crowd[-1] + 1}
    edges = sorted(starts | {len(cells)})
    return Grid(
        tuple(
            (float(histogram.lows[start]), float(histogram.highs[end - 1]))
            for start, end in pairwise(edges)
        )
    )


def _capped(counts: Floats, is_mixed: NDArray[np.bool_], most_bins: int) -> Floats:
    """Counts in which a single very common value, such as 0, takes up one bin and no more."""
    capped = counts
    for _ in range(3):
        capped = np.where(is_mixed, counts, np.minimum(counts, capped.sum() / most_bins * 2))
    return capped


def _join_cells(histogram: Histogram, most_bins: int, finer_tails: bool) -> Bins:
    if len(histogram.cells) <= most_bins:
        opens_bin = np.ones(len(histogram.cells), dtype=bool)
    else:
        counts = _capped(histogram.counts, histogram.lows < histogram.highs, most_bins)
        share = (np.cumsum(counts) - counts / 2) / counts.sum()
        if finer_tails:
            reach = -math.log(_SMALLEST_TAIL)
            by_odds = np.clip(np.log(share / (1 - share)) / (2 * reach) + 0.5, 0, 1)
            share = (1 - _TAIL_SHARE_OF_BINS) * share + _TAIL_SHARE_OF_BINS * by_odds
        steps = histogram.steps[: most_bins // 4]
        opens_bin = np.diff(np.floor(share * (most_bins - len(steps))), prepend=-1) > 0
        opens_bin[steps] = True
    firsts = np.flatnonzero(opens_bin)
    grid = histogram.grid
    bin_of_cell = np.searchsorted(histogram.cells[firsts[1:]], np.arange(grid.cells), side="right")
    lasts = np.append(firsts[1:], len(opens_bin))[: len(firsts)] - 1
    return Bins(
        grid, bin_of_cell.tolist(), histogram.lows[firsts].tolist(), histogram.highs[lasts].tolist()
    )
