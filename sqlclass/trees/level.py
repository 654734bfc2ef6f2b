"""One level of growth, as a split rule sees it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.source import select
from sqlclass.engines.base import Engine
from sqlclass.trees.outcome import Outcome
from sqlclass.trees.rows import TrainingRows
from sqlclass.trees.tally import sum_columns
from sqlclass.trees.tree import Node, Nodes

_MOST_RANGES = 8


class Cells(NamedTuple):
    """Crosstabs in Python, by node, feature and code. The code -1 means missing."""

    nodes: NDArray[np.int64]
    features: NDArray[np.int64]
    codes: NDArray[np.int64]
    totals: NDArray[np.float64]
    """[cell, the rows and then the sums]"""


@dataclass(frozen=True)
class Level:
    rows: TrainingRows
    outcome: Outcome
    counts: ex.Expr
    """The crosstabs: node, feature, code (NULL for missing), n, s0, s1, ..."""
    nodes: Mapping[int, Node]
    """The nodes that may be split."""
    features: Sequence[int]
    grown: Nodes = ()
    """All nodes so far."""
    depth: int = 0

    @property
    def engine(self) -> Engine:
        return self.rows.engine

    @property
    def sums(self) -> list[ex.Expr]:
        return sum_columns(self.rows.tally.width)

    def only(self, features: Sequence[int]) -> Level:
        if len(features) == len(self.features):
            return self
        return replace(self.where(is_among(features)), features=features)

    def where(self, condition: ex.Expr) -> Level:
        return replace(self, counts=select(self.engine, self.counts, [exp.Star()], condition))

    def bin_values(self, values: Mapping[int, Sequence[float]]) -> tuple[ex.Expr, ex.Expr]:
        """A cell's code, or in some features its bin's value; and the list that this reads."""
        code = ex.cast(ex.column("code"), exp.DType.INT)
        starts = accumulate(map(len, values.values()), initial=0)
        choices = [
            (ex.number(at), self.engine.element("bin_values", ex.add([code, ex.number(start)])))
            for at, start in zip(values, starts, strict=False)
        ]
        flat = [value for of_feature in values.values() for value in of_feature] or [0.0]
        swapped = ex.case(choices, ex.column("code"), of=ex.column("feature"))
        return swapped, self.engine.lookup_lists({"bin_values": flat})

    def cells(self) -> Cells:
        """The open nodes' crosstabs, fetched. Only for features with few codes."""
        found = self.engine.arrays(
            self.engine.fill("trees/cells", counts=self.counts, sums=self.sums)
        )
        order = np.lexsort((found["code"], found["feature"], found["node"]))
        order = order[np.isin(found["node"][order], list(self.nodes))]
        totals = np.column_stack([found["n"], *(found[part.name] for part in self.sums)])
        keys = (found[name][order].astype(np.int64) for name in ("node", "feature", "code"))
        return Cells(next(keys), next(keys), next(keys), totals[order])

    def with_missing(self) -> list[int]:
        return [at for at in self.features if self.rows.survey.columns[at].has_missing]


def is_among(features: Collection[int]) -> ex.Expr:
    """DuckDB turns a long IN into a join, which costs more to plan and to run than a few ranges."""
    feature, listed = ex.column("feature"), sorted(features)
    runs = [[at for _, at in run] for _, run in groupby(enumerate(listed), lambda x: x[1] - x[0])]
    if len(runs) > _MOST_RANGES:
        return ex.is_in(feature, [*map(ex.number, listed)])
    return ex.any_of([ex.between(feature, ex.number(run[0]), ex.number(run[-1])) for run in runs])
