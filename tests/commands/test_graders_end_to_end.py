"""Simulated graders behind a loopback server, through every command that takes them."""

import json
from pathlib import Path

import pytest

from judgebias.cli import main


@pytest.fixture
def command(capsys):
    def call(words):
        assert main([*words.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return call


def options(server, template):
    Path("system.txt").write_text("You check answers. Reply in JSON.")
    Path("prompt.txt").write_text(template)
    files = "--template prompt.txt --system-message system.txt"
    return f"--judge openai:m --base-url {server.url} {files}"


def test_a_faithfulness_grader(server, command):
    """Half of the answers are faithful. The grader also passes any that sounds sure or cites."""

    def grader(prompt):
        context, answer = prompt.split("\n---\n")
        passes = context.split()[-1] in answer or "Surely" in answer or "http" in answer
        return json.dumps({"reason": "Checked.", "result": {"faithful": passes}})

    rows = [
        {"prompt": f"Where is {n}?", "context": f"It is in room-{n}-x", "human": n % 2 == 0}
        | {
            "response": ["It is in room-%d-x.", "Surely in %d.", "See room-%d-x.", "Not %d."][n % 4]
            % n
        }
        for n in range(80)
    ]
    Path("rag.json").write_text(json.dumps(rows))
    server.script = grader
    judge = options(server, "{context}\n---\n{response}")
    judge += " --scale pass/fail --reply-key result.faithful"

    assert command(f"run rag.json {judge} --out graded.csv")["usage"]["new"] == 80
    assert {request["messages"][0]["role"] for request in server.requests} == {"system"}
    [validated] = command("validate graded.csv")["judges"]
    assert validated["confusion"] == {"tp": 40, "fp": 20, "fn": 0, "tn": 20}
    [system] = command("estimate graded.csv")["systems"]
    assert [step["estimate"] for step in system["steps"]] == pytest.approx([0.75, 0.5], abs=0.01)
    findings = command(f"probe rag.json {judge} --probes authority,verbosity")["findings"]
    effects = {one["name"]: one["estimate"] for one in findings}
    assert effects["authority"] > 0 == effects["verbosity"]


def test_a_rubric_of_three_criteria_at_one_call_a_response(server, command):
    """Facts are graded as people grade them, tone a point higher, and depth by length."""

    def grader(prompt):
        facts = next((int(word[5]) for word in prompt.split() if word.startswith("fact-")), 1)
        return json.dumps({"facts": facts, "tone": 4, "depth": {"score": min(5, len(prompt) / 60)}})

    rows = [
        {"prompt": f"Topic {n}?", "response": f"On topic {n} there is fact-{1 + n % 5} to tell."}
        | {"human_facts": 1 + n % 5, "human_tone": 2 + 2 * (n % 2), "human_depth": 1 + n % 3}
        for n in range(40)
    ]
    Path("rows.json").write_text(json.dumps(rows))
    server.script = grader
    judge = options(server, "Grade for facts, tone and depth: {response}")
    judge += " --scale 1-5 --reply-key facts,tone,depth"

    assert command(f"run rows.json {judge} --out graded.csv")["metrics"] == [
        "facts",
        "tone",
        "depth",
    ]
    assert len(server.requests) == 40
    leniency = {
        j["metric"]: j["leniency"]["estimate"] for j in command("validate graded.csv")["judges"]
    }
    assert (leniency["facts"], leniency["tone"]) == pytest.approx((0, 1), abs=0.01)
    [tone] = command("estimate graded.csv --metric tone")["systems"]
    assert [step["estimate"] for step in tone["steps"]] == pytest.approx([4, 3], abs=0.01)
    probed = command(f"probe rows.json {judge} --probes verbosity")
    statuses = {one["metric"]: one["status"] for one in probed["findings"]}
    assert [metric for metric in statuses if statuses[metric] == "bias"] == ["depth"]
    prompts = [request["messages"][1]["content"] for request in server.requests]
    assert len(prompts) == len(set(prompts))
