"""How a change reads a column: in a type that mixes with constants, and NULL if it is missing."""

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.scoring.inputs import Input
from sqlclass.types import Family

_SMALL_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT", "UINTEGER")


class CleanInput(Input):
    """A value that is known unless it is NULL. Sparing the range test keeps a chain's SQL short."""

    def is_known(self) -> ex.Expr:
        return ex.negated(ex.is_null(self.value))


def itself(read: Input) -> ex.Expr:
    """The value in a type that mixes with constants, as an ENUM or a 32-bit float does not."""
    if read.type.family is Family.TEXT:
        return ex.cast(read.value, exp.DType.TEXT)
    return ex.double(read.value) if read.type.family is Family.FLOAT else read.value


def if_known(read: Input, result: ex.Expr) -> ex.Expr:
    """`result`, which is NULL for a NULL, made NULL for NaN and the infinities too."""
    is_clean = isinstance(read, CleanInput) or read.type.known_range is None
    return result if is_clean else ex.case([(read.is_known(), result)])


def operand(read: Input) -> ex.Expr:
    """The value for a formula: NULL if it is missing, and wide enough for arithmetic."""
    if read.type.name in _SMALL_INTEGERS:
        # A cast would round the fractions that the column may have when it is scored.
        return ex.binary(exp.Add, read.value, ex.cast(ex.number(0), exp.DType.BIGINT))
    if read.type.family is Family.DECIMAL:
        return ex.double(read.value)
    return if_known(read, itself(read))
