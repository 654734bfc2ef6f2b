"""Relevance analysis: how much each column says about the target, and which to distrust."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from sqlclass import expressions as ex
from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.data.survey import Profile, Survey, is_category
from sqlclass.data.values import known_value
from sqlclass.errors import SqlclassError, warn
from sqlclass.prepare.applying import apply_stage
from sqlclass.prepare.discretise import MOST_BINS, Discretise
from sqlclass.prepare.evidence import information_value
from sqlclass.prepare.step import survey_of
from sqlclass.prepare.summaries import quietly
from sqlclass.settings import check_whole
from sqlclass.trees.tables import split_scores
from sqlclass.types import Family

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = [
    "feature",
    "gain",
    "gain_ratio",
    "chi_square",
    "df",
    "p_value",
    "information_value",
    "missing",
    "flags",
    "duplicate_of",
]
_NO_SPLIT = {"gain": 0.0, "gain_ratio": 0.0, "chi_square": 0.0, "df": 0, "p_value": 1.0}
_FEWEST_ROWS_IN_A_BIN = 10
_SHARE_EXPLAINED_BY_A_LEAK = 0.9
# Whole numbers that never repeat are an identifier if they are close-packed, or very many.
_FEWEST_SERIAL_NUMBERS = 20
_WIDEST_MEAN_GAP = 20
_SURELY_SERIAL_NUMBERS = 1000

Scores = dict[str, Any]


def rank(data: Dataset, *, bins: int = 10, positive: object = None) -> pd.DataFrame:
    """One row for each feature, by falling information gain.

    A number's gain and gain ratio are those of its best cut. Its chi-square and information value
    are taken over `bins` of equal frequency, as a cut chosen by the target would flatter them.
    Information value is for `positive` against the rest; by default the highest of any class.
    """
    import pandas as pd

    check_whole("bins", bins, 2, MOST_BINS)
    found, names = _survey(as_dataset(data))
    target = found.target.feature
    places = range(len(target.values))
    positives = places if positive is None else [target.required_place("class", positive)]
    at_best_cut, in_bins = _scores(found, bins)
    profiles = {column.feature.name: column for column in found.columns}
    table: list[Scores] = []
    originals: dict[tuple[float, float], list[Profile]] = {}
    for name, known_rows in zip(names, _known_rows(found, names), strict=True):
        row: Scores = {"feature": name, "missing": 1 - known_rows / found.usable.rows}
        flags = {"identifier-like": name not in profiles}
        if column := profiles.get(name):
            best, binned = at_best_cut.get(name, _NO_SPLIT), in_bins.get(name, _NO_SPLIT)
            row |= {key: best[key] for key in ("gain", "gain_ratio")}
            row |= {key: binned[key] for key in ("chi_square", "df", "p_value")}
            row["information_value"] = max(_information_value(binned, at) for at in positives)
            explained = max(one.get("relative_gain", 0) for one in (best, binned))
            flags["constant"] = _is_constant(column, known_rows)
            flags["identifier-like"] = _is_serial(found, column, known_rows)
            flags["suspiciously perfect"] = explained >= _SHARE_EXPLAINED_BY_A_LEAK
            if not flags["constant"]:
                # Duplicates score alike, so only such columns need to be compared row by row.
                alike = originals.setdefault(
                    (round(row["gain"], 9), round(row["chi_square"], 4)), []
                )
                if twin := next((one for one in alike if _say_the_same(found, one, column)), None):
                    flags["duplicate"], row["duplicate_of"] = True, twin.feature.name
                else:
                    alike.append(column)
        table.append(row | {"flags": ", ".join(flag for flag, holds in flags.items() if holds)})
    table.sort(key=lambda row: -round(row.get("gain", -1), 10))
    frame = pd.DataFrame([{"duplicate_of": ""} | row for row in table], columns=_COLUMNS)
    return frame.astype({"df": "Int64"})


def _survey(data: Dataset) -> tuple[Survey, list[str]]:
    """The survey, which leaves out text that looks like an identifier, and all columns to rank."""
    types, names = data.source.columns, []
    for name in data.roles.candidates(data.source):
        if types[name].family is Family.UNSUPPORTED:
            warn(f"Column {name!r} is left out: its type, {types[name].name}, cannot be ranked.")
        else:
            names.append(name)
    data = data.with_roles(categorical=[n for n in data.roles.categorical if types[n].is_ordered])
    found = survey_of(data, names, is_named=False, classes=True)
    if not names:
        raise SqlclassError("There is no feature to rank. Check features= and exclude=.")
    if left_out := found.usable.rows_without_target:
        warn(f"{left_out:,} rows have no {found.target.feature.name!r} and are left out.")
    return found, names


def _scores(found: Survey, bins: int) -> tuple[dict[str, Scores], dict[str, Scores]]:
    """By feature, with numbers at their best cut and with numbers in bins."""
    at_best_cut = _split_scores(found.data, [feature.name for feature in found.features])
    ordered = [feature.name for feature in found.features if not feature.is_category]
    if not ordered:
        return at_best_cut, at_best_cut
    bins = max(2, min(bins, found.usable.rows // _FEWEST_ROWS_IN_A_BIN))
    stage = tuple(Discretise(bins=bins, columns=ordered).changes(found.data))
    of_categories = {name: one for name, one in at_best_cut.items() if name not in ordered}
    return at_best_cut, of_categories | _split_scores(apply_stage(stage, found.data), ordered)


def _split_scores(data: Dataset, names: list[str]) -> dict[str, Scores]:
    if not names:
        return {}
    # Each level of an ordinal column is to be a branch, whatever a tree would do with it.
    categories = [name for name in names if is_category(data, name)]
    with quietly():
        table = split_scores(data.with_roles(features=names, categorical=categories, ordinal=None))
    rows = ({str(key): value for key, value in row.items()} for row in table.to_dict("records"))
    return {row["feature"]: row for row in rows if not math.isnan(row["gain"])}


def _information_value(scores: Scores, positive: int) -> float:
    if "counts" not in scores:
        return 0.0
    weights = np.array([list(branch.values()) for branch in scores["counts"].values()], dtype=float)
    return information_value(weights, scores["rows"], positive)


def _known_rows(found: Survey, names: list[str]) -> list[float]:
    """Each column's rows that have a value."""
    engine, types = found.engine, found.data.source.columns
    known = {one.feature.name: found.usable.rows for one in found.columns if not one.has_missing}
    measures = {
        name: engine.fill(
            "prepare/known_rows",
            value=known_value(engine, ex.column(name), types[name]),
            frequency=found.usable.frequency,
        )
        for name in names
        if name not in known
    }
    if measures:
        known |= zip(measures, engine.rows(found.select([*measures.values()]))[0], strict=True)
    return [known[name] for name in names]


