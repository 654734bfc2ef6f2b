"""Preparation steps and a learner, as one learner."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.errors import SqlclassError, listing
from sqlclass.model import Learner, Model
from sqlclass.prepare.applying import apply_stage, with_rows_prepared
from sqlclass.prepare.model import PreparedModel, needed_for, prepared_model
from sqlclass.prepare.step import Step, bare_feature
from sqlclass.settings import changed_part


@dataclass(frozen=True, init=False, repr=False)
class Pipeline(Learner[PreparedModel]):
    """`Pipeline(step, ..., learner)`. Every fit, as in each fold, fits the steps afresh."""

    steps: tuple[Step, ...]
    learner: Learner[Model]

    def __init__(
        self,
        *parts: Step | Learner[Model],
        steps: tuple[Step, ...] = (),
        learner: Learner[Model] | None = None,
    ) -> None:
        # The keywords are the fields, so that dataclasses.replace works.
        given: list[object] = [*steps, *parts, *([] if learner is None else [learner])]
        *before, last = given or [None]
        if not isinstance(last, Learner):
            raise SqlclassError(
                f"A Pipeline ends with a learner, as in Pipeline(Fill(), CART()), not {last!r}."
            )
        for part in before:
            if not isinstance(part, Step):
                raise SqlclassError(
                    f"Before its learner a Pipeline takes steps such as Fill(), not {part!r}."
                )
        if isinstance(last, Pipeline):
            before, last = [*before, *last.steps], last.learner
        object.__setattr__(self, "steps", tuple(before))
        object.__setattr__(self, "learner", last)

    @property
    def task(self) -> str:
        return str(getattr(self.learner, "task", "classification"))

    def with_settings(self, changes: Mapping[str, Any]) -> Self:
        """A step goes by its kind or its number from 1, as in "Fill.method" or "2.method"."""
        steps, others = list(self.steps), {}
        of_step: dict[int, dict[str, Any]] = defaultdict(dict)
        for name, value in changes.items():
            part, _, rest = name.partition(".")
            if (place := self._place_of(part)) is None:
                self._refuse_setting_of_step(name, changes.get("learner", self.learner))
                others[name] = value
            elif rest:
                of_step[place][rest] = value
            else:
                steps[place] = value
        for place, settings in of_step.items():
            steps[place] = changed_part(f"Step {place + 1}", steps[place], settings)
        return Learner.with_settings(replace(self, steps=tuple(steps)), others)

    def _place_of(self, name: str) -> int | None:
        places = [
            place
            for place, step in enumerate(self.steps)
            if name.lower() in (str(place + 1), type(step).__name__.lower())
        ]
        if len(places) > 1:
            numbers = listing(str(place + 1) for place in places)
            raise SqlclassError(f"Several steps are a {name}. Name one by its number: {numbers}.")
        return places[0] if places else None

    def _refuse_setting_of_step(self, name: str, learner: object) -> None:
        for step in self.steps:
            if name in (field.name for field in fields(step)) and not hasattr(learner, name):
                raise SqlclassError(
                    f"{name!r} is a step's setting. Write '{type(step).__name__}.{name}'."
                )

    def fit(self, data: Dataset) -> PreparedModel:
        prepared, stages = as_dataset(data), []
        data.roles.required_target()
        for step in self.steps:
            if step.needs_classes and self.task == "regression":
                raise SqlclassError(f"{step!r} needs classes, so it cannot go before a regression.")
            stages.append(tuple(step.changes(prepared)))
            prepared = apply_stage(stages[-1], prepared)
        inner = with_rows_prepared(stages, self.learner).fit(prepared)
        _, raw = needed_for(inner.features, stages)
        changed = {change.name for stage in stages for change in stage}
        untouched = {one.name: one for one in inner.features if one.name not in changed}
        columns = [
            untouched.get(name) or bare_feature(data, name) for name in data.columns if name in raw
        ]
        return prepared_model(repr(self), columns, stages, inner)

    def __repr__(self) -> str:
        return f"Pipeline({', '.join(map(repr, (*self.steps, self.learner)))})"
