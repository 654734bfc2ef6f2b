"""The working table that a tree grows on: each row's codes, its target and its current node."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.coding import Coding, bin_name, code_name
from sqlclass.data.dataset import Dataset
from sqlclass.data.encoding import EXACT_ROWS, Binning, are_worth_sieving, encode, narrowed
from sqlclass.data.features import Feature
from sqlclass.data.source import select
from sqlclass.data.survey import Survey
from sqlclass.engines.base import Engine, Workspace
from sqlclass.trees.cell_format import CellFormat
from sqlclass.trees.outcome import Amounts
from sqlclass.trees.tally import Tally
from sqlclass.trees.tree import Node


@dataclass(frozen=True)
class Layout(Binning):
    """What a learner needs of the working table."""

    raw: Sequence[int] = ()
    """Features whose values are kept beside their codes."""
    fractional: bool = False


@dataclass
class TrainingRows:
    """Several trees can grow at once. Each has its own copy of the rows, starting at its root."""

    survey: Survey
    workspace: Workspace
    table: exp.Table
    columns: list[str]
    codings: list[Coding]
    tally: Tally
    amounts: Amounts | None
    trees: int = 1

    @property
    def engine(self) -> Engine:
        return self.survey.engine

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.survey.features

    @property
    def cell_format(self) -> CellFormat:
        return CellFormat(self.tally, self.tally.packing(self.survey.usable.rows))

    @cached_property
    def _features_of_size(self) -> Counter[float]:
        return Counter(coding.cells for coding in self.codings)

    def most_cells(self, nodes: Iterable[Node]) -> float:
        """The most cells that these nodes' crosstabs can have."""
        sizes = self._features_of_size.items()
        return sum(count * min(size + 1, node.rows + 1) for node in nodes for size, count in sizes)

    def stop_sieving_at(self, open_rows: float) -> bool:
        """Go over to exact codes if so few rows are left that it is quicker. True if it has."""
        sieves = sum(coding.sieve is not None for coding in self.codings)
        if not sieves or are_worth_sieving(sieves * open_rows):
            return False
        self.codings = [replace(coding, sieve=None) for coding in self.codings]
        vars(self).pop("_features_of_size", None)
        return True

    def training(self) -> ex.Expr:
        """The rows that are not held out."""
        if self.trees == 1:
            return self.table
        return select(self.engine, self.table, [exp.Star()], ex.negated(ex.column("is_held_out")))

    def held_out_by_node(self) -> dict[int, Node]:
        held_out = select(self.engine, self.table, [exp.Star()], ex.column("is_held_out"))
        return replace(self.tally, powers=5).by_node(held_out)

    def columns_but(self, *left_out: str) -> list[ex.Expr]:
        return [ex.column(name) for name in self.columns if name not in left_out]

    def rebuild(self, query: ex.Expr) -> None:
        old, self.table = self.table, self.workspace.materialize(query)
        self.workspace.drop(old)


def raw_name(feature: int) -> str:
    return f"raw{feature}"


def reading_once(data: Dataset, max_bins: int | str | None) -> AbstractContextManager[None]:
    """The block in which a stored table is read into the working table, never to be read again."""
    source, roles = data.source, data.roles
    code_bytes = 9 if max_bins is None else 4 if isinstance(max_bins, int) and max_bins > 256 else 1
    other_bytes = 8 * (1 + bool(roles.weight) + bool(roles.frequency))
    row_bytes = 1.2 * code_bytes * len(roles.candidates(source)) + other_bytes
    return source.streaming(row_bytes)


def prepare_rows(survey: Survey, workspace: Workspace, layout: Layout) -> TrainingRows:
    engine, roles, usable = survey.engine, survey.data.roles, survey.usable
    classes = len(survey.target.feature.values)
    has_fractions = layout.fractional and any(column.has_missing for column in survey.columns)
    # Squares of a standardised target add up to no more than 4 times the weight.
    unit = exact_unit(usable.total_weight * (1 if classes else 4))
    has_frequency = bool(roles.frequency) or has_fractions
    tally = Tally(engine, classes, has_frequency, bool(roles.weight), unit, has_fractions)
    amounts = None if classes else _amounts(survey)
    label = survey.target.code(engine) if classes else ex.number(0)
    extras = {"label": narrowed(label, classes), "node": ex.cast(ex.number(0), exp.DType.INT)}
    if amounts:
        extras["y"] = standardised(engine, survey.target.value, amounts)
    if tally.has_weight:
        extras["weight"] = engine.fill("trees/in_some_units", value=usable.weight, unit=unit)
    if tally.has_frequency:
        extras["frequency"] = usable.frequency
    extras |= {raw_name(at): ex.double(survey.columns[at].value) for at in layout.raw}
    with engine.tuned_for(usable.rows) if usable.rows > EXACT_ROWS else nullcontext():
        named = [ex.alias(value, name) for name, value in extras.items()]
        mark = engine.fill("trees/mark", y=extras["y"]) if amounts else label
        codings, rows = encode(survey, layout, named, mark)
    sieved = [bin_name(at) for at, coding in enumerate(codings) if coding.sieve]
    columns = [*map(code_name, range(len(codings))), *sieved, *extras]
    table = workspace.materialize(rows)
    return TrainingRows(survey, workspace, table, columns, codings, tally, amounts)


def exact_unit(total: float) -> float:
    """The smallest power of two whose multiples add up without rounding, as far as `total`."""
    return _power_of_two_near(total) * 2.0**-51


def standardised(engine: Engine, value: ex.Expr, amounts: Amounts) -> ex.Expr:
    return engine.fill(
        "trees/standardised", value=value, centre=amounts.centre, scale=amounts.scale
    )


def _amounts(survey: Survey) -> Amounts:
    """Rounded so coarsely that the order of the sums behind them makes no difference."""
    target, usable = survey.target, survey.usable
    low = target.feature.type.to_double(target.low)
    weight = ex.product([usable.weight, usable.frequency])
    rows = survey.select([ex.alias(ex.double(target.value), "value"), ex.alias(weight, "weight")])
    ((mean, variance),) = survey.engine.rows(survey.engine.fill("trees/spread", rows=rows, low=low))
    if variance <= 0:
        return Amounts(low, 1.0)
    scale = _power_of_two_near(math.sqrt(variance))
    return Amounts(math.floor((low + mean) / scale + 0.437) * scale, scale)


def _power_of_two_near(value: float) -> float:
    # The odd factor keeps a round number, give or take its last digits, away from a boundary.
    return 2.0 ** math.ceil(math.log2(value * 0.937))
