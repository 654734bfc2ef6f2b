"""Dividing rows at a moment in time."""

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.roles import Roles
from sqlclass.data.sampling import refuse_missing, size_of, steadied
from sqlclass.data.source import Source
from sqlclass.data.usable import check_amounts
from sqlclass.data.values import known_value
from sqlclass.errors import SqlclassError
from sqlclass.settings import check_number


def part_by_time(
    source: Source, roles: Roles, column: str, at: object, share: float
) -> tuple[Source, Source]:
    """The rows before a moment and those from it on. Without `at`, the latest `share`."""
    check_amounts(source, roles)
    source, name = steadied(source), source.find(column)
    engine, column_type = source.engine, source.columns[name]
    if not column_type.is_ordered:
        raise SqlclassError(
            f"Column {name!r} is a {column_type.name}. Cast it to a date, a time or a number."
        )
    moment = known_value(engine, ex.column(name), column_type)
    refuse_missing(source, name)
    if at is None:
        holes = {"rows": source.relation, "moment": moment, "size": size_of(roles)}
        found = engine.rows(engine.fill("data/time_boundary", share=float(share), **holes))
        if not found:
            raise SqlclassError(f"Column {name!r} needs two different values to split on.")
        boundary = column_type.literal(column_type.parse(found[0][0]))
    elif column_type.is_number:
        check_number("at", at, -ex.LARGEST, ex.LARGEST)
        boundary = ex.number(at)  # type: ignore[arg-type]
    else:
        boundary = exp.TryCast(this=ex.text(str(at)), to=column_type.sql())
    before, after = (
        source.where(ex.binary(test, ex.column(name), boundary)) for test in (exp.LT, exp.GTE)
    )
    if not (before.count() and after.count()):
        raise SqlclassError(
            f"at={at!r} leaves a part empty. Give a {column_type.name} that {name!r} spans."
        )
    return before, after
