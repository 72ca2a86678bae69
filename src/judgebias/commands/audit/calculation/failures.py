"""Failed calls, and whether they go with length or with a system."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from judgebias.commands.audit.result import Failures
from judgebias.stats.clustered import cluster_sums, score_statistic, two_sided_p
from judgebias.table.columns import Bools, Floats, Ints
from judgebias.table.verdict_table import Side

# Half of a report's 5% for length, and half for the systems together.
_LEVEL = 0.025
# Lengths that differ by less than this factor make no call fail.
_MATERIAL = 1.1


@dataclass(frozen=True)
class Attempted:
    """Pairs or responses, with one or two sides."""

    item: Ints
    sides: Sequence[Side]


def failure_report(
    reasons: Mapping[str, int], read: int, kept: Attempted, lost: Attempted
) -> Failures | None:
    calls = sum(reasons.values())
    if not calls:
        return None
    item = np.concatenate([kept.item, lost.item])
    failed = np.arange(len(item)) >= len(kept.item)
    with_length, lengths = False, (0.0, 0.0)
    systems: tuple[str, ...] = ()
    if 0 < len(lost.item) < len(item):
        if "length" in kept.sides[0].features:
            length = np.concatenate([_mean_length(kept), _mean_length(lost)])
            known = ~np.isnan(length)
            logs = np.log1p(np.abs(length[known]))
            if two_sided_p(_association(failed[known], logs, item[known])) < _LEVEL:
                of_failed, of_others = length[known & failed], length[known & ~failed]
                lengths = float(of_failed.mean()), float(of_others.mean())
                with_length = max(lengths) > _MATERIAL * min(lengths)
        systems = _failing_systems(kept, lost, failed, item)
    return Failures(
        calls=calls,
        share=calls / read,
        reasons=reasons,
        goes_with_length=with_length,
        goes_with_systems=systems,
        read=read,
        lengths=lengths,
    )


def _mean_length(attempted: Attempted) -> Floats:
    lengths = [side.features["length"] for side in attempted.sides]
    return sum(lengths[1:], lengths[0]) / len(lengths)


def _failing_systems(
    kept: Attempted, lost: Attempted, failed: Bools, item: Ints
) -> tuple[str, ...]:
    """`_association` of failing with each system's being there, for all of them in one pass."""
    names = kept.sides[0].system.names
    codes = np.hstack([[side.system.codes for side in one.sides] for one in (kept, lost)])
    # A system that is on both sides of a pair is there once.
    side, row = np.nonzero((codes != codes[0]) | (np.arange(len(codes)) == 0)[:, None])
    system, residual = codes[side, row], failed - failed.mean()
    rate = np.bincount(system, minlength=len(names)) / len(failed)
    by_item = cluster_sums(residual, item)
    sums = sparse.csr_array((residual[row], (system, item[row])), (len(names), len(by_item)))
    squares = (sums * sums).sum(axis=1) - rate * (2 * (sums @ by_item) - rate * (by_item @ by_item))
    statistic = sums.sum(axis=1) / np.sqrt(np.maximum(squares, 1e-6))
    critical = -special.ndtri(_LEVEL / len(names))
    return tuple(sorted(np.compress(statistic > critical, names).tolist()))


def _association(failed: Bools, values: Floats, item: Ints) -> float:
    if not len(values):
        return 0.0
    return score_statistic(cluster_sums((failed - failed.mean()) * (values - values.mean()), item))
