"""Newton's method for logistic regression, with one query for each iteration."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.source import select
from sqlclass.linear.design import Array, Design, cross_products, level_term
from sqlclass.linear.solving import solved
from sqlclass.progress import Report
from sqlclass.scoring.softmax import greatest

_NO_GAIN = 1e-13
"""A fall in the loss, for each row, that is lost in the rounding of its sum."""
_LEAST_GAIN = 1e-20
"""Below this, what is left of a step is rounding, along nearly collinear terms."""
_LONGEST_STEP = 10.0


@dataclass(frozen=True)
class Point:
    coefficients: Array
    """A row for each class but the first."""
    loss: float
    """Minus the log-likelihood."""
    objective: float
    """With the penalty."""
    gradient: Array
    hessian: Array
    shares: Array

    @cached_property
    def step(self) -> Array:
        return -solved(self.hessian, self.gradient[:, None]).reshape(self.coefficients.shape)


@dataclass(frozen=True)
class Solution:
    point: Point
    iterations: int
    has_converged: bool
    is_unbounded: bool = False
    """The loss has stopped falling while coefficients still grow: the classes are separated."""


@dataclass(frozen=True)
class Problem:
    design: Design
    rows: ex.Expr
    size: float
    classes: int
    terms: list[int]
    """Those of the design's terms that get a coefficient."""
    ridge: float
    last_step: float = 1e-6
    """A step this small, in standardised units, is the last: the next would be about its square."""

    @cached_property
    def _penalty(self) -> Array:
        places = np.searchsorted(self.design.free, self.terms)
        # As if each class had its own coefficients, so that the first is not special.
        between = np.eye(self.classes - 1) - (1 / self.classes if self.classes > 2 else 0)
        within = self.design.penalty()[np.ix_(places, places)]
        return np.asarray(self.ridge * np.kron(between, within), dtype=float)

    def solve(self, start: Array, most: int, report: Report) -> Solution:
        point = self.at(start)
        length = 1.0
        for iteration in range(1, most + 1):
            step = point.step
            longest = float(np.abs(step).max())
            expected_gain = -float(point.gradient @ step.ravel())
            is_flat = expected_gain < _NO_GAIN * self.size
            if is_flat and not self.ridge and longest > 0.01:
                return Solution(point, iteration, has_converged=False, is_unbounded=True)
            if longest < self.last_step or expected_gain < _LEAST_GAIN * self.size:
                last = replace(point, coefficients=point.coefficients + step)
                return Solution(last, iteration, has_converged=True)
            if iteration == most:
                break
            report(1 - 0.7**iteration, f"iteration {iteration}")
            reach = max(_LONGEST_STEP, float(np.abs(point.coefficients).max()))
            trial = self.at(point.coefficients + length * min(1, reach / longest) * step)
            if trial.objective <= point.objective + _NO_GAIN * self.size:
                point, length = trial, 1.0
            else:
                length /= 2
        return Solution(point, most, has_converged=False)

    def at(self, coefficients: Array) -> Point:
        """The loss and its two derivatives, from one query."""
        pairs = list(combinations_with_replacement(range(1, self.classes), 2))
        products = cross_products(
            self.design,
            self._fitted(coefficients),
            [self._curvature(ex.number(one), ex.number(other)) for one, other in pairs],
            lambda fitted: self._blocks(fitted, pairs),
            [ex.column("residual"), ex.column("amount")],
            [ex.column("loss")],
        )
        width = len(self.terms)
        gradient = self._penalty @ coefficients.ravel()
        loss = float(products.totals[0, 0])
        objective = loss + float(coefficients.ravel() @ gradient) / 2
        hessian = self._penalty.copy()
        for block, pair in enumerate(pairs):
            one, other = (slice((label - 1) * width, label * width) for label in pair)
            hessian[one, other] += products.gram[block][np.ix_(self.terms, self.terms)]
            if one == other:
                gradient[one] += products.moments[block, self.terms, 0]
            else:
                hessian[other, one] = hessian[one, other].T
        amounts = products.moments[0, :, 1]
        return Point(coefficients, loss, objective, gradient, hessian, amounts / amounts[0])

    def _fitted(self, coefficients: Array) -> ex.Expr:
        design, engine = self.design, self.design.engine
        full = np.zeros((self.classes, design.size))
        full[1:, self.terms] = coefficients
        labels = range(self.classes)
        scores, top = [ex.column(f"score_{k}") for k in labels], ex.column("top_score")
        values = [ex.number(0.0), *(self._score(k, full[k]) for k in labels[1:])]
        odds = [exp.Exp(this=ex.binary(exp.Sub, score, top)) for score in scores]
        return engine.fill(
            "linear/fitted",
            rows=self.rows,
            lists=engine.lookup_lists({f"effects_{k}": full[k].tolist() for k in labels[1:]}),
            scores=[ex.alias(value, f"score_{k}") for k, value in enumerate(values)],
            top=greatest(scores),
            odds=[ex.alias(value, f"odds_{k}") for k, value in enumerate(odds)],
            total=ex.add([ex.column(f"odds_{k}") for k in labels]),
            own_score=self._pick("score", ex.column("label")),
        )

    def _score(self, label: int, coefficients: Array) -> ex.Expr:
        design = self.design
        terms = [ex.number(float(coefficients[0]))]
        for slope, number in zip(coefficients[1:], design.numbers, strict=False):
            terms.append(ex.binary(exp.Mul, ex.number(float(slope)), number))
        for start, factor in zip(design.starts, design.factors, strict=False):
            terms.append(design.engine.element(f"effects_{label}", level_term(factor, start)))
        return ex.add(terms)

    def _blocks(self, fitted: ex.Expr, pairs: list[tuple[int, int]]) -> ex.Expr:
        engine = self.design.engine
        block, one, other = ex.number(0), ex.number(1), ex.number(1)
        if len(pairs) > 1:
            ones, others = zip(*pairs, strict=True)
            columns = {"block": list(range(len(pairs))), "one": ones, "other": others}
            fitted = engine.fill("linear/blocks", rows=fitted, blocks=engine.lookup_rows(columns))
            block, one, other = map(ex.column, columns)
        residual = engine.fill("linear/residual", one=one, odds=self._pick("odds", one))
        return select(
            engine,
            fitted,
            [
                *self.design.numbers,
                *self.design.factors,
                ex.column("amount"),
                ex.column("loss"),
                ex.alias(block, "block"),
                ex.alias(self._curvature(one, other), "weight"),
                ex.alias(residual, "residual"),
            ],
        )

    def _curvature(self, one: ex.Expr, other: ex.Expr) -> ex.Expr:
        odds = {"odds": self._pick("odds", one), "other_odds": self._pick("odds", other)}
        return self.design.engine.fill("linear/curvature", one=one, other=other, **odds)

    def _pick(self, prefix: str, label: ex.Expr) -> ex.Expr:
        if isinstance(label, exp.Literal):
            return ex.column(f"{prefix}_{label.name}")
        branches = [(ex.number(k), ex.column(f"{prefix}_{k}")) for k in range(1, self.classes)]
        return ex.case(branches, ex.column(f"{prefix}_0"), of=label)
