"""Walks over expressions that may be very deep and may share nodes. None is changed in place."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.scoring.constants import constant_of

Result = TypeVar("Result")

_PART_OF_PARENT = (exp.DataType, exp.Var, exp.Identifier, exp.Interval)


def children(node: ex.Expr) -> list[ex.Expr]:
    """The values that a node is made of. A constant has none, however it is built."""
    if constant_of(node):
        return []
    return [child for child in node.iter_expressions() if not isinstance(child, _PART_OF_PARENT)]


def bottom_up(root: ex.Expr) -> Iterator[tuple[ex.Expr, list[ex.Expr]]]:
    """Each node once, with its children and after them."""
    seen = set()
    waiting: list[tuple[ex.Expr, list[ex.Expr] | None]] = [(root, None)]
    while waiting:
        node, below = waiting.pop()
        if below is not None:
            yield node, below
        elif id(node) not in seen:
            seen.add(id(node))
            below = children(node)
            waiting.append((node, below))
            waiting.extend((child, None) for child in reversed(below))


def fold(root: ex.Expr, combine: Callable[[ex.Expr, list[Result]], Result]) -> dict[int, Result]:
    """For each node's id(), what `combine` makes of it and its children's results."""
    results: dict[int, Result] = {}
    for node, below in bottom_up(root):
        results[id(node)] = combine(node, [results[id(child)] for child in below])
    return results


def with_children(node: ex.Expr, replacements: Sequence[ex.Expr]) -> ex.Expr:
    """A node like this one, with other children in the order of `children`."""
    if not replacements:
        return node
    remaining = iter(replacements)

    def swapped(value: Any) -> Any:
        if isinstance(value, list):
            return [swapped(item) for item in value]
        is_child = isinstance(value, exp.Expr) and not isinstance(value, _PART_OF_PARENT)
        return next(remaining) if is_child else value

    alike = type(node)(**{key: swapped(value) for key, value in node.args.items()})
    alike.meta.update(node.meta)
    return alike


def rewritten(root: ex.Expr, rewrite: Callable[[ex.Expr], ex.Expr]) -> ex.Expr:
    """A copy in which each node, from the bottom up, has gone through `rewrite`."""
    results: dict[int, ex.Expr] = fold(root, lambda node, new: rewrite(with_children(node, new)))
    return results[id(root)]


def written_size(root: ex.Expr) -> int:
    """The number of nodes, with a shared one counted wherever it stands."""
    sizes: dict[int, int] = fold(root, lambda _, below: 1 + sum(below))
    return sizes[id(root)]


def is_searched_case(node: ex.Expr) -> bool:
    return isinstance(node, exp.Case) and node.this is None


def branches_of(case: ex.Expr) -> list[tuple[ex.Expr, ex.Expr]]:
    return [(branch.this, branch.args["true"]) for branch in case.args["ifs"]]


def default_of(case: ex.Expr) -> ex.Expr:
    return case.args.get("default") or exp.Null()
