"""The systems of one table of scores, each corrected by its own labels."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from operator import add

import numpy as np

from judgebias import evidence
from judgebias.commands.estimate.notices import (
    items_absent,
    labels_stay_with_their_system,
)
from judgebias.commands.estimate.options import Options
from judgebias.commands.estimate.result import Basis, Estimation, Rate, Reversal, SystemEstimate
from judgebias.evidence import Corrected, Coverage, Graded, GradedTable, missing
from judgebias.evidence.correction import is_partly_out_of_reach, labels_of
from judgebias.evidence.design import chooser, stratified_by
from judgebias.evidence.notices import not_as_chosen, unknown_name
from judgebias.evidence.predictors import with_scores
from judgebias.evidence.sample import CLEARLY_RELATED, Checked, relation
from judgebias.evidence.tables import MOST_LEFT_OUT, unscored
from judgebias.model.grading import FEWEST_LABELS, NotAsChosen
from judgebias.model.notices import Notice
from judgebias.model.results import (
    OTHER_SYSTEMS,
    CallCount,
    Estimate,
    Scale,
)
from judgebias.model.steps import StepName
from judgebias.stats.clustered import UNIT, Bounds, Interval, hull, quantile
from judgebias.stats.mover import combine, difference, standard_errors
from judgebias.table.columns import Ints
from judgebias.table.pairing.records import count_items
from judgebias.table.pairing.tally import with_excluded
from judgebias.table.verdict_table import Table
from judgebias.table.votes.notices import identical_not_drawn

_MOST_REVERSALS = 12

_THREADS = 2
"""Each holds a copy of one system's rows."""


