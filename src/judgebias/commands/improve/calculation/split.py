"""Dealing the labels into those that choose a judge and those that prove it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csgraph

from judgebias.probes.cases import digest
from judgebias.table.columns import Ints

CHOOSING = 0.4
"""The proof needs labels more than the choice does. On LLMBar, half and half chooses a judge that
is hardly better, and proves it less often."""
_FIRST_LOOK = 40
"""Labels on which every candidate is tried before any is dropped. So many choose, if that is no
more than half."""

# A text that recurs in more clusters than both of these is part of the task, as one instruction for
# every article is. It makes no two of them one item.
_FEW_CLUSTERS, _SMALL_SHARE = 4, 0.05
_LARGEST_GROUP = 0.25


@dataclass(frozen=True)
class Split:
    group: Ints
    """Each row's. No group has rows on both sides, and intervals count groups."""
    choosing: Ints
    """Rows, group by group in a random order."""
    held_out: Ints
    tuned_on: frozenset[str]
    """The hashes that only choosing rows have."""

    def looks(self) -> list[Ints]:
        """Ever more of the choosing rows, and at last all of them."""
        ends = np.flatnonzero(np.diff(self.group[self.choosing], append=-1)) + 1
        sizes, wanted = [], _FIRST_LOOK
        while 1.5 * wanted <= len(self.choosing):
            sizes.append(int(ends[np.searchsorted(ends, wanted)]))
            wanted = math.ceil(1.6 * sizes[-1])
        return [self.choosing[:size] for size in dict.fromkeys([*sizes, len(self.choosing)])]


def split(cluster: Ints, hashes: Sequence[Set[str]], seed: int, spent: Sequence[bool]) -> Split:
    """Rows that are `spent` have tuned a judge, and can prove nothing.

    A group's place follows from its texts and not from its labels or its rows' order, so most
    groups keep their side, and their cached calls, when labels are added.
    """
    group = _groups(cluster, hashes)
    members: dict[int, list[int]] = defaultdict(list)
    for row in sorted(range(len(group)), key=lambda row: sorted(hashes[row])):
        members[int(group[row])].append(row)

    def is_spent(rows: list[int]) -> bool:
        return any(spent[row] for row in rows)

    def place(rows: list[int]) -> tuple[bool, int]:
        return not is_spent(rows), digest(str(seed), *sorted(hashes[rows[0]]))

    wanted = max(CHOOSING * len(group), min(len(group) / 2, _FIRST_LOOK))
    choosing: list[int] = []
    held_out: list[int] = []
    for rows in sorted(members.values(), key=place):
        has_room = len(choosing) + len(rows) / 2 <= wanted and not held_out
        (choosing if has_room or is_spent(rows) else held_out).extend(rows)
    own, others = ({one for row in rows for one in hashes[row]} for rows in (choosing, held_out))
    return Split(
        group, np.array(choosing, np.intp), np.array(held_out, np.intp), frozenset(own - others)
    )


def _groups(cluster: Ints, hashes: Sequence[Set[str]]) -> Ints:
    """Clusters that share a question are one group, unless that chains too many together."""
    codes: Ints = np.unique(cluster, return_inverse=True)[1]
    size = int(codes.max()) + 1
    holders: dict[str, set[int]] = defaultdict(set)
    for code, own in zip(codes.tolist(), hashes, strict=True):
        for one in own:
            holders[one].add(code)
    most = max(_FEW_CLUSTERS, _SMALL_SHARE * size)
    links = [(min(some), one) for some in holders.values() if len(some) <= most for one in some]
    ends = np.array(links, np.intp).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links), dtype=bool), (ends[0], ends[1])), shape=(size, size))
    joined = np.asarray(csgraph.connected_components(graph, directed=False)[1], np.intp)[codes]
    largest = max(_LARGEST_GROUP * len(codes), np.bincount(codes).max())
    return joined if np.bincount(joined).max() <= largest else codes
