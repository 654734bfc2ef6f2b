"""What fitted steps do to columns. These are the saved form, and each writes its own SQL."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import ClassVar

import msgspec
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.errors import SqlclassError, listing
from sqlclass.prepare.formula import Term
from sqlclass.prepare.operands import if_known, itself, operand
from sqlclass.scoring.inputs import Inputs
from sqlclass.scoring.softmax import constant
from sqlclass.types import DOUBLE, ColumnType, Family, Plain
from sqlclass.wording import abridged, short_forms

_MOST_SHOWN = 8


class _Change(msgspec.Struct, frozen=True, tag_field="change"):
    keeps_roles: ClassVar[bool] = False
    """Whether a categorical or ordinal column is still that afterwards."""
    is_clean: ClassVar[bool] = True
    """False if the result may be too large to count as known."""

    name: str
    """The column that is made or replaced."""

    @property
    def levels(self) -> tuple[str, ...]:
        """The new values from low to high, if they are categories with an order."""
        return ()

    @property
    def seen(self) -> tuple[Plain, ...]:
        """The column's categories in training, if the change lists them all and drops others."""
        return ()

    def _require(self, holds: bool) -> None:
        if not holds:
            raise SqlclassError(f"The preparation of {self.name!r} does not fit its column.")


class _OfOneColumn(_Change, frozen=True):
    column: Feature

    @property
    def reads(self) -> tuple[Feature, ...]:
        return (self.column,)

    def _require_values(self, values: Iterable[Plain]) -> None:
        self._require(all(map(self.column.type.holds, values)))

    def _show(self, values: Iterable[Plain]) -> str:
        return _abridged([self.column.type.show(value) for value in values], ", ")


class Blanked(_OfOneColumn, frozen=True, tag="missing_codes"):
    keeps_roles = True

    codes: tuple[Plain, ...]

    def __post_init__(self) -> None:
        self._require(bool(self.codes))
        self._require_values(self.codes)

    def write(self, inputs: Inputs) -> ex.Expr:
        read = inputs[self.column.name]
        return ex.case([(read.among(self.codes), exp.Null())], if_known(read, itself(read)))

    def words(self) -> str:
        return f"missing if {self._show(self.codes)}"


class Filled(_OfOneColumn, frozen=True, tag="fill"):
    keeps_roles = True

    value: Plain
    as_double: bool = False
    """Whether the value is a double, as the column's own type cannot hold it."""

    def __post_init__(self) -> None:
        self._require(self._type.holds(self.value))
        self._require(self.column.type.is_number or not self.as_double)

    @property
    def _type(self) -> ColumnType:
        return DOUBLE if self.as_double else self.column.type

    def write(self, inputs: Inputs) -> ex.Expr:
        read = inputs[self.column.name]
        known = ex.double(read.value) if self.as_double else itself(read)
        return ex.coalesce([if_known(read, known), _literal(self._type, self.value)])

    def words(self) -> str:
        return f"{short_forms(self._type, [self.value])[self.value]} if missing"


class Clipped(_OfOneColumn, frozen=True, tag="clip"):
    low: float | None
    high: float | None

    def __post_init__(self) -> None:
        ends = [end for end in (self.low, self.high) if end is not None]
        self._require(self.column.type.is_number and ends == sorted(ends))
        self._require(all(map(DOUBLE.holds, ends)))

    def write(self, inputs: Inputs) -> ex.Expr:
        read = inputs[self.column.name]
        value = ex.double(read.value)
        beyond = [
            (ex.binary(operator, value, constant(end)), constant(end))
            for operator, end in ((exp.LT, self.low), (exp.GT, self.high))
            if end is not None
        ]
        return if_known(read, ex.case(beyond, value))

    def words(self) -> str:
        ends = (("at least", self.low), ("at most", self.high))
        return "clipped to " + " and ".join(f"{w} {end:.6g}" for w, end in ends if end is not None)


class Scaled(_OfOneColumn, frozen=True, tag="scale"):
    is_clean = False

    centre: float
    spread: float

    def __post_init__(self) -> None:
        self._require(self.column.type.is_number and math.isfinite(self.centre))
        self._require(0 < self.spread < math.inf)

    def write(self, inputs: Inputs) -> ex.Expr:
        read = inputs[self.column.name]
        centred = ex.binary(exp.Sub, ex.double(read.value), constant(self.centre))
        return if_known(read, ex.binary(exp.Div, centred, constant(self.spread)))

    def words(self) -> str:
        return f"less {self.centre:.6g}, divided by {self.spread:.6g}"


