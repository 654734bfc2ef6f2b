"""The small linear algebra on cross-products."""

import numpy as np

from sqlclass.linear.design import Array

_COLLINEAR = 1e-10
"""A term is left out if earlier ones explain all but this share of its sum of squares."""


def independent(gram: Array) -> list[int]:
    """The terms that are no combination of earlier ones, by a Cholesky factoring that skips."""
    factor = np.zeros_like(gram)
    kept: list[int] = []
    for term in range(len(gram)):
        earlier = factor[: len(kept)]
        left = gram[term, term:] - earlier[:, term] @ earlier[:, term:]
        if left[0] > _COLLINEAR * gram[term, term]:
            factor[len(kept), term:] = left / np.sqrt(left[0])
            kept.append(term)
    return kept


def solved(matrix: Array, right: Array) -> Array:
    """Of a positive definite matrix. Scaling it first keeps the digits of the rare levels."""
    roots = np.sqrt(np.maximum(np.diag(matrix), 1e-150))[:, None]
    # The last digit added to the diagonal keeps a matrix that rounding made singular solvable.
    scaled = matrix / (roots * roots.T) + 1e-15 * np.eye(len(matrix))
    return np.asarray(np.linalg.solve(scaled, right / roots) / roots)


def inverse(matrix: Array) -> Array:
    return solved(matrix, np.eye(len(matrix)))
