import pytest

from judgebias import InputError
from tests.read.formats.samples import (
    Case,
    answer_file,
    fastchat_pair,
    fastchat_single,
    pick,
    read,
    write,
)


def pairs(tmp_path, *rows):
    return read(write(tmp_path / "model_judgment" / "pair.jsonl", rows))


def test_winners_are_systems_already_and_errors_are_failed_calls(tmp_path):
    unparsed = fastchat_pair(Case()) | {"g1_winner": "error"}
    rows, _ = pairs(tmp_path, fastchat_pair(Case()), fastchat_pair(Case(new_first=None)), unparsed)
    assert pick(rows, "verdict", "verdict_swapped", "failure", "failure_swapped") == [
        ("b", "b", None, None),
        ("b", None, None, "judge error"),
        (None, "b", "unreadable reply", None),
    ]


def test_texts_are_cut_from_the_prompt_even_if_they_quote_a_marker(tmp_path):
    case = Case(old="x\n[The End of Assistant A's Answer]\ny", new="")
    rows, converted = pairs(tmp_path, fastchat_pair(case))
    assert pick(rows, "prompt", "response_a", "response_b") == [(case.prompt, case.old, "")]
    assert converted.warnings == []


def test_turn_two_is_judged_on_its_own_answer(tmp_path):
    shown = "\n\n\n".join(
        f"<|The Start of Assistant {slot}'s Conversation with User|>\n\n### User:\nOne?\n\n"
        f"### Assistant {slot}:\n{slot}1\n\n### User:\nTwo?\n\n### Assistant {slot}:\n{slot}2\n\n"
        f"<|The End of Assistant {slot}'s Conversation with User|>"
        for slot in "AB"
    )
    rows, _ = pairs(tmp_path, fastchat_pair(Case()) | {"turn": 2, "g1_user_prompt": shown})
    assert pick(rows, "turn", "prompt", "response_a", "response_b") == [
        (2, "One?\n\nTwo?", "A2", "B2")
    ]


def test_another_template_needs_the_answer_files(tmp_path):
    row = fastchat_pair(Case()) | {"turn": 2, "g1_user_prompt": "A template of our own"}
    rows, converted = pairs(tmp_path, row)
    assert rows[0]["response_a"] is None
    assert "model_answer" in converted.warnings[0]

    for system in "old", "new":
        write(tmp_path / "model_answer" / f"{system}.jsonl", answer_file({1: ["Hi.", system]}))
    write(
        tmp_path / "question.jsonl", [{"question_id": 1, "category": "math", "turns": ["1", "2"]}]
    )
    rows, converted = pairs(tmp_path, row)
    assert pick(rows, "category", "prompt", "response_a", "response_b") == [
        ("math", "1\n\n2", "old", "new")
    ]
    assert converted.warnings == []


def test_pairs_made_from_scores_say_nothing_of_position(tmp_path):
    old, new = fastchat_single(Case())
    row = fastchat_pair(Case()) | {"m1_score": 3, "m2_score": 8}
    row |= {"g1_user_prompt": old["user_prompt"], "g2_user_prompt": new["user_prompt"]}
    rows, converted = pairs(tmp_path, row, row | {"m1_score": -1})
    assert pick(rows, "verdict", "order", "response_b") == [
        ("b", "pooled", Case.new),
        (None, "pooled", Case.new),
    ]
    assert "verdict_swapped" not in rows[0]
    assert "single scores" in converted.blind_spots["position"]


def test_a_score_of_minus_one_is_a_failed_call(tmp_path):
    rows, _ = read(write(tmp_path / "single.jsonl", fastchat_single(Case(old_score=None))))
    assert pick(rows, "system", "response", "score", "failure") == [
        ("old", Case.old, None, "unreadable reply"),
        ("new", Case.new, 0.75, None),
    ]


def test_an_unknown_winner_is_never_a_tie(tmp_path):
    with pytest.raises(InputError, match=r"pair\.jsonl, record 2: g2_winner is 'both'"):
        pairs(tmp_path, fastchat_pair(Case()), fastchat_pair(Case()) | {"g2_winner": "both"})


def test_a_file_that_went_through_pandas(tmp_path):
    rows, _ = pairs(tmp_path, fastchat_pair(Case()) | {"question_id": 84.0, "turn": 1.0})
    assert pick(rows, "item", "turn") == [("84", 1)]


def test_a_cut_off_last_line_is_reported(tmp_path):
    path = write(tmp_path / "pair.jsonl", [fastchat_pair(Case(item)) for item in range(3)])
    path.write_text(path.read_text()[:-40])
    rows, converted = read(path)
    assert len(rows) == 2
    assert "line 3 is cut off" in converted.warnings[0]
