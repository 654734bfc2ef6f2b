"""Connecting to a database and naming the rows to work on."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pkgutil import resolve_name
from typing import Self, Unpack

import duckdb

from sqlclass.data.connected import Connected
from sqlclass.data.dataset import Dataset, users_sql
from sqlclass.data.options import FileArguments, FileOptions
from sqlclass.data.reading import file_format, read_source
from sqlclass.data.roles import RoleArguments, Roles
from sqlclass.data.source import Source
from sqlclass.engines.base import Engine
from sqlclass.engines.duck import DuckDBEngine
from sqlclass.engines.duck_opening import open_file, open_memory
from sqlclass.errors import SqlclassError, not_found


class ReadArguments(RoleArguments, FileArguments, total=False):
    pass


def connect(
    database: object = None,
    *,
    read_only: bool = False,
    create: bool = False,
    memory_limit: str | None = None,
) -> Database:
    """Open a DuckDB file, use an open connection, or with no argument work in memory.

    A path that does not exist is an error unless `create` is true. Past `memory_limit`, a size
    such as "1GB", DuckDB spills to disk.
    """
    if database is None or (isinstance(database, str) and database == ":memory:"):
        return Database(DuckDBEngine(open_memory(memory_limit), owned=True))
    if isinstance(database, str | os.PathLike):
        opened = open_file(database, read_only=read_only, create=create, memory_limit=memory_limit)
        return Database(DuckDBEngine(opened, owned=True))
    if memory_limit is not None:
        raise SqlclassError(
            "memory_limit is for a database that connect opens. On your own connection, set it "
            "yourself."
        )
    if isinstance(database, duckdb.DuckDBPyConnection):
        return Database(DuckDBEngine(database, owned=False))
    if type(database).__name__ == "SparkSession":
        return Database(resolve_name("sqlclass.engines.spark:SparkEngine")(database))
    raise SqlclassError(
        "connect takes a path, an open DuckDB connection or a SparkSession, "
        f"not {type(database).__name__}."
    )


class Database(Connected):
    """A connection. `connect` makes one."""

    instead_of_pickling = "Pass on its path, and connect there with read_only=True."

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def table(self, name: str, **roles: Unpack[RoleArguments]) -> Dataset:
        """A table or view: `customers`, `sales.customers` or `shop.sales."2025.Q1"`."""
        try:
            table, is_stored = self.engine.find_table(name)
        except SqlclassError as error:
            if isinstance(name, str) and file_format(name):
                raise SqlclassError(f"{error} For a file, use read().") from error
            raise
        source = replace(Source.of(self.engine, table), stored_table=table if is_stored else None)
        return Dataset(source, Roles()).with_roles(**roles)

    def tables(self) -> list[str]:
        """The names of the tables and views."""
        return self.engine.table_names()

    def query(self, sql: str, **roles: Unpack[RoleArguments]) -> Dataset:
        """The rows of any SELECT."""
        source = Source.of(self.engine, users_sql("query", sql))
        return Dataset(source, Roles()).with_roles(**roles)

    def read(self, data: object, **arguments: Unpack[ReadArguments]) -> Dataset:
        """A CSV, TSV, Parquet, JSON or Excel file, a glob or folder of such, or a DataFrame.

        Besides the column roles, it takes options for what a file leaves open: `encoding`,
        `delimiter`, `skip`, `footer`, `ragged`, `decimal`, `date_order`, `na_values`, `labels`
        and `sheet`.
        """
        if isinstance(data, Dataset):
            raise SqlclassError("This data has been read already. For other roles, use with_roles.")
        for name in arguments:
            if name not in ReadArguments.__annotations__:
                raise not_found("role or option", name, ReadArguments.__annotations__)
        options, roles = FileOptions.split_from(arguments)
        source = read_source(self.engine, data, options)
        dataset = Dataset(source, Roles()).with_roles(**roles)
        declared = [name for name in source.categories if name not in dataset.roles.ordinal]
        return dataset.with_roles(categorical=[*dataset.roles.categorical, *declared])

    @contextmanager
    def trace(self, listener: Callable[[str], object] | None = None) -> Iterator[list[str]]:
        """Collect each statement that runs in the block; `listener` sees it before it runs."""
        statements: list[str] = []

        def record(sql: str) -> None:
            statements.append(sql)
            if listener is not None:
                listener(sql)

        self.engine.listeners.append(record)
        try:
            yield statements
        finally:
            self.engine.listeners.remove(record)

    def close(self) -> None:
        """Drop all working tables, and close the connection if `connect` opened it."""
        self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
