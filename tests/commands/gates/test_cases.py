"""Invented tables on which a gate used to pass, through the command line."""

import json
import shlex

import pytest

from judgebias.cli import main

NAMES = "--system new --baseline old"


@pytest.fixture
def cli(data, monkeypatch, capsys):
    monkeypatch.chdir(data / "cases" / "gates")

    def call(line):
        status = main([*shlex.split(line), "--json"])
        out, err = capsys.readouterr()
        return status, json.loads(out) if out else None, err

    return call


def people(result):
    return result["systems"][0]["steps"][-1]["estimate"]


@pytest.mark.parametrize(
    ("line", "status", "doubt"),
    [
        ("estimate inline_failed.csv --require 0.85", 1, None),
        ("estimate label_col.csv --require 0.85", 2, "unused_column"),
        ("estimate label_col.csv --require 0.85 --column human=expert_verdict", 1, None),
        ("estimate wide_names.csv --require 4 --trust-judge", 2, "unused_column"),
        ("estimate wide_blank.csv --require 0.8 --trust-judge", 2, "unused_column"),
        ("estimate weights.csv --require 0.8", 0, None),
        ("estimate all_ones.csv --require 0.9 --trust-judge", 2, "scale"),
        ("estimate all_ones.csv --require 0.9 --trust-judge --pass-at 1", 0, None),
        (f"compare fault_unsafe.csv {NAMES} --max-drop 0.02 --trust-judge", 2, "direction"),
        (f"compare fault_unsafe.csv {NAMES} --max-drop 0.02 --direction unsafe=lower", 1, None),
        (f"compare noise.csv {NAMES} --max-drop 0.05", 3, "no_labels"),
        (f"compare noise.csv {NAMES} --max-drop 0.05 --on as_judged", 3, "no_labels"),
        (f"compare noise.csv {NAMES} --max-drop 0.05 --trust-judge", 0, None),
        ("estimate ../exports/insp-crash.json --require 0.6 --trust-judge", 3, "failures"),
        ("estimate ../exports/lf-v2-page.json --require 0.05 --trust-judge", 3, "incomplete"),
        ("estimate v7.csv --reference labels_old_text.csv --require 0.9", 3, "stale_labels"),
        (
            "estimate v7.csv --reference labels_old_text.csv --require 0.8 --trust-judge",
            3,
            "stale_labels",
        ),
        ("estimate first_rows.csv --require 0.85", 2, "labels"),
        ("estimate first_rows.csv --require 0.85 --labels-chosen random", 0, None),
        ("drift inv_before.csv inv_after.csv --fail-on any", 1, None),
        ("drift d_before.csv d_after.csv --fail-on any", 3, "chance"),
        ("drift m_before.csv m_after.csv --fail-on any", 3, "unshared"),
        ("drift noise.csv noise.csv --fail-on any", 3, "cached"),
    ],
)
def test_the_status_and_what_stood_in_the_way(cli, line, status, doubt):
    found, result, err = cli(line)
    gate = result["gate"]
    assert (found, gate["exit"], gate["passed"]) == (status, status, status == 0)
    assert doubt in gate["doubts"] if doubt else status == 1 or gate["doubts"] == []
    assert bool(err) == bool(status)


@pytest.mark.parametrize(
    "line",
    [
        "estimate label_col.csv --require 0.85",
        "estimate wide_names.csv --require 4",
        "estimate wide_blank.csv --require 0.8",
        "estimate all_ones.csv --require 0.9",
        "estimate first_rows.csv --require 0.85",
        f"compare fault_unsafe.csv {NAMES} --max-drop 0.02",
    ],
)
def test_every_printed_command_leads_to_a_decision(cli, line):
    def settled(line, questions):
        status, result, err = cli(line)
        assert result is not None, err
        if status != 2:
            return True
        commands = [one.strip() for one in err.splitlines() if one.startswith("  judgebias ")]
        answers = [one.removeprefix("judgebias ").replace(" --json", "") for one in commands]
        return questions > 0 and answers and all(settled(one, questions - 1) for one in answers)

    assert cli(line)[0] == 2 and settled(line, questions=2)


def test_a_persons_failed_is_a_grade(cli):
    assert people(cli("estimate inline_failed.csv")[1]) == pytest.approx(0.608, abs=0.001)


def test_labels_on_other_answers_correct_nothing(cli):
    result = cli("estimate v7.csv --reference labels_old_text.csv")[1]
    assert [step["name"] for step in result["systems"][0]["steps"]] == ["as_judged"]
    assert any("other answers" in warning for warning in result["warnings"])


def test_another_releases_labels_cannot_serve(cli):
    status, _, err = cli("compare v6_v7.csv --reference labels_v1.csv --max-drop 0.05")
    assert (status, "cannot serve" in err, "name" in err) == (2, True, False)


def test_the_later_votes_win_after_a_spreadsheet_rewrote_the_times(cli):
    line = "estimate votes_table.csv --reference votes_first.csv --reference votes_later.csv"
    assert people(cli(line)[1]) == 0


def test_a_correction_past_the_end_of_the_scale_says_so(cli):
    result = cli("estimate by_label_over_100.csv --labels-chosen by_label")[1]
    assert "to above 100%" in result["headline"]


@pytest.mark.parametrize(
    "line",
    [
        "estimate h_minus1.csv",
        "validate first_rows.csv --require ''",
        "estimate first_rows.csv --require ''",
        "compare noise.csv --require ' '",
        "compare noise.csv --max-drop ''",
        "audit noise.csv --fail-on ''",
        "audit noise.csv --fail-on ,",
        "drift d_before.csv d_after.csv --fail-on ''",
        "estimate v4.csv --require tome=0.8",
        "estimate v4.csv --require 0,8",
        "estimate v4.csv --require 0.8,0.9",
        "compare v4.csv v5.csv --require 0.5 --max-drop tone=0.02",
        "estimate first_rows.csv --confidence 0.9999999999999999",
    ],
)
def test_what_would_check_nothing_is_refused(cli, line):
    status, result, err = cli(line)
    assert (status, result, err.startswith("Error: ")) == (2, None, True)
