"""Which of several judges could be the best, and whether a panel would beat it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from judgebias.commands.validate.result import PanelTrial
from judgebias.evidence import Graded, as_estimate, mean_of_judges
from judgebias.evidence.gain import lead, needed, ranking_figure, shared
from judgebias.model.results import Estimate
from judgebias.stats.clustered import Interval
from judgebias.stats.holm import one_sided_level
from judgebias.stats.mover import difference

_SMALL_PANEL = 3
_MOST_RIVALS = 20
"""A judge meets only so many of the best, so that the work grows with the number of judges."""


@dataclass(frozen=True)
class Placing:
    graded: Graded
    worse_than: tuple[str, ...]
    behind: Estimate | None


def standings(judges: Sequence[Graded], confidence: float) -> list[Placing]:
    """Best first.

    The truly best judge meets each other one at most once, and can lose by chance only on one
    side. So each meeting is tested one-sided, at the error rate divided by their number.
    """
    if len(judges) == 1:
        return [Placing(judges[0], (), None)]
    rows = [needed(one) for one in judges]
    strict = one_sided_level(confidence, len(judges) - 1)

    @cache
    def own(judge: int, level: float) -> Interval | None:
        return ranking_figure(rows[judge], level)

    def ahead(one: int, other: int, level: float) -> Interval | None:
        if np.array_equal(rows[one].index, rows[other].index):
            first, second = own(one, level), own(other, level)
            return first and second and difference(first, second)
        return lead(rows[one], rows[other], level)

    def standing(judge: int) -> float:
        found = own(judge, confidence)
        return -found.estimate if found else np.inf

    order = sorted(range(len(judges)), key=standing)
    beaten: dict[int, list[str]] = {judge: [] for judge in order}
    leaders = enumerate(order[:_MOST_RIVALS], 1)
    for one, other in ((leader, rest) for place, leader in leaders for rest in order[place:]):
        if (gap := ahead(one, other, strict)) and not gap.low <= 0 <= gap.high:
            winner, loser = (one, other) if gap.low > 0 else (other, one)
            beaten[loser].append(judges[winner].judge)
    # Judges that saw different responses can rank otherwise where they meet.
    order.sort(key=lambda judge: bool(beaten[judge]) or own(judge, confidence) is None)
    return [
        Placing(
            judges[judge],
            tuple(beaten[judge]),
            as_estimate(ahead(order[0], judge, confidence), shared(rows[judge], rows[order[0]]))
            if judge != order[0]
            else None,
        )
        for judge in order
    ]


def panel_trial(best_first: Sequence[Graded], confidence: float) -> PanelTrial | None:
    """The better of two panels: the best three judges, and all. Two verdicts have no majority."""
    members = [rows for one in best_first if len((rows := needed(one)).compared())]
    if len(members) < 2 + (best_first[0].grades.kind in ("pass_fail", "pairs")):
        return None
    trials = []
    sizes = sorted({min(_SMALL_PANEL, len(members)), len(members)})
    for size in sizes:
        together = shared(_voting(members[:size]), members[0])
        figure = as_estimate(ranking_figure(together, confidence), together.compared())
        gain = lead(together, members[0], 1 - (1 - confidence) / len(sizes))
        if figure and (shown := as_estimate(gain, together.compared())):
            names = tuple(one.judge for one in members[:size])
            trials.append(PanelTrial(judges=names, figure=figure, gain=shown))
    return max(trials, key=lambda trial: trial.gain.estimate or 0, default=None)


def _voting(members: Sequence[Graded]) -> Graded:
    mean = mean_of_judges(members)
    if mean.grades.kind not in ("pass_fail", "pairs") or mean.grades.cut:
        return mean
    majority = np.heaviside((mean.score - 0.5).round(9), 0.5)
    return replace(
        mean, score=majority, tied=None if mean.tied is None else 1.0 * (majority == 0.5)
    )
