"""Finds each feature's best way to split every node of a level, in SQL over its crosstabs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.engines.base import Numbers
from sqlclass.trees.candidates import MISSING_BRANCH, ROW_SLACK, Measure, Ranking
from sqlclass.trees.criteria import Side, cut_impurity, height_of, weight_of, with_sides
from sqlclass.trees.level import Level, is_among
from sqlclass.trees.monotonic import Limits
from sqlclass.trees.orders import covering_orders
from sqlclass.trees.outcome import TIE, Amounts
from sqlclass.trees.tally import named, sum_columns

MOST_CATEGORIES_FOR_ALL_SUBSETS = 10
_CLASSES_TO_ORDER_BY = 6

SETS_MISSING_ASIDE = ("common", "fractional", "surrogate")
"""The ways with missing values that choose a split on the known ones alone."""


def aside_below(missing: str, min_leaf: int) -> float:
    """See `Measure`. With "side", missing values that a search has not placed join a branch."""
    return min_leaf if missing in ("auto", "category") else math.inf


@dataclass(frozen=True)
class Search:
    measure: Measure
    multiway: bool
    """One branch for each category, or two branches for every feature."""
    missing: str
    limits: Limits | None = None
    min_side: ex.Expr | None = None
    """The fewest rows on each side of a cut, if not the measure's `min_leaf`."""
    tie: float = TIE

    def branched(self, level: Level, *, one_for_each_node: bool = False) -> list[ex.Expr]:
        """Cells dealt into branches, for each feature or only for those that may be the best."""
        to_cut = self.features_to_cut(level)
        whole = sorted(set(level.features).difference(to_cut))
        apart = [
            at for at in level.with_missing() if at in to_cut and self._cuts_without(level, at)
        ]
        relations = [_branch_per_value(level.only(whole))] if whole else []
        if apart:
            gaps = ex.all_of([is_among(apart), ex.is_null(ex.column("code"))])
            relations.append(_branch_per_value(level.where(gaps)))
            level = level.where(ex.negated(gaps))
        if to_cut:
            # The lowest impurity makes the best split only among cuts of the same rows.
            is_alike = not apart and self._ranks_by_impurity
            contest = ["node"] if one_for_each_node and is_alike else ["node", "feature"]
            relations.append(self._best_cuts(level.only(to_cut), apart, contest))
        return relations

    def features_to_cut(self, level: Level) -> list[int]:
        features = level.rows.features
        return [at for at in level.features if not (self.multiway and features[at].is_nominal)]

    def best(self, level: Level, most: int) -> Ranking:
        """At least the best `most` candidates of each node."""
        cells = self.branched(level, one_for_each_node=most == 1)
        is_settled = len(cells) == 1 and not self.multiway and self._ranks_by_impurity
        return self.measure.ranking(level, cells, only_best=most == 1 and not is_settled)

    @property
    def _ranks_by_impurity(self) -> bool:
        return self.measure.criterion.score != "gain_ratio"

    def _cuts_without(self, level: Level, feature: int) -> bool:
        """Whether the feature's missing values stay out of the search for its cut."""
        is_own_branch = self.missing == "category" and not level.rows.features[feature].is_nominal
        return is_own_branch or self.missing in SETS_MISSING_ASIDE

    def _best_cuts(self, level: Level, apart: list[int], contest: list[str]) -> ex.Expr:
        left, right = Side.named(level, "left"), Side.named(level, "right")
        sides, limits = with_sides(level, running_sums(level, apart)), self.limits
        return level.engine.fill(
            "trees/best_cuts",
            sides=level.engine.read_often(limits.with_bounds(level, sides) if limits else sides),
            sums=level.sums,
            impurity=cut_impurity(level, self.measure.criterion.impurity, left, right),
            min_side=self.min_side or self.measure.min_leaf - ROW_SLACK,
            may_stay_whole=is_among(apart if self.missing == "category" else []),
            is_allowed=limits.allows_cut(level, left.sums, right.sums) if limits else exp.true(),
            contest=[ex.column(name) for name in contest],
            tie=self.tie,
        )


