"""Parquet and JSON files, whose values have types of their own."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.options import FileOptions
from sqlclass.data.reading.columns import dates_and_fractions, typed_source
from sqlclass.data.reading.delimited import text_lines
from sqlclass.data.reading.layout import column_names
from sqlclass.data.reading.paths import literal, partitions
from sqlclass.data.source import Source
from sqlclass.engines.duck import DuckDBEngine
from sqlclass.errors import SqlclassError


def read_parquet(engine: DuckDBEngine, files: list[Path], options: FileOptions) -> Source:
    """Parquet is quick to read again, so it is not copied."""
    rows = engine.fill(
        "engines/duckdb/read_parquet",
        paths=[literal(path) for path in files],
        partitioned=exp.Boolean(this=bool(partitions(files)[0])),
    )
    engine.try_aside(engine.fill("files/first_rows", rows=rows, most=1))
    return replace(_with_tidy_names(Source.of(engine, rows)), options=options)


def read_json(engine: DuckDBEngine, files: list[Path], options: FileOptions) -> Source:
    with engine.workspace() as workspace:
        with _as_utf8(files, options.encoding) as copies:
            query = engine.fill("engines/duckdb/read_json", paths=list(map(literal, copies)))
            try:
                engine.try_aside(query)
                rows = _with_tidy_names(Source.of(engine, workspace.materialize(query)))
            except SqlclassError as error:
                message = str(error)
                for copy, path in zip(copies, files, strict=True):
                    message = message.replace(str(copy), path.name)
                raise SqlclassError(message) from error
        # A key that holds now a number and now a string is read as a file's column would be.
        mixed = [name for name, kind in rows.columns.items() if kind.name == "JSON"]
        columns = [
            ex.alias(engine.fill("engines/duckdb/json_as_text", value=ex.column(name)), name)
            if name in mixed
            else ex.column(name)
            for name in rows.columns
        ]
        # JSON has no dates, and amounts are often quoted. A quoted whole number is a code.
        strings = [name for name, kind in rows.columns.items() if kind.name == "VARCHAR"]
        spelt = [*mixed, *dates_and_fractions(rows, strings, options)]
        return typed_source(Source.of(engine, rows.select(columns)), spelt, options)


@contextmanager
def _as_utf8(files: list[Path], encoding: str) -> Iterator[list[Path]]:
    with tempfile.TemporaryDirectory() as folder:
        copies = [Path(folder, f"{place}.json") for place in range(len(files))]
        for path, copy in zip(files, copies, strict=True):
            with text_lines(path, encoding) as lines, copy.open("w", encoding="utf-8") as file:
                file.writelines(dropwhile(lambda line: not line.strip(), lines))
            if not copy.stat().st_size:
                raise SqlclassError(f"{path.name} is empty.")
        yield copies


def _with_tidy_names(source: Source) -> Source:
    names = column_names(list(source.columns))
    if names == list(source.columns):
        return source
    return Source.of(source.engine, source.select(list(map(ex.alias, source.all_columns(), names))))
