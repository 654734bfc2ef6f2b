"""What a learner achieved on rows that it had not seen."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sqlclass.data.connected import Connected
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.cases import Cases, compacted, discard
from sqlclass.evaluate.confusion import mean_of_defined
from sqlclass.evaluate.display import Displayed, Table, plain, records, shown
from sqlclass.evaluate.regression import RegressionReport
from sqlclass.evaluate.report import Report
from sqlclass.evaluate.subject import Subject
from sqlclass.model import Model
from sqlclass.resampling.rounds import Scheme
from sqlclass.settings import check_choice

if TYPE_CHECKING:
    import pandas as pd

_OF_CLASSES = ("accuracy", "balanced_accuracy", "kappa", "f1", "auc", "log_loss", "brier")
_OF_RANKS = ("auc", "gini", "ks", "average_precision")
LOWER_IS_BETTER = ("error_rate", "log_loss", "brier", "rmse", "mae")


class Resampled(Displayed, Connected):
    """It has the measures and tables of `report`, which pools the held-out rows of all folds.

    AUC, Gini, KS and average precision are instead the mean over the folds where they are
    defined: scores from different models are not on one scale, and pooling them drags these down.
    """

    instead_of_pickling = Report.instead_of_pickling

    report: Report | RegressionReport

    def __init__(
        self,
        subject: Subject,
        cases: Cases,
        positive: int | None,
        *,
        scheme: Scheme,
        models: Sequence[Model],
        rows: int,
        seconds: float,
    ) -> None:
        self.subject, self.scheme, self.rows = subject, scheme, rows
        self.models = tuple(models)
        self.seconds = seconds
        self.has_classes = subject.target.is_category
        self._cases = cases = compacted(cases)
        sizes = cases.engine.fill("resampling/fold_sizes", cases=cases.relation)
        self.fold_rows: dict[int, float] = dict(cases.engine.rows(sizes))
        if not self.fold_rows:
            raise SqlclassError(f"With {rows:,} rows, none was left to test on. Use more data.")
        # Testing a row twice is no more evidence than testing it once.
        pooled = cases.scaled(min(1.0, rows / sum(self.fold_rows.values())))
        if self.has_classes:
            self.report = Report(subject, pooled, positive)
        else:
            self.report = RegressionReport(subject, pooled)
            self.reports = [RegressionReport(subject, cases.of_fold(k)) for k in self.fold_rows]
            discard(cases)

    @cached_property
    def reports(self) -> Sequence[Report | RegressionReport]:
        """One for each fold."""
        place = self.subject.target.place_of(self.positive)
        return [Report(self.subject, self._cases.of_fold(k), place) for k in self.fold_rows]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "report":
            raise AttributeError(name)
        if name in _OF_RANKS and self.has_classes:
            mean = mean_of_defined(self.by_fold(name))
            if mean is not None:
                return mean
        return getattr(self.report, name)

    def by_fold(self, measure: str) -> list[float | None]:
        check_choice("measure", measure, self.report.measure_names)
        return [getattr(report, measure) for report in self.reports]

    def spread(self, measure: str) -> float | None:
        """The measure's standard deviation over the folds."""
        defined = [value for value in self.by_fold(measure) if value is not None]
        return statistics.stdev(defined) if len(defined) > 1 else None

    def auc_interval(self, confidence: float = 0.95) -> tuple[float, float] | None:
        """As wide as DeLong's interval for the pooled rows, around `auc`."""
        pooled = self.report.auc_interval(confidence) if isinstance(self.report, Report) else None
        if pooled is None:
            return None
        shift = self.auc - self.report.auc  # type: ignore[union-attr]
        return max(0.0, pooled[0] + shift), min(1.0, pooled[1] + shift)

    @property
    def main_measures(self) -> tuple[str, ...]:
        return _OF_CLASSES if self.has_classes else self.report.measure_names

    def measures(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in self.report.measure_names}

    @property
    def folds(self) -> pd.DataFrame:
        """The main measures in each fold."""
        import pandas as pd

        table = pd.DataFrame({name: self.by_fold(name) for name in self.main_measures}, dtype=float)
        table.insert(0, "fold", list(self.fold_rows))
        table.insert(1, "rows", [report.rows for report in self.reports])
        return table.assign(positive_class=self.positive) if self.has_classes else table

    @property
    def notes(self) -> list[str]:
        """What a reader of the measures should know."""
        if not self.has_classes:
            return []
        areas = self.by_fold("auc")
        lacking = areas.count(None)
        if lacking == len(areas):
            return [
                "No fold holds both positive and other cases, so the AUC is that of the pooled "
                "rows, which tends to be too low."
            ]
        note = (
            f"{lacking:,} of {len(areas):,} folds lack a positive or a negative case. "
            f"The AUC is the mean of the other {len(areas) - lacking:,}."
        )
        return [note] if lacking else []

    def to_dict(self) -> dict[str, Any]:
        """The result in JSON's types, with None for what is undefined."""
        content = self.subject.facts(self.rows) | self.measures()
        content |= {"positive": self.positive} if self.has_classes else {}
        content |= {"method": self.method, "notes": self.notes, "folds": records(self.folds)}
        return dict(plain(content))

    @property
    def method(self) -> str:
        return self.scheme.words(len(self.models))

    def sections(self) -> list[str | Table]:
        heading = self.subject.heading(self.rows)
        if self.has_classes:
            heading += " " + self.positive_words()
        rows = [
            (name.replace("_", " "), getattr(self, name), self.spread(name))
            for name in self.main_measures
        ]
        table = Table(f"By {self.method}", ("measure", "value", "sd over folds"), rows)
        return [heading, table, *self.notes]

    def __repr__(self) -> str:
        name = self.main_measures[0]
        return f"<{self.subject.name} by {self.method}: {name} {shown(getattr(self, name))}>"
