"""What all tree algorithms share: their settings, and the steps from data to model."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from sqlclass.data.class_settings import (
    Costs,
    PerClass,
    Priors,
    read_costs,
    read_per_class,
    read_priors,
)
from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.data.encoding import check_max_bins
from sqlclass.data.features import Feature
from sqlclass.data.survey import Survey, survey
from sqlclass.errors import SqlclassError
from sqlclass.model import Learner
from sqlclass.progress import progress
from sqlclass.settings import check_choice, check_seed, check_whole
from sqlclass.trees.candidates import ROW_SLACK, Measure, Ranking
from sqlclass.trees.criteria import CRITERIA, VARIANCE, Criterion
from sqlclass.trees.decisions import Decisions, decide
from sqlclass.trees.folds import add_folds
from sqlclass.trees.forcing import FirstSplit, Forced, check_first_split, read_first_split
from sqlclass.trees.growth import MOST_DEPTH, Stopping, grow
from sqlclass.trees.level import Level
from sqlclass.trees.missing import WAYS, place_missing
from sqlclass.trees.model import TreeModel
from sqlclass.trees.monotonic import DIRECTIONS, Limits, read_directions
from sqlclass.trees.outcome import Outcome, Stakes
from sqlclass.trees.pruning import Forest, Pruned, Pruner
from sqlclass.trees.rows import Layout, prepare_rows, reading_once
from sqlclass.trees.search import aside_below
from sqlclass.trees.surrogates import add_surrogates
from sqlclass.trees.tree import Node, steadied, subtree


@dataclass(frozen=True, kw_only=True, repr=False)
class TreeLearner(Learner[TreeModel]):
    is_multiway: ClassVar[bool] = False
    can_regress: ClassVar[bool] = False
    finishes_on_rows: ClassVar[bool] = False

    task: str = "classification"
    max_depth: int | None = None
    min_split: int = 2
    min_leaf: int = 1
    max_bins: int | str | None = "auto"
    missing: str = "auto"
    surrogates: int = 5
    competitors: int = 0
    prune: Pruner | None = None
    priors: Priors | None = None
    costs: Costs | None = None
    profits: PerClass | None = None
    first_split: FirstSplit | None = None
    monotonic: Mapping[str, str] | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("task", self.task, ["classification", "regression"][: 1 + self.can_regress])
        if self.max_depth is not None:
            check_whole("max_depth", self.max_depth, 0, MOST_DEPTH)
        check_whole("min_split", self.min_split, 1)
        check_whole("min_leaf", self.min_leaf, 1)
        check_max_bins(self.max_bins)
        # A surrogate mimics a split with two sides.
        check_choice("missing", self.missing, WAYS[:-1] if self.is_multiway else WAYS)
        check_whole("surrogates", self.surrogates, 0)
        check_whole("competitors", self.competitors, 0)
        if not isinstance(self.prune, Pruner | None):
            raise SqlclassError(
                f"prune must be None or a pruner such as CostComplexity(), not {self.prune!r}."
            )
        check_first_split(self.first_split)
        if not isinstance(self.monotonic, Mapping | None):
            raise SqlclassError('monotonic must be a mapping, such as {"income": "increasing"}.')
        for name, direction in (self.monotonic or {}).items():
            check_choice(f"monotonic[{name!r}]", direction, DIRECTIONS)
        check_seed(self.seed)

    @abstractmethod
    def propose(self, level: Level, most: int, limits: Limits | None) -> Ranking:
        """The splits worth making at each node, the best first: at least `most`, if there are."""

    def impurity_criterion(self) -> Criterion:
        return VARIANCE if self.task == "regression" else CRITERIA["gini"]

    def measure(self) -> Measure:
        below = aside_below(self.missing, self.min_leaf)
        return Measure(self.impurity_criterion(), self.min_leaf, below)

    def layout(self, found: Survey) -> Layout:
        return Layout(self.max_bins, fractional=self.missing == "fractional")

    def improve(self, level: Level, decisions: Decisions, limits: Limits | None) -> Decisions:
        """A last chance to replace splits, before missing values are placed."""
        return decisions

    def finish(self, forest: Forest) -> Pruned:
        return self.prune.prune(forest) if self.prune else Pruned()

    def fit(self, data: Dataset) -> TreeModel:
        engine = as_dataset(data).engine
        if self.prune:
            self.prune.check_task(is_regression=self.task == "regression")
        with progress(f"Fitting {type(self).__name__}") as report, engine.workspace() as workspace:
            with reading_once(data, self.max_bins):
                found = survey(data, regression=self.task == "regression")
                stakes = self._stakes(found.target.feature)
                directions = read_directions(found, self.monotonic or {})
                forced = read_first_split(found, self.first_split) if self.first_split else None
                cuts = {forced.feature: forced.cut} if forced and forced.cut is not None else {}
                report(0, "coding the columns")
                folds = self.prune.extra_trees(found.usable.rows, self.seed) if self.prune else None
                layout = replace(self.layout(found), cuts=cuts, copies=folds.used if folds else 1)
                rows = prepare_rows(found, workspace, layout)
            with engine.tuned_for(found.usable.rows):
                if folds:
                    add_folds(rows, folds)
                rule = partial(self._choose_splits, forced=forced, directions=directions)
                forest = grow(rows, stakes, rule, self._stopping(forced), report)
                if forced and not forest.nodes[0].children:
                    raise SqlclassError(
                        f"first_split={self.first_split!r} does not part the rows in a way that "
                        "the other settings allow."
                    )
                forest.pinned = None if directions else [0] if forced else ()
                forest.keeps_first_split = forced is not None
                report(0.95, "pruning")
                pruned = self.finish(forest)
        cut_off = forest.nodes[0].children if forced and 0 in pruned.cut_off else pruned.cut_off
        nodes = subtree(forest.nodes, 0, cut_off)
        return TreeModel(
            **self.shared_fields(found),
            nodes=tuple(map(steadied, nodes)) if rows.tally.has_fractions else nodes,
            amounts=rows.amounts,
            stakes=stakes,
            pruning=pruned.steps,
        )

    def _stakes(self, target: Feature) -> Stakes:
        return Stakes(
            () if self.priors is None else read_priors(target, self.priors),
            () if self.costs is None else read_costs(target, self.costs),
            () if self.profits is None else read_per_class(target, "profits", self.profits, 0.0),
        )

    def _stopping(self, forced: Forced | None) -> Stopping:
        prune = self.prune

        def may_grow(node: Node, root: Node, outcome: Outcome) -> bool:
            if node.rows < max(self.min_split, 2 * self.min_leaf) - ROW_SLACK:
                return False
            is_forced = forced is not None and node is root
            return prune is None or is_forced or prune.may_keep_split(node, root, outcome)

        if prune is None:
            return Stopping(self.max_depth, may_grow, routes_to_leaves=self.finishes_on_rows)
        return Stopping(
            self.max_depth,
            may_grow,
            prune.weakness,
            prune.doomed,
            self.finishes_on_rows or prune.needs_rows(),
        )

    def _choose_splits(
        self, level: Level, forced: Forced | None, directions: Mapping[int, int]
    ) -> Decisions:
        limits = Limits.at(level, directions) if directions else None
        is_forced = forced is not None and level.depth == 0
        if forced and is_forced:
            ranking = self._forced_ranking(level.only([forced.feature]), forced, limits)
        else:
            most = len(level.features) if limits else 1 + self.competitors
            ranking = self.propose(level, most, limits)
        decisions = self._best_allowed(level, ranking, limits)
        if not is_forced:
            decisions = self.improve(level, decisions, limits)
        if self.missing == "surrogate":
            # As a surrogate, a monotonic feature could send rows either way.
            decisions = add_surrogates(level, decisions, self.surrogates, barred=directions)
        else:
            decisions = place_missing(level, decisions, self.missing)
        # Missing values have moved the children's heights since the candidates were checked.
        return {
            node_id: one
            for node_id, one in decisions.items()
            if limits is None
            or limits.allows(
                level, node_id, one.split.feature, one.children, one.split.known_branches
            )
        }

    def _forced_ranking(self, level: Level, forced: Forced, limits: Limits | None) -> Ranking:
        if forced.is_whole:
            return forced.candidates(level, self.measure())
        return self.without_thresholds().propose(level, 1, limits)

    def without_thresholds(self) -> TreeLearner:
        """A learner like this one that takes its best split, however weak."""
        return self

    def _best_allowed(self, level: Level, ranking: Ranking, limits: Limits | None) -> Decisions:
        kept = []
        for node_id, rivals in sorted(ranking.items()):
            if limits:
                rivals = [
                    one
                    for one in rivals
                    if limits.allows(
                        level,
                        node_id,
                        one.feature,
                        [branch.totals for branch in one.branches],
                        sum(branch.low is not None for branch in one.branches),
                    )
                ]
            kept += rivals[: 1 + self.competitors]
        decisions: Decisions = {}
        for candidate, decision in zip(kept, decide(level, kept), strict=True):
            best = decisions.setdefault(candidate.node, decision)
            if best is not decision:
                split = replace(best.split, competitors=(*best.split.competitors, decision.split))
                decisions[candidate.node] = replace(best, split=split)
        return decisions
