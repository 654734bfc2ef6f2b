"""The queries that a Bayes model is learned from.

Rows are grouped by class and by a `part`, such as the fold, so that one pass serves many models.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.bayes.amounts import Moments
from sqlclass.bayes.cells import Cells
from sqlclass.bayes.density import MOST_CLUSTERS
from sqlclass.data.coding import code_name
from sqlclass.data.encoding import Binning, encode, narrowed
from sqlclass.data.source import select
from sqlclass.data.survey import Profile, Survey
from sqlclass.engines.base import Engine
from sqlclass.scoring.inputs import Input

CellCounts = dict[int, dict[int, list[float]]]
"""The weight of each class, by cell and then by part."""
ClassMoments = list[dict[int, Moments]]
"""By class and then by part."""

_COLUMNS_IN_A_QUERY = 250
_MOST_CANCELLATION = 1e3
_NOISE = 1e-12


@dataclass(frozen=True)
class Counter:
    found: Survey
    part: ex.Expr

    @property
    def weight(self) -> ex.Expr | None:
        """What a row counts for; None if each counts once."""
        roles, usable = self.found.data.roles, self.found.usable
        if roles.weight or roles.frequency:
            return ex.binary(exp.Mul, usable.weight, usable.frequency)
        return None

    def cells(self, columns: Sequence[tuple[Profile, Cells]]) -> list[CellCounts]:
        """The classes' own weights, as one cell, and then the counts of each column."""
        found, engine = self.found, self.found.engine
        values = [ex.number(0)]
        texts: list[Sequence[str]] = [["0"]]
        for profile, cells in columns:
            if profile.feature.is_category:
                values.append(profile.value)
                texts.append(profile.printed)
            else:
                values.append(_code_of(profile, cells, engine))
                texts.append([str(cell) for cell in range(cells.size)])
        weight = ex.alias(self.weight or ex.number(1), "weight")
        queries = [
            engine.fill(
                "bayes/counts",
                index=index,
                rows=found.rereading.select([*self._groups(), ex.alias(value, "cell"), weight]),
            )
            for index, value in enumerate(values)
        ]
        labels, places = _places(found.target.printed), list(map(_places, texts))
        counts: list[CellCounts] = [defaultdict(dict) for _ in values]
        for index, part, label, text, total in found.rereading.rows_of_each(queries):
            if text in places[index] and label in labels:
                by_part = counts[index][places[index][text]]
                by_part.setdefault(part, [0.0] * len(labels))[labels[label]] = total
        return counts

    def rows_by_part(self) -> dict[int, int]:
        """How many rows each part stands for, whatever their weights."""
        usable = replace(self.found.usable, weight=ex.number(1))
        (counts,) = replace(self, found=replace(self.found, usable=usable)).cells([])
        return {part: int(sum(rows)) for part, rows in counts[0].items()}

    def moments(self, columns: Sequence[Profile]) -> list[ClassMoments]:
        """One pass of plain sums, and a second, careful one for columns where digits cancel."""
        found = []
        for start in range(0, len(columns), _COLUMNS_IN_A_QUERY):
            batch = columns[start : start + _COLUMNS_IN_A_QUERY]
            values = [ex.alias(ex.double(one.value), f"x{at}") for at, one in enumerate(batch)]
            rows = self.found.select([*self._groups(), *values, *self._amounts()])
            origins = {at: ex.double(ex.number(_origin(one))) for at, one in enumerate(batch)}
            sums = self._sums(rows, origins)
            shaky = [at for at in sums if any(group.cancels for group in sums[at])]
            sums |= self._centred_sums(rows, shaky)
            found += [self._by_class(sums[at]) for at in range(len(batch))]
        return found

    def clusters(self, columns: Sequence[Profile]) -> list[ClassMoments]:
        """The moments within fine bins, which take the place of the parts."""
        values = [ex.alias(ex.double(one.value), f"x{at}") for at, one in enumerate(columns)]
        shared = [ex.alias(self.found.target.value, "label"), *self._amounts()]
        found = replace(self.found, columns=tuple(columns))
        _, coded = encode(found, Binning(MOST_CLUSTERS), [*values, *shared])
        clusters = []
        for at in range(len(columns)):
            kept = [ex.column(name) for name in (f"x{at}", *(one.alias for one in shared))]
            rows = select(found.engine, coded, [ex.alias(ex.column(code_name(at)), "part"), *kept])
            clusters.append(self._by_class(self._centred_sums(rows, [at])[at]))
        return clusters

    def _groups(self) -> list[ex.Expr]:
        return [ex.alias(self.part, "part"), ex.alias(self.found.target.value, "label")]

    def _amounts(self) -> list[ex.Expr]:
        if self.weight is None:
            return []
        return [ex.alias(self.weight, "weight"), ex.alias(self.found.usable.frequency, "frequency")]

    def _centred_sums(self, rows: ex.Expr, columns: Sequence[int]) -> dict[int, list[_Sums]]:
        if not columns:
            return {}
        centres = [ex.alias(exp.Avg(this=ex.column(f"x{at}")), f"centre{at}") for at in columns]
        rows = self.found.engine.fill("bayes/with_centres", rows=rows, centres=centres)
        return self._sums(rows, {at: ex.column(f"centre{at}") for at in columns})

    def _sums(self, rows: ex.Expr, origins: dict[int, ex.Expr]) -> dict[int, list[_Sums]]:
        engine = self.found.engine
        measures = [one for at in origins for one in self._measures(f"x{at}", origins[at])]
        sums: dict[int, list[_Sums]] = {at: [] for at in origins}
        for part, label, *found in engine.rows(engine.fill("bayes/sums", rows=rows, sums=measures)):
            for at, numbers in zip(origins, _in_fives(found), strict=True):
                if numbers[0]:
                    sums[at].append(_Sums(part, label, *map(float, numbers)))
        return sums

    def _measures(self, name: str, origin: ex.Expr) -> list[ex.Expr]:
        """The numbers of a `_Sums`."""
        value = ex.column(name)
        offset = ex.binary(exp.Sub, value, origin)
        powers = [offset, ex.binary(exp.Mul, offset, offset)]
        sizes: list[ex.Expr] = [exp.Count(this=value)] * 2
        if self.weight is not None:
            is_known = ex.negated(ex.is_null(value))
            sizes = [ex.total(ex.case([(is_known, ex.column(n))])) for n in ("frequency", "weight")]
            powers = [ex.binary(exp.Mul, ex.column("weight"), power) for power in powers]
        centre = exp.Min(this=origin) if isinstance(origin, exp.Column) else origin
        return [*sizes, centre, *map(ex.total, powers)]

    def _by_class(self, sums: Sequence[_Sums]) -> ClassMoments:
        by_label: dict[str, dict[int, Moments]] = defaultdict(dict)
        for group in sums:
            by_label[group.label][group.part] = group.moments()
        return [by_label[label] for label in self.found.target.printed]


