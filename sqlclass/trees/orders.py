"""The fewest orders of some categories among whose cuts is every way to part them in two."""

from functools import cache


@cache
def covering_orders(categories: int) -> tuple[tuple[int, ...], ...]:
    """The last category stays last, and each subset of the others starts one of the orders.

    An order serves a whole chain of subsets, each with one member more than the one before. These
    are the symmetric chains of de Bruijn, Tengbergen and Kruyswijk: 126 for ten categories.
    """
    # A chain is its smallest subset, and the members that it then gains in turn.
    chains: list[tuple[tuple[int, ...], tuple[int, ...]]] = [((), ())]
    for new in range(categories - 1):
        longer = [(start, (*gains, new)) for start, gains in chains]
        shorter = [((*start, new), gains[:-1]) for start, gains in chains if gains]
        chains = longer + shorter
    return tuple(
        tuple(dict.fromkeys([*start, *gains, *range(categories)])) for start, gains in chains
    )
