"""Whether a judge changed between two runs over the same pairs or responses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from judgebias.commands.drift.calculation.aligned import Aligned, align_pairs, align_scores
from judgebias.commands.drift.calculation.runs import Runs, matched
from judgebias.commands.drift.notices import not_afresh, runs_unrelated
from judgebias.commands.drift.result import ChangedVerdict, Drift, DriftFinding
from judgebias.evidence.rates import share
from judgebias.evidence.sample import CLEARLY_RELATED
from judgebias.evidence.statuses import Draft, TestedEffect, with_statuses
from judgebias.model.findings import LARGE, Evidence, Finding, FindingReason, Status
from judgebias.model.grading import LabelsChosen
from judgebias.model.results import Estimate
from judgebias.stats.change import Change, Ratio, ratio_change
from judgebias.stats.clustered import cluster_sums, quantile, score_statistic
from judgebias.stats.corrected import grade_codes
from judgebias.table.columns import Floats, Ints
from judgebias.table.pairing.keys import group
from judgebias.table.pairing.tally import total_calls
from judgebias.table.verdict_table import Table

_MOST_CHANGES = 50
_CONCLUSIVE = 1e-4
_SURELY_OPPOSED = 1e-3


def drift_between(
    before: Sequence[Table],
    after: Sequence[Table],
    references: Sequence[Table | None] | None = None,
    *,
    labels_chosen: LabelsChosen | None = None,
    tolerance: float = 0.03,
    confidence: float = 0.95,
    same_source: bool = False,
) -> Drift:
    """`references` go with the tables of `before`."""
    matching = matched(before, after, references or [None] * len(before))
    drafts: list[Draft] = []
    changes: list[ChangedVerdict] = []
    calls, notices = [], matching.notices
    for runs in matching.runs:
        align = align_scores if runs.table.pointwise else align_pairs
        aligned = align(runs, labels_chosen, confidence)
        drafts += _drafts(runs, aligned, tolerance, confidence)
        if _are_unrelated(drafts[-1].finding, aligned):
            notices.append(runs_unrelated(runs.judge))
        changes += _furthest(runs, aligned)
        calls.append(aligned.calls)
        notices += aligned.notices
    findings = tuple(
        replace(one, status="drift") if one.status == "bias" else one
        for one in with_statuses(drafts, tolerance, confidence)
        if isinstance(one, DriftFinding)
    )
    cached = {table.reading.cached for table in after}
    identical = not changes and any(one.name == "changed" and one.n for one in findings)
    if True in cached or (identical and (None in cached or same_source)):
        notices.append(not_afresh(recorded=True in cached))
    return Drift(
        calls=total_calls(calls, matching.left_out),
        confidence=confidence,
        tolerance=tolerance,
        findings=findings,
        changes=tuple(changes),
        notices=tuple(notices),
    )


def _drafts(runs: Runs, aligned: Aligned, tolerance: float, confidence: float) -> Iterator[Draft]:
    blank = DriftFinding(
        judge=runs.judge,
        name="level",
        baseline=0.0,
        evidence="experiment",
        status="not_measurable",
        unit="points",
        failed_share=aligned.hidden,
        units=aligned.units,
    )
    on_scale = replace(blank, unit=aligned.units.unit, usual_range=aligned.units.usual_range)
    system, level = _level(aligned, tolerance * aligned.units.usual, confidence)
    draft = _draft(replace(on_scale, system=system), level)
    if draft.measured and isinstance(level, Change) and tolerance:
        allowed = _allowed(level, tolerance * aligned.units.usual)
        draft = draft._replace(measured=replace(draft.measured, usual=allowed / tolerance))
    if draft.measured:
        draft = draft._replace(finding=_as_given(draft.finding, runs))
    yield draft
    for name, change in aligned.changes.items():
        evidence: Evidence = "reference" if name == "agreement" else "experiment"
        finding = replace(on_scale if name == "length" else blank, name=name, evidence=evidence)
        if name == "failures":
            finding = replace(finding, failed_share=0.0)
        yield _draft(finding, change)
    yield _changed(replace(blank, name="changed", unit="share", baseline=None), aligned, confidence)


def _allowed(level: Change, tolerance: float) -> float:
    """A tolerance cannot be wider than the rarer outcome's rate, or all of it could go unseen."""
    rarer = max(min(rate, 1 - rate) for rate in (level.before, level.after))
    return min(tolerance, rarer) or tolerance


