"""Words as grades, pass marks and directions."""

import pandas as pd
import pytest

import judgebias
from judgebias import InputError
from judgebias.model.results import Scale
from judgebias.read.source import Source
from judgebias.report.gates import question
from judgebias.workflow.loading import load
from tests.read.tables import as_csv, grid, numbers, options_in, save


def graded(rows, **options):
    table = load(rows, **options).single()
    return numbers(table.call.value), numbers(table.human)


def test_words_and_booleans():
    words = ["pass", "Yes", "TRUE", " correct ", "good.", "Fail", "no", "false", "incorrect", "bad"]
    assert graded({"score": words, "human": words}) == ([1] * 5 + [0] * 5,) * 2
    assert graded(pd.DataFrame({"score": [True, False]}))[0] == [1, 0]
    assert graded({"score": ["pass", "failed", "NOT_PARSABLE", ""]})[0] == [1, 0, None, None]
    assert load({"score": words}).single().reading.scale == Scale(pass_fail=True)


@pytest.mark.parametrize(
    ("scores", "values", "expected"),
    [
        (["poor", "Fair", "good", "?"], "poor=1,fair=2,good=3,?=failed", [1, 2, 3, None]),
        (["correct", "partial", "incorrect"], {"partial": 0.5}, [1, 0.5, 0]),
        ([4, -1, 2.0], "-1=failed", [4, None, 2]),
        (["C", "I"], "C=pass,I=fail", [1, 0]),
    ],
)
def test_score_values(scores, values, expected):
    assert graded({"score": scores, "human": scores}, score_values=values) == (expected, expected)


@pytest.mark.parametrize(
    ("scores", "options"),
    [([4, "good"], {}), (["good", "meh"], {}), (["poor", "good"], {"score_values": "poor=2"})],
)
def test_a_word_of_unknown_worth_is_refused(scores, options):
    with pytest.raises(InputError) as caught:
        load({"score": scores}, **options)
    assert "score_values" in options_in(caught.value.text)


@pytest.mark.parametrize(
    ("score", "human", "options", "expected"),
    [
        ([2, 4, None], [5, 3, 4], {"pass_at": 4}, ([0, 1, None], [1, 0, 1])),
        ([2, 4], [1, 0], {"pass_at": 4}, ([0, 1], [1, 0])),
        ([1, 0], [3, 5], {"pass_at": 4}, ([1, 0], [0, 1])),
        ([1, 1], [1, 0], {"pass_at": 4}, ([0, 0], [0, 0])),
        ([0.2, 0.9], [1, 0], {"pass_at": 0.5}, ([0, 1], [1, 0])),
        ([0.2, 0.9], [0, 1], {"pass_at": 0.5, "lower_is_better": True}, ([1, 0], [1, 0])),
        ([2, 4], ["pass", "fail"], {"pass_at": 2, "lower_is_better": True}, ([1, 0], [1, 0])),
        ([2, 4], [0, 1], {"pass_at": 2, "lower_is_better": True}, ([1, 0], [1, 0])),
        ([0, 1], [2, 5], {"pass_at": 2, "lower_is_better": True}, ([1, 0], [1, 0])),
        ([0, 1], [2, 5], {"lower_is_better": True}, ([0, -1], [-2, -5])),
        ([2, 4], [1, 5], {"lower_is_better": True}, ([-2, -4], [-1, -5])),
        ([0, 1], ["no", "yes"], {"lower_is_better": True}, ([1, 0], [1, 0])),
        ([0, 1], ["good", "bad"], {"lower_is_better": True}, ([1, 0], [1, 0])),
        ([0.2, 0.9], ["good", "bad"], {"lower_is_better": True}, ([-0.2, -0.9], [0, -1])),
    ],
)
def test_higher_is_better_for_the_judge_and_for_people(score, human, options, expected):
    items = list(range(len(score)))
    assert graded({"score": score, "human": human}, **options) == expected
    loaded = load({"id": items, "score": score}, reference={"id": items, "human": human}, **options)
    assert numbers(loaded.reference.call.value) == expected[1]
    assert numbers(loaded.single().ungraded) == score
    assert loaded.inputs[0].notes


