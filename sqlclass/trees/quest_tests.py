"""The tests by which QUEST ranks a node's features: ANOVA F, Levene's and chi-square."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sqlclass import expressions as ex
from sqlclass.trees import significance
from sqlclass.trees.discriminants import Moments
from sqlclass.trees.level import Level
from sqlclass.trees.significance import Floats, Statistics, ratio
from sqlclass.trees.tally import named, sum_columns
from sqlclass.trees.tree import Test

_NO_TABLE = np.zeros((0, 0))


class Tested(NamedTuple):
    """A feature at a node. An ordered one has `moments`, an unordered one `codes` and `table`."""

    node: int
    feature: int
    test: Test
    levene: Test | None = None
    moments: Moments | None = None
    low: float = 0
    high: float = 0
    codes: list[int] | None = None
    table: Floats = _NO_TABLE
    is_of_gaps: bool = False


def rank_features(rivals: Sequence[Tested], alpha: float) -> list[tuple[Tested, Test]]:
    """By p-value. If none is significant, a feature whose spread differs may still lead."""
    order = sorted(rivals, key=lambda one: (one.test.log_p, one.feature))
    ranked = [(one, one.test) for one in order]
    spreads = [(one, one.levene) for one in order if one.levene]
    if spreads and order[0].test.log_p >= math.log(alpha / len(order)):
        best = min(spreads, key=lambda pair: (pair[1].log_p, pair[0].feature))
        if best[1].log_p < math.log(alpha / (len(order) + len(spreads))):
            return [best, *(pair for pair in ranked if pair[0] is not best[0])]
    return ranked


def test_numbers(level: Level) -> Iterator[Tested]:
    features = [at for at in level.features if not level.rows.features[at].is_nominal]
    if not features:
        return
    found = level.engine.arrays(_moments_query(level.only(features)))
    weight, mean, squares, distances = (
        np.column_stack([found[f"{name}{k}"] for k in range(len(level.sums))])
        for name in ("weight", "mean", "squares", "distances")
    )
    sample = found["sample"]
    rows = weight * (sample / weight.sum(axis=1))[:, None]
    anova = _analysis_of_variance(weight, mean, squares, sample)
    # Levene's test is the same analysis, of the distances from each class's mean.
    usual = ratio(distances, weight)
    levene = _analysis_of_variance(weight, usual, squares - usual * distances, sample)
    for at, (node_id, feature) in enumerate(
        zip(found["node"].tolist(), found["feature"].tolist(), strict=True)
    ):
        low, high = float(found["low"][at]), float(found["high"][at])
        if node_id in level.nodes and low < high:
            moments = Moments(rows[at], weight[at], mean[at] + low, squares[at])
            yield Tested(node_id, feature, _test(anova, at), _test(levene, at), moments, low, high)


def test_categories(level: Level) -> Iterator[Tested]:
    if features := [at for at in level.features if level.rows.features[at].is_nominal]:
        yield from _test_tables(level.only(features))


def test_gaps(level: Level) -> Iterator[Tested]:
    """Missing against known, in each feature that has both."""
    if features := level.with_missing():
        sums = named(list(map(ex.total, level.sums)))
        counts = level.engine.fill(
            "trees/known_or_missing", cells=level.only(features).counts, sums=sums
        )
        yield from (
            one._replace(is_of_gaps=True) for one in _test_tables(replace(level, counts=counts))
        )


def _test_tables(level: Level) -> Iterator[Tested]:
    cells = level.cells()
    is_known = cells.codes >= 0
    keys = np.column_stack([cells.nodes, cells.features])[is_known]
    codes, totals = cells.codes[is_known], cells.totals[is_known]
    starts = np.flatnonzero(np.diff(keys, axis=0, prepend=-1).any(axis=1))
    sizes = np.diff(starts, append=len(codes))
    # Tables of one size are tested together.
    for size in np.unique(sizes[sizes > 1]):
        places = starts[sizes == size][:, None] + np.arange(size)
        found = significance.statistics(totals[places], significance.PEARSON)
        for at, own in enumerate(places):
            if found.value[at] > 1e-9:
                node_id, feature = keys[own[0]].tolist()
                yield Tested(
                    node_id, feature, _test(found, at), codes=codes[own].tolist(), table=totals[own]
                )


def _analysis_of_variance(
    weight: Floats, mean: Floats, squares: Floats, sample: Floats
) -> Statistics:
    overall = (weight * mean).sum(axis=1) / weight.sum(axis=1)
    between = (weight * (mean - overall[:, None]) ** 2).sum(axis=1)
    within = squares.sum(axis=1)
    scale = within + (weight * mean**2).sum(axis=1)
    return significance.f_statistics(between, within, scale, (weight > 0).sum(axis=1), sample)


def _test(found: Statistics, at: int) -> Test:
    statistic, df, df_within = (float(values[at]) for values in found)
    log_p = significance.log_p(statistic, df, df_within)
    return significance.as_test(statistic, df, df_within, log_p=log_p)


def _moments_query(level: Level) -> ex.Expr:
    engine, sums = level.engine, level.sums
    binned = {
        at: coding.centres() for at in level.features if (coding := level.rows.codings[at]).bins
    }
    cells = level.counts
    if binned:
        value, lists = level.bin_values(binned)
        columns = [*map(ex.column, ("node", "feature", "n")), ex.alias(value, "code"), *sums]
        cells = engine.select_with_lists(cells, columns, lists)
    means = sum_columns(len(sums), "mean")
    pairs = [{"weight": part, "mean": mean} for part, mean in zip(sums, means, strict=True)]
    return engine.fill(
        "trees/class_moments",
        cells=cells,
        sums=sums,
        class_means=named([engine.fill("trees/class_mean", weight=part) for part in sums], "mean"),
        means=means,
        weights=named(list(map(ex.total, sums)), "weight"),
        squares=named(
            [engine.fill("trees/class_distances", power=2, **one) for one in pairs], "squares"
        ),
        distances=named(
            [engine.fill("trees/class_distances", power=1, **one) for one in pairs], "distances"
        ),
    )
