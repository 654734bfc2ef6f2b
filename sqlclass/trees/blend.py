"""Scoring for trees that blend their branches on a missing value, as C4.5 does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqlclass import expressions as ex
from sqlclass.scoring.softmax import constant
from sqlclass.trees.case import CaseWriter

_LONGEST_NESTED = 12
_ONE = constant(1)


class _Link(NamedTuple):
    """A node on the longest path down from some node."""

    terms: list[ex.Expr]
    weight: ex.Expr
    """That of the next link."""


def blend(writer: CaseWriter, value_at: Callable[[int], float]) -> ex.Expr:
    """The blended value. Each child is written once, times a CASE for its weight, so the size is
    nearly linear in the tree's and no CASE holds another."""
    nodes = writer.nodes
    chains: dict[int, list[_Link]] = {}
    for node_id in reversed(range(len(nodes))):
        split, children = nodes[node_id].split, nodes[node_id].children
        if split is None:
            continue
        is_known = writer.column(split).is_known()
        shares = split.shares or [float(at == split.missing) for at in range(len(children))]
        tests = [writer.test(split, [at]) for at in range(split.known_branches)]
        weighed, direct, when_missing = [], [], 0.0
        for at, (child, share) in enumerate(zip(children, shares, strict=True)):
            value = 0.0 if nodes[child].split else value_at(child)
            when_missing += share * value
            direct += [(test, ex.number(value)) for test in tests[at : at + 1]]
            if child in chains:
                taken = [(test, ex.number(1.0)) for test in tests[at : at + 1]]
                weight = ex.case([*taken, (is_known, ex.number(0.0))], ex.number(share))
                weighed.append((ex.double(weight), chains.pop(child)))
        *others, (weight, below) = sorted(weighed, key=lambda one: len(one[1])) or [(_ONE, [])]
        terms = [ex.product([weight, _value(chain)]) for weight, chain in others]
        own = value_at(node_id) if split.groups else 0.0
        if when_missing or own:
            direct += [(is_known, ex.number(own))] * bool(split.groups)
            terms.append(ex.double(ex.case(direct, ex.number(when_missing))))
        if terms or below:
            chains[node_id] = [_Link(terms, weight), *below]
    return _value(chains[0]) if chains else constant(0 if nodes[0].split else value_at(0))


def _value(chain: Sequence[_Link]) -> ex.Expr:
    """Each link adds its terms to its weight times the rest. Nesting them all would be too deep."""
    if len(chain) == 1:
        return ex.add(chain[0].terms or [constant(0)])
    cut = 1 if len(chain) <= _LONGEST_NESTED else len(chain) // 2
    rest = ex.product([*(link.weight for link in chain[:cut]), _value(chain[cut:])])
    return ex.add([rest, *(chain[0].terms if cut == 1 else [_value(chain[:cut])])])
