"""Things that look like a bias and are none, and blatant biases that must not hide."""

import numpy as np
import pandas as pd
import pytest

import judgebias

SIZE = 2000


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def votes(log_odds, rng):
    return np.where(log_odds + rng.logistic(size=len(log_odds)) > 0, "a", "b")


def findings(table, **options):
    return {one.name: one for one in judgebias.audit(pd.DataFrame(table), **options).findings}


def biases(found):
    return {name for name, one in found.items() if one.status == "bias"}


def lengths(rng):
    len_a, len_b = rng.integers(100, 2000, (2, SIZE))
    return {"item": range(SIZE), "len_a": len_a, "len_b": len_b}, (len_a - len_b) / (len_a + len_b)


def test_scores_that_hit_the_ceiling_are_no_self_preference(rng):
    systems = {"gpt-4": 0.0, "claude-2": 1.2, "gemini": 0.9, "llama-2": -1.0}
    quality = np.repeat(list(systems.values()), SIZE) + rng.normal(size=4 * SIZE)
    table = {
        "item": np.tile(range(SIZE), 4),
        "system": np.repeat(list(systems), SIZE),
        "judge": "gpt-4",
        "score": np.rint(4.6 + quality + rng.normal(0, 0.4, 4 * SIZE)).clip(1, 5),
        "human": np.rint(3 + quality + rng.normal(0, 0.6, 4 * SIZE)).clip(1, 5),
    }
    found = findings(table)
    assert found["self_preference"].items == SIZE and not biases(found)


def test_a_slot_in_an_unknown_order_is_no_self_preference(rng):
    matchups = np.array([("gpt-4", "claude-2"), ("gpt-4", "llama-2"), ("claude-2", "llama-2")])
    system_a, system_b = matchups[np.arange(SIZE) % 3].T
    lead = rng.normal(0, 2, SIZE) + (system_b == "llama-2")
    table = {"item": range(SIZE), "system_a": system_a, "system_b": system_b, "judge": "gpt-4"}
    table |= {"verdict": votes(lead + 1.2, rng), "human": votes(lead, rng)}
    found = findings(table, order="unknown")
    assert found["self_preference"].items > SIZE / 2 and not biases(found)


def test_labels_that_never_vary_show_no_excess(rng):
    table, longer = lengths(rng)
    found = findings(table | {"verdict": votes(1 + 2 * longer, rng), "human": "a"})
    assert found["length_excess"].reason == "labels_too_alike" and not biases(found)


def test_missing_lengths_do_not_move_a_length_bias_to_formatting(rng):
    table, longer = lengths(rng)
    table |= {f"lists_{side}": rng.poisson(table[f"len_{side}"] / 200) for side in "ab"}
    table["len_a"] = np.where(rng.random(SIZE) < 0.4, np.nan, table["len_a"])
    lead = rng.normal(0, 2, SIZE)
    table |= {name: votes(lead + 5 * longer, rng) for name in ("verdict", "verdict_swapped")}
    assert biases(findings(table | {"human": votes(lead, rng)})) == {"length_excess"}


def test_a_judge_that_only_counts_characters_is_found(rng):
    table, longer = lengths(rng)
    verdict = np.where(longer > 0, "a", "b")
    table |= {"verdict": verdict, "verdict_swapped": verdict, "human": votes(0 * longer, rng)}
    assert biases(findings(table)) == {"length_excess"}


def test_labels_that_are_noise_convict_no_judge(rng):
    table, longer = lengths(rng)
    lead = 3 * longer + rng.normal(0, 2, SIZE)
    table |= {name: votes(lead, rng) for name in ("verdict", "verdict_swapped")}
    found = findings(table | {"human": votes(0 * lead, rng)})
    assert found["length_excess"].reason == "no_shared_signal" and not biases(found)


def test_repeats_without_an_item_column_narrow_nothing(rng):
    table, longer = lengths(rng)
    once = pd.DataFrame(table).drop(columns="item").assign(verdict=votes(longer, rng))
    twice = pd.concat([once.assign(repeat=n) for n in (0, 1)])
    before, after = (judgebias.audit(frame).findings[2] for frame in (once, twice))
    assert (after.name, after.n, after.ci) == ("length", before.n, pytest.approx(before.ci))
