"""Checks that a database scores generated rows as `predict` does."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.database import connect
from sqlclass.errors import SqlclassError
from sqlclass.export.dialects import Dialect, TooLongError, dialect_named
from sqlclass.export.layout import one_per_line
from sqlclass.export.moments import note_types
from sqlclass.export.naming import Naming
from sqlclass.export.probes import probe_rows
from sqlclass.export.rewriting import exact
from sqlclass.export.rows import Row, Value, constant_rows
from sqlclass.export.statements import Query, Writer
from sqlclass.scoring.inputs import Input
from sqlclass.scoring.scorer import Scorer, Scoring, Wanted
from sqlclass.settings import check_whole
from sqlclass.templates import verbatim
from sqlclass.types import DOUBLE, ColumnType

TOLERANCE = 1e-9
_CELLS_IN_A_QUERY = 20_000
_MOST_SHOWN = 10
_WHOLE = ColumnType("BIGINT")


@dataclass(frozen=True)
class Disagreement:
    row: dict[str, object]
    """The features' values."""
    output: str
    expected: object
    found: object

    def __str__(self) -> str:
        return f"{self.output} is {self.found!r}, not {self.expected!r}, for {self.row}"


@dataclass(frozen=True, repr=False)
class Verification:
    """True if the database agreed on every row."""

    database: str
    rows: int
    disagreements: tuple[Disagreement, ...]

    @property
    def ok(self) -> bool:
        return not self.disagreements

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        if self.ok:
            return f"{self.database} agrees with the model on all {self.rows:,} rows."
        count = len(self.disagreements)
        lines = [f"{self.database} disagrees on {count:,} values in {self.rows:,} rows:"]
        lines += map(str, self.disagreements[:_MOST_SHOWN])
        return "\n".join([*lines, "..."] if count > _MOST_SHOWN else lines)


class _Output(NamedTuple):
    name: str
    expected: str
    """The column that holds the right value."""
    differs: str
    """The column that says whether the database's value is another."""
    type: ColumnType
    is_exact: bool