def _draft(blank: DriftFinding, change: Change | FindingReason) -> Draft:
    """A change in a score is a share of the scale until here."""
    if not isinstance(change, Change):
        return Draft(replace(blank, reason=change))
    span, usual = (blank.units.span, blank.units.usual) if blank.unit == "score" else (1.0, 1.0)
    old, new, low, high = (span * one for one in (change.before, change.after, *change.ci))
    figure = Estimate(estimate=new - old, ci=(low, high), n=change.rows, items=change.clusters)
    measured = TestedEffect(
        ci=change.ci, baseline=0.0, p_value=change.p_value, could_be_bias=True, usual=usual
    )
    return Draft(replace(blank, **vars(figure), before=old, after=new), measured, span)


def _as_given(level: Finding, runs: Runs) -> Finding:
    """A mean stands on the scale as the source gave it, even where lower is better."""
    assert isinstance(level, DriftFinding)
    given, start = runs.table.reading.scale.as_given, level.units.bounds[0]
    old, new = (given(start + (one or 0)) for one in (level.before, level.after))
    low, high = sorted(map(given, level.ci or (0, 0)))
    return replace(level, before=old, after=new, estimate=new - old, ci=(low, high))


def _level(
    aligned: Aligned, tolerance: float, confidence: float
) -> tuple[str | None, Change | FindingReason]:
    """Of all responses, unless only a system's moved. Pairs have no level but their systems'.

    The tests and the intervals allow for the number of levels that could have been picked.
    """
    if not aligned.systems or not len(aligned.item):
        return None, "design"
    start, span = aligned.units.bounds[0], aligned.units.span
    values = [(run - start) / span for run in aligned.values]
    is_paired, names = len(aligned.systems) == 2, aligned.systems[0].names
    system = np.concatenate([side.codes for side in aligned.systems])
    item = np.tile(aligned.item, len(aligned.systems))
    rows = np.arange(len(item))
    if is_paired:  # A pair counts once for each side, unless a system meets itself.
        a, b = aligned.systems
        values = [np.concatenate([run, 1 - run]) for run in values]
        rows = np.flatnonzero(np.tile(a.codes != b.codes, 2))
    rows = rows[np.argsort(system[rows], kind="stable")]
    parts = np.split(rows, group(system[rows])[1][1:]) if len(rows) else []
    if is_paired and len(parts) == 2:  # One system's win rate gives the other's.
        parts = parts[:1]
    elif not is_paired and len(parts) == 1:  # The only system's level is that of all responses.
        parts = []

    def moved(rows: Ints, tests: int, level: float) -> Change:
        old, new = ((run[rows], np.ones(len(rows))) for run in values)
        change = ratio_change(old, new, group(item[rows])[0], level)
        assert change is not None
        return replace(change, p_value=min(tests * change.p_value, 1.0))

    def is_shown(change: Change) -> bool:
        return change.p_value <= 1 - confidence and change.largest > _allowed(change, tolerance)

    # For scores, the level of all responses takes half of the chance of a false alarm.
    tests = len(parts) if is_paired else 2 * len(parts)
    each = {
        names[system[own[0]]]: moved(own, tests, 1 - (1 - confidence) / len(parts)) for own in parts
    }
    shown = [name for name, change in each.items() if is_shown(change)]
    if not is_paired:
        overall = moved(rows, 2 if parts else 1, confidence)
        surest = min((each[name].p_value for name in shown), default=1.0)
        if not shown or (is_shown(overall) and overall.p_value <= max(surest, _CONCLUSIVE)):
            return None, overall
    if not each:
        return None, "design"
    if shown:
        name = min(shown, key=lambda name: each[name].p_value)
    else:
        name = max(each, key=lambda name: each[name].largest)
    return name, each[name]


