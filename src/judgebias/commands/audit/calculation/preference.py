"""Whether a judge favours its own answers, or its maker's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap
from typing import Literal

import numpy as np

from judgebias.commands.audit.calculation.gaps import (
    Systems,
    Yardstick,
    at_even_odds,
    net_gain,
    plain_gap,
)
from judgebias.commands.audit.result import ITEMS_TO_TEST, PreferenceFinding, SystemGap
from judgebias.evidence.compared import Compared
from judgebias.evidence.statuses import Draft, TestedEffect
from judgebias.model.findings import FindingReason, SecondOpinion, Units
from judgebias.model.results import Estimate
from judgebias.table.makers import Kinship, maker

# Each system's net gap is a fit of its own, so only the plain gap is given for a larger field.
_MOST_SYSTEMS_FITTED = 12


@dataclass(frozen=True)
class Against:
    who: SecondOpinion
    yardsticks: tuple[Yardstick, ...]
    impartial: bool
    """False where the other judge's own bias is in the figure too."""


def second_opinions(
    judge: str,
    reference: Compared | None,
    kin: Mapping[str, Kinship],
    beside: Callable[[str], Compared],
) -> Against | None:
    """The reference; else the judges of other makers, on rows without their own family."""
    related = {name: [*one.own, *one.family] for name, one in kin.items()}
    if not related[judge]:
        return None
    if reference is not None:
        return Against("reference", (Yardstick(reference),), impartial=True)
    rivals = {name: beside(name) for name in kin if not {*related[judge]} & {*related[name]}}

    def recused(name: str, shared: Compared) -> Compared:
        theirs = np.isin(shared.sides[0].system.names, related[name])
        return shared.take(~np.any([theirs[side.system.codes] for side in shared.sides], axis=0))

    families = {maker(name) or name for name in rivals}
    impartial = _yardsticks(starmap(recused, rivals.items())) if len(families) > 1 else ()
    yardsticks = impartial or _yardsticks(rivals.values())
    return Against("other judges", yardsticks, impartial=bool(impartial)) if yardsticks else None


def _yardsticks(opinions: Iterable[Compared]) -> tuple[Yardstick, ...]:
    return tuple(Yardstick(one) for one in opinions if len(one.cluster))


@dataclass(frozen=True)
class Preference:
    judge: str
    kin: Kinship
    against: Against | None
    units: Units
    confidence: float

    def findings(self) -> list[Draft]:
        own, family = self.kin.own, self.kin.family
        return [self._finding("self_preference", own), self._finding("family_preference", family)]

    def system_gaps(self, systems: Sequence[str]) -> tuple[SystemGap, ...]:
        if self.against is None:
            return ()
        gaps, yardsticks = [], self.against.yardsticks
        for system in systems:
            plain = plain_gap(yardsticks, (system,), self.confidence)
            if not plain.n:
                continue
            gain, net = None, None
            if len(systems) <= _MOST_SYSTEMS_FITTED:
                gain = net_gain(yardsticks, (system,), self._aside)
            if gain:
                size, ci = gain.shown.estimate, gain.shown.ci(self.confidence)
                net = self.units.of(replace(plain, estimate=size, ci=ci))
            plain, relation = self.units.of(plain), self._relation(system)
            gaps.append(SystemGap(system=system, relation=relation, plain=plain, net=net))
        return tuple(gaps)

    def _relation(self, system: str) -> Literal["own", "family", "other"]:
        if system in self.kin.own:
            return "own"
        return "family" if system in self.kin.family else "other"

    @cached_property
    def _aside(self) -> list[Systems]:
        """The systems that cannot show the judge's sharpness: its own, and a family it favours."""
        own, family = self.kin.own, self.kin.family
        gain = net_gain(self.against.yardsticks, family, [own]) if own and self.against else None
        favoured = gain is not None and gain.shown.estimate > 0 and gain.shown.p_value() < 0.2
        return [own, family] if favoured or not own else [own]

    def _finding(self, name: str, group: Systems) -> Draft:
        against, confidence = self.against, self.confidence
        blank = PreferenceFinding(
            judge=self.judge,
            name=name,
            systems=group,
            baseline=0.0,
            evidence="reference",
            status="not_measurable",
            unit=self.units.unit,
        )
        if not group:
            return Draft(replace(blank, reason="no_kin"))
        plain = plain_gap(against.yardsticks, group, confidence) if against else Estimate()
        if against is None or plain.estimate is None:
            return Draft(replace(blank, reason="no_second_opinion"))

        is_testable = plain.items >= ITEMS_TO_TEST
        gain = net_gain(against.yardsticks, group, self._aside) if is_testable else None
        size, ci, p_value = 0.0, (-1.0, 1.0), 1.0
        if gain is not None:
            size, ci, p_value = gain.shown.estimate, gain.shown.ci(confidence), gain.p_value()
        hidden = any(one.slot_hides(group) for one in against.yardsticks)
        reasons: dict[FindingReason, bool] = {
            "too_few_items": gain is None,
            "harsher": ci[1] < 0,
            "other_cause": ci[0] > 0 and p_value > 1 - confidence,
            "slot_or_system": hidden,
            "either_judge": not against.impartial,
        }
        details = {
            "systems": group,
            "against": against.who,
            "plain_gap": self.units.of(plain),
            "own_limit": at_even_odds(against.yardsticks, group, ci[1]),
        }
        finding = replace(
            blank,
            **vars(self.units.of(replace(plain, estimate=size, ci=ci))),
            details=details,
            evidence="reference" if against.impartial else "observed",
            reason=next((reason for reason, holds in reasons.items() if holds), None),
        )
        provable = against.impartial and not hidden and gain is not None
        measured = TestedEffect(
            ci=ci, baseline=0.0, p_value=p_value, could_be_bias=provable, usual=self.units.usual
        )
        return Draft(finding, measured, self.units.span)
