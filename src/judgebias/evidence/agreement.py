"""Estimates how well a judge agrees with people, and people with each other.

The figures are the share of agreement, Cohen's kappa (with linear weights on pairs), sensitivity,
specificity, the mean difference (leniency) and Spearman's correlation. Among people, each rater is
set against the others on the same row.

It assumes independent clusters, and labels that were chosen as `Graded.chosen` says. A labelled row
counts by its weight times the rows that it stands for, but once in the confusion table. Labels
chosen by verdict are weighted back to all rows, and so are passes and fails chosen by label. On a
scale, labels chosen by label describe only the labelled rows. Failed calls are left out; `missing`
bounds what they could change.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from judgebias.evidence.design import label_weights
from judgebias.evidence.graded import Graded
from judgebias.evidence.rates import estimate_of, share
from judgebias.model.grading import Agreement, Confusion, FigureName, GradeKind, Ties
from judgebias.model.results import Estimate
from judgebias.stats import agreement as stats
from judgebias.stats.agreement import Frame, Misses
from judgebias.stats.clustered import Interval
from judgebias.stats.mover import mean
from judgebias.table.columns import Floats, Ints
from judgebias.table.pairing.records import count_items

FIGURES: dict[GradeKind, tuple[FigureName, ...]] = {
    "pass_fail": ("agreement", "kappa", "sensitivity", "specificity", "leniency"),
    "scale": ("agreement", "kappa", "leniency", "correlation"),
    "two_scales": ("correlation",),
    "pairs": ("agreement", "kappa"),
}


def agreement(graded: Graded, confidence: float, *, ties: Ties = "half") -> Agreement:
    both = graded.compared()
    kind = graded.grades.kind
    if kind == "pairs" and ties == "left_out":
        return _on_winners(both, confidence)
    # Only the fourfold table needs the rows without a label.
    rows = graded if _is_reweighted(graded) else both
    figures = {
        name: as_estimate(agreement_figure(rows, name, confidence), _counted(both, name))
        for name in FIGURES[kind]
    }
    confusion = _confusion(both) if kind == "pass_fail" and len(both) else None
    return Agreement(**figures, confusion=confusion, ties=ties if kind == "pairs" else None)


def agreeing_votes(pairs: Graded) -> tuple[Floats, Floats]:
    """For each pair: the votes for the judge's winner, of those for either side if it has one."""
    (won_a, won_b), (for_a, for_b) = _winners(pairs)
    return won_a * for_a + won_b * for_b, (won_a + won_b) * (for_a + for_b)


def _winners(pairs: Graded) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats]]:
    """The judge's shares for a and for b, and people's votes for each."""
    assert pairs.tied is not None
    won = (pairs.score - pairs.tied / 2).round(6), (1 - pairs.score - pairs.tied / 2).round(6)
    if pairs.reference is None:
        return won, (np.zeros(len(pairs)), np.zeros(len(pairs)))
    return won, (pairs.reference.for_a, pairs.reference.for_b)


def _on_winners(both: Graded, confidence: float) -> Agreement:
    """Vote by vote, as MT-Bench counts it. Kappa's interval is agreement's, rescaled."""
    figure = share(*agreeing_votes(both), both.cluster, confidence)
    if figure.estimate is None or figure.ci is None:
        return Agreement(ties="left_out")
    chance = 0.5
    if _is_one_matchup(both):
        (won_a, won_b), (for_a, for_b) = _winners(both)
        total = float((won_a + won_b) @ (for_a + for_b))
        judge_a = float(won_a @ (for_a + for_b)) / total
        people_a = float((won_a + won_b) @ for_a) / total
        chance = judge_a * people_a + (1 - judge_a) * (1 - people_a)
    kappa = None
    if chance < 1:
        value, low, high = ((x - chance) / (1 - chance) for x in (figure.estimate, *figure.ci))
        kappa = replace(figure, estimate=value, ci=(low, high))
    return Agreement(agreement=figure, kappa=kappa, ties="left_out")


