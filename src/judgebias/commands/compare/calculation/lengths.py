"""Length without a model: each system's mean, pairs of similar length, and buckets."""

from __future__ import annotations

import numpy as np

from judgebias.commands.compare.calculation.steps import Steps, known_mean, win_rate
from judgebias.evidence.rates import weighed
from judgebias.model.results import Bucket, Estimate
from judgebias.model.vocabulary import FeatureName
from judgebias.table.pairing import Pairs, Verdicts

_FEWEST_MATCHED = 5
_RATIOS = (1.1, 1.5)
_BUCKETS = ("much_shorter", "shorter", "about_as_long", "longer", "much_longer")


def is_measured(pairs: Pairs, feature: FeatureName) -> bool:
    return pairs.has(feature) and not np.isnan(pairs.difference(feature)).all()


def mean_lengths(pairs: Pairs, system: str, baseline: str) -> dict[str, float]:
    if not is_measured(pairs, "length"):
        return {}
    known = ~np.isnan(pairs.difference("length"))
    whole = weighed(known, pairs.weight).sum()
    return {
        name: float(
            weighed(side.features["length"], pairs.weight).sum(dtype=float, where=known) / whole
        )
        for name, side in ((system, pairs.a), (baseline, pairs.b))
    }


def add_matched_step(steps: Steps, verdicts: Verdicts, within: float | None) -> None:
    limit = _tenth_of_typical(verdicts.pairs) if within is None else float(within)
    close = np.abs(verdicts.pairs.difference("length")) < limit
    matched = win_rate(verdicts, steps.confidence, close)
    if matched.n < (_FEWEST_MATCHED if within is None else 1):
        steps.leave_out("length_matched", lack="similar_lengths", pairs=matched.n, within=limit)
    else:
        steps.add("length_matched", matched, steps.start.name, match_within=limit)


def by_length(verdicts: Verdicts, confidence: float) -> tuple[Bucket, ...]:
    pairs = verdicts.pairs
    if not is_measured(pairs, "length"):
        return ()
    ours, theirs = pairs.a.features["length"], pairs.b.features["length"]
    # Each pair's index in `_BUCKETS`. One without lengths starts out of their range.
    place = np.where(np.isnan(ours + theirs), np.int8(100), np.int8(len(_RATIOS)))
    for ratio in _RATIOS:
        place += ours > ratio * theirs
        place -= theirs > ratio * ours
    buckets = []
    for index, label in enumerate(_BUCKETS):
        among = place == index
        if not (rate := win_rate(verdicts, confidence, among)).n:
            continue
        people = Estimate()
        if pairs.reference is not None:
            people = known_mean(pairs.reference.mean, pairs, confidence, among)
        buckets.append(Bucket(label=label, reference=people if people.n else None, **vars(rate)))
    return tuple(buckets)


def _tenth_of_typical(pairs: Pairs) -> float:
    both = pairs.a.features["length"] + pairs.b.features["length"]
    known = ~np.isnan(both)
    if pairs.weight is None:
        median = np.median(both[known], overwrite_input=True)
    else:
        median = np.quantile(both[known], 0.5, weights=pairs.weight[known], method="inverted_cdf")
    return max(float(round(float(f"{float(median) / 2 / 10:.2g}"))), 1.0)
