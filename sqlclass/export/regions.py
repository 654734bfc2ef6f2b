"""Which values of a column a test lets through.

The constants that an expression compares a column with divide its values into cells: one for each
category, or one for each range between two cuts. A last cell holds missing and unseen values.
A set of cells is an integer with one bit for each.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.export.negation import opposite_of
from sqlclass.export.rewriting import COMPARISONS
from sqlclass.scoring.constants import Constant, constant_of
from sqlclass.scoring.walk import (
    bottom_up,
    branches_of,
    children,
    default_of,
    is_searched_case,
)
from sqlclass.types import Plain


@dataclass(frozen=True)
class Axis:
    feature: Feature
    points: tuple[Plain, ...]
    """The categories, or the cuts in rising order. Cell i holds point i."""

    @property
    def missing(self) -> int:
        return 1 << (len(self.points) + (not self.feature.is_category))

    @property
    def known(self) -> int:
        return self.missing - 1

    @property
    def everything(self) -> int:
        return self.known | self.missing

    @cached_property
    def places(self) -> dict[Plain, int]:
        return {point: place for place, point in enumerate(self.points)}

    def cells(self, test: ex.Expr, constants: list[Constant]) -> int | None:
        """The cells for which a comparison is true; None if it is true for only part of one."""
        places = [self.places.get(one.plain) for one in constants if not one.is_bound]
        found = [place for place in places if place is not None]
        if len(found) < len(places):
            return None
        if self.feature.is_category:
            return sum({1 << at for at in found}) if isinstance(test, exp.EQ | exp.In) else None
        up_to = (2 << found[-1]) - 1 if found else self.known
        if isinstance(test, exp.LTE) or (isinstance(test, exp.Between) and constants[0].is_bound):
            return up_to
        return self.known & ~up_to if isinstance(test, exp.GT) else None


@dataclass(frozen=True)
class Path:
    """What is known of the rows that reach a place in an expression."""

    cells: Mapping[str, int]
    """By feature, for those that were tested."""
    others: tuple[tuple[ex.Expr, bool], ...] = ()
    """The tests that are not about the cells of one feature, and whether each was true."""

    @property
    def is_possible(self) -> bool:
        return all(self.cells.values())


class Regions:
    def __init__(
        self,
        features: Iterable[Feature],
        roots: Iterable[ex.Expr],
        feature_of: Callable[[ex.Expr], str | None],
    ) -> None:
        """`feature_of` names the feature that an operand stands for."""
        self._feature_of = feature_of
        compared: dict[str, list[Constant]] = defaultdict(list)
        for root in roots:
            for node, _ in bottom_up(root):
                if found := self.comparison(node):
                    compared[found[0]] += found[1]
        self.axes = {one.name: _axis(one, compared[one.name]) for one in features}

    def comparison(self, node: ex.Expr) -> tuple[str, list[Constant]] | None:
        """The feature and the constants, if the node compares the one with the others."""
        if not isinstance(node, COMPARISONS):
            return None
        operand, *others = children(node)
        constants = [found for other in others if (found := constant_of(other))]
        name = self._feature_of(operand) if len(constants) == len(others) else None
        return None if name is None else (name, constants)

    def branches(self, case: ex.Expr, path: Path) -> Iterator[tuple[ex.Expr | None, Path, Path]]:
        """For each WHEN and then the ELSE: its test, the rows that meet it and those it takes."""
        for test, _ in branches_of(case):
            region = self._region(test)
            yield test, path, self._narrowed(path, test, region, is_true=True)
            path = self._narrowed(path, test, region, is_true=False)
        yield None, path, path

    def results(self, root: ex.Expr) -> Iterator[tuple[ex.Expr, Path]]:
        """What a tree of CASEs can end in, in reading order, and the rows that end there."""
        waiting = [(root, Path({}))]
        while waiting:
            node, path = waiting.pop()
            if not is_searched_case(node):
                yield node, path
                continue
            taken = [rows for _, _, rows in self.branches(node, path)]
            below = zip(results_of(node), taken, strict=True)
            waiting += reversed([(result, rows) for result, rows in below if rows.is_possible])

    def _narrowed(
        self, path: Path, test: ex.Expr, region: tuple[str, int] | None, *, is_true: bool
    ) -> Path:
        if region is None:
            return Path(path.cells, (*path.others, (test, is_true)))
        name, cells = region
        before = path.cells.get(name, self.axes[name].everything)
        return Path({**path.cells, name: before & (cells if is_true else ~cells)}, path.others)

    def _region(self, test: ex.Expr) -> tuple[str, int] | None:
        test = test.unnest()
        if (opposite := opposite_of(test)) and (region := self._region(opposite)):
            return region[0], self.axes[region[0]].everything & ~region[1]
        if isinstance(test, exp.And | exp.Or):
            left, right = map(self._region, children(test))
            if left is None or right is None or left[0] != right[0]:
                return None
            return left[0], left[1] & right[1] if isinstance(test, exp.And) else left[1] | right[1]
        if isinstance(test, exp.Not) and isinstance(null_test := test.this.unnest(), exp.Is):
            name = self._feature_of(null_test.this)
            feature = None if name is None else self.axes[name].feature
            # Elsewhere the last cell holds more than NULL.
            if feature and not feature.is_category and feature.type.known_range is None:
                return feature.name, self.axes[feature.name].known
        if found := self.comparison(test):
            cells = self.axes[found[0]].cells(test, found[1])
            return None if cells is None else (found[0], cells)
        return None


def results_of(case: ex.Expr) -> list[ex.Expr]:
    return [*(result for _, result in branches_of(case)), default_of(case)]


def places_in(cells: int) -> list[int]:
    return [place for place, bit in enumerate(reversed(f"{cells:b}")) if bit == "1"]


def _axis(feature: Feature, constants: Iterable[Constant]) -> Axis:
    if feature.is_category:
        return Axis(feature, feature.values)
    own = feature.type
    cuts = {
        plain
        for kind, plain, is_bound in constants
        if not is_bound and own.holds(plain) and kind.scale == own.scale
        if kind.is_number == own.is_number
    }
    return Axis(feature, tuple(sorted(cuts)))
