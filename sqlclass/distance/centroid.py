"""A fitted nearest-centroid model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.data.numeric import are_moderate, require
from sqlclass.distance.space import Space
from sqlclass.model import Model
from sqlclass.scoring.decision import Decision
from sqlclass.scoring.inputs import Inputs
from sqlclass.scoring.numeric import by_level, with_levels
from sqlclass.scoring.scorer import Scoring, Wanted, step
from sqlclass.scoring.softmax import constant

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Centroid:
    numbers: tuple[float, ...]
    """In the columns' own units."""
    shares: tuple[tuple[float, ...], ...]
    """For each level of each factor, its share of the class."""


@dataclass(frozen=True, repr=False)
class NearestCentroidModel(Model):
    kind = "nearest_centroid"

    space: Space
    decision: Decision
    centers: tuple[Centroid, ...]
    """One for each class."""

    def __post_init__(self) -> None:
        self.space.check(self.features)
        self.decision.check(self.target)
        reading = self.space.reading
        sizes = [factor.size for factor in reading.factors]
        require(len(self.centers) == len(self.target.values), "centroids")
        for center in self.centers:
            require(
                len(center.numbers) == len(reading.numbers)
                and are_moderate(center.numbers)
                and [len(shares) for shares in center.shares] == sizes
                and all(0 <= share <= 1 for shares in center.shares for share in shares),
                "centroids",
            )

    @property
    def used_features(self) -> tuple[Feature, ...]:
        return self.space.reading.used(self.features)

    def scoring(self, inputs: Inputs, wanted: Wanted) -> Scoring:
        """With `explain`, the distance to each centroid follows as distance_<class>."""
        self.check_wanted(wanted, explain=True)
        levels, inputs = with_levels(self.space.reading, self.features, inputs, wanted.shortcuts)
        steps, coordinates = self.space.locate(self.features, inputs)
        place = {f"place_{at}": value for at, value in enumerate(coordinates)}
        powers = {
            f"power_{label}": self._power(center, [*map(step, place)], inputs)
            for label, center in enumerate(self.centers)
        }
        # This is the log-density of a normal around the centroid, or a Laplace where p is 1.
        scores = [ex.binary(exp.Mul, constant(-1 / self.space.p), step(name)) for name in powers]
        steps += [values for values in (place, powers) if values]
        scoring = self.decision.scoring(
            self.target, scores, wanted, steps=steps, has_shares=False, unit=self._score_unit
        ).after(levels)
        if not wanted.explain:
            return scoring
        root = constant(1 / self.space.p)
        extras = [
            (f"distance_{self.target.type.show(label)}", exp.Pow(this=step(name), expression=root))
            for label, name in zip(self.target.values, powers, strict=True)
        ]
        return replace(scoring, extras=tuple(extras))

    @property
    def _score_unit(self) -> float:
        """Unscaled columns of tiny values give tiny scores, which must not all pass for ties."""
        spreads = [number.spread for number in self.space.reading.numbers]
        return 1.0 if self.space.is_scaled else float(min([1.0, *spreads]) ** self.space.p)

    def _power(self, center: Centroid, place: list[ex.Expr], inputs: Inputs) -> ex.Expr:
        """The distance to a centroid, to the power p."""
        space = self.space
        spot = space.whitened(space.scaled([constant(value) for value in center.numbers]))
        terms = [space.gap(*pair) for pair in zip(place, spot, strict=True)]
        for factor, shares in zip(space.reading.factors, center.shares, strict=True):
            # As between one-hot columns, halved so that two different levels are 1 apart.
            whole = sum(share**space.p for share in shares)
            gaps = [(whole - share**space.p + (1 - share) ** space.p) / 2 for share in shares]
            column = inputs[self.features[factor.feature].name]
            terms.append(by_level(column, factor, gaps, 0))
        return ex.add(terms or [constant(0)])

    def centroids(self) -> pd.DataFrame:
        """A column for each class: the centre of each number, and the share of each level."""
        import pandas as pd

        reading, centers = self.space.reading, self.centers
        rows = [
            (number.feature, "", [center.numbers[at] for center in centers])
            for at, number in enumerate(reading.numbers)
        ]
        for at, factor in enumerate(reading.factors):
            names = enumerate(factor.level_names(self.features[factor.feature]))
            rows += [
                (factor.feature, name, [center.shares[at][level] for center in centers])
                for level, name in names
            ]
        rows.sort(key=lambda row: row[0])
        terms = [(self.features[place].name, level) for place, level, _ in rows]
        index = pd.MultiIndex.from_tuples(terms, names=["feature", "level"])
        return pd.DataFrame([values for *_, values in rows], index=index, columns=self.classes)

    def __str__(self) -> str:
        table = self.centroids().to_string(float_format="{:.6g}".format)
        return f"{self.learner} for {self.target.name}: {self.rows:,} rows\n{table}"
