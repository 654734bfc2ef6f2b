"""Loads one sheet of a workbook as text, so that it is read by the same rules as a CSV file."""

from pathlib import Path

from sqlclass.data.options import FileOptions
from sqlclass.data.reading.delimited import Cells, Numbered, load_rows, split_header
from sqlclass.engines.base import Workspace
from sqlclass.engines.duck import DuckDBEngine
from sqlclass.errors import SqlclassError, listing, not_found

_WHOLE_DOUBLES = 2**53


def load_sheet(
    engine: DuckDBEngine, workspace: Workspace, path: Path, options: FileOptions
) -> Cells:
    sheet = _sheet_rows(path, options.sheet)
    rows: list[Numbered] = [
        (number, [_as_text(cell, options.decimal or ".") for cell in row])
        for number, row in enumerate(sheet, start=1)
    ]
    header, body = split_header(path, rows[options.skip :], options)
    table = load_rows(engine, workspace, path, len(header), body, options)
    # Fractions that the sheet holds as numbers have just been written with a point.
    has_fractions = any(isinstance(cell, float) and cell % 1 for row in sheet for cell in row)
    return Cells(path, header, table, "." if has_fractions else None)


def _sheet_rows(path: Path, wanted: str | int | None) -> list[list[object]]:
    try:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum
    except ImportError:
        raise SqlclassError(
            f"Reading {path.name} needs an extra: pip install 'sqlclass[excel]'."
        ) from None
    try:
        with CalamineWorkbook.from_path(path) as book:
            if wanted is not None:
                names = [_find_sheet(book.sheet_names, wanted)]
            else:
                visible = SheetVisibleEnum.Visible
                names = [one.name for one in book.sheets_metadata if one.visible == visible]
            opened = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            sheets = [sheet for sheet in opened if sheet.start]
            if len(sheets) > 1:
                raise SqlclassError(
                    f"{path.name} has the sheets {listing(sheet.name for sheet in sheets)}. "
                    "Choose one with sheet=."
                )
            return [list(row) for one in sheets for row in one.to_python(skip_empty_area=False)]
    except (CalamineError, OSError) as error:
        raise SqlclassError(f"Cannot read {path.name} as a workbook: {error}.") from error


def _find_sheet(names: list[str], wanted: str | int) -> str:
    """By name, or else by place, counted from 1."""
    known = {str(place): name for place, name in enumerate(names, start=1)}
    if isinstance(wanted, str):
        known |= {name.strip().casefold(): name for name in names}
    if (name := known.get(str(wanted).strip().casefold())) is None:
        raise not_found("sheet", wanted, names)
    return name


def _as_text(cell: object, decimal: str) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        # A workbook holds every number as a double.
        is_whole = cell.is_integer() and abs(cell) < _WHOLE_DOUBLES
        return str(int(cell)) if is_whole else repr(cell).replace(".", decimal)
    return str(cell)
