"""What naive Bayes and the belief network share: priors, smoothing, and Bayes' rule in logs."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.bayes.amounts import are_amounts
from sqlclass.bayes.cells import check_bins
from sqlclass.bayes.factors import Factor, Table
from sqlclass.data.class_settings import Costs, Priors, read_costs, read_priors
from sqlclass.data.features import check_names
from sqlclass.data.numeric import require
from sqlclass.data.survey import Survey
from sqlclass.errors import not_found
from sqlclass.model import Fitted, Learner, Model
from sqlclass.scoring.inputs import Inputs
from sqlclass.scoring.scorer import Scoring, Wanted, step
from sqlclass.scoring.shortcuts import CodedInput, Shortcuts
from sqlclass.scoring.softmax import IMPOSSIBLE, constant, softmax
from sqlclass.settings import check_number

if TYPE_CHECKING:
    import pandas as pd

_MOST_LAPLACE = 10**12
_MOST_ROWS_SHOWN = 200


@dataclass(frozen=True)
class Evidence:
    """One feature's `Factor.score` and `Factor.veto`, for each class."""

    scores: Sequence[ex.Expr | None]
    vetoes: Sequence[ex.Expr | None]

    def mapped(self, change: Callable[[ex.Expr], ex.Expr]) -> Evidence:
        scores, vetoes = (
            [term and change(term) for term in of] for of in (self.scores, self.vetoes)
        )
        return Evidence(scores, vetoes)


