"""A tree's outputs as SQL."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.scoring.scorer import Scoring, Wanted, step
from sqlclass.scoring.shortcuts import Shortcuts
from sqlclass.scoring.softmax import savings, softmax
from sqlclass.trees.blend import blend
from sqlclass.trees.case import CaseWriter
from sqlclass.trees.outcome import Amounts, Outcome
from sqlclass.trees.tree import Nodes

_NODES_WORTH_SORTING_FOR = 2_000
_NODES_IN_A_BOUGH = 200


def score_tree(writer: CaseWriter, target: Feature, outcome: Outcome, wanted: Wanted) -> Scoring:
    """The prediction, and any probabilities and leaf."""
    nodes, shortcuts = writer.nodes, wanted.shortcuts
    blends = any(node.split and node.split.shares for node in nodes)
    if shortcuts and not blends and (wanted.probabilities or wanted.leaf):
        scoring = _by_leaf(writer, target, outcome, wanted, shortcuts)
    else:
        scoring = _by_cases(writer, target, outcome, wanted, blends)
        if wanted.leaf:
            scoring = replace(scoring, extras=(("leaf", writer.write(int, ex.number)),))
    if shortcuts and shortcuts.may_sort and len(nodes) > _NODES_WORTH_SORTING_FOR:
        # An engine works on a batch of rows at once, and pays for each node that the batch meets.
        bough = {"tree_bough": writer.write(_boughs(nodes).__getitem__, ex.number)}
        scoring = replace(scoring, steps=(bough, *scoring.steps), sorted_by="tree_bough")
    return scoring


def _by_cases(
    writer: CaseWriter, target: Feature, outcome: Outcome, wanted: Wanted, blends: bool
) -> Scoring:
    """A CASE for each output."""
    nodes = writer.nodes

    def number(value_at: Callable[[int], float]) -> ex.Expr:
        plain = writer.write(value_at, ex.number, defers=blends)
        # Only rows that meet a missing value pay for working through the whole tree.
        return ex.coalesce([ex.double(plain), blend(writer, value_at)]) if blends else plain

    if isinstance(outcome, Amounts):
        return Scoring(number([outcome.mean(node.sums) for node in nodes].__getitem__))
    labels = [target.values[outcome.label(node.sums)] for node in nodes]
    prediction = writer.write(labels.__getitem__, target.type.literal, defers=blends)
    if not wanted.probabilities and not blends:
        return Scoring(prediction)
    by_class = list(zip(*(outcome.probabilities(node.sums) for node in nodes), strict=True))
    if not blends:
        return Scoring(prediction, tuple(number(shares.__getitem__) for shares in by_class))
    names = [f"share_{label}" for label in range(len(by_class))]
    shares = [step(name) for name in names]
    share_of = number if wanted.probabilities else partial(blend, writer)
    values = {name: share_of(of.__getitem__) for name, of in zip(names, by_class, strict=True)}
    merits = savings(outcome.stakes.costs, shares) if outcome.stakes.costs else shares
    blended = softmax(target, merits, outcome.totals, Wanted(), steps=[values])
    if not wanted.probabilities:
        return Scoring(ex.coalesce([prediction, blended.inlined(blended.prediction)]))
    prediction = ex.coalesce([prediction, blended.prediction])
    return replace(blended, prediction=prediction, probabilities=tuple(shares))


def _by_leaf(
    writer: CaseWriter, target: Feature, outcome: Outcome, wanted: Wanted, shortcuts: Shortcuts
) -> Scoring:
    """One CASE finds the leaf, and all outputs are looked up by that."""
    leaf, sums = step("tree_leaf"), [node.sums for node in writer.nodes]
    steps = [{"tree_leaf": writer.write(int, ex.number)}]
    extras = (("leaf", leaf),) if wanted.leaf else ()
    if isinstance(outcome, Amounts):
        return Scoring(shortcuts.pick([*map(outcome.mean, sums)], leaf), (), extras, tuple(steps))
    steps.append({"tree_label": shortcuts.pick([*map(outcome.label, sums)], leaf)})
    labels = [(ex.number(at), target.type.literal(one)) for at, one in enumerate(target.values)]
    by_class = zip(*map(outcome.probabilities, sums), strict=True) if wanted.probabilities else ()
    probabilities = tuple(shortcuts.pick(shares, leaf) for shares in by_class)
    return Scoring(ex.case(labels, of=step("tree_label")), probabilities, extras, tuple(steps))


def _boughs(nodes: Nodes) -> list[int]:
    """For each node, the top of the largest small subtree that holds it."""
    sizes, tops = [1] * len(nodes), list(range(len(nodes)))
    for at in reversed(range(len(nodes))):
        sizes[at] += sum(sizes[child] for child in nodes[at].children)
    for at, node in enumerate(nodes):
        for child in node.children if sizes[at] <= _NODES_IN_A_BOUGH else ():
            tops[child] = tops[at]
    return tops
