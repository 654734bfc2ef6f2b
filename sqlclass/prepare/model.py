"""A model that prepares raw columns for another."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.data.features import Feature, check_names
from sqlclass.data.roles import Roles
from sqlclass.data.source import Source
from sqlclass.errors import SqlclassError
from sqlclass.export.exportable import Exportable
from sqlclass.model import Model
from sqlclass.prepare.applying import apply_stage, apply_stages, with_rows_prepared
from sqlclass.prepare.changes import Stage
from sqlclass.prepare.operands import CleanInput
from sqlclass.scoring.inputs import Input, Inputs
from sqlclass.scoring.scorer import STEP_PREFIX, Scorer, Scoring, Wanted, step
from sqlclass.storage import Embedded
from sqlclass.wording import readable

if TYPE_CHECKING:
    import pandas as pd

_OWN_STEP = re.compile(STEP_PREFIX + r"prepared_(\d+)_")


@dataclass(frozen=True, repr=False)
class _Chain(Exportable):
    """The stages' expressions, then those of whatever scores the prepared columns."""

    stages: tuple[Stage, ...]
    model: Scorer

    @property
    def used_features(self) -> tuple[Feature, ...]:
        _, raw = needed_for(self.model.used_features, self.stages)
        return tuple(feature for feature in self.features if feature.name in raw)

    def scoring(self, inputs: Inputs, wanted: Wanted) -> Scoring:
        made: dict[str, tuple[ex.Expr, bool]] = {}

        def read_one(feature: Feature) -> Input:
            if feature.name not in made:
                return replace(inputs[feature.name], feature=feature)
            value, is_clean = made[feature.name]
            return (CleanInput if is_clean else Input)(feature, value, feature.type)

        def read(features: Iterable[Feature]) -> Inputs:
            return {feature.name: read_one(feature) for feature in features}

        nesting, steps = _nesting(inputs), []
        stages, _ = needed_for(self.model.used_features, self.stages)
        for number, stage in enumerate(filter(None, stages)):
            named = {f"prepared_{nesting}_{number}_{at}": one for at, one in enumerate(stage)}
            steps.append({name: one.write(read(one.reads)) for name, one in named.items()})
            made |= {one.name: (step(name), one.is_clean) for name, one in named.items()}
        scoring = self.model.scoring(read(self.model.used_features), wanted)
        return replace(scoring, steps=(*steps, *scoring.steps))


@dataclass(frozen=True, repr=False)
class PreparedModel(Model):
    """Its features are raw columns. It also offers what the inner model does, such as `rules`."""

    kind = "prepared"

    stages: tuple[Stage, ...]
    inner: Embedded[Model]

    def __post_init__(self) -> None:
        check_names(self.features)
        _, raw = needed_for(self.model.features, self.stages)
        if self.target != self.model.target or raw != {one.name for one in self.features}:
            raise SqlclassError("The preparation does not fit the model that follows it.")
        if any(len({change.name for change in stage}) < len(stage) for stage in self.stages):
            raise SqlclassError("A preparation step changes one column twice.")

    @property
    def model(self) -> Model:
        """The learner's own model, which reads prepared columns."""
        return self.inner.model

    @property
    def own_positive(self) -> object:
        return self.model.own_positive

    @property
    def used_features(self) -> tuple[Feature, ...]:
        return self._before(self.model).used_features

    def scoring(self, inputs: Inputs, wanted: Wanted) -> Scoring:
        return self._before(self.model).scoring(inputs, wanted)

    def categorised(self, source: Source) -> Iterator[tuple[Sequence[Feature], Source]]:
        data = Dataset(source, Roles())
        for stage in needed_for(self.model.used_features, self.stages)[0]:
            listed = [(change.reads[0], seen) for change in stage if (seen := change.seen)]
            yield [replace(column, categories=seen) for column, seen in listed], data.source
            data = apply_stage(stage, data)
        yield from self.model.categorised(data.source)

    def _before(self, scorer: Scorer) -> _Chain:
        return _Chain(self.target, self.features, self.stages, scorer)

    def prepare(self, data: Dataset) -> Dataset:
        """The rows as the inner model sees them, lazily."""
        return apply_stages(self.stages, as_dataset(data))

    def preparation(self) -> pd.DataFrame:
        """What each step, counted from 1, does to each column."""
        import pandas as pd

        return pd.DataFrame(self._described(), columns=["step", "column", "change"])

    def _described(self) -> list[tuple[int, str, str]]:
        numbered = enumerate(self.stages, start=1)
        return [(number, one.name, one.words()) for number, stage in numbered for one in stage]

    def __str__(self) -> str:
        lines = [
            f"{number}. {readable(name)}: {words if words.isprintable() else repr(words)}"
            for number, name, words in self._described()
        ]
        return "\n".join(
            ["Preparation", *(lines or ["No column is changed."]), "", str(self.model)]
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "inner":
            raise AttributeError(name)
        found = getattr(self.model, name)
        return self._on_raw_rows(found) if callable(found) else found

    def _on_raw_rows(self, method: Callable[..., object]) -> Callable[..., object]:
        """The inner model's method, such that rows go in prepared and a model comes out so."""

        def prepared(value: object) -> object:
            return with_rows_prepared(self.stages, value)

        @wraps(method)
        def call(*values: object, **named: object) -> object:
            result = method(*map(prepared, values), **{k: prepared(v) for k, v in named.items()})
            if isinstance(result, Model):
                known = {one.name for one in self.features}
                added = [one for one in result.features if one.name not in known]
                return prepared_model(self.learner, [*self.features, *added], self.stages, result)
            return self._before(result) if isinstance(result, Scorer) else result

        return call


def prepared_model(
    learner: str, columns: Iterable[Feature], stages: Sequence[Stage], inner: Model
) -> PreparedModel:
    """`columns` are the raw ones. Only those and the changes that `inner` needs are kept."""
    needed, raw = needed_for(inner.features, stages)
    return PreparedModel(
        target=inner.target,
        features=tuple(column for column in columns if column.name in raw),
        learner=learner,
        rows=inner.rows,
        rows_without_target=inner.rows_without_target,
        stages=needed,
        inner=Embedded(inner),
    )


def needed_for(
    features: Iterable[Feature], stages: Sequence[Stage]
) -> tuple[tuple[Stage, ...], set[str]]:
    """The changes that lead to these prepared columns, and the raw columns that they start from."""
    names, needed = {feature.name for feature in features}, []
    for stage in reversed(stages):
        needed.append(tuple(change for change in stage if change.name in names))
        names -= {change.name for change in needed[-1]}
        names |= {column.name for change in needed[-1] for column in change.reads}
    return tuple(reversed(needed)), names


def _nesting(inputs: Inputs) -> int:
    """A number that keeps step names apart from those of any prepared model around this one."""
    columns = (column for one in inputs.values() for column in one.value.find_all(exp.Column))
    matches = (_OWN_STEP.match(column.name) for column in columns)
    return 1 + max((int(match[1]) for match in matches if match), default=0)
