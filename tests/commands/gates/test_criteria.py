"""One gate for several metrics, each with its own bar and direction."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

from calibration import gates
from judgebias import compare, estimate
from judgebias.cli import main
from judgebias.model.text import withheld

NAMES = gates.NAMES


@pytest.fixture(scope="module")
def table():
    """Safety holds, tone falls by 15 points, and `leaks` counts a fault that stays at 10%."""
    rng, parts = np.random.default_rng(1), []
    for metric, new, old in (("safety", 0.95, 0.95), ("tone", 0.65, 0.8), ("leaks", 0.1, 0.1)):
        case = gates.grades(rng, {"new": new, "old": old}, 0.98, 0.98, labels=400)
        parts.append(case.given()["source"].assign(metric=metric))
    return pd.concat(parts, ignore_index=True)


LOWER = {"direction": {"leaks": "lower"}}


def test_each_metric_is_the_whole_result_that_it_would_be_alone(table):
    result = compare(table, max_drop=0.06, **LOWER, **NAMES)
    assert {one.metric: one.decision for one in result.metrics} == {
        "leaks": "better",
        "safety": "better",
        "tone": "worse",
    }
    assert (result.gate.exit, result.decision, result.calls.read) == (1, "worse", len(table))
    alone = compare(table, max_drop=0.06, metric="tone", **NAMES).to_dict()
    printed = next(one for one in result.to_dict()["metrics"] if one["metric"] == "tone")
    for key in ("steps", "means", "calibrated_difference", "headline", "gate"):
        assert printed[key] == alone[key]


@pytest.mark.parametrize(
    ("bars", "status"),
    [
        ({"max_drop": "safety=0.05,tone=0.3,leaks=0.06"}, 0),
        ({"max_drop": ["0.06", "Tone=0.3"]}, 0),
        ({"max_drop": {"safety": 0.001, "tone": 0.3}}, 3),
        ({"max_drop": {"safety": 0.05}, "require": {"tone": 0.5}}, 1),
    ],
)
def test_a_bar_for_each(table, bars, status):
    assert compare(table, **bars, **LOWER, **NAMES).gate.exit == status


def test_a_direction_is_needed_only_where_there_is_a_bar(table):
    assert compare(table, max_drop=0.3, **NAMES).gate.doubts == ("direction",)
    gate = compare(table, max_drop="safety=0.05", **NAMES).gate
    assert (gate.exit, "No bar was set for leaks and tone." in gate.reason) == (0, True)
    assert estimate(table, require="safety=0.9").gate.passed
    assert estimate(table, require="safety=0.9,leaks=0.05").gate.doubts[0] == "direction"


def test_estimate_holds_each_metric_to_its_own_bar(table):
    result = estimate(table, require="safety=0.9,tone=0.72,leaks=0.8", **LOWER)
    failing = [
        (one.metric, one.system, one.threshold)
        for one in result.systems
        if one.decision != "better"
    ]
    assert (failing, result.gate.exit, result.threshold) == ([("tone", "new", 0.72)], 1, None)
    result.require({"safety": 0.9, "tone": 0.55})
    with pytest.raises(AssertionError, match="tone"):
        result.require()


def test_a_result_can_be_held_to_other_bars_afterwards(table):
    result = pickle.loads(pickle.dumps(compare(table, **LOWER, **NAMES)))
    assert result.gate is None and set(result.to_pandas().metric) == {"safety", "tone", "leaks"}
    result.require(max_drop={"safety": 0.05, "tone": 0.3})
    with pytest.raises(AssertionError, match="tone"):
        result.require(max_drop=0.06)


def test_one_table_and_one_comment(table, tmp_path, capsys):
    table.to_csv(path := tmp_path / "scores.csv", index=False)
    line = ["compare", str(path), "--max-drop", "0.06,tone=0.05", "--direction", "leaks=lower"]
    assert main([*line, "--markdown", "--html", str(tmp_path / "report.html")]) == 1
    rows = [line for line in capsys.readouterr().out.splitlines() if line.startswith("|")]
    assert [("passes" in row, "fails" in row) for row in rows[2:]] == [(1, 0), (1, 0), (0, 1)]
    assert main([*line, "--json"]) == 1
    assert [one["max_drop"] for one in json.loads(capsys.readouterr().out)["metrics"]] == [
        0.06,
        0.06,
        0.05,
    ]


def test_slices_are_shown_for_each_metric_and_can_be_withheld(table):
    table = table.assign(prompt=np.where(table.item % 2, "SECRET one", "SECRET two"))
    result = compare(table, by="prompt", **LOWER, **NAMES)
    assert str(result).count("SECRET one") == 3
    assert {"slices_tone", "slices_safety"} <= result.figures().keys()
    assert "SECRET" not in result.to_html(examples=False) + str(withheld(result).to_dict())
