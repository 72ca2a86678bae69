from itertools import combinations

import numpy as np
import pytest

import judgebias
from calibration.rank import field_study, mean_shares, scores_table
from judgebias.table.pairing import implied_pairs, pair_up, score_up
from judgebias.workflow.loading import load


def field(systems, items, seed=0):
    return scores_table(np.linspace(-1, 1, systems), items, np.random.default_rng(seed))


def games(frame):
    table = implied_pairs(score_up(load(frame).single())).table
    return list(zip(table.a.system.codes.tolist(), table.b.system.codes.tolist(), strict=True))


@pytest.mark.parametrize("systems", [1, 2, 3, 8, 20, 21])
def test_in_a_small_field_every_pair_meets_once(systems):
    assert sorted(games(field(systems, 1))) == list(combinations(range(systems), 2))


@pytest.mark.parametrize("systems", [22, 23, 200, 990])
def test_games_grow_in_step_with_the_rows(systems):
    met = games(field(systems, 1))
    assert len(set(met)) == len(met)
    assert 9.5 * systems <= len(met) <= 10 * systems


def test_every_pair_of_a_large_field_has_the_same_chance_whatever_its_scores():
    frame = field(30, 2000)
    frame["score"] = np.tile(np.arange(30), 2000) + np.repeat(np.arange(2000), 30) / 7
    counts = np.unique(games(frame), axis=0, return_counts=True)[1]
    assert len(counts) == 30 * 29 / 2
    assert counts / 2000 == pytest.approx(10 / 15, abs=0.04)


def test_a_large_field_is_ranked_as_by_every_pair_whatever_the_ids_and_the_order():
    frame = field(60, 200)

    def rates(rows):
        ranked = sorted(judgebias.rank(rows).systems, key=lambda one: one.system)
        return [one.raw_win_rate for one in ranked]

    assert rates(frame) == pytest.approx(mean_shares(frame), abs=0.015)
    other = frame.sample(frac=1, random_state=0).assign(item=lambda rows: 999 - 3 * rows["item"])
    assert rates(other) == pytest.approx(rates(frame), abs=1e-9)


def test_no_vote_on_a_pair_is_lost_in_a_large_field():
    votes = [
        {"item": item, "system_a": "s003", "system_b": f"s{10 + item:03}", "verdict": "a"}
        for item in range(40)
    ]
    loaded = load(field(100, 40), reference=votes)
    assert pair_up(loaded.single(), loaded.reference).reference_labels == 40


def test_intervals_cover_in_a_large_field():
    assert 0.93 <= field_study(systems=40, items=30, levels=5, runs=25)["win_rate"] <= 0.985
