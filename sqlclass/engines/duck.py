"""The DuckDB engine."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.engines.base import WORKING_PREFIX, Engine, Workspace, unique_name
from sqlclass.engines.duck_catalog import Catalog
from sqlclass.engines.duck_errors import translated_errors
from sqlclass.engines.duck_transactions import CallersTransaction
from sqlclass.engines.duck_tuning import MemoryBudget, grouping_into_arrays
from sqlclass.engines.duck_turns import turns_on
from sqlclass.engines.names import name_parts, table_of
from sqlclass.errors import SqlclassError
from sqlclass.types import ColumnType

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

Result = TypeVar("Result")


class DuckDBEngine(Engine):
    dialect = "duckdb"

    def __init__(self, connection: duckdb.DuckDBPyConnection, *, owned: bool) -> None:
        super().__init__()
        self.connection = connection
        self._owned = owned
        self._turns = turns_on(connection)
        self._budget = MemoryBudget()
        self._transaction = CallersTransaction()
        if owned:
            self.run(self.fill("engines/duckdb/hide_progress_bar"))

    def close(self) -> None:
        with self._turns.lock:
            try:
                super().close()
            finally:
                if self._owned:
                    with translated_errors():
                        self.connection.close()

    def catch_up(self) -> None:
        with self._turns.lock:
            super().catch_up()

    def workspace(self) -> Workspace:
        self._in_transaction()  # So that Ctrl-C knows whether there is one to spare.
        return super().workspace()

    def run(self, statement: ex.Expr) -> None:
        self.rows(statement)

    def rows(self, query: ex.Expr) -> list[tuple[Any, ...]]:
        return self._execute(query, lambda result: result.fetchall())

    def arrays(self, query: ex.Expr) -> dict[str, NDArray[Any]]:
        return self._execute(query, lambda result: result.fetchnumpy())  # type: ignore[arg-type, return-value]

    def frame(self, query: ex.Expr) -> pd.DataFrame:
        return self._execute(query, lambda result: result.df())

    def _execute(
        self, statement: ex.Expr, fetch: Callable[[duckdb.DuckDBPyConnection], Result]
    ) -> Result:
        with self._turns.lock:
            sql = self.announce(statement)
            if WORKING_PREFIX in sql and not isinstance(statement, exp.Drop):
                self._transaction.refuse_rolled_back(self, sql)
            try:
                return self._perform(lambda: fetch(self.connection.execute(sql)))
            except SqlclassError as error:
                # The budget for streaming is a guess, and must not be what fails a fit.
                lacks_room = duckdb.OutOfMemoryException | duckdb.IOException
                if not isinstance(error.__cause__, lacks_room) or not self._budget.lift(self):
                    raise
                return self._perform(lambda: fetch(self.connection.execute(sql)))

    def _perform(self, work: Callable[[], Result]) -> Result:
        # To interrupt a statement is to abort its transaction, and the caller's work with it.
        is_guest = self._transaction.was_open
        try:
            with translated_errors():
                return self._turns.run(work, patient=is_guest)
        except SqlclassError as error:
            if is_guest:
                error.add_note("DuckDB aborts an open transaction at any error. Roll it back.")
            raise

    def describe(self, relation: ex.Expr) -> dict[str, ColumnType]:
        query = self.fill("engines/select_all", relation=relation)
        self._refuse_if_invalid(query)
        described = self.rows(self.fill("engines/duckdb/describe", query=query))
        return {
            name: ColumnType("VARCHAR" if _is_enum(spelling) else spelling.strip('"'))
            for name, spelling, *_ in described
        }

    def enum_levels(self, relation: ex.Expr, column: str) -> list[str]:
        query = self.fill("engines/select_all", relation=relation)
        described = self.rows(self.fill("engines/duckdb/describe", query=query))
        if not any(name == column and _is_enum(spelling) for name, spelling, *_ in described):
            return []
        levels = self.fill("engines/duckdb/enum_levels", rows=relation, column=ex.column(column))
        return list(self.rows(levels)[0][0])

    def _refuse_if_invalid(self, query: ex.Expr) -> None:
        """Plan without failing: any error would abort the caller's transaction and its work."""
        if not self._in_transaction():
            return
        planning = self.fill("engines/duckdb/try_plan", query=ex.text(self.text(query)))
        outcome = json.loads(self.rows(planning)[0][0])
        if outcome.get("error_type") in ("parser", "binder", "catalog"):
            raise SqlclassError(outcome["error_message"])

    def try_aside(self, rows: ex.Expr) -> None:
        """Read files on a second connection first, if a fault would abort an open transaction."""
        if self._in_transaction():
            with translated_errors(), self.connection.cursor() as aside:
                aside.execute(self.text(self.fill("engines/duckdb/hide_progress_bar")))
                aside.execute(self.announce(self.fill("engines/duckdb/read_through", rows=rows)))

    def find_table(self, name: str) -> tuple[exp.Table, bool]:
        return Catalog(self).find(name)

    def table_names(self) -> list[str]:
        return Catalog(self).names()

    def create(
        self, name: str, query: ex.Expr, *, view: bool, temporary: bool, replace: bool
    ) -> None:
        Catalog(self).check_new(name, query, view=view, temporary=temporary, replace=replace)
        properties = exp.Properties(expressions=[exp.TemporaryProperty()]) if temporary else None
        creation = exp.Create(
            this=table_of(name_parts(name)),
            kind="VIEW" if view else "TABLE",
            expression=query,
            replace=replace,
            properties=properties,
        )
        self._run_checked(creation)

    def create_macro(self, name: str, parameters: list[str], body: ex.Expr, replace: bool) -> None:
        parts = name_parts(name)
        Catalog(self).writable_home(name)
        taken = self.rows(self.fill("engines/duckdb/functions", name=ex.text(parts[-1].lower())))
        if any(is_built_in for (is_built_in,) in taken):
            raise SqlclassError(f"{name!r} is one of DuckDB's own functions. Choose another name.")
        if taken and not replace:
            raise SqlclassError(f"The macro {name!r} exists. Pass replace=True to overwrite it.")
        self._run_checked(
            self.fill(
                "engines/duckdb/create_macro",
                name=table_of(parts),
                parameters=[ex.name(parameter) for parameter in parameters],
                body=body,
            )
        )

    def _run_checked(self, statement: ex.Expr) -> None:
        self._refuse_if_invalid(statement)
        self.run(statement)

    def update(
        self,
        table: exp.Table,
        column: str,
        value: ex.Expr,
        *,
        lookup: ex.Expr,
        where: ex.Expr,
    ) -> None:
        self.run(
            self.fill(
                "engines/update",
                table=table,
                column=ex.name(column),
                value=value,
                lookup=lookup,
                where=where,
            )
        )

    def memory_bytes(self) -> float:
        return float(self.rows(self.fill("engines/duckdb/memory_limit"))[0][0])

    def threads(self) -> int:
        return int(self.rows(self.fill("engines/duckdb/threads"))[0][0])

    @contextmanager
    def tuned_for(self, rows: float) -> Iterator[None]:
        # Another thread would take our setting for the user's, and restore that.
        with self._turns.lock, grouping_into_arrays(self, rows):
            yield

    @contextmanager
    def streaming(self, needs_bytes: float) -> Iterator[None]:
        with self._turns.lock:
            try:
                if self._owned:
                    self._budget.impose(self, needs_bytes)
                yield
            finally:
                self._budget.lift(self)

    def change(self, table: exp.Table, statements: Sequence[ex.Expr]) -> None:
        """Change a user's table, all or nothing. An open transaction is the caller's to end."""
        with self._turns.lock:
            Catalog(self).check_changeable(table)
            if self._in_transaction():
                self._run_together(statements)
                return
            try:
                self._run_together([exp.Transaction(), *statements, exp.Commit()])
            except BaseException:
                # The transaction may not have begun, or a failed commit may have ended it.
                with suppress(SqlclassError):
                    self.run(exp.Rollback())
                raise

    def _run_together(self, statements: Sequence[ex.Expr]) -> None:
        """As one piece of work, so that Ctrl-C cannot come between them."""
        texts = [self.announce(statement) for statement in statements]
        self._perform(lambda: [self.connection.execute(sql).fetchall() for sql in texts])

    def _in_transaction(self) -> bool:
        with self._turns.lock:
            return self._transaction.is_open(self)

    @contextmanager
    def reading(self, frame: object) -> Iterator[exp.Table]:
        """A name under which queries can read a DataFrame or an Arrow table."""
        name = unique_name()
        with self._turns.lock:
            with translated_errors():
                self.connection.register(name, frame)
            try:
                yield table_of([name])
            finally:
                self.clean_up(self.fill("engines/duckdb/drop_view", view=table_of([name])))


def as_duckdb(engine: Engine, action: str) -> DuckDBEngine:
    if not isinstance(engine, DuckDBEngine):
        raise SqlclassError(f"{action} needs a DuckDB connection.")
    return engine


def _is_enum(spelling: str) -> bool:
    return spelling.startswith("ENUM(") and spelling.endswith(")")
