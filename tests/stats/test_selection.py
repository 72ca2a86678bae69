import numpy as np

from judgebias.stats.selection import size_matters


def flagged(dependence, runs=400):
    rng, hits = np.random.default_rng(0), 0
    for _ in range(runs):
        lean = rng.normal(size=80)
        sizes = 1 + rng.poisson(9 * rng.lognormal(-0.72 + dependence * lean, 0.8))
        item = np.repeat(np.arange(80), sizes)
        hits += size_matters((lean[item] + rng.logistic(size=len(item)) > 0) * 1.0, item)
    return hits / runs


def test_unequal_items_are_flagged_only_where_size_goes_with_the_outcome():
    assert flagged(0.0) <= 0.01
    assert flagged(1.0) > 0.1
    assert not size_matters(np.arange(6.0), np.repeat([0, 1, 2], 2))
