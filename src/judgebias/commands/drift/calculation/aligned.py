"""What two runs said of the same pairs or responses, and the changes that follow from it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from judgebias import evidence
from judgebias.commands.drift.calculation.runs import RUNS, Runs
from judgebias.commands.drift.notices import (
    designs_differ,
    in_one_run,
    no_shared_item,
    no_shared_response,
    partly_shared,
)
from judgebias.evidence.agreement import agreeing_votes, misses, sample_frame
from judgebias.evidence.compared import ComparedScores, units_of
from judgebias.evidence.rates import first_slot_calls, wins_with_more
from judgebias.model.findings import FindingReason, Units
from judgebias.model.grading import LabelsChosen
from judgebias.model.notices import Notice
from judgebias.model.results import CallCount
from judgebias.stats.change import Change, Ratio, ratio_change, slope_change
from judgebias.stats.selection import Covariate, leaning
from judgebias.table.columns import Bools, Floats, Ints, Keys, Labels
from judgebias.table.pairing import Paired, Scores, Verdicts, pair_up, score_up
from judgebias.table.pairing.pairs import identify, with_items
from judgebias.table.pairing.records import on_all
from judgebias.table.pairing.tally import total_calls, with_excluded
from judgebias.table.verdict_table import Table

_FEWEST_ROWS = 50


@dataclass(frozen=True, kw_only=True)
class Aligned:
    """Arrays have an entry for each pair or response that both runs gave a verdict on."""

    units: Units
    item: Ints
    key: Keys | Ints
    """Orders the entries whatever the order of the rows."""
    systems: Sequence[Labels]
    """One side's or two; none if the sides mean nothing."""
    values: Sequence[Floats]
    """For each run: the score, or a's share of the win."""
    grades: Sequence[Sequence[Floats]]
    """For each run and each of its repeats, values that are equal if the verdicts are."""
    origins: Sequence[Ints]
    flipped: Bools
    changes: dict[str, Change | FindingReason]
    """Those that are measured one way for pairs and another for scores."""
    hidden: float
    """How much further a level could have moved on the rows that lost a call, of its range."""
    calls: CallCount
    notices: list[Notice]


def align_pairs(runs: Runs, labels_chosen: LabelsChosen | None, confidence: float) -> Aligned:
    table = runs.with_repeats()
    paired = pair_up(table, runs.reference)
    table = with_items(table.take(~table.is_reference))
    rows, judges = identify(table), {one.judge: one for one in paired.judges}
    answered = np.zeros((2, len(paired.pairs)), dtype=bool)
    asked, row = answered.copy(), np.zeros(answered.shape, np.intp)
    for run, name in enumerate(RUNS):
        own = np.flatnonzero(table.judge.equals(name))
        answered[run, judges[name].pairs.index] = asked[run, rows.pair[own]] = True
        row[run, rows.pair[own]] = own
    scores = [on_all(judges[name].score, judges[name], paired.pairs) for name in RUNS]
    notices = [*paired.notices, *_sharing(runs, table, asked, scores[0], paired.pairs.cluster)]
    notices += _systems_gone(*(_systems_in(paired, np.flatnonzero(run)) for run in asked))
    earlier, later = (judges[name].pairs.index for name in RUNS)
    _, *places = np.intersect1d(earlier, later, assume_unique=True, return_indices=True)
    old, new = (judges[name].take(at) for name, at in zip(RUNS, places, strict=True))
    if len({one.design in ("both_orders", "pooled") for one in (old, new)}) > 1:
        notices.append(designs_differ(runs.judge))

    def change(
        ratio: Callable[[Verdicts], Ratio], otherwise: FindingReason
    ) -> Change | FindingReason:
        return ratio_change(ratio(old), ratio(new), old.pairs.cluster, confidence) or otherwise

    def longer_wins(one: Verdicts) -> Ratio:
        return wins_with_more(one.pairs.difference("length"), one.win_a, one.win_b)

    def agreeing(one: Verdicts) -> Ratio:
        return agreeing_votes(evidence.of_pairs(one, one.pairs, paired))

    agreement: Change | FindingReason = "no_labels"
    if paired.reference_labels:
        graded = [evidence.of_pairs(one, one.pairs, paired) for one in (old, new)]
        sample = evidence.check_sample(graded, evidence.declared(labels_chosen, runs.reference))
        agreement = "labels_not_random" if sample.lean else change(agreeing, "no_labels")
        notices += sample.notices
    verdicts = {name: (one.pairs.index, np.sign(one.score - 0.5)) for name, one in judges.items()}
    alone = np.asarray(answered.any(axis=0) & ~asked.all(axis=0))[rows.pair]
    alone &= table.judge.equals(RUNS[0]) | table.judge.equals(RUNS[1])
    unshared = sum(int((~np.isnan(one.value[alone])).sum()) for one in (table.call, table.swapped))
    has_length = old.pairs.has("length")
    return Aligned(
        units=Units(),
        item=old.pairs.cluster,
        key=old.pairs.key,
        systems=[] if paired.anonymous else [old.pairs.a.system, old.pairs.b.system],
        values=[old.score, new.score],
        grades=_by_repeat(verdicts, old.pairs.index, len(paired.pairs)),
        origins=list(table.origin[row[:, old.pairs.index]]),
        flipped=rows.flipped[row[0, old.pairs.index]],
        changes={
            "position": change(first_slot_calls, "design"),
            "length": change(longer_wins, "no_contrast") if has_length else "feature_unknown",
            "agreement": agreement,
            "failures": _failures(asked, answered, paired.pairs.cluster, confidence),
        },
        hidden=_hidden(scores, asked, np.zeros(len(paired.pairs), np.intp)),
        calls=_calls(paired.calls_by_judge, unshared),
        notices=notices,
    )


