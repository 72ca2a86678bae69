"""Each system's pass rate or mean, as judged and as people would give it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from judgebias import evidence
from judgebias.commands.estimate.calculation.criterion import Criterion
from judgebias.commands.estimate.notices import (
    needs_scores,
    no_rows,
)
from judgebias.commands.estimate.options import Options
from judgebias.commands.estimate.result import Estimation, SystemEstimate
from judgebias.evidence import Coverage
from judgebias.evidence.correction import may_be_stale
from judgebias.evidence.notices import stale_labels
from judgebias.evidence.sizes import (
    Bar,
    Sampling,
    effective_size,
    needs_as_seen,
)
from judgebias.model.notices import DoubtName, Notice
from judgebias.model.results import (
    Claim,
    Decision,
    Needs,
)
from judgebias.stats.clustered import Bounds
from judgebias.table.pairing.tally import total_calls
from judgebias.table.verdict_table import Table


def estimate(
    tables: Sequence[Table], references: Sequence[Table | None], options: Options
) -> Estimation:
    """Each table is one criterion."""
    scored = [both for both in zip(tables, references, strict=True) if both[0].pointwise]
    if not scored:
        raise needs_scores()
    parts = [
        Criterion(table, labels, evidence.grade(table, labels), options).estimation()
        for table, labels in scored
    ]
    systems = tuple(system for part in parts for system in part.systems)
    return Estimation(
        calls=total_calls(part.calls for part in parts),
        confidence=options.confidence,
        notices=(
            *dict.fromkeys(notice for part in parts for notice in part.notices),
            *without_rows(systems).values(),
        ),
        judges=tuple(dict.fromkeys(judge for part in parts for judge in part.judges)),
        systems=systems,
        reversals=tuple(reversal for part in parts for reversal in part.reversals),
        by=options.by,
        slices=tuple(one for part in parts for one in part.slices),
        sequential=any(part.sequential for part in parts),
        for_a_difference=any(part.for_a_difference for part in parts),
        budget=min((part.budget for part in parts if part.budget), default=None),
    )


def without_rows(systems: Sequence[SystemEstimate]) -> dict[str, Notice]:
    """For each metric that some of the systems lack, the notice that says so."""
    names = dict.fromkeys(one.system for one in systems)
    judged = {(one.system, one.metric) for one in systems}
    found = {}
    for metric in dict.fromkeys(one.metric for one in systems):
        if lacking := tuple(name for name in names if (name, metric) not in judged):
            found[metric] = no_rows(metric, lacking)
    return found


def held_to(record: Estimation, bars: Mapping[str, float], trust_judge: bool) -> Estimation:
    """Each system against its metric's bar. Slices do not decide."""

    def held(system: SystemEstimate) -> SystemEstimate:
        if (bar := bars.get(system.metric)) is None:
            return replace(system, threshold=None, claim=None, decision=None, needs=None)
        claim, needs = _claim(system, bar, trust_judge or system.by_people), None
        if claim.decision == "inconclusive":
            is_open_ended = record.sequential and not record.budget
            level = Coverage(record.confidence, is_open_ended, record.budget)
            needs = labels_for_system(system, bar, level)
        return replace(system, threshold=bar, claim=claim, decision=claim.decision, needs=needs)

    systems = tuple(map(held, record.systems))
    distinct = {one.threshold for one in systems}
    threshold = distinct.pop() if len(distinct) == 1 else None
    return replace(record, systems=systems, threshold=threshold, trust_judge=trust_judge)


def maybe_stale(record: Estimation) -> Iterator[Notice]:
    for one in record.systems:
        if one.kinder_by_id and one.threshold is not None:
            judged = _against(one.steps[0].ci, one.threshold, one)
            if may_be_stale(one.kinder_by_id, judged):
                yield stale_labels(one.system)


def _against(span: Bounds | None, bar: float, system: SystemEstimate) -> Decision:
    if system.lower_is_better:
        return evidence.against(span, below=bar)
    return evidence.against(span, above=bar)


def _claim(system: SystemEstimate, bar: float, trust_judge: bool) -> Claim:
    """The judge's word can fail a system, but passes one only if the judge is trusted."""
    decision = _against(system.span, bar, system)
    doubts: list[DoubtName] = []
    if system.basis in ("judge", "other_labels") and not trust_judge:
        decision = "worse" if decision == "worse" else "inconclusive"
        doubts.append("no_labels")
    if system.basis == "nothing":
        doubts.append("failures")
    elif system.span is None:
        doubts.append("labels")
    elif _against(system.steps[-1].ci, bar, system) != _against(system.span, bar, system):
        doubts.append("failures" if system.unscored else "labels")
    return Claim(decision, tuple(doubts))


def labels_for_system(system: SystemEstimate, threshold: float, level: Coverage) -> Needs | None:
    """More labels, chosen as these were, if the true rate or mean is the one seen.

    A `total` above the system's responses takes new ones, each with a label. None where the
    system's own labels do not decide, or their figure is on the bar.
    """
    if system.basis != "labels":
        return None
    people, judged = system.steps[-1], system.step("as_judged")
    bounds = (people.lowest, people.highest) if people.lowest < people.highest else None

    left, of_labels = 0.0, level.for_labels(system.labels)
    if bounds:
        # What a label on every response would be worth.
        whole = float(people.n)
        if system.labels_alone:
            whole *= effective_size(system.labels_alone, of_labels, bounds) / system.labels
        if judged and judged.lowest < judged.highest:
            ends = judged.lowest, judged.highest
            as_judged = effective_size(judged, level.for_items(judged.items), ends)
            if not (system.labels_alone or people.is_pass_rate):
                whole = as_judged
            elif judged.items < judged.n:  # Responses to one item are alike for people too.
                whole = min(whole, as_judged)
        left = effective_size(people, of_labels, bounds) / whole
    sampling = Sampling(
        size=system.labels,
        confidence=level.confidence,
        sequential=level.looks,
        budget=level.budget,
        bounds=bounds,
        table=people.n,
        fully_labelled=left,
    )
    return needs_as_seen(people, Bar(beyond=threshold), sampling)
