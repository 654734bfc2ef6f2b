"""Rates sets of features for naive Bayes without fitting again.

A feature's evidence does not depend on the other features. So it is stored once for each held-out
row, and a set's prediction is a sum of stored columns.
"""

from __future__ import annotations

from collections.abc import Sequence

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.bayes.naive import NaiveBayes
from sqlclass.bayes.naive_model import NaiveBayesModel
from sqlclass.data.dataset import Dataset
from sqlclass.data.source import Source, select
from sqlclass.data.usable import Usable
from sqlclass.engines.base import Workspace
from sqlclass.scoring.inputs import from_source
from sqlclass.scoring.scorer import Wanted
from sqlclass.selection.accuracy import Rater
from sqlclass.selection.search import Subset


def by_stored_evidence(
    learner: NaiveBayes,
    data: Dataset,
    fold: ex.Expr,
    count: int,
    usable: Usable,
    workspace: Workspace,
) -> Rater:
    folds = [
        _HeldOut(
            model, data.source.where(ex.binary(exp.EQ, fold, ex.number(at))), usable, workspace
        )
        for at, model in enumerate(learner.fit_folds(data, fold, count))
    ]

    def rate(subsets: Sequence[Subset]) -> list[float]:
        queries = [
            one.weight_right(at, subset) for at, subset in enumerate(subsets) for one in folds
        ]
        ratings = [0.0] * len(subsets)
        for at, weight in data.engine.rows_of_each(queries):
            ratings[at] += weight / usable.total_weight
        return ratings

    return rate


class _HeldOut:
    """One fold's rows, with the evidence of a model that has not seen them."""

    def __init__(
        self, model: NaiveBayesModel, rows: Source, usable: Usable, workspace: Workspace
    ) -> None:
        self._model, self._engine = model, rows.engine
        inputs = from_source([model.target, *model.features], rows)
        weight = ex.binary(exp.Mul, usable.weight, usable.frequency)
        columns = [ex.alias(inputs[model.target.name].value, "actual"), ex.alias(weight, "weight")]

        def stored(term: ex.Expr) -> ex.Expr:
            columns.append(ex.alias(term, f"term{len(columns)}"))
            return ex.column(columns[-1].alias)

        pairs = zip(model.features, model.evidence(inputs), strict=True)
        self._evidence = {feature.name: evidence.mapped(stored) for feature, evidence in pairs}
        self._table = workspace.materialize(rows.select(columns))

    def weight_right(self, index: int, subset: Subset) -> ex.Expr:
        evidence = [one for name, one in self._evidence.items() if name in subset]
        terms = [term for one in evidence for term in (*one.scores, *one.vetoes) if term]
        kept = [ex.column("actual"), ex.column("weight")]
        rows = select(self._engine, self._table, [*kept, *terms])
        scoring = self._model.weighing(evidence, Wanted())
        scored = scoring.select(rows, kept, {"prediction": scoring.prediction})
        return self._engine.fill("selection/weight_right", index=index, rows=exp.Paren(this=scored))