@dataclass(frozen=True, repr=False)
class BayesModel(Model):
    totals: tuple[float, ...]
    """Each class's weight in training."""
    laplace: float
    given_priors: tuple[float, ...] | None
    costs: tuple[tuple[float, ...], ...] | None

    def __post_init__(self) -> None:
        classes = len(self.target.values)
        require(are_amounts(self.totals, classes) and any(self.totals), "class totals")
        require(
            1 <= self.rows <= 1e150 and 0 <= self.laplace <= _MOST_LAPLACE, "rows and smoothing"
        )
        check_names(self.features)
        if self.given_priors is not None:
            require(are_amounts(self.given_priors, classes), "priors")
        if self.costs is not None:
            sizes = [[abs(cost) for cost in row] for row in self.costs]
            require(len(sizes) == classes and all(are_amounts(r, classes) for r in sizes), "costs")

    @property
    @abstractmethod
    def factors(self) -> Sequence[Factor]:
        """One for each feature."""

    @property
    def smoothing(self) -> float:
        """`laplace` rows of average weight, so that the unit of the weights does not matter."""
        return self.laplace * (sum(self.totals) / self.rows)

    @property
    def priors(self) -> dict[object, float]:
        """Each class's probability before any feature is seen."""
        return dict(zip(self.classes, self._priors, strict=True))

    @property
    def _priors(self) -> list[float]:
        # Under cross-validation a class may have no training row, and then it has no chance.
        pairs = zip(self.given_priors or self.totals, self.totals, strict=True)
        shares = [prior if total else 0.0 for prior, total in pairs]
        shares = shares if any(shares) else list(self.totals)
        whole = sum(shares)
        return [share / whole for share in shares]

    def scoring(self, inputs: Inputs, wanted: Wanted) -> Scoring:
        self.check_wanted(wanted, explain=True)
        cells: dict[str, ex.Expr] = {}
        if wanted.shortcuts:
            cells, inputs = self._coded(inputs, wanted.shortcuts)
        scoring = self.weighing(self.evidence(inputs), wanted)
        extras = self._contributions(inputs) if wanted.explain else ()
        return replace(scoring, extras=extras).after(cells)

    def _coded(self, inputs: Inputs, shortcuts: Shortcuts) -> tuple[dict[str, ex.Expr], Inputs]:
        """Step values for the cell of each feature with a table, and inputs that read them."""
        values, coded = {}, dict(inputs)
        for at, factor in enumerate(self.factors):
            if not isinstance(factor, Table):
                continue
            cells, one = factor.cells, inputs[factor.cells.feature.name]
            if shortcuts.tells_apart(one):
                code = shortcuts.place(one) or cells.code(one)
                values[f"cell_{at}"] = ex.coalesce([code, ex.number(cells.size)])
                cell = step(f"cell_{at}")
                coded[one.feature.name] = CodedInput(
                    one.feature, one.value, one.type, cell, shortcuts
                )
        return values, coded

    def evidence(self, inputs: Inputs) -> list[Evidence]:
        labels = range(len(self.totals))
        return [
            Evidence(
                [factor.score(inputs, label) for label in labels],
                [factor.veto(inputs, label) for label in labels],
            )
            for factor in self.factors
        ]

    def weighing(self, evidence: Sequence[Evidence], wanted: Wanted) -> Scoring:
        """Bayes' rule over the evidence of some features."""
        priors = {at: constant(math.log(prior)) for at, prior in enumerate(self._priors) if prior}
        scores = {
            at: ex.add([prior, *filter(None, (one.scores[at] for one in evidence))])
            for at, prior in priors.items()
        }
        vetoes = {
            at: ex.add(terms)
            for at in priors
            if (terms := list(filter(None, (one.vetoes[at] for one in evidence))))
        }
        is_vetoed = {at: ex.binary(exp.GT, step(f"veto_{at}"), ex.number(0)) for at in vetoes}
        for at in vetoes:
            branches = [(is_vetoed[at], constant(IMPOSSIBLE))]
            if len(vetoes) == len(priors):
                # Where the features rule out every class, the priors decide.
                branches.insert(0, (ex.all_of(list(is_vetoed.values())), priors[at]))
            scores[at] = ex.case(branches, scores[at])
        return softmax(
            self.target,
            [scores.get(at, constant(IMPOSSIBLE)) for at in range(len(self.totals))],
            self.totals,
            wanted,
            costs=self.costs,
            steps=[{f"veto_{at}": veto for at, veto in vetoes.items()}] if vetoes else [],
        )

    def _contributions(self, inputs: Inputs) -> tuple[tuple[str, ex.Expr], ...]:
        columns = [
            (f"log_prior_{label}", constant(math.log(prior) if prior else IMPOSSIBLE))
            for label, prior in zip(self._labels, self._priors, strict=True)
        ]
        for feature, factor in zip(self.features, self.factors, strict=True):
            for at, label in enumerate(self._labels):
                value = factor.log_likelihood(inputs, at) or constant(0)
                columns.append((f"contribution_{feature.name}_{label}", value))
        return tuple(columns)

    @property
    def _labels(self) -> list[str]:
        return [self.target.type.show(label) for label in self.target.values]

    def likelihoods(self, feature: str | None = None) -> pd.DataFrame:
        """P(value | class) with a column for each class; for a number, the curve's parameters.

        Rows are indexed by the feature and the value, or by the value alone for one feature.
        """
        import pandas as pd

        names = [one.name for one in self.features]
        if feature is not None and feature not in names:
            raise not_found("feature", feature, names)
        records = [
            ({"feature": name} | about, numbers)
            for name, factor in zip(names, self.factors, strict=True)
            if feature in (None, name)
            for about, numbers in factor.records()
        ]
        levels = ["feature"] if feature is None else []
        levels += ["given"] if any(about.get("given") for about, _ in records) else []
        about = pd.DataFrame([one for one, _ in records], columns=[*levels, "value"], dtype=object)
        index = pd.MultiIndex.from_frame(about) if levels else pd.Index(about["value"])
        return pd.DataFrame([numbers for _, numbers in records], index, self.classes, dtype=float)

    def summary(self) -> list[str]:
        """The lines that are printed above the likelihoods."""
        lines = [f"{self.learner} for {self.target.name!r}: {self.rows:,} rows"]
        if self.rows_without_target:
            lines.append(f"{self.rows_without_target:,} rows without a target were left out.")
        priors = zip(self._labels, self._priors, strict=True)
        lines.append("Priors: " + ", ".join(f"{label!r} {prior:.4g}" for label, prior in priors))
        return lines

    def __str__(self) -> str:
        lines, table = self.summary(), self.likelihoods()
        if len(table):
            lines.append(table.head(_MOST_ROWS_SHOWN).to_string(float_format="{:.4g}".format))
        if len(table) > _MOST_ROWS_SHOWN:
            lines.append(f"and {len(table) - _MOST_ROWS_SHOWN:,} more rows in likelihoods()")
        return "\n".join(lines)


@dataclass(frozen=True, kw_only=True, repr=False)
class BayesLearner(Learner[Fitted]):
    laplace: float = 1
    max_bins: int = 10
    priors: Priors | None = None
    costs: Costs | None = None

    def __post_init__(self) -> None:
        check_number("laplace", self.laplace, 0, _MOST_LAPLACE)
        check_bins(self.max_bins)

    def shared_fields(self, found: Survey) -> dict[str, Any]:
        """The fields of a `BayesModel`, apart from the class totals."""
        target = found.target.feature
        return super().shared_fields(found) | {
            "laplace": float(self.laplace),
            "given_priors": None if self.priors is None else read_priors(target, self.priors),
            "costs": None if self.costs is None else read_costs(target, self.costs),
        }
