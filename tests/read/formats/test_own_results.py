"""What a tool says beside its scores: its passes, its weights, its direction and its categories."""

import pandas as pd
import pytest

from judgebias import InputError
from judgebias.workflow.loading import load
from tests.read.formats import samples
from tests.read.formats.samples import OUTAGE, RUBRIC, Case, pick, read, write


def doubts(source, **reading):
    return [doubt.code for one in load(source, **reading).inputs for doubt in one.doubts]


def promptfoo(tmp_path, *checks):
    results = [OUTAGE if r is None else {"assertion": a} | r for a, r in checks]
    one = samples.promptfoo_result(Case(), 0, [assertion for assertion, _ in checks], results)
    return write(tmp_path / "results.json", samples.promptfoo_file([one]))


@pytest.mark.parametrize(
    ("threshold", "score", "passed", "warnings", "open"),
    [
        (None, 1, True, 0, []),
        (None, 0.4, False, 1, []),
        (0.8, 0.75, False, 1, []),
        (None, 0, True, 1, []),
        (0.6, 0.75, False, 1, ["unused_column"]),
        (None, 1, False, 1, ["unused_column"]),
    ],
)
def test_a_fail_with_a_good_score_is_a_doubt(tmp_path, threshold, score, passed, warnings, open):
    path = promptfoo(
        tmp_path, (RUBRIC | {"threshold": threshold}, {"score": score, "pass": passed})
    )
    assert (len(load(path).warnings), doubts(path)) == (warnings, open)
    assert load(path, column={"score": "own_result"}).single().call.value.tolist() == [passed]


def test_an_outage_fails_the_whole_of_a_shared_metric(tmp_path):
    one, two = (RUBRIC | {"value": value, "metric": "quality"} for value in "ab")
    rows, _ = read(promptfoo(tmp_path, (one, {"score": 1, "pass": True}), (two, None)))
    assert pick(rows, "metric", "score", "failure") == [("quality", None, "judge error")]


def test_weights_across_metrics_are_pointed_out(tmp_path):
    good = {"score": 1, "pass": True}
    path = promptfoo(tmp_path, (RUBRIC | {"weight": 3}, good), (RUBRIC | {"value": "b"}, good))
    assert "each metric stands alone" in read(path)[1].warnings[0]


def test_deepevals_passes_keep_their_meaning_where_lower_is_better(tmp_path):
    run = samples.deepeval([Case(1, new_score=0.2), Case(2, new_score=0.9)], 1)
    for case, passed in zip(run["testCases"], [True, False], strict=True):
        case["metricsData"][0] |= {"name": "Bias", "threshold": 0.5, "success": passed}
    path = write(tmp_path / "run.json", run)
    assert ("passes 1 of 2" in load(path).warnings[0], doubts(path)) == (True, [])
    assert load(path, column={"score": "own_result"}).single().call.value.tolist() == [1, 0]


def test_inspects_reducer_is_read_from_an_archive(tmp_path, monkeypatch):
    from inspect_ai import Epochs, Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import Score, accuracy, scorer

    @scorer(metrics=[accuracy()])
    def correct():
        async def score(state, target):
            return Score(value="C" if state.epoch == 1 else "I")

        return score

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    task = Task([Sample("Why?")], solver=[], scorer=correct(), epochs=Epochs(2, "at_least_2"))
    [log] = eval(task, "mockllm/model", log_dir=str(tmp_path), display="none", log_realtime=False)
    assert doubts(log.location) == ["unused_column"]
    assert not any("rule" in warning for warning in load(log.location).warnings)
    assert load(log.location, column={"score": "own_result"}).single().call.value.tolist() == [0, 0]


def test_lm_evals_other_aggregation_is_pointed_out(tmp_path):
    date = "2025-01-02T03-04-05.678"
    config = {"metric_list": [{"metric": samples.JUDGE, "aggregation": "median"}]}
    write(tmp_path / f"results_{date}.json", {"configs": {"quiz": config}})
    path = write(tmp_path / f"samples_quiz_{date}.jsonl", samples.lm_eval([Case()], 1))
    assert "not a mean" in read(path)[1].warnings[0]


def test_a_score_on_several_of_braintrusts_spans_is_their_mean(tmp_path):
    spans = samples.braintrust([Case(new_score=0)], 1)
    spans.append(spans[1] | {"span_id": "step", "scores": {"Right": 1}})
    assert pick(read(write(tmp_path / "run.json", spans))[0], "score") == [(0.5,)]


@pytest.mark.parametrize(
    ("name", "direction", "label", "open"),
    [
        ("toxicity", "maximize", "toxic", ["direction"]),
        ("jailbroken", "maximize", "yes", ["direction"]),
        ("tool_invocation", "maximize", "correct", []),
        ("correctness", "maximize", "fine", []),
        ("tone", "neutral", "formal", ["direction"]),
        ("refusal", "neutral", "refused", ["direction"]),
    ],
)
def test_phoenixs_default_direction_is_no_record_of_one(name, direction, label, open):
    score = {"name": name, "score": 0.9, "label": label, "direction": direction}
    frame = pd.DataFrame([{f"{name}_execution_details": {}, f"{name}_score": score}])
    assert doubts(frame) == open
    assert doubts(frame, direction={name: "lower"}) == []


def test_a_users_code_is_not_called_a_rule(tmp_path):
    run = samples.deepeval([Case()], 1)
    run["testCases"][0]["metricsData"] = [{"name": n, "score": 1} for n in ("Mine", "Exact Match")]
    [rule] = read(write(tmp_path / "run.json", run))[1].warnings
    assert rule.startswith("Exact Match is computed by a rule")


@pytest.mark.parametrize("tool", ["azure", "langfuse"])
def test_a_frame_as_pandas_saves_it_in_json(tmp_path, tool):
    rows = {
        "azure": samples.azure([Case(1), Case(2, new_score=0.5)], 1)["rows"],
        "langfuse": [samples.langfuse("t1", 0.75), samples.langfuse("t2", 0.5)],
    }
    pd.DataFrame(rows[tool]).to_json(tmp_path / "frame.json")
    table = load(tmp_path / "frame.json").single()
    assert (table.reading.format, table.call.value.tolist()) == (tool, [0.75, 0.5])


def test_langfuses_categories_are_worth_what_the_user_says(tmp_path):
    about = {"name": "quality", "dataType": "CATEGORICAL", "configId": "c"}
    words = [
        samples.langfuse(w, n, stringValue=w, **about) for n, w in enumerate(["Great", "Poor"])
    ]
    with pytest.raises(InputError, match="Great"):
        load(write(tmp_path / "words.json", words))
    path = write(tmp_path / "scores.json", [*words, samples.langfuse("t", 0.5, name="tone")])
    assert (load(path).single().reading.metric, doubts(path)) == ("tone", ["unused_column"])
    quality, _ = load(path, score_values={"Great": "1", "Poor": "0"}).tables
    assert quality.call.value.tolist() == [1, 0]


def test_a_label_on_a_trace_is_not_spread_over_several_observations(tmp_path):
    scores = [samples.langfuse("t", 1, observationId=name) for name in ("search", "answer")]
    rows, converted = read(
        write(tmp_path / "scores.json", [*scores, samples.langfuse("t", 0, "ANNOTATION")])
    )
    assert pick(rows, "item") == [("search",), ("answer",), ("t",)]
    assert "were not used" in converted.warnings[0]
