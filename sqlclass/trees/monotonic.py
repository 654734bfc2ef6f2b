"""Keeps the effect of some features in one direction.

A cut of such a feature must step the right way, and it bounds everything below it: each side's
leaves stay on their own side of the middle of that step. Splits that would break a bound are not
made, so the leaves keep their true class shares or means.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sqlclass import expressions as ex
from sqlclass.data.survey import Survey
from sqlclass.errors import SqlclassError
from sqlclass.trees.criteria import height_of
from sqlclass.trees.level import Level
from sqlclass.trees.tree import Node

DIRECTIONS = {"increasing": 1, "decreasing": -1}

_UNBOUNDED = (-1e300, 1e300)


def read_directions(survey: Survey, monotonic: Mapping[str, str]) -> dict[int, int]:
    if monotonic and len(survey.target.feature.values) > 2:
        raise SqlclassError("monotonic needs two classes or a numeric target.")
    directions = {survey.place_of(name): DIRECTIONS[way] for name, way in monotonic.items()}
    for feature in (survey.features[at] for at in directions):
        if feature.is_nominal:
            raise SqlclassError(
                f"{feature.name!r} has no order, so it cannot be monotonic. Declare it ordinal."
            )
    return directions


@dataclass(frozen=True)
class Limits:
    directions: Mapping[int, int]
    bounds: Mapping[int, tuple[float, float]]
    """The least and greatest height allowed under each node."""

    @classmethod
    def at(cls, level: Level, directions: Mapping[int, int]) -> Limits:
        bounds: dict[int, tuple[float, float]] = {}
        for node_id, node in enumerate(level.grown):
            own = bounds.setdefault(node_id, _UNBOUNDED)
            bounds |= dict.fromkeys(node.children, own)
            if node.split and node.split.feature in directions:
                rising = node.children[: node.split.known_branches][
                    :: directions[node.split.feature]
                ]
                heights = [level.outcome.height(level.grown[child].sums) for child in rising]
                edges = [own[0], *((low + high) / 2 for low, high in pairwise(heights)), own[1]]
                bounds |= dict(zip(rising, pairwise(edges), strict=True))
        return cls(directions, {node_id: bounds[node_id] for node_id in level.nodes})

    def allows(
        self, level: Level, node_id: int, feature: int, children: Sequence[Node], in_order: int
    ) -> bool:
        """The first `in_order` children follow the feature's order; another has missing values."""
        least, greatest = self.bounds[node_id]
        heights = [level.outcome.height(child.sums) for child in children]
        way = self.directions.get(feature, 0)
        steps_right = all(
            way * (after - before) >= 0 for before, after in pairwise(heights[:in_order])
        )
        return steps_right and least <= min(heights) and max(heights) <= greatest

    def with_bounds(self, level: Level, cells: ex.Expr) -> ex.Expr:
        lower, upper = zip(*self.bounds.values(), strict=True)
        lookup = level.engine.lookup_rows({"bounded": [*self.bounds], "floor": lower, "cap": upper})
        return level.engine.fill("trees/with_bounds", cells=cells, bounds=lookup)

    def allows_cut(
        self, level: Level, left: Sequence[ex.Expr], right: Sequence[ex.Expr]
    ) -> ex.Expr:
        ways = [(ex.number(feature), ex.number(way)) for feature, way in self.directions.items()]
        return level.engine.fill(
            "trees/is_monotonic",
            left=height_of(level, left),
            right=height_of(level, right),
            direction=ex.case(ways, ex.number(0), of=ex.column("feature")),
        )
