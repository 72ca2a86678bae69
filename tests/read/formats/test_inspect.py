import json
import sys

import pytest

import judgebias
from judgebias import InputError
from judgebias.table.verdict_table import NO_ANSWER
from tests.read.formats.samples import cases, pick, read, write


def test_both_kinds_of_log_give_the_same_rows(inspect_logs):
    rows, converted = read(inspect_logs / "old.eval")
    assert converted.format == "inspect"
    assert rows == read(inspect_logs / "old.json")[0]
    assert sorted(pick(rows, "item", "prompt", "response")) == [
        (str(case.item), case.prompt, case.old) for case in cases(8)
    ]
    assert set(pick(rows, "system", "judge", "metric")) == {
        ("mockllm/old", "mockllm/referee", "model_graded_qa")
    }
    assert converted.warnings == []


def test_an_unreadable_grade_and_an_outage_are_failed_calls(inspect_logs):
    rows, _ = read(inspect_logs / "old.eval")
    expected = [(None, "unreadable reply"), *[(0.5, None)] * 6, (None, "judge error")]
    assert pick(rows, "score", "failure") == expected


@pytest.mark.parametrize("suffix", ["json", "eval"])
def test_a_solver_that_raised_gave_no_answer(inspect_logs, suffix):
    rows, converted = read(inspect_logs / f"crashed.{suffix}")
    failed = [("0", "unreadable reply"), ("1", "judge error"), ("5", NO_ANSWER)]
    assert [pair for pair in pick(rows, "item", "failure") if pair[1]] == failed
    assert (len(rows), {row["judge"] for row in rows}) == (8, {"mockllm/referee"})
    assert converted.doubts == []


def test_an_old_logs_unreadable_grade_is_not_a_wrong_answer(inspect_logs, tmp_path):
    log = json.loads((inspect_logs / "old.json").read_text())
    log["samples"][0]["scores"]["model_graded_qa"] |= {"value": "I", "reason": None}
    assert read(write(tmp_path / "log.json", log))[0][0]["score"] is None


def test_lists_and_dicts_give_their_numbers(inspect_logs, tmp_path):
    log = json.loads((inspect_logs / "alone.json").read_text())
    for sample in log["samples"]:
        sample["scores"] |= {"top": {"value": [1, "I"]}, "tone": {"value": {"n": 2, "why": "Kind"}}}
    rows, converted = read(write(tmp_path / "log.json", log))
    assert set(pick(rows, "metric", "score")) == {
        *[("includes", 1), ("model_graded_qa", 1)],
        *[("top/1", 1), ("top/2", 0), ("tone/n", 2)],
    }
    assert "tone/why" in converted.warnings[-1]


@pytest.mark.parametrize("suffix", ["json", "eval"])
def test_edits_and_invalidated_samples_are_left_out(inspect_logs, tmp_path, suffix):
    from inspect_ai import log as logs
    from inspect_ai.scorer import ScoreEdit

    log = logs.read_eval_log(inspect_logs / "old.eval")
    person = logs.ProvenanceData(author="reviewer")
    for item, name in (0, "model_graded_qa"), (2, "model_graded_qa"), (3, "review"):
        edit = ScoreEdit(value="C", explanation="Right after all.", provenance=person)
        logs.edit_score(log, item, name, edit, recompute_metrics=False)
    log = logs.invalidate_samples(log, [log.samples[7].uuid], person)
    logs.write_eval_log(log, path := tmp_path / f"log.{suffix}")
    rows, converted = read(path)
    assert rows == [row for row in read(inspect_logs / "old.eval")[0] if row["item"] != "7"]
    assert "3 scores" in converted.warnings[-1]
    assert judgebias.audit(path).to_dict()["calls"]["excluded"]["invalidated"] == 1


def test_points_out_a_model_that_grades_itself_and_a_rule(inspect_logs):
    rows, converted = read(inspect_logs / "alone.eval")
    assert set(pick(rows, "metric", "judge", "score")) == {
        ("includes", "includes", 1),
        ("model_graded_qa", "mockllm/old", 1),
    }
    rule, itself = converted.warnings
    assert rule.startswith("includes is computed by a rule")
    assert itself.startswith("mockllm/old graded its own answers")


def test_two_logs_compare_as_two_systems(inspect_logs):
    result = judgebias.compare([inspect_logs / "old.eval", inspect_logs / "new.json"]).to_dict()
    assert (result["steps"][0]["estimate"], result["steps"][0]["n"]) == (1, 6)
    assert result["calls"]["excluded"] == {"judge error": 2, "unreadable reply": 2}


def test_two_logs_of_one_model_compare(inspect_logs):
    logs = [inspect_logs / "old.eval", inspect_logs / "old_retuned.eval"]
    result = judgebias.compare(logs, baseline="mockllm/old (old)").to_dict()
    assert (result["steps"][0]["estimate"], result["steps"][0]["n"]) == (1, 6)


def test_two_logs_of_one_model_get_two_names(inspect_logs):
    paths = [inspect_logs / f"{name}.eval" for name in ("old", "old_retuned", "new")]
    names = [read(path, among=paths)[0][0]["system"] for path in paths]
    assert names == ["mockllm/old (old)", "mockllm/old (old_retuned)", "mockllm/new"]


def test_one_model_on_two_tasks_is_one_system_on_different_items(inspect_logs, tmp_path):
    log = json.loads((inspect_logs / "old.json").read_text())
    log["eval"]["task"] = "essay"
    for sample in log["samples"]:
        sample["input"] += " Discuss."
    paths = [inspect_logs / "old.json", write(tmp_path / "essay.json", log)]
    firsts = [read(path, among=paths)[0][0] for path in paths]
    assert pick(firsts, "system", "item") == [("mockllm/old", "quiz/0"), ("mockllm/old", "essay/0")]


def test_an_archive_is_recognised_under_any_name(inspect_logs, tmp_path):
    (tmp_path / "log").write_bytes((inspect_logs / "old.eval").read_bytes())
    assert len(read(tmp_path / "log")[0]) == 8


def test_a_cut_off_archive_is_an_input_error(inspect_logs, tmp_path):
    (tmp_path / "cut.eval").write_bytes((inspect_logs / "old.eval").read_bytes()[:3000])
    with pytest.raises(InputError, match=r"Inspect cannot read .*cut\.eval"):
        read(tmp_path / "cut.eval")


def test_only_archives_need_inspect(inspect_logs, monkeypatch):
    monkeypatch.setitem(sys.modules, "inspect_ai.log", None)
    assert len(read(inspect_logs / "old.json")[0]) == 8
    with pytest.raises(InputError, match="pip install inspect-ai"):
        read(inspect_logs / "old.eval")
