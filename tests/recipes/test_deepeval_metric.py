"""Opt-in: examples/deepeval_metric.py in DeepEval itself.

JUDGEBIAS_DEEPEVAL=/a/venv/bin/python pytest tests/recipes   # it has deepeval and judgebias
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.recipes.quiz import EXAMPLES, shown

PYTHON = os.environ.get("JUDGEBIAS_DEEPEVAL")
pytestmark = pytest.mark.skipif(not PYTHON, reason="set JUDGEBIAS_DEEPEVAL to a Python with it")

SWITCHES = {
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "DEEPEVAL_DISABLE_DOTENV": "1",
    "DEEPEVAL_DISABLE_LEGACY_KEYFILE": "1",
    "DEEPEVAL_NO_INSPECT_PROMPT": "1",
    "CONFIDENT_OPEN_BROWSER": "0",
    "CONFIDENT_TRACING_ENABLED": "NO",
    "DEEPEVAL_RESULTS_FOLDER": "results",
    "PYTHONPATH": str(EXAMPLES),
}
PROGRAM = """
import json
from deepeval import evaluate
from deepeval.evaluate import AsyncConfig
from deepeval.test_case import LLMTestCase
from deepeval_metric import SavedJudge
from judgebias import load_judge

cases = [
    LLMTestCase(
        input=row["prompt"],
        actual_output=row["response"],
        expected_output=row["reference"],
        metadata=dict(label=row["human"]),
    )
    for row in json.load(open("quiz.json"))
]
metric = SavedJudge(load_judge("judge.toml", asynchronous=True), at_least={at_least})
evaluate(cases, [metric], async_config=AsyncConfig(run_async={run_async}))
"""


def evaluate(offline, at_least, run_async=True):
    return run(PROGRAM.format(at_least=at_least, run_async=run_async), offline)


def run(program, offline):
    command = [PYTHON, "-c", program]
    return subprocess.run(command, env=offline | SWITCHES, capture_output=True, text=True)


@pytest.mark.parametrize("run_async", [True, False])
def test_the_test_run_holds_the_judges_verdicts(saved, offline, run_async):
    done = evaluate(offline, saved.at_least, run_async)
    assert done.returncode == 0, done.stderr
    [export] = Path("results").glob("test_run_*.json")
    cases = sorted(json.loads(export.read_text())["testCases"], key=lambda case: case["order"])
    metrics = [case["metricsData"][0] for case in cases]
    assert [bool(one.get("error")) for one in metrics] == [True] * 2 + [False] * 10
    assert [case["success"] for case in cases] == [False, False, *[True, False] * 5]
    saved.check(export)


@pytest.mark.parametrize("saved", ["score"], indirect=True)
def test_a_score_passes_nothing_until_it_has_a_mark(saved, offline):
    done = evaluate(offline, at_least=None)
    assert done.returncode and "ValueError: Give at_least" in done.stderr


@pytest.mark.parametrize("saved", ["model"], indirect=True)
def test_the_manuals_example_runs(saved, offline, server):
    done = run(shown("DeepEval"), offline)
    assert done.returncode == 0, done.stderr
    assert "France?|Paris|Paris." in server.requests[-1]["messages"][-1]["content"]
