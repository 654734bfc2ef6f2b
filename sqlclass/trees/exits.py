"""The expression that tells which way each working row leaves its node.

The splits travel as data, so the SQL does not grow with the number of nodes. Each node has a run
of exits in one list: the first for missing values, then one for each side of its cut, or one for
each code. Runs of one length, by code, spare each row the lookup of its cut and its run's start.
An exit can hold any number, such as a child's id or a branch's.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.data.coding import code_name
from sqlclass.engines.base import Numbers
from sqlclass.trees.decisions import Decision
from sqlclass.trees.linear_terms import weighted_sum
from sqlclass.trees.rows import TrainingRows, raw_name
from sqlclass.trees.tree import Split

UNDECIDED = -1

_NO_FEATURE = -1
_ABOVE_ALL_CODES = 1e300
# Sending an exit costs about as much as this many rows save by needing fewer lookups.
_ROWS_FOR_AN_EXIT = 100
_MOST_EXITS_IN_EVEN_RUNS = 100_000


class _Question(NamedTuple):
    split: Split
    code_cuts: tuple[float, ...]
    is_reversed: bool = False


class Exits:
    def __init__(
        self,
        rows: TrainingRows,
        decisions: Mapping[int, Decision],
        *,
        of_branch: Callable[[int, int], int],
        of_missing: Callable[[int], int],
        of_unlisted: Callable[[int, int], int | None] = lambda node_id, code: None,
        already_routed: Collection[int] = (),
    ) -> None:
        """The callables give the exits of a node: for a branch, for rows that no test places
        (nodes without a decision included), and for a category in no group if that is not the
        same. The primary splits on the features `already_routed` are skipped."""
        self._rows = rows
        self._of_branch, self._of_unlisted = of_branch, of_unlisted
        self.nodes = range(min(decisions), max(decisions) + 1)
        self._slot = rows.engine.fill("trees/slot", first=self.nodes.start)
        self._lists: dict[str, Numbers] = {}
        primaries = {
            node_id: _Question(one.split, one.code_cuts)
            for node_id, one in decisions.items()
            if not one.split.terms and one.split.feature not in already_routed
        }
        rounds = [primaries, *_surrogate_rounds(decisions)]
        slanted = {node_id: one.split for node_id, one in decisions.items() if one.split.terms}
        if len(rounds) == 1 and not slanted:
            self.value = self._ask("0", primaries, of_missing)
            return
        answers = [self._slanted(slanted)] if slanted else []
        for rank, questions in enumerate(rounds):
            answer = self._ask(str(rank), questions, lambda _: UNDECIDED)
            answers.append(exp.Nullif(this=answer, expression=ex.number(UNDECIDED)))
        self._lists["defaults"] = [of_missing(node_id) for node_id in self.nodes]
        self.value = ex.coalesce([*answers, rows.engine.element("defaults", self._slot)])

    def lookup(self) -> ex.Expr:
        """The one row of lists that `value` reads."""
        return self._rows.engine.lookup_lists(self._lists)

    def applies(self) -> ex.Expr:
        return ex.between(ex.column("node"), *map(ex.number, (self.nodes[0], self.nodes[-1])))

    def _ask(
        self, rank: str, questions: Mapping[int, _Question], of_missing: Callable[[int], int]
    ) -> ex.Expr:
        engine = self._rows.engine
        splits = [question.split for question in questions.values()]
        asked = sorted({split.feature for split in splits})
        run = self._even_run(asked)
        by_code = {split.feature for split in splits if run or split.groups or len(split.cuts) > 1}
        features, cuts, starts = [], [], []
        exits: list[int] = []
        for node_id in self.nodes:
            question = questions.get(node_id)
            starts.append(len(exits))
            features.append(question.split.feature if question else _NO_FEATURE)
            cuts.append(
                question.code_cuts[0] if question and question.code_cuts else _ABOVE_ALL_CODES
            )
            exits.append(of_missing(node_id))
            if question:
                exits += self._known_exits(node_id, question, features[-1] in by_code, exits[-1])
            if run:  # The rest of the run repeats the exit for missing values.
                exits += [exits[starts[-1]]] * (starts[-1] + run - len(exits))

        def listed(name: str, values: Numbers, index: ex.Expr = self._slot) -> ex.Expr:
            self._lists[name + rank] = values
            return engine.element(name + rank, index)

        steps = {at: ex.column(code_name(at)) for at in asked}
        for at in set(asked) - by_code:
            steps[at] = engine.fill("trees/side_of_cut", code=steps[at], cut=listed("cuts", cuts))
        if run and len(asked) == 1:
            step = steps[asked[0]]
        else:
            choices = zip(map(ex.number, asked), steps.values(), strict=True)
            step = ex.case(choices, of=listed("features", features))
        start = ex.product([self._slot, ex.number(run)]) if run else listed("starts", starts)
        return listed("exits", exits, engine.fill("trees/exit", start=start, step=step))

    def _even_run(self, features: Collection[int]) -> int:
        """How many exits to give every node, so that any code has its own; 0 if too many."""
        sizes = [self._rows.codings[at].size or math.inf for at in features]
        run = 1 + max(sizes, default=math.inf)
        most = min(self._rows.survey.usable.rows / _ROWS_FOR_AN_EXIT, _MOST_EXITS_IN_EVEN_RUNS)
        return int(run) if run * len(self.nodes) <= most else 0

    def _known_exits(
        self, node_id: int, question: _Question, by_code: bool, missing: int
    ) -> list[int]:
        split = question.split
        branches = range(split.known_branches)[:: -1 if question.is_reversed else 1]
        of_branch = [self._of_branch(node_id, branch) for branch in branches]
        codes = range(self._rows.codings[split.feature].size or 0)
        if not by_code:
            return of_branch
        if not split.groups:
            return [of_branch[bisect_left(question.code_cuts, code)] for code in codes]
        own_exits = self._of_unlisted(node_id, 0) is not None
        exits = (
            [self._of_unlisted(node_id, c) or 0 for c in codes]
            if own_exits
            else [missing] * len(codes)
        )
        for destination, group in zip(of_branch, split.groups, strict=True):
            for code in group:
                exits[code] = destination
        return exits

    def _slanted(self, splits: Mapping[int, Split]) -> ex.Expr:
        """Cuts of sums are written out, so that they round exactly as in the model's SQL."""
        branches = []
        for node_id, split in splits.items():
            value = weighted_sum(split.terms, lambda feature: ex.column(raw_name(feature)))
            side = self._rows.engine.fill("trees/side_of_cut", code=value, cut=split.cuts[0])
            exits = [(ex.number(at), ex.number(self._of_branch(node_id, at))) for at in (0, 1)]
            branches.append((ex.number(node_id), ex.case(exits, of=side)))
        return ex.case(branches, of=ex.column("node"))


def _surrogate_rounds(decisions: Mapping[int, Decision]) -> list[dict[int, _Question]]:
    """The surrogates by rank, for nodes that have rows in need of them."""
    rounds: list[dict[int, _Question]] = []
    for node_id, decision in decisions.items():
        pairs = zip(decision.split.surrogates, decision.surrogate_cuts, strict=False)
        for rank, (surrogate, code_cuts) in enumerate(pairs):
            rounds += [{}] * (rank == len(rounds))
            rounds[rank][node_id] = _Question(surrogate.split, code_cuts, surrogate.is_reversed)
    return rounds
