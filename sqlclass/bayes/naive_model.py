"""A fitted naive Bayes model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sqlclass.bayes.base import BayesModel
from sqlclass.bayes.cells import Cells
from sqlclass.bayes.factors import Factor
from sqlclass.bayes.likelihood import CURVES, Likelihood
from sqlclass.bayes.tally import Plan, Tally
from sqlclass.bayes.updating import Merger, merged, survey_like
from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.data.numeric import require
from sqlclass.errors import SqlclassError, listing


@dataclass(frozen=True, repr=False)
class NaiveBayesModel(BayesModel):
    kind = "naive_bayes"

    columns: tuple[Likelihood, ...]
    """One for each feature."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(len(self.columns) == len(self.features), "likelihoods")
        for feature, column in zip(self.features, self.columns, strict=True):
            column.check(feature, len(self.totals))

    @cached_property
    def factors(self) -> Sequence[Factor]:
        pairs = zip(self.features, self.columns, strict=True)
        return [column.factor(feature, self.smoothing) for feature, column in pairs]

    @property
    def families(self) -> dict[str, str]:
        """Each feature's kind of likelihood."""
        pairs = zip(self.features, self.columns, strict=True)
        return {feature.name: column.family for feature, column in pairs}

    def update(self, data: Dataset) -> NaiveBayesModel:
        """A model of the earlier rows and these together. Only these are read."""
        found = survey_like(as_dataset(data), self.target, self.features)
        classes = Merger(self.target, found.target.feature)
        if classes.feature != self.target and (self.given_priors or self.costs):
            unknown = [label for label in classes.feature.values if label not in self.target.values]
            raise SqlclassError(
                f"The new rows have the class {listing(map(self.target.type.python, unknown))}, "
                "which the model's priors or costs do not cover. Fit a new model."
            )
        plans, mergers = [], []
        for feature, column, profile in zip(
            self.features, self.columns, found.columns, strict=True
        ):
            cells = Cells(profile.feature if feature.is_category else feature, column.cuts)
            plans.append(Plan(profile, column.family, None if column.family in CURVES else cells))
            mergers.append(Merger(feature, profile.feature))
        tally = Tally(found, plans)
        sides = zip(mergers, self.columns, tally.likelihoods().values(), strict=True)
        return replace(
            self,
            target=classes.feature,
            features=tuple(merger.feature for merger in mergers),
            rows=self.rows + found.usable.rows,
            rows_without_target=self.rows_without_target + found.usable.rows_without_target,
            totals=classes.added(self.totals, tally.totals()),
            columns=tuple(merged(classes, *side) for side in sides),
        )
