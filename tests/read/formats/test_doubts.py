"""What a harness's file leaves open stops a gate, and a sound file leaves nothing open."""

import pytest

from judgebias.model.text import Blank, Option
from judgebias.workflow.loading import load
from tests.read.formats import samples
from tests.read.formats.samples import RUBRIC, Case, cases, inspect_log, write


def doubts(source, **reading):
    """Those of the file. Which way a metric runs is a matter of its name."""
    every = [doubt for one in load(source, **reading).inputs for doubt in one.doubts]
    return [doubt for doubt in every if doubt.code != "direction"]


def is_incomplete(source, said):
    [doubt] = doubts(source)
    assert doubt in load(source).warnings
    return (doubt.code, doubt.choices, said in doubt) == ("incomplete", (), True)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"status": "cancelled"}, "did not finish"),
        ({"results": {"total_samples": 9}}, "4 of the 9"),
    ],
)
def test_an_inspect_run_that_lacks_samples(tmp_path, change, said):
    log = inspect_log(cases(4)) | {"results": {"total_samples": 4}}
    assert doubts(write(tmp_path / "log.json", log)) == []
    assert is_incomplete(write(tmp_path / "short.json", log | change), said)


def test_invalidated_samples(tmp_path):
    log = inspect_log(cases(4))
    log["samples"][0]["invalidation"] = {"author": "Ann"}
    assert is_incomplete(write(tmp_path / "log.json", log), "inspect eval-retry")


def test_a_file_that_is_cut_off(tmp_path):
    path = write(tmp_path / "samples.jsonl", samples.lm_eval(cases(4), 0))
    path.write_text(path.read_text()[:-40])
    assert is_incomplete(path, "line 4")


def test_questions_that_were_never_judged(tmp_path):
    write(tmp_path / "model_answer" / "old.jsonl", [])
    write(tmp_path / "question.jsonl", [{"question_id": n, "turns": ["?"]} for n in range(4)])
    rows = [samples.fastchat_pair(case) for case in cases(4)]
    assert doubts(write(tmp_path / "model_judgment" / "all.jsonl", rows)) == []
    assert is_incomplete(write(tmp_path / "model_judgment" / "some.jsonl", rows[:1]), "3 questions")


def test_langfuses_pages_are_whole_only_together(tmp_path):
    def page(number, source="EVAL"):
        data = [samples.langfuse(f"t{number}{n}", n, source) for n in range(2)]
        meta = {"page": number, "limit": 2, "totalItems": 4, "totalPages": 2}
        return {"data": data, "meta": meta}

    first, second = (write(tmp_path / f"{n}.json", page(n)) for n in (1, 2))
    labels = write(tmp_path / "labels.json", page(1, "ANNOTATION"))
    assert is_incomplete(first, "2 of its 4")
    assert is_incomplete([first, second, labels], "6 of its 8")
    assert doubts([first, second]) == []
    assert doubts(write(tmp_path / "both.jsonl", [page(1), page(2)])) == []


@pytest.mark.parametrize("key", ["events", "data"])
def test_braintrusts_pages_end_with_one_that_has_no_cursor(tmp_path, key):
    spans = samples.braintrust([Case(1), Case(2)], 1)
    spans = [span | {"id": span["span_id"], "_xact_id": "9"} for span in spans]
    older = spans[1] | {"_xact_id": "8", "scores": {"Right": 0}}
    pages = [{key: spans[:3], "cursor": "a"}, {key: [older, *spans[3:]], "cursor": "b"}, {key: []}]
    assert is_incomplete(write(tmp_path / "page.json", pages[0]), "`cursor`")
    whole = write(tmp_path / "pages.jsonl", pages)
    assert (doubts(whole), load(whole).single().call.value.tolist()) == ([], [0.75, 0.75])


def test_a_braintrust_crash_that_belongs_to_either_model(tmp_path):
    spans = samples.braintrust([Case(1)], 0) + samples.braintrust([Case(2)], 1)
    crash = {"span_id": "c", "root_span_id": "c", "input": "Why?", "error": "down"}
    assert is_incomplete(write(tmp_path / "run.json", [*spans, crash]), "name no model")


def test_a_promptfoo_run_that_may_lack_results(tmp_path):
    one = samples.promptfoo_result(Case(), 0, [RUBRIC], [{"assertion": RUBRIC, "score": 1}])
    assert is_incomplete(write(tmp_path / "results.jsonl", [one]), "whether promptfoo finished")
    run = samples.promptfoo_file([one])
    run["results"] |= {"prompts": [{}], "stats": {"successes": 1}}
    assert doubts(write(tmp_path / "whole.json", run | {"config": {"tests": [{}]}})) == []
    short = write(tmp_path / "short.json", run | {"config": {"tests": [{}, {}]}})
    assert is_incomplete(short, "did not finish")
    run["results"]["stats"]["failures"] = 2
    assert is_incomplete(write(tmp_path / "passes.json", run), "1 of promptfoo's 3")


def with_rule(score):
    rule = {"type": "contains", "value": "x"}
    components = [
        {"assertion": RUBRIC, "pass": True, "score": 1},
        {"assertion": rule, "pass": bool(score), "score": score},
    ]
    return samples.promptfoo_file([samples.promptfoo_result(Case(), 0, [RUBRIC, rule], components)])


def with_words():
    log = inspect_log([Case(1), Case(2)])
    for sample, word in zip(log["samples"], [None, "unsafe"], strict=True):
        sample["scores"]["safety"] = {"value": word}
    return log


def with_steps():
    run = samples.deepeval([Case()], 0)
    run["testCases"][0]["trace"] = {"toolSpans": [{"metricsData": [{"name": "Tool", "score": 0}]}]}
    return run


@pytest.mark.parametrize(
    ("export", "read", "unread"),
    [
        (with_rule(0), "llm-rubric", "contains"),
        (with_words(), "right", "safety"),
        (with_steps(), "Right", "Tool"),
    ],
)
def test_a_metric_that_was_not_read(tmp_path, export, read, unread):
    path = write(tmp_path / "run.json", export)
    [doubt] = doubts(path)
    assert doubt.code == "unused_column"
    assert [choice.options for choice in doubt.choices] == [
        (Option("ignore", unread),),
        (Option("metric", Blank("NAME")),),
    ]
    assert doubts(path, metric=read) == doubts(path, ignore=unread) == []


def test_an_assertion_that_every_output_met_is_no_doubt(tmp_path):
    assert doubts(write(tmp_path / "run.json", with_rule(1))) == []


def test_alpaca_evals_order_is_a_guess_without_logprobs(tmp_path):
    rows = [samples.alpaca_eval(case) for case in cases(20)]
    assert doubts(write(tmp_path / "checked.json", rows)) == []
    path = write(tmp_path / "annotations.json", [row | {"raw_completion": None} for row in rows])
    [doubt] = doubts(path)
    assert (doubt.code, len(doubt.choices)) == ("guess", 2)
    for (option,) in (choice.options for choice in doubt.choices):
        assert doubts(path, order=option.value) == []
    guessed, told = load(path).single(), load(path, order="shown").single()
    assert guessed.swapped.made().tolist() == told.swapped.made().tolist()


@pytest.mark.parametrize(
    "pattern",
    [
        "arena_hard/model_judgment",
        "deepeval*/*",
        "fastchat/*",
        "inspect/*",
        "lm_eval/*",
        "promptfoo*/*",
    ],
)
@pytest.mark.slow
def test_the_tools_own_files_raise_none(data, pattern):
    paths = list((data / "formats").glob(pattern))
    assert paths
    assert [doubt for path in paths for doubt in doubts(path)] == []
