"""The ways to divide rows, again and again, into some to learn from and some to test on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.dataset import Dataset
from sqlclass.data.features import Feature
from sqlclass.data.sampling import Drawn, deal, draw_of, draw_rows, refuse_missing
from sqlclass.data.source import Source
from sqlclass.engines.base import Workspace
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.truth import distinct_values, place_in
from sqlclass.model import Learner, Model
from sqlclass.settings import Settings, check_choice, check_seed, check_share, check_whole
from sqlclass.types import Family

MOST_FOLDS = 2_000
MOST_REPEATS = 1_000


@dataclass(frozen=True)
class Round:
    """One division of the rows."""

    trains: list[Dataset]
    tests: list[Source]
    folded: tuple[Dataset, ex.Expr] | None = None
    """All the rows and each one's fold, if the parts are the folds of a cross-validation."""

    def fit(self, learner: Learner[Model]) -> Iterator[Model]:
        """A model for each part. A learner with `fit_folds` may fit all folds in one go."""
        if self.folded and (fit_folds := getattr(learner, "fit_folds", None)):
            yield from fit_folds(*self.folded, len(self.tests))
        else:
            yield from map(learner.fit, self.trains)


@dataclass(frozen=True, kw_only=True)
class Scheme(Settings, ABC):
    repeats: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        check_whole("repeats", self.repeats, 1, MOST_REPEATS)
        check_seed(self.seed)

    def seeds(self) -> list[int]:
        """One for each repeat; no two settings of `seed` share any."""
        return [int(self.seed) + repeat * 2**32 for repeat in range(self.repeats)]

    @abstractmethod
    def divide(self, data: Dataset, seed: int, workspace: Workspace) -> Round: ...

    @abstractmethod
    def words(self, parts: int) -> str:
        """Its name, given the number of parts in all."""


@dataclass(frozen=True, kw_only=True)
class Folds(Scheme):
    folds: int | str = 10
    stratify: bool = True
    group: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("stratify", self.stratify, (True, False))
        if not isinstance(self.folds, str):
            check_whole("folds", self.folds, 2, MOST_FOLDS)
        elif self.repeats > 1 or self.group:
            raise SqlclassError("Folds from a column cannot be repeated or grouped.")

    def words(self, parts: int) -> str:
        words = f"{parts // self.repeats}-fold cross-validation"
        if isinstance(self.folds, str):
            return f"{words} by {self.folds!r}"
        words += f" grouped by {self.group!r}" if self.group else ""
        return words + (f", {self.repeats} times" if self.repeats > 1 else "")

    def divide(self, data: Dataset, seed: int, workspace: Workspace) -> Round:
        name = ex.unused_name("sqlclass_fold", data.source.columns)
        if isinstance(self.folds, str):
            data, given = _set_aside(data, self.folds)
            rows, count = _named_folds(data.source, given, name)
        else:
            data, group = _set_aside(data, self.group) if self.group else (data, None)
            drawn = draw_rows(data.source, data.roles, seed, self.stratify, group)
            rows, count = self._dealt(drawn, name, workspace), self.folds
        fold = ex.column(name)

        def part(test: type[ex.Expr], index: int) -> Source:
            condition = ex.binary(test, fold, ex.number(index))
            return data.source.derived(rows.select(data.source.all_columns(), condition))

        return Round(
            [Dataset(part(exp.NEQ, index), data.roles) for index in range(count)],
            [part(exp.EQ, index) for index in range(count)],
            (Dataset(rows, replace(data.roles, exclude=(*data.roles.exclude, name))), fold),
        )

    def _dealt(self, drawn: Drawn, name: str, workspace: Workspace) -> Source:
        engine, count = drawn.source.engine, int(self.folds)
        lookup = engine.fill(
            "resampling/deal_folds",
            rows=drawn.rows,
            stratum=drawn.stratum,
            draw=drawn.draw,
            count=count,
        )
        rows = _attached(drawn, lookup, "fold", name, workspace)
        ((last,),) = engine.rows(rows.select([exp.Max(this=ex.column(name))]))
        if last + 1 < count:
            units = "groups" if self.group else "rows"
            raise SqlclassError(f"{last + 1:,} {units} cannot fill {count:,} folds. Ask for fewer.")
        return rows


