"""Reads the constants in an expression back as plain values."""

import datetime as dt
from typing import NamedTuple

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.types import DOUBLE, ColumnType, Family, Plain

_TEXT = ColumnType("VARCHAR")
_BOOLEAN = ColumnType("BOOLEAN")
_INTEGER = ColumnType("HUGEINT")
_DATE = ColumnType("DATE")
TIMESTAMP = ColumnType("TIMESTAMP")
_ZONED = ColumnType("TIMESTAMP WITH TIME ZONE")
_EPOCH = dt.datetime(1970, 1, 1)


class Constant(NamedTuple):
    type: ColumnType
    plain: Plain
    is_bound: bool = False
    """Whether it only marks the end of the values that count as known."""


def constant_of(node: ex.Expr) -> Constant | None:
    """The inverse of `ColumnType.literal`; None for any other node."""
    while isinstance(node, exp.Paren):
        node = node.this
    found = _read(node)
    return found and Constant(*found, is_bound=node.meta_get("bound") is not None)


def _read(node: ex.Expr) -> tuple[ColumnType, Plain] | None:
    if isinstance(node, exp.Boolean):
        return _BOOLEAN, node.this
    if isinstance(node, exp.Literal):
        if node.is_string:
            return _TEXT, node.this
        is_whole = node.this.lstrip("-").isdigit()
        return (_INTEGER, int(node.this)) if is_whole else (DOUBLE, float(node.this))
    if not isinstance(node, exp.Cast | exp.DateStrToDate | exp.TimeStrToTime):
        return None
    if not isinstance(node.this, exp.Literal):
        return None
    text = node.this.this
    if not node.this.is_string:
        return (DOUBLE, float(text)) if node.args["to"].this is exp.DType.DOUBLE else None
    if isinstance(node, exp.Cast):
        return _read_cast(text, ColumnType(node.to.sql("duckdb").replace(" ", "")))
    moment = dt.datetime.fromisoformat(text)
    since = moment.replace(tzinfo=None) - _EPOCH
    if isinstance(node, exp.DateStrToDate):
        return _DATE, since.days
    return _ZONED if moment.tzinfo else TIMESTAMP, since // dt.timedelta(microseconds=1)


def _read_cast(text: str, to: ColumnType) -> tuple[ColumnType, Plain] | None:
    import pandas as pd

    if to.family is Family.DECIMAL:
        return to, to.parse_number(text)
    if to.family is Family.INTERVAL:
        return to, int(text.split()[0])
    if to.family is Family.TIME:
        return to, pd.Timedelta(text) // pd.Timedelta(microseconds=1)
    return (to, pd.Timestamp(text).value) if to.has_nanoseconds else None
