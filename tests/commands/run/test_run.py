import csv
import json
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import judgebias
from judgebias import InputError, RunError
from judgebias.cli import main

TEXTS = ['say "hi",\nthen\tgo', "NA", "=1+1", "- café 日本語", " padded ", "{first}", "007"]


def pairs(count=40):
    """`new` wins three pairs of four, by being longer."""
    return [
        {
            "item": f"{number:03}",
            "prompt": f"Question {number}",
            "system_a": "new",
            "system_b": "old",
            "response_a": TEXTS[number % len(TEXTS)] + " more" * 9 * bool(number % 4),
            "response_b": "An answer of middling size.",
            "topic": ["maths", "code"][number % 2],
        }
        for number in range(count)
    ]


def longer(first, second):
    return "first" if len(first) > len(second) else "second"


def likely_longer(first, second):
    return float(len(first) > len(second))


def win_rate(source, **keywords):
    steps = judgebias.compare(source, system="new", baseline="old", **keywords).to_dict()["steps"]
    return next(step["estimate"] for step in steps if step["name"] == "both_orders")


def files():
    return [path.name for path in Path().iterdir()]


def write(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "json", "parquet"])
@pytest.mark.parametrize("judge", [longer, likely_longer])
def test_the_table_goes_straight_into_compare_and_back_into_run(suffix, judge):
    first = judgebias.run(pairs(), judge=judge, out=f"v.{suffix}", cache="c.db")
    assert win_rate(f"v.{suffix}") == 0.75
    again = judgebias.run(f"v.{suffix}", judge=judge, cache="c.db")
    assert (first.usage.new, again.usage.new) == (80, 0)
    assert [{name: row[name] for name in pairs()[0]} for row in again.rows] == pairs()


def test_verdicts_name_slots_and_an_audit_reads_them_so():
    result = judgebias.run(pairs(), judge=lambda first, second: "first", name="lazy")
    row = result.rows[0]
    assert (row["verdict"], row["verdict_swapped"], row["judgebias_table"]) == ("first", "first", 1)
    findings = {f.name: f for f in judgebias.audit(result.rows, by="topic").findings}
    assert (findings["position"].judge, findings["position"].estimate) == ("lazy", 1)


def test_three_repeats_are_three_calls_an_order_and_then_none(server, capsys):
    write("p.jsonl", pairs(2))
    command = f"run p.jsonl --judge openai:m --base-url {server.url} --out v.csv --repeats 3 --json"
    assert main([*command.split(), "--dry-run"]) == 0
    planned = json.loads(capsys.readouterr().out)["planned"]
    assert (planned["new"], server.requests, files()) == (12, [], ["p.jsonl"])
    for cached in (0, 12):
        assert main(command.split()) == 0
        assert json.loads(capsys.readouterr().out)["usage"]["cached"] == cached
        assert len(server.requests) == 12
    sent = [request["messages"][0]["content"] for request in server.requests]
    assert planned["input_tokens"] == len("".join(sent).encode()) // 4
    assert "new" not in sent[0].split()


@pytest.mark.parametrize("judge", [longer, likely_longer])
def test_an_old_verdict_is_kept_and_never_read(judge):
    old = {"verdict": "b", "choice": "b", "p_a": 0.0, "order": "pooled", "judge": "earlier"}
    result = judgebias.run([{**pair, **old, "human": "a"} for pair in pairs()], judge=judge)
    assert win_rate(result.rows) == 0.75
    kept = {name: result.rows[0][name] for name in ("input_verdict", "input_judge", "human")}
    assert kept == {"input_verdict": "b", "input_judge": "earlier", "human": "a"}
    assert "input_verdict" in " ".join(result.warnings)


