"""`validate` counts each label by its weight, and by the rows that it stands for."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import accuracy_score, cohen_kappa_score, confusion_matrix, recall_score

import judgebias
from judgebias import evidence
from judgebias.workflow.loading import load
from tests.labelled import scores, sheet_of, votes_on, write_csv

FIGURES = ("agreement", "kappa", "sensitivity", "specificity", "leniency")


def traffic(rng, sessions, size=20):
    """Heavy rows are better and judged better, and a session's rows share their luck."""
    session = np.repeat(np.arange(sessions), size)
    weight = rng.integers(1, 21, len(session))
    good, fooled = rng.normal(size=(2, sessions, 1)).repeat(size, axis=2).reshape(2, -1)
    human = rng.logistic(size=len(session)) < good + 0.12 * weight - 0.5
    errs = rng.logistic(size=len(session)) < fooled - 0.08 * weight - np.where(human, 1.2, -0.3)
    return {"session_id": session, "sample_weight": weight, "score": 1.0 * (human ^ errs)}, human


def by_sklearn(human, score, weight):
    return (
        accuracy_score(human, score, sample_weight=weight),
        cohen_kappa_score(human, score, sample_weight=weight),
        recall_score(human, score, sample_weight=weight),
        recall_score(human, score, sample_weight=weight, pos_label=0),
        np.average(score - human, weights=weight),
    )


def table(rows, human, labelled):
    return rows | {"item": np.arange(len(human)), "human": np.where(labelled, human, np.nan)}


def estimates(figures):
    return [getattr(figures, name).estimate for name in FIGURES]


def test_passes_match_sklearn_and_the_confusion_stays_counts():
    rng = np.random.default_rng(0)
    rows, human = traffic(rng, 30)
    at = rng.random(len(human)) < 0.4
    result = judgebias.validate(table(rows, human, at))
    [judge] = result.judges
    known = 1.0 * human[at], rows["score"][at]
    assert estimates(judge) == pytest.approx(by_sklearn(*known, rows["sample_weight"][at]))
    assert judge.human_mean == pytest.approx(
        np.average(known[0], weights=rows["sample_weight"][at])
    )
    cells = judge.confusion
    assert [cells.tn, cells.fp, cells.fn, cells.tp] == [*confusion_matrix(*known).ravel()]
    assert judge.agreement.items == 30 and "the counts are not" in " ".join(str(result).split())


@pytest.mark.parametrize("chosen", ["random", "by_verdict"])
def test_recorded_chances_are_kept(chosen):
    rng = np.random.default_rng(1)
    rows, human = traffic(rng, 30)
    chance = np.where(np.arange(len(human)) % 2, 0.1, 0.6)
    at = rng.random(len(human)) < chance
    [graded] = evidence.grade(load(table(rows, human, at)).single(), None).judges
    [graded] = evidence.as_chosen(
        [replace(graded, stands_for=np.where(at, 1 / chance, np.nan))], chosen
    )
    weight = at * rows["sample_weight"] / chance
    if chosen == "by_verdict":  # Each verdict's labels then weigh as much as its rows.
        verdict = rows["score"].astype(int)
        weight *= (np.bincount(verdict, rows["sample_weight"]) / np.bincount(verdict, weight))[
            verdict
        ]
    expected = by_sklearn(1.0 * human, rows["score"], weight)
    assert estimates(evidence.agreement(graded, 0.95)) == pytest.approx(expected)


def test_on_a_scale_a_weight_is_as_many_copies():
    rng = np.random.default_rng(2)
    weight, truth = rng.integers(1, 6, 120), rng.integers(1, 6, 120)

    def noisy(spread):
        return np.clip(truth + np.round(rng.normal(0, spread)), 1, 5)

    raters = {"human_1": noisy(0.2 * weight), "human_2": noisy(0.2 * weight)}
    scores = {"on_heavy": noisy(2 / weight), "on_light": noisy(0.3 * weight)}

    def validated(rows, **more):
        columns = {name: cells[rows] for name, cells in (raters | scores).items()}
        source = columns | {"item": np.arange(len(rows))} | more
        return judgebias.validate(source, column_per="judge=on_heavy,on_light")

    def figures(result):
        [criterion], found = result.criteria, []
        for one in (*result.judges, criterion.people):
            found += [one.agreement, one.kappa, one.correlation]
        found += [result.judges[0].leniency, result.judges[1].behind, criterion.panel.figure]
        return [one.estimate for one in (*found, *(at.people for at in result.judges[0].by_score))]

    copies = np.repeat(np.arange(120), weight)
    weighted = validated(np.arange(120), sample_weight=weight)
    assert figures(weighted) == pytest.approx(figures(validated(copies)))
    best, people = weighted.judges[0], sum(raters.values())
    assert best.judge == "on_heavy"
    expected = spearmanr(scores["on_heavy"][copies], people[copies]).statistic
    assert best.correlation.estimate == pytest.approx(expected)


