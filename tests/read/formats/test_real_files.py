"""Files that the harnesses themselves wrote."""

import json

import pytest

import judgebias
from judgebias import InputError
from judgebias.table.makers import kinship
from tests.read.formats.samples import pick, read


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


def test_alpaca_eval_gives_the_published_win_rate_and_a_position_finding(data):
    path = data / "alpaca_eval" / "annotations.json"
    as_judged = by_name(judgebias.compare(path).to_dict()["steps"])["as_judged"]
    assert (as_judged["estimate"], as_judged["n"]) == (pytest.approx(0.0918, abs=5e-5), 805)
    audit = judgebias.audit(path).to_dict()
    position = by_name(audit["findings"])["position"]
    assert position["evidence"] == "experiment"
    assert not any("seed" in warning for warning in audit["warnings"])

    # The logprobs alone give the first slot's share, with no recovered order.
    calls = [row["raw_completion"] for row in json.loads(path.read_text()) if row["raw_completion"]]
    best = [call["logprobs"]["content"][0]["top_logprobs"][0]["token"] for call in calls]
    assert position["estimate"] == pytest.approx(best.count("m") / len(best), abs=0.01)


def test_a_model_judged_against_itself_wins_half_without_bias(data):
    path = data / "formats/arena_hard/model_judgment/gpt-4o/llama_3_8B.jsonl"
    estimates = [step.estimate for step in judgebias.compare(path).steps]
    assert (min(estimates), max(estimates)) == pytest.approx((0.5, 0.5), abs=0.005)
    assert "bias" not in {each["status"] for each in judgebias.audit(path).to_dict()["findings"]}


def test_a_whole_arena_hard_folder_is_ranked(data):
    systems = judgebias.rank(data / "formats/arena_hard").to_dict()["systems"]
    assert [each["system"] for each in systems] == ["llama_3_8B", "llama_3_8B (copy)", "orca_8B"]


def test_arena_hard_prompts_hold_the_answer_files_texts(data):
    folder = data / "formats/arena_hard"
    lines = (folder / "model_answer/orca_8B.jsonl").read_text().split("\n")[:-1]
    answers = {
        (answer["question_id"], answer["choices"][0]["turns"][0]["content"])
        for answer in map(json.loads, lines)
    }
    rows, _ = read(folder / "model_judgment/gpt-4o/orca_8B.jsonl")
    assert set(pick(rows, "item", "response_b")) == answers


@pytest.mark.parametrize(
    ("name", "calls", "excluded"),
    [
        ("fastchat/gpt-4_pair.jsonl", 14, {}),
        ("fastchat/gpt-4_single.jsonl", 80, {}),
        ("promptfoo/results.json", 9, {"judge error": 3, "unreadable reply": 3}),
        ("deepeval/test_run.json", 2, {"judge error": 1}),
        ("inspect/theory-of-mind.eval", 100, {}),
        ("inspect/vitals-r-eval-1.json", 26, {}),
        ("lm_eval/samples_math_perturbed_full.jsonl", 10, {}),
    ],
)
def test_each_sample_is_audited_with_its_texts(data, name, calls, excluded):
    counted = judgebias.audit(data / "formats" / name).to_dict()["calls"]
    assert (counted["read"], counted["excluded"]) == (calls, excluded)
    rows, _ = read(data / "formats" / name)
    texts = [text for row in rows for role, text in row.items() if role.startswith("response")]
    assert all(row["prompt"] for row in rows)
    assert len(texts) >= len(rows) > 0
    assert None not in texts


def test_inspect_scores_average_to_the_logs_own_accuracy(data):
    path = data / "formats/inspect/vitals-r-eval-1.json"
    accuracy = json.loads(path.read_text())["results"]["scores"][0]["metrics"]["accuracy"]["value"]
    rows, converted = read(path)
    assert 100 * sum(row["score"] for row in rows) / len(rows) == pytest.approx(accuracy, abs=1e-3)
    assert "graded its own answers" in converted.warnings[0]


def test_every_graded_assertion_of_promptfoo_is_read(data):
    rows, converted = read(data / "formats/promptfoo_0126/assertions.json")
    failed = {"quality": 0, "templated": 0, "negated": 0, "select-best": 0, "g-eval": 24}
    assert {m: sum(bool(r["failure"]) for r in rows if r["metric"] == m) for m in failed} == failed
    assert {row["failure"] for row in rows if row["metric"] == "outage"} == {None, "judge error"}
    [passes] = converted.warnings
    assert (len(rows), "12 of 24 on 'quality'" in passes) == (5 * 24 + 12, True)


def test_the_graders_own_model_is_found_under_two_prompts(data):
    path = data / "formats/promptfoo_0126/two_prompts.json"
    rows, _ = read(path)
    own = kinship(rows[0]["judge"], {row["system"] for row in rows}).own
    assert own == ("openai:gpt-5.5 / Answer {{q}}", "openai:gpt-5.5 / Briefly answer {{q}}")


def test_an_answer_file_alone_has_nothing_to_audit(data):
    path = data / "formats/arena_hard/model_answer/orca_8B.jsonl"
    with pytest.raises(InputError, match="holds answers, not judgments"):
        judgebias.audit(path)
