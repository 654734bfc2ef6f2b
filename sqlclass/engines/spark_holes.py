"""A few templates need other things in their holes on Spark."""

from collections.abc import Callable, Mapping, Sequence

from sqlclass import expressions as ex
from sqlclass.templates import Hole

Holes = Mapping[str, Hole]


def adapted(template: str, holes: Holes) -> Holes:
    return {**holes, **_CHANGES[template](holes)} if template in _CHANGES else holes


def _nodes(hole: Hole) -> Sequence[ex.Expr]:
    if isinstance(hole, Sequence):
        return hole
    return [hole if isinstance(hole, ex.Expr) else ex.number(hole)]


def _with_gaps(holes: Holes) -> Holes:
    return {"gaps": [ex.is_null(value) for value in _nodes(holes["identity"])]}


_CHANGES: dict[str, Callable[[Holes], Holes]] = {"data/draw": _with_gaps}
