"""DataFrames and Arrow tables as a source."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.options import FileOptions
from sqlclass.data.reading.columns import typed_source
from sqlclass.data.reading.layout import column_names
from sqlclass.data.source import Source
from sqlclass.engines.duck import DuckDBEngine
from sqlclass.engines.duck_objects import misread_objects
from sqlclass.errors import SqlclassError

if TYPE_CHECKING:
    import pandas as pd


def read_frame(engine: DuckDBEngine, frame: object, options: FileOptions) -> Source:
    import pandas as pd

    if not hasattr(frame, "columns"):
        raise SqlclassError(f"read takes a path or a DataFrame, not {type(frame).__name__}.")
    if not len(frame.columns):
        raise SqlclassError("The DataFrame has no columns.")
    mixed, categories, types = [], [], {}
    if isinstance(frame, pd.DataFrame):
        columns = _columns(frame)
        mixed = [name for name, column in columns.items() if _is_mixed(column)]
        categories = [name for name, column in columns.items() if column.dtype == "category"]
        plain = {
            name: _as_text(column) if name in mixed else _readable(column)
            for name, column in columns.items()
        }
        for name, (texts, kind) in misread_objects(pd.DataFrame(plain, copy=False)).items():
            plain[name], types[name] = texts, kind
        frame = pd.DataFrame(plain, copy=False)
    with engine.reading(frame) as view:
        source = typed_source(_cast(Source.of(engine, view), types), mixed, options)
    return replace(source, categories=tuple(n for n in categories if source.columns[n].is_ordered))


def _columns(frame: pd.DataFrame) -> dict[str, pd.Series[Any]]:
    """The columns by name, after any named levels of the index that they do not repeat."""
    levels = [
        (name, frame.index.get_level_values(place).to_series())
        for place, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    labels, columns = zip(*levels, *frame.items(), strict=True)
    header = [
        "_".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)
        for label in labels
    ]
    renumbered = (column.reset_index(drop=True) for column in columns)
    return dict(zip(column_names(header, trim=False), renumbered, strict=True))


def _is_mixed(column: pd.Series[Any]) -> bool:
    """Whether it holds several kinds of single value, such as numbers and '?'."""
    from pandas.api.types import infer_dtype, is_scalar

    if column.dtype != object:
        return False
    known = column.dropna()
    return infer_dtype(known) in ("mixed", "mixed-integer") and all(map(is_scalar, known))


def _as_text(column: pd.Series[Any]) -> pd.Series[Any]:
    return column.astype(object).map(str, na_action="ignore").astype("string")


def _readable(column: pd.Series[Any]) -> pd.Series[Any]:
    """The column in a type that DuckDB knows, and not as objects if there is a plain one."""
    import pandas as pd

    kind = column.dtype
    if isinstance(kind, pd.CategoricalDtype):
        held = kind.categories.inferred_type
        if held == "string":
            return column
        if held == "interval" or held.startswith("mixed"):
            names = kind.categories.map(str)
            return (
                column.cat.rename_categories(list(names)) if names.is_unique else _as_text(column)
            )
        return _readable(column.astype(object))
    if isinstance(kind, pd.SparseDtype):
        return _readable(pd.Series(column.to_numpy()))
    if isinstance(kind, pd.PeriodDtype):
        return pd.PeriodIndex(column).to_timestamp().to_series(index=column.index)
    if isinstance(kind, pd.IntervalDtype) or kind.kind == "c":
        return _as_text(column)
    if kind == "float16":
        return column.astype("float32")
    if kind == "object":
        known = column.dropna()
        held = pd.api.types.infer_dtype(known)
        if held in ("floating", "mixed-integer-float"):
            return column.astype("Float64")
        if held in ("integer", "boolean", "string"):
            # Beside a missing value, whole numbers would pass through doubles.
            return known.convert_dtypes().reindex(column.index)
        if held == "decimal":
            # For one NaN or infinity, DuckDB would keep only seven digits of them all.
            is_finite = not column.isin([math.inf, -math.inf]).any()
            return column.mask(column.isna(), None) if is_finite else column.astype("Float64")
    return column


def _cast(source: Source, types: Mapping[str, exp.DataType]) -> Source:
    if not types:
        return source
    values = {name: ex.column(name) for name in source.columns}
    values |= {name: exp.Cast(this=values[name], to=kind) for name, kind in types.items()}
    columns = [ex.alias(value, name) for name, value in values.items()]
    return Source.of(source.engine, source.select(columns))
