"""A few seeded draws of `calibration.improve`, which gives the figures."""

import pytest

from calibration.improve import Cell, Replay, summary


@pytest.mark.slow
def test_the_best_of_many_equal_candidates_is_not_called_better():
    draws = [Cell("", "grades", candidates=10, labels=100).draw(seed) for seed in range(12)]
    figures = summary(draws)
    assert figures["better"] <= 1 / 12 and figures["covers"] >= 0.9
    chosen = [result for result, _ in draws if result.chosen]
    leads = [max(c.estimate for c in one.candidates) - one.candidates[0].estimate for one in chosen]
    gains = [one.gain.estimate for one in chosen]
    assert sum(leads) / len(leads) > 0.15 > abs(sum(gains) / len(gains))


@pytest.mark.slow
def test_a_better_prompt_is_found_for_gpt_4_on_llmbar(data):
    replay = Replay(data, "GPT-4")
    figures = summary([replay.draw(seed) for seed in range(6)])
    assert replay.best_gain == pytest.approx(0.872 - 0.765, abs=0.001)
    assert figures["better"] >= 5 / 6 and figures["true gain"] > 0.8 * replay.best_gain
