"""A model's query against its own reference rows, as nearest neighbours have one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.export.layout import BREAK
from sqlclass.export.rewriting import Rewriter
from sqlclass.export.rows import constant_rows
from sqlclass.export.spelling import spelled
from sqlclass.scoring.constants import constant_of
from sqlclass.scoring.scorer import Lookup
from sqlclass.types import DOUBLE, ColumnType

if TYPE_CHECKING:
    from sqlclass.export.statements import Writer

_REFERENCE = "sqlclass_reference"


def lookup_stages(
    writer: Writer, lookup: Lookup, rows: str, name: str
) -> tuple[list[str], list[str]]:
    """WITH queries that read `rows` and end in one called `name`, and the columns that they add."""
    reference = writer.speller.name(_REFERENCE)
    query = lookup.query(spelled(rows), spelled(reference)).copy()
    # A SELECT promises no order, and several databases refuse one inside WITH.
    for ordered in query.args.pop("order").expressions:
        for alias in [one for one in query.find_all(exp.Alias) if one.alias == ordered.this.name]:
            alias.pop()
    inner = query.args.pop("with_").expressions
    added = [column.name for column in query.expressions if not column.is_star]
    texts = {reference: _reference(writer, lookup.table)}
    texts |= {writer.speller.name(one.alias): _text(writer, one.this) for one in inner}
    texts[name] = _text(writer, query)
    return [writer.stage(*named) for named in texts.items()], added


def _text(writer: Writer, query: ex.Expr) -> str:
    """The query holds only names and numbers of our own, so sqlglot can lay it out."""
    rewriter, query = Rewriter(writer.speller), query.copy()
    for node in reversed(list(query.bfs())):
        constant = constant_of(node) if isinstance(node, exp.Literal) else None
        if constant and isinstance(constant.plain, float):
            node.replace(spelled(writer.speller.constant(constant)))
        elif isinstance(node, exp.Identifier):
            node.set("quoted", True)
        elif isinstance(node, exp.Ordered):
            # Nothing here is NULL, so the database's own place for NULL will do.
            ordering = type(writer.speller.sqlglot_dialect).NULL_ORDERING
            node.set("nulls_first", ordering == "nulls_are_small")
        elif isinstance(node, exp.Alias) and node.arg_key == "this":
            alias = exp.TableAlias(this=node.args["alias"])
            node.replace(exp.Table(this=node.this, alias=alias))
        elif isinstance(node, exp.Cast):
            node.replace(rewriter.cast(node))
    return query.sql(writer.dialect.name, pretty=True, copy=False).replace("\n", BREAK)


def _reference(writer: Writer, table: ex.Expr) -> str:
    if isinstance(table, exp.Table):
        parts = (writer.speller.name(writer.naming.folded(part.name)) for part in table.parts)
        return writer.fill("select", columns="*", rows=".".join(parts))
    values = table.find(exp.Values)
    if values is None and writer.dialect.name == "duckdb":
        return _text(writer, table.this)
    if values is None:
        # Many rows come packed in one text, which only DuckDB unpacks quickly.
        (packed,) = (one.name for one in table.find_all(exp.Var) if one.name.startswith("'"))
        cells = [line.split(",") for line in packed.strip("'").split(";")]
    else:
        cells = [[cell.name for cell in row.expressions] for row in values.expressions]
    columns = table.this.expressions
    kinds = [DOUBLE if one.this.is_type("double") else ColumnType("INTEGER") for one in columns]
    rows = [tuple(map(ColumnType.parse_number, kinds, row)) for row in cells]
    return constant_rows(writer, [one.alias for one in columns], kinds, rows)
