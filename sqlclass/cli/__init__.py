"""The command line. It calls the library and adds no logic.

Nothing heavy is imported until a command runs, so that `--help` is instant.
"""

import argparse
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence

import sqlclass
from sqlclass.cli import demo, evaluate, export, fit, predict, rank, report, show
from sqlclass.cli.arguments import Parser
from sqlclass.cli.wording import in_option_terms
from sqlclass.errors import SqlclassError

_COMMAND_MODULES = (fit, show, predict, export, evaluate, report, rank, demo)


def build_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="sqlclass",
        description="Learn classifiers inside the database and get them back as SQL.",
        epilog="Try it: sqlclass demo",
    )
    parser.add_argument("--version", action="version", version=f"sqlclass {sqlclass.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMAND_MODULES:
        module.add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parsed = build_parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # The locale's may lack a label's letters.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", sqlclass.SqlclassWarning)
            warnings.showwarning = lambda message, *_, **__: _say("warning", str(message))
            status: int | None = parsed.run(parsed)
            sys.stdout.flush()
    except SqlclassError as error:
        _say("error", str(error))
        return 1
    except KeyboardInterrupt:
        _say("error", "Interrupted.")
        return 128 + signal.SIGINT
    except BrokenPipeError:
        _discard_output()  # The reader, such as `head`, has seen enough.
        return 0
    except OSError as error:
        _say("error", f"{error.strerror}.")
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        return 1
    return status or 0


def _discard_output() -> None:
    """Python would try to write it again at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _say(kind: str, message: str) -> None:
    print(f"sqlclass: {kind}: {in_option_terms(message)}", file=sys.stderr)
