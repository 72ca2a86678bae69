"""From tables to the result of `validate`, and its gate."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from judgebias import evidence
from judgebias.commands.validate.calculation import errors
from judgebias.commands.validate.calculation.contest import (
    Placing,
    panel_trial,
    standings,
)
from judgebias.commands.validate.calculation.gains import with_gain
from judgebias.commands.validate.calculation.pass_mark import (
    FEWEST_TO_FIT,
    as_given,
    best_pass_mark,
)
from judgebias.commands.validate.calculation.ranges import (
    anything,
    own_weights,
    predicted,
    ranges,
    unlabelled,
)
from judgebias.commands.validate.calculation.review import Review, review
from judgebias.commands.validate.notices import (
    criteria_unlabelled,
    cut_at_half,
    failed_by_grade,
    grades_unlabelled,
    judges_unlabelled,
    mix_as_labelled,
    nothing_beside_baseline,
    on_two_scales,
    systems_unlabelled,
)
from judgebias.commands.validate.options import Options
from judgebias.commands.validate.result import (
    Check,
    Criterion,
    Disagreement,
    ValidatedJudge,
    Validation,
)
from judgebias.evidence import Graded, missing
from judgebias.evidence.agreement import disagreeing, guessed, sample_frame
from judgebias.evidence.design import at_unlabelled_grades, chooser, label_weights, with_labels
from judgebias.evidence.gain import RANKED_BY
from judgebias.evidence.graded import with_passes
from judgebias.evidence.sizes import Bar, Sampling, needs_as_seen
from judgebias.evidence.tables import MOST_LEFT_OUT, unscored
from judgebias.model.errors import InputError
from judgebias.model.grading import Agreement, FigureName, usual_scale
from judgebias.model.notices import DoubtName, Notice
from judgebias.model.results import Decision, Estimate, Needs
from judgebias.stats.clustered import UNIT, hull
from judgebias.table.columns import Ints
from judgebias.table.pairing.notices import NoLabelLeft
from judgebias.table.pairing.tally import total_calls
from judgebias.table.verdict_table import Table
from judgebias.table.votes.notices import identical_not_drawn

_EXAMPLES = 6
_RARE = 0.01

Figures = TypeVar("Figures", bound=Agreement)

_SHARES = ("agreement", "sensitivity", "specificity")


def validate(
    tables: Sequence[Table], references: Sequence[Table | None], options: Options
) -> tuple[Validation, Iterator[Review]]:
    """Each table is one criterion. The reviews are worked out only as they are asked for."""
    every = [_Criterion(*both, options) for both in zip(tables, references, strict=True)]
    labelled = [one for one in every if one.is_labelled]
    notices: list[Notice] = [notice for one in every for notice in one.read.notices]
    if without := tuple(one.metric for one in every if not one.is_labelled):
        notices.append(criteria_unlabelled(without, of_all=not labelled))
    if not labelled:
        why = (x for x in notices if isinstance(x, NoLabelLeft) or x.code == "stale_labels")
        raise InputError(next(why, notices[-1]))
    gains = sum(len(one.standings) - 1 for one in labelled if one.baseline)
    if options.baseline is not None and not gains:
        raise nothing_beside_baseline(options.baseline)
    parts = [one.validated(gains) for one in labelled]
    record = Validation(
        calls=total_calls(one.read.calls for one in every),
        confidence=options.confidence,
        notices=(*notices, *(notice for one in labelled for notice in one.notices())),
        judges=tuple(judge for _, judges in parts for judge in judges),
        criteria=tuple(criterion for criterion, _ in parts),
        baseline=options.baseline,
        by=options.by,
    )
    return record, (rows for one in labelled for rows in one.reviews())


def held_to(record: Validation, required: Mapping[FigureName, float]) -> Validation:
    """Every judge but the baseline must pass each check that applies, and some must apply."""
    judges = []
    for criterion in record.criteria:
        names = [name for name in required if name in evidence.FIGURES[criterion.kind]]
        for judge in record.of(criterion):
            checks = (
                _check(judge, name, required[name], criterion, record.confidence)
                for name in names or required
                if judge.judge != record.baseline
            )
            judges.append(replace(judge, checks=tuple(checks)))
    return replace(record, judges=tuple(judges))


def _check(
    judge: ValidatedJudge, name: FigureName, bar: float, criterion: Criterion, confidence: float
) -> Check:
    """Leniency must stay within the bar on either side, and any other figure above it."""
    figure: Estimate | None = getattr(judge, name)
    of_the_mix = criterion.mixed_as_labelled and name not in ("sensitivity", "specificity")
    doubts: tuple[DoubtName, ...] = ()
    decision: Decision = "inconclusive"
    if figure is None or figure.ci is None:
        doubts = ("unmeasured",)
    elif criterion.not_as_chosen or of_the_mix:
        doubts = ("labels",)
    else:
        bars = (-bar, bar) if name == "leniency" else (bar, math.inf)
        decision = evidence.against(hull(figure.ci, judge.spans.get(name, figure.ci)), *bars)
        if decision != evidence.against(figure.ci, *bars):
            doubts = ("failures",) if judge.unscored else ("labels",)
    needs = None
    if figure and decision == "inconclusive" and not doubts:
        needs = labels_for_figure(name, figure, bar, judge.labels, confidence)
    return Check(name=name, threshold=bar, decision=decision, doubts=doubts, needs=needs)


class _Criterion:
    def __init__(self, table: Table, reference: Table | None, options: Options) -> None:
        self.options, self.metric, self.scale = options, table.reading.metric, table.reading.scale
        self.read = evidence.grade(table, reference)
        self.skips_identical = reference is not None and reference.reading.skips_identical
        self.chosen_as = evidence.declared(options.labels_chosen, reference)
        judges = with_passes(self.read.judges) if self.scale.negated else self.read.judges
        self.judges = judges = [one.untuned() for one in judges]
        self.is_labelled = any(len(one.compared()) for one in judges)
        if not self.is_labelled:
            return
        self.grades = judges[0].grades
        self.negated = self.scale.negated and not self.grades.yes_or_no
        is_cut = self.grades.cut or judges[0].uncut is not None
        self.has_scores = is_cut or self.grades.kind in ("scale", "two_scales")
        # Labels say nothing of a system that has none. A pair is not one system's.
        judges = judges if self.grades.kind == "pairs" else list(map(with_labels, judges))
        by = chooser(judges)
        self.sample = evidence.check_sample(judges, self.chosen_as)
        self.not_as_chosen = self.sample.lean
        self.is_partly_labelled = bool(np.isnan(by.label).any())
        chosen = self.chosen_as if self.chosen_as and self.is_partly_labelled else "random"
        self.uncovered = by.average(at_unlabelled_grades(by)) if chosen == "by_verdict" else 0.0
        can_weight = self.is_partly_labelled and self.grades.kind == "pass_fail"
        self.mixed_as_labelled = self.chosen_as == "by_label" and not can_weight
        self.standings = standings(evidence.as_chosen(judges, chosen), options.confidence)
        named = (one.graded for one in self.standings if one.graded.judge == options.baseline)
        self.baseline = next(named, None)

    def validated(self, gains: int) -> tuple[Criterion, list[ValidatedJudge]]:
        """`gains` is how many the whole report has."""
        best_first, confidence = [one.graded for one in self.standings], self.options.confidence
        labelled = (one.compared() for one in best_first)
        criterion = Criterion(
            metric=self.metric,
            kind=self.grades.kind,
            ranked_by=RANKED_BY[self.grades.kind],
            labels_chosen=None if self.not_as_chosen else self.chosen_as or "random",
            people=evidence.among_people(best_first[0].compared().compacted(), confidence),
            panel=panel_trial(best_first, confidence),
            yes_or_no=self.grades.yes_or_no,
            scale=usual_scale(*(-end if self.negated else end for end in self.grades.labelled)),
            has_scores=self.has_scores,
            not_as_chosen=self.not_as_chosen,
            mixed_as_labelled=self.mixed_as_labelled,
            is_weighted=any(np.ptp(label_weights(one)) > 1e-9 for one in labelled if len(one)),
        )
        judges = list(map(self._judge, self.standings))
        for at, graded in enumerate(best_first):
            if self.baseline and graded is not self.baseline:
                against = self.baseline, graded, self.read.table, confidence, gains
                judges[at] = with_gain(judges[at], *against)
        return criterion, judges

    def _judge(self, placing: Placing) -> ValidatedJudge:
        graded, confidence = placing.graded, self.options.confidence
        both = graded.compared().compacted()
        weighed = both if graded.chosen == "random" else graded
        spans = missing.agreement_spans(graded, evidence.FIGURES[self.grades.kind], confidence)
        if self.negated and "leniency" in spans:
            low, high = spans["leniency"]
            spans["leniency"] = 0 - high, 0 - low
        record = ValidatedJudge(
            **vars(self._in_own_units(evidence.agreement(weighed, confidence))),
            judge=graded.judge,
            metric=self.metric,
            could_be_best=not placing.worse_than,
            worse_than=placing.worse_than,
            behind=placing.behind,
            labels=len(both),
            spans=spans,
            rows=len(graded),
            unscored=graded.unscored,
            usage=self._usage(graded.judge),
        )
        if not len(both):
            return record
        subsets = errors.subsets(weighed, self.read, self.options.by is not None, confidence)
        differing = disagreeing(both)
        record = replace(
            record,
            subsets=tuple(map(self._in_own_units, subsets)),
            disagreements=len(differing),
            examples=tuple(self._examples(both, differing)),
        )
        if self.grades.kind == "pairs":
            return record
        frame = sample_frame(both, confidence)
        sign = -1 if self.negated else 1
        own_sign = -1 if self.scale.negated and self.grades.kind != "pass_fail" else 1
        by_score = []
        # Labels chosen by their grade do not show what people give at each score.
        if self.has_scores and self.chosen_as != "by_label":
            by_score = errors.by_score(both, confidence, as_given(self.scale), self.negated)
        return replace(
            record,
            judge_mean=own_sign * frame.average(both.verdict),
            human_mean=sign * frame.average(both.label),
            by_score=tuple(by_score),
            best_pass_at=best_pass_mark(both, self.scale, confidence),
            ranges=ranges(graded, self.options.coverage, confidence)
            if self._has_ranges(graded)
            else None,
        )

    def _has_ranges(self, graded: Graded) -> bool:
        fits = graded.chosen != "by_label" or self.grades.yes_or_no
        enough = len(graded.compared()) >= FEWEST_TO_FIT
        return self.grades.kind != "pairs" and self.not_as_chosen is None and fits and enough

    def _in_own_units(self, figures: Figures) -> Figures:
        off = figures.leniency
        if not self.negated or off is None or off.estimate is None or off.ci is None:
            return figures
        turned = replace(off, estimate=0 - off.estimate, ci=(0 - off.ci[1], 0 - off.ci[0]))
        return replace(figures, leniency=turned)

    def _examples(self, both: Graded, differing: Ints) -> Iterator[Disagreement]:
        """The widest gaps, in both directions by turns, and of different items."""
        with_text = differing[both.side.text[differing] != 0]
        few = (with_text if len(with_text) else differing)[: 100 * _EXAMPLES]
        few = few[np.sort(np.unique(both.item[few], return_index=True)[1])]
        kinder = guessed(both.finest[few], both) > both.label[few]
        turn = np.where(kinder, np.cumsum(kinder) - 0.5, np.cumsum(~kinder))
        rows = review(both.take(few[np.argsort(turn)[:_EXAMPLES]]), self.read.table)
        for at, origin in enumerate(rows.origin):
            yield Disagreement(
                systems=tuple(side[at] for side in rows.systems),
                score=float(rows.score[at]),
                human=float(rows.human[at]),
                origin=int(origin),
            )

    def _usage(self, judge: str) -> dict[str, float]:
        table = self.read.table
        judged = next(len(one) for one in self.read.judges if one.judge == judge)
        own = {name: values[table.judge.equals(judge)] for name, values in table.usage.items()}
        return {
            name: float(np.nanmean(values)) * len(values) / judged
            for name, values in own.items()
            if judged and not np.isnan(values).all()
        }

    def reviews(self) -> Iterator[Review]:
        whole = {one.judge: one for one in self.judges}
        for graded in (one.graded for one in self.standings):
            both = graded.compared()
            if len(both):
                yield review(both.take(disagreeing(both)), self.read.table)
            if self.grades.kind == "pairs":
                continue
            rest = unlabelled(whole[graded.judge])
            if self._has_ranges(graded):
                new = unlabelled(graded)
                found = predicted(new.finest, own_weights(new), both, self.options.coverage)
                yield review(new, self.read.table, found)
                rest = rest.take(~np.isin(rest.index, new.index))
            yield review(rest, self.read.table, anything(rest))

    def notices(self) -> Iterator[Notice]:
        yield from self.sample.notices
        if self.skips_identical:
            yield identical_not_drawn()
        yield from unscored(self.judges)
        if self.grades.yes_or_no:
            yield from self._failed_by_grade()
        if self.uncovered > MOST_LEFT_OUT:
            yield grades_unlabelled(self.uncovered)
        if self.grades.cut:
            yield cut_at_half()
        if self.grades.kind == "two_scales":
            yield on_two_scales(self.grades.yes_or_no)
        if self.mixed_as_labelled:
            yield mix_as_labelled()
        if unchecked := tuple(one.judge for one in self.judges if not len(one.compared())):
            yield judges_unlabelled(unchecked)
        yield from self._systems_unlabelled()

    def _failed_by_grade(self) -> Iterator[Notice]:
        """A few failed calls can be most of the bad answers."""
        for whole in self.judges:
            graded = whole.take(~np.isnan(whole.label))
            for passed, rows in ((False, graded.label < 0.5), (True, graded.label > 0.5)):
                failed, labelled = int(np.isnan(graded.score[rows]).sum()), int(rows.sum())
                if failed > max(MOST_LEFT_OUT, 2 * whole.unscored) * labelled and failed > 1:
                    yield failed_by_grade(graded.judge, passed, failed, labelled)

    def _systems_unlabelled(self) -> Iterator[Notice]:
        graded = max(self.judges, key=len)
        responses = graded.side.system.counts()
        judged = {name for one in self.judges for name in one.side.system.counts()}
        labelled = {name for one in self.standings for name in one.graded.side.system.counts()}
        if without := sorted(judged - labelled):
            most = max(responses.get(name, 0) for name in without)
            expected = most * float(np.mean(~np.isnan(graded.label)))
            by_chance = len(judged) * math.exp(-expected) > _RARE
            yield systems_unlabelled(tuple(without), by_chance)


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
    return needs_as_seen(figure, goal, Sampling(size=labels, confidence=confidence, bounds=bounds))
