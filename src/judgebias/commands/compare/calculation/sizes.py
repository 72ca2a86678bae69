"""The labels or the pairs that would settle an inconclusive comparison."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

from judgebias.commands.compare.calculation.decision import decide
from judgebias.commands.compare.calculation.steps import ends, rate
from judgebias.commands.compare.result import (
    LOWER_BAR,
    Grounds,
    Ruling,
    Scoring,
    Step,
    labels_worth,
    style_range,
)
from judgebias.evidence import Coverage
from judgebias.evidence.sizes import BATCH, POWER, Sampling, about, effective_size, more_needed
from judgebias.model.grading import FEWEST_LABELLED_PAIRS, FEWEST_LABELS
from judgebias.model.results import Estimate, Needs
from judgebias.model.steps import StepName
from judgebias.stats.clustered import UNIT

_SMALLEST_GAP = 0.02  # A lead below this is not worth chasing, and its size would be a wild guess.
_SMALLEST_DROP = 0.25  # The same for scores, as a share of the interval's width.
_SUREST = 0.9  # People seldom agree with each other more often.


def with_needs(ruling: Ruling, steps: Mapping[StepName, Step], grounds: Grounds) -> Ruling:
    """An inconclusive ruling, with the labels or the pairs that should settle it."""
    if ruling.decision != "inconclusive" or ruling.basis in ("nothing", "absent_step"):
        return ruling
    causes = {doubt.cause for doubt in ruling.doubts} - {"too_close", "no_labels"}
    if causes & {"unscored", "unshared"}:  # More data would have as many gaps.
        return ruling
    if ruling.in_scores:
        if ruling.by_people:
            return replace(ruling, labels=_grades(ruling, grounds))
        if causes or ruling.side != "inconclusive":
            return ruling
        return replace(ruling, pairs=_items(ruling, steps, grounds))

    start, controlled = style_range(steps)
    threshold = ruling.threshold
    # More pairs narrow neither people's interval nor the doubt about a favour.
    only_labels_help = ruling.by_people or grounds.favour is not None
    same_side = controlled and (rate(controlled) - threshold) * (rate(start) - threshold) > 0
    if only_labels_help or causes:
        ruling = replace(ruling, labels=_votes(ruling, steps, grounds))
    if not only_labels_help and (not causes or (causes == {"style"} and same_side)):
        deciding = [steps[name] for name in ruling.deciding] or [start]
        plans = filter(None, (_pairs(step, threshold, grounds) for step in deciding))
        ruling = replace(ruling, pairs=max(plans, key=lambda needs: needs.total, default=None))
    gated = replace(grounds, gated=True)
    passes = threshold == 0.5 and decide(steps, gated, LOWER_BAR).decision == "better"
    return replace(ruling, passes_lower_bar=passes and not grounds.scoring)


def judged_items(
    steps: Mapping[StepName, Step],
    grounds: Grounds,
    bar: float,
    truth: float | None,
    power: float = POWER,
    *,
    kept: bool = True,
) -> int | None:
    """For the judge's difference in score to clear `bar`, also once style is taken out."""
    assert grounds.scoring
    figure = grounds.scoring.difference
    start, controlled = style_range(steps)
    figures = [figure]
    if controlled and not controlled.extrapolated:
        at_equal_style = grounds.scoring.difference_at(controlled, start)
        figures.append(replace(at_equal_style, n=figure.n, items=figure.items))
    sampling = _sampling(grounds, figure.items, kept=kept)
    each = [more_needed(one, bar, power, truth=truth, sampling=sampling) for one in figures]
    return None if None in each else max(filter(None, each), default=0)


def graded_answers(
    grounds: Grounds, bar: float, truth: float | None, power: float = POWER, *, kept: bool = True
) -> int | None:
    """The labels on each system for people's difference in score to clear `bar`."""
    scoring = grounds.scoring
    assert scoring and scoring.calibrated
    labels, table = _labels_and_answers(scoring)
    sampling = _sampling(grounds, labels, kept=kept)
    sampling = replace(sampling, table=table, fully_labelled=_fully_labelled(scoring))
    if grounds.budget:
        sampling = replace(sampling, sequential=True, budget=grounds.budget)
    return more_needed(scoring.calibrated, bar, power, truth=truth, sampling=sampling)


def _fully_labelled(scoring: Scoring) -> float:
    """People's difference on all items is taken to be as sure as the judge's, but for how much
    more or less their grades vary."""
    assert scoring.calibrated
    ratio = (_width(scoring.difference) / _width(scoring.calibrated)) ** 2
    if not (scoring.pass_fail and scoring.people_pass_fail):
        return ratio if scoring.one_scale else 0.0
    means = scoring.means.values()
    judge = sum(rate(one) * (1 - rate(one)) for one in means)
    people = sum(p * (1 - p) for p in (rate(one.human_calibrated or one) for one in means))
    return ratio * people / judge if judge else 0.0


