"""DeepEval, lm-evaluation-harness and Braintrust, where a file is one system's scores."""

import csv
import json

from judgebias.read.source import Source
from tests.read.formats.samples import (
    JUDGE,
    Case,
    braintrust,
    deepeval,
    lm_eval,
    pick,
    read,
    write,
)

TWO = [Case(1), Case(2, new_score=None)]
READ = [("Question 1?", Case.new, 0.75, None), ("Question 2?", Case.new, None, "judge error")]


def scores(rows):
    return pick(rows, "prompt", "response", "score", "failure")


def test_deepeval_in_both_of_its_files(tmp_path):
    rows, _ = read(write(tmp_path / "run.json", deepeval(TWO, 1)))
    assert scores(rows) == READ
    assert read(write(tmp_path / ".latest.json", {"testRunData": deepeval(TWO, 1)}))[0] == rows


def test_deepeval_conversations_and_an_unnamed_system(tmp_path):
    turns = [{"role": role, "content": role} for role in ["user", "assistant"] * 2]
    case = {"name": "c", "turns": turns, "metricsData": [{"name": "Tone", "score": 1}]}
    rows, _ = read(write(tmp_path / "monday.json", {"conversationalTestCases": [case]}))
    assert pick(rows, "system", "response") == [("monday", "assistant\n\nassistant")]


def test_runs_of_one_model_are_two_systems_only_if_they_overlap(tmp_path):
    def systems(*runs):
        paths = [
            write(tmp_path / name / "run.json", run) for name, run in zip("xy", runs, strict=True)
        ]
        return [read(path, among=paths)[0][0]["system"] for path in paths]

    run = deepeval(TWO, 0, "gpt")
    assert systems(run, deepeval(TWO, 1, "gpt")) == ["gpt (x)", "gpt (y)"]
    assert systems(run, deepeval([Case(3)], 0, "gpt")) == ["gpt", "gpt"]
    assert systems(run, json.loads(json.dumps(run).replace(JUDGE, "other"))) == ["gpt", "gpt"]


def test_lm_eval_takes_its_names_from_the_files_around_it(tmp_path):
    date = "2025-01-02T03-04-05.678"
    path = write(tmp_path / "org__model" / f"samples_my_task_{date}.jsonl", lm_eval(TWO, 1))
    rows, converted = read(path)
    assert scores(rows) == READ
    assert pick(rows[:1], "system", "item", "doc.level") == [("org__model", "my_task/1", "easy")]
    assert converted.warnings == []
    totals = {"results": {}, "configs": {}, "versions": {}, "model_name": "org/model"}
    assert read(write(path.with_name(f"results_{date}.json"), totals))[0] == []
    assert read(path)[0][0]["system"] == "org/model"


def test_lm_eval_keeps_filters_apart_and_points_out_rules(tmp_path):
    [row] = lm_eval([Case()], 1)
    row |= {"metrics": ["exact_match", "bleu"], "exact_match": 1, "bleu": ["a", "b"]}
    rows, converted = read(write(tmp_path / "s.jsonl", [row, row | {"filter": "strict"}]))
    assert [row["metric"] for row in rows] == ["exact_match", "exact_match,strict"]
    rule, unread, _ = converted.warnings
    assert rule.startswith("exact_match is computed by a rule")
    assert unread.startswith("bleu was not read")


def test_lm_eval_counts_a_stray_word_among_scores_as_a_failed_call(tmp_path):
    [row] = lm_eval([Case()], 1)
    rows, converted = read(write(tmp_path / "s.jsonl", [row | {"referee": v} for v in ("n/a", 1)]))
    assert [row["failure"] for row in rows] == ["unreadable reply", None]
    assert converted.warnings == []


def test_braintrust_spans_in_each_wrapping(tmp_path):
    spans = braintrust(TWO, 1)
    for name, content in ("a.json", spans), ("b.jsonl", spans), ("c.json", {"events": spans}):
        rows, _ = read(write(tmp_path / name, content))
        assert scores(rows) == READ
        assert set(pick(rows, "system", "judge", "metric")) == {("new", JUDGE, "Right")}


def test_braintrust_cases_as_csv(tmp_path):
    with (tmp_path / "trial.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ["input", "output", "expected", "scores", "metadata"],
                ["Question 1?", json.dumps(Case.new), "", '{"Right": 0.75}', "null"],
                ["Question 2?", Case.new, "", '{"Right": 0}', '{"scorer_errors": {"Right": "x"}}'],
            ]
        )
    rows, _ = read(tmp_path / "trial.csv", format="braintrust")
    assert scores(rows) == READ
    [table] = Source(tmp_path / "trial.csv").tables()
    assert (table.reading.format, table.a.system.names) == ("braintrust", ("trial",))


def test_battle_is_a_pair_in_one_fixed_order(tmp_path):
    paths = [
        write(tmp_path / f"{n}.json", braintrust([Case(new_score=1)], 1, "Battle")) for n in "xy"
    ]
    rows, converted = read(paths[0], among=paths)
    assert pick(rows, "system_a", "system_b", "response_b", "p_a") == [
        ("new (x)", "expected", Case.old, 1)
    ]
    assert "output first" in converted.blind_spots["position"]