class Criterion:
    def __init__(
        self,
        table: Table,
        reference: Table | None,
        read: GradedTable,
        options: Options,
        *,
        sample: Checked | None = None,
        earlier: Graded | None = None,
    ) -> None:
        """A trend gives each period the check of its `sample`, and `earlier` rows to learn from."""
        self.options, self.metric, self.scale = options, table.reading.metric, table.reading.scale
        self.read = read
        self.chosen_as = evidence.declared(options.labels_chosen, reference)
        self.graded = replace(evidence.mean_of_judges(self.read.judges), reference=None)
        if self.chosen_as == "by_verdict" and len(self.read.judges) > 1:
            self.graded = stratified_by(self.graded, chooser(self.read.judges))
        self.graded = with_scores(self.graded, self.read.judges, earlier)
        self.skips_identical = reference is not None and reference.reading.skips_identical
        self.means: dict[str, Corrected] = {}
        self._clusters: dict[str, int] = {}
        asked = Coverage(options.confidence, options.sequential, options.budget)
        self.coverage = asked.given(table, reference)
        self.by_people = bool(table.is_reference.all())
        # A way of choosing that spreads over many systems may not show in any one of them.
        self.sample = sample or evidence.check_sample(self.read.judges, self.chosen_as)
        self.parts = self.graded.split(self.graded.side.system)
        self.absent = missing.absent_items(self.graded)
        labelled = ~np.isnan(self.graded.label)
        self.labels = {name: int(labelled[rows].sum()) for name, rows in self.parts.rows.items()}
        self.checked = max(sum(count >= FEWEST_LABELS for count in self.labels.values()), 1)
        if options.system is not None and options.system not in self.parts:
            raise unknown_name("system", options.system, tuple(self.parts))

    def estimation(self) -> Estimation:
        wanted = [name for name in self.parts if self.options.system in (None, name)]
        with ThreadPoolExecutor(_THREADS) as threads:
            systems = list(threads.map(self._whole_system, wanted))
        self.means = {name: self.means[name] for name in wanted}  # They finish in any order.
        systems = self._beside_other_labels(systems)
        systems.sort(key=_worst_last)
        return Estimation(
            calls=self._calls(),
            notices=(*self.read.notices, *self._notices(systems)),
            judges=tuple(one.judge for one in self.read.judges),
            systems=tuple(systems),
            sequential=self.coverage.looks,
            budget=self.coverage.budget,
            for_a_difference=self.skips_identical
            and any(is_partly_out_of_reach(self.parts[name]) for name in wanted),
            reversals=tuple(self._reversals(systems)),
            slices=tuple(self._slices(systems)) if self.options.by else (),
        )

    def _calls(self) -> CallCount:
        if self.options.system is None:
            return self.read.calls
        rows = self.read.table
        others = ~rows.a.system.equals(self.options.system) & ~np.isnan(rows.call.value)
        return with_excluded(self.read.calls, OTHER_SYSTEMS, int(np.count_nonzero(others)))

    def _means(self, part: Graded, lean: NotAsChosen | None = None, slices: int = 1) -> Corrected:
        among = 0 if part is self.graded else self.checked * slices
        return evidence.correct(part, self.chosen_as, self.coverage, lean=lean, among=among)

    def _whole_system(self, name: str) -> SystemEstimate:
        part = self.parts[name]
        means, self._clusters[name] = self._means(part, self.sample.lean), part.clusters
        self.means[name] = replace(means, alone=None)  # An interval holds a number for each item.
        return self._system(name, part, means, self.absent.get(name, 0))

    def _system(self, name: str, part: Graded, means: Corrected, absent: int = 0) -> SystemEstimate:
        judged, calibrated, grades = means.judged, means.calibrated, part.grades
        basis = _basis(means, part)
        steps = []
        if judged:
            scored = part.cluster[~np.isnan(part.score)]
            passes = (self.scale.pass_fail or grades.kind == "pass_fail") and not grades.cut
            steps.append(self._rate("as_judged", judged, scored, grades.judged, passes))
        if calibrated:
            on_scale = grades.labelled, grades.yes_or_no
            steps.append(self._rate("human_calibrated", calibrated, part.cluster, *on_scale))
        comparable = grades.kind != "two_scales"
        unknown = int(np.count_nonzero(part.incomplete)) + absent
        span = steps[-1].ci if basis == "labels" or (basis == "judge" and comparable) else None
        if span and unknown:
            span = self._with_unscored(span, part, basis, absent)
        record = SystemEstimate(
            system=name,
            metric=self.metric,
            steps=tuple(steps),
            basis=basis,
            labels=means.labels,
            span=span,
            unscored=unknown,
            kinder_by_id=means.kinder_by_id,
            by_people=self.by_people,
            lower_is_better=self.scale.negated,
            not_as_chosen=means.lean,
        )
        if basis != "labels" or calibrated is None:
            return record
        labelled = means.labels, count_items(part.cluster, ~np.isnan(part.label))
        worth = _worth(means, part)
        leniency = None
        if means.judged_as_sampled and comparable:
            gap = difference(means.judged_as_sampled, calibrated)
            leniency = _shown(gap, self.scale, len(part), steps[-1].items)
        return replace(
            record,
            labels_chosen=self.chosen_as or "random",
            labels_alone=_shown(means.alone, self.scale, *labelled) if means.alone else None,
            labels_worth=worth,
            labels_saved=worth and max(worth - means.labels, 0),
            leniency=leniency,
            is_partly_tuned=means.judged_as_sampled is not judged,
        )

    def _with_unscored(
        self, span: Bounds, part: Graded, basis: Basis, absent: int
    ) -> Bounds | None:
        part, items = missing.with_absent_items(part, absent)
        if basis == "labels":
            found = missing.by_people(part, self.chosen_as or "random", self.coverage, items)
        else:
            found = missing.as_judged(part, self.coverage, items)
        if found is None:
            return None
        low, high = sorted(map(self.scale.as_given, found.span))
        return hull(span, (low, high))

    def _rate(
        self, name: StepName, found: Interval, items: Ints, bounds: Bounds, is_pass_rate: bool
    ) -> Rate:
        return Rate(
            **vars(_shown(found, self.scale, len(items), count_items(items))),
            name=name,
            unit="share" if bounds == UNIT else "mean",
            is_pass_rate=is_pass_rate,
            lowest=min(map(self.scale.as_given, bounds)),
            highest=max(map(self.scale.as_given, bounds)),
        )

    def _beside_other_labels(self, systems: list[SystemEstimate]) -> list[SystemEstimate]:
        """Other systems' labels, or too few, correct nothing. A gate must allow for them."""
        if not any(one.basis == "judge" for one in systems) or not any(self.labels.values()):
            return systems
        done = {one.system: one for one in systems}
        others = [
            done.get(name) or self._whole_system(name)
            for name in self.parts
            if self.labels[name] >= FEWEST_LABELS
        ]
        sparse = self._rows_of(*(name for name, n in self.labels.items() if 0 < n < FEWEST_LABELS))
        ends = []
        if sparse.label_count >= FEWEST_LABELS:
            others.append(self._system("", sparse, self._means(sparse, self.sample.lean)))
        elif len(few := sparse.compared()):
            ends.append(self.scale.as_given(float((few.score - few.label).mean())))
        ends += [end for one in others if one.leniency for end in one.leniency.ci or ()]
        ends = [] if any(one.not_as_chosen for one in others) else ends
        return [allowing_for(ends, one) if one.basis == "judge" else one for one in systems]

    def _slices(self, systems: Sequence[SystemEstimate]) -> Iterator[SystemEstimate]:
        for system in systems:
            part = self.parts[system.system]
            slices = part.split(self.read.slices(part))
            # Labels that are uneven between slices can be random within each.
            lean = system.not_as_chosen
            if lean and lean.lean == "slices":
                lean = None
            for name, rows in slices.items():
                means = self._means(rows, lean, len(slices))
                absent = self.absent.get(system.system, 0) if rows is part else 0
                yield replace(self._system(system.system, rows, means, absent), slice=name)

    def _notices(self, systems: Sequence[SystemEstimate]) -> Iterator[Notice]:
        for one in systems:
            if lean := one.not_as_chosen:
                is_its_own = lean != self.sample.lean and len(systems) > 1
                yield not_as_chosen(replace(lean, system=one.system if is_its_own else None))
        asked = self.graded if self.options.system is None else self.parts[self.options.system]
        if not self.sample.lean:
            yield from self.sample.suspicions
        if self.skips_identical:  # The intervals let those answers hold any grade.
            yield identical_not_drawn("remark")
        yield from unscored([asked])
        for one in systems:
            absent = self.absent.get(one.system, 0)
            if absent > MOST_LEFT_OUT * len(self.parts.rows[one.system]):
                yield items_absent(one.system, self.metric, absent)
        if left := tuple(one.system for one in systems if one.basis == "other_labels"):
            yield labels_stay_with_their_system(self.metric, left, FEWEST_LABELS)

    def _reversals(self, systems: Sequence[SystemEstimate]) -> Iterator[Reversal]:
        """The judge's order, and its gap beyond people's, must both be more than chance."""
        known = [one for one in systems if one.basis == "labels" and len(one.steps) == 2]
        if len(known) < 2:
            return
        judged, people = (
            np.array([self.scale.as_given(one.steps[step].estimate or 0.0) for one in known])
            for step in (0, 1)
        )
        ahead, behind = judged[:, None] - judged, people - people[:, None]
        clash = np.where((ahead > 0) & (behind > 0), ahead * behind, 0)
        pairs = len(known) * (len(known) - 1) // 2
        enough = quantile(1 - (1 - self.options.confidence) / pairs)
        for flat in np.argsort(-clash, axis=None, kind="stable")[:_MOST_REVERSALS]:
            if clash.flat[flat] > 0:
                names = [known[index].system for index in divmod(flat, len(known))]
                yield from self._reversal(names[0], names[1], enough)

    def _reversal(self, first: str, second: str, enough: float) -> Iterator[Reversal]:
        one, other = self._on_the_same_items(first, second)
        if not (one.judged and other.judged and one.calibrated and other.calibrated):
            return
        if (lead := difference(one.judged, other.judged)).low <= 0:
            return
        gap = difference(other.calibrated, one.calibrated)
        comparable = self.graded.grades.kind != "two_scales"
        if standard_errors(combine(add, [lead, gap]) if comparable else gap) > enough:
            both = self._rows_of(first, second)
            shown = _shown(gap, Scale(), len(both), count_items(both.cluster))
            yield Reversal(
                metric=self.metric, judge_prefers=first, people_prefer=second, people_gap=shown
            )

    def _on_the_same_items(self, *names: str) -> list[Corrected]:
        """A system that has few of the items was measured with item numbers of its own."""
        if all(self._clusters[name] == self.graded.clusters for name in names):
            return [self.means[name] for name in names]
        both = self._rows_of(*names).compacted()
        return [self._means(both.take(both.side.system.equals(name))) for name in names]

    def _rows_of(self, *names: str) -> Graded:
        systems = self.graded.side.system
        return self.graded.take(np.isin(systems.codes, [*map(systems.names.index, names)]))


