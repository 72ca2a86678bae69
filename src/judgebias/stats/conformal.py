"""Split conformal prediction: how large an error a new row can be expected to stay within."""

from __future__ import annotations

import numpy as np

from judgebias.stats.clustered import Array


def radius(errors: Array, level: float, weights: Array, new_weights: Array) -> Array:
    """For each new row, the size that its error stays within with a chance of at least `level`.

    `errors` are those of rows that are exchangeable with the new ones, once each is weighted by
    how many it stands for (Tibshirani et al., arXiv 1904.06019). With too few, it is infinite.
    """
    order = np.argsort(errors)
    reached = np.cumsum(weights[order])
    needed = level * (weights.sum() + new_weights) * (1 - 1e-12)
    return np.asarray(np.append(errors[order], np.inf)[np.searchsorted(reached, needed)])
