"""Which periods there is something to say of, and in which order."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from judgebias.commands.estimate.result import Rate
from judgebias.commands.trend.result import Move, PeriodEstimate, Trend
from judgebias.commands.trend.words.figures import share_of_range, size

Kind = Literal["product", "judged", "judge", "unseen"]
"""Labels show that the product moved; the judge's figure moved, and no label says why; the judge's
gap to people changed; or it did because people's figure fell, though not beyond chance."""

_NOTICED = 0.01  # Of the scale.
_SOON = 3  # Periods with labels, within which these can bear out a move of the judge's figure.


@dataclass
class Moved:
    kind: Kind
    one: PeriodEstimate
    later: Sequence[PeriodEstimate]
    on_shared: bool
    """Whether its items have changed, so that its figure says little of the size of the move."""
    began: PeriodEstimate | None = None
    """Where the judge's figure moved, if these labels only bear that out."""
    settled_in: PeriodEstimate | None = None
    """The other way round."""

    @property
    def move(self) -> Move | None:
        return self.one.as_judged if self.kind in ("judged", "judge") else self.one.move

    @property
    def rate(self) -> Rate:
        return self.one.steps[0 if self.kind in ("judged", "judge") else -1]

    @property
    def change(self) -> float:
        return leniency(self.one) if self.kind == "judge" else size(self.move)

    @property
    def is_drop(self) -> bool:
        """Shown, or maybe."""
        return self.kind != "judge" and (self.change > 0) == self.one.lower_is_better

    @property
    def recovery(self) -> PeriodEstimate | None:
        """The rise that undid more than half of a drop."""
        for one in self.later if self.is_drop else ():
            rise = one.as_judged if self.kind == "judged" else one.move
            is_alike = self.kind == "judged" or one.compared_by == self.one.compared_by
            if not (self.move and rise and rise.status == "rise" and is_alike):
                continue
            if (rise.before + size(rise) - self.move.before) / self.change < 0.5:
                return one
        return None

    @property
    def is_news(self) -> bool:
        return all(one.open for one in self.later)


def leniency(one: PeriodEstimate) -> float:
    return (one.leniency_change and one.leniency_change.estimate) or 0.0


def moves(record: Trend) -> list[Moved]:
    """The gravest first."""
    found = [move for series in record.series() for move in _moves_in(series, record.tolerance)]
    return sorted(found, key=_gravity)


def _moves_in(series: Sequence[PeriodEstimate], tolerance: float) -> Iterator[Moved]:
    last, changed = None, other_items(series)
    for at, one in enumerate(series):
        if kind := _kind(one, tolerance):
            move = Moved(kind, one, series[at + 1 :], at in changed)
            if last and _bears_out(move, last):
                move.began, last.settled_in = last.one, one
            last = move
            yield move


def other_items(series: Sequence[PeriodEstimate]) -> list[int]:
    """Where a change on the shared items starts from a figure that no earlier period had."""
    found, low, high = [], math.inf, -math.inf
    for at, one in enumerate(series):
        if not (rate := one.step("as_judged")) or rate.estimate is None:
            continue
        move, slack = one.as_judged, _NOTICED * (rate.highest - rate.lowest)
        if move and move.paired and not low - slack <= move.before <= high + slack:
            found.append(at)
        if move is None or move.is_shown:
            low, high = math.inf, -math.inf
        low, high = min(low, rate.estimate), max(high, rate.estimate)
    return found


def _kind(one: PeriodEstimate, tolerance: float) -> Kind | None:
    if one.status in ("drop", "rise"):
        return "product" if one.compared_by == "labels" or one.by_people else "judged"
    if one.judge_moved:
        is_worse = (size(one.move) > 0) == one.lower_is_better
        is_peoples = -size(one.move) / leniency(one) > 0.5
        return "unseen" if is_worse and is_peoples and one.status != "clear" else "judge"
    # The judge's figure is so precise that it shows moves which no one would ask about.
    if one.as_judged and one.as_judged.is_shown:
        is_large = abs(share_of_range(size(one.as_judged), one.steps[0])) >= tolerance / 2
        return "judged" if is_large else None
    return None


def _bears_out(move: Moved, last: Moved) -> bool:
    if last.kind != "judged" or move.kind not in ("product", "judge"):
        return False
    between = last.later[: len(last.later) - len(move.later)]
    is_soon = sum(one.basis == "labels" for one in between) <= _SOON
    moved_again = move.one.as_judged is not None and move.one.as_judged.is_shown
    part = share_of_range(last.change, last.rate) / share_of_range(move.change, move.rate)
    return is_soon and not moved_again and part > 0.5


def _gravity(move: Moved) -> tuple[int, bool, bool, float]:
    """Drops that last, then other drops and what may be one, the judge's moves, and rises."""
    settled = move.settled_in or move.one
    if move.began:
        rank = 5
    elif settled.status == "drop":
        rank = 2 if move.recovery else 0
    elif move.is_drop and not move.settled_in:
        rank = 1 if move.is_news else 3
    else:
        rank = 5 if settled.status == "rise" else 4
    is_unproven = move.kind == "judged" and not move.settled_in
    return rank, not move.is_news, is_unproven, -abs(share_of_range(move.change, move.rate))
