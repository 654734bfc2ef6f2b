"""Rows in a database, described but not read."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.options import FileOptions
from sqlclass.engines.base import Engine, Temporary
from sqlclass.errors import SqlclassError, not_found
from sqlclass.types import ColumnType


class About(Enum):
    TYPE = auto()
    """Numbers or dates that cannot be read as such. The column is text for now."""
    CASE = auto()
    SPACES = auto()
    NAME = auto()


_ROWS_WORTH_STREAMING = 500_000


@dataclass(frozen=True)
class Doubt:
    """What a file leaves open about one column. It matters only once the column is used."""

    about: About
    message: str


@dataclass(frozen=True, eq=False)
class Source:
    engine: Engine
    relation: ex.Expr
    """A table, or a query in parentheses."""
    columns: Mapping[str, ColumnType]
    temporaries: tuple[Temporary, ...] = ()
    """The working tables that `relation` reads; holding them here keeps them alive."""
    stored_table: exp.Table | None = None
    """The user's table, if these are its rows that meet `conditions`."""
    conditions: tuple[ex.Expr, ...] = ()
    options: FileOptions | None = None
    """How the rows were read, if they come from `db.read`."""
    is_file: bool = False
    written: Mapping[str, str] = field(default_factory=dict)
    """For each column that was read from text, a further column of `relation` with that text."""
    doubts: Mapping[str, Doubt] = field(default_factory=dict)
    categories: tuple[str, ...] = ()
    """Columns of numbers or dates that their DataFrame declares to be categories."""

    @classmethod
    def of(
        cls, engine: Engine, relation: ex.Expr, temporaries: tuple[Temporary, ...] = ()
    ) -> Source:
        return cls(engine, relation, engine.describe(relation), temporaries)

    @classmethod
    def copy_of(cls, engine: Engine, relation: ex.Expr) -> Source:
        """The relation's rows as they are now, in a working table."""
        copy = Temporary(engine, engine.fill("engines/select_all", relation=relation))
        return cls.of(engine, copy.table, (copy,))

    def find(self, name: str) -> str:
        """The column's own spelling of `name`."""
        if isinstance(name, str) and name in self.columns:
            return name
        for fold in (str.lower, folded_name) if isinstance(name, str) else ():
            alike = [column for column in self.columns if fold(column) == fold(name)]
            if len(alike) == 1:
                return alike[0]
        raise not_found("column", name, self.columns)

    @property
    def is_stored(self) -> bool:
        """Whether these are all the rows of one table, the user's or a working one."""
        is_users = self.stored_table is not None and not self.conditions
        return is_users or any(self.relation is copy.table for copy in self.temporaries)

    def count(self) -> int:
        return int(self.engine.rows(self.engine.fill("data/count", rows=self.relation))[0][0])

    def streaming(self, bytes_for_a_row: float = 0) -> AbstractContextManager[None]:
        """A block that only scans these rows, and keeps so much of each. If they are a large
        stored table, the engine need not cache it."""
        if self.stored_table is None or (rows := self.count()) <= _ROWS_WORTH_STREAMING:
            return nullcontext()
        return self.engine.streaming(rows * bytes_for_a_row)

    def all_columns(self) -> list[ex.Expr]:
        return [ex.column(name) for name in self.columns]

    def select(self, columns: Sequence[ex.Expr], where: ex.Expr | None = None) -> ex.Expr:
        return select(self.engine, self.relation, columns, where)

    def where(self, condition: ex.Expr) -> Source:
        for name in self.doubts:
            if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.engine.text(condition), re.I):
                self.require_type(name)
        relation = self.select(
            [*self.all_columns(), *map(ex.column, self.written.values())], condition
        )
        return replace(self, relation=relation, conditions=(*self.conditions, condition))

    def derived(self, relation: ex.Expr) -> Source:
        """Other rows with the same columns, made from these."""
        return replace(self, relation=relation, stored_table=None, conditions=(), written={})

    def as_text(self, name: str) -> ex.Expr:
        """The column as its file spells it, or else as the engine does."""
        return ex.cast(ex.column(self.written.get(name, name)), exp.DType.TEXT)

    def require_type(self, name: str) -> None:
        """Refuse a column that is text only because its numbers or dates could not be read."""
        if (doubt := self.doubts.get(name)) and doubt.about is About.TYPE:
            raise SqlclassError(doubt.message)


def folded_name(name: str) -> str:
    """`Monthly Charge ` and `monthly_charge` name the same column."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").casefold().split())


def select(
    engine: Engine, relation: ex.Expr, columns: Sequence[ex.Expr], where: ex.Expr | None = None
) -> ex.Expr:
    if where is None:
        return engine.fill("data/select", columns=columns, rows=relation)
    return engine.fill("data/select_where", columns=columns, rows=relation, condition=where)
