"""Tests of whether groups of rows differ, on many small tables at once.

A table's last two axes are its groups and their totals: the rows, then the node's usual sums.
A group without rows is ignored. Weights set the shares, and rows set the sample size.
"""

from __future__ import annotations

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sqlclass.stats import chi_square_log_p, f_log_p
from sqlclass.trees.tree import Test

Floats = NDArray[np.float64]

PEARSON, LIKELIHOOD_RATIO, F_TEST = "pearson", "likelihood_ratio", "f"

_TINY = 1e-300
_LARGEST_F = 1e100  # for groups that differ and have no spread of their own


class Statistics(NamedTuple):
    value: Floats
    df: Floats
    df_within: Floats
    """0 for a chi-square statistic."""


def statistics(tables: Floats, test: str) -> Statistics:
    return statistics_by_group(np.ascontiguousarray(np.moveaxis(tables, (-2, -1), (0, 1))), test)


def statistics_by_group(tables: Floats, test: str) -> Statistics:
    """For [group, totals, ...]. NumPy adds along short axes far faster when they come first."""
    rows, sums = tables[:, 0], tables[:, 1:]
    sample, groups = rows.sum(axis=0), (rows > 0).sum(axis=0)
    if test == F_TEST:
        weight, first, second = sums[:, 0], sums[:, 1], sums[:, 2]
        mean = ratio(first.sum(axis=0), weight.sum(axis=0))
        between = (weight * (ratio(first, weight) - mean) ** 2).sum(axis=0)
        within = (second - ratio(first**2, weight)).sum(axis=0)
        return f_statistics(between, within, second.sum(axis=0), groups, sample)
    by_class = sums.sum(axis=0)
    total = by_class.sum(axis=0)
    expected = sums.sum(axis=1, keepdims=True) * ratio(by_class, total)
    if test == PEARSON:
        terms = (sums - expected) ** 2 / np.maximum(expected, _TINY)
    else:
        terms = 2 * sums * np.log(np.where(sums > 0, ratio(sums, expected), 1))
    value = terms.sum(axis=(0, 1)) * ratio(sample, total)
    df = np.maximum(groups - 1, 0) * np.maximum((by_class > 0).sum(axis=0) - 1, 0)
    return Statistics(np.maximum(value, 0), df.astype(float), np.zeros_like(value))


def differ(found: Statistics, alpha: float) -> NDArray[np.bool_]:
    """Which of the tests of two groups are significant."""
    if found.df_within.any():
        low, high = evidence_bounds(found, F_TEST)
        limit = critical_value(math.log(alpha), 1)
        is_significant = low >= limit
        for at in np.flatnonzero(~is_significant & (high >= limit)):
            is_significant[at] = log_p(*(float(part[at]) for part in found)) <= math.log(alpha)
        return is_significant
    dfs, place = np.unique(found.df, return_inverse=True)
    limits = np.array([critical_value(math.log(alpha), df) for df in dfs.tolist()])
    return found.value >= limits[place]


def evidence_bounds(found: Statistics, test: str) -> tuple[Floats, Floats]:
    """For tests of two groups: limits on a number that rises as the p-value falls.

    They are quick, and so close together that they settle most comparisons of p-values.
    """
    value, df, df_within = found
    if test == F_TEST:
        # The number is the chi-square of one degree with that p-value (Wallace, 1959).
        growth = np.log1p(ratio(value, df_within))
        return (df_within - 0.5001) * growth, (df_within + 1e-4) * growth
    # The number is the normal deviate, which lies just above the likelihood ratio's signed root.
    df = np.maximum(df, 1)
    share = np.maximum(value / df, _TINY)
    root = np.sign(share - 1) * np.sqrt(df * np.maximum(share - 1 - np.log(share), 0))
    return root, root + 0.54 / np.sqrt(df)


@cache
def critical_value(log_alpha: float, df: float, precision: float = 1e-13) -> float:
    """The smallest chi-square that is significant, from below."""
    if not df:
        return math.inf if log_alpha < 0 else 0.0
    low, high = 0.0, df + 10 * math.sqrt(df) - 4 * log_alpha + 10
    while high - low > precision * high and high > precision:
        middle = (low + high) / 2
        low, high = (low, middle) if chi_square_log_p(middle, df) <= log_alpha else (middle, high)
    return low


def f_statistics(
    between: Floats, within: Floats, scale: Floats, groups: NDArray[np.int64], sample: Floats
) -> Statistics:
    """From sums of squares. Those below a trillionth of `scale` are rounding, not spread."""
    noise = 1e-12 * scale
    df, df_within = np.maximum(groups - 1.0, 0), np.maximum(sample - groups, 0)
    value = np.where(within > noise, ratio(between * df_within, within * df), _LARGEST_F)
    is_testable = (between > noise) & (df > 0) & (df_within > 0)
    return Statistics(np.where(is_testable, value, 0), df, df_within)


@lru_cache(maxsize=4096)  # Merging asks about the same close pairs at step after step.
def log_p(value: float, df: float, df_within: float) -> float:
    return f_log_p(value, df, df_within) if df_within else chi_square_log_p(value, df)


def as_test(statistic: float, df: float, df_within: float, *, log_p: float) -> Test:
    """Rounded, as the last digits depend on the engine and on the order of a sum."""
    return Test(float(f"{statistic:.9g}"), df, df_within, float(f"{log_p:.9g}"))


def ratio(top: Floats, bottom: Floats) -> Floats:
    """top / bottom, and 0 where the bottom is 0."""
    return top / np.where(bottom == 0, np.inf, bottom)
