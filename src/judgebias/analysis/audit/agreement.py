"""How often the judge agrees with the reference, and the reference with itself."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from judgebias import evidence
from judgebias.evidence.rates import share
from judgebias.evidence.statuses import Draft
from judgebias.model.columns import Floats
from judgebias.model.findings import AgreementFinding, Reason, Units
from judgebias.model.results import Estimate
from judgebias.pairing import Verdicts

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
    reason: Reason | None = None if found.agreement else "two_scales"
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


def agreement_on_pairs(verdicts: Verdicts, confidence: float) -> Draft:
    """Among the pairs on which both the judge and a person name a winner."""
    blank = _blank(verdicts.judge)
    if verdicts.pairs.reference is not None:
        verdicts = verdicts.take(verdicts.pairs.reference.votes > 0)
    if not verdicts or (reference := verdicts.pairs.reference) is None:
        return Draft(blank)
    item = verdicts.pairs.item
    calls = [verdicts.win_a, verdicts.win_b, 1 - verdicts.win_a - verdicts.win_b]
    votes = [reference.for_a, reference.for_b, reference.votes - reference.for_a - reference.for_b]
    decisive = Tally(*agreeing_votes(verdicts))
    figure = share(decisive.agreed, decisive.compared, item, confidence)
    if figure.estimate is None or figure.ci is None:
        return Draft(replace(blank, reason="only_ties"))

    several = [cast * (reference.votes > 1) for cast in votes]
    among_people = _among(several[:2])
    people = share(among_people.agreed, among_people.compared, item, confidence)
    chance = _chance(verdicts, votes)
    kappa = (figure.estimate - chance) / (1 - chance) if chance < 1 else None
    reason: Reason | None = None
    if figure.ci[1] < chance + _NEXT_TO_NONE * (1 - chance):
        reason = "worse_than_chance" if figure.ci[1] < min(chance, 0.5) else "no_better_than_chance"
    known = people if people.n else None
    tallies = decisive, _between(calls, votes), among_people, _among(several)
    details = _details(kappa, known, *(tally.counts() for tally in tallies))
    finding = replace(blank, **vars(figure), status="info", reason=reason, details=details)
    return Draft(replace(finding, kappa=kappa, among_people=known))


def agreeing_votes(verdicts: Verdicts) -> tuple[Floats, Floats]:
    """For each pair: the votes for the judge's winner, of those for either side if it has one."""
    votes = verdicts.pairs.reference
    for_a, for_b = (votes.for_a, votes.for_b) if votes else (0.0, 0.0)
    won_a, won_b = verdicts.win_a, verdicts.win_b
    return won_a * for_a + won_b * for_b, (won_a + won_b) * (for_a + for_b)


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


def _chance(verdicts: Verdicts, votes: list[Floats]) -> float:
    """Cohen's chance agreement. Among many systems, which side is a is arbitrary: it is half."""
    if any(np.ptp(side.system.codes) for side in (verdicts.pairs.a, verdicts.pairs.b)):
        return 0.5
    decided, voted = verdicts.win_a + verdicts.win_b, votes[0] + votes[1]
    total = float(decided @ voted)
    judge_a, people_a = float(verdicts.win_a @ voted) / total, float(decided @ votes[0]) / total
    return judge_a * people_a + (1 - judge_a) * (1 - people_a)
