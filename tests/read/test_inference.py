"""What is concluded from a table's values, what is asked, and what is left alone."""

import pickle

import pytest

import judgebias
from judgebias import InputError
from judgebias.model.unsure import Unsure
from judgebias.read.layout.sample import Sample
from judgebias.read.source import Source
from judgebias.table.verdict_table import Order
from judgebias.workflow.loading import load
from tests.read.tables import (
    as_csv,
    as_jsonl,
    choices,
    first_answers,
    grid,
    names,
    numbers,
    options_in,
    read,
    refusal,
    save,
)

PAIR = {"response_a": ["x", "yy", "zzz"] * 2, "response_b": ["xx", "y", "z"] * 2}


def warned(table):
    return {name for text in table.reading.warnings for name in options_in(text)}


@pytest.mark.parametrize(
    ("rows", "first"),
    [
        ({"winner": [1, 2, 0]}, "--verdict-values 1=a,2=b,0=tie"),
        (
            {"gpt_result": [1, 2, "Tie", 1, 2, "garbage"]},
            "--verdict-values 1=a,2=b,garbage=failed",
        ),
        (
            {"answer1_id": list("abc"), "answer2_id": list("def"), "score": [1, 2, 3]},
            "--column verdict=score --verdict-values 1=a,2=b,3=tie",
        ),
        (PAIR | {"score": [-1, 0, 1.5] * 2}, "--column margin_a=score"),
        (PAIR | {"score": [0.1, 0.5, 0.8] * 2}, "--column p_a=score"),
        (PAIR | {"winner": ["new", "old"] * 3}, "--sides old,new"),
        ({"score": ["poor", "good", "fair"]}, "--score-values poor=1,fair=2,good=3"),
        ({"answer": ["x", "y"], "wit": [1, 5], "latency": [3, 4]}, "--column score=wit"),
        (
            PAIR | {"label": list("ababab"), "gpt4_pick": list("aababb")},
            "--column verdict=gpt4_pick",
        ),
        (
            {"id": [1, 2], "verdicts": [["a", "b"], ["b", "a"]]},
            "--column verdict=verdicts.0 --column verdict_swapped=verdicts.1",
        ),
        (
            {"system_a": ["x"] * 2, "system_b": ["y"] * 2, "winner": ["a"] * 2, "swapped": [0, 1]},
            "--swapped-labels slot",
        ),
    ],
)
def test_what_tools_use_differently_is_asked(rows, first):
    assert first_answers(rows) == first


@pytest.mark.parametrize(
    "rows",
    [
        {"id": [1, 2], "latency": [2.5, 3.1], "cost": [0.1, 0.2], "answer_length": [5, 9]},
        {"output": ["One is better", "Two is better"], "meta": [{"exchange": True}, {}]},
    ],
)
def test_nothing_is_offered_for_a_table_without_judgments_that_we_can_read(rows):
    with pytest.raises(InputError) as caught:
        read(rows)
    assert not isinstance(caught.value, Unsure)


def test_a_winner_among_three_is_not_taken_for_one_of_two():
    rows = {name: [name * 40, name * 50] for name in ("Base", "SFT", "DPO")}
    assert not any("--sides" in choice for choice in choices(rows | {"winner": ["SFT", "DPO"]}))


def test_the_roles_that_only_options_give():
    assert numbers(read(PAIR | {"s": [-1, 0, 2] * 2}, column="margin_b=s").call.value[:3]) == [
        1,
        0.5,
        0,
    ]
    assert numbers(read({"s": [0.25]}, column="p_b=s").call.value) == [0.75]
    rows = {"x": [1], "y": [2], "z": [3], "x_said": ["a"], "y_said": ["bb"], "z_said": ["ccc"]}
    table = read(rows, column_per={"system": ["x", "y", "z"]}, column="response=*_said")
    assert (names(table.a.system), numbers(table.a.features["length"])) == (list("xyz"), [1, 2, 3])
    assert len(set(table.item)) == 1
    assert len(set(read({"r1": [1], "r2": [2]}, column_per="repeat=r1,r2").repeat)) == 2


def test_sides_name_the_systems():
    rows = PAIR | {"verdict": ["a", "new", "tie"] * 2}
    table = read(rows, sides="old,new")
    assert (table.a.system.names, numbers(table.call.value[:3])) == (("old",), [1, 0, 0.5])
    result = judgebias.compare(rows, sides=["old", "new"], system="new", baseline="old")
    assert result.steps[0].estimate == 0.5
    for wrong, sides in ((rows, "old"), (rows | {"model_a": ["x"] * 6}, "old,new")):
        assert "--sides" in refusal(wrong, sides=sides)


def test_a_winner_alone_says_nothing_of_the_order():
    for more in ({}, {"baseline": ["oak"] * 3, "challenger": ["elm"] * 3}):
        assert (read({"winner": ["oak", "elm", "tie"]} | more).order == Order.UNKNOWN).all()


