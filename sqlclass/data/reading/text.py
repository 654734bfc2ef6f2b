"""Delimited files and workbooks as a source."""

import re
from dataclasses import replace
from pathlib import Path

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.options import FileOptions
from sqlclass.data.reading.columns import typed_source
from sqlclass.data.reading.delimited import Cells, load_delimited
from sqlclass.data.reading.layout import column_names
from sqlclass.data.reading.paths import file_format, partitions
from sqlclass.data.reading.workbook import load_sheet
from sqlclass.data.source import About, Doubt, Source, folded_name, select
from sqlclass.engines.duck import DuckDBEngine
from sqlclass.errors import SqlclassError, listing

_TOTAL = re.compile(r"\s*(grand |sub)?(totals?|sum):?\s*", re.IGNORECASE)


def read_text(engine: DuckDBEngine, files: list[Path], options: FileOptions) -> Source:
    load = load_sheet if file_format(files[0]) == "excel" else load_delimited
    with engine.workspace() as workspace:
        loaded = [load(engine, workspace, path, options) for path in files]
        parts = [_columns(engine, cells, options) for cells in loaded]
        names = list(parts[0])
        folders = partitions(files) if len(files) > 1 else [{}]
        taken = set(map(folded_name, names))
        from_folders = [name for name in folders[0] if folded_name(name) not in taken]
        selects = []
        for cells, part, folder in zip(loaded, parts, folders, strict=True):
            columns = _in_order(cells.path, part, files[0], names)
            is_filled = ex.any_of([engine.fill("files/filled", text=one) for one in columns])
            columns += [ex.text(folder[name]) for name in from_folders]
            named = list(map(ex.alias, columns, [*names, *from_folders]))
            selects.append(select(engine, cells.table, named, is_filled))
        rows = Source.of(engine, ex.union_all(selects))
        likely_mark = next(filter(None, (cells.likely_mark for cells in loaded)), None)
        source = typed_source(rows, list(rows.columns), options, likely_mark)
    unnamed = {
        name: Doubt(
            About.NAME,
            f"Column {name!r} is left out: it has no name in the header, as row numbers often "
            "have none. List it in features to use it.",
        )
        for name, column in parts[0].items()
        if not loaded[0].header[int(column.name)].strip()
    }
    return replace(source, doubts={**source.doubts, **unnamed})


def _columns(engine: DuckDBEngine, cells: Cells, options: FileOptions) -> dict[str, ex.Expr]:
    """The file's columns by name, without those that have neither a name nor a value."""
    if options.footer is None:
        _refuse_totals(engine, cells)
    columns = [ex.column(str(place)) for place in range(len(cells.header))]
    named = dict(zip(column_names(cells.header), columns, strict=True))
    unnamed = [name for name, cell in zip(named, cells.header, strict=True) if not cell.strip()]
    if unnamed:
        counts = [exp.Count(this=engine.fill("files/trimmed", text=named[one])) for one in unnamed]
        (values,) = engine.rows(select(engine, cells.table, counts))
        for name in (name for name, count in zip(unnamed, values, strict=True) if not count):
            del named[name]
    return named


def _refuse_totals(engine: DuckDBEngine, cells: Cells) -> None:
    for row in engine.rows(engine.fill("files/last_row", table=cells.table)):
        place, word = next(((at, cell) for at, cell in enumerate(row) if cell), (0, ""))
        if not _TOTAL.fullmatch(word):
            continue
        is_same = ex.binary(exp.EQ, ex.column(str(place)), ex.text(word))
        alike = select(engine, cells.table, [exp.Count(this=exp.Star())], is_same)
        if engine.rows(alike) == [(1,)]:
            raise SqlclassError(
                f"The last row of {cells.path.name} starts with {word!r}, so it may hold totals. "
                "Pass footer=1 to leave it out, or footer=0 to keep it."
            )


def _in_order(
    path: Path, columns: dict[str, ex.Expr], first: Path, names: list[str]
) -> list[ex.Expr]:
    """A file's columns in the order that the first file has them."""
    if columns.keys() == set(names):
        return [columns[name] for name in names]
    own = {folded_name(name): column for name, column in columns.items()}
    if odd := own.keys() ^ set(map(folded_name, names)):
        shown = [name for name in (*names, *columns) if folded_name(name) in odd]
        raise SqlclassError(
            f"{first.name} and {path.name} must have the same columns, but only one of them has "
            f"{listing(shown)}."
        )
    return [own[folded_name(name)] for name in names]
