"""A tree's leaves, splits and features as rows for tables."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from operator import mul

from sqlclass.data.features import Feature
from sqlclass.errors import SqlclassError
from sqlclass.trees.conditions import Branches, subject
from sqlclass.trees.fitted import FittedTree
from sqlclass.trees.outcome import Amounts, Outcome
from sqlclass.trees.tree import Node, Split
from sqlclass.trees.words import prediction_words
from sqlclass.wording import readable

Row = dict[str, object]


def rule_row(target: Feature, outcome: Outcome, condition: str, node: Node, whole: float) -> Row:
    sums = node.sums
    then = f"{readable(target.name)} = {prediction_words(target, outcome, sums)}"
    row: Row = {"rule": f"IF {condition} THEN {then}", "condition": condition}
    counts = {"rows": node.rows, "support": outcome.weight(sums) / whole}
    if isinstance(outcome, Amounts):
        return row | {"prediction": outcome.mean(sums), **counts, "sd": outcome.deviation(sums)}
    label = outcome.label(sums)
    prediction = target.type.python(target.values[label])
    return row | {
        "prediction": prediction,
        **counts,
        "confidence": outcome.probabilities(sums)[label],
    }


def improvements(model: FittedTree) -> list[float]:
    """Each feature's falls in impurity, times the weight that they apply to. As in rpart, a
    surrogate earns its adjusted agreement's share of the split that it mimics."""
    earned = [0.0] * len(model.features)
    for node in model.nodes:
        if split := node.split:
            improvement = _improvement(model, node, split)
            sharers = [at for at, _ in split.terms] or [split.feature]
            for at in sharers:
                earned[at] += improvement / len(sharers)
            for surrogate in split.surrogates:
                earned[surrogate.split.feature] += surrogate.adjusted * improvement
    return earned


def _improvement(model: FittedTree, node: Node, split: Split) -> float:
    outcome = model.outcome
    if isinstance(outcome, Amounts):
        return split.gain * node.sums[0] * outcome.scale**2
    return split.gain * sum(outcome.for_splits(node.sums))


def split_rows(model: FittedTree) -> Iterator[Row]:
    branches = Branches(model.nodes, model.features)
    for node_id, node in enumerate(model.nodes):
        if node.split is None:
            continue
        for role, split in [
            ("chosen", node.split),
            *(("competitor", c) for c in node.split.competitors),
        ]:
            row = _split_row(model, node_id, role, split, branches.words(split))
            row["improvement"] = _improvement(model, node, split)
            if test := split.test:
                row |= {
                    "statistic": test.statistic,
                    "df": test.df,
                    "df_within": test.df_within or None,
                }
                row |= {"p_value": math.exp(min(test.log_p, 0)), "log_p": min(test.log_p, 0)}
            yield row
        for one in node.split.surrogates:
            words = branches.words(one.split)[:: -1 if one.is_reversed else 1]
            row = _split_row(model, node_id, "surrogate", one.split, words)
            yield row | {"agreement": one.agreement, "adjusted_agreement": one.adjusted}


def _split_row(model: FittedTree, node_id: int, role: str, split: Split, words: list[str]) -> Row:
    feature = subject(split, model.features).name
    return {"node": node_id, "role": role, "feature": feature, "branches": " | ".join(words)}


def gain_rows(model: FittedTree, positive: object, profits: Sequence[float]) -> list[Row]:
    """The leaves from best to worst, with running totals."""
    outcome, target, root = model.outcome, model.target, model.nodes[0].sums
    named: Row = {}
    if isinstance(outcome, Amounts):
        if positive is not None:
            raise SqlclassError("A regression tree has no positive class.")
        measure = "mean"
        found = {
            at: (model.nodes[at].sums[0], outcome.mean(model.nodes[at].sums), 0.0)
            for at in model.leaves
        }
    else:
        rarest = min(reversed(range(len(root))), key=root.__getitem__)
        label = rarest if positive is None else target.required_place("class", positive)
        measure, named = "response", {"positive": target.type.python(target.values[label])}
        found = {}
        for at in model.leaves:
            shares = outcome.probabilities(model.nodes[at].sums)
            weight = sum(outcome.with_priors(model.nodes[at].sums))
            found[at] = weight, shares[label], sum(map(mul, shares, profits))
    whole = sum(weight for weight, _, _ in found.values())
    overall = sum(weight * value for weight, value, _ in found.values()) / whole or math.nan
    rows, weight_so_far, value_so_far, profit_so_far = [], 0.0, 0.0, 0.0
    for at in sorted(found, key=lambda at: (-found[at][2], -found[at][1])):
        weight, value, profit = found[at]
        weight_so_far += weight
        value_so_far += weight * value
        profit_so_far += weight * profit
        row = {
            "leaf": at,
            "condition": model.condition_at(at),
            **named,
            "rows": model.nodes[at].rows,
        }
        row |= {"share": weight / whole, measure: value, "lift": value / overall}
        row |= {
            "captured": weight * value / whole / overall,
            "cumulative_share": weight_so_far / whole,
        }
        row[f"cumulative_{measure}"] = value_so_far / weight_so_far
        row["cumulative_lift"] = value_so_far / weight_so_far / overall
        row["cumulative_captured"] = value_so_far / whole / overall
        if profits:
            row |= {
                "mean_profit": profit,
                "profit": weight * profit,
                "cumulative_profit": profit_so_far,
            }
        rows.append(row)
    return rows