def _changed(blank: DriftFinding, aligned: Aligned, confidence: float) -> Draft:
    """Two calls from different runs differ more often than two from one run only by a change."""

    def differing(couples: Iterable[Sequence[Floats]]) -> Ratio:
        """For each row: the share of couples that differ, and 1 if any could be compared."""
        differ, known = np.zeros((2, len(aligned.item)))
        for one, other in couples:
            known += ~np.isnan(one + other)
            differ += np.abs(one - other) > 0
        return differ / np.maximum(known, 1), 1.0 * (known > 0)

    between, in_both = differing(product(*aligned.grades))
    old_noise, old_repeated = differing(combinations(aligned.grades[0], 2))
    new_noise, new_repeated = differing(combinations(aligned.grades[1], 2))
    runs_repeated = old_repeated + new_repeated
    repeated = in_both * (runs_repeated > 0)
    if not repeated.any():
        figure = share(between, in_both, aligned.item, confidence)
        status: Status = "info" if figure.n else "not_measurable"
        # Noise makes a judge's two runs less alike, but never opposed.
        if _are_many(figure) and _relation(aligned) < -quantile(1 - _SURELY_OPPOSED):
            return Draft(replace(blank, **vars(figure), status="drift", reason="worse_than_chance"))
        return Draft(replace(blank, **vars(figure), status=status, reason="no_repeats"))
    within = repeated * (old_noise + new_noise) / np.maximum(runs_repeated, 1)
    between = repeated * between
    change = ratio_change((within, repeated), (between, repeated), aligned.item, confidence)
    assert change is not None
    figure = share(between, repeated, aligned.item, confidence)
    beyond = replace(figure, estimate=change.after - change.before, ci=change.ci)
    low, high = (change.before + end for end in change.ci)
    measured = TestedEffect(
        ci=(low, high),
        baseline=change.before,
        p_value=change.p_value,
        could_be_bias=True,
        harmful="up",
    )
    finding = replace(blank, **vars(figure), baseline=change.before, beyond_noise=beyond)
    return Draft(finding, measured)


def _relation(aligned: Aligned) -> float:
    """How far the two runs' verdicts rise together, in standard errors. Ranks tame a stray."""
    old, new = (ranks - ranks.mean() for ranks in map(grade_codes, aligned.values))
    return score_statistic(cluster_sums(old * new, aligned.item))


def _are_many(changed: Estimate) -> bool:
    return changed.ci is not None and changed.ci[0] > LARGE


def _are_unrelated(changed: Finding, aligned: Aligned) -> bool:
    """A judge that turns into a coin can keep its pass rate."""
    return changed.status == "info" and _are_many(changed) and _relation(aligned) < CLEARLY_RELATED


def _furthest(runs: Runs, aligned: Aligned) -> Iterator[ChangedVerdict]:
    old, new = aligned.values
    moved = (new - old).round(9)
    rows = np.flatnonzero(moved)
    with_most = moved[rows] * moved.sum() > 0
    given = runs.table.reading.scale.as_given
    order = np.lexsort((aligned.key[rows], -np.abs(moved[rows]), ~with_most))
    for row in rows[order[:_MOST_CHANGES]]:
        yield ChangedVerdict(
            judge=runs.judge,
            systems=tuple(side[row] for side in aligned.systems),
            before=given(float(old[row])),
            after=given(float(new[row])),
            origins=(int(aligned.origins[0][row]), int(aligned.origins[1][row])),
            flipped=bool(aligned.flipped[row]),
            units=aligned.units,
        )
