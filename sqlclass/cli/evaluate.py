"""sqlclass evaluate and sqlclass compare"""

from __future__ import annotations

import argparse
import json
import shlex
from typing import TYPE_CHECKING, Any

import sqlclass as sc
from sqlclass.catalog import LEARNERS
from sqlclass.cli.arguments import Parser, add_command, add_model_file, add_positive, flag
from sqlclass.cli.learner import add_settings, build_learner
from sqlclass.cli.source import add_roles, add_source, open_source
from sqlclass.errors import SqlclassError

if TYPE_CHECKING:
    from sqlclass.cli.arguments import Commands

_TABLES = {
    "lift": "Lift and gains",
    "by_leaf": "Leaves",
    "cutoffs": "Cut-offs",
    "roc": "ROC curve",
    "precision_recall": "Precision and recall",
    "calibration": "Calibration",
}
_DEFAULT_MODELS = {"classification": "cart,naive_bayes,logistic", "regression": "cart,linear"}


def add_commands(commands: Commands) -> None:
    example = "evaluate model.json shop.duckdb --table customers --lift"
    parser = add_command(commands, "evaluate", evaluate, example)
    add_model_file(parser)
    _add_shared(parser, learning=False)
    group = parser.add_argument_group("further tables")
    for table, title in _TABLES.items():
        group.add_argument(flag(table), action="store_true", help=f"add the table '{title}'")
    group.add_argument(
        "--bins", type=int, default=10, help="for lift and calibration (default: 10)"
    )

    example = "compare churn.csv --target churn --model cart --model 'id3 --max-depth 3'"
    parser = add_command(commands, "compare", compare, example)
    _add_shared(parser, learning=True)
    parser.add_argument(
        "--model",
        "--models",
        action="append",
        metavar="'NAME [SETTINGS]'",
        help=f"one of {', '.join(LEARNERS)}, perhaps with settings as for fit; or several names "
        f"with commas; may be repeated (default: {', or '.join(_DEFAULT_MODELS.values())})",
    )
    parser.add_argument(
        "--task", choices=_DEFAULT_MODELS, default="classification", help="for all the models"
    )
    parser.add_argument("--measure", help="what the best is best at (default: accuracy, or rmse)")
    group = parser.add_argument_group("folds")
    group.add_argument(
        "--folds", type=_folds, default=10, help="a number or a column (default: 10)"
    )
    group.add_argument("--repeats", type=int, default=1, help="deal the folds so many times")
    group.add_argument("--group", metavar="COLUMN", help="keep rows with one value in one fold")
    group.add_argument("--seed", type=int, default=0, help="for dealing the folds")


def evaluate(options: argparse.Namespace) -> None:
    """Measure a saved model on rows whose target is known."""
    from sqlclass.evaluate.display import Table, records

    model = sc.load(options.model_file)
    with open_source(options) as data:
        report = model.evaluate(data, positive=options.positive)
        tables = {}
        for name in (name for name in _TABLES if getattr(options, name)):
            if not hasattr(report, name):
                raise SqlclassError(f"A regression model has no table '{_TABLES[name]}'.")
            has_bins = name in ("lift", "calibration") and model.target.is_category
            arguments = [options.bins] if has_bins else []
            tables[name] = getattr(report, name)(*arguments)
        if options.json:
            _print_json(report.to_dict() | {name: records(one) for name, one in tables.items()})
        else:
            texts = (Table.of(_TABLES[name], one).text() for name, one in tables.items())
            print(report, *texts, sep="\n\n")


def compare(options: argparse.Namespace) -> None:
    """Cross-validate several learners on the same folds."""
    from sqlclass.evaluate.display import Table, records

    texts = options.model or [_DEFAULT_MODELS[options.task]]
    learners = [one for text in texts for one in _learners(text, options.task)]
    dealing = {name: getattr(options, name) for name in ("seed", "repeats", "group")}
    with open_source(options) as data:
        table = sc.compare(
            learners,
            data,
            options.folds,
            measure=options.measure,
            positive=options.positive,
            **dealing,
        )
    if options.json:
        _print_json(records(table))
    else:
        print(Table.of("", table).text())


def _add_shared(parser: Parser, *, learning: bool) -> None:
    add_source(parser)
    add_roles(parser, learning=learning)
    add_positive(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def _folds(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _learners(text: str, task: str) -> list[sc.Learner[sc.Model]]:
    parser = Parser(prog="sqlclass fit", add_help=False)
    parser.add_argument("names", metavar="NAME")
    add_settings(parser)
    if task == "regression":
        parser.set_defaults(task=task)
    try:
        options = parser.parse_args(shlex.split(text))
    except ValueError as error:
        raise SqlclassError(f"Cannot read --model {text!r}: {error}.") from error
    return [build_learner(name, options) for name in options.names.lower().split(",")]


def _print_json(content: Any) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))
