"""Whether a series' periods are runs of one test set, and what a run has lost or carried over."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from judgebias.evidence import Graded
from judgebias.evidence.tables import MOST_LEFT_OUT
from judgebias.stats.clustered import score_statistic
from judgebias.table.columns import Floats, Ints, Keys, is_constant
from judgebias.table.pairing.keys import group, mix, where_in
from judgebias.table.verdict_table import Table

MISSED_FOR = 3
"""What has had no row for more periods than this is taken to be retired."""

_TRIED = 200
_SHARED = 0.5
_SAME_SIZES, _LARGER = 0.2, 1.5
_ENOUGH_TO_RELATE = 200
_CLEARLY_RELATED = 3.0  # Standard errors.
_FEWEST_COPIED = 20


@dataclass(frozen=True)
class Run:
    paired: bool = False
    lacking: float = 0.0
    """The share of the test set's tasks that have no row."""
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

    @property
    def only_count_rows(self) -> bool:
        return bool(self.keys[-1] <= len(self.keys))


@dataclass(frozen=True)
class _Period:
    keys: Keys
    """Of each row's task."""
    rows: Graded

    @cached_property
    def tasks(self) -> _Tasks:
        """Traffic that shares none with its neighbours is never sorted."""
        codes, first = group(self.keys)
        rows = self.rows
        score, label, text = rows.score[first], rows.label[first], rows.side.text[first]
        return _Tasks(self.keys[first], np.bincount(codes), score, label, text)


class Runs:
    """Popular prompts recur in traffic too, and so do ids that only number each period's rows."""

    def __init__(self) -> None:
        self._last: _Period | None = None
        self._runs: list[Keys] = []
        """The tasks of the latest few, once the periods are known to be runs."""
        self._had_turnover = False

    def follow(self, rows: Graded, table: Table) -> Run:
        """`table` is the one that `rows` point into."""
        keys = table.item if is_constant(table.turn) else mix(table.item, table.turn)
        period = _Period(keys[rows.row], rows)
        last, self._last = self._last, period
        if last is None or not len(where_in(last.keys, period.keys[:: len(rows) // _TRIED + 1])):
            self._runs = []
            return Run()
        now, then = period.tasks, last.tasks
        _, here, there = np.intersect1d(now.keys, then.keys, True, True)
        # Where items come and go time after time, each period is a sample of its own.
        has_turnover = len(here) < (1 - MOST_LEFT_OUT) * min(len(now.keys), len(then.keys))
        is_sampled, self._had_turnover = has_turnover and self._had_turnover, has_turnover
        is_settled = self._runs and not (has_turnover or now.only_count_rows)
        if is_sampled or not (is_settled or _are_runs(now, then, here, there)):
            self._runs = []
            return Run()
        earlier = self._runs or [then.keys]
        self._runs = [*earlier, now.keys][-MISSED_FOR:]
        lacking = 1 - float(np.isin(np.unique(np.concatenate(earlier)), now.keys).mean())
        return Run(True, lacking, _are_copied(now, then, here, there))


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
