"""sqlclass show"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

import sqlclass as sc
from sqlclass.cli.arguments import add_command, add_model_file, flag
from sqlclass.errors import SqlclassError

if TYPE_CHECKING:
    from sqlclass.cli.arguments import Commands

_TABLES = {
    "rules": "list the IF-THEN rules",
    "importance": "list each feature's importance",
    "cp_table": "list the trees that pruning chose from",
}


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "show", show, "show model.json --rules")
    add_model_file(parser)
    group = parser.add_mutually_exclusive_group()
    for table, meaning in _TABLES.items():
        group.add_argument(
            flag(table), dest="view", action="store_const", const=table, help=meaning
        )


def show(options: argparse.Namespace) -> None:
    """Print a saved model."""
    model = sc.load(options.model_file)
    if options.view is None:
        print(model)
        return
    if not hasattr(model, options.view):
        raise SqlclassError(f"A {model.learner} model has no {options.view.replace('_', ' ')}.")
    table = getattr(model, options.view)()
    if options.view != "rules":
        print(table.to_string(index=False))
        return
    for rule in table.itertuples():
        trust = (
            f"confidence {rule.confidence:.1%}" if "confidence" in table else f"sd {rule.sd:.4g}"
        )
        print(f"{rule.rule}  (support {rule.support:.1%}, {trust})")
