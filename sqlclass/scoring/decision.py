"""Priors and costs, applied to class scores that were learned without them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.class_settings import Costs, Priors, read_costs, read_priors
from sqlclass.data.features import Feature
from sqlclass.data.numeric import are_moderate, require
from sqlclass.scoring.scorer import Scoring, Wanted, step
from sqlclass.scoring.softmax import TIE, constant, savings, softmax


@dataclass(frozen=True)
class Decision:
    totals: tuple[float, ...]
    """Each class's weight in training."""
    priors: tuple[float, ...] | None = None
    costs: tuple[tuple[float, ...], ...] | None = None

    @classmethod
    def of(
        cls,
        target: Feature,
        totals: Iterable[float],
        priors: Priors | None = None,
        costs: Costs | None = None,
    ) -> Decision:
        return cls(
            tuple(totals),
            None if priors is None else read_priors(target, priors),
            None if costs is None else read_costs(target, costs),
        )

    def check(self, target: Feature) -> None:
        classes = len(target.values)
        positive = [self.totals] if self.priors is None else [self.totals, self.priors]
        require(
            classes > 0
            and (self.costs is None or len(self.costs) == classes)
            and all(len(row) == classes for row in (*positive, *(self.costs or ())))
            and all(min(row) > 0 and are_moderate(row) for row in positive),
            "class totals, priors or costs",
        )

    def _factors(self, *, has_shares: bool = True) -> list[float]:
        """What the priors multiply each class's odds by, if those hold its share of training."""
        if self.priors is None:
            return [1.0] * len(self.totals)
        return prior_factors(self.priors, self.totals) if has_shares else list(self.priors)

    def scoring(
        self,
        target: Feature,
        scores: Sequence[ex.Expr],
        wanted: Wanted,
        *,
        steps: Sequence[Mapping[str, ex.Expr]] = (),
        has_shares: bool = True,
        unit: float = 1.0,
    ) -> Scoring:
        """From each class's log-odds. Scores tie when they differ by a tiny part of `unit`."""
        shifted = [
            score if factor == 1 else ex.binary(exp.Add, score, constant(math.log(factor)))
            for score, factor in zip(scores, self._factors(has_shares=has_shares), strict=True)
        ]
        return softmax(
            target, shifted, self.totals, wanted, costs=self.costs, steps=steps, tie=TIE * unit
        )

    def voting(
        self,
        target: Feature,
        votes: Sequence[ex.Expr],
        wanted: Wanted,
        steps: Sequence[Mapping[str, ex.Expr]],
    ) -> Scoring:
        """From each class's votes, of which some are above 0. It takes no logarithm."""
        weighed = [
            _times(vote, factor) for vote, factor in zip(votes, self._factors(), strict=True)
        ]
        whole = {"all_votes": ex.add(weighed)}
        named = {
            f"share_{label}": ex.binary(exp.Div, vote, step("all_votes"))
            for label, vote in enumerate(weighed)
        }
        shares = [step(name) for name in named]
        merits = savings(self.costs, shares) if self.costs else shares
        scoring = softmax(target, merits, self.totals, Wanted(), steps=[*steps, whole, named])
        return replace(scoring, probabilities=tuple(shares)) if wanted.probabilities else scoring


def prior_factors(priors: Sequence[float], totals: Sequence[float]) -> list[float]:
    """What turns each class's share of training into its prior. Empty if there are no priors."""
    whole = sum(totals)
    pairs = zip(priors, totals, strict=False)
    return [prior * whole / total if total else 0.0 for prior, total in pairs]


def _times(value: ex.Expr, factor: float) -> ex.Expr:
    return value if factor == 1 else ex.binary(exp.Mul, value, constant(factor))
