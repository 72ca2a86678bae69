"""Estimates a pass rate, a mean or a win rate: as judged, by people, and by labels alone.

People's figure is what they would give if they labelled every row. From random labels, it is PPI++
for pairs and a post-stratified mean for scores, unless a prediction from all that the table knows
gives a clearly narrower interval. Labels chosen by verdict give a stratified mean, those chosen by
their own grade Rogan-Gladen, and votes with unequal chances a weighted mean.

Every figure counts each row by its weight. People's holds however biased the judge is, provided
that clusters are independent and the labels were chosen as said; on pairs, that must be at random.
Rows that no draw could take may hold any grade. The judge's own figure leaves out its failed calls.
Rows whose items tuned a judge have no labels here.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from judgebias.evidence.design import as_recorded, verdict_strata
from judgebias.evidence.graded import Graded
from judgebias.evidence.notices import too_many_grades
from judgebias.evidence.sample import CLEARLY_RELATED, lean_of, relation
from judgebias.evidence.tables import MOST_LEFT_OUT
from judgebias.model.errors import InputError
from judgebias.model.grading import (
    FEWEST_LABELLED_PAIRS,
    FEWEST_LABELS,
    MOST_GRADES,
    Kinder,
    LabelsChosen,
    NotAsChosen,
)
from judgebias.model.results import Decision
from judgebias.stats.clustered import Interval, hull
from judgebias.stats.corrected import PartlyLabelled, corrected_mean
from judgebias.stats.mover import combine, difference, heavy_weight, mean
from judgebias.stats.ppi import ppi_mean
from judgebias.stats.predicted import Prediction, Weighted, predicted_mean, weighted_mean
from judgebias.stats.sequential import by_likelihood, sequential_confidence
from judgebias.table.columns import Bools, Floats, Ints
from judgebias.table.pairing.records import count_items
from judgebias.table.verdict_table import Reading, Table

CLEARLY_NARROWER = 0.98
"""A prediction is used only for an interval of less than this times the width. A smaller gain
may be luck, and choosing by luck costs coverage."""


@dataclass(frozen=True)
class Coverage:
    """Of the intervals."""

    confidence: float = 0.95
    sequential: bool = False
    """Whether they must hold however often they are looked at, as rows or labels are added."""
    budget: int | None = None
    """The most labels that were to be collected, with a look after any of them."""

    def given(self, table: Table, reference: Table | None) -> Coverage:
        """With the looks that the run of the judge, or the voting, records."""
        votes = reference.reading if reference is not None else Reading()
        budget = min(filter(None, (self.budget, votes.budget)), default=None)
        if table.reading.sequential or (votes.sequential and not votes.budget):
            return Coverage(self.confidence, sequential=True)
        return replace(self, budget=budget)

    @property
    def looks(self) -> bool:
        return self.sequential or self.budget is not None

    def for_items(self, items: int) -> float:
        """What to ask of an ordinary interval of the judge's, on so many items."""
        return sequential_confidence(self.confidence, items) if self.sequential else self.confidence

    def for_labels(self, labels: int) -> float:
        """And of one that rests on so many labels."""
        if not self.looks:
            return self.confidence
        return sequential_confidence(self.confidence, max(labels, 1), self.budget)

    def at(self, graded: Graded, rows: Bools) -> float:
        if not self.sequential:  # This spares the count.
            return self.confidence
        return self.for_items(max(count_items(graded.cluster, rows), 1))

    def at_labels(self, graded: Graded) -> float:
        if self.budget:
            return self.for_labels(graded.label_count)
        return self.at(graded, ~np.isnan(graded.label))


