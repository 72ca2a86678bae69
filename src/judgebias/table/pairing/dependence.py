"""Which rows are one cluster, and how many rows each pair or response stands for."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from judgebias.model.notices import Notice
from judgebias.table.columns import Bools, Floats, Ints, constant
from judgebias.table.pairing.keys import group, mix, occurrence
from judgebias.table.pairing.notices import clusters_cross
from judgebias.table.verdict_table import Table

# Clusters that share items are joined, unless that chains them: into one with so many times the
# items that any had by itself. The first share of all items is never too many, and the second is.
_MOST_GROWTH, _FEW, _MANY = 2, 0.02, 0.5
_NEGLIGIBLE = 0.2  # Of a variance. Leaving out so much takes coverage from 95% to 93%.


def cluster_codes(table: Table, item: Ints) -> tuple[Ints, list[Notice]]:
    """Each row's cluster. `item` has the codes of its items, which serve where there is none."""
    if table.cluster is None:
        return item, []
    keys = table.cluster
    cluster, _ = group(keys if keys.all() else np.where(keys > 0, keys, mix(table.item)))
    of_item = np.empty(int(item.max(initial=0)) + 1, np.intp)
    of_item[item] = cluster
    if (of_item[item] == cluster).all():
        return cluster, []

    cell, one_each = group(mix(item, cluster))
    joined = joined_by(of_item[item[one_each]], cluster[one_each], int(cluster.max()) + 1)
    largest, by_itself = np.bincount(joined[of_item]).max(), np.bincount(cluster[one_each]).max()
    if largest <= min(max(_MOST_GROWTH * by_itself, _FEW * len(of_item)), _MANY * len(of_item)):
        return joined[cluster], []
    if "item" not in table.reading.columns:  # A prompt that recurs in traffic ties nothing.
        return cluster, []
    # They cross, as when many users ask the same questions. The two-way variance (Cameron, Gelbach
    # and Miller) of the judge's values shows whether one of the two ways is all that matters.
    values = np.nan_to_num(table.call.value - np.nanmean(np.append(table.call.value, 0.5)))
    values = values if table.weight is None else values * table.weight
    by_item, by_cluster, by_cell = (
        float((np.bincount(codes, values) ** 2).sum()) for codes in (item, cluster, cell)
    )
    if min(by_item, by_cluster) - by_cell > _NEGLIGIBLE * max(by_item, by_cluster):
        return joined[cluster], [clusters_cross(table.reading.columns.get("cluster", "cluster"))]
    return (item if by_item > by_cluster else cluster), []


def joined_by(one: Ints, other: Ints, size: int) -> Ints:
    """For each code: that of the group which these links put it in."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(one), dtype=bool), (one, other)), shape=(size, size))
    return np.asarray(csgraph.connected_components(links, directed=False)[1], dtype=np.intp)


@dataclass(frozen=True)
class Copies:
    """Equal exchanges that each took place, as a greeting does in many sessions.

    They are units of their own, but a label from another file cannot say which one it was made on.
    """

    exchange: Ints
    """Each row's, before they were told apart."""
    unit: Ints
    """Each row's. An exchange's units have neighbouring numbers."""
    rows: Ints
    """One of each unit."""

    @classmethod
    def among(cls, table: Table, exchange: Ints, flipped: Bools | None = None) -> Copies | None:
        """Judges, repeats and orders are no copies. In traffic, all other equal rows are."""
        if not may_have_copies(table) or exchange.max(initial=-1) + 1 == len(table):
            return None
        turned = () if flipped is None else (flipped.view(np.uint8),)
        look = mix(exchange, table.judge.codes, table.repeat, *turned)
        where = constant(0, len(table), np.uint64) if table.cluster is None else table.cluster
        if _is_traffic(table):
            where = mix(where, occurrence(mix(look, where)))
        trace, first = group(mix(look, where))
        order = np.argsort(where[first], kind="stable")
        number = np.empty(len(first), np.int64)
        number[order] = occurrence(look[first[order]])
        if not number.any():
            return None
        return cls(exchange, *group(exchange * (number.max() + 1) + number[trace]))

    def place(self, exchange: Ints, rater: Ints) -> Ints:
        """A unit for each label. One rater's labels on an exchange go to its copies in turn."""
        copies = np.bincount(self.exchange[self.rows])
        turn = occurrence(mix(exchange, rater)) % copies[exchange]
        return np.asarray((np.cumsum(copies) - copies)[exchange] + turn)

    def totals(self, table: Table) -> Floats:
        """Each exchange's weight."""
        return np.asarray(np.bincount(self.exchange[self.rows], self._weights(table)), np.float64)

    def shares(self, table: Table) -> Floats:
        """Each unit's, of its exchange's weight."""
        return self._weights(table) / self.totals(table)[self.exchange[self.rows]]

    def _weights(self, table: Table) -> Floats:
        return np.ones(len(self.rows)) if table.weight is None else _mean(table.weight, self.unit)


def may_have_copies(table: Table) -> bool:
    return table.cluster is not None or _is_traffic(table)


def _is_traffic(table: Table) -> bool:
    is_sampled = table.weight is not None or (table.pointwise and table.reading.is_traced)
    return is_sampled and "item" not in table.reading.columns


def unit_weights(table: Table, unit: Ints) -> Floats | None:
    """The mean of each pair's or response's rows; None if all count alike."""
    if table.weight is None or not len(table):
        return None
    return _unless_even(_mean(table.weight, unit))


def exchange_weights(table: Table, exchange: Ints, flipped: Bools | None = None) -> Floats | None:
    """The same for exchanges, each with all its copies."""
    copies = Copies.among(table, exchange, flipped)
    if copies is None:
        return unit_weights(table, exchange)
    return _unless_even(copies.totals(table))


def _mean(weights: Floats, unit: Ints) -> Floats:
    return np.bincount(unit, weights) / np.bincount(unit)


def _unless_even(weights: Floats) -> Floats | None:
    return weights if np.ptp(weights) > 1e-9 * weights.max() else None
