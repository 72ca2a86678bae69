"""Which of several judges could be the best, and whether a panel would beat it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np

from judgebias.commands.validate.result import PanelTrial
from judgebias.evidence import Graded, agreement_figure, as_estimate, mean_of_judges
from judgebias.model.grading import FigureName, GradeKind
from judgebias.model.results import Estimate
from judgebias.stats.clustered import Interval
from judgebias.stats.mover import difference

# Agreement would reward passing everything, and on a scale a constant offset is easily mended.
RANKED_BY: dict[GradeKind, FigureName] = {
    "pass_fail": "kappa",
    "scale": "correlation",
    "two_scales": "correlation",
    "pairs": "agreement",
}

_SMALL_PANEL = 3


@dataclass(frozen=True)
class Placing:
    graded: Graded
    worse_than: tuple[str, ...]
    behind: Estimate | None


def standings(judges: Sequence[Graded], confidence: float) -> list[Placing]:
    """Best first.

    The truly best judge meets each other one once, and can lose by chance only on one side. So
    each meeting is tested one-sided, at the error rate divided by their number.
    """
    if len(judges) == 1:
        return [Placing(judges[0], (), None)]
    rows = [_needed(one) for one in judges]
    strict = 1 - 2 * min((1 - confidence) / (len(judges) - 1), (1 - confidence) / 2)

    @cache
    def own(judge: int, level: float) -> Interval | None:
        return _figure(rows[judge], level)

    def lead(one: int, other: int, level: float) -> Interval | None:
        if np.array_equal(rows[one].index, rows[other].index):
            first, second = own(one, level), own(other, level)
            return first and second and difference(first, second)
        return _lead(rows[one], rows[other], level)

    def standing(judge: int) -> float:
        found = own(judge, confidence)
        return -found.estimate if found else np.inf

    order = sorted(range(len(judges)), key=standing)
    beaten: dict[int, list[str]] = {judge: [] for judge in order}
    for one, other in combinations(order, 2):
        if (gap := lead(one, other, strict)) and not gap.low <= 0 <= gap.high:
            winner, loser = (one, other) if gap.low > 0 else (other, one)
            beaten[loser].append(judges[winner].judge)
    # Judges that saw different responses can rank otherwise where they meet.
    order.sort(key=lambda judge: bool(beaten[judge]) or own(judge, confidence) is None)
    return [
        Placing(
            judges[judge],
            tuple(beaten[judge]),
            as_estimate(lead(order[0], judge, confidence), _shared(rows[judge], rows[order[0]]))
            if judge != order[0]
            else None,
        )
        for judge in order
    ]


def panel_trial(best_first: Sequence[Graded], confidence: float) -> PanelTrial | None:
    """The better of two panels: the best three judges, and all. Two verdicts have no majority."""
    members = [rows for one in best_first if len((rows := _needed(one)).compared())]
    if len(members) < 2 + (best_first[0].grades.kind in ("pass_fail", "pairs")):
        return None
    trials = []
    sizes = sorted({min(_SMALL_PANEL, len(members)), len(members)})
    for size in sizes:
        together = _shared(_voting(members[:size]), members[0])
        figure = as_estimate(_figure(together, confidence), together.compared())
        gain = _lead(together, members[0], 1 - (1 - confidence) / len(sizes))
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


def _needed(graded: Graded) -> Graded:
    """Unlabelled rows matter only where they tell how to weight the labelled ones."""
    return graded.compared() if graded.chosen == "random" else graded.take(~np.isnan(graded.score))


def _figure(graded: Graded, confidence: float) -> Interval | None:
    return agreement_figure(graded, RANKED_BY[graded.grades.kind], confidence)


def _shared(one: Graded, other: Graded) -> Graded:
    return one.take(np.isin(one.index, other.index))


def _lead(one: Graded, other: Graded, confidence: float) -> Interval | None:
    first, second = (_figure(_shared(a, b), confidence) for a, b in ((one, other), (other, one)))
    return first and second and difference(first, second)
