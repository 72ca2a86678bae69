import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.proportion import confint_proportions_2indep
from statsmodels.stats.weightstats import CompareMeans

import judgebias
from judgebias.cli import main
from judgebias.model.text import commands_in
from judgebias.stats import linear
from tests.warned import warning

ARMS = {"system": "new", "baseline": "old", "unpaired": True}
TRUSTED = ARMS | {"trust_judge": True}


def arms(new=0.85, old=0.7, *, sizes=(500, 1200), labels=(0, 0), false_pass=(0.0, 0.0)):
    rng, frames = np.random.default_rng(7), []
    for system, rate, size, labelled, lenient in zip(
        ("new", "old"), (new, old), sizes, labels, false_pass, strict=True
    ):
        truth = rng.permutation(size) < rate * size
        columns = {"item": [f"{system}{at}" for at in range(size)], "system": system}
        columns |= {"score": 1.0 * (truth | (rng.random(size) < lenient))}
        columns |= {"human": np.where(rng.permutation(size) < labelled, truth, np.nan)}
        frames.append(pd.DataFrame(columns | {"len": rng.integers(200, 900, size)}))
    frame = pd.concat(frames, ignore_index=True)
    return frame if any(labels) else frame.drop(columns="human")


def causes(result):
    return [doubt.cause for doubt in result.doubts]


def test_pass_rates_get_newcombes_interval():
    result = judgebias.compare(arms(0.95, 0.8, sizes=(60, 200)), **ARMS)
    theirs = confint_proportions_2indep(57, 60, 160, 200, method="newcomb")
    assert result.score_difference.ci == pytest.approx(theirs, abs=1e-3)
    assert (result.lead, result.decision, result.steps) == ("system", "better", ())
    assert [(mean.estimate, mean.n) for mean in result.means.values()] == [(0.95, 60), (0.8, 200)]
    assert list(result.to_pandas().name) == ["score_difference", "controlled_difference"]
    assert str(result).count("at\n    random") + str(result).count("at random") == 1


def test_a_scale_gets_welchs_in_its_own_direction():
    frame, rng = arms(), np.random.default_rng(1)
    is_new = frame.system == "new"
    frame["score"] = rng.normal(np.where(is_new, 5, 5.4), np.where(is_new, 1.5, 0.7)).clip(1, 10)
    result = judgebias.compare(frame, **ARMS, lower_is_better=True)
    theirs = CompareMeans.from_data(frame.score[is_new], frame.score[~is_new])
    assert result.score_difference.ci == pytest.approx(
        theirs.tconfint_diff(usevar="unequal"), abs=2e-3
    )
    assert result.decision == "better" and result.controlled_difference.estimate < 0


def test_weights_and_users_in_both_arms_agree_with_a_clustered_regression():
    frame, rng = arms(sizes=(1500, 3000)), np.random.default_rng(2)
    user, weight = rng.integers(0, 150, len(frame)), rng.integers(1, 21, len(frame))
    is_new = (frame.system == "new").to_numpy()
    frame["len"] += 150 * is_new
    length = np.log1p(frame["len"].to_numpy())
    score = (
        1 + rng.random(150)[user] * 4 + rng.random(len(frame)) + length / 2 + weight * is_new / 40
    )
    frame = frame.assign(score=score, session_id=user, sample_weight=weight)
    result = judgebias.compare(frame, **ARMS)
    raw, controlled = (
        sm.WLS(score, np.column_stack([np.ones(len(frame)), is_new, *terms]), weights=weight).fit(
            cov_type="cluster", cov_kwds={"groups": user, "use_correction": False}
        )
        for terms in ([], [length])
    )
    assert result.score_difference.estimate == pytest.approx(raw.params[1])
    assert result.score_difference.ci == pytest.approx(raw.conf_int()[1], abs=0.03)
    assert result.controlled_difference.ci == pytest.approx(controlled.conf_int()[1], abs=0.03)
    gap = linear.adjusted_gap(score, is_new, length[None], weight, user, 150)
    assert (gap.estimate, np.linalg.norm(gap.influence)) == pytest.approx(
        (controlled.params[1], controlled.bse[1])
    )


@pytest.mark.parametrize("gate", [{"require": 0.5}, {"max_drop": 0.02}])
def test_a_pass_takes_labels_or_trust_and_labels_overrule_the_judge(gate):
    assert judgebias.compare(arms(), **ARMS, **gate).gate.doubts == ("no_labels",)
    assert judgebias.compare(arms(), **TRUSTED, **gate).gate.passed
    assert judgebias.compare(arms(0.5), **ARMS, **gate).gate.exit == 1
    assert judgebias.compare(arms(labels=(250, 250)), **ARMS, **gate).gate.passed
    flattered = judgebias.compare(
        arms(0.45, labels=(250, 250), false_pass=(0.7, 0)), **TRUSTED, **gate
    )
    assert (flattered.lead, flattered.gate.exit) == ("system", 1)
    one_side = judgebias.compare(
        arms(0.45, labels=(250, 0), false_pass=(0.7, 0)), **TRUSTED, **gate
    )
    assert one_side.gate.exit == 3 and "one_side_labelled" in causes(one_side)


def test_a_result_can_be_held_to_a_bar_afterwards():
    result = judgebias.compare(arms(), **ARMS)
    result.require(trust_judge=True)
    result.require(max_drop=0.01, trust_judge=True)
    with pytest.raises(AssertionError, match="human labels"):
        result.require()
    with pytest.raises(judgebias.InputError, match="win rate"):
        result.require(0.45)
    looking = judgebias.compare(arms(), **ARMS, sequential=True)
    assert np.ptp(looking.score_difference.ci) > 1.3 * np.ptp(result.score_difference.ci)


