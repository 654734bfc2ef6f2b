"""A user's SQL expression as plain data: a tree of known scalar operations.

The text is parsed once, when the step is made. A model holds only the tree, so nothing in a file
is ever read as SQL.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import sqlglot
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.errors import SqlclassError
from sqlclass.templates import fill, to_text
from sqlclass.types import DOUBLE, Plain

_MOST_DEPTH = 60
_MOST_PARTS = 20_000
_OPERANDS = "abc"

OF_LISTS: dict[str, type[ex.Expr]] = {
    "in": exp.In,
    "coalesce": exp.Coalesce,
    "least": exp.Least,
    "greatest": exp.Greatest,
}


@dataclass(frozen=True)
class Term:
    operation: str
    operands: tuple[Term, ...] = ()
    value: Plain | None = None
    """The name of a column, or a constant."""

    def __post_init__(self) -> None:
        if not self._is_well_formed():
            raise SqlclassError(f"A derived column cannot use {self.operation!r} in this way.")

    def _is_well_formed(self) -> bool:
        count = len(self.operands)
        if self.operation == "column":
            return not count and isinstance(self.value, str)
        if self.operation == "constant":
            return not count and (
                isinstance(self.value, str | bool | None) or DOUBLE.holds(self.value)
            )
        if self.operation == "case":  # tests and results in turn, then the default
            return count >= 3 and count % 2 == 1
        if self.operation in OF_LISTS:
            return count >= 2
        return self.operation in forms() and count == len(set(_holes(self.operation)))

    def walk(self) -> Iterator[Term]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def columns(self) -> list[str]:
        found = (str(term.value) for term in self.walk() if term.operation == "column")
        return list(dict.fromkeys(found))

    def check_size(self) -> None:
        if self._written_parts(0) > _MOST_PARTS:
            raise too_large()

    def _written_parts(self, depth: int) -> int:
        if depth > _MOST_DEPTH:
            raise too_large()
        parts = [operand._written_parts(depth + 1) for operand in self.operands]
        if self.operation in forms():
            parts = [parts[_OPERANDS.index(hole)] for hole in _holes(self.operation)]
        return 1 + sum(parts)

    def write(self, columns: Mapping[str, ex.Expr], *, as_spelt: bool = False) -> ex.Expr:
        """With `as_spelt`, as a user would write it: without the guards against errors."""
        if self.operation == "column":
            return columns[str(self.value)]
        if self.operation == "constant":
            return _constant(self.value)
        operands = [ex.grouped(one.write(columns, as_spelt=as_spelt)) for one in self.operands]
        if self.operation == "case":
            return ex.case(zip(operands[:-1:2], operands[1::2], strict=True), operands[-1])
        if self.operation in OF_LISTS:
            flags = {"ignore_nulls": True} if self.operation in ("least", "greatest") else {}
            return OF_LISTS[self.operation](this=operands[0], expressions=operands[1:], **flags)
        by_hole = dict(zip(_OPERANDS, operands, strict=False))
        written, *spelt = forms()[self.operation]
        return (spelt[0] if as_spelt and spelt else written).transform(
            lambda node: by_hole[node.name] if isinstance(node, exp.Placeholder) else node
        )


def _constant(value: Plain | None) -> ex.Expr:
    if value is None:
        return exp.Null()
    if isinstance(value, str):
        return ex.text(value)
    if isinstance(value, bool):
        return exp.Boolean(this=value)
    return ex.double(ex.number(value)) if isinstance(value, float) else ex.number(value)


@cache
def forms() -> dict[str, list[ex.Expr]]:
    """Each operation's spellings, with a placeholder for each operand. The first is written."""
    operands = {name: exp.Placeholder(this=name) for name in _OPERANDS}
    listed = to_text(fill("prepare/operations", "duckdb", **operands).this, "duckdb")
    found: dict[str, list[ex.Expr]] = {}
    for form in sqlglot.parse_one(listed, dialect="duckdb").expressions:
        found.setdefault(form.alias, []).append(form.this.pop())
    return found


@cache
def _holes(operation: str) -> tuple[str, ...]:
    return tuple(hole.name for hole in forms()[operation][0].find_all(exp.Placeholder))


def too_large() -> SqlclassError:
    return SqlclassError("The expression is too large or too deeply nested. Derive it in parts.")
