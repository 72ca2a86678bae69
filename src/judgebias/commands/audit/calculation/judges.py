"""Every finding for every judge of one table, before statuses."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from judgebias import evidence
from judgebias.commands.audit.calculation.agreement import agreement_on_pairs, agreement_on_scores
from judgebias.commands.audit.calculation.associations import (
    by_length,
    correlation_with_score,
    share_of_wins,
)
from judgebias.commands.audit.calculation.excess import excess_finding
from judgebias.commands.audit.calculation.failures import Attempted, failure_report
from judgebias.commands.audit.calculation.position import order_findings, without_order
from judgebias.commands.audit.calculation.preference import Preference, second_opinions
from judgebias.commands.audit.options import Options
from judgebias.commands.audit.result import JudgeProfile, TableFacts
from judgebias.evidence.compared import Compared, ComparedPairs, ComparedScores, units_of
from judgebias.evidence.rates import mean_score, rate_of_side_a, swap_outcomes
from judgebias.evidence.statuses import Draft
from judgebias.model.findings import Units
from judgebias.model.notices import Notice
from judgebias.model.results import CallCount, Flip
from judgebias.model.vocabulary import FEATURES
from judgebias.table.makers import Kinship, Own, kinship
from judgebias.table.pairing import Paired, Scores, Verdicts, pair_up, score_up
from judgebias.table.pairing.records import attempted, count_items
from judgebias.table.pairing.tally import total_calls
from judgebias.table.verdict_table import Table


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """The options, with the judges' own systems worked out."""

    source: object = None
    own: Own = field(default_factory=dict)


@dataclass(frozen=True)
class Examined:
    drafts: list[Draft]
    profiles: list[JudgeProfile]
    calls: CallCount
    reference_labels: int
    notices: tuple[Notice, ...]
    labels_lean: bool
    flips: tuple[Flip, ...] = ()
    grades: evidence.Grades | None = None


def system_names(table: Table) -> list[str]:
    sides = [table.a] if table.b is None else [table.a, table.b]
    return sorted({name for side in sides for name in side.system.counts()})


def _beside_labels(paired: Paired) -> dict[str, evidence.Graded]:
    """By judge; empty without labels, which spares the work on a large table."""
    judges = paired.judges if paired.reference_labels else ()
    return {
        one.judge: evidence.of_pairs(one, attempted(paired, [one], one), paired) for one in judges
    }


