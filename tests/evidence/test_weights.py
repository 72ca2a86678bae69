"""Weights and clusters, through `estimate`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import judgebias
from calibration import weights as study
from calibration.graders import table_of
from judgebias.commands.estimate.calculation import estimate
from judgebias.commands.estimate.options import Options
from judgebias.commands.label.calculation.sampling import draw_responses
from judgebias.table.pairing import score_up
from simulators.raters import voted, votes_on


def only(rows, **options):
    (system,) = judgebias.estimate(rows, **options).systems
    return system


def traffic(labels=300, way="random", seed=1):
    return study.WORLDS[0].rows(np.random.default_rng(seed), labels, way)


def test_the_figures_are_those_of_rs_survey_package():
    """`python -m calibration.weights` prints these. Its intervals are symmetric, and ours not."""
    found = only(study.sample_for_survey())
    for ours, (value, low, high), exactly in [
        (found.steps[0], (0.818941, 0.7960, 0.8419), True),
        (found.labels_alone, (0.794184, 0.7450, 0.8433), True),
        (found.steps[1], (0.808050, 0.7754, 0.8407), False),
    ]:
        assert ours.estimate == pytest.approx(value, abs=1e-6 if exactly else 1e-3)
        assert ours.ci == pytest.approx((low, high), abs=0.006)
        assert ours.ci[1] - ours.ci[0] == pytest.approx(high - low, rel=0.08)


def test_a_mean_on_a_scale_is_that_of_weighted_least_squares():
    rows = traffic().drop(columns="human")
    rows["score"] = 1 + 3 * rows["score"] + rows["session_id"] % 2
    fit = sm.WLS(rows["score"], np.ones(len(rows)), rows["sample_weight"]).fit(
        cov_type="cluster", cov_kwds={"groups": rows["session_id"]}, use_t=True
    )
    (step,) = only(rows).steps
    assert (step.estimate, step.items) == (pytest.approx(fit.params.iloc[0]), 200)
    assert step.ci == pytest.approx(tuple(fit.conf_int().iloc[0]), abs=0.01)


@pytest.mark.parametrize("way", ["random", "by_verdict"])
@pytest.mark.slow
def test_intervals_cover_and_would_not_without_the_columns(way):
    rng = np.random.default_rng(3)
    assert study.coverage(study.WORLDS[0], 250, rng, 200, way) == pytest.approx(0.95, abs=0.03)
    assert max(study.coverage(study.WORLDS[0], 30, rng, 200, way, ignoring=True)) < 0.5


@pytest.mark.parametrize("way", ["random", "by_verdict", "by_label"])
def test_the_unit_of_a_weight_changes_nothing(way):
    rows = traffic(way=way)
    one, other = (
        only(rows.assign(sample_weight=rows["sample_weight"] * unit), labels_chosen=way)
        for unit in (1, 0.001)
    )
    assert one.steps[1].ci == pytest.approx(other.steps[1].ci)
    assert one.steps[1].ci[0] < study.WORLDS[0].rate < one.steps[1].ci[1]


def test_a_few_heavy_rows_without_a_score_stop_a_gate():
    rows = pd.DataFrame({"score": [np.nan] * 10 + [1] * 980 + [0] * 10, "sample_weight": 1})
    gate = {"require": 0.9, "trust_judge": True}
    assert judgebias.estimate(rows, **gate).gate.passed
    rows.loc[:9, "sample_weight"] = 20
    assert "failures" in judgebias.estimate(rows, **gate).gate.doubts


def test_labels_that_lean_to_heavy_rows_are_doubted():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"score": rng.integers(0, 2, 2000), "sample_weight": [1, 20] * 1000})
    rows["human"] = rows["score"].where(rng.random(2000) < rows["sample_weight"] / 100)
    result = judgebias.estimate(rows, require=0.2)
    assert "their weights are larger" in result.headline and not result.gate.passed


@pytest.mark.parametrize("way", ["random", "by_verdict"])
def test_labels_that_miss_the_heavy_rows_leave_them_open(way):
    row = np.arange(2000)
    rows = pd.DataFrame({"score": 1 * (row % 7 > 0), "sample_weight": 1 + 99 * (row % 50 == 0)})
    rows["human"] = rows["score"].where(row % 30 == 1)
    assert only(rows, labels_chosen=way).steps[1].ci[0] < 0.3


def clusters(item, session, score=None):
    table = table_of(np.zeros(len(item)) if score is None else score, np.full(len(item), np.nan))
    reading = replace(table.reading, columns={"item": "item", "cluster": "user_id"})
    keys = {"item": item.astype(np.uint64), "cluster": session.astype(np.uint64)}
    scored = score_up(replace(table, **keys, reading=reading))
    return len(np.unique(scored.judges[0].cluster)), len(scored.notices)


def test_sessions_that_share_their_items_are_one_cluster():
    row = np.arange(400)
    assert clusters(row % 200, 1 + row // 10) == (20, 0)
    assert clusters(row, np.where(row < 100, 0, 1 + row // 10)) == (100 + 30, 0)


def test_where_items_and_users_cross_the_one_that_matters_counts():
    rng = np.random.default_rng(0)
    item, user = rng.integers(0, 80, 3000), rng.integers(0, 50, 3000)
    by_item, by_user = rng.normal(size=80)[item], rng.normal(size=50)[user]
    assert clusters(item, 1 + user, by_item) == (80, 0)
    assert clusters(item, 1 + user, by_user) == (50, 0)
    assert clusters(item, 1 + user, by_item + by_user) == (1, 1)


def greetings():
    """A third of the traffic is one exchange, which passes. Half of the rest does."""
    row = np.arange(900)
    text = np.where(row % 3 == 0, "Hi", row.astype(str))
    passes = 1 * ((row % 3 == 0) | (row % 2 == 0))
    return pd.DataFrame({"session_id": row // 3, "input": text, "output": text, "score": passes})


@pytest.mark.parametrize("column", ["session_id", "trace_id"])
def test_an_exchange_counts_each_time_that_it_took_place(column):
    rows = greetings()
    if column == "trace_id":
        rows = rows.drop(columns="session_id").assign(trace_id=[f"t{n}" for n in rows.index])
    drawn = rows.sample(150, random_state=0)
    inline = only(rows.assign(human=drawn["score"]))
    apart = only(rows, reference=drawn[["input", "output", "score"]])
    for found in (inline, apart):
        assert (found.steps[0].estimate, found.steps[0].n) == (pytest.approx(2 / 3), 900)
        assert found.labels == 150
        assert found.labels_alone.estimate == pytest.approx(drawn["score"].mean())


def test_one_vote_speaks_for_all_copies_of_its_exchange():
    rows = greetings()
    item = pd.factorize(rows["input"])[0]
    table = table_of(rows["score"].to_numpy(), rows["score"].to_numpy(), item)
    table = replace(
        table,
        a=replace(table.a, text=(1 + item).astype(np.uint64)),
        cluster=1 + rows["session_id"].to_numpy(np.uint64),
    )
    blank, votes = voted(table, votes_on(draw_responses([table], 200, 0, chosen="random"), table))
    (found,) = estimate([blank], [votes], Options(None)).systems
    assert found.labels_alone.estimate == pytest.approx(2 / 3, abs=0.05)
