"""Tables that look like a simpler one, and would give other numbers if read as that."""

import json

import pytest

from judgebias.read.source import Source
from judgebias.workflow.loading import load
from tests.read.doubts import asked, typed
from tests.read.tables import choices, names, numbers, read, refusal, save

FLAGS = {"id": [1, 2, 3, 4, 5], "coherence": [1, 0, 0, 0, 0], "safety": [0, 1, 0, 0, 0]}


def test_flags_that_imply_a_fault_may_be_faults():
    rows = FLAGS | {"overall_failed": [1, 1, 0, 0, 0]}
    assert [each.split()[-1] for each in choices(rows)] == [
        "--lower-is-better",
        "--higher-is-better",
    ]
    table = load(rows, lower_is_better=True, metric="safety").single()
    assert numbers(table.call.value) == [1, 0, 1, 1, 1]


@pytest.mark.parametrize("failed", [[0, 0, 1, 1, 0], [1, 1, 1, 1, 0]])
def test_a_fault_among_merits_is_doubted_alone(failed):
    rows = FLAGS | {"overall_failed": failed}
    assert len(Source(rows).tables()) == 3
    readings = [load(rows, metric=name).single().reading for name in [*rows][1:]]
    doubted = ["direction" in [doubt.code for doubt in one.doubts] for one in readings]
    assert doubted == [False, False, True]


@pytest.mark.parametrize("second", ["ABBA", "BAAB"])
def test_the_column_that_speaks_of_a_swap_may_be_the_merge(second):
    rows = {"run1_winner": [*"ABAB"], "run2_winner": [*second]}
    table = read(rows | {"winner_after_swap": ["A", "B", "tie", "tie"]})
    assert numbers(table.call.value) == [1, 0, 1, 0]
    assert numbers(table.swapped.value) == [1, 0, 0, 1]


def test_c_is_no_tie_beside_a_third_response():
    rows = {f"response_{side}": [side * size for size in (1, 2, 3)] for side in "abc"}
    rows["winner"] = [*"ABC"]
    assert "row 3" in refusal(rows)
    assert numbers(read(rows, verdict_values="C=failed").call.value) == [1, 0, None]
    rows["option_c"] = rows["option_a"] = rows.pop("response_c")
    assert numbers(read(rows).call.value) == [1, 0, 0.5]


def grid_of(spelling, owners=("dense", "sparse_v2", "hybrid")):
    return {"id": [1, 2]} | {
        spelling.format(owner, metric): [1 + row, 5 + column]
        for row, owner in enumerate(owners)
        for column, metric in enumerate(("clarity", "word_accuracy"))
    }


def by_metric(tables, labels):
    return {
        t.reading.metric: sorted(zip(names(labels(t)), t.call.value, strict=True)) for t in tables
    }


@pytest.mark.parametrize("spelling", ["{0}_{1}", "{1}_{0}_score", "scores.{0}.{1}"])
def test_several_systems_on_several_metrics(spelling):
    rows = grid_of(spelling)
    columns = ",".join([*rows][1:])
    assert choices(rows)[:2] == [f"--column-per {role}={columns}" for role in ("system", "metric")]
    rows |= {f"{owner}_answer": [owner, "x"] for owner in ("dense", "sparse_v2", "hybrid")}
    tables = Source(rows).tables()
    first = [("dense", 1), ("sparse_v2", 2), ("hybrid", 3)]
    assert by_metric(tables, lambda table: table.a.system) == {
        metric: sorted(first + [(system, score) for system, _ in first])
        for metric, score in (("clarity", 5), ("word_accuracy", 6))
    }
    assert sorted(tables[0].a.features["length"]) == [1, 1, 1, 5, 6, 9]
    assert len(set(tables[0].item)) == 2


def test_several_judges_on_several_metrics():
    tables = Source(grid_of("{0}_{1}", ["gpt4", "claude"]) | {"answer": ["x", "y"]}).tables()
    found = by_metric(tables, lambda table: table.judge)
    assert found["word_accuracy"] == [("claude", 2), ("claude", 6), ("gpt4", 1), ("gpt4", 6)]


def test_the_parts_of_one_response_stay_metrics():
    offered = choices(grid_of("{0}_{1}") | {"answer": ["x", "y"]})
    assert [one.partition("=")[0].split()[1] for one in offered] == ["metric", "judge", "repeat"]
    assert len(Source(grid_of("{0}_{1}", ["answer", "context"])).tables()) == 4


def test_three_lettered_names_are_not_two_sides():
    key = {f"key_{side}": [name] * 2 for side, name in zip("abc", ["x", "y", "z"], strict=True)}
    assert choices(grid_of("{0}_{1}") | key) == choices(grid_of("{0}_{1}"))


WHY = "One of the two says more that is true, and says it in fewer words. " * 30


