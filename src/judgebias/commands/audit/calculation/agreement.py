"""How often the judge agrees with the reference, and the reference with itself."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from judgebias import evidence
from judgebias.commands.audit.result import AgreementFinding
from judgebias.evidence.agreement import agreeing_votes
from judgebias.evidence.rates import share
from judgebias.evidence.statuses import Draft
from judgebias.model.findings import FindingReason, Units
from judgebias.model.grading import Agreement
from judgebias.model.results import Estimate
from judgebias.table.columns import Floats

# A kappa or a correlation whose whole interval is below this is as good as none.
_NEXT_TO_NONE = 0.2


Counts = list[float]
"""How many comparisons of two opinions agree, and how many there are."""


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
        side: FindingReason = "lenient" if size > 0 else "harsh"
        reason = None if abs(size) <= tolerance * units.span * units.usual else side

    def counts(figure: Estimate | None) -> Counts:
        return [round((figure.estimate or 0) * figure.n, 6), figure.n] if figure else [0, 0]

    # Single responses have no ties, so the counts with ties are the same.
    judge, others = counts(found.agreement), counts(among_people)
    details = _details(found, among_people, [judge, judge, others, others])
    finding = replace(
        _blank(graded.judge),
        **vars(found.agreement or Estimate()),
        status="info" if found.agreement else "not_measurable",
        reason=reason,
        of_responses=True,
        pass_fail=found.confusion is not None,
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
    best = found.kappa.ci[1] if found.kappa and found.kappa.ci else 1.0
    reason: FindingReason | None = None
    if best < _NEXT_TO_NONE:
        reason = "worse_than_chance" if best < 0 and figure.ci[1] < 0.5 else "no_better_than_chance"

    # Each is for a, for b and for a tie.
    calls = [both.score - both.tied / 2, 1 - both.score - both.tied / 2, both.tied]
    votes = [reference.for_a, reference.for_b, reference.votes - reference.for_a - reference.for_b]
    several = [cast * (reference.votes > 1) for cast in votes]
    decisive = _among(several[:2])
    people = share(*decisive, both.cluster, confidence)
    tallies = agreeing_votes(both), _between(calls, votes), decisive, _among(several)
    counts = ([round(float(values.sum()), 6) for values in tally] for tally in tallies)
    details = _details(found, people if people.n else None, counts) | {"ties": found.ties}
    return Draft(replace(blank, **vars(figure), status="info", reason=reason, details=details))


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
    found: Agreement, people: Estimate | None, counts: Iterable[Counts]
) -> dict[str, object]:
    names = [f"{who}_reference{ties}" for who in ("with", "within") for ties in ("", "_and_ties")]
    return {
        "kappa": found.kappa.estimate if found.kappa else None,
        "reference_agreement": people,
        "counts": dict(zip(names, counts, strict=True)),
    }


def _between(calls: list[Floats], votes: list[Floats]) -> tuple[Floats, Floats]:
    """For each pair: the comparisons of a call with a vote that agree, and all of them."""
    agreed = np.sum([call * vote for call, vote in zip(calls, votes, strict=True)], axis=0)
    return agreed, np.sum(calls, axis=0) * np.sum(votes, axis=0)


def _among(votes: list[Floats]) -> tuple[Floats, Floats]:
    """As `_between`, of one vote with another."""

    def couples(cast: Floats) -> Floats:
        return cast * np.maximum(cast - 1, 0) / 2

    return np.sum([couples(cast) for cast in votes], axis=0), couples(np.sum(votes, axis=0))
