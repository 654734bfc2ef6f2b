"""Stores a scoring's outputs as columns of the user's own table."""

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.source import Source
from sqlclass.engines.duck import as_duckdb
from sqlclass.errors import SqlclassError, listing
from sqlclass.scoring.scorer import Scorer, Scoring
from sqlclass.types import ColumnType, Family


def add_outputs(
    model: Scorer, scoring: Scoring, source: Source, name: str, replace: bool
) -> list[str]:
    """Returns the columns' names. `name` is that of the prediction."""
    engine, table = as_duckdb(source.engine, "add_to_table"), source.stored_table
    if table is None:
        raise SqlclassError(
            "add_to_table needs data from db.table() on a stored table, not a view, query, "
            "file or split. Use create_table instead."
        )
    outputs = model.outputs(scoring, (), name)
    types = engine.describe(exp.Paren(this=scoring.select(source.relation, [], outputs)))
    existing = _existing(model, Source.of(engine, table), types, replace)
    additions = [
        engine.fill("scoring/add_column", table=table, column=ex.name(name), type=kind.sql())
        for name, kind in types.items()
        if name not in existing
    ]
    assignments = [
        exp.EQ(this=ex.name(name), expression=scoring.inlined(value))
        for name, value in outputs.items()
    ]
    where = ex.all_of(source.conditions)
    store = engine.fill("scoring/store", table=table, values=assignments, where=where)
    engine.change(table, [*additions, store])
    return list(outputs)


def _existing(
    model: Scorer, table: Source, outputs: dict[str, ColumnType], replace: bool
) -> dict[str, str]:
    by_folded_name = {name.lower(): name for name in table.columns}
    existing = {n: by_folded_name[n.lower()] for n in outputs if n.lower() in by_folded_name}
    own = {one.name.lower() for one in (model.target, *model.features)}
    if protected := [name for name in existing.values() if name.lower() in own]:
        raise SqlclassError(
            f"The model was trained on the column {listing(protected)}, so it is not ours to "
            "overwrite. Give the prediction another name."
        )
    if existing and not replace:
        raise SqlclassError(
            f"The table already has the column {listing(existing.values())}. "
            "Pass replace=True to overwrite it, or give the prediction another name."
        )
    for name, column in existing.items():
        if not _can_hold(table.columns[column], outputs[name]):
            raise SqlclassError(
                f"The column {column!r} is {table.columns[column].name}, and cannot hold "
                f"{outputs[name].name} values. Drop it, or give the prediction another name."
            )
    return existing


def _can_hold(column: ColumnType, values: ColumnType) -> bool:
    """DuckDB would fail half way through the table, or round probabilities to 0 and 1."""
    if column.name == "VARCHAR" or column.family is values.family:
        return True
    return values.is_number and column.family in (Family.FLOAT, Family.DECIMAL)
