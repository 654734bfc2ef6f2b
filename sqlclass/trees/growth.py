"""The grower. It adds a whole level in each pass, with a fixed number of queries."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from sqlclass.progress import Report
from sqlclass.trees.counting import Frontier, count_level
from sqlclass.trees.decisions import Decision, Decisions, SplitRule
from sqlclass.trees.level import Level
from sqlclass.trees.outcome import Classes, Outcome, Stakes
from sqlclass.trees.pruning import Forest
from sqlclass.trees.routing import route
from sqlclass.trees.rows import TrainingRows
from sqlclass.trees.tree import Node

MOST_DEPTH = 1_000

# Subtracting costs about this many times more for a cell than counting does for a row's code.
_COST_OF_SUBTRACTING = 16
# Searching a crosstab takes about this many times its own size.
_ROOM_FOR_SEARCHING = 12
_MOST_BYTES_OF_CROSSTABS = 100_000_000


@dataclass(frozen=True)
class Stopping:
    max_depth: int | None
    may_grow: Callable[[Node, Node, Outcome], bool]
    """Given a node and its root, whether to look for a split."""
    weakness: Callable[[Forest, Node, Decision, Node], float] = lambda *_: 0
    """Given a node, its split and its root. A path ends when those of its last splits, since one
    with none, add up to 1."""
    doomed: Callable[[Forest, Collection[int]], Collection[int]] = lambda forest, open_nodes: ()
    """The open nodes that pruning is already sure to remove."""
    routes_to_leaves: bool = False
    """Whether the working rows must end up at their leaves, for a pruner to use."""


def grow(
    rows: TrainingRows, stakes: Stakes, rule: SplitRule, stopping: Stopping, report: Report
) -> Forest:
    return _Grower(rows, stakes, stopping).grow(rule, report)


class _Role(IntEnum):
    """A new node's part in the next count. Ids follow this order, so each part is one range."""

    CLOSED = 0
    CLOSED_BUT_COUNTED = 1
    COUNTED = 2
    DERIVED = 3


class _Lineage(NamedTuple):
    root: int
    weakness: float = 0


