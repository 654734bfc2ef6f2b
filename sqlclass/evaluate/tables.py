"""What follows from taking the cases in the order of their scores: lift, curves and cut-offs."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from sqlclass import expressions as ex
from sqlclass.data.class_settings import Costs
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.confusion import RATES
from sqlclass.evaluate.measures import Measured, measure_frame
from sqlclass.evaluate.stakes import Cutoff, StakeArguments, Stakes, best_cutoff
from sqlclass.settings import as_tuple, check_number, check_whole

if TYPE_CHECKING:
    import pandas as pd

MOST_BINS = 1_000
MOST_POINTS = 100_000


class Tabulated(Measured):
    """Each table is for the positive class, and names it in the column `positive_class`."""

    def lift(
        self, bins: int = 10, *, revenue: float | None = None, contact_cost: float | None = None
    ) -> pd.DataFrame:
        """Lift and gains in bins of equal weight, best scores first. Ties are shared out evenly."""
        check_whole("bins", bins, 1, MOST_BINS)
        stakes = Stakes(revenue=revenue, contact_cost=contact_cost)
        return self._named(_with_profit(self._ranking.lift(bins), stakes))

    def by_leaf(
        self, *, revenue: float | None = None, contact_cost: float | None = None
    ) -> pd.DataFrame:
        """Lift and gains for each leaf that has cases, best score first."""
        if not self.has_leaves:
            raise SqlclassError("Only the report on one tree has leaves. Use lift() instead.")
        stakes = Stakes(revenue=revenue, contact_cost=contact_cost)
        return self._named(_with_profit(self._ranking.by_leaf(), stakes))

    def roc(self, points: int = 1000) -> pd.DataFrame:
        """The rates for scores >= each threshold, from (0, 0); thinned to about `points`."""
        import pandas as pd

        start = pd.DataFrame({"threshold": [math.inf], "tp": [0.0], "fp": [0.0]})
        curve = pd.concat([start, self._curve(points)], ignore_index=True)
        curve["fpr"], curve["tpr"] = _of_last(curve.pop("fp")), _of_last(curve.pop("tp"))
        return self._named(curve)

    def precision_recall(self, points: int = 1000) -> pd.DataFrame:
        """Precision and recall for scores >= each threshold; thinned to about `points`."""
        curve = self._curve(points)
        tp, fp = curve.pop("tp"), curve.pop("fp")
        return self._named(curve.assign(recall=_of_last(tp), precision=tp / (tp + fp)))

    def calibration(self, bins: int = 10) -> pd.DataFrame:
        """The mean probability and the observed share, in each band that has cases."""
        check_whole("bins", bins, 1, MOST_BINS)
        if not self.has_probabilities:
            raise SqlclassError("Calibration needs probabilities, but some scores are not 0 to 1.")
        return self._named(self._ranking.calibration(bins))

    def cutoffs(
        self,
        at: Iterable[float] | None = None,
        *,
        costs: Costs | None = None,
        revenue: float | None = None,
        contact_cost: float | None = None,
    ) -> pd.DataFrame:
        """What follows if a score above the cut-off is positive. By default at 0, 0.1, ... 1."""
        stakes = Stakes(costs=costs, revenue=revenue, contact_cost=contact_cost)
        cutoffs = self._ascending(at)
        rows = [
            {"cutoff": cutoff, **vars(found), "selected": found.selected}
            | {"accuracy": found.accuracy, **found.rates()}
            | stakes.valued(found, self.subject.target, self._place)
            for cutoff, found in zip(cutoffs, self._ranking.at_cutoffs(cutoffs), strict=True)
        ]
        return self._named(measure_frame(rows, RATES))

    def even_cutoffs(self, steps: int) -> list[float]:
        """From 0 to 1, or else from the lowest score to the highest."""
        low, high = (0, 1) if self.has_probabilities else self._ranking.score_range
        return [*(low + (high - low) * step / steps for step in range(steps)), high]

    def best_cutoff(self, by: str | None = None, **stakes: Unpack[StakeArguments]) -> Cutoff:
        """The best cut-off by "accuracy", "cost", "profit" or "capacity".

        Give `costs`; or `revenue` and `contact_cost`; or a `capacity` in cases or a `share` of
        them, which also limits the other goals. `by` defaults to what is given.
        """
        return best_cutoff(self._ranking, self.subject.target, by, Stakes(**stakes))

    def _named(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(positive_class=[self.positive] * len(table))  # type: ignore[list-item]

    def _curve(self, points: int) -> pd.DataFrame:
        check_whole("points", points, 2, MOST_POINTS)
        return self._ranking.curve(points)

    def _ascending(self, cutoffs: Iterable[float] | None) -> list[float]:
        cutoffs = self.even_cutoffs(10) if cutoffs is None else cutoffs
        given = as_tuple("at", cutoffs)
        check_whole("The number of cut-offs", len(given), 1, MOST_BINS + 1)
        for cutoff in given:
            check_number("A cut-off", cutoff, -ex.LARGEST, ex.LARGEST)
        return sorted({float(cutoff) for cutoff in given})


def _of_last(running: pd.Series[float]) -> pd.Series[float]:
    return running / (running.iloc[-1] or math.nan)


def _with_profit(gains: pd.DataFrame, stakes: Stakes) -> pd.DataFrame:
    if stakes.revenue is None:
        return gains
    profit = stakes.profit(gains["positives"], gains["weight"] - gains["positives"])
    return gains.assign(profit=profit, cumulative_profit=profit.cumsum())
