"""Loads the cells of one delimited file into a working table, all as text.

DuckDB reads a regular UTF-8 file itself. Any other is first copied row by row into that form,
which is also how a fault gets its line number.
"""

import codecs
import csv
import gzip
import tempfile
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.options import FileOptions
from sqlclass.data.reading.layout import Row, filled, find_delimiter, find_header
from sqlclass.data.reading.paths import is_gzip, literal
from sqlclass.engines.base import Workspace
from sqlclass.engines.duck import DuckDBEngine
from sqlclass.errors import SqlclassError, warn

HEAD_ROWS = 200
_LONGEST_ROW = 2_000_000
_LIKELY_MARKS = {",": ".", ";": ","}

Numbered = tuple[int, Row]
"""A row, after the number of the line that it starts on."""


@dataclass(frozen=True)
class Cells:
    path: Path
    header: Row
    table: exp.Table
    """One column for each cell of the header, named by its place."""
    likely_mark: str | None
    """The decimal mark, for a number such as 1.234 that either would read."""


def load_delimited(
    engine: DuckDBEngine, workspace: Workspace, path: Path, options: FileOptions
) -> Cells:
    skip = options.skip or 0
    with text_lines(path, options.encoding) as lines:
        head = list(islice(lines, skip, skip + HEAD_ROWS))
        if head and "\0" in head[0]:
            raise _not_text(path, options.encoding)
        delimiter = options.delimiter or find_delimiter(head)
        is_spaced = any(f'{delimiter} "' in line and f'{delimiter}"' not in line for line in head)
        rows = _numbered(path, chain(head, lines), delimiter, skip, is_spaced)
        first = list(islice(rows, HEAD_ROWS))
        header, body = split_header(path, first, options)
        is_utf8 = codecs.lookup(options.encoding).name in ("utf-8", "utf-8-sig")
        # DuckDB would count a quoted line break above the first row in its own way.
        is_countable = bool(body) and body[0][0] == len(first) - len(body) + 1 and not skip
        is_regular = is_utf8 and is_countable and not is_spaced and not options.footer
        if is_regular:
            with suppress(SqlclassError):
                query = _query(engine, path, delimiter, body[0][0] - 1, len(header))
                engine.try_aside(query)
                return Cells(
                    path, header, workspace.materialize(query), _LIKELY_MARKS.get(delimiter)
                )
        table = load_rows(engine, workspace, path, len(header), chain(body, rows), options)
        return Cells(path, header, table, _LIKELY_MARKS.get(delimiter))


def split_header(
    path: Path, rows: list[Numbered], options: FileOptions
) -> tuple[Row, list[Numbered]]:
    """The header, and the rows under it."""
    if options.skip is None:
        place = find_header([row for _, row in rows[:HEAD_ROWS]])
    else:
        place = next((place for place, (_, row) in enumerate(rows) if filled(row)), None)
    if place is None:
        raise SqlclassError(f"{path.name} is empty: it has no header and no rows.")
    return rows[place][1], rows[place + 1 :]


def load_rows(
    engine: DuckDBEngine,
    workspace: Workspace,
    path: Path,
    width: int,
    rows: Iterable[Numbered],
    options: FileOptions,
) -> exp.Table:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "rows.csv")
        with copy.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
            writer.writerows(_of_width(path, width, _above_footer(rows, options), options))
        query = _query(engine, copy, ",", 0, width)
        engine.try_aside(query)
        return workspace.materialize(query)


@contextmanager
def text_lines(path: Path, encoding: str) -> Iterator[Iterator[str]]:
    try:
        with (gzip.open if is_gzip(path) else open)(
            path, "rt", encoding=encoding, newline=""
        ) as file:
            yield chain([file.readline().removeprefix("\ufeff")], file)
    except UnicodeError:
        raise _not_text(path, encoding) from None
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise SqlclassError(f"Cannot read {path.name}: {reason}.") from error


def _not_text(path: Path, encoding: str) -> SqlclassError:
    return SqlclassError(
        f"{path.name} is not {encoding.upper()} text. Name its encoding, such as "
        'encoding="cp1252" or encoding="utf-16".'
    )


def _numbered(
    path: Path, lines: Iterable[str], delimiter: str, skip: int, is_spaced: bool
) -> Iterator[Numbered]:
    # The added blank line comes out as an empty row, unless an open quote swallows it.
    reader = csv.reader(chain(lines, ["\n"]), delimiter=delimiter, skipinitialspace=is_spaced)
    start, previous = skip + 1, None
    try:
        for row in reader:
            if previous is not None:
                yield previous
            previous, start = (start, row), skip + reader.line_num + 1
    except csv.Error as error:
        raise SqlclassError(
            f"Cannot read line {start} of {path.name}: {error}. Is a quote left open there?"
        ) from error
    if previous is not None and previous[1]:
        raise SqlclassError(f"Line {previous[0]} of {path.name} opens a quote that never closes.")


def _above_footer(rows: Iterable[Numbered], options: FileOptions) -> Iterator[Numbered]:
    waiting: deque[Numbered] = deque()
    for line, row in rows:
        if any(map(str.strip, row)):
            waiting.append((line, row))
            if len(waiting) > (options.footer or 0):
                yield waiting.popleft()


def _of_width(
    path: Path, width: int, rows: Iterable[Numbered], options: FileOptions
) -> Iterator[Row]:
    skipped = []
    for line, row in rows:
        is_short = len(row) < width
        if len(row) == width:
            yield row
        elif (is_short and options.ragged == "pad") or not (is_short or filled(row[width:])):
            yield [*row, *[""] * width][:width]
        elif options.ragged == "skip":
            skipped.append(line)
        else:
            advice = (
                'ragged="pad" to fill short rows with missing values, footer=1 if it is a last note'
                if is_short
                else "skip= or delimiter= if the header was misread"
            )
            raise SqlclassError(
                f"Line {line} of {path.name} has {len(row)} field{'s' * (len(row) != 1)}, but the "
                f'header has {width}. Mend it, or pass {advice}, or ragged="skip" to leave out '
                "such rows."
            )
    if skipped:
        warn(f"Ragged rows left out of {path.name}: {len(skipped):,}, first on line {skipped[0]}.")


def _query(engine: DuckDBEngine, path: Path, delimiter: str, skip: int, width: int) -> ex.Expr:
    columns = [
        exp.PropertyEQ(this=ex.text(str(place)), expression=ex.text("VARCHAR"))
        for place in range(width)
    ]
    return engine.fill(
        "engines/duckdb/read_csv",
        path=literal(path),
        compression=ex.text("gzip" if is_gzip(path) else "none"),
        delimiter=ex.text(delimiter),
        skip=skip,
        columns=exp.Struct(expressions=columns),
        longest=_LONGEST_ROW,
    )
