"""Cutting an ordered value into bands."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.engines.base import Engine


def band(value: ex.Expr, edges: Sequence[ex.Expr], first: int = 0) -> ex.Expr:
    """How many of the ascending edges lie below the value, by binary search."""
    if not edges:
        return ex.number(first)
    middle = len(edges) // 2
    above = band(value, edges[middle + 1 :], first + middle + 1)
    is_above = ex.binary(exp.GT, value, edges[middle])
    return ex.case([(is_above, above)], band(value, edges[:middle], first))


def quantile_ranges(
    engine: Engine, rows: Mapping[int, ex.Expr], bins: int
) -> dict[int, list[tuple[float, float]]]:
    """For each relation of `value` and `weight`, the ends of bins of about equal weight."""
    queries = [
        engine.fill("evaluate/quantile_edges", rows=relation, bins=bins, item=item)
        for item, relation in rows.items()
    ]
    found = defaultdict(list)
    for item, low, high in sorted(engine.rows_of_each(queries)):
        found[item].append((low, high))
    return found
