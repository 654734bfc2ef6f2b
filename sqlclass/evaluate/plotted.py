"""The charts that a report draws of itself. `sqlclass.plot_lift` and its like overlay several."""

from collections.abc import Sequence
from typing import Any

from sqlclass.charts.picture import Chart
from sqlclass.evaluate import plots
from sqlclass.evaluate.display import Displayed


class Plotted(Displayed):
    def plot_lift(self, bins: int = 10, *, cumulative: bool = True) -> Chart:
        return plots.plot_lift(self, bins, cumulative=cumulative)

    def plot_gains(self, bins: int = 100) -> Chart:
        return plots.plot_gains(self, bins)

    def plot_roc(self) -> Chart:
        return plots.plot_roc(self)

    def plot_precision_recall(self) -> Chart:
        return plots.plot_precision_recall(self)

    def plot_cutoffs(self, measures: str | Sequence[str] | None = None, **stakes: Any) -> Chart:
        return plots.plot_cutoffs(self, measures, **stakes)

    def plot_calibration(self, bins: int = 10) -> Chart:
        return plots.plot_calibration(self, bins)

    def plot_confusion(self) -> Chart:
        return plots.plot_confusion(self)
