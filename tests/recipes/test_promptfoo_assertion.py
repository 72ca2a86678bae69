"""Opt-in: examples/promptfoo_assertion.py and its YAML in promptfoo itself.

JUDGEBIAS_PROMPTFOO=/a/folder/node_modules/.bin/promptfoo pytest tests/recipes
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.recipes.quiz import EXAMPLES, ROWS, shown

PROMPTFOO = os.environ.get("JUDGEBIAS_PROMPTFOO")
opt_in = pytest.mark.skipif(not PROMPTFOO, reason="set JUDGEBIAS_PROMPTFOO to its program")

SWITCHES = {
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_SHARE_EMAIL_REQUEST": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "PROMPTFOO_DISABLE_REDTEAM_REMOTE_GENERATION": "1",
    "PROMPTFOO_PYTHON": sys.executable,
}
PASSED, FAILED, ERROR = 0, 1, 2


def outcomes(offline, at_least, rows=ROWS):
    """The example's own configuration, in which the echo provider gives the quiz's answers."""
    import yaml

    config = yaml.safe_load((EXAMPLES / "promptfooconfig.yaml").read_text())
    config["prompts"] = ["{{answer}}"]
    config["tests"] = [
        {
            "vars": {"question": r["prompt"], "reference": r["reference"], "answer": r["response"]},
            "metadata": {"label": r["human"]},
        }
        for r in rows
    ]
    Path("promptfooconfig.yaml").write_text(yaml.safe_dump(config))
    recipe = (EXAMPLES / "promptfoo_assertion.py").read_text()
    recipe = recipe.replace("AT_LEAST = None", f"AT_LEAST = {at_least}")
    Path("promptfoo_assertion.py").write_text(recipe)
    command = [PROMPTFOO, "eval", "--no-share", "-o", "results.json"]
    subprocess.run(command, env=offline | SWITCHES, check=False)
    results = json.loads(Path("results.json").read_text())["results"]["results"]
    return [one["failureReason"] for one in sorted(results, key=lambda one: one["testIdx"])]


def test_the_manual_shows_the_examples_configuration():
    assert shown("promptfoo") in (EXAMPLES / "promptfooconfig.yaml").read_text()


@opt_in
def test_the_results_hold_the_judges_verdicts(saved, offline):
    assert outcomes(offline, saved.at_least) == [ERROR, ERROR, *[PASSED, FAILED] * 5]
    saved.check("results.json")


@opt_in
@pytest.mark.parametrize("saved", ["score"], indirect=True)
def test_a_score_passes_nothing_until_it_has_a_mark(saved, offline):
    assert outcomes(offline, None, ROWS[2:4]) == [ERROR, ERROR]
