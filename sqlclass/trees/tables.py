"""The tables behind a split, for people to read: crosstabs and split scores."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.data.encoding import check_max_bins
from sqlclass.data.survey import survey
from sqlclass.settings import check_choice, check_whole
from sqlclass.trees.candidates import Candidate, Measure
from sqlclass.trees.conditions import Condition
from sqlclass.trees.counting import count_root
from sqlclass.trees.criteria import CRITERIA
from sqlclass.trees.decisions import decide
from sqlclass.trees.level import Level
from sqlclass.trees.missing import join_default
from sqlclass.trees.outcome import Classes
from sqlclass.trees.rows import Layout, prepare_rows
from sqlclass.trees.search import Search, aside_below

if TYPE_CHECKING:
    import pandas as pd


def crosstab(data: Dataset, column: str) -> pd.DataFrame:
    """The weight of each class (columns) for each value of `column` (rows). Missing comes last."""
    import pandas as pd

    name, roles = as_dataset(data).source.find(column), data.roles
    if roles.ordinal.get(name) is None:
        data = data.with_roles(ordinal=None, categorical=[*roles.categorical, name])
    found = survey(data.with_roles(features=name, exclude=None, key=None))
    with data.engine.workspace() as workspace:
        rows = prepare_rows(found, workspace, Layout(max_bins=None))
        cells = data.engine.rows(count_root(rows))
    cells.sort(key=lambda cell: math.inf if cell[2] is None else cell[2])
    (feature,), target = found.features, found.target.feature
    values = [
        None if c[2] is None else feature.type.python(feature.values[int(c[2])]) for c in cells
    ]
    table = pd.DataFrame(
        [cell[4:] for cell in cells],
        index=pd.Index(values, name=name, dtype=object),
        columns=pd.Index([target.type.python(label) for label in target.values], name=target.name),
    )
    return table if roles.weight else table.astype("int64")


def split_scores(
    data: Dataset,
    criterion: str = "entropy",
    *,
    binary: bool = False,
    min_leaf: int = 1,
    max_bins: int | str | None = "auto",
) -> pd.DataFrame:
    """How well each feature would split these rows, one row for each, in the source's order.

    A number is cut in two at its best point. Each category is a branch, or with `binary` the
    categories form the best two groups. A feature that cannot split the rows has no scores.
    """
    import pandas as pd

    check_choice("criterion", criterion, [name for name in CRITERIA if binary or name != "twoing"])
    check_whole("min_leaf", min_leaf, 1)
    check_max_bins(max_bins)
    found = survey(as_dataset(data))
    with data.engine.workspace() as workspace, data.engine.tuned_for(found.usable.rows):
        rows = prepare_rows(found, workspace, Layout(max_bins))
        features, root = range(len(found.features)), rows.tally.by_node(rows.table)
        level = Level(rows, Classes(root[0].sums), count_root(rows), root, features)
        measure = Measure(CRITERIA[criterion], min_leaf, aside_below("auto", min_leaf))
        candidates = measure.all(level, Search(measure, not binary, "auto").branched(level))
        scores = {candidate.feature: _scores(level, candidate) for candidate in candidates}
    return pd.DataFrame(
        [{"feature": one.name, **scores.get(at, {})} for at, one in enumerate(found.features)],
        columns=["feature", *_COLUMNS],
    )


_COLUMNS = [
    "rows",
    "branches",
    "counts",
    "cut",
    "impurity",
    "weighted_impurity",
    "gain",
    "split_information",
    "gain_ratio",
    "relative_gain",
    "chi_square",
    "df",
    "p_value",
]


def _scores(level: Level, candidate: Candidate) -> dict[str, object]:
    decision = join_default(decide(level, [candidate])[0], level.outcome)
    split, survey = decision.split, level.rows.survey
    feature, target = survey.features[split.feature], survey.target.feature
    classes = [target.type.python(label) for label in target.values]
    counts = {
        Condition.of_branch(feature, split, branch).words(): dict(
            zip(classes, child.sums, strict=True)
        )
        for branch, child in enumerate(decision.children)
    }
    return candidate.scores._asdict() | {
        "feature": feature.name,
        "rows": level.nodes[0].rows,
        "branches": len(counts),
        "df": int(candidate.scores.df),
        "counts": counts,
        "cut": feature.type.python(split.cuts[0]) if split.cuts else None,
        "weighted_impurity": candidate.scores.impurity - candidate.scores.gain,
        "p_value": math.exp(candidate.scores.log_p()),
    }
