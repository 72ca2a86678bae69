"""How often the judge agrees with the reference, and the reference with itself."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from judgebias import evidence
from judgebias.commands.audit.result import AgreementFinding
from judgebias.evidence.agreement import agreeing_votes
from judgebias.evidence.rates import share
from judgebias.evidence.statuses import Draft
from judgebias.model.findings import FindingReason, Units
from judgebias.model.results import Estimate
from judgebias.table.columns import Floats

# A kappa or a correlation whose whole interval is below this is as good as none.
_NEXT_TO_NONE = 0.2


@dataclass(frozen=True)
class Tally:
    """For each pair: comparisons of two opinions, and how many of them agree."""

    agreed: Floats
    compared: Floats

    def counts(self) -> list[float]:
        return [round(float(values.sum()), 6) for values in (self.agreed, self.compared)]


def agreement_on_scores(
    graded: evidence.Graded, units: Units, fair_sample: bool, tolerance: float, confidence: float
) -> Draft:
    """Response by response, by the figures that `validate` gives."""
    both = graded.compared()
    if not len(both):
        return Draft(_blank(graded.judge))
    found = evidence.agreement(graded, confidence)
    people = evidence.among_people(graded, confidence)
    among_people = people.agreement if people else None
    link, leniency = found.correlation or found.kappa, found.leniency
    reason: FindingReason | None = None if found.agreement else "two_scales"
    if fair_sample and link and link.ci and link.ci[1] < _NEXT_TO_NONE and np.ptp(both.label):
        reason = "worse_than_chance" if link.ci[1] < 0 else "no_better_than_chance"
    elif fair_sample and leniency and leniency.ci and leniency.ci[0] * leniency.ci[1] > 0:
        size = leniency.estimate or 0
        allowed = tolerance * units.span * units.usual
        reason = None if abs(size) <= allowed else "lenient" if size > 0 else "harsh"

    def counts(figure: Estimate | None) -> list[float]:
        return [round((figure.estimate or 0) * figure.n, 6), figure.n] if figure else [0, 0]

    kappa = found.kappa.estimate if found.kappa else None
    details = _details(
        kappa, among_people, *[counts(found.agreement)] * 2, *[counts(among_people)] * 2
    )
    finding = replace(
        _blank(graded.judge),
        **vars(found.agreement or Estimate()),
        status="info" if found.agreement else "not_measurable",
        reason=reason,
        kappa=kappa,
        among_people=among_people,
        graded=found,
        details=details | {"leniency": leniency, "correlation": found.correlation},
    )
    return Draft(finding)


def agreement_on_pairs(graded: evidence.Graded | None, judge: str, confidence: float) -> Draft:
    """Among the pairs on which both the judge and a person name a winner."""
    blank = _blank(judge)
    if graded is None or not (both := graded.compared()):
        return Draft(blank)
    found = evidence.agreement(both, confidence, ties="left_out")
    figure, reference = found.agreement, both.reference
    if figure is None or figure.ci is None or reference is None or both.tied is None:
        return Draft(replace(blank, reason="only_ties"))

    calls = [both.score - both.tied / 2, 1 - both.score - both.tied / 2, both.tied]
    votes = [reference.for_a, reference.for_b, reference.votes - reference.for_a - reference.for_b]
    several = [cast * (reference.votes > 1) for cast in votes]
    among_people = _among(several[:2])
    people = share(among_people.agreed, among_people.compared, both.item, confidence)
    kappa = found.kappa.estimate if found.kappa else None
    best = found.kappa.ci[1] if found.kappa and found.kappa.ci else 1.0
    reason: FindingReason | None = None
    if best < _NEXT_TO_NONE:
        reason = "worse_than_chance" if best < 0 and figure.ci[1] < 0.5 else "no_better_than_chance"
    known = people if people.n else None
    tallies = Tally(*agreeing_votes(both)), _between(calls, votes), among_people, _among(several)
    details = _details(kappa, known, *(tally.counts() for tally in tallies)) | {"ties": found.ties}
    finding = replace(blank, **vars(figure), status="info", reason=reason, details=details)
    return Draft(replace(finding, kappa=kappa, among_people=known))


def _blank(judge: str) -> AgreementFinding:
    return AgreementFinding(
        judge=judge,
        name="agreement",
        baseline=None,
        evidence="reference",
        status="not_measurable",
        reason="no_labels",
    )


def _details(
    kappa: float | None, people: Estimate | None, *counts: list[float]
) -> dict[str, object]:
    names = [f"{who}_reference{ties}" for who in ("with", "within") for ties in ("", "_and_ties")]
    return {
        "kappa": kappa,
        "reference_agreement": people,
        "counts": dict(zip(names, counts, strict=True)),
    }


def _between(calls: list[Floats], votes: list[Floats]) -> Tally:
    agreed = np.sum([call * vote for call, vote in zip(calls, votes, strict=True)], axis=0)
    return Tally(agreed, np.sum(calls, axis=0) * np.sum(votes, axis=0))


def _among(votes: list[Floats]) -> Tally:
    def couples(cast: Floats) -> Floats:
        return cast * np.maximum(cast - 1, 0) / 2

    return Tally(np.sum([couples(one) for one in votes], axis=0), couples(np.sum(votes, axis=0)))
