from collections import Counter

import numpy as np
import pandas as pd
import pytest

import judgebias
from calibration import compare_mt_bench, compare_real


def test_alpaca_eval_gives_its_published_rate_by_default(data, steps):
    result = judgebias.compare(data / "alpaca_eval" / "annotations.json")
    assert result.system == "gpt-3.5-turbo-1106"
    assert steps(result)["as_judged"].estimate == pytest.approx(0.0918, abs=5e-5)


def test_a_poor_judge_cannot_pass_a_regression(data, steps):
    votes = pd.read_parquet(data / "vicuna80" / "verdicts.parquet")
    options = {"system": "claude", "baseline": "gpt4", "require": 0.45}
    alone = judgebias.compare(votes[votes.judge == "vicuna-13b"], **options)
    assert steps(alone)["both_orders"].ci[0] > 0.45
    assert alone.gate.exit == 3
    checked = judgebias.compare(votes[votes.judge.isin(["vicuna-13b", "human"])], **options)
    assert steps(checked)["human_calibrated"].estimate == pytest.approx(0.19, abs=0.005)
    assert checked.gate.exit == 1


def test_without_labels_it_names_peoples_winner_and_never_their_loser(data):
    found = sum((tally for _, tally in compare_real.tallies(data)), Counter())
    assert found["Comparisons"] == 59
    assert found["Lead right"] >= 50 and found["Decided right"] >= 21
    assert found["Lead wrong"] == found["Decided wrong"] == 0


def test_a_far_better_system_wins_although_it_is_the_judges_own(data):
    verdicts = data / "mt_bench" / "gpt4_pair.parquet"
    result = judgebias.compare(verdicts, system="gpt-4", baseline="llama-13b")
    assert (result.grounds.favour.own, result.decision) == ("gpt-4", "better")


def test_two_hundred_labels_cover_the_peoples_result_on_mt_bench(data):
    found = list(compare_mt_bench.rows(data / "mt_bench", draws=10))
    assert len(found) == 6
    assert np.mean([row.coverage for row in found]) >= 0.95
    assert all(row.width < row.width_alone for row in found)
