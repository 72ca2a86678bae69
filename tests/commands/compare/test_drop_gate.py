"""A gate on a drop needs to know which system is the new one."""

import pytest

from judgebias import compare
from judgebias.report.gates import question


def test_the_alphabet_does_not_choose_the_baseline_of_a_drop():
    rows = [
        {"item": item, "system": system, "score": int(item % 10 < passes)}
        for item in range(100)
        for system, passes in (("ash", 3), ("birch", 8))
    ]
    with pytest.raises(AssertionError, match="system='birch'"):
        compare(rows).require(max_drop=0.02, trust_judge=True)
    gate = compare(rows, max_drop=0.02, trust_judge=True).gate
    assert (gate.exit, gate.doubts) == (2, ("guess",))
    answers = [{one.keyword: one.value for one in it.options} for it in question(gate).choices]
    results = [compare(rows, max_drop=0.02, trust_judge=True, **answer) for answer in answers]
    assert {one.system: one.gate.exit for one in results} == {"ash": 1, "birch": 0}
