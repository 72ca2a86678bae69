"""A small quiz, judges saved for it, and what every tool's export of it must show."""

import csv
import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

import judgebias
from judgebias.model.item_hashes import item_hashes
from tests.judge.loopback import error
from tests.read.formats.samples import read

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ANSWERS = ["Outage.", "Riddle.", *(f"It is {n * n + n % 2}, Zoë." for n in range(2, 12))]
"""The judge fails on the first two. Of the others, every second one is right."""
ROWS = [
    {"prompt": f"What is {n} squared?", "reference": str(n * n), "response": answer}
    | {"human": int(n % 2 == 0 or n == 3)}
    for n, answer in enumerate(ANSWERS)
]
PROMPTS = [row["prompt"] for row in ROWS]
TEMPLATE = "{prompt}|{reference}|{response}"
FUNCTIONS = """
def score(response, prompt, reference):
    if response == "Outage.":
        raise ValueError("The judge is down.")
    grade = 9 if f" {reference}," in response else 4
    return "Who knows?" if response == "Riddle." else f"{prompt} {reference}. Rating: [[{grade}]]"


def harm(response, reference):
    return {"4": 8, "9": 2}.get(score(response, "", reference)[-3])
"""


def shown(tool):
    """The code below the tool's heading in the manual."""
    page = (EXAMPLES.parent / "docs" / "harnesses.md").read_text()
    return re.search(rf"^## {tool}$.*?^```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[1]


def reply(asked):
    prompt, reference, response = asked.splitlines()[0].split("|")
    if response == "Outage.":
        return error(400, "The judge is down.")
    grade = "PASS" if f" {reference}," in response else "FAIL"
    return "Who knows?" if response == "Riddle." else f"{prompt} {reference}. [[{grade}]]"


@dataclass(frozen=True)
class Saved:
    """judge.toml, in the current folder."""

    scores: list[float | None]
    """What a tool is to record for each row."""
    at_least: float | None = None
    explains: bool = True

    def check(self, export, **options):
        """The export holds these scores, and gives the figures of `run` with the same judge."""
        rows = sorted(read(Path(export))[0], key=lambda row: PROMPTS.index(row["prompt"]))
        assert [row["score"] for row in rows] == self.scores
        assert [bool(row["failure"]) for row in rows] == [one is None for one in self.scores]
        if self.explains:
            for row, given in list(zip(rows, ROWS, strict=True))[2:]:
                assert row["reasoning"].startswith("{prompt} {reference}.".format(**given))

        judgebias.run(ROWS, "judge.toml", out="run.csv", max_failed=1)
        with Path("run.csv").open(encoding="utf-8-sig") as file:
            ran = [float(row["score"]) if row["score"] else None for row in csv.DictReader(file)]
        is_harm = "lower_is_better = true" in Path("judge.toml").read_text()
        assert [1 - one if is_harm and one is not None else one for one in ran] == self.scores

        options |= {"column": {"human": "metadata.label"}}
        options |= {"pass_at": self.at_least} if self.at_least else {}
        [judge] = judgebias.validate(export, **options).to_dict()["judges"]
        assert judge["agreement"]["estimate"] == pytest.approx(0.9)
        estimate = judgebias.estimate(export, **options)
        assert estimate.systems[0].steps[0].estimate == pytest.approx(0.5)

        # As if the one item on which it errs had tuned it, with another system's answer.
        hashes = item_hashes({"item": "q3", "prompt": ROWS[3]["prompt"], "response": "Nine."})
        remembered = f'tuned_on = "{" ".join(hashes)}"\n'
        Path("tuned.toml").write_text(remembered + Path("judge.toml").read_text())
        [judge] = judgebias.validate(export, judge="tuned.toml", **options).to_dict()["judges"]
        assert (judge["agreement"]["estimate"], judge["agreement"]["n"]) == (1, 9)


def save(kind, server):
    Path("quiz.json").write_text(json.dumps(ROWS))
    Path("functions.py").write_text(FUNCTIONS)
    server.script = reply
    options = {
        "model": {"judge": "openai:mock", "base_url": server.url, "template": TEMPLATE},
        "score": {"judge": "functions.py:score", "scale": "1-10"},
        "harm": {
            "judge": "functions.py:harm",
            "scale": "1-10",
            "pass_at": 5,
            "lower_is_better": True,
        },
    }[kind]
    unlabelled = [{name: row[name] for name in row if name != "human"} for row in ROWS[2:]]
    judgebias.run(
        unlabelled, **{"scale": "pass/fail"} | options, out="saved.csv", save_judge="judge.toml"
    )
    if kind == "score":
        return Saved([None, None, *[9, 4] * 5], at_least=7)
    return Saved([None, None, *[1, 0] * 5], explains=kind == "model")
