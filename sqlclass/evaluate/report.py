"""The report on a classifier or a score column. A measure that is undefined is None."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from sqlclass import expressions as ex
from sqlclass.data.class_settings import Costs, read_costs
from sqlclass.data.connected import Connected
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.cases import Cases, score_name
from sqlclass.evaluate.confusion import RATES, Confusion, mean_of_defined
from sqlclass.evaluate.display import Table, amount, plain, records, shown
from sqlclass.evaluate.plotted import Plotted
from sqlclass.evaluate.ranking import Ranking
from sqlclass.evaluate.stakes import (
    Cutoff,
    StakeArguments,
    Stakes,
    best_cutoff,
)
from sqlclass.evaluate.subject import Subject
from sqlclass.settings import as_tuple, check_number, check_share, check_whole
from sqlclass.stats import normal_critical, wilson_interval

if TYPE_CHECKING:
    import pandas as pd

MOST_BINS = 1_000
MOST_POINTS = 100_000

_MOST_CLASSES_PRINTED = 20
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


class Report(Plotted, Connected):
    """Each measure is counted when it is first asked for, from rows that were scored once.

    Sensitivity, precision, AUC, lift and their like are for the `positive` class against the
    rest. Each table of that kind names the class in its column `positive_class`.
    """

    measure_names = tuple(MEASURES)
    instead_of_pickling = "Keep its to_dict(), or tables such as lift(). Models can be pickled."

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

    def measures(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in MEASURES}

    def per_class(self) -> pd.DataFrame:
        """Each class against the rest."""
        rows = [
            {"class": label, "weight": self._counts.actual[place], **rates}
            for place, (label, rates) in enumerate(zip(self.classes, self._rates, strict=True))
        ]
        return _frame(rows, [*RATES, "auc"])

    def averages(self) -> pd.DataFrame:
        """The per-class measures that are defined, averaged equally and by the classes' weights."""
        names = [*RATES, "auc"]
        rows = [
            {"average": kind}
            | {name: mean_of_defined([of[name] for of in self._rates], weights) for name in names}
            for kind, weights in (("macro", None), ("weighted", self._counts.actual))
        ]
        return _frame(rows, names)

    @cached_property
    def _rates(self) -> list[dict[str, float | None]]:
        # Of two classes, each is ranked exactly as well as the other.
        rankings = [self._ranking] * 2 if len(self.classes) == 2 else self._rankings
        return [
            self._counts.outcomes(place).rates() | {"auc": ranking.auc}
            for place, ranking in enumerate(rankings)
        ]

    def for_class(self, positive: object) -> Report:
        """The same report with another positive class, without scoring again."""
        place = self.subject.target.required_place("class", positive)
        if not self._are_own_probabilities and place != self._place:
            raise SqlclassError(f"The score column speaks only of the class {self.positive!r}.")
        scores = None if self._are_own_probabilities else self._scores
        return Report(self.subject, self._cases, place, scores)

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
        return self._named(_frame(rows, RATES))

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

    def to_dict(self) -> dict[str, Any]:
        """The measures in JSON's types, with None for what is undefined."""
        content = self.subject.facts(self.rows) | {
            "classes": self.classes,
            "positive": self.positive,
            **self.measures(),
            "accuracy_interval": self.accuracy_interval(),
            "auc_interval": self.auc_interval(),
            "confusion": self._matrix(),
            "per_class": records(self.per_class()),
            "averages": records(self.averages()),
        }
        return dict(plain(content))

    @property
    def positive_name(self) -> str:
        """The positive class with its column, as in `churn = yes`."""
        return f"{self.subject.target.name} = {self._names()[self._place]}"

    def positive_words(self) -> str:
        why = f"the {'rarer' if len(self.classes) == 2 else 'rarest'}; " if self._is_rarest else ""
        return f"Positive class: {self._names()[self._place]} ({why}{self.base_rate:.1%} of cases)."

    def sections(self) -> list[str | Table]:
        intervals = {"accuracy": self.accuracy_interval(), "auc": self.auc_interval()}
        measures = [
            (MEASURES[name], value, _interval_words(intervals.get(name)))
            for name, value in self.measures().items()
        ]
        sections: list[str | Table] = [
            f"{self.subject.heading(self.rows)} {self.positive_words()}",
            Table("", ("measure", "value", "95% interval"), measures),
        ]
        names = self._names()
        if len(names) > _MOST_CLASSES_PRINTED:
            return [*sections, f"For all {len(names):,} classes, see confusion and per_class()."]
        cells = [[name, *map(amount, row)] for name, row in zip(names, self._matrix(), strict=True)]
        sections.append(Table("Confusion matrix", ["actual \\ predicted", *names], cells))
        if len(names) > 2:
            by_class = self.per_class().assign(**{"class": names})
            sections += [Table.of("Each class against the rest", by_class)]
            sections += [Table.of("", self.averages())]
        return sections

    def __repr__(self) -> str:
        return (
            f"<Report on {self.rows:,} rows: accuracy {self.accuracy:.4f}, "
            f"positive class {self.positive!r}>"
        )

    def _names(self) -> list[str]:
        target = self.subject.target
        return [shown(target.type.show(label)) for label in target.values]

    def _matrix(self) -> list[list[float]]:
        places = range(len(self.classes))
        return [[self._counts.cells.get((row, column), 0.0) for column in places] for row in places]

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


def _frame(rows: Sequence[dict[str, Any]], measures: Iterable[str]) -> pd.DataFrame:
    """A table in which the measures that are undefined are NaN."""
    import pandas as pd

    return pd.DataFrame(rows).astype(dict.fromkeys(measures, float))


def _of_last(running: pd.Series[float]) -> pd.Series[float]:
    return running / (running.iloc[-1] or math.nan)


def _with_profit(gains: pd.DataFrame, stakes: Stakes) -> pd.DataFrame:
    if stakes.revenue is None:
        return gains
    profit = stakes.profit(gains["positives"], gains["weight"] - gains["positives"])
    return gains.assign(profit=profit, cumulative_profit=profit.cumsum())


def _interval_words(interval: tuple[float, float] | None) -> str:
    return " " if interval is None else f"{interval[0]:.4f} to {interval[1]:.4f}"
