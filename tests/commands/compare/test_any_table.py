"""Whatever a small table holds, `compare` gives sound intervals or says why it has none."""

import json
from dataclasses import replace

import numpy as np
import pytest

from judgebias import CompareResult
from judgebias.commands.compare.calculation import Settings, compare
from judgebias.commands.compare.words import explain_compare, gate_reason
from judgebias.commands.plan.calculation import win_rate as plan
from judgebias.commands.plan.words import explain_plan
from judgebias.table.columns import Labels
from simulators.verdicts import Grader, World, draw, judge, score
from tests.warned import warning


def odd_table(rng):
    def pick(*choices):
        return choices[rng.integers(len(choices))]

    world = World(
        items=pick(1, 2, 6, 12, 45, 120),
        pairs_per_item=pick(1, 1, 3, 35),
        unequal=pick(False, True),
        quality={"new": pick(0, 1, -30), "old": 0},
        wordiness={"new": pick(0, 0.5, 3, -9)},
        prettiness={"new": pick(0, 2, -9), "old": pick(0, -9)},
    )
    graders = [
        Grader(
            name=name,
            sharpness=pick(0, 1, 40),
            position=pick(0, 1, 50),
            likes={"length": pick(0, 3, 300)},
            ties=pick(0, 0, 5, 1e4),
            soft=pick(False, False, True),
            failures=pick(0, 0, 0.3, 1),
        )
        for name in pick(["j"], ["j"], ["j", "new"], ["j", "k", "l"])
    ]
    sample, people = draw(world, rng), pick(None, Grader(sharpness=pick(1, 40), ties=pick(0, 9)))
    design = pick("both_orders", "randomised", "fixed", "pooled", "scores")
    with np.errstate(over="ignore"):
        if design == "scores":
            table = score(sample, graders, rng, people=people)
        else:
            table = judge(sample, graders, rng, design=design, people=people, labelled=pick(0.4, 1))
    parts = Labels((np.arange(len(table)) % 2).astype(np.int32), ("x", "y"))
    table = replace(table, slice=pick(parts, table.a.system, table.judge))
    if pick(False, True):
        sessions = table.item // np.uint64(pick(1, 7, 1000)) + np.uint64(1)
        by_system = sessions + table.a.system.codes.astype(np.uint64) * np.uint64(pick(0, 500))
        weights = np.exp(rng.normal(0, pick(0.5, 4), len(table)))
        table = replace(table, cluster=pick(None, by_system), weight=pick(None, weights))
    gate = {"require": pick(None, None, 0.01, 0.45, 0.99)}
    if design == "scores":
        gate = pick(gate, {"max_drop": pick(0.1, 5)})
        if "max_drop" in gate or gate["require"] is None:
            gate["unpaired"] = pick(False, True)
    return table, Settings(
        system=pick("new", "old"),
        by=pick(None, None, "part"),
        **gate,
        sequential=pick(False, False, True),
        on=pick(None, None, None, "consistent_only", "human_calibrated"),
        own_offset=pick(None, None, 0.9),
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_no_odd_table_is_refused_and_every_interval_is_sound():
    rng, estimated = np.random.default_rng(0), 0
    for _ in range(80):
        table, settings = odd_table(rng)
        result = explain_compare(compare(table, None, settings))
        printed = json.dumps(result.to_dict(), allow_nan=False)
        printed += str(CompareResult._of(result)) + gate_reason(result)
        assert "nan" not in printed and "None" not in printed
        for part in (result, *result.judges, *result.slices):
            assert all(0 <= (one.tipping_point or 0) < 10 for one in part.doubts)
            for step in part.steps:
                low, high = step.ci
                assert 0 <= low <= step.estimate + 1e-9 and step.estimate - 1e-9 <= high <= 1
                assert high > low
        if result.unpaired:
            for gap in filter(None, (result.score_difference, result.controlled_difference)):
                assert gap.ci[0] <= gap.estimate <= gap.ci[1]
        elif result.steps:
            estimated += 1
            goal = plan.Goal(effect=0.05, threshold=0.45, power=0.8, confidence=0.95)
            assert explain_plan(plan.from_pilot(goal, result)).pairs >= 10
        else:
            assert warning(result, "nothing was compared")
    assert estimated >= 60