def as_estimate(interval: Interval | None, rows: Graded) -> Estimate | None:
    if interval is None or np.isnan(interval.estimate):
        return None
    return replace(estimate_of(interval, len(rows)), items=count_items(rows.cluster))


def agreement_figure(graded: Graded, name: FigureName, confidence: float) -> Interval | None:
    """One of FIGURES for this kind of grade; None if the labels cannot show it."""
    both = graded.compared()
    if not len(_counted(both, name)):
        return None
    frame = sample_frame(both, confidence)
    verdict, label = both.verdict, both.label
    conditional = name in ("sensitivity", "specificity")
    if _is_reweighted(graded) and not (conditional and graded.chosen == "by_label"):
        return _reweighted(graded, both, frame, name)
    match name:
        case "agreement":
            return frame.mean(1 - misses(both, frame).seen)
        case "kappa" if both.grades.kind == "pass_fail":
            return stats.fourfold_kappa(verdict, label, frame)
        case "kappa":
            return stats.kappa(misses(both, frame), frame)
        case "sensitivity":
            return frame.mean(verdict, among=label)
        case "specificity":
            return frame.mean(1 - verdict, among=1 - label)
        case "leniency":
            # What stands in for a failed call may lie beyond the grades that were seen.
            gaps = verdict - label
            span = np.abs(gaps).max(initial=both.grades.labelled[1] - both.grades.labelled[0])
            return frame.mean(gaps, (-span, span))
        case "correlation":
            return stats.rank_correlation(both.score, label, frame)


def sample_frame(both: Graded, confidence: float) -> Frame:
    return Frame(both.cluster, both.clusters, confidence, label_weights(both))


def misses(both: Graded, frame: Frame) -> Misses:
    verdict, label = both.verdict, both.label
    if both.grades.kind == "pass_fail":
        return stats.binary_misses(verdict, label, (frame.average(verdict), frame.average(label)))
    if both.tied is None or both.reference is None:
        rounded = both.grades.rounded(np.concatenate([verdict, label]))
        one, other = np.split(np.unique(rounded, return_inverse=True)[1], 2)
        return stats.class_misses(one, other, frame)
    votes = both.reference
    judge = (verdict - both.tied / 2, 1 - verdict - both.tied / 2)
    people = (votes.for_a / votes.votes, votes.for_b / votes.votes)
    return _pair_misses(judge, people, frame, _is_one_matchup(both))


def _pair_misses(
    one: tuple[Floats, Floats], other: tuple[Floats, Floats], frame: Frame, sided: bool
) -> Misses:
    """Of the shares for a and for b. A tie differs from a win on one of the two, so by half."""
    rates = np.array([[frame.average(share) for share in side] for side in (one, other)])
    if not sided:
        rates[:] = rates.mean(axis=1, keepdims=True)
    a, b = (stats.binary_misses(one[i], other[i], (rates[0, i], rates[1, i])) for i in (0, 1))
    return Misses((a.seen + b.seen) / 2, (a.by_chance + b.by_chance) / 2)


def _is_one_matchup(pairs: Graded) -> bool:
    """Among many systems, which side is a is arbitrary, and chance favours neither."""
    return pairs.sides != ("", "")


def _is_reweighted(graded: Graded) -> bool:
    return graded.grades.kind == "pass_fail" and graded.chosen != "random"


def _reweighted(graded: Graded, both: Graded, frame: Frame, name: FigureName) -> Interval | None:
    """The figure on all responses, from labels on so many of each verdict or of each grade."""
    by_label = graded.chosen == "by_label"
    first, second = (both.label, both.verdict) if by_label else (both.verdict, both.label)
    answered = graded.take(~np.isnan(graded.score)).untuned()
    if not (first.any() and (1 - first).any()):
        if by_label or np.ptp(answered.verdict):
            return None
        # The judge gave only one verdict, so labels that are random within it are random.
        return agreement_figure(replace(both, chosen="random"), name, frame.confidence)
    clusters, level = answered.cluster, frame.confidence
    rate = mean(answered.verdict, clusters, answered.clusters, level, weights=answered.weight)
    if_yes, if_no = frame.mean(second, among=first), frame.mean(second, among=1 - first)
    return stats.reweighted_figure(name, rate, if_yes, if_no, by_truth=by_label)


