"""Quicker spellings of parts of a scoring, in SQL that only the engine at hand need understand.

They give the same values as the portable spellings, which an export keeps to.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.collation import are_collated
from sqlclass.data.source import Source
from sqlclass.data.values import printed
from sqlclass.scoring.inputs import Input, Inputs
from sqlclass.types import Family

_BITS_IN_A_WORD = 30


@dataclass(frozen=True)
class Shortcuts:
    source: Source
    inputs: Inputs
    """The source's columns that the scoring starts from."""
    may_sort: bool = False
    """Whether the rows may come out in another order."""

    @property
    def is_duckdb(self) -> bool:
        return self.source.engine.dialect == "duckdb"

    def pick(self, values: Sequence[float], index: ex.Expr) -> ex.Expr:
        """The element of a constant list at `index`, counted from 0."""
        return self.source.engine.pick(values, index)

    def place(self, column: Input) -> ex.Expr | None:
        """The value's place in the categories, NULL if it has none; None if there is no quick way.

        DuckDB tries a CASE's branches one by one, and makes a join of each long IN list.
        """
        family, values = column.feature.type.family, column.feature.values
        prints_alike = family is column.type.family and family in (Family.TEXT, Family.INTEGER)
        # Spark would search for the text one category at a time.
        if not (values and prints_alike and self.is_duckdb and self.tells_apart(column)):
            return None
        texts = [ex.text(str(value)) for value in values]
        engine = self.source.engine
        code = engine.fill("data/category_code", text=printed(column.value), categories=texts)
        return ex.cast(code, exp.DType.INT)

    def is_among(self, place: ex.Expr, members: Iterable[int], size: int) -> ex.Expr:
        """Whether a place below `size` is one of `members`."""
        words = [0] * (size // _BITS_IN_A_WORD + 1)
        for member in members:
            words[member // _BITS_IN_A_WORD] |= 1 << member % _BITS_IN_A_WORD
        word = self.pick(words, ex.binary(exp.IntDiv, place, ex.number(_BITS_IN_A_WORD)))
        engine = self.source.engine
        return engine.fill("scoring/has_bit", word=word, place=place, bits=_BITS_IN_A_WORD)

    def tells_apart(self, column: Input) -> bool:
        """Whether a value equals at most one category. Under a collation it may equal several."""
        return column.type.family is not Family.TEXT or not self._has_collations

    @cached_property
    def _has_collations(self) -> bool:
        texts = [one.value for one in self.inputs.values() if one.type.family is Family.TEXT]
        return any(are_collated(self.source, texts))


@dataclass(frozen=True)
class CodedInput(Input):
    """A column whose cell, or level, has been found already, so a table can be read as a list."""

    cell: ex.Expr
    """One beyond the last where the value has none."""
    shortcuts: Shortcuts
