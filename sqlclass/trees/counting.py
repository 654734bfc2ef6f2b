"""The crosstabs of a whole level: rows and sums by node, feature and code."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.coding import bin_name, code_name
from sqlclass.data.encoding import narrowed
from sqlclass.engines.base import COLUMNS_AT_ONCE, Workspace
from sqlclass.trees.cell_format import CellFormat
from sqlclass.trees.rows import TrainingRows
from sqlclass.trees.tally import named

_FEW_ROWS = 12_000


@dataclass(frozen=True)
class Frontier:
    """The newest nodes, and how to get their crosstabs."""

    open: range
    """The nodes that may still be split."""
    counted: range
    """The nodes whose rows are read. The other open ones are their parent less their siblings."""
    derivations: list[tuple[int, int, int]] = field(default_factory=list)
    """(a parent or sibling, the node to derive, +1 or -1)."""


def count_level(
    rows: TrainingRows, frontier: Frontier, previous: exp.Table | None, cases: float
) -> exp.Table:
    """A working table of crosstabs, in the rows' cell format."""
    engine, cells = rows.engine, rows.cell_format
    with Workspace(engine) as passes:
        columns = counted_columns(rows)
        counts = crosstabs(passes, cells, rows.training(), frontier.counted, columns, cases)
        if frontier.derivations and previous is not None:
            sources, derived, signs = zip(*frontier.derivations, strict=True)
            relatives = {"origin": sources, "derived": derived, "sign": signs}
            signed = [ex.total(ex.product([ex.column("sign"), word])) for word in cells.words]
            counts = engine.fill(
                "trees/subtract",
                counted=engine.read_often(counts),
                previous=previous,
                derivations=engine.lookup_rows(relatives),
                first_open=frontier.open.start,
                signed_words=named(signed, "w"),
                occupancy=cells.occupancy,
            )
        return rows.workspace.materialize(counts)


def count_root(rows: TrainingRows) -> ex.Expr:
    """The crosstabs of all rows: node, feature, code, n, s0, s1, ..."""
    root = Frontier(range(1), range(1))
    return rows.cell_format.read(count_level(rows, root, None, rows.survey.usable.rows))


def counted_columns(rows: TrainingRows) -> dict[int, str]:
    """The column by which each feature is counted."""
    return {at: (bin_name if one.sieve else code_name)(at) for at, one in enumerate(rows.codings)}


def crosstabs(
    passes: Workspace,
    cells: CellFormat,
    rows: ex.Expr,
    nodes: range,
    columns: Mapping[int, str],
    cases: float,
) -> ex.Expr:
    """`cases` is about how many rows stand at the nodes."""
    if cases <= _FEW_ROWS:
        return cells.stored(_count_few_cells(cells, rows, nodes, columns))
    pairs = list(columns.items())
    starts = range(0, len(pairs), COLUMNS_AT_ONCE)
    batches = [dict(pairs[start : start + COLUMNS_AT_ONCE]) for start in starts]
    return passes.in_turn([cells.stored(_count_cells(cells, rows, nodes, one)) for one in batches])


def _count_few_cells(
    cells: CellFormat, rows: ex.Expr, nodes: range, features: Mapping[int, str]
) -> ex.Expr:
    engine = cells.tally.engine
    return engine.fill(
        "trees/count_few_cells",
        rows=cells.to_count(rows, features.values()),
        first=nodes.start,
        last=nodes.stop - 1,
        amounts=cells.amounts,
        codes=exp.Array(expressions=[ex.double(ex.column(name)) for name in features.values()]),
        features=engine.lookup_rows({"place": [*range(len(features))], "feature": [*features]}),
        code=engine.element("codes", ex.column("place")),
        aggregates=cells.aggregates,
    )


def _count_cells(
    cells: CellFormat, rows: ex.Expr, nodes: range, features: Mapping[int, str]
) -> ex.Expr:
    codes = [ex.column(name) for name in features.values()]
    is_grouped = [ex.binary(exp.EQ, exp.Grouping(expressions=[c]), ex.number(0)) for c in codes]
    labels = [ex.column("label")] * cells.has_labels
    engine = cells.tally.engine
    return engine.fill(
        "trees/count_cells",
        rows=cells.to_count(rows, features.values()),
        first=nodes.start,
        last=nodes.stop - 1,
        slot=narrowed(engine.fill("trees/slot", first=nodes.start), len(nodes) + 1),
        slots=len(nodes),
        label=labels or 0,
        feature=ex.case(zip(is_grouped, map(ex.number, features), strict=True)),
        code=ex.double(ex.coalesce(codes)),
        features=[*map(ex.number, features)],
        codes=codes,
        aggregates=cells.aggregates,
        sets=[exp.Tuple(expressions=[ex.column("slot"), *labels, code]) for code in codes],
    )
