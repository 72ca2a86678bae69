"""The whole comparison: two systems, every judge, every slice."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from judgebias.commands.compare import notices
from judgebias.commands.compare.calculation.coverage import hardly_shared, unanswered
from judgebias.commands.compare.calculation.decision import decide
from judgebias.commands.compare.calculation.lengths import by_length, mean_lengths
from judgebias.commands.compare.calculation.outcome import Inquiry, Outcome, Settings, work_out
from judgebias.commands.compare.calculation.panel import (
    as_one_judge,
    panel_vote,
    seat,
    seat_graders,
    separate_judges,
)
from judgebias.commands.compare.calculation.scores import as_given, means_as_given
from judgebias.commands.compare.calculation.sizes import with_needs
from judgebias.commands.compare.calculation.systems import choose, with_first
from judgebias.commands.compare.calculation.unpaired import work_out_arms
from judgebias.commands.compare.result import (
    Cause,
    Comparison,
    Grounds,
    Ruling,
    Subcomparison,
    steps_of,
    style_range,
)
from judgebias.evidence import Coverage, declared, together
from judgebias.evidence.rates import flip_rate, swap_outcomes
from judgebias.model.notices import Notice
from judgebias.model.results import Estimate
from judgebias.table.makers import kinship
from judgebias.table.pairing import Paired, Scored, between, pair_up, score_up, slices
from judgebias.table.pairing.tally import total_calls
from judgebias.table.verdict_table import Table


def compare(table: Table, reference: Table | None, settings: Settings) -> Comparison:
    asked = Coverage(settings.confidence, settings.sequential, settings.budget)
    level = asked.given(table, reference)
    settings = replace(
        settings,
        labels_chosen=declared(settings.labels_chosen, reference),
        sequential=level.sequential,
        budget=level.budget,
        trust_judge=settings.trust_judge or bool(table.is_reference.all()),
    )
    if settings.unpaired and not (table.pointwise and (reference is None or reference.pointwise)):
        raise notices.unpaired_on_pairs(by_judge=not table.pointwise)
    matchup = choose(table, settings.system, settings.baseline, unpaired=settings.unpaired)
    system, baseline = systems = matchup.system, matchup.baseline
    models = table.reading.models
    table = between(table, systems)
    reference = None if reference is None else between(reference, systems)
    if separate := separate_judges(table, systems):
        table, shared_kin = as_one_judge(table, separate, settings.own)
    paired = None if settings.unpaired else _paired(table, reference, system, baseline)
    scored = _scored(table, reference)
    judged = paired or scored
    assert judged
    judges = [one.judge for one in judged.judges]
    kin = {
        judge: shared_kin if separate else kinship(judge, systems, settings.own, models)
        for judge in judges
    }
    seating = seat(judged, kin) if isinstance(judged, Paired) else seat_graders(judged, kin)
    voters = seating.voters
    gaps = list(_unmatched(scored, systems, voters)) if scored and paired else []
    unbounded: list[Cause] = ["separate_judges"] if separate else []
    unbounded += dict.fromkeys(cause for _, cause in gaps if cause)
    cluster = table.reading.columns.get("cluster", "")
    inquiry = Inquiry(systems, kin, table.reading.length_unit, cluster, settings, tuple(unbounded))

    outcome = _outcome(paired, scored, voters, inquiry)
    grounds, verdicts, confidence = outcome.grounds, outcome.verdicts, settings.confidence
    several = len(judges) > 1
    whole = _part("panel" if several else judges[0], outcome, settings)
    assert whole.ruling
    refuted = whole.ruling.dissent == "side"
    in_slices = replace(inquiry, unbounded=(*unbounded, "refuted")) if refuted else inquiry
    flips = flip_rate(verdicts, confidence) if verdicts else None
    return Comparison(
        calls=paired.calls
        if paired
        else total_calls(judged.calls_by_judge.values(), table.reading.excluded),
        confidence=confidence,
        notices=(
            *([notices.one_judge_each(separate)] if separate else []),
            *([matchup.guess] if matchup.guess else []),
            *([notices.ASSIGNED_AT_RANDOM] if settings.unpaired else []),
            *judged.notices,
            *seating.notices,
            *(notice for notice, _ in gaps),
            *_cautions(outcome, whole.ruling),
            *([notices.SLICES_REFUTED] if settings.by and refuted else []),
            *outcome.steps.notices,
        ),
        metric=table.reading.metric,
        system=system,
        baseline=baseline,
        judge=whole.name,
        design=grounds.design,
        threshold=settings.threshold,
        max_drop=settings.max_drop,
        unpaired=settings.unpaired,
        sequential=level.looks,
        budget=level.budget,
        lead=whole.lead,
        decision=whole.decision,
        doubts=whole.doubts,
        steps=whole.steps,
        mean_length=mean_lengths(paired.pairs, system, baseline) if paired else outcome.lengths,
        by_length=by_length(verdicts, confidence) if verdicts else (),
        flip_rate=flips if flips and flips.n else None,
        swap=swap_outcomes(verdicts) if verdicts else None,
        failure_bounds=grounds.failed.bounds if grounds.failed and paired else None,
        means=means_as_given(grounds.scoring) if grounds.scoring else None,
        score_difference=whole.score_difference,
        controlled_difference=whole.controlled_difference,
        calibrated_difference=whole.calibrated_difference,
        panel=panel_vote(seating, paired) if several and voters else None,
        judges=tuple(
            _part(judge, _outcome(paired, scored, [judge], inquiry, alone=True), settings)
            for judge in (judges if several else ())
        ),
        by=settings.by,
        slices=tuple(_slices(table, reference, voters, in_slices)) if settings.by else (),
        left_out=tuple(outcome.steps.left_out),
        flips=paired.flips if paired else (),
        grounds=grounds,
        ruling=with_needs(whole.ruling, outcome.steps.by_name, grounds),
    )


def held_to(
    record: Comparison, threshold: float, max_drop: float | None, trust_judge: bool
) -> Comparison:
    """The whole table's decision under another gate."""
    assert record.grounds
    grounds = replace(record.grounds, gated=True, trust_judge=trust_judge)
    steps = steps_of(record)
    ruling = with_needs(decide(steps, grounds, threshold, max_drop), steps, grounds)
    return replace(
        record,
        threshold=threshold,
        max_drop=max_drop,
        decision=ruling.decision,
        grounds=grounds,
        ruling=ruling,
    )


