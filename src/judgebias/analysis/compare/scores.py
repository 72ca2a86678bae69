"""Two systems' scores: each mean and their paired difference, as judged and by people's labels."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from judgebias.analysis.compare.discernment import discernment
from judgebias.analysis.compare.steps import Steps, ends, rate
from judgebias.evidence import Graded, as_estimate, of_scores, panel, system_means
from judgebias.evidence.rates import estimate
from judgebias.evidence.sample import chooser
from judgebias.model.columns import Floats, Ints
from judgebias.model.comparison import Mean, Scoring
from judgebias.model.comparison_notices import Caution, OneSystemLabelled
from judgebias.model.grading import LabelsChosen, usual_scale
from judgebias.model.results import Estimate
from judgebias.pairing import Scored, implied_pairs
from judgebias.pairing.pairs import identify
from judgebias.stats.clustered import cluster_sums, mean_interval, score_statistic
from judgebias.stats.mover import difference

_CLEAR = 2.0  # Standard errors.
_ENOUGH_TO_RELATE = 200


def compare_scores(
    scored: Scored,
    voters: Collection[str],
    steps: Steps,
    said: LabelsChosen | None,
    confidence: float,
    sequential: bool,
) -> tuple[Scoring, bool]:
    """Also whether the labels are plainly not chosen as was said. Notices go to `steps`."""
    scale, systems = scored.table.reading.scale, steps.systems
    judges = of_scores(scored.judges, scale.pass_fail)
    graded = panel([one for one in judges if one.judge in voters])
    shared = np.logical_and.reduce(
        [
            np.bincount(graded.item, graded.side.system.equals(name), graded.items)
            for name in systems
        ]
    )

    def apart(both: Graded) -> list[Graded]:
        return [both.take(both.side.system.equals(name) & shared[both.item]) for name in systems]

    each = apart(graded)
    found = [system_means(one, said, confidence, sequential=sequential) for one in each]
    if said == "by_verdict" and len(judges) > 1:  # Only the judge that chose the labels fits them.
        found = [
            replace(system_means(rows, said, confidence, sequential=sequential), judged=one.judged)
            for one, rows in zip(found, apart(chooser(judges)), strict=True)
        ]
    means = {}
    for system, rows, one in zip(systems, each, found, strict=True):
        judged = as_estimate(one.judged, rows.take(~np.isnan(rows.score))) or Estimate()
        people = None if one.doubt else as_estimate(one.calibrated, rows)
        means[system] = Mean(**vars(judged), labels=one.labels, human_calibrated=people)
        steps.notices += [replace(one.doubt, system=system)] if one.doubt else []

    calibrated, (new, old) = None, (one.calibrated for one in found)
    known = [system for system, mean in means.items() if mean.human_calibrated]
    if new and old and len(known) == 2:
        calibrated = as_estimate(difference(new, old), each[0])
    elif known:
        steps.notices.append(OneSystemLabelled(*known, *means.keys() - known))

    voted = replace(scored, judges=tuple(one for one in scored.judges if one.judge in voters))
    differences, item = _differences(voted, systems)
    span = graded.grades.judged[1] - graded.grades.judged[0]
    interval = mean_interval(differences, item, steps.confidence, bounds=(-span, span))
    seen = discernment(judges, voters, said or "random", confidence)
    response, least = seen or (1.0, 1.0)
    if seen is None and not calibrated and _unrelated(each):
        steps.notices.append(Caution("unrelated_scores"))
    low, high = ends(steps.start)
    if (low > 0.5 and interval.estimate <= 0) or (high < 0.5 and interval.estimate >= 0):
        steps.notices.append(Caution("means_disagree"))
    differing = np.abs(differences[differences != 0])
    bottom, top = usual_scale(*map(scale.as_given, graded.grades.judged))
    return Scoring(
        scale=scale,
        means=means,
        difference=estimate(interval, len(differences)),
        calibrated=calibrated,
        per_win=2 * (float(differing.mean()) if len(differing) else span),
        response=response,
        least_response=least,
        pass_fail=scale.pass_fail or (graded.grades.kind == "pass_fail" and not graded.grades.cut),
        people_pass_fail=graded.grades.kind == "pass_fail",
        width=top - bottom,
        one_scale=graded.grades.kind != "two_scales",
    ), any(one.doubt for one in found)


def _differences(scored: Scored, systems: tuple[str, str]) -> tuple[Floats, Ints]:
    """With their items. Judges that scored the same pair give it one difference between them."""
    implied = implied_pairs(scored)
    rows = ~np.isnan(implied.difference)
    pairs = identify(implied.table.take(rows))
    differences = np.bincount(pairs.pair, implied.difference[rows]) / np.bincount(pairs.pair)
    return differences * (1.0 if systems[0] < systems[1] else -1.0), pairs.pairs.item


def _unrelated(each: list[Graded]) -> bool:
    """Whether the systems' scores on one item have nothing in common, as a coin's would not."""
    centred = []
    for one in each:
        one = one.take(~np.isnan(one.score))
        centred.append(cluster_sums(one.score - one.score.mean(), one.item, one.items))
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
