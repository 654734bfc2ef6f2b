"""The evaluation methods that every model has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlclass.data.dataset import Dataset
from sqlclass.data.features import Feature
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.cases import compacted, discard, score_rows, store, usable_part
from sqlclass.evaluate.regression import RegressionReport
from sqlclass.evaluate.report import Report
from sqlclass.evaluate.stability import model_stability
from sqlclass.evaluate.subject import Subject, leaf_count
from sqlclass.evaluate.truth import read_truth
from sqlclass.scoring.scorer import Scorer
from sqlclass.scoring.unseen import report_unseen

if TYPE_CHECKING:
    import pandas as pd


class Evaluable(Scorer):
    @property
    def own_positive(self) -> object:
        """The positive class, if the model was made for one."""
        return None

    def evaluate(self, data: Dataset, *, positive: object = None) -> Report | RegressionReport:
        """Score the rows once and measure the result. `positive` defaults to the rarer class."""
        truth = read_truth(data, self.target)
        place = positive_place(truth.target, self.own_positive if positive is None else positive)
        name = getattr(self, "learner", type(self).__name__)
        subject = Subject(name, truth.target, truth.usable.rows_without_target, leaf_count(self))
        cases = store(data.engine, score_rows(self, truth, data.source))
        report_unseen(self, usable_part(truth, data.source))
        if self.target.is_category:
            return Report(subject, compacted(cases), place)
        try:
            return RegressionReport(subject, cases)
        finally:
            discard(cases)

    def stability(self, baseline: Dataset, current: Dataset, *, bins: int = 10) -> pd.DataFrame:
        """How far the scores, the leaves and the features have shifted (PSI). Needs no target."""
        return model_stability(self, baseline, current, bins)


def positive_place(target: Feature, positive: object) -> int | None:
    if positive is None:
        return None
    if not target.is_category:
        raise SqlclassError("A regression model has no classes. Leave out positive.")
    return target.required_place("class", positive)