@dataclass(frozen=True)
class Corrected:
    """Those of two systems of one table can be subtracted, which pairs them by item."""

    judged: Interval | None
    """None if every call failed."""
    labels: int
    calibrated: Interval | None = None
    """None with too few labels. Its estimate is NaN where labels chosen by their own grade fit no
    rate."""
    judged_as_sampled: Interval | None = None
    """`judged` on the rows that `calibrated` rests on. Their gap is the judge's leniency."""
    alone: Interval | None = None
    """From random labels without the judge, however few."""
    lean: NotAsChosen | None = None
    """If set, `calibrated` must not decide. For scores it spans the other ways of choosing."""
    kinder_by_id: Kinder | None = None
    """Whether labels that only ids could match put it clearly above the judge's figure."""
    judge_weight: float = 0.0
    """For pairs: how much the judge's verdicts count."""
    variance_ratio: float = 1.0
    """For pairs: the variance of `calibrated` over that of `alone`."""


def correct(
    graded: Graded,
    said: LabelsChosen | None,
    level: Coverage,
    *,
    lean: NotAsChosen | None = None,
    among: int = 0,
) -> Corrected:
    """`graded` holds one system's responses, or two systems' pairs.

    `lean` is what `check_sample` found on the whole table. If the rows are one of several parts of
    that, `among` is their number, and the part is checked too.
    """
    chosen, pairs = said or "random", graded.grades.kind == "pairs"
    result = Corrected(judged_mean(graded, level), graded.label_count)
    whole, graded = graded, as_sampled(graded, chosen)
    labelled = ~np.isnan(graded.label)
    if result.labels < (FEWEST_LABELLED_PAIRS if pairs and not level.looks else FEWEST_LABELS):
        alone = labels_mean(graded, level) if result.labels and chosen == "random" else None
        return replace(result, alone=alone)

    if labelled.all():
        lean = None
    elif lean is None and among:
        lean = lean_of(graded, said, among)
    if lean and not pairs:
        spanning = _however_chosen(graded, lean.likely or chosen, level)
        result = replace(result, calibrated=spanning, lean=lean)
    elif pairs or chosen == "random":
        found = _at_random(graded, level)
        if graded.untuned() is not graded:
            found = replace(found, calibrated=people_mean(graded, chosen, level))
        result = replace(found, judged=result.judged, labels=result.labels, lean=lean)
    else:
        result = replace(result, calibrated=people_mean(graded, chosen, level))
    judged = result.judged if graded is whole else judged_mean(graded, level)
    kinder = kinder_by_id(graded, result.calibrated, judged)
    return replace(result, judged_as_sampled=judged, kinder_by_id=kinder)


def as_sampled(graded: Graded, chosen: LabelsChosen) -> Graded:
    """Without the rows whose labels tuned a judge, if the rest is then a random part of all.

    The judge errs less on those rows, so the errors that it makes elsewhere would overcorrect them.
    """
    if graded.withheld is None or not graded.label_count:
        return graded
    rest = graded.take(~graded.withheld)
    is_even = chosen == "random" and np.ptp(as_recorded(rest)[~np.isnan(rest.label)]) < 1e-6
    return rest if is_even or rest.label_count == len(rest) else graded


def allowing_for_tuned(figure: Callable[..., Interval], *parts: Graded) -> Interval:
    """No label shows the judge's errors on the rows that tuned it. So the interval holds if they
    are those that it makes elsewhere, and also if those rows are only as good as the others."""
    found, rest = figure(*parts), [one.untuned() for one in parts]
    if sum(map(len, rest)) == sum(map(len, parts)) or np.isnan((other := figure(*rest)).estimate):
        return found
    low, high = hull(found.ends, other.ends)
    return replace(found, low=low, high=high)


def judged_mean(graded: Graded, level: Coverage) -> Interval | None:
    scored = ~np.isnan(graded.score)
    if not scored.any():
        return None
    rows = slice(None) if scored.all() else scored
    scores = graded.score if graded.win_share is None else graded.win_share
    confidence, weights = level.at(graded, scored), graded.weights(scored)
    bounds = graded.grades.judged
    return mean(scores[rows], graded.cluster[rows], graded.clusters, confidence, bounds, weights)


def labels_mean(graded: Graded, level: Coverage) -> Interval:
    """Some row has a label."""
    return _beyond_reach(weighted_mean(labels_of(graded, level.at_labels(graded))), graded)


def people_mean(graded: Graded, chosen: LabelsChosen, level: Coverage) -> Interval:
    """Some row has a label."""
    figure = partial(_people_mean, chosen=chosen, level=level)
    return allowing_for_tuned(figure, as_sampled(graded, chosen))


