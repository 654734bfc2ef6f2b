"""Scored rows. Nothing runs until they are fetched or stored."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.dataset import Dataset
from sqlclass.data.source import Source
from sqlclass.errors import listing
from sqlclass.files import FilePath, refuse_existing, replacing
from sqlclass.scoring.adding import add_outputs
from sqlclass.scoring.inputs import from_source
from sqlclass.scoring.scorer import Scorer, Scoring, Wanted
from sqlclass.scoring.shortcuts import Shortcuts
from sqlclass.scoring.unseen import count_unseen, report_unseen
from sqlclass.scoring.writing import write_rows
from sqlclass.types import Family

if TYPE_CHECKING:
    import pandas as pd


def scoring_for(
    model: Scorer, source: Source, wanted: Wanted, *, plain: bool = False, any_order: bool = False
) -> Scoring:
    """The model's expressions over the source's own columns, with labels of the target's type.

    Only `plain` ones can be inlined. With `any_order`, selecting them may shuffle the rows.
    """
    inputs = from_source(model.used_features, source)
    shortcuts = None if plain else Shortcuts(source, inputs, any_order)
    scoring = model.scoring(inputs, replace(wanted, shortcuts=shortcuts))
    label_type = model.target.type
    if not model.target.is_category or label_type.name == "VARCHAR":
        return scoring
    if label_type.family is Family.BOOLEAN:
        return scoring
    return replace(scoring, prediction=exp.Cast(this=scoring.prediction, to=label_type.sql()))


@dataclass(frozen=True, eq=False, repr=False)
class Predictions:
    """The source's columns, then the prediction and whatever else was asked for."""

    model: Scorer
    data: Dataset
    wanted: Wanted
    scoring: Scoring
    name: str

    @property
    def columns(self) -> list[str]:
        return [*self.data.source.columns, *self._outputs()]

    @property
    def sql(self) -> str:
        """The SELECT that gives these rows."""
        return self.data.engine.text(self._query())

    def df(self) -> pd.DataFrame:
        frame = self.data.engine.frame(self._query())
        self._report_on_file()
        return frame

    def unseen(self) -> pd.DataFrame:
        """For each column with categories that training never saw: its rows, and an example."""
        import pandas as pd

        found = count_unseen(self.model, self.data.source)
        return pd.DataFrame(found, columns=["column", "rows", "example"])

    def _report_on_file(self) -> None:
        # In a table of any size, a second pass is the caller's to ask for.
        if self.data.source.is_file:
            report_unseen(self.model, self.data.source)

    def dataset(self) -> Dataset:
        """The scored rows as data for further work, with the same roles."""
        source = self.data.source
        scored = Source.of(source.engine, exp.Paren(this=self._query()), source.temporaries)
        return replace(self.data, source=scored)

    def create_table(self, name: str, *, replace: bool = False) -> None:
        self.data.engine.create(name, self._query(), view=False, temporary=False, replace=replace)
        self._report_on_file()

    def create_view(self, name: str, *, replace: bool = False) -> None:
        """A view of a DataFrame or a text file is temporary, like the copy of it that it reads."""
        engine, copies = self.data.engine, self.data.source.temporaries
        engine.create(name, self._query(), view=True, temporary=bool(copies), replace=replace)
        engine.read_by_views += copies

    def write(self, path: FilePath, *, replace: bool = False, escape_formulas: bool = True) -> None:
        """Write a CSV, TSV, Parquet or JSON file.

        In CSV and TSV, cells that came from text are written as they were read, but for an
        apostrophe before any that a spreadsheet would run as a formula.
        """
        refuse_existing(path, replace)
        with replacing(path) as draft:
            write_rows(self._with_written_text(), draft, escape_formulas=escape_formulas)
        self._report_on_file()

    def _with_written_text(self) -> Source:
        source = self.data.source
        kept = [*source.all_columns(), *map(ex.column, source.written.values())]
        query = self.scoring.select(source.relation, kept, self._outputs())
        scored = Source.of(source.engine, exp.Paren(this=query))
        columns = {name: scored.columns[name] for name in self.columns}
        return replace(scored, columns=columns, written=source.written)

    def add_to_table(self, *, replace: bool = False) -> list[str]:
        """Store the outputs as new columns of the source table itself, in one transaction.

        Rows that `where` left out get NULL, or keep their value if the column is being replaced.
        Returns the columns' names.
        """
        scoring = scoring_for(self.model, self.data.source, self.wanted, plain=True)
        return add_outputs(self.model, scoring, self.data.source, self.name, replace)

    def _outputs(self) -> dict[str, ex.Expr]:
        return self.model.outputs(self.scoring, self.data.source.columns, self.name)

    def _query(self) -> ex.Expr:
        source = self.data.source
        return self.scoring.select(source.relation, source.all_columns(), self._outputs())

    def __repr__(self) -> str:
        return f"<Predictions with {listing(self._outputs())}; call df() or create_table()>"
