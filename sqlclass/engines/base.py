"""What the rest of the package asks of a database."""

from __future__ import annotations

import json
import math
import uuid
import weakref
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass import templates
from sqlclass.errors import SqlclassError
from sqlclass.types import ColumnType

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

Numbers = Sequence[int] | Sequence[float]
"""All Python ints or all Python floats, and at least one."""

COLUMNS_AT_ONCE = 32
"""How many columns one statement counts. A GROUP BY holds its memory until its statement ends,
and planning grows faster than the statement. Spark allows 64."""


class Engine(ABC):
    dialect: str

    def __init__(self) -> None:
        self.listeners: list[Callable[[str], object]] = []
        # Clean-up that could not run at once: the garbage collector may call in the middle of a
        # query, and an aborted transaction refuses every statement.
        self._postponed: deque[ex.Expr] = deque()
        self._is_catching_up = False
        self.temporaries: weakref.WeakSet[Temporary] = weakref.WeakSet()
        self.read_by_views: list[Temporary] = []

    def fill(self, template: str, /, **holes: templates.Hole) -> ex.Expr:
        return templates.fill(template, self.dialect, **holes)

    def text(self, statement: ex.Expr) -> str:
        bare = statement.this if isinstance(statement, exp.Paren) else statement
        return templates.to_text(bare, self.dialect)

    @abstractmethod
    def run(self, statement: ex.Expr) -> None: ...

    @abstractmethod
    def rows(self, query: ex.Expr) -> list[tuple[Any, ...]]: ...

    @abstractmethod
    def arrays(self, query: ex.Expr) -> dict[str, NDArray[Any]]:
        """A result of numbers without NULLs, by column."""

    @abstractmethod
    def frame(self, query: ex.Expr) -> pd.DataFrame: ...

    @abstractmethod
    def describe(self, relation: ex.Expr) -> dict[str, ColumnType]:
        """The columns of a table or of a query in parentheses."""

    @abstractmethod
    def find_table(self, name: str) -> tuple[exp.Table, bool]:
        """The table or view that a user's name stands for, and whether it is a stored table."""

    @abstractmethod
    def table_names(self) -> list[str]: ...

    @abstractmethod
    def create(
        self, name: str, query: ex.Expr, *, view: bool, temporary: bool, replace: bool
    ) -> None:
        """Store a query, or its result, for the user."""

    @abstractmethod
    def update(
        self,
        table: exp.Table,
        column: str,
        value: ex.Expr,
        *,
        lookup: ex.Expr,
        where: ex.Expr,
    ) -> None:
        """Change one column of a working table, in the rows that `where` pairs with a lookup row.

        The expressions see the table's columns and those of `lookup`, whose names must differ.
        """

    def rows_of_each(self, queries: Sequence[ex.Expr]) -> list[tuple[Any, ...]]:
        """The rows of like queries, such as one for each column, in few statements."""
        return [row for union in unions(queries, COLUMNS_AT_ONCE) for row in self.rows(union)]

    def own_source(self, data: object) -> ex.Expr | None:
        """A relation for a file or DataFrame, if this engine has its own way of reading one."""
        return None

    def enum_levels(self, relation: ex.Expr, column: str) -> list[str]:
        """The declared order of a column's values, if its type has one."""
        return []

    def read_often(self, query: ex.Expr) -> ex.Expr:
        """A query that its statement reads several times, and that reads no WITH clause of it."""
        return query

    def tuned_for(self, rows: float) -> AbstractContextManager[None]:
        """Settings, local to the connection and the block, for counting this many rows."""
        return nullcontext()

    def memory_bytes(self) -> float:
        """How much memory one query can count on."""
        return math.inf

    def threads(self) -> int:
        """How many threads share that memory."""
        return 1

    def streaming(self, needs_bytes: float) -> AbstractContextManager[None]:
        """A block that scans a plain table a few times, and keeps only so much of its own."""
        return nullcontext()

    def close(self) -> None:
        for temporary in list(self.temporaries):
            temporary.release()
        self.catch_up()

    def materialize(self, query: ex.Expr) -> exp.Table:
        """Store a result in a new working table. A `Workspace` or `Temporary` calls this."""
        table = exp.Table(this=ex.name(unique_name()))
        try:
            self.run(self.fill("engines/create_temporary", table=table, query=query))
        except BaseException:
            self.drop(table)  # Ctrl-C can arrive just after the statement has succeeded.
            raise
        return table

    def drop(self, table: exp.Table) -> None:
        self.clean_up(self._drop_statement(table))

    def clean_up(self, statement: ex.Expr) -> None:
        """Run a statement now if the connection allows it, and otherwise before the next one."""
        self._postponed.append(statement)
        self.catch_up()

    def catch_up(self) -> None:
        if self._is_catching_up:
            return
        try:
            self._run_postponed()
        except KeyboardInterrupt:
            self._run_postponed()  # It is brief, and there may be no next statement.
            raise

    def _run_postponed(self) -> None:
        try:
            self._is_catching_up = True
            with suppress(SqlclassError):
                # Oldest first, so that nested settings unwind in order.
                while self._postponed:
                    self.run(self._postponed[0])
                    self._postponed.popleft()
        finally:
            self._is_catching_up = False

    def drop_later(self, table: exp.Table) -> None:
        self._postponed.append(self._drop_statement(table))

    def _drop_statement(self, table: exp.Table) -> ex.Expr:
        return self.fill("engines/drop_temporary", table=table)

    def announce(self, statement: ex.Expr) -> str:
        """The text to execute. Every statement passes through here, so listeners miss none."""
        if self._postponed:
            self.catch_up()
        sql = self.text(statement)
        for listener in self.listeners:
            listener(sql)
        return sql

    def workspace(self) -> Workspace:
        return Workspace(self)

    def list_of(self, values: Numbers) -> ex.Expr:
        """A constant list. It travels as one string, which parses far faster than many literals."""
        kind = "doubles" if isinstance(values[0], float) else "integers"
        text = ex.text(json.dumps(values, separators=(",", ":")))
        return self.fill(f"engines/list_of_{kind}", text=text)

    def lookup_lists(self, lists: Mapping[str, Numbers]) -> ex.Expr:
        """A relation of one row that holds each list in a column, to be read with `element`."""
        columns = [ex.alias(self.list_of(values), name) for name, values in lists.items()]
        return self.fill("engines/one_row", columns=columns)

    def select_with_lists(
        self, rows: ex.Expr, columns: Sequence[ex.Expr], lists: ex.Expr
    ) -> ex.Expr:
        """Expressions over the rows that can also read the lists of `lookup_lists`."""
        return self.fill("engines/select_with_lists", columns=columns, rows=rows, lists=lists)

    def element(self, list_name: str, index: ex.Expr) -> ex.Expr:
        """The element of a lookup list at `index`, counted from 0."""
        return self.fill("engines/element", list=ex.column(list_name), index=index)

    def pick(self, values: Numbers, index: ex.Expr) -> ex.Expr:
        """The element of a short constant list at `index`, counted from 0."""
        return self.fill("engines/element", list=self.list_of(values), index=index)

    def lookup_rows(self, columns: Mapping[str, Numbers]) -> ex.Expr:
        """A relation with the given columns, all of one length."""
        unnested = [
            ex.alias(self.fill("engines/unnest", list=self.list_of(values)).this, name)
            for name, values in columns.items()
        ]
        return self.fill("engines/one_row", columns=unnested)


