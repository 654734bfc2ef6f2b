"""Rows of constants as a query."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.export.layout import BREAK, indented, one_per_line
from sqlclass.scoring.constants import Constant
from sqlclass.types import ColumnType, Family, Plain

if TYPE_CHECKING:
    from sqlclass.export.statements import Writer

Value = Plain | None
Row = tuple[Value, ...]

_WITHOUT_VALUES = ("mysql", "oracle", "redshift")
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


def constant_rows(
    writer: Writer, columns: Sequence[str], kinds: Sequence[ColumnType], rows: Iterable[Row]
) -> str:
    """A SELECT that gives these rows and reads no table. The first row must hold no NULL."""
    names = [writer.speller.name(column) for column in columns]
    first, *others = (
        [_cell(writer, kind, value) for kind, value in zip(kinds, row, strict=True)] for row in rows
    )
    named = [writer.aliased(cell, name) for cell, name in zip(first, names, strict=True)]
    dialect = writer.dialect.name
    if dialect in _WITHOUT_VALUES:
        selects = (writer.fill("row", cells=", ".join(cells)) for cells in [named, *others])
        return (BREAK + "UNION ALL ").join(selects)
    if dialect == "bigquery":
        lines = [f"STRUCT({', '.join(named)})", *(_tuple(cells) for cells in others)]
        return writer.fill("rows", rows=one_per_line(lines))
    prefix = "c" if dialect == "clickhouse" else "column"
    places = [f"{prefix}{place}" for place in range(1, len(names) + 1)]
    renamed = [writer.aliased(place, name) for place, name in zip(places, names, strict=True)]
    return writer.fill(
        "rows",
        columns=indented(", ".join(renamed)),
        rows=one_per_line([_tuple(cells) for cells in [first, *others]]),
        places=", ".join(places),
    )


def _tuple(cells: Sequence[str]) -> str:
    return f"({', '.join(cells)})"


def _cell(writer: Writer, kind: ColumnType, value: Value) -> str:
    speller = writer.speller
    if value is None:
        return speller.generated(exp.Null())
    if kind.family is Family.FLOAT and not math.isfinite(value := float(value)):
        return speller.generated(ex.double(ex.text(_NOT_FINITE[str(value)])))
    return speller.constant(Constant(kind, value))
