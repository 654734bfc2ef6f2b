"""One fitted linear function of the columns, as it is saved, scored and shown."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.data.numeric import Reading, are_moderate, require, steadied
from sqlclass.linear.design import Array, Design
from sqlclass.scoring.inputs import Inputs
from sqlclass.scoring.numeric import by_level, number_value
from sqlclass.scoring.softmax import constant


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float | None = None
    """The standard error. None if the term was not estimated, or there are too few rows."""


@dataclass(frozen=True)
class Equation:
    at_means: float
    """The value where each number has its mean and each factor its first level."""
    intercept: Estimate
    """The same where each number is 0. Scoring does not use it, as digits could cancel."""
    slopes: tuple[Estimate, ...]
    """For each number, in the column's own unit."""
    effects: tuple[tuple[Estimate, ...], ...]
    """For each level of each factor."""
    unseen: tuple[float, ...]
    """For each factor, the effect of a new value: the mean effect in training."""

    def check(self, reading: Reading) -> None:
        sizes = [factor.size for factor in reading.factors]
        estimates = [self.intercept, *self.slopes, *(one for row in self.effects for one in row)]
        require(
            len(self.slopes) == len(reading.numbers)
            and [len(row) for row in self.effects] == sizes
            and len(self.unseen) == len(sizes)
            and are_moderate([self.at_means, *self.unseen, *(one.value for one in estimates)])
            and all((one.error or 0) >= 0 for one in estimates),
            "coefficients",
        )

    def expression(self, reading: Reading, features: Sequence[Feature], inputs: Inputs) -> ex.Expr:
        terms = [constant(self.at_means)]
        for number, slope in zip(reading.numbers, self.slopes, strict=True):
            value = number_value(inputs[features[number.feature].name], number)
            gap = ex.binary(exp.Sub, value, constant(number.mean))
            terms.append(ex.binary(exp.Mul, constant(slope.value), gap))
        for factor, effects, unseen in zip(reading.factors, self.effects, self.unseen, strict=True):
            column = inputs[features[factor.feature].name]
            terms.append(by_level(column, factor, [effect.value for effect in effects], unseen))
        return ex.add(terms)

    def terms(
        self, reading: Reading, features: Sequence[Feature]
    ) -> Iterator[tuple[str, str | None, Estimate]]:
        """(feature, level, estimate), in the order of the columns."""
        yield "(intercept)", None, self.intercept
        found: list[tuple[int, str | None, Estimate]] = [
            (number.feature, None, slope)
            for number, slope in zip(reading.numbers, self.slopes, strict=True)
        ]
        for factor, effects in zip(reading.factors, self.effects, strict=True):
            feature = features[factor.feature]
            levels = list(zip(factor.level_names(feature), effects, strict=True))
            found += [(factor.feature, *one) for one in levels[0 if feature.is_nominal else 1 :]]
        for place, level, estimate in sorted(found, key=lambda term: term[0]):
            yield features[place].name, level, estimate


def equation_of(
    design: Design,
    terms: Sequence[int],
    solution: Array,
    covariance: Array | None,
    shares: Array,
    center: float = 0.0,
    unit: float = 1.0,
) -> Equation:
    """From the solution for some of the design's terms, for a response of (y - center) / unit.

    `shares` has each level's share of the training weight, by term.
    """
    numbers = design.reading.numbers
    values = np.zeros(design.size)
    values[terms] = solution * unit
    to_origin = np.zeros(design.size)
    to_origin[: 1 + len(numbers)] = [1, *(-one.mean / one.spread for one in numbers)]
    variances = {} if covariance is None else dict(zip(terms, np.diag(covariance), strict=True))

    def estimate(value: float, variance: float | None, per: float = 1.0) -> Estimate:
        error = None if variance is None else unit * math.sqrt(max(variance, 0)) / per
        # An error has fewer steady digits than its estimate.
        error = None if error is None else steadied(error, 1e4 * error)
        return Estimate(steadied(value / per, unit / per), error)

    spans = list(zip(design.starts, design.starts[1:], strict=False))
    at_origin = None if covariance is None else to_origin[terms] @ covariance @ to_origin[terms]
    reach = float(np.abs(to_origin).max())
    intercept = steadied(center + float(to_origin @ values), unit * reach)
    return Equation(
        steadied(center + values[0], unit),
        Estimate(intercept, estimate(0, None if at_origin is None else float(at_origin)).error),
        tuple(
            estimate(values[at], variances.get(at), one.spread) for at, one in enumerate(numbers, 1)
        ),
        tuple(
            tuple(estimate(values[at], variances.get(at)) for at in range(*span)) for span in spans
        ),
        tuple(steadied(float(values[low:high] @ shares[low:high]), unit) for low, high in spans),
    )
