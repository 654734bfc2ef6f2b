"""ID3 and CART, which take the split that is best by one criterion."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import dataclass, replace

from sqlclass.data.survey import Survey
from sqlclass.errors import SqlclassError
from sqlclass.settings import check_choice, check_number
from sqlclass.trees.candidates import Candidate, Ranking
from sqlclass.trees.cost_complexity import CostComplexity
from sqlclass.trees.criteria import CRITERIA, VARIANCE, Criterion
from sqlclass.trees.learner import TreeLearner
from sqlclass.trees.level import Level
from sqlclass.trees.mdl import MDL
from sqlclass.trees.monotonic import Limits
from sqlclass.trees.outcome import TIE, Amounts
from sqlclass.trees.pruning import Pruner
from sqlclass.trees.rows import Layout
from sqlclass.trees.screen import screened
from sqlclass.trees.search import Search
from sqlclass.trees.sieve import sieved


@dataclass(frozen=True, kw_only=True, repr=False)
class _ImpurityLearner(TreeLearner):
    can_regress = True

    criterion: str
    min_gain: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        choices = [name for name in CRITERIA if name != "twoing" or not self.is_multiway]
        check_choice("criterion", self.criterion, choices)
        if self.task == "regression" and self.criterion != self._usual_criterion():
            raise SqlclassError("A regression tree splits by squared error. Leave out criterion.")
        check_number("min_gain", self.min_gain, 0)

    def _usual_criterion(self) -> object:
        return self.__dataclass_fields__["criterion"].default

    def impurity_criterion(self) -> Criterion:
        return VARIANCE if self.task == "regression" else CRITERIA[self.criterion]

    @property
    def _can_bound_cuts(self) -> bool:
        """Bounds are for the one best cut of a node, by a plain concave impurity."""
        is_plain = self.criterion in ("gini", "entropy", "error", "relative_gain")
        is_free = not (self.competitors or self.monotonic or self.first_split)
        return is_plain and is_free and self.missing in ("auto", "side")

    def layout(self, found: Survey) -> Layout:
        # MDL prices a cut by its node's different values, most of which a sieve never reads.
        sieves = self._can_bound_cuts and not isinstance(self.prune, MDL)
        return replace(super().layout(found), sieves=sieves)

    def without_thresholds(self) -> TreeLearner:
        return replace(self, min_gain=0)

    def propose(self, level: Level, most: int, limits: Limits | None) -> Ranking:
        measure = self.measure()
        search = Search(measure, self.is_multiway, self.missing, limits)
        narrowed = sieved if any(coding.sieve for coding in level.rows.codings) else screened
        with narrowed(level, search) if self._can_bound_cuts else nullcontext(level) as hopeful:
            ranking = search.best(hopeful, most)
        unit = level.outcome.scale**2 if isinstance(level.outcome, Amounts) else 1

        def is_worth_making(found: Candidate) -> bool:
            score: float = getattr(found.scores, measure.criterion.score)
            return found.scores.gain > TIE and score >= self.min_gain / unit - TIE

        return {at: list(filter(is_worth_making, rivals)) for at, rivals in ranking.items()}


@dataclass(frozen=True, kw_only=True, repr=False)
class ID3(_ImpurityLearner):
    """One branch for each category; a numeric column is cut in two at its best boundary."""

    is_multiway = True

    criterion: str = "entropy"


@dataclass(frozen=True, kw_only=True, repr=False)
class CART(_ImpurityLearner):
    """Two-way splits by category subsets and midpoint cuts, pruned on held-out rows."""

    criterion: str = "gini"
    prune: Pruner | None = CostComplexity()  # noqa: RUF009 (it is immutable)