def _is_constant(column: Profile, known_rows: float) -> bool:
    has_one_value = len(column.feature.values) <= 1 and column.low == column.high
    return not known_rows or (has_one_value and not column.has_missing)


def _is_serial(found: Survey, column: Profile, known_rows: float) -> bool:
    feature, span = column.feature, column.high - column.low
    most_values = len(feature.values) if feature.is_category else span + 1
    is_close_packed = span <= _WIDEST_MEAN_GAP * known_rows
    fewest = _FEWEST_SERIAL_NUMBERS if is_close_packed else _SURELY_SERIAL_NUMBERS
    if feature.type.family is not Family.INTEGER or not fewest <= known_rows <= most_values:
        return False
    rows = found.select([ex.alias(column.value, "value")])
    query = found.engine.fill("data/count_distinct", rows=rows, value=ex.column("value"))
    return bool(found.engine.rows(query)[0][1] == known_rows)


def _say_the_same(found: Survey, one: Profile, other: Profile) -> bool:
    """Categories under other names, or numbers in other units, are duplicates too."""
    rows = found.select([ex.alias(one.value, "one"), ex.alias(other.value, "other")])
    query = found.engine.fill("prepare/correspondence", rows=rows)
    ((is_one_to_one, is_in_same_order),) = found.engine.rows(query)
    has_categories = one.feature.is_category or other.feature.is_category
    return bool(is_one_to_one if has_categories else is_in_same_order)
