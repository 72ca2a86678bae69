"""A few runs of the calibration study's cells, where the truth is known."""

import pytest

from calibration import decisions

CELLS = {cell.name: cell for cell in decisions.CELLS}


@pytest.mark.parametrize(
    ("cell", "least", "most"),
    [
        ("only its own, by the whole 25 points", 0, 0.1),
        ("its own and far better", 0.9, 1),
        ("scores: equal at 90%", 0.85, 1),
        ("scores: a drop of 5", 0, 0.1),
    ],
)
def test_the_share_that_is_called_better(cell, least, most):
    assert least <= decisions.study(CELLS[cell], runs=40)["better"] <= most


def test_a_true_eighty_percent_takes_few_labels():
    decided, median = decisions.looks("labels, true 80%", runs=30)
    assert decided == 1 and median <= 40
