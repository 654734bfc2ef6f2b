"""Writes each feature as a code that is cheap to count."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.bins import Bins, find_bins
from sqlclass.data.coding import Coding, bin_name, code_name, fits_a_double, roundest
from sqlclass.data.source import select
from sqlclass.data.survey import Profile, Survey
from sqlclass.errors import SqlclassError
from sqlclass.settings import check_whole
from sqlclass.types import Family

EXACT_ROWS = 100_000
"""With `max_bins="auto"`, tables up to this size get exact cuts."""

MOST_BINS = 4096

_AUTO_BINS = 254  # with one code for NULL, DuckDB still packs these into 8 bits
_FEWEST_BINS = 32
_SHORT_RANGE = 254
_VALUES_WORTH_SIEVING = 250_000
_EDGE_SLACK = 0.1  # how far into a bin its edge may move to be round


@dataclass(frozen=True)
class Binning:
    max_bins: int | str | None = "auto"
    tails: bool = True
    """Make the outermost bins finer, rather than all of about equal size."""
    round_edges: bool = False
    """End bins at round numbers, for people to read."""
    cuts: Mapping[int, float] = field(default_factory=dict)
    """A plain value at which a feature must be cut. It is one more round edge, or else the feature
    is not binned."""
    sieves: bool = False
    """Keep bins beside exact codes, if the columns may have very many values."""
    copies: int = 1
    """How many times over the rows will be searched."""


def encode(
    survey: Survey, binning: Binning, extras: Sequence[ex.Expr], target: ex.Expr | None = None
) -> tuple[list[Coding], ex.Expr]:
    """Each feature's coding, and a query of the usable rows with their codes and `extras`.

    `extras` are named expressions over the source. `target` is a small whole number over it; bins
    get an edge wherever its mean steps sharply.
    """
    engine, max_bins = survey.engine, binning.max_bins
    if isinstance(max_bins, str):
        max_bins = _AUTO_BINS if survey.usable.rows > EXACT_ROWS else None
    values = binning.copies * _most_values(survey)
    sieves = binning.sieves and max_bins is None and are_worth_sieving(values)
    if sieves:
        # With more bins, fewer values need reading, but every bin's bound must be worked out.
        max_bins = min(max(math.isqrt(int(survey.usable.rows)) // 2, _FEWEST_BINS), _AUTO_BINS)
    sizes = [_size(profile, None if sieves else max_bins) for profile in survey.columns]
    numbers = [
        ex.alias(_number(survey, profile, size), code_name(index))
        for index, (profile, size) in enumerate(zip(survey.columns, sizes, strict=True))
    ]
    bins: dict[str, Bins] = {}
    if max_bins is not None:
        ranges = {
            code_name(index): _range(survey, profile)
            for index, profile in enumerate(survey.columns)
            if sizes[index] is None and (index not in binning.cuts or binning.round_edges)
        }
        mark = ex.number(0) if target is None or sieves or not binning.tails else target
        amounts = [ex.alias(survey.usable.frequency, "frequency"), ex.alias(mark, "mark")]
        numbers_of = {
            one.alias: survey.rereading.select([ex.alias(one.this, "value"), *amounts])
            for one in numbers
            if one.alias in ranges
        }
        bins = find_bins(survey.rereading, numbers_of, ranges, max_bins, finer_tails=binning.tails)
    codings, codes, lists = [], [], {}
    for index, (profile, size) in enumerate(zip(survey.columns, sizes, strict=True)):
        name = code_name(index)
        code, own = ex.column(name), bins.get(name)
        if own is None:
            codings.append(Coding(survey, profile, size))
            codes.append(ex.alias(code if size is None else narrowed(code, size), name))
            continue
        edges = _round_edges(profile, own) if binning.round_edges else None
        if index in binning.cuts:
            edges = _edges_with(Coding(survey, profile, None, own, edges), binning.cuts[index])
        size = len(own.lows) if edges is None else len(edges) + 1
        if edges is None:
            lists[f"bins_of_{name}"] = own.bin_of_cell
            binned = engine.element(f"bins_of_{name}", own.grid.cell(engine, code))
        else:
            binned = _code_between(code, [profile.feature.type.to_double(edge) for edge in edges])
        binned = narrowed(binned, size)
        if sieves:
            codings.append(Coding(survey, profile, None, sieve=own))
            codes += [code, ex.alias(binned, bin_name(index))]
        else:
            codings.append(Coding(survey, profile, size, own, edges))
            codes.append(ex.alias(binned, name))
    columns = [*codes, *(ex.column(extra.alias) for extra in extras)]
    rows = survey.select([*numbers, *extras])
    if not lists:
        return codings, select(engine, rows, columns)
    return codings, engine.select_with_lists(rows, columns, engine.lookup_lists(lists))


def are_worth_sieving(values: float) -> bool:
    """Whether to search so many different values by their bins first."""
    return values > _VALUES_WORTH_SIEVING


def _round_edges(profile: Profile, bins: Bins) -> tuple[float, ...] | None:
    column_type = profile.feature.type
    if not column_type.is_number or not fits_a_double(profile):
        return None
    edges = []
    for lower, upper in pairwise(zip(bins.lows, bins.highs, strict=True)):
        slack = _EDGE_SLACK * min(lower[1] - lower[0], upper[1] - upper[0])
        edge = roundest(lower[1] - slack, upper[0] + slack, lower[1] / 2 + upper[0] / 2)
        plain = column_type.from_double(edge)
        # Rounding to the type's own steps must not carry the edge out of its gap.
        edges.append(
            plain if column_type.to_double(plain) == edge else column_type.from_double(lower[1])
        )
    return tuple(edges)


def _edges_with(coding: Coding, cut: float) -> tuple[float, ...]:
    assert coding.bins is not None
    if not fits_a_double(coding.profile):
        name = coding.profile.feature.name
        raise SqlclassError(f"Column {name!r} has too many digits to bin at a given cut. Round it.")
    return tuple(sorted({cut, *coding.cuts(list(pairwise(range(len(coding.bins.lows)))))}))


def _code_between(value: ex.Expr, edges: list[float]) -> ex.Expr:
    tests = [ex.binary(exp.LTE, value, ex.number(edge)) for edge in edges]
    return ex.case(
        zip([*tests, ex.negated(ex.is_null(value))], map(ex.number, count()), strict=False)
    )


def check_max_bins(value: object) -> None:
    if value not in ("auto", None):
        check_whole('max_bins, if not "auto" or None,', value, 2, MOST_BINS)


def narrowed(code: ex.Expr, size: int) -> ex.Expr:
    """A code below `size` in the smallest type that holds it."""
    kind = exp.DType.UTINYINT if size <= 2**8 else exp.DType.INT
    return exp.TryCast(this=code, to=exp.DataType(this=kind))


def _most_values(survey: Survey) -> float:
    """How many different values the ordered columns can have in all."""
    ordered = [one for one in survey.columns if not one.feature.is_category]
    return sum(
        survey.usable.rows
        if one.feature.type.family is Family.FLOAT
        else min(survey.usable.rows, one.high - one.low + 1)
        for one in ordered
    )


def _size(profile: Profile, max_bins: int | None) -> int | None:
    """The number of codes, for a column whose values can simply be numbered."""
    if profile.feature.is_category:
        return len(profile.feature.values)
    span = profile.high - profile.low + 1
    counts_in_ones = profile.feature.type.family not in (Family.FLOAT, Family.DECIMAL)
    return int(span) if counts_in_ones and span <= (max_bins or _SHORT_RANGE) else None


def _number(survey: Survey, profile: Profile, size: int | None) -> ex.Expr:
    """The column as a code if it has a `size`, and otherwise as a double in the same order."""
    if profile.feature.is_category:
        return profile.code(survey.engine)
    if size is not None:
        is_narrow = profile.feature.type.name == "TINYINT"  # its span can overflow its own type
        value = ex.cast(profile.value, exp.DType.INT) if is_narrow else profile.value
        return ex.binary(exp.Sub, value, ex.number(profile.low))
    if fits_a_double(profile):
        return ex.double(profile.value)
    return survey.engine.fill("data/rank", value=profile.value)


def _range(survey: Survey, profile: Profile) -> tuple[float, float]:
    if not fits_a_double(profile):
        return 1, survey.usable.rows
    column_type = profile.feature.type
    return column_type.to_double(profile.low), column_type.to_double(profile.high)
