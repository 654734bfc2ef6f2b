"""Gives columns of text their types, and keeps the text beside them.

The first rows suggest a spelling for each column. All rows are then read in that way, and only
the columns where it fails, or where the first rows settle nothing, are counted in full.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlclass import expressions as ex
from sqlclass.data import spellings
from sqlclass.data.options import FileOptions
from sqlclass.data.reading.census import Census, Counts, Verdict, proven_conventions
from sqlclass.data.retyping import unread_cells
from sqlclass.data.source import Source
from sqlclass.engines.base import Workspace, unique_name

FIRST_ROWS = 1_000
_MOST_LABELS = 20


def typed_source(
    rows: Source, names: Sequence[str], options: FileOptions, likely_mark: str | None = "."
) -> Source:
    """A copy of `rows`, in which the text columns `names` have the types that they spell."""
    engine = rows.engine
    if not names:
        return replace(Source.copy_of(engine, rows.relation), options=options)
    with engine.workspace() as workspace:
        census = _first_census(workspace, rows, names, options)
        counts = census.counts
        verdicts = census.verdicts(proven_conventions(counts.values()), likely_mark)
        source = _stored(rows, verdicts, options)
        if source.count() > FIRST_ROWS and (unsettled := _unsettled(source, counts, options)):
            census = Census(workspace, rows.relation, unsettled, options)
            conventions = proven_conventions((counts | census.counts).values())
            suggested, verdicts = verdicts, verdicts | census.verdicts(conventions, likely_mark)
            if verdicts != suggested:
                source.temporaries[0].release()
                source = _stored(rows, verdicts, options)
    doubts = {name: verdict.doubt for name, verdict in verdicts.items() if verdict.doubt}
    return replace(source, options=options, doubts=doubts)


def dates_and_fractions(rows: Source, names: Sequence[str], options: FileOptions) -> list[str]:
    """Those of some text columns that are all dates, times or numbers with fractions.

    A few different texts are labels, and so are texts that would read alike, such as 1.1 and 1.10.
    """
    if not names:
        return []
    engine = rows.engine
    with engine.workspace() as workspace:
        counts = _first_census(workspace, rows, names, options).counts
        if likely := [name for name, found in counts.items() if found.readings]:
            counts = Census(workspace, rows.relation, likely, options).counts

    def is_spelt(name: str, found: Counts) -> bool:
        if found.different <= _MOST_LABELS or not found.readings:
            return False
        spelling = found.readings[0]
        value = spellings.typed(
            engine, ex.column(name), spelling.value(engine, ex.column(name)), options
        )
        query = engine.fill("data/count_distinct", rows=rows.relation, value=value)
        return spelling.type != "BIGINT" and engine.rows(query)[0][1] == found.different

    return [name for name, found in counts.items() if is_spelt(name, found)]


def _first_census(
    workspace: Workspace, rows: Source, names: Sequence[str], options: FileOptions
) -> Census:
    first_rows = rows.engine.fill("files/first_rows", rows=rows.relation, most=FIRST_ROWS)
    return Census(workspace, first_rows, names, options)


def _stored(rows: Source, verdicts: Mapping[str, Verdict], options: FileOptions) -> Source:
    engine, prefix = rows.engine, unique_name()
    values = {name: ex.column(name) for name in rows.columns}
    written = {name: f"{prefix}_{place}" for place, name in enumerate(verdicts)}
    for name, verdict in verdicts.items():
        text = ex.column(name, "source")
        if verdict.spelling is None:
            values[name] = spellings.label(engine, text, options, verdict.respelled)
        else:
            value = verdict.spelling.value(engine, text)
            values[name] = spellings.typed(engine, text, value, options)
    columns = [ex.alias(value, name) for name, value in values.items()]
    columns += [ex.alias(ex.column(name, "source"), hidden) for name, hidden in written.items()]
    copy = Source.copy_of(engine, rows.select(columns))
    return replace(copy, columns={name: copy.columns[name] for name in values}, written=written)


def _unsettled(source: Source, first: Mapping[str, Counts], options: FileOptions) -> list[str]:
    """The columns about which later rows may have more to say."""
    likely = [name for name, counts in first.items() if counts.readings and len(counts.rivals) < 2]
    unread = unread_cells(source, {name: ex.column(name) for name in likely}, options)
    return [
        name
        for name, counts in first.items()
        if name in unread or not (name in likely or counts.is_free_text)
    ]