def test_a_table_that_its_names_explain_is_read_by_them_alone():
    rows = {"id": [1, 2], "score": [3, 4], "Assistant Answer": ["x", "y"], "tone": [1, 2]}
    reading = read(rows).reading
    assert reading.unused == ("Assistant Answer", "tone")
    [note] = reading.notes
    assert "'Assistant Answer' was not used" in note and options_in(note) == {"column"}


def test_an_id_that_rows_share_is_the_item_unless_saved_votes_may_depend_on_the_texts():
    rows = {"ticket_id": list("ppqqrr"), "verdict": list("ababab")}
    assert len(set(read(rows).item)) == 3
    assert warned(read(rows | PAIR)) == {"column"}


def test_a_status_shows_failures_and_the_direction():
    rows = {"score": [0.1, 0.2, 0.9, 0], "success": [True, True, False, "error"]}
    table = load(rows).single()
    assert (table.reading.scale.lower_is_better, table.call.failures().total()) == (True, 1)
    assert not load(rows | {"score": [0.9, 0.2, 0.1, 0]}).single().reading.scale.lower_is_better


def test_the_whole_file_is_checked_against_the_sample(monkeypatch):
    monkeypatch.setattr(Sample, "MOST_ROWS", 20)
    rows = [{"winner_ab": v, "winner_ba": w, "winner": m} for v, w, m in ["aba", "bab", "aac"] * 8]
    assert numbers(read(rows).swapped.value[:3]) == [1, 0, 0]
    assert "row 25: winner is 'a'" in refusal([*rows, *[dict.fromkeys(rows[0], "a")] * 5])
    coded = [{"winner": code} for code in [1, 2] * 12]
    assert "row 25" in refusal([*coded, {"winner": 7}], verdict_values="1=a,2=b")
    assert all("7=" in choice for choice in choices([*coded, {"winner": 7}])[:-1])


def test_a_column_that_changes_only_after_the_sample_is_seen(monkeypatch):
    monkeypatch.setattr(Sample, "MOST_ROWS", 20)
    rows = [{"id": n, "condition": c, "score": n % 5} for c in ("old", "new") for n in range(30)]
    assert read(rows).a.system.names == ("new", "old")


def test_a_fault_in_an_unfolded_row_names_the_row_of_the_file(tmp_path):
    rows = [{"id": n, "runs": [{"winner": "a"}] * 3} for n in range(9)]
    rows.append({"id": 9, "runs": [{"winner": "b"}, {"winner": "maybe"}]})
    assert "row 10 (line 10): winner is 'maybe'" in refusal(
        save(tmp_path / "t.jsonl", as_jsonl(rows))
    )


@pytest.mark.parametrize("cell", ["#DIV/0!", "about 4", "inf"])
def test_one_strange_cell_does_not_hide_a_column(cell):
    rows = {"id": [1, 2, 3, 4], "old_score": [1, cell, 3, 3], "new_score": [2, 4, 4, 5]}
    assert "row 2: " in refusal(rows)


def test_a_table_under_a_key_keeps_what_stands_beside_it():
    whole = {"judge": "j", "mean": 3, "rows": [{"id": n, "wit": n % 3} for n in range(6)]}
    assert choices(whole)[0] == "--column score=wit --rows-in rows"
    assert read(whole, column="score=wit", rows_in="rows").judge.names == ("j",)


def test_a_row_of_totals_is_left_out():
    table = read({"question": ["Why?", "Average:"], "answer": ["So.", ""], "relevance": [4, 4]})
    assert (len(table), len(table.reading.warnings)) == (1, 1)


def test_texts_are_found_again_in_unfolded_rows():
    source = Source(
        {
            "old_answer": ["x", "y"],
            "new_answer": ["xx", "yy"],
            "old_score": [1, 2],
            "new_score": [3, 4],
        }
    )
    [table] = source.tables()
    assert [r.roles["response"] for r in source.records(table.origin)] == ["x", "xx", "y", "yy"]
    assert [r.roles["response_b"] for r in source.records()] == ["xx", "yy"]


def test_a_folder_is_searched_only_if_no_file_names_its_outcome(tmp_path):
    save(tmp_path / "totals.csv", as_csv(grid([{"model": "x", "accuracy": 0.5}] * 2)))
    assert read(tmp_path).reading.metric == "accuracy"
    save(tmp_path / "scores.csv", "model,score\nx,4\n")
    assert read(tmp_path).reading.sources == (str(tmp_path / "scores.csv"),)


def test_a_question_travels_from_a_worker():
    with pytest.raises(Unsure) as caught:
        read({"winner": [1, 2]})
    assert pickle.loads(pickle.dumps(caught.value)).choices == caught.value.choices
