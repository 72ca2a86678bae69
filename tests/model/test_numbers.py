import pytest

from judgebias.model.numbers import interval


@pytest.mark.parametrize(
    ("ci", "unit", "said"),
    [
        ((0.003, 0.2), "score", "+0.003 to +0.20"),
        ((-0.1, -0.0002), "points", "-10.0 to -0.02"),
        ((-0.003, 0.2), "score", "+0.00 to +0.20"),
        ((0.0001, 0.2), "share", "0.0 to 20.0"),
    ],
)
def test_an_interval_that_excludes_zero_does_not_seem_to_reach_it(ci, unit, said):
    assert interval(ci, unit) == said
