"""Nearest neighbours and nearest centroids."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.class_settings import Costs, Priors
from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.data.moments import number_of
from sqlclass.data.numeric import (
    Reading,
    amount,
    class_totals,
    learn_reading,
    steadied,
    training_rows,
)
from sqlclass.data.survey import Survey, survey
from sqlclass.data.values import printed
from sqlclass.distance.centroid import Centroid, NearestCentroidModel
from sqlclass.distance.knn import VOTES, KNNModel
from sqlclass.distance.reference import Key, Reference
from sqlclass.distance.space import MOST_POWER, Array, Space, second_moments, whitening
from sqlclass.engines.base import Engine
from sqlclass.errors import SqlclassError
from sqlclass.model import Learner
from sqlclass.scoring.decision import Decision
from sqlclass.settings import Settings, check_choice, check_number, check_whole

MOST_REFERENCE_VALUES = 25_000_000
MOST_WHITENED = 100

_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "minkowski": 2.0, "mahalanobis": 2.0}


@dataclass(frozen=True, kw_only=True, repr=False)
class _DistanceSettings(Settings):
    distance: str = "euclidean"
    p: float | None = None
    scale: bool = True
    priors: Priors | None = None
    costs: Costs | None = None

    def __post_init__(self) -> None:
        check_choice("distance", self.distance, _POWERS)
        check_choice("scale", self.scale, [True, False])
        if self.p is not None:
            check_number("p", self.p, 1, MOST_POWER)
            if self.distance != "minkowski":
                raise SqlclassError('p is the power of distance="minkowski". Set that too.')

    def _space(self, found: Survey) -> Space:
        """All of it but the whitening."""
        is_scaled = bool(self.scale) or self.distance == "mahalanobis"
        space = Space(learn_reading(found), float(self.p or _POWERS[self.distance]), is_scaled)
        for number in space.reading.numbers:
            profile = found.columns[number.feature]
            width = profile.feature.type.to_double(profile.high - profile.low)
            if not is_scaled and width > space.reach:
                raise SqlclassError(
                    f"Column {profile.feature.name!r} is too large for distances with "
                    f"p={space.p:g}. Leave scale on."
                )
        if self._whitens(space) and space.dimensions > MOST_WHITENED:
            raise SqlclassError(
                f"Mahalanobis distance takes up to {MOST_WHITENED} numeric columns, not "
                f"{space.dimensions:,}. Use fewer features or another distance."
            )
        return space

    def _whitens(self, space: Space) -> bool:
        return self.distance == "mahalanobis" and space.dimensions > 0


@dataclass(frozen=True, kw_only=True, repr=False)
class KNN(_DistanceSettings, Learner[KNNModel]):
    """The vote, or the mean, of the k nearest training rows and of any as near as the k-th."""

    k: int = 5
    vote: str = "uniform"
    task: str = "classification"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole("k", self.k, 1, 10**9)
        check_choice("vote", self.vote, VOTES)
        check_choice("task", self.task, ["classification", "regression"])
        if self.task == "regression" and not (self.priors is None and self.costs is None):
            raise SqlclassError("priors and costs apply to classes, not to regression.")

    def fit(self, data: Dataset) -> KNNModel:
        found = survey(as_dataset(data), regression=self.task == "regression")
        target, decision = found.target.feature, None
        if target.is_category:
            decision = Decision.of(target, class_totals(found), self.priors, self.costs)
        space = self._space(found)
        reference = _reference(found, space.reading)
        if self._whitens(space):
            columns = space.reading.columns(found, standardise=True)
            rows = found.select([ex.alias(amount(found), "amount"), *columns])
            moments = second_moments(found.engine, rows, space.reading.number_columns)
            covariance = moments / (found.usable.rows - 1)
            space = replace(space, whitening=whitening(covariance, covariance))
        return KNNModel(
            **self.shared_fields(found),
            space=space,
            k=int(self.k),
            vote=self.vote,
            decision=decision,
            reference=reference,
        )


def _reference(found: Survey, reading: Reading) -> Reference:
    """The one fetch of rows: they are the model, and must outlast the connection."""
    engine, roles = found.engine, found.data.roles
    columns = reading.columns(found, standardise=False)
    columns.append(ex.alias(number_of(engine, found.target), "outcome"))
    columns += [ex.alias(printed(ex.column(one)), f"key_{at}") for at, one in enumerate(roles.key)]
    sizes = [ex.alias(found.usable.frequency, "frequency"), ex.alias(amount(found), "weight")]
    names = [ex.column(column.alias) for column in columns]
    query = engine.fill("distance/points", rows=found.select([*columns, *sizes]), columns=names)
    width = len(columns) + len(sizes)
    if found.usable.rows * width > MOST_REFERENCE_VALUES:
        ((points,),) = engine.rows(engine.fill("data/count", rows=query))
        if points * width > MOST_REFERENCE_VALUES:
            raise SqlclassError(
                f"KNN keeps its training rows, and {points:,} different ones are too many: with "
                f"these columns the limit is {MOST_REFERENCE_VALUES // width:,}. Fit it on a "
                "sample, such as one part of split()."
            )
    *values, cases, amounts = zip(*engine.rows(query), strict=True)
    numbers, known = len(reading.numbers), len(reading.numbers) + len(reading.factors)
    if roles.weight:
        amounts = tuple(steadied(total, total) for total in amounts)
    return Reference(
        tuple(values[:numbers]),
        tuple(values[numbers:known]),
        values[known],
        tuple(map(int, cases)),
        amounts,
        tuple(map(Key, roles.key, values[known + 1 :])),
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class NearestCentroid(_DistanceSettings, Learner[NearestCentroidModel]):
    """The class whose centre is nearest: its mean or, by Manhattan distance, its median."""

    def fit(self, data: Dataset) -> NearestCentroidModel:
        found = survey(as_dataset(data))
        target, size = found.target.feature, found.usable.rows
        decision = Decision.of(target, class_totals(found), self.priors, self.costs)
        space = self._space(found)
        engine, reading, classes = found.engine, space.reading, len(target.values)
        with engine.workspace() as workspace:
            rows = training_rows(found, reading, found.target.code(engine), workspace)
            totals, centers, shares = _class_means(engine, rows, reading, classes)
            if space.p == 1 and reading.numbers:
                centers = _class_medians(engine, rows, reading, classes)
            if self._whitens(space):
                overall = second_moments(engine, rows, reading.number_columns)
                within = (overall - centers.T * totals @ centers) / max(size - classes, 1)
                space = replace(space, whitening=whitening(within, overall))
        centroids = [
            Centroid(
                tuple(
                    steadied(number.mean + number.spread * value, number.spread)
                    for number, value in zip(reading.numbers, centers[label], strict=True)
                ),
                tuple(tuple(steadied(share, 1) for share in one[label]) for one in shares),
            )
            for label in range(classes)
        ]
        return NearestCentroidModel(
            **self.shared_fields(found),
            space=space,
            decision=decision,
            centers=tuple(centroids),
        )


def _class_means(
    engine: Engine, rows: ex.Expr, reading: Reading, classes: int
) -> tuple[Array, Array, list[Array]]:
    """By class: its weight, the means of its numbers, and each factor's shares."""
    weight = ex.column("amount")
    products = [ex.binary(exp.Mul, weight, number) for number in reading.number_columns]
    parts = [(ex.number(0), [weight, *products])]
    parts += [(factor, [weight]) for factor in reading.factor_columns]
    queries = [
        engine.fill(
            "distance/sums_by",
            part=part,
            rows=rows,
            level=ex.cast(level, exp.DType.INT),
            sums=[ex.total(value) for value in values],
        )
        for part, (level, values) in enumerate(parts)
    ]
    widths = [1 + len(products), *(factor.size for factor in reading.factors)]
    tables = [np.zeros((classes, width)) for width in widths]
    for part, label, level, sums in engine.rows_of_each(queries):
        tables[part][label, level : level + len(sums)] = sums
    means, *shares = (table / tables[0][:, :1] for table in tables)
    return tables[0][:, 0], means[:, 1:], shares


def _class_medians(engine: Engine, rows: ex.Expr, reading: Reading, classes: int) -> Array:
    medians = np.zeros((classes, len(reading.numbers)))
    queries = [
        engine.fill("distance/medians", part=part, rows=rows, value=number)
        for part, number in enumerate(reading.number_columns)
    ]
    for part, label, median in engine.rows_of_each(queries):
        medians[label, part] = median
    return medians
