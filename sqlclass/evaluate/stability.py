"""The population stability index (PSI): how far a column has shifted between two sets of rows."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.data.roles import Names
from sqlclass.data.source import Source
from sqlclass.data.usable import check_amounts
from sqlclass.data.values import known_value, printed
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.bands import band, quantile_ranges
from sqlclass.evaluate.cases import fullest_scoring, named
from sqlclass.scoring.scorer import Scorer
from sqlclass.settings import check_whole
from sqlclass.types import Family

if TYPE_CHECKING:
    import pandas as pd

LEAST_SHARE = 1e-4
"""An empty bin counts as this share; at 0 the index would be infinite."""

_VERDICTS = {0.1: "stable", 0.25: "moderate shift", math.inf: "large shift"}


@dataclass(frozen=True)
class _Item:
    name: str
    kind: str
    is_category: bool


def stability(
    baseline: Dataset, current: Dataset, columns: Names | None = None, *, bins: int = 10
) -> pd.DataFrame:
    """The PSI of each column; by default, of the baseline's features.

    An ordered column is cut into `bins` quantiles of the baseline. Each category is a bin, and so
    are the missing values.
    """
    _check(baseline, current, bins)
    source, roles = baseline.source, baseline.roles
    names = roles.named_or_features(source, columns)
    if not names:
        raise SqlclassError("There is no column to compare. Name some with columns=.")
    declared = {*roles.categorical, *roles.ordinal}
    items = [_Item(n, "feature", n in declared or not source.columns[n].is_ordered) for n in names]
    return _indices(baseline, current, items, bins)


def model_stability(model: Scorer, baseline: Dataset, current: Dataset, bins: int) -> pd.DataFrame:
    _check(baseline, current, bins)
    taken = [*baseline.source.columns, *current.source.columns]
    features = [_Item(one.name, "feature", one.is_category) for one in model.used_features]
    with baseline.engine.workspace() as workspace:
        scored = []
        for data in (baseline, current):
            source, roles = data.source, data.roles
            scoring = fullest_scoring(model, source)
            outputs = model.outputs(scoring, taken)
            kept = {source.find(item.name) for item in features} | {roles.weight, roles.frequency}
            columns = [ex.column(name) for name in source.columns if name in kept]
            query = exp.Paren(this=scoring.select(source.relation, columns, outputs))
            scored.append(
                replace(data, source=Source.of(data.engine, workspace.materialize(query)))
            )
        kinds = ["prediction", *["score"] * len(scoring.probabilities), *dict(scoring.extras)]
        is_category = {"prediction": model.target.is_category, "score": False}
        items = [
            _Item(name, kind, is_category.get(kind, True))
            for name, kind in zip(outputs, kinds, strict=True)
        ]
        return _indices(scored[0], scored[1], items + features, bins)


def _check(baseline: Dataset, current: Dataset, bins: int) -> None:
    check_whole("bins", bins, 2, 1000)
    if as_dataset(baseline).engine is not as_dataset(current).engine:
        raise SqlclassError("Both sets of rows must come from the same sc.connect().")
    for what, data in (("baseline", baseline), ("current", current)):
        check_amounts(data.source, data.roles)
        if not data.source.derived(_weighted(data, "one", ex.number(1))).count():
            raise SqlclassError(f"The {what} data has no rows to compare.")


def _indices(
    baseline: Dataset, current: Dataset, items: Sequence[_Item], bins: int
) -> pd.DataFrame:
    import pandas as pd

    engine, sides = baseline.engine, (baseline, current)
    values = [_values(sides, item) for item in items]
    ordered = {at: values[at][0] for at, item in enumerate(items) if not item.is_category}
    edges = _edges(baseline, ordered, bins)
    queries = []
    for at, item in enumerate(items):
        before, after = (
            _weighted(data, "bin", printed(value) if item.is_category else _bin(value, edges[at]))
            for data, value in zip(sides, values[at], strict=True)
        )
        queries.append(
            engine.fill("evaluate/psi", before=before, after=after, floor=LEAST_SHARE, item=at)
        )
    rows = [
        (items[at].name, items[at].kind, count, psi, _verdict(psi))
        for at, count, psi in sorted(engine.rows_of_each(queries))
    ]
    return pd.DataFrame(rows, columns=["column", "kind", "bins", "psi", "verdict"])


def _values(sides: Sequence[Dataset], item: _Item) -> list[ex.Expr]:
    """The column on each side, in a form in which equal values are equal."""
    names = [data.source.find(item.name) for data in sides]
    types = [data.source.columns[name] for data, name in zip(sides, names, strict=True)]
    before, after = types
    is_alike = (before.family, before.has_nanoseconds) == (after.family, after.has_nanoseconds)
    if before.family is Family.UNSUPPORTED or not (is_alike or before.is_number & after.is_number):
        raise SqlclassError(
            f"Cannot compare column {item.name!r}: it is {before.name} in the baseline and "
            f"{after.name} now. Cast it in a query."
        )
    values = [
        known_value(sides[0].engine, ex.column(n), t) for n, t in zip(names, types, strict=True)
    ]
    as_doubles = not item.is_category or (before.is_number and before != after)
    return [ex.double(value) for value in values] if as_doubles else values


def _edges(baseline: Dataset, values: dict[int, ex.Expr], bins: int) -> dict[int, list[float]]:
    rows = {at: _weighted(baseline, "value", value) for at, value in values.items()}
    edges: dict[int, list[float]] = defaultdict(list)
    for at, found in quantile_ranges(baseline.engine, rows, bins).items():
        # A baseline in one bin still needs edges, or no shift could show.
        around = [math.nextafter(found[0][0], -math.inf), found[0][1]]
        edges[at] = [highest for _, highest in found[:-1]] or around
    return edges


def _bin(value: ex.Expr, edges: list[float]) -> ex.Expr:
    return ex.case([(ex.is_null(value), ex.number(-1))], band(value, [*map(ex.number, edges)]))


def _weighted(data: Dataset, name: str, value: ex.Expr) -> ex.Expr:
    weight = ex.number(1.0)
    for amount in filter(None, (data.roles.weight, data.roles.frequency)):
        weight = ex.binary(exp.Mul, weight, ex.double(ex.column(amount)))
    counts = ex.binary(exp.GT, weight, ex.number(0))
    return data.source.select(named({name: value, "weight": weight}), counts)


def _verdict(psi: float) -> str:
    return next(verdict for limit, verdict in _VERDICTS.items() if psi < limit)
