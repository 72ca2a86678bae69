"""What people would say on all pairs, from their labels on some and the judge's verdicts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from judgebias.analysis.compare.coverage import length_traits, on_all
from judgebias.analysis.compare.steps import Steps
from judgebias.evidence.rates import estimate
from judgebias.model.columns import Floats
from judgebias.model.comparison import FEWEST_LABELS, FEWEST_SEQUENTIAL_LABELS, Labelled
from judgebias.model.comparison_notices import NotRandom
from judgebias.pairing import Pairs, Verdicts
from judgebias.pairing.records import count_items
from judgebias.stats.ppi import ppi_mean
from judgebias.stats.selection import Trait, leaning
from judgebias.stats.sequential import confidence_sequence


def add_calibrated_step(
    steps: Steps, verdicts: Verdicts, pairs: Pairs, confidence: float, *, sequential: bool
) -> Labelled | None:
    """`pairs` include those whose calls failed."""
    fewest = FEWEST_SEQUENTIAL_LABELS if sequential else FEWEST_LABELS
    labelled = 0 if pairs.reference is None else int(np.count_nonzero(pairs.reference.votes))
    if pairs.reference is None or labelled < fewest:
        steps.leave_out(
            "human_calibrated", lack="enough_labels" if labelled else "labels", pairs=labelled
        )
        return None

    labels, score = pairs.reference.mean, on_all(verdicts.score, verdicts, pairs)
    # Any stand-in for a failed call is valid, as long as labelled pairs get the same one.
    predictions = np.where(np.isnan(score), verdicts.score.mean(), score)
    fit, known = ppi_mean(labels, predictions, pairs.item, confidence), ~np.isnan(labels)
    if sequential:  # The judge's weight changes from look to look, which a fair bet cannot allow.
        sequence = confidence_sequence(labels[known], pairs.item[known], confidence)
        fit = replace(fit, interval=sequence, weight=0.0, variance_ratio=1.0)
    lean = None
    if labelled < len(pairs):
        traits = _traits(verdicts, pairs, score)
        lean = leaning(known, pairs.item, traits) or _only_corrections(labels, score)
    if lean:
        steps.notices.append(NotRandom(labelled, lean, steps.systems))
    found = Labelled(
        labels=labelled,
        labels_alone=estimate(fit.alone, labelled),
        labels_saved=round(labelled * (1 / fit.variance_ratio - 1)),
        judge_weight=fit.weight,
        random_sample=lean is None,
    )
    value = replace(estimate(fit.interval, len(pairs)), items=count_items(pairs.item))
    steps.add("human_calibrated", value, steps.start.name, **vars(found))
    return found


def _traits(verdicts: Verdicts, pairs: Pairs, score: Floats) -> Iterator[Trait]:
    yield Trait(score, "system_wins", "baseline_wins")
    yield Trait(on_all(verdicts.flip, verdicts, pairs), "flips", "no_flips")
    yield Trait(np.abs(score - 0.5), "clear", "split")
    yield Trait(np.isnan(score) * 1.0, "failed", "judged")
    yield Trait(np.log(np.bincount(pairs.item)[pairs.item]), "large_items", "small_items")
    yield from length_traits(pairs)


def _only_corrections(labels: Floats, score: Floats) -> str | None:
    """Labels that were kept only where they overrule the judge, in either direction."""
    both = ~np.isnan(labels + score)
    people, judge = np.sign(labels[both] - 0.5), np.sign(score[both] - 0.5)
    overruled = min(np.count_nonzero(people > judge), np.count_nonzero(people < judge))
    # A judge that nearly always ties or flips seldom agrees with random labels either.
    by_chance = sum(np.sum(people == side) * np.sum(judge == side) for side in (-1, 0, 1))
    agreed = np.count_nonzero(people == judge)
    if overruled >= 3 and agreed <= 0.02 * len(people) and by_chance >= 0.15 * len(people) ** 2:
        return "overruled"
    return None
