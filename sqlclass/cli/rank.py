"""sqlclass rank"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

import sqlclass as sc
from sqlclass.cli.arguments import add_command
from sqlclass.cli.source import add_roles, add_source, open_source

if TYPE_CHECKING:
    from sqlclass.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "rank", rank, "rank churn.csv --target churn")
    add_source(parser)
    add_roles(parser)
    parser.add_argument(
        "--bins", type=int, default=10, help="for a number's chi-square (default: 10)"
    )
    parser.add_argument("--positive", metavar="CLASS", help="the class for information value")


def rank(options: argparse.Namespace) -> None:
    """Rank the columns by what they say about the target, and flag doubtful ones."""
    with open_source(options) as data:
        table = sc.rank(data, bins=options.bins, positive=options.positive)
    print(
        table.astype({"df": float}).to_string(index=False, na_rep="", float_format="{:.4g}".format)
    )
