"""`--no-examples` withholds every text of the user's, whatever its column is named."""

import json
import random
from pathlib import Path

import pandas as pd
import pytest

from judgebias.cli import main
from judgebias.model.categories import texts_among

MARK = "zq7mark"
TEXT_COLUMNS = ["system_prompt", "reference", "persona", "prompt"]
FORMS = [[], ["--json"], ["--markdown"]]


def context(rng, item):
    """In each column of texts, the first value goes with a biased judge."""
    chosen = {name: rng.random() < 0.4 for name in (*TEXT_COLUMNS, "topic")}
    return {
        "item": f"What is {MARK} number {item}?",
        "system_prompt": f"Be {MARK}" if chosen["system_prompt"] else f"Be brief, {MARK}.",
        "reference": MARK if chosen["reference"] else "1",
        "persona": f"You are {MARK}, a pirate." if chosen["persona"] else f"{MARK} terse",
        "prompt": f"{MARK}\n\tlong " * 40 if chosen["prompt"] else f"*{MARK}* <b>",
        "topic": "customer support" if chosen["topic"] else "math",
        "reasoning": f"I think {MARK}.",
        "failure": f"Could not parse the reply {MARK} {item % 3}",
    }, chosen


def response(rng):
    return f"{MARK} says " + "some words " * rng.randint(1, 9)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("private"), random.Random(0)
    scores, pairs = [], []
    for item in range(900):
        cells, chosen = context(rng, item)
        good, has_failed = rng.random() < 0.4, item % 50 == 0
        lenient = rng.random() < 0.22 * sum(chosen.values())
        score = None if has_failed else int(good or lenient)
        scores.append(cells | {"response": response(rng), "score": score, "human": int(good)})
        winner = "a" if good else "b"
        # The first slot wins under the pirate, and the second as often elsewhere.
        slots = ["first", "second"] if good else ["second", "first"]
        if chosen["persona"] or rng.random() < 0.66:
            slots = ["first" if chosen["persona"] else "second"] * 2
        pairs.append(
            cells
            | {"system_a": "new", "system_b": "old", "human": winner}
            | {"response_a": response(rng), "response_b": response(rng)}
            | {"verdict": None if has_failed else slots[0], "verdict_swapped": slots[1]}
        )
    pd.DataFrame(scores).to_csv(folder / "scores.csv", index=False)
    pd.DataFrame(scores).assign(score=1).to_csv(folder / "later.csv", index=False)
    pd.DataFrame(pairs).to_csv(folder / "pairs.csv", index=False)
    (folder / "judge.py").write_text("def judge(first, second, rubric): return 'first'")
    return folder


@pytest.fixture
def shown(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)

    def shown(*command):
        Path("report.html").unlink(missing_ok=True)
        main([*command, "--html", "report.html"])
        return "".join(capsys.readouterr()) + Path("report.html").read_text()

    return shown


SLICED = ["estimate scores.csv", "validate scores.csv", "compare pairs.csv"]
SLICED += ["audit pairs.csv --fail-on any"]


@pytest.mark.parametrize("column", TEXT_COLUMNS)
@pytest.mark.parametrize("command", SLICED)
@pytest.mark.slow
def test_no_text_names_a_slice(shown, command, column):
    """Each command and each column meets every form, and the page is written with all."""
    form = FORMS[(SLICED.index(command) + TEXT_COLUMNS.index(column)) % len(FORMS)]
    words = [*command.split(), "--by", column, *form]
    assert MARK in shown(*words)
    assert MARK not in shown(*words, "--no-examples")


@pytest.mark.parametrize(
    "command",
    [
        "audit scores.csv --by persona",
        "validate pairs.csv --by persona",
        "rank pairs.csv",
        "discover scores.csv",
        "discover pairs.csv",
        "drift scores.csv later.csv",
        f"probe pairs.csv --judge judge.py:judge --sample 10 --no-cache --param rubric={MARK}.",
    ],
)
@pytest.mark.slow
def test_no_text_is_shown_in_any_form(shown, command):
    assert MARK in shown(*command.split(), "--json")
    for form in FORMS:
        assert MARK not in shown(*command.split(), *form, "--no-examples")


@pytest.mark.parametrize("command", [f"{one} --by topic" for one in SLICED])
def test_the_names_of_categories_stay(shown, command):
    assert "customer support" in shown(*command.split(), "--no-examples")


def test_discover_names_the_column_of_a_text_and_the_value_of_a_category(shown):
    result, _ = json.JSONDecoder().raw_decode(
        shown("discover", "scores.csv", "--json", "--no-examples")
    )
    assert {one["pattern"].partition(" = ")[::2] for one in result["findings"]} >= {
        (name, "[left out]") for name in ("system_prompt", "reference", "persona")
    }
    assert any(one["pattern"].endswith(("math", "support")) for one in result["findings"])


def test_a_text_that_is_a_number_changes_no_figure(shown):
    command = ["estimate", "scores.csv", "--by", "reference", "--json"]
    whole, private = (
        json.JSONDecoder().raw_decode(shown(*command, *more))[0] for more in ([], ["--no-examples"])
    )
    assert [one.pop("slice") for one in private["slices"]] == ["reference 1", "reference 2"]
    assert [one.pop("slice") for one in whole["slices"]] == ["1", MARK]
    assert (private["headline"], private["slices"]) == (whole["headline"], whole["slices"])
    assert sorted(private["calls"]["excluded"].values()) == [6, 6, 6]


@pytest.mark.parametrize(
    ("column", "values", "texts"),
    [
        ("topic", ["Coding & Debugging", "high_school_government_and_politics", "数学"], []),
        ("prompt_version", ["v1.2", "2024-01-02 10:00:00"], []),
        ("preference", ["strong", ""], []),
        ("topic", [*"abcd", "Travel, tourism and other services"], [4]),
        ("x", ["Paris", "It is in Rome."], [0, 1]),
        ("x", ["你是一个乐于助人的智能助手"], [0]),
        ("user", ["ann@example.org"], [0]),
        ("goldAnswer", ["Paris"], [0]),
        ("Expected Output 2", ["42", ""], [0]),
    ],
)
def test_which_values_are_texts(column, values, texts):
    assert texts_among(values, column) == {values[at] for at in texts}
