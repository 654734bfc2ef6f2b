"""Several learners, or several settings of one, on the same folds."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from sqlclass.data.dataset import Dataset
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.confusion import mean_of_defined
from sqlclass.evaluate.display import Displayed, Table
from sqlclass.evaluate.regression import RegressionReport
from sqlclass.evaluate.report import Report
from sqlclass.evaluate.subject import leaf_count
from sqlclass.model import Learner, Model
from sqlclass.resampling.result import LOWER_IS_BETTER, Resampled
from sqlclass.resampling.rounds import Folds
from sqlclass.resampling.significance import fold_differences, paired_test
from sqlclass.resampling.trials import run_trials
from sqlclass.scoring.inputs import as_trained
from sqlclass.scoring.scorer import Wanted
from sqlclass.settings import check_choice

if TYPE_CHECKING:
    import pandas as pd

MOST_SETTINGS = 500


class FoldArguments(TypedDict, total=False):
    seed: int
    repeats: int
    stratify: bool
    group: str | None


def compare(
    learners: Iterable[Learner[Model]] | Mapping[str, Learner[Model]],
    data: Dataset,
    folds: int | str = 10,
    *,
    measure: str | None = None,
    positive: object = None,
    **dealing: Unpack[FoldArguments],
) -> pd.DataFrame:
    """One row for each learner, in the order given, from cross-validation on the same folds.

    `best` marks the winner by `measure` (accuracy, or RMSE), and `p_value` is the corrected paired
    test of each other learner against it. `size` is the length of the prediction's SQL, and
    `seconds` the time to fit and score all folds. A mapping gives the learners names.
    """
    import pandas as pd

    if not isinstance(learners, Iterable):
        raise SqlclassError(f"compare takes a list of learners, not {learners!r}.")
    if isinstance(learners, Mapping):
        names, entrants = [str(name) for name in learners], list(learners.values())
    else:
        entrants = list(learners)
        names = [repr(learner) for learner in entrants]
    if not entrants:
        raise SqlclassError("compare needs at least one learner.")
    if measure is not None:
        check_choice("measure", measure, (*Report.measure_names, *RegressionReport.measure_names))
    results = run_trials(entrants, data, Folds(folds=folds, **dealing), positive)
    if len({result.has_classes for result in results}) > 1:
        raise SqlclassError("Classifiers and regressions cannot be compared with each other.")
    measure = measure or results[0].main_measures[0]
    best = _best(results, measure)
    table = pd.DataFrame([_row(result, best, measure) for result in results], dtype=float)
    table.insert(0, "model", names)
    table["best"] = [result is best for result in results]
    return table.assign(positive_class=best.positive) if best.has_classes else table


@dataclass(frozen=True, eq=False, repr=False)
class GridSearch(Displayed):
    table: pd.DataFrame
    """The table of `compare`, with a column for each setting that was tried."""
    settings: dict[str, Any]
    learner: Learner[Model]
    """With the best settings."""
    model: Model
    """That learner, fitted to all the rows."""

    def sections(self) -> list[str | Table]:
        caution = "It was chosen on these folds, so judge it on other rows."
        tried = {name: self.table[name].map(str) for name in self.settings}
        table = Table.of("", self.table.drop(columns="model").assign(**tried))
        return [table, f"Best: {self.learner}. {caution}"]

    def __repr__(self) -> str:
        return f"<GridSearch of {len(self.table):,} settings; best {self.learner}>"


def grid_search(
    learner: Learner[Model],
    grid: Mapping[str, Sequence[Any]],
    data: Dataset,
    folds: int | str = 10,
    *,
    measure: str | None = None,
    positive: object = None,
    **dealing: Unpack[FoldArguments],
) -> GridSearch:
    """Try every combination of the values in `grid`. Of equally good ones, the first wins.

    A dot reaches into a setting or a pipeline's step, as in "prune.cp" or "Fill.method".
    """
    import pandas as pd

    combinations = _combinations(learner, grid)
    learners = [learner.with_settings(settings) for settings in combinations]
    table = compare(learners, data, folds, measure=measure, positive=positive, **dealing)
    best = table["best"].tolist().index(True)
    table = pd.concat([pd.DataFrame(combinations, dtype=object), table], axis="columns")
    steering = [name for name in (folds, dealing.get("group")) if isinstance(name, str)]
    model = learners[best].fit(data.with_roles(exclude=[*data.roles.exclude, *steering]))
    return GridSearch(table, combinations[best], learners[best], model)


def _combinations(
    learner: Learner[Model], grid: Mapping[str, Sequence[Any]]
) -> list[dict[str, Any]]:
    if not isinstance(learner, Learner) or not isinstance(grid, Mapping) or not grid:
        raise SqlclassError(
            "grid_search takes a learner and the values to try, such as "
            'grid_search(sc.CART(), {"max_depth": [2, 4]}, data).'
        )
    for name, values in grid.items():
        if not isinstance(name, str):
            raise SqlclassError(f"The grid's keys must be names of settings, not {name!r}.")
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise SqlclassError(f"The grid must give {name} a list of values, not {values!r}.")
    if (count := math.prod(map(len, grid.values()))) > MOST_SETTINGS:
        raise SqlclassError(f"The grid has {count:,} combinations; the limit is {MOST_SETTINGS}.")
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _best(results: Sequence[Resampled], measure: str) -> Resampled:
    check_choice("measure", measure, results[0].report.measure_names)
    sign = -1 if measure in LOWER_IS_BETTER else 1
    values = [getattr(result, measure) for result in results]
    # Rounding makes equal results tie, whatever order their sums were taken in.
    merits = [-math.inf if value is None else sign * float(f"{value:.12g}") for value in values]
    return results[merits.index(max(merits))]


def _row(result: Resampled, best: Resampled, measure: str) -> dict[str, float | None]:
    others = ("accuracy", "auc", "log_loss") if result.has_classes else result.main_measures
    row = {measure: getattr(result, measure), f"{measure}_sd": result.spread(measure)}
    row |= {name: getattr(result, name) for name in others}
    can_test = result is not best and len(fold_differences(result, best, measure)) > 1
    return row | {
        "leaves": mean_of_defined([leaf_count(model) for model in result.models]),
        "size": round(mean_of_defined([_sql_size(model) for model in result.models]) or 0),
        "seconds": result.seconds,
        "p_value": paired_test(result, best, measure).p_value if can_test else None,
    }


def _sql_size(model: Model) -> int:
    return model.scoring(as_trained(model.used_features), Wanted()).size()
