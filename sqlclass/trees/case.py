"""A tree as one nested CASE expression."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.features import Feature
from sqlclass.export.dialects import dialect_named
from sqlclass.export.nesting import shallow
from sqlclass.scoring.inputs import Input, Inputs
from sqlclass.scoring.scorer import step
from sqlclass.scoring.shortcuts import Shortcuts
from sqlclass.trees.conditions import subject
from sqlclass.trees.linear_terms import weighted_sum
from sqlclass.trees.tree import Nodes, Split, depths
from sqlclass.types import DOUBLE

Value = TypeVar("Value", bound=Hashable)

_DEEPEST_AS_IT_STANDS = 150  # sqlglot writes a CASE by recursion, and Python's stack is short
_MANY_CATEGORIES = 100
_LONG_LIST = 5


@dataclass(frozen=True)
class _Constant(Generic[Value]):
    value: Value


class CaseWriter:
    """Missing values take the ELSE, and branches with one and the same value are merged."""

    def __init__(
        self,
        nodes: Nodes,
        features: Sequence[Feature],
        inputs: Inputs,
        shortcuts: Shortcuts | None = None,
    ) -> None:
        self.nodes = nodes
        self._features = features
        self._inputs = inputs
        self._shortcuts = shortcuts
        self.places: dict[str, ex.Expr] = {}
        """With shortcuts: the step values that the tests written so far read."""

    def write(
        self,
        value_at: Callable[[int], Value],
        literal: Callable[[Value], ex.Expr],
        *,
        defers: bool = False,
    ) -> ex.Expr:
        """With `defers`, a row that needs a blend of branches gets NULL, not its likeliest leaf."""
        constants = self._constants(value_at, defers)
        plans = self._plans(constants, defers)
        results: dict[int, ex.Expr] = {}

        def result(node_id: int) -> ex.Expr:
            return literal(constants[node_id].value) if node_id in constants else results[node_id]

        for node_id in reversed(plans):
            node, (tests, is_known) = self.nodes[node_id], plans[node_id]
            split = node.split
            assert split is not None
            whens = [exp.If(this=test, true=result(child)) for test, child in tests]
            default: ex.Expr | None = None
            if defers and split.shares and split.groups:
                whens.append(
                    exp.If(this=self.column(split).is_known(), true=literal(value_at(node_id)))
                )
            elif not (defers and split.shares) or is_known:
                default = result(node.children[split.missing])
            if isinstance(default, exp.Case):
                # ELSE CASE WHEN ... is the same as more WHENs, and nests less deeply.
                whens, default = whens + default.args["ifs"], default.args.get("default")
            results[node_id] = exp.Case(ifs=whens, default=default)
        is_deep = max(depths(self.nodes)) > _DEEPEST_AS_IT_STANDS
        return shallow(result(0), dialect_named("duckdb")) if is_deep else result(0)

    def column(self, split: Split) -> Input:
        """What the split tests."""
        if not split.terms:
            return self._inputs[self._features[split.feature].name]

        def number(feature: int) -> ex.Expr:
            column = self._inputs[self._features[feature].name]
            value = ex.double(column.value)
            return ex.case([(column.is_known(), value)]) if column.type.known_range else value

        return Input(subject(split, self._features), weighted_sum(split.terms, number), DOUBLE)

    def test(self, split: Split, branches: Sequence[int], *, is_known: bool = False) -> ex.Expr:
        """True for the known values that take one of these branches, given in rising order."""
        column = self.column(split)
        if split.groups:
            codes = sorted(code for branch in branches for code in split.groups[branch])
            return self._is_among(split.feature, column, codes)
        firsts = [branch for branch in branches if branch - 1 not in branches]
        lasts = [branch for branch in branches if branch + 1 not in branches]
        return ex.any_of(
            [
                column.within(split.interval(first)[0], split.interval(last)[1], is_known=is_known)
                for first, last in zip(firsts, lasts, strict=True)
            ]
        )

    def _is_among(self, feature: int, column: Input, codes: Sequence[int]) -> ex.Expr:
        values, name = column.feature.values, f"tree_place_{feature}"
        if self._shortcuts and len(values) >= _MANY_CATEGORIES and len(codes) >= _LONG_LIST:
            place = self.places.get(name) or self._shortcuts.place(column)
            if place is not None:
                self.places[name] = place
                return self._shortcuts.is_among(step(name), codes, len(values))
        return column.among([values[code] for code in codes])

    def _test_with_surrogates(self, split: Split, branch: int) -> ex.Expr:
        """One test, so that each child is written only once."""
        askers = [(split, False), *((one.split, one.is_reversed) for one in split.surrogates)]
        answers = [
            (self.test(asker, [side]), ex.number(side ^ is_reversed))
            for asker, is_reversed in askers
            for side in (0, 1)
        ]
        return ex.binary(exp.EQ, ex.case(answers, ex.number(split.missing)), ex.number(branch))

    def _constants(
        self, value_at: Callable[[int], Value], defers: bool
    ) -> dict[int, _Constant[Value]]:
        """The nodes under which every row gets the same value."""
        constants: dict[int, _Constant[Value]] = {}
        for node_id in reversed(range(len(self.nodes))):
            node = self.nodes[node_id]
            below = {constants.get(child) for child in node.children}
            if not node.split or (defers and node.split.shares and node.split.groups):
                below.add(_Constant(value_at(node_id)))
            if len(below) == 1 and (only := below.pop()) is not None:
                constants[node_id] = only
        return constants

    def _plans(
        self, constants: dict[int, _Constant[Value]], defers: bool
    ) -> dict[int, tuple[list[tuple[ex.Expr, int]], bool]]:
        """For each node that needs a CASE: its tests, each with the child that it leads to, and
        whether an earlier test has ruled out a missing value."""
        known: dict[int, frozenset[int]] = {0: frozenset()}
        plans = {}
        for node_id, node in enumerate(self.nodes):
            if node_id in constants or node_id not in known or node.split is None:
                continue
            split, children = node.split, node.children
            is_known = split.feature in known[node_id] and not split.terms
            has_else = not (defers and split.shares) or (is_known and not split.groups)
            asks_others = bool(split.surrogates) and not (is_known and not split.groups)
            keys = [constants.get(child, child) for child in children]
            alike: dict[object, list[int]] = {}
            for branch, key in enumerate(keys):
                if not has_else or key != keys[split.missing]:
                    alike.setdefault(key, []).append(branch)
            tests = [
                self._test_with_surrogates(split, branches[0])
                if asks_others
                else self.test(split, branches, is_known=is_known)
                for branches in alike.values()
            ]
            targets = [children[branches[0]] for branches in alike.values()]
            plans[node_id] = list(zip(tests, targets, strict=True)), is_known
            for branch, child in enumerate(children):
                is_tested = (
                    not asks_others
                    and not split.terms
                    and (branch != split.missing or not has_else)
                )
                known[child] = known[node_id].union([split.feature] * is_tested)
        return plans
