"""The classes at each value of each feature, as bars."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sqlclass import expressions as ex
from sqlclass.charts.bars import Bar, Panel, class_bars
from sqlclass.charts.picture import Chart, require_matplotlib
from sqlclass.data.dataset import Dataset, as_dataset
from sqlclass.data.features import Feature
from sqlclass.data.roles import Names
from sqlclass.data.values import printed
from sqlclass.errors import SqlclassError
from sqlclass.evaluate.bands import band
from sqlclass.evaluate.truth import Truth, read_truth
from sqlclass.reporting.counting import Counter, Tallies, Tally, number_words
from sqlclass.settings import check_choice, check_whole
from sqlclass.types import ColumnType, Family

_MOST_PANELS = 40
_MOST_CATEGORIES = 12
_MOST_NUMERIC_CLASSES = 30


def plot_features(
    data: Dataset, columns: Names | None = None, *, bins: int = 6, task: str = "classification"
) -> Chart:
    """Each class's share at each value of the features; in a regression, the target's mean.

    An ordered column is cut into `bins` of about equal weight.
    """
    require_matplotlib()
    check_choice("task", task, ("classification", "regression"))
    source, roles = as_dataset(data).source, data.roles
    names = roles.named_or_features(source, columns)
    numeric, name = None, roles.required_target()
    if task == "regression":
        if not source.columns[name].is_number:
            raise SqlclassError(f"A regression needs a numeric target, but {name!r} is not one.")
        numeric = Feature(name, source.columns[name])
    elif source.columns[name].is_number and name not in roles.categorical:
        labels, most = source.select([ex.alias(ex.column(name), "label")]), _MOST_NUMERIC_CLASSES
        query = source.engine.fill("evaluate/labels", rows=labels, most=most + 1)
        if len(source.engine.rows(query)) > most:
            raise SqlclassError(
                f'The target {name!r} has over {most} different numbers. Pass task="regression" '
                "to draw its mean, or list it in categorical= if they are classes."
            )
    truth = read_truth(data, numeric)
    levels = dict.fromkeys(roles.categorical, ()) | {n: v or () for n, v in roles.ordinal.items()}
    return feature_chart(truth, feature_panels(truth, names, bins, levels))


def feature_chart(truth: Truth, panels: Sequence[Panel]) -> Chart:
    target = truth.target
    title = f"{target.name} by feature" if target.is_category else f"Mean {target.name} by feature"
    return class_bars(title, panels, target.labels)


def feature_panels(
    truth: Truth, names: Sequence[str], bins: int, levels: Mapping[str, Sequence[object]]
) -> list[Panel]:
    """`levels` marks columns as categories, and may give their order."""
    check_whole("bins", bins, 2, 30)
    if not 0 < len(names) <= _MOST_PANELS:
        raise SqlclassError(f"Name from 1 to {_MOST_PANELS} columns to draw, not {len(names)}.")
    counter = Counter(truth)
    types = [truth.data.source.columns[name] for name in names]
    numbers, texts = {}, {}
    for at, (name, column_type) in enumerate(zip(names, types, strict=True)):
        if column_type.family is Family.UNSUPPORTED:
            raise SqlclassError(f"Cannot draw {name!r}, a {column_type.name}. Cast it in a query.")
        if column_type.is_ordered and name not in levels:
            numbers[at] = counter.number(ex.column(name), column_type)
        else:
            texts[at] = counter.text(ex.column(name), column_type)
    ranges = counter.ranges(numbers, bins)
    for at, number in numbers.items():
        place = band(number, [ex.number(high) for _, high in ranges[at][:-1]])
        texts[at] = printed(ex.case([(ex.negated(ex.is_null(number)), place)]))
    found = counter.tallies(texts, max(bins + 1, _MOST_CATEGORIES))

    panels = []
    for at, (name, column_type) in enumerate(zip(names, types, strict=True)):
        if at in numbers:
            words = _range_words(column_type, ranges[at])
            ordered = sorted(found[at].commonest, key=lambda tally: int(tally.value))
            labelled = [(words[int(tally.value)], tally) for tally in ordered]
        else:
            labelled = _categories(found[at], column_type, levels.get(name, ()))
        rest = [("(all others)", found[at].others), ("(missing)", found[at].missing)]
        bars = [_bar(label, one, truth.target) for label, one in (*labelled, *rest) if one]
        panels.append(Panel(name, bars))
    return panels


def _categories(
    found: Tallies, column_type: ColumnType, levels: Sequence[object]
) -> list[tuple[str, Tally]]:
    """In the order of an ordinal's levels, and otherwise sorted."""
    ordered = sorted(found.commonest, key=lambda tally: column_type.parse(tally.value))
    labelled = [(column_type.show(column_type.parse(tally.value)), tally) for tally in ordered]
    places = {str(level): place for place, level in enumerate(levels)}
    return sorted(labelled, key=lambda pair: places.get(pair[0], len(places)))


def _range_words(column_type: ColumnType, ranges: Sequence[tuple[float, float]]) -> list[str]:
    ends = {end for pair in ranges for end in pair}
    would_clash = len({number_words(column_type, end) for end in ends}) < len(ends)
    words = {end: number_words(column_type, end, exactly=would_clash) for end in ends}
    return [words[low] + f" to {words[high]}" * (low < high) for low, high in ranges]


def _bar(name: str, tally: Tally, target: Feature) -> Bar:
    weight = sum(tally.weights.values())
    parts = [tally.weights.get(place, 0) for place in range(len(target.values))] or [tally.total]
    return Bar(name, weight, [part / weight for part in parts])
