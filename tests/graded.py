"""Tables of scores for `validate` and `estimate`, as users would hand them over."""

import numpy as np
import pandas as pd

from calibration.graders import LENIENT, kept


def frame(score, human, **columns):
    return pd.DataFrame({"item": np.arange(len(score)), "score": score, "human": human} | columns)


def simulated(labels=100, way="random", size=2000, world=LENIENT, seed=0, **columns):
    """The table, and the truth on each of its rows."""
    rng = np.random.default_rng(seed)
    truth, (score,), _ = world.draw(rng, size)
    return frame(score, kept(rng, truth, score, labels, way), **columns), truth


def counted(tp, fp, fn, tn, **columns):
    cells = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [tp, fp, fn, tn], axis=0)
    return frame(*cells.T, **columns)


def holds(figure, value):
    return figure.ci[0] <= value <= figure.ci[1]
