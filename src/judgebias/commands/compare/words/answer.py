"""The answer and its reason: first what the data show, then what is still in doubt."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from judgebias.commands.compare.result import Doubt, Grounds, Ruling, Step, style_range
from judgebias.commands.compare.words.doubts import clause
from judgebias.commands.compare.words.figures import (
    ScoreUnits,
    bar,
    quoted,
    rate_with_interval,
    score_difference,
    worth,
)
from judgebias.model.numbers import percent
from judgebias.model.phrases import as_name
from judgebias.model.results import Estimate
from judgebias.model.steps import STEPS, StepName
from judgebias.model.text import Headed, Option, fill, joined

_WIDEST_TIE = 0.15
_NO_GAP = 1e-9  # What rounding leaves of two equal means.
_SIDES = {"better": "lies above", "worse": "lies below", "inconclusive": "includes"}
_DROP_SIDES = _SIDES | {"better": "lies within", "worse": "lies past"}
_GAP_SIDES = _SIDES | {"better": "excludes", "worse": "excludes"}


@dataclass(frozen=True)
class Answer:
    steps: Mapping[StepName, Step]
    grounds: Grounds
    ruling: Ruling

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        return tuple(replace(one, sentence=self._sentence(one)) for one in self.ruling.doubts)

    @property
    def finding(self) -> Headed:
        """The headline without its next step."""
        ruling = self.ruling
        if ruling.basis == "nothing":
            return Headed(self._nothing)
        if ruling.decision != "inconclusive":
            return Headed(self._lead(ruling.by_people), self._backing())
        # People have the first word, unless their labels are only too few to say anything.
        people = ruling.by_people and [doubt.cause for doubt in ruling.doubts] != ["unconfirmed"]
        if ruling.basis == "absent_step":
            rest = self._absent_step
        elif people and not self._overturned:
            # A win rate's interval stands in the lead, and says how much room there is.
            rest = joined([self._room(people) if ruling.in_scores else "", self._dissent()])
        else:
            rest = self.doubts[0].sentence if ruling.doubts else self._room(people)
        return Headed(self._lead(people), rest)

    @property
    def figure(self) -> str:
        """The clause with the lead's figure, for a sentence that has named the system."""
        if self.ruling.basis in ("nothing", "absent_step"):
            return ""
        return self._gives(self.ruling.by_people, self.grounds.system)

    @property
    def reason(self) -> str:
        """It stands without the headline, and gives the intervals."""
        ruling, grounds = self.ruling, self.grounds
        if ruling.basis == "nothing":
            return (
                self._nothing
                if grounds.unpaired
                else f"{self._nothing} Run the failed calls again."
            )
        if ruling.basis == "absent_step":
            return self._absent_step
        shown = [self.steps[name] for name in ruling.deciding] or [self._start]
        figures = ", and ".join(quoted(step, grounds) for step in shown)
        opening = f"The win rate of {grounds.system} is {figures}."
        if ruling.in_scores:
            how = STEPS["human_calibrated" if ruling.by_people else grounds.on or "as_judged"].where
            gap = score_difference(ruling.figure, grounds, ruling.by_people)
            opening = f"The difference, {grounds.system} less {grounds.baseline}, is {gap} {how}."
        unsaid = ruling.basis == "people" and not self._overturned
        doubts = [] if unsaid else [doubt.sentence for doubt in self.doubts]
        if ruling.basis == "judge" and doubts:
            return joined([opening, *doubts])
        which = "That interval" if len(shown) == 1 or ruling.in_scores else "The first interval"
        lies = f"{which} {self._lies()}."
        if ruling.decision == "inconclusive":
            return joined([opening, lies, self._dissent(), *doubts])
        return joined([opening, lies, self._backing(), *doubts[1:]])  # The backing has the first.

    @property
    def _start(self) -> Step:
        return style_range(self.steps)[0]

    @property
    def _nothing(self) -> str:
        if self.grounds.unpaired:
            return "One of the systems has no score, so there is no difference."
        return "No pair has a verdict, so there is no win rate."

    @property
    def _absent_step(self) -> str:
        return fill("{} names a step that this table cannot give.", Option("on", self.grounds.on))

    @property
    def _overturned(self) -> bool:
        """Whether the figure would decide, but for what is missing."""
        return any(doubt.cause in ("unscored", "unshared") for doubt in self.ruling.doubts)

    def _sentence(self, doubt: Doubt) -> str:
        text = clause(doubt, self.steps, self.grounds, self.ruling)
        return f"{text[0].upper()}{text[1:]}."

    def _lead(self, people: bool) -> str:
        ruling, system = self.ruling, self.grounds.system
        if ruling.max_drop is not None:
            drop = ScoreUnits.of(self.grounds, ruling.by_people).size(ruling.max_drop)
            verdict = {
                "better": f"There is no drop of more than {drop}",
                "worse": f"There is a drop of more than {drop}",
                "inconclusive": f"It is too early to rule out a drop of {drop}",
            }[ruling.decision]
            if people and ruling.decision == "better" and self._leader(people) == system:
                verdict = "There is a gain, not a drop"
        elif ruling.threshold != 0.5:
            required = bar(ruling, self.grounds)
            verdict = {
                "better": f"The result beats {required}",
                "worse": f"The result falls short of {required}",
                "inconclusive": f"It is too early to say whether {required} is met",
            }[ruling.decision]
            if ruling.decision == "better" and self._leader(people) is None:
                verdict = f"The result is no proven win, but beats {required}"
        elif leader := self._leader(people):
            gives = self._gives(people, leader)
            if ruling.decision == "inconclusive":
                return f"It is too early to call {as_name(leader)} the winner, although {gives}."
            return f"The winner is {as_name(leader)}: {gives}."
        else:
            verdict = "There is no clear winner"
        return f"{verdict}: {self._gives(people)}."

    def _shown(self, people: bool) -> tuple[Estimate, bool]:
        """The lead's figure, and whether it is a difference in score.

        Scores speak in scores, unless a win rate decides that says something else.
        """
        scoring, ruling = self.grounds.scoring, self.ruling
        if people or (ruling.basis == "step" and not ruling.by_people):
            return ruling.figure, ruling.in_scores
        if scoring:
            ahead = "system" if (scoring.difference.estimate or 0) > 0 else "baseline"
            if ruling.in_scores or (ruling.threshold == 0.5 and ruling.lead in (None, ahead)):
                return scoring.difference, True
        return self._start, False

    def _leader(self, people: bool) -> str | None:
        figure, in_scores = self._shown(people)
        if in_scores and not self.ruling.in_scores:
            figure, in_scores = self._start, False
        even = 0.0 if in_scores else 0.5
        low, high = figure.ci or (even, even)
        if low > even or high < even:
            return self.grounds.system if low > even else self.grounds.baseline
        return None

    def _gives(self, people: bool, named: str | None = None) -> str:
        """`named` is the system that "it" stands for, if the sentence has named one."""
        grounds = self.grounds
        both = grounds.system, grounds.baseline
        new, old = ("it" if name == named else as_name(name) for name in both)
        figure, in_scores = self._shown(people)
        where = ""
        if grounds.on and self.ruling.basis == "step" and not people:
            where = f"{STEPS[grounds.on].where} "
        if in_scores:
            who = "the human labels put" if people else f"{where}the judge puts"
            what = "pass rate" if ScoreUnits.of(grounds, people).pass_fail else "mean score"
            return f"{who} {new} {self._ahead(figure, people, old)} in {what}"
        who = "the human labels give" if people else f"{where}the judge gives"
        # Beside a doubt, an interval that looks decisive would mislead.
        doubted = named and self.ruling.decision == "inconclusive"
        rate = percent(figure.estimate or 0) if doubted else rate_with_interval(figure)
        if named == grounds.baseline:
            return f"{who} {new} a win rate of only {rate}"
        return f"{who} {new} a win rate of {rate}" + ("" if doubted else f" against {old}")

    def _ahead(self, difference: Estimate, people: bool, of: str = "") -> str:
        """3 points ahead of old"""
        gap = difference.estimate or 0
        size = ScoreUnits.of(self.grounds, people).gap(gap)
        if abs(gap) < _NO_GAP or size == "0 points":
            return f"level with {of or 'the other'}"
        if gap > 0:
            return f"{size} ahead of {of}" if of else f"{size} ahead"
        return joined([size, "behind", of])

    def _room(self, people: bool) -> str:
        """How large a gap or a drop the interval leaves room for."""
        grounds, ruling = self.grounds, self.ruling
        figure, in_scores = self._shown(people)
        low, high = figure.ci or (0.0, 1.0)
        if ruling.max_drop is not None:
            drop = ScoreUnits.of(grounds, people).at_most(abs(low))
            return f"The data leave room for a drop of {drop}." if low < 0 else ""
        if ruling.threshold != 0.5 or self._leader(people):
            return ""
        even, units, per_win = 0.5, ScoreUnits(pass_fail=True), 1.0
        # Flips, ties and leniency shrink every gap, so they make the judge's ties look too close.
        attenuation = 1.0 if grounds.design == "randomised" else grounds.attenuation
        if in_scores and grounds.scoring:
            attenuation = grounds.scoring.least_response
            even, units, per_win = 0.0, ScoreUnits.of(grounds, people), grounds.scoring.per_win
        if people:
            attenuation = 1.0
        margin = max(even - low, high - even)
        if margin < _WIDEST_TIE * per_win * attenuation:
            return f"Neither is ahead by more than {units.at_most(margin / attenuation)}."
        return "A large gap is still possible."

    def _lies(self) -> str:
        sides = _GAP_SIDES if self.ruling.in_scores else _SIDES
        if self.ruling.max_drop is not None:
            sides = _DROP_SIDES
        return f"{sides[self.ruling.side]} {bar(self.ruling, self.grounds)}"

    def _dissent(self) -> str:
        if self.ruling.dissent is None:
            return ""
        system = as_name(self.grounds.system)
        gives = f"gives {system} {percent(self._start.estimate or 0)}"
        if self.ruling.in_scores and self.grounds.scoring:
            gives = f"puts {system} {self._ahead(self.grounds.scoring.difference, people=False)}"
        else:
            _, controlled = style_range(self.steps)
            low, high = self.ruling.figure.ci or (0.0, 1.0)
            if controlled and low <= (self._start.estimate or 0) <= high:  # It errs only there.
                gives = f"gives {system} {quoted(controlled, self.grounds)}"
        return f"Do not quote the judge alone, which {gives}."

    def _backing(self) -> str:
        """What a decision rests on."""
        ruling, grounds = self.ruling, self.grounds
        if ruling.basis == "people":
            return self._dissent()
        if ruling.basis == "step":
            alone = fill("{} lets that step decide alone.", Option("on", grounds.on))
            return self.doubts[0].sentence if self.doubts else alone
        _, controlled = style_range(self.steps)
        holds = [STEPS[controlled.name].where] if controlled and len(ruling.deciding) > 1 else []
        winner = grounds.system if ruling.decision == "better" else grounds.baseline
        if grounds.favour and grounds.favour.own == winner:
            favour = worth(grounds.favour.limit, grounds)
            holds.append(f"if the judge favours its own model by {favour}")
        robust = f", though it holds even {' and '.join(holds)}" if holds else ""
        return f"That is only the judge's view{robust}."
