"""Invented files in the shapes that people publish, from the command line."""

import json
import shlex
from pathlib import Path

import pytest

from judgebias.cli import main
from judgebias.workflow.loading import load
from tests.read.tables import numbers

FILES = Path(__file__).with_name("layouts")


@pytest.fixture
def run(capsys):
    def run(*words):
        """The JSON of the command, or of the first command that it prints."""
        status, (out, err) = main([*map(str, words), "--json"]), capsys.readouterr()
        if status == 2:
            first = next(line for line in err.splitlines() if line.startswith("  judgebias "))
            status, out = main(shlex.split(first)[1:]), capsys.readouterr().out
        assert status == 0
        return json.loads(out)

    return run


def estimates(result):
    return {finding["name"]: finding["estimate"] for finding in result["findings"]}


@pytest.mark.parametrize(
    ("name", "position", "flips"),
    [
        ("winner_ab_ba_inconsistent.jsonl", 0.675, 0.45),
        ("merged_winner_null_on_flip.jsonl", 0.625, 0.25),
        ("order_in_a_flag_column.csv", 0.2, None),
    ],
)
def test_both_orders(run, name, position, flips):
    found = estimates(run("audit", FILES / name))
    assert (found["position"], found.get("flip_rate")) == pytest.approx((position, flips))


def test_a_merged_winner_is_never_one_call(run, capsys):
    path = FILES / "merged_winner_null_on_flip.jsonl"
    found = estimates(run("audit", path, "--column", "verdict_swapped=ba_winner_side"))
    assert found["position"] == 0.625
    found = estimates(run("audit", path, "--column", "verdict=winner"))
    assert (found.get("position"), found["flip_rate"]) == (None, 0.25)
    both = "verdict=winner,verdict_swapped=ba_winner_side"
    assert main(["audit", str(path), "--column", both]) == 2
    assert "--column verdict=ab_winner_side" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "metrics", "rows", "items", "judges", "systems"),
    [
        ("one_column_per_judge.csv", 1, 180, 60, 3, ("oak",)),
        ("repeats_in_a_list.json", 1, 9, 3, 1, ("a",)),
        ("unrecognised_system_columns.csv", 1, 4, 4, 1, ("oak",)),
        ("two_score_columns.csv", 1, 12, 6, 1, ("new", "old")),
        ("one_column_per_metric.csv", 2, 4, 4, 1, ("system",)),
        ("ragas_export.csv", 2, 3, 3, 1, ("system",)),
        ("judge_is_an_object.jsonl", 1, 6, 3, 1, ("new", "old")),
    ],
)
def test_read_at_once(name, metrics, rows, items, judges, systems):
    loaded = load(FILES / name)
    table = loaded.tables[0]
    assert (len(loaded.tables), len(table), len(set(table.item))) == (metrics, rows, items)
    assert (len(table.judge.names), table.a.system.names) == (judges, systems)
    assert len(loaded.inputs[0].notes) == 1
    assert not loaded.warnings


def test_grades_and_marks_of_failure():
    assert sum(load(FILES / "word_grades.csv").single().call.value) == 4
    table = load(FILES / "phoenix_not_parsable.csv").single()
    assert numbers(table.ungraded) == [0, None, 1, None]
    assert numbers(table.call.value) == [1, None, 0, None]


def test_a_signed_score_is_a_verdict_on_a_pair(run):
    result = run("audit", FILES / "signed_pair_score.json")
    assert (result["calls"]["used"], estimates(result)["length"]) == (6, 1)


@pytest.mark.parametrize(
    ("name", "system", "baseline", "rate"),
    [
        ("two_score_columns.csv", "new", "old", 5 / 6),
        ("score_is_a_pair.jsonl", "b", "a", 3 / 4),
        ("judge_is_an_object.jsonl", "new", "old", 2 / 3),
        ("unrecognised_system_columns.csv", "oak", "elm", 1 / 2),
    ],
)
def test_compare_and_rank(run, name, system, baseline, rate):
    compared = run("compare", FILES / name, "--system", system, "--baseline", baseline)
    assert compared["steps"][0]["estimate"] == pytest.approx(rate)
    ranked = run("rank", FILES / name)
    assert {each["system"] for each in ranked["systems"]} == {system, baseline}
