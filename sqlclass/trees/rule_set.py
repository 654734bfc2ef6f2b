"""An ordered list of IF-THEN rules. The first one that a row meets decides."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from sqlclass import expressions as ex
from sqlclass.data.features import Feature, check_names
from sqlclass.errors import SqlclassError
from sqlclass.model import Model
from sqlclass.scoring.inputs import Inputs
from sqlclass.scoring.scorer import Scoring, Wanted
from sqlclass.trees.conditions import Condition, CutWords, all_words
from sqlclass.trees.outcome import Classes, Stakes
from sqlclass.trees.summaries import rule_row
from sqlclass.trees.tree import Node
from sqlclass.trees.validity import check_outcome, has_sums
from sqlclass.trees.words import summary_words
from sqlclass.wording import readable, short_forms

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Clause:
    """A test of one feature. An ordered one has bounds, a categorical one `categories`."""

    feature: int
    above: int | float | None = None
    at_most: int | float | None = None
    categories: tuple[int, ...] = ()
    takes_known: bool = True
    takes_missing: bool = False

    @property
    def cuts(self) -> list[float]:
        return [cut for cut in (self.above, self.at_most) if cut is not None]

    def condition(self, features: Sequence[Feature], cut_words: CutWords) -> Condition:
        return Condition(
            features[self.feature],
            self.above,
            self.at_most,
            frozenset(self.categories),
            self.takes_known,
            self.takes_missing,
            saw_missing=True,
            cut_words=cut_words,
        )

    def test(self, features: Sequence[Feature], inputs: Inputs) -> ex.Expr:
        column = inputs[features[self.feature].name]
        tests = []
        if self.takes_known and self.categories:
            tests.append(column.among([column.feature.values[code] for code in self.categories]))
        elif self.takes_known:
            tests.append(column.within(self.above, self.at_most, is_known=False))
        if self.takes_missing:
            tests.append(ex.is_null(column.value))
            tests += [ex.negated(column.is_known())] if column.type.known_range else []
        return ex.any_of(tests)

    def fits(self, features: Sequence[Feature]) -> bool:
        if not 0 <= self.feature < len(features):
            return False
        feature = features[self.feature]
        are_listed = all(0 <= code < len(feature.values) for code in self.categories)
        is_said = self.takes_known or self.takes_missing
        return is_said and are_listed and all(map(feature.type.holds, self.cuts))


@dataclass(frozen=True)
class Rule:
    clauses: tuple[Clause, ...]
    totals: Node
    """The rows for which this is the first rule that they meet."""


def first_met(
    rules: Sequence[Sequence[Clause]],
    features: Sequence[Feature],
    inputs: Inputs,
    value_of: Callable[[int], ex.Expr],
) -> ex.Expr:
    """The value of the first rule that a row meets. The last rule has no clauses."""
    tests = (ex.all_of([one.test(features, inputs) for one in clauses]) for clauses in rules[:-1])
    return ex.case(
        ((test, value_of(at)) for at, test in enumerate(tests)), value_of(len(rules) - 1)
    )


@dataclass(frozen=True, repr=False)
class RuleSet(Model):
    """Made by `TreeModel.rule_set`. Its `leaf` output is the number of the rule that decided."""

    kind = "rule_set"

    ordered: tuple[Rule, ...]
    stakes: Stakes = Stakes()  # noqa: RUF009 (it is immutable)

    def __post_init__(self) -> None:
        check_names(self.features)
        check_outcome(self.target, None, self.stakes)
        is_sound = all(
            has_sums(rule.totals, self.target)
            and all(one.fits(self.features) for one in rule.clauses)
            for rule in self.ordered
        )
        if not is_sound or not self.ordered or self.ordered[-1].clauses:
            raise SqlclassError("Its rules are not valid.")

    @cached_property
    def outcome(self) -> Classes:
        by_class = zip(*(rule.totals.sums for rule in self.ordered), strict=True)
        return Classes([*map(sum, by_class)], self.stakes)

    @property
    def used_features(self) -> tuple[Feature, ...]:
        used = {clause.feature for rule in self.ordered for clause in rule.clauses}
        return tuple(self.features[index] for index in sorted(used))

    def scoring(self, inputs: Inputs, wanted: Wanted) -> Scoring:
        self.check_wanted(wanted, leaf=True, explain=True)
        sums = [rule.totals.sums for rule in self.ordered]

        def output(values: Sequence[ex.Expr]) -> ex.Expr:
            clauses = [rule.clauses for rule in self.ordered]
            return first_met(clauses, self.features, inputs, values.__getitem__)

        labels = [self.target.type.literal(self.target.values[self.outcome.label(s)]) for s in sums]
        by_class = (
            zip(*map(self.outcome.probabilities, sums), strict=True) if wanted.probabilities else ()
        )
        extras = [("leaf", output([*map(ex.number, range(len(sums)))]))] * wanted.leaf
        if wanted.explain:
            extras.append(("explanation", output([*map(ex.text, self._conditions())])))
        probabilities = tuple(output([*map(ex.number, shares)]) for shares in by_class)
        return Scoring(output(labels), probabilities, tuple(extras))

    def rules(self) -> pd.DataFrame:
        """The rules in order, with the support and confidence of the rows that each decides."""
        import pandas as pd

        whole = sum(self.outcome.totals)
        pairs = enumerate(zip(self._conditions(), self.ordered, strict=True))
        return pd.DataFrame(
            {"leaf": at} | rule_row(self.target, self.outcome, condition, rule.totals, whole)
            for at, (condition, rule) in pairs
        )

    def __str__(self) -> str:
        lines = [f"{self.learner} for {readable(self.target.name)}: the first rule met decides"]
        for at, (condition, rule) in enumerate(zip(self._conditions(), self.ordered, strict=True)):
            summary = summary_words(self.target, self.outcome, rule.totals.sums)
            lines.append(f"{at}. {f'IF {condition} THEN' if rule.clauses else 'ELSE'} {summary}")
        return "\n".join(lines)

    def _conditions(self) -> list[str]:
        cuts: dict[int, list[float]] = defaultdict(list)
        for clause in (clause for rule in self.ordered for clause in rule.clauses):
            cuts[clause.feature] += clause.cuts
        words = {at: short_forms(self.features[at].type, of) for at, of in cuts.items()}
        return [
            all_words(one.condition(self.features, words[one.feature]) for one in rule.clauses)
            for rule in self.ordered
        ]