class _Grower:
    def __init__(self, rows: TrainingRows, stakes: Stakes, stopping: Stopping) -> None:
        self.rows = rows
        self.stopping = stopping
        totals = rows.tally.by_node(rows.training())
        # On a tiny table, one fold may have taken every row.
        empty = Node(0, (0.0,) * rows.tally.width)
        self.nodes = [totals.get(tree, empty) for tree in range(rows.trees)]
        self.lineage = [_Lineage(root) for root in range(rows.trees)]
        self.outcome = rows.amounts or Classes(self.nodes[0].sums, stakes)
        self.forest = Forest(
            self.nodes, self.outcome, rows.survey.target.feature, rows.features, rows
        )
        sizes = [coding.cells for coding in rows.codings]
        # Fractions of rows are rounded, so children do not add up to their parent exactly.
        cells = math.inf if rows.tally.has_fractions else sum(sizes) / len(sizes)
        self.rows_worth_deriving = _COST_OF_SUBTRACTING * cells
        room = min(rows.engine.memory_bytes() / _ROOM_FOR_SEARCHING, _MOST_BYTES_OF_CROSSTABS)
        self.most_cells = room / (8 * (3 + rows.tally.width))

    def grow(self, rule: SplitRule, report: Report) -> Forest:
        rows, stopping = self.rows, self.stopping
        last_depth = MOST_DEPTH if stopping.max_depth is None else stopping.max_depth
        frontier = Frontier(range(rows.trees), range(rows.trees))
        all_rows = sum(node.rows for node in self.nodes)
        features, counts = range(len(rows.features)), None
        for depth in range(last_depth):
            open_nodes = self._open_nodes(frontier)
            if not open_nodes:
                break
            open_rows = sum(node.rows for node in open_nodes.values())
            done = max(1 - open_rows / all_rows, (depth + 1) / (last_depth + 1))
            report(done, f"level {depth + 1}")
            if rows.stop_sieving_at(open_rows):
                frontier = Frontier(frontier.open, frontier.open)  # Its parents were in bins.
            decisions: Decisions = {}
            batches = self._batches(frontier, open_nodes)
            for batch in batches:
                cases = sum(self.nodes[at].rows for at in batch.counted)
                previous, counts = counts, count_level(rows, batch, counts, cases)
                if previous is not None:
                    rows.workspace.drop(previous)
                nodes = {at: open_nodes[at] for at in batch.open if at in open_nodes}
                cells = rows.cell_format.read(counts)
                decisions |= rule(
                    Level(rows, self.outcome, cells, nodes, features, self.nodes, depth)
                )
            is_last = depth + 1 == last_depth
            children = (child for one in decisions.values() for child in one.children)
            may_derive = len(batches) == 1 and rows.most_cells(children) <= self.most_cells
            frontier = self._add_children(decisions, is_last, may_derive)
            needs_all = rows.trees > 1 or stopping.routes_to_leaves
            if decisions and (frontier.open or needs_all):
                route(rows, self.nodes, decisions, wanted=None if needs_all else frontier.open)
        if counts is not None:
            rows.workspace.drop(counts)
        if rows.trees > 1:
            self.forest.held_out = rows.held_out_by_node()
        return self.forest

    def _batches(self, frontier: Frontier, open_nodes: dict[int, Node]) -> list[Frontier]:
        """The frontier, in parts if its crosstabs would not fit in memory together."""
        if frontier.derivations:
            return [frontier]
        parts: list[list[int]] = [[]]
        cells = 0.0
        for node_id, node in open_nodes.items():
            own = self.rows.most_cells([node])
            if parts[-1] and cells + own > self.most_cells:
                parts, cells = [*parts, []], 0
            parts[-1].append(node_id)
            cells += own
        spans = [range(part[0], part[-1] + 1) for part in parts]
        return [Frontier(span, span) for span in spans]

    def _open_nodes(self, frontier: Frontier) -> dict[int, Node]:
        node_ids = [at for at in frontier.open if self._is_open(self.nodes[at], self.lineage[at])]
        doomed = self.stopping.doomed(self.forest, node_ids)
        return {at: self.nodes[at] for at in node_ids if at not in doomed}

    def _is_open(self, node: Node, lineage: _Lineage) -> bool:
        if self.outcome.is_pure(node.sums) or lineage.weakness > 1 - 1e-9:
            return False
        return self.stopping.may_grow(node, self.nodes[lineage.root], self.outcome)

    def _lineage_below(self, parent: int, decision: Decision) -> _Lineage:
        root, so_far = self.lineage[parent]
        weakness = self.stopping.weakness(
            self.forest, self.nodes[parent], decision, self.nodes[root]
        )
        return _Lineage(root, so_far + weakness if weakness else 0)

    def _add_children(self, decisions: Decisions, is_last: bool, may_derive: bool) -> Frontier:
        below = {parent: self._lineage_below(parent, one) for parent, one in decisions.items()}
        births = sorted(
            (role, parent, branch)
            for parent, decision in decisions.items()
            for branch, role in enumerate(self._roles(decision, below[parent], is_last, may_derive))
        )
        first = len(self.nodes)
        self.forest.add_children(decisions, [birth[1:] for birth in births])
        self.lineage += [below[parent] for _, parent, _ in births]
        derivations = []
        for derived, (role, parent, _) in enumerate(births, first):
            if role is _Role.DERIVED:
                siblings = [child for child in self.nodes[parent].children if child != derived]
                derivations += [(parent, derived, 1), *((one, derived, -1) for one in siblings)]
        start = {role: first + sum(birth[0] < role for birth in births) for role in _Role}
        return Frontier(
            open=range(start[_Role.COUNTED], len(self.nodes)),
            counted=range(start[_Role.CLOSED_BUT_COUNTED], start[_Role.DERIVED]),
            derivations=derivations,
        )

    def _roles(
        self, decision: Decision, lineage: _Lineage, is_last: bool, may_derive: bool
    ) -> list[_Role]:
        children = decision.children
        is_open = [not is_last and self._is_open(child, lineage) for child in children]
        largest = max(range(len(children)), key=lambda branch: children[branch].rows)
        extra = sum(child.rows for child, opens in zip(children, is_open, strict=True) if not opens)
        saves_work = children[largest].rows - extra > self.rows_worth_deriving
        if may_derive and is_open[largest] and saves_work:
            roles = [_Role.COUNTED if opens else _Role.CLOSED_BUT_COUNTED for opens in is_open]
            roles[largest] = _Role.DERIVED
            return roles
        return [_Role.COUNTED if opens else _Role.CLOSED for opens in is_open]
