"""Surrogate splits, as rpart finds them: those that best mimic the chosen split."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from sqlclass import expressions as ex
from sqlclass.data.coding import code_name
from sqlclass.data.source import select
from sqlclass.engines.base import Workspace
from sqlclass.trees.cell_format import CellFormat
from sqlclass.trees.counting import crosstabs
from sqlclass.trees.decisions import Decision, Decisions, between, cuts_between, level_runs
from sqlclass.trees.exits import UNDECIDED
from sqlclass.trees.level import Level
from sqlclass.trees.missing import join_default
from sqlclass.trees.outcome import Classes
from sqlclass.trees.packing import Packing
from sqlclass.trees.routing import count_branches, with_branches
from sqlclass.trees.search import running_sums
from sqlclass.trees.tree import Split, Surrogate


class _Mimic(NamedTuple):
    node: int
    feature: int
    agreeing: float
    is_reversed: bool = False
    gap: tuple[float, float] | None = None
    groups: tuple[tuple[int, ...], ...] = ()


def add_surrogates(
    level: Level, decisions: Decisions, most: int, barred: Collection[int]
) -> Decisions:
    """The decisions with their surrogates, and with the rows set aside sent where these say."""
    features = [at for at in range(len(level.rows.features)) if at not in barred]
    if decisions and most and features:
        mimics = _best_mimics(level, decisions, features, most)
        decisions = _attach(level, decisions, mimics)
    waiting = {at: one for at, one in decisions.items() if one.aside and one.split.surrogates}
    totals = count_branches(level.rows, waiting) if waiting else {}
    placed = {
        at: replace(one, children=(totals[at][0], totals[at][1]), aside=totals[at].get(UNDECIDED))
        for at, one in waiting.items()
    }
    return {at: join_default(one, level.outcome) for at, one in (decisions | placed).items()}


def _best_mimics(
    level: Level, decisions: Decisions, features: list[int], most: int
) -> list[_Mimic]:
    rows, engine = level.rows, level.engine
    # The side that the chosen split gives a row takes the place of its class.
    columns = [*rows.columns_but("label"), ex.alias(ex.column("branch"), "label")]
    by_side = select(engine, with_branches(rows, decisions), columns)
    nodes, tally = range(min(decisions), max(decisions) + 1), replace(rows.tally, classes=2)
    columns_of = {at: code_name(at) for at in features}
    cases = sum(level.nodes[at].rows for at in decisions)
    # Not packed: a row that the split leaves undecided has neither side, but still has a cell.
    cells = CellFormat(tally, Packing(engine, tally.classes))
    with Workspace(engine) as passes:
        counted = crosstabs(passes, cells, by_side, nodes, columns_of, cases)
        sides = rows.workspace.materialize(counted)
    two_sided = Level(
        replace(rows, tally=tally), Classes(()), cells.read(sides), level.nodes, features
    )
    known = two_sided.where(ex.negated(ex.is_null(ex.column("code"))))
    nominal = [at for at in features if rows.features[at].is_nominal]
    smallest = 2 * rows.survey.usable.total_weight / rows.survey.usable.rows * (1 - 1e-9)
    found = []
    if ordered := [at for at in features if at not in nominal]:
        running = engine.read_often(running_sums(known.only(ordered), apart=ordered))
        query = engine.fill("trees/surrogate_cuts", running=running, smallest=smallest)
        found += [
            _Mimic(node, feature, agreeing, is_reversed, (low, high))
            for node, feature, agreeing, is_reversed, low, high in engine.rows(query)
        ]
    if nominal:
        query = engine.fill(
            "trees/surrogate_groups", cells=known.only(nominal).counts, smallest=smallest
        )
        found += [
            _Mimic(node, feature, agreeing, groups=(_codes(left), _codes(right)))
            for node, feature, agreeing, left, right in engine.rows(query)
        ]
    rows.workspace.drop(sides)
    by_node = defaultdict(list)
    for mimic in sorted(found, key=lambda mimic: (-mimic.agreeing, mimic.feature)):
        decision = decisions.get(mimic.node)
        is_other = decision and (decision.split.terms or mimic.feature != decision.split.feature)
        if decision and is_other and _agreement(level, decision, mimic)[1] > 1e-10:
            by_node[mimic.node].append(mimic)
    return [mimic for of_node in by_node.values() for mimic in of_node[:most]]


def _codes(codes: list[float]) -> tuple[int, ...]:
    return tuple(sorted(map(int, codes)))


def _agreement(level: Level, decision: Decision, mimic: _Mimic) -> tuple[float, float]:
    weights = [level.outcome.weight(child.sums) for child in decision.children]
    whole, larger = sum(weights), max(weights)
    return mimic.agreeing / whole, (mimic.agreeing - larger) / (whole - larger)


def _attach(level: Level, decisions: Decisions, mimics: list[_Mimic]) -> Decisions:
    features = level.rows.features
    gaps = [[] if features[one.feature].is_category or not one.gap else [one.gap] for one in mimics]
    cuts = cuts_between(level, [(one.feature, gap) for one, gap in zip(mimics, gaps, strict=True)])
    attached = dict(decisions)
    for mimic, gap, cut in zip(mimics, gaps, cuts, strict=True):
        groups = mimic.groups
        if mimic.gap and not gap:
            groups = level_runs(level.rows.codings[mimic.feature], [mimic.gap])
        decision = attached[mimic.node]
        surrogate = Surrogate(
            Split(mimic.feature, cut, groups),
            mimic.is_reversed,
            *_agreement(level, decision, mimic),
        )
        # Only rows that lack the chosen feature ever get to a surrogate.
        columns, split = level.rows.survey.columns, decision.split
        is_needed = split.terms or columns[split.feature].has_missing or level.rows.trees > 1
        attached[mimic.node] = replace(
            decision,
            split=replace(decision.split, surrogates=(*decision.split.surrogates, surrogate)),
            surrogate_cuts=(*decision.surrogate_cuts, tuple(map(between, gap)))
            if is_needed
            else (),
        )
    return attached
