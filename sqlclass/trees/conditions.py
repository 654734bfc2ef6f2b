"""What a path through the tree says about each feature, merged and put into words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlclass.data.features import Feature
from sqlclass.trees.tree import Nodes, Split
from sqlclass.types import DOUBLE, ColumnType, Plain
from sqlclass.wording import abridged, readable, short_forms

_MOST_CATEGORIES_SHOWN = 12

CutWords = Mapping[Plain, str]
"""How to write each of a model's cuts of one feature, so that no two look alike."""


@dataclass(frozen=True)
class Condition:
    feature: Feature
    above: float | None = None
    at_most: float | None = None
    categories: frozenset[int] = frozenset()
    takes_known: bool = True
    takes_missing: bool = False
    saw_missing: bool = False
    is_sum: bool = False
    cut_words: CutWords = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of_branch(
        cls, feature: Feature, split: Split, branch: int, cut_words: CutWords | None = None
    ) -> Condition:
        if branch == split.known_branches:
            return cls(feature, takes_known=False, takes_missing=True, saw_missing=True)
        above, at_most = (None, None) if split.groups else split.interval(branch)
        return cls(
            feature,
            above,
            at_most,
            categories=frozenset(split.groups[branch] if split.groups else ()),
            # Where missing values are blended or follow surrogates, no one branch is theirs.
            takes_missing=branch == split.missing and not split.shares and not split.surrogates,
            saw_missing=split.saw_missing,
            is_sum=bool(split.terms),
            cut_words=cut_words or short_forms(feature.type, split.cuts),
        )

    def narrowed(self, later: Condition) -> Condition:
        """Both conditions. A later split knows only the categories that reached it."""
        lows = [low for low in (self.above, later.above) if low is not None]
        highs = [high for high in (self.at_most, later.at_most) if high is not None]
        return replace(
            self,
            above=max(lows, default=None),
            at_most=min(highs, default=None),
            categories=self.categories & later.categories or later.categories,
            takes_known=self.takes_known and later.takes_known,
            takes_missing=self.takes_missing and later.takes_missing,
            saw_missing=self.saw_missing or later.saw_missing,
        )

    def words(self, *, is_abridged: bool = False) -> str:
        """Missing values are mentioned only where training met some."""
        name = self.feature.name if self.is_sum else readable(self.feature.name)
        if not self.takes_known:
            return f"{name} is missing"
        known = (
            self._category_words(name, is_abridged) if self.categories else self._range_words(name)
        )
        return f"{known} or missing" if self.takes_missing and self.saw_missing else known

    def _category_words(self, name: str, is_abridged: bool) -> str:
        show, codes = self.feature.type.show, sorted(self.categories)
        values = [readable(show(self.feature.values[code])) for code in codes]
        if is_abridged and len(values) > _MOST_CATEGORIES_SHOWN + 1:
            values = abridged(values, _MOST_CATEGORIES_SHOWN)
        return f"{name} = {values[0]}" if len(values) == 1 else f"{name} in {{{', '.join(values)}}}"

    def _range_words(self, name: str) -> str:
        above, at_most = (
            None if cut is None else readable(self.cut_words[cut])
            for cut in (self.above, self.at_most)
        )
        if at_most is None:
            return f"{name} is known" if above is None else f"{name} > {above}"
        return f"{name} <= {at_most}" if above is None else f"{above} < {name} <= {at_most}"


def subject(split: Split, features: Sequence[Feature]) -> Feature:
    """What a split tests: its feature, or a stand-in that is named after its sum."""
    if not split.terms:
        return features[split.feature]
    parts = []
    for at, factor in split.terms:
        times = "" if abs(factor) == 1 else f"{DOUBLE.show(abs(factor))} * "
        parts.append(f"{'-' if factor < 0 else '+'} {times}{readable(features[at].name)}")
    return Feature(" ".join(parts).removeprefix("+ "), DOUBLE)


class Branches:
    """The conditions of a tree's splits."""

    def __init__(self, nodes: Nodes, features: Sequence[Feature]) -> None:
        self._features = features
        cuts: dict[str, list[float]] = defaultdict(list)
        types: dict[str, ColumnType] = {}
        for chosen in (node.split for node in nodes if node.split):
            for split in (chosen, *chosen.competitors, *(one.split for one in chosen.surrogates)):
                tested = subject(split, features)
                cuts[tested.name] += split.cuts
                types[tested.name] = tested.type
        self._cut_words = {name: short_forms(types[name], of) for name, of in cuts.items()}

    def of(self, split: Split) -> list[Condition]:
        tested = subject(split, self._features)
        words = self._cut_words[tested.name]
        return [Condition.of_branch(tested, split, at, words) for at in range(split.branches)]

    def words(self, split: Split) -> list[str]:
        return [condition.words(is_abridged=True) for condition in self.of(split)]


Path = dict[str, Condition]
"""One merged condition for each thing tested, by its name."""


def paths(nodes: Nodes, features: Sequence[Feature]) -> list[Path]:
    """For each node, what was found on the way to it."""
    found: list[Path] = [{} for _ in nodes]
    branches = Branches(nodes, features)
    for path, node in zip(found, nodes, strict=True):
        conditions = branches.of(node.split) if node.split else []
        for child, condition in zip(node.children, conditions, strict=True):
            name = condition.feature.name
            found[child] = path | {
                name: path[name].narrowed(condition) if name in path else condition
            }
    return found


def all_words(conditions: Iterable[Condition]) -> str:
    parts = [condition.words() for condition in conditions]
    if len(parts) > 1:
        parts = [f"({part})" if part.endswith(" or missing") else part for part in parts]
    return " AND ".join(parts) or "true"
