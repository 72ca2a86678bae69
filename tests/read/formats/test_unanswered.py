"""A sample without an answer is a row of every metric, apart from a judge's failure."""

import json
from dataclasses import replace

import pandas as pd
import pytest

import judgebias
from judgebias import InputError
from judgebias.table.verdict_table import NO_ANSWER
from judgebias.workflow.loading import load
from tests.read.formats import samples
from tests.read.formats.samples import BEST, JUDGE, RUBRIC, Case, inspect_log, pick, read, write

# The judge fails on the second, and the system on the third.
THREE = [Case(1), Case(2, new_score=None), Case(3, new=None, new_score=None)]
ERROR = {"message": "RuntimeError('agent crashed')"}


def with_inspect():
    log = inspect_log(THREE)
    log["samples"][2] |= {"events": [], "output": {"completion": "Let me look that up"}}
    return log


def with_promptfoo():
    export = samples.promptfoo(THREE)
    export["results"]["results"] = results = export["results"]["results"][1::2]
    for result in results:
        result["testCase"]["assert"] = [RUBRIC]
    results[2] |= {"response": {"error": "503"}, "gradingResult": None, "score": 0}
    return export


def with_deepeval(**crashed):
    run = samples.deepeval(THREE, 1)
    run["testCases"][2] |= crashed
    return run


def with_braintrust(**root):
    spans = samples.braintrust(THREE, 1)
    # The scorer of the second raised before it called its model.
    return [*spans[:3], *spans[4:6], spans[8] | {"error": "Traceback"} | root]


def with_azure(**crashed):
    export = samples.azure(THREE, 1)
    export["rows"][2] |= crashed
    return export


RUNS = {
    "inspect": with_inspect(),
    "promptfoo": with_promptfoo(),
    "deepeval": with_deepeval(),
    "deepeval, skipped": with_deepeval(metricsData=None),
    "deepeval, traced": with_deepeval(
        metricsData=None, actualOutput="None", trace={"status": "ERRORED"}
    ),
    "braintrust": with_braintrust(),
    "braintrust, scored 0": with_braintrust(scores={"Right": 0}),
    "azure": with_azure(),
    "azure, graded anyway": with_azure(**{"outputs.relevance.relevance": 1}),
    "azure, marked": with_azure(**{"inputs.response": "(Failed)"}),
    "phoenix": samples.phoenix(THREE, 1),
}


@pytest.mark.parametrize("tool", RUNS)
def test_a_crash_is_counted_for_its_system_item_and_judge(tmp_path, tool):
    loaded = load(write(tmp_path / "run.json", RUNS[tool]))
    table = loaded.single()
    assert table.call.failures() == {"judge error": 1, NO_ANSWER: 1}
    assert (len(table), len(set(table.item)), table.call.value[0]) == (3, 3, 0.75)
    assert (table.judge.names, len(table.a.system.names)) == ((JUDGE,), 1)
    assert "no answer to 1 sample" in loaded.warnings[-1]


def test_every_crashed_epoch_is_in_every_metric(tmp_path):
    log = inspect_log([Case(item) for item in range(4)])
    for sample in log["samples"]:
        sample["scores"] = {"right": {"value": {"facts": "C", "tone": "I"}}}
    crashed = {"epoch": 2, "scores": {}, "events": [], "error": ERROR}
    log["samples"][:0] = [sample | crashed for sample in log["samples"][1:]]
    path = write(tmp_path / "log.json", log)
    rows = [row for row in read(path)[0] if row["failure"]]
    assert pick(rows, "item", "repeat", "metric", "score") == [
        (item, "2", metric, None) for item in "123" for metric in ("right/facts", "right/tone")
    ]
    calls = judgebias.estimate(path, metric="right/facts").calls
    assert (calls.read, calls.used, calls.excluded) == (7, 4, {NO_ANSWER: 3})


def test_what_inspect_scored_despite_a_crash_keeps_its_score(tmp_path):
    log = inspect_log([Case(1), Case(2), Case(3)])
    log["samples"][1]["error"] = ERROR
    log["samples"][2]["scores"] = {}
    rows, _ = read(write(tmp_path / "log.json", log))
    assert pick(rows, "score", "failure") == [(0.75, None), (0.75, None), (None, "no score")]


def test_a_scorer_that_always_raised_is_still_a_metric(tmp_path):
    log = inspect_log([Case(1), Case(2)])
    for sample in log["samples"]:
        sample["events"].append({"event": "span_begin", "type": "scorer", "name": "safe"})
        sample["error"] = ERROR
    right, safe = load(write(tmp_path / "log.json", log)).tables
    assert (right.call.failures(), safe.call.failures()) == ({}, {"judge error": 2})