def allowing_for(leniencies: Sequence[float], system: SystemEstimate) -> SystemEstimate:
    """A system without labels, whose judge is that far off elsewhere. With none, it is anywhere."""
    span = None
    if leniencies and system.span:
        span = system.span[0] - max(*leniencies, 0), system.span[1] - min(*leniencies, 0)
        span = max(span[0], system.steps[0].lowest), min(span[1], system.steps[0].highest)
    return replace(system, basis="other_labels", span=span)


def _basis(means: Corrected, part: Graded) -> Basis:
    if means.calibrated is None:
        return "judge" if means.judged else "nothing"
    if means.lean:
        return "doubted"
    if not np.isnan(means.calibrated.estimate):
        return "labels"
    return "off_scale" if relation(part) > CLEARLY_RELATED else "blind"


def _worth(means: Corrected, part: Graded) -> int | None:
    """Wilson's interval for n random labels has a half width of about z x sd / sqrt(n + z^2)."""
    found = means.calibrated
    if found is None or means.labels == len(part):
        return None
    if means.alone and labels_of(part, found.confidence).is_even:
        return round(means.labels * (means.alone.width / found.width) ** 2)
    if part.grades.kind != "pass_fail" or not 0 < found.estimate < 1:
        return None
    z_squared = quantile(found.confidence) ** 2
    variance = found.estimate * (1 - found.estimate)
    return max(round(z_squared * (4 * variance / found.width**2 - 1)), 1)


def _shown(found: Interval, scale: Scale, n: int, items: int) -> Estimate:
    low, high = sorted(scale.as_given(float(end)) for end in (found.low, found.high))
    value = None if math.isnan(found.estimate) else scale.as_given(float(found.estimate))
    return Estimate(estimate=value, ci=(low, high), n=n, items=items)


def _worst_last(system: SystemEstimate) -> tuple[bool, float]:
    """Corrected and uncorrected figures are not of one kind, so the latter come after."""
    value = system.steps[-1].estimate if system.steps else None
    if value is None:
        return True, math.inf
    return len(system.steps) < 2, value if system.lower_is_better else -value
