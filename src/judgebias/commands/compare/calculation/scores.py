"""Two systems' scores: each mean and their difference, as judged and by people's labels."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from judgebias.commands.compare import notices
from judgebias.commands.compare.calculation.discernment import discernment
from judgebias.commands.compare.calculation.steps import Steps, ends, rate
from judgebias.commands.compare.result import Allowance, Mean, Scoring
from judgebias.evidence import (
    Corrected,
    Coverage,
    Graded,
    against,
    as_estimate,
    check_sample,
    correct,
    mean_of_judges,
    missing,
    of_scores,
)
from judgebias.evidence.correction import is_partly_out_of_reach, kinder_by_id
from judgebias.evidence.design import chooser, stratified_by
from judgebias.evidence.difference import (
    judged_difference,
    known_to_be_equal,
    labels_worth,
    people_difference,
    weigh_alike,
)
from judgebias.evidence.notices import not_as_chosen
from judgebias.evidence.predictors import with_scores
from judgebias.evidence.rates import average, estimate_of
from judgebias.model.grading import Kinder, LabelsChosen, usual_scale
from judgebias.model.results import Decision, Estimate
from judgebias.stats.clustered import Bounds, Interval, cluster_sums, mean_interval, score_statistic
from judgebias.stats.mover import difference
from judgebias.table.columns import Floats
from judgebias.table.pairing import Pairs, Scored, implied_pairs
from judgebias.table.pairing.pairs import identify

_CLEAR = 2.0  # Standard errors.
_ENOUGH_TO_RELATE = 200


@dataclass(frozen=True)
class Answers:
    scored: Scored
    systems: tuple[str, str]
    judges: list[Graded]
    voters: Collection[str]
    chosen: LabelsChosen | None
    graded: Graded
    """Both systems' answers, by the voters together."""
    whole: list[Graded]
    """Each system's part of those."""

    @classmethod
    def of(
        cls,
        scored: Scored,
        voters: Collection[str],
        systems: tuple[str, str],
        chosen: LabelsChosen | None,
        *,
        alone: bool,
    ) -> Answers:
        judges = of_scores(scored.judges, scored.table.reading.scale.pass_fail)
        graded = mean_of_judges([one for one in judges if one.judge in voters])
        if chosen == "by_verdict" and len(judges) > 1:
            # Only the judge that chose the labels fits them.
            graded = stratified_by(graded, chooser(judges))
        graded = with_scores(graded, [one for one in judges if one.judge in voters or not alone])
        whole = [graded.take(graded.side.system.equals(name)) for name in systems]
        return cls(scored, systems, judges, voters, chosen, graded, whole)

    def on_shared_items(self) -> list[Graded]:
        items = int(self.graded.item.max()) + 1
        shared = np.logical_and(*(np.bincount(one.item, minlength=items) for one in self.whole))
        return [rows.take(shared[rows.item]) for rows in self.whole]

    @cached_property
    def absent(self) -> list[missing.Rows]:
        """For each system, a row for every task that only the other one answered."""
        new, old = self.whole
        return [_lacking(new, old), _lacking(old, new)]


def _lacking(own: Graded, rival: Graded) -> missing.Rows:
    assert own.task is not None and rival.task is not None
    alone = np.flatnonzero(~np.isin(rival.task, own.task, kind="table"))
    rows = missing.Rows.of(rival, alone[np.unique(rival.task[alone], return_index=True)[1]])
    if own.weight is None or weigh_alike(own, rival):
        return rows
    return replace(rows, weight=np.maximum(rows.weight, own.weight.max(initial=0)))


