"""A model that decides by a cut-off on another model's probability."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.data.source import Source
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.display import shown
from sqlclass.model import Model
from sqlclass.scoring.inputs import Inputs
from sqlclass.scoring.scorer import Scoring, Wanted
from sqlclass.scoring.softmax import greatest
from sqlclass.settings import check_number, check_whole
from sqlclass.storage import Embedded

_UNTOUCHED_BY_A_CUTOFF = ("leaves", "depth", "importance")


@dataclass(frozen=True, repr=False)
class CutoffModel(Model):
    """Predicts the positive class above the cut-off, and otherwise the likeliest of the others."""

    kind = "cutoff"

    inner: Embedded[Model]
    cutoff: float
    positive_place: int
    """Where the positive class stands in the target's classes."""

    def __post_init__(self) -> None:
        if (self.target, self.features) != (self.model.target, self.model.features):
            raise SqlclassError("Its columns are not those of the model inside it.")
        if len(self.target.values) < 2:
            raise SqlclassError("A cut-off needs a model of at least two classes.")
        # Below 0 is how every case is selected, also one with a probability of 0.
        check_number("cutoff", self.cutoff, -1, 1)
        check_whole("positive_place", self.positive_place, 0, len(self.target.values) - 1)

    @classmethod
    def around(cls, model: Model, cutoff: float, positive: object) -> CutoffModel:
        if not model.target.is_category:
            raise SqlclassError("A regression model has no probabilities to cut.")
        positive = model.own_positive if positive is None else positive
        if positive is None:
            raise SqlclassError("Say which class the cut-off is for, with positive=.")
        check_number("cutoff", cutoff, -1, 1)
        model = model.model if isinstance(model, CutoffModel) else model
        return cls(
            target=model.target,
            features=model.features,
            learner=f"{model.learner} at cut-off {cutoff:.6g}",
            rows=model.rows,
            rows_without_target=model.rows_without_target,
            inner=Embedded(model),
            cutoff=float(cutoff),
            positive_place=model.target.required_place("class", positive),
        )

    @property
    def model(self) -> Model:
        """The model that gives the probabilities."""
        return self.inner.model

    @property
    def positive(self) -> object:
        return self.classes[self.positive_place]

    @property
    def own_positive(self) -> object:
        return self.positive

    @property
    def used_features(self) -> tuple[Feature, ...]:
        return self.model.used_features

    def categorised(self, source: Source) -> Iterator[tuple[Sequence[Feature], Source]]:
        return self.model.categorised(source)

    def __getattr__(self, name: str) -> Any:
        if name not in _UNTOUCHED_BY_A_CUTOFF:
            raise AttributeError(f"A cut-off model has no {name!r}; its .model may have.")
        return getattr(self.model, name)

    def scoring(self, inputs: Inputs, wanted: Wanted) -> Scoring:
        scoring = self.model.scoring(inputs, replace(wanted, probabilities=True))
        shares = list(scoring.probabilities)
        labels = [self.target.type.literal(label) for label in self.target.values]
        share, label = shares.pop(self.positive_place), labels.pop(self.positive_place)
        otherwise = ex.case(zip(shares[:-1], labels, strict=False), labels[-1], of=greatest(shares))
        is_above = ex.binary(exp.GT, share, ex.number(self.cutoff))
        return replace(
            scoring,
            prediction=ex.case([(is_above, label)], otherwise),
            probabilities=scoring.probabilities if wanted.probabilities else (),
        )

    def __str__(self) -> str:
        name = shown(self.target.labels[self.positive_place])
        return (
            f"Predicts {name} just where its probability is above {self.cutoff:.6g}, whatever "
            f"class is shown below.\n{self.model}"
        )
