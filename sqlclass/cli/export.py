"""sqlclass sql and sqlclass verify"""

from __future__ import annotations

import argparse
import importlib
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlclass as sc
from sqlclass.cli.arguments import Parser, add_command, add_model_file, add_outputs
from sqlclass.errors import SqlclassError

if TYPE_CHECKING:
    from sqlclass.cli.arguments import Commands

_DRIVERS = {"duckdb": "duckdb", "sqlite": "sqlite3", "postgres": "psycopg", "mysql": "pymysql"}
_IN_PROCESS = ("duckdb", "sqlite3")
_OF_STATEMENTS = (
    "table",
    "form",
    "view",
    "probabilities",
    "leaf",
    "explain",
    "name",
    "keep",
    "reference",
)
_OF_CONDITIONS = ("leaves", "best", "top", "positive")


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "sql", sql, "sql model.json --dialect postgres --table prospects"
    )
    _add_common(parser)
    parser.add_argument("--table", help="write a whole SELECT from this table")
    parser.add_argument("--form", help="expression, select, view, update or dbt")
    parser.add_argument("--view", metavar="NAME", help="write CREATE VIEW NAME")
    add_outputs(parser)
    parser.add_argument("--explain", action="store_true", help="add the reason for the prediction")
    parser.add_argument("--name", help="the name of the prediction's column")
    parser.add_argument(
        "--keep", action="append", metavar="COLUMN", help="select only this column; may be repeated"
    )
    parser.add_argument("--reference", metavar="TABLE", help="the table that holds a KNN's rows")
    parser.add_argument(
        "--rename",
        action="append",
        type=_pair,
        default=[],
        metavar="OLD=NEW",
        help="a feature's name in that database; may be repeated",
    )
    parser.add_argument("--case", help="fold the other names to upper or lower")
    group = parser.add_argument_group("a WHERE condition instead")
    group.add_argument("--leaves", type=int, nargs="+", metavar="ID", help="for these leaves")
    group.add_argument("--best", type=int, metavar="N", help="for the best N leaves")
    group.add_argument("--top", type=float, metavar="SHARE", help="for this share of the cases")
    group.add_argument("--positive", metavar="CLASS", help="the class that makes a leaf good")

    parser = add_command(
        commands, "verify", verify, "verify model.json --dialect postgres --connect dbname=shop"
    )
    _add_common(parser)
    parser.add_argument("--connect", metavar="TEXT", help="a connection string or database file")
    parser.add_argument(
        "--option",
        action="append",
        type=_pair,
        default=[],
        metavar="NAME=VALUE",
        help="an argument of the driver's connect(), such as port=3306; may be repeated",
    )
    parser.add_argument("--driver", metavar="MODULE", help="a DB-API module, such as pyodbc")
    parser.add_argument("--max-rows", type=int, metavar="N", help="try at most this many rows")
    parser.add_argument(
        "--print-query",
        action="store_true",
        help="connect to nothing; print the check as one query",
    )


def _add_common(parser: Parser) -> None:
    add_model_file(parser)
    parser.add_argument(
        "--dialect",
        default="duckdb",
        help="duckdb (the default), postgres, mysql, sqlite, spark, databricks, clickhouse, "
        "bigquery, snowflake, redshift, trino, tsql or oracle",
    )
    parser.add_argument(
        "--max-bytes", type=int, metavar="N", help="the longest statement that your server takes"
    )


def sql(options: argparse.Namespace) -> None:
    """Print a saved model as SQL."""
    model = sc.load(options.model_file)
    statement, condition = (_given(options, names) for names in (_OF_STATEMENTS, _OF_CONDITIONS))
    if statement and condition:
        raise SqlclassError(
            f"--{next(iter(condition))} is for a WHERE condition, which takes no "
            f"--{next(iter(statement))}."
        )
    write = model.where_sql if condition else model.to_sql
    common = {"rename": dict(options.rename), **_given(options, ("case", "max_bytes"))}
    print(write(options.dialect, **statement, **condition, **common))


def verify(options: argparse.Namespace) -> int:
    """Check that a database scores generated rows as the model does. It changes nothing there."""
    model = sc.load(options.model_file)
    limits = _given(options, ("max_rows", "max_bytes"))
    if options.print_query:
        print(model.verify_sql(options.dialect, **limits))
        return 0
    with closing(_connect(options)) as connection:
        report = model.verify(connection, options.dialect, **limits)
    print(report)
    return 0 if report.ok else 1


def _connect(options: argparse.Namespace) -> Any:
    from sqlclass.export.dialects import dialect_named

    driver = options.driver or _DRIVERS.get(dialect_named(options.dialect).name)
    if driver in _IN_PROCESS:
        # The check reads no table, and the library in this process is the whole database engine.
        if options.connect and not Path(options.connect).is_file():
            raise SqlclassError(f"There is no database file {options.connect}.")
        arguments = [":memory:"]
    elif driver and (options.connect or options.option):
        arguments = [options.connect] if options.connect else []
    else:
        raise SqlclassError(
            f"Say how to reach the database with {'' if driver else '--driver and '}--connect or "
            "--option, or pass --print-query and run the query there yourself."
        )
    named = {
        name: int(value) if name == "port" and value.isdecimal() else value
        for name, value in options.option
    }
    try:
        return importlib.import_module(driver).connect(*arguments, **named)
    except ImportError:
        raise SqlclassError(
            f"The driver {driver} is not installed. Install it, or name another with --driver."
        ) from None
    except Exception as error:  # Each driver has its own classes of error.
        raise SqlclassError(f"{driver} could not connect: {error}") from error


def _given(options: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    values = {name: getattr(options, name) for name in names}
    return {
        name: value for name, value in values.items() if value is not None and value is not False
    }


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} has no = between a name and a value")
    return name, value
