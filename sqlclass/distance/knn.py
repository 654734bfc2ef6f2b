"""A fitted nearest-neighbour model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.data.features import Feature
from sqlclass.data.numeric import require
from sqlclass.distance.reference import Reference
from sqlclass.distance.search import Search
from sqlclass.distance.space import Space
from sqlclass.export.exportable import Exportable
from sqlclass.model import Model
from sqlclass.scoring.decision import Decision
from sqlclass.scoring.inputs import Inputs, from_source
from sqlclass.scoring.scorer import Scoring, Wanted, step

if TYPE_CHECKING:
    import pandas as pd

VOTES = ("uniform", "distance")


@dataclass(frozen=True, repr=False)
class KNNModel(Model):
    kind = "knn"

    space: Space
    k: int
    vote: str
    decision: Decision | None
    """None for regression."""
    reference: Reference

    def __post_init__(self) -> None:
        self.space.check(self.features)
        self.reference.check(self.space.reading, self.target)
        has_decision = self.decision is not None
        is_sound = self.k > 0 and self.vote in VOTES and has_decision == self.target.is_category
        require(is_sound, "voting settings")
        if self.decision is not None:
            self.decision.check(self.target)

    @property
    def used_features(self) -> tuple[Feature, ...]:
        return self.space.reading.used(self.features)

    @property
    def _search(self) -> Search:
        return Search(self.space, self.k, len(self.reference))

    def scoring(self, inputs: Inputs, wanted: Wanted) -> Scoring:
        self.check_wanted(wanted)
        steps = self._search.steps(self.features, inputs, wanted.shortcuts)
        outcome, amount = ex.column("outcome"), ex.column("amount")
        if self.decision is None:
            tallies = {"vote_sum": ex.binary(exp.Mul, amount, outcome), "vote_weight": amount}
            scoring = Scoring(ex.binary(exp.Div, *map(step, tallies)), steps=tuple(steps))
        else:
            tallies = {
                f"vote_{label}": ex.case([(ex.number(label), amount)], ex.number(0), of=outcome)
                for label in range(len(self.target.values))
            }
            scoring = self.decision.voting(self.target, [*map(step, tallies)], wanted, steps)
        is_for_duckdb = wanted.shortcuts is not None and wanted.shortcuts.is_duckdb
        search = replace(self._search, is_for_duckdb=is_for_duckdb)
        return replace(
            scoring,
            lookup=search.votes(self.reference.relation(), tallies, self.vote == "distance"),
        )

    def neighbours(self, data: Dataset) -> pd.DataFrame:
        """For each row of `data`, one row for each of its neighbours, nearest first.

        After the data's columns come rank and distance; the neighbour's key (as text), features
        and target, each as neighbour_<name>; and the number of training rows that it stands for.
        """
        source = as_dataset(data).source
        steps = self._search.steps(self.features, from_source(self.used_features, source))
        lookup = self._search.listing(self.reference.relation())
        found = {step(name).name: step(name) for name in ("row", "distance", "point")}
        query = Scoring(exp.Null(), steps=tuple(steps), lookup=lookup).select(
            source.relation, source.all_columns(), found
        )
        table = source.engine.frame(query).sort_values(list(found), ignore_index=True)
        row, powers, point = (table.pop(name) for name in found)
        described = self._described(point.tolist())
        added: list[tuple[str, Any]] = [
            ("rank", powers.groupby(row).rank(method="min").astype(int)),
            ("distance", powers ** (1 / self.space.p)),
            *((f"neighbour_{name}", values) for name, values in described),
        ]
        for name, values in added:
            table[ex.unused_name(name, table.columns)] = values
        return table

    def _described(self, points: list[int]) -> list[tuple[str, list[Any]]]:
        reference, reading = self.reference, self.space.reading
        columns: dict[int, list[object]] = {}
        for number, values in zip(reading.numbers, reference.numbers, strict=True):
            feature = self.features[number.feature]
            columns[number.feature] = [_shown(feature, values[at]) for at in points]
        for factor, levels in zip(reading.factors, reference.levels, strict=True):
            feature = self.features[factor.feature]
            if feature.is_nominal:
                known = [*map(feature.type.python, feature.values), None]
                columns[factor.feature] = [known[levels[at]] for at in points]
            elif factor.feature in columns:
                pairs = zip(points, columns[factor.feature], strict=True)
                columns[factor.feature] = [None if levels[at] else value for at, value in pairs]
        return [
            *((key.name, [key.values[at] for at in points]) for key in reference.keys),
            *((self.features[place].name, columns[place]) for place in sorted(columns)),
            (self.target.name, [_shown(self.target, reference.outcomes[at]) for at in points]),
            ("rows", [reference.cases[at] for at in points]),
        ]

    def reference_table(self) -> pd.DataFrame:
        """The rows to load into another database, for `to_sql(reference=...)`."""
        import pandas as pd

        return pd.DataFrame(self.reference.columns())

    def using_reference(self, table: str) -> Exportable:
        """An export whose query reads `reference_table()` from a table, instead of holding it."""
        return _AgainstTable(self.target, self.features, self, table)

    def __str__(self) -> str:
        return (
            f"{self.learner} for {self.target.name}: {self.rows:,} rows, kept as "
            f"{len(self.reference):,} reference points\n"
            f"Compared by {', '.join(one.name for one in self.used_features) or 'no column'}"
        )


def _shown(feature: Feature, value: float) -> object:
    if feature.is_category:
        return feature.type.python(feature.values[round(value)])
    return feature.type.python(feature.type.from_double(value))


@dataclass(frozen=True, repr=False)
class _AgainstTable(Exportable):
    model: KNNModel
    table: str

    @property
    def used_features(self) -> tuple[Feature, ...]:
        return self.model.used_features

    def scoring(self, inputs: Inputs, wanted: Wanted) -> Scoring:
        return self.model.scoring(inputs, wanted).against(self.table)
