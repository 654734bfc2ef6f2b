"""Constants and names as text of one dialect."""

import datetime as dt
import math
import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import sqlglot
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.errors import SqlclassError
from sqlclass.export.dialects import Dialect, type_key
from sqlclass.scoring.constants import TIMESTAMP, Constant
from sqlclass.types import ColumnType, Family

_ORACLE_TEXT_BYTES = 4_000
_READ_BY_JINJA = re.compile(r"[{\r]")


class Speller:
    def __init__(self, dialect: Dialect, *, for_jinja: bool = False) -> None:
        self.dialect = dialect
        self._for_jinja = for_jinja
        self.sqlglot_dialect = sqlglot.Dialect.get_or_raise(dialect.name)
        self._generator = self.sqlglot_dialect.generator(unsupported_level=sqlglot.ErrorLevel.RAISE)

    def generated(self, node: ex.Expr) -> str:
        """The node as sqlglot writes it."""
        try:
            return self._generator.generate(node, copy=False)
        except sqlglot.UnsupportedError as error:
            raise self.dialect.limit(f"lacks what this model needs: {error}", "") from None

    def name(self, text: str) -> str:
        if "\0" in text:
            raise SqlclassError(f"SQL cannot hold the NUL character in the name {text!r}.")
        if self.dialect.name == "sqlite":
            # In double quotes, the name of a column that is not there is silently read as text.
            return self._guarded(ex.name(text).sql("mysql"))
        return self._guarded(self.generated(ex.name(text)))

    def constant(self, constant: Constant, *, is_cut: bool = False) -> str:
        """`is_cut` says that it is the end of a range of values."""
        kind, plain, _ = constant
        if isinstance(plain, str):
            return self._text(plain)
        if isinstance(plain, bool):
            return str(plain).upper() if self.dialect.has_booleans else str(int(plain))
        if kind.family in (Family.INTEGER, Family.FLOAT):
            return self._double(plain) if isinstance(plain, float) else self._integer(plain)
        return self._typed(kind, int(plain), is_cut)

    def operand(self, text: str, kind: ColumnType) -> str:
        """A value, made to compare exactly with others of its type."""
        return self.dialect.operands.get(type_key(kind), "{}").format(text)

    def digits(self, value: float) -> str:
        """A double that the database reads back bit for bit."""
        shortest = str(ex.number(value).this)
        return _for_sqlite(shortest) if self.dialect.name == "sqlite" else shortest

    def _double(self, value: float) -> str:
        return self.dialect.double.format(self.digits(value))

    def _integer(self, value: int) -> str:
        bits = self.dialect.integer_bits
        if bits and not -(2 ** (bits - 1)) <= value < 2 ** (bits - 1):
            raise self.dialect.limit(
                f"has integer constants of {bits} bits, too few for {value}",
                "Cast the column to DOUBLE and fit again.",
            )
        return str(value)

    def _text(self, value: str) -> str:
        dialect = self.dialect
        if "\0" in value:
            raise SqlclassError(
                f"SQL text cannot hold the NUL character in {value!r}. Remove it and fit again."
            )
        if dialect.name == "oracle" and not 0 < len(value.encode()) <= _ORACLE_TEXT_BYTES:
            raise dialect.limit(
                f"has text constants of 1 to {_ORACLE_TEXT_BYTES:,} bytes, and reads '' as NULL",
                f"Replace the value {value[:40]!r} in the training data and fit again.",
            )
        quoted = self.generated(ex.text(value))
        if dialect.name in ("spark", "databricks"):
            # Variables are substituted before the statement is parsed, even inside quotes.
            quoted = quoted.replace("${", r"\u0024{")
        elif dialect.name == "tsql":
            # A backslash at the end of a line would join it to the next one.
            quoted = "N" + re.sub(r"\\(?=[\r\n])", r"\\' + N'", quoted)
        return self._guarded(quoted)

    def _typed(self, kind: ColumnType, plain: int, is_cut: bool) -> str:
        dialect, key = self.dialect, type_key(kind)
        if key not in dialect.constants:
            if kind.has_nanoseconds and (is_cut or plain % 1000 == 0):
                # The column holds microseconds there, and this cut divides those in the same way.
                return self._typed(TIMESTAMP, plain // 1000, is_cut)
            raise dialect.limit(
                f"has no type that matches {kind.name}",
                "Turn the column into a number and fit again.",
            )
        value, text = kind.python(plain), kind.show(plain).removesuffix("+00:00")
        years = dialect.years.get(key)
        if years and isinstance(value, dt.date) and value.year not in years:
            raise dialect.limit(
                f"holds a {key} from {years[0]} to {years[-1]} only, and the model has {text}",
                "Set such values to NULL and fit again.",
            )
        if kind.family is Family.INTERVAL:
            text = f"{plain} microseconds"
        elif kind.family in (Family.TIME, Family.TIMESTAMP) and self._pads_seconds(is_cut):
            whole, _, fraction = text.partition(".")
            text = f"{whole}.{fraction:0<{9 if kind.has_nanoseconds else 6}}"
        return dialect.constants[key].format(
            digits=text,
            text=self.generated(ex.text(text)),
            zoned=self.generated(ex.text(text + "+00:00")),
            type=kind.name,
            seconds=format(Decimal(plain).scaleb(-6), "f"),
            double=self.digits(plain / 10**kind.scale),
        )

    def _pads_seconds(self, is_cut: bool) -> bool:
        # SQLite compares times as text, where 12:00:00.000 would lie above a cut at 12:00:00.
        return self.dialect.name == "oracle" or (self.dialect.name == "sqlite" and is_cut)

    def _guarded(self, text: str) -> str:
        """Keeps dbt from reading a user's text as a template."""
        if not self._for_jinja:
            return text
        return _READ_BY_JINJA.sub(lambda found: "{{ " + repr(found[0]) + " }}", text)


@lru_cache(maxsize=4096)
def _for_sqlite(shortest: str) -> str:
    """SQLite before 3.43 rounds twice, so digits that lie nearly between two doubles may slip."""
    value = float(shortest)
    error = abs(Fraction(shortest) - Fraction(value))
    return shortest if error <= 0.45 * math.ulp(math.nextafter(value, 0)) else f"{value:.16e}"


def spelled(text: str) -> ex.Expr:
    """A node for text that is already in the dialect."""
    return exp.Var(this=text)
