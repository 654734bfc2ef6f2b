"""The report on a model that predicts a number."""

from __future__ import annotations

from typing import Any

from sqlclass.evaluate.display import Table, plain, shown
from sqlclass.evaluate.plotted import Plotted
from sqlclass.evaluate.residuals import Residuals


class RegressionReport(Residuals, Plotted):
    """The errors of a model that predicts a number. It holds nothing in the database."""

    def to_dict(self) -> dict[str, Any]:
        """The report in JSON's types."""
        return dict(plain(self.subject.facts(self.rows) | self.measures()))

    def sections(self) -> list[str | Table]:
        rows = [("RMSE", self.rmse), ("MAE", self.mae), ("R²", self.r2)]
        return [self.subject.heading(self.rows), Table("", (), rows)]

    def __repr__(self) -> str:
        return f"<RegressionReport on {self.rows:,} rows: RMSE {shown(self.rmse)}>"