class Binned(_OfOneColumn, frozen=True, tag="discretise"):
    cuts: tuple[int | float, ...]
    """A bin takes the values above one cut and up to the next."""

    def __post_init__(self) -> None:
        self._require(self.column.type.is_ordered)
        self._require_values(self.cuts)
        self._require(all(low < high for low, high in pairwise(self.cuts)))

    @property
    def levels(self) -> tuple[str, ...]:
        cuts = [self.column.type.show(cut) for cut in self.cuts]
        if not cuts:
            return ("any value",)
        inner = (f"over {low} to {high}" for low, high in pairwise(cuts))
        return (f"up to {cuts[0]}", *inner, f"over {cuts[-1]}")

    def write(self, inputs: Inputs) -> ex.Expr:
        read, labels = inputs[self.column.name], [ex.text(level) for level in self.levels]
        tests = [read.within(None, cut, is_known=True) for cut in self.cuts]
        return ex.case([(read.is_known(), ex.case(zip(tests, labels, strict=False), labels[-1]))])

    def words(self) -> str:
        return f"cut at {self._show(self.cuts)}" if self.cuts else "one bin"


class Grouped(_OfOneColumn, frozen=True, tag="group"):
    groups: tuple[tuple[str, tuple[Plain, ...]], ...]
    """Each group's name and members."""
    kept: tuple[str, ...] | None = ()
    """Text that stays as it is; None for all that is in no group."""
    other: str | None = None
    """The name for any other known value; None makes it missing."""
    is_ordinal: bool = False

    def __post_init__(self) -> None:
        self._require(self.kept == () or self.column.type.family is Family.TEXT)
        self._require(bool(self.groups) or self.other is not None)
        for _, members in self.groups:
            self._require(bool(members))
            self._require_values(members)

    @property
    def levels(self) -> tuple[str, ...]:
        return tuple(label for label, _ in self.groups) if self.is_ordinal else ()

    @property
    def seen(self) -> tuple[Plain, ...]:
        if self.kept is None or self.other is not None:
            return ()
        members = (value for _, values in self.groups for value in values)
        return tuple(dict.fromkeys([*members, *self.kept]))

    def write(self, inputs: Inputs) -> ex.Expr:
        read = inputs[self.column.name]
        branches = [(read.among(members), ex.text(label)) for label, members in self.groups]
        if self.kept is None:
            return ex.case(branches, itself(read))
        if self.kept:
            branches.append((read.among(self.kept), itself(read)))
        if self.other is not None:
            branches.append((read.is_known(), ex.text(self.other)))
        return ex.case(branches)

    def words(self) -> str:
        parts = [f"{label!r} for {self._show(members)}" for label, members in self.groups]
        parts += [f"keeps {self._show(self.kept)}"] if self.kept else []
        rest = "" if self.other is None else f"{'; ' if parts else ''}{self.other!r} for the rest"
        origin = "" if self.name == self.column.name else f"from {self.column.name!r}: "
        return origin + _abridged(parts, "; ") + rest


class Weighed(_OfOneColumn, frozen=True, tag="weight_of_evidence"):
    evidence: tuple[tuple[Plain, float], ...]
    """For each category. One that is not here gets 0."""
    if_missing: float

    def __post_init__(self) -> None:
        self._require_values(value for value, _ in self.evidence)
        self._require(all(map(DOUBLE.holds, [self.if_missing, *dict(self.evidence).values()])))

    @property
    def seen(self) -> tuple[Plain, ...]:
        return tuple(dict(self.evidence))

    def write(self, inputs: Inputs) -> ex.Expr:
        read = inputs[self.column.name]
        alike: dict[float, list[Plain]] = {}
        for value, evidence in self.evidence:
            alike.setdefault(evidence, []).append(value)
        branches = [(read.among(values), constant(evidence)) for evidence, values in alike.items()]
        return ex.case([*branches, (read.is_known(), constant(0))], constant(self.if_missing))

    def words(self) -> str:
        parts = [f"{self._show([value])}: {evidence:.4g}" for value, evidence in self.evidence]
        return (
            f"weight of evidence ({_abridged([f'missing: {self.if_missing:.4g}', *parts], ', ')})"
        )


class Derived(_Change, frozen=True, tag="derive"):
    is_clean = False

    reads: tuple[Feature, ...]
    """One for each of the formula's columns, in their order."""
    formula: Term

    def __post_init__(self) -> None:
        self.formula.check_size()
        if len(self.reads) != len(self.formula.columns()):
            raise SqlclassError(
                f"{self.name!r} needs the columns {listing(self.formula.columns())}."
            )

    def write(self, inputs: Inputs) -> ex.Expr:
        return self.formula.write(self._named(operand(inputs[one.name]) for one in self.reads))

    def words(self) -> str:
        columns = self._named(ex.column(one.name) for one in self.reads)
        return self.formula.write(columns, as_spelt=True).sql("duckdb")

    def _named(self, values: Iterable[ex.Expr]) -> dict[str, ex.Expr]:
        return dict(zip(self.formula.columns(), values, strict=True))


Change = Blanked | Filled | Clipped | Scaled | Binned | Grouped | Weighed | Derived
Stage = tuple[Change, ...]
"""One fitted step. Its changes all read the columns as the stage before left them."""


def _literal(column_type: ColumnType, value: Plain) -> ex.Expr:
    literal = column_type.literal(value)
    return ex.double(literal) if column_type.family is Family.FLOAT else literal


def _abridged(parts: list[str], separator: str) -> str:
    return separator.join(abridged(parts, _MOST_SHOWN))
