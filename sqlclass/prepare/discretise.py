"""Numbers, dates and times into ordered bins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

from sqlclass.data.coding import roundest
from sqlclass.data.dataset import Dataset
from sqlclass.data.survey import Profile, Survey, is_category
from sqlclass.errors import SqlclassError
from sqlclass.prepare.boundaries import best_cuts, mdl_cuts
from sqlclass.prepare.changes import Binned
from sqlclass.prepare.constants import plain_of, required_plain
from sqlclass.prepare.quantiles import distributions
from sqlclass.prepare.step import ColumnStep, bare_feature
from sqlclass.settings import as_tuple, check_choice, check_whole
from sqlclass.types import DOUBLE, ColumnType, Family
from sqlclass.wording import is_long

MOST_BINS = 256

_DEFAULT_BINS = {"equal_frequency": 10, "equal_width": 10, "best_boundary": 2, "mdl": 0}


@dataclass(frozen=True, repr=False)
class Discretise(ColumnStep):
    """Cut by "equal_frequency", "equal_width", "best_boundary" or "mdl", or at the given `cuts`."""

    takes = "numbers, dates and times"

    method: str = "equal_frequency"
    _: KW_ONLY
    bins: int | None = None
    criterion: str = "entropy"
    """What the best boundary is best by."""
    cuts: Sequence[object] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("method", self.method, _DEFAULT_BINS)
        check_choice("criterion", self.criterion, ["entropy", "gini", "error", "chi_square"])
        if self.criterion != "entropy" and self.method != "best_boundary":
            raise SqlclassError('Only method="best_boundary" takes a criterion.')
        if self.bins is not None:
            check_whole("bins", self.bins, 2, MOST_BINS)
            if self.method == "mdl":
                raise SqlclassError('method="mdl" finds the number of bins itself. Leave out bins.')
        if self.cuts is not None:
            object.__setattr__(self, "cuts", as_tuple("cuts", self.cuts))
            if self.bins is not None or self.method != "equal_frequency":
                raise SqlclassError("Discretise takes a method and bins, or cuts, not both.")

    @property
    def needs_classes(self) -> bool:
        return self.method in ("best_boundary", "mdl")

    def suits(self, data: Dataset, name: str) -> bool:
        return not is_category(data, name)

    def changes(self, data: Dataset) -> Iterator[Binned]:
        if self.cuts is not None:
            for name in self.chosen(data):
                column = bare_feature(data, name)
                given = {_given_cut(name, column.type, cut) for cut in self.cuts}
                yield Binned(name, column, tuple(sorted(given)))
            return
        found = self.survey(data)
        for profile, cuts in zip(found.columns, self._cuts(found), strict=True):
            yield Binned(profile.feature.name, profile.feature, tuple(sorted(set(cuts))))

    def _cuts(self, found: Survey) -> list[list[float]]:
        bins = int(self.bins or _DEFAULT_BINS[self.method])
        if self.method == "mdl":
            return [mdl_cuts(found, column) for column in found.columns]
        if self.method == "best_boundary":
            return [best_cuts(found, column, bins, self.criterion) for column in found.columns]
        if self.method == "equal_width":
            return [_equal_width(column, bins) for column in found.columns]
        shares = [part / bins for part in range(1, bins)]
        spreads = distributions(found, found.columns, shares)
        return [
            [_cut_between(one.type, *map(one.type.from_double, gap)) for gap in spread.gaps(shares)]
            for one, spread in zip(found.features, spreads, strict=True)
        ]


def _cut_between(column_type: ColumnType, low: float, high: float) -> float:
    """The middle. If that is too long for a bin's name, a shorter number near it."""
    middle = column_type.midpoint(low, high)
    if column_type.family is not Family.FLOAT or not is_long(middle):
        return middle
    slack = (high - low) / 20
    return roundest(middle - slack, middle + slack, middle) if middle + slack < high else middle


def _equal_width(column: Profile, bins: int) -> list[float]:
    low, width = column.low, column.high - column.low
    if column.feature.type.family is Family.FLOAT:
        # 0.3 reads better than 0.30000000000000004.
        cuts = [float(f"{low + width * part / bins:.15g}") for part in range(1, bins)]
    else:
        cuts = [low + width * part // bins for part in range(1, bins)]
    return [cut for cut in cuts if low <= cut < column.high]


def _given_cut(name: str, column_type: ColumnType, cut: object) -> float:
    plain = plain_of(column_type, cut)
    if plain is None and column_type.family is Family.INTEGER:
        plain = plain_of(DOUBLE, cut)
    plain = required_plain(name, column_type, cut) if plain is None else plain
    assert not isinstance(plain, str)
    return plain
