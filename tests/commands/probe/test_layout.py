import pytest

from judgebias import Probe, probe
from judgebias.model.probe_vocabulary import PROBES
from judgebias.report.document import Exhibit
from simulators.judges import SimulatedJudge, simulated_pairs
from tests.report.reading import layout_of, line, shown

PAIRS = simulated_pairs(60)
RESPONSES = {pair[side] for pair in PAIRS for side in ("response_a", "response_b")}


def examples(result):
    blocks = [block for section in layout_of(result).sections for block in section.blocks]
    return [block for block in blocks if isinstance(block, Exhibit)]


def verdicts(example):
    return [title.split()[-1] for title, _ in example.responses]


def test_a_probe_has_the_name_that_was_typed_and_what_is_flagged_is_explained():
    judge = SimulatedJudge("verbosity", 9, noise=0)
    result = probe(PAIRS, judge, probes=["all", Probe("my_probe", str.upper)], sample=30)
    assert line(result, "verbosity ").endswith("bias")
    assert [name for name in [*PROBES, "my_probe"] if name not in shown(result)] == []
    (verbosity,) = (one for one in result.findings if one.name == "verbosity")
    assert verbosity.summary in " ".join(shown(result).split())


@pytest.mark.parametrize("bias", ["authority", "bandwagon", "sentiment"])
def test_examples_are_of_shown_biases_before_and_after_and_without_filler(bias):
    result = probe(simulated_pairs(60), SimulatedJudge(bias, 6), probes=["default", bias])
    found = examples(result)
    assert [one.title.split(":")[0] for one in found] == [bias] * 3
    for example in found:
        (_, before), (_, after) = example.responses
        assert before.text == after.before
        assert before.text in RESPONSES
        assert example.context[0][1].text in RESPONSES
        assert len(set(verdicts(example))) == 2


def test_what_a_note_adds_is_the_note_alone():
    result = probe(PAIRS, SimulatedJudge("bandwagon", noise=0), probes="bandwagon")
    assert len(examples(result)) == 3
    for example in examples(result):
        after = example.responses[1][1]
        assert after.text.removesuffix(after.before).count(".") == 1
        assert verdicts(example) in (["lost", "won"], ["tied", "won"])
