"""The one definition of scoring, which prediction, evaluation and export all print."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.data.source import Source
from sqlclass.engines.names import name_parts, table_of
from sqlclass.errors import SqlclassError
from sqlclass.scoring.inputs import Inputs
from sqlclass.scoring.shortcuts import Shortcuts
from sqlclass.scoring.walk import rewritten
from sqlclass.templates import to_text


@dataclass(frozen=True)
class Wanted:
    """The outputs to build besides the prediction."""

    probabilities: bool = False
    leaf: bool = False
    explain: bool = False
    shortcuts: Shortcuts | None = None
    """With these the scoring is for one source alone, and its steps cannot be inlined."""


@dataclass(frozen=True)
class Lookup:
    """Step values that come from a query against other rows, as a row's neighbours do."""

    after: str
    """The name of a step value. The query runs on the rows of the step that holds it, so a
    wrapping model may put steps of its own before and after."""
    table: ex.Expr
    """The other rows: a query of constants, or a table that holds them."""
    query: Callable[[ex.Expr, ex.Expr], ex.Expr]
    """From the rows and `table`, the same rows in the same order with further step values."""


@dataclass(frozen=True)
class Scoring:
    prediction: ex.Expr
    probabilities: tuple[ex.Expr, ...] = ()
    """One for each class, in the target's order."""
    extras: tuple[tuple[str, ex.Expr], ...] = ()
    """Further named outputs, such as the leaf."""
    steps: tuple[Mapping[str, ex.Expr], ...] = ()
    """Values worth working out once. The outputs and later steps read them with `step(name)`."""
    lookup: Lookup | None = None
    """With one, there is no bare expression. A wrapping model keeps it by using `replace`."""
    sorted_by: str | None = None
    """The name of a step value. The later steps are quicker on rows in its order."""

    def after(self, values: Mapping[str, ex.Expr]) -> Scoring:
        """The same, with a first step of these values, if there are any."""
        return replace(self, steps=(values, *self.steps)) if values else self

    def against(self, table: str) -> Scoring:
        """The same, with the lookup's other rows read from a table."""
        if self.lookup is None:
            raise SqlclassError("Only a KNN has reference rows. Leave out reference.")
        return replace(self, lookup=replace(self.lookup, table=table_of(name_parts(table))))

    def size(self) -> int:
        """The characters in the prediction's SQL, with any rows that it looks up."""
        if self.lookup is not None:
            return len(to_text(self.select(exp.Null(), [], {"p": self.prediction}), "duckdb"))
        parts = [*(value for values in self.steps for value in values.values()), self.prediction]
        return sum(len(to_text(part, "duckdb")) for part in parts)

    def inlined(self, output: ex.Expr) -> ex.Expr:
        """An output with the steps written out in it, for where only one expression fits.

        The steps' nodes are shared, so a huge result costs nothing until it is printed.
        """
        if self.lookup is not None:
            raise SqlclassError(
                "This model scores by a query against its reference rows, so it has no bare "
                "expression to export, to store as a macro or to add to a table. Pass table= to "
                "to_sql for a whole SELECT, or use create_table or create_view on its predictions."
            )
        return _substituted(output, self._whole_steps)

    @cached_property
    def _whole_steps(self) -> dict[str, ex.Expr]:
        whole: dict[str, ex.Expr] = {}
        for values in self.steps:
            whole |= {
                STEP_PREFIX + name: ex.grouped(_substituted(value, whole))
                for name, value in values.items()
            }
        return whole

    def select(
        self, rows: ex.Expr, kept: Sequence[ex.Expr], outputs: Mapping[str, ex.Expr]
    ) -> exp.Select:
        """SELECT kept, outputs FROM rows, through one subquery for each step."""
        for values in self.steps:
            named = [ex.alias(value, STEP_PREFIX + name) for name, value in values.items()]
            query = _select([exp.Star(), *named], rows)
            if self.sorted_by is not None and self.sorted_by in values:
                query.set("order", exp.Order(expressions=[step(self.sorted_by)]))
            rows = exp.Paren(this=query)
            if self.lookup is not None and self.lookup.after in values:
                rows = exp.Paren(this=self.lookup.query(rows, self.lookup.table))
        return _select([*kept, *(ex.alias(value, name) for name, value in outputs.items())], rows)


STEP_PREFIX = "sqlclass_step_"
SOURCE_ALIAS = "source"


def step(name: str) -> ex.Expr:
    return ex.column(STEP_PREFIX + name)


def _substituted(value: ex.Expr, steps: Mapping[str, ex.Expr]) -> ex.Expr:
    def substitute(node: ex.Expr) -> ex.Expr:
        return steps.get(node.name, node) if isinstance(node, exp.Column) else node

    return rewritten(value, substitute) if steps else value


def _select(columns: Sequence[ex.Expr], rows: ex.Expr) -> exp.Select:
    source = exp.From(this=ex.alias(rows, SOURCE_ALIAS))
    return exp.Select(expressions=list(columns), from_=source)


@dataclass(frozen=True, repr=False)
class Scorer(ABC):
    """The part of a model that the layers below it need."""

    target: Feature
    features: tuple[Feature, ...]

    @abstractmethod
    def scoring(self, inputs: Inputs, wanted: Wanted) -> Scoring:
        """Build the expressions, from `inputs` for the `used_features`.

        A node may stand in several places, so copy an expression before changing it.
        """

    @property
    def used_features(self) -> tuple[Feature, ...]:
        """The columns that scoring reads."""
        return self.features

    def categorised(self, source: Source) -> Iterator[tuple[Sequence[Feature], Source]]:
        """The columns whose categories in training are known, with rows to read them from."""
        yield [feature for feature in self.used_features if feature.values], source

    @property
    def innermost(self) -> Scorer:
        """The model itself, without any preparation or cut-off around it."""
        inner: Scorer | None = getattr(self, "model", None)
        return self if inner is None else inner.innermost

    @property
    def classes(self) -> list[object]:
        """The labels, in the order of every per-class output. Empty for regression."""
        return [self.target.type.python(label) for label in self.target.values]

    def outputs(
        self, scoring: Scoring, taken: Iterable[str], name: str = "prediction"
    ) -> dict[str, ex.Expr]:
        """The output columns by name. A number is added to a name that is taken."""
        show = self.target.type.show
        wanted = [(name, scoring.prediction)]
        wanted += [
            (f"probability_{show(label)}", probability)
            for label, probability in zip(self.target.values, scoring.probabilities, strict=False)
        ]
        names = list(taken)
        outputs = {}
        for wanted_name, value in (*wanted, *scoring.extras):
            names.append(ex.unused_name(wanted_name, names))
            outputs[names[-1]] = value
        return outputs

    def check_wanted(self, wanted: Wanted, *, leaf: bool = False, explain: bool = False) -> None:
        """Refuse outputs that this model lacks; the flags say which of them it has."""
        if wanted.probabilities and not self.target.is_category:
            raise SqlclassError("A regression model predicts a number and has no probabilities.")
        if wanted.leaf and not leaf:
            raise SqlclassError("Only a tree has leaves. Leave out leaf=True.")
        if wanted.explain and not explain:
            raise SqlclassError("This model cannot explain single rows. Leave out explain=True.")
