"""A tree as text."""

from __future__ import annotations

import math

from sqlclass.data.features import Feature
from sqlclass.trees.conditions import Branches
from sqlclass.trees.fitted import FittedTree
from sqlclass.trees.outcome import Amounts, Outcome, Sums
from sqlclass.trees.tree import Test, depths
from sqlclass.wording import readable

_MOST_CLASSES_SHOWN = 6


def tree_text(model: FittedTree) -> str:
    leaves = len(model.leaves)
    lines = [
        f"{model.learner} for {readable(model.target.name)}: {model.rows:,} rows, "
        f"{leaves:,} {'leaf' if leaves == 1 else 'leaves'}, depth {model.depth}"
    ]
    if model.rows_without_target:
        lines.append(f"{model.rows_without_target:,} rows without a target were left out.")
    branches, headings = Branches(model.nodes, model.features), {0: "all rows"}
    for node_id, (node, depth) in enumerate(zip(model.nodes, depths(model.nodes), strict=True)):
        note = f"leaf {node_id}"
        if node.split:
            headings |= dict(zip(node.children, branches.words(node.split), strict=True))
            note = f"node {node_id}" + (
                f", {test_words(node.split.test)}" if node.split.test else ""
            )
        summary = summary_words(model.target, model.outcome, node.sums)
        lines.append(f"{'|   ' * depth}{headings[node_id]}: {summary}  [{note}]")
    return "\n".join(lines)


def prediction_words(target: Feature, outcome: Outcome, sums: Sums) -> str:
    if isinstance(outcome, Amounts):
        # Enough digits to tell apart what differs by a thousandth of the target's spread.
        decimals = max(0, 3 - math.floor(math.log10(outcome.scale)))
        return f"{outcome.mean(sums):.{decimals}f}".rstrip("0" * bool(decimals)).rstrip(".")
    return _label_words(target, outcome.label(sums))


def summary_words(target: Feature, outcome: Outcome, sums: Sums) -> str:
    if isinstance(outcome, Amounts):
        counts = f"n: {_amount(sums[0])}, sd: {_amount(outcome.deviation(sums))}"
    elif len(sums) > _MOST_CLASSES_SHOWN:
        counts = f"{_amount(sums[outcome.label(sums)])} of {_amount(sum(sums))}"
    else:
        counts = ", ".join(f"{_label_words(target, k)}: {_amount(n)}" for k, n in enumerate(sums))
    return f"{prediction_words(target, outcome, sums)} ({counts})"


def test_words(test: Test) -> str:
    name, df = (
        ("F", f"{test.df:.0f} and {test.df_within:.0f}")
        if test.df_within
        else ("chi-square", f"{test.df:.0f}")
    )
    return f"{name} {_amount(test.statistic)}, df {df}, p {_p_value(test.log_p)}"


def _p_value(log_p: float) -> str:
    """From the logarithm, as the value itself may be too small for a double."""
    if log_p > -700:
        return f"{math.exp(min(log_p, 0)):.3g}"
    exponent, rest = divmod(log_p / math.log(10), 1)
    return f"{min(10**rest, 9.9):.1f}e{exponent:.0f}"


def _label_words(target: Feature, label: int) -> str:
    return readable(target.type.show(target.values[label]))


def _amount(weight: float) -> str:
    return f"{weight:.0f}" if 1000 <= weight < 1e15 else f"{weight:.4g}"
