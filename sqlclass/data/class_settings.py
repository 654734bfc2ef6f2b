"""Settings that give a number for each class: priors, costs and profits."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from sqlclass.data.features import Feature
from sqlclass.errors import SqlclassError, listing
from sqlclass.settings import as_builtin, check_number

PerClass = Mapping[Any, float] | Sequence[float]
"""By label, or one for each class in sort order."""

Priors = PerClass | str
"""Also "equal". They are scaled to add up to 1."""

Costs = Mapping[Any, Any] | Sequence[Sequence[float]]
"""{(actual, predicted): cost}, {actual: {predicted: cost}}, {actual: cost of any error}, or a
matrix with a row for each actual class. What is not given is 1 for an error and otherwise 0."""


def read_priors(target: Feature, priors: Priors) -> tuple[float, ...]:
    if isinstance(priors, str):
        if priors != "equal":
            raise SqlclassError(f'priors must be "equal" or give each class one, not {priors!r}.')
        priors = [1.0] * len(target.values)
    given = read_per_class(target, "priors", priors)
    if min(given) <= 0:
        raise SqlclassError(f"priors must all be above 0, not {priors!r}.")
    return tuple(prior / sum(given) for prior in given)


def read_per_class(
    target: Feature, setting: str, given: PerClass, default: float | None = None
) -> tuple[float, ...]:
    values = _by_place(target, setting, given)
    absent = [label for place, label in enumerate(target.values) if place not in values]
    if absent and default is None:
        raise SqlclassError(
            f"{setting} gives nothing for {listing(map(target.type.python, absent))}."
        )
    numbers: list[Any] = [values.get(place, default) for place in range(len(target.values))]
    for number in numbers:
        check_number(f"Each of {setting}", number, -math.inf)
    return tuple(map(float, numbers))


def read_costs(target: Feature, costs: Costs) -> tuple[tuple[float, ...], ...]:
    """The matrix, as [actual][predicted]."""
    classes = range(len(target.values))
    if isinstance(costs, Mapping) and costs and all(_is_pair(key) for key in costs):
        rows: dict[Any, dict[Any, float]] = {}
        for (actual, predicted), cost in costs.items():
            rows.setdefault(actual, {})[predicted] = cost
        costs = rows
    matrix = [[float(actual != predicted) for predicted in classes] for actual in classes]
    for actual, row in _by_place(target, "costs", costs).items():
        if not hasattr(row, "__len__"):
            row = [0 if predicted == actual else row for predicted in classes]
        for predicted, cost in _by_place(target, "A row of costs", row).items():
            check_number("Each of costs", cost, -math.inf)
            matrix[actual][predicted] = float(cost)
        # Pruning weighs a risk as a share of the root's, which needs both to be at least 0.
        if (lowest := min(matrix[actual])) < 0:
            label = target.type.python(target.values[actual])
            raise SqlclassError(
                f"costs must be at least 0, not {lowest:g}. If that is a gain, add {-lowest:g} to "
                f"every cost where the actual class is {label!r} (an error that is not listed "
                "costs 1), which changes no decision. To choose a cut-off by profit, give revenue "
                "and contact_cost instead."
            )
    return tuple(map(tuple, matrix))


def _is_pair(key: object) -> bool:
    return isinstance(key, tuple) and len(key) == 2


def _by_place(target: Feature, setting: str, given: Any) -> dict[int, Any]:
    if not target.is_category:
        raise SqlclassError(f"{setting} applies to classes, not to regression.")
    given = as_builtin(given)
    if isinstance(given, Mapping):
        return {target.required_place("class", label): value for label, value in given.items()}
    if isinstance(given, str) or not hasattr(given, "__len__") or len(given) != len(target.values):
        classes = listing(map(target.type.python, target.values))
        raise SqlclassError(f"{setting} must give a value for each of {classes}, not {given!r}.")
    return dict(enumerate(given))