def compare_scores(
    answers: Answers, steps: Steps, level: Coverage, *, unpaired: bool = False
) -> tuple[Scoring, bool]:
    """Also whether the labels are plainly not chosen as was said. Notices go to `steps`."""
    scale, systems, chosen = answers.scored.table.reading.scale, answers.systems, answers.chosen
    judges, graded, whole = answers.judges, answers.graded, answers.whole
    each = whole if unpaired else answers.on_shared_items()
    sample = check_sample(judges, chosen)
    corrected = [correct(rows, chosen, level, lean=sample.lean, among=len(each)) for rows in each]
    steps.notices += sample.notices
    means = {}
    for system, rows, one in zip(systems, each, corrected, strict=True):
        judged = as_estimate(one.judged, rows.take(~np.isnan(rows.score))) or Estimate()
        people = None if one.lean else as_estimate(one.calibrated, rows)
        means[system] = Mean(**vars(judged), labels=one.labels, human_calibrated=people)
        if one.lean and not sample.lean:
            steps.notices.append(not_as_chosen(replace(one.lean, system=system)))

    kinder = calibrated = None
    identical = worth = 0
    new, old = corrected
    known = [system for system, mean in means.items() if mean.human_calibrated]
    if new.calibrated and old.calibrated and len(known) == 2 and unpaired:
        gap = difference(new.calibrated, old.calibrated)
        calibrated, kinder = as_estimate(gap, graded), _kinder(graded, gap, new, old)
    elif new.calibrated and old.calibrated and len(known) == 2:
        gap = people_difference(each[0], each[1], chosen or "random", level)
        calibrated, kinder = as_estimate(gap, each[0]), _kinder(each[0], gap, new, old)
        if chosen in (None, "random") and any(np.isnan(rows.label).any() for rows in each):
            same = known_to_be_equal(*each)
            identical, worth = int(same[0].sum()), labels_worth(each[0], each[1], same, gap)
        if identical and any(map(is_partly_out_of_reach, each)):
            means = {name: replace(one, human_calibrated=None) for name, one in means.items()}
    elif known:
        steps.notices.append(notices.one_system_labelled(*known, *means.keys() - known))

    seen = discernment(judges, answers.voters, chosen or "random", level.confidence)
    response, least = seen or (1.0, 1.0)
    if unpaired:
        judged_gap = (
            as_estimate(
                judged_difference(each[0], each[1], level), graded.take(~np.isnan(graded.score))
            )
            or Estimate()
        )
        usual_gap = _usual_gap(each)
    else:
        if seen is None and not calibrated and _unrelated(each):
            steps.notices.append(notices.UNRELATED_SCORES)
        judged_gap, usual_gap = _paired(answers, each, steps, level)
    bottom, top = usual_scale(*map(scale.as_given, graded.grades.judged))
    one_scale = graded.grades.kind != "two_scales"
    absent = [missing.NO_ROWS] * 2 if unpaired else answers.absent
    unknown = _Unknown(whole, absent, chosen or "random", level)
    by_people = [name in known for name in systems]
    one_side = unknown.difference(*by_people) if len(known) == 1 and one_scale else None
    return Scoring(
        scale=scale,
        means=means,
        difference=judged_gap,
        calibrated=calibrated,
        per_win=2 * (usual_gap or float(np.ptp(graded.grades.judged))),
        response=response,
        least_response=least,
        pass_fail=scale.pass_fail or (graded.grades.kind == "pass_fail" and not graded.grades.cut),
        people_pass_fail=graded.grades.kind == "pass_fail",
        width=top - bottom,
        one_scale=one_scale,
        allowance=unknown.allowance(ends(judged_gap), calibrated.ci if calibrated else None),
        one_side=one_side.span if one_side else None,
        kinder_by_id=kinder,
        identical=identical,
        labels_worth=worth,
        refuted=one_scale and _flatters(new, old),
    ), any(one.lean for one in corrected)


@dataclass(frozen=True)
class _Unknown:
    """The two systems' answers, with those that have no score or no row."""

    rows: list[Graded]
    absent: list[missing.Rows]
    chosen: LabelsChosen
    level: Coverage

    def difference(self, *by_people: bool) -> missing.Extremes | None:
        new, old = (
            missing.by_people(rows, self.chosen, self.level, absent)
            if labelled
            else missing.as_judged(rows, self.level, absent)
            for rows, absent, labelled in zip(self.rows, self.absent, by_people, strict=True)
        )
        return new.less(old) if new and old else None

    def allowance(self, judged: Bounds, people: Bounds | None) -> Allowance:
        count = sum(int(one.incomplete.sum()) for one in self.rows)
        count += sum(len(one.cluster) for one in self.absent)
        if not count:
            return Allowance()
        below, above = missing.beyond(people, self.difference(True, True)) if people else (0, 0)
        # The two means can be far less sure than their difference, which is no fault of these rows.
        most = sum(map(missing.most_moved, self.rows, self.absent))
        as_judged = missing.beyond(judged, self.difference(False, False))
        return Allowance(count, as_judged, (min(below, most), min(above, most)))


