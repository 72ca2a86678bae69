"""Estimates a bound on the error of a new row, by weighted split conformal prediction.

It assumes that the calibration rows and the new one are exchangeable once weighted, and that the
prediction was not fitted to the calibration rows. Rows count singly, not by cluster. Coverage is
marginal: it holds on average over rows and calibration sets, and not for each row.
"""

from __future__ import annotations

import numpy as np

from judgebias.stats.clustered import Array


def radius(errors: Array, level: float, weights: Array, new_weights: Array) -> Array:
    """For each new row, the size that its error stays within with a chance of at least `level`.

    `errors` are those of rows that are exchangeable with the new ones, once each is weighted by
    how many it stands for (Tibshirani et al., arXiv 1904.06019). With too few, it is infinite.
    """
    order = np.argsort(errors)
    cumulative = np.cumsum(weights[order])
    needed = level * (weights.sum() + new_weights) * (1 - 1e-12)
    return np.asarray(np.append(errors[order], np.inf)[np.searchsorted(cumulative, needed)])
