"""DuckDB settings that last for one block of a fit."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.engines.base import Engine

_MOST_PERFECT_HASH_BITS = 20
_BYTES_FOR_A_SLOT = 1_500
_BYTES_FOR_A_THREAD = 50_000_000


@contextmanager
def grouping_into_arrays(engine: Engine, rows: float) -> Iterator[None]:
    # Grouping into a plain array is four times faster than hashing, when there are enough
    # rows to pay for clearing the array.
    ((before, scope, memory, threads, is_locked),) = engine.rows(
        engine.fill(
            "engines/duckdb/resources", memory_limit=engine.fill("engines/duckdb/memory_limit")
        )
    )
    # Such arrays cannot spill, and each thread has one for each column that it counts.
    most_slots = memory / threads / _BYTES_FOR_A_SLOT
    bits = min(_MOST_PERFECT_HASH_BITS, int(math.log2(max(1, min(rows, most_slots)))))
    if bits <= before or is_locked:
        yield
        return
    undo = "set_perfect_hash_bits" if scope == "LOCAL" else "reset_perfect_hash_bits"
    try:
        engine.run(engine.fill("engines/duckdb/set_perfect_hash_bits", bits=bits))
        yield
    finally:
        engine.clean_up(engine.fill(f"engines/duckdb/{undo}", bits=before))


class MemoryBudget:
    """A lower memory limit, which keeps DuckDB from caching a whole table.

    That takes global settings, so it is set only in a database that has no other connection.
    """

    def __init__(self) -> None:
        self._undo: list[ex.Expr] = []

    def impose(self, engine: Engine, needs_bytes: float) -> None:
        if self._undo:
            return
        ((connections, threads, in_use, limit, keeps_order),) = engine.rows(
            engine.fill("engines/duckdb/memory_state")
        )
        budget = int(in_use + needs_bytes + threads * _BYTES_FOR_A_THREAD)
        if connections > 1 or budget >= limit:
            return
        self._undo = _memory_settings(engine, _unrounded(limit), keeps_order)
        # With little memory, DuckDB would keep rows in order by using only one thread.
        for setting in _memory_settings(engine, budget, keeps_order=False):
            engine.run(setting)

    def lift(self, engine: Engine) -> bool:
        """Whether there was a budget to lift."""
        settings, self._undo = self._undo, []
        for setting in settings:
            engine.clean_up(setting)
        return bool(settings)


def _unrounded(shown: int) -> int:
    """A limit that DuckDB shows as this one. It rounds down, so each fit would lose a little."""
    next_smaller_unit = 1 << 10 * ((shown.bit_length() - 1) // 10 - 1)
    return shown + next_smaller_unit


def _memory_settings(engine: Engine, limit: int, keeps_order: bool) -> list[ex.Expr]:
    return [
        engine.fill("engines/duckdb/set_memory_limit", limit=ex.text(f"{limit} bytes")),
        engine.fill("engines/duckdb/set_keeps_order", keeps=exp.Boolean(this=keeps_order)),
    ]
