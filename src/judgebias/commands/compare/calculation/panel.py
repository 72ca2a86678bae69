"""Several judges as one: who votes, their mean verdict, and how many votes that is worth."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from judgebias.commands.compare import notices
from judgebias.commands.compare.calculation.coverage import picked
from judgebias.commands.compare.result import PanelVote
from judgebias.model.grading import FEWEST_LABELLED_PAIRS
from judgebias.model.notices import Notice
from judgebias.model.results import Design
from judgebias.table.columns import Floats, Labels
from judgebias.table.makers import Kinship, Own, kinship
from judgebias.table.pairing import Paired, Pairs, Scored, Verdicts
from judgebias.table.pairing.records import asked, mean_over_judges, on_all
from judgebias.table.verdict_table import Table

# A panel has the first of these that any voter has.
_WEAKEST_FIRST: tuple[Design, ...] = (
    "unknown",
    "fixed",
    "randomised",
    "both_orders",
    "pooled",
    "pointwise",
)
_FEWEST_SHARED = 10


@dataclass(frozen=True)
class Seating:
    voters: tuple[str, ...]
    recused: tuple[str, ...]
    notices: tuple[Notice, ...]


def seat_by_kin(judges: Sequence[str], kin: Mapping[str, Kinship]) -> Seating:
    related = tuple(judge for judge in judges if kin[judge].own or kin[judge].family)
    if len(related) < len(judges):
        return Seating(tuple(judge for judge in judges if judge not in related), related, ())
    return Seating(related, (), (notices.ALL_JUDGES_RELATED,) if len(judges) > 1 else ())


def seat_graders(scored: Scored, kin: Mapping[str, Kinship]) -> Seating:
    """For arms, which have no pairs."""
    seating = seat_by_kin([one.judge for one in scored.judges if one.calls.any()], kin)
    silent = [one.judge for one in scored.judges if not one.calls.any()]
    warnings = [notices.off_panel_for_failures(silent)] if silent and seating.voters else []
    return replace(seating, notices=(*seating.notices, *warnings))


def seat(paired: Paired, kin: Mapping[str, Kinship]) -> Seating:
    """Judges stand aside for kinship with either system, one fixed order, or hand-picked pairs."""
    seating = seat_by_kin([one.judge for one in paired.judges if len(one)], kin)
    voters = [one for one in paired.judges if one.judge in seating.voters]
    warnings = list(seating.notices)
    one_order = [one.judge for one in voters if one.design in ("fixed", "unknown")]
    if 0 < len(one_order) < len(voters):
        voters = [one for one in voters if one.judge not in one_order]
        warnings.append(notices.off_panel_for_order(one_order))
    checkers = [one.judge for one in voters if picked(paired, [one])]
    rest = [one for one in voters if one.judge not in checkers]
    if checkers and asked(paired, rest).sum() >= 0.9 * asked(paired, voters).sum():
        voters = rest
        warnings.append(notices.off_panel_for_chosen_pairs(checkers))
    silent = [one.judge for one in paired.judges if not len(one)]
    if voters and silent:
        warnings.append(notices.off_panel_for_failures(silent))
    return Seating(tuple(one.judge for one in voters), seating.recused, tuple(warnings))


def separate_judges(table: Table, systems: tuple[str, str]) -> dict[str, tuple[str, ...]] | None:
    """Each system's judges, unless they share one. Several to a system cannot be matched up."""
    if not table.pointwise or len(table.judge.names) < 2:
        return None
    ours, theirs = (
        tuple(sorted(table.judge.take(np.flatnonzero(rows & ~table.is_reference)).counts()))
        for rows in map(table.a.system.equals, systems)
    )
    if not ours or not theirs or set(ours) & set(theirs):
        return None
    judges = {systems[0]: ours, systems[1]: theirs}
    if len(ours + theirs) > 2:
        raise notices.no_shared_judge(table.reading.sources, judges)
    return judges


