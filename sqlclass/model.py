"""What every learner and every model offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, Unpack

from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.data.survey import Survey
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.report import Report
from sqlclass.evaluate.stakes import Cutoff, StakeArguments
from sqlclass.export.exportable import Exportable
from sqlclass.files import FilePath
from sqlclass.reporting.presentable import Presentable
from sqlclass.scoring.predictions import Predictions, scoring_for
from sqlclass.scoring.scorer import Wanted
from sqlclass.settings import Settings
from sqlclass.storage import write_model

if TYPE_CHECKING:
    from sqlclass.cutoff import CutoffModel


@dataclass(frozen=True, repr=False)
class Model(Presentable, Exportable):
    """A fitted model. It is immutable, holds no connection, and its fields are its saved form."""

    kind: ClassVar[str]
    """The name under which files hold this class of model."""

    learner: str
    """The learner and its settings, for the record."""
    rows: int
    rows_without_target: int

    def predict(
        self,
        data: Dataset,
        *,
        probabilities: bool = False,
        leaf: bool = False,
        explain: bool = False,
        name: str = "prediction",
    ) -> Predictions:
        """Score the rows, lazily. `name` is that of the prediction's column."""
        if not isinstance(name, str) or not name:
            raise SqlclassError(f"name must be a column name, not {name!r}.")
        wanted = Wanted(probabilities, leaf, explain)
        scoring = scoring_for(self, as_dataset(data).source, wanted)
        return Predictions(self, data, wanted, scoring, name)

    def with_cutoff(self, cutoff: float | Cutoff, *, positive: object = None) -> CutoffModel:
        """A model that predicts `positive` just where its probability is above `cutoff`."""
        if isinstance(cutoff, Cutoff):
            positive = cutoff.positive if positive is None else positive
            cutoff = cutoff.cutoff
        from sqlclass.cutoff import CutoffModel  # It is a Model itself, so it loads after this.

        return CutoffModel.around(self, cutoff, positive)

    def choose_cutoff(
        self,
        data: Dataset,
        by: str | None = None,
        *,
        positive: object = None,
        **stakes: Unpack[StakeArguments],
    ) -> CutoffModel:
        """This model with the cut-off that does best on `data`; see `Report.best_cutoff`."""
        report = self.evaluate(data, positive=positive)
        if not isinstance(report, Report):
            raise SqlclassError("A regression model has no probabilities to cut.")
        return self.with_cutoff(report.best_cutoff(by, **stakes))

    def save(self, path: FilePath) -> None:
        """Write the model as JSON. An earlier file is replaced only by a complete new one."""
        write_model(path, self.kind, self)

    def __repr__(self) -> str:
        return f"<{self.learner} model of {self.target.name!r}, from {self.rows:,} rows>"


Fitted = TypeVar("Fitted", bound=Model, covariant=True)


@dataclass(frozen=True, repr=False)
class Learner(Settings, ABC, Generic[Fitted]):
    """Settings only. One learner can be fitted any number of times."""

    @abstractmethod
    def fit(self, data: Dataset) -> Fitted: ...

    def shared_fields(self, found: Survey) -> dict[str, Any]:
        """The fields that every model has."""
        return {
            "target": found.target.feature,
            "features": found.features,
            "learner": repr(self),
            "rows": found.usable.rows,
            "rows_without_target": found.usable.rows_without_target,
        }
