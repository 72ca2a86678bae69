"""Computes p-values that are adjusted by Holm's step-down method.

Rejecting those at or below a level keeps the family-wise error rate, the chance of any false alarm,
within that level. This assumes that each p-value is valid alone and that the family was not chosen
by its results. The tests may depend on each other in any way.
"""

from collections.abc import Sequence

import numpy as np


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return [float(value) for value in adjusted]


def one_sided_level(confidence: float, tests: int) -> float:
    """Of intervals that each test one side, and share one chance of a false alarm (Bonferroni)."""
    return 1 - 2 * (1 - confidence) / max(tests, 2)
