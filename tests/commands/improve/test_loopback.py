"""`improve` from the command line, against a simulated model that one thing alone can help."""

import csv
import json
import re
import threading
import tomllib
from pathlib import Path

import pytest

import judgebias
from judgebias.cli import main
from judgebias.model.item_hashes import item_hashes
from tests.forked import forked
from tests.judge.test_steps import step_of

BOXES, CONCURRENCY = range(100, 148), 4
RULE = "A code is seven times its box."
TEMPLATE = "Asked: {prompt}\nAnswered: {response}\nIs that good? End with [[PASS]] or [[FAIL]]."
GRADER = ["--scale", "pass/fail"]
PATHS = {
    "checklist": ("checklist", []),
    "own_answer": ("own answer", [*GRADER, "--template", TEMPLATE]),
    "sources": ("source check", GRADER),
    "rewriter": ("rewritten prompt", [*GRADER, "--template", TEMPLATE]),
}


def rows_for(path):
    for box in BOXES:
        right, wrong = (f"The code is {7 * box + off}." for off in (0, 1))
        first, second = (right, wrong) if box % 2 else (wrong, right)
        row = {"item": f"box-{box}", "prompt": f"What is the code of box {box}?"}
        if path == "checklist":
            yield row | {"response_a": first, "response_b": second, "human": "ba"[box % 2]}
        else:
            context = {"context": f"It opens with {7 * box}."} if path == "sources" else {}
            yield row | context | {"response": first, "human": ["fail", "pass"][box % 2]}


def write(rows):
    with Path("labels.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


class Model:
    """Unaided, it takes any code for the right one. Only `path` gives it what it lacks."""

    def __init__(self, path):
        self.path, self.helped, self.hold_at = path, 0, None
        self.held, self.released = threading.Event(), threading.Event()

    def __call__(self, prompt):
        if "<people_said>" in prompt:
            return f"<new_prompt>{RULE}\n{TEMPLATE}</new_prompt>"
        box = re.search(r"box (\d+)", prompt)
        truth = str(7 * int(box[1])) if box else ""
        codes = re.findall(r"The code is (\d+)", prompt)
        if step := step_of(prompt):
            return self.note(step, prompt, truth) if step == self.path else "Nothing to add."
        known = re.search(r"Look for (\d+)", prompt)
        known = truth if RULE in prompt else known and known[1]
        if known:
            self.helped += 1
            if self.hold_at and self.helped >= self.hold_at:
                self.held.set()
                self.released.wait(30)
        if self.path != "checklist":
            return "[[PASS]]" if codes and known in (None, codes[0]) else "[[FAIL]]"
        first, second = (
            (f"The code is {known}" in text, "The code is" in text)
            for text in re.findall(r"<response_[ab]>(.*?)</response_", prompt, re.S)
        )
        return "[[A]]" if first >= second else "[[B]]"

    def note(self, step, prompt, truth):
        if step == "sources":
            truth = re.search(r"It opens with (\d+)", prompt)[1]
        return f"Look for {truth}."


def taken(server):
    """The requests since the last look."""
    requests = [json.dumps(one, sort_keys=True) for one in server.requests]
    server.requests.clear()
    return requests


def reported(capsys, *arguments):
    capsys.readouterr()
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def killed(command, server):
    """The requests of a real process, until it is killed with calls of the winner in flight."""
    model = server.script
    model.hold_at = model.helped + 12
    with forked(command):
        assert model.held.wait(60)
    model.hold_at = None
    model.released.set()
    return taken(server)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.slow
def test_it_is_found_proven_and_deployed_despite_a_cap_and_a_kill(server, capsys, path):
    (name, options), rows = PATHS[path], list(rows_for(path))
    write(rows)
    server.script = Model(path)
    command = ["improve", "labels.csv", "--judge", "openai:judge", "--base-url", server.url]
    command += [*options, "--concurrency", str(CONCURRENCY), "--out", "better.toml"]
    command += ["--rewriter", "openai:writer"] if path == "rewriter" else []

    planned = reported(capsys, *command, "--dry-run")["planned"]["new"]
    assert not server.requests
    assert main([*command, "--max-calls", "70"]) == 2
    capped = taken(server)
    assert len(capped) == 70
    stopped = killed(command, server)
    assert not Path("better.toml").exists()
    result = reported(capsys, *command)
    resumed = taken(server)

    assert (result["chosen"], result["decision"]) == (name, "better")
    assert result["after"]["estimate"] == 1 and result["broken"] == 0
    assert {*capped}.isdisjoint([*stopped, *resumed])
    assert len({*stopped} & {*resumed}) <= CONCURRENCY
    assert result["usage"]["new"] == len(resumed)
    assert len(capped) + len(stopped) + len(resumed) <= planned

    tested = {*capped, *stopped, *resumed}
    write(rows[:6])
    afresh = ["--base-url", server.url, "--no-cache"]
    reported(capsys, "run", "labels.csv", "--judge", "better.toml", "--out", "v.csv", *afresh)
    in_a_run = {*taken(server)}
    judge = judgebias.load_judge("better.toml", base_url=server.url)
    for row in rows[:6]:
        if path == "checklist":
            pair = row["response_a"], row["response_b"]
            verdicts = [judge(*order, prompt=row["prompt"]) for order in (pair, pair[::-1])]
            assert verdicts.index("first") == "ab".index(row["human"]) != verdicts.index("second")
        else:
            texts = {key: row[key] for key in row.keys() - {"item", "human"}}
            assert judge(**texts) is (row["human"] == "pass")
    assert {*taken(server)} == in_a_run <= tested

    if path == "rewriter":
        tuned_on = tomllib.loads(Path("better.toml").read_text())["tuned_on"].split()
        held_out = [row for row in rows if {*item_hashes(row)}.isdisjoint(tuned_on)]
        assert len(held_out) == result["held_out_labels"]
        shown = " ".join(one for one in tested if '"model": "writer"' in one)
        assert "box " in shown
        assert not [row for row in held_out if row["prompt"] in shown or row["response"] in shown]
        # Nor does a held-out label shape any request: with all of them turned, none is new.
        for row in held_out:
            row["human"] = "fail" if row["human"] == "pass" else "pass"
        write(rows)
        assert reported(capsys, *command[:-4], *command[-2:])["decision"] == "worse"
        assert not server.requests


@pytest.mark.parametrize("cap", [30, 70, 90])
def test_without_a_cache_the_cap_holds_too(server, cap):
    write(list(rows_for("own_answer")))
    server.script = Model("own_answer")
    command = ["improve", "labels.csv", "--judge", "openai:judge", "--base-url", server.url]
    assert main([*command, *GRADER, "--no-cache", "--max-calls", str(cap)]) == 2
    assert len(server.requests) <= cap