class Check:
    """A model's probe rows with their right outputs, and the queries that compare with those."""

    def __init__(
        self, model: Scorer, dialect: Dialect, max_rows: int | None, max_bytes: int | None
    ) -> None:
        self._model, self._features = model, model.used_features
        self._writer = Writer(Naming(dialect), max_bytes=max_bytes)
        new_columns = self._writer.naming.new_columns
        self._columns = new_columns(["probe", *(one.name for one in self._features)])
        self._scoring = self._full_scoring()
        values = model.outputs(self._scoring, ())
        names = new_columns(
            [prefix + name for name in values for prefix in ("", "expected_", "differs_")],
            self._columns,
        )
        self._values = dict(zip(names[::3], values.values(), strict=True))
        target = model.target
        kinds = [(target.type, True) if target.is_category else (DOUBLE, False)]
        kinds += [(DOUBLE, False)] * len(self._scoring.probabilities)
        kinds += [(_WHOLE, True)] * len(self._scoring.extras)
        self._outputs = [
            _Output(name, expected, differs, *kind)
            for name, expected, differs, kind in zip(
                names[::3], names[1::3], names[2::3], kinds, strict=True
            )
        ]
        rows = probe_rows(self._features, self._columns[1:], self._scoring, dialect)
        if max_rows is not None:
            check_whole("max_rows", max_rows, 1)
            rows[1:] = random.Random(0).sample(rows[1:], min(max_rows, len(rows)) - 1)
        self._rows = self._with_outputs([(number, *row) for number, row in enumerate(rows)])

    def query(self) -> str:
        try:
            return self._query(self._compared(), self._rows)
        except TooLongError as error:
            raise TooLongError(f"{error} With max_rows the check has fewer rows.") from None

    def run(self, connection: Any) -> Verification:
        if not hasattr(connection, "cursor"):
            raise SqlclassError(f"verify needs a DB-API connection, not {connection!r}.")
        title = self._writer.dialect.title
        found: dict[int, Sequence[Any]] = {}
        for query in self._batches():
            try:
                with closing(connection.cursor()) as cursor:
                    cursor.execute(query)
                    found |= {int(row[0]): row for row in cursor.fetchall()}
            except Exception as error:  # Each driver has its own classes of error.
                raise SqlclassError(f"{title} refused the check: {str(error)[:500]}") from error
        wrong = (one for at in sorted(found) for one in self._disagreements(at, found[at]))
        return Verification(title, len(self._rows), tuple(wrong))

    def _full_scoring(self) -> Scoring:
        inputs = {
            one.name: Input(one, ex.column(column), one.type)
            for one, column in zip(self._features, self._columns[1:], strict=True)
        }
        wanted = Wanted(probabilities=self._model.target.is_category)
        try:
            scoring = self._model.scoring(inputs, replace(wanted, leaf=True))
        except SqlclassError:  # It has no leaves.
            scoring = self._model.scoring(inputs, wanted)
        return note_types(scoring, inputs)

    def _with_outputs(self, rows: Sequence[Row]) -> list[Row]:
        """Each row, followed by what the model's own expressions give for it in DuckDB."""
        target = self._model.target
        values = dict(self._values)
        if target.is_category:
            # As a place in the classes, a label needs no conversion back from Python's types.
            places = [
                (target.type.literal(one), ex.number(at)) for at, one in enumerate(target.values)
            ]
            values[self._outputs[0].name] = ex.case(places, of=self._scoring.prediction)
        writer = Writer(Naming(dialect_named("duckdb")))
        kinds = [_WHOLE, *(one.type for one in self._features)]
        table = verbatim(writer.finish(constant_rows(writer, self._columns, kinds, rows)))
        with connect() as database:
            query = self._scoring.select(table, [ex.column(self._columns[0])], values)
            scored = sorted(database.engine.rows(query))
        return [
            (*row, target.values[first] if target.is_category else float(first), *others)
            for row, (_, first, *others) in zip(rows, scored, strict=True)
        ]

    def _batches(self) -> Iterator[str]:
        compared, (first, *others) = self._compared(), self._rows
        size, start = max(1, _CELLS_IN_A_QUERY // len(first)), 0
        while start == 0 or start < len(others):
            try:
                # The first row has no NULL, so it gives each column its type.
                yield self._query(compared, [first, *others[start : start + size]])
                start += size
            except TooLongError:
                if size == 1:
                    raise
                size //= 2

    def _compared(self) -> Query:
        """The rows on which an output is wrong, from a WITH query of probes yet to be added."""
        writer, name = self._writer, self._writer.speller.name
        kept = [*self._columns, *(output.expected for output in self._outputs)]
        scored = writer.select(self._scoring, self._values, name("sqlclass_probes"), kept)
        agreements = [_agrees(output) for output in self._outputs]
        columns = [name(column) for column in self._columns]
        for output, agrees in zip(self._outputs, agreements, strict=True):
            differs = writer.expression(ex.case([(agrees, ex.number(0))], ex.number(1)))
            columns += [name(output.expected), name(output.name)]
            columns.append(writer.aliased(differs, name(output.differs)))
        is_wrong = ex.case([(ex.all_of(agreements), ex.number(0))], ex.number(1))
        body = writer.fill(
            "disagreements",
            columns=one_per_line(columns),
            rows=name("sqlclass_settled"),
            is_wrong=writer.expression(is_wrong),
        )
        # As a stage, each output is worked out once, and not wherever the comparison reads it.
        settled = writer.fill("stage", columns="*", rows=name("sqlclass_scored"))
        stages = {"sqlclass_scored": scored.body, "sqlclass_settled": settled}
        added = (writer.stage(name(stage), query) for stage, query in stages.items())
        return Query(body, (*scored.stages, *added))

    def _query(self, compared: Query, rows: Sequence[Row]) -> str:
        writer = self._writer
        columns = [*self._columns, *(output.expected for output in self._outputs)]
        kinds = [
            _WHOLE,
            *(one.type for one in self._features),
            *(one.type for one in self._outputs),
        ]
        table = constant_rows(writer, columns, kinds, rows)
        probes = writer.stage(writer.speller.name("sqlclass_probes"), table)
        return writer.finish(Query(compared.body, (probes, *compared.stages)).text)

    def _disagreements(self, number: int, answer: Sequence[Any]) -> Iterator[Disagreement]:
        inputs = len(self._columns)
        values, expected = self._rows[number][1:inputs], self._rows[number][inputs:]
        row = {
            one.name: _python(one.type, value)
            for one, value in zip(self._features, values, strict=True)
        }
        for at, output in enumerate(self._outputs):
            _, found, differs = answer[inputs + 3 * at : inputs + 3 * at + 3]
            if int(differs):
                yield Disagreement(row, output.name, _python(output.type, expected[at]), found)


def _python(kind: ColumnType, value: Value) -> object:
    return None if value is None else kind.python(value)


def _agrees(output: _Output) -> ex.Expr:
    found, expected = ex.column(output.name), ex.column(output.expected)
    if output.is_exact:
        return exp.EQ(this=exact(found, output.type), expression=exact(expected, output.type))
    size = ex.add([ex.number(1.0), exp.Abs(this=expected)])
    error = exp.Abs(this=ex.binary(exp.Sub, found, expected))
    return ex.binary(exp.LTE, error, ex.binary(exp.Mul, ex.number(TOLERANCE), size))
