"""Sharing a draw among raters, so that their votes stay an unbroken run of it."""

from __future__ import annotations

from collections import defaultdict

from judgebias.commands.label.calculation.tally import Tally
from judgebias.model.survey import Step

_OVERDUE = 5
"""A unit is handed to another rater once this many after it have their votes."""
_GRACE, _LAST_CALL = 2, 8
"""Its new holder gets a little time too, but the analyses allow for only a short ragged end."""


class Dealer:
    """Raters go by their names in lower case. Nothing here has to outlast the server."""

    def __init__(self) -> None:
        self._held: dict[str, int] = {}
        self._due: dict[int, int] = {}
        self._undone: dict[str, dict[Step, str]] = defaultdict(dict)

    def step_for(self, who: str, tally: Tally) -> Step | None:
        if self._undone[who]:
            return next(reversed(self._undone[who]))
        if who not in self._held or not tally.unvoted(self._held[who]):
            if (place := self._deal(tally)) is None:
                return None
            self._held[who] = place
        return tally.unvoted(self._held[who])[0]

    def undone(self, who: str, step: Step) -> str | None:
        """The vote that this rater took back there."""
        return self._undone[who].get(step)

    def take_back(self, who: str, step: Step, vote: str) -> None:
        self._undone[who][step] = vote

    def voted(self, who: str, step: Step, tally: Tally) -> None:
        self._undone[who].pop(step, None)
        if tally.unvoted(step[0]):  # After a restart, the rest of a unit stays with its rater.
            self._held[who] = step[0]

    def _deal(self, tally: Tally) -> int | None:
        taken = {*self._held.values(), *(p for steps in self._undone.values() for p, _ in steps)}
        first = None
        for place in filter(tally.unvoted, range(len(tally.survey.units))):
            if place not in taken:
                return place
            if (beyond := tally.written_beyond(place)) >= self._due.get(place, _OVERDUE):
                self._due[place] = min(beyond + _GRACE, _LAST_CALL)
                return place
            first = place if first is None else first
        return first  # At the end no one waits for a rater who may have left.
