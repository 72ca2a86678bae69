"""However little a table holds, `audit` and `drift` answer it in sound figures."""

import json
import random

import pytest
from hypothesis import example, given, settings, strategies as st

import judgebias

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

WITH_MINUS_NINE = 9
"""A seed whose labels hold -9."""
WITH_ONE_SIDES_LENGTHS = 1261


def runs(seed):
    """Two runs over the same responses, with a random choice of columns and of oddities."""
    rng = random.Random(seed)
    pairs, items = rng.random() < 0.35, rng.choice([1, 2, 5, 20, 40])
    systems = rng.sample(["gpt-4", "gpt-3.5", "claude-2", "llama-2"], rng.randint(1 + pairs, 4))
    judges = rng.sample(["gpt-4", "claude-2", "gemini"], rng.randint(1, 3))
    grades = (
        [["a", "b", "tie"], ["a"]]
        if pairs
        else [[0, 1], [1], [1, 2, 3, 4, 5], [0.2, 0.7], [-9, 40]]
    )
    labelled, failing, sized = (
        rng.choice(shares) for shares in ([0, 0.1, 1], [0, 0.3], [0, 0.7, 1])
    )
    values, labels, rows = rng.choice(grades), rng.choice(grades), []
    for item in range(items):
        for system in systems[pairs:]:
            sides = {"_a": systems[0], "_b": system} if pairs else {"": system}
            row = {"item": item, "human": rng.choice(labels) if rng.random() < labelled else None}
            for end, name in sides.items():
                row[f"system{end}"] = name
                if sized:
                    row[f"len{end}"] = rng.randint(0, 3) * 50 if rng.random() < sized else None
            rows += [row | {"judge": judge} for judge in judges if rng.random() < 0.9 or not rows]
    calls = ["verdict", "verdict_swapped"][: rng.randint(1, 2)] if pairs else ["score"]

    def run():
        return [
            row
            | {"repeat": n}
            | {call: rng.choice(values) if rng.random() >= failing else None for call in calls}
            for n in range(rng.randint(1, 2))
            for row in rows
        ]

    return run(), run(), {"swapped_labels": "column"} if len(calls) == 2 else {}


def answer(command, *tables, **options):
    """Only -9 may be asked about, since it can stand for no grade, and the reply must settle it."""
    try:
        return command(*tables, fail_on="any", **options)
    except judgebias.InputError as question:
        assert "If -9 stands for no" in str(question)
        assert any(-9 in row.values() for table in tables for row in table)
    return command(*tables, fail_on="any", score_values="-9=-9", **options)


def check(command, *tables, **options):
    result = answer(command, *tables, **options)
    assert result.findings and result.calls.read
    json.dumps(result.to_dict(), allow_nan=False)
    assert result.headline and result.headline in " ".join(str(result).split())
    assert result.calls.read == result.calls.used + sum(result.calls.excluded.values())
    for one in result.findings:
        assert (one.estimate is None) == (one.status == "not_measurable"), one
        assert one.ci is None or one.ci[0] - 1e-9 <= one.estimate <= one.ci[1] + 1e-9, one
        assert one.ci is None or one.ci[0] < one.ci[1], one


@settings(max_examples=15)
@given(st.integers(0, 10**6))
@example(WITH_MINUS_NINE)
def test_audit(seed):
    table, _, options = runs(seed)
    check(judgebias.audit, table, **options)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
@example(WITH_MINUS_NINE)
@example(WITH_ONE_SIDES_LENGTHS)
@pytest.mark.slow
def test_drift(seed):
    before, after, options = runs(seed)
    check(judgebias.drift, before, after, **options)
