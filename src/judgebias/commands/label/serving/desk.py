"""What raters ask of the server: the next thing to read, and that a vote be kept."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from judgebias.commands.label import words
from judgebias.commands.label.calculation.dealing import Dealer
from judgebias.commands.label.calculation.tally import Tally
from judgebias.commands.label.serving.votes_file import VotesFile
from judgebias.model.results import plain
from judgebias.model.survey import Step, Survey
from judgebias.model.votes import UNDONE
from judgebias.write.votes import locked

View = dict[str, object]
"""All that a rater's page is told. It holds no vote but that rater's own."""
FINISHED: View = {"finished": True}


class NotAsked(ValueError):
    """A vote on something that this draw does not hold, or with a grade that it does not offer."""


class Desk:
    def __init__(self, survey: Survey, file: VotesFile, tell: Callable[[str], None]) -> None:
        self.survey, self.file, self.tell = survey, file, tell
        self.tally = Tally(survey, file.votes)
        self.changed = threading.Event()
        self.finished = False
        self._dealer, self._lock = Dealer(), threading.Lock()
        self._places = {unit.keys: place for place, unit in enumerate(survey.units)}

    @contextmanager
    def alone(self) -> Iterator[None]:
        """No vote is taken meanwhile, here or by another server, and the tally is the file's."""
        with self._lock, locked(self.file.path):
            if self.file.refresh():
                self.tally = Tally(self.survey, self.file.votes)
                self.changed.set()
            self._copy()
            yield

    def catch_up(self) -> None:
        """With another server's votes, which may be the ones that decide."""
        with self.alone():
            pass

    def view(self, rater: str) -> View:
        with self.alone():
            return self._view(rater)

    def cast(self, rater: str, keys: tuple[str, ...], number: int, vote: str) -> View:
        step = self._places.get(keys, -1), number
        if step[0] < 0 or step not in self.survey.steps(step[0]):
            raise NotAsked
        if vote not in (UNDONE, *self.survey.choices(number)):
            raise NotAsked
        with self.alone():
            if self.finished:
                return FINISHED | {"late": True}
            who, last = rater.casefold(), self.tally.last(step, rater)
            # The last word wins by its time, so that must advance even if the clock is set back.
            after = last.time.latest if last and math.isfinite(last.time.latest) else 0.0
            now = datetime.fromtimestamp(max(time.time(), after + 0.002), UTC)
            written = now.isoformat(timespec="milliseconds").replace("+00:00", "Z")
            if vote != UNDONE:
                self._write([self._row(step, rater, vote, written)])
                self._dealer.voted(who, step, self.tally)
                self._copy()
            elif last and step in self.tally.cast_by(rater):  # An undo may be sent twice.
                self._write([self._row(step, rater, vote, written)])
                self._dealer.take_back(who, step, self.tally.written(step, last))
            return self._view(rater)

    def _row(self, step: Step, rater: str, vote: str, when: str) -> dict[str, str]:
        # An apostrophe stops a spreadsheet from reading a name as a formula or a number.
        return self.survey.row(step, rater if rater[0].isalpha() else f"'{rater}", vote, when)

    def _copy(self) -> None:
        if self.finished:
            return
        self._write(
            [
                self._row(step, vote.rater, self.tally.written(step, vote), vote.time.written)
                for step, vote in self.tally.to_copy()
            ]
        )

    def _write(self, rows: Sequence[Mapping[str, str]]) -> None:
        if not rows:
            return
        votes, kept = self.file.add(rows)
        for vote in votes:
            self.tally.add(vote)
        self.changed.set()
        if kept:
            self.tell(words.rewritten(self.file.name, str(kept)))

    def _view(self, rater: str) -> View:
        who, tally, units = rater.casefold(), self.tally, self.survey.units
        if self.finished or (step := self._dealer.step_for(who, tally)) is None:
            return FINISHED
        own = tally.cast_by(rater)

        def described(one: Step) -> View:
            last = tally.last(one, rater)
            vote = tally.written(one, last) if last and last.value is not None else None
            return {"keys": units[one[0]].keys, "place": one[0], "number": one[1], "vote": vote}

        return {
            "done": tally.done(),
            "size": len(units),
            "unit": plain(units[step[0]]),
            "steps": [described(one) for one in self.survey.steps(step[0])],
            "number": step[1],
            "undone": self._dealer.undone(who, step),
            "last": described(own[-1]) if own else None,
        }
