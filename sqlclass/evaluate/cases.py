"""Scored rows, kept so that every measure can be counted without scoring again.

The columns are `actual` and `predicted` (a place in the classes, or a number), a score for each
class, `weight` (times the frequency), `n` (the frequency), and perhaps `leaf` and `fold`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import duckdb
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.source import Source, select
from sqlclass.engines.base import Engine, Temporary
from sqlclass.engines.duck import DuckDBEngine
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.truth import Truth
from sqlclass.scoring.predictions import scoring_for
from sqlclass.scoring.scorer import Scorer, Scoring, Wanted
from sqlclass.templates import Hole

MOST_NUMBERS_FETCHED = 30_000
"""Cases that merge into no more numbers than this leave the user's database."""

_FEW_CLASSES = 4
_AMOUNTS = ("weight", "n")


@dataclass(frozen=True, eq=False)
class Cases:
    engine: Engine
    relation: ex.Expr
    columns: tuple[str, ...]
    """All but the weight and the frequency."""
    table: Temporary
    """Holding it keeps it alive."""
    is_weighted: bool

    def fill(self, template: str, /, **holes: Hole) -> ex.Expr:
        if not self.table.release.alive:
            raise SqlclassError(
                "This report's scores were in a working table, which went when the database was "
                "closed. Ask for its measures before closing."
            )
        return self.engine.fill(f"evaluate/{template}", cases=self.relation, **holes)

    def rows(self, template: str, /, **holes: Hole) -> list[tuple[Any, ...]]:
        return self.engine.rows(self.fill(template, **holes))

    def of_fold(self, fold: int) -> Cases:
        is_in = ex.binary(exp.EQ, ex.column("fold"), ex.number(fold))
        return replace(self, relation=select(self.engine, self.relation, [exp.Star()], is_in))

    def scaled(self, factor: float) -> Cases:
        """The same cases, each counting `factor` times as much."""
        if factor == 1:
            return self
        amounts = [
            ex.alias(ex.binary(exp.Mul, ex.column(name), ex.number(factor)), name)
            for name in _AMOUNTS
        ]
        columns = [*map(ex.column, self.columns), *amounts]
        return replace(self, relation=select(self.engine, self.relation, columns), is_weighted=True)


def score_name(place: int) -> str:
    return f"score_{place}"


def named(values: Mapping[str, ex.Expr]) -> list[ex.Expr]:
    return [ex.alias(value, name) for name, value in values.items()]


def fullest_scoring(model: Scorer, source: Source) -> Scoring:
    """The prediction, with the probabilities and the leaf if the model has them."""
    has_classes = model.target.is_category
    try:
        return scoring_for(model, source, Wanted(has_classes, leaf=True), any_order=True)
    except SqlclassError:  # Any other cause than a lack of leaves is raised again.
        return scoring_for(model, source, Wanted(probabilities=has_classes))


def usable_part(truth: Truth, rows: Source) -> Source:
    return rows.where(truth.usable.condition) if truth.usable.condition else rows


def score_rows(model: Scorer, truth: Truth, rows: Source, fold: int | None = None) -> ex.Expr:
    """A query for the cases of some of the truth's rows. Leaves mean nothing across folds."""
    target = truth.target
    if fold is None:
        scoring = fullest_scoring(model, rows)
        outputs = {name: value for name, value in scoring.extras if name == "leaf"}
    else:
        scoring = scoring_for(model, rows, Wanted(target.is_category), any_order=True)
        outputs = {"fold": ex.number(fold)}
    probability_of = dict(zip(model.target.values, scoring.probabilities, strict=True))
    for place, label in enumerate(target.values):
        outputs[score_name(place)] = ex.double(probability_of.get(label, ex.number(0.0)))
    outputs |= {"actual": truth.actual, **truth.amounts()}
    usable = usable_part(truth, rows)
    scored = scoring.select(usable.relation, [], outputs | {"label": scoring.prediction})
    predicted = truth.coded(ex.column("label"))
    columns = [*map(ex.column, outputs), ex.alias(predicted, "predicted")]
    return select(rows.engine, exp.Paren(this=scored), columns)


def store(engine: Engine, query: ex.Expr) -> Cases:
    """Run the scoring, once, into a working table."""
    table = Temporary(engine, query)
    stored = engine.describe(table.table)
    ones = {name: ex.number(1.0) for name in _AMOUNTS if name not in stored}
    relation = select(engine, table.table, [exp.Star(), *named(ones)])
    columns = tuple(name for name in stored if name not in _AMOUNTS)
    return Cases(engine, relation, columns, table, is_weighted=not ones)


def joined(parts: Sequence[Cases]) -> Cases:
    """The cases of all the parts in one table, which takes the place of theirs."""
    if len(parts) == 1:
        return parts[0]
    whole = store(parts[0].engine, ex.union_all([part.relation for part in parts]))
    for part in parts:
        discard(part)
    return whole


def discard(cases: Cases) -> None:
    cases.table.release()
    cases.engine.catch_up()


def compacted(cases: Cases) -> Cases:
    """The same cases, merged if many are alike. If few are left, they move to a private database.

    That leaves nothing behind in the user's, and lets a report outlive its connection.
    """
    engine, columns = cases.engine, [ex.column(name) for name in cases.columns]
    names = (*cases.columns, *_AMOUNTS)
    most = MOST_NUMBERS_FETCHED // len(names)
    probe = engine.fill(
        "evaluate/count_patterns", rows=cases.relation, columns=columns, first=4 * most + 1
    )
    # Each class is measured against the rest in a pass of its own, and a leaf's rows score alike.
    pays_anyway = "leaf" in names and score_name(_FEW_CLASSES) in names
    if not pays_anyway and engine.rows(probe)[0][0] > most:
        return cases
    merged = store(engine, cases.fill("patterns", columns=columns))
    discard(cases)
    if not 0 < engine.rows(engine.fill("data/count", rows=merged.relation))[0][0] <= most:
        return merged
    patterns = engine.rows(select(engine, merged.relation, [*map(ex.column, names)]))
    discard(merged)
    private = DuckDBEngine(_private_database().cursor(), owned=True)
    private.listeners = engine.listeners
    by_column: Sequence[Any] = list(zip(*patterns, strict=True))
    return store(private, private.lookup_rows(dict(zip(names, by_column, strict=True))))


@cache
def _private_database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1})