@pytest.mark.parametrize("name", ["judgment", "output", "what_it_said"])
@pytest.mark.parametrize(
    ("reply", "values"),
    [
        ("{1} [[{0}]]", "*[[A]]*=first,*[[B]]*=second,*[[C]]*=tie"),
        ("{0}: {1}", "A:*=first,B:*=second,C:*=tie"),
    ],
)
def test_a_verdict_within_a_reply(name, reply, values):
    rows = {name: [*(reply.format(letter, WHY + str(n)) for n, letter in enumerate("ABCAB")), WHY]}
    [offered] = choices(rows)
    assert (values if values.startswith("A:") else "--replies pair") in offered
    for how in (typed(offered), {"column": {"verdict": name}, "verdict_values": values}):
        assert numbers(read(rows, **how).call.value) == [1, 0, 0.5, 1, 0, None]


def test_a_reply_with_two_marks_has_no_verdict():
    values = "*[[A]]*=a,*[[B]]*=b"
    rows = {"verdict": [f"[[A]] {WHY} [[B]]", f"[[B]] {WHY} [[B]]", "tie", None]}
    assert numbers(read(rows, verdict_values=values).call.value)[:3] == [None, 0, 0.5]
    assert "row 1" in refusal({"verdict": ["[[A]] or [[B]]"]}, verdict_values=values)


def test_the_replies_to_both_orders():
    said = {"reply_ab": "AB" * 10, "reply_ba": "BA" * 10}
    rows = {name: [f"{WHY}[[{letter}]]" for letter in letters] for name, letters in said.items()}
    table = read(rows, **typed(choices(rows)[0]))
    assert numbers(table.call.value) == numbers(table.swapped.value) == [1, 0] * 10
    column, values = "verdict=reply_ab,verdict_swapped=reply_ba", "*[[A]]*=first,*[[B]]*=second"
    assert numbers(read(rows, column=column, verdict_values=values).swapped.value) == [1, 0] * 10


def test_answers_that_start_with_a_letter_are_no_verdicts_beside_a_score():
    rows = {"output": ["A: Paris", "B: Rome"], "judge_rating": [1, 4]}
    assert numbers(read(rows).call.value) == [1, 4]


def in_both_orders(columns, by_slot, size):
    """The two are worth 6 and 4 on average, and whichever is shown first gains a point."""
    worth = [(8, 2), (4, 6)] * (size // 2)
    rows = [(a + 1, b, *((b + 1, a) if by_slot else (a, b + 1))) for a, b in worth]
    if len(columns) == 2:
        rows = [([*row[:2]], [*row[2:]]) for row in rows]
    return [{"id": n, **dict(zip(columns, row, strict=True))} for n, row in enumerate(rows)]


def means(table):
    systems = names(table.a.system)
    return [
        table.call.value[[s == name for s in systems]].mean() for name in dict.fromkeys(systems)
    ]


@pytest.mark.parametrize("by_slot", [True, False])
@pytest.mark.parametrize(
    "columns",
    [
        "scores scores_reverse",
        "score_a score_b score_a_swapped score_b_swapped",
        "score_1_ab score_2_ab score_1_ba score_2_ba",
        "old_score new_score rev_old_score rev_new_score",
    ],
)
def test_two_scores_in_both_orders_are_repeats(columns, by_slot):
    table = read(in_both_orders(columns.split(), by_slot, 20))
    assert (means(table), len(table), len(set(table.repeat))) == ([6.5, 4.5], 80, 2)
    assert not table.reading.warnings
    assert len(choices(in_both_orders(columns.split(), by_slot, 4))) == 2


def test_the_scores_of_one_order_or_both_can_be_named():
    rows, column = in_both_orders(["s", "scores_rev"], True, 4), "score_a=s.0,score_b=s.1"
    one = read(rows, column=column)
    assert (means(one), len(one.reading.warnings)) == ([7, 4], 1)
    both = read(rows, column=column, column_per="repeat=scores_rev.1,scores_rev.0")
    assert means(both) == [6.5, 4.5]
    assert "--column-per" in refusal(rows, column=column, column_per="repeat=scores_rev.1")


def scored_in(columns):
    return {"id": [1, 2]} | {name: [at, 5] for at, name in enumerate(columns.split(","), 1)}


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ("base_score,lora_score,dpo_score", ("system", "metric")),
        ("base_accuracy,lora_accuracy,dpo_accuracy", ("system", "metric")),
        ("plain_score,enhanced_score,advanced_score", ("system", "metric")),
        ("oak_score,elm_score,ash_score", ("metric", "system")),
        ("depth_score,wit_score,pace_score", ("metric", "system")),
    ],
)
def test_scores_that_are_not_named_as_metrics_may_be_systems(columns, roles):
    rows = scored_in(columns) | {f"{name}_reason": ["So."] * 2 for name in ("base", "lora", "dpo")}
    roles += ("judge", "repeat")
    assert choices(rows) == [f"--column-per {role}={columns}" for role in roles]
    assert means(read(rows, column_per=f"system={columns}")) == [3, 3.5, 4]
    if "accuracy" not in columns:
        assert not any("system=" in one for one in choices(rows | {"answer": ["x", "y"]}))


