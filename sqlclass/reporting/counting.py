"""The counts behind the charts of features. One query serves all the columns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.charts.style import brief
from sqlclass.data.values import known_value, printed
from sqlclass.engines.base import Engine
from sqlclass.evaluate.bands import quantile_ranges
from sqlclass.evaluate.cases import named
from sqlclass.evaluate.truth import Truth
from sqlclass.types import ColumnType


@dataclass
class Tally:
    value: str
    """As the engine prints it. It means nothing for the rarer values together."""
    weights: dict[int, float] = field(default_factory=dict)
    """By the place of the class; in a regression, all at 0."""
    total: float = 0.0
    """The weighted sum of a numeric target."""


@dataclass
class Tallies:
    commonest: list[Tally] = field(default_factory=list)
    others: Tally | None = None
    missing: Tally | None = None


@dataclass(frozen=True)
class Counter:
    truth: Truth

    @property
    def engine(self) -> Engine:
        return self.truth.data.engine

    def number(self, column: ex.Expr, column_type: ColumnType) -> ex.Expr:
        return ex.double(known_value(self.engine, column, column_type))

    def text(self, column: ex.Expr, column_type: ColumnType) -> ex.Expr:
        return printed(known_value(self.engine, column, column_type))

    def rows(self, **values: ex.Expr) -> ex.Expr:
        """The usable rows: these values, `weight`, and the target as `label` or as `amount`."""
        truth, usable = self.truth, self.truth.usable
        is_class = truth.target.is_category
        values |= {
            "label": truth.actual if is_class else ex.number(0),
            "amount": ex.number(0.0) if is_class else truth.actual,
            "weight": ex.binary(exp.Mul, usable.weight, usable.frequency),
        }
        return truth.data.source.select(named(values), usable.condition)

    def ranges(
        self, numbers: Mapping[int, ex.Expr], bins: int
    ) -> dict[int, list[tuple[float, float]]]:
        """For each column, the lowest and highest value in bins of about equal weight."""
        rows = {item: self.rows(value=value) for item, value in numbers.items()}
        return quantile_ranges(self.engine, rows, bins)

    def tallies(self, texts: Mapping[int, ex.Expr], most: int) -> dict[int, Tallies]:
        queries = [
            self.engine.fill("charts/bars", rows=self.rows(value=value), most=most, item=item)
            for item, value in texts.items()
        ]
        rows = self.engine.rows_of_each(queries)
        by_place: dict[tuple[int, int], Tally] = {}
        for item, place, value, label, weight, total in rows:
            tally = by_place.setdefault((item, place or 0), Tally(value))
            tally.weights[label] = weight
            tally.total += total
        found = {item: Tallies() for item in texts}
        for (item, place), tally in sorted(by_place.items()):
            if place > most:
                found[item].others = tally
            elif place:
                found[item].commonest.append(tally)
            else:
                found[item].missing = tally
        return found


def number_words(column_type: ColumnType, number: float, *, exactly: bool = False) -> str:
    """A value that was read with `Counter.number`."""
    if column_type.is_number and not exactly and number % 1:
        return brief(number)
    return column_type.show(column_type.from_double(number))
