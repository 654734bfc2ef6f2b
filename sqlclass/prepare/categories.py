"""Steps that group categories, or turn them into numbers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from sqlclass import expressions as ex
from sqlclass.data.bins import Floats
from sqlclass.data.dataset import Dataset
from sqlclass.data.features import Feature
from sqlclass.data.survey import is_category
from sqlclass.errors import SqlclassError
from sqlclass.prepare.changes import Grouped, Weighed
from sqlclass.prepare.constants import required_plain
from sqlclass.prepare.evidence import evidence
from sqlclass.prepare.step import (
    ColumnStep,
    Step,
    bare_feature,
    new_name,
    readable_column,
    survey_of,
)
from sqlclass.prepare.summaries import tallies
from sqlclass.settings import check_name, check_number, check_share, check_whole
from sqlclass.trees.merging import Merger, Scale, merge_categories
from sqlclass.types import Family, Plain

_MOST_MEMBERS_IN_A_NAME = 5
_MOST_LEVELS = 1000
_TOLERANCE = 1e-12


@dataclass(frozen=True, repr=False)
class _CategoryStep(ColumnStep):
    takes = "categories (Discretise a number first, or list it in categorical=)"

    def suits(self, data: Dataset, name: str) -> bool:
        return is_category(data, name)


@dataclass(frozen=True, repr=False)
class MergeRare(_CategoryStep):
    """Merge the categories below `min_share` of the weight or `min_rows`. New ones join them."""

    min_share: float = 0.01
    _: KW_ONLY
    min_rows: int = 1
    other: str = "other"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("min_share", self.min_share, 0, 1)
        check_whole("min_rows", self.min_rows, 1)
        check_name("other", self.other)

    def suits(self, data: Dataset, name: str) -> bool:
        # Merging the two ends of an ordinal column would undo its order, so it must be asked for.
        is_spared = self.columns is None and name in data.roles.ordinal
        return super().suits(data, name) and not is_spared

    def changes(self, data: Dataset) -> Iterator[Grouped]:
        found = self.survey(data)
        for feature, tally in zip(found.features, tallies(found, found.columns), strict=True):
            shares = tally.weights.sum(axis=1) / tally.weights.sum()
            is_common = (shares >= self.min_share - _TOLERANCE) & (tally.rows >= self.min_rows)
            common = [value for at, value in enumerate(feature.values) if is_common[at]]
            if len(common) == len(feature.values):
                continue
            column, names = bare_feature(data, feature.name), list(map(feature.type.show, common))
            other = ex.unused_name(self.other, names)
            if feature.type.family is Family.TEXT:
                yield Grouped(feature.name, column, (), tuple(names), other)
            else:
                yield Grouped(
                    feature.name, column, _named(feature, [[v] for v in common]), (), other
                )


@dataclass(frozen=True, repr=False)
class MergeSimilar(_CategoryStep):
    """Merge categories whose classes do not differ by a chi-square test at `alpha`, as in CHAID."""

    alpha: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share("alpha", self.alpha)

    @property
    def needs_classes(self) -> bool:
        return True

    def changes(self, data: Dataset) -> Iterator[Grouped]:
        found = self.survey(data)
        for feature, tally in zip(found.features, tallies(found, found.columns), strict=True):
            if len(feature.values) < 2:
                continue
            merged = self._merged(feature, tally.weights[:-1], tally.rows[:-1])
            if len(merged) < len(feature.values):
                groups = [[feature.values[at] for at in one] for one in sorted(map(sorted, merged))]
                column = bare_feature(data, feature.name)
                yield Grouped(
                    feature.name, column, _named(feature, groups), is_ordinal=feature.is_ordinal
                )

    def _merged(self, feature: Feature, weights: Floats, rows: Floats) -> list[list[int]]:
        if not feature.is_ordinal:
            return merge_categories(weights, rows, self.alpha)
        if len(rows) > _MOST_LEVELS:
            raise SqlclassError(
                f"The ordinal column {feature.name!r} has {len(rows):,} levels, and MergeSimilar "
                f"takes {_MOST_LEVELS:,}. Group them first with MapValues."
            )
        table = np.column_stack([rows, weights])
        (firsts,) = Merger(alpha_merge=self.alpha).groups(table[None], Scale.ORDINAL)
        return [np.flatnonzero(firsts == first).tolist() for first in np.unique(firsts)]


def _named(
    feature: Feature, groups: Iterable[Sequence[Plain]]
) -> tuple[tuple[str, tuple[Plain, ...]], ...]:
    """Groups under names made of their members."""
    named: dict[str, tuple[Plain, ...]] = {}
    for members in groups:
        name = " | ".join(map(feature.type.show, members[:_MOST_MEMBERS_IN_A_NAME]))
        if len(members) > _MOST_MEMBERS_IN_A_NAME:
            name += f" | {len(members) - _MOST_MEMBERS_IN_A_NAME} more"
        if feature.is_ordinal and len(members) > 1:
            name = f"{feature.type.show(members[0])} .. {feature.type.show(members[-1])}"
        named[ex.unused_name(name, named) if name in named else name] = tuple(members)
    return tuple(named.items())


@dataclass(frozen=True, repr=False)
class MapValues(Step):
    """Map a column's values to broader groups. The rest stay as they are, or become `other`."""

    column: str
    mapping: Mapping[object, str]
    _: KW_ONLY
    other: str | None = None
    name: str | None = None
    """A new column for the groups, so that the old one stays too."""

    def __post_init__(self) -> None:
        check_name("column", self.column)
        if not isinstance(self.mapping, Mapping) or not self.mapping:
            raise SqlclassError(
                f'mapping must give each value its group, as in {{"Leeds": "north"}}, '
                f"not {self.mapping!r}."
            )
        object.__setattr__(self, "mapping", dict(self.mapping))
        for value, group in self.mapping.items():
            check_name(f"The group of {value!r}", group)
        for setting in ("other", "name"):
            if getattr(self, setting) is not None:
                check_name(setting, getattr(self, setting))

    def changes(self, data: Dataset) -> Iterator[Grouped]:
        column = bare_feature(data, readable_column(data, self.column))
        group_of = {
            required_plain(column.name, column.type, value): group
            for value, group in self.mapping.items()
        }
        keeps_text = self.other is None and column.type.family is Family.TEXT
        if self.other is None and not keeps_text:
            # Engines print numbers and dates differently, so each value's text is stored.
            roles = replace(data.roles, categorical=(column.name,), ordinal={})
            found = survey_of(
                replace(data, roles=roles), [column.name], is_named=True, classes=False
            )
            group_of = {v: column.type.show(v) for v in found.features[0].values} | group_of
        members: dict[str, list[Plain]] = {}
        for value, group in group_of.items():
            members.setdefault(group, []).append(value)
        groups = tuple((group, tuple(values)) for group, values in members.items())
        name = new_name(data, self.name or column.name)
        yield Grouped(name, column, groups, None if keeps_text else (), self.other)


@dataclass(frozen=True, repr=False)
class WeightOfEvidence(_CategoryStep):
    """Replace each category by ln(its share of the `positive` class / its share of the rest)."""

    positive: object = None
    """Of two classes, the later one unless given."""

    @property
    def needs_classes(self) -> bool:
        return True

    def changes(self, data: Dataset) -> Iterator[Weighed]:
        found = self.survey(data)
        positive = self._place(found.target.feature)
        for feature, tally in zip(found.features, tallies(found, found.columns), strict=True):
            *known, if_missing = evidence(tally.weights, found.usable.rows, positive).tolist()
            pairs = tuple(zip(feature.values, known, strict=True))
            yield Weighed(feature.name, bare_feature(data, feature.name), pairs, if_missing)

    def _place(self, target: Feature) -> int:
        if self.positive is not None:
            return target.required_place("class", self.positive)
        if len(target.values) > 2:
            raise SqlclassError(
                f"Weight of evidence sets one class against the rest, and {target.name!r} has "
                f"{len(target.values)}. Name that class with positive=."
            )
        return len(target.values) - 1
