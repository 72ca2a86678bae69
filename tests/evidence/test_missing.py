"""The bounds for rows without a score."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from judgebias import evidence
from judgebias.evidence import Coverage, against, gate, missing
from judgebias.model.notices import Notice
from judgebias.model.results import Claim
from judgebias.model.unsure import Choice
from judgebias.workflow.loading import load


def graded(score, human=np.nan, **options):
    table = pd.DataFrame({"item": range(len(score)), "score": score, "human": human})
    (rows,) = evidence.grade(load(table, **options).tables[0], None).judges
    return rows


def test_the_ends_are_wilsons_with_every_failed_call_a_fail_or_a_pass():
    found = missing.as_judged(graded([1] * 700 + [0] * 100 + [np.nan] * 200), Coverage())
    assert (found.lowest.estimate, found.highest.estimate) == pytest.approx((0.7, 0.9))
    ends = [proportion_confint(passes, 1000, method="wilson") for passes in (700, 900)]
    assert found.span == pytest.approx((ends[0][0], ends[1][1]), abs=0.002)


@pytest.mark.parametrize(("lower", "ends"), [(False, (2.25, 4.75)), (True, (-4.75, -2.25))])
def test_a_missing_grade_may_lie_beyond_those_that_were_seen(lower, ends):
    found = missing.as_judged(
        graded([4, 5, np.nan, np.nan] * 50, lower_is_better=lower), Coverage()
    )
    assert (found.lowest.estimate, found.highest.estimate) == pytest.approx(ends)


@pytest.mark.parametrize("labelled", [True, False])
def test_the_lower_end_holds_when_just_the_bad_answers_lose_their_call(labelled):
    rng, rows = np.random.default_rng(0), graded([0, 1] * 200, [0, 1] * 200)

    too_high = np.zeros(2)
    for _ in range(400):
        truth = (rng.random(400) < 0.8) * 1.0
        score = np.where((truth == 0) & (rng.random(400) < 0.9), np.nan, truth)
        seen = (rng.random(400) < 0.3) & (labelled | ~np.isnan(score))
        drawn = replace(rows, score=score, label=np.where(seen, truth, np.nan))
        found = missing.as_judged(drawn, Coverage()), missing.by_people(drawn, "random", Coverage())
        too_high += [one.span[0] > 0.8 for one in found]
    assert (too_high / 400 <= 0.045).all() and too_high[0] > 0


def test_specificity_with_every_failed_call_wrong_or_right():
    rows = graded([0] * 37 + [1] * 3 + [np.nan] * 60 + [1] * 400, [0] * 100 + [1] * 400)
    span = missing.agreement_spans(rows, ("specificity",), 0.95)["specificity"]
    ends = [proportion_confint(caught, 100, method="wilson") for caught in (37, 97)]
    assert span == pytest.approx((ends[0][0], ends[1][1]), abs=0.005)


@pytest.mark.parametrize(
    ("span", "decision"),
    [
        ((1, 2), "better"),
        ((0, 2), "inconclusive"),
        ((-2, -1), "worse"),
        ((4, 5), "worse"),
        (None, "inconclusive"),
    ],
)
def test_an_interval_against_its_bars(span, decision):
    assert against(span, 0, 3) == decision


ASKS = Notice("guess", "Which?", Choice("so", ()))
NEEDS_DATA = Notice("incomplete", "Rows are missing.")


@pytest.mark.parametrize(
    ("decisions", "doubts", "status"),
    [
        (["better", "better"], [], 0),
        ([], [], 3),
        (["better", "inconclusive"], [], 3),
        (["better"], [NEEDS_DATA], 3),
        (["better", "worse", "inconclusive"], [NEEDS_DATA], 1),
        (["worse"], [NEEDS_DATA, ASKS], 2),
    ],
)
def test_the_exit_status(decisions, doubts, status):
    assert gate([Claim(one) for one in decisions], doubts).exit == status
