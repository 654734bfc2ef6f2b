"""How rows are added up into a node's sums."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from sqlclass import expressions as ex
from sqlclass.engines.base import Engine
from sqlclass.trees.packing import Packing
from sqlclass.trees.tree import Node, counted


def sum_columns(count: int, prefix: str = "s") -> list[ex.Expr]:
    """The columns s0, s1, ... of a crosstab, or their namesakes under another prefix."""
    return [ex.column(f"{prefix}{index}") for index in range(count)]


def named(values: Sequence[ex.Expr], prefix: str = "s") -> list[ex.Expr]:
    return [ex.alias(value, f"{prefix}{index}") for index, value in enumerate(values)]


@dataclass(frozen=True)
class Tally:
    """For rows with a `label`, and with `y`, `weight` and `frequency` where the flags say so."""

    engine: Engine
    classes: int
    """0 for regression."""
    has_frequency: bool
    has_weight: bool
    unit: float = 0
    """Addends are rounded to multiples of this power of two, which is so small that no sum of
    them needs rounding. Sums then do not depend on the order of rows, and can be subtracted."""
    has_fractions: bool = False
    powers: int = 3
    """In regression, how many powers of y to add up, starting from the zeroth."""

    @property
    def width(self) -> int:
        """How many sums a node has."""
        return self.classes or self.powers

    @property
    def cases(self) -> ex.Expr:
        """How many cases a row stands for."""
        return ex.column("frequency") if self.has_frequency else ex.number(1)

    def count(self) -> ex.Expr:
        return ex.double(ex.total(self.cases))

    def packing(self, most_rows: float) -> Packing:
        """For the sums of nodes with up to so many rows."""
        are_counts = self.classes and not self.has_weight and not self.has_fractions
        return Packing(self.engine, self.width, most_rows if are_counts else None)

    def addends(self) -> list[ex.Expr]:
        """What a row adds: its weight to its class's sum, or its weight times each power of y."""
        return [self._addend(power) for power in range(1 if self.classes else self.powers)]

    def rows_from(self, sums: Sequence[ex.Expr]) -> ex.Expr:
        """The weight of a group of rows, which is their number if they have no weights."""
        return ex.add(sums[: self.classes or 1])

    def totals(self, rows: ex.Expr, keys: Sequence[str]) -> list[tuple[tuple[int, ...], Node]]:
        """The rows' totals for each combination of the keys."""
        if self.classes:
            sums = [self.engine.fill("trees/class_sum", label=k) for k in range(self.classes)]
        else:
            sums = list(map(ex.total, sum_columns(self.powers, "m")))
        query = self.engine.fill(
            "trees/totals",
            rows=rows,
            keys=[ex.column(key) for key in keys],
            count=self.count(),
            moments=named([ex.double(ex.total(addend)) for addend in self.addends()], "m"),
            sums=named(sums),
        )
        at = len(keys)
        return [(row[:at], counted(row[at], row[at + 1 :])) for row in self.engine.rows(query)]

    def by_node(self, rows: ex.Expr) -> dict[int, Node]:
        return {node_id: totals for (node_id,), totals in self.totals(rows, ["node"])}

    def _addend(self, power: int) -> ex.Expr:
        factors = [ex.column("weight")] * self.has_weight + [ex.column("y")] * power
        if not factors:
            return self.cases
        frequency = [ex.column("frequency")] * self.has_frequency
        if self.has_fractions:
            return self._rounded(ex.product(factors + frequency))
        # Rounding comes before the frequency, so that it equals repeating the row.
        addend = self._rounded(ex.product(factors)) if power else factors[0]
        return ex.product([addend, *frequency])

    def _rounded(self, value: ex.Expr) -> ex.Expr:
        return (
            self.engine.fill("trees/in_units", value=value, unit=self.unit) if self.unit else value
        )
