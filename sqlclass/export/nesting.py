"""Makes CASE expressions nest less deeply, with the same result for every row.

Where a branch is too deep and holds most of the tree, its test is turned round, so that it becomes
the ELSE and its WHENs join those above it. That bounds the depth by log2(leaves). Where this is
not enough, a branch's test is repeated in front of each WHEN inside it.
"""

from collections import deque
from typing import NamedTuple

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.export.dialects import Dialect
from sqlclass.export.negation import untrue
from sqlclass.scoring.walk import (
    branches_of,
    children,
    default_of,
    fold,
    is_searched_case,
    with_children,
)

_COMFORTABLE_DEPTH = 32
"""Tools that parse SQL give up long before most databases do."""


class _Shape(NamedTuple):
    depth: int
    least_depth: int
    """What is left once every CASE that is the whole result of another has been merged into it."""
    size: int


def shallow(root: ex.Expr, dialect: Dialect) -> ex.Expr:
    flattener = _Flattener()
    least = flattener.shape(root).least_depth
    if least > dialect.case_depth:
        raise dialect.limit(
            f"is limited to {dialect.case_depth} levels of CASE, and this model needs {least}",
            "Fit a shallower model.",
        )
    return flattener.fitted(root, max(least, min(dialect.case_depth, _COMFORTABLE_DEPTH)))


class _Flattener:
    def __init__(self) -> None:
        self._shapes: dict[int, _Shape] = {}
        self._measured: list[ex.Expr] = []  # Kept alive, as the shapes go by id().

    def shape(self, node: ex.Expr) -> _Shape:
        if id(node) not in self._shapes:
            self._measured.append(node)
            fold(node, self._measure)
        return self._shapes[id(node)]

    def _measure(self, node: ex.Expr, below: list[_Shape]) -> _Shape:
        level = isinstance(node, exp.Case)
        least = level + max((shape.least_depth for shape in below), default=0)
        if is_searched_case(node):
            branches = branches_of(node)
            results = [default_of(node), *(result for _, result in branches)]
            least = max(
                *(self.shape(test).least_depth + 1 for test, _ in branches),
                *(self.shape(one).least_depth + (not is_searched_case(one)) for one in results),
            )
        depth = level + max((shape.depth for shape in below), default=0)
        shape = self._shapes[id(node)] = _Shape(depth, least, 1 + sum(one.size for one in below))
        return shape

    def fitted(self, node: ex.Expr, depth: int) -> ex.Expr:
        if self.shape(node).depth <= depth:
            return node
        if is_searched_case(node):
            return self._fitted_case(node, depth)
        inside = depth - isinstance(node, exp.Case)
        return with_children(node, [self.fitted(child, inside) for child in children(node)])

    def _fitted_case(self, case: ex.Expr, depth: int) -> ex.Expr:
        can_nest = self.shape(case).least_depth < depth
        waiting, default = deque(branches_of(case)), default_of(case)
        done = []
        while waiting or is_searched_case(default):
            if not waiting:
                waiting, default = deque(branches_of(default)), default_of(default)
            test, result = waiting.popleft()
            if is_searched_case(result) and self.shape(result).depth >= depth:
                if not can_nest:
                    waiting.appendleft((test, default_of(result)))
                    for inner_test, inner_result in reversed(branches_of(result)):
                        waiting.appendleft((ex.all_of([test, inner_test]), inner_result))
                    continue
                rest_size = sum(self.shape(one).size for _, one in [*waiting, (test, default)])
                if self.shape(result).size > rest_size and self._fits(untrue(test), depth - 1):
                    test, result, default = untrue(test), ex.case(waiting, default), result
                    waiting = deque()
            done.append((self.fitted(test, depth - 1), self.fitted(result, depth - 1)))
        return ex.case(done, self.fitted(default, depth - 1))

    def _fits(self, node: ex.Expr, depth: int) -> bool:
        return self.shape(node).least_depth <= depth
