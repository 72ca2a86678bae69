"""Computes a maximum by Newton's method with step halving, and tells if a term is collinear.

It estimates nothing itself: the regressions share it. It takes for granted that the function is
smooth and concave, and raises NotConverged if it finds no maximum.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from judgebias.stats.clustered import Array

State = TypeVar("State")

_MOST_EVALUATIONS = 200
_LEAST_TRUST_RADIUS = 3.0
_LEAST_NEW = 0.01


class NotConverged(ArithmeticError):
    """Newton's method found no maximum, so there is no estimate to report."""


def maximise(
    evaluate: Callable[[Array], tuple[Array, Array, State]], start: Array, tolerance: float
) -> tuple[Array, State]:
    """The maximum of a concave function, and the state from the last point that was evaluated.

    `evaluate` gives the gradient at a point, Newton's step from it, and any state to keep, such
    as the information matrix. The step is the last once gradient x step is below `tolerance`.
    For a log-likelihood, that product is the step's squared length in standard errors.
    """
    point, move = start, np.zeros(len(start))
    first_slope = 0.0  # The slope along the move, where it starts.
    for _ in range(_MOST_EVALUATIONS):
        try:
            gradient, step, state = evaluate(point + move)
        except np.linalg.LinAlgError as error:
            raise NotConverged from error
        if gradient @ move < -first_slope / 2:  # The move landed far beyond the top.
            move, first_slope = move / 2, first_slope / 2
            continue
        point = point + move
        if 0 <= gradient @ step < tolerance:
            return point + step, state
        trust_radius = max(_LEAST_TRUST_RADIUS, np.abs(point).max())
        move = step / max(np.abs(step).max() / trust_radius, 1)
        first_slope = float(gradient @ move)
    raise NotConverged


def is_collinear(products: Array, term: int, others: Sequence[int]) -> bool:
    """Whether the others explain 99% of the term's sum of squares, from the terms' products."""
    kept = list(others)
    shared = products[kept, term]
    explained = shared @ np.linalg.lstsq(products[np.ix_(kept, kept)], shared, rcond=1e-6)[0]
    return bool(explained >= (1 - _LEAST_NEW) * products[term, term])
