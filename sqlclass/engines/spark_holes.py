"""A few templates need other things in their holes on Spark."""

from collections.abc import Callable, Mapping, Sequence

from sqlclass import expressions as ex
from sqlclass.engines.spark_stages import stage
from sqlclass.templates import Hole, fill

Holes = Mapping[str, Hole]


def adapted(template: str, holes: Holes) -> Holes:
    return {**holes, **_CHANGES[template](holes)} if template in _CHANGES else holes


def _nodes(hole: Hole) -> Sequence[ex.Expr]:
    if isinstance(hole, Sequence):
        return hole
    return [hole if isinstance(hole, ex.Expr) else ex.number(hole)]


def _with_gaps(holes: Holes) -> Holes:
    return {"gaps": [ex.is_null(value) for value in _nodes(holes["identity"])]}


def _as_lists(holes: Holes) -> Holes:
    return {
        "features": [branch.args["true"] for branch in _nodes(holes["feature"])[0].args["ifs"]],
        "codes": [one.expressions[-1] for one in _nodes(holes["sets"])],
    }


def _staged(hole: str) -> Callable[[Holes], Holes]:
    return lambda holes: {hole: stage(fill("engines/select_all", "spark", relation=holes[hole]))}


_CHANGES: dict[str, Callable[[Holes], Holes]] = {
    "data/draw": _with_gaps,
    "trees/best_cuts": _staged("sides"),
    "trees/candidates": _staged("cells"),
    "trees/count_cells": _as_lists,
    "trees/hopeful_blocks": _staged("sides"),
    "trees/subtract": _staged("counted"),
    "trees/surrogate_cuts": _staged("running"),
}
