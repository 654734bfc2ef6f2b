"""A WHERE condition for the rows that end in some of a tree's leaves."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Protocol, cast

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.errors import SqlclassError, listing
from sqlclass.export.negation import untrue
from sqlclass.export.regions import Axis, Path, Regions, places_in
from sqlclass.scoring.constants import constant_of
from sqlclass.scoring.inputs import Input, Inputs
from sqlclass.scoring.scorer import Scorer
from sqlclass.scoring.walk import branches_of, default_of, is_searched_case
from sqlclass.settings import check_share, check_whole

if TYPE_CHECKING:
    import pandas as pd

_MOST_RULES = 40
"""More would repeat the tests near the root too often, so they are written as a CASE."""
_IN, _OUT = ex.number(1), ex.number(0)


class Tree(Protocol):
    """What it takes to rank a model's leaves."""

    @property
    def target(self) -> Feature: ...
    @property
    def nodes(self) -> Sequence[Any]: ...
    @property
    def outcome(self) -> Any: ...
    def rules(self) -> pd.DataFrame: ...


def best_leaves(scorer: Scorer, best: int | None, top: float | None, positive: object) -> list[int]:
    """The `best` leaves, or the fewest best ones that hold a share `top` of the training weight."""
    if positive is None:
        positive = getattr(scorer, "own_positive", None)
    scorer = scorer.innermost  # Neither preparation nor a cut-off changes a leaf's merit.
    if not all(hasattr(scorer, name) for name in ("nodes", "outcome", "rules")):
        raise SqlclassError("Only a tree can rank its leaves. Name them with leaves.")
    model = cast(Tree, scorer)
    rules, target = model.rules(), model.target
    if not target.is_category:
        merits = list(rules.prediction)
    elif positive is None:
        raise SqlclassError(
            "Say with positive which class makes a leaf good: "
            f"{listing(map(target.type.show, target.values))}."
        )
    else:
        place = target.required_place("class", positive)
        merits = [model.outcome.probabilities(model.nodes[at].sums)[place] for at in rules.leaf]
    ranked = rules.assign(merit=merits).sort_values(
        ["merit", "support", "leaf"], ascending=[False, False, True]
    )
    if top is None:
        check_whole("best", best, 1)
    else:
        check_share("top", top)
        best = 1 + sum(share < top - 1e-12 for share in accumulate(ranked.support))
    return [int(leaf) for leaf in ranked.leaf[:best]]


def leaf_condition(leaf_id: ex.Expr, inputs: Inputs, chosen: Collection[int]) -> ex.Expr:
    """True for exactly the rows for which `leaf_id` is one of `chosen`."""
    by_column = {one.value.name: name for name, one in inputs.items()}

    def feature_of(operand: ex.Expr) -> str | None:
        return by_column.get(operand.name) if isinstance(operand, exp.Column) else None

    marked = _marked(leaf_id, chosen)
    regions = Regions((one.feature for one in inputs.values()), [marked], feature_of)
    paths = [path for result, path in regions.results(marked) if result is _IN]
    if len(paths) > _MOST_RULES or any(len(path.others) > _MOST_RULES for path in paths):
        return ex.binary(exp.EQ, marked, _IN)
    rules = [_rule(path, regions, inputs) for path in paths]
    condition = ex.any_of(rules) if rules else ex.binary(exp.EQ, _IN, _OUT)
    # It must stay whole when the user adds AND and a condition of their own.
    return exp.Paren(this=condition) if isinstance(condition, exp.Or) else condition


def _marked(leaf_id: ex.Expr, chosen: Collection[int]) -> ex.Expr:
    """The tree with 1 for a chosen leaf and 0 for another, less the tests that no longer matter."""
    nodes = [leaf_id]
    for node in nodes:
        if is_searched_case(node):
            nodes += [result for _, result in branches_of(node)] + [node.args["default"]]
    marks: dict[int, ex.Expr] = {}
    leaves = set()
    for node in reversed(nodes):
        if is_searched_case(node):
            branches = [(test, marks[id(result)]) for test, result in branches_of(node)]
            default = marks[id(default_of(node))]
            while branches and branches[-1][1] is default:
                branches.pop()
            marks[id(node)] = ex.case(branches, default)
        else:
            leaf = constant_of(node)
            assert leaf is not None
            leaves.add(leaf.plain)
            marks[id(node)] = _IN if leaf.plain in chosen else _OUT
    if unknown := [leaf for leaf in chosen if leaf not in leaves]:
        raise SqlclassError(
            f"The tree has no leaf {listing(unknown)}. Its leaves are {listing(sorted(leaves))}."
        )
    return marks[id(leaf_id)]


def _rule(path: Path, regions: Regions, inputs: Inputs) -> ex.Expr:
    tests = [
        _within(regions.axes[name], cells, inputs[name])
        for name, cells in path.cells.items()
        if cells != regions.axes[name].everything
    ]
    tests += [test if is_true else untrue(test) for test, is_true in path.others]
    return ex.all_of(tests) if tests else ex.binary(exp.EQ, _IN, _IN)


def _within(axis: Axis, cells: int, column: Input) -> ex.Expr:
    takes_missing = cells & axis.missing
    if axis.feature.is_category:
        named = axis.known & ~cells if takes_missing else cells
        test = column.among([axis.points[place] for place in places_in(named)])
        return untrue(test) if takes_missing else test
    ends: list[Any] = [None, *axis.points, None]
    tests = [
        column.within(ends[first], ends[last + 1], is_known=False)
        for first, last in _runs(cells & axis.known)
    ]
    return ex.any_of([*tests, untrue(column.is_known())] if takes_missing else tests)


def _runs(cells: int) -> Iterable[tuple[int, int]]:
    """The first and last of each run of neighbouring cells."""
    return zip(places_in(cells & ~(cells << 1)), places_in(cells & ~(cells >> 1)), strict=True)
