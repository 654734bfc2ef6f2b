"""The belief-network learner."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from sqlclass import expressions as ex
from sqlclass.bayes.amounts import settled
from sqlclass.bayes.base import BayesLearner
from sqlclass.bayes.cells import Cells, find_cells
from sqlclass.bayes.counting import coded_rows
from sqlclass.bayes.network_model import BayesNetworkModel, Combination, NetworkNode
from sqlclass.bayes.structure import (
    NAMED,
    Structure,
    class_information,
    read_parents,
    spanning_forest,
)
from sqlclass.bayes.tally import Plan, Tally
from sqlclass.data.coding import code_name
from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.data.survey import Survey, survey
from sqlclass.errors import SqlclassError
from sqlclass.settings import check_choice, check_number
from sqlclass.templates import Hole

MOST_LINKED_FEATURES = 50
"""A learned tree links only so many features: those that say most about the class."""
MOST_CELLS_OF_A_LINK = 2_500
"""Mutual information grows with the number of categories, so it would favour huge tables."""
MOST_PROBABILITIES = 200_000

Parents = Mapping[int, Sequence[int]]


@dataclass(frozen=True, kw_only=True, repr=False)
class BayesNetwork(BayesLearner[BayesNetworkModel]):
    """Bayes' rule, where a feature may depend on other features as well as on the class."""

    structure: Structure = "tan"
    min_gain: float = 0.0
    """The least conditional mutual information, in bits, for which a link is learned."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("min_gain", self.min_gain, 0)
        if isinstance(self.structure, str) or not isinstance(self.structure, Mapping | Sequence):
            check_choice("structure, if not parents or groups,", self.structure, NAMED)
        else:
            read_parents(self.structure, str)

    def fit(self, data: Dataset) -> BayesNetworkModel:
        found = survey(as_dataset(data), needs_features=data.roles.features != ())
        shared = self.shared_fields(found)
        parents = self._given_parents(found)
        cells = find_cells(found, found.columns, self.max_bins)
        pairs = zip(found.columns, cells, strict=True)
        tally = Tally(found, [Plan(profile, "categorical", of) for profile, of in pairs])
        nodes = [NetworkNode(one.cuts, one.counts) for one in tally.likelihoods().values()]
        if self.structure == "tan":
            linked = _most_telling(nodes)
        else:
            linked = sorted({*parents, *(one for of in parents.values() for one in of)})
        if len(linked) > 1:
            with found.engine.workspace() as workspace:
                rows = workspace.materialize(coded_rows(found, cells, linked))
                with found.engine.tuned_for(found.usable.rows):
                    if self.structure == "tan":
                        parents = _learn_tree(found, rows, cells, linked, self.min_gain)
                    counted = _count_families(found, rows, parents)
            _refuse_huge_tables(found, cells, counted)
            for at, of in parents.items():
                nodes[at] = replace(nodes[at], parents=tuple(of), combinations=counted[at])
        return BayesNetworkModel(**shared, totals=tally.totals(), nodes=tuple(nodes))

    def _given_parents(self, found: Survey) -> Parents:
        place_of = {feature.name: at for at, feature in enumerate(found.features)}
        structure = self.structure
        if isinstance(structure, str):
            structure = [list(place_of)] if structure == "joint" else []
        parents = read_parents(structure, found.data.source.find)
        if found.target.feature.name in parents:
            raise SqlclassError(
                f"The target {found.target.feature.name!r} is a parent of every feature already. "
                "Leave it out of the structure."
            )
        # A column that is no feature of this data, as during selection, just loses its links.
        kept = {
            place_of[child]: [place_of[parent] for parent in of if parent in place_of]
            for child, of in parents.items()
            if child in place_of
        }
        return {child: of for child, of in kept.items() if of}


def _most_telling(nodes: Sequence[NetworkNode]) -> list[int]:
    varying = [at for at, node in enumerate(nodes) if sum(map(any, node.counts)) > 1]
    varying.sort(key=lambda at: -settled(class_information(nodes[at].counts)))
    return sorted(varying[:MOST_LINKED_FEATURES])


def _learn_tree(
    found: Survey, rows: ex.Expr, cells: Sequence[Cells], linked: Sequence[int], min_gain: float
) -> Parents:
    engine = found.engine
    pairs = [
        (one, other)
        for one, other in combinations(linked, 2)
        if cells[one].size * cells[other].size <= MOST_CELLS_OF_A_LINK
    ]
    if not pairs:
        return {}
    counts = [
        engine.fill("bayes/pair_counts", index=index, rows=rows, one=_code(one), other=_code(other))
        for index, (one, other) in enumerate(pairs)
    ]
    query = engine.fill(
        "bayes/mutual_information", counts=ex.union_all(counts), whole=found.usable.total_weight
    )
    tree = spanning_forest(
        {pairs[index]: bits for index, bits in engine.rows(query) if bits >= min_gain}
    )
    return {child: [parent] for child, parent in tree.items()}


def _count_families(
    found: Survey, rows: ex.Expr, parents: Parents
) -> dict[int, tuple[Combination, ...]]:
    engine, classes = found.engine, len(found.target.printed)
    queries = []
    for child, of in parents.items():
        codes = [_code(at) for at in (*of, child)]
        are_known = ex.all_of([ex.negated(ex.is_null(code)) for code in codes])
        holes: dict[str, Hole] = {
            "codes": codes,
            "are_known": are_known,
            "most": MOST_PROBABILITIES + 1,
        }
        queries.append(engine.fill("bayes/family_counts", index=child, rows=rows, **holes))
    counts: dict[int, dict[tuple[int, ...], list[float]]] = {child: {} for child in parents}
    for child, label, text, total in engine.rows_of_each(queries):
        cells = tuple(map(int, text.split(",")))
        counts[child].setdefault(cells, [0.0] * classes)[label] = settled(total)
    return {
        child: tuple(Combination(cells, tuple(of[cells])) for cells in sorted(of))
        for child, of in counts.items()
    }


def _refuse_huge_tables(
    found: Survey, cells: Sequence[Cells], counted: Mapping[int, Sequence[Combination]]
) -> None:
    for child, seen in counted.items():
        contexts = len({one.cells[:-1] for one in seen})
        if contexts * cells[child].size * len(found.target.printed) > MOST_PROBABILITIES:
            raise SqlclassError(
                f"The table of {cells[child].feature.name!r} would hold over "
                f"{MOST_PROBABILITIES:,} probabilities. Give it fewer parents, use smaller groups, "
                "or lower max_bins."
            )


def _code(place: int) -> ex.Expr:
    return ex.column(code_name(place))
