"""sqlclass report and sqlclass draw"""

from __future__ import annotations

import argparse
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING

import sqlclass as sc
from sqlclass.cli.arguments import add_command, add_model_file, add_positive
from sqlclass.cli.source import add_roles, add_source, check_output, open_source

if TYPE_CHECKING:
    from sqlclass.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "report", report, "report model.json test.csv -o report.html")
    add_model_file(parser)
    add_source(parser)
    add_roles(parser, learning=False)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the HTML file")
    add_positive(parser)
    parser.add_argument("--title", help="the page's heading")
    parser.add_argument("--dialect", default="duckdb", help="of the SQL shown (default: duckdb)")
    parser.add_argument(
        "--train",
        metavar="FILE|TABLE",
        help="the training rows, to chart beside these: a table if SOURCE is a database",
    )

    parser = add_command(commands, "draw", draw, "draw model.json -o tree.svg")
    add_model_file(parser)
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="ending in .svg, .png, .pdf or .dot"
    )
    parser.add_argument("--layout", default="auto", help="down, across or outline (default: auto)")
    parser.add_argument("--max-depth", type=int, metavar="N", help="draw only so many levels")


def report(options: argparse.Namespace) -> None:
    """Write one HTML file with a model, its measures, charts and SQL."""
    from sqlclass.data.reading import names_files

    check_output(options)
    model = sc.load(options.model_file)
    with ExitStack() as stack:
        data, train = stack.enter_context(open_source(options)), None
        if options.train:
            place = {"source" if names_files(options.source) else "table": options.train}
            training = argparse.Namespace(**vars(options) | {"query": None, "where": None} | place)
            check_output(training)
            train = stack.enter_context(open_source(training))
        settings = {name: getattr(options, name) for name in ("positive", "title", "dialect")}
        model.report(data, train=train, **settings).save(options.output)
    print(f"Wrote {options.output}", file=sys.stderr)


def draw(options: argparse.Namespace) -> None:
    """Draw a saved tree as SVG, PNG, PDF or DOT."""
    model = sc.load(options.model_file)
    model.plot_tree(layout=options.layout, max_depth=options.max_depth).save(options.output)
    print(f"Wrote {options.output}", file=sys.stderr)