def test_a_pair_that_comes_again_is_paid_for_once_and_its_label_follows_the_columns():
    def mirrored(pair, human):
        other = {"a": "b", "b": "a"}
        swapped = {k[:-1] + other[k[-1]]: v for k, v in pair.items() if k[-2:] in ("_a", "_b")}
        return {**pair, **swapped, "human": human}

    one, two, three = pairs(3)
    rows = [{**one, "human": None}, mirrored(one, "1"), {**two, "human": "1"}, mirrored(two, "2")]
    rows += [{**three, "human": "1"}, mirrored(three, "1")]
    result = judgebias.run(rows, judge=longer, verdict_values="1=a,2=b")
    assert result.usage.new == 6
    assert [row["human"] for row in result.rows] == ["b", "a", None]
    assert "1 pair whose rows disagree" in " ".join(result.warnings)


def test_an_empty_response_is_judged_but_a_row_without_any_text_is_not():
    one, two = pairs(2)
    rows = [{**one, "response_a": None}, {**two, "response_a": None, "response_b": ""}, two]
    result = judgebias.run(rows, judge=longer)
    assert [row["verdict"] for row in result.rows] == ["second", "first"]
    assert "1 row with no text on either side" in " ".join(result.warnings)


def test_scores_from_pairs_and_from_single_responses():
    def score(response):
        return 2 + (len(response) > 30) - (len(response) < 25)

    scored = judgebias.run([{**p, "human": "a"} for p in pairs()], judge=score, scale=(1, 3))
    assert [(row["system"], row["score"]) for row in scored.rows[:2]] == [("new", 1), ("old", 2)]
    assert win_rate(scored.rows) == 0.75
    assert win_rate(judgebias.run(scored.rows, judge=score, scale="1-3").rows) == 0.75
    with pytest.raises(InputError, match="scale"):
        judgebias.run(scored.rows, judge=longer)


@pytest.mark.parametrize("judge", [longer, likely_longer])
def test_failed_calls_reach_the_audit_with_their_reason(judge):
    def flaky(first, second, prompt):
        return None if prompt == "Question 1" and "more" in second else judge(first, second)

    judgebias.run(pairs(), judge=flaky, out="v.csv")
    assert judgebias.audit("v.csv").calls.excluded["unreadable reply"] == 1


def test_too_many_failures_exit_with_2_and_still_write_the_table(server, capsys):
    write("p.jsonl", pairs(5))
    server.script = lambda prompt: "=HYPERLINK(1)" if "Question 0" in prompt else "[[A]]"
    command = f"run p.jsonl --judge openai:m --base-url {server.url} --out v.csv".split()
    assert main(command) == 2
    assert "2 of 10 calls failed" in capsys.readouterr().out
    row = next(csv.DictReader(Path("v.csv").read_text().splitlines(keepends=True)))
    assert (row["verdict"], row["reasoning"].split()[0]) == ("failed", "'=HYPERLINK(1)")
    assert main([*command, "--max-failed", "0.2"]) == 0


def test_a_judges_prints_stay_out_of_the_json(capsys):
    write("p.jsonl", pairs(1))
    Path("mine.py").write_text("print('loading')\ndef judge(a, b): return print(a) or 'tie'")
    assert main(["run", "p.jsonl", "--judge", "mine.py:judge", "--out", "v.csv", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["judge"] == "mine"


def test_parquet_keeps_odd_names_and_types():
    extra = {'a "b".c; --': 1.5, "flag": True, "count": 3}
    judgebias.run(pd.DataFrame(pairs(2)).assign(**extra), judge=longer, out="v.parquet")
    table = duckdb.read_parquet("v.parquet")
    assert extra.items() <= dict(zip(table.columns, table.fetchall()[0], strict=True)).items()


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (pairs(1), "--out p.jsonl", "overwrite the input"),
        (pairs(1), "--out absent/v.csv", "no folder"),
        (pairs(1), "--out v.xlsx", ".parquet"),
        (pairs(1), "--out v.csv --cache v.csv", "its own file"),
        (pairs(1), "", "--out"),
        (pairs(1), "--out v.csv --repeats 0", "--repeats"),
        ([{"prompt": "q", "left": "x", "right": "y"}], "--out v.csv", "--column response_a="),
        ([{"response_a": "x", "response_b": None}], "--out v.csv", "no text in response_b"),
    ],
)
def test_what_would_go_wrong_is_refused_before_any_call(server, capsys, rows, options, message):
    write("p.jsonl", rows)
    assert main(f"run p.jsonl --judge openai:m --base-url {server.url} {options}".split()) == 2
    assert message in capsys.readouterr().err
    assert not server.requests


