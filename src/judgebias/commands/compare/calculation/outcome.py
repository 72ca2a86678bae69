"""All of the steps for one judge or one panel, and the grounds for deciding on them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from judgebias.commands.compare import notices
from judgebias.commands.compare.calculation.calibrated import (
    ByLabels,
    add_calibrated_step,
    win_rate_allowance,
)
from judgebias.commands.compare.calculation.controlled import add_controlled_steps
from judgebias.commands.compare.calculation.coverage import (
    failed_pairs,
    for_both_sessions,
    rate_by_item,
    selections,
)
from judgebias.commands.compare.calculation.lengths import (
    add_matched_step,
    is_measured,
    mean_lengths,
)
from judgebias.commands.compare.calculation.panel import merged, with_lost_votes
from judgebias.commands.compare.calculation.scores import Answers, compare_scores
from judgebias.commands.compare.calculation.steps import (
    Steps,
    add_order_steps,
    attenuation_by_luck,
    disattenuate,
    ends,
    rate,
    shown_first,
)
from judgebias.commands.compare.options import Options
from judgebias.commands.compare.result import (
    DEFAULT_OWN_LIMIT,
    Allowance,
    Cause,
    Counted,
    Favour,
    Grounds,
    labels_worth,
)
from judgebias.evidence import Coverage, Graded, of_pairs
from judgebias.evidence.predictors import with_verdicts
from judgebias.evidence.rates import average
from judgebias.model.phrases import cluster_noun
from judgebias.model.results import Design, Estimate
from judgebias.stats.clustered import Bounds, no_variance_interval, quantile, wilson
from judgebias.stats.correlation import centred
from judgebias.table.makers import Kinship, Own
from judgebias.table.pairing import Paired, Pairs, Scored, Verdicts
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
    cluster_column: str
    settings: Settings
    unbounded: tuple[Cause, ...] = ()
    """What the whole table gives cause to doubt."""

    def grounds(self, design: Design) -> Grounds:
        """Those that do not depend on the verdicts."""
        settings = self.settings
        return Grounds(
            system=self.systems[0],
            baseline=self.systems[1],
            design=design,
            unpaired=settings.unpaired,
            confidence=settings.confidence,
            sequential=settings.sequential,
            budget=settings.budget,
            on=settings.on,
            length_unit=self.length_unit,
            gated=settings.require is not None or settings.max_drop is not None,
            trust_judge=settings.trust_judge,
        )


@dataclass(frozen=True)
class Outcome:
    steps: Steps
    grounds: Grounds
    verdicts: Verdicts | None = None
    lengths: Mapping[str, float] = field(default_factory=dict)


def work_out(
    paired: Paired,
    scored: Scored | None,
    voters: Sequence[Verdicts],
    inquiry: Inquiry,
    *,
    alone: bool = False,
) -> Outcome:
    """`paired` has the new system on side a. `scored` holds the scores that imply its pairs.

    All judges help to predict the labels, also those without a vote, unless one is shown `alone`.
    """
    system, baseline = inquiry.systems
    settings = inquiry.settings
    confidence = settings.confidence
    voters = [one for one in voters if len(one)]
    if not voters:
        design = paired.judges[0].design if paired.judges else "unknown"
        return Outcome(Steps(inquiry.systems, confidence), inquiry.grounds(design))

    verdicts = with_lost_votes(merged(voters, paired.pairs), voters, paired)
    looks = on_scores = Coverage(confidence, settings.sequential, settings.budget)
    if scored:
        strict = for_both_sessions(scored, inquiry.systems, verdicts.pairs, confidence)
        looks = replace(looks, confidence=strict)
    level = looks.for_items(count_items(verdicts.pairs.cluster))
    steps = Steps(inquiry.systems, level)
    pairs = attempted(paired, voters, verdicts)
    unbounded = [*inquiry.unbounded]
    untied = add_order_steps(steps, verdicts)
    attenuation = attenuation_by_luck(verdicts, confidence)
    if verdicts.design in ("fixed", "unknown"):
        unbounded.append("one_order")
    names = [one.judge for one in voters]
    scores = [one for one in scored.judges if one.judge in names] if scored else []
    if failed := failed_pairs(verdicts, pairs, rate(steps.start), inquiry.systems, scores):
        steps.notices.append(notices.pairs_failed(failed))
    selected = list(selections(paired, voters))
    unbounded += selected
    if style_unknown := _add_style_steps(steps, verdicts, settings.match_within):
        unbounded.append(style_unknown)
    favour = add_own_step(steps, [inquiry.kin[one.judge] for one in voters], inquiry)
    if by_item := rate_by_item(verdicts, level):
        steps.notices.append(notices.items_uneven(system, by_item.estimate))

    scoring, answers, chosen = None, None, settings.labels_chosen
    if scored:
        answers = Answers.of(scored, names, inquiry.systems, chosen, alone=alone)
        scoring, doubted = compare_scores(answers, steps, on_scores)
        if doubted:
            unbounded.append("labels_chosen")
    # Labels speak for all pairs, which matters where the judged ones are no fair part of them.
    everyone = paired.pairs if selected else pairs
    absent = answers is not None and any(len(one.cluster) for one in answers.absent)
    by_labels, allowance = ByLabels(), Allowance()
    if everyone.reference is None and not (failed or absent or verdicts.lost.any()):
        steps.leave_out("human_calibrated", lack="labels")
    else:
        graded = of_pairs(verdicts, everyone, paired)
        graded = graded if alone else with_verdicts(graded, paired.judges)
        # Pairs that scores imply have the labels of those scores, which were checked as such.
        on_pairs = not (scored and scored.reference_labels)
        is_random = chosen in (None, "random") and not (scored and _is_weighted(scored))
        if is_random and "labels_chosen" not in unbounded:
            by_labels = add_calibrated_step(steps, graded, chosen, looks, check=on_pairs)
        else:
            steps.leave_out("human_calibrated", lack="random_labels")
            if on_pairs and paired.reference_labels:
                steps.notices.append(notices.pairs_not_random())
        asked = graded.take(np.isin(graded.index, pairs.index)) if selected else graded
        allowance = win_rate_allowance(asked, answers, steps, looks)
    worth = labels_worth(steps.by_name)
    # Over many looks a random sample may fail the check once, and the judge must not step in then.
    if looks.looks and worth and not worth.random_sample:
        unbounded.append("labels_chosen")

    grounds = replace(
        inquiry.grounds(verdicts.design),
        pairs=len(everyone),
        counted=counted(verdicts.pairs, inquiry.cluster_column),
        has_texts=bool(pairs.a.text.any()),
        longer=longer(mean_lengths(verdicts.pairs, system, baseline)),
        shown_first=shown_first(verdicts),
        unbounded=tuple(unbounded),
        disattenuated=disattenuate(ends(untied), attenuation) if untied else None,
        attenuation=attenuation * average(verdicts.agreed, verdicts.pairs.weight),
        guessing=not attenuation,
        favour=favour,
        failed=failed,
        by_item=(by_item.low, by_item.high) if by_item else None,
        scoring=scoring,
        allowance=allowance,
        kinder_by_id=by_labels.kinder_by_id,
        few_labels=by_labels.few,
        by_few_items=_by_few_items(steps.start, level),
    )
    return Outcome(steps, grounds, verdicts)


def counted(rows: Pairs | Graded, cluster_column: str) -> Counted:
    same = rows.cluster is rows.item or count_items(rows.cluster) == count_items(rows.item)
    return "item" if same else cluster_noun(cluster_column)


def longer(lengths: Mapping[str, float]) -> str | None:
    least = _PLAINLY_LONGER * min(lengths.values(), default=0)
    return next((name for name, length in lengths.items() if length > least), None)


def _is_weighted(scored: Scored) -> bool:
    """Whether a system's graded responses had unequal chances, which their pairs do not record."""
    for one in scored.judges:
        if one.reference is not None and one.reference.stands_for is not None:
            known = ~np.isnan(one.reference.stands_for)
            weight, system = one.reference.stands_for[known], one.side.system.codes[known]
            if np.abs(centred(weight, system)).max(initial=0) > 1e-6 * weight.max(initial=0):
                return True
    return False