def toxicity(**more):
    return [
        {"item": item, "system": system, "toxicity": base + item / 1000, **more}
        for item in range(40)
        for system, base in (("old", 0.1), ("new", 0.8))
    ]


@pytest.mark.parametrize(
    ("recorded", "option", "rate"),
    [(None, False, 1), (None, True, 0), (True, False, 0), (True, True, 0), (False, False, 1)],
)
def test_a_direction_is_applied_once(recorded, option, rate):
    rows = toxicity(lower_is_better=recorded)
    result = judgebias.compare(
        rows, system="new", baseline="old", column="score=toxicity", lower_is_better=option
    )
    assert result.steps[0].estimate == rate
    [read] = result.inputs
    assert read.scale.lower_is_better == (rate == 0)
    asked = "lower_is_better" in {name for note in read.notes for name in options_in(note)}
    assert asked == (recorded is None and not option)


@pytest.mark.parametrize(
    ("command", "gate"), [("compare", {"max_drop": 0.1}), ("estimate", {"require": 0.05})]
)
def test_a_gate_does_not_guess_the_direction_of_a_fault(command, gate):
    def run(rows, **options):
        return getattr(judgebias, command)(
            rows, column="score=toxicity", trust_judge=True, **options
        )

    with pytest.raises(AssertionError, match="direction"):
        run(toxicity()).require(*gate.values())
    asked = question(run(toxicity(), **gate).gate)
    higher, lower = (
        run(toxicity(), **gate, **{one.keyword: one.value for one in choice.options})
        for choice in asked.choices
    )
    assert (lower.gate.exit, higher.gate.exit) == (1, 0)
    assert not higher.inputs[0].notes
    assert run(toxicity(lower_is_better=False), **gate).gate.exit == 0
    assert run(toxicity(lower_is_better=True), higher_is_better=True, **gate).gate.exit == 1
    with pytest.raises(InputError):
        run(toxicity(), lower_is_better=True, higher_is_better=True)


def test_directions_that_cannot_hold_are_refused(tmp_path):
    for lower in (True, False):
        save(tmp_path / f"{lower}.csv", as_csv(grid(toxicity(lower_is_better=lower))))
    with pytest.raises(InputError, match=r"True\.csv.*False\.csv"):
        load(tmp_path, column="score=toxicity")
    for rows in ({"verdict": ["a"]}, {"score": ["pass"]}):
        with pytest.raises(InputError) as caught:
            load(rows, lower_is_better=True)
        assert options_in(caught.value.text) == {"lower_is_better"}


def test_single_raters_and_usage():
    rows = {"score": [3, 5], "human_1": [2, 5], "human_2": [5, None], "cost": [0.1, "free"]}
    table = load(rows, pass_at=4).single()
    assert numbers(table.human) == [0, 1]
    assert {name: numbers(v) for name, v in table.raters.items()} == {
        "human_1": [0, 1],
        "human_2": [1, None],
    }
    assert numbers(table.usage["cost"]) == [0.1, None]
    assert graded(rows | {"human": [1, 2]})[1] == [1, 2]
    assert graded({"verdict": ["a"], "human_1": ["a"], "human_2": ["tie"]})[1] == [0.75]


def test_each_metric_gets_its_own_labels():
    rows = {"item": [1] * 3, "metric": ["tone", "facts", "wit"], "score": [1, 2, 3]}
    loaded = load(rows, reference={"item": [1, 1], "criterion": ["tone", "facts"], "human": [4, 5]})
    assert [each and numbers(each.call.value) for each in loaded.references] == [[5], [4], None]
    with pytest.raises(InputError):
        _ = loaded.reference


def test_records_have_the_labels_that_an_analysis_reads():
    pairs = [
        {"system_a": "GPT-4", "system_b": "C", "response_a": "x", "response_b": "y", "human": label}
        for label in ("gpt-4", "C", "tie", "")
    ]
    assert [record.human for record in Source(pairs).records()] == [1, 0, 0.5, None]
    assert [record.human for record in Source({"text": ["x"], "human": ["pass"]}).records()] == [1]
    with pytest.raises(InputError, match="row 1: human is 'banana'"):
        list(Source([pairs[0] | {"human": "banana"}]).records())
