"""A first split that the analyst chose."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.survey import Survey
from sqlclass.data.values import printed, raw_value
from sqlclass.errors import SqlclassError
from sqlclass.trees.candidates import MISSING_BRANCH, Measure, Ranking, given_cuts, given_groups
from sqlclass.trees.level import Level
from sqlclass.types import ColumnType, Family

FirstSplit = str | tuple[str, object]
"""A column; (column, cut); or (column, the categories of the first branch)."""


@dataclass(frozen=True)
class Forced:
    feature: int
    cut: float | None = None
    categories: frozenset[int] | None = None

    @property
    def is_whole(self) -> bool:
        """Whether nothing is left for the learner to choose."""
        return self.cut is not None or self.categories is not None

    def candidates(self, level: Level, measure: Measure) -> Ranking:
        if self.cut is not None:
            code = level.rows.codings[self.feature].code_at(self.cut)
            cells = given_cuts(level, [(node_id, self.feature, code) for node_id in level.nodes])
        else:
            codes = range(len(level.rows.features[self.feature].values))
            branches = {code: int(code not in (self.categories or ())) for code in codes}
            members = [
                (node_id, self.feature, code, branch)
                for node_id in level.nodes
                for code, branch in (branches | {-1: MISSING_BRANCH}).items()
            ]
            cells = given_groups(level, members)
        return {
            one.node: [replace(one, cut=self.cut)]
            for one in measure.all(level, [cells])
            if one.branches[1].low is not None
        }


def check_first_split(first_split: object) -> None:
    is_pair = isinstance(first_split, tuple | list) and len(first_split) == 2
    if not is_pair and not isinstance(first_split, str | None):
        raise SqlclassError(
            f"first_split must be a column, (column, cut) or (column, categories), "
            f"not {first_split!r}."
        )


def read_first_split(survey: Survey, first_split: FirstSplit) -> Forced:
    if isinstance(first_split, str):
        return Forced(survey.place_of(first_split))
    name, given = first_split
    at = survey.place_of(name)
    feature = survey.features[at]
    if not feature.is_category:
        return Forced(at, cut=_plain_cut(survey, at, given))
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    places = {feature.required_place(f"category of {feature.name!r}", value) for value in listed}
    if feature.is_ordinal and places:
        places = set(range(max(places) + 1))
    return Forced(at, categories=frozenset(places))


def _plain_cut(survey: Survey, at: int, given: object) -> float:
    feature, engine = survey.features[at], survey.engine
    if feature.type.is_number:
        cut = _number_cut(feature.type, given)
    else:
        typed = exp.TryCast(this=ex.text(str(given)), to=feature.type.sql())
        value = printed(raw_value(engine, typed, feature.type))
        ((text,),) = engine.rows(engine.fill("engines/one_row", columns=value))
        cut = None if text is None else feature.type.parse_number(text)
    if cut is None or not feature.type.holds(cut):
        raise SqlclassError(f"Cannot cut {feature.name!r}, a {feature.type.name}, at {given!r}.")
    return cut


def _number_cut(column_type: ColumnType, given: object) -> float | None:
    """A cast to the column's type would round 1.5 to 2, and so move the cut past a value."""
    try:
        number = Decimal(str(given))
    except InvalidOperation:
        return None
    if not number.is_finite():
        return None
    is_between = column_type.family is Family.INTEGER and number != number.to_integral_value()
    return float(number) if is_between else column_type.parse_number(str(number))
