"""Two systems that answered different items: the arms of an A/B test.

There are no pairs, and so no win rates. But `decide` weighs every doubt as a range of win rates, so
each difference is held as the rate that it is worth. For pass and fail that is exactly how often a
random answer of the system beats a random one of the baseline.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from judgebias.commands.compare import notices
from judgebias.commands.compare.calculation.coverage import TOO_MANY_FAILED
from judgebias.commands.compare.calculation.outcome import (
    Inquiry,
    Outcome,
    add_own_step,
    counted,
    longer,
)
from judgebias.commands.compare.calculation.overlap import FARTHEST, HOPELESS, barely_meet
from judgebias.commands.compare.calculation.scores import Answers, compare_scores
from judgebias.commands.compare.calculation.steps import Steps, ends, rate
from judgebias.commands.compare.result import (
    FEWEST_ITEMS,
    FEWEST_PAIRS,
    Cause,
    Extrapolation,
    FailedPairs,
    Scoring,
)
from judgebias.evidence import Coverage, Graded, as_estimate, missing
from judgebias.evidence.difference import judged_difference
from judgebias.evidence.rates import as_counts
from judgebias.evidence.sample import length_traits
from judgebias.model.grading import FEWEST_LABELS
from judgebias.model.results import Estimate
from judgebias.model.steps import StepName
from judgebias.model.vocabulary import FORMATTING, FeatureName
from judgebias.stats import linear
from judgebias.stats.clustered import Interval
from judgebias.stats.mover import difference, smooth
from judgebias.stats.selection import Covariate, leaning
from judgebias.table.columns import Bools, Floats
from judgebias.table.pairing import Scored
from judgebias.table.pairing.records import count_items

_FEWEST_FOR_SHAPES = 200  # Fewer answers cannot show how a liking for length bends.


def work_out_arms(
    scored: Scored, voters: Collection[str], inquiry: Inquiry, *, alone: bool = False
) -> Outcome:
    """As `work_out`."""
    settings, steps = inquiry.settings, Steps(inquiry.systems, inquiry.settings.confidence)
    grounds = inquiry.grounds("pointwise")
    if not voters:
        return Outcome(steps, grounds)
    answers = Answers.of(scored, voters, inquiry.systems, settings.labels_chosen, alone=alone)
    if any(np.isnan(arm.score).all() for arm in answers.whole):
        return Outcome(steps, grounds)

    level = Coverage(settings.confidence, settings.sequential, settings.budget)
    scoring, doubted = compare_scores(answers, steps, level, unpaired=True)
    steps.add("as_judged", _as_win_rate(scoring.difference, scoring))
    labels = [mean.labels for mean in scoring.means.values()]
    if 0 < max(labels) < FEWEST_LABELS:
        steps.notices.append(notices.too_few_labels(FEWEST_LABELS))
    unbounded: list[Cause] = [*inquiry.unbounded]
    if "separate_judges" not in unbounded and _judges_differ(answers):
        unbounded.append("separate_judges")
        steps.notices.append(notices.JUDGES_UNEVEN)
    if style_unknown := _add_style_steps(steps, answers.graded, scoring, level):
        unbounded.append(style_unknown)
    if doubted:
        unbounded.append("labels_chosen")
    favour = add_own_step(steps, [inquiry.kin[judge] for judge in voters], inquiry)
    if failed := _failed(answers, scoring, steps.systems, level):
        steps.notices.append(notices.answers_failed(failed))
    steps.left_out.clear()

    lengths = _mean_lengths(answers, steps.systems)
    grounds = replace(
        grounds,
        pairs=min(map(len, answers.whole)),
        counted=counted(answers.graded, inquiry.cluster_column),
        has_texts=bool(answers.graded.side.text.any()),
        longer=longer(lengths),
        unbounded=tuple(unbounded),
        favour=favour,
        failed=failed,
        scoring=scoring,
        as_win_rates=steps.by_name,
    )
    return Outcome(steps, grounds, lengths=lengths)


def _as_win_rate(gap: Estimate, scoring: Scoring) -> Estimate:
    value, low, high = (0.5 + one / scoring.per_win for one in (rate(gap), *ends(gap)))
    return replace(gap, estimate=value, ci=(low, high))


def _judges_differ(answers: Answers) -> bool:
    """Whether some judge scored more of one arm than of the other, beyond chance."""
    graded, voting = answers.graded, [one for one in answers.judges if one.judge in answers.voters]
    if all(len(one) == len(graded) for one in voting):
        return False
    if any(len(one.side.system.counts()) < 2 for one in voting):
        return True
    asked = (Covariate(np.isin(graded.index, one.index) * 1.0, "more", "less") for one in voting)
    return leaning(graded.side.system.equals(answers.systems[0]), graded.cluster, asked) is not None


def _failed(
    answers: Answers, scoring: Scoring, systems: tuple[str, str], level: Coverage
) -> FailedPairs | None:
    graded = answers.graded
    if not (failed := np.isnan(graded.score)).any():
        return None
    new, old = (missing.as_judged(arm, level) for arm in answers.whole)
    assert new and old
    gap = new.less(old)
    low, high = (0.5 + end.estimate / scoring.per_win for end in (gap.lowest, gap.highest))
    whose = Covariate(graded.side.system.equals(systems[0]) * 1.0, "a_answers", "b_answers")
    lean = leaning(failed, graded.cluster, [whose, *length_traits(graded.side)])
    doubtful = lean is not None or max(arm.unscored for arm in answers.whole) > TOO_MANY_FAILED
    return FailedPairs(int(failed.sum()), len(graded), (low, high), lean, systems, doubtful)


def _mean_lengths(answers: Answers, systems: tuple[str, str]) -> dict[str, float]:
    if not all(_is_measured(arm, "length") for arm in answers.whole):
        return {}
    known = [arm.take(~np.isnan(arm.side.features["length"])) for arm in answers.whole]
    means = (arm.average(arm.side.features["length"].astype(float)) for arm in known)
    return dict(zip(systems, means, strict=True))


def _is_measured(rows: Graded, feature: FeatureName) -> bool:
    return feature in rows.side.features and not np.isnan(rows.side.features[feature]).all()


def _add_style_steps(
    steps: Steps, graded: Graded, scoring: Scoring, level: Coverage
) -> Cause | None:
    """Returns what, if anything, keeps the most controlled step from deciding."""
    graded = graded.take(~np.isnan(graded.score))
    if not _is_measured(graded, "length"):
        return "no_lengths"
    cause = _add_step(steps, graded, "length_controlled", ["length"], scoring, level)
    if formatting := [name for name in FORMATTING if _is_measured(graded, name)]:
        features: list[FeatureName] = ["length", *formatting]
        return _add_step(steps, graded, "style_controlled", features, scoring, level) or cause
    return cause


def _add_step(
    steps: Steps,
    graded: Graded,
    name: StepName,
    features: list[FeatureName],
    scoring: Scoring,
    level: Coverage,
) -> Cause | None:
    known = ~np.isnan(sum(graded.side.features[feature] for feature in features))
    is_new = graded.side.system.equals(steps.systems[0])
    if min(known[is_new].mean(), known[~is_new].mean()) < 0.5:
        return "no_lengths" if name == "length_controlled" else None
    rows, is_new = graded.take(known), is_new[known]
    arms = rows.take(is_new), rows.take(~is_new)
    if any(len(arm) < FEWEST_PAIRS or count_items(arm.cluster) < FEWEST_ITEMS for arm in arms):
        return "few_pairs"
    counts = np.ones(len(rows)) if rows.weight is None else as_counts(rows.weight)
    assert counts is not None
    amounts = np.log1p(np.abs([rows.side.features[feature] for feature in features], dtype=float))
    if (apart := linear.distance(is_new, amounts, counts)) >= HOPELESS:
        return "extrapolated"
    is_far = apart > FARTHEST or barely_meet(is_new, amounts[0], counts)
    extrapolation = Extrapolation(name, tuple(features)) if is_far else None
    if counts.sum() >= _FEWEST_FOR_SHAPES and not extrapolation:
        amounts = np.vstack([amounts, *_shapes(amounts, counts)])

    raw = judged_difference(*arms, level)
    assert raw
    gap = as_estimate(_at_equal_style(raw, rows, is_new, amounts, counts), rows)
    assert gap
    steps.add(name, _as_win_rate(gap, scoring), steps.most_controlled.name, extrapolation)
    return "extrapolated" if extrapolation else None


def _shapes(amounts: Floats, counts: Floats) -> Iterator[Floats]:
    """Terms for a liking for length that bends, and one that any formatting satisfies."""
    centred = amounts[0] - np.average(amounts[0], weights=counts)
    bounded = np.tanh(centred / (np.average(np.abs(centred), weights=counts) or 1))
    yield from (bounded, bounded**2, *np.sign(amounts[1:]))


def _at_equal_style(
    raw: Interval, rows: Graded, is_new: Bools, amounts: Floats, counts: Floats
) -> Interval:
    """The raw difference less the part that style explains. Its limits stay honest near the ends
    of the scale, where those of a regression alone are too narrow."""
    gap = linear.adjusted_gap(rows.score, is_new, amounts, counts, rows.cluster, rows.clusters)
    explained = raw.estimate - gap.estimate, raw.influence - gap.influence
    return difference(raw, smooth(*explained, count_items(rows.cluster), raw.confidence))