def test_a_phoenix_evaluator_that_always_failed_is_still_a_metric():
    failed = {"safe_execution_details": {"status": "FAILED"}}
    right, safe = load([row | failed for row in samples.phoenix(THREE[:1], 1)]).tables
    assert (right.call.failures(), safe.call.failures()) == ({}, {"judge error": 1})


def test_a_run_of_nothing_but_crashes_is_refused(tmp_path):
    log = inspect_log([THREE[2]])
    log["samples"][0]["events"] = []
    with pytest.raises(InputError, match="crashed"):
        load(write(tmp_path / "log.json", log))


def test_a_test_of_retrieval_needs_no_answer(tmp_path):
    run = samples.deepeval([replace(case, new=None) for case in THREE[:2]], 1)
    assert load(write(tmp_path / "run.json", run)).single().call.failures() == {"judge error": 1}


def test_azures_conversations_beside_single_answers_are_read():
    rows = samples.azure([Case(1), Case(2)], 1)["rows"]
    rows[1] |= {"inputs.query": None, "inputs.response": None, "inputs.conversation": "Hello."}
    assert load(pd.DataFrame(rows)).single().call.value.tolist() == [0.75, 0.75]


def test_no_one_wins_against_an_output_that_is_missing(tmp_path):
    three = [
        samples.promptfoo_result(THREE[2], i, [BEST], [{"assertion": BEST, "pass": i == 0}])
        for i in range(3)
    ]
    rows, _ = read(write(tmp_path / "results.json", samples.promptfoo_file(three)))
    assert pick(rows, "system_a", "system_b", "verdict", "failure") == [
        ("old", "new", None, NO_ANSWER),
        ("old", "third", "a", None),
        ("new", "third", None, NO_ANSWER),
    ]


def test_a_crash_is_a_battle_without_a_verdict(tmp_path):
    spans = json.loads(json.dumps(with_braintrust()).replace("Right", "Battle"))
    table = load(write(tmp_path / "run.json", spans)).single()
    assert (table.pointwise, table.call.failures()) == (False, {"judge error": 1, NO_ANSWER: 1})


@pytest.mark.parametrize(
    "row",
    [
        samples.fastchat_pair(Case(old="ERROR")),
        samples.arena_hard(Case(old="$ERROR$"), 1),
        samples.fastchat_single(Case(old="ERROR"))[0],
    ],
)
def test_a_grade_of_the_mark_of_a_failed_generation_does_not_count(tmp_path, row):
    table = load(write(tmp_path / "judgments.jsonl", [row])).single()
    assert table.call.failures() == {NO_ANSWER: 1}
    assert table.swapped.failures() == ({} if table.pointwise else {NO_ANSWER: 1})


def test_arena_hard_passes_over_a_question_without_an_answer(tmp_path):
    def given(judged):
        games = [samples.arena_hard(Case(item), 2) for item in judged]
        return load(write(tmp_path / "model_judgment" / JUDGE / "new.jsonl", games)).single()

    asked = [{"uid": item, "category": "coding", "prompt": "?"} for item in "123"]
    write(tmp_path / "question.jsonl", asked)
    answers = [{"uid": item, "messages": [{"content": {"answer": "So."}}]} for item in "12"]
    write(tmp_path / "model_answer" / "new.jsonl", answers)
    table = given([1, 2])
    assert (table.call.failures(), table.swapped.failures()) == ({NO_ANSWER: 1},) * 2
    assert (len(set(table.item)), table.b.system.names, table.reading.doubts) == (3, ("new",), ())
    [unjudged] = given([1]).reading.doubts
    assert (unjudged.code, "new on 1 question" in unjudged) == ("incomplete", True)


def test_no_judge_and_no_person_is_shown_a_crash(tmp_path):
    log, asked = with_inspect(), []
    path = write(tmp_path / "log.json", log)

    def grade(response):
        asked.append(response)
        return True

    again = judgebias.run(path, grade, scale="pass/fail")
    assert set(asked) == {Case.new}
    assert pick(again.rows, "score", "failure") == [(1, None), (1, None), (None, NO_ANSWER)]
    assert not [text for text in again.warnings if "empty response" in text]
    page = judgebias.label(path, out=tmp_path / "page.html", scale="pass/fail")
    del log["samples"][2]
    without = judgebias.label(write(path, log), out=tmp_path / "other.html", scale="pass/fail")
    assert (page.responses, page.table) == (2, without.table)