def _code_of(profile: Profile, cells: Cells, engine: Engine) -> ex.Expr:
    """The number of a source column's cell; NULL where missing."""
    if profile.feature.is_category:
        return profile.code(engine)
    column = Input(cells.feature, ex.column(profile.feature.name), profile.feature.type)
    return cells.code(column)


def coded_rows(found: Survey, cells: Sequence[Cells], places: Sequence[int]) -> ex.Expr:
    """The usable rows as codes: c0, c1, ... for the features at `places`, and `label`."""
    engine, usable = found.engine, found.usable
    codes = {
        code_name(at): (_code_of(found.columns[at], cells[at], engine), cells[at].size)
        for at in places
    }
    codes["label"] = found.target.code(engine), len(found.target.printed)
    columns = [ex.alias(narrowed(code, size), name) for name, (code, size) in codes.items()]
    weight = ex.binary(exp.Mul, usable.weight, usable.frequency)
    return found.select(
        [*columns, ex.alias(weight, "weight"), ex.alias(usable.frequency, "frequency")]
    )


@dataclass(frozen=True)
class _Sums:
    part: int
    label: str
    rows: float
    weight: float
    origin: float
    offsets: float
    squares: float

    @property
    def spread(self) -> float:
        return self.squares - self.offsets * (self.offsets / self.weight)

    @property
    def cancels(self) -> bool:
        return self.squares > _MOST_CANCELLATION * self.spread

    def moments(self) -> Moments:
        variance = self.spread / self.weight if self.spread > _NOISE * self.squares else 0.0
        return Moments(self.rows, self.weight, self.origin + self.offsets / self.weight, variance)


def _origin(profile: Profile) -> float:
    """The point of the column's range that is nearest to 0."""
    return profile.feature.type.to_double(min(max(0, profile.low), profile.high))


def _places(texts: Sequence[str]) -> dict[str, int]:
    return {text: place for place, text in enumerate(texts)}


def _in_fives(numbers: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (numbers[start : start + 5] for start in range(0, len(numbers), 5))
