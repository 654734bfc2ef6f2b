"""Puts a model's expressions into whole statements."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass import templates
from sqlclass.engines.names import name_parts
from sqlclass.errors import SqlclassError
from sqlclass.export import layout
from sqlclass.export.dialects import Steps, TooLongError
from sqlclass.export.layout import BREAK, indented, one_per_line
from sqlclass.export.lookups import lookup_stages
from sqlclass.export.naming import Naming
from sqlclass.export.spelling import Speller, spelled
from sqlclass.scoring.scorer import SOURCE_ALIAS, STEP_PREFIX, Scoring
from sqlclass.scoring.walk import written_size
from sqlclass.settings import check_whole

_SMALL_ENOUGH_TO_REPEAT = 5_000
_MOST_NODES = 3_000_000
_OWN_TEMPLATES = {
    "lateral": {"postgres", "tsql", "oracle"},
    "stage": {"mysql", "sqlite"},
    "update": {"bigquery", "clickhouse"},
    "rows": {"bigquery", "clickhouse", "sqlite"},
    "row": {"oracle"},
}


@dataclass(frozen=True)
class Query:
    """A SELECT, apart from the WITH queries that it reads: not every database nests those."""

    body: str
    stages: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        if not self.stages:
            return self.body
        return "WITH " + ("," + BREAK).join(self.stages) + BREAK + self.body


class Writer:
    """Writes for one dialect. Its texts are laid out as in `layout` until they pass `finish`."""

    def __init__(
        self, naming: Naming, *, max_bytes: int | None = None, for_jinja: bool = False
    ) -> None:
        if max_bytes is not None:
            check_whole("max_bytes", max_bytes, 1)
        self.naming = naming
        self.dialect = naming.dialect
        self.speller = Speller(self.dialect, for_jinja=for_jinja)
        self._max_bytes = max_bytes

    def expression(self, node: ex.Expr) -> str:
        if (size := written_size(node)) > _MOST_NODES:
            raise SqlclassError(
                f"As one expression this would have {size:,} terms, and the limit is "
                f"{_MOST_NODES:,}. Export a SELECT or a view, which work out shared values once."
            )
        return layout.write(node, self.speller)

    def table(self, name: str) -> str:
        return ".".join(self.speller.name(self.naming.folded(part)) for part in name_parts(name))

    def select(
        self,
        scoring: Scoring,
        outputs: Mapping[str, ex.Expr],
        table: str,
        keep: Sequence[str] | None,
    ) -> Query:
        """The columns in `keep`, or all of the table's, and then the outputs."""
        steps, style = [stage for stage in scoring.steps if stage], self.dialect.steps
        lookup = scoring.lookup
        if lookup is not None:
            style = Steps.SHOWN if style is Steps.LATERAL else style
        elif steps and style is Steps.SHOWN and keep is None:
            whole = list(map(scoring.inlined, outputs.values()))
            if sum(map(written_size, whole)) <= _SMALL_ENOUGH_TO_REPEAT:
                steps, outputs = [], dict(zip(outputs, whole, strict=True))
        source = self.speller.name(SOURCE_ALIAS)
        everything, rows, stages = f"{source}.*", self.aliased(table, source), []
        shared = [STEP_PREFIX + name for values in steps for name in values]
        for number, values in enumerate(steps, 1):
            stage = self.speller.name(f"sqlclass_stage_{number}")
            columns = self._named({STEP_PREFIX + name: one for name, one in values.items()})
            if style is Steps.LATERAL:
                rows += BREAK + self.fill("lateral", columns=one_per_line(columns), name=stage)
            else:
                listed = one_per_line([everything, *columns])
                stages.append(self.stage(stage, self.fill("stage", columns=listed, rows=rows)))
                if lookup is not None and lookup.after in values:
                    before, stage = stage, self.speller.name("sqlclass_looked_up")
                    further, added = lookup_stages(self, lookup, before, stage)
                    stages, shared = stages + further, shared + added
                rows = self.aliased(stage, source)
        if stages and style is Steps.HIDDEN:
            hidden = [spelled(self.speller.name(name)) for name in shared]
            everything = self.speller.generated(exp.Star(except_=hidden))
        kept = [everything] if keep is None else [self.speller.name(name) for name in keep]
        columns = [*kept, *self._named(outputs)]
        return Query(self.fill("select", columns=one_per_line(columns), rows=rows), tuple(stages))

    def update(self, scoring: Scoring, outputs: Mapping[str, ex.Expr], table: str) -> str:
        values = list(map(scoring.inlined, outputs.values()))
        assignments = [
            f"{self.speller.name(name)} = {self.expression(value)}"
            for name, value in zip(outputs, values, strict=True)
        ]
        return self.fill("update", table=table, assignments=one_per_line(assignments))

    def stage(self, name: str, query: str) -> str:
        return self.fill("with", name=name, query=indented(query))

    def aliased(self, rows: str, alias: str) -> str:
        return (" " if self.dialect.name == "oracle" else " AS ").join([rows, alias])

    def fill(self, template: str, **holes: str) -> str:
        """A template of sql/export. They are not transpiled, so that they keep their layout."""
        has_own = self.dialect.name in _OWN_TEMPLATES.get(template, ())
        marks = {hole: spelled("{" + hole + "}") for hole in holes}
        filled = templates.fill(
            f"export/{template}", self.dialect.name if has_own else "duckdb", **marks
        )
        return str(filled.this.this).replace("\n", BREAK).format(**holes)

    def finish(self, text: str, *, is_view: bool = False) -> str:
        """The final text. It loses its indentation if only that makes it fit."""
        dialect = self.dialect
        own_limit = dialect.view_bytes if is_view else None
        most = self._max_bytes or own_limit or dialect.statement_bytes
        for compact in (False, True):
            result = layout.finished(text, compact=compact)
            if most is None or len(result.encode()) <= most:
                return result
        raise TooLongError(
            f"{dialect.title} takes {'a view' if is_view else 'a statement'} of at most {most:,} "
            f"bytes, and this one has {len(result.encode()):,}. Ask for less, fit a smaller model, "
            "or pass max_bytes if your server is set to take more."
        )

    def _named(self, values: Mapping[str, ex.Expr]) -> list[str]:
        return [
            f"{self.expression(value)} AS {self.speller.name(name)}"
            for name, value in values.items()
        ]


def dbt_relation(table: str) -> str:
    """`orders` is another model or a seed, and `shop.orders` a table of the source `shop`."""
    parts = name_parts(table)
    if len(parts) > 2:
        raise SqlclassError(f"For dbt, write the table as model or source.table, not {table!r}.")
    function = "ref" if len(parts) == 1 else "source"
    return "{{ " + f"{function}({', '.join(map(repr, parts))})" + " }}"
