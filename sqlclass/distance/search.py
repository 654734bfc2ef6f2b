"""The query that finds each row's neighbours."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.distance import screens
from sqlclass.distance.nodes import filled_nodes
from sqlclass.distance.space import Space
from sqlclass.scoring.inputs import Inputs
from sqlclass.scoring.numeric import level_number
from sqlclass.scoring.scorer import Lookup, step
from sqlclass.scoring.shortcuts import Shortcuts
from sqlclass.scoring.softmax import constant

_SLACK = 1 + 1e-9
_LONGEST_STRIDE = 16
_PROBES_FOR_A_NEIGHBOUR = 50
_GROUPS_FOR_A_NEIGHBOUR = 4
_FEWEST_NUMBERS_TO_SCREEN = 4
_UNSEEN = -1


@dataclass(frozen=True)
class Search:
    space: Space
    k: int
    points: int
    is_for_duckdb: bool = False

    def steps(
        self, features: Sequence[Feature], inputs: Inputs, shortcuts: Shortcuts | None = None
    ) -> list[dict[str, ex.Expr]]:
        """They end with the row's place: its coordinates, then its levels."""
        steps, place = self.space.locate(features, inputs)
        for factor in self.space.reading.factors:
            column = inputs[features[factor.feature].name]
            place.append(level_number(column, factor, _UNSEEN, shortcuts))
        return [*steps, dict(zip(self._places, place or [ex.number(0)], strict=True))]

    def votes(self, table: ex.Expr, tallies: Mapping[str, ex.Expr], by_distance: bool) -> Lookup:
        """A step value for each of `tallies`: its sum over the neighbours."""
        votes = [ex.column(f"tally_{name}") for name in tallies]
        if by_distance:
            closeness = filled_nodes("distance/closeness", root=constant(1 / self.space.p))
            votes = [ex.binary(exp.Mul, vote, closeness) for vote in votes]
        named = [
            ex.alias(ex.total(vote), step(name).name)
            for name, vote in zip(tallies, votes, strict=True)
        ]
        answer = filled_nodes("distance/votes", votes=named)
        return self._lookup(table, ["query_id", "distance"], tallies, answer, list(tallies))

    def listing(self, table: ex.Expr) -> Lookup:
        """A row for each neighbour, with the step values point and distance."""
        apart = ["query_id", "point_id", "distance"]
        return self._lookup(
            table, apart, {}, filled_nodes("distance/listing"), ["point", "distance"]
        )

    @property
    def _places(self) -> list[str]:
        size = self.space.dimensions + len(self.space.reading.factors)
        return [f"place_{at}" for at in range(max(size, 1))]

    def _lookup(
        self,
        table: ex.Expr,
        apart: list[str],
        tallies: Mapping[str, ex.Expr],
        answer: ex.Expr,
        answers: list[str],
    ) -> Lookup:
        space, names = self.space, self._places
        spot = [*space.whitened(space.scaled(space.reading.number_columns))]
        spot += space.reading.factor_columns
        # The queries' names differ from those of the rows, and both from those of the points.
        places = [ex.column(f"sqlclass_{name}") for name in names]
        spots = [ex.column(f"spot_{at}") for at in range(len(spot))]
        pairs = list(zip(places, spots, strict=False))
        gaps = [space.gap(*pair) for pair in pairs[: space.dimensions]]
        mismatches = [_differ(*pair) for pair in pairs[space.dimensions :]]
        parts = [ex.add(terms) for terms in (mismatches, gaps) if terms]
        distance = ex.double(ex.add(parts or [ex.number(0)]))
        numbers, factors = pairs[: space.dimensions], pairs[space.dimensions :]
        if space.p != 2 or len(numbers) < _FEWEST_NUMBERS_TO_SCREEN:
            screen = screens.by_distance(distance)
        elif self.is_for_duckdb and space.is_scaled:
            sizes = [factor.size for factor in space.reading.factors]
            screen = screens.by_rough_product(numbers, factors, sizes)
        else:
            screen = screens.by_product(numbers, mismatches)
        groups = _GROUPS_FOR_A_NEIGHBOUR * min(self.k, self.points)
        stride = max(1, min(_LONGEST_STRIDE, self.points // (self.k * _PROBES_FOR_A_NEIGHBOUR)))
        same = list(zip(map(step, names), places, strict=True))

        def query(rows: ex.Expr, reference: ex.Expr) -> ex.Expr:
            return filled_nodes(
                "distance/search",
                rows=rows,
                query=[ex.alias(value, place.name) for value, place in same],
                places=places,
                reference=reference,
                coordinates=[ex.alias(one, to.name) for one, to in zip(spot, spots, strict=True)],
                distance=distance,
                is_within=screen.test,
                screened_query=_all_and(screen.of_queries),
                screened_point=_all_and(screen.of_points),
                stride=stride,
                groups=groups,
                k=self.k,
                slack=constant(_SLACK),
                apart=[ex.column(name) for name in apart],
                tallies=[ex.alias(ex.total(one), f"tally_{name}") for name, one in tallies.items()],
                answer=exp.Paren(this=answer),
                answers=[step(name) for name in answers],
                same_place=ex.all_of([ex.binary(exp.EQ, *pair) for pair in same]),
            )

        return Lookup(names[0], table, query)


def _differ(one: ex.Expr, other: ex.Expr) -> ex.Expr:
    """1 or 0. Doubles add three times as fast as integers, which are checked for overflow."""
    return ex.double(ex.cast(ex.binary(exp.NEQ, one, other), exp.DType.INT))


def _all_and(values: Mapping[str, ex.Expr]) -> list[ex.Expr]:
    return [exp.Star(), *(ex.alias(value, name) for name, value in values.items())]
