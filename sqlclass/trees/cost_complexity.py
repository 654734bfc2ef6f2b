"""Cost-complexity pruning (Breiman, Friedman, Olshen and Stone), with cp as rpart defines it."""

from __future__ import annotations

import heapq
import math
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sqlclass.errors import SqlclassError
from sqlclass.settings import check_choice, check_number, check_whole
from sqlclass.trees.decisions import Decision
from sqlclass.trees.folds import Folds
from sqlclass.trees.outcome import TIE, Classes, Outcome
from sqlclass.trees.pruning import Forest, Pruned, Pruner, PruningStep
from sqlclass.trees.reach import added_upwards
from sqlclass.trees.tree import Node, reading_order

_MOST_ROWS_TO_CROSS_VALIDATE = 10_000
_DEFAULT_FOLDS = 10
_HOLDOUT_IS_ONE_IN = 4
_LOPSIDED = 0.85
_SMALL_NODE = 0.02
_CUTS_IN_A_COLUMN = 100
_CHANCE = 0.05
_ABOVE_ANY_CP = 1e300


@dataclass(frozen=True, repr=False)
class CostComplexity(Pruner):
    """Keep a branch only if it saves more than `cp` times the root's risk for each added leaf."""

    cp: float | None = None
    """None to choose it on held-out rows."""
    _: KW_ONLY
    folds: int | None = None
    """None for 10 folds on small tables, and one holdout of a quarter on large ones."""
    one_se: bool = False
    """Take the smallest tree within one standard error of the best."""
    risk: str = "auto"
    """What to minimise: "error" counts wrong labels and "brier" judges the probabilities.

    "auto" is "error", except when choosing cp for data where the best label is nearly always the
    same, so that counting errors cannot tell a useful tree from a single leaf.
    """
    min_cp: float = 1e-4
    """When choosing cp: the smallest to try, which bounds how far the tree grows."""
    patience: int | None = 3
    """When choosing cp: end a path after this many weak splits in a row."""

    def __post_init__(self) -> None:
        if self.cp is not None:
            check_number("cp", self.cp, 0)
        if self.folds is not None:
            check_whole("folds", self.folds, 2, 100)
        check_choice("one_se", self.one_se, [True, False])
        check_choice("risk", self.risk, ["auto", "error", "brier"])
        if self.patience is not None:
            check_whole("patience", self.patience, 1)
        check_number("min_cp", self.min_cp, 0)

    @property
    def _smallest_cp(self) -> float:
        return float(self.min_cp if self.cp is None else self.cp)

    def extra_trees(self, rows: int, seed: int) -> Folds | None:
        if self.cp is not None and self.folds is None:
            return None
        if self.folds is None and rows > _MOST_ROWS_TO_CROSS_VALIDATE:
            return Folds(_HOLDOUT_IS_ONE_IN, 1, seed)
        return Folds(self.folds or _DEFAULT_FOLDS, self.folds or _DEFAULT_FOLDS, seed)

    def weakness(self, forest: Forest, node: Node, decision: Decision, root: Node) -> float:
        if self.cp is not None or self.patience is None:
            return 0
        risk = partial(forest.outcome.risk, measure="brier")
        saving = risk(node.sums) - sum(risk(child.sums) for child in decision.children)
        is_slight = saving < self.min_cp * risk(root.sums)
        # The split is the best of many, so its p-value is multiplied by about their number.
        tried = len(forest.features) * min(node.rows, _CUTS_IN_A_COLUMN)
        is_chance = decision.scores.log_p() + math.log(tried) > math.log(_CHANCE)
        if not is_slight and not is_chance:
            return 0
        return 1 if node.rows < _SMALL_NODE * root.rows else 1 / self.patience

    def may_keep_split(self, node: Node, root: Node, outcome: Outcome) -> bool:
        # No branch can save more than all of the node's risk.
        measure = self._measure(outcome)
        at_stake = outcome.risk(node.sums, measure)
        return at_stake > self._smallest_cp * outcome.risk(root.sums, measure)

    def _measure(self, outcome: Outcome) -> str:
        if not isinstance(outcome, Classes):
            return "error"
        if self.risk != "auto":
            return self.risk
        totals = outcome.for_splits(outcome.totals)
        is_lopsided = max(totals) >= _LOPSIDED * sum(totals)
        return "brier" if is_lopsided and self.cp is None else "error"

    def prune(self, forest: Forest) -> Pruned:
        if self.cp is None and forest.rows is None:
            raise SqlclassError("To prune a fitted tree, give CostComplexity a cp.")
        pruned = self._prune_by(forest, self._measure(forest.outcome))
        is_free = self.risk == "auto" and self.cp is None and forest.target.is_category
        if pruned.steps[0].chosen and is_free:
            # No split changes a label for the better, but some may still tell risks apart.
            return self._prune_by(forest, "brier")
        return pruned

    def _prune_by(self, forest: Forest, measure: str) -> Pruned:
        risks = [forest.outcome.risk(node.sums, measure) for node in forest.nodes]
        collapse = _collapse_points(forest, risks, root=0)
        steps = _sequence(forest, risks, collapse, self._smallest_cp, measure)
        if forest.held_out and risks[0]:
            steps = self._validated(forest, risks, steps)
        chosen = len(steps) - 1 if self.cp is not None else self._choice(steps)
        steps[chosen] = replace(steps[chosen], chosen=True)
        cut_off = {node for node, cp in collapse.items() if cp <= steps[chosen].cp + TIE}
        return Pruned(cut_off, tuple(steps))

    def _choice(self, steps: list[PruningStep]) -> int:
        scored = [(step.validation_risk or 0, step.validation_se or 0) for step in steps]
        best, error = min(scored)
        limit = best + (error if self.one_se else 0) + TIE
        return next(at for at, (risk, _) in enumerate(scored) if risk <= limit)

    def _validated(
        self, forest: Forest, risks: list[float], steps: list[PruningStep]
    ) -> list[PruningStep]:
        """The steps, with the held-out loss of the other trees when pruned as hard."""
        # Each tree is best over a range of cp; the geometric middle stands for the range.
        typical = [_ABOVE_ANY_CP, *(math.sqrt(one.cp * two.cp) for one, two in pairwise(steps))]
        totals = np.zeros((len(steps), 4))
        for root in range(1, forest.rows.trees if forest.rows else 1):
            if forest.nodes[root].rows:
                totals += self._held_out_totals(forest, risks, root, typical, steps[0].measure)
        rows, weight, loss, squared_loss = totals.T
        if not weight[0]:
            return steps
        mean = loss / weight
        standard_error = np.sqrt(np.maximum(squared_loss / weight - mean**2, 0) / rows)
        root_mean = risks[0] / forest.outcome.weight(forest.nodes[0].sums)
        return [
            replace(step, validation_risk=round(risk, 12), validation_se=round(error, 9))
            for step, risk, error in zip(
                steps,
                (mean / root_mean).tolist(),
                (standard_error / root_mean).tolist(),
                strict=True,
            )
        ]

    def _held_out_totals(
        self, forest: Forest, risks: list[float], root: int, cps: list[float], measure: str
    ) -> NDArray[np.float64]:
        """For each cp: one tree's held-out rows, their weight, loss and squared loss."""
        nodes, collapse = forest.nodes, _collapse_points(forest, risks, root)
        as_leaf = {
            at: np.array([here.rows, *forest.outcome.loss(nodes[at].sums, here.sums, measure)])
            for at, here in added_upwards(nodes, root, forest.held_out).items()
        }
        splits = sorted(collapse, key=lambda node_id: -collapse[node_id])
        changes = [sum(as_leaf[child] for child in nodes[n].children) - as_leaf[n] for n in splits]
        running = np.cumsum([as_leaf[root], *changes], axis=0)
        kept = np.searchsorted([-collapse[node_id] for node_id in splits], -np.array(cps) - TIE)
        return running[kept]  # type: ignore[no-any-return]


