"""The option that puts preparation steps before a learner."""

from __future__ import annotations

import argparse
import inspect
import json
from typing import TYPE_CHECKING, Any

import sqlclass as sc
from sqlclass.cli.arguments import Parser
from sqlclass.errors import SqlclassError, not_found

if TYPE_CHECKING:
    from sqlclass.prepare.step import Step

_STEPS = {
    "missing_codes": "MissingCodes",
    "fill": "Fill",
    "clip": "Clip",
    "scale": "Scale",
    "discretise": "Discretise",
    "merge_rare": "MergeRare",
    "merge_similar": "MergeSimilar",
    "map_values": "MapValues",
    "derive": "Derive",
    "weight_of_evidence": "WeightOfEvidence",
}


def add_steps(parser: Parser) -> None:
    parser.add_argument(
        "--prepare",
        action="append",
        default=[],
        metavar="STEP[=SETTINGS]",
        help=f"a step before the learner: {', '.join(_STEPS)}; with its first setting (fill=mean) "
        "or a JSON object of settings; may be repeated",
    )


def with_steps(learner: sc.Learner[sc.Model], options: argparse.Namespace) -> sc.Learner[sc.Model]:
    return sc.Pipeline(*map(_step, options.prepare), learner) if options.prepare else learner


def _step(text: str) -> Step:
    name, _, given = text.partition("=")
    name = name.replace("-", "_")
    if name not in _STEPS:
        raise not_found("preparation step", name, _STEPS)
    step_class: type[Step] = getattr(sc, _STEPS[name])
    values, settings = _arguments(given)
    step_class.__new__(step_class, **settings)  # This names a misspelt setting.
    try:
        inspect.signature(vars(step_class)["__init__"]).bind(None, *values, **settings)
    except TypeError as error:
        raise SqlclassError(f"--prepare {name}: {error}. Give settings as a JSON object.") from None
    return step_class(*values, **settings)


def _arguments(given: str) -> tuple[list[Any], dict[str, Any]]:
    try:
        value = json.loads(given)
    except ValueError as error:
        if given.startswith(("{", "[")):
            raise SqlclassError(f"--prepare cannot read {given} as JSON: {error}.") from None
        return [given] if given else [], {}
    return ([], value) if isinstance(value, dict) else ([value], {})
