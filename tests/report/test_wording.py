import math

from judgebias.model.phrases import listing
from judgebias.model.results import Estimate
from judgebias.report import wording


def test_numbers_carry_their_unit():
    assert wording.with_interval(Estimate(estimate=0.615, ci=(0.58, 0.649))) == (
        "61.5% (likely 58.0% to 64.9%)"
    )
    assert wording.number(0.075, "points") == "+7.5 pts"
    assert wording.number(-0.0001, "points") == "+0.0 pts"
    assert wording.number(-0.314, "correlation") == "-0.31"


def test_an_absent_number_is_never_nan():
    assert wording.number(None) == "n/a"
    assert wording.with_interval(Estimate(estimate=math.nan, ci=(math.nan, 1))) == "n/a"


def test_listing():
    assert [listing("abc"[:size]) for size in range(4)] == [
        "",
        "a",
        "a and b",
        "a, b and c",
    ]
    assert listing("abcdef", most=3) == "a, b and 4 more"
