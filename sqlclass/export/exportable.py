"""The export methods that every model has."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlclass import expressions as ex
from sqlclass.data.database import Database
from sqlclass.engines.duck import as_duckdb
from sqlclass.errors import SqlclassError
from sqlclass.export.dialects import dialect_named
from sqlclass.export.moments import note_types
from sqlclass.export.naming import Naming, check_name
from sqlclass.export.selection import best_leaves, leaf_condition
from sqlclass.export.statements import Writer, dbt_relation
from sqlclass.export.verification import Check, Verification
from sqlclass.scoring.inputs import Input, Inputs, as_trained
from sqlclass.scoring.scorer import Scorer, Wanted
from sqlclass.settings import check_choice, check_whole

FORMS = ("expression", "select", "view", "update", "dbt")


class Exportable(Scorer):
    def to_sql(
        self,
        dialect: str = "duckdb",
        *,
        table: str | None = None,
        form: str | None = None,
        view: str | None = None,
        probabilities: bool = False,
        leaf: bool = False,
        explain: bool = False,
        name: str = "prediction",
        keep: str | Sequence[str] | None = None,
        reference: str | None = None,
        rename: Mapping[str, str] | None = None,
        case: str | None = None,
        max_bytes: int | None = None,
    ) -> str:
        """The prediction as a bare expression or, given a table, as a whole SELECT.

        `view` makes that a CREATE VIEW; `form` may also be "update" or "dbt". `keep` lists the
        table's columns to select. `rename` maps features to their names in the other database, and
        `case` folds the other names to "upper" or "lower". `max_bytes` replaces its size limit.
        `reference` names the table there that holds a KNN's `reference_table()`.
        """
        wanted = Wanted(probabilities, leaf, explain)
        form = _checked_form(form, table, view, wanted, keep)
        check_name("name", name)
        writer = _writer(self, dialect, rename, case, max_bytes, for_jinja=form == "dbt")
        naming = writer.naming
        inputs = _inputs(self, naming)
        scoring = note_types(self.scoring(inputs, wanted), inputs)
        if reference is not None:
            scoring = scoring.against(reference)
        if table is None:
            return writer.finish(writer.expression(scoring.inlined(scoring.prediction)))

        kept = None if keep is None else _kept_columns(keep, naming)
        taken = [naming.column(feature.name) for feature in self.features] + (kept or [])
        if form == "update" or name == "prediction":
            taken.append(naming.column(self.target.name))
        values = self.outputs(scoring, (), name)
        outputs = dict(zip(naming.new_columns(values, taken), values.values(), strict=True))
        if form == "update":
            return writer.finish(writer.update(scoring, outputs, writer.table(table)))
        rows = dbt_relation(table) if form == "dbt" else writer.table(table)
        query = writer.select(scoring, outputs, rows, kept).text
        if view is None:
            return writer.finish(query)
        return writer.finish(
            writer.fill("view", name=writer.table(view), query=query), is_view=True
        )

    def where_sql(
        self,
        dialect: str = "duckdb",
        *,
        leaves: int | Iterable[int] | None = None,
        best: int | None = None,
        top: float | None = None,
        positive: object = None,
        rename: Mapping[str, str] | None = None,
        case: str | None = None,
        max_bytes: int | None = None,
    ) -> str:
        """A condition, to follow WHERE, for the rows that a tree sends to some of its leaves.

        Give the `leaves` by id, or take the `best` n for the class `positive`, or the fewest best
        ones that hold a share `top` of the training cases.
        """
        if sum(choice is not None for choice in (leaves, best, top)) != 1:
            raise SqlclassError("Choose the leaves with exactly one of leaves, best and top.")
        writer = _writer(self, dialect, rename, case, max_bytes)
        inputs = _inputs(self, writer.naming)
        try:
            scoring = note_types(self.scoring(inputs, Wanted(leaf=True)), inputs)
        except SqlclassError:
            raise SqlclassError(
                "Only a tree has leaves to select. Filter on this model's prediction instead."
            ) from None
        if leaves is None:
            leaves = best_leaves(self, best, top, positive)
        chosen = list(leaves) if isinstance(leaves, Iterable) else [leaves]
        for leaf in chosen:
            check_whole("A leaf's id", leaf, 0)
        leaf_id = scoring.inlined(dict(scoring.extras)["leaf"])
        return writer.finish(writer.expression(leaf_condition(leaf_id, inputs, set(chosen))))

    def verify(
        self,
        connection: Any,
        dialect: str,
        *,
        max_rows: int | None = None,
        max_bytes: int | None = None,
    ) -> Verification:
        """Run the export on generated rows through a DB-API connection, and list what differs.

        It only selects constants: it reads no table, and neither commits nor rolls back.
        """
        return Check(self, dialect_named(dialect), max_rows, max_bytes).run(connection)

    def verify_sql(
        self, dialect: str, *, max_rows: int | None = None, max_bytes: int | None = None
    ) -> str:
        """The same check as one self-contained query, which returns no rows when all is well."""
        return Check(self, dialect_named(dialect), max_rows, max_bytes).query()

    def create_macro(self, database: Database, name: str, *, replace: bool = False) -> list[str]:
        """Store the prediction as a DuckDB function. Returns the names of its parameters."""
        if not isinstance(database, Database):
            raise SqlclassError(
                f"create_macro takes what sc.connect() returns, not {type(database).__name__}."
            )
        parameters = [feature.name for feature in self.used_features]
        scoring = self.scoring(as_trained(self.used_features), Wanted())
        body = scoring.inlined(scoring.prediction)
        as_duckdb(database.engine, "create_macro").create_macro(name, parameters, body, replace)
        return parameters


def _writer(
    model: Scorer,
    dialect: str,
    rename: Mapping[str, str] | None,
    case: str | None,
    max_bytes: int | None,
    *,
    for_jinja: bool = False,
) -> Writer:
    naming = Naming(dialect_named(dialect), {} if rename is None else rename, case)
    naming.check(model.features)
    return Writer(naming, max_bytes=max_bytes, for_jinja=for_jinja)


def _inputs(model: Scorer, naming: Naming) -> Inputs:
    columns: dict[str, str] = {}
    for name in (feature.name for feature in model.used_features):
        if (other := columns.setdefault(naming.read(name), name)) != name:
            raise SqlclassError(
                f"The features {other!r} and {name!r} would both be read from the column "
                f"{naming.read(name)!r}. Give them different names with rename."
            )
    return {
        one.name: Input(one, ex.column(column), one.type)
        for one, column in zip(model.used_features, columns, strict=True)
    }


def _checked_form(
    form: str | None, table: str | None, view: str | None, wanted: Wanted, keep: object
) -> str:
    if form is None:
        form = "view" if view is not None else "expression" if table is None else "select"
    check_choice("form", form, FORMS)
    if form == "expression":
        if (table, view, keep, wanted) != (None, None, None, Wanted()):
            raise SqlclassError(
                "A bare expression is the prediction alone. For more columns, name a table and "
                "export a SELECT."
            )
    elif table is None:
        raise SqlclassError(f"The form {form!r} needs a table to read.")
    if (form == "view") != (view is not None):
        raise SqlclassError("Give view, the name of the new view, with the form 'view' only.")
    if form == "update" and keep is not None:
        raise SqlclassError("An UPDATE keeps every column. Leave out keep.")
    return form


def _kept_columns(keep: str | Sequence[str], naming: Naming) -> list[str]:
    names = list(keep) if isinstance(keep, Iterable) and not isinstance(keep, str) else [keep]
    for name in names:
        check_name("Each of keep", name)
    return [naming.read(name) for name in names]
