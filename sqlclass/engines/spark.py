"""The Spark engine. A working table is a temporary view of rows that the executors hold."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pyspark.sql import DataFrame, SparkSession
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass import templates
from sqlclass.engines.base import WORKING_PREFIX, Engine, Numbers, unique_name
from sqlclass.engines.names import joined_name, name_parts, table_of
from sqlclass.engines.spark_reading import from_pandas, read_file
from sqlclass.engines.spark_stages import stage, with_stages_stored
from sqlclass.engines.spark_turns import FOR_FEW_ROWS, Turns
from sqlclass.engines.spark_types import column_type
from sqlclass.errors import SqlclassError, listing, not_found
from sqlclass.types import ColumnType

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

_FEW_ROWS = 50_000
_FEW_ROWS_TO_PAIR = 2_000
_LISTS = "lists"


class SparkEngine(Engine):
    dialect = "spark"

    def __init__(self, session: SparkSession) -> None:
        super().__init__()
        if not isinstance(session, SparkSession) or not hasattr(session, "_jsparkSession"):
            raise SqlclassError("Spark Connect is not supported. Use a classic SparkSession.")
        self.session = session
        self._held: dict[str, DataFrame] = {}
        self._row_counts: dict[int, int] = {}
        self._sources: list[exp.Table] = []
        self._turn = Turns(session).turn

    def run(self, statement: ex.Expr) -> None:
        if isinstance(statement, exp.Drop):
            self._release(statement)
        else:
            self.rows(statement)

    def rows(self, query: ex.Expr) -> list[tuple[Any, ...]]:
        with self._planned(query) as frame:
            return [tuple(row) for row in frame.collect()]

    def arrays(self, query: ex.Expr) -> dict[str, NDArray[Any]]:
        with self._planned(query) as frame:
            table = frame.toArrow()
        return {name: table[name].to_numpy().copy() for name in table.column_names}

    def frame(self, query: ex.Expr) -> pd.DataFrame:
        with self._planned(query) as frame:
            found: pd.DataFrame = frame.toArrow().to_pandas(date_as_object=False)
        return found

    def describe(self, relation: ex.Expr) -> dict[str, ColumnType]:
        with self._planned(self.fill("engines/select_all", relation=relation)) as frame:
            columns = frame.dtypes
        folded = [name.lower() for name, _ in columns]
        if twice := {name for name in folded if folded.count(name) > 1}:
            raise SqlclassError(f"Several columns are named {listing(sorted(twice))}. Rename one.")
        return {name: column_type(spelling) for name, spelling in columns}

    def find_table(self, name: str) -> tuple[exp.Table, bool]:
        table = table_of(name_parts(name))
        with self._turn():
            if not self.session.catalog.tableExists(self.text(table)):
                raise not_found("table or view", name, self.table_names())
            kind = self.session.catalog.getTable(self.text(table)).tableType
        return table, kind not in ("VIEW", "TEMPORARY")

    def table_names(self) -> list[str]:
        names = {name for _, name, _ in self.rows(self.fill("engines/spark/tables"))}
        return [joined_name([one]) for one in sorted(names) if not one.startswith(WORKING_PREFIX)]

    def create(
        self, name: str, query: ex.Expr, *, view: bool, temporary: bool, replace: bool
    ) -> None:
        table = table_of(name_parts(name))
        with self._turn():
            exists = self.session.catalog.tableExists(self.text(table))
        if exists and not replace:
            raise SqlclassError(f"{name!r} already exists. Pass replace=True to overwrite it.")
        if view:
            # A view of a DataFrame or a file can last no longer than the name that it reads.
            temporary = temporary or WORKING_PREFIX in self.text(query)
            template = "create_temporary_view" if temporary else "create_view"
            body = templates.verbatim(self.text(query))
            self.run(self.fill(f"engines/spark/{template}", view=table, query=body))
            return
        if exists and not self.find_table(name)[1]:
            raise SqlclassError(f"{name!r} is a view. Drop it, or give the table another name.")
        with self.workspace() as workspace:
            if exists:
                # Spark drops the old table first, so the new rows must be safely at hand by then.
                query = self.fill("engines/select_all", relation=workspace.materialize(query))
            with self._planned(query) as frame:
                frame.write.saveAsTable(self.text(table), mode="overwrite" if exists else "error")

    def own_source(self, data: object) -> ex.Expr:
        import pandas as pd

        is_text = False
        with self._turn():
            if isinstance(data, str | os.PathLike):
                data, is_text = read_file(self.session, data)
            elif isinstance(data, pd.DataFrame):
                data = from_pandas(self.session, data)
            elif not isinstance(data, DataFrame):
                raise SqlclassError(
                    "On Spark, read takes a path, a Spark DataFrame or a pandas DataFrame, "
                    f"not {type(data).__name__}."
                )
            frame: DataFrame = data
            if frame.sparkSession._jsparkSession != self.session._jsparkSession:
                raise SqlclassError("The DataFrame is from another SparkSession. Connect to that.")
            table = table_of([unique_name()])
            self._sources.append(table)
            frame.createTempView(table.name)
        return self._typed(table, frame.columns) if is_text else table

    def _typed(self, table: exp.Table, names: list[str]) -> ex.Expr:
        """Spark's own guesses would turn the label `true` into a boolean, and 007 into 7."""
        guesses = [self.fill("engines/spark/text_type", text=ex.column(name)) for name in names]
        (kinds,) = self.rows(self.fill("data/select", columns=guesses, rows=table))
        columns = [
            ex.alias(exp.Cast(this=ex.column(name), to=exp.DataType.build(kind, "spark")), name)
            for name, kind in zip(names, kinds, strict=True)
        ]
        return self.fill("data/select", columns=columns, rows=table)

    def close(self) -> None:
        while self._sources:
            self.drop_later(self._sources.pop())
        super().close()

    def materialize(self, query: ex.Expr) -> exp.Table:
        table = table_of([unique_name()])
        try:
            self._bind(table, query)
        except BaseException:
            self.drop(table)
            raise
        return table

    def update(
        self,
        table: exp.Table,
        column: str,
        value: ex.Expr,
        *,
        lookup: ex.Expr,
        where: ex.Expr,
    ) -> None:
        """Rows cannot change, so the name is given to a changed copy.

        Chaining views would spare the copy, but Spark pushes a filter on the column down the
        chain, and the expression then grows exponentially with the number of updates.
        """
        lists = lookup.meta.get(_LISTS)
        is_paired = where if lists else ex.column("is_paired")
        changed = ex.case([(is_paired, value)], ex.column(column))
        columns = [
            ex.alias(changed, name) if name == column else ex.column(name)
            for name in self._held[table.name].columns
        ]
        if lists:
            query = self.select_with_lists(table, columns, lookup)
        else:
            query = self.fill(
                "engines/spark/updated", table=table, columns=columns, lookup=lookup, where=where
            )
        self._bind(table, query)

    def lookup_lists(self, lists: Mapping[str, Numbers]) -> ex.Expr:
        columns = [ex.alias(self.list_of(values), name) for name, values in lists.items()]
        relation = self.fill("engines/one_row", columns=columns)
        relation.meta[_LISTS] = columns
        return relation

    def select_with_lists(
        self, rows: ex.Expr, columns: Sequence[ex.Expr], lists: ex.Expr
    ) -> ex.Expr:
        """Constants need no join."""
        rows = self.fill("data/select", columns=[exp.Star(), *lists.meta[_LISTS]], rows=rows)
        return self.fill("data/select", columns=columns, rows=rows)

    def read_often(self, query: ex.Expr) -> ex.Expr:
        return stage(self.fill("engines/select_all", relation=query))

    def lookup_rows(self, columns: Mapping[str, Numbers]) -> ex.Expr:
        return self.fill(
            "engines/spark/rows_of_lists",
            lists=[self.list_of(values) for values in columns.values()],
            names=[ex.name(name) for name in columns],
        )

    def _bind(self, table: exp.Table, query: ex.Expr) -> None:
        """Run the query, and keep its rows under the table's name.

        A checkpoint forgets how its rows came about. A cache would not, and the plan of each level
        of a tree would hold those of all the levels above it.
        """
        with self._planned(query) as frame:
            previous = self._held.get(table.name)
            held = self._held[table.name] = frame.localCheckpoint(eager=False)
            try:
                blocks = _blocks(held)
                count = self._row_counts[blocks.id()] = blocks.count()
                # Spark skips every shuffle of rows that it knows to be in one partition.
                is_small = count <= _FEW_ROWS or blocks.getNumPartitions() == 1
                rows = held.coalesce(1) if is_small else held
                rows.createOrReplaceTempView(table.name)
            finally:
                if previous is not None:
                    self._free(previous)

    def _drop_statement(self, table: exp.Table) -> ex.Expr:
        return exp.Drop(kind="VIEW", tables=[table.copy()], exists=True)

    def _release(self, drop: exp.Drop) -> None:
        (table,) = drop.args["tables"]
        with self._turn({}):
            self.announce(drop)
            # DROP VIEW would also evict the user's DataFrame from the cache, if it is there.
            self.session._jsparkSession.sessionState().catalog().dropTempView(table.name)
            if (held := self._held.pop(table.name, None)) is not None:
                self._free(held)

    def _free(self, checkpoint: DataFrame) -> None:
        blocks = _blocks(checkpoint)
        self._row_counts.pop(blocks.id(), None)
        blocks.unpersist(False)

    @contextmanager
    def _planned(self, query: ex.Expr) -> Iterator[DataFrame]:
        with self._turn(), self.workspace() as stages:

            def store(stage: str) -> str:
                table = stages.materialize(templates.verbatim(stage))
                return self.text(self.fill("engines/select_all", relation=table))

            sql = self.announce(templates.verbatim(with_stages_stored(self.text(query), store)))
            frame = self.session.sql(sql)
            # A cross join can make many rows out of few.
            most = _FEW_ROWS_TO_PAIR if "CROSS JOIN" in sql.upper() else _FEW_ROWS
            with self._turn(FOR_FEW_ROWS if self._rows_read(frame) <= most else {}):
                yield frame

    def _rows_read(self, frame: DataFrame) -> float:
        """The rows of the largest table that a query reads; for a user's table, an estimate."""
        plan = frame._jdf.queryExecution().analyzed()
        if plan.subqueriesAll().nonEmpty():
            return math.inf
        leaves = plan.collectLeaves()
        return max(self._rows_of(leaves.apply(at)) for at in range(leaves.size()))

    def _rows_of(self, leaf: Any) -> float:
        kind = leaf.nodeName()
        if kind == "LogicalRDD":
            return self._row_counts.get(leaf.rdd().id(), math.inf)
        if kind == "LocalRelation":
            return int(leaf.data().size())
        if kind in ("LogicalRelation", "Range"):
            return float(str(leaf.computeStats().sizeInBytes()))  # a byte a row
        return 0 if kind in ("CTERelationRef", "OneRowRelation") else math.inf


def _blocks(checkpoint: DataFrame) -> Any:
    """The RDD that holds a checkpoint's rows. Spark has no public way to free them."""
    return checkpoint._jdf.queryExecution().logical().rdd()
