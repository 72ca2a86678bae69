"""A bias that a probe finds is gone after its fix, by keyword and by `debias` alike."""

import pytest

from judgebias import debias, probe
from simulators.judges import SimulatedJudge, simulated_pairs

PAIRS = simulated_pairs(150)
FIXES = {"position": {}, "formatting": {"strip_formatting": True}, "identity": {"mask_names": True}}


def finding(bias, judge, **keywords):
    found = {f.name: f for f in probe(PAIRS, judge=judge, probes=[bias], **keywords).findings}
    return found[bias]


@pytest.mark.parametrize("bias", FIXES)
@pytest.mark.slow
def test_the_planted_bias_is_gone(bias):
    judge = SimulatedJudge(bias, noise=0.3)
    before = finding(bias, judge)
    after = finding(bias, debias(judge, **FIXES[bias]))
    assert before.status == "bias"
    assert before.estimate - before.baseline > 0.25
    assert after.status in ("clear", "inconclusive")
    assert after.estimate == pytest.approx(after.baseline, abs=0.04)
    assert finding(bias, judge, debias=True, **FIXES[bias]).estimate == after.estimate


@pytest.mark.parametrize("bias", ["formatting", "identity"])
def test_both_orders_alone_do_not_hide_other_biases(bias):
    assert finding(bias, debias(SimulatedJudge(bias, noise=0.3))).status == "bias"
