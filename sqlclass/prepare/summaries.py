"""Weighted summaries of columns. Each is the same whatever the order of the rows."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from sqlclass import expressions as ex
from sqlclass.data.bins import Floats
from sqlclass.data.moments import exact_weight
from sqlclass.data.survey import Profile, Survey
from sqlclass.errors import SqlclassWarning
from sqlclass.types import Plain


@contextmanager
def quietly() -> Iterator[None]:
    """For a look at rows that a learner will look at too, and warn about once."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SqlclassWarning)
        yield


def modes(found: Survey, columns: Sequence[Profile]) -> list[Plain | None]:
    if not columns:
        return []
    weight = ex.alias(exact_weight(found), "weight")
    queries = [
        found.engine.fill(
            "prepare/mode",
            index=index,
            rows=found.rereading.select([ex.alias(column.value, "value"), weight]),
        )
        for index, column in enumerate(columns)
    ]
    texts = dict(found.rereading.rows_of_each(queries))
    return [
        column.feature.type.parse(texts[index]) if index in texts else None
        for index, column in enumerate(columns)
    ]


@dataclass(frozen=True)
class Tally:
    """A row for each of a column's categories, in order, and a last one for missing values."""

    rows: Floats
    weights: Floats
    """With a column for each class; a single one if the target is a number."""


def tallies(found: Survey, columns: Sequence[Profile]) -> list[Tally]:
    if not columns:
        return []
    target = found.target
    shared = [
        ex.alias(target.value if target.feature.is_category else ex.number(0), "label"),
        ex.alias(exact_weight(found), "weight"),
        ex.alias(found.usable.frequency, "frequency"),
    ]
    queries = [
        found.engine.fill(
            "prepare/class_counts",
            index=index,
            rows=found.rereading.select([ex.alias(column.value, "value"), *shared]),
        )
        for index, column in enumerate(columns)
    ]
    labels = {text: at for at, text in enumerate(target.printed or ["0"])}
    places = [{text: at for at, text in enumerate([*one.printed, None])} for one in columns]
    tables = [Tally(np.zeros(len(one)), np.zeros((len(one), len(labels)))) for one in places]
    for index, value, label, rows, weight in found.rereading.rows_of_each(queries):
        tables[index].rows[places[index][value]] += rows
        tables[index].weights[places[index][value], labels[label]] = weight
    return tables
