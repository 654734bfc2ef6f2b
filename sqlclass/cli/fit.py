"""sqlclass fit"""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from sqlclass.catalog import LEARNERS
from sqlclass.cli.arguments import add_command
from sqlclass.cli.learner import add_settings, build_learner
from sqlclass.cli.source import add_roles, add_source, check_output, open_source

if TYPE_CHECKING:
    from sqlclass.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    example = "fit shop.duckdb --table customers --target churn -o model.json"
    parser = add_command(commands, "fit", fit, example)
    add_source(parser)
    add_roles(parser)
    parser.add_argument(
        "--model", default="cart", type=str.lower, help=f"{', '.join(LEARNERS)} (default: cart)"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="save the model here, as JSON")
    add_settings(parser)


def fit(options: argparse.Namespace) -> None:
    """Learn a model, print it, and save it."""
    learner = build_learner(options.model, options)
    if options.output:
        check_output(options)
    with open_source(options) as data:
        model = learner.fit(data)
    if options.output:
        model.save(options.output)
        print(f"Saved the model to {options.output}.", file=sys.stderr)
    print(model)
