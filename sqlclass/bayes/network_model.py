"""A fitted belief network."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlclass.bayes.amounts import are_amounts
from sqlclass.bayes.base import BayesModel
from sqlclass.bayes.cells import Cells, Cuts
from sqlclass.bayes.factors import ByClass, Factor, Table
from sqlclass.bayes.structure import refuse_cycle
from sqlclass.data.numeric import require


@dataclass(frozen=True)
class Combination:
    cells: tuple[int, ...]
    """The cell of each parent, and then the feature's own."""
    counts: tuple[float, ...]


@dataclass(frozen=True)
class NetworkNode:
    cuts: Cuts
    counts: tuple[tuple[float, ...], ...]
    """The weights by cell and then by class, whatever the parents."""
    parents: tuple[int, ...] = ()
    """Places among the features."""
    combinations: tuple[Combination, ...] = ()
    """Those that occur in training."""


@dataclass(frozen=True, repr=False)
class BayesNetworkModel(BayesModel):
    kind = "bayes_network"

    nodes: tuple[NetworkNode, ...]
    """One for each feature."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(len(self.nodes) == len(self.features), "nodes")
        for at, (node, cells) in enumerate(zip(self.nodes, self._cells, strict=True)):
            what = f"tables for {cells.feature.name!r}"
            require(all(0 <= parent < len(self.nodes) for parent in node.parents), what)
            sizes = [self._cells[place].size for place in (*node.parents, at)]
            for one in node.combinations:
                require(node.parents and len(one.cells) == len(sizes), what)
                pairs = zip(one.cells, sizes, strict=True)
                require(all(0 <= cell < size for cell, size in pairs), what)
            weights = [*node.counts, *(one.counts for one in node.combinations)]
            require(len(node.counts) == cells.size, what)
            require(all(are_amounts(counts, len(self.totals)) for counts in weights), what)
        refuse_cycle(self.structure)

    @property
    def structure(self) -> dict[str, list[str]]:
        """Each feature's parents, besides the class. `BayesNetwork(structure=...)` takes this."""
        names = [feature.name for feature in self.features]
        return {
            name: [names[parent] for parent in node.parents]
            for name, node in zip(names, self.nodes, strict=True)
        }

    @cached_property
    def factors(self) -> Sequence[Factor]:
        tables = []
        for node, cells in zip(self.nodes, self._cells, strict=True):
            given: dict[tuple[int, ...], dict[int, ByClass]] = defaultdict(dict)
            for one in node.combinations:
                given[one.cells[:-1]][one.cells[-1]] = one.counts
            parents = [self._cells[parent] for parent in node.parents]
            tables.append(
                Table(cells, dict(enumerate(node.counts)), self.smoothing, parents, given)
            )
        return tables

    @cached_property
    def _cells(self) -> list[Cells]:
        return [Cells(one, node.cuts) for one, node in zip(self.features, self.nodes, strict=True)]

    def summary(self) -> list[str]:
        links = [
            f"{child!r} depends on {', '.join(map(repr, parents))}"
            for child, parents in self.structure.items()
            if parents
        ]
        return [*super().summary(), *links]