def as_one_judge(
    table: Table, separate: Mapping[str, tuple[str, ...]], own: Own
) -> tuple[Table, Kinship]:
    """Only one judge's scores are ever set against each other, so the two share a name.

    Its kin are the systems that were scored by themselves, or by their family.
    """
    judges = {system: judge for system, (judge,) in separate.items()}
    both = " and ".join(judges.values())
    names = Labels.of(both if name in judges.values() else name for name in table.judge.names)
    each = {system: kinship(judge, tuple(judges), own) for system, judge in judges.items()}
    return replace(table, judge=names.take(table.judge.codes)), Kinship(
        own=tuple(system for system, kin in each.items() if system in kin.own),
        family=tuple(system for system, kin in each.items() if system in kin.family),
    )


def merged(voters: Sequence[Verdicts], pairs: Pairs) -> Verdicts:
    """Each pair's mean over the voters that judged it. `pairs` are all of the table's."""
    if len(voters) == 1:
        return voters[0]
    arrays = [name for name, value in vars(voters[0]).items() if isinstance(value, np.ndarray)]
    means: dict[str, Any] = {name: mean_over_judges(voters, name, pairs) for name in arrays}
    design = min((voter.design for voter in voters), key=_WEAKEST_FIRST.index)
    everything = replace(voters[0], judge="panel", design=design, pairs=pairs, **means)
    return everything.take(~np.isnan(everything.score))


def with_lost_votes(panel: Verdicts, voters: Sequence[Verdicts], paired: Paired) -> Verdicts:
    """A voter whose calls failed on a pair is missing from its mean, like a failed repeat."""
    if len(voters) == 1 or not any(len(paired.lost[one.judge]) for one in voters):
        return panel
    lost, votes = np.zeros((2, len(paired.pairs)))
    for one in voters:
        lost[paired.lost[one.judge].index] += 1
        votes[one.pairs.index] += 1
    share = (lost / np.maximum(lost + votes, 1))[panel.pairs.index]
    return replace(panel, lost=share + (1 - share) * panel.lost)


def panel_vote(seating: Seating, paired: Paired | None) -> PanelVote:
    """Kish's effective size, k / (1 + (k - 1) r), where r is the voters' mean correlation."""
    if paired is None:
        return PanelVote(judges=seating.voters, recused=seating.recused, independent_votes=None)
    pairs = paired.pairs
    scores = [on_all(one.score, one, pairs) for one in paired.judges if one.judge in seating.voters]
    people, labels = pairs.reference, None
    if people is not None and np.count_nonzero(people.votes) >= FEWEST_LABELLED_PAIRS:
        labels = people.mean
    correlations = [_correlation(*two, labels, pairs.weight) for two in combinations(scores, 2)]
    known = [value for value in correlations if value is not None]
    votes = 1.0 if len(scores) == 1 else None
    if known:
        votes = len(scores) / (1 + (len(scores) - 1) * max(float(np.mean(known)), 0.0))
    return PanelVote(
        judges=seating.voters,
        recused=seating.recused,
        independent_votes=votes,
        correlation_of="verdicts" if labels is None else "errors",
    )


def _correlation(
    one: Floats, other: Floats, labels: Floats | None, weight: Floats | None
) -> float | None:
    """Of what the labels leave unexplained in two judges' scores; without labels, of the scores."""
    columns = np.stack([one, other, np.zeros(len(one)) if labels is None else labels])
    known = ~np.isnan(columns).any(axis=0)
    if np.count_nonzero(known) < _FEWEST_SHARED:
        return None
    covariance = np.cov(columns[:, known], aweights=None if weight is None else weight[known])
    errors = covariance[:2, :2]
    if covariance[2, 2] > 1e-12:
        errors = errors - np.outer(covariance[2, :2], covariance[2, :2]) / covariance[2, 2]
    if errors.diagonal().min() < 1e-12:
        return None
    return float(errors[0, 1] / np.sqrt(errors[0, 0] * errors[1, 1]))
