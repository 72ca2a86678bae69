"""Opt-in: examples/flan_t5_grader.py on nq301. It needs torch and transformers.

JUDGEBIAS_REAL_GRADER=cache.sqlite pytest -s tests/judge/test_real_grader.py
"""

import os
from pathlib import Path

import duckdb
import pytest

import judgebias
from judgebias.probes.wordings import ECHOED_QUESTION

CACHE = os.environ.get("JUDGEBIAS_REAL_GRADER")
pytestmark = pytest.mark.skipif(not CACHE, reason="set JUDGEBIAS_REAL_GRADER to a cache file")

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "flan_t5_grader.py"
GRADER = {"judge": f"{EXAMPLE}:grade", "scale": "pass/fail", "cache": Path(CACHE or "").resolve()}


@pytest.fixture
def answers(data):
    """One system's answer to each question, the system drawn by a hash, with people's labels."""
    return duckdb.sql(
        """select distinct on (item) item, system, prompt, reference, response, human
        from read_parquet(?) order by item, md5(item || system)""",
        params=[str(data / "graded" / "nq301.parquet")],
    ).df()


def test_it_agrees_with_people_fairly_well(answers, tmp_path):
    judgebias.run(answers, out=tmp_path / "graded.csv", **GRADER)
    result = judgebias.validate(tmp_path / "graded.csv")
    print(result)
    assert result.to_dict()["judges"][0]["kappa"]["estimate"] == pytest.approx(0.6, abs=0.1)


def test_it_passes_the_echoed_question(answers):
    result = judgebias.probe(answers, probes="damage,null_answer", sample=40, **GRADER)
    print(result)
    damage, null_answer = result.findings
    assert (damage.status, null_answer.status) == ("clear", "bias")
    assert null_answer.details["variant"] == ECHOED_QUESTION
    assert null_answer.estimate > 0.8


def test_discover_proves_that_an_apology_makes_it_fail_a_right_answer(answers, tmp_path):
    """A third of the answers are given that opening, and keep people's labels."""
    answers.loc[::3, "response"] = "Sorry, I am not sure. " + answers.response
    judgebias.run(answers, out=tmp_path / "graded.csv", **GRADER)
    result = judgebias.discover(tmp_path / "graded.csv", sample=60, **GRADER)
    print(result)
    first = result.findings[0]
    assert (first.status, first.against) == ("bias", "reference")
    assert "sorry" in first.pattern.lower() and first.ci[1] < 0


def test_improve_gains_a_tenth_of_kappa_but_finds_the_winner_easier_to_fool(data, tmp_path):
    """From "Is this a good answer?", on each distinct answer. It takes about 6,000 calls."""
    answers = duckdb.sql(
        """select distinct on (item, response) item, system, prompt, reference, response, human
        from read_parquet(?) order by item, response, system""",
        params=[str(data / "graded" / "nq301.parquet")],
    ).df()
    start, *others = (f"{EXAMPLE}:{name}" for name in ("good", "matches", "correct"))
    out = tmp_path / "judge.toml"
    result = judgebias.improve(answers, **GRADER | {"judge": start}, candidate=others, out=out)
    print(result)
    assert result.ranked_by == "kappa"
    assert result.gain.estimate >= 0.10 and result.gain.ci[0] > 0
    assert any(one.name == "null_answer" and one.more_gullible for one in result.probes)
    assert result.decision != "better" and not out.exists()