def align_scores(runs: Runs, labels_chosen: LabelsChosen | None, confidence: float) -> Aligned:
    reference = runs.reference if runs.reference and runs.reference.pointwise else None
    scored = score_up(runs.with_repeats(), reference)
    judges = [one for name in RUNS for one in scored.judges if one.judge == name]
    size = 1 + max(int(one.index.max()) for one in judges)
    asked, scores = np.zeros((2, size), dtype=bool), np.full((2, size), np.nan)
    item, system = np.zeros((2, size), np.intp)
    for run, one in enumerate(judges):
        asked[run, one.index], scores[run, one.index] = True, one.score
        item[one.index], system[one.index] = one.cluster, one.side.system.codes
    answered = ~np.isnan(scores)
    notices = [*scored.notices, *_sharing(runs, scored.table, asked, scores[0], item)]
    notices += _systems_gone(*(one.side.system.counts() for one in judges))
    both = np.asarray(answered.all(axis=0))
    old, new = (one.take(both[one.index]) for one in judges)

    chosen = evidence.declared(labels_chosen, reference)
    graded = evidence.of_scores(judges, runs.table.reading.scale.pass_fail)
    grades, agreement = graded[0].grades, _agreement(graded, chosen, both, confidence)
    notices += evidence.stray_scores(grades, runs.table.reading.scale)
    sample = evidence.check_sample(graded, chosen)
    notices += sample.notices
    if sample.lean:  # Labels that were picked by one run's verdicts agree with it in their own way.
        agreement = "labels_not_random"

    verdicts = {
        one.judge: (one.index, grades.rounded(replace(graded[0], score=one.score).verdict))
        for one in scored.judges
    }
    unshared = sum(int(one.calls[~asked[:, one.index].all(axis=0)].sum()) for one in judges)
    return Aligned(
        units=units_of(grades),
        item=old.cluster,
        key=old.index,
        systems=[old.side.system],
        values=[old.score, new.score],
        grades=_by_repeat(verdicts, old.index, size),
        origins=[scored.table.origin[one.row] for one in (old, new)],
        flipped=np.zeros(len(old), dtype=bool),
        changes={
            "position": "design",
            "length": _longer_gains(old, new, grades, confidence),
            "agreement": agreement,
            "failures": _failures(asked, answered, item, confidence),
        },
        hidden=_hidden(list((scores - grades.judged[0]) / np.ptp(grades.judged)), asked, system),
        calls=_calls(scored.calls_by_judge, unshared),
        notices=notices,
    )


