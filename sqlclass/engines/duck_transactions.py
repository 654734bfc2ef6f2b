"""Watches the caller's transaction, which any error or interrupt of ours would abort."""

from __future__ import annotations

from sqlclass.engines.base import Engine
from sqlclass.errors import SqlclassError


class CallersTransaction:
    def __init__(self) -> None:
        self._id: int | None = None
        self._rolled_back: set[str] = set()

    @property
    def was_open(self) -> bool:
        """What `is_open` last saw. Asking before every statement would slow small fits."""
        return self._id is not None

    def is_open(self, engine: Engine) -> bool:
        # Trying BEGIN would abort an open transaction; outside one, each statement has a new id.
        query = engine.fill("engines/duckdb/transaction_id")
        ((first,),), ((second,),) = engine.rows(query), engine.rows(query)
        earlier, self._id = self._id, first if first == second else None
        if earlier not in (None, first):
            left = {name for (name,) in engine.rows(engine.fill("engines/duckdb/working_tables"))}
            self._rolled_back = {held.table.name for held in list(engine.temporaries)} - left
        return self.was_open

    def refuse_rolled_back(self, engine: Engine, sql: str) -> None:
        if self.was_open:
            self.is_open(engine)
        if any(name in sql for name in self._rolled_back):
            raise SqlclassError(
                "These rows were in a temporary table, made in a transaction that has since been "
                "rolled back. Read or compute them again."
            )
