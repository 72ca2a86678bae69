"""A quick seeded slice of `make calibration`."""

import pytest

from calibration.audit import BIASED, FAIR, tally

CELLS = {cell.name: cell for cell in FAIR + BIASED}


@pytest.mark.parametrize(
    ("name", "items", "runs"),
    [
        ("noisy judge, no reference", 20, 100),
        ("sharper than people", 2000, 40),
        ("noisier than people", 400, 60),
        ("people like length", 400, 60),
        ("sharper, scores", 400, 40),
        ("own system is the best of three", 400, 40),
        ("five judges, people like length", 80, 15),
        ("five judges alone", 80, 15),
    ],
)
@pytest.mark.slow
def test_fair_judges_are_seldom_flagged(name, items, runs):
    allowed = 0.05 + 2 * (0.05 * 0.95 / runs) ** 0.5
    assert tally(CELLS[name], items, runs, {})["false_alarms"] <= allowed


@pytest.mark.parametrize("cell", BIASED, ids=lambda cell: cell.name)
def test_planted_biases_are_found_and_nothing_else(cell):
    row = tally(cell, cell.sizes[-1], 5, {})
    assert row["power"] >= 0.8
    assert row["false_alarms"] <= 0.2


def test_the_position_interval_covers_one_half():
    row = tally(CELLS["noisy judge, no reference"], 80, 400, {"position": 0.5})
    assert 0.92 <= row["coverage"]["position"] <= 0.98