@pytest.mark.parametrize(
    "columns",
    [
        "faithfulness,context_precision,context_recall",
        "answer_relevance,context_relevance,question_relevance",
        "gpt_coherence,gpt_fluency,gpt_groundedness",
        "rubric_wit_score,rubric_pace_score,rubric_plot_score",
    ],
)
def test_scores_that_are_named_as_metrics_are_read_at_once(columns):
    assert len(Source(scored_in(columns)).tables()) == 3


def test_a_judges_choice_beside_one_model_is_a_verdict():
    rows = {"id": [1, 2, 3], "model": ["m"] * 3, "is_correct": [True, True, False]}
    assert numbers(read(rows | {"judge_choice": [*"BAB"]}).call.value) == [0, 1, 0]
    assert numbers(read(rows | {"model_choice": [*"BAB"]}).call.value) == [1, 1, 0]


@pytest.mark.parametrize(
    ("flag", "sides", "role"),
    [("old_is_a", None, "first"), ("old_was_b", None, "swapped"), ("old_is_a", "x,old", "swapped")],
)
def test_a_flag_that_says_which_slot_a_system_had(flag, sides, role):
    rows = {"winner": [*"AABB"], flag: [True, False, True, False]}
    moved, fixed = choices(rows, sides=sides)
    assert {f"{role}={flag}", "slot"} <= {*moved.split()}
    assert fixed == "--order shown"
    assert len(read(rows | {"len_a": [1] * 4, "len_b": [2] * 4}).reading.warnings) == 1


def test_a_column_under_which_each_pair_comes_once_may_be_the_item():
    pairs = [
        {"model_a": a, "model_b": b, "gpt4": "a", "claude": "b"} for a, b in ("xy", "yz", "zx")
    ]
    rows = [pair | {"folder": f"out/{n}"} for n in range(12) for pair in pairs]
    assert ("unused_column", "--column item=folder", "--ignore folder") in asked(rows)
    assert [code for code, *_ in asked(rows * 2)] == ["guess"]


@pytest.mark.parametrize("first", ["swap_false", "no_swap"])
def test_a_swap_that_is_denied_is_the_first_order(first):
    table = read({f"winner_{first}": [*"AB"] * 10, "winner_swap_true": [*"AB"] * 10})
    assert numbers(table.call.value) == numbers(table.swapped.value) == [1, 0] * 10


@pytest.mark.parametrize("other", ["NEW", "new.", "\uff4e\uff45\uff57"])
def test_a_system_that_is_spelled_two_ways_is_pointed_out(other):
    table = read({"id": [1, 2], "system": ["new", other], "score": [1, 2]})
    assert (len(table.a.system.names), len(table.reading.warnings)) == (2, 1)


def test_an_llms_score_is_not_mixed_with_test_results():
    rows = {"id": [1, 2], "llm_score": [0.5, 1], "actual_accuracy": [1, 0], "passed_tests": [9, 0]}
    assert numbers(read(rows).call.value) == [0.5, 1]


def test_fine_fractions_beside_grades_may_be_a_rules():
    rows = {"id": [*range(40)], "tone_score": [1, 2, 4, 5] * 10}
    rows["overlap_score"] = [number / 41 for number in range(40)]
    grades, both, *_ = choices(rows)
    assert "tone_score" in grades and "overlap_score" not in grades
    assert "metric=tone_score,overlap_score" in both
    assert len(Source(rows | {"overlap_score": [0, 0.25, 0.5, 1] * 10}).tables()) == 2


def test_a_copy_of_a_systems_column_holds_no_verdicts():
    rows = {"model_a": [*"xxxx"], "model_b": [*"yzyz"], "variant": [*"yzyz"], "better": [*"ABBA"]}
    assert numbers(read(rows).call.value) == [1, 0, 0, 1]


def test_an_id_is_not_doubted_for_looking_like_verdicts():
    rows = {"verdict": [1, 2, 2], "reviewer_id": [1, 1, 2]}
    assert not read(rows, verdict_values="1=a,2=b").reading.doubts


def test_runs_under_keys_are_not_a_frames_columns(tmp_path):
    runs = {
        name: {"results": [{"id": at, "score": at + more} for at in (1, 2)], "summary": {"n": 2}}
        for name, more in (("v1", 1), ("v2", 3))
    }
    path = save(tmp_path / "runs.json", json.dumps(runs))
    assert choices(path)[-2:] == ["--rows-in v1.results", "--rows-in v2.results"]
    assert numbers(read(path, rows_in="v2.results").call.value) == [4, 5]
