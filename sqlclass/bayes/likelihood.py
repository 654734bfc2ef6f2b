"""What naive Bayes keeps about one feature. It is enough to add more rows to, later."""

from __future__ import annotations

from dataclasses import dataclass

from sqlclass.bayes.amounts import Moments, are_amounts
from sqlclass.bayes.cells import Cells, Cuts
from sqlclass.bayes.curves import Curve, Gaussian, Kernel, Poisson
from sqlclass.bayes.density import MOST_CLUSTERS
from sqlclass.bayes.factors import Factor, Table
from sqlclass.data.features import Feature
from sqlclass.data.numeric import require

CURVES: dict[str, type[Curve]] = {"gaussian": Gaussian, "poisson": Poisson, "kernel": Kernel}
FAMILIES = ("categorical", "discretised", *CURVES)


@dataclass(frozen=True)
class Likelihood:
    family: str
    cuts: Cuts = ()
    counts: tuple[tuple[float, ...], ...] = ()
    """For categories and bins: the weights, by cell and then by class."""
    clusters: tuple[tuple[Moments, ...], ...] = ()
    """For a curve: each class's known values. Only a kernel has them in more than one group."""

    def check(self, feature: Feature, classes: int) -> None:
        fits = self.family in FAMILIES and feature.is_category == (self.family == "categorical")
        if self.family in CURVES:
            fits &= feature.type.is_number and len(self.clusters) == classes
            fits &= all(len(clusters) <= MOST_CLUSTERS for clusters in self.clusters)
            if self.family == "poisson":
                fits &= all(one.mean >= 0 for clusters in self.clusters for one in clusters)
        else:
            fits &= len(self.counts) == Cells(feature, self.cuts).size
            fits &= all(are_amounts(counts, classes) for counts in self.counts)
        require(fits, f"likelihoods for {feature.name!r}")

    def factor(self, feature: Feature, smoothing: float) -> Factor:
        if self.family in CURVES:
            return CURVES[self.family](feature.name, self.clusters)
        return Table(Cells(feature, self.cuts), dict(enumerate(self.counts)), smoothing)
