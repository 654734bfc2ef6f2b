"""Counts the categories that a model never saw in training."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.data.source import Source
from sqlclass.errors import warn
from sqlclass.scoring.inputs import from_source
from sqlclass.scoring.scorer import Scorer
from sqlclass.scoring.shortcuts import Shortcuts

_MOST_REPORTED = 10


class Unseen(NamedTuple):
    column: str
    rows: int
    example: str


def count_unseen(model: Scorer, source: Source) -> list[Unseen]:
    return [one for part in model.categorised(source) for one in _count(*part)]


def _count(features: Iterable[Feature], source: Source) -> list[Unseen]:
    inputs = from_source(features, source)
    if not inputs:
        return []
    shortcuts = Shortcuts(source, inputs)
    measures: list[ex.Expr] = []
    for one in inputs.values():
        place = shortcuts.place(one)
        is_seen = one.among(one.feature.values) if place is None else ex.negated(ex.is_null(place))
        value = source.engine.fill(
            "files/unseen", value=one.value, is_known=one.is_known(), is_seen=is_seen
        )
        measures += [exp.Count(this=value), exp.Min(this=ex.cast(value, exp.DType.TEXT))]
    (found,) = source.engine.rows(source.select(measures))
    return [one for one in map(Unseen, inputs, found[::2], found[1::2]) if one.rows]


def report_unseen(model: Scorer, source: Source) -> None:
    if not (found := count_unseen(model, source)):
        return
    parts = [
        f"{one.rows:,} row{'s' * (one.rows > 1)} in {one.column!r} (such as {one.example!r})"
        for one in found[:_MOST_REPORTED]
    ]
    if len(found) > _MOST_REPORTED:
        parts.append(f"more in {len(found) - _MOST_REPORTED:,} other columns")
    warn(f"Scored with a category unseen in training: {', '.join(parts)}.")
