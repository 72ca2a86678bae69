"""A gate on a drop needs to know which system is the new one."""

import pytest

from judgebias import compare
from judgebias.model.options import Unsure


@pytest.mark.slow
def test_the_alphabet_does_not_choose_the_baseline_of_a_drop():
    rows = [
        {"item": item, "system": system, "score": int(item % 10 < passes)}
        for item in range(100)
        for system, passes in (("ash", 3), ("birch", 8))
    ]
    with pytest.raises(Unsure):
        compare(rows).require(max_drop=0.02)
    with pytest.raises(Unsure) as caught:
        compare(rows, max_drop=0.02)
    results = [
        compare(rows, max_drop=0.02, **{one.keyword: one.value for one in choice.options})
        for choice in caught.value.choices
    ]
    assert {one.system: one.gate.exit for one in results} == {"ash": 1, "birch": 0}
