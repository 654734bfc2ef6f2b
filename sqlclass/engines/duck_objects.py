"""Types a DataFrame column of Python objects by all of its values.

DuckDB looks at a sample, and rounds the other values to fit. Only a global setting makes it look at
all of them, so that is done in a database of its own, and the values travel on as text.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import duckdb
from sqlglot import exp

from sqlclass.engines.duck_errors import translated_errors

if TYPE_CHECKING:
    import pandas as pd


def spelt_out(objects: pd.Series[Any]) -> tuple[pd.Series[Any], exp.DataType]:
    """The objects as text, and the type to cast that to. Not all may be missing."""
    known = objects.dropna()
    with translated_errors(), duckdb.connect(config={"pandas_analyze_sample": len(known)}) as aside:
        values = aside.from_df(known.to_frame("value"))
        text = duckdb.ColumnExpression("value").cast(duckdb.sqltypes.VARCHAR)
        texts = values.select(text).df().iloc[:, 0].astype("string")
        kind = exp.DataType(this=exp.DType.USERDEFINED, kind=str(values.types[0]))
    return texts.set_axis(known.index).reindex(objects.index), kind