def _sharing(runs: Runs, table: Table, asked: Bools, earlier: Floats, item: Ints) -> list[Notice]:
    """`earlier` holds the first run's verdicts."""
    shared = int(asked.all(axis=0).sum())
    if not shared:
        before, after = (table.item[table.judge.equals(name)] for name in RUNS)
        same_items = np.isin(before, after).any()
        raise no_shared_response() if same_items else no_shared_item()
    only_before, only_after = (int(run.sum()) - shared for run in asked)
    if not (only_before or only_after):
        return []
    selective = leaning(~asked[1], item, [Covariate(earlier, "high", "low")]) is not None
    return [partly_shared(runs.judge, shared, only_before, only_after, selective)]


def _systems_in(paired: Paired, rows: Ints) -> set[str]:
    return {*paired.pairs.a.system.take(rows).counts(), *paired.pairs.b.system.take(rows).counts()}


def _systems_gone(before: Collection[str], after: Collection[str]) -> list[Notice]:
    gone = sorted({*before} - {*after})
    return [in_one_run(gone)] if gone else []


def _hidden(values: Sequence[Floats], asked: Bools, system: Ints) -> float:
    """With each missing verdict at an end of the range, for the system that has the most."""
    both = np.asarray(asked.all(axis=0))
    lost = both & np.isnan(values[0] + values[1])
    if not lost.any():
        return 0.0
    old, new = (run[lost] for run in values)
    fall = np.nan_to_num(old, nan=1) - np.nan_to_num(new, nan=0)
    rise = np.nan_to_num(new, nan=1) - np.nan_to_num(old, nan=0)
    rows = np.bincount(system[both])
    moves = [np.bincount(system[lost], move, len(rows)) for move in (fall, rise)]
    # A system with few rows is too unsure to be cleared on its own anyway.
    return max(
        float(max(move.sum() / rows.sum(), *(move / np.maximum(rows, _FEWEST_ROWS))))
        for move in moves
    )


def _calls(by_judge: Mapping[str, CallCount], unshared: int) -> CallCount:
    calls = total_calls(by_judge[name] for name in RUNS)
    return with_excluded(calls, "not in both runs", min(unshared, calls.used))


def _by_repeat(
    verdicts: Mapping[str, tuple[Ints, Floats]], index: Ints, size: int
) -> list[list[Floats]]:
    def lined_up(judge: str) -> Floats:
        values = np.full(size, np.nan)
        values[verdicts[judge][0]] = verdicts[judge][1]
        return values[index]

    repeats = [[judge for judge in verdicts if judge.startswith(f"{run} ")] for run in RUNS]
    return [list(map(lined_up, own or [run])) for run, own in zip(RUNS, repeats, strict=True)]


def _failures(
    asked: Bools, answered: Bools, item: Ints, confidence: float
) -> Change | FindingReason:
    shared = np.asarray(asked.all(axis=0), np.float64)
    old, new = ((shared * ~run, shared) for run in answered)
    return ratio_change(old, new, item, confidence) or "design"


def _longer_gains(
    old: Scores, new: Scores, grades: evidence.Grades, confidence: float
) -> Change | FindingReason:
    """The gap between a longer and a shorter response, as a share of the scale."""
    if "length" not in old.side.features:
        return "feature_unknown"
    compared = ComparedScores.with_judge(new, old, grades.judged, 0)
    lead, _ = compared.direction("length")
    if not lead.any():
        return "no_contrast"
    return slope_change(
        compared.other.value, compared.judged.value, lead, compared.cluster, confidence
    )


def _agreement(
    graded: list[evidence.Graded], chosen: LabelsChosen | None, both: Bools, confidence: float
) -> Change | FindingReason:
    labelled = [
        one.take(both[one.index]).compared()
        for one in evidence.as_chosen(graded, chosen or "random")
    ]
    if not len(labelled[0]) or labelled[0].grades.kind == "two_scales":
        return "two_scales" if len(labelled[0]) else "no_labels"
    frame = sample_frame(labelled[0], confidence)
    old, new = (((1 - misses(one, frame).seen) * frame.weights, frame.weights) for one in labelled)
    return ratio_change(old, new, labelled[0].cluster, confidence) or "no_labels"
