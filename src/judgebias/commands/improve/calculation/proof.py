"""What the held-out labels and the probes decide, and how many more labels would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from judgebias import evidence
from judgebias.commands.improve.calculation.split import CHOOSING
from judgebias.commands.improve.result import Gullibility
from judgebias.evidence.rates import estimate_of
from judgebias.evidence.sizes import BATCH, Sampling, about, more_needed
from judgebias.model.results import Decision, Estimate, Needs
from judgebias.stats.clustered import SIGNED, mean_interval
from judgebias.stats.holm import one_sided_level
from judgebias.table.columns import Floats, Labels

_WORTH_HAVING, _LEAST = 0.05, 0.01


@dataclass(frozen=True)
class Slips:
    """Of one probe, for each worthless response."""

    name: str
    items: Sequence[str]
    kinds: Sequence[str]
    """Empty where the probe has only one."""
    before: Floats
    """Whether it got past the original, or its share of the win."""
    after: Floats


def gullibility(probed: Sequence[Slips], confidence: float) -> tuple[Gullibility, ...]:
    """Each kind is tested one-sided, and all share one chance of a false alarm."""

    def parts(slips: Slips) -> Iterator[tuple[Slips, str]]:
        return ((slips, kind) for kind in ["", *sorted(set(slips.kinds) - {""})])

    tests = [part for slips in probed if len(slips.items) for part in parts(slips)]
    level = one_sided_level(confidence, len(tests))
    found = []
    for slips, kind in tests:
        rows = np.flatnonzero([not kind or one == kind for one in slips.kinds])
        before, after = slips.before[rows], slips.after[rows]
        items = Labels.of(slips.items[row] for row in rows.tolist()).codes
        change = mean_interval(after - before, items, level, bounds=SIGNED)
        found.append(
            Gullibility(
                name=slips.name,
                variant=kind or None,
                before=float(before.mean()),
                after=float(after.mean()),
                change=estimate_of(change, len(rows)),
                more_gullible=bool(change.low > 0),
            )
        )
    return tuple(found)


def decision_on(figure: Estimate | None) -> Decision:
    return evidence.against(figure.ci if figure else None, above=0)


def labels_to_tell(gain: Estimate | None, labels: int, confidence: float) -> Needs | None:
    """For a gain of the size seen or, if that is small, for one that would be worth having.

    Some of any further labels will choose, and add nothing to the proof.
    """
    if gain is None or gain.estimate is None or gain.ci is None:
        return None
    if gain.estimate <= 0 and gain.ci[1] < _WORTH_HAVING:
        return None
    target = max(gain.estimate, min(gain.ci[1], _WORTH_HAVING), _LEAST)
    sampling = Sampling(confidence=confidence)
    more = more_needed(gain, 0.0, truth=target, sampling=sampling, at_least=BATCH)
    if more is None:
        return None
    more = about(more / (1 - CHOOSING))
    return Needs(target=target, as_seen=target == gain.estimate, total=labels + more, more=more)
