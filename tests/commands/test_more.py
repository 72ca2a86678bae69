"""The numbers with which each command asks for more data."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

import judgebias
from calibration import graders, more
from calibration.audit import PEOPLE
from judgebias.commands.estimate import calculation as estimate
from judgebias.commands.estimate.options import Options as EstimateOptions
from judgebias.commands.validate.calculation.validation import labels_for_figure
from judgebias.evidence import Coverage
from judgebias.model.results import Estimate
from simulators.verdicts import Grader, World, draw, judge


@pytest.mark.parametrize(
    "cell",
    [
        "compare: pairs, 5 an item",
        "compare: labels, 400 pairs",
        "compare: drop, labels",
        "compare: drop, all labelled",
        "estimate: random, 400 responses",
        "estimate: sequential",
        "validate: specificity",
        "audit: position, one order",
        "audit: rule out 10 points",
        "drift: pass rate",
        "probe: noisy judge",
    ],
)
@pytest.mark.slow
def test_so_many_more_settle_it_about_four_times_in_five(cell, monkeypatch):
    monkeypatch.setattr(more, "TRUTH_ROWS", 60_000)
    assert 0.68 <= more.study(cell, 60)[1] <= 0.92


def test_a_table_that_is_too_small_gets_a_total_beyond_it():
    def needed(size):
        passed = np.arange(size) % 10 < 7
        human = np.where(np.arange(size) < 100, np.arange(size) % 20 < 13, np.nan)
        settings = EstimateOptions(None, labels_chosen="random")
        record = estimate.estimate([graders.table_of(passed, human)], [None], settings)
        return estimate.labels_for_system(record.systems[0], 0.6, Coverage()).total

    assert needed(5000) < needed(1000) < 1000
    assert needed(300) > 300


def test_leniency_is_held_against_the_bar_on_its_own_side():
    def needed(seen):
        figure = Estimate(estimate=seen, ci=(seen - 0.08, seen + 0.08), n=100, items=100)
        return labels_for_figure("leniency", figure, 0.1, 100, 0.95).more

    assert needed(-0.06) == needed(0.06) == needed(0.14) == needed(-0.14) > needed(0.03)


@pytest.mark.parametrize("one_in", [4, 30])
def test_a_judge_that_never_changes_is_asked_for_the_items_that_clear_it(one_in):
    def level(size):
        run = [{"item": n, "score": int(n % one_in > 0)} for n in range(size)]
        return judgebias.drift(run, run).findings[0]

    few = level(30)
    assert (few.status, level(few.items_needed).status) == ("inconclusive", "clear")
    assert few.items_needed <= 160


@pytest.mark.parametrize(("labels", "why"), [(200, "already have labels"), (100, "too few")])
def test_labels_beyond_the_table_are_said_to_take_new_items(labels, why):
    table = [
        {"item": n, "system": system, "score": grade, "human": grade if n < labels else None}
        for shift, system in enumerate(("old", "new"))
        for n in range(200)
        for grade in [int((n + shift) % 10 > 0)]
    ]
    result = judgebias.compare(table, max_drop=0.02, labels_chosen="random")
    new_items = result.ruling.labels.total - 200
    assert why in result.next_step
    assert f"new items: about {new_items:,} more" in result.next_step
    assert "should settle" not in result.headline


def test_no_number_is_promised_for_a_lean_that_is_peoples():
    world, rng = World(items=1500), np.random.default_rng(0)
    people = replace(PEOPLE, likes={"length": 3})
    table = judge(draw(world, rng), [Grader(sharpness=1.5)], rng, people=people)
    excess = next(one for one in more.audited(table) if one.name == "length_excess")
    assert (excess.status, excess.reason) == ("inconclusive", "people_lean_more")
    assert excess.items_needed == np.inf


def test_a_finding_that_only_the_exact_test_keeps_open_is_settled_four_times_in_five():
    def rows(judge, first, second):
        verdicts = (["ab"] * first + ["ba"] * second + ["aa", "bb"] * 50)[:100]
        return [
            {"item": n, "judge": judge, "verdict": one, "verdict_swapped": other}
            for n, (one, other) in enumerate(verdicts)
        ]

    findings = judgebias.audit(rows("x", 14, 4) + rows("y", 0, 0)).findings
    found = next(one for one in findings if (one.name, one.judge) == ("position", "x"))
    assert found.status == "inconclusive" and found.ci[0] > 0.5
    new = np.random.default_rng(0).multinomial(found.items_needed - 100, [0.14, 0.04, 0.82], 4000)
    first, second = 14 + new[:, 0], 4 + new[:, 1]
    assert 0.75 < np.mean(2 * binom.cdf(second, first + second, 0.5) <= 0.05 / 2) < 0.9
