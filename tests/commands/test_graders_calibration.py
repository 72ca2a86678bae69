"""A quick seeded slice of the studies of `validate` and `estimate`."""

import numpy as np
import pytest

from calibration import graders, graders_real


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("way", graders.WAYS)
def test_the_corrected_rate_covers_on_real_graders(data, rng, way):
    names = ("nq301", "xstest")
    every = [one for x in names for one in graders_real.systems(data / "graded", x, "gpt-4")]
    held = [graders_real.coverage(one, n, way, 12, rng) for one in every for n in (30, 100, 300)]
    assert np.mean(held) >= 0.93


def test_a_real_judge_narrows_the_interval_by_a_fifth(data, rng):
    every = graders_real.systems(data / "graded", "nq301", "gpt-4")
    assert graders_real.narrowing(every, 120, rng) >= 0.2


def test_the_best_of_ten_judges_could_be_best(rng):
    kept, leads, _ = graders.best_is_kept([0.5 + 0.03 * n for n in range(10)], 40, rng)
    assert leads < 0.5 and kept >= 0.95


@pytest.mark.slow
def test_looking_again_is_safe_and_stops_early(rng):
    assert graders.looking_again(graders.World("", rate=0.5), 0.5, 60, rng)[0] <= 0.05
    decides, labels = graders.looking_again(graders.World("", rate=0.8), 0.5, 40, rng)
    assert decides == 1 and labels <= 40


def test_random_labels_are_seldom_questioned(rng):
    assert graders.questioned(graders.LENIENT, "random", 100, 100, rng)[0] <= 0.03
