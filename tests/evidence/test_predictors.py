"""What predicts a label, through `estimate`."""

import numpy as np
import pytest

import judgebias
from calibration.labels_simulated import WORLDS, as_drawn, at_random, two_days
from judgebias.workflow.loading import load


def table(seed=0, size=1200, labels=200, system="new"):
    """People pass 70%. The judge tosses a coin, and no other column tells anything."""
    rng = np.random.default_rng(seed)
    good, labelled = rng.random(size) < 0.7, rng.permutation(size) < labels
    rows = [
        {
            "item": n,
            "system": system,
            "response": f"answer {n:05}",
            "score": int(rng.random() < 0.5),
            "human": int(good[n]) if labelled[n] else None,
        }
        for n in range(size)
    ]
    return rows, good


def people(rows, **options):
    (system,) = judgebias.estimate(rows, system="new", **options).systems
    return system


def nearly(good, seed=1):
    return good ^ (np.random.default_rng(seed).random(len(good)) < 0.05)


CLUES = {
    "length": lambda row, good: {"response": row["response"] + " and so on" * 20 * int(good)},
    "gold": lambda row, good: {"expected": row["response"] if good else "something else"},
    "category": lambda row, good: {"topic": "sums" if good else "law"},
}


@pytest.mark.parametrize("clue", CLUES)
def test_a_clue_saves_labels_where_the_judge_does_not(clue):
    rows, good = table()
    assert people(rows).labels_saved == 0
    found = people([row | CLUES[clue](row, x) for row, x in zip(rows, nearly(good), strict=True)])
    assert found.labels_saved > 150
    low, high = found.step("human_calibrated").ci
    assert low < good.mean() < high


def test_the_overlap_is_with_the_best_of_several_gold_answers():
    golds = ["New York | NYC", '["Paris", "the capital"]', "Zürich", None, "Rome"]
    answers = ["nyc!", "The Seine", "ZÜRICH", "Oslo", "Milan"]
    rows = [
        {"item": n, "response": answer, "expected": gold, "score": n % 2}
        for n, (gold, answer) in enumerate(zip(golds, answers, strict=True))
    ]
    extras = load(rows, expects_labels=True).single().a.extras
    assert extras["recall"] == pytest.approx([1, 0.3, 1, np.nan, 0], nan_ok=True)
    assert extras["precision"] == pytest.approx([3 / 4, 3 / 9, 1, np.nan, 0], nan_ok=True)


def test_one_good_judge_is_found_among_useless_ones():
    rows, good = table()
    scores = [nearly(good), *(np.random.default_rng(2).random((6, len(rows))) < 0.5)]
    panel = [
        row | {"judge": f"j{judge}", "score": int(score)}
        for judge, each in enumerate(scores)
        for row, score in zip(rows, each, strict=True)
    ]
    assert people(panel).labels_saved > 150


def test_an_earlier_release_helps_where_it_gave_the_same_answer_and_corrects_nothing():
    rows, good = table()
    old = [row | {"system": "old", "human": int(x)} for row, x in zip(rows, good, strict=True)]
    assert people(rows + old).labels_saved > 400
    perfect = [row | {"response": "another", "human": 1} for row in old]
    low, high = people(rows + perfect).step("human_calibrated").ci
    assert low < good.mean() < high < 0.8


EDITS = {
    "a note": lambda row: {"note": "bad" if row["human"] == 0 else "fine"},
    "a category": lambda row: {"topic": "made up" if row["human"] == 0 else "ab"[row["item"] % 2]},
    "a gold answer": lambda row: {
        "expected": "mended" if row["human"] == 0 else "answer" + " x" * (row["item"] % 3)
    },
}


@pytest.mark.parametrize("edit", EDITS)
def test_what_raters_wrote_on_their_own_rows_predicts_nothing(edit):
    rows, _ = table()
    plain, edited = people(rows), people([row | EDITS[edit](row) for row in rows])
    assert edited.step("human_calibrated").ci == pytest.approx(plain.step("human_calibrated").ci)


@pytest.mark.parametrize(("world", "labels"), [(0, 60), (1, 30), (2, 60), (7, 100)])
@pytest.mark.slow
def test_random_labels_cover(world, labels):
    (cover, _, width), (_, _, before) = at_random(WORLDS[world], labels, 150, rng())
    assert cover >= 0.9
    assert width < 1.03 * before


def test_a_draw_by_uncertainty_covers():
    assert as_drawn(WORLDS[6], 150, None, 100, rng())[0] >= 0.9


def test_days_of_unequal_size_cover():
    assert two_days(WORLDS[0], 80, 100, rng())[0] >= 0.9


def rng():
    return np.random.default_rng(0)
