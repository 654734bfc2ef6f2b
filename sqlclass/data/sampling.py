"""Dealing rows into parts, by a seeded hash of what they hold.

A part is a filter on that hash, not a copy, so it costs no memory and a view of it stays valid.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.roles import Roles
from sqlclass.data.source import Source, select
from sqlclass.data.usable import check_amounts
from sqlclass.data.values import known_value, printed
from sqlclass.engines.base import Engine
from sqlclass.errors import SqlclassError, listing
from sqlclass.types import Family

MOST_PIECES = 4096
"""A row that stands for more cases than this is dealt in this many pieces, not case by case."""

_MOST_STRATA = 10_000
_BELOW_ALL_DRAWS = -1


@dataclass(frozen=True)
class Drawn:
    """A source's cases, each with a random-looking number of its own."""

    source: Source
    rows: ex.Expr
    """Has the source's columns, and those that `draw` reads."""
    draw: ex.Expr
    stratum: ex.Expr


def draw_of(engine: Engine, identity: Sequence[ex.Expr], seed: int = 0) -> ex.Expr:
    """A random-looking number that depends only on the values and the seed."""
    gaps = list(map(ex.is_null, identity))
    return engine.fill("data/draw", identity=identity, gaps=gaps, seed=seed)


def draw_rows(
    source: Source, roles: Roles, seed: int, stratify: bool, group: str | None = None
) -> Drawn:
    """The rows of one `group` share their draw."""
    check_amounts(source, roles)
    source = steadied(source)
    stratum = _stratum(source, roles) if stratify else None
    rows, identity = (source.relation, [ex.column(group)]) if group else _cases(source, roles)
    draw = draw_of(source.engine, identity, seed)
    return Drawn(source, rows, draw, printed(exp.Null()) if stratum is None else stratum)


def deal(
    source: Source, roles: Roles, shares: Sequence[float], seed: int, stratify: bool
) -> list[Source]:
    """One part for each share. Each class of the target is divided in those shares."""
    drawn = draw_rows(source, roles, seed, stratify)
    source, rows, draw = drawn.source, drawn.rows, drawn.draw
    bounds = _bounds(source, rows, drawn.stratum, draw, size_of(roles), list(accumulate(shares)))
    return [
        source.derived(select(source.engine, rows, source.all_columns(), ex.between(draw, *ends)))
        for ends in bounds
    ]


def refuse_missing(source: Source, name: str) -> None:
    value = known_value(source.engine, ex.column(name), source.columns[name])
    if missing := source.where(ex.is_null(value)).count():
        raise SqlclassError(
            f"Column {name!r} is missing in {missing:,} rows, so they belong to no part. "
            "Fill it in, or leave them out with where()."
        )


def size_of(roles: Roles) -> ex.Expr:
    """The number of cases that a row stands for."""
    return ex.column(roles.frequency) if roles.frequency else ex.number(1)


def _cases(source: Source, roles: Roles) -> tuple[ex.Expr, list[ex.Expr]]:
    """One row for each case, and the values that tell it from all others."""
    identity = [ex.column(name) for name in roles.key] or source.all_columns()
    rows = source.relation
    if _has_twins(source, identity):
        if roles.key:
            raise SqlclassError(f"The key {listing(roles.key)} is not unique: some rows share one.")
        rows, copy = _numbered_twins(source)
        identity.append(copy)
    if roles.frequency:
        rows, piece = _in_pieces(source, rows, roles.frequency, identity)
        identity = [piece]
    return rows, identity


def steadied(source: Source) -> Source:
    """The source, or a copy of it if it gives other rows each time, as `random()` does."""
    if source.is_stored:
        return source
    engine = source.engine
    draw = draw_of(engine, source.all_columns())
    checksum = engine.fill("data/checksum", rows=source.relation, draw=draw)
    is_steady = engine.rows(checksum) == engine.rows(checksum)
    return source if is_steady else Source.copy_of(engine, source.relation)


