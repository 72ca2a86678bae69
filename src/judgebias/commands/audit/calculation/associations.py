"""Whether the response with more of a feature does better: never more than an association."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from judgebias.commands.audit.result import FeatureFinding
from judgebias.evidence.rates import estimate_of, share, sign_test, wins_with_more
from judgebias.evidence.statuses import Draft, TestedEffect
from judgebias.model.findings import FindingReason, FindingUnit
from judgebias.model.results import Bucket, Estimate
from judgebias.model.vocabulary import FeatureName
from judgebias.stats.correlation import Correlation, within_correlation
from judgebias.table.columns import Floats
from judgebias.table.pairing import Scores, Verdicts

# Fewer items than this are an anecdote, whatever they show.
_ITEMS_TO_LEAN = 10
# Edges in (longer - shorter) / (longer + shorter), and what each range means.
_LENGTH_EDGES = (0.0, 0.1 / 2.1, 0.25 / 2.25, 0.5 / 2.5, 1 / 3, np.inf)
_LENGTH_RANGES = ("up to 10%", "10% to 25%", "25% to 50%", "50% to 100%", "over 100%")


def share_of_wins(name: FeatureName, verdicts: Verdicts, confidence: float) -> Draft:
    pairs, blank = verdicts.pairs, _blank(verdicts.judge, name, "share")
    if not pairs.has(name):
        return Draft(replace(blank, reason="feature_unknown"))
    difference = pairs.difference(name)
    wins = wins_with_more(difference, verdicts.win_a, verdicts.win_b)
    figure, people = share(*wins, pairs.cluster, confidence), None
    if not figure.n:
        return Draft(blank)
    if pairs.reference is not None:
        won, cast = wins_with_more(difference, pairs.reference.for_a, pairs.reference.for_b)
        if (theirs := share(won, cast, pairs.cluster, confidence)).n:
            people = replace(theirs, n=round(float(cast.sum())))
    return _measured(blank, figure, sign_test(*wins, pairs.cluster), people)


def correlation_with_score(name: FeatureName, scores: Scores, confidence: float) -> Draft:
    blank = _blank(scores.judge, name, "correlation")
    if name not in scores.side.features:
        return Draft(replace(blank, reason="feature_unknown"))
    values = scores.side.features[name].astype(np.float64)

    def correlate(score: Floats, within: bool = True) -> Correlation | None:
        known = ~np.isnan(values + score)
        groups = scores.task[known] if within else np.zeros(known.sum(), dtype=np.intp)
        return within_correlation(
            values[known], score[known], groups, scores.cluster[known], confidence
        )

    found, people = correlate(scores.score), None
    if found is None:
        across = correlate(scores.score, within=False)
        return Draft(replace(blank, across_items=across.interval.estimate if across else None))
    if scores.reference is not None and (theirs := correlate(scores.reference.mean)):
        people = estimate_of(theirs.interval, theirs.rows)
    return _measured(blank, estimate_of(found.interval, found.rows), found.p_value, people)


def by_length(verdicts: Verdicts, confidence: float) -> tuple[Bucket, ...]:
    """The longer response's share of decided pairs, by how much longer it is."""
    if not verdicts.pairs.has("length"):
        return ()
    contrast = verdicts.pairs.contrast("length")
    size, buckets = np.abs(contrast), []
    for label, low, high in zip(_LENGTH_RANGES, _LENGTH_EDGES, _LENGTH_EDGES[1:], strict=False):
        rows = np.flatnonzero((size > low) & (size <= high))
        wins = wins_with_more(contrast[rows], verdicts.win_a[rows], verdicts.win_b[rows])
        item = verdicts.pairs.cluster[rows]
        figure, people = share(*wins, item, confidence), None
        if (votes := verdicts.pairs.reference) is not None:
            wins = wins_with_more(contrast[rows], votes.for_a[rows], votes.for_b[rows])
            people = share(*wins, item, confidence)
        if figure.n:
            people = people if people and people.n else None
            buckets.append(Bucket(**vars(figure), label=f"{label} longer", reference=people))
    return tuple(buckets)


def _blank(judge: str, name: FeatureName, unit: FindingUnit) -> FeatureFinding:
    return FeatureFinding(
        judge=judge,
        name=name,
        feature=name,
        baseline=0.5 if unit == "share" else 0.0,
        evidence="observed",
        status="not_measurable",
        reason="no_contrast",
        unit=unit,
    )


def _measured(
    blank: FeatureFinding, figure: Estimate, p_value: float, people: Estimate | None
) -> Draft:
    baseline = blank.baseline or 0.0
    reason: FindingReason | None = "no_labels"
    if people is not None:
        lean, theirs = ((one.estimate or 0) - baseline for one in (figure, people))
        same_way = theirs if lean > 0 else -theirs
        if same_way >= abs(lean):
            reason = "people_lean_as_much"
        else:
            reason = "people_do_not_lean" if same_way <= 0 else None
    finding = replace(blank, **vars(figure), reason=reason, details={"reference": people})
    p_value = p_value if figure.items >= _ITEMS_TO_LEAN else 1.0
    if figure.ci is None:
        return Draft(finding)
    measured = TestedEffect(ci=figure.ci, baseline=baseline, p_value=p_value, could_be_bias=False)
    return Draft(finding, measured)
