"""Which clusters recur from period to period, as a test set's items or a user's sessions do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from judgebias.evidence import Graded, GradedTable
from judgebias.stats.pooled import Recurring
from judgebias.table.columns import Ints, Keys
from judgebias.table.pairing.keys import group

_ABSENT = np.iinfo(np.uint64).max


@dataclass(frozen=True)
class Links:
    keys: Sequence[Keys]
    """For each period, a key for each of its cluster codes."""
    recurring: Keys
    """In rising order."""

    @classmethod
    def of(cls, periods: Sequence[GradedTable], *, is_a_test_set: bool) -> Links:
        """A test set's sessions may be numbered anew in each run, and a user's items are new."""
        keys = [_keys(one, is_a_test_set) for one in periods]
        every = np.concatenate(keys)
        every.sort()
        again = every[1:][every[1:] == every[:-1]]
        return cls(keys, np.unique(again[again != _ABSENT]))

    def places(self, period: int) -> Ints:
        """For each of its cluster codes; -1 for one that does not recur."""
        keys = self.keys[period]
        if not len(self.recurring):
            return np.broadcast_to(-1, keys.shape)
        at = np.minimum(np.searchsorted(self.recurring, keys), len(self.recurring) - 1)
        return np.where(self.recurring[at] == keys, at, -1)

    def in_codes_of(self, places: Ints, lent: Graded) -> Graded:
        """Rows whose clusters are places, for a period that has these."""
        codes = np.full(len(self.recurring) + 1, -1)
        codes[places[places >= 0]] = np.flatnonzero(places >= 0)
        own = codes[lent.cluster]
        return replace(lent, cluster=np.where(own >= 0, own, lent.index))


def recurring_in(part: Graded, whole: Graded, places: Ints) -> Recurring:
    """`places` are for the codes of the whole period, and one system's part may have its own."""
    if places.max() < 0:
        return Recurring(places[:0], places[:0], np.zeros(0))
    if part.clusters != whole.clusters:
        places = places[np.unique(whole.cluster[np.searchsorted(whole.index, part.index)])]
    weights = np.bincount(part.cluster, part.weight, len(places))
    codes = np.flatnonzero((places >= 0) & (weights > 0))
    return Recurring(codes, places[codes], weights[codes] / weights.sum())


def _keys(read: GradedTable, by_item: bool) -> Keys:
    """The least of each cluster's items, or the user's own name for it."""
    table = read.table
    of_rows, is_least = table.item, by_item and table.cluster is not None
    if not by_item and table.cluster is not None:
        of_rows = np.where(table.cluster > 0, table.cluster, table.item)
    keys = np.full(max(int(one.cluster.max()) for one in read.judges) + 1, _ABSENT)
    for one in read.judges:
        if is_least:
            np.minimum.at(keys, one.cluster, of_rows[one.row])
        else:
            keys[one.cluster] = of_rows[one.row]
    if is_least:  # A prompt that many sessions have links none.
        codes, _ = group(keys)
        keys[np.bincount(codes)[codes] > 1] = _ABSENT
    return keys
