"""The options that name a command's data."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import sqlclass as sc
from sqlclass.cli.arguments import Parser, flag
from sqlclass.errors import SqlclassError, listing

_COLUMN_LISTS = {
    "features": "learn from these columns only",
    "exclude": "do not learn from these columns",
    "key": "the columns that identify a row",
    "categorical": "numeric columns whose values are categories",
}
_FILE_OPTIONS: dict[str, dict[str, Any]] = {
    "encoding": {"metavar": "NAME", "help": "such as cp1252 or utf-16 (default: utf-8)"},
    "delimiter": {"metavar": "CHARACTER", "help": "what stands between fields, or the word tab"},
    "skip": {"metavar": "N", "type": int, "help": "the number of lines above the header"},
    "footer": {"metavar": "N", "type": int, "help": "the number of last rows to leave out"},
    "ragged": {"metavar": "pad|skip", "help": "what to do with a row of another length"},
    "decimal": {"metavar": "MARK", "help": "the decimal mark: a point or a comma"},
    "date_order": {"metavar": "dmy|mdy|ymd", "help": "how to read a date such as 01/02/03"},
    "na_values": {
        "metavar": "TEXT",
        "action": "append",
        "help": "text that means a missing value; may be repeated",
    },
    "labels": {
        "metavar": "merge|exact",
        "help": "whether labels that differ only in letter case or spaces are the same",
    },
    "sheet": {"metavar": "NAME", "help": "the sheet of a workbook, by name or number"},
}


def add_source(parser: Parser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a data file, a glob, a folder or a DuckDB database"
    )
    group = parser.add_argument_group("data")
    rows = group.add_mutually_exclusive_group()
    rows.add_argument("--table", help="the table or view, if SOURCE is a database with several")
    rows.add_argument("--query", metavar="SELECT", help="a query, if SOURCE is a database")
    group.add_argument("--where", metavar="CONDITION", help="use only the rows that meet this")
    group.add_argument("--memory-limit", metavar="SIZE", help="spill to disk past this, as in 1GB")
    group.add_argument("--show-sql", action="store_true", help="print each statement as it runs")
    group = parser.add_argument_group("reading a file")
    for option, details in _FILE_OPTIONS.items():
        group.add_argument(flag(option), dest=f"file_{option}", **details)


def add_roles(parser: Parser, *, learning: bool = True) -> None:
    group = parser.add_argument_group("column roles")
    group.add_argument("--target", required=learning, metavar="COLUMN", help="what to predict")
    group.add_argument("--weight", metavar="COLUMN", help="how much each row counts")
    group.add_argument("--frequency", metavar="COLUMN", help="how many cases each row stands for")
    if not learning:
        return
    for role, meaning in _COLUMN_LISTS.items():
        group.add_argument(f"--{role}", action="append", metavar="A,B", help=meaning)
    group.add_argument(
        "--ordinal",
        action="append",
        metavar="COLUMN=LOW,HIGH",
        help="a column whose categories have an order; may be repeated",
    )


@contextmanager
def open_source(options: argparse.Namespace, *, writable: bool = False) -> Iterator[sc.Dataset]:
    from sqlclass.data.reading import names_files

    is_file = names_files(options.source)
    reading: dict[str, Any] = {
        option: given
        for option in _FILE_OPTIONS
        if (given := getattr(options, f"file_{option}", None)) is not None
    }
    if reading and not is_file:
        raise SqlclassError(
            f"{', '.join(map(flag, reading))} is for data files, but {options.source} is not one."
        )
    if is_file and (options.table or options.query or writable):
        raise SqlclassError(
            f"--table, --query, --into and --in-place need a database, but {options.source} "
            "is a data file."
        )
    path, limit = None if is_file else options.source, options.memory_limit
    with ExitStack() as stack:
        database = stack.enter_context(sc.connect(path, read_only=not writable, memory_limit=limit))
        if options.show_sql:
            stack.enter_context(database.trace(lambda sql: print(f"{sql};\n", file=sys.stderr)))
        if is_file:
            data = database.read(options.source, **reading)
        elif options.query:
            data = database.query(options.query)
        else:
            data = database.table(options.table or _only_table(database, options.source))
        data = data.with_roles(**_roles(options, data))
        yield data.where(options.where) if options.where else data


def check_output(options: argparse.Namespace) -> None:
    """Refuse, before any work is done, an output that cannot or must not be written."""
    from sqlclass.files import check_writable

    check_writable(options.output)
    output = Path(options.output)
    for given in (options.source, getattr(options, "model_file", None)):
        if given and output.exists() and Path(given).exists() and output.samefile(given):
            raise SqlclassError(f"The output {output} is also an input. Choose another name.")


def _only_table(database: sc.Database, path: str) -> str:
    tables = database.tables()
    if len(tables) != 1:
        found = f"holds {listing(tables)}" if tables else "holds no tables"
        raise SqlclassError(f"Say which table to use with --table. {path} {found}.")
    return tables[0]


def _roles(options: argparse.Namespace, data: sc.Dataset) -> dict[str, Any]:
    roles = {role: getattr(options, role, None) for role in ("target", "weight", "frequency")}
    for role in _COLUMN_LISTS:
        if given := getattr(options, role, None):
            roles[role] = [name for text in given for name in _column_names(text, data)]
    if given := getattr(options, "ordinal", None):
        parts = (text.partition("=") for text in given)
        roles["ordinal"] = {
            name: levels.split(",") if levels else None for name, _, levels in parts
        }
    return roles


def _column_names(text: str, data: sc.Dataset) -> list[str]:
    # A comma may be part of one column's name.
    return [text] if text in data.columns else [name.strip() for name in text.split(",")]
