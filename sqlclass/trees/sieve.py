"""Exact cuts at nearly the speed of bins.

A level is counted by bins. Impurity is concave, so a bin's class counts bound the best cut inside
it, and only bins whose bound could still win have their exact values read.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product

from sqlclass import expressions as ex
from sqlclass.data.coding import bin_name, code_name
from sqlclass.engines.base import COLUMNS_AT_ONCE, Workspace
from sqlclass.trees.criteria import Side, cut_impurity, remainders
from sqlclass.trees.level import Level
from sqlclass.trees.screen import contending, hopeful_blocks, impurity_outside
from sqlclass.trees.search import Search

_MOST_CLASSES_FOR_CORNERS = 3


@contextmanager
def sieved(level: Level, search: Search) -> Iterator[Level]:
    """The level with crosstabs in which every cut that could be the best is there exactly."""
    rows, engine, form = level.rows, level.engine, level.rows.cell_format
    lows = {at: sieve.lows for at in level.features if (sieve := rows.codings[at].sieve)}
    bound = _bound(level, search.measure.criterion.impurity)
    with Workspace(engine) as workspace:
        hopeful = workspace.materialize(hopeful_blocks(level, search, lows, bound))
        cells = [
            engine.fill(
                "trees/hopeful_cells",
                rows=form.to_count(rows.training(), [code_name(feature), bin_name(feature)]),
                first=min(level.nodes),
                last=max(level.nodes),
                feature=feature,
                code=ex.column(code_name(feature)),
                bin=ex.column(bin_name(feature)),
                hopeful=hopeful,
                aggregates=form.aggregates,
            )
            for (feature,) in sorted(engine.rows(engine.fill("trees/contenders", hopeful=hopeful)))
        ]
        lowest, lists = level.bin_values(lows)
        coarse = engine.fill(
            "trees/hopeless_bins",
            counts=contending(level, search, hopeful),
            hopeful=hopeful,
            lists=lists,
            lowest=lowest,
            sums=level.sums,
        )
        exact = [form.read(form.stored(workspace.in_turn(cells, COLUMNS_AT_ONCE)))] if cells else []
        yield replace(level, counts=workspace.materialize(ex.union_all([coarse, *exact])))


def _bound(level: Level, name: str) -> ex.Expr:
    if not 0 < level.rows.tally.classes <= _MOST_CLASSES_FOR_CORNERS:
        return impurity_outside(level, name)
    # At a corner, each class of the bin is wholly on the left or wholly on the right.
    before, through = (Side.named(level, side).sums for side in ("before", "left"))
    return ex.least(
        [
            cut_impurity(level, name, Side.of(level, left), Side.of(level, remainders(left)))
            for left in product(*zip(before, through, strict=True))
        ]
    )
