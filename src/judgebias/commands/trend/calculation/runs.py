"""Whether a series' periods are runs of one test set, and what a run has lost or carried over."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from judgebias.evidence import Graded
from judgebias.evidence.tables import MOST_LEFT_OUT
from judgebias.stats.clustered import score_statistic
from judgebias.table.columns import Floats, Ints, Keys, is_constant
from judgebias.table.pairing.keys import group, mix, where_in
from judgebias.table.verdict_table import Table

_TRIED = 200
_SHARED, _LEAST_SHARED = 0.5, 0.1
_SAME_SIZES, _LARGER = 0.2, 1.5
_USUALLY = 0.8
_ENOUGH_TO_RELATE = 200
_CLEARLY_RELATED = 3.0  # Standard errors.
_FEWEST_COPIED = 20


@dataclass(frozen=True)
class Run:
    paired: bool = False
    is_new: bool = False
    """Whether another test set has taken the place of the earlier one."""
    lacking: float = 0.0
    """The share of the test set's usual tasks that have no row."""
    has_old_labels: bool = False
    """Whether its labels are those of the run before, although its answers are not."""

    @property
    def is_whole(self) -> bool:
        return self.paired and self.lacking <= MOST_LEFT_OUT


@dataclass(frozen=True)
class _Tasks:
    """A period's, in the order of their keys."""

    keys: Keys
    sizes: Ints
    score: Floats
    label: Floats
    text: Keys
    """These three are of one row of each."""

    @classmethod
    def of(cls, keys: Keys, rows: Graded) -> _Tasks:
        codes, first = group(keys)
        score, label, text = rows.score[first], rows.label[first], rows.side.text[first]
        return cls(keys[first], np.bincount(codes), score, label, text)

    @property
    def only_count_rows(self) -> bool:
        return bool(self.keys[-1] <= len(self.keys))


class Runs:
    """Popular prompts recur in traffic too, and so do ids that only number each period's rows."""

    def __init__(self) -> None:
        self._last: tuple[Keys, Graded] | None = None
        self._known, self._runs = np.zeros(0, np.uint64), 0
        self._times: Floats | Ints = np.zeros(0)
        """In how many of the runs each known task was."""

    def follow(self, rows: Graded, table: Table) -> Run:
        """`table` is the one that `rows` point into."""
        keys = table.item if is_constant(table.turn) else mix(table.item, table.turn)
        keys = keys[rows.row]
        last, self._last = self._last, (keys, rows)
        if last is None:
            return Run()
        if not (self._runs or len(where_in(last[0], keys[:: len(keys) // _TRIED + 1]))):
            return Run()
        now, then = _Tasks.of(keys, rows), _Tasks.of(*last)
        _, here, there = np.intersect1d(now.keys, then.keys, True, True)
        is_settled = self._runs and not (now.only_count_rows and then.only_count_rows)
        if not (is_settled or _are_runs(now, then, here, there)):
            self._runs = 0
            return Run()
        if not self._runs:
            self._start(then)
        if np.isin(now.keys, self._known).mean() < _LEAST_SHARED:
            self._start(now)
            return Run(is_new=True)
        usual = self._known[self._times >= _USUALLY * self._runs]
        lacking = 1 - float(np.isin(usual, now.keys).mean()) if len(usual) else 0.0
        every = np.concatenate([self._known, now.keys])
        codes, first = group(every)
        self._times = np.bincount(codes, np.append(self._times, np.ones(len(now.keys))))
        self._known, self._runs = every[first], self._runs + 1
        return Run(True, lacking=lacking, has_old_labels=_are_copied(now, then, here, there))

    def _start(self, tasks: _Tasks) -> None:
        self._known, self._times, self._runs = tasks.keys, np.ones(len(tasks.keys)), 1


def _are_runs(now: _Tasks, then: _Tasks, here: Ints, there: Ints) -> bool:
    """They share most of either's tasks, which have as many rows as before, and as the others."""
    if len(here) < _SHARED * min(len(now.keys), len(then.keys)):
        return False
    ours, theirs = now.sizes[here], then.sizes[there]
    if np.abs(ours / ours.sum() - theirs / theirs.sum()).sum() > _SAME_SIZES:
        return False
    others = np.delete(now.sizes, here)
    if len(others) and ours.mean() > _LARGER * others.mean():
        return False
    if len(now.keys) == len(then.keys) or not (now.only_count_rows and then.only_count_rows):
        return True
    one, other = np.nan_to_num(now.score[here]), np.nan_to_num(then.score[there])
    products = (one - one.mean()) * (other - other.mean())
    # Such ids must show that they name items, unless a run may have been cut short.
    is_short = len(now.keys) < len(then.keys) and np.count_nonzero(products) < _ENOUGH_TO_RELATE
    return bool(is_short) or score_statistic(products) > _CLEARLY_RELATED


def _are_copied(now: _Tasks, then: _Tasks, here: Ints, there: Ints) -> bool:
    both = ~np.isnan(now.label[here] + then.label[there])
    here, there = here[both], there[both]
    if len(here) < _FEWEST_COPIED or (now.label[here] != then.label[there]).any():
        return False
    return not now.text.any() or bool((now.text[here] != then.text[there]).any())
