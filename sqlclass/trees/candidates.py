"""Candidate splits: cells that have been dealt into branches, measured in SQL."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.stats import chi_square_log_p
from sqlclass.trees.criteria import Criterion, impurity, weight_of
from sqlclass.trees.level import Level, is_among
from sqlclass.trees.outcome import TIE, Amounts
from sqlclass.trees.tally import named, sum_columns
from sqlclass.trees.tree import Node, Test, counted

MISSING_BRANCH = 2**31 - 1
ROW_SLACK = 1e-6
"""Fractions of rows that add up to within this of a limit have reached it."""


class Branch(NamedTuple):
    totals: Node
    low: float | None
    high: float | None
    """Its lowest and highest code; None if it holds only missing values."""
    categories: tuple[int, ...]
    has_missing: bool


class Scores(NamedTuple):
    impurity: float
    gain: float
    split_information: float
    gain_ratio: float
    relative_gain: float
    chi_square: float
    """For a numeric target, the rows times the share of variance that the split explains."""
    df: float

    def log_p(self) -> float:
        return chi_square_log_p(self.chi_square, self.df)


@dataclass(frozen=True)
class Candidate:
    node: int
    feature: int
    branches: list[Branch]
    """From low to high, with one that holds only missing values last."""
    aside: Node | None
    """Rows with a missing value that are in no branch yet."""
    values: int
    scores: Scores
    cut: float | None = None
    """A value to cut at, in place of the midpoint."""
    test: Test | None = None


Ranking = dict[int, list[Candidate]]
"""Each node's candidates, the best first."""


@dataclass(frozen=True)
class Measure:
    criterion: Criterion
    min_leaf: int
    aside_below: float
    """Missing values in a branch of their own are set aside if there are fewer rows than this."""
    needs_all_branches: bool = True
    """Whether every branch needs `min_leaf` rows, or only two of them."""

    def splits(self, level: Level) -> ex.Expr:
        """The measures of every split, to be passed to `fetch` as they are or narrowed."""
        engine, name, sums = level.engine, self.criterion.impurity, level.sums
        totals, weight = sum_columns(len(sums), "total"), ex.column("weight")
        is_amount = isinstance(level.outcome, Amounts)
        share = ex.binary(exp.Div, weight, ex.column("node_weight"))
        return engine.fill(
            "trees/measures",
            branches=ex.name("branches"),
            totals=named([ex.total(ex.product([ex.column("placed"), s])) for s in sums], "total"),
            parent_impurity=impurity(level, name, totals, ex.column("total_weight")),
            branch_impurity=impurity(level, name, sums, weight),
            branch_distance=0 if is_amount else impurity(level, "chi_square", sums, weight),
            branch_information=engine.fill("trees/impurity/entropy", share=share),
            association=ex.column("relative_gain" if is_amount else "distance"),
            classes=2
            if is_amount
            else ex.add([ex.cast(exp.Sign(this=total), exp.DType.INT) for total in totals]),
            min_leaf=self.min_leaf - ROW_SLACK,
            needed=ex.column("branch_count") if self.needs_all_branches else 2,
        )

    def fetch(self, level: Level, cells: Sequence[ex.Expr], chosen: ex.Expr) -> list[Candidate]:
        """The chosen splits of the open nodes, by node and feature, from cells with branches."""
        sums = [ex.total(part) for part in level.sums]
        query = level.engine.fill(
            "trees/candidates",
            cells=level.engine.read_often(ex.union_all(cells)),
            sums=level.sums,
            branch_sums=named(sums),
            weight=weight_of(level, sums),
            is_category=is_among([f for f in level.features if level.rows.features[f].is_category]),
            missing_branch=MISSING_BRANCH,
            aside_below=min(self.aside_below, 1e300) - ROW_SLACK,
            chosen=chosen,
        )
        rows = sorted(level.engine.rows(query), key=lambda row: row[:3])
        groups = groupby(rows, lambda row: row[:2])
        return [_candidate(list(group)) for (node, _), group in groups if node in level.nodes]

    def all(self, level: Level, cells: Sequence[ex.Expr]) -> list[Candidate]:
        return self.fetch(level, cells, self.splits(level))

    def ranking(self, level: Level, cells: Sequence[ex.Expr], *, only_best: bool) -> Ranking:
        # A statistic can be compared only with others of the same degrees of freedom.
        by_p_value = self.criterion.score == "chi_square"
        chosen = self.splits(level)
        if only_best:
            chosen = level.engine.fill(
                "trees/best_scores",
                measures=chosen,
                score=ex.column("association" if by_p_value else self.criterion.score),
                rivals=[ex.column(name) for name in (["node", "df"] if by_p_value else ["node"])],
                tie=TIE,
            )
        found = self.fetch(level, cells, chosen)
        if by_p_value:
            return ranked(found, [-one.scores.log_p() for one in found], relative=1e-9)
        return ranked(found, [getattr(one.scores, self.criterion.score) for one in found])


def ranked(found: Iterable[Candidate], merits: Iterable[float], relative: float = 0) -> Ranking:
    """Each node's candidates by falling merit. Among those that tie, the earlier feature leads."""
    by_node: dict[int, list[tuple[float, Candidate]]] = {}
    for candidate, merit in zip(found, merits, strict=True):
        by_node.setdefault(candidate.node, []).append((merit, candidate))
    ranking = {}
    for node_id, rivals in by_node.items():
        rivals.sort(key=lambda rival: -rival[0])
        top, keyed = rivals[0][0], []
        for merit, candidate in rivals:
            if merit < top - TIE - relative * abs(top):
                top = merit
            keyed.append((-top, candidate.feature, candidate))
        ranking[node_id] = [one[2] for one in sorted(keyed, key=lambda one: one[:2])]
    return ranking


def given_cuts(
    level: Level, cuts: Sequence[tuple[int, int, float]], missing_branch: int = MISSING_BRANCH
) -> ex.Expr:
    """Cells dealt into two branches by (node, feature, the highest code of the first)."""
    lookup = _lookup(level, ["of_node", "of_feature", "cut"], cuts)
    holes = {"cells": level.counts, "sums": level.sums, "missing_branch": missing_branch}
    return level.engine.fill("trees/given_cuts", cuts=lookup, **holes)  # type: ignore[arg-type]


def given_groups(level: Level, members: Sequence[tuple[int, int, int, int]]) -> ex.Expr:
    """Cells dealt into branches by (node, feature, code, branch). The code -1 means missing."""
    lookup = _lookup(level, ["of_node", "of_feature", "member", "branch"], members)
    return level.engine.fill(
        "trees/given_groups", cells=level.counts, sums=level.sums, members=lookup
    )


def _lookup(level: Level, names: list[str], rows: Sequence[tuple[Any, ...]]) -> ex.Expr:
    columns: Mapping[str, Any] = dict(zip(names, zip(*rows, strict=True), strict=True))
    return level.engine.lookup_rows(columns)


def _candidate(rows: list[tuple[Any, ...]]) -> Candidate:
    branches, aside, values = [], None, 0
    for is_aside, cells, low, high, codes, has_missing, n, *sums in (row[10:] for row in rows):
        if is_aside:
            aside = counted(n, sums)
        else:
            categories = tuple(sorted(map(int, codes or ())))
            branches.append(Branch(counted(n, sums), low, high, categories, has_missing))
            values += cells
    branches.sort(key=lambda branch: (branch.low is None, branch.low))
    return Candidate(rows[0][0], rows[0][1], branches, aside, values, Scores(*rows[0][3:10]))
