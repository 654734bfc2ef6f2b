"""Fitted linear and logistic models."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.data.numeric import Reading, are_moderate, require
from sqlclass.linear.equation import Equation
from sqlclass.model import Model
from sqlclass.scoring.decision import Decision
from sqlclass.scoring.inputs import Inputs
from sqlclass.scoring.numeric import clipped, with_levels
from sqlclass.scoring.scorer import Scoring, Wanted, step
from sqlclass.scoring.softmax import constant, shares_of, softmax
from sqlclass.stats import chi_square_log_p, f_log_p

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class _EquationModel(Model):
    statistic: ClassVar[str]

    reading: Reading
    equations: tuple[Equation, ...]

    def _check(self, equations: int) -> None:
        self.reading.check(self.features)
        require(len(self.equations) == equations, "equations")
        for equation in self.equations:
            equation.check(self.reading)

    @property
    def used_features(self) -> tuple[Feature, ...]:
        return self.reading.used(self.features) if self.equations else ()

    def scoring(self, inputs: Inputs, wanted: Wanted) -> Scoring:
        self.check_wanted(wanted)
        if not self.equations:
            return self._from_values([], wanted)
        levels, inputs = with_levels(self.reading, self.features, inputs, wanted.shortcuts)
        values = [one.expression(self.reading, self.features, inputs) for one in self.equations]
        return self._from_values(values, wanted).after(levels)

    @abstractmethod
    def _from_values(self, values: list[ex.Expr], wanted: Wanted) -> Scoring:
        """The scoring, given each equation's value."""

    @abstractmethod
    def _log_p(self, squared_statistic: float) -> float: ...

    @abstractmethod
    def _summary(self) -> str: ...

    def coefficients(self) -> pd.DataFrame:
        """One row for each term, in the columns' own units.

        A factor's first level, and a term that repeats earlier ones, has 0 and no standard error.
        """
        import pandas as pd

        # The equations are those of the last classes: the first may be the base.
        labels = self.classes[-len(self.equations) :] or [None]
        rows = []
        for label, equation in zip(labels, self.equations, strict=False):
            for feature, level, estimate in equation.terms(self.reading, self.features):
                ratio = estimate.value / estimate.error if estimate.error else math.nan
                p_value = math.exp(self._log_p(ratio * ratio)) if estimate.error else math.nan
                error = math.nan if estimate.error is None else estimate.error
                rows.append((label, feature, level, estimate.value, error, ratio, p_value))
        names = ["class", "feature", "level", "estimate", "std_error", self.statistic, "p_value"]
        table = pd.DataFrame(rows, columns=names)
        return table if self.target.is_category else table.drop(columns="class")

    def __str__(self) -> str:
        title = f"{self.learner} for {self.target.name}: {self.rows:,} rows, {self._summary()}"
        if not self.equations:
            return title
        table = self.coefficients().fillna({"level": ""})
        return f"{title}\n{table.to_string(index=False, na_rep='', float_format='{:.6g}'.format)}"


@dataclass(frozen=True, repr=False)
class LinearModel(_EquationModel):
    """One equation for a number or for the second of two classes; otherwise one for each class."""

    kind = "linear"
    statistic = "t"

    r_squared: float
    """The share of the variance in training that the equations explain."""
    degrees_of_freedom: int
    totals: tuple[float, ...] = ()
    """Each class's weight in training."""
    cutoff: float | None = None
    labels: tuple[str, str] | None = None
    """What a regression calls predictions up to the cutoff, and above it."""

    def __post_init__(self) -> None:
        classes = len(self.target.values)
        self._check(classes if classes > 2 else 1)
        if self.target.is_category:
            Decision(self.totals).check(self.target)
        require(are_moderate([self.cutoff or 0]), "cutoff and labels")
        has_errors = any(one.intercept.error is not None for one in self.equations)
        least = 1 if has_errors else -ex.LARGEST
        require(least <= self.degrees_of_freedom <= ex.LARGEST, "degrees of freedom")

    def _from_values(self, values: list[ex.Expr], wanted: Wanted) -> Scoring:
        if len(self.target.values) > 2:
            return self._highest(values, wanted)
        (value,) = values
        if not self.target.is_category:
            if self.cutoff is None or self.labels is None:
                return Scoring(value)
            name = _cut(step("fitted"), self.cutoff, *map(ex.text, self.labels))
            return Scoring(step("fitted"), (), (("class", name),), ({"fitted": value},))
        if len(self.target.values) == 1:
            return softmax(self.target, values, self.totals, wanted)
        labels = [self.target.type.literal(label) for label in self.target.values]
        if self.cutoff is None:
            scores = [constant(0.5), step("fitted")]
            prediction = softmax(self.target, scores, self.totals, Wanted())
        else:
            prediction = Scoring(_cut(step("fitted"), self.cutoff, *labels))
        share = clipped(step("fitted"), 0, 1)
        shares = (ex.binary(exp.Sub, constant(1), share), share) if wanted.probabilities else ()
        return Scoring(prediction.prediction, shares, (), ({"fitted": value}, *prediction.steps))

    def _highest(self, values: list[ex.Expr], wanted: Wanted) -> Scoring:
        fitted = {f"fitted_{label}": value for label, value in enumerate(values)}
        scores = [step(name) for name in fitted]
        scoring = softmax(self.target, scores, self.totals, Wanted(), steps=[fitted])
        if not wanted.probabilities:
            return scoring
        # The fitted values add up to 1, so some are above 0 unless rounding has swamped them.
        parts = {f"part_{k}": clipped(score, 1e-300, 1) for k, score in enumerate(scores)}
        layers = [*scoring.steps, parts]
        shares = shares_of(layers, [*map(step, parts)])
        return Scoring(scoring.prediction, shares, (), tuple(layers))

    def _log_p(self, squared_statistic: float) -> float:
        return f_log_p(squared_statistic, 1, self.degrees_of_freedom)

    def _summary(self) -> str:
        return f"R-squared {self.r_squared:.4f}"


def _cut(value: ex.Expr, cutoff: float, below: ex.Expr, above: ex.Expr) -> ex.Expr:
    return ex.case([(ex.binary(exp.GT, value, constant(cutoff)), above)], below)


@dataclass(frozen=True, repr=False)
class LogisticModel(_EquationModel):
    """One equation for each class but the first: its log-odds against the first."""

    kind = "logistic"
    statistic = "z"

    decision: Decision
    ridge: float
    """The penalty that was used, which separated classes may have raised from 0."""
    log_likelihood: float

    def __post_init__(self) -> None:
        self.decision.check(self.target)
        self._check(len(self.target.values) - 1)

    def _from_values(self, values: list[ex.Expr], wanted: Wanted) -> Scoring:
        return self.decision.scoring(self.target, [constant(0), *values], wanted)

    def _log_p(self, squared_statistic: float) -> float:
        return chi_square_log_p(squared_statistic, 1)

    def _summary(self) -> str:
        base = self.target.type.show(self.target.values[0])
        return f"log-odds against {base}, log-likelihood {self.log_likelihood:,.2f}"
