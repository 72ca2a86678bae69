"""The data that would settle a gate of `estimate` or `validate`, or one on a finding."""

from __future__ import annotations

import math
from dataclasses import replace

from judgebias.evidence import Level
from judgebias.evidence.sizes import BATCH, Bar, Sampling, about, effective_size, more_needed
from judgebias.evidence.statuses import items_to_settle
from judgebias.model.comparison import Needs
from judgebias.model.estimation import SystemEstimate
from judgebias.model.findings import Finding
from judgebias.model.grading import FigureName
from judgebias.model.probe_vocabulary import Direction
from judgebias.model.results import Estimate
from judgebias.stats.clustered import UNIT

_SHARES = ("agreement", "sensitivity", "specificity")


def labels_for_system(
    system: SystemEstimate, threshold: float, confidence: float, sequential: bool = False
) -> Needs | None:
    """More labels, chosen as these were, if the true rate or mean is the one seen.

    A `total` above the system's responses takes new ones, each with a label. None where the
    system's own labels do not decide, or their figure is on the bar.
    """
    if system.basis != "labels":
        return None
    people, judged = system.steps[-1], system.step("as_judged")
    bounds = (people.lowest, people.highest) if people.lowest < people.highest else None

    def size_of(figure: Estimate, items: int, ends: tuple[float, float]) -> float:
        return effective_size(figure, Level(confidence, sequential).for_items(items), ends)

    left = 0.0
    if bounds:
        # What a label on every response would be worth.
        whole = float(people.n)
        if system.labels_alone:
            whole *= size_of(system.labels_alone, system.labels, bounds) / system.labels
        if judged and judged.lowest < judged.highest:
            as_judged = size_of(judged, judged.items, (judged.lowest, judged.highest))
            if not (system.labels_alone or people.is_pass_rate):
                whole = as_judged
            elif judged.items < judged.n:  # Responses to one item are alike for people too.
                whole = min(whole, as_judged)
        left = size_of(people, system.labels, bounds) / whole
    sampling = Sampling(
        size=system.labels,
        confidence=confidence,
        sequential=sequential,
        bounds=bounds,
        table=people.n,
        fully_labelled=left,
    )
    return _as_seen(people, Bar(beyond=threshold), sampling)


def labels_for_figure(
    name: FigureName, figure: Estimate, bar: float, labels: int, confidence: float
) -> Needs | None:
    """More labels for a check of `validate` to pass or fail, if the true figure is the one seen.

    `labels` are all of the judge's, although sensitivity and specificity count only some.
    """
    if figure.estimate is None:
        return None
    goal = Bar(beyond=bar)
    if name == "leniency":
        inside = abs(figure.estimate) < bar
        goal = (
            Bar(within=(-bar, bar)) if inside else Bar(beyond=math.copysign(bar, figure.estimate))
        )
    bounds = UNIT if name in _SHARES else None
    return _as_seen(figure, goal, Sampling(size=labels, confidence=confidence, bounds=bounds))


def items_to_rule_out(
    finding: Finding, size: float, confidence: float, harmful: Direction = "either"
) -> Needs | None:
    """More items for the interval to end within `size` of the baseline, in the finding's unit.

    This assumes that there is truly no bias or change, which is the case that a gate should pass.
    """
    baseline = finding.baseline
    if baseline is None or finding.estimate is None or not finding.items:
        return None
    low = -math.inf if harmful == "up" else baseline - size
    high = math.inf if harmful == "down" else baseline + size
    more = items_to_settle(finding, Bar(within=(low, high)), confidence, truth=baseline)
    if more is None:
        return None
    return Needs(target=baseline, as_seen=False, total=finding.items + more, more=more)


def _as_seen(figure: Estimate, bar: Bar, sampling: Sampling) -> Needs | None:
    more = more_needed(figure, bar, sampling=sampling, at_least=BATCH)
    if more is None or figure.estimate is None:
        return None
    have = round(sampling.size or 0)
    needs = Needs(target=figure.estimate, as_seen=True, total=have + about(more), more=about(more))
    # Rounding up must not ask for new responses where those at hand would do.
    if sampling.table and have + more <= sampling.table < needs.total:
        return replace(needs, total=sampling.table, more=sampling.table - have)
    return needs
