"""How much data it takes for an interval to clear a threshold."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

from scipy import special

from judgebias.analysis.compare.decision import decide
from judgebias.analysis.compare.steps import ends, rate, style_range
from judgebias.model.comparison import (
    FEWEST_SEQUENTIAL_LABELS,
    LOWER_BAR,
    Grounds,
    Needs,
    Ruling,
    Step,
)
from judgebias.model.results import Estimate
from judgebias.model.steps import StepName
from judgebias.stats.clustered import quantile
from judgebias.stats.sequential import sequential_confidence

POWER = 0.8

_SMALLEST_GAP = 0.02  # A lead below this is not worth chasing, and its size would be a wild guess.
_SMALLEST_DROP = 0.25  # The same for scores, as a share of the interval's width.
_SUREST = 0.9  # People seldom agree with each other more often.
_WORTH_SAYING = 100


def with_needs(ruling: Ruling, steps: Mapping[StepName, Step], grounds: Grounds) -> Ruling:
    """An inconclusive ruling, with the labels or the pairs that should settle it."""
    if ruling.decision != "inconclusive" or ruling.basis in ("nothing", "absent_step"):
        return ruling
    by_people = ruling.basis == "people" or grounds.on == "human_calibrated"
    causes = {doubt.cause for doubt in ruling.doubts} - {"too_close"}
    if ruling.in_scores:
        assert grounds.scoring
        labels = min(mean.labels for mean in grounds.scoring.means.values())
        if by_people:
            return replace(ruling, labels=_narrowed(ruling, labels, grounds))
        return (
            ruling if causes else replace(ruling, pairs=_narrowed(ruling, grounds.pairs, grounds))
        )

    start, controlled = style_range(steps)
    threshold, deciding = ruling.threshold, [steps[name] for name in ruling.deciding]
    fixed_width = grounds.favour is not None  # More pairs do not narrow the doubt about a favour.
    same_side = controlled and (rate(controlled) - threshold) * (rate(start) - threshold) > 0
    if by_people or causes or fixed_width:
        ruling = replace(ruling, labels=_labels(rate(ruling.figure), threshold, grounds, by_people))
    if not by_people and not fixed_width and (not causes or (causes == {"style"} and same_side)):
        plans = (_pairs(step, threshold, grounds) for step in deciding or [start])
        ruling = replace(ruling, pairs=max(plans, key=lambda needs: needs.total))
    passes = threshold == 0.5 and decide(steps, grounds, LOWER_BAR).decision == "better"
    return replace(ruling, passes_lower_bar=passes and not grounds.scoring)


def _target(seen: float, threshold: float) -> float:
    if abs(seen - threshold) >= _SMALLEST_GAP:
        return seen
    return threshold + (_SMALLEST_GAP if threshold <= 0.5 else -_SMALLEST_GAP)


def _labels(seen: float, threshold: float, grounds: Grounds, labelled: bool) -> Needs:
    """For looks as the labels come in. A bar near 0 or 1 leaves the rate as it was seen."""
    surest = max(_SUREST, (1 + max(threshold, 1 - threshold)) / 2)
    target, have, price = _target(min(max(seen, 1 - surest), surest), threshold), 0, 1.0
    if labelled and grounds.labelled:
        have = grounds.labelled.labels
        price = have / worth(grounds.labelled.labels_alone, grounds.confidence)
    needed = price * sequential_flips(target, threshold, grounds.confidence)
    batch = FEWEST_SEQUENTIAL_LABELS
    total = about(batch * round(max(needed, 1.25 * have, have + batch) / batch))
    one_look = about(price * coin_flips(target, threshold, grounds.confidence))
    return Needs(
        target=target,
        as_seen=abs(seen - threshold) >= _SMALLEST_GAP,
        total=have + about(total - have),
        more=about(total - have),
        one_look=one_look if total > max(_WORTH_SAYING, 1.25 * one_look) else None,
    )


def _pairs(step: Step, threshold: float, grounds: Grounds) -> Needs:
    target, confidence = _target(rate(step), threshold), grounds.confidence
    if grounds.sequential:
        needed = sequential_flips(target, threshold, confidence)
        confidence = sequential_confidence(confidence, step.items)
    else:
        needed = coin_flips(target, threshold, confidence)
    return _grown(grounds.pairs, needed / worth(step, confidence), target, rate(step))


def _narrowed(ruling: Ruling, have: int, grounds: Grounds) -> Needs:
    """For a difference in score, whose interval shrinks with the root of the size."""
    (low, high), seen = ends(ruling.figure), rate(ruling.figure)
    least = _SMALLEST_DROP * (high - low)
    near = 0.0 if ruling.max_drop else least  # A drop is allowed so that equal systems pass.
    target = seen if abs(seen - ruling.level) >= min(least, ruling.max_drop or least) else near
    reach = (high - low) / 2 * (1 + float(special.ndtri(POWER)) / quantile(grounds.confidence))
    return _grown(have, (reach / max(abs(target - ruling.level), 1e-12)) ** 2, target, seen)


def _grown(have: int, growth: float, target: float, seen: float) -> Needs:
    more = about(max(have * max(growth - 1, 0.25), 10))
    return Needs(target=target, as_seen=target == seen, total=have + more, more=more)


def sequential_flips(rate: float, threshold: float, confidence: float) -> float:
    """As `coin_flips`, for intervals that allow for looks on the way."""
    flips = coin_flips(rate, threshold, confidence)
    for _ in range(3):
        flips = coin_flips(rate, threshold, sequential_confidence(confidence, max(flips, 1)))
    return flips


def coin_flips(rate: float, threshold: float, confidence: float, power: float = POWER) -> float:
    """Independent wins and losses that show a true `rate` to differ from `threshold`."""
    under_threshold = quantile(confidence) * math.sqrt(threshold * (1 - threshold))
    under_rate = float(special.ndtri(power)) * math.sqrt(rate * (1 - rate))
    return (max(under_threshold + under_rate, 0.0) / (rate - threshold)) ** 2


def worth(estimate: Estimate, confidence: float) -> float:
    """The independent wins and losses whose Wilson interval is the one that this estimate has.

    Clusters and corrections make that fewer than its pairs, and ties make it more.
    """
    low, high = estimate.ci or (0.0, 1.0)
    middle, z_squared = (low + high) / 2, quantile(confidence) ** 2
    return max(z_squared * (middle * (1 - middle) / ((high - low) / 2) ** 2 - 1), 1.0)


def about(size: float) -> int:
    """Rounded up to two significant digits."""
    unit = 10 ** max(len(str(math.ceil(size))) - 2, 0)
    return int(math.ceil(size / unit) * unit)
