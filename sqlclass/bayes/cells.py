"""A feature as a few cells: its categories, or the bins between its cuts."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import pairwise

from sqlclass import expressions as ex
from sqlclass.data.encoding import Binning, encode
from sqlclass.data.features import Feature
from sqlclass.data.numeric import require
from sqlclass.data.survey import Profile, Survey
from sqlclass.scoring.inputs import Input
from sqlclass.settings import check_whole

_MOST_BINS = 254

Cuts = tuple[int | float, ...]
"""Plain values, rising. A value on a cut belongs to the bin below it."""


@dataclass(frozen=True)
class Cells:
    feature: Feature
    cuts: Cuts = ()

    def __post_init__(self) -> None:
        fit = all(map(self.feature.type.holds, self.cuts))
        rise = all(low < high for low, high in pairwise(self.cuts))
        is_needless = self.cuts and self.feature.is_category
        require(fit and rise and not is_needless, f"cuts for {self.feature.name!r}")

    @property
    def size(self) -> int:
        return len(self.feature.values) if self.feature.is_category else len(self.cuts) + 1

    def holds(self, column: Input, cells: Sequence[int]) -> ex.Expr:
        """A test for a value in one of the cells. It is never true of a missing value."""
        if self.feature.is_category:
            return column.among([self.feature.values[cell] for cell in cells])
        runs: list[tuple[int, int]] = []
        for cell in cells:
            first = runs.pop()[0] if runs and runs[-1][1] == cell - 1 else cell
            runs.append((first, cell))
        return ex.any_of([column.within(*self._ends(*run), is_known=False) for run in runs])

    def code(self, column: Input) -> ex.Expr:
        """The cell's number; NULL where missing or unseen."""
        numbers = [ex.number(cell) for cell in range(self.size)]
        if self.feature.is_category:
            return ex.case((self.holds(column, [at]), one) for at, one in enumerate(numbers))
        tests = [column.within(None, cut, is_known=True) for cut in self.cuts]
        return ex.case(
            [(column.is_known(), ex.case(zip(tests, numbers, strict=False), numbers[-1]))]
        )

    def label(self, cell: int) -> object:
        """The category as the user holds it, or the bin in words."""
        column_type = self.feature.type
        if self.feature.is_category:
            return column_type.python(self.feature.values[cell])
        ends = zip((">", "<="), self._ends(cell, cell), strict=True)
        words = [f"{sign} {column_type.show(end)}" for sign, end in ends if end is not None]
        return " and ".join(words) or "any"

    def _ends(self, first: int, last: int) -> tuple[float | None, float | None]:
        above = self.cuts[first - 1] if first else None
        return above, self.cuts[last] if last < len(self.cuts) else None


def check_bins(max_bins: object) -> None:
    check_whole("max_bins", max_bins, 2, _MOST_BINS)


def find_cells(found: Survey, columns: Sequence[Profile], max_bins: int) -> list[Cells]:
    """Each column's categories or, if it is ordered, bins of about equal frequency."""
    ordered = tuple(column for column in columns if not column.feature.is_category)
    with found.engine.tuned_for(found.usable.rows) if ordered else nullcontext():
        codings, _ = encode(replace(found, columns=ordered), Binning(max_bins, tails=False), [])
    cuts = {
        coding.profile.feature.name: tuple(coding.cuts(gaps))
        for coding in codings
        if (gaps := list(pairwise(range(coding.size or 0))))
    }
    return [Cells(column.feature, cuts.get(column.feature.name, ())) for column in columns]
