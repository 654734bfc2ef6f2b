"""What the commands' parsers share."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn, TypeAlias

if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction["Parser"]

Run = Callable[[argparse.Namespace], int | None]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"sqlclass: error: {message}. See '{self.prog} --help'.\n")


def add_command(commands: Commands, name: str, run: Run, example: str) -> Parser:
    """A command whose help is the docstring of the function that runs it."""
    parser = commands.add_parser(
        name, help=run.__doc__, description=run.__doc__, epilog=f"Example: sqlclass {example}"
    )
    parser.set_defaults(run=run)
    return parser


def flag(name: str) -> str:
    """The option for a name in the library."""
    return "--" + name.replace("_", "-")


def add_positive(parser: Parser) -> None:
    parser.add_argument("--positive", metavar="CLASS", help="the class sought (default: the rarer)")


def add_model_file(parser: Parser) -> None:
    parser.add_argument("model_file", metavar="MODEL", help="a model file from 'sqlclass fit'")


def add_outputs(parser: Parser) -> None:
    parser.add_argument("--probabilities", action="store_true", help="add one for each class")
    parser.add_argument("--leaf", action="store_true", help="add the id of the row's leaf")
