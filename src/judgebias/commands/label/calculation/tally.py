"""Which steps of a draw have a vote, by all the rows of a file of votes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from judgebias.model.survey import Step, Survey
from judgebias.model.votes import LEFT_SHARE, PASS_FAIL, PASS_OR_FAIL, Vote


class Tally:
    """A rater's last word on a step counts, under whichever table or draw it was said."""

    def __init__(self, survey: Survey, votes: Iterable[Vote]) -> None:
        self.survey = survey
        self._steps = {
            (*survey.asks(number), *sorted(unit.keys)): (place, number)
            for place, unit in enumerate(survey.units)
            for number in unit.criteria
        }
        self._last: dict[Step, dict[str, Vote]] = defaultdict(dict)
        self._here: set[tuple[Step, str]] = set()
        """Who has a row under this draw."""
        self._cast: dict[str, dict[Step, None]] = defaultdict(dict)
        """Each rater's votes that stand and were cast under this draw, oldest first."""
        for vote in votes:
            self.add(vote)

    def add(self, vote: Vote) -> None:
        step = self._steps.get((vote.criterion, vote.scale, *sorted(vote.keys)))
        who, sample = vote.rater.casefold(), self.survey.sample
        if step is None or not vote.fits(sample.units[step[0]].steps):
            return
        drawn = sample.tables[step[1]], sample.draw, sample.units[step[0]].stratum
        if is_here := (vote.table, vote.draw, vote.stratum) == drawn:
            self._here.add((step, who))
        last = self._last[step].get(who)
        if last is None or vote.time.earliest > last.time.earliest:  # A copy keeps its time.
            self._last[step][who] = vote
            self._cast[who].pop(step, None)
            if is_here and vote.value is not None and vote.time.lost is None:
                self._cast[who][step] = None

    def last(self, step: Step, rater: str) -> Vote | None:
        return self._last[step].get(rater.casefold())

    def standing(self, step: Step) -> list[Vote]:
        return [vote for vote in self._last[step].values() if vote.value is not None]

    def cast_by(self, rater: str) -> list[Step]:
        return list(self._cast[rater.casefold()])

    def unvoted(self, place: int) -> list[Step]:
        return [step for step in self.survey.steps(place) if not self.standing(step)]

    def to_copy(self) -> list[tuple[Step, Vote]]:
        """Votes of other tables and draws, as far as this draw runs on without a gap."""
        return [
            (step, vote)
            for place in range(self.run())
            for step in self.survey.steps(place)
            for vote in self.standing(step)
            if (step, vote.rater.casefold()) not in self._here
        ]

    def run(self) -> int:
        """How many units have all their votes, up to the first that has not."""
        size = len(self.survey.units)
        return next(filter(self.unvoted, range(size)), size)

    def done(self) -> int:
        return sum(not self.unvoted(place) for place in range(len(self.survey.units)))

    def written_beyond(self, place: int) -> int:
        return len({step[0] for step, _ in self._here if step[0] > place and self.standing(step)})

    def by_rater(self) -> Counter[str]:
        """Units, under one spelling of each name."""
        units: dict[str, set[int]] = defaultdict(set)
        spelling: dict[str, str] = {}
        for step in list(self._last):
            for vote in self.standing(step):
                units[spelling.setdefault(vote.rater.casefold(), vote.rater)].add(step[0])
        return Counter({rater: len(places) for rater, places in units.items()})

    def written(self, step: Step, vote: Vote) -> str:
        """The vote as this draw's cell would hold it: a pair may have changed sides."""
        assert vote.value is not None
        if vote.scale and vote.scale != PASS_OR_FAIL:
            return f"{vote.value:g}"
        value = vote.value if vote.keys == self.survey.units[step[0]].keys else 1 - vote.value
        words = PASS_FAIL if vote.scale else LEFT_SHARE
        return next(word for word, worth in words.items() if worth == value)
