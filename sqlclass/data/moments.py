"""Weighted means and deviations. Their sums are exact, so the order of the rows cannot matter."""

from __future__ import annotations

import math
from collections.abc import Sequence

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.survey import Profile, Survey
from sqlclass.engines.base import Engine

_EXACT_BITS = 52


def exact_weight(found: Survey) -> ex.Expr:
    """Weight times frequency, in units so small that they add up without rounding."""
    usable = found.usable
    if found.data.roles.weight is None:
        return usable.frequency
    return found.engine.fill(
        "data/exact_amount",
        weight=usable.weight,
        frequency=usable.frequency,
        scale=_scale_for(usable.total_weight),
    )


def number_of(engine: Engine, column: Profile) -> ex.Expr:
    """A number as a double, a date or time as its steps, an ordinal as its rank; or NULL."""
    return ex.double(column.code(engine) if column.feature.is_category else column.value)


def double_range(column: Profile) -> tuple[float, float]:
    if column.feature.is_category:
        return 0.0, max(len(column.feature.values) - 1.0, 0.0)
    column_type = column.feature.type
    return column_type.to_double(column.low), column_type.to_double(column.high)


def means(found: Survey, columns: Sequence[Profile]) -> list[float | None]:
    """None for a column that is wholly missing."""
    ranges = [double_range(column) for column in columns]
    terms = [
        (column, number_of(found.engine, column), max(-low, high))
        for column, (low, high) in zip(columns, ranges, strict=True)
    ]
    return [
        None if mean is None else min(max(mean, low), high)
        for mean, (low, high) in zip(_averages(found, terms), ranges, strict=True)
    ]


def means_and_deviations(found: Survey, columns: Sequence[Profile]) -> list[tuple[float, float]]:
    """The deviation is that of a population. A wholly missing column gets (0, 0)."""
    centres = [mean or 0.0 for mean in means(found, columns)]
    terms = []
    for column, centre in zip(columns, centres, strict=True):
        low, high = double_range(column)
        distance = ex.binary(exp.Sub, number_of(found.engine, column), ex.number(centre))
        terms.append((column, ex.binary(exp.Mul, distance, distance), (high - low) ** 2))
    deviations = [math.sqrt(variance or 0) for variance in _averages(found, terms)]
    return list(zip(centres, deviations, strict=True))


def _averages(found: Survey, terms: Sequence[tuple[Profile, ex.Expr, float]]) -> list[float | None]:
    """The weighted mean of each expression, given with its column and a bound on its size."""
    if not terms:
        return []
    engine, usable = found.engine, found.usable
    magnifier = _scale_for(usable.rows)
    measures, scales = [], []
    for column, value, bound in terms:
        known = usable.weight
        if column.has_missing:
            known = ex.case([(ex.negated(ex.is_null(column.value)), known)])
        for amount, most in ((ex.binary(exp.Mul, value, usable.weight), bound), (known, 1)):
            scales.append(_scale_for(most * usable.total_weight))
            term = ex.binary(exp.Mul, amount, ex.number(scales[-1]))
            remainder = engine.fill("data/remainder", term=term, magnifier=magnifier)
            measures += [
                engine.fill("data/exact_sum", term=part, frequency=usable.frequency)
                for part in (term, remainder)
            ]
    (parts,) = engine.rows(found.select(measures))
    sums = [
        ((whole or 0) + (rest or 0) / magnifier) / scale
        for whole, rest, scale in zip(parts[::2], parts[1::2], scales, strict=True)
    ]
    return [
        total / weight if weight else None
        for total, weight in zip(sums[::2], sums[1::2], strict=True)
    ]


def _scale_for(total: float) -> float:
    """The power of two that takes `total` to just below the end of the exact whole doubles."""
    # The odd factor keeps a round total, give or take rounding, away from a power of two.
    return 2.0 ** min(_EXACT_BITS - math.frexp(total * 1.37)[1], 900)