def _counted(both: Graded, name: FigureName) -> Graded:
    if name == "sensitivity":
        return both.take(both.label > 0)
    return both.take(both.label < 1) if name == "specificity" else both


def _confusion(both: Graded) -> Confusion:
    def cell(judge: Floats, people: Floats) -> float:
        count = round(float(judge @ people), 6)
        return int(count) if count.is_integer() else count

    verdict, label = both.verdict, both.label
    return Confusion(
        tp=cell(verdict, label),
        fp=cell(verdict, 1 - label),
        fn=cell(1 - verdict, label),
        tn=cell(1 - verdict, 1 - label),
    )


def guessed(scores: Floats, labelled: Graded) -> Floats:
    """The judge's scores as guesses at people's grades."""
    seen = labelled.finest
    if labelled.grades.yes_or_no:
        # Between two grades only the scores' order matters, so nothing is fitted to the labels.
        return np.asarray((scores - seen.min()) / (np.ptp(seen) or 1))
    centred = seen - seen.mean()
    slope = float(centred @ labelled.label) / (float(centred @ centred) or 1)
    return np.asarray(labelled.label.mean() + slope * (scores - seen.mean()))


def disagreeing(graded: Graded) -> Ints:
    """The rows on which the judge and people differ, the widest gaps first. All have both."""
    grades, predicted = graded.grades, guessed(graded.finest, graded)
    verdict = predicted if grades.kind == "two_scales" else graded.verdict
    gap = np.abs(verdict - graded.label)
    if grades.kind == "pairs":
        rows = np.flatnonzero(gap >= 0.5)
    elif grades.yes_or_no:
        rows = np.flatnonzero(gap > 0.5)
        gap = np.abs(predicted - graded.label)
    else:
        rows = np.flatnonzero(np.abs(grades.rounded(verdict) - grades.rounded(graded.label)) > 0)
    ties = graded.side.text[rows], graded.side.system.codes[rows], graded.item[rows]
    return rows[np.lexsort((*ties, -gap[rows].round(9)))]


def among_people(graded: Graded, confidence: float) -> Agreement | None:
    """Each rater against the others, on the rows that have several; None if there is none."""
    ballots = graded.reference.ballots if graded.reference else None
    if ballots is None or not len(graded):
        return None
    place = np.minimum(np.searchsorted(graded.index, ballots.index), len(graded) - 1)
    ours = graded.index[place] == ballots.index
    kept = ours & (np.bincount(place[ours], minlength=len(graded))[place] > 1)
    if not kept.any():
        return None
    place, vote = place[kept], ballots.value[kept]
    votes = np.bincount(place)[place]
    rows = graded.take(np.unique(place))
    weight = label_weights(graded)[place]
    frame = Frame(graded.cluster[place], graded.clusters, confidence, weight / votes)

    def others(own: Floats) -> Floats:
        return np.asarray((np.bincount(place, own)[place] - own) / (votes - 1))

    correlation = None
    if graded.grades.kind == "pairs":
        a, b = (vote > 0.5) * 1.0, (vote < 0.5) * 1.0
        missed = _pair_misses((a, b), (others(a), others(b)), frame, _is_one_matchup(rows))
    else:
        grade = np.unique(graded.grades.rounded(vote), return_inverse=True)[1]
        cell = np.unique(place * (grade.max() + 1) + grade, return_inverse=True)[1]
        alike = (np.bincount(cell)[cell] - 1) / (votes - 1)
        missed = Misses(1 - alike, stats.class_misses(grade, grade, frame).by_chance)
        if graded.grades.kind != "pass_fail":
            correlation = stats.rank_correlation(vote, others(vote).round(9), frame)
    return Agreement(
        agreement=as_estimate(frame.mean(1 - missed.seen), rows),
        kappa=as_estimate(stats.kappa(missed, frame), rows),
        correlation=as_estimate(correlation, rows),
    )
