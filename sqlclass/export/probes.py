"""Rows that try an expression where databases are most likely to differ.

They come from its own comparisons, so any kind of model gets them. Each row that tries a test also
meets the tests that lead to it.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence

import numpy as np
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.export.dialects import Dialect
from sqlclass.export.regions import Axis, Path, Regions, results_of
from sqlclass.export.rows import Row, Value
from sqlclass.scoring.constants import constant_of
from sqlclass.scoring.scorer import STEP_PREFIX, Scoring
from sqlclass.scoring.walk import bottom_up, children, is_searched_case
from sqlclass.types import ColumnType, Family, Plain

_UNSEEN = "unseen category"
_MIXED_ROWS = 100
_NEAR_ZERO = 1e-30
"""Stands for the neighbour of 0, whose square would be an error in PostgreSQL."""
_ORDINARY_NUMBERS = (1, 0, -3, 12, 250)
_ORDINARY_DAY = 19_000


def probe_rows(
    features: Sequence[Feature], columns: Sequence[str], scoring: Scoring, dialect: Dialect
) -> list[Row]:
    """Values for the features, which `scoring` reads as `columns`. The first row has no gap."""
    return _Prober(features, columns, scoring, dialect).rows()


class _Prober:
    def __init__(
        self,
        features: Sequence[Feature],
        columns: Sequence[str],
        scoring: Scoring,
        dialect: Dialect,
    ) -> None:
        self._dialect = dialect
        self._reads = {column: {one.name} for column, one in zip(columns, features, strict=True)}
        self._roots = [scoring.prediction, *scoring.probabilities]
        self._roots += [value for _, value in scoring.extras]
        for stage in scoring.steps:
            self._roots += stage.values()
            self._reads |= {STEP_PREFIX + name: self._read_by(one) for name, one in stage.items()}
        self._regions = Regions(features, self._roots, self._feature_of)
        self._axes = self._regions.axes
        centres = self._centres()
        self._ordinary = {
            name: _ordinary_values(axis, centres[name]) for name, axis in self._axes.items()
        }

    def rows(self) -> list[Row]:
        base = self._row_on(Path({}))
        found = [base]
        for name, axis in self._axes.items():
            found += [base | {name: value} for value in self._tried(axis)]
        for root in self._roots:
            found += self._rows_for_tests(root)
        chance = random.Random(0)
        for _ in range(_MIXED_ROWS):
            gaps = chance.choice([0, 0.1, 0.4])
            found.append(
                {
                    name: None if chance.random() < gaps else chance.choice(values)
                    for name, values in self._ordinary.items()
                }
            )
        return list(dict.fromkeys(tuple(map(self._possible, row.values())) for row in found))

    def _possible(self, value: Value) -> Value:
        """A category that no test names need not be one that the database can hold."""
        is_oracles_null = value == "" and self._dialect.name == "oracle"
        return _UNSEEN if is_oracles_null or (isinstance(value, str) and "\0" in value) else value

    def _tried(self, axis: Axis) -> list[Value]:
        return [*self._ordinary[axis.feature.name], *_odd_values(axis, self._dialect)]

    def _rows_for_tests(self, root: ex.Expr) -> Iterator[dict[str, Value]]:
        waiting, seen = [(root, Path({}))], set()
        while waiting:
            node, path = waiting.pop()
            if id(node) in seen:
                continue
            seen.add(id(node))
            if not is_searched_case(node):
                waiting += [(child, path) for child in children(node)]
                continue
            branches = self._regions.branches(node, path)
            for result, (test, reached, taken) in zip(results_of(node), branches, strict=True):
                if test is not None and reached.is_possible:
                    yield from self._rows_for_test(test, self._row_on(reached))
                    waiting.append((test, reached))
                if taken.is_possible:
                    waiting.append((result, taken))

    def _rows_for_test(self, test: ex.Expr, row: dict[str, Value]) -> Iterator[dict[str, Value]]:
        compared = [found for one, _ in bottom_up(test) if (found := self._regions.comparison(one))]
        # A stand-in for a feature decides only while those before it are missing.
        gaps: dict[str, Value] = {}
        for name, constants in compared:
            axis = self._axes[name]
            values: list[Value] = [None]
            places = (axis.places[one.plain] for one in constants if one.plain in axis.places)
            for point in (axis.points[place] for place in places):
                values += [point] if axis.feature.is_category else _around(axis.feature.type, point)
            if axis.feature.type.family is Family.TEXT:
                values += _look_alikes([one.plain for one in constants])
            for value in values:
                yield row | {name: value}
                yield row | gaps | {name: value}
            gaps[name] = None

    def _row_on(self, path: Path) -> dict[str, Value]:
        row: dict[str, Value] = {name: values[0] for name, values in self._ordinary.items()}
        for name, cells in path.cells.items():
            axis, first = self._axes[name], (cells & -cells).bit_length() - 1
            if cells == axis.missing:
                row[name] = None
            elif axis.feature.is_category:
                row[name] = axis.points[first]
            elif first < len(axis.points):
                cut = axis.points[first]
                row[name] = max(one for one in _around(axis.feature.type, cut) if one <= cut)  # type: ignore[operator]
            elif axis.points:
                row[name] = _around(axis.feature.type, axis.points[-1])[-1]
        return row

    def _centres(self) -> dict[str, list[float]]:
        """The numbers that are subtracted from each feature. They show where its values lie."""
        centres: dict[str, list[float]] = {name: [] for name in self._axes}
        for root in self._roots:
            for node, _ in bottom_up(root):
                constant = constant_of(node.right) if isinstance(node, exp.Sub) else None
                name = self._feature_of(node.this) if constant else None
                if constant and name and isinstance(constant.plain, float):
                    centres[name].append(constant.plain)
        return centres

    def _read_by(self, value: ex.Expr) -> set[str]:
        columns = (node.name for node, _ in bottom_up(value) if isinstance(node, exp.Column))
        return {name for column in columns for name in self._reads.get(column, ())}

    def _feature_of(self, operand: ex.Expr) -> str | None:
        names = self._read_by(operand)
        return names.pop() if len(names) == 1 else None


def _ordinary_values(axis: Axis, centres: Sequence[float]) -> list[Plain]:
    kind = axis.feature.type
    if axis.feature.is_category:
        return list(axis.points) or [False if kind.family is Family.BOOLEAN else _UNSEEN]
    values = [value for cut in axis.points for value in _around(kind, cut)]
    if kind.is_number:
        numbers = [centre * factor for centre in centres[:10] for factor in (1, 0.75, 1.25)]
        numbers = numbers or ([] if values else [*map(float, _ORDINARY_NUMBERS)])
        values += [plain for plain in map(kind.from_double, numbers) if _fits(kind, plain)]
    if kind.family is Family.DATE:
        return values or [_ORDINARY_DAY]
    is_moment = kind.family is Family.TIMESTAMP
    steps_a_day = 86_400 * 10 ** (9 if kind.has_nanoseconds else 6)
    return values or [_ORDINARY_DAY * steps_a_day if is_moment else 0]


def _odd_values(axis: Axis, dialect: Dialect) -> list[Value]:
    kind = axis.feature.type
    values: list[Value] = [None]
    if kind.family is Family.FLOAT:
        values += [ex.LARGEST * 10, -ex.LARGEST * 10]
        values += [math.nan, math.inf, -math.inf] if dialect.has_nan else []
    elif kind.family is Family.BOOLEAN:
        values += [False, True]
    elif kind.family is Family.TEXT:
        values += [_UNSEEN, *_look_alikes(axis.points)]
    elif axis.feature.is_category and axis.points:
        values += _around(kind, max(axis.points))
    return values


def _look_alikes(categories: Sequence[Plain]) -> list[Value]:
    """Other texts, which a collation may take for some of these."""
    texts = [text for text in categories if isinstance(text, str)]
    cased = [text.swapcase() for text in texts if text.swapcase() != text]
    return [*cased[:3], *(text + " " for text in texts[:2])]


def _around(kind: ColumnType, cut: Plain) -> list[Plain]:
    """The values on the cut and next to it, in rising order."""
    assert not isinstance(cut, str)
    if kind.family is not Family.FLOAT:
        near = range(math.ceil(cut) - 1, math.floor(cut) + 2)
        return [value for value in near if _fits(kind, value)] or [cut]
    doubles = {float(cut), *(math.nextafter(cut, end) for end in (-math.inf, math.inf))}
    if kind.name == "FLOAT" and abs(cut) < float(np.finfo(np.float32).max):
        single = np.float32(cut)
        doubles |= {float(np.nextafter(single, np.float32(end))) for end in (-math.inf, math.inf)}
        doubles.add(float(single))
    return sorted(doubles) if cut else [-_NEAR_ZERO, 0.0, _NEAR_ZERO]


def _fits(kind: ColumnType, value: float) -> bool:
    low, high = kind.known_range or (-math.inf, math.inf)
    if kind.family is Family.DECIMAL:
        high = 10 ** int(kind.name.removeprefix("DECIMAL(").split(",")[0]) - 1
        low = -high
    elif kind.family is Family.TIME:
        low, high = 0, 86_400 * 10**6 - 1
    elif kind.name == "BIGINT":
        low, high = -(2**63), 2**63 - 1
    return low <= value <= high
