"""C4.5's error-based pruning, with subtree raising."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from statistics import NormalDist

from sqlclass.settings import check_choice, check_number
from sqlclass.trees.pruning import Forest, Pruned, Pruner, cheapest
from sqlclass.trees.replay import replay
from sqlclass.trees.rows import TrainingRows
from sqlclass.trees.tree import Node, reading_order

# As in C4.5, the simpler tree wins unless it is expected to make this many more errors.
_MARGIN = 0.1 + 1e-6


@dataclass(frozen=True, repr=False)
class Pessimistic(Pruner):
    """Judge each leaf by an upper confidence limit on its training error rate."""

    needs_classes = True

    confidence: float = 0.25
    """Smaller values prune harder."""
    _: KW_ONLY
    raising: bool = True
    """Also let a node's largest branch take its place. That needs the rows, so only in a fit."""

    def __post_init__(self) -> None:
        check_number("confidence", self.confidence, 1e-9, 0.5)
        check_choice("raising", self.raising, [True, False])

    def needs_rows(self) -> bool:
        return self.raising

    def prune(self, forest: Forest) -> Pruned:
        pruning = _Pruning(self, forest)
        pruning.settle(forest.rows if self.raising else None, [0], pruning.useless())
        return Pruned(pruning.cut_off)


def expected_errors(rows: float, errors: float, confidence: float) -> float:
    """The upper limit on the errors among `rows`, by C4.5's approximation of the binomial."""
    if errors < 1:
        with_none = rows * (1 - math.pow(confidence, 1 / rows))
        with_one = max(expected_errors(rows, 1, confidence), 1) if errors else 0
        return with_none + errors * (with_one - with_none)
    if errors + 0.5 >= rows:
        return rows
    z, rate = NormalDist().inv_cdf(1 - confidence), (errors + 0.5) / rows
    reach = z * math.sqrt(rate * (1 - rate) / rows + (z / rows) ** 2 / 4)
    return rows * (rate + z**2 / (2 * rows) + reach) / (1 + z**2 / rows)


class _Pruning:
    def __init__(self, pruner: Pessimistic, forest: Forest) -> None:
        self.confidence = pruner.confidence
        self.forest = forest
        self.nodes = forest.nodes
        self.classes = forest.classes(pruner)
        self.cut_off: set[int] = set()
        self.estimate: dict[int, float] = {}
        """The expected errors of each subtree that is finished."""

    def useless(self) -> set[int]:
        """The branches that save no training errors, which go before anything else."""
        return cheapest(
            self.nodes, lambda at: self._errors(self.nodes[at], lambda _, e: e), slack=1e-3
        )

    def settle(self, rows: TrainingRows | None, roots: list[int], useless: set[int]) -> None:
        """Prune under the roots, from the bottom up. `rows` stand at the leaves.

        All nodes whose children are finished try their largest branch in one go.
        """
        nodes, as_grown = self.nodes, list(self.nodes)
        self.cut_off |= useless
        waiting = [
            at for root in roots for at in reversed(reading_order(nodes, root, self.cut_off))
        ]
        while waiting:
            trials = {}
            for node_id in waiting:
                children = () if node_id in self.cut_off else nodes[node_id].children
                if all(child in self.estimate for child in children):
                    largest = self._largest_branch(node_id) if rows and children else None
                    if largest is None:
                        self._choose(node_id, raised=math.inf)
                    else:
                        trials[node_id] = largest
            if rows and trials:
                self._try_raising(rows, as_grown, trials)
            waiting = [node_id for node_id in waiting if node_id not in self.estimate]

    def _largest_branch(self, node_id: int) -> int | None:
        """The last of the heaviest children, if it is a subtree that may take the node's place."""
        pinned = self.forest.pinned
        children = self.nodes[node_id].children
        weights = [sum(self.nodes[child].sums) for child in children]
        largest = [at for at, w in zip(children, weights, strict=True) if w > max(weights) - 1e-6][
            -1
        ]
        is_leaf = largest in self.cut_off or not self.nodes[largest].children
        return None if is_leaf or pinned is None or node_id in pinned else largest

    def _try_raising(
        self, rows: TrainingRows, as_grown: list[Node], trials: dict[int, int]
    ) -> None:
        nodes = self.nodes
        sources = {node_id: reading_order(as_grown, node_id) for node_id in trials}
        copies, copy_of = replay(self.forest, rows, sources, trials, self.cut_off, keeps_rows=False)
        copies.workspace.drop(copies.table)
        raised = {}
        for node_id, copy in copy_of.items():
            leaves = (nodes[at] for at in reading_order(nodes, copy) if not nodes[at].children)
            if self._choose(node_id, raised=sum(map(self._as_leaf, leaves))):
                raised[node_id] = trials[node_id]
        if not raised:
            return
        # With more rows in it, a raised branch is pruned afresh.
        copies, copy_of = replay(self.forest, rows, sources, raised, self.cut_off, keeps_rows=True)
        self.settle(copies, list(copy_of.values()), useless=set())
        copies.workspace.drop(copies.table)
        for node_id, copy in copy_of.items():
            nodes[node_id], self.estimate[node_id] = nodes[copy], self.estimate[copy]
            self.forest.decisions[node_id] = self.forest.decisions[copy]
            self.cut_off |= {node_id} if copy in self.cut_off else set()

    def _choose(self, node_id: int, raised: float) -> bool:
        """Settle the node as a leaf or as it stands, or return True for its largest branch."""
        node = self.nodes[node_id]
        as_leaf = self._as_leaf(node)
        is_leaf = node_id in self.cut_off or not node.children
        as_tree = as_leaf if is_leaf else sum(self.estimate[child] for child in node.children)
        if as_leaf <= min(as_tree, raised) + _MARGIN:
            self.cut_off.add(node_id)
            self.estimate[node_id] = as_leaf
        elif raised > as_tree + _MARGIN:
            self.estimate[node_id] = as_tree
        return node_id not in self.estimate

    def _as_leaf(self, node: Node) -> float:
        return self._errors(node, lambda rows, e: expected_errors(rows, e, self.confidence))

    def _errors(self, node: Node, of_rows: Callable[[float, float], float]) -> float:
        """Errors in rows. Weights, priors and costs set the error rate and what a row is worth."""
        sums, root = self.classes.for_splits(node.sums), self.nodes[0]
        weight = sum(sums)
        worth = weight / node.rows / (sum(root.sums) / root.rows)
        return worth * of_rows(node.rows, node.rows * (weight - max(sums)) / weight)
