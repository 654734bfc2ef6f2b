"""Mixed columns with missing values, read as numbers and factors that are never NULL.

An ordered column, or an ordinal's rank, is a number, with its training mean where it is missing.
A column of categories is a factor, whose levels are numbered from 0. If training saw missing
values, they are a factor's last level, and a number gets a factor too: known or missing.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.encoding import narrowed
from sqlclass.data.features import Feature, check_names
from sqlclass.data.moments import double_range, means_and_deviations, number_of
from sqlclass.data.survey import Profile, Survey
from sqlclass.engines.base import Workspace
from sqlclass.errors import SqlclassError

_STEADY_DIGITS = 10
_ROWS_WORTH_READING_IN_PLACE = 200_000
_LEAST_RANGE = 1 / ex.LARGEST


@dataclass(frozen=True)
class Number:
    feature: int
    """Its place among the model's features."""
    mean: float
    spread: float
    """The standard deviation of the known values."""


@dataclass(frozen=True)
class Factor:
    feature: int
    own: tuple[int, ...]
    """The places of the categories that have a level to themselves."""
    has_rest: bool
    """Whether a level follows for all other known values of training."""
    has_missing: bool

    @property
    def size(self) -> int:
        return len(self.own) + self.has_rest + self.has_missing

    def level_names(self, feature: Feature) -> list[str]:
        names = [feature.type.show(feature.values[place]) for place in self.own]
        rest = "(other)" if feature.is_nominal else "(known)"
        return names + [rest] * self.has_rest + ["(missing)"] * self.has_missing


@dataclass(frozen=True)
class Reading:
    """A column that was constant in training has no part in it."""

    numbers: tuple[Number, ...]
    factors: tuple[Factor, ...]

    @property
    def number_columns(self) -> list[ex.Expr]:
        return [ex.column(f"x{at}") for at in range(len(self.numbers))]

    @property
    def factor_columns(self) -> list[ex.Expr]:
        return [ex.column(f"f{at}") for at in range(len(self.factors))]

    def columns(self, found: Survey, *, standardise: bool) -> list[ex.Expr]:
        """The numbers and levels of a training row, under the names above."""
        values = [_filled(found, number) for number in self.numbers]
        if standardise:
            pairs = zip(values, self.numbers, strict=True)
            values = [standardised(value, number.mean, number.spread) for value, number in pairs]
        values += [_level(found, factor) for factor in self.factors]
        names = [column.name for column in (*self.number_columns, *self.factor_columns)]
        return [ex.alias(value, name) for value, name in zip(values, names, strict=True)]

    def used(self, features: Sequence[Feature]) -> tuple[Feature, ...]:
        places = {one.feature for one in self.numbers} | {one.feature for one in self.factors}
        return tuple(features[place] for place in sorted(places))

    def check(self, features: Sequence[Feature]) -> None:
        check_names(features)
        known = dict(enumerate(features))
        for number in self.numbers:
            feature = known.get(number.feature)
            is_sound = number.spread >= _LEAST_RANGE**2 and are_moderate([number.mean])
            require(feature is not None and not feature.is_nominal and is_sound, "numbers")
        for factor in self.factors:
            feature = known.get(factor.feature)
            places = range(len(feature.values) if feature and feature.is_nominal else 0)
            is_sound = factor.size > 1 and all(place in places for place in factor.own)
            require(feature is not None and is_sound, "categories")


def require(is_sound: object, part: str) -> None:
    """For the checks on a model, which may come from a file."""
    if not is_sound:
        raise SqlclassError(f"The model's {part} are not valid.")


def are_moderate(values: Iterable[float]) -> bool:
    """Whether all are numbers that can be multiplied without overflow."""
    return all(abs(value) <= ex.LARGEST**2 for value in values)


def steadied(value: float, unit: float) -> float:
    """Rounded to ten digits of `unit`: the last digits of a sum vary with the order of the rows."""
    return round(float(value), _STEADY_DIGITS - math.floor(math.log10(unit or 1))) + 0.0


