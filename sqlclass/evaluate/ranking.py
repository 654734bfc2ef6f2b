"""How well a score ranks one class above the rest: ROC, lift, cut-offs and calibration."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from sqlclass import expressions as ex
from sqlclass.engines.base import Temporary
from sqlclass.evaluate.bands import band
from sqlclass.evaluate.cases import Cases
from sqlclass.evaluate.confusion import Confusion, Outcomes
from sqlclass.templates import Hole

if TYPE_CHECKING:
    import pandas as pd


class Separation(NamedTuple):
    ks: float
    average_precision: float
    positive_spread: float
    negative_spread: float


@dataclass(frozen=True, eq=False)
class Ranking:
    cases: Cases
    confusion: Confusion
    place: int
    score: ex.Expr

    @property
    def positives(self) -> float:
        return self.confusion.actual[self.place]

    @cached_property
    def negatives(self) -> float:
        return sum(w for place, w in enumerate(self.confusion.actual) if place != self.place)

    @cached_property
    def score_range(self) -> tuple[float, float]:
        ((lowest, highest, _),) = self.cases.rows("score_range", score=self.score)
        return lowest, highest

    @cached_property
    def auc(self) -> float | None:
        if not (self.positives and self.negatives):
            return None
        if self.cases.is_weighted:
            ((area,),) = self.cases.rows("auc", ranked=self._ranking_query(), **self._totals())
        else:
            ((area,),) = self.cases.rows("auc_by_ranks", scored=self._scored(), **self._totals())
        return min(1.0, max(0.0, float(area)))

    @cached_property
    def separation(self) -> Separation | None:
        if self.auc is None:
            return None
        (found,) = self.cases.rows(
            "separation", ranked=self._ranked.table, auc=self.auc, **self._totals()
        )
        return Separation(*found)

    @property
    def auc_error(self) -> float | None:
        """DeLong's standard error. It takes two cases on each side."""
        positive_rows = self.confusion.class_rows[self.place]
        negative_rows = sum(self.confusion.class_rows) - positive_rows
        if min(positive_rows, negative_rows) < 1.5 or self.separation is None:
            return None
        return math.sqrt(
            self.separation.positive_spread / (positive_rows - 1)
            + self.separation.negative_spread / (negative_rows - 1)
        )

    def curve(self, points: int) -> pd.DataFrame:
        totals = {name: total or 1.0 for name, total in self._totals().items()}
        return self._frame("curve", ranked=self._ranked.table, points=points, **totals)

    def lift(self, bins: int) -> pd.DataFrame:
        total = self.confusion.total
        quantiles = self.cases.fill("quantiles", ranked=self._ranked.table, bins=bins, total=total)
        return self._gains(quantiles, ["bin", "lowest_score", "highest_score"])

    def by_leaf(self) -> pd.DataFrame:
        return self._gains(
            self.cases.fill("leaves", scored=self._scored("leaf")), ["leaf", "score"]
        )

    def at_cutoffs(self, ascending: list[float]) -> list[Outcomes]:
        places = {"place": list(range(len(ascending))), "cutoff": ascending}
        cutoffs = self.cases.engine.lookup_rows(places)  # type: ignore[arg-type]
        found = self.cases.rows("cutoffs", bands=self._bands(ascending), cutoffs=cutoffs)
        return [Outcomes(*counts) for _, *counts in found]

    def calibration(self, bins: int) -> pd.DataFrame:
        bands = self._bands([step / bins for step in range(1, bins)])
        return self._frame("calibration", bands=bands, bins=float(bins))

    def best_selection(
        self, per_tp: float, per_fp: float, capacity: float
    ) -> tuple[float, float | None, float, float] | None:
        """(lowest score selected, highest left out, tp, fp), or None if none is worth selecting."""
        scale = abs(per_tp) * self.positives + abs(per_fp) * self.negatives or 1.0
        found = self.cases.rows(
            "best_cutoff",
            ranked=self._ranked.table,
            per_tp=per_tp / scale,
            per_fp=per_fp / scale,
            capacity=capacity * (1 + 1e-12),
        )
        return found[0] if found else None

    def _gains(self, bins: ex.Expr, kept: list[str]) -> pd.DataFrame:
        return self._frame(
            "gains",
            bins=bins,
            kept=[ex.column(name) for name in kept],
            total=self.confusion.total,
            positives=self.positives,
        )

    def _totals(self) -> dict[str, float]:
        return {"positives": self.positives, "negatives": self.negatives}

    def _scored(self, *kept: str) -> ex.Expr:
        holes: dict[str, Hole] = {"class": self.place, "kept": [*map(ex.column, ("n", *kept))]}
        return self.cases.fill("one_against_rest", score=self.score, **holes)

    def _ranking_query(self) -> ex.Expr:
        return self.cases.fill("ranked", scored=self._scored())

    @cached_property
    def _ranked(self) -> Temporary:
        """Kept, so that the curves and tables share one sort."""
        return Temporary(self.cases.engine, self._ranking_query())

    def _bands(self, edges: list[float]) -> ex.Expr:
        number = band(ex.column("score"), [ex.number(edge) for edge in edges])
        return self.cases.fill("bands", scored=self._scored(), band=number)

    def _frame(self, template: str, /, **holes: Hole) -> pd.DataFrame:
        return self.cases.engine.frame(self.cases.fill(template, **holes))
