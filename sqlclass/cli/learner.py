"""The options that choose a learner and its settings."""

from __future__ import annotations

import argparse
import json

import sqlclass as sc
from sqlclass.catalog import learner_class
from sqlclass.cli.arguments import Parser, flag
from sqlclass.cli.prepare import add_steps, with_steps
from sqlclass.errors import SqlclassError

_SETTINGS = {
    "task": "classification or regression",
    "criterion": "gini, entropy, error, gain_ratio, relative_gain, chi_square or twoing",
    "missing": "category, side, common, fractional or surrogate",
    "max_depth": "the most splits on the way to a leaf",
    "min_split": "the fewest rows in a node that is split",
    "min_leaf": "the fewest rows in a leaf",
    "min_gain": "the least score for which to split",
    "max_bins": "auto, none for exact cuts, or a number",
    "seed": "for the folds on which pruning is judged",
}
_PRUNERS = {
    "cost-complexity": "CostComplexity",
    "pessimistic": "Pessimistic",
    "leaf-penalty": "LeafPenalty",
    "chi-square": "ChiSquare",
    "mdl": "MDL",
}
_PRUNING_SETTINGS = ("cp", "one_se")


def add_settings(parser: Parser) -> None:
    group = parser.add_argument_group("settings")
    unset = argparse.SUPPRESS
    for setting, meaning in _SETTINGS.items():
        group.add_argument(flag(setting), type=_value, default=unset, metavar="VALUE", help=meaning)
    group.add_argument("--prune", choices=["none", *_PRUNERS], help="how to prune a tree")
    group.add_argument("--cp", type=float, default=unset, help="prune at this complexity")
    group.add_argument(
        "--one-se",
        action="store_true",
        default=unset,
        help="take the smallest tree within one standard error of the best",
    )
    group.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any other setting, or prune.NAME for the pruner's, as JSON or text; may be repeated",
    )
    add_steps(parser)


def build_learner(name: str, options: argparse.Namespace) -> sc.Learner[sc.Model]:
    given = vars(options)
    settings = {setting: given[setting] for setting in _SETTINGS if setting in given}
    pruning = {f"prune.{one}": given[one] for one in _PRUNING_SETTINGS if one in given}
    if pruner := options.prune or (pruning and "cost-complexity"):
        settings |= {"prune": None if pruner == "none" else getattr(sc, _PRUNERS[pruner])()}
    for assignment in options.set:
        setting, equals, text = assignment.partition("=")
        if not equals:
            raise SqlclassError(f"--set takes NAME=VALUE, not {assignment!r}.")
        settings[setting.replace("-", "_")] = _value(text)
    learner = learner_class(name.replace("-", "_"))()
    if any(one.startswith("prune.") for one in settings) and not getattr(learner, "prune", None):
        settings.setdefault("prune", sc.CostComplexity())
    return with_steps(learner.with_settings(settings | pruning), options)


def _value(text: str) -> object:
    try:
        return None if text.lower() == "none" else json.loads(text)
    except ValueError:
        return text