def test_the_pass_mark_serves_the_heavy_rows():
    score, heavy = np.tile(np.arange(1, 11), 40), np.arange(400) < 100
    rows = {"item": np.arange(400), "score": score, "human": score >= np.where(heavy, 8, 4)}
    marks = [
        judgebias.validate(rows | more).judges[0].best_pass_at.pass_at
        for more in ({}, {"sample_weight": np.where(heavy, 20, 1)})
    ]
    assert marks == [4, 8]


def test_a_gate_allows_for_failed_calls_by_their_weight():
    rows = {"item": np.arange(400), "human": np.arange(400) % 2, "score": np.arange(400) % 2 * 1.0}
    rows["score"][:4] = np.nan
    heavy = {"sample_weight": np.where(np.arange(400) < 4, 20, 1)}
    exits = [
        judgebias.validate(rows | more, require="agreement=0.9").gate.exit for more in ({}, heavy)
    ]
    assert exits == [0, 3]


def test_intervals_cover_with_weights_and_sessions():
    rng = np.random.default_rng(3)
    rows, human = traffic(rng, 20_000)
    truths = by_sklearn(1.0 * human, rows["score"], rows["sample_weight"])
    rows, human = traffic(rng, 60)
    [graded] = evidence.grade(load(table(rows, human, True)).single(), None).judges
    covered = []
    for _ in range(400):
        rows, human = traffic(rng, 60)
        label = np.where(rng.random(len(human)) < 0.25, human, np.nan)
        drawn = replace(
            graded, score=rows["score"], label=label, weight=1.0 * rows["sample_weight"]
        )
        found = evidence.agreement(drawn, 0.95)
        ends = (getattr(found, name).ci for name in FIGURES)
        covered.append([low <= one <= high for one, (low, high) in zip(truths, ends, strict=True)])
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize("chosen", ["random", "by_verdict"])
def test_every_saved_vote_counts_by_its_chance(tmp_path, chosen):
    rows = [row | {"sample_weight": 1 + 9 * (n % 3 == 0)} for n, row in enumerate(scores(600))]
    judgebias.label(rows, sample=150, out=tmp_path / "page.html", labels_chosen=chosen)
    votes = votes_on(sheet_of(tmp_path / "page.html"))
    result = judgebias.validate(rows, reference=write_csv(tmp_path / "votes.csv", votes))
    [judge] = result.judges
    assert judge.labels == 150 and not result.warnings
    agrees = [row["score"] == ("GOOD" in row["response"]) for row in rows]
    truth = np.average(agrees, weights=[row["sample_weight"] for row in rows])
    assert judge.agreement.ci[0] < truth < judge.agreement.ci[1]


def test_votes_drawn_for_a_difference_pass_no_gate(tmp_path):
    new = [
        row | {"system": "new", "response": row["response"] + " More." * (n % 2)}
        for n, row in enumerate(scores(200))
    ]
    rows = scores(200) + new
    judgebias.label(rows, sample=80, out=tmp_path / "page.html", scale="pass/fail")
    votes = write_csv(tmp_path / "votes.csv", votes_on(sheet_of(tmp_path / "page.html")))
    result = judgebias.validate(rows, reference=votes, require="agreement=0.3")
    assert result.gate.exit == 3 and "both systems gave alike" in " ".join(result.warnings)


def test_pairs_match_sklearn():
    rows, human = traffic(np.random.default_rng(4), 15)
    verdicts = {"verdict": np.where(rows["score"], "a", "b"), "human": np.where(human, "a", "b")}
    source = {"item": np.arange(len(human)), "sample_weight": rows["sample_weight"]} | verdicts
    [judge] = judgebias.validate(source).judges
    expected = by_sklearn(1.0 * human, rows["score"], rows["sample_weight"])[:2]
    assert (judge.agreement.estimate, judge.kappa.estimate) == pytest.approx(expected)
