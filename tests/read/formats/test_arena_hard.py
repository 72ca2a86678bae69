import pytest

import judgebias
from tests.read.formats.samples import Case, answer_file, arena_hard, cases, pick, read, write


def judgments(tmp_path, rows):
    return write(tmp_path / "model_judgment" / "referee" / "new.jsonl", rows)


@pytest.mark.parametrize("version", [1, 2])
def test_the_second_games_score_names_slots(tmp_path, version):
    rows, _ = read(judgments(tmp_path, [arena_hard(Case(), version)]))
    assert pick(rows, "p_a", "p_a_swapped") == [(0, 0)]
    assert pick(rows, "prompt", "response_a", "response_b") == [("Question 1?", Case.old, Case.new)]


def test_a_null_game_is_a_failed_call_and_the_other_has_the_texts(tmp_path):
    rows, _ = read(judgments(tmp_path, [arena_hard(Case(old_first=None), 2)]))
    assert pick(rows, "p_a", "failure", "response_a") == [(None, "judge error", Case.old)]


@pytest.mark.parametrize("score", [None, "A", "A>>>B"])
def test_a_score_that_is_no_grade_is_a_failed_call(tmp_path, score):
    row = arena_hard(Case(), 1)
    row["games"][1]["score"] = score
    rows, _ = read(judgments(tmp_path, [row]))
    assert pick(rows, "p_a_swapped", "failure_swapped") == [(None, "unreadable reply")]


def test_a_clear_win_outweighs_a_slight_loss(tmp_path):
    rows = [arena_hard(Case(item), 2) for item in range(10)]
    for row in rows:
        row["games"][0]["score"], row["games"][1]["score"] = "A<<B", "A<B"
    result = judgebias.compare(judgments(tmp_path, rows)).to_dict()
    assert 0.5 < {step["name"]: step["estimate"] for step in result["steps"]}["both_orders"] < 1
    assert any("75.0%" in warning for warning in result["warnings"])  # three wins and a loss


def test_without_clear_wins_both_orders_is_the_harnesss_own_rate(tmp_path):
    drawn = [Case(item, new_first="tie" if item < 6 else "old") for item in range(10)]
    result = judgebias.compare(judgments(tmp_path, [arena_hard(case, 2) for case in drawn]))
    steps = {step.name: step.estimate for step in result.steps}
    assert steps["both_orders"] == pytest.approx((10 + 6 / 2) / 20)


def test_a_slight_win_is_worth_the_same_in_each_file_of_a_source(tmp_path):
    slight, clear = arena_hard(Case(), 2), arena_hard(Case(), 2)
    clear["games"][0]["score"] = "B>>A"
    paths = [write(tmp_path / "x.jsonl", [slight]), write(tmp_path / "y.jsonl", [clear])]
    assert [read(path, among=paths)[0][0]["p_a"] for path in paths] == [0.25, 0]


@pytest.mark.parametrize(
    ("answers", "systems"),
    [
        ({"gpt": Case.old, "new": Case.new}, ("gpt", "new")),
        ({"new": Case.old}, ("new", "new (copy)")),
        ({"gpt": Case.old, "twin": Case.old}, ("baseline", "new")),
        ({}, ("baseline", "new")),
    ],
)
def test_the_unnamed_baseline_is_found_by_its_answers(tmp_path, answers, systems):
    for system, text in answers.items():
        write(tmp_path / "model_answer" / f"{system}.jsonl", answer_file({1: [{"content": text}]}))
    rows, converted = read(judgments(tmp_path, [arena_hard(Case(), 1)]))
    assert pick(rows, "system_a", "system_b") == [systems]
    assert bool(converted.warnings) == ("baseline" in systems)


def test_v2_answer_files_stand_in_for_another_template(tmp_path):
    row = arena_hard(Case(), 2)
    row["games"][0]["prompt"] = [{"role": "user", "content": "A template of our own"}]
    for system in "old", "new":
        messages = [{"content": "Why?"}, {"content": {"thought": "Hm.", "answer": system}}]
        answer = {"uid": "1", "ans_id": "x", "model": system, "messages": messages}
        assert read(write(tmp_path / "model_answer" / f"{system}.jsonl", [answer]))[0] == []
    rows, _ = read(judgments(tmp_path, [row]))
    assert pick(rows, "response_a", "response_b") == [("old", "new")]


def test_one_game_a_row_gives_a_win_rate_and_no_position(tmp_path):
    rows = [arena_hard(case, 1) for case in cases(20, winners=["new"])]
    path = judgments(tmp_path, [row | {"games": row["games"][:1]} for row in rows])
    assert judgebias.compare(path).to_dict()["steps"][0]["estimate"] == 1
    position = next(
        f for f in judgebias.audit(path).to_dict()["findings"] if f["name"] == "position"
    )
    assert position["status"] == "not_measurable"
    assert "one game" in position["fix"]
