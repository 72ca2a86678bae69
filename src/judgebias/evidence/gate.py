"""Computes an exit status from intervals and doubts. Status 0 means that every claim was shown.

It estimates nothing. A claim is shown if its whole interval clears the bar, and a pass needs every
claim. That is an intersection-union test, so a pass needs no correction for the number of claims.
Each claim does have its own chance of a false failure.

It takes for granted that the intervals are valid, and that whatever else could overturn them
arrives as a doubt.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from judgebias.model.notices import Notice, NoticeCode
from judgebias.model.results import Claim, Decision, Exit, Gate
from judgebias.stats.clustered import Bounds


def against(span: Bounds | None, above: float = -math.inf, below: float = math.inf) -> Decision:
    """Whether all of `span` lies within the bars, or all beyond one. None could be anywhere."""
    if span is None:
        return "inconclusive"
    low, high = span
    if low > above and high < below:
        return "better"
    return "worse" if high < above or low > below else "inconclusive"


def together(decisions: Iterable[Decision]) -> Decision:
    """One that is worse is enough. To be better, there must be some, and all must be.

    Since every claim must be shown, several need no stricter level than one to pass.
    """
    distinct = set(decisions)
    if "worse" in distinct:
        return "worse"
    return "better" if distinct == {"better"} else "inconclusive"


def gate(claims: Sequence[Claim], doubts: Sequence[Notice]) -> Gate:
    """A doubt that an option settles comes first, since a failure may be a misreading too."""
    decision = together(claim.decision for claim in claims)
    questions = [doubt for doubt in doubts if doubt.choices]
    stopped_by: Sequence[Notice] = ()
    if questions:
        status, stopped_by = Exit.BAD_INPUT, questions
    elif decision == "worse":
        status = Exit.FAILED
    elif not all(claim.judged for claim in claims):
        status = Exit.BAD_INPUT
    elif doubts or decision == "inconclusive":
        status, stopped_by = Exit.INCONCLUSIVE, doubts
    else:
        status = Exit.PASSED

    codes: list[NoticeCode] = [doubt.code for doubt in (*questions, *doubts)]
    for claim in claims:
        if claim.decision == "inconclusive":
            codes += claim.doubts or ["chance"]
    return Gate(exit=status, doubts=tuple(dict.fromkeys(codes)), stopped_by=tuple(stopped_by))
