"""How crosstabs are counted and stored: in as few sums as will hold them, the words w0, w1, ...

Each sum costs as much again to count, to subtract and to store. So whole counts share words, and
a cell's rows get a word only where they do not follow from the other sums.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from sqlclass import expressions as ex
from sqlclass.data.source import select
from sqlclass.trees.packing import Packing
from sqlclass.trees.tally import Tally, named, sum_columns

_KEYS = ("node", "feature", "code")


@dataclass(frozen=True)
class CellFormat:
    tally: Tally
    packing: Packing

    @property
    def has_labels(self) -> bool:
        """Whether rows are counted by label, and the labels then set side by side."""
        return bool(self.tally.classes) and self.packing.words > 1

    @property
    def words(self) -> list[ex.Expr]:
        return sum_columns(self.packing.words + self.tally.has_weight, "w")

    @property
    def amounts(self) -> list[ex.Expr]:
        """The columns of `to_count` that are added up."""
        return sum_columns(len(self._addends), "a")

    @property
    def aggregates(self) -> list[ex.Expr]:
        return named(list(map(ex.total, self.amounts)), "m" if self.has_labels else "w")

    @cached_property
    def _addends(self) -> list[ex.Expr]:
        tally = self.tally
        addends = [ex.double(addend) for addend in tally.addends()]
        if tally.classes:
            addends = [self.packing.shifted(addends[0], ex.column("label"))]
        return addends + [ex.double(tally.cases)] * tally.has_weight

    def to_count(self, rows: ex.Expr, codes: Iterable[str]) -> ex.Expr:
        """The rows' nodes, codes, labels and amounts, each worked out once for all features."""
        label = self.packing.word_of(ex.column("label")) if self.has_labels else ex.number(0)
        columns = [*map(ex.column, ["node", *codes]), ex.alias(label, "label")]
        return select(self.tally.engine, rows, [*columns, *named(self._addends, "a")])

    def stored(self, counted: ex.Expr) -> ex.Expr:
        """The keys and words, from cells with the keys, a label and the `aggregates`."""
        engine = self.tally.engine
        if not self.has_labels:
            return select(engine, counted, [*map(ex.column, _KEYS), *self.words])
        words = [engine.fill("trees/class_sum", label=k) for k in range(self.packing.words)]
        words += [ex.total(ex.column("m1"))] * self.tally.has_weight
        return engine.fill("trees/crosstabs", cells=counted, words=named(words, "w"))

    def read(self, stored: ex.Expr) -> ex.Expr:
        """The keys, n, s0, s1, ..."""
        sums = self.packing.unpack(self.words)
        rows = self.words[-1] if self.tally.has_weight else self.tally.rows_from(sums)
        columns = [*map(ex.column, _KEYS), ex.alias(rows, "n"), *named(sums)]
        return select(self.tally.engine, stored, columns)

    @property
    def occupancy(self) -> ex.Expr:
        """A number that is above 0 just if a cell has rows."""
        return self.tally.rows_from(self.words)
