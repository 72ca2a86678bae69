"""All of the steps for one judge or one panel, and the grounds for deciding on them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from judgebias.commands.compare.calculation.calibrated import (
    ByLabels,
    add_calibrated_step,
    win_rate_allowance,
)
from judgebias.commands.compare.calculation.controlled import add_controlled_steps
from judgebias.commands.compare.calculation.coverage import failed_pairs, rate_by_item, selections
from judgebias.commands.compare.calculation.lengths import (
    add_matched_step,
    has_lengths,
    mean_lengths,
)
from judgebias.commands.compare.calculation.panel import merged, with_lost_votes
from judgebias.commands.compare.calculation.scores import compare_scores
from judgebias.commands.compare.calculation.steps import (
    Steps,
    add_order_steps,
    attenuation,
    ends,
    rate,
    shown_first,
    stretched,
)
from judgebias.commands.compare.notices import (
    items_uneven,
    pairs_failed,
    pairs_not_random,
    related_judge,
)
from judgebias.commands.compare.options import Options
from judgebias.commands.compare.result import DEFAULT_OWN_LIMIT, Allowance, Cause, Favour, Grounds
from judgebias.evidence import Coverage, of_pairs
from judgebias.model.results import Estimate
from judgebias.stats.clustered import Bounds, no_variance_interval, quantile, wilson
from judgebias.table.makers import Kinship, Own
from judgebias.table.pairing import Paired, Scored, Verdicts
from judgebias.table.pairing.records import attempted, count_items

_PLAINLY_LONGER = 1.05
_FEW_ITEMS, _LOPSIDED = 50, 0.35


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """The options, with the bar and the judges' own systems worked out for one metric."""

    source: object = None
    require: float | None = None
    max_drop: float | None = None
    own: Own = field(default_factory=dict)

    @property
    def threshold(self) -> float:
        return 0.5 if self.require is None else float(self.require)


@dataclass(frozen=True)
class Inquiry:
    """What is asked of every judge and slice alike."""

    systems: tuple[str, str]
    kin: Mapping[str, Kinship]
    length_unit: str
    settings: Settings
    unbounded: tuple[Cause, ...] = ()
    """What the whole table gives cause to doubt."""


@dataclass(frozen=True)
class Outcome:
    steps: Steps
    grounds: Grounds
    verdicts: Verdicts | None = None


def work_out(
    paired: Paired, scored: Scored | None, voters: Sequence[Verdicts], question: Inquiry
) -> Outcome:
    """`paired` has the new system on side a. `scored` holds the scores that imply its pairs."""
    (system, baseline), settings = question.systems, question.settings
    confidence, sequential = settings.confidence, settings.sequential
    voters = [one for one in voters if len(one)]
    if not voters:
        design = paired.judges[0].design if paired.judges else "unknown"
        grounds = Grounds(system=system, baseline=baseline, design=design)
        return Outcome(Steps(question.systems, confidence), grounds)

    verdicts = with_lost_votes(merged(voters, paired.pairs), voters, paired)
    items = count_items(verdicts.pairs.item)
    looks = Coverage(confidence, sequential)
    level = looks.for_items(items)
    steps, pairs = Steps(question.systems, level), attempted(paired, voters, verdicts)
    unbounded = [*question.unbounded]
    untied, kept = add_order_steps(steps, verdicts), attenuation(verdicts, confidence)
    if verdicts.design in ("fixed", "unknown"):
        unbounded.append("one_order")
    names = [one.judge for one in voters]
    scores = [one for one in (scored.judges if scored else ()) if one.judge in names]
    if failed := failed_pairs(verdicts, pairs, rate(steps.start), question.systems, scores):
        steps.notices.append(pairs_failed(failed))
    unbounded += (chosen := list(selections(paired, voters)))
    unbounded += filter(None, [_add_style_steps(steps, verdicts, settings.match_within)])
    favour = _add_own_step(steps, [question.kin[one.judge] for one in voters], question)
    if by_item := rate_by_item(verdicts, level):
        steps.notices.append(items_uneven(system, by_item.estimate))

    scoring, said = None, settings.labels_chosen
    if scored:
        scoring, doubted = compare_scores(scored, names, steps, said, looks)
        unbounded += ["labels_chosen"] if doubted else []
    # Labels speak for all pairs, which matters where the judged ones are no fair part of them.
    everyone, absent = paired.pairs if chosen else pairs, scoring.absent if scoring else 0
    by_labels, allowance = ByLabels(), Allowance()
    if everyone.reference is None and not (failed or absent or verdicts.lost.any()):
        steps.leave_out("human_calibrated", lack="labels")
    else:
        graded = of_pairs(verdicts, everyone, paired)
        # Pairs that scores imply have the labels of those scores, which were checked as such.
        on_pairs = not (scored and scored.reference_labels)
        if said in (None, "random") and "labels_chosen" not in unbounded:
            by_labels = add_calibrated_step(steps, graded, said, looks, check=on_pairs)
        else:
            steps.leave_out("human_calibrated", lack="random_labels")
            steps.notices += [pairs_not_random()] if on_pairs and paired.reference_labels else []
        asked = graded.take(np.isin(graded.index, pairs.index)) if chosen else graded
        allowance = win_rate_allowance(asked, absent, steps, looks)
    labelled = by_labels.labelled
    # Over many looks a random sample may fail the check once, and the judge must not step in then.
    if sequential and labelled and not labelled.random_sample:
        unbounded.append("labels_chosen")

    lengths = mean_lengths(verdicts.pairs, system, baseline)
    longer = [name for name in lengths if lengths[name] > _PLAINLY_LONGER * min(lengths.values())]
    grounds = Grounds(
        system=system,
        baseline=baseline,
        design=verdicts.design,
        pairs=len(everyone),
        confidence=confidence,
        sequential=sequential,
        on=settings.on,
        has_texts=bool(pairs.a.text.any()),
        length_unit=question.length_unit,
        longer=longer[0] if longer else None,
        shown_first=shown_first(verdicts),
        unbounded=tuple(unbounded),
        disattenuated=stretched(ends(untied), 0.5, kept) if untied else None,
        attenuation=kept * float(verdicts.agreed.mean(dtype=float)),
        guessing=not kept,
        favour=favour,
        failed=failed,
        by_item=(by_item.low, by_item.high) if by_item else None,
        labelled=labelled,
        scoring=scoring,
        allowance=allowance,
        kinder_by_id=by_labels.kinder_by_id,
        few_labels=by_labels.few,
        by_few_items=_by_few_items(steps.start, level),
        gated=settings.require is not None or settings.max_drop is not None,
        trust_judge=settings.trust_judge,
    )
    return Outcome(steps, grounds, verdicts)


