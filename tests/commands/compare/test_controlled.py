from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

import judgebias
from calibration import compare as study
from judgebias.model.vocabulary import FORMATTING
from simulators.verdicts import Grader
from tests.warned import warning

A, B = ("a", "a"), ("b", "b")
CELLS = {cell.name: cell for cell in study.CELLS}


def studied(name, runs):
    return {row.step: row for row in study.rows(runs, [CELLS[name]], truth_pairs=100_000)}


@pytest.mark.parametrize("cell", ["300 pairs", "length as a step", "one random order"])
@pytest.mark.slow
def test_planted_biases_are_removed(cell):
    found = studied(cell, 150)
    assert found["both_orders"].target - found["style_controlled"].target > 0.04
    assert abs(found["style_controlled"].bias) < 0.01
    assert found["style_controlled"].runs == 150
    assert all(row.coverage is None or 0.9 <= row.coverage < 1 for row in found.values())


@pytest.mark.parametrize("cell", ["only longer", "the longer always wins"])
def test_style_alone_is_not_called_better(cell):
    found = studied(cell, 100)
    assert found["both_orders"].power > 0.95
    assert found["decision"].wrong <= 0.05


def test_better_because_longer_is_not_called_worse():
    assert studied("better because longer", 100)["decision"].wrong == 0


def test_a_small_table_gets_statsmodels_intercept(simulated, run, steps):
    table = simulated(0.3, world={"items": 49, "wordiness": {"new": 0.2}}, design="fixed")
    a, b = table.a.features["length"], table.b.features["length"]
    terms = sm.add_constant(((a - b) / (a + b)).astype(float))
    theirs = sm.GLM(table.call.value, terms, family=sm.families.Binomial()).fit()
    ours = steps(run(table))["length_controlled"].estimate
    assert ours == pytest.approx(expit(theirs.params[0]), abs=0.003)


def test_always_much_longer_is_an_extrapolation(rows, steps):
    result = judgebias.compare(rows({A: 190, B: 10}, len_a=lambda n: 800 + 37 * (n % 41)))
    assert steps(result)["length_controlled"].extrapolated
    assert not any(step.decides for step in result.steps)
    assert (result.decision, result.doubts[0].cause) == ("inconclusive", "extrapolated")
    assert warning(result, "In 200 of 200 pairs new is longer, so the rate at equal length is an")


def test_a_few_empty_answers_are_no_overlap(rows, steps):
    table = rows({A: 180, B: 20}, len_a=lambda n: 900 + n if n < 180 else 0)
    assert steps(judgebias.compare(table))["length_controlled"].extrapolated


@pytest.mark.parametrize(
    "counts",
    [
        {"headers_a": lambda n: 1 + n % 4},
        {"headers_a": lambda n: n % 2, "bold_a": lambda n: 1 - n % 2, "bold_b": 0},
    ],
)
def test_formatting_that_only_one_system_uses_cannot_be_controlled(rows, steps, counts):
    result = judgebias.compare(rows({A: 160, B: 40}, headers_b=0, **counts))
    assert not steps(result)["length_controlled"].extrapolated
    assert "style_controlled" not in steps(result)
    assert (result.decision, result.doubts[0].cause) == ("inconclusive", "extrapolated")


def test_half_as_long_again_is_ordinary(simulated, run, steps):
    world = {"items": 100, "wordiness": {"new": np.log(1.5)}, "prettiness": {"new": 0.3}}
    for seed in range(20):
        found = steps(run(simulated(seed=seed, world=world)))
        assert not found["length_controlled"].extrapolated
        assert not found["style_controlled"].extrapolated


def test_equal_lengths_leave_nothing_to_correct(rows, steps):
    found = steps(judgebias.compare(rows({A: 30, B: 12}, len_a=500, bold_a=0, bold_b=0)))
    assert found["style_controlled"].ci == found["both_orders"].ci


def test_pairs_without_a_length_are_left_out_of_the_fit(simulated, run, steps):
    table = simulated(graders=[Grader()])
    length = np.where(np.arange(400) < 30, np.float32("nan"), table.a.features["length"])
    table = replace(table, a=replace(table.a, features={**table.a.features, "length": length}))
    found = steps(run(table))
    assert (found["both_orders"].n, found["style_controlled"].n) == (400, 370)


def test_a_judge_that_only_counts_markup_is_seen_through(simulated, run):
    for seed in range(10):
        table = simulated(seed=seed, world={"wordiness": {"new": 0.4}, "prettiness": {"new": 0.4}})
        more = sum(table.a.features[name] - table.b.features[name] for name in FORMATTING)
        call, swapped = (replace(table.call, value=(more + x > 0) * 1.0) for x in (0.5, -0.5))
        result = run(replace(table, call=call, swapped=swapped))
        assert (result.steps[1].estimate > 0.75, result.decision) == (True, "inconclusive")


@pytest.mark.parametrize("lengths", [(450, 550), (400, 500, 600)])
def test_a_few_distinct_lengths_cost_no_precision(rows, steps, lengths):
    table = rows({A: 420, B: 180}, len_a=lambda n: lengths[n % len(lengths)])
    found = steps(judgebias.compare(table))
    assert found["length_controlled"].ci == pytest.approx(found["both_orders"].ci, abs=0.003)


@pytest.mark.parametrize(
    ("longer", "prettier", "liking"),
    [
        (2.0, 1.0, lambda a, b: 1.2 * np.tanh((a[0] - b[0]) / 300)),
        (1.4, 2.5, lambda a, b: (a[1:] - b[1:]).sum(axis=0) / 4),
        (1.4, 2.5, lambda a, b: 0.4 * np.sign(a[1:] - b[1:]).sum(axis=0)),
        (1.4, 2.5, lambda a, b: 0.8 * (np.sign(a[1:]) - np.sign(b[1:])).sum(axis=0)),
    ],
    ids=["length levels off", "each mark counts", "more markup wins", "any markup wins"],
)
def test_a_wide_gap_in_style_is_removed_whatever_the_shape(steps, longer, prettier, liking):
    rng, size = np.random.default_rng(0), 3000
    typical, marks = rng.lognormal(6.5, 0.3, size), np.array([[1], [3], [2]])
    a, b = (
        np.vstack(
            [
                (typical * rng.lognormal(np.log(times), 0.25, size)).round(),
                rng.poisson(marks * more, (3, size)),
            ]
        )
        for times, more in ((longer, prettier), (1, 1))
    )
    odds = liking(a, b)
    columns = {"p_a": expit(odds + 0.6), "p_a_swapped": expit(odds - 0.6)}
    for name, ours, theirs in zip(("len", "headers", "lists", "bold"), a, b, strict=True):
        columns |= {f"{name}_a": ours, f"{name}_b": theirs}
    found = steps(judgebias.compare(pd.DataFrame(columns), system="a"))
    assert found["both_orders"].estimate > 0.57
    assert found["style_controlled"].estimate == pytest.approx(0.5, abs=0.01)


def test_a_fit_that_does_not_converge_is_left_out_and_decides_nothing(simulated, run, monkeypatch):
    monkeypatch.setattr("judgebias.stats.fitting._MOST_EVALUATIONS", 1)
    result = run(simulated(1))
    assert [one.lack for one in result.left_out].count("convergence") == 2
    assert (result.lead, result.decision) == ("system", "inconclusive")
