"""Which rows are one cluster, and how many rows each pair or response stands for."""

from __future__ import annotations

import numpy as np

from judgebias.model.notices import Notice
from judgebias.table.columns import Bools, Floats, Ints, Keys, constant
from judgebias.table.pairing.keys import group, mix, occurrence
from judgebias.table.pairing.notices import clusters_cross
from judgebias.table.verdict_table import Table

# Clusters that share items are joined, unless that chains more than this share of the items into
# one, and more than so many times what any cluster had by itself.
_SMALL_SHARE, _MOST_GROWTH = 0.02, 2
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
    joined = _joined(of_item[item[one_each]], cluster[one_each])
    largest = np.bincount(joined[of_item]).max()
    if largest <= max(
        _SMALL_SHARE * len(of_item), _MOST_GROWTH * np.bincount(cluster[one_each]).max()
    ):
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


def _joined(one: Ints, other: Ints) -> Ints:
    """For each code: that of the group which these links put it in."""
    from scipy.sparse import coo_array, csgraph

    size = int(other.max()) + 1
    links = coo_array((np.ones(len(one), dtype=bool), (one, other)), shape=(size, size))
    return np.asarray(csgraph.connected_components(links, directed=False)[1], dtype=np.intp)


def unit_weights(table: Table, unit: Ints, flipped: Bools | None = None) -> Floats | None:
    """How many rows each pair or response stands for; None if they all count alike.

    `unit` numbers them from 0. Judges, repeats and orders add nothing to a weight, but the same
    exchange in another cluster does. So does a weighted row that no id shows to be a copy.
    """
    size = int(unit.max(initial=-1)) + 1
    if table.weight is None and (table.cluster is None or size == len(table)):
        return None
    given = constant(1, len(table), np.float64) if table.weight is None else table.weight
    if size == len(table):
        weights = np.empty(size)
        weights[unit] = given
    else:
        turned = () if flipped is None else (flipped.view(np.uint8),)
        look = mix(unit, table.judge.codes, table.repeat, *turned)
        trace: Keys = look if table.cluster is None else mix(look, table.cluster)
        if table.weight is not None and "item" not in table.reading.columns:
            trace = mix(trace, occurrence(trace))
        traces, looks = group(trace)[1], group(look)[1]
        weights = np.bincount(unit[traces], given[traces]) / np.bincount(unit[looks])
    return weights if size and np.ptp(weights) > 1e-9 * weights.max() else None
