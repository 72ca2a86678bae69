"""Estimates how far two groups' means differ at equal covariates, by weighted least squares.

That is the coefficient of the group, found by partialling out the covariates (Frisch-Waugh-Lovell).
Its influence function gives a cluster-robust sandwich.

It assumes independent clusters, and that the outcome is linear in the covariates with the same
slopes in both groups. Covariates have one row per term and one column per observation.
"""

from __future__ import annotations

import numpy as np

from judgebias.stats.clustered import Array
from judgebias.stats.linearised import Linearised

_RIDGE = 1e-11  # Only so that terms which copy each other have a solution.


def adjusted_gap(
    values: Array, first: Array, covariates: Array, weights: Array, clusters: Array, size: int
) -> Linearised:
    """The mean of the rows that are `first` less that of the others. Codes are below `size`."""
    shares = weights / weights.sum()
    terms = covariates - (covariates @ shares)[:, None]
    weighted = terms * shares
    slopes = np.linalg.pinv(weighted @ terms.T, hermitian=True, rcond=_RIDGE)
    group, outcome = (
        one - shares @ one - slopes @ (weighted @ one) @ terms for one in (first * 1.0, values)
    )
    return Linearised.ratio(shares * group * outcome, shares * group**2, clusters, size)


def distance(first: Array, covariates: Array, weights: Array) -> float:
    """Mahalanobis's, from 0 to the mean difference between a row of each group."""
    means, covariance = [], _RIDGE * np.eye(len(covariates))
    for rows in (first, ~first):
        means.append(np.average(covariates[:, rows], axis=1, weights=weights[rows]))
        covariance += np.cov(covariates[:, rows], aweights=weights[rows], ddof=0)
    gap = means[0] - means[1]
    return float(np.sqrt(abs(gap @ np.linalg.solve(covariance, gap))))
