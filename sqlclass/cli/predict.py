"""sqlclass predict"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import sqlclass as sc
from sqlclass.cli.arguments import add_command, add_model_file, add_outputs
from sqlclass.cli.source import add_source, check_output, open_source

if TYPE_CHECKING:
    from sqlclass.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    example = "predict model.json shop.duckdb --table prospects --in-place"
    parser = add_command(commands, "predict", predict, example)
    add_model_file(parser)
    add_source(parser)
    add_outputs(parser)
    parser.add_argument("--explain", action="store_true", help="add the reasons for each row")
    parser.add_argument("--name", default="prediction", help="the name of the prediction's column")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("-o", "--output", metavar="FILE", help="write a CSV, Parquet or JSON file")
    where.add_argument("--into", metavar="TABLE", help="create a table in the database")
    where.add_argument("--in-place", action="store_true", help="add columns to the table itself")
    parser.add_argument(
        "--replace", action="store_true", help="overwrite that file, table or column"
    )
    parser.add_argument(
        "--no-escape-formulas",
        dest="escape_formulas",
        action="store_false",
        help="in CSV, put no apostrophe before text that a spreadsheet would run",
    )


def predict(options: argparse.Namespace) -> None:
    """Score rows. They go to standard output as CSV, unless an option says where."""
    from sqlclass.scoring.unseen import report_unseen

    model = sc.load(options.model_file)
    if options.output:
        check_output(options)
    with open_source(options, writable=bool(options.into or options.in_place)) as data:
        scored = model.predict(
            data,
            probabilities=options.probabilities,
            leaf=options.leaf,
            explain=options.explain,
            name=options.name,
        )
        if options.in_place:
            columns = scored.add_to_table(replace=options.replace)
            print(f"Stored {', '.join(columns)} in the table.", file=sys.stderr)
        elif options.into:
            scored.create_table(options.into, replace=options.replace)
        elif options.output:
            scored.write(
                options.output, replace=options.replace, escape_formulas=options.escape_formulas
            )
        else:
            _print_csv(scored, options.escape_formulas)
        if not data.source.is_file:  # Scoring a file reports them unasked.
            report_unseen(model, data.source)


def _print_csv(scored: sc.Predictions, escape_formulas: bool) -> None:
    # By way of a file, so that rows never pile up in memory and an error prints none of them.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scored.csv")
        scored.write(path, escape_formulas=escape_formulas)
        with path.open("rb") as rows:
            shutil.copyfileobj(rows, sys.stdout.buffer)
