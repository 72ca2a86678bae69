"""The win rate at equal length, and at equal length and formatting, by logistic regression.

Every term changes sign when the two answers are exchanged and is 0 between equals. So the
intercept is the win rate between equals, and the two systems' rates sum to 1.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice

import numpy as np

from judgebias.commands.compare.calculation.lengths import is_measured
from judgebias.commands.compare.calculation.overlap import overlap
from judgebias.commands.compare.calculation.steps import Steps, known_mean
from judgebias.commands.compare.notices import is_extrapolated
from judgebias.commands.compare.result import FEWEST_ITEMS, FEWEST_PAIRS, Cause
from judgebias.evidence.rates import as_counts, average, estimate_of, weighed
from judgebias.model.results import Estimate
from judgebias.model.steps import StepName
from judgebias.model.vocabulary import FORMATTING, FeatureName
from judgebias.stats import logistic
from judgebias.stats.fitting import NotConverged, is_collinear
from judgebias.table.columns import Floats
from judgebias.table.pairing import Pairs, Verdicts
from judgebias.table.pairing.records import count_items

_FEWEST_FOR_SHAPES = 50  # Fewer pairs cannot tell one shape of a liking from another.
_PAIRS_PER_TERM = 12  # Terms that only refine the shape are added while there are this many.
_PAIRS_PER_PLATEAU = 150  # These terms cost more precision, so they wait for more pairs.


def add_controlled_steps(steps: Steps, verdicts: Verdicts) -> Cause | None:
    """Returns what, if anything, keeps the most controlled step from deciding."""
    formatting = [name for name in FORMATTING if is_measured(verdicts.pairs, name)]
    if not formatting:
        steps.leave_out("style_controlled", lack="formatting")
    cause = _add_step(steps, verdicts, "length_controlled", ["length"])
    if formatting:
        return _add_step(steps, verdicts, "style_controlled", ["length", *formatting]) or cause
    return cause


def _add_step(
    steps: Steps, verdicts: Verdicts, name: StepName, features: Sequence[FeatureName]
) -> Cause | None:
    part = verdicts.take(~np.isnan(sum(map(verdicts.pairs.difference, features))))
    if 2 * len(part) < len(verdicts):
        steps.leave_out(name, lack="counts", pairs=len(part))
        return "no_lengths" if name == "length_controlled" else None
    if len(part) < FEWEST_PAIRS or count_items(part.pairs.cluster) < FEWEST_ITEMS:
        steps.leave_out(name, lack="pairs")
        return "few_pairs"
    contrasts = {feature: part.pairs.contrast(feature) for feature in features}
    extrapolation, estimable = overlap(name, contrasts, as_counts(part.pairs.weight), steps.systems)
    if not estimable:
        steps.leave_out(name, lack="overlap", extrapolation=extrapolation)
        return "extrapolated"
    try:
        value = _between_equals(part, contrasts, extrapolation is None, steps.confidence)
    except NotConverged:
        steps.leave_out(name, lack="convergence")
        return "extrapolated"
    if extrapolation and not steps.most_controlled.extrapolated:
        steps.notices.append(is_extrapolated(extrapolation))
    steps.add(name, value, steps.most_controlled.name, extrapolation)
    return "extrapolated" if extrapolation else None


def _between_equals(
    verdicts: Verdicts, contrasts: dict[FeatureName, Floats], overlapping: bool, confidence: float
) -> Estimate:
    score, item, counts = verdicts.score, verdicts.pairs.cluster, as_counts(verdicts.pairs.weight)
    terms = [verdicts.slot] if verdicts.design == "randomised" and verdicts.slot.any() else []
    slotted = bool(terms)
    differing = [name for name, contrast in contrasts.items() if contrast.any()]
    terms += [contrasts[name] for name in differing]
    if not terms or np.ptp(score) < 1e-9:
        return known_mean(score, verdicts.pairs, confidence)
    mean, size = average(score, counts), len(score) if counts is None else counts.sum()
    needed = 1 + len(terms)
    if overlapping and size >= _FEWEST_FOR_SHAPES:
        # A lopsided result says less about each term than an even one.
        telling = int(4 * mean * (1 - mean) * size)
        spare = telling // _PAIRS_PER_TERM - len(terms)
        terms += islice(_shapes(verdicts.pairs, differing), max(spare, 1))
        terms += islice(_plateaus(verdicts.pairs, differing), telling // _PAIRS_PER_PLATEAU)

    design = np.empty((1 + len(terms), len(score)), dtype=np.float32)
    design[0] = 1
    for row in range(len(terms), 0, -1):
        design[row] = terms.pop()
    design = _drop_collinear(design, needed, counts)
    at = np.zeros((len(design), 2))
    at[0] = 1
    if slotted:
        at[1] = (1, -1)
    # Ties and probabilities scatter less than coin flips do, and need less of a guard.
    scatter = average((score - mean) ** 2, counts) / (mean * (1 - mean))
    model = logistic.fit(design, score, item, scatter * len(design) / 4, counts)
    prediction = logistic.mean_prediction(model, design, score, item, at, confidence)
    return estimate_of(prediction, len(score))


def _drop_collinear(design: Floats, needed: int, counts: Floats | None) -> Floats:
    """Drops, in place, each term after the first `needed` that the earlier ones nearly spell out.

    Where lengths take only a few values, such a term would stand in for the intercept.
    """
    if len(design) == needed:
        return design
    products, kept = (weighed(design, counts) @ design.T).astype(np.float64), list(range(needed))
    for term in range(needed, len(design)):
        if not is_collinear(products, term, kept):
            design[len(kept)] = design[term]
            kept.append(term)
    return design[: len(kept)]


def _shapes(pairs: Pairs, features: Sequence[FeatureName]) -> Iterator[Floats]:
    """Terms for a judge that reacts to plain differences, or only to which answer is longer.

    The most needed come first.
    """
    formatting = [name for name in features if name != "length"]
    if len(formatting) > 1:
        yield _bounded(reduce(np.add, map(pairs.difference, formatting)), pairs)
    if "length" in features:
        yield np.sign(pairs.difference("length"))
    for name in features:
        yield _bounded(pairs.difference(name), pairs)


def _plateaus(pairs: Pairs, features: Sequence[FeatureName]) -> Iterator[Floats]:
    """Terms for a judge whose liking levels off: a little more counts almost as much as a lot."""
    if "length" in features:
        yield np.tanh(2 * _in_usual_steps(pairs.difference("length"), pairs))
    if formatting := [name for name in features if name != "length"]:
        yield reduce(np.add, (np.sign(pairs.difference(name)) for name in formatting))
        a, b = pairs.a.features, pairs.b.features
        yield reduce(np.add, (np.sign(a[name]) - np.sign(b[name]) for name in formatting))


def _bounded(difference: Floats, pairs: Pairs) -> Floats:
    """Linear for usual differences, and capped so that a few huge ones cannot steer the fit."""
    return np.asarray(np.clip(_in_usual_steps(difference, pairs) / 4, -1, 1))


def _in_usual_steps(difference: Floats, pairs: Pairs) -> Floats:
    return difference / (np.float32(average(np.abs(difference), pairs.weight)) or 1)
