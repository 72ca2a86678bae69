import numpy as np
import pytest

from judgebias.commands.rank.calculation import rank_table
from simulators.verdicts import Grader, World, draw, judge


def odd_table(seed):
    """Tiny, sparse, lopsided or all decided by style: where fits break."""
    rng = np.random.default_rng(seed)
    names = [f"s{place}" for place in range(rng.integers(2, 8))]
    world = World(
        items=int(rng.choice([1, 2, 5, 15, 60])),
        pairs_per_item=int(rng.choice([1, 3, 20])),
        quality={name: rng.normal(0, rng.choice([0.1, 2, 20])) for name in names},
        wordiness={name: rng.normal(0, rng.choice([0.1, 1.5])) for name in names},
    )
    grader = Grader(
        position=rng.choice([0, 1, 30]),
        likes={"length": rng.choice([0, 2, 100])},
        ties=rng.choice([0, 0, 1, 1000]),
        soft=rng.random() < 0.3,
        failures=rng.choice([0, 0.3]),
    )
    design = rng.choice(["both_orders", "randomised", "fixed", "pooled"])
    table = judge(draw(world, rng), [grader], rng, design=design)
    star = table.a.system.equals("s0") | table.b.system.equals("s0")
    return table.take(star) if star.any() and rng.random() < 0.4 else table


def ranked(seed):
    """Against the field, or for every other seed against the last system."""
    table = odd_table(seed)
    systems = rank_table(table).systems
    if systems and seed % 2:
        return rank_table(table, baseline=systems[-1].system).systems
    return systems


@pytest.mark.filterwarnings("error")
def test_intervals_are_finite_ordered_and_never_of_zero_width():
    systems = [one for seed in range(150) for one in ranked(seed)]
    for one in systems:
        assert np.isfinite(one.rating_ci).all()
        assert one.rating_ci[0] < one.rating < one.rating_ci[1]
        assert one.rank_ci[0] <= one.rank <= one.rank_ci[1]

    # A baseline, and a system that no game connects with it, has no interval.
    rates = [(one.win_rate, *one.ci) for one in systems if one.ci]
    rates += [(one.raw_win_rate, *one.raw_ci) for one in systems if one.raw_ci]
    assert len(systems) > 550 and len(rates) > 950
    for rate, low, high in rates:
        assert 0 <= low <= rate + 1e-12 and rate - 1e-12 <= high <= 1
        assert high - low > 1e-4
