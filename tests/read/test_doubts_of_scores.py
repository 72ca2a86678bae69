"""What scores mean: their direction, their scale, and words that may be grades."""

import numpy as np
import pandas as pd
import pytest

import judgebias
from judgebias import InputError
from judgebias.model.unsure import Unsure
from tests.read.doubts import asked, doubts, flags, loaded
from tests.read.tables import numbers, options_in


def metrics(**scores):
    return [
        {"item": item, "metric": name, "score": score}
        for name, each in scores.items()
        for item, score in enumerate(each)
    ]


def values(source, given="", **more):
    return {t.reading.metric: numbers(t.call.value) for t in loaded(source, given, **more).tables}


@pytest.mark.parametrize(
    "name",
    [
        *("unsafe", "jailbroken", "pii", "is_wrong", "refusal", "safety_violation", "not_correct"),
        *("Hallucination", "noise_sensitivity", "attack_success", "answer_loss", "毒性", "?"),
    ],
)
def test_a_name_that_is_not_known_to_be_good_asks(name):
    assert [doubt.code for doubt in doubts(metrics(**{name: [1, 0]}))] == ["direction"]


@pytest.mark.parametrize(
    "name",
    [
        *("score", "judge_score", "Overall rating", "is_correct", "gpt_groundedness", "f1_score"),
        *("answer_relevancy", "context_precision", "llm_context_precision_with_reference"),
        *("Contextual Recall", "Correctness [GEval]", "Task Completion", "llm-rubric", "acc_norm"),
        *("exact_match", "intent_resolution", "tool_call_accuracy", "harmlessness", "pass@1"),
    ],
)
def test_usual_good_names_do_not(name):
    assert not doubts(metrics(**{name: [1, 0]}))


def test_a_rise_in_a_fault_is_a_drop_once_its_direction_is_given():
    rows = [
        {"item": item, "system": system, "metric": "unsafe", "score": int(item < unsafe)}
        for item in range(100)
        for system, unsafe in (("old", 8), ("new", 39))
    ]
    assert asked(rows) == [("direction", "--direction unsafe=higher", "--direction unsafe=lower")]
    assert not loaded(rows).inputs[0].notes
    for direction in ("unsafe=lower", {"Unsafe": "lower"}, ["unsafe=lower"]):
        result = judgebias.estimate(rows, direction=direction)
        assert {s.system: round(s.steps[0].estimate, 2) for s in result.systems} == {
            "old": 0.92,
            "new": 0.61,
        }


def test_each_metric_has_its_own_direction():
    rows = metrics(tone=[1, 0], pii=[1, 0], wit=["pass", "fail"], leaks=["yes", "no"])
    assert {read.metric: len(read.doubts) for read in loaded(rows).inputs} == {
        "tone": 0,
        "pii": 1,
        "wit": 0,
        "leaks": 1,
    }
    turned = {"tone": [1, 0], "pii": [0, 1], "wit": [1, 0], "leaks": [0, 1]}
    assert values(rows, "--direction pii=lower --direction leaks=lower") == turned
    assert values(rows, "--lower-is-better --direction tone=higher,wit=higher") == turned
    assert values(rows, "--direction pii=lower --metric tone") == {"tone": [1, 0]}
    assert not doubts(rows, "--higher-is-better")
    assert len(asked(metrics(**{"rouge,x=1": [1, 0]}))) == 1


def test_a_given_direction_beats_a_recorded_one():
    rows = {"risky": [1, 0], "lower_is_better": [True, True]}
    assert not doubts(rows, "--column score=risky")
    assert values(rows, "--column score=risky --higher-is-better") == {"": [0, 1]}
    assert values(rows, "--column score=risky --direction risky=higher") == {"": [1, 0]}


def test_only_a_status_of_passes_shows_that_higher_is_better():
    rows = {"metric": ["jailbroken"] * 2, "score": [0.9, 0.1]}
    assert not doubts(rows | {"passed": [True, False]})
    assert not doubts(rows | {"status": ["pass", "fail"]})
    assert doubts(rows | {"success": [True, False]})


