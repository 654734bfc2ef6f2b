"""A fitted tree, with all that an analyst can ask of it or do to it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.charts.sketch import Sketch
from sqlclass.data.class_settings import PerClass, read_per_class
from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.errors import SqlclassError
from sqlclass.model import Learner
from sqlclass.scoring.inputs import from_source, with_trained_types
from sqlclass.settings import check_number, check_whole
from sqlclass.trees import summaries
from sqlclass.trees.case import CaseWriter
from sqlclass.trees.fitted import FittedTree
from sqlclass.trees.grafting import graft
from sqlclass.trees.pruning import Forest, Pruner
from sqlclass.trees.rule_set import RuleSet
from sqlclass.trees.simplifying import simplify
from sqlclass.trees.sketching import sketch_tree
from sqlclass.trees.tree import subtree
from sqlclass.trees.words import tree_text

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class TreeModel(FittedTree):
    kind = "tree"

    def __str__(self) -> str:
        return tree_text(self)

    def rules(self) -> pd.DataFrame:
        """One IF-THEN rule for each leaf.

        `support` is the leaf's share of the training weight, and `confidence` the probability of
        the predicted class. A regression tree has the standard deviation `sd` instead.
        """
        target, outcome = self.target, self.outcome
        whole = outcome.weight(self.nodes[0].sums)
        return _frame(
            {"leaf": at}
            | summaries.rule_row(target, outcome, self.condition_at(at), self.nodes[at], whole)
            for at in self.leaves
        )

    def importance(self) -> pd.DataFrame:
        """Each feature's total `improvement` in impurity, and its share of all, largest first."""
        earned = summaries.improvements(self)
        order = sorted(range(len(earned)), key=lambda at: -earned[at])
        whole = sum(earned) or 1
        return _frame(
            {
                "feature": self.features[at].name,
                "importance": earned[at] / whole,
                "improvement": earned[at],
            }
            for at in order
        )

    def splits(self) -> pd.DataFrame:
        """Each node's chosen split with its test, then its competitors and its surrogates."""
        table = _frame(summaries.split_rows(self)).dropna(axis="columns", how="all")
        return (
            table if len(table) else table.reindex(columns=["node", "role", "feature", "branches"])
        )

    def gains(self, positive: object = None, *, profits: PerClass | None = None) -> pd.DataFrame:
        """The leaves from best to worst: by profit if there are profits, and otherwise by the
        share of `positive` (the rarest class, if not given) or by the mean."""
        given = self.stakes.profits
        if profits is not None:
            given = read_per_class(self.target, "profits", profits, 0.0)
        return _frame(summaries.gain_rows(self, positive, given))

    def cp_table(self) -> pd.DataFrame:
        """The trees that cost-complexity pruning chose from, smallest first."""
        if not self.pruning:
            raise SqlclassError("This tree has no cp table. Fit it with prune=CostComplexity().")
        return _frame(map(asdict, self.pruning)).dropna(axis="columns", how="all")

    def prune(self, pruner: Pruner) -> TreeModel:
        """A smaller tree, pruned on the counts that this one holds."""
        if not isinstance(pruner, Pruner):
            raise SqlclassError(f"prune takes a pruner such as LeafPenalty(), not {pruner!r}.")
        pruned = pruner.prune(Forest(list(self.nodes), self.outcome, self.target, self.features))
        return replace(self, nodes=subtree(self.nodes, 0, pruned.cut_off), pruning=pruned.steps)

    def cut_off(self, *nodes: int) -> TreeModel:
        """The tree with these nodes made leaves. Nodes are numbered afresh."""
        for node in nodes:
            self._check_node(node)
        return replace(self, nodes=subtree(self.nodes, 0, nodes), pruning=())

    def regrow(self, node: int, data: Dataset, learner: Learner[TreeModel]) -> TreeModel:
        """The tree with a new branch at `node`, fitted to the rows of `data` that reach it."""
        self._check_node(node)
        if not isinstance(learner, Learner):
            raise SqlclassError(f"regrow takes a tree learner such as CHAID(), not {learner!r}.")
        stock = self.cut_off(node)
        source = with_trained_types([self.target, *self.features], as_dataset(data).source)
        writer = CaseWriter(stock.nodes, stock.features, from_source(stock.used_features, source))
        reaches = writer.write(lambda leaf: int(leaf == node), ex.number)
        reached = source.where(ex.binary(exp.EQ, reaches, ex.number(1)))
        if not reached.count():
            raise SqlclassError(f"None of the rows reaches node {node}. Give the training rows.")
        scion = learner.fit(replace(data, source=reached))
        if not isinstance(scion, FittedTree) or scion.target.name != self.target.name:
            raise SqlclassError(f"regrow needs a tree learner and the target {self.target.name!r}.")
        features, nodes = graft(stock, node, scion)
        return replace(stock, features=features, nodes=nodes)

    def rule_set(self, data: Dataset, *, confidence: float = 0.25) -> RuleSet:
        """Fewer and shorter rules, simplified on `data` (the training rows) as C4.5 does."""
        check_number("confidence", confidence, 1e-9, 0.5)
        return simplify(self, as_dataset(data), confidence)

    def sketch(self, max_depth: int | None, cutoff: tuple[int, float] | None) -> Sketch:
        """The plain data that `plot_tree` draws."""
        return sketch_tree(self, max_depth, cutoff)

    def _check_node(self, node: int) -> None:
        check_whole("A node's id", node, 0, len(self.nodes) - 1)


def _frame(rows: Iterable[summaries.Row]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(list(rows))
