"""Dates and timestamps as numbers, for the models that do arithmetic on them."""

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.export.dialects import Dialect, type_key
from sqlclass.scoring.inputs import Inputs
from sqlclass.scoring.scorer import STEP_PREFIX, Scoring
from sqlclass.scoring.walk import bottom_up
from sqlclass.spark_dialect import microseconds_between
from sqlclass.types import ColumnType

AS_NUMBERS = (exp.DateDiff, exp.UnixMicros)
"""Days and microseconds since 1970."""

_ZONED = "TIMESTAMP WITH TIME ZONE"
_SPARK = {
    "DATE": "UNIX_DATE({0})",
    "TIMESTAMP": microseconds_between("'1970-01-01'", "{0}"),
    _ZONED: "UNIX_MICROS({0})",
}
_PATTERNS = {
    "duckdb": {
        "DATE": "DATE_DIFF('day', DATE '1970-01-01', {0})",
        **dict.fromkeys(("TIME", "TIMESTAMP", _ZONED, "INTERVAL"), "EPOCH_US({0})"),
    },
    "postgres": {
        "DATE": "({0} - DATE '1970-01-01')",
        **dict.fromkeys(("TIME", "TIMESTAMP", _ZONED), "(EXTRACT(EPOCH FROM {0}) * 1000000)"),
    },
    "mysql": {
        "DATE": "DATEDIFF({0}, DATE '1970-01-01')",
        "TIMESTAMP": "TIMESTAMPDIFF(MICROSECOND, TIMESTAMP '1970-01-01 00:00:00', {0})",
        _ZONED: "(UNIX_TIMESTAMP({0}) * 1000000)",
    },
    "sqlite": {
        "DATE": "(JULIANDAY(DATE({0})) - 2440587.5)",
        **dict.fromkeys(
            ("TIMESTAMP", _ZONED),
            "(STRFTIME('%s', SUBSTR({0}, 1, 19)) * 1000000 "
            "+ ROUND(CAST('0' || SUBSTR({0}, 20, 7) AS REAL) * 1000000))",
        ),
    },
    "spark": _SPARK,
    "databricks": _SPARK,
    "clickhouse": {
        "DATE": "toInt32(toDate32({0}))",
        "TIMESTAMP": "toUnixTimestamp64Micro(toDateTime64(toString({0}), 6, 'UTC'))",
        _ZONED: "toUnixTimestamp64Micro(toDateTime64({0}, 6))",
    },
    "bigquery": {
        "DATE": "UNIX_DATE({0})",
        "TIMESTAMP": "UNIX_MICROS(TIMESTAMP({0}, 'UTC'))",
        _ZONED: "UNIX_MICROS({0})",
    },
    "snowflake": {
        "DATE": "DATEDIFF(DAY, DATE '1970-01-01', {0})",
        **dict.fromkeys(("TIMESTAMP", _ZONED), "DATE_PART(EPOCH_MICROSECOND, {0})"),
    },
    "redshift": {
        "DATE": "DATEDIFF(DAY, DATE '1970-01-01', {0})",
        "TIMESTAMP": "DATEDIFF(MICROSECOND, TIMESTAMP '1970-01-01', {0})",
        _ZONED: "DATEDIFF(MICROSECOND, TIMESTAMP '1970-01-01', TIMEZONE('UTC', {0}))",
    },
    "trino": {
        "DATE": "DATE_DIFF('day', DATE '1970-01-01', {0})",
        "TIMESTAMP": "ROUND(TO_UNIXTIME(WITH_TIMEZONE({0}, 'UTC')) * 1e6)",
        _ZONED: "ROUND(TO_UNIXTIME({0}) * 1e6)",
    },
    "tsql": {
        "DATE": "DATEDIFF(DAY, CAST('1970-01-01' AS DATE), {0})",
        **dict.fromkeys(
            ("TIMESTAMP", _ZONED), "DATEDIFF_BIG(MICROSECOND, CAST('1970-01-01' AS DATETIME2), {0})"
        ),
    },
    "oracle": {
        "DATE": "(TRUNC({0}) - DATE '1970-01-01')",
        "TIMESTAMP": "(ROUND((TRUNC({0}, 'MI') - DATE '1970-01-01') * 1440) * 60000000 "
        "+ EXTRACT(SECOND FROM {0}) * 1000000)",
    },
}


def note_types(scoring: Scoring, inputs: Inputs) -> Scoring:
    """Marks each of the `AS_NUMBERS` with the type that it reads, which decides its spelling."""
    moments = {
        one.value.name: one.type
        for one in inputs.values()
        if one.type.is_ordered and not one.type.is_number
    }
    if not moments:
        return scoring
    named = [(STEP_PREFIX + name, one) for stage in scoring.steps for name, one in stage.items()]
    outputs = [scoring.prediction, *scoring.probabilities, *dict(scoring.extras).values()]
    named += [("", one) for one in outputs]
    for name, root in named:
        found: dict[int, ColumnType] = {}
        for node, below in bottom_up(root):
            kinds = [found[id(child)] for child in below if id(child) in found]
            if isinstance(node, exp.Column) and node.name in moments:
                found[id(node)] = moments[node.name]
            elif kinds and isinstance(node, AS_NUMBERS):
                node.meta["reads"] = kinds[0]
            elif kinds:
                found[id(node)] = kinds[0]
        if name and id(root) in found:
            moments[name] = found[id(root)]
    return scoring


def as_number(node: ex.Expr, operand: str, dialect: Dialect) -> str:
    key = type_key(node.meta["reads"]).removesuffix("_NS")
    if key not in _PATTERNS[dialect.name]:
        raise dialect.limit(
            f"cannot turn a {key} into the number that this model needs",
            "Turn the column into a number and fit again.",
        )
    return _PATTERNS[dialect.name][key].format(operand)
