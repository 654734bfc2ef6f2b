"""Cheap tests of whether a pair may be within its query's bound. They err only towards yes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.distance.nodes import filled_nodes
from sqlclass.scoring.softmax import constant, greatest

Pairs = Sequence[tuple[ex.Expr, ex.Expr]]
"""For each coordinate or factor, the query's value and the point's."""

_BITS = 62
_FARTHEST_SINGLE = 1e15  # its square, summed over all columns, is still a FLOAT


@dataclass(frozen=True)
class Screen:
    test: ex.Expr
    of_queries: Mapping[str, ex.Expr]
    of_points: Mapping[str, ex.Expr]
    """Named values that `test` reads, worked out once for each query and for each point."""


def by_distance(distance: ex.Expr) -> Screen:
    return Screen(ex.binary(exp.LTE, distance, ex.column("bound")), {}, {})


def by_product(numbers: Pairs, mismatches: Sequence[ex.Expr]) -> Screen:
    """For Euclidean distance."""
    product = ex.add([ex.product(pair) for pair in numbers])
    unshared = ex.add(mismatches or [ex.number(0)])
    query_size, point_size = (_half_square(side, 1e-11) for side in zip(*numbers, strict=True))
    least = ex.binary(exp.Sub, query_size, ex.binary(exp.Div, ex.column("bound"), ex.number(2)))
    test = filled_nodes("distance/screen", product=product, unshared=unshared)
    return Screen(test, {"least_product": least}, {"point_size": point_size})


def by_rough_product(numbers: Pairs, factors: Pairs, sizes: Sequence[int]) -> Screen:
    """The same for DuckDB alone, on scaled numbers. `sizes` are the factors' numbers of levels."""
    margin = (len(numbers) + 10) * 2.0**-22
    widths = _widths(sizes)
    named: dict[str, dict[str, ex.Expr]] = {}
    for at, side in enumerate(("query", "point")):
        held = [_held(pair[at], _FARTHEST_SINGLE) for pair in numbers]
        named[side] = {f"{side}_{place}": _single(value) for place, value in enumerate(held)}
        named[side][f"{side}_bits"] = _bits([pair[at] for pair in factors], widths)
        named[side][f"{side}_size"] = _half_square(held, margin)
    queries, points = named.values()
    room = ex.product([constant(-0.5 - margin), _held(ex.column("bound"), 1e36)])
    all_shared = constant(len(widths) / 2 - margin * (len(widths) + 1e-20))
    queries["least_product"] = _single(ex.add([queries.pop("query_size"), room, all_shared]))
    points["point_size"] = _single(points["point_size"])
    product = ex.add(
        [ex.product([ex.column(f"{side}_{at}") for side in named]) for at in range(len(numbers))]
    )
    return Screen(filled_nodes("distance/rough_screen", product=product), queries, points)


def _half_square(coordinates: Sequence[ex.Expr], margin: float) -> ex.Expr:
    """A little under half the squared length, so that rounding never screens a neighbour out."""
    squares = [ex.binary(exp.Mul, value, value) for value in coordinates]
    return ex.binary(exp.Mul, constant(0.5 - margin), ex.add(squares))


def _held(value: ex.Expr, reach: float) -> ex.Expr:
    """Within reach of 0. That can only bring two values closer."""
    return ex.least([greatest([value, constant(-reach)]), constant(reach)])


def _single(value: ex.Expr) -> ex.Expr:
    return ex.cast(value, exp.DType.FLOAT)


def _widths(sizes: Sequence[int]) -> dict[int, int]:
    """The bits for each factor that gets any. Levels that share a bit pass for equal."""
    chosen = sorted(range(len(sizes)), key=sizes.__getitem__)[: _BITS // 2]
    widths: dict[int, int] = {}
    for at in chosen:
        widths[at] = min(sizes[at], (_BITS - sum(widths.values())) // (len(chosen) - len(widths)))
    return widths


def _bits(levels: Sequence[ex.Expr], widths: Mapping[int, int]) -> ex.Expr:
    """One bit is set for each factor, so two rows have as many in common as they have levels."""
    terms, start = [ex.cast(ex.number(0), exp.DType.BIGINT)], 0
    for at, width in widths.items():
        place = ex.binary(exp.Mod, exp.Abs(this=levels[at]), ex.number(width))
        first = ex.cast(ex.number(1 << start), exp.DType.BIGINT)
        terms.append(ex.binary(exp.BitwiseLeftShift, first, place))
        start += width
    return ex.add(terms)