def amount(found: Survey) -> ex.Expr:
    """How much a row counts in sums. Weights are scaled to average 1, so that totals are sizes."""
    usable = found.usable
    if not found.data.roles.weight:
        return usable.frequency
    weight = ex.binary(exp.Mul, usable.weight, ex.number(usable.rows / usable.total_weight))
    return ex.binary(exp.Mul, weight, usable.frequency)


def training_rows(found: Survey, reading: Reading, label: ex.Expr, workspace: Workspace) -> ex.Expr:
    """A relation to read several times: label, amount, standardised numbers and factors."""
    columns = reading.columns(found, standardise=True)
    rows = found.select([ex.alias(label, "label"), ex.alias(amount(found), "amount"), *columns])
    # A stored table is quicker to read again than to copy. A query may be slow or unsteady.
    is_large = found.usable.rows > _ROWS_WORTH_READING_IN_PLACE
    return rows if found.data.source.is_stored and is_large else workspace.materialize(rows)


def class_totals(found: Survey) -> tuple[float, ...]:
    engine = found.engine
    columns = [ex.alias(found.target.code(engine), "label"), ex.alias(amount(found), "amount")]
    totals = engine.rows(engine.fill("data/class_totals", rows=found.select(columns)))
    return tuple(steadied(total, total) for (total,) in totals)


def learn_reading(found: Survey, most_categories: int | None = None) -> Reading:
    """Beyond `most_categories`, a column's rarer categories share one level."""
    ordered = {at: one for at, one in enumerate(found.columns) if not one.feature.is_nominal}
    moments = zip(ordered, measure(found, list(ordered.values())), strict=True)
    numbers = [Number(at, mean, spread) for at, (mean, spread) in moments if spread]
    factors = []
    for at, profile in enumerate(found.columns):
        if at in ordered:
            factors.append(Factor(at, (), True, profile.has_missing))
        else:
            own = _commonest(found, profile, most_categories)
            has_rest = len(own) < len(profile.feature.values)
            factors.append(Factor(at, own, has_rest, profile.has_missing))
    return Reading(tuple(numbers), tuple(factor for factor in factors if factor.size > 1))


def measure(found: Survey, profiles: Sequence[Profile]) -> list[tuple[float, float]]:
    """Each column's mean and standard deviation, steadied. One that hardly varies has none."""
    ranges = [double_range(profile) for profile in profiles]
    result = [(low, 0.0) for low, _ in ranges]
    varying = [at for at, (low, high) in enumerate(ranges) if high - low >= _LEAST_RANGE]
    moments = means_and_deviations(found, [profiles[at] for at in varying])
    for at, (mean, spread) in zip(varying, moments, strict=True):
        result[at] = steadied(mean, spread), steadied(spread, spread)
    return result


def _filled(found: Survey, number: Number) -> ex.Expr:
    profile = found.columns[number.feature]
    value = number_of(found.engine, profile)
    return ex.coalesce([value, ex.number(number.mean)]) if profile.has_missing else value


def standardised(value: ex.Expr, center: float, unit: float) -> ex.Expr:
    gap = ex.binary(exp.Sub, value, ex.double(ex.number(center)))
    return ex.binary(exp.Mul, gap, ex.double(ex.number(1 / unit)))


def _level(found: Survey, factor: Factor) -> ex.Expr:
    """A training row's level."""
    profile = found.columns[factor.feature]
    last = ex.number(factor.size - 1)
    known = ex.number(len(factor.own))
    if factor.own:
        texts = tuple(profile.printed[place] for place in factor.own)
        code = Profile(profile.feature, profile.value, False, printed=texts).code(found.engine)
        known = ex.coalesce([code, known]) if factor.has_rest else code
    if factor.has_missing:
        known = ex.case([(ex.is_null(profile.value), last)], known)
    return narrowed(known, factor.size)


def _commonest(found: Survey, profile: Profile, most: int | None) -> tuple[int, ...]:
    places = range(len(profile.feature.values))
    if most is None or len(places) <= most:
        return tuple(places)
    engine = found.engine
    columns = [ex.alias(profile.code(engine), "code"), ex.alias(found.usable.frequency, "n")]
    query = engine.fill("data/commonest", rows=found.select(columns), most=most)
    return tuple(sorted(code for (code,) in engine.rows(query)))