def _add_style_steps(steps: Steps, verdicts: Verdicts, within: float | None) -> Cause | None:
    if not has_lengths(verdicts.pairs):
        steps.leave_out("length_matched", "length_controlled", "style_controlled", lack="lengths")
        return "no_lengths"
    add_matched_step(steps, verdicts, within)
    return add_controlled_steps(steps, verdicts)


def _by_few_items(start: Estimate, confidence: float) -> Bounds | None:
    """Rare questions that go the other way may be missing, which narrows the usual interval."""
    lopsided = abs(rate(start) - 0.5) > _LOPSIDED
    if lopsided and start.items <= _FEW_ITEMS and start.n >= 3 * start.items:
        return wilson(rate(start), start.items, quantile(confidence))
    return None


def _add_own_step(steps: Steps, kin: Sequence[Kinship], question: Inquiry) -> Favour | None:
    """A favour is always allowed for the judge's own model, and for its kin if one is given."""
    system, offset = question.systems[0], question.settings.own_offset
    limit = question.settings.own_limit
    given = offset is not None or limit is not None
    own = {one.own[0] for one in kin if len(one.own) == 1}
    closest = own if len(own) == 1 else {name for one in kin if not one.own for name in one.family}
    if given and len(question.kin) == 1 and not (kin[0].own or kin[0].family):
        closest = {system}
        steps.notices.append(related_judge(system, "assumed"))
    if len(closest) != 1:
        if given:
            steps.leave_out("self_corrected", lack="kinship")
        return None
    (favoured,) = closest
    if offset is None:
        steps.leave_out("self_corrected", lack="offset")
    if not given and closest != own:
        steps.notices.append(related_judge(favoured, "family"))
        return None

    if limit is None:  # An audit's offset is a mean over its rivals. A close match gains more.
        limit = min(max(DEFAULT_OWN_LIMIT, 2 * (offset or 0)), 1.0)
    sign = -1 if favoured == system else 1
    # Against a much weaker or stronger rival a favour adds next to nothing, so 0 stays possible.
    possible = [sign * size for size in (0.0, offset or 0.0, limit)]
    shifts = (min(possible), max(possible))
    if offset is not None:
        earlier = steps.most_controlled
        low, high = ends(earlier)
        value, low, high = (
            min(max(x, 0.0), 1.0)
            for x in (rate(earlier) + sign * offset, low + shifts[0], high + shifts[1])
        )
        if low == high:
            low, high = no_variance_interval(value, earlier.items, steps.confidence)
        corrected = Estimate(estimate=value, ci=(low, high), n=earlier.n, items=earlier.items)
        steps.add("self_corrected", corrected, earlier.name, earlier.extrapolation, shifts=shifts)
    return Favour(own=favoured, offset=offset, limit=limit, shifts=shifts)
