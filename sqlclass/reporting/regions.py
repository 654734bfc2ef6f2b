"""A model's predictions over a grid of two features. The database makes and scores the grid."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.charts.maps import Dot, Side, region_map
from sqlclass.charts.picture import Chart, require_matplotlib
from sqlclass.data.dataset import Dataset
from sqlclass.data.source import Source
from sqlclass.errors import SqlclassError, not_found
from sqlclass.evaluate.cases import named
from sqlclass.evaluate.truth import read_truth
from sqlclass.reporting.counting import Counter, number_words
from sqlclass.scoring.inputs import Input, from_source
from sqlclass.scoring.predictions import scoring_for
from sqlclass.scoring.scorer import Scorer, Wanted
from sqlclass.settings import check_whole
from sqlclass.types import Plain

_MOST_CATEGORIES = 20
_DOT_CELLS = 24
_MOST_DOTS = 2_000
_TICKS = 4


@dataclass(frozen=True)
class _Axis:
    side: Side
    values: Sequence[ex.Expr]
    """The feature's value at each position."""
    position: ex.Expr
    """Where a row of the data lies."""
    dot_step: float
    is_category: bool


def plot_regions(
    model: Scorer, data: Dataset, x: str, y: str, at: Mapping[str, object], steps: int
) -> Chart:
    require_matplotlib()
    check_whole("steps", steps, 2, 400)
    if not isinstance(at, Mapping):
        raise SqlclassError(f"at must give features their values, as in {{'age': 40}}, not {at!r}.")
    features = {feature.name: feature for feature in model.features}
    for name in (x, y, *at):
        if name not in features:
            raise not_found("feature", name, features)
    for name, given in at.items():
        if given is not None and features[name].values:
            features[name].required_place(f"category of {name!r} called", given)
    if len({x, y, *at}) < 2 + len(at):
        raise SqlclassError("x, y and the names in at must all be different features.")
    counter = Counter(read_truth(data, model.target))
    names = dict.fromkeys([x, y, *(feature.name for feature in model.used_features)])
    inputs = list(from_source([features[name] for name in names], data.source).values())
    numbers, texts = {}, {}
    for item, one in enumerate(inputs):
        if one.feature.is_category or not one.type.is_ordered:
            texts[item] = counter.text(one.value, one.type)
        else:
            numbers[item] = counter.number(one.value, one.type)
    halves = counter.ranges(numbers, 2)
    commonest = {
        item: [inputs[item].type.parse(tally.value) for tally in found.commonest]
        for item, found in counter.tallies(texts, _MOST_CATEGORIES).items()
    }

    axes = []
    for item, one in enumerate(inputs[:2]):
        if halves.get(item):
            low, high = halves[item][0][0], halves[item][-1][1]
            axes.append(_ordered_axis(one, numbers[item], low, high, steps))
        elif commonest.get(item):
            axes.append(_category_axis(one, commonest[item]))
        else:
            raise SqlclassError(f"Column {one.feature.name!r} has no values to draw.")

    held, notes = {}, []
    for item, one in enumerate(inputs[2:], start=2):
        name, value = one.feature.name, None
        if name in at:
            value = None if at[name] is None else str(at[name])
            constant = exp.Null() if value is None else ex.text(value)
        else:
            typical = commonest.get(item) or [one.type.from_double(h) for _, h in halves[item]]
            constant = one.type.literal(typical[0]) if typical else exp.Null()
            if typical:
                value = one.type.show(typical[0])
                value = number_words(one.type, halves[item][0][1]) if item in numbers else value
        held[name] = exp.Cast(this=constant, to=one.type.sql())
        notes.append(f"{name} = {'missing' if value is None else value}")

    target = counter.truth.target
    return region_map(
        f"Predicted {target.name}",
        "Dots are the data. " + (f"The regions are for {', '.join(notes)}." if notes else ""),
        (axes[0].side, axes[1].side),
        _predictions(model, counter, axes, held),
        _dots(counter, *axes),
        target.labels,
    )


def _constants(one: Input, values: Sequence[Plain]) -> list[ex.Expr]:
    return [exp.Cast(this=one.type.literal(value), to=one.type.sql()) for value in values]


def _ordered_axis(one: Input, number: ex.Expr, low: float, high: float, steps: int) -> _Axis:
    even = (min(high, low + (high - low) * step / (steps - 1)) for step in range(steps))
    values = sorted({one.type.from_double(value) for value in even})
    positions = [one.type.to_double(value) for value in values]
    marked = [] if one.type.is_number else values[:: max(1, (len(values) - 1) // _TICKS)]
    side = Side(one.feature.name, positions, {value: one.type.show(value) for value in marked})
    return _Axis(side, _constants(one, values), number, (high - low) / _DOT_CELLS or 1.0, False)


def _category_axis(one: Input, commonest: Sequence[Plain]) -> _Axis:
    known = [value for value in one.feature.values if value in commonest]
    values = known + sorted(set(commonest) - set(known))
    constants = _constants(one, values)
    ticks = {float(place): one.type.show(value) for place, value in enumerate(values)}
    position = ex.case(zip(constants, map(ex.number, ticks), strict=True), of=one.value)
    return _Axis(Side(one.feature.name, list(ticks), ticks), constants, position, 1.0, True)


def _predictions(
    model: Scorer, counter: Counter, axes: Sequence[_Axis], held: Mapping[str, ex.Expr]
) -> list[list[float]]:
    engine, columns = counter.engine, dict(held)
    taken = [*held, *(axis.side.name for axis in axes)]
    counts, kept = {}, []
    for hole, axis in zip(("across", "up"), axes, strict=True):
        step = ex.column(f"{hole}_step")
        counts[hole] = engine.lookup_rows({step.name: list(range(len(axis.values)))})
        places = map(ex.number, range(len(axis.values)))
        columns[axis.side.name] = ex.case(zip(places, axis.values, strict=True), of=step)
        kept.append(ex.unused_name(hole, taken))
        columns[kept[-1]] = step
    with engine.workspace() as workspace:
        table = workspace.materialize(engine.fill("charts/grid", columns=named(columns), **counts))
        scoring = scoring_for(model, Source.of(engine, table), Wanted())
        outputs = {"across": ex.column(kept[0]), "up": ex.column(kept[1])}
        outputs["predicted"] = counter.truth.coded(scoring.prediction)
        rows = engine.rows(exp.Paren(this=scoring.select(table, [], outputs)))
    grid = [[0.0] * len(axes[0].values) for _ in axes[1].values]
    for across, up, predicted in rows:
        grid[up][across] = predicted
    return grid


def _dots(counter: Counter, across: _Axis, up: _Axis) -> list[Dot]:
    query = counter.engine.fill(
        "charts/dots",
        rows=counter.rows(x=across.position, y=up.position),
        x_low=across.side.positions[0],
        x_step=across.dot_step,
        y_low=up.side.positions[0],
        y_step=up.dot_step,
        most=_MOST_DOTS,
    )
    classes, dots = len(counter.truth.target.values), []
    for x, y, label, mean, weight in counter.engine.rows(query):
        # Within one category, the classes stand side by side.
        aside = 0.6 * ((label + 0.5) / classes - 0.5) if classes else 0
        x += aside * across.is_category
        y += aside * (up.is_category and not across.is_category)
        dots.append(Dot(x, y, label if classes else mean, weight))
    return dots