def _people_mean(graded: Graded, chosen: LabelsChosen, level: Coverage) -> Interval:
    if graded.grades.kind == "pairs" or chosen == "random":
        calibrated = _at_random(graded, level).calibrated
        assert calibrated
        return calibrated
    sample = sample_of(within_reach(graded), chosen, level.at_labels(graded))
    return _beyond_reach(corrected_mean(sample, chosen), graded)


def labels_of(graded: Graded, confidence: float) -> Weighted:
    rows = graded.take(~np.isnan(graded.label))
    weights = as_recorded(rows) if len(rows) < len(graded) else np.ones(len(rows))
    heavy = 0.0
    if graded.weight is not None and rows.weight is not None and len(rows):
        heavy = heavy_weight(graded.weight, rows.weight.max()) * weights[rows.weight.argmax()]
        weights *= rows.weight
    bounds = graded.grades.labelled
    return Weighted(_labels(rows), rows.cluster, weights, rows.clusters, bounds, confidence, heavy)


def _labels(graded: Graded) -> Floats:
    """On pairs, these keep how strong a vote was."""
    is_vote = graded.grades.kind == "pairs" and graded.reference is not None
    return graded.reference.mean if is_vote and graded.reference else graded.label


def sample_of(graded: Graded, chosen: LabelsChosen, confidence: float) -> PartlyLabelled:
    label = _labels(graded)
    partly = np.isnan(label).any()
    if chosen == "by_label" and partly:
        count = len(np.unique(label)) - 1  # NaN is no grade.
        if count > MOST_GRADES:
            raise too_many_grades(chosen, count)
    predictions = graded.finest if chosen == "random" else graded.score
    if chosen == "by_verdict" and partly:
        predictions = verdict_strata(graded)
    bounds = graded.grades.labelled
    return PartlyLabelled(
        label, predictions, graded.cluster, graded.clusters, bounds, confidence, graded.weight
    )


def _at_random(whole: Graded, level: Coverage) -> Corrected:
    """People's figure and the labels' own, from labels whose chances are equal or known."""
    graded, confidence = within_reach(whole), level.at_labels(whole)
    sample = labels_of(graded, confidence)
    alone = found = weighted_mean(sample)
    weight, ratio, is_even = 0.0, None, sample.is_even and graded.weight is None
    if is_even and graded.win_share is not None:
        # PPI++ covers 97% at 30 labels, where strata of verdicts cover 93%. Any stand-in for a
        # failed call is valid, as long as labelled pairs get the same one.
        share = graded.win_share
        verdicts = np.where(np.isnan(share), np.nanmean(share), share)
        fit = ppi_mean(_labels(graded), verdicts, graded.cluster, confidence)
        found, weight, ratio = (
            replace(fit.interval, influence=alone.influence),
            fit.weight,
            fit.variance_ratio,
        )
    elif is_even:
        found = corrected_mean(sample_of(graded, "random", confidence), "random")

    prediction = prediction_of(graded, sample)
    predicted = predicted_mean(prediction) if prediction and prediction.is_related else None
    if predicted and predicted.width < CLEARLY_NARROWER * found.width:
        found, weight, ratio = predicted, 1.0, None
    if level.looks:
        # Only independent wins and losses have just that likelihood. A budget's boundary has no
        # slack left for their steps.
        is_plain = np.isin(sample.labels, (0, 1)).all() and alone.clusters == len(sample.labels)
        may_narrow = bool(is_plain and sample.is_even and not level.budget)
        unaided = found.ends == alone.ends
        alone = by_likelihood(alone, sample.bounds, may_narrow=may_narrow)
        found = alone if unaided else by_likelihood(found, sample.bounds, may_narrow=False)
    return Corrected(
        None,
        len(sample.labels),
        calibrated=_beyond_reach(found, whole),
        alone=_beyond_reach(alone, whole),
        judge_weight=weight,
        variance_ratio=ratio or min((found.width / alone.width) ** 2, 1.0),
    )


