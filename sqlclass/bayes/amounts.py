"""The numbers that a Bayes model stores: weights, and the moments of numeric columns.

Sums of doubles differ in their last bits with the order of the rows, so they are stored rounded.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlclass import expressions as ex
from sqlclass.data.numeric import require

_WEIGHT_DIGITS = 10
_MOST_DIGITS = 12
_LARGEST_AMOUNT = 1e250


def settled(weight: float) -> float:
    is_exact = weight < 2**53 and float(weight).is_integer()
    return float(weight if is_exact else f"{weight:.{_WEIGHT_DIGITS}g}")


def settled_sums(vectors: Iterable[Sequence[float]], size: int) -> tuple[float, ...]:
    return tuple(settled(math.fsum(column)) for column in zip([0.0] * size, *vectors, strict=True))


def are_amounts(values: Sequence[float], size: int) -> bool:
    return len(values) == size and all(0 <= value <= _LARGEST_AMOUNT for value in values)


@dataclass(frozen=True)
class Moments:
    """Some values of one column: at least one."""

    rows: float
    weight: float
    mean: float
    variance: float
    """Around `mean`, weighted, with no correction for the sample size."""

    def __post_init__(self) -> None:
        is_sound = are_amounts([self.rows, self.weight, self.variance], 3)
        in_range = self.rows >= 1 and self.weight > 0 and abs(self.mean) <= 2 * ex.LARGEST
        require(is_sound and in_range, "means and variances")

    @property
    def sample_variance(self) -> float:
        return self.variance * (self.rows / (self.rows - 1)) if self.rows > 1 else 0.0

    def settled(self, most_digits: int = _MOST_DIGITS) -> Moments:
        # The more terms a sum has, the more of its digits are noise.
        digits = max(6, min(most_digits, _MOST_DIGITS - int(0.6 * math.log10(self.rows))))
        variance = float(f"{self.variance:.{digits}g}")
        # The mean keeps the digits that matter beside the spread, however far from 0 it lies.
        mean = self.mean
        if variance:
            mean = round(mean, digits - 1 - math.floor(math.log10(variance) / 2)) + 0.0
        return Moments(self.rows, settled(self.weight), mean, variance)


def pooled(parts: Sequence[Moments]) -> Moments:
    """The moments of all the parts' values together."""
    weight = math.fsum(part.weight for part in parts)
    origin = max(parts, key=lambda part: (part.weight, part.mean)).mean
    offset = math.fsum(part.weight / weight * (part.mean - origin) for part in parts)
    variance = math.fsum(
        part.weight / weight * (part.variance + (part.mean - origin - offset) ** 2)
        for part in parts
    )
    return Moments(sum(part.rows for part in parts), weight, origin + offset, variance)