class Workspace:
    """Working tables that last until the end of a `with engine.workspace()` block.

    Inside such a block, `with Workspace(engine)` does the same with fewer statements.
    """

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._tables: list[exp.Table] = []

    def materialize(self, query: ex.Expr) -> exp.Table:
        self._tables.append(self.engine.materialize(query))
        return self._tables[-1]

    def in_turn(self, queries: Sequence[ex.Expr], at_once: int = 1) -> ex.Expr:
        """The union of the queries. If they are too many, some at a time are run and stored."""
        if len(queries) <= at_once:
            return ex.union_all(queries)
        tables = list(map(self.materialize, unions(queries, at_once)))
        return ex.union_all([self.engine.fill("engines/select_all", relation=t) for t in tables])

    def drop(self, table: exp.Table) -> None:
        self.engine.drop(table)
        self._tables.remove(table)

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *error: object) -> None:
        while self._tables:
            self.engine.drop_later(self._tables.pop())
        self.engine.catch_up()


def unions(queries: Sequence[ex.Expr], size: int) -> list[ex.Expr]:
    return [ex.union_all(queries[start : start + size]) for start in range(0, len(queries), size)]


class Temporary:
    """A working table that lasts as long as something refers to this object."""

    def __init__(self, engine: Engine, query: ex.Expr) -> None:
        self.table = engine.materialize(query)
        self.release = weakref.finalize(self, engine.drop_later, self.table)
        engine.temporaries.add(self)


WORKING_PREFIX = "sqlclass_tmp_"


def unique_name() -> str:
    return WORKING_PREFIX + uuid.uuid4().hex[:16]
