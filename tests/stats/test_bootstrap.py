import numpy as np
import pytest
from scipy import stats

from judgebias.stats.bootstrap import percentile_interval
from judgebias.stats.clustered import UNIT

SAMPLES = {
    "flags": lambda rng: (rng.random(400) < 0.2).astype(float),
    "ratings": lambda rng: rng.integers(1, 11, 200).astype(float),
    "few normal": lambda rng: rng.normal(size=30),
    "skewed": lambda rng: rng.lognormal(sigma=2, size=300),
    "one outlier": lambda rng: np.append(rng.random(300), 1000),
    "mostly zero": lambda rng: np.append(np.zeros(300), rng.exponential(size=40)),
    "far from zero": lambda rng: 1e9 + rng.random(300),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_agrees_with_scipy_which_resamples_rows(name):
    values = SAMPLES[name](np.random.default_rng(1))
    expected = stats.bootstrap(
        (values,), np.mean, n_resamples=20_000, method="percentile", random_state=2
    ).confidence_interval
    found = percentile_interval(values, 60_000, 0.95, 3, UNIT)
    assert found == pytest.approx(tuple(expected), abs=0.035 * (expected.high - expected.low))


@pytest.mark.parametrize(
    ("draw", "truth"),
    [(lambda rng: rng.random(400) < 0.3, 0.3), (lambda rng: rng.exponential(size=400), 1.0)],
)
def test_covers_the_truth(draw, truth):
    rng = np.random.default_rng(0)
    intervals = [
        percentile_interval(draw(rng).astype(float), 1000, 0.95, seed, UNIT) for seed in range(600)
    ]
    assert 0.92 < np.mean([low <= truth <= high for low, high in intervals]) < 0.975


def test_equal_values_get_wilsons_interval():
    expected = stats.binomtest(0, 5).proportion_ci(method="wilson")
    assert percentile_interval(np.zeros(5), 100, 0.95, 0, UNIT) == pytest.approx(tuple(expected))


def test_rounding_noise_is_not_variance():
    low, high = percentile_interval(np.array([0.3, 0.1 + 0.2] * 5), 100, 0.95, 0, UNIT)
    assert high - low > 0.2