def _labels_and_answers(scoring: Scoring) -> tuple[int, int]:
    """Of the system that has fewer."""
    means = scoring.means.values()
    return min(one.labels for one in means), min((one.human_calibrated or one).n for one in means)


def _grades(ruling: Ruling, grounds: Grounds) -> Needs | None:
    assert grounds.scoring
    if grounds.scoring.calibrated is None:
        return None
    truth = _true_difference(ruling)
    more = graded_answers(grounds, ruling.level, truth)
    return _needs(more, _labels_and_answers(grounds.scoring)[0], rate(ruling.figure), truth)


def _items(ruling: Ruling, steps: Mapping[StepName, Step], grounds: Grounds) -> Needs | None:
    assert grounds.scoring
    truth = _true_difference(ruling)
    more = judged_items(steps, grounds, ruling.level, truth)
    return _needs(more, grounds.scoring.difference.items, rate(ruling.figure), truth)


def _true_difference(ruling: Ruling) -> float | None:
    """The one to plan for, where the one seen is too near the bar."""
    least, seen = _SMALLEST_DROP * _width(ruling.figure), rate(ruling.figure)
    if abs(seen - ruling.level) >= min(least, ruling.max_drop or least):
        return None
    # A drop is allowed so that equal systems pass.
    return 0.0 if ruling.max_drop else math.copysign(least, seen)


def _true_rate(seen: float, threshold: float) -> float | None:
    """The same for a win rate."""
    if abs(seen - threshold) >= _SMALLEST_GAP:
        return None
    return threshold + (_SMALLEST_GAP if threshold <= 0.5 else -_SMALLEST_GAP)


def _pairs(step: Step, threshold: float, grounds: Grounds) -> Needs | None:
    truth = _true_rate(rate(step), threshold)
    sampling = replace(_sampling(grounds, grounds.pairs), bounds=UNIT)
    more = more_needed(step, threshold, truth=truth, sampling=sampling)
    return _needs(more, grounds.pairs, rate(step), truth)


def _votes(ruling: Ruling, steps: Mapping[StepName, Step], grounds: Grounds) -> Needs | None:
    """Human labels on pairs. Before there are any, each is taken for an independent win or loss."""
    threshold, confidence, seen = ruling.threshold, grounds.confidence, rate(ruling.figure)
    judged, _ = style_range(steps)
    labelled = labels_worth(steps) if ruling.by_people else None
    if labelled is None:  # A bar near 0 or 1 leaves the rate as it was seen.
        surest = max(_SUREST, (1 + max(threshold, 1 - threshold)) / 2)
        seen = min(max(seen, 1 - surest), surest)
    truth = _true_rate(seen, threshold)
    assumed = seen if truth is None else truth
    have = labelled.labels if labelled else 0

    level = Coverage(confidence, grounds.sequential, grounds.budget)
    figure, present = (
        (ruling.figure, level.for_labels(have)) if labelled else (Estimate(), confidence)
    )

    def more(sequential: bool, fewest: int) -> int | None:
        sampling = Sampling(
            size=have or 1,
            kept=bool(have),
            confidence=confidence,
            sequential=sequential,
            budget=grounds.budget,
            level=present,
            bounds=UNIT,
        )
        if labelled:
            whole = effective_size(labelled.labels_alone, present) * grounds.pairs / have
            if judged.items < judged.n:  # Pairs on one item are alike for people as for the judge.
                whole = min(whole, effective_size(judged, level.for_items(judged.items)))
            left = effective_size(figure, present) / whole
            sampling = replace(sampling, table=grounds.pairs, fully_labelled=left)
        least = max(fewest - have, BATCH)
        return more_needed(figure, threshold, truth=assumed, sampling=sampling, at_least=least)

    looking, once = more(True, FEWEST_LABELS), more(False, FEWEST_LABELLED_PAIRS)
    needs = _needs(looking if level.looks else once, have, seen, truth)
    return replace(needs, looking=about(looking)) if needs and looking else None


def _needs(more: int | None, have: int, seen: float, truth: float | None) -> Needs | None:
    if more is None:
        return None
    more = about(max(more, BATCH))
    target = seen if truth is None else truth
    return Needs(target=target, as_seen=truth is None, total=have + more, more=more)


def _sampling(grounds: Grounds, size: int, *, kept: bool = True) -> Sampling:
    confidence, sequential = grounds.confidence, grounds.sequential
    return Sampling(size=size, kept=kept, confidence=confidence, sequential=sequential)


def _width(figure: Estimate) -> float:
    low, high = ends(figure)
    return high - low