def _stratum(source: Source, roles: Roles) -> ex.Expr | None:
    """The target as text, if it has classes."""
    if roles.target is None or source.columns[roles.target].family is Family.UNSUPPORTED:
        return None
    value = known_value(source.engine, ex.column(roles.target), source.columns[roles.target])
    rows, classes = _distinct(source, value)
    has_classes = classes <= _MOST_STRATA and (2 * classes <= rows or roles.frequency)
    return printed(value) if has_classes else None


def _has_twins(source: Source, identity: list[ex.Expr]) -> bool:
    rows, different = _distinct(source, draw_of(source.engine, identity))
    return different < rows


def _distinct(source: Source, value: ex.Expr) -> tuple[int, int]:
    query = source.engine.fill("data/count_distinct", rows=source.relation, value=value)
    ((rows, different),) = source.engine.rows(query)
    return rows, different


def _numbered_twins(source: Source) -> tuple[ex.Expr, ex.Expr]:
    copy = ex.unused_name("copy", source.columns)
    columns = source.all_columns()
    rows = source.engine.fill(
        "data/number_twins", rows=source.relation, columns=columns, copy=ex.name(copy)
    )
    return rows, ex.column(copy)


def _in_pieces(
    source: Source, rows: ex.Expr, frequency: str, identity: list[ex.Expr]
) -> tuple[ex.Expr, ex.Expr]:
    """Rows cut into their single cases, so that a frequency divides as repeated rows would."""
    engine = source.engine
    piece, case_id = (ex.unused_name(name, source.columns) for name in ("piece", "case_id"))
    holes = {"cases": ex.column(frequency), "piece": ex.column(piece)}
    size = engine.fill("data/piece_size", most=MOST_PIECES, **holes)
    columns = [
        ex.alias(exp.Cast(this=size, to=column_type.sql()), name)
        if name == frequency
        else ex.column(name)
        for name, column_type in source.columns.items()
    ]
    drawn = draw_of(engine, [*identity, holes["piece"]])
    pieces = engine.fill("data/pieces", rows=rows, most=MOST_PIECES, **holes)
    return select(engine, pieces, [*columns, ex.alias(drawn, case_id)]), ex.column(case_id)


def _bounds(
    source: Source,
    rows: ex.Expr,
    stratum: ex.Expr,
    draw: ex.Expr,
    size: ex.Expr,
    shares_so_far: list[float],
) -> list[tuple[ex.Expr, ex.Expr]]:
    """The lowest and highest draw of each part, as expressions of the row's stratum."""
    engine = source.engine
    part = ex.case(
        [
            (ex.binary(exp.LT, ex.column("share"), ex.number(float(share))), ex.number(index))
            for index, share in enumerate(shares_so_far[:-1])
        ],
        ex.number(len(shares_so_far) - 1),
    )
    query = engine.fill(
        "data/part_limits", rows=rows, stratum=stratum, draw=draw, size=size, part=part
    )
    highest: dict[str | None, list[int]] = defaultdict(
        lambda: [_BELOW_ALL_DRAWS] * len(shares_so_far)
    )
    for text, index, top in engine.rows(query):
        highest[text][index] = top
    # A part that got none of a small class ends where the part before it ended.
    ends = {text: list(accumulate(tops, max)) for text, tops in highest.items()}
    others = ends.pop(None, [_BELOW_ALL_DRAWS] * len(shares_so_far))

    def end_of(index: int, plus: int) -> ex.Expr:
        by_class = [(ex.text(str(text)), ex.number(ends[text][index] + plus)) for text in ends]
        return ex.case(by_class, ex.number(others[index] + plus), of=stratum)

    inner = range(len(shares_so_far) - 1)
    lows = [ex.number(0), *(end_of(index, 1) for index in inner)]
    highs = [*(end_of(index, 0) for index in inner), ex.number(2**62)]
    return list(zip(lows, highs, strict=True))
