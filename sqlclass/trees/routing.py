"""Moves the working rows one level down, or counts which way they would go."""

from collections import defaultdict
from collections.abc import Container, Mapping

from sqlclass import expressions as ex
from sqlclass.data.coding import code_name
from sqlclass.data.source import select
from sqlclass.trees.decisions import Decision
from sqlclass.trees.exits import UNDECIDED, Exits
from sqlclass.trees.rows import TrainingRows, exact_unit
from sqlclass.trees.tree import Node, Nodes

_MOST_EXITS_OF_A_FEATURE = 200_000


def route(
    rows: TrainingRows,
    nodes: Nodes,
    decisions: Mapping[int, Decision],
    wanted: Container[int] | None = None,
) -> None:
    """`nodes` already has the decisions' children. If only some nodes' rows are `wanted` from here
    on, the others' may be lost."""
    shares = [
        (node_id, child, share)
        for node_id, decision in decisions.items()
        if decision.split.saw_missing
        for child, share in zip(nodes[node_id].children, decision.split.shares, strict=False)
        if wanted is None or child in wanted
    ]
    staying = {node_id for node_id, _, _ in shares}

    def of_missing(node_id: int) -> int:
        stays = node_id not in decisions or node_id in staying
        return node_id if stays else nodes[node_id].children[decisions[node_id].split.missing]

    exits = Exits(
        rows,
        decisions,
        of_branch=lambda node_id, branch: nodes[node_id].children[branch],
        of_missing=of_missing,
        already_routed=_route_many_categories(rows, nodes, decisions),
    )
    rows.engine.update(
        rows.table, "node", exits.value, lookup=exits.lookup(), where=exits.applies()
    )
    if shares:
        _spread(rows, shares, first_kept=0 if wanted is None else exits.nodes.start)


def _route_many_categories(
    rows: TrainingRows, nodes: Nodes, decisions: Mapping[int, Decision]
) -> list[int]:
    """Where an exit for every code would be too many, join to the listed categories instead."""
    nodes_of = defaultdict(list)
    for node_id, decision in decisions.items():
        if decision.split.groups:
            nodes_of[decision.split.feature].append(node_id)
    features = [
        feature
        for feature, node_ids in nodes_of.items()
        if len(rows.features[feature].values) * len(node_ids) > _MOST_EXITS_OF_A_FEATURE
    ]
    for feature in features:
        members = [
            (node_id, code, child)
            for node_id in nodes_of[feature]
            for child, group in zip(
                nodes[node_id].children, decisions[node_id].split.groups, strict=False
            )
            for code in group
        ]
        parents, codes, children = zip(*members, strict=True)
        rows.engine.update(
            rows.table,
            "node",
            ex.column("child"),
            lookup=rows.engine.lookup_rows({"parent": parents, "member": codes, "child": children}),
            where=rows.engine.fill("trees/is_member", code=ex.column(code_name(feature))),
        )
    return features


def _spread(rows: TrainingRows, shares: list[tuple[int, int, float]], first_kept: int) -> None:
    """Send the rows that are still at a parent down to its children, a share to each."""
    parents, children, parts = zip(*shares, strict=True)
    fraction = ex.product([ex.column("frequency"), ex.column("share")])
    unit = exact_unit(rows.survey.usable.rows)
    rows.rebuild(
        rows.engine.fill(
            "trees/fractions",
            first_kept=first_kept,
            rows=rows.table,
            kept=rows.columns_but("node", "frequency"),
            shares=rows.engine.lookup_rows({"parent": parents, "child": children, "share": parts}),
            fraction=rows.engine.fill("trees/in_some_units", value=fraction, unit=unit),
        )
    )


def with_branches(
    rows: TrainingRows, decisions: Mapping[int, Decision], *, unlisted_apart: bool = False
) -> ex.Expr:
    """The training rows of the decided nodes, each with the `branch` that a test gives it.

    That is UNDECIDED if no test does. With `unlisted_apart`, a category that is in no group of a
    split with shares gets the split's number of branches plus its code.
    """

    def of_unlisted(node_id: int, code: int) -> int | None:
        split = decisions[node_id].split
        return split.branches + code if unlisted_apart and split.shares else None

    exits = Exits(
        rows,
        decisions,
        of_branch=lambda node_id, branch: branch,
        of_missing=lambda node_id: UNDECIDED,
        of_unlisted=of_unlisted,
    )
    return rows.engine.select_with_lists(
        columns=[*rows.columns_but(), ex.alias(exits.value, "branch")],
        rows=select(rows.engine, rows.training(), rows.columns_but(), exits.applies()),
        lists=exits.lookup(),
    )


def count_branches(
    rows: TrainingRows, decisions: Mapping[int, Decision], *, unlisted_apart: bool = False
) -> dict[int, dict[int, Node]]:
    """The totals of `with_branches`, by node and branch."""
    branched = with_branches(rows, decisions, unlisted_apart=unlisted_apart)
    totals: dict[int, dict[int, Node]] = defaultdict(dict)
    for (node_id, branch), found in rows.tally.totals(branched, ["node", "branch"]):
        totals[node_id][branch] = found
    return totals
