"""What a node's sums mean: its weight, its prediction and its risk."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import mul

from sqlclass.scoring.decision import prior_factors
from sqlclass.scoring.softmax import preference

Sums = Sequence[float]

TIE = 1e-12
"""Gains and shares this close are equal: the same quantity, rounded along another path."""


@dataclass(frozen=True)
class Stakes:
    """What the classes mean to the user. Each is empty if it was not given."""

    priors: tuple[float, ...] = ()
    costs: tuple[tuple[float, ...], ...] = ()
    """By the actual class, then the predicted one."""
    profits: tuple[float, ...] = ()


@dataclass(frozen=True)
class Classes:
    totals: Sums
    """Each class's weight in the whole training data."""
    stakes: Stakes = Stakes()

    @cached_property
    def preferred(self) -> list[int]:
        return preference(self.totals)

    @cached_property
    def _prior_factors(self) -> list[float]:
        return prior_factors(self.stakes.priors, self.totals)

    @cached_property
    def split_factors(self) -> list[float]:
        """What each class's weight counts for in choosing splits; empty if all count alike.

        These are Breiman's altered priors: the prior times the cost of mistaking the class.
        """
        if not self.stakes.costs:
            return self._prior_factors
        at_stake = [sum(row) - len(row) * min(row) for row in self.stakes.costs]
        at_stake = [max(stake, 1e-9 * max(at_stake)) or 1 for stake in at_stake]
        factors = list(map(mul, at_stake, self._prior_factors or [1.0] * len(at_stake)))
        return [f * sum(self.totals) / sum(map(mul, factors, self.totals)) for f in factors]

    def weight(self, sums: Sums) -> float:
        return sum(sums)

    def for_splits(self, sums: Sums) -> Sums:
        return list(map(mul, sums, self.split_factors)) or sums

    def with_priors(self, sums: Sums) -> Sums:
        return list(map(mul, sums, self._prior_factors)) or sums

    def is_pure(self, sums: Sums) -> bool:
        return sum(part > 0 for part in sums) < 2

    def probabilities(self, sums: Sums) -> list[float]:
        adjusted = self.with_priors(sums)
        weight = sum(adjusted)
        return [part / weight for part in adjusted]

    def label(self, sums: Sums) -> int:
        merits = adjusted = self.with_priors(sums)
        if self.stakes.costs:
            merits = [-sum(map(mul, adjusted, of)) for of in zip(*self.stakes.costs, strict=True)]
        enough = max(merits) - 1e-9 * max(map(abs, merits))
        return next(label for label in self.preferred if merits[label] >= enough)

    def height(self, sums: Sums) -> float:
        """What a monotonic feature may only raise, or only lower: the last class's share."""
        return sums[-1] / sum(sums)

    def risk(self, sums: Sums, measure: str = "error") -> float:
        """The total loss of a node's own rows: the cost of its errors, or its Brier score."""
        return self.loss(sums, sums, measure)[1] if any(sums) else 0.0

    def loss(self, fitted: Sums, rows: Sums, measure: str) -> tuple[float, float, float]:
        """The weight, loss and squared loss of `rows`, at a node that was fitted to `fitted`."""
        if measure == "brier":
            fitted, rows = self.for_splits(fitted), self.for_splits(rows)
            weight = sum(fitted)
            squares = sum(map(mul, fitted, fitted)) / weight**2
            losses = [(1 + squares) / 2 - part / weight for part in fitted]
        else:
            label, rows, costs = self.label(fitted), self.with_priors(rows), self.stakes.costs
            losses = [costs[k][label] if costs else k != label for k in range(len(rows))]
        weighted = list(map(mul, rows, losses))
        return sum(rows), sum(weighted), sum(map(mul, weighted, losses))


@dataclass(frozen=True)
class Amounts:
    """A numeric target. Sums are of (y - centre) / scale, which keeps their digits."""

    centre: float
    scale: float

    @property
    def split_factors(self) -> list[float]:
        return []

    def weight(self, sums: Sums) -> float:
        return sums[0]

    def is_pure(self, sums: Sums) -> bool:
        return self.risk(sums) <= TIE * sums[0]

    def mean(self, sums: Sums) -> float:
        return self.centre + self.scale * self.height(sums)

    def deviation(self, sums: Sums) -> float:
        return 0.0 if self.is_pure(sums) else self.scale * math.sqrt(self.risk(sums) / sums[0])

    def height(self, sums: Sums) -> float:
        return sums[1] / sums[0]

    def risk(self, sums: Sums, measure: str = "error") -> float:
        """The squared error about the node's mean, in units of `scale` squared."""
        return max(0.0, sums[2] - sums[1] ** 2 / sums[0]) if sums[0] else 0.0

    def loss(self, fitted: Sums, rows: Sums, measure: str) -> tuple[float, float, float]:
        """As for classes. `rows` has the sums of the powers of y up to the fourth."""
        mean = self.height(fitted)
        second, fourth = (
            sum(math.comb(power, k) * rows[k] * (-mean) ** (power - k) for k in range(power + 1))
            for power in (2, 4)
        )
        return rows[0], second, fourth


Outcome = Classes | Amounts


def heaviest(outcome: Outcome, groups: Sequence[Sums]) -> int:
    return max(range(len(groups)), key=lambda at: outcome.weight(groups[at]))
