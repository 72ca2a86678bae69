from dataclasses import replace

import pytest

from judgebias import InputError, compare
from tests.read.formats.samples import (
    BEST,
    OUTAGE,
    RUBRIC,
    Case,
    cases,
    pick,
    promptfoo,
    promptfoo_file,
    promptfoo_result,
    read,
    write,
)


def results(tmp_path, *rows):
    return read(write(tmp_path / "results.json", promptfoo_file(rows)))


def graded(assertion, score):
    return {"assertion": assertion, "pass": score > 0.5, "score": score}


def test_an_outage_is_a_failed_call_of_the_right_rubric(tmp_path):
    kind, brief = RUBRIC | {"value": "Is kind"}, RUBRIC | {"value": "Is brief", "metric": "brevity"}
    contains = {"type": "contains", "value": "x"}
    declared = [contains, RUBRIC, {"type": "assert-set", "assert": [kind, brief]}]
    inside = [graded(kind, 0), graded(brief, 1)]
    components = [graded(contains, 0), OUTAGE, {"pass": False, "componentResults": inside}, *inside]
    rows, _ = results(tmp_path, promptfoo_result(Case(), 0, declared, components))
    assert pick(rows, "metric", "score", "failure") == [
        ("llm-rubric", None, "judge error"),
        ("llm-rubric 2", 0, None),
        ("brevity", 1, None),
    ]


def test_newer_versions_mark_an_outage(tmp_path):
    component = graded(RUBRIC, 0) | {"metadata": {"graderError": True}}
    rows, _ = results(tmp_path, promptfoo_result(Case(), 0, [RUBRIC], [component]))
    assert pick(rows, "score", "failure") == [(None, "judge error")]


def test_a_python_assertion_is_read_if_it_names_its_judge_and_says_that_it_graded(tmp_path):
    plain = {"type": "python", "value": "output"}
    ours = plain | {"metric": "correct", "config": {"judgebias": "mine"}}
    verdict, crash = graded(ours, 0) | {"metadata": {"graderError": False}}, graded(ours, 0)
    rows, converted = results(
        tmp_path,
        promptfoo_result(Case(), 0, [plain, ours], [graded(plain, 1), verdict]),
        promptfoo_result(Case(), 1, [plain, ours], [graded(plain, 1), crash]),
    )
    assert pick(rows, "judge", "score", "failure") == [
        ("mine", 0, None),
        ("mine", None, "judge error"),
    ]
    assert "'python'" in converted.warnings[0] and not converted.unread


def test_a_python_assertion_may_say_which_variable_is_the_prompt_and_what_passes(tmp_path):
    ours = {"type": "python", "config": {"judgebias": "mine"}}
    notes = {"graderError": False, "threshold": 7, "promptVariable": "question"}
    result = promptfoo_result(
        Case(), 0, [ours], [graded(ours, 4) | {"pass": False, "metadata": notes}]
    )
    result["testCase"]["vars"]["reference"] = "Paris"
    rows, converted = results(tmp_path, result)
    assert pick(rows, "prompt", "score") == [("Question 1?", 4)]
    assert not converted.doubts


def test_the_best_of_three_beats_each_of_the_others(tmp_path):
    three = [promptfoo_result(Case(), i, [BEST], [graded(BEST, i == 1)]) for i in (2, 0, 1)]
    rows, converted = results(tmp_path, *three)
    assert pick(rows, "system_a", "system_b", "verdict", "order") == [
        ("old", "new", "b", "unknown"),
        ("new", "third", "a", "unknown"),
    ]
    assert "order they finished" in converted.blind_spots["position"]


def test_a_repeated_test_is_one_item(tmp_path):
    once = promptfoo_result(Case(), 0, [RUBRIC], [graded(RUBRIC, 1)])
    rows, _ = results(tmp_path, once, once | {"testIdx": 2})
    assert pick(rows, "item", "repeat") == [("Question 1?", 1), ("Question 1?", 2)]


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ([("gpt", "p"), ("claude", "p")], ["gpt", "claude"]),
        ([("gpt", "p"), ("claude", "q")], ["gpt / p", "claude / q"]),
        ([("gpt", "p"), ("gpt", "p")], ["gpt (1)", "gpt (2)"]),
        ([("gpt", "p"), ("gpt", "A whole prompt. " * 9)], ["p", "prompt 2"]),
    ],
)
def test_a_system_is_named_by_what_sets_it_apart(tmp_path, columns, names):
    listed = [
        promptfoo_result(Case(), i, [RUBRIC], [graded(RUBRIC, 1)], label)
        | {"provider": {"id": id_}}
        for i, (id_, label) in enumerate(columns)
    ]
    assert [row["system"] for row in results(tmp_path, *listed)[0]] == names


def test_what_is_not_read_is_said(tmp_path):
    fact = {"type": "factuality"}
    answered = promptfoo_result(Case(), 0, [RUBRIC, fact], [graded(RUBRIC, 1), graded(fact, 0)])
    rows, converted = results(tmp_path, answered)
    assert len(rows) == 1
    assert "'factuality'" in converted.warnings[0]


@pytest.mark.parametrize(("version", "is_read"), [("0.126.0", True), ("0.120.19", False)])
def test_other_graders_are_read_where_their_outages_are_marked(tmp_path, version, is_read):
    kinds = [{"type": kind} for kind in ("not-llm-rubric", "g-eval", "context-recall", "python")]
    components = [graded(kind, 0.25) for kind in [RUBRIC, *kinds]]
    components[2] |= {"metadata": {"graderError": True}}
    whole = promptfoo_file([promptfoo_result(Case(), 0, [RUBRIC, *kinds], components)])
    whole["metadata"] = {"promptfooVersion": version}
    rows, converted = read(write(tmp_path / "results.json", whole))
    more = [("not-llm-rubric", 0.25), ("g-eval", None)] * is_read
    assert pick(rows, "metric", "score") == [("llm-rubric", 0.25), *more]
    unread = converted.warnings[0]
    assert [kind["type"] in unread for kind in kinds] == [not is_read, not is_read, True, True]


def test_json_lines_give_the_same_rows(tmp_path):
    whole = promptfoo(cases(5))
    lines = write(tmp_path / "results.jsonl", whole["results"]["results"][::-1])
    assert read(lines)[0] == read(write(tmp_path / "results.json", whole))[0]


def test_a_run_without_a_judge_is_explained(tmp_path):
    with pytest.raises(InputError, match="no judge to audit"):
        results(tmp_path)


def test_a_labelled_system_is_known_for_the_graders_own_model(tmp_path):
    whole = promptfoo([replace(case, old_score=0.2, new_score=0.9) for case in cases(30)])
    for result in whole["results"]["results"]:
        provider = ["anthropic:messages:claude-opus-5", "openai:gpt-5.5"][result["promptIdx"]]
        result["provider"] = {"id": provider, "label": result["prompt"].pop("label")}
        result["testCase"]["options"]["provider"] = "openai:responses:gpt-5.5"
    path = write(tmp_path / "results.json", whole)
    result = compare(path, system="new", baseline="old", metric="llm-rubric", own_offset=0.1)
    steps = {step.name: step.estimate for step in result.steps}
    assert steps["self_corrected"] < steps["as_judged"]
