"""Pruning by minimum description length, with the coding of Rastogi and Shim's PUBLIC."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass

from sqlclass.settings import check_choice
from sqlclass.trees.pruning import Forest, Pruned, Pruner, cheapest
from sqlclass.trees.tree import Node, reading_order

_BITS_OF_A_COEFFICIENT = 14  # four digits and a sign


@dataclass(frozen=True, repr=False)
class MDL(Pruner):
    """Keep the tree that describes itself and the training labels in the fewest bits."""

    needs_classes = True

    public: bool = True
    """Stop growing what is sure to be cut. The tree is the same either way."""

    def __post_init__(self) -> None:
        check_choice("public", self.public, [True, False])

    def prune(self, forest: Forest) -> Pruned:
        return Pruned(self._cut_off(forest, unfinished=()))

    def doomed(self, forest: Forest, open_nodes: Collection[int]) -> Collection[int]:
        if not self.public:
            return ()
        # What loses even if every open node turns out as cheap as a node can be, is lost.
        cut_off = self._cut_off(forest, set(open_nodes))
        return set(open_nodes).difference(reading_order(forest.nodes, 0, cut_off))

    def _cut_off(self, forest: Forest, unfinished: Collection[int]) -> set[int]:
        forest.classes(self)
        nodes, naming_a_feature = forest.nodes, math.log2(len(forest.features))

        def leaf_bits(node_id: int) -> float:
            bits = 1 + _label_bits(nodes[node_id])
            # Any split costs its own bit, the feature's name, and a bit for each of two leaves.
            return min(bits, 3 + naming_a_feature) if node_id in unfinished else bits

        def split_bits(node_id: int) -> float:
            split = nodes[node_id].split
            assert split is not None
            if split.terms:
                return 1 + len(split.terms) * (naming_a_feature + _BITS_OF_A_COEFFICIENT)
            branches = split.known_branches
            values = max(split.values, branches)
            if branches == values or branches == 1:
                choice = 0.0
            elif forest.features[split.feature].is_nominal:
                choice = values * math.log2(branches) + math.log2(1 - 2.0 ** (1 - values))
            else:
                choice = math.log2(math.comb(values - 1, branches - 1) or 1)
            return 1 + naming_a_feature + choice

        return cheapest(nodes, leaf_bits, split_bits)


def _label_bits(node: Node) -> float:
    """The labels at their own frequencies, plus the cost of stating those frequencies."""
    weight, classes = sum(node.sums), len(node.sums)
    labels = sum(part * math.log2(weight / part) for part in node.sums if part) * node.rows / weight
    frequencies = (classes - 1) / 2 * math.log2(node.rows / 2) + (
        classes / 2 * math.log(math.pi) - math.lgamma(classes / 2)
    ) / math.log(2)
    # The approximation turns negative when there are more classes than rows.
    return labels + max(frequencies, 0)
