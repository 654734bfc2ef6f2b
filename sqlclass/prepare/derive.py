"""A new column from a SQL expression."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlclass.data.dataset import Dataset
from sqlclass.errors import SqlclassError
from sqlclass.prepare.applying import apply_stage
from sqlclass.prepare.changes import Derived
from sqlclass.prepare.formula import Term
from sqlclass.prepare.parsing import parse_formula
from sqlclass.prepare.step import Step, bare_feature, new_name, readable_column
from sqlclass.settings import check_name


@dataclass(frozen=True, repr=False)
class Derive(Step):
    """Add the column `name`, or replace it. `expression` is DuckDB SQL over one row."""

    name: str
    expression: str

    def __post_init__(self) -> None:
        check_name("name", self.name)
        parse_formula(self.expression)

    def changes(self, data: Dataset) -> Iterator[Derived]:
        formula = parse_formula(self.expression)
        reads = tuple(bare_feature(data, readable_column(data, one)) for one in formula.columns())
        change = Derived(new_name(data, self.name), reads, formula)
        try:
            apply_stage((change,), data)
        except SqlclassError as error:
            raise SqlclassError(f"Cannot derive {self.name!r}. {error}") from error
        for term in formula.walk():
            if term.operation in ("add", "subtract") and any(
                _is_time(data, o) for o in term.operands
            ):
                raise SqlclassError(
                    f"Cannot derive {self.name!r}: databases disagree on + and - for dates and "
                    "times. Use date_diff('day', earlier, later)."
                )
        yield change


def _is_time(data: Dataset, term: Term) -> bool:
    if term.operation == "column":
        column_type = data.source.columns[data.source.find(str(term.value))]
        return column_type.is_ordered and not column_type.is_number
    if term.operation in ("coalesce", "least", "greatest", "nullif", "if", "case"):
        return any(_is_time(data, operand) for operand in term.operands)
    return term.operation in ("to_date", "to_timestamp")
