"""A weighted table says what the table with each row copied so often would."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import judgebias
from calibration import unpaired as study

NAMES = {"system": "new", "baseline": "old"}


def verdicts(size=1500, *, swapped=True, judges=("j",)):
    """Heavy pairs go to the new system, and are longer."""
    rng = np.random.default_rng(2)
    weight = rng.integers(1, 7, size)
    len_a, len_b = rng.integers(200, 900, (2, size)) + 40 * weight
    odds = 0.4 * (weight - 3) + (len_a - len_b) / 400
    pairs = pd.DataFrame({"item": range(size), "session_id": np.arange(size) // 5})
    pairs = pairs.assign(system_a="new", system_b="old", len_a=len_a, len_b=len_b)
    pairs = pairs.assign(sample_weight=weight, topic=rng.choice(["x", "y"], size))

    def calls(failing=0.0):
        won = np.where(odds + rng.logistic(size=size) > 0, "a", "b")
        return np.where(rng.random(size) < failing * weight, "error", won)

    pairs = pairs.assign(human=calls())
    frame = pd.concat(
        pairs.assign(judge=name, verdict=calls(0.01), verdict_swapped=calls()) for name in judges
    )
    if swapped:
        return frame.reset_index(drop=True)
    frame, turned = frame.drop(columns="verdict_swapped"), rng.random(size) < 0.5
    for one, other in (("system_a", "system_b"), ("len_a", "len_b")):
        frame.loc[turned, [one, other]] = frame.loc[turned, [other, one]].to_numpy()
    for column in ("verdict", "human"):
        frame.loc[turned, column] = frame.loc[turned, column].replace({"a": "b", "b": "a"})
    return frame


def scores(size=600, *, alike=True):
    rng, frames = np.random.default_rng(3), []
    weight = rng.integers(1, 7, size)
    for system, slope in (("new", 0.1), ("old", -0.05)):
        weight = weight if alike else rng.integers(1, 7, size)
        human = rng.random(size) < 0.6 + slope * (weight - 3)
        score = human | (rng.random(size) < 0.3)
        columns = {"score": score * 1, "human": human * 1, "sample_weight": weight}
        columns |= {"session_id": np.arange(size) // 5, "len": rng.integers(200, 900, size)}
        frames.append(pd.DataFrame({"item": range(size), "system": system, **columns}))
    return pd.concat(frames, ignore_index=True)


def copied(frame):
    copies = frame.loc[frame.index.repeat(frame.sample_weight)]
    item = copies["item"] * 100 + copies.groupby(level=0).cumcount()
    return copies.assign(item=item).drop(columns="sample_weight")


def figures(tree, path=""):
    """Every number that is neither a count nor a limit, by where it stands."""
    if isinstance(tree, list):
        tree = {one.get("name", at): one for at, one in enumerate(tree) if isinstance(one, dict)}
    if not isinstance(tree, dict):
        return {path: tree} if isinstance(tree, float) else {}
    found = (figures(one, f"{path}/{key}") for key, one in tree.items() if key != "doubts")
    return {key: value for each in found for key, value in each.items()}


@pytest.mark.parametrize(
    "table",
    [verdicts, lambda: verdicts(swapped=False), lambda: verdicts(judges="jk"), scores],
    ids=["both orders", "one random order", "panel", "scores"],
)
@pytest.mark.slow
def test_weights_count_as_copies_and_have_no_unit(table):
    frame = table()
    options = NAMES | ({"by": "topic"} if "topic" in frame else {})
    ours, copies, scaled, even = (
        judgebias.compare(one, **options)
        for one in (
            frame,
            copied(frame),
            frame.assign(sample_weight=frame.sample_weight / 977),
            frame.drop(columns="sample_weight"),
        )
    )
    found, expected = figures(ours.to_dict()), figures(copies.to_dict())
    assert len(found) > 25 and abs(ours.steps[1].estimate - even.steps[1].estimate) > 0.04
    for path in found.keys() - {key for key in found if key.endswith("judge_weight")}:
        # A regression's guard and its further terms go by the number of real pairs.
        assert found[path] == pytest.approx(
            expected[path], abs=0.01 if "controlled" in path else 1e-5
        ), path
    assert ours.failure_bounds == pytest.approx(copies.failure_bounds)
    assert figures(scaled.to_dict()) == pytest.approx(found, abs=1e-5)
    for step, of_copies, of_scaled in zip(ours.steps, copies.steps, scaled.steps, strict=True):
        assert step.ci == pytest.approx(of_copies.ci, abs=0.012)
        assert step.ci == pytest.approx(of_scaled.ci, abs=1e-5)
    assert not any(doubt.name == "selection" for doubt in ours.doubts)


@pytest.mark.parametrize("alike", [True, False])
def test_the_difference_is_that_of_the_weighted_means(alike):
    frame = scores(alike=alike)
    result = judgebias.compare(frame, **NAMES)
    design = sm.add_constant(1.0 * (frame.system == "new"))
    for column, ours in (
        ("score", result.score_difference),
        ("human", result.calibrated_difference),
    ):
        model = sm.WLS(frame[column], design, weights=frame.sample_weight)
        theirs = model.fit(cov_type="cluster", cov_kwds={"groups": frame.session_id})
        assert ours.estimate == pytest.approx(theirs.params.iloc[1])
        assert ours.ci == pytest.approx(tuple(theirs.conf_int().iloc[1]), abs=0.004)
        assert ours.items == 120


@pytest.mark.parametrize("gate", [{"require": 0.5}, {"max_drop": 0.02, "trust_judge": True}])
def test_an_answer_that_is_missing_counts_at_its_rivals_weight(gate):
    frame = scores().drop(columns="human")
    frame = frame.assign(sample_weight=1, score=frame.score | (frame.system == "new"))
    lacking = frame[(frame["item"] > 0) | (frame.system == "old")]
    assert judgebias.compare(lacking, **NAMES, **gate).gate.passed
    heavy = lacking.assign(sample_weight=np.where(lacking["item"] == 0, 500, 1))
    assert judgebias.compare(heavy, **NAMES, **gate).gate.doubts == ("failures",)


def test_sessions_that_differ_by_system_both_count():
    """Only the old system's sessions differ in quality, and the new one's are the fewer."""
    rng, item = np.random.default_rng(5), np.arange(1200)
    old = 100 + item % 40
    score = np.append(rng.normal(5, 1, 1200), rng.normal(5, 1, 1200) + rng.normal(0, 0.5, 140)[old])
    frame = pd.DataFrame({"item": np.tile(item, 2), "system": np.repeat(["new", "old"], 1200)})
    frame = frame.assign(session_id=np.append(item // 40, old), score=score)
    result = judgebias.compare(frame, **NAMES)
    gaps, groups = score[:1200] - score[1200:], np.column_stack([item // 40, old])
    for ours, values in ((result.score_difference, gaps), (result.steps[0], 1.0 * (gaps > 0))):
        theirs = sm.OLS(values, np.ones(1200)).fit(cov_type="cluster", cov_kwds={"groups": groups})
        assert 1 <= np.ptp(ours.ci) / np.ptp(theirs.conf_int()) <= (1.1 if values is gaps else 1.4)


@pytest.mark.parametrize("name", ["arms, 60 and 140 sessions", "paired, sessions differ by system"])
@pytest.mark.slow
def test_intervals_cover_and_a_gate_seldom_passes_at_the_bar(name):
    found = study.study(next(cell for cell in study.CELLS if cell.name == name), runs=200)
    assert found.pop("false passes") <= 0.04
    assert all(0.93 <= share <= 0.97 for share in found.values()) and len(found) >= 3
