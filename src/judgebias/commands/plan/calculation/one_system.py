"""How many human labels it takes to know one system's true pass rate or mean."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from judgebias.commands.compare.calculation.outcome import counted
from judgebias.commands.plan.calculation.win_rate import OTHER_EFFECTS, STEADY_PILOT
from judgebias.commands.plan.notices import no_verdicts, one_weighted_system, small_pilot
from judgebias.commands.plan.result import Pilot, Plan, Size
from judgebias.evidence import Coverage, Graded, correct, declared, mean_of_judges, of_scores
from judgebias.evidence.correction import sample_of
from judgebias.evidence.notices import not_as_chosen
from judgebias.evidence.predictors import with_scores
from judgebias.evidence.sizes import Sampling, coin_flips, more_needed, one_row
from judgebias.model.grading import FEWEST_LABELS, LabelsChosen
from judgebias.model.notices import Notice
from judgebias.model.results import OTHER_SYSTEMS
from judgebias.stats.clustered import Interval
from judgebias.stats.corrected import PartlyLabelled, prediction_bins
from judgebias.table.pairing import score_up
from judgebias.table.pairing.records import count_items
from judgebias.table.pairing.subsets import keeping
from judgebias.table.pairing.tally import total_calls
from judgebias.table.verdict_table import Table

_JUDGED_A_LABEL = 5  # With fewer, the error in the judge's own rate takes much of what it saves.
_LEAST = 0.2  # A pilot that leaves less of the labels' variance unexplained was lucky.


def for_responses(
    table: Table,
    reference: Table | None,
    system: str,
    *,
    effect: float,
    require: float | None,
    power: float,
    confidence: float,
    labels_chosen: LabelsChosen | None = None,
) -> Plan:
    """For an interval that reaches `effect` to each side, or that clears `require` by chance
    `power` when the truth is `effect` better than that."""
    table = keeping(table, table.a.system.equals(system), OTHER_SYSTEMS)
    if table.weight is not None and np.ptp(table.weight):
        raise one_weighted_system(table.reading.columns["weight"])
    scored, scale = score_up(table, reference), table.reading.scale
    judges = of_scores(scored.judges, scale.pass_fail)
    graded = with_scores(mean_of_judges(judges), judges)
    if np.isnan(graded.score).all():
        raise no_verdicts()
    chosen = declared(labels_chosen, reference)
    means = correct(graded, chosen, Coverage(confidence), among=1)
    items = count_items(graded.cluster)
    unit = counted(graded, table.reading.columns.get("cluster", ""))
    usable = bool(means.calibrated and not means.lean and chosen != "by_label")
    pass_fail = graded.grades.kind == "pass_fail"
    variance, unexplained = _without_labels(graded, pass_fail), 1.0
    if usable:
        variance, unexplained = _with_labels(sample_of(graded, chosen or "random", confidence))
    if usable and means.judge_weight == 1 and means.labels < len(graded):  # A prediction is used.
        share = means.labels / len(graded)
        unexplained = min(unexplained, max((means.variance_ratio - share) / (1 - share), _LEAST))

    # The variance that more labels leave and only more responses narrow, in that of one label.
    sessions = 1.0 if table.cluster is None else _design_effect(graded, means.judged)
    shared = sessions - unexplained

    def alone(size: float) -> float:
        if pass_fail and require is not None and 0 < require < 1 - size:
            return coin_flips(require + size, require, confidence, power) or math.inf
        # An interval that reaches just as far as the bar clears it every other time.
        chance = 0.5 if require is None else power
        label, fresh = one_row(variance, confidence), Sampling(kept=False, confidence=confidence)
        return more_needed(label, 0.0, chance, truth=size, sampling=fresh) or math.inf

    def sized(size: float) -> Size:
        needed = alone(size)
        responses = max(len(graded), math.ceil(_JUDGED_A_LABEL * needed * unexplained))
        responses = max(responses, math.ceil(2 * needed * shared))
        labels = unexplained / (1 / needed - shared / responses)
        needed /= 1 - needed * (sessions - 1) / responses
        return Size(
            effect=size,
            pairs=responses,
            items=math.ceil(responses * items / len(graded)),
            judge_calls=responses * len(scored.judges),
            labels=max(math.ceil(min(labels, needed)), FEWEST_LABELS),
            labels_alone=max(math.ceil(needed), FEWEST_LABELS),
        )

    others: Sequence[float] = [effect * times for times in (0.5, 2)]
    if pass_fail:
        others = [one for one in OTHER_EFFECTS if (require or 0) + one < 1]
    notices: list[Notice] = [*scored.notices]
    if means.lean:
        notices.append(not_as_chosen(means.lean))
    if items < STEADY_PILOT:
        notices.append(small_pilot(items, unit))
    labels = means.labels if usable else 0
    known = 1 / (unexplained / labels + shared / len(graded)) if labels else items
    pilot = Pilot(
        system=system,
        baseline=None,
        pairs=len(graded),
        items=items,
        labels=labels,
        detectable=effect * math.sqrt(alone(effect) / known),
        counted=unit,
    )
    return Plan(
        **vars(sized(effect)),
        calls=total_calls(scored.calls_by_judge.values(), table.reading.excluded),
        confidence=confidence,
        notices=tuple(notices),
        unit="response",
        pass_fail=pass_fail,
        threshold=require,
        power=power,
        sizes=tuple(map(sized, sorted({effect, *others}))),
        pilot=pilot,
    )


def _design_effect(graded: Graded, judged: Interval | None) -> float:
    """How many responses say as much as one on its own. People's are taken to be as the judge's."""
    scores = graded.score[~np.isnan(graded.score)]
    if judged is None or judged.clusters < 2 or not np.ptp(scores):
        return len(graded) / count_items(graded.cluster)
    return max(judged.se**2 * len(scores) / float(scores.var()), 1.0)


def _without_labels(graded: Graded, pass_fail: bool) -> float:
    """A label's variance. A lenient judge's pass rate says nothing of it, so the worst is taken."""
    span = graded.grades.labelled[1] - graded.grades.labelled[0]
    return 0.25 if pass_fail else max(float(np.nanvar(graded.score)), span**2 / 16)


def _with_labels(sample: PartlyLabelled) -> tuple[float, float]:
    """A label's variance, and the share of it that is left within the strata of `estimate`."""
    known = sample.labelled
    strata, labels = prediction_bins(sample.predictions, len(known)), sample.labels[known]
    shares = np.bincount(strata) / len(strata)
    counts = np.bincount(strata[known], minlength=len(shares))
    means = np.bincount(strata[known], labels, len(shares)) / np.maximum(counts, 1)
    means[counts == 0] = labels.mean()
    squares = np.bincount(strata[known], (labels - means[strata[known]]) ** 2, len(shares))
    # A stratum whose few labels all agree may yet hold others, which its interval allows for.
    unseen = (sample.bounds[1] - sample.bounds[0]) ** 2 / 4
    within = float(shares @ ((squares + unseen) / np.maximum(counts, 1)))
    total = within + float(shares @ (means - shares @ means) ** 2)
    return total, within / total
