"""Invented exports that used to be misread."""

import json

import pandas as pd
import pytest

from judgebias import InputError, estimate, validate
from judgebias.cli import main
from tests.read.formats.samples import write

OWN = {"column": {"score": "own_result"}}


@pytest.fixture(autouse=True)
def in_the_cases(data, monkeypatch):
    monkeypatch.chdir(data / "cases" / "exports")


def checked(source, **reading):
    [judge] = validate(source, **reading).to_dict()["judges"]
    return judge


def steps(source, **reading):
    first = estimate(source, **reading).to_dict()["systems"][0]
    return [step["estimate"] for step in first["steps"]]


def as_json_min(path):
    """The CSV's rows, whose task numbers stand under `id` here too."""
    return write(path, pd.read_csv("ls.csv").to_dict("records"))


@pytest.mark.parametrize("export", ["ls-full.json", "ls.csv", as_json_min])
def test_an_uploaded_score_is_not_the_label(export, tmp_path):
    reference = export(tmp_path / "min.json") if callable(export) else export
    judge = checked("ls-judged.csv", reference=reference)
    figures = judge["agreement"]["estimate"], judge["kappa"]["estimate"]
    assert figures == pytest.approx((0.6, 0.3), abs=0.005)


@pytest.mark.parametrize(
    ("name", "reading", "figures"),
    [
        ("lf-v3-num.json", {"metric": "quality"}, [0.9, 0.3]),
        ("lf-v3-cat.json", {}, [0.8]),
        ("lf-cat-config.json", {}, [0.75]),
        ("phoenix-hall.json", {}, [0.1]),
        ("phoenix-refusal.csv", {"direction": {"refusal": "lower"}}, [0.1]),
        ("pf-passfalse.json", OWN, [0]),
        ("pf-weights.json", {}, [0.75]),
        ("insp-max.json", OWN, [1]),
    ],
)
def test_figures(name, reading, figures):
    assert steps(name, **reading) == pytest.approx(figures)


@pytest.mark.parametrize(("name", "agreement"), [("lf-cat-mixed.json", 1), ("lf-obs.json", 0.75)])
def test_langfuses_labels(name, agreement):
    assert checked(name)["agreement"]["estimate"] == agreement


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("estimate lf-v2-page.json --require 0.05 --trust-judge", 3, "Give every page"),
        ("estimate azure-conv.json --require 4", 1, "Gate failed"),
        ("estimate phoenix-refusal.csv --require 0.5 --trust-judge", 2, "refusal=lower"),
        ("estimate pf-passfalse.json --require 0.5 --trust-judge", 2, "passes 0 of 40"),
        ("estimate pf-passfalse.json --require 0.5 --column score=own_result", 1, "Gate failed"),
        ("estimate pf-passfalse.json --require 0.5 --trust-judge --ignore own_result", 0, "mean"),
        ("estimate pf-weights.json --require 0.5 --trust-judge", 2, "passes 0 of 40"),
        ("estimate pf-weights.json --require 0.5 --trust-judge --ignore own_result", 0, "mean"),
        ("estimate insp-max.json", 0, "reduces epochs by max"),
        ("estimate insp-max.json --require 0.1 --trust-judge", 2, "reduces epochs by max"),
        ("validate ls-judged.csv --reference ls.csv --require kappa=0.01", 2, "human=acceptable"),
        (
            "validate ls-judged.csv --reference ls.csv --require kappa=0.01 "
            "--column human=acceptable",
            0,
            "Gate passed",
        ),
    ],
)
def test_gates(line, status, said, capsys):
    assert main(line.split()) == status
    assert said in " ".join(capsys.readouterr().out.split())


def test_argillas_drafts_are_no_labels():
    assert checked("argilla-judged.csv", reference="argilla-flat.json")["labels"] == 20
    with pytest.raises(InputError, match="does not tell submitted answers from drafts"):
        checked("argilla-judged.csv", reference="argilla-nested.json")


def test_argillas_own_ids_give_way_to_the_texts(data, tmp_path):
    records = json.loads((data / "cases/exports/argilla-noid.json").read_text())
    done = write(tmp_path / "done.json", [one | {"status": "completed"} for one in records])
    for reading in {"reference": done}, {"reference": "argilla-noid.json", "ignore": "status"}:
        agreement = checked("argilla-judged.csv", **reading)["agreement"]
        assert (agreement["estimate"], agreement["n"]) == (0.875, 40)


def test_a_users_scorer_is_not_called_a_rule():
    assert not any("rule" in warning for warning in estimate("insp-max.json").warnings)
