"""Finds the DataFrame columns of Python objects that DuckDB would give the wrong type.

DuckDB looks at a sample, and rounds the other values to fit. Only a global setting makes it look at
all of them, so that is done in a database of its own, and such values travel on as text.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import duckdb
from sqlglot import exp

from sqlclass.engines.duck_errors import translated_errors
from sqlclass.errors import SqlclassError

if TYPE_CHECKING:
    import pandas as pd


def misread_objects(frame: pd.DataFrame) -> dict[str, tuple[pd.Series[Any], exp.DataType]]:
    """For each such column: its values as text, and the type to cast that to."""
    objects = frame.loc[:, frame.dtypes == "object"]
    if objects.empty:
        return {}
    settings: dict[str, Any] = {"pandas_analyze_sample": len(frame)}
    with translated_errors(), duckdb.connect() as hasty, duckdb.connect(config=settings) as careful:
        types = zip(hasty.from_df(objects).types, careful.from_df(objects).types, strict=True)
        return {
            name: (_texts(careful, objects[name]), _as_spelt(str(right)))
            for name, (guessed, right) in zip(objects.columns, types, strict=True)
            if guessed != right
        }


def _texts(connection: duckdb.DuckDBPyConnection, objects: pd.Series[Any]) -> pd.Series[Any]:
    text = duckdb.ColumnExpression("value").cast(duckdb.sqltypes.VARCHAR)
    try:
        texts = connection.from_df(objects.to_frame("value")).select(text).df()
    except duckdb.Error as error:
        raise SqlclassError(
            f"Column {objects.name!r} holds values of unlike kinds. {error}"
        ) from None
    column: pd.Series[Any] = texts.iloc[:, 0]
    return column.astype("string")


def _as_spelt(name: str) -> exp.DataType:
    """sqlglot cannot parse every type that DuckDB writes."""
    return exp.DataType(this=exp.DType.USERDEFINED, kind=name)
