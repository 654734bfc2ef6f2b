"""The measures by which splits are judged. Their formulas are in sql/trees/impurity/."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.trees.level import Level
from sqlclass.trees.outcome import Amounts
from sqlclass.trees.tally import named, sum_columns


@dataclass(frozen=True)
class Criterion:
    impurity: str
    """Its fall, the gain, picks the best cut within a column."""
    score: str = "gain"
    """The column of sql/trees/measures.sql by which columns are compared."""


CRITERIA = {
    "entropy": Criterion("entropy"),
    "gini": Criterion("gini"),
    "error": Criterion("error"),
    "gain_ratio": Criterion("entropy", "gain_ratio"),
    "relative_gain": Criterion("entropy", "relative_gain"),
    "chi_square": Criterion("chi_square", "chi_square"),
    "twoing": Criterion("twoing"),
}
VARIANCE = Criterion("variance")


def weight_of(level: Level, sums: Sequence[ex.Expr]) -> ex.Expr:
    """The weight of a group of rows, as it counts in choosing splits."""
    return sums[0] if isinstance(level.outcome, Amounts) else ex.add(_scaled(level, sums))


def height_of(level: Level, sums: Sequence[ex.Expr]) -> ex.Expr:
    """The outcome's `height`: the mean, or the last class's share."""
    if isinstance(level.outcome, Amounts):
        return ex.binary(exp.Div, sums[1], sums[0])
    return ex.binary(exp.Div, sums[-1], ex.add(sums))


def impurity(level: Level, name: str, sums: Sequence[ex.Expr], weight: ex.Expr) -> ex.Expr:
    """The impurity of a group of rows. Its parent's sums are total0, ... and total_weight."""
    engine = level.engine
    if isinstance(level.outcome, Amounts):
        mean, square = (ex.binary(exp.Div, part, weight) for part in sums[1:])
        return engine.fill("trees/impurity/variance", mean=mean, mean_square=square)
    own = _shares(level, sums, weight)
    parents = _shares(level, sum_columns(len(sums), "total"), ex.column("total_weight"))
    terms = [
        engine.fill(f"trees/impurity/{name}", share=share, parent_share=parent_share)
        for share, parent_share in zip(own, parents, strict=True)
    ]
    if name == "twoing":
        return engine.fill("trees/impurity/twoing_total", distance=ex.add(terms))
    return ex.least(terms) if name == "error" else ex.add(terms)


def total_impurity(level: Level, name: str, sums: Sequence[ex.Expr], weight: ex.Expr) -> ex.Expr:
    return level.engine.fill(
        "trees/total_impurity", weight=weight, impurity=impurity(level, name, sums, weight)
    )


class Side(NamedTuple):
    """The rows on one side of a cut. Their weight is NULL if there are none."""

    sums: Sequence[ex.Expr]
    weight: ex.Expr

    @classmethod
    def of(cls, level: Level, sums: Sequence[ex.Expr]) -> Side:
        return cls(sums, exp.Nullif(this=weight_of(level, sums), expression=ex.number(0)))

    @classmethod
    def named(cls, level: Level, name: str) -> Side:
        """A side that has columns of its own. A formula reads the weight once for each class."""
        return cls(sum_columns(len(level.sums), name), ex.column(f"{name}_weight"))


def with_sides(level: Level, running: ex.Expr, **sums: Sequence[ex.Expr]) -> ex.Expr:
    """Running sums with the columns of the sides "left" and "right", and of any others given."""
    left = Side.named(level, "left").sums
    sums = {"right": remainders(left), **sums}
    return level.engine.fill(
        "trees/sides",
        rows=running,
        sums=[column for name, side in sums.items() for column in named(side, name)],
        weights=[
            ex.alias(Side.of(level, Side.named(level, name).sums).weight, f"{name}_weight")
            for name in ["left", *sums]
        ],
    )


def remainders(left: Sequence[ex.Expr]) -> list[ex.Expr]:
    """The sums to the right of a cut."""
    totals = sum_columns(len(left), "total")
    return [ex.binary(exp.Sub, *pair) for pair in zip(totals, left, strict=True)]


def cut_impurity(level: Level, name: str, left: Side, right: Side) -> ex.Expr:
    return level.engine.fill(
        "trees/cut_impurity",
        left=total_impurity(level, name, *left),
        right=total_impurity(level, name, *right),
    )


def _shares(level: Level, sums: Sequence[ex.Expr], weight: ex.Expr) -> list[ex.Expr]:
    return [ex.binary(exp.Div, part, weight) for part in _scaled(level, sums)]


def _scaled(level: Level, sums: Sequence[ex.Expr]) -> Sequence[ex.Expr]:
    factors = map(float, level.outcome.split_factors)
    return [
        ex.product([ex.number(f), part]) for f, part in zip(factors, sums, strict=False)
    ] or sums
