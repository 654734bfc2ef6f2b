"""Steps for missing values, outliers and scales."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

from sqlclass.data.dataset import Dataset
from sqlclass.data.moments import double_range, means, means_and_deviations
from sqlclass.data.survey import Profile, Survey, is_category
from sqlclass.errors import SqlclassError, listing
from sqlclass.expressions import LARGEST
from sqlclass.prepare.changes import Blanked, Clipped, Filled, Scaled
from sqlclass.prepare.constants import plain_of, required_plain
from sqlclass.prepare.quantiles import distributions
from sqlclass.prepare.step import ColumnStep, bare_feature
from sqlclass.prepare.summaries import modes
from sqlclass.settings import as_tuple, check_choice, check_number
from sqlclass.types import DOUBLE, ColumnType, Family

_FLOATS = [DOUBLE, ColumnType("FLOAT")]
_CLIP_LIMITS = {"quantile": 0.01, "iqr": 1.5, "z_score": 3.0}


@dataclass(frozen=True, repr=False)
class MissingCodes(ColumnStep):
    """Treat codes such as -999 or "unknown" as missing, in each column whose type has them."""

    codes: object

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "codes", as_tuple("codes", self.codes))

    def changes(self, data: Dataset) -> Iterator[Blanked]:
        given = as_tuple("codes", self.codes)
        for name in self.chosen(data):
            column = bare_feature(data, name)
            # A code such as -9.9 is another number once it has been through a 32-bit float.
            kinds = _FLOATS if column.type.family is Family.FLOAT else [column.type]
            plain = (plain_of(kind, code) for code in given for kind in kinds)
            if codes := tuple(dict.fromkeys(code for code in plain if code is not None)):
                yield Blanked(name, column, codes)
            elif self.columns is not None:
                raise SqlclassError(
                    f"Column {name!r} is a {column.type.name}, and cannot hold {listing(given)}."
                )


@dataclass(frozen=True, repr=False)
class Fill(ColumnStep):
    """Fill missing values by mean, median or mode, or with `value`. Categories take the mode."""

    method: str = "median"
    _: KW_ONLY
    value: object = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("method", self.method, ["mean", "median", "mode"])
        if self.value is not None and self.method != "median":
            raise SqlclassError("Fill takes a method or a value, not both.")

    def changes(self, data: Dataset) -> Iterator[Filled]:
        if self.value is not None:
            yield from self._with_value(data)
            return
        found = self.survey(data)
        by_mode = [c for c in found.columns if self.method == "mode" or c.feature.is_category]
        for column, mode in zip(by_mode, modes(found, by_mode), strict=True):
            if mode is not None:
                yield Filled(column.feature.name, bare_feature(data, column.feature.name), mode)
        ordered = [c for c in found.columns if self.method != "mode" and not c.feature.is_category]
        for column, centre in zip(ordered, self._centres(found, ordered), strict=True):
            if centre is None:
                continue
            feature, column_type = column.feature, column.feature.type
            plain = column_type.from_double(centre)
            if column_type.is_number and column_type.to_double(plain) != centre:
                yield Filled(feature.name, feature, centre, as_double=True)
            else:
                yield Filled(feature.name, feature, min(max(plain, column.low), column.high))

    def _centres(self, found: Survey, columns: Sequence[Profile]) -> list[float | None]:
        if self.method == "mean":
            return means(found, columns)
        spreads = distributions(found, columns, [0.5])
        return [None if spread.is_empty else spread.quantile(0.5) for spread in spreads]

    def _with_value(self, data: Dataset) -> Iterator[Filled]:
        for name in self.chosen(data):
            column = bare_feature(data, name)
            is_text = column.type.family is Family.TEXT
            if self.columns is None and is_text and not isinstance(self.value, str):
                continue
            if (plain := plain_of(column.type, self.value)) is not None:
                yield Filled(name, column, plain)
            elif column.type.is_number and (number := plain_of(DOUBLE, self.value)) is not None:
                yield Filled(name, column, number, as_double=True)
            elif self.columns is not None:
                required_plain(name, column.type, self.value)


@dataclass(frozen=True, repr=False)
class _NumberStep(ColumnStep):
    takes = "numbers"

    def suits(self, data: Dataset, name: str) -> bool:
        return data.source.columns[name].is_number and not is_category(data, name)


@dataclass(frozen=True, repr=False)
class Clip(_NumberStep):
    """Move outliers to a bound: one found by `method` and `limit`, or `low` and `high`."""

    method: str = "quantile"
    _: KW_ONLY
    limit: float | None = None
    """The share in each tail (0.01), interquartile ranges (1.5) or standard deviations (3)."""
    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("method", self.method, _CLIP_LIMITS)
        if self.limit is not None:
            check_number("limit", self.limit, 0, 0.5 if self.method == "quantile" else 1000)
        if self.low is not None:
            check_number("low", self.low, -LARGEST, LARGEST)
        if self.high is not None:
            check_number("high", self.high, -LARGEST if self.low is None else self.low, LARGEST)
        if self._has_bounds and (self.limit is not None or self.method != "quantile"):
            raise SqlclassError("Clip takes a method and a limit, or low and high, not both.")

    @property
    def _has_bounds(self) -> bool:
        return self.low is not None or self.high is not None

    def changes(self, data: Dataset) -> Iterator[Clipped]:
        if self._has_bounds:
            ends = [None if end is None else float(end) for end in (self.low, self.high)]
            yield from (
                Clipped(name, bare_feature(data, name), *ends) for name in self.chosen(data)
            )
            return
        found = self.survey(data)
        for column, (low, high) in zip(found.columns, self._bounds(found), strict=True):
            # Equal bounds would wipe out a column in which nearly all rows agree, such as a flag.
            if low < high:
                feature = column.feature
                yield Clipped(feature.name, feature, max(low, -LARGEST), min(high, LARGEST))

    def _bounds(self, found: Survey) -> list[tuple[float, float]]:
        limit = _CLIP_LIMITS[self.method] if self.limit is None else float(self.limit)
        if self.method == "z_score":
            moments = means_and_deviations(found, found.columns)
            return [(mean - limit * spread, mean + limit * spread) for mean, spread in moments]
        tail, reach = (limit, 0.0) if self.method == "quantile" else (0.25, limit)
        ends = [
            (0.0, 0.0) if one.is_empty else (one.quantile(tail), one.quantile(1 - tail))
            for one in distributions(found, found.columns, [tail, 1 - tail])
        ]
        return [(low - reach * (high - low), high + reach * (high - low)) for low, high in ends]


@dataclass(frozen=True, repr=False)
class Scale(_NumberStep):
    """Scale numbers to "z_score", "0..1" or "-1..1". A constant column becomes 0."""

    method: str = "z_score"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("method", self.method, ["z_score", "0..1", "-1..1"])

    def changes(self, data: Dataset) -> Iterator[Scaled]:
        found = self.survey(data)
        ranges = map(double_range, found.columns)
        if self.method == "z_score":
            scales = means_and_deviations(found, found.columns)
        elif self.method == "0..1":
            scales = [(low, high - low) for low, high in ranges]
        else:
            scales = [((low + high) / 2, (high - low) / 2) for low, high in ranges]
        for column, (centre, spread) in zip(found.columns, scales, strict=True):
            yield Scaled(column.feature.name, column.feature, centre, spread or 1.0)
