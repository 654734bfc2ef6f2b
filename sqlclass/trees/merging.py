"""CHAID's merging of categories (Kass), for all nodes of a level at once."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sqlclass.trees.significance import (
    F_TEST,
    PEARSON,
    Floats,
    Statistics,
    differ,
    evidence_bounds,
    log_p,
    ratio,
    statistics,
    statistics_by_group,
)

Integers = NDArray[np.int64]

MOST_CATEGORIES = 64
"""More unordered categories than this are first pooled, by `pooled`, as pairs grow too many."""

_MOST_MEMBERS_FOR_ALL_SUBSETS = 12
_CELLS_IN_A_BATCH = 600_000
_NEGLIGIBLE = 1e-14


class Scale(Enum):
    NOMINAL = "any two categories may merge"
    ORDINAL = "only neighbours may merge"
    FLOATING = "as ordinal, but the last category, the missing values, may join any other"


@dataclass(frozen=True)
class Merger:
    test: str = PEARSON
    alpha_merge: float = 0.05
    alpha_resplit: float | None = None
    exhaustive: bool = False
    min_rows: int = 1

    def groups(self, tables: Floats, scale: Scale) -> Integers:
        """For tables of [node, category, totals]: the first category of each category's group."""
        size = max(1, _CELLS_IN_A_BATCH // (tables.shape[1] ** 2 * tables.shape[2]))
        batches = (tables[start : start + size] for start in range(0, len(tables), size))
        return np.concatenate([_Batch(self, batch, scale).merged() for batch in batches])


def merge_categories(table: Floats, rows: Floats, alpha: float) -> list[list[int]]:
    """Groups of the categories of one [category, class] table that differ at level `alpha`."""
    totals = np.column_stack([rows, table]).astype(float)
    pools = pooled(totals, PEARSON)
    merged = Merger(alpha_merge=alpha).groups(added(totals[None], pools[None]), Scale.NOMINAL)
    group_of = merged[0][pools]
    return sorted(np.flatnonzero(group_of == first).tolist() for first in np.unique(group_of))


def pooled(totals: Floats, test: str) -> Integers:
    """For one table: a pool for each category. Similar ones share one if there are too many."""
    if len(totals) <= MOST_CATEGORIES:
        return np.arange(len(totals))
    key = np.round(_likeness(totals, test), 9)
    if test != F_TEST and totals.shape[1] > 3:
        # One direction cannot tell many classes apart, so the largest class comes first.
        key = key + 4 * totals[:, 1:].argmax(axis=1)
    # Equal keys stay together, and each pool takes about an equal share of the rows.
    _, place = np.unique(key, return_inverse=True)
    rows = np.bincount(place, totals[:, 0])
    share = (np.cumsum(rows) - rows / 2) / rows.sum()
    return np.asarray(np.minimum(share * MOST_CATEGORIES, MOST_CATEGORIES - 1)[place], np.int64)


def _likeness(totals: Floats, test: str) -> Floats:
    """A number for each category that is close for similar ones: the mean, or the class shares
    along the direction in which they vary most."""
    sums = totals[:, 1:]
    if test == F_TEST:
        return ratio(sums[:, 1], sums[:, 0])
    weight = sums.sum(axis=1, keepdims=True)
    apart = ratio(sums, weight) - sums.sum(axis=0) / sums.sum()
    direction = np.linalg.eigh((weight * apart).T @ apart)[1][:, -1]
    return apart @ direction  # type: ignore[no-any-return]


def added(tables: Floats, group_of: Integers) -> Floats:
    """The tables with each category's totals added into its group's place."""
    result = np.zeros((len(tables), group_of.max() + 1, tables.shape[2]))
    np.add.at(result, (np.arange(len(tables))[:, None], group_of), tables)
    return result


@cache
def log_bonferroni(categories: int, groups: int, scale: Scale, exhaustive: bool) -> float:
    """ln of the number of ways in which merging could have reached this many groups."""
    if exhaustive:
        # Biggs, de Ville and Suen: the pairs that are compared on the way down to two groups.
        pairs = categories * (categories - 1) // 2
        return math.log(pairs * (categories + 1) // 3 if scale is Scale.NOMINAL else pairs)
    if scale is Scale.ORDINAL:
        return math.log(math.comb(categories - 1, groups - 1))
    if scale is Scale.FLOATING:
        alone, joined = (math.comb(categories - 2, groups - less) for less in (2, 1))
        return math.log(alone + groups * joined)
    if groups * math.exp(-categories / groups) < _NEGLIGIBLE:
        # So few ways leave a group empty that the exact sum, with its huge numbers, adds nothing.
        return categories * math.log(groups) - math.lgamma(groups + 1)
    onto = sum((-1) ** i * math.comb(groups, i) * (groups - i) ** categories for i in range(groups))
    return math.log(onto // math.factorial(groups))


class _Batch:
    def __init__(self, merger: Merger, tables: Floats, scale: Scale) -> None:
        self.merger = merger
        self.scale = scale
        self.categories = tables
        self.totals = tables.copy()
        nodes, size, _ = tables.shape
        self.group_of = np.tile(np.arange(size), (nodes, 1))
        self.dfs_vary = merger.test == F_TEST or tables.shape[2] > 3
        # Pairs are [the `Statistics`, then their bounds if dfs vary; node; group; later group].
        self.pairs = np.zeros((3 + 2 * self.dfs_vary, nodes, size, size))
        first, second = np.triu_indices(size, 1)
        by_totals = tables.transpose(2, 0, 1)
        pairs = np.stack([by_totals[:, :, first], by_totals[:, :, second]])
        self.pairs[:, :, first, second] = self._tested(pairs)
        self.tried: set[tuple[int, bytes]] = set()

    def merged(self) -> Integers:
        everyone = np.arange(len(self.totals))
        if self.merger.exhaustive:
            self._take_most_significant(everyone)
        else:
            nodes = everyone
            while len(nodes := nodes[self._sizes(nodes) > 2]):
                nodes = self._merge_closest(nodes, self._allowed(nodes), self.merger.alpha_merge)
                if self.merger.alpha_resplit is not None:
                    for node in nodes.tolist():
                        self._resplit(node, self.merger.alpha_resplit)
        nodes = everyone
        while len(nodes := nodes[self._small(nodes).any(axis=1) & (self._sizes(nodes) > 1)]):
            small = self._small(nodes)
            involves_small = small[:, :, None] | small[:, None]
            self._merge_closest(nodes, self._allowed(nodes) & involves_small, alpha=None)
        return self.group_of

    def _take_most_significant(self, nodes: Integers) -> None:
        best_groups, best = self.group_of.copy(), np.full(len(nodes), np.inf)
        while len(nodes):
            found = zip(*statistics(self.totals[nodes], self.merger.test), strict=True)
            log_ps = np.array([log_p(*map(float, one)) for one in found])
            is_better = (log_ps <= best[nodes]) & (
                ~self._small(nodes).any(axis=1) | (self._sizes(nodes) <= 2)
            )
            better = nodes[is_better]
            best[better], best_groups[better] = log_ps[is_better], self.group_of[better]
            nodes = nodes[self._sizes(nodes) > 2]
            self._merge_closest(nodes, self._allowed(nodes), alpha=None)
        for node, groups in enumerate(best_groups):
            self._regroup(node, groups, compare=bool(self.merger.min_rows > 1))

    def _sizes(self, nodes: Integers) -> Integers:
        return (self.totals[nodes, :, 0] > 0).sum(axis=1)  # type: ignore[no-any-return]

    def _small(self, nodes: Integers) -> NDArray[np.bool_]:
        rows = self.totals[nodes, :, 0]
        return (rows > 0) & (rows < self.merger.min_rows)

    def _allowed(self, nodes: Integers) -> NDArray[np.bool_]:
        present = self.totals[nodes, :, 0] > 0
        allowed = np.triu(present[:, :, None] & present[:, None], 1)
        if self.scale is not Scale.NOMINAL:
            place = np.cumsum(present, axis=1)
            are_neighbours: NDArray[np.bool_] = place[:, None] - place[:, :, None] == 1
            if self.scale is Scale.FLOATING:
                are_neighbours[:, :, -1] = True
            allowed &= are_neighbours
        return allowed

    def _merge_closest(
        self, nodes: Integers, allowed: NDArray[np.bool_], alpha: float | None
    ) -> Integers:
        """Merge each node's least different pair, unless it differs at `alpha`. Returns who did."""
        if not len(nodes):
            return nodes
        size = self.totals.shape[1]
        pair = self._closest(nodes, allowed)
        first, second = pair // size, pair % size
        if alpha is not None:
            merges = ~differ(Statistics(*self.pairs[:3, nodes, first, second]), alpha)
            nodes, first, second = nodes[merges], first[merges], second[merges]
        self.totals[nodes, first] += self.totals[nodes, second]
        self.totals[nodes, second] = 0
        groups = self.group_of[nodes]
        self.group_of[nodes] = np.where(groups == second[:, None], first[:, None], groups)
        self._compare(nodes, first)
        return nodes

    def _closest(self, nodes: Integers, allowed: NDArray[np.bool_]) -> Integers:
        """The allowed pair with the largest p-value, as a place in the flattened matrix.

        P-values are slow. They only matter between pairs whose bounds overlap, and there between a
        pair and those that have a larger statistic but more lenient degrees of freedom.
        """
        if self.dfs_vary:
            ceiling = self.pairs[4, nodes].min(axis=(1, 2), where=allowed, initial=np.inf)
            allowed = allowed & (self.pairs[3, nodes] <= ceiling[:, None, None])
        values = np.where(allowed, self.pairs[0, nodes], np.inf).reshape(len(nodes), -1)
        best: Integers = values.argmin(axis=1)
        if self.dfs_vary:
            for at in np.flatnonzero(allowed.sum(axis=(1, 2)) > 1):
                rivals = np.flatnonzero(allowed[at])
                found = self.pairs[:3, nodes[at]].reshape(3, -1)[:, rivals]
                best[at] = rivals[_most_alike(found.T.tolist())]
        return best

    def _tested(self, pairs: Floats) -> Floats:
        found = statistics_by_group(pairs, self.merger.test)
        bounds = evidence_bounds(found, self.merger.test) if self.dfs_vary else ()
        return np.stack([*found, *bounds])

    def _compare(self, nodes: Integers, group: Integers) -> None:
        """Test one group of each node afresh against all of its others."""
        others = self.totals[nodes].transpose(2, 0, 1)
        own = self.totals[nodes, group].T[:, :, None]
        pairs = np.ascontiguousarray(np.stack(np.broadcast_arrays(own, others)))
        found = self._tested(pairs)
        self.pairs[:, nodes, group, :] = found
        self.pairs.transpose(0, 1, 3, 2)[:, nodes, group, :] = found

    def _regroup(self, node: int, groups: Integers, compare: bool = True) -> None:
        self.group_of[node] = groups
        self.totals[node] = 0
        np.add.at(self.totals[node], groups, self.categories[node])
        if compare:
            firsts = np.unique(groups)
            self._compare(np.full(len(firsts), node), firsts)

    def _resplit(self, node: int, alpha: float) -> None:
        """Part a group of three or more categories at its most significant division, if any."""
        groups, present = self.group_of[node].copy(), self.categories[node, :, 0] > 0
        # Meeting a grouping again would mean merging and parting for ever.
        if (node, groups.tobytes()) in self.tried:
            return
        self.tried.add((node, groups.tobytes()))
        for first in np.unique(groups[present]):
            members = np.flatnonzero((groups == first) & present)
            if len(members) < 3:
                continue
            totals = self.categories[node, members]
            sides = self._divisions(members, totals)
            tables = np.stack([sides @ totals, ~sides @ totals], axis=1)
            found = np.stack(statistics(tables, self.merger.test))
            best = found[0].argmax()
            if log_p(*found[:, best].tolist()) <= math.log(alpha):
                for part in (members[sides[best]], members[~sides[best]]):
                    groups[part] = part[0]
                self._regroup(node, groups)
                return

    def _divisions(self, members: Integers, totals: Floats) -> NDArray[np.bool_]:
        """The ways to part the members in two, one row for each."""
        count = len(members)
        if self.scale is Scale.NOMINAL and count <= _MOST_MEMBERS_FOR_ALL_SUBSETS:
            bits = np.arange(1, 2 ** (count - 1))[:, None] >> np.arange(count)
            return np.asarray(bits & 1, dtype=bool)
        prefixes = np.tri(count - 1, count, dtype=bool)
        if self.scale is Scale.NOMINAL:
            return prefixes[:, np.argsort(np.argsort(_likeness(totals, self.merger.test)))]
        if self.scale is Scale.FLOATING and members[-1] == self.totals.shape[1] - 1:
            return np.vstack([prefixes, (prefixes | (np.arange(count) == count - 1))[:-1]])
        return prefixes


def _most_alike(found: list[list[float]]) -> int:
    """Among the tests with the largest p-value, the first that has the smallest statistic."""
    rivals, most_lenient = [], -math.inf
    for at in sorted(range(len(found)), key=lambda at: found[at][0]):
        _, df, df_within = found[at]
        if df - df_within > most_lenient:
            most_lenient = df - df_within
            rivals.append(at)
    return rivals[0] if len(rivals) == 1 else max(rivals, key=lambda at: log_p(*found[at]))
