"""Judges a feature by a chi-square test against the class, given the features already chosen."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.bayes.cells import find_cells
from sqlclass.bayes.counting import coded_rows
from sqlclass.data.coding import code_name
from sqlclass.data.source import select
from sqlclass.data.survey import Survey
from sqlclass.engines.base import Workspace
from sqlclass.selection.search import Judge, Move, Subset
from sqlclass.stats import chi_square_log_p

_MOST_CELLS = 2**62


@dataclass(frozen=True)
class _Test:
    statistic: float
    df: int

    @property
    def log_p(self) -> float:
        """Rounded, so that the order of the rows cannot settle a tie."""
        return float(f"{chi_square_log_p(round(self.statistic, 7), self.df):.8e}")

    def move(self, feature: str, pays: bool) -> Move:
        measures = {"chi_square": self.statistic, "df": self.df, "p_value": math.exp(self.log_p)}
        return Move(feature, pays, measures)


class ChiSquareJudge(Judge):
    def __init__(self, found: Survey, workspace: Workspace, alpha: float, max_bins: int) -> None:
        self._engine, self._log_alpha = found.engine, math.log(alpha)
        self._size, self._classes = found.usable.rows, len(found.target.printed)
        cells = find_cells(found, found.columns, max_bins)
        self._codes = {one.name: code_name(at) for at, one in enumerate(found.features)}
        # To be missing is one more value, which may well say something about the class.
        self._sizes = {
            one.feature.name: of.size + one.has_missing
            for one, of in zip(found.columns, cells, strict=True)
        }
        columns = [
            ex.alias(ex.coalesce([ex.column(code), ex.number(of.size)]), code)
            for code, of in zip(self._codes.values(), cells, strict=True)
        ]
        columns += map(ex.column, ("label", "weight", "frequency"))
        coded = coded_rows(found, cells, range(len(cells)))
        self._rows = workspace.materialize(select(found.engine, coded, columns))
        self._tests: dict[tuple[str, Subset], _Test] = {}

    def best_to_add(self, chosen: Subset, offered: Sequence[str]) -> Move:
        tests = self._run(dict.fromkeys(offered, chosen))
        best = min(offered, key=lambda name: tests[name].log_p)
        return tests[best].move(best, tests[best].log_p < self._log_alpha)

    def best_to_drop(self, chosen: Subset, offered: Sequence[str]) -> Move:
        tests = self._run({name: chosen - {name} for name in offered})
        idle = [name for name in offered if tests[name].log_p >= self._log_alpha]
        # Among many features the strata are too small to show anything, and their p-values are
        # noise. So of the features that add nothing, the one that is weakest by itself goes.
        ranked = self._run({name: frozenset() for name in idle}) if idle else tests
        worst = max(ranked, key=lambda name: ranked[name].log_p)
        return tests[worst].move(worst, bool(idle))

    def _run(self, given: dict[str, Subset]) -> dict[str, _Test]:
        untested = defaultdict(list)
        for name, others in given.items():
            if (name, others) not in self._tests:
                untested[others].append(name)
        with self._engine.tuned_for(self._size):
            for others, names in untested.items():
                self._test(names, others)
        return {name: self._tests[name, others] for name, others in given.items()}

    def _test(self, names: Sequence[str], given: Subset) -> None:
        engine = self._engine
        rows = select(engine, self._rows, [exp.Star(), ex.alias(self._stratum(given), "stratum")])
        with engine.workspace() as workspace:
            strata = workspace.materialize(
                engine.fill("selection/strata", rows=rows, classes=self._classes)
            )
            # One at a time, so that the engine holds the cells of only one test.
            for name in names:
                query = engine.fill(
                    "selection/chi_square",
                    rows=rows,
                    code=ex.column(self._codes[name]),
                    codes=self._sizes[name],
                    classes=self._classes,
                    strata=strata,
                    correction=int(bool(given)),
                )
                ((statistic, df),) = engine.rows(query)
                self._tests[name, given] = _Test(max(float(statistic), 0.0), int(df))

    def _stratum(self, given: Subset) -> ex.Expr:
        """A number for each combination of the features' codes."""
        sizes = {self._codes[name]: self._sizes[name] for name in sorted(given)}
        cells = math.prod(sizes.values()) * max(self._sizes.values()) * self._classes
        if given and cells > _MOST_CELLS:
            return self._engine.fill("selection/stratum", given=[*map(ex.column, sizes)])
        number = ex.cast(ex.number(0), exp.DType.BIGINT)
        for code, size in sizes.items():
            if size > 1:
                number = ex.add([ex.product([number, ex.number(size)]), ex.column(code)])
        return number