def _long_answers_pass(frame):
    length = np.random.default_rng(3).integers(200, 900, len(frame)) + 200 * (frame.system == "new")
    return frame.assign(len=length, score=(np.arange(len(frame)) * 37 % 1100 < length) * 1)


def _one_judge_took_over(frame):
    late = np.arange(len(frame)) % 10 < np.where(frame.system == "new", 9, 1)
    return frame.assign(judge=np.where(late, "kind", "strict"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (_long_answers_pass, "style"),
        (lambda x: x.assign(len=x["len"] * np.where(x.system == "new", 50, 1)), "extrapolated"),
        (lambda x: x.drop(columns="len"), "no_lengths"),
        (lambda x: x.assign(judge="new"), "own"),
        (lambda x: x.assign(judge="judge of " + x.system.str[1:]), "separate_judges"),
        (_one_judge_took_over, "separate_judges"),
        (lambda x: x.assign(score=x.score.mask(x.index < 100)), "failures"),
        (lambda x: x.assign(score=x.score.mask(x.index % 11 == 0)), "unscored"),
    ],
)
def test_the_judges_word_meets_the_doubts_of_a_paired_comparison(change, cause):
    result = judgebias.compare(change(arms()), **TRUSTED, require=0.5)
    assert (result.lead, result.gate.exit, causes(result)) == ("system", 3, [cause])
    assert "pair" not in str(result).replace("unpaired", "") and "win rate" not in str(result)


def test_the_difference_that_is_furthest_from_a_win_decides():
    table = arms()
    table["len"] += 400 * table.score.astype(int)
    marked = [
        line for line in str(judgebias.compare(table, **ARMS)).split("\n") if "decides" in line
    ]
    assert [line.split("  ")[1] for line in marked] == ["At equal length"]


def test_arms_whose_lengths_barely_meet_get_no_difference_at_equal_length():
    table, rng = arms(), np.random.default_rng(0)
    is_new = table.system == "new"
    table["len"] = np.where(is_new, *rng.integers([[390], [20]], [[1000], [400]], (2, len(table))))
    result = judgebias.compare(table, **TRUSTED, max_drop=0.02)
    assert result.controlled_difference is None and "extrapolated" in causes(result)


def test_metrics_slices_and_judges():
    good, bad = arms().assign(metric="correctness"), arms(0.5).assign(metric="helpfulness")
    both = pd.concat([good, bad]).assign(topic=lambda x: np.where(x.index % 2, "x", "y"))
    both.loc[both["item"] == "old1", "topic"] = "only old"
    both = pd.concat([both.assign(judge="j"), both.assign(judge="k", score=1 - both.score)])
    result = judgebias.compare(both, **TRUSTED, max_drop=0.02, by="topic", judge="j")
    assert [one.gate.exit for one in result.metrics] == [0, 1] and result.unpaired
    assert [one.decision for one in result.metrics[0].slices] == [
        "inconclusive",
        "better",
        "better",
    ]
    panel = judgebias.compare(both, **ARMS, metric="correctness")
    assert [one.decision for one in panel.judges] == ["better", "worse"]


@pytest.mark.parametrize("sizes", [(500, 700), (200, 1500)])
def test_the_labels_that_it_asks_for_decide(sizes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = arms(0.95, 0.55, sizes=sizes).drop(columns="len")
    frame.assign(prompt=frame["item"], response="An answer to " + frame["item"]).to_csv(
        "ab.csv", index=False
    )
    asked = commands_in(judgebias.compare("ab.csv", **ARMS, max_drop=0.02).next_step)
    sheets = [f"{at}.csv" for at in range(len(asked))]
    for command, sheet in zip(asked, sheets, strict=True):
        assert main(command.given(out=sheet, sample=100).written("shell").split()[1:]) == 0
        rows = pd.read_csv(sheet, dtype=str)
        grades = frame.set_index("item").score[rows.prompt].map({1: "pass", 0: "fail"})
        rows.assign(grade=grades.to_numpy()).to_csv(sheet, index=False)
    result = judgebias.compare("ab.csv", **ARMS, max_drop=0.02, reference=sheets)
    assert result.gate.passed and min(mean.labels for mean in result.means.values()) >= 30


@pytest.mark.parametrize("names", [{}, {"system": "new"}, {"system": "new", "baseline": "old"}])
def test_without_the_option_arms_are_refused_by_its_name(names):
    three = pd.concat([arms(), arms().assign(system="third", item=lambda x: x.index)])
    with pytest.raises(judgebias.InputError, match="unpaired=True"):
        judgebias.compare(three if names else arms(), **names)


def test_a_few_shared_items_decide_nothing():
    frame = arms(1.0, 0.1, labels=(500, 1200))
    frame["item"] = frame["item"].str.replace(r"^(new|old)(\d\d)$", r"\2", regex=True)
    result = judgebias.compare(frame, system="new")
    assert result.decision == "inconclusive" and "unpaired=True" in result.headline
    assert warning(result, "share only 90 items")
    assert judgebias.compare(frame, system="new", require=0.5).gate.exit == 2
    assert judgebias.compare(frame, **ARMS, require=0.5).gate.passed


def test_verdicts_on_pairs_are_refused(rows):
    with pytest.raises(judgebias.InputError, match="paired already"):
        judgebias.compare(rows({"a": 20, "b": 10}), unpaired=True)