@dataclass(frozen=True)
class Examination:
    table: Table
    reference: Table | None
    settings: Settings
    brief: bool = False
    """Leaves out the profiles, which slices do not show."""
    grades: evidence.Grades | None = None
    """The whole table's scale, where this is a slice of its scores."""

    def result(self) -> Examined:
        return self._of_scores() if self.table.pointwise else self._of_pairs()

    def _of_pairs(self) -> Examined:
        paired, confidence = pair_up(self.table, self.reference), self.settings.confidence
        graded = _beside_labels(paired)
        drafts, profiles = [], []
        for verdicts in paired.judges:
            judge, pairs, lost = verdicts.judge, verdicts.pairs, paired.lost[verdicts.judge]
            compared, preference = self._beside_votes(verdicts, paired)
            drafts += [
                *order_findings(verdicts, judge in paired.chose_second_order, confidence),
                *self._features(verdicts, compared, preference.units),
                *preference.findings(),
                agreement_on_pairs(graded.get(judge), judge, confidence),
            ]
            if self.brief:
                continue
            kept, failed = (Attempted(one.cluster, (one.a, one.b)) for one in (pairs, lost))
            read = paired.calls_by_judge[judge].read
            profile = replace(
                self._profile(kept, preference, Units()),
                design=verdicts.design,
                level=None if paired.anonymous else rate_of_side_a(verdicts, confidence),
                failures=failure_report(paired.failures[judge], read, kept, failed),
                swap=swap_outcomes(verdicts),
                by_length=by_length(verdicts, confidence),
            )
            profiles.append(profile)
        chosen = evidence.declared(self.settings.labels_chosen, self.reference)
        sample = evidence.check_sample([*graded.values()], chosen)
        notices = (*paired.notices, *sample.notices)
        labels, leans = paired.reference_labels, sample.lean is not None
        return Examined(drafts, profiles, paired.calls, labels, notices, leans, flips=paired.flips)

    def _of_scores(self) -> Examined:
        """Response by response; only votes on pairs are met with the pairs that scores imply."""
        table, settings = self.table, self.settings
        votes = self.reference if self.reference and not self.reference.pointwise else None
        scored = score_up(table, None if votes else self.reference)
        paired = pair_up(table, votes) if votes else None
        chosen = evidence.declared(settings.labels_chosen, self.reference)
        graded = evidence.of_scores(scored.judges, table.reading.scale.pass_fail)
        grades = self.grades or graded[0].grades
        graded = [replace(one, grades=grades) for one in graded]
        voted = _beside_labels(paired) if paired else {}
        sample = evidence.check_sample(list(voted.values()) if voted else graded, chosen)
        graded = evidence.as_chosen(graded, chosen or "random")
        units = units_of(grades)

        implied = {one.judge: one for one in paired.judges} if paired else {}
        answered = {one.judge: one.take(~np.isnan(one.score)) for one in scored.judges}
        drafts, profiles = [], []
        for scores, labelled in zip(scored.judges, graded, strict=True):
            judge, kept = scores.judge, answered[scores.judge]
            if paired and judge in implied:
                compared, preference = self._beside_votes(implied[judge], paired)
                agreement = agreement_on_pairs(voted.get(judge), judge, settings.confidence)
            else:
                compared, preference = self._beside_scores(kept, answered, labelled, units)
                agreement = agreement_on_scores(
                    labelled, units, not sample.lean, settings.tolerance, settings.confidence
                )
            drafts += [
                *without_order(judge, "pointwise"),
                *self._features(kept, compared, preference.units),
                *preference.findings(),
                agreement,
            ]
            if self.brief:
                continue
            lost = scores.take(np.isnan(scores.score))
            used, failed = (Attempted(one.cluster, (one.side,)) for one in (kept, lost))
            read = scored.calls_by_judge[judge].read
            profile = replace(
                self._profile(used, preference, units),
                level=mean_score(kept, grades.judged, table.reading.scale, settings.confidence),
                failures=failure_report(scored.failures[judge], read, used, failed),
            )
            profiles.append(profile)
        calls = total_calls(scored.calls_by_judge.values(), table.reading.excluded)
        matched = paired or scored
        strays = evidence.stray_scores(grades, table.reading.scale)
        notices = (*matched.notices, *sample.notices, *strays)
        labels, leans = matched.reference_labels, sample.lean is not None
        return Examined(drafts, profiles, calls, labels, notices, leans, grades=grades)

    def _beside_votes(self, mine: Verdicts, paired: Paired) -> tuple[Compared | None, Preference]:
        clusters = int(paired.pairs.cluster.max(initial=0)) + 1
        judges = {one.judge: one for one in paired.judges}
        compared = ComparedPairs.with_reference(mine, clusters)

        def beside(judge: str) -> Compared:
            return ComparedPairs.with_judge(mine, judges[judge], clusters)

        return compared, self._preference(mine.judge, compared, list(judges), beside, Units())

    def _beside_scores(
        self, mine: Scores, judges: Mapping[str, Scores], graded: evidence.Graded, units: Units
    ) -> tuple[Compared | None, Preference]:
        scale, clusters = graded.grades.judged, graded.clusters
        compared = ComparedScores.with_reference(mine, scale, graded.grades.labelled, clusters)

        def beside(judge: str) -> Compared:
            return ComparedScores.with_judge(mine, judges[judge], scale, clusters)

        return compared, self._preference(mine.judge, compared, list(judges), beside, units)

    def _preference(
        self,
        judge: str,
        compared: Compared | None,
        judges: list[str],
        beside: Callable[[str], Compared],
        units: Units,
    ) -> Preference:
        against = second_opinions(judge, compared, {one: self._kin[one] for one in judges}, beside)
        return Preference(judge, self._kin[judge], against, units, self.settings.confidence)

    def _features(
        self, judged: Verdicts | Scores, compared: Compared | None, units: Units
    ) -> Iterator[Draft]:
        tolerance, confidence = self.settings.tolerance, self.settings.confidence
        judge, kin = judged.judge, self._kin[judged.judge]
        for name in FEATURES:
            if isinstance(judged, Verdicts):
                yield share_of_wins(name, judged, confidence)
            else:
                yield correlation_with_score(name, judged, confidence)
            yield excess_finding(judge, name, compared, kin, units, tolerance, confidence)

    def _profile(self, used: Attempted, preference: Preference, units: Units) -> JudgeProfile:
        table, reading = self.table, self.table.reading
        given = table.call.value if table.ungraded is None else table.ungraded
        low, high = np.fmin.reduce(given, initial=np.inf), np.fmax.reduce(given, initial=-np.inf)
        facts = TableFacts(
            metric=reading.metric,
            systems=len(self._systems),
            has_texts=bool(table.a.text.any()),
            length_unit=reading.length_unit,
            blind_spots=reading.blind_spots,
            scale=reading.scale,
            given_range=(float(low), float(high)) if low <= high else (0, 1),
            verdicts=units,
            biases=preference.units,
        )
        return JudgeProfile(
            judge=preference.judge,
            design="pointwise",
            n=len(used.item),
            items=count_items(used.item),
            own=preference.kin.own,
            family=preference.kin.family,
            system_gaps=preference.system_gaps(self._systems),
            gaps_against=preference.against.who if preference.against else None,
            table=facts,
        )

    @cached_property
    def _systems(self) -> list[str]:
        return system_names(self.table)

    @cached_property
    def _kin(self) -> dict[str, Kinship]:
        reading, own = self.table.reading, self.settings.own
        return {
            judge: kinship(judge, self._systems, own, reading.models)
            if reading.named_systems or judge in own
            else Kinship((), ())
            for judge in (*self.table.judge.names, "human")
        }
