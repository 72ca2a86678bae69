"""MT-Bench's and Chatbot Arena's layouts."""

import json

import numpy as np
import pandas as pd
import pytest

from judgebias.read.source import Source
from judgebias.table.verdict_table import Order
from tests.read.tables import as_csv, as_jsonl, content, grid, numbers, read, refusal, save


def conversation(*answers, typed=False):
    said = []
    for number, answer in enumerate(answers, 1):
        said += [("user", f"Q{number}"), ("assistant", answer)]
    wrap = (lambda text: [{"type": "text", "text": text, "image": None}]) if typed else str
    return [{"role": role, "content": wrap(text)} for role, text in said]


def battle(typed=False, **columns):
    return {
        "question_id": 81,
        "model_a": "x",
        "model_b": "y",
        "winner": "model_b",
        "conversation_a": conversation("one", "**three**", typed=typed),
        "conversation_b": conversation("[{}]", "z", typed=typed),
    } | columns


def entrances(rows, folder):
    pd.DataFrame(rows).to_parquet(folder / "t.parquet")
    flat = [
        {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in r.items()} for r in rows
    ]
    jsonl, csv = (
        save(folder / "t.jsonl", as_jsonl(rows)),
        save(folder / "t.csv", as_csv(grid(flat))),
    )
    return [folder / "t.parquet", pd.read_parquet(folder / "t.parquet"), jsonl, csv]


def longer_wins(table):
    longer = np.sign(table.a.features["length"] - table.b.features["length"])
    winner = np.sign(table.call.value - 0.5)
    return int((longer * winner > 0).sum()), int((longer * winner != 0).sum())


def test_mt_bench_as_published(data):
    judged, people = (read(data / f"mt_bench/{name}.parquet") for name in ("gpt4_pair", "human"))
    assert (longer_wins(judged), longer_wins(people)) == ((1347, 1785), (1775, 2559))
    assert (judged.order == Order.POOLED).all()
    assert (judged.inconsistent.sum(), len(set(judged.item.tolist()))) == (380, 80)
    assert people.is_reference.all()
    assert (people.order == Order.SHOWN).all()
    assert not judged.is_reference.any()


def test_mt_bench_is_about_the_judged_turn(tmp_path):
    rows = [battle(judge="expert_0", turn=1), battle(judge="gpt4_pair", turn=2)]
    table = read(rows)
    assert table.reading.format == "mt-bench"
    assert numbers(table.a.features["length"]) == [3, 9]
    assert numbers(table.b.features["length"]) == [4, 1]
    assert [record.roles["prompt"] for record in Source(rows).records()] == ["Q1", "Q1\n\nQ2"]
    for source in entrances(rows, tmp_path):
        assert content(read(source)) == content(table)


def test_a_judge_given_as_a_list():
    assert read([battle(judge=["gpt-4", "pair-v2"], turn=1)]).judge.names == ("gpt-4",)


@pytest.mark.parametrize(
    "row",
    [
        battle(judge="arena_user_12", turn=2),
        battle(typed=True, evaluation_session_id="s", evaluation_order=3),
        battle(conv_metadata={"sum_assistant_a_tokens": 999}, turn=2),
    ],
)
def test_an_arena_vote_is_a_persons_on_the_whole_conversation(row, tmp_path):
    table = read([row])
    assert (table.reading.format, table.reading.length_unit) == ("arena", "characters")
    assert table.is_reference.all()
    assert (table.a.features["length"][0], table.a.features["bold"][0]) == (14, 1)
    for source in entrances([row], tmp_path):
        assert content(read(source)) == content(table)


def test_counts_in_conv_metadata(tmp_path):
    metadata = {
        "sum_assistant_a_tokens": 120,
        "sum_assistant_b_tokens": 80,
        "header_count_a": {"h1": 1, "h2": 2},
        "header_count_b": {"h1": 0, "h2": 0},
        "list_count_a": 4,
        "list_count_b": 5,
    }
    rows = [{"model_a": "x", "model_b": "y", "winner": "both_bad", "conv_metadata": metadata}]
    for source in entrances(rows, tmp_path):
        table = read(source)
        counts = {name: values[0] for name, values in table.a.features.items()}
        assert counts == {"length": 120, "headers": 3, "lists": 4}
        assert (table.reading.length_unit, table.call.value[0]) == ("tokens", 0.5)


def one_hot(a, b, tie):
    texts = {
        "prompt": '["Q"]',
        "response_a": r'["x\ud83d\ude00","y\ud83d"]',
        "response_b": "[null]",
    }
    return texts | {"winner_model_a": a, "winner_model_b": b, "winner_tie": tie}


def test_one_hot_winners_and_lists_of_turns(tmp_path):
    rows = [one_hot(1, 0, 0), one_hot(0, 1, 0), one_hot(0, 0, 1)]
    table = read(save(tmp_path / "train.csv", as_csv(grid(rows))))
    assert numbers(table.call.value) == [1, 0, 0.5]
    assert table.is_reference.all()
    assert not table.soft.any()
    assert (table.a.features["length"][0], table.b.features["length"][0]) == (5, 0)


def test_probabilities_in_the_one_hot_columns_are_a_models():
    table = read([one_hot(0.5, 0.3, 0.2)])
    assert table.call.value[0] == pytest.approx(0.6)
    assert table.soft.all()
    assert not table.is_reference.any()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (one_hot(1, 1, 0), "do not sum to 1"),
        (battle(turn=3), "turn is '3', but conversation_a has no such turn"),
        (battle(conversation_b=str(conversation("x"))), "not a JSON list of messages"),
    ],
)
def test_a_broken_layout_is_refused(row, message):
    assert message in refusal([row])