@dataclass(frozen=True, kw_only=True)
class Subsamples(Scheme):
    test: float = 0.3
    stratify: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share("test", self.test)
        check_choice("stratify", self.stratify, (True, False))

    def words(self, parts: int) -> str:
        return f"{100 * self.test:.3g}% holdout" + (f", {parts} times" if parts > 1 else "")

    def divide(self, data: Dataset, seed: int, workspace: Workspace) -> Round:
        test, train = deal(data.source, data.roles, [self.test, 1 - self.test], seed, self.stratify)
        return Round([replace(data, source=train)], [test])


@dataclass(frozen=True, kw_only=True)
class Bootstrap(Scheme):
    def words(self, parts: int) -> str:
        return f"out-of-bag rows of {parts} bootstrap samples"

    def divide(self, data: Dataset, seed: int, workspace: Workspace) -> Round:
        engine, roles = data.engine, data.roles
        drawn = draw_rows(data.source, roles, seed, stratify=False)
        pick = draw_of(engine, [ex.column("place")], seed)
        lookup = engine.fill("resampling/bootstrap", rows=drawn.rows, draw=drawn.draw, pick=pick)
        name = ex.unused_name("sqlclass_times", data.source.columns)
        rows = _attached(drawn, lookup, "times", name, workspace)
        times, columns = ex.column(name), data.source.all_columns()
        out_of_bag = rows.select(columns, ex.binary(exp.EQ, times, ex.number(0)))
        in_bag = ex.binary(exp.GT, times, ex.number(0))
        if roles.frequency:
            times = ex.binary(exp.Mul, times, ex.double(ex.column(roles.frequency)))
            roles = replace(roles, exclude=(*roles.exclude, roles.frequency))
        sample = Source.of(engine, rows.select([*columns, ex.alias(times, name)], in_bag))
        return Round(
            [Dataset(sample, replace(roles, frequency=name))], [data.source.derived(out_of_bag)]
        )


def _set_aside(data: Dataset, column: str) -> tuple[Dataset, str]:
    """The data with a column that steers the folds kept from the features, and its name."""
    name = data.source.find(column)
    if name == data.roles.target or data.source.columns[name].family is Family.UNSUPPORTED:
        raise SqlclassError(f"Column {name!r} cannot say which fold a row is in. Name another.")
    refuse_missing(data.source, name)
    return replace(data, roles=replace(data.roles, exclude=(*data.roles.exclude, name))), name


def _named_folds(source: Source, given: str, name: str) -> tuple[Source, int]:
    column = Feature(given, source.columns[given], ())
    column = replace(column, categories=tuple(sorted(distinct_values(source, column))))
    if len(column.values) < 2:
        raise SqlclassError(f"Column {given!r} has one value, and there must be two folds or more.")
    fold = ex.alias(place_in(column, ex.column(given)), name)
    rows = source.select([*source.all_columns(), fold])
    return Source.of(source.engine, rows, source.temporaries), len(column.values)


def _attached(drawn: Drawn, lookup: ex.Expr, value: str, name: str, workspace: Workspace) -> Source:
    """A copy of the rows with a new column, so that no later query has to hash them again."""
    source = drawn.source
    query = source.engine.fill(
        "resampling/attach",
        rows=drawn.rows,
        columns=source.all_columns(),
        draw=drawn.draw,
        drawn=ex.name(ex.unused_name("sqlclass_draw", source.columns)),
        name=ex.name(name),
        lookup=lookup,
        value=ex.column(value),
    )
    table = workspace.materialize(query)
    return replace(Source.of(source.engine, table), stored_table=table)
