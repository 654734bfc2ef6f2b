"""Reads a file's column with the type that it had in training, whatever this file suggests."""

from collections.abc import Mapping

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data import spellings
from sqlclass.data.features import Feature
from sqlclass.data.options import FileOptions
from sqlclass.data.source import Source
from sqlclass.errors import SqlclassError
from sqlclass.types import DOUBLE, ColumnType, Family


def as_in_training(
    feature: Feature, source: Source, name: str
) -> tuple[ex.Expr, ColumnType] | None:
    """The column's value and type, or None if it is to be taken as it stands."""
    found, wanted, options = source.columns[name], feature.type, source.options
    is_text = name in source.written
    if options is None or found.family is Family.UNSUPPORTED or not (is_text or source.is_file):
        return None
    if wanted.family is Family.TEXT:
        is_needed = is_text or found.family is not Family.TEXT
        return (
            (_category(feature, source, name, options), ColumnType("VARCHAR"))
            if is_needed
            else None
        )
    if are_comparable(found, wanted):
        # As a double, 0.1 is not the 0.1 that a FLOAT column held.
        is_narrower = is_text and wanted.name == "FLOAT"
        return (exp.TryCast(this=ex.column(name), to=wanted.sql()), wanted) if is_narrower else None
    text = source.as_text(name)
    if wanted.is_number:
        source.require_type(name)
        # A cast to a whole number would round 1.6.
        wanted = wanted if wanted.family is Family.FLOAT else DOUBLE
        mark = ex.text(options.decimal or ".")
        value = source.engine.fill("files/as_number", text=text, mark=mark, type=wanted.sql())
    else:
        if wanted.family in (Family.DATE, Family.TIMESTAMP):
            source.require_type(name)
        trimmed = source.engine.fill("files/trimmed", text=text)
        if wanted.name == "INTERVAL":
            trimmed = source.engine.fill("files/without_bare_numbers", text=trimmed)
        value = exp.TryCast(this=trimmed, to=wanted.sql())
    value = spellings.typed(source.engine, text, value, options)
    if unread := unread_cells(source, {name: value}, options):
        raise SqlclassError(
            f"Column {name!r} was {feature.type.name} in training, but holds {unread[name]!r} "
            f"here. Mend it, or pass na_values={[unread[name]]!r} if it means a missing value."
        )
    return value, wanted


def _category(feature: Feature, source: Source, name: str, options: FileOptions) -> ex.Expr:
    engine, text = source.engine, source.as_text(name)
    categories = [str(category) for category in feature.values]
    # A model from a table may have categories with spaces around them.
    padded = {category: category for category in categories if category != category.strip()}
    is_read_so = source.columns[name].family is Family.TEXT and not padded
    value = ex.column(name) if is_read_so else spellings.label(engine, text, options, padded)
    # A boolean has no letter case, but one that was learned from a text file has.
    merges = options.labels == "merge" or source.columns[name].family is Family.BOOLEAN
    if not merges or not categories:
        return value
    known = [ex.text(category) for category in categories]
    alike = [(engine.fill("files/folded", text=category), category) for category in known]
    merged = ex.case(alike, value, of=engine.fill("files/folded", text=value))
    return ex.case([(ex.is_in(value, known), value)], merged)


def are_comparable(one: ColumnType, other: ColumnType) -> bool:
    families = {one.family, other.family}
    both_numbers = one.is_number and other.is_number
    return len(families) == 1 or both_numbers or families == {Family.DATE, Family.TIMESTAMP}


def unread_cells(
    source: Source, values: Mapping[str, ex.Expr], options: FileOptions
) -> dict[str, str]:
    """For each column with a cell that is not missing and yet has no value, one such cell."""
    if not values:
        return {}
    engine, examples = source.engine, []
    for name, value in values.items():
        text = source.as_text(name)
        is_missing = spellings.is_missing(engine, text, options)
        examples.append(engine.fill("files/unread", text=text, value=value, is_missing=is_missing))
    (found,) = engine.rows(source.select(examples))
    return {name: cell for name, cell in zip(values, found, strict=True) if cell is not None}
