"""What misses its bar does not pass, however its table is damaged; what clears it still does."""

import numpy as np
import pytest

from calibration import gates


@pytest.mark.slow
def test_at_most_one_in_twenty_misses_passes():
    shares = [gates.study(name, runs=40)["any"] for name in gates.GATES]
    assert np.mean(shares) <= 0.05
    assert max(shares) <= 0.1  # four of a gate's 40, which 5% would often give


@pytest.mark.parametrize("name", gates.GATES)
@pytest.mark.slow
def test_sound_data_pass(name):
    assert gates.sound(name, runs=5) >= 0.6


def test_a_probe_passes_a_fair_judge_and_not_a_swayed_one():
    rng = np.random.default_rng(0)
    fair, swayed = (
        [gates.probed(rng, effect, "authority") for _ in range(6)] for effect in (0, 0.15)
    )
    assert (sum(fair) >= 4, any(swayed)) == (True, False)
