"""Likelihoods of numbers: Gaussian, Poisson and kernel density."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.bayes.amounts import Moments, pooled
from sqlclass.bayes.density import Knots, bandwidth, log_density_knots
from sqlclass.bayes.factors import ByClass, Factor
from sqlclass.scoring.inputs import Input, Inputs
from sqlclass.scoring.softmax import constant

VARIANCE_FLOOR = 1e-9
"""No class's variance counts as less than this share of the whole column's."""

_LEAST_VARIANCE = 1e-300
_FARTHEST = 1e140  # standard deviations; any more, and the square could overflow


@dataclass(frozen=True)
class Curve(Factor):
    name: str
    clusters: Sequence[Sequence[Moments]]
    """Each class's known values, in groups."""

    @abstractmethod
    def of_known(self, value: ex.Expr, label: int) -> ex.Expr: ...

    @abstractmethod
    def parameters(self) -> dict[str, ByClass]: ...

    def log_likelihood(self, inputs: Inputs, label: int) -> ex.Expr | None:
        if not self._varies:
            return None
        column = inputs[self.name]
        value = ex.double(column.value)
        counts = ex.all_of([_is_known(column), *self.limits(value)])
        return ex.case([(counts, self.of_known(value, label))], constant(0))

    def limits(self, value: ex.Expr) -> list[ex.Expr]:
        """Further tests that a known value must pass, or be skipped."""
        reach = _FARTHEST * math.sqrt(min(self.variances))
        if reach > 4 * ex.LARGEST:
            return []
        mean = self.whole.mean
        return [ex.between(value, ex.number(mean - reach), ex.number(mean + reach))]

    def records(self) -> Iterator[tuple[dict[str, object], ByClass]]:
        if self._varies:
            for name, numbers in self.parameters().items():
                yield {"value": name}, numbers

    @cached_property
    def whole(self) -> Moments:
        return pooled([cluster for clusters in self.clusters for cluster in clusters])

    @cached_property
    def moments(self) -> list[Moments]:
        """For each class. One with no known value is taken to be like the whole column."""
        return [pooled(clusters) if clusters else self.whole for clusters in self.clusters]

    @cached_property
    def variances(self) -> list[float]:
        """A single value says nothing of its class's spread, so the whole column's stands in."""
        overall = self.whole.sample_variance
        floor = max(VARIANCE_FLOOR * overall, _LEAST_VARIANCE)
        return [max(of.sample_variance if of.rows > 1 else overall, floor) for of in self.moments]

    @cached_property
    def _varies(self) -> bool:
        return any(self.clusters) and self.whole.variance > 0


class Gaussian(Curve):
    def of_known(self, value: ex.Expr, label: int) -> ex.Expr:
        variance = self.variances[label]
        distance = _scaled(value, self.moments[label].mean, math.sqrt(0.5 / variance))
        peak = constant(-math.log(2 * math.pi * variance) / 2)
        return ex.binary(exp.Sub, peak, ex.binary(exp.Mul, distance, distance))

    def parameters(self) -> dict[str, ByClass]:
        means = [of.mean for of in self.moments]
        return {"mean": means, "sd": [math.sqrt(variance) for variance in self.variances]}


class Poisson(Curve):
    """Without the term -ln(x!), which every class shares and few engines can work out."""

    def of_known(self, value: ex.Expr, label: int) -> ex.Expr:
        rate = self._rate(label)
        events = ex.binary(exp.Mul, value, constant(math.log(rate)))
        return ex.binary(exp.Sub, events, constant(rate))

    def limits(self, value: ex.Expr) -> list[ex.Expr]:
        return [ex.binary(exp.GTE, value, ex.number(0))]

    def parameters(self) -> dict[str, ByClass]:
        return {"rate": [self._rate(label) for label in range(len(self.clusters))]}

    def _rate(self, label: int) -> float:
        """A class with no event is given half of one, so that an event does not rule it out."""
        moments = self.moments[label]
        return max(moments.mean or min(0.5 / moments.rows, self.whole.mean / 2), _LEAST_VARIANCE)


class Kernel(Curve):
    """The log-density as a broken line, so that scoring needs no EXP and no training rows."""

    def of_known(self, value: ex.Expr, label: int) -> ex.Expr:
        knots = self._knots[label]
        return _broken_line(value, knots, 0, len(knots) - 1)

    def parameters(self) -> dict[str, ByClass]:
        return {"mean": [of.mean for of in self.moments], "bandwidth": self._bandwidths}

    @cached_property
    def _samples(self) -> list[Sequence[Moments]]:
        everything = [cluster for clusters in self.clusters for cluster in clusters]
        return [
            sorted(clusters or everything, key=lambda of: of.mean) for clusters in self.clusters
        ]

    @cached_property
    def _bandwidths(self) -> list[float]:
        least = math.sqrt(max(VARIANCE_FLOOR * min(self.variances), _LEAST_VARIANCE))
        pairs = zip(self._samples, self.variances, strict=True)
        return [max(bandwidth(sample, variance), least) for sample, variance in pairs]

    @cached_property
    def _knots(self) -> list[Knots]:
        return list(map(log_density_knots, self._samples, self._bandwidths))


def _is_known(column: Input) -> ex.Expr:
    """With BETWEEN, DuckDB gives every feature's term one hash, and plans in quadratic time."""
    test = column.is_known()
    if not isinstance(test, exp.Between):
        return test
    return ex.binary(exp.LTE, exp.Abs(this=column.value), test.args["high"])


def _scaled(value: ex.Expr, origin: float, factor: float) -> ex.Expr:
    return ex.binary(exp.Mul, ex.binary(exp.Sub, value, constant(origin)), constant(factor))


def _broken_line(value: ex.Expr, knots: Knots, first: int, last: int) -> ex.Expr:
    """A binary search for the value's piece. The outermost pieces go on for ever."""
    branches = []
    while last - first > 1:
        middle = (first + last) // 2
        is_below = ex.binary(exp.LTE, value, ex.number(knots[middle][0]))
        branches.append((is_below, _broken_line(value, knots, first, middle)))
        first = middle
    (start, height), (end, end_height) = knots[first], knots[last]
    rise = _scaled(value, start, (end_height - height) / (end - start))
    return ex.case(branches, ex.binary(exp.Add, constant(height), rise))
