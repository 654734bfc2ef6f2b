"""A tree as the plain data that its diagram is drawn from."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate

from sqlclass.charts.sketch import Sketch, Twig
from sqlclass.charts.style import brief, percent
from sqlclass.trees.conditions import Branches
from sqlclass.trees.fitted import FittedTree
from sqlclass.trees.outcome import Amounts
from sqlclass.trees.tree import depths
from sqlclass.trees.words import prediction_words, summary_words, test_words

MOST_NODES = 250
"""Unless a depth is asked for, only the levels that hold no more nodes than this are drawn."""


def sketch_tree(
    model: FittedTree, max_depth: int | None, cutoff: tuple[int, float] | None
) -> Sketch:
    """`cutoff` is the place of a class, and the probability above which it is predicted."""
    target, outcome, nodes = model.target, model.outcome, model.nodes
    depth_of = depths(nodes)
    if max_depth is None:
        sizes = accumulate(count for _, count in sorted(Counter(depth_of).items()))
        max_depth = max(1, sum(size <= MOST_NODES for size in sizes) - 1)
    leaves_below = [1] * len(nodes)
    for at in reversed(range(len(nodes))):
        leaves_below[at] = sum(leaves_below[child] for child in nodes[at].children) or 1

    classes = target.labels
    means = [outcome.mean(node.sums) for node in nodes] if isinstance(outcome, Amounts) else []
    low, high = min([0, *means]), max([0, *means])
    births: dict[int, tuple[int | None, str]] = {0: (None, "all rows")}
    twigs: list[Twig] = []
    branches = Branches(nodes, model.features)
    for at, (node, depth) in enumerate(zip(nodes, depth_of, strict=True)):
        if depth > max_depth:
            continue
        if isinstance(outcome, Amounts):
            label, shares = 0, [(means[at] - low) / (high - low or 1)]
            spread = brief(outcome.deviation(node.sums))
            verdict = f"{prediction_words(target, outcome, node.sums)} · sd {spread}"
        else:
            shares = outcome.probabilities(node.sums)
            label = outcome.label(node.sums) if cutoff is None else _label_at(shares, *cutoff)
            verdict = f"{classes[label] or repr('')} · {percent(shares[label])}"
        note = ""
        if node.split and depth == max_depth:
            note = f"{leaves_below[at]:,} leaves not shown"
        elif node.split:
            for child, words in zip(node.children, branches.words(node.split), strict=True):
                births[child] = len(twigs), words
            note = test_words(node.split.test) if node.split.test else ""
        parent, condition = births[at]
        twigs.append(
            Twig(
                name=f"#{at}",
                parent=parent,
                depth=depth,
                is_leaf=not node.children,
                condition=condition,
                verdict=verdict,
                label=label,
                shares=shares,
                size=f"{brief(node.rows)} {'row' if node.rows == 1 else 'rows'}",
                counts="" if cutoff else summary_words(target, outcome, node.sums),
                note=note,
            )
        )
    leaves = leaves_below[0]
    caption = f"{model.rows:,} training rows, {leaves:,} {'leaf' if leaves == 1 else 'leaves'}."
    if max_depth < model.depth:
        caption += f" Drawn to depth {max_depth} of {model.depth}."
    if cutoff:
        caption += f" Predicts {classes[cutoff[0]]} where its share is above {cutoff[1]:.1%}."
    title = f"{model.learner.partition('(')[0]} tree for {target.name}"
    return Sketch(title, caption, classes or [f"mean {target.name}"], twigs)


def _label_at(shares: list[float], positive: int, cutoff: float) -> int:
    others = (place for place in range(len(shares)) if place != positive)
    return positive if shares[positive] > cutoff else max(others, key=shares.__getitem__)