def prediction_of(graded: Graded, sample: Weighted) -> Prediction | None:
    enough = sample.effective_clusters >= FEWEST_LABELS and len(sample.labels) < len(graded)
    return graded.predictors.predict(graded, sample) if graded.predictors and enough else None


def within_reach(graded: Graded) -> Graded:
    """Without the rows that no draw could take."""
    unreached = graded.unreached
    if unreached is None:
        return graded
    return graded.take((unreached < 1) | ~np.isnan(graded.label))


def is_partly_out_of_reach(graded: Graded) -> bool:
    return graded.unreached is not None and graded.average(_unreached(graded) == 1) > MOST_LEFT_OUT


def unreached_share(graded: Graded) -> float:
    """Of the responses, for which people's interval allows any grade."""
    return 0.0 if graded.unreached is None else graded.average(_unreached(graded))


def _unreached(graded: Graded) -> Floats:
    assert graded.unreached is not None
    return np.where(np.isnan(graded.label), graded.unreached, 0)


def _beyond_reach(found: Interval, graded: Graded) -> Interval:
    """From the rows within reach to all. Between equal answers people's vote is a tie."""
    if graded.unreached is None:
        return found
    unreached = _unreached(graded)
    if graded.other is not None:
        tied = (unreached == 1) & (graded.side.text == graded.other.text) & (graded.side.text > 0)
        if tied.any():
            rows = (unreached < 1) | tied
            clusters, weights = graded.cluster[rows], graded.weights(rows)
            found = with_known_rows(found, clusters, tied[rows], 0.5, weights)
            unreached = np.where(tied, 0, unreached)
    share, (bottom, top) = graded.average(unreached), graded.grades.labelled
    low, high = found.low + share * (bottom - found.low), found.high + share * (top - found.high)
    estimate, scored = found.estimate, ~np.isnan(graded.score)
    if graded.grades.kind != "two_scales" and (reached := (1 - unreached) * scored).any():
        # The best guess is that the judge is as far off on them as on the others.
        on_all, on_reached = (
            graded.average(among * np.nan_to_num(graded.score)) / graded.average(among)
            for among in (1.0 * scored, reached)
        )
        estimate = float(np.clip(estimate + on_all - on_reached, low, high))
    return replace(found, estimate=estimate, low=low, high=high)


def with_known_rows(
    found: Interval, cluster: Ints, known: Bools, value: float, weights: Floats | None = None
) -> Interval:
    """The mean of some rows, where `found` is of those that are not known to hold `value`."""
    share = mean(1.0 * known, cluster, len(found.influence), found.confidence, weights=weights)
    return combine(lambda rest, part: rest + part * (value - rest), [found, share])


def _however_chosen(graded: Graded, likely: LabelsChosen, level: Coverage) -> Interval:
    """The estimate for the likely way of choosing, in an interval that spans the possible ways."""
    possible = _possible(graded)
    first: LabelsChosen = likely if likely in possible else "random"
    means = [people_mean(graded, way, level) for way in (first, *possible)]
    means = [one for one in means if not np.isnan(one.estimate)]
    return replace(means[0], low=min(one.low for one in means), high=max(one.high for one in means))


def _possible(graded: Graded) -> list[LabelsChosen]:
    ways: list[LabelsChosen] = []
    for chosen in ("by_verdict", "by_label"):
        try:
            sample_of(graded, chosen, 0.95)
        except InputError:
            continue
        ways.append(chosen)
    return ways or ["random"]


def kinder_by_id(graded: Graded, people: Interval | None, judged: Interval | None) -> Kinder | None:
    if not (graded.by_id and judged and people) or graded.grades.kind == "two_scales":
        return None
    if np.isnan(people.estimate) or difference(people, judged).low <= 0:
        return None
    return "related" if relation(graded) > CLEARLY_RELATED else "unrelated"


def may_be_stale(kinder: Kinder | None, judged: Decision) -> bool:
    """Kinder labels are spared only if they follow the judge, and its own figure passes too."""
    return kinder == "unrelated" or (kinder == "related" and judged != "better")
