"""Whether the pairs can show what happens between answers of equal length and formatting."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from judgebias.commands.compare.result import Extrapolation
from judgebias.evidence.rates import weighed
from judgebias.model.steps import StepName
from judgebias.model.vocabulary import FeatureName
from judgebias.table.columns import Bools, Floats

_LEAST_SHARE = 0.05  # With fewer comparable pairs, the model speaks and not the data.
_FEWEST_PAIRS = 2
# Standard deviations from the average pair to a pair of equals, over all features at once.
FARTHEST = 2.5
HOPELESS = 100.0
_LEAST_IN_COMMON = 0.075  # What two bell-shaped arms have in common at `FARTHEST`.
_BANDS = 20  # Of the contrast, on each side of 0. The first holds lengths within about 10%.
_WIDER_BANDS = (1, 3, 6, 10, 15)


def overlap(
    step: StepName,
    contrasts: Mapping[FeatureName, Floats],
    counts: Floats | None,
    systems: tuple[str, str],
) -> tuple[Extrapolation | None, bool]:
    """Why the step is an extrapolation, if it is one, and whether it can be estimated at all.

    It cannot where the difference in style never varies, and so is one with the system.
    `counts` are the pairs' weights, as numbers of pairs.
    """
    distance = _distance(list(contrasts.values()), counts)
    estimable = distance < HOPELESS
    for name, contrast in contrasts.items():
        size = len(contrast) if counts is None else counts.sum()
        if _comparable(contrast, counts) < max(_LEAST_SHARE * size, _FEWEST_PAIRS):
            more, fewer = int(np.count_nonzero(contrast > 0)), int(np.count_nonzero(contrast < 0))
            ahead = systems[1] if fewer > more else systems[0]
            return Extrapolation(step, (name,), ahead, max(more, fewer), len(contrast)), estimable
    differing = tuple(name for name, contrast in contrasts.items() if contrast.any())
    return (Extrapolation(step, differing) if distance > FARTHEST else None), estimable


def barely_meet(is_new: Bools, lengths: Floats, counts: Floats) -> bool:
    """Whether few answers of one arm are as long as some of the other's, however near the means."""
    band = np.searchsorted(np.quantile(lengths, np.arange(1, _BANDS) / _BANDS), lengths)
    arms = (np.bincount(band[rows], counts[rows], _BANDS) for rows in (is_new, ~is_new))
    return bool(np.minimum(*(arm / arm.sum() for arm in arms)).sum() < _LEAST_IN_COMMON)


def _comparable(contrast: Floats, weight: Floats | None) -> float:
    """Pairs that are about equal, or have a counterpart that differs as much the other way."""
    band = np.clip(contrast * _BANDS, 1 - _BANDS, _BANDS - 1).astype(np.int8) + np.int8(_BANDS)
    counts = np.bincount(band, weight, 2 * _BANDS)
    more = np.add.reduceat(counts[_BANDS:], _WIDER_BANDS)
    fewer = np.add.reduceat(counts[_BANDS:0:-1], _WIDER_BANDS)
    return float(counts[_BANDS] + 2 * np.minimum(more, fewer).sum())


def _distance(contrasts: list[Floats], weight: Floats | None) -> float:
    """Mahalanobis's, from the mean contrast to 0."""
    size, width = len(contrasts[0]), len(contrasts)
    total, products = np.zeros(width), np.zeros((width, width))
    for start in range(0, size, 1 << 14):
        rows = slice(start, start + (1 << 14))
        block = np.array([one[rows] for one in contrasts], dtype=np.float64)
        weighted = weighed(block, None if weight is None else weight[rows])
        total += weighted.sum(axis=1)
        products += weighted @ block.T
    whole = size if weight is None else weight.sum()
    mean = total / whole
    covariance = products / whole - np.outer(mean, mean) + 1e-11 * np.eye(width)
    return float(np.sqrt(abs(mean @ np.linalg.solve(covariance, mean))))
