"""The saved form of a tree, and what can be read straight off it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.model import Model
from sqlclass.scoring.inputs import Inputs
from sqlclass.scoring.scorer import Scoring, Wanted
from sqlclass.trees.case import CaseWriter
from sqlclass.trees.conditions import Path, all_words, paths
from sqlclass.trees.outcome import Amounts, Classes, Outcome, Stakes
from sqlclass.trees.pruning import PruningStep
from sqlclass.trees.scoring import score_tree
from sqlclass.trees.tree import Node, depths
from sqlclass.trees.validity import check_outcome, check_tree


@dataclass(frozen=True, repr=False)
class FittedTree(Model):
    nodes: tuple[Node, ...]
    """In reading order. A node's place here is its id, and the root is 0."""
    amounts: Amounts | None = None
    stakes: Stakes = Stakes()  # noqa: RUF009 (it is immutable)
    pruning: tuple[PruningStep, ...] = ()

    def __post_init__(self) -> None:
        check_outcome(self.target, self.amounts, self.stakes)
        check_tree(self.nodes, self.target, self.features)

    @cached_property
    def outcome(self) -> Outcome:
        return self.amounts or Classes(self.nodes[0].sums, self.stakes)

    @cached_property
    def paths(self) -> list[Path]:
        return paths(self.nodes, self.features)

    @property
    def leaves(self) -> list[int]:
        """The leaves' ids."""
        return [node_id for node_id, node in enumerate(self.nodes) if not node.children]

    @property
    def depth(self) -> int:
        return max(depths(self.nodes))

    @property
    def used_features(self) -> tuple[Feature, ...]:
        used = {at for node in self.nodes if node.split for at in node.split.features_read()}
        return tuple(self.features[index] for index in sorted(used))

    def prediction_at(self, node_id: int) -> object:
        """The label, or the number, that the node would give as a leaf."""
        outcome, sums = self.outcome, self.nodes[node_id].sums
        if isinstance(outcome, Amounts):
            return outcome.mean(sums)
        return self.target.type.python(self.target.values[outcome.label(sums)])

    def condition_at(self, node_id: int) -> str:
        return all_words(self.paths[node_id].values())

    def scoring(self, inputs: Inputs, wanted: Wanted) -> Scoring:
        self.check_wanted(wanted, leaf=True, explain=True)
        writer = CaseWriter(self.nodes, self.features, inputs, wanted.shortcuts)
        scoring = score_tree(writer, self.target, self.outcome, wanted)
        if wanted.explain:
            explanation = ("explanation", writer.write(self.condition_at, ex.text))
            scoring = replace(scoring, extras=(*scoring.extras, explanation))
        return replace(scoring, steps=(writer.places, *scoring.steps)) if writer.places else scoring
