"""The design matrix, which exists only as a query, and its cross-products."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, combinations, combinations_with_replacement
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.numeric import Reading
from sqlclass.data.source import select
from sqlclass.engines.base import Engine
from sqlclass.errors import SqlclassError

Array = NDArray[np.float64]
Item = TypeVar("Item")

MOST_COEFFICIENTS = 5_000
MOST_NUMBERS = 500

_MOST_GROUPED = 60  # Spark groups by at most 64 columns
_MOST_SUMS = 2_000
_MOST_PAIR_SUMS = 1_000


@dataclass(frozen=True)
class Design:
    """Its terms are the intercept, each standardised number, and each level of each factor."""

    engine: Engine
    reading: Reading

    @property
    def starts(self) -> list[int]:
        """Each factor's first term, then the number of terms."""
        sizes = (factor.size for factor in self.reading.factors)
        return list(accumulate(sizes, initial=1 + len(self.reading.numbers)))

    @property
    def size(self) -> int:
        return self.starts[-1]

    @property
    def free(self) -> list[int]:
        """All terms but each factor's first level, against which its others are measured."""
        return sorted(set(range(self.size)) - set(self.starts))

    @property
    def numbers(self) -> list[ex.Expr]:
        return self.reading.number_columns

    @property
    def factors(self) -> list[ex.Expr]:
        return self.reading.factor_columns

    def check_size(self, equations: int) -> None:
        coefficients, numbers = equations * len(self.free), len(self.numbers)
        if coefficients > MOST_COEFFICIENTS or numbers > MOST_NUMBERS:
            raise SqlclassError(
                f"The model would have {coefficients:,} coefficients and {numbers:,} numeric "
                f"columns; the limits are {MOST_COEFFICIENTS:,} and {MOST_NUMBERS:,}. Use fewer "
                "features or classes, or lower max_categories."
            )

    def penalty(self) -> Array:
        """The ridge on the free terms that equals one on all levels, so that none is special."""
        penalty = np.eye(self.size)
        penalty[0, 0] = 0
        for start, factor in zip(self.starts, self.reading.factors, strict=False):
            levels = slice(start, start + factor.size)
            penalty[levels, levels] -= 1 / factor.size
        return penalty[np.ix_(self.free, self.free)]


@dataclass(frozen=True)
class Products:
    """By block and term. Only the cells of the free terms are sure to be filled."""

    gram: Array
    """X'WX"""
    moments: Array
    """X'r, with a column for each response."""
    totals: Array


