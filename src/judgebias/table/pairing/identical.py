"""The tasks on which two systems gave the very same answer."""

from __future__ import annotations

import numpy as np

from judgebias.stats.clustered import score_statistic
from judgebias.table.columns import Bools, Floats, Ints, Keys
from judgebias.table.pairing.keys import mix

_CLEAR = 2.5  # Standard errors.


def identical(task: Ints, is_first: Bools, text: Keys, score: Floats) -> Bools:
    """For each distinct response of two systems, whether the other gave its task the same answers.

    None counts if the judge clearly prefers one system on them. It must then have seen more than
    the text, such as what each system retrieved, and so might people.
    """
    size = int(task.max(initial=0)) + 1
    balance = np.zeros(size, np.uint64)
    np.add.at(balance, task, np.where(is_first, mix(text), -mix(text)))
    same = ((balance == 0) & (np.bincount(task, text == 0, size) == 0))[task]
    gaps = np.bincount(task[same], np.where(is_first, score, -score)[same])
    return np.asarray(same & (abs(score_statistic(np.nan_to_num(gaps))) <= _CLEAR))
