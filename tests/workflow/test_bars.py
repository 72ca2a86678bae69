"""A gate whose bar is off the scale cannot fail, or cannot pass."""

import pytest

from judgebias import InputError, compare, estimate, validate
from tests.graded import frame

FIVE, TEN, HUNDRED, CHANCES = [2, 3, 4, 4], [3, 6, 8, 8], [40, 60, 85, 85], [0.1, 0.4, 0.7, 0.9]


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(
    ("scores", "on", "off"),
    [(FIVE, (1.5, 4.5), (80, 5, 1, 0, -3)), (TEN, (2, 9), (80,)), (HUNDRED, (20, 95), (100, 800))],
)
def test_a_required_mean_is_on_the_scale(scores, on, off, lower):
    result = estimate(frame(scores * 9, None), lower_is_better=lower, require=on[0])
    result.require(on[lower], trust_judge=True)
    for bar in off:
        with pytest.raises(InputError, match="require"):
            result.require(bar)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(("scores", "on", "off"), [(FIVE, 1, 5), (TEN, 5, 10), (CHANCES, 0.5, 5)])
def test_allowed_leniency_is_less_than_the_scale(scores, on, off, lower):
    result = validate(frame(scores * 20, scores * 20), lower_is_better=lower)
    result.require(leniency=on)
    with pytest.raises(InputError, match="leniency"):
        result.require(leniency=off)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(
    ("scores", "on", "off"),
    [(FIVE, 3, 5), (HUNDRED, 50, 100), (CHANCES, 0.9, 2), ([0, 1, 1, 1], 0.9, 1)],
)
def test_an_allowed_drop_is_less_than_the_scale(scores, on, off, lower):
    rows = {"item": [*range(80)] * 2, "system": ["new"] * 80 + ["old"] * 80, "score": scores * 40}
    result = compare(rows, system="new", baseline="old", lower_is_better=lower, max_drop=on)
    assert result.max_drop == on
    with pytest.raises(InputError, match="max_drop"):
        result.require(max_drop=off)
