"""Least squares and logistic regression."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.class_settings import Costs, Priors
from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.data.moments import number_of
from sqlclass.data.numeric import (
    class_totals,
    learn_reading,
    measure,
    standardised,
    steadied,
    training_rows,
)
from sqlclass.data.sampling import draw_of
from sqlclass.data.survey import Survey, survey
from sqlclass.engines.base import Workspace
from sqlclass.errors import SqlclassError, warn
from sqlclass.linear.design import Array, Design, gram_of, is_class
from sqlclass.linear.equation import equation_of
from sqlclass.linear.models import LinearModel, LogisticModel
from sqlclass.linear.newton import Problem, Solution
from sqlclass.linear.solving import independent, inverse
from sqlclass.model import Learner
from sqlclass.progress import Report, progress
from sqlclass.scoring.decision import Decision
from sqlclass.settings import check_choice, check_number, check_whole

_MOST_CATEGORIES = 200
_RIDGE = 1.0
_SAMPLE_ROWS = 100_000
_ROWS_FOR_A_COEFFICIENT = 15
_ROWS_WORTH_SAMPLING = 400_000


def _check_shared(ridge: float, max_categories: int | None) -> None:
    check_number("ridge", ridge, 0, ex.LARGEST)
    if max_categories is not None:
        check_whole("max_categories", max_categories, 1)


@dataclass(frozen=True, kw_only=True, repr=False)
class Linear(Learner[LinearModel]):
    """Least squares, for a number or for each class's 0/1 indicator."""

    task: str = "classification"
    ridge: float = 0.0
    cutoff: float | None = None
    labels: Sequence[str] = ("low", "high")
    max_categories: int | None = _MOST_CATEGORIES

    def __post_init__(self) -> None:
        check_choice("task", self.task, ["classification", "regression"])
        _check_shared(self.ridge, self.max_categories)
        if self.cutoff is not None:
            check_number("cutoff", self.cutoff, -ex.LARGEST, ex.LARGEST)
        is_pair = isinstance(self.labels, list | tuple) and len(self.labels) == 2
        if not is_pair or not all(isinstance(label, str) for label in self.labels):
            raise SqlclassError(f"labels must be two texts, low then high, not {self.labels!r}.")
        if tuple(self.labels) != Linear.labels and not self._names_numbers:
            raise SqlclassError('labels needs task="regression" and a cutoff.')

    @property
    def _names_numbers(self) -> bool:
        return self.task == "regression" and self.cutoff is not None

    def fit(self, data: Dataset) -> LinearModel:
        found = survey(as_dataset(data), regression=self.task == "regression")
        engine, target, size = found.engine, found.target.feature, found.usable.rows
        classes = len(target.values)
        if self.cutoff is not None and classes > 2:
            raise SqlclassError(
                f"A cutoff parts two classes, but {target.name!r} has {classes}. Leave it out."
            )
        design = Design(engine, learn_reading(found, self.max_categories))
        design.check_size(1)
        center, unit = 0.0, 1.0
        if target.is_category:
            label = found.target.code(engine)
            responses = [is_class(k) for k in range(classes)][0 if classes > 2 else -1 :]
        else:
            ((center, spread),) = measure(found, [found.target])
            unit = spread or 1.0
            label = standardised(number_of(engine, found.target), center, unit)
            responses = [ex.column("label")]
        with engine.workspace() as workspace, engine.tuned_for(size):
            squares = [ex.binary(exp.Mul, response, response) for response in responses]
            products = gram_of(
                design, training_rows(found, design.reading, label, workspace), responses, squares
            )

        gram, moments = products.gram[0], products.moments[0]
        penalised = gram[np.ix_(design.free, design.free)] + self.ridge * design.penalty()
        kept = independent(penalised)
        terms = [design.free[at] for at in kept]
        inverted = inverse(penalised[np.ix_(kept, kept)])
        solutions = inverted @ moments[terms]
        fitted = gram[np.ix_(terms, terms)] @ solutions
        left = np.maximum(
            products.totals[0] - (solutions * (2 * moments[terms] - fitted)).sum(0), 0
        )
        variation = float((products.totals[0] - moments[0] ** 2 / size).sum())
        freedom = size - len(terms)
        equations = []
        for solution, residual in zip(solutions.T, left, strict=True):
            # What is left of an exact fit is rounding, and would differ from one fit to the next.
            variance = residual / max(freedom, 1) if residual > 1e-13 * size else 0.0
            covariance = inverted * variance if freedom > 0 else None
            shares = gram[0] / size
            equations.append(equation_of(design, terms, solution, covariance, shares, center, unit))
        return LinearModel(
            **self.shared_fields(found),
            reading=design.reading,
            equations=tuple(equations),
            r_squared=steadied(1 - left.sum() / variation, 1) if variation > 1e-13 * size else 1.0,
            degrees_of_freedom=max(freedom, 0),
            totals=class_totals(found) if target.is_category else (),
            cutoff=None if self.cutoff is None else float(self.cutoff),
            labels=(self.labels[0], self.labels[1]) if self._names_numbers else None,
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class Logistic(Learner[LogisticModel]):
    """Logistic regression for two classes, and multinomial regression for more."""

    ridge: float = _RIDGE
    max_iterations: int = 100
    max_categories: int | None = _MOST_CATEGORIES
    priors: Priors | None = None
    costs: Costs | None = None

    def __post_init__(self) -> None:
        _check_shared(self.ridge, self.max_categories)
        check_whole("max_iterations", self.max_iterations, 1)

    def fit(self, data: Dataset) -> LogisticModel:
        found = survey(as_dataset(data))
        engine, target = found.engine, found.target.feature
        decision = Decision.of(target, class_totals(found), self.priors, self.costs)
        design = Design(engine, learn_reading(found, self.max_categories))
        design.check_size(len(target.values) - 1)
        equations, ridge, loss = [], float(self.ridge), 0.0
        if len(target.values) > 1:
            with (
                progress("Fitting Logistic") as report,
                engine.workspace() as workspace,
                engine.tuned_for(found.usable.rows),
            ):
                problem, solution = self._solve(found, design, decision, workspace, report)
            point, terms, ridge = solution.point, problem.terms, problem.ridge
            loss, covariances = point.loss, inverse(point.hessian)
            for at, coefficients in enumerate(point.coefficients):
                own = slice(at * len(terms), (at + 1) * len(terms))
                covariance = covariances[own, own]
                equations.append(equation_of(design, terms, coefficients, covariance, point.shares))
        return LogisticModel(
            **self.shared_fields(found),
            reading=design.reading,
            equations=tuple(equations),
            decision=decision,
            ridge=ridge,
            log_likelihood=steadied(-loss, 100 * found.usable.rows),
        )

    def _solve(
        self,
        found: Survey,
        design: Design,
        decision: Decision,
        workspace: Workspace,
        report: Report,
    ) -> tuple[Problem, Solution]:
        rows = training_rows(found, design.reading, found.target.code(found.engine), workspace)
        terms, totals = design.free, decision.totals
        if not self.ridge:
            gram = gram_of(design, rows, [is_class(0)]).gram[0]
            terms = [terms[at] for at in independent(gram[np.ix_(terms, terms)])]
        problem = Problem(design, rows, found.usable.rows, len(totals), terms, float(self.ridge))
        start = np.zeros((len(totals) - 1, len(terms)))
        start[:, 0] = [math.log(total / totals[0]) for total in totals[1:]]
        if problem.size >= _ROWS_WORTH_SAMPLING:
            # Passes are dear here, and this still leaves eight digits.
            problem = replace(problem, last_step=1e-4)
        # A pass costs as much again for each pair of classes.
        pairs = math.comb(problem.classes, 2)
        enough = min(_SAMPLE_ROWS, max(_SAMPLE_ROWS // pairs, _ROWS_FOR_A_COEFFICIENT * start.size))
        if problem.size * _SAMPLE_ROWS >= _ROWS_WORTH_SAMPLING * enough:
            start = _warm_start(problem, start, min(int(problem.size // enough), 100), workspace)
        solution = problem.solve(start, self.max_iterations, report)
        if solution.is_unbounded:
            warn(
                f"The features separate some classes of {found.target.feature.name!r} perfectly, "
                f"so with ridge=0 coefficients grow without end. The fit used ridge={_RIDGE}."
            )
            problem = replace(problem, ridge=_RIDGE)
            solution = problem.solve(start, self.max_iterations, report)
        if not solution.has_converged:
            warn(
                f"Logistic had not converged after {solution.iterations} iterations. "
                "Raise max_iterations or ridge."
            )
        return problem, solution


def _warm_start(problem: Problem, start: Array, stride: int, workspace: Workspace) -> Array:
    """The solution for a sample, which leaves few iterations to be made over all the rows."""
    design, engine = problem.design, problem.design.engine
    if design.size == 1:
        return start
    draw = draw_of(engine, [*design.numbers, *design.factors])
    rows = workspace.materialize(
        engine.fill("linear/sample", rows=problem.rows, draw=draw, stride=stride)
    )
    # Equal rows are drawn together, so a table of few patterns gives no fair sample.
    ((size, classes),) = engine.rows(engine.fill("linear/sample_size", rows=rows))
    if classes < problem.classes or not 0.8 < size * stride / problem.size < 1.25:
        return start
    ridge = max(problem.ridge / stride, 0.1)
    sample = replace(problem, rows=rows, size=size, ridge=ridge, last_step=0.01)
    solution = sample.solve(start, 20, lambda share, step: None)
    return solution.point.coefficients if solution.has_converged else start
