"""A query for each of many columns, all over the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.source import Source, select
from sqlclass.engines.base import COLUMNS_AT_ONCE, Workspace, unions
from sqlclass.engines.names import table_of

_NAME = "sqlclass_shared_rows"
# Queries that share their rows all run at once, and each then needs up to half of this.
_BYTES_OF_A_THREAD_FOR_A_QUERY = 16_000_000


@dataclass(frozen=True)
class Rereading:
    """Each query scans a stored table by itself. Other rows, such as a view's or a split's, would
    be planned and worked out again for every column, so a statement's queries share them."""

    source: Source
    condition: ex.Expr | None

    @cached_property
    def _shares(self) -> bool:
        engine, needed = self.source.engine, COLUMNS_AT_ONCE * _BYTES_OF_A_THREAD_FOR_A_QUERY
        return not self.source.is_stored and engine.memory_bytes() >= needed * engine.threads()

    def select(self, columns: Sequence[ex.Expr]) -> ex.Expr:
        """Expressions over the rows, to be read once by a query that is run through this class."""
        if not self._shares:
            return self.source.select(columns, self.condition)
        return select(self.source.engine, table_of([_NAME]), columns)

    def rows_of_each(self, queries: Sequence[ex.Expr]) -> list[tuple[Any, ...]]:
        return [row for one in self._statements(queries) for row in self.source.engine.rows(one)]

    def in_turn(self, workspace: Workspace, queries: Sequence[ex.Expr]) -> ex.Expr:
        return workspace.in_turn(self._statements(queries))

    def _statements(self, queries: Sequence[ex.Expr]) -> list[ex.Expr]:
        source, batches = self.source, unions(queries, COLUMNS_AT_ONCE)
        if not self._shares:
            return batches
        rows = source.select([exp.Star()], self.condition)
        return [
            source.engine.fill("data/sharing", name=ex.name(_NAME), rows=rows, queries=batch)
            for batch in batches
        ]