def of_metrics(parts: Sequence[Comparison]) -> Comparison:
    """Several metrics are never mixed, so the whole has no figure of its own."""
    first = parts[0]
    deciding = [one for one in parts if one.gate is not None] or parts
    return Comparison(
        calls=total_calls(one.calls for one in parts),
        confidence=first.confidence,
        notices=tuple(notice for one in deciding for notice in one.notices),
        system=first.system,
        baseline=first.baseline,
        judge=first.judge if len({one.judge for one in parts}) == 1 else "several",
        design=first.design,
        threshold=first.threshold,
        unpaired=first.unpaired,
        sequential=any(one.sequential for one in parts),
        budget=first.budget,
        decision=together(one.decision for one in deciding),
        by=first.by,
        metrics=tuple(parts),
    )


def _paired(table: Table, reference: Table | None, system: str, baseline: str) -> Paired:
    paired = pair_up(table, reference) if len(table) else None
    if paired is None or not len(paired.pairs):
        raise notices.no_shared_item(
            table.reading.sources, system, baseline, scores=table.pointwise
        )
    if paired.anonymous:
        raise notices.anonymous_answers(table.reading.sources)
    return with_first(paired, system, baseline)


def _scored(table: Table, reference: Table | None) -> Scored | None:
    """Votes on pairs say nothing of a score."""
    grades = reference if reference is not None and reference.pointwise else None
    return score_up(table, grades) if table.pointwise else None


def _unmatched(
    scored: Scored, systems: tuple[str, str], voters: Sequence[str]
) -> Iterator[tuple[Notice, Cause | None]]:
    """What is said of the answers that have no rival, and what they give cause to doubt."""
    if few := hardly_shared(scored, systems):
        yield few, "unshared"
        return
    for notice, selective in unanswered(scored, voters):
        yield notice, "unanswered" if selective else None


def _outcome(
    paired: Paired | None,
    scored: Scored | None,
    voters: Collection[str],
    inquiry: Inquiry,
    *,
    alone: bool = False,
) -> Outcome:
    if paired is None:
        assert scored
        return work_out_arms(scored, voters, inquiry, alone=alone)
    seated = [one for one in paired.judges if one.judge in voters]
    return work_out(paired, scored, seated, inquiry, alone=alone)


def _part(name: str, outcome: Outcome, settings: Settings) -> Subcomparison:
    steps, scoring = outcome.steps.by_name, outcome.grounds.scoring
    ruling = decide(steps, outcome.grounds, settings.threshold, settings.max_drop)
    shown = () if settings.unpaired else steps.values()
    return Subcomparison(
        name=name,
        steps=tuple(replace(one, decides=one.name in ruling.deciding) for one in shown),
        lead=ruling.lead,
        decision=ruling.decision,
        doubts=ruling.doubts,
        score_difference=as_given(scoring.difference, scoring) if scoring else None,
        controlled_difference=_at_equal_style(outcome.grounds),
        calibrated_difference=as_given(scoring.calibrated, scoring) if scoring else None,
        grounds=outcome.grounds,
        ruling=ruling,
    )


def _at_equal_style(grounds: Grounds) -> Estimate | None:
    if not (grounds.scoring and grounds.unpaired) or "extrapolated" in grounds.unbounded:
        return None
    start, controlled = style_range(grounds.as_win_rates)
    return as_given(
        controlled and grounds.scoring.difference_at(controlled, start), grounds.scoring
    )


def _cautions(outcome: Outcome, ruling: Ruling) -> Iterator[Notice]:
    if not outcome.steps.by_name:
        yield from () if outcome.grounds.unpaired else [notices.NOTHING_COMPARED]
        return
    start, failed = outcome.steps.start, outcome.grounds.failed
    if outcome.grounds.by_few_items:
        yield notices.lopsided_result(start.items, outcome.grounds.counted)
    if ruling.dissent == "side":
        yield notices.JUDGE_REFUTED
    if failed and ruling.decision != "inconclusive" and ruling.basis != "people":
        grounds = replace(outcome.grounds, on=None, failed=replace(failed, doubtful=True))
        worst = decide(outcome.steps.by_name, grounds, ruling.threshold, ruling.max_drop)
        if any(doubt.cause == "failures" for doubt in worst.doubts):
            yield notices.failures_matter(grounds.unpaired)


def _slices(
    table: Table, reference: Table | None, voters: Collection[str], inquiry: Inquiry
) -> Iterator[Subcomparison]:
    for name, rows in slices(table):
        paired, scored = None, _scored(rows, reference)
        if not inquiry.settings.unpaired:
            paired = with_first(pair_up(rows, reference), *inquiry.systems)
        judged = paired or scored
        assert judged
        judges = [one.judge for one in judged.judges]
        seated = [judge for judge in judges if judge in voters] or judges
        yield _part(name, _outcome(paired, scored, seated, inquiry), inquiry.settings)