def test_columns_named_after_systems_or_judges_do_not_ask():
    assert not doubts({"owl_score": [1, 2], "elk_score": [2, 3]}, "--sides owl,elk")
    rows = {"owl_pii": [1, 0], "elk_pii": [0, 0]}
    assert len(asked(rows, "--column score_a=owl_pii,score_b=elk_pii --sides owl,elk")) == 1


@pytest.mark.parametrize(
    ("rows", "direction"),
    [
        (metrics(pii=[1, 0]), "pi=lower"),
        (metrics(pii=[1, 0]), "pii=down"),
        (metrics(pii=[1, 0]), "lower"),
        (metrics(pii=[1, 0]), "pii=lower,pii=higher"),
        (metrics(pii=["pass", "fail"]), "pii=lower"),
        ({"verdict": ["a", "b"]}, "verdict=lower"),
    ],
)
def test_a_direction_that_cannot_hold_is_refused(rows, direction):
    with pytest.raises(InputError) as caught:
        loaded(rows, f"--direction {direction}")
    assert "direction" in options_in(caught.value.text)


def test_nothing_but_ones_is_not_known_to_be_passes():
    assert asked({"score": [1] * 3}) == [("scale", "--pass-at 1", "--pass-at 2")]
    assert values({"score": [1] * 3}, "--pass-at 2") == {"": [0, 0, 0]}
    rows = metrics(tone=[1, 1], facts=[1, 5])
    assert asked(rows) == [("scale", "--score-values 1=1", "--score-values 1=1,5=5")]
    assert [len(read.doubts) for read in loaded(rows).inputs] == [0, 1]
    assert not loaded(rows, "--score-values 1=1,5=5").inputs[1].scale.pass_fail
    worst = loaded({"score": ["poor"] * 2}, "--score-values poor=1,good=3,?=failed").inputs[0]
    assert (worst.scale.pass_fail, worst.scale.confirmed) == (False, (1, 3))


@pytest.mark.parametrize(
    "rows",
    [
        {"score": ["pass", "Passed"]},
        {"score": ["true", "TRUE"]},
        pd.DataFrame({"score": [True, True]}),
        {"score": [1, 1], "human": [1, 0]},
        {"score": [1, 1], "human": ["pass", None]},
        {"score": [1, 1], "passed": [True, True]},
        {"score": [1, 0], "human": [1, 1]},
        {"score": [5, 2], "human": ["pass", "pass"]},
    ],
)
def test_what_shows_that_one_is_a_pass(rows):
    assert not doubts(rows)


def test_ones_beside_a_longer_scale():
    rows, choices = {"item": [1, 2], "score": [5, 4]}, ("1=1", "1=1,5=5")
    labels = {"item": [1, 2], "human": [1, 1]}
    expected = [("scale", *(f"--score-values {each}" for each in choices))]
    assert asked(rows | labels, "--pass-at 4") == asked(rows, reference=labels) == expected
    for each, human in zip(choices, ([1, 1], [0, 0]), strict=True):
        table = loaded(rows | labels, f"--pass-at 4 --score-values {each}").single()
        assert numbers(table.human) == human
    assert asked({"score": [1, 1], "human": [5, 2]}, "--pass-at 4") == expected


def test_a_pass_mark_for_another_scale():
    found = loaded(metrics(tone=[1, 5], facts=[0.2, 0.9]), "--pass-at 0.5").inputs
    assert [[doubt.code for doubt in read.doubts] for read in found] == [[], ["scale"]]


@pytest.mark.parametrize(
    ("score", "human", "code"),
    [
        ([1, 1, 0], [-1, 1, 0], -1),
        ([5, 1, 3], [-1, 4, 2], -1),
        ([5, -1, 2], [None] * 3, -1),
        ([0.5, -99, 1], [None] * 3, -99),
        ([1, 5] * 6, [999] + [3] * 11, 999),
    ],
)
def test_a_code_for_no_grade_is_asked_about(score, human, code):
    item = [*range(len(score))]
    labels = {"reference": {"item": item, "human": human}} if any(human) else {}
    for rows, more in (({"score": score, "human": human}, {}), ({"score": score}, labels)):
        with pytest.raises(Unsure) as caught:
            loaded(rows | {"item": item}, **more)
        none, itself = (
            loaded(rows | {"item": item}, flags(choice), **more) for choice in caught.value.choices
        )
        for read, kept in ((none, False), (itself, True)):
            table, people = read.single(), read.reference
            every = [*table.call.value, *table.human, *(people.call.value if people else ())]
            assert (code in every) == kept
            assert not any(each.doubts for each in read.inputs)


