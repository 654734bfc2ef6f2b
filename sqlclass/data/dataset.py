"""The data that users hand to a learner: a source, and the roles of its columns."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Unpack, overload

from sqlclass import expressions as ex
from sqlclass.data.connected import Connected
from sqlclass.data.periods import part_by_time
from sqlclass.data.roles import RoleArguments, Roles
from sqlclass.data.sampling import deal
from sqlclass.data.source import Source
from sqlclass.engines.base import Engine
from sqlclass.errors import SqlclassError
from sqlclass.settings import check_choice, check_seed, check_share, check_whole
from sqlclass.templates import verbatim

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Connected):
    """Rows in the database. Make one with `Database.table`, `query` or `read`."""

    instead_of_pickling = "Connect and name the rows again there, or pass on its df()."

    source: Source
    roles: Roles

    @property
    def engine(self) -> Engine:
        return self.source.engine

    @property
    def columns(self) -> dict[str, str]:
        """Each column's type."""
        return {name: column_type.name for name, column_type in self.source.columns.items()}

    def with_roles(self, **roles: Unpack[RoleArguments]) -> Dataset:
        """The same rows, with some roles changed."""
        return replace(self, roles=self.roles.updated(self.source, roles))

    def where(self, condition: str) -> Dataset:
        """The rows that meet a SQL condition, with the same roles."""
        narrowed = self.source.where(users_sql("condition", condition))
        self.engine.describe(narrowed.relation)  # A mistake shows now, not in the middle of a fit.
        return replace(self, source=narrowed)

    @overload
    def split(
        self, test: float = ..., *, seed: int = ..., stratify: bool = ...
    ) -> tuple[Dataset, Dataset]: ...

    @overload
    def split(
        self, test: float = ..., *, validation: float, seed: int = ..., stratify: bool = ...
    ) -> tuple[Dataset, Dataset, Dataset]: ...

    def split(
        self,
        test: float = 0.3,
        *,
        validation: float | None = None,
        seed: int = 0,
        stratify: bool = True,
    ) -> tuple[Dataset, ...]:
        """(train, test): disjoint, complete, and the same whatever the order of the rows.

        With a `validation` share, (train, validation, test); the test rows stay the same.
        """
        check_share("test", test)
        check_seed(seed)
        check_choice("stratify", stratify, (True, False))
        held_out = [test]
        if validation is not None:
            check_share("validation", validation)
            check_share("test and validation together", test + validation)
            held_out.append(validation)
        parts = deal(self.source, self.roles, [*held_out, 1 - sum(held_out)], seed, stratify)
        return tuple(replace(self, source=part) for part in reversed(parts))

    def split_by_time(
        self, column: str, *, at: object = None, test: float | None = None
    ) -> tuple[Dataset, Dataset]:
        """(earlier, later): cut `at` a moment, or so that the latest `test` share (0.3) is later.

        Rows of one moment stay together. The column is no feature in the parts, unless it is
        listed in `features`: all its later values lie beyond what a model has seen.
        """
        if at is not None and test is not None:
            raise SqlclassError("Give either at or test, not both.")
        share = 0.3 if test is None else test
        check_share("test", share)
        earlier, later = part_by_time(self.source, self.roles, column, at, share)
        name, roles = self.source.find(column), self.roles
        if name not in (roles.features or ()):
            roles = replace(roles, exclude=(*roles.exclude, name))
        return Dataset(earlier, roles), Dataset(later, roles)

    def count(self) -> int:
        """The number of rows."""
        return self.source.count()

    def df(self) -> pd.DataFrame:
        """The rows, fetched into pandas."""
        return self.engine.frame(self.source.select(self.source.all_columns()))

    def head(self, rows: int = 5) -> pd.DataFrame:
        """A few of the rows, fetched into pandas."""
        check_whole("rows", rows, 0)
        every = self.source.select(self.source.all_columns())
        return self.engine.frame(self.engine.fill("files/first_rows", rows=every, most=rows))

    def __repr__(self) -> str:
        return f"<Dataset of {len(self.source.columns)} columns, target {self.roles.target!r}>"


def users_sql(what: str, sql: str) -> ex.Expr:
    if not isinstance(sql, str) or not sql.strip():
        raise SqlclassError(f"The {what} must be SQL text, not {sql!r}.")
    # The line break keeps a closing comment from swallowing what follows.
    return verbatim(sql.strip().rstrip(";") + "\n")


def as_dataset(data: object) -> Dataset:
    if not isinstance(data, Dataset):
        advice = (
            "Call its dataset()."
            if hasattr(type(data), "dataset")
            else "For a DataFrame or a file, use sc.connect().read(data, target=...)."
        )
        raise SqlclassError(
            f"Expected data from db.table(), db.query() or db.read(), not {type(data).__name__}. "
            + advice
        )
    return data