def running_sums(
    level: Level, apart: Sequence[int] = (), carried: Sequence[ex.Expr] = ()
) -> ex.Expr:
    """`carried` are further columns of the cells to keep."""
    engine, sums, tally = level.engine, level.sums, level.rows.tally
    # Running sums are most of the search, so there are as few of them as will hold the counts.
    packing = tally.packing(max(node.rows for node in level.nodes.values()))
    words = [engine.fill("trees/running_sum", value=word) for word in packing.pack(sums)]
    windows = named(words, "so_far")
    left = packing.unpack(sum_columns(packing.words, "so_far"))
    left_n = tally.rows_from(sum_columns(len(sums), "left"))
    if tally.has_weight:
        windows.append(ex.alias(engine.fill("trees/running_sum", value=ex.column("n")), "n_so_far"))
        left_n = ex.column("n_so_far")
    return engine.fill(
        "trees/running",
        counts=level.counts,
        sequences=ex.union_all(_sequences(level, apart, [*sums, *carried])),
        sums=[*sums, *carried],
        running_sums=windows,
        left=named(left, "left"),
        left_n=left_n,
        totals=named([ex.total(part) for part in sums], "total"),
        total_weight=weight_of(level, [ex.total(part) for part in sums]),
    )


def _branch_per_value(level: Level) -> ex.Expr:
    return level.engine.fill(
        "trees/branch_per_value", cells=level.counts, sums=level.sums, missing_branch=MISSING_BRANCH
    )


def _sequences(level: Level, apart: Sequence[int], kept: list[ex.Expr]) -> list[ex.Expr]:
    """The cells lined up in one or more orders, such that each split to try is a prefix of one."""
    engine, sums, is_amount = level.engine, level.sums, isinstance(level.outcome, Amounts)
    nominal = [at for at in level.features if level.rows.features[at].is_nominal]
    ordered = [at for at in level.features if not level.rows.features[at].is_nominal]
    # The best subset is then a prefix of the order by mean, or by either class's share.
    by_share = nominal if is_amount or len(sums) <= 2 else []
    sequences = []
    if in_order := ordered + by_share:
        sequences.append(
            engine.fill(
                "trees/in_order",
                cells=level.only(in_order).counts,
                sums=kept,
                is_by_share=is_among(by_share),
                share=height_of(level, sums if is_amount else sums[::-1]) if by_share else 0,
            )
        )
    if gappy := sorted(set(level.with_missing()).difference(nominal, apart)):
        cells = level.only(gappy).counts
        sequences.append(engine.fill("trees/missing_first", cells=cells, sums=kept))
    if nominal and not by_share:
        sequences.append(_subsets(level.only(nominal), kept))
    return sequences


def _subsets(level: Level, kept: list[ex.Expr]) -> ex.Expr:
    engine, sums = level.engine, level.sums
    orderings = [
        (node_id, label)
        for node_id, node in level.nodes.items()
        for label in sorted(range(len(sums)), key=lambda k: -node.sums[k])[:_CLASSES_TO_ORDER_BY]
        if node.sums[label] > 0
    ]
    nodes, labels = zip(*orderings, strict=True)
    chosen = ex.case([(ex.number(k), sums[k]) for k in sorted(set(labels))], of=ex.column("label"))
    most = max(len(level.rows.features[at].values) for at in level.features)
    return engine.fill(
        "trees/subsets",
        cells=level.counts,
        sums=kept,
        most=MOST_CATEGORIES_FOR_ALL_SUBSETS,
        orders=engine.lookup_rows(_orders(min(most + 1, MOST_CATEGORIES_FOR_ALL_SUBSETS))),
        classes=engine.lookup_rows({"of_node": nodes, "label": labels}),
        share=ex.binary(exp.Div, chosen, ex.add(sums)),
    )


def _orders(most: int) -> dict[str, Numbers]:
    """The orders to try for up to so many categories, as subsets.sql reads them."""
    found = [order for size in range(1, most + 1) for order in covering_orders(size)]
    return {
        "of_categories": [len(order) for order in found],
        "number": [*range(len(found))],
        "places": [float(sum(at << 4 * rank for at, rank in enumerate(one))) for one in found],
    }