def _kinder(rows: Graded, gap: Interval, new: Corrected, old: Corrected) -> Kinder | None:
    judged = difference(new.judged, old.judged) if new.judged and old.judged else None
    return kinder_by_id(rows, gap, judged)


def _flatters(new: Corrected, old: Corrected) -> bool:
    """Whether labels that are too few to correct a system show the judge to favour the new one."""

    def side(one: Corrected) -> Decision:
        if one.calibrated or not (one.alone and one.judged):
            return "inconclusive"
        return against(one.alone.ends, one.judged.estimate)

    return side(new) == "worse" or side(old) == "better"


def _paired(
    answers: Answers, each: list[Graded], steps: Steps, level: Coverage
) -> tuple[Estimate, float]:
    """The difference in score, and the mean gap within the pairs that differ."""
    differences, pairs = _differences(answers)
    span = float(np.ptp(answers.graded.grades.judged))
    of_means = None if weigh_alike(*each) else judged_difference(each[0], each[1], level)
    interval = of_means or mean_interval(
        differences, pairs.cluster, steps.confidence, pairs.weight, (-span, span)
    )
    low, high = ends(steps.start)
    if (low > 0.5 and interval.estimate <= 0) or (high < 0.5 and interval.estimate >= 0):
        steps.notices.append(notices.MEANS_DISAGREE)
    differing = average(differences != 0, pairs.weight)
    usual = average(np.abs(differences), pairs.weight) / differing if differing else 0.0
    return estimate_of(interval, len(differences)), usual


def _usual_gap(each: list[Graded]) -> float:
    """The mean gap between a random score of each system, where they differ."""
    each = [one.take(~np.isnan(one.score)) for one in each]
    grades = np.unique(np.concatenate([one.score for one in each]))
    counts = (np.bincount(grades.searchsorted(one.score), one.weight, len(grades)) for one in each)
    new, old = (one / one.sum() for one in counts)
    ours, theirs = new.cumsum()[:-1], old.cumsum()[:-1]
    gap = float((ours + theirs - 2 * ours * theirs) @ np.diff(grades))
    return gap / (1 - float(new @ old)) if gap else 0.0


def _differences(answers: Answers) -> tuple[Floats, Pairs]:
    """Judges that scored the same pair give it one difference between them."""
    scored, systems = answers.scored, answers.systems
    voting = tuple(one for one in scored.judges if one.judge in answers.voters)
    implied = implied_pairs(replace(scored, judges=voting))
    rows = ~np.isnan(implied.difference)
    pairs = identify(implied.table.take(rows))
    differences = np.bincount(pairs.pair, implied.difference[rows]) / np.bincount(pairs.pair)
    return differences * (1.0 if systems[0] < systems[1] else -1.0), pairs.pairs


def _unrelated(each: list[Graded]) -> bool:
    """Whether the systems' scores on one item have nothing in common, as a coin's would not."""
    centred, items = [], max(int(one.item.max(initial=0)) for one in each) + 1
    for one in each:
        one = one.take(~np.isnan(one.score))
        centred.append(cluster_sums(one.score - one.score.mean(), one.item, items))
    products = centred[0] * centred[1]
    enough = int(np.count_nonzero(products)) >= _ENOUGH_TO_RELATE
    return enough and score_statistic(products) < _CLEAR


def as_given(value: Estimate | None, scoring: Scoring) -> Estimate | None:
    """In the scale's own direction."""
    if value is None or value.estimate is None:
        return None
    low, high = sorted(map(scoring.scale.as_given, ends(value)))
    given = scoring.scale.as_given(rate(value))
    return Estimate(estimate=given, ci=(low, high), n=value.n, items=value.items)


def means_as_given(scoring: Scoring) -> dict[str, Mean]:
    return {
        system: Mean(
            **vars(as_given(mean, scoring) or Estimate()),
            labels=mean.labels,
            human_calibrated=as_given(mean.human_calibrated, scoring),
        )
        for system, mean in scoring.means.items()
    }
