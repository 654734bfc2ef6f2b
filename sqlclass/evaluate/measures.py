"""A classifier's measures, over all classes and for each. One that is undefined is None."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from sqlclass import expressions as ex
from sqlclass.data.class_settings import Costs, read_costs
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.cases import Cases, score_name
from sqlclass.evaluate.confusion import RATES, Confusion, mean_of_defined
from sqlclass.evaluate.display import shown
from sqlclass.evaluate.ranking import Ranking
from sqlclass.evaluate.stakes import Stakes
from sqlclass.evaluate.subject import Subject
from sqlclass.settings import check_number, check_share
from sqlclass.stats import normal_critical, wilson_interval

if TYPE_CHECKING:
    import pandas as pd

MEASURES = {
    "accuracy": "accuracy",
    "error_rate": "error rate",
    "balanced_accuracy": "balanced accuracy",
    "kappa": "kappa",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "precision": "precision",
    "f1": "F1",
    "auc": "AUC",
    "gini": "Gini",
    "ks": "KS",
    "average_precision": "average precision",
    "log_loss": "log loss",
    "brier": "Brier score",
}


class Measured:
    """Each measure is counted when it is first asked for, from rows that were scored once."""

    measure_names = tuple(MEASURES)

    def __init__(
        self,
        subject: Subject,
        cases: Cases,
        positive: int | None,
        scores: Sequence[ex.Expr] | None = None,
    ) -> None:
        """`positive` is a place in the classes. `scores` default to the stored probabilities."""
        target = subject.target
        self.subject, self._cases = subject, cases
        self._are_own_probabilities = scores is None
        self._scores = scores or [ex.column(score_name(k)) for k in range(len(target.values))]
        self._counts = Confusion.of(cases.rows("confusion"), len(target.values))
        self._is_rarest = positive is None
        self._place = self._counts.rarest() if positive is None else positive
        self._rankings = [Ranking(cases, self._counts, *one) for one in enumerate(self._scores)]
        self._ranking = self._rankings[self._place]
        self._outcomes = self._counts.outcomes(self._place)

        self.classes = [target.type.python(label) for label in target.values]
        self.positive = self.classes[self._place]
        self.rows = round(sum(self._counts.class_rows))
        self.rows_without_target = subject.rows_without_target
        self.weight = self._counts.total
        self.base_rate = self._ranking.positives / self.weight
        self.has_leaves = "leaf" in cases.columns

        self.accuracy = self._counts.accuracy
        self.error_rate = self._counts.error_rate
        self.balanced_accuracy = self._counts.balanced_accuracy
        self.kappa = self._counts.kappa
        self.sensitivity = self.recall = self._outcomes.sensitivity
        self.specificity = self._outcomes.specificity
        self.precision = self._outcomes.precision
        self.f1 = self._outcomes.f1

    @property
    def has_probabilities(self) -> bool:
        return self._are_own_probabilities or all(0 <= x <= 1 for x in self._ranking.score_range)

    @property
    def positive_name(self) -> str:
        """The positive class with its column, as in `churn = yes`."""
        target = self.subject.target
        return f"{target.name} = {shown(target.labels[self._place])}"

    @property
    def confusion(self) -> pd.DataFrame:
        """The weight of the cases, with the actual classes down and the predicted ones across."""
        import pandas as pd

        down, across = (pd.Index(self.classes, name=name) for name in ("actual", "predicted"))
        table = pd.DataFrame(self._matrix(), down, across)
        is_whole = all(w.is_integer() and w < 2**53 for w in self._counts.cells.values())
        return table.astype("int64") if is_whole else table

    def accuracy_interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """Wilson's interval."""
        return wilson_interval(self.accuracy, self.rows, confidence)

    def cost(self, costs: Costs) -> float:
        """The total cost of the predictions, under {(actual, predicted): cost}."""
        matrix = read_costs(self.subject.target, costs)
        return sum(
            weight * matrix[row][column] for (row, column), weight in self._counts.cells.items()
        )

    def profit(self, revenue: float, contact_cost: float = 0) -> float:
        """What contacting the predicted positives earns."""
        stakes = Stakes(revenue=revenue, contact_cost=contact_cost)
        return float(stakes.profit(self._outcomes.tp, self._outcomes.fp))

    def generalised_error(self, penalty: float = 0.5) -> float:
        """The error rate, with `penalty` further errors for each leaf. Meant for training rows."""
        check_number("penalty", penalty, 0)
        if self.subject.leaves is None:
            raise SqlclassError("The generalised error counts leaves, and only a tree has them.")
        return self.error_rate + penalty * self.subject.leaves / self.rows

    @property
    def auc(self) -> float | None:
        return self._ranking.auc

    def auc_interval(self, confidence: float = 0.95) -> tuple[float, float] | None:
        """DeLong's interval."""
        check_share("confidence", confidence)
        if self.auc is None or (error := self._ranking.auc_error) is None:
            return None
        reach = normal_critical(confidence) * error
        return max(0.0, self.auc - reach), min(1.0, self.auc + reach)

    @property
    def gini(self) -> float | None:
        return None if self.auc is None else 2 * self.auc - 1

    @property
    def ks(self) -> float | None:
        found = self._ranking.separation
        return found.ks if found else None

    @property
    def average_precision(self) -> float | None:
        found = self._ranking.separation
        return found.average_precision if found else None

    @property
    def log_loss(self) -> float | None:
        return self._losses[0]

    @property
    def brier(self) -> float | None:
        """The positive class's squared error; with more than two classes, the sum over all."""
        return self._losses[1]

    @cached_property
    def _losses(self) -> tuple[float | None, ...]:
        if not self.has_probabilities:
            return None, None
        places = range(len(self.classes))
        of_actual = ex.case(
            zip(map(ex.number, places), self._scores, strict=True), of=ex.column("actual")
        )
        errors = [
            self._cases.fill("squared_error", score=self._scores[k], **{"class": k})
            for k in (places if len(places) > 2 else [self._place])
        ]
        floor = sys.float_info.epsilon
        return self._cases.rows(
            "losses", of_actual=of_actual, squared_error=ex.add(errors), floor=floor
        )[0]

    def intervals(self) -> dict[str, tuple[float, float] | None]:
        """The 95% intervals, by the name of their measure."""
        return {"accuracy": self.accuracy_interval(), "auc": self.auc_interval()}

    def measures(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in MEASURES}

    def per_class(self) -> pd.DataFrame:
        """Each class against the rest."""
        rows = [
            {"class": label, "weight": self._counts.actual[place], **rates}
            for place, (label, rates) in enumerate(zip(self.classes, self._rates, strict=True))
        ]
        return measure_frame(rows, [*RATES, "auc"])

    def averages(self) -> pd.DataFrame:
        """The per-class measures that are defined, averaged equally and by the classes' weights."""
        names = [*RATES, "auc"]
        rows = [
            {"average": kind}
            | {name: mean_of_defined([of[name] for of in self._rates], weights) for name in names}
            for kind, weights in (("macro", None), ("weighted", self._counts.actual))
        ]
        return measure_frame(rows, names)

    @cached_property
    def _rates(self) -> list[dict[str, float | None]]:
        # Of two classes, each is ranked exactly as well as the other.
        rankings = [self._ranking] * 2 if len(self.classes) == 2 else self._rankings
        return [
            self._counts.outcomes(place).rates() | {"auc": ranking.auc}
            for place, ranking in enumerate(rankings)
        ]

    def for_class(self, positive: object) -> Self:
        """The same report with another positive class, without scoring again."""
        place = self.subject.target.required_place("class", positive)
        if not self._are_own_probabilities and place != self._place:
            raise SqlclassError(f"The score column speaks only of the class {self.positive!r}.")
        scores = None if self._are_own_probabilities else self._scores
        return type(self)(self.subject, self._cases, place, scores)

    def _matrix(self) -> list[list[float]]:
        places = range(len(self.classes))
        return [[self._counts.cells.get((row, column), 0.0) for column in places] for row in places]


def measure_frame(rows: Sequence[dict[str, Any]], measures: Iterable[str]) -> pd.DataFrame:
    """A table in which the measures that are undefined are NaN."""
    import pandas as pd

    return pd.DataFrame(rows).astype(dict.fromkeys(measures, float))
