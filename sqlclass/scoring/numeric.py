"""The numbers and factors of `data.numeric`, read from raw columns when scoring."""

from collections import defaultdict
from collections.abc import Sequence

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.data.numeric import Factor, Number, Reading
from sqlclass.scoring.inputs import Input, Inputs
from sqlclass.scoring.scorer import step
from sqlclass.scoring.shortcuts import CodedInput, Shortcuts
from sqlclass.scoring.softmax import constant
from sqlclass.types import ColumnType, Family


def number_value(column: Input, number: Number) -> ex.Expr:
    """A double. What is missing, or is no level of an ordinal, takes the training mean."""
    if column.feature.is_category:
        ranks = enumerate(column.feature.values)
        branches = [(column.among([value]), constant(rank)) for rank, value in ranks]
    else:
        branches = [(column.is_known(), _as_double(column))]
    return ex.case(branches, constant(number.mean))


def by_level(column: Input, factor: Factor, results: Sequence[float], unseen: float) -> ex.Expr:
    """The result for the row's level, or `unseen` for a value that training did not have."""
    if isinstance(column, CodedInput):
        return column.shortcuts.pick([*map(float, results), float(unseen)], column.cell)
    return _by_cases(column, factor, [*map(constant, results)], constant(unseen))


def level_number(
    column: Input, factor: Factor, unseen: int, shortcuts: Shortcuts | None
) -> ex.Expr:
    feature = column.feature
    place = shortcuts.place(column) if shortcuts and feature.is_nominal else None
    if shortcuts is None or place is None:
        return _by_cases(column, factor, [*map(ex.number, range(factor.size))], ex.number(unseen))
    missing = factor.size - 1 if factor.has_missing else unseen
    other = ex.case([(column.is_known(), ex.number(unseen))], ex.number(missing))
    return ex.coalesce([shortcuts.pick(_levels(feature, factor), place), other])


def with_levels(
    reading: Reading, features: Sequence[Feature], inputs: Inputs, shortcuts: Shortcuts | None
) -> tuple[dict[str, ex.Expr], Inputs]:
    """Step values for the level of each nominal factor, and inputs that `by_level` reads them by.

    Each class then looks its results up, and need not compare the categories again.
    """
    values, coded = {}, dict(inputs)
    for at, factor in enumerate(reading.factors):
        one = inputs[features[factor.feature].name]
        if shortcuts and one.feature.is_nominal:
            values[f"level_{at}"] = level_number(one, factor, factor.size, shortcuts)
            coded[one.feature.name] = CodedInput(
                one.feature, one.value, one.type, step(f"level_{at}"), shortcuts
            )
    return values, coded


def _levels(feature: Feature, factor: Factor) -> list[int]:
    """The level of each of the feature's categories."""
    level_of = {place: level for level, place in enumerate(factor.own)}
    return [level_of.get(place, len(factor.own)) for place in range(len(feature.values))]


def _by_cases(
    column: Input, factor: Factor, results: Sequence[ex.Expr], unseen: ex.Expr
) -> ex.Expr:
    feature = column.feature
    if not feature.is_nominal:
        is_known = column.among(feature.values) if feature.values else column.is_known()
        return ex.case([(is_known, results[0])], results[1])
    members = defaultdict(list)
    for level, value in zip(_levels(feature, factor), feature.values, strict=True):
        members[level].append(value)
    branches = [(column.among(values), results[level]) for level, values in members.items()]
    if not factor.has_missing:
        return ex.case(branches, unseen)
    return ex.case([*branches, (column.is_known(), unseen)], results[-1])


def clipped(value: ex.Expr, low: float, high: float) -> ex.Expr:
    ends = [(exp.LT, constant(low)), (exp.GT, constant(high))]
    return ex.case([(ex.binary(beyond, value, end), end) for beyond, end in ends], value)


def _as_double(column: Input) -> ex.Expr:
    trained = column.feature.type
    if trained.is_number:
        return ex.double(column.value)
    if trained.family is Family.DATE:
        return _steps(_since_1970(column.value, trained, "DAY"), trained)
    if trained.family is Family.TIMESTAMP and not trained.has_zone:
        # Spark's UNIX_MICROS takes only a timestamp with a zone.
        steps = _since_1970(column.value, ColumnType("TIMESTAMP"), "MICROSECOND")
    else:
        steps = exp.UnixMicros(this=column.value)
    steps = _steps(steps, trained)
    return ex.binary(exp.Mul, steps, constant(1000)) if trained.has_nanoseconds else steps


def _since_1970(value: ex.Expr, kind: ColumnType, unit: str) -> ex.Expr:
    return exp.DateDiff(this=value, expression=kind.literal(0), unit=exp.var(unit))


def _steps(count: ex.Expr, kind: ColumnType) -> ex.Expr:
    # The export spells a count by the type that it reads, which a derived column does not show.
    count.meta["reads"] = kind
    return ex.double(count)
