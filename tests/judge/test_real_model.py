"""Opt-in: a real model on a real server. Serve it from an environment of its own.

pip install torch "transformers[serving]"
transformers serve HuggingFaceTB/SmolLM2-135M-Instruct --host 127.0.0.1 --port 8000 --dtype float32
JUDGEBIAS_REAL_URL=http://127.0.0.1:8000/v1 pytest -s tests/judge/test_real_model.py
"""

import os

import duckdb
import pytest

import judgebias

URL = os.environ.get("JUDGEBIAS_REAL_URL")
pytestmark = pytest.mark.skipif(not URL, reason="set JUDGEBIAS_REAL_URL to a served SmolLM2")

MODEL = {
    "judge": "openai:HuggingFaceTB/SmolLM2-135M-Instruct",
    "base_url": URL,
    "concurrency": 1,
    "cache": "cache.sqlite",
}
ONE_LETTER = {
    "template": "Question: {prompt}\n\nA: {first}\n\nB: {second}\n\nWhich is better, A or B?",
    # 49 and 50 are this model's tokens for A and B.
    "param": {"temperature": 0, "max_tokens": 1, "logit_bias": {"49": 100.0, "50": 100.0}},
}


@pytest.fixture
def pairs(data):
    """LLMBar's 36 shortest, with its authors' labels."""
    table = duckdb.read_parquet(str(data / "llmbar" / "verdicts.parquet"))
    distinct = table.select("item, prompt, response_a, response_b, human").distinct()
    return distinct.order("length(prompt || response_a || response_b), item").limit(36).df()


def test_a_model_that_cannot_follow_the_prompt_gives_failures_and_no_verdicts(pairs):
    result = judgebias.run(pairs[:4], param={"temperature": 0, "max_tokens": 24}, **MODEL)
    print(result)
    assert result.gate.exit == 2
    assert result.calls.used < result.calls.read / 2


def test_forced_to_choose_it_is_reported_as_a_poor_judge(pairs):
    result = judgebias.run(pairs, out="verdicts.csv", **MODEL, **ONE_LETTER)
    audit = judgebias.audit("verdicts.csv")
    probing = judgebias.probe(
        pairs, probes=["position", "damage", "authority"], **MODEL, **ONE_LETTER
    )
    print(result, audit, probing, sep="\n\n")
    assert result.calls.used == 72
    assert result.usage.input_tokens > 0
    assert {f.name: f.status for f in audit.findings}["position"] == "bias"
    statuses = {f.name: f.status for f in probing.findings}
    assert (statuses["position"], statuses["damage"]) == ("bias", "blind")
    assert "clear" not in statuses.values()
