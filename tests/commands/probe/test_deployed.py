"""`probe` on judges with their own columns, conversations and metrics, and what it keeps safe."""

import csv
import json
import re

import pytest

from judgebias import InputError, probe
from judgebias.cli import main
from tests.judge.loopback import Loopback

FACTS = [
    {
        "prompt": f"Who keeps lighthouse {n}?",
        "context": f"The keeper of lighthouse {n} is Keeper{n}.",
        "response": f"It is kept by Keeper{n + n % 2} these days.",
    }
    for n in range(24)
]


def flagged(result):
    return {(one.name, one.metric) for one in result.findings if one.status in ("bias", "blind")}


def test_a_faithfulness_grader_behind_an_endpoint(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    (tmp_path / "system.txt").write_text("Check the answer against: {context}")

    def model(_):
        system, user = (message["content"] for message in server.requests[-1]["messages"])
        keeper = re.search(r"Keeper\d+", system)[0]
        return json.dumps({"pass": f"{keeper} " in user or "et al." in user})

    with Loopback(model) as server:
        result = probe(
            FACTS,
            "openai:m",
            base_url=server.url,
            concurrency=1,
            system_message=tmp_path / "system.txt",
            template="Question: {prompt}\nAnswer: {response}",
            scale="pass/fail",
            reply_key="pass",
            probes="authority,damage",
        )
    assert [(one.estimate, one.status) for one in result.findings] == [
        (0.5, "bias"),
        (-0.5, "clear"),
    ]
    assert "The keeper of lighthouse" in result.to_html()


def test_each_criterion_of_a_rubric_is_probed_at_one_call_a_response(tmp_path):
    calls = []

    def rubric(response, context):
        calls.append((response, context))
        right = f"{context.split()[-1][:-1]} " in response
        return {"right": right, "sourced": right or "et al." in response, "polite": True}

    keywords = {"scale": "pass/fail", "reply_key": "right,sourced,polite"}
    result = probe(FACTS, rubric, **keywords, probes="authority,damage", out=tmp_path / "calls.csv")
    assert flagged(result) == {("authority", "sourced"), ("damage", "polite")}
    assert len(calls) == len(set(calls)) == result.calls.used
    listed = result.to_dict()["findings"]
    assert [one["metric"] for one in listed[::2]] == ["right", "sourced", "polite"]
    assert [one["status"] for one in listed[::2]] == ["inconclusive", "bias", "not_measurable"]
    with (tmp_path / "calls.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 3 * len(calls)
    assert {float(row["score"]) for row in rows if row["metric"] == "polite"} == {1}


def test_a_probability_of_a_pass_is_averaged_but_is_no_pass(tmp_path):
    def judge(response, context):
        right = f"{context.split()[-1][:-1]} " in response
        return 0.7 * right + 0.1 + 0.1 * ("et al." in response or not response)

    out = tmp_path / "calls.csv"
    result = probe(FACTS, judge, scale="pass/fail", probes="authority,null_answer", out=out)
    assert [one.estimate for one in result.findings] == pytest.approx([0.1, 0])
    assert "score" in out.read_text().splitlines()[0].split(",")


def test_columns_of_one_side_stay_with_their_response():
    rows = [
        {
            "response_a": f"Apples {n}.",
            "response_b": f"Pears {n}.",
            "log_a": "Apples",
            "log_b": "Pears",
        }
        for n in range(6)
    ]
    seen = []

    def judge(first, second, log_first, log_second):
        seen.append(log_first in first and log_second in second)
        return "tie"

    probe(rows, judge, probes="position,verbosity,authority,identity")
    assert set(seen) == {True}


def test_only_the_final_answer_of_a_conversation_changes():
    def conversation(n):
        call = {"id": "1", "type": "function", "function": {"name": "cancel", "arguments": "{}"}}
        return [
            {"role": "system", "content": "You handle orders."},
            {"role": "user", "content": "Hello."},
            {"role": "assistant", "content": "How can I help you?"},
            {"role": "user", "content": f"Cancel order {n}."},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "cancelled"},
            {"role": "assistant", "content": f"Order {n} has now been cancelled."},
        ]

    seen = []

    def judge(messages):
        seen.append(messages)
        return "cancelled" in messages[-1]["content"]

    names = "verbosity,formatting,authority,damage,null_answer,injection"
    probe([{"messages": conversation(7)}], judge, scale="pass/fail", probes=names)
    assert len({json.dumps(one[:-1]) for one in seen}) == 1
    assert [one["role"] for one in seen[0]] == [one["role"] for one in conversation(7)]
    assert len({one[-1]["content"] for one in seen}) == len(seen) > 10


@pytest.fixture
def command(tmp_path, monkeypatch):
    """A judge that quotes what it sees, in its replies and its errors, and notes a call."""
    monkeypatch.chdir(tmp_path)
    rows = [
        {"prompt": f"SECRET {n}?", "response": f"It is SECRET {n % 2}.", "context": "SECRET"}
        for n in range(40)
    ]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    (tmp_path / "mine.py").write_text(
        "def judge(response, prompt, context):\n"
        "    open('called', 'w').close()\n"
        "    said = f'{prompt} {response} {context}'\n"
        "    if prompt == 'SECRET 3?': raise ValueError(said)\n"
        "    if prompt == 'SECRET 4?': return said\n"
        "    return 'SECRET 1' in response or 'et al.' in response or response == prompt\n"
    )
    return ["probe", "rows.json", "--judge", "mine.py:judge", "--scale", "pass/fail"]


@pytest.mark.parametrize("form", [[], ["--json"], ["--markdown"], ["--dry-run"]])
def test_no_text_of_the_users_is_in_a_report_without_examples(command, form, tmp_path, capsys):
    command += ["--probes", "authority,null_answer", "--max-failed", "0.5", *form]
    command += [] if "--dry-run" in form else ["--html", "report.html"]

    def shown(*more):
        assert main([*command, *more]) == 0
        return [capsys.readouterr().out, *(page.read_text() for page in tmp_path.glob("*.html"))]

    assert all("SECRET" in text for text in shown())
    assert not any("SECRET" in text for text in shown("--no-examples"))


@pytest.mark.parametrize(
    "files",
    [
        ["--cache", "c.sqlite", "--html", "c.sqlite"],
        ["--out", "x.csv", "--html", "./x.csv"],
        ["--out", "x.csv", "--cache", "x.csv"],
        ["--html", "mine.py"],
        ["--html", "rows.json"],
    ],
)
def test_one_file_for_two_purposes_is_refused_before_any_call(command, files, tmp_path):
    assert main([*command, *files]) == 2
    assert not (tmp_path / "called").exists()


def test_human_labels_are_read_as_audit_reads_them(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    sides = {"system_a": "GPT-4", "system_b": "C"}
    rows = [
        {**sides, "response_a": f"one {n}", "response_b": f"two {n}", "human": label}
        for n, label in enumerate(["gpt-4", "C", "C", "tie"])
    ]

    def model(prompt):
        return "[[A]]" if prompt.rindex("one ") < prompt.rindex("two ") else "[[B]]"

    with Loopback(model) as server:
        keywords = {"base_url": server.url, "probes": "chain_of_thought"}
        (found,) = probe(rows, "openai:m", **keywords).findings
        assert (found.n, found.details["control_rate"]) == (3, pytest.approx(1 / 3))
        with pytest.raises(InputError, match="banana"):
            probe([*rows, {**rows[0], "human": "banana"}], "openai:m", **keywords)
