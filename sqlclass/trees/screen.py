"""Leaves out of a level's search the features that cannot have a node's best cut.

Neighbouring codes are joined into blocks, and only the cuts between blocks are scored. Impurity is
concave, so no cut inside a block beats the split that gives each of the block's codes a branch of
its own. Where that split loses to the node's best cut between blocks, so does the block.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.engines.base import Workspace
from sqlclass.trees.candidates import ROW_SLACK
from sqlclass.trees.criteria import Side, cut_impurity, total_impurity, weight_of, with_sides
from sqlclass.trees.level import Level, is_among
from sqlclass.trees.outcome import TIE
from sqlclass.trees.search import Search, running_sums
from sqlclass.trees.tally import named

_CODES_IN_A_BLOCK = 16
_CELLS_WORTH_SCREENING = 130_000
_SHARE_WORTH_SCREENING = 1 / 3


@contextmanager
def screened(level: Level, search: Search) -> Iterator[Level]:
    """The level without the crosstabs that hold no node's best cut."""
    engine, name = level.engine, search.measure.criterion.impurity
    in_blocks = _features_worth_screening(level)
    if not in_blocks:
        yield level
        return
    within = ex.column("within")
    inside = ex.binary(exp.Div, within, ex.column("total_weight"))
    bound = ex.add([impurity_outside(level, name), inside])
    query = engine.fill(
        "trees/blocks",
        counts=level.counts,
        is_in_blocks=is_among(in_blocks),
        size=_CODES_IN_A_BLOCK,
        weight=weight_of(level, level.sums),
        sums=named(list(map(ex.total, level.sums))),
        impurity=total_impurity(level, name, level.sums, ex.column("weight")),
    )
    with Workspace(engine) as workspace:
        blocks = replace(level, counts=workspace.materialize(query))
        hopeful = hopeful_blocks(blocks, search, in_blocks, bound, carried=[within])
        yield replace(level, counts=workspace.materialize(contending(level, search, hopeful)))


def hopeful_blocks(
    level: Level,
    search: Search,
    in_blocks: Collection[int],
    bound: ex.Expr,
    carried: Sequence[ex.Expr] = (),
) -> ex.Expr:
    """The cells that may have their node's best cut. Those of some features stand for blocks.

    No cut inside a block, or at either end of it, has an impurity below `bound`. That may read the
    side "before", which ends where the block begins.
    """
    level, measure = level.only(search.features_to_cut(level)), search.measure
    left, right = Side.named(level, "left"), Side.named(level, "right")
    before = [ex.binary(exp.Sub, *pair) for pair in zip(left.sums, level.sums, strict=True)]
    sides = with_sides(level, running_sums(level, carried=carried), before=before)
    return level.engine.fill(
        "trees/hopeful_blocks",
        sides=level.engine.read_often(sides),
        impurity=cut_impurity(level, measure.criterion.impurity, left, right),
        min_side=measure.min_leaf - ROW_SLACK,
        is_in_blocks=is_among(in_blocks),
        bound=bound,
        tie=2 * TIE,
    )


def impurity_outside(level: Level, name: str) -> ex.Expr:
    """The impurity of the rows on both sides of a block. Adding rows to a side never lowers it."""
    return cut_impurity(level, name, Side.named(level, "before"), Side.named(level, "right"))


def contending(level: Level, search: Search, hopeful: ex.Expr) -> ex.Expr:
    """The crosstabs that have a hopeful cell, and those of features that are not cut."""
    cells = [level.engine.fill("trees/contending", counts=level.counts, hopeful=hopeful)]
    if whole := sorted(set(level.features).difference(search.features_to_cut(level))):
        cells.append(level.only(whole).counts)
    return ex.union_all(cells)


def _features_worth_screening(level: Level) -> list[int]:
    rows = level.rows
    in_blocks = [
        at
        for at in level.features
        if not rows.features[at].is_nominal and (rows.codings[at].size or 0) > _CODES_IN_A_BLOCK
    ]
    # Where codes have a row or two each, a branch for each is pure, and bounds nothing.
    sizes = Counter(rows.codings[at].cells for at in in_blocks).items()
    nodes = level.nodes.values()
    spared = sum(count * size for node in nodes for size, count in sizes if node.rows > 2 * size)
    enough = _SHARE_WORTH_SCREENING * rows.most_cells(nodes)
    return in_blocks if spared > max(_CELLS_WORTH_SCREENING, enough) else []