def test_llmbar_is_judged_once_a_pair_and_keeps_its_gold_labels(data):
    result = judgebias.run(data / "llmbar" / "verdicts.parquet", judge=longer)
    assert (result.n, result.usage.new) == (419, 838)
    assert {row["human"] for row in result.rows} == {"a", "b"}


def test_the_arena_example(capsys):
    from examples.chatbot_arena_demo import main as example

    def conversation(pair, side):
        turns = [("user", pair["prompt"]), ("assistant", pair[f"response_{side}"])]
        return [{"role": role, "content": content} for role, content in turns]

    battles = [
        {"question_id": pair["item"], "model_a": "new", "model_b": "old", "turn": 1}
        | {"winner": "model_a" if "more" in pair["response_a"] else "model_b"}
        | {"judge": "arena_user_1", "anony": True}
        | {f"conversation_{side}": conversation(pair, side) for side in "ab"}
        for pair in pairs()
    ]
    write("arena.jsonl", battles)
    Path("j.py").write_text("def j(a, b): return 'first' if len(a) > len(b) else 'second'")
    assert example(["--judge", "j.py:j", "--data", "arena.jsonl", "--sample", "30"]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "30 pairs in both orders" in shown
    audit = judgebias.audit("arena-demo/verdicts.parquet", reference="arena-demo/battles.parquet")
    assert " ".join(str(audit).split()) in shown
    assert [(f.estimate, f.n) for f in audit.findings if f.name == "agreement"] == [(1, 30)]


def test_the_judge_may_be_given_by_position_and_the_result_is_a_source():
    result = judgebias.run(pairs(), longer)
    assert win_rate(result) == 0.75
    assert judgebias.audit(result).to_dict() == judgebias.audit(result.rows).to_dict()
    assert judgebias.rank(result).systems[0].system == "new"
    assert judgebias.run(result, longer).n == 40
    assert judgebias.probe(result, longer, probes="position").findings[0].estimate == 0.5


@pytest.mark.parametrize("returned", ["Both", True])
def test_a_return_that_is_no_verdict_is_answered_with_the_valid_ones(returned):
    valid = 'must return "first", "second", "tie" or the probability'
    with pytest.raises(RunError, match=f"Returned {returned!r}.*{valid}"):
        judgebias.run(pairs(), lambda first, second: returned)
    (warning,) = judgebias.run(pairs(3), lambda first, second: returned).warnings
    assert valid in warning
    (warning,) = judgebias.run(pairs(3), lambda response: returned, scale="1-5").warnings
    assert "must return a number from 1 to 5" in warning


def test_a_judge_without_a_name_is_not_called_judge_judge():
    def judge(first, second):
        return longer(first, second)

    result = judgebias.run(pairs(), judge)
    assert result.headline.startswith("Judged 40 pairs in both orders")
    audit = judgebias.audit(result)
    assert "Judge judge" not in str(audit) + audit.to_html()


def test_a_parameter_named_question_is_given_the_prompt():
    seen = []

    def last(first, second, question=""):
        seen.append(question)
        return "tie"

    def leading(question, answer_a, answer_b):
        return last(answer_a, answer_b, question)

    for judge in (last, leading):
        judgebias.run(pairs(1), judge=judge)
    assert seen == ["Question 0"] * 4


@pytest.mark.parametrize(("start", "systems"), [(0, {"old", "new"}), (20, {None})])
def test_files_that_answer_the_same_questions_are_one_system_each(tmp_path, start, systems):
    for name, first in (("old", 0), ("new", start)):
        rows = [{"prompt": f"q{n}", "response": f"{name} {n}"} for n in range(first, first + 20)]
        (tmp_path / f"{name}.json").write_text(json.dumps(rows))
    files = [tmp_path / "old.json", tmp_path / "new.json"]
    result = judgebias.run(files, judge=lambda response: 5, scale=(1, 10))
    assert {row.get("system") for row in result.rows} == systems