def cross_products(
    design: Design,
    rows: ex.Expr,
    weights: Sequence[ex.Expr],
    in_blocks: Callable[[ex.Expr], ex.Expr],
    responses: Sequence[ex.Expr],
    totals: Sequence[ex.Expr] = (),
) -> Products:
    """One query, with a block for each of the `weights` of `rows`.

    `in_blocks` gives each row once for each block, with the columns `block` and `weight`. The
    `responses`, and the `totals` to sum, are expressions over that.
    """
    engine = design.engine
    size, starts = design.size, design.starts
    # A factor of two levels is its own indicator, and cheaper to multiply than to group by.
    dense: dict[int, ex.Expr] = {0: ex.number(1)} | dict(enumerate(design.numbers, 1))
    grouped = {}
    for start, factor, column in zip(starts, design.reading.factors, design.factors, strict=False):
        if factor.size == 2:
            dense[start + 1] = ex.double(column)
        else:
            grouped[start] = column
    # The responses and totals take places after the terms, so that all sums fill one matrix.
    end = size + len(responses)
    weight = ex.column("weight")
    weighted = {term: _times(weight, value) for term, value in dense.items()}
    by_level = weighted | dict(enumerate(responses, size))
    pairs = combinations_with_replacement(dense, 2)
    products = {(one, other): _times(weighted[one], dense[other]) for one, other in pairs}
    for at, response in enumerate(responses, size):
        products |= {(term, at): _times(value, response) for term, value in dense.items()}
    products |= {(0, at): total for at, total in enumerate(totals, end)}

    plain = _batches(list(products), _MOST_SUMS)
    singles = _batches([(start,) for start in grouped], _MOST_GROUPED)
    long = in_blocks(rows)
    # A pair of levels needs one sum for each block, so its blocks fit side by side.
    side_by_side = [ex.column(f"weight_{block}") for block in range(len(weights))]
    named = [ex.alias(value, to.name) for value, to in zip(weights, side_by_side, strict=True)]
    wide = select(engine, rows, [*design.factors, *named, ex.alias(ex.number(0), "block")])
    parts = [_Part(long, [()], [products[cell] for cell in batch]) for batch in plain]
    parts += [_Part(long, sets, list(by_level.values())) for sets in singles]
    has_few_pairs = math.comb(len(grouped), 2) * len(weights) <= _MOST_PAIR_SUMS
    if has_few_pairs and len(grouped) > 1:
        parts.append(_Part(wide, list(combinations(grouped, 2)), side_by_side))
    queries = [part.query(engine, at, grouped) for at, part in enumerate(parts)]
    if not has_few_pairs:
        queries.append(
            engine.fill(
                "linear/pair_sums",
                part=len(parts),
                rows=wide,
                terms=[level_term(factor, start) for start, factor in grouped.items()],
                weights=side_by_side,
                sums=[ex.total(one) for one in side_by_side],
            )
        )

    matrix = np.zeros((len(weights), size, end + len(totals)))
    level_places = np.array(list(by_level))
    for part, block, first, second, sums in engine.rows_of_each(queries):
        if first != second:
            matrix[:, first, second] = sums
        elif first:
            matrix[block, first, level_places] = sums
            matrix[block, first, first] = matrix[block, first, 0]
        else:
            matrix[block][tuple(zip(*plain[part], strict=True))] = sums
    # Each cell was found on one side of the diagonal only.
    gram = matrix[:, :, :size]
    gram = np.where(gram == 0, gram.transpose(0, 2, 1), gram)
    return Products(gram, matrix[:, :, size:end], matrix[:, 0, end:])


@dataclass(frozen=True)
class _Part:
    rows: ex.Expr
    sets: Sequence[tuple[int, ...]]
    """The factors to group by together, each named by its first term."""
    values: Sequence[ex.Expr]

    def query(self, engine: Engine, at: int, factors: dict[int, ex.Expr]) -> ex.Expr:
        starts = sorted({start for one in self.sets for start in one})
        terms = [level_term(factors[start], start) for start in starts]
        groups = [
            exp.Tuple(expressions=[ex.column("block"), *(factors[start] for start in one)])
            for one in self.sets
        ]
        return engine.fill(
            "linear/sums",
            part=at,
            rows=self.rows,
            groups=groups,
            first_term=ex.coalesce([*terms, ex.number(0)]),
            second_term=ex.coalesce([*reversed(terms), ex.number(0)]),
            sums=[ex.total(value) for value in self.values],
        )


def _times(one: ex.Expr, other: ex.Expr) -> ex.Expr:
    if isinstance(one, exp.Literal):
        return other
    return one if isinstance(other, exp.Literal) else ex.binary(exp.Mul, one, other)


def level_term(factor: ex.Expr, start: int) -> ex.Expr:
    return ex.binary(exp.Add, ex.cast(factor, exp.DType.INT), ex.number(start))


def _batches(items: list[Item], size: int) -> list[list[Item]]:
    return [items[at : at + size] for at in range(0, len(items), size)]


def gram_of(
    design: Design, rows: ex.Expr, responses: Sequence[ex.Expr], totals: Sequence[ex.Expr] = ()
) -> Products:
    """The cross-products of `training_rows`, weighted by their amounts."""
    weight = ex.column("amount")
    columns = [exp.Star(), ex.alias(weight, "weight"), ex.alias(ex.number(0), "block")]
    in_blocks = partial(select, design.engine, columns=columns)
    responses, totals = ([_times(weight, one) for one in part] for part in (responses, totals))
    return cross_products(design, rows, [weight], in_blocks, responses, totals)


def is_class(label: int) -> ex.Expr:
    """1 in the rows of that class, and otherwise 0."""
    return ex.case([(ex.number(label), ex.number(1.0))], ex.number(0.0), of=ex.column("label"))
