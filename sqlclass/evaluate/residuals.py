"""How far a predicted number is off: overall, by leaf and along the prediction."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlclass.errors import SqlclassError
from sqlclass.evaluate.cases import Cases
from sqlclass.evaluate.subject import Subject

if TYPE_CHECKING:
    import pandas as pd

_BANDS = 15


class Residuals:
    """Everything is counted at once, so it holds nothing in the database."""

    measure_names = ("rmse", "mae", "r2")

    rmse: float
    mae: float
    r2: float | None
    """None if the target is constant."""

    def __init__(self, subject: Subject, cases: Cases) -> None:
        self.subject = subject
        ((rows, self.weight, self.rmse, self.mae, self.r2),) = cases.rows("errors")
        self.rows: int = round(rows)
        self.rows_without_target = subject.rows_without_target
        self.has_leaves = "leaf" in cases.columns
        self._by_leaf = (
            cases.engine.frame(cases.fill("errors_by_leaf")) if self.has_leaves else None
        )
        self._by_band = cases.engine.frame(cases.fill("errors_by_band", bins=_BANDS))

    def measures(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in self.measure_names}

    def by_leaf(self) -> pd.DataFrame:
        """The predicted and the observed mean in each leaf, highest prediction first."""
        if self._by_leaf is None:
            raise SqlclassError("Only the report on one tree has leaves.")
        return self._by_leaf.copy()

    def calibration(self) -> pd.DataFrame:
        """The predicted and the observed mean, in bands of equal width along the prediction."""
        return self._by_band.copy()