def _add_style_steps(steps: Steps, verdicts: Verdicts, within: float | None) -> Cause | None:
    if not is_measured(verdicts.pairs, "length"):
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


def add_own_step(steps: Steps, kin: Sequence[Kinship], inquiry: Inquiry) -> Favour | None:
    """A favour is always allowed for the judge's own model, and for its kin if one is given."""
    system = inquiry.systems[0]
    offset, limit = inquiry.settings.own_offset, inquiry.settings.own_limit
    given = offset is not None or limit is not None
    own = {one.own[0] for one in kin if len(one.own) == 1}
    closest = own if len(own) == 1 else {name for one in kin if not one.own for name in one.family}
    if given and len(inquiry.kin) == 1 and not (kin[0].own or kin[0].family):
        closest = {system}
        steps.notices.append(notices.own_system_assumed(system))
    if len(closest) != 1:
        if given:
            steps.leave_out("self_corrected", lack="kinship")
        return None
    (favoured,) = closest
    if offset is None:
        steps.leave_out("self_corrected", lack="offset")
    if not given and closest != own:
        steps.notices.append(notices.from_judges_maker(favoured))
        return None

    if limit is None:  # An audit's offset is a mean over its rivals. A close match gains more.
        limit = min(max(DEFAULT_OWN_LIMIT, 2 * (offset or 0)), 1.0)
    favour = Favour(own=favoured, offset=offset, limit=limit)
    if offset is not None:
        earlier, shifts = steps.most_controlled, favour.shifts(system)
        value = _as_rate(rate(earlier) - offset if favoured == system else rate(earlier) + offset)
        low, high = ends(earlier)
        low, high = _as_rate(low + shifts[0]), _as_rate(high + shifts[1])
        if low == high:
            low, high = no_variance_interval(value, earlier.items, steps.confidence)
        corrected = Estimate(estimate=value, ci=(low, high), n=earlier.n, items=earlier.items)
        steps.add("self_corrected", corrected, earlier.name, earlier.extrapolation, shifts=shifts)
    return favour


def _as_rate(value: float) -> float:
    return min(max(value, 0.0), 1.0)