def _collapse_points(forest: Forest, risks: list[float], root: int) -> dict[int, float]:
    """For each inner node, the cp from which on it is a leaf or gone."""
    nodes = forest.nodes
    inner = [node_id for node_id in reading_order(nodes, root) if nodes[node_id].children]
    # Under each node, the groups of splits that collapse together, strongest first, each as
    # (-saving per leaf, saving, leaves). A node takes in those that would otherwise outlast it.
    groups: dict[int, list[tuple[float, float, int]]] = {}
    collapse = {}
    for node_id in reversed(inner):
        if node_id == root and forest.keeps_first_split:
            collapse[root] = math.inf
            break
        children = nodes[node_id].children
        *smaller, below = sorted((groups.pop(child, []) for child in children), key=len)
        for heap in smaller:
            for group in heap:
                heapq.heappush(below, group)
        saving = risks[node_id] - sum(risks[child] for child in children)
        leaves = len(children) - 1
        while below and -below[0][0] > saving / leaves:
            _, more_saving, more_leaves = heapq.heappop(below)
            saving, leaves = saving + more_saving, leaves + more_leaves
        heapq.heappush(below, (-saving / leaves, saving, leaves))
        groups[node_id] = below
        collapse[node_id] = saving / leaves / risks[root] if risks[root] else 0.0
    for node_id in inner:
        for child in nodes[node_id].children:
            if child in collapse:
                collapse[child] = min(collapse[child], collapse[node_id])
    return collapse


def _sequence(
    forest: Forest, risks: list[float], collapse: dict[int, float], smallest_cp: float, measure: str
) -> list[PruningStep]:
    """The nested trees from the smallest upwards, each with the smallest cp that gives it."""
    steps = []
    leaves, risk, last_cp = 1, 1.0, math.inf
    for node_id in sorted(collapse, key=lambda node_id: -collapse[node_id]):
        if collapse[node_id] <= smallest_cp + TIE:
            break
        if collapse[node_id] < last_cp - TIE:
            last_cp = collapse[node_id]
            steps.append(PruningStep(last_cp, leaves, risk, measure))
        children = forest.nodes[node_id].children
        leaves += len(children) - 1
        risk -= (risks[node_id] - sum(risks[child] for child in children)) / risks[0]
    return [*steps, PruningStep(smallest_cp, leaves, max(risk, 0.0), measure)]