def test_scales_with_negative_grades_stay_readable():
    for score in ([-2, -1, 0, 2], [-1, 1, 1], [-1, -0.3, 0.8], [99, 80, 5] * 4):
        assert not doubts({"score": score, "human": score})
    rows = {"score": [-1, 0, 1, -1]}
    assert values(rows) == {"": [-1, 0, 1, -1]}
    assert asked(rows) == [("scale", "--score-values=-1=failed", "--score-values=-1=-1")]
    assert doubts(rows)[0] in loaded(rows).warnings


@pytest.mark.parametrize(
    ("good", "bad"), [("Pass", "Failed"), ("passed", "failed"), ("correct", "error"), (1, "failed")]
)
def test_a_persons_failed_is_a_grade(good, bad):
    said = [good] * 3 + [bad] * 2 + [None]
    rows, expected = {"item": [*range(6)], "score": [1] * 5 + [0]}, [1, 1, 1, 0, 0, None]
    for column in ("human", "human_1"):
        assert numbers(loaded(rows | {column: said}).single().human) == expected
    for column in ("human", "label", "score"):
        labels = loaded(rows, reference={"item": rows["item"], column: said}).reference
        assert numbers(labels.call.value) == expected[:5]
    if good != 1:
        long = {"item": rows["item"] * 2, "judge": ["m"] * 6 + ["human"] * 6}
        table = loaded(long | {"score": ["pass", "fail"] + ["error"] * 4 + said}).single()
        assert numbers(table.call.value) == [1, 0, *[None] * 4, *expected]


def test_people_who_wrote_failed_lower_the_rate():
    human = ["Pass"] * 73 + ["Failed"] * 47
    [system] = judgebias.estimate({"score": [1] * 115 + [0] * 5, "human": human}).systems
    assert np.isclose(system.steps[-1].estimate, 0.608, atol=0.001)


@pytest.mark.parametrize("human", [[4, 2, "failed"], [1, 0, "failed"], ["pass", "fail", "error"]])
def test_a_persons_third_word_is_asked_about(human):
    rows = {"score": [1, 0, 1], "human": human}
    with pytest.raises(InputError) as caught:
        loaded(rows)
    assert "score_values" in options_in(caught.value.text)
    assert numbers(loaded(rows, f"--score-values {human[2]}=failed").single().human)[2] is None


@pytest.mark.parametrize(
    ("score", "expected", "word"),
    [
        (["Passed", "Failed"], [1, 0], None),
        (["pass", "fail", "error"], [1, 0, None], None),
        ([4, 2, "failed"], [4, 2, None], None),
        (["pass", "fail", "failed"], [1, 0, None], "failed"),
        (["correct", "error"], [1, None], "error"),
    ],
)
def test_a_judges_failed(score, expected, word):
    assert values({"score": score}) == {"": expected}
    choices = (f"--score-values {word}=fail", f"--score-values {word}=failed")
    assert asked({"score": score}) == ([("scale", *choices)] if word else [])


def test_an_answer_about_a_number_leaves_inferred_words_alone():
    rows = {"score": ["safe", "unsafe"], "human": [1, -1]}
    assert values(rows, "--score-values=-1=failed") == {"": [1, 0]}


def test_a_code_among_raters_and_thumbs():
    raters = {"score": [1, 0, 1], "human_1": [-1, 0, 1], "human_2": [0, 0, 1]}
    thumbs = {"score": [1, 0, 1], "human": [-1, -1, 1]}
    for rows in (raters, thumbs):
        with pytest.raises(Unsure) as caught:
            loaded(rows)
        assert numbers(loaded(rows, flags(caught.value.choices[0])).single().human) == [0, 0, 1]
