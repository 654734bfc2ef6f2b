"""What a pruner is, and what it works on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

from sqlclass.data.features import Feature
from sqlclass.errors import SqlclassError
from sqlclass.settings import Settings
from sqlclass.trees.decisions import Decision, Decisions
from sqlclass.trees.folds import Folds
from sqlclass.trees.outcome import Classes, Outcome
from sqlclass.trees.rows import TrainingRows
from sqlclass.trees.tree import Node, reading_order


@dataclass
class Forest:
    """Trees in one list. The roots come first, and that of the main tree is 0."""

    nodes: list[Node]
    outcome: Outcome
    target: Feature
    features: Sequence[Feature]
    rows: TrainingRows | None = None
    """None once the fit is over."""
    decisions: Decisions = field(default_factory=dict)
    held_out: Mapping[int, Node] = field(default_factory=dict)
    """The held-out rows that reach each leaf."""
    pinned: Collection[int] | None = ()
    """The nodes whose split may not give way to one from below; None for all."""
    keeps_first_split: bool = False

    def add_children(self, decisions: Decisions, order: Sequence[tuple[int, int]]) -> None:
        """Split the nodes. Their children get the next ids, in this order of (parent, branch)."""
        id_of = {birth: node_id for node_id, birth in enumerate(order, len(self.nodes))}
        self.nodes += [decisions[parent].children[branch] for parent, branch in order]
        for parent, decision in decisions.items():
            children = tuple(id_of[parent, branch] for branch in range(len(decision.children)))
            self.nodes[parent] = replace(
                self.nodes[parent], split=decision.split, children=children
            )
        self.decisions |= decisions

    def classes(self, pruner: Pruner) -> Classes:
        pruner.check_task(is_regression=not isinstance(self.outcome, Classes))
        assert isinstance(self.outcome, Classes)
        return self.outcome


@dataclass(frozen=True)
class PruningStep:
    """One tree of the cost-complexity sequence. Risks are relative to the root's."""

    cp: float
    leaves: int
    risk: float
    measure: str
    """What the risks measure: "error" or "brier"."""
    validation_risk: float | None = None
    validation_se: float | None = None
    chosen: bool = False


@dataclass(frozen=True)
class Pruned:
    cut_off: Collection[int] = ()
    """The nodes to make leaves."""
    steps: tuple[PruningStep, ...] = ()


@dataclass(frozen=True, repr=False)
class Pruner(Settings, ABC):
    needs_classes: ClassVar[bool] = False

    def check_task(self, *, is_regression: bool) -> None:
        if is_regression and self.needs_classes:
            raise SqlclassError(
                f"{self} counts wrong labels, so it cannot prune a regression tree."
            )

    def extra_trees(self, rows: int, seed: int) -> Folds | None:
        """The trees to grow beside the main one, if the pruner needs held-out rows."""
        return None

    def needs_rows(self) -> bool:
        """Whether `prune` reads the working rows, each at its leaf."""
        return False

    def weakness(self, forest: Forest, node: Node, decision: Decision, root: Node) -> float:
        """How far a split goes towards ending its path: 0 not at all, 1 at once."""
        return 0

    def may_keep_split(self, node: Node, root: Node, outcome: Outcome) -> bool:
        """False if any split here is sure to be pruned, so that it need not be grown."""
        return True

    def doomed(self, forest: Forest, open_nodes: Collection[int]) -> Collection[int]:
        """The open nodes that are sure to be pruned, however they would grow."""
        return ()

    @abstractmethod
    def prune(self, forest: Forest) -> Pruned: ...


def cheapest(
    nodes: Sequence[Node],
    leaf_cost: Callable[[int], float],
    split_cost: Callable[[int], float] = lambda node_id: 0,
    slack: float = 1e-9,
) -> set[int]:
    """The nodes to cut off for the tree of the least total cost. Within `slack`, a leaf wins."""
    cost, cut_off = {}, set()
    for node_id in reversed(reading_order(nodes)):
        cost[node_id] = leaf_cost(node_id)
        if children := nodes[node_id].children:
            as_split = split_cost(node_id) + sum(cost[child] for child in children)
            if cost[node_id] <= as_split + slack:
                cut_off.add(node_id)
            else:
                cost[node_id] = as_split
    return cut_off
