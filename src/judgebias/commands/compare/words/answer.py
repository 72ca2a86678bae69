"""The headline and the reason: first what the data show, then what is still in doubt."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from judgebias.commands.compare.result import Doubt, Grounds, Ruling, Step, style_range
from judgebias.commands.compare.words.doubts import clause
from judgebias.commands.compare.words.figures import (
    ScoreUnits,
    bar,
    quoted,
    score_difference,
    worth,
)
from judgebias.model.numbers import exact_percent, rounded
from judgebias.model.results import Estimate
from judgebias.model.steps import STEPS, StepName
from judgebias.model.text import Headed, Option, fill, joined

_WIDEST_TIE = 0.15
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

    def headline(self, remedy: str = "") -> Headed:
        ruling = self.ruling
        if ruling.basis == "nothing":
            return Headed(self._nothing)
        if ruling.decision != "inconclusive":
            gives = self._gives(ruling.by_people, self.grounds.system)
            return Headed(f"{self._decided()}: {gives}.", self._backing())
        # People have the first word, unless their labels are only too few to say anything.
        people = ruling.by_people and [doubt.cause for doubt in ruling.doubts] != ["unconfirmed"]
        rest = [self._against_the_bar(people)]
        if people and not self._overturned:
            rest.append(self._dissent())
        elif ruling.doubts:
            rest.append(f"But {self._clause(ruling.doubts[0])}.")
        return Headed(self._standing(people), joined([*rest, remedy]))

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
            return self._against_the_bar(people=False)
        shown = [self.steps[name] for name in ruling.deciding] or [self._start]
        figures = ", and ".join(quoted(step, grounds) for step in shown)
        opening = f"{grounds.system} wins {figures}."
        if ruling.in_scores:
            how = STEPS["human_calibrated" if ruling.by_people else grounds.on or "as_judged"].where
            gap = score_difference(ruling.figure, grounds, ruling.by_people)
            opening = f"{grounds.system} less {grounds.baseline} is {gap} {how}."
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
    def _overturned(self) -> bool:
        """Whether the figure would decide, but for what is missing."""
        return any(doubt.cause in ("unscored", "unshared") for doubt in self.ruling.doubts)

    def _sentence(self, doubt: Doubt) -> str:
        text = self._clause(doubt)
        return f"{text[0].upper()}{text[1:]}."

    def _clause(self, doubt: Doubt) -> str:
        return clause(doubt, self.steps, self.grounds, self.ruling)

    def _decided(self) -> str:
        ruling, new, old = self.ruling, self.grounds.system, self.grounds.baseline
        passed = ruling.decision == "better"
        if ruling.max_drop is not None:
            drop = ScoreUnits.of(self.grounds, ruling.by_people).size(ruling.max_drop)
            return f"{new} is {'at most' if passed else 'more than'} {drop} worse than {old}"
        if ruling.threshold == 0.5:
            return f"{new} is {ruling.decision} than {old}"
        required = f"the required {exact_percent(ruling.threshold)} against {old}"
        return f"{new} wins {'more' if passed else 'less'} than {required}"

    def _in_scores(self, people: bool) -> bool:
        """Scores speak in scores, unless a win rate decides that says something else."""
        scoring, ruling = self.grounds.scoring, self.ruling
        if not scoring or ruling.in_scores:
            return ruling.in_scores
        ahead = "system" if (scoring.difference.estimate or 0) > 0 else "baseline"
        return ruling.threshold == 0.5 and not people and ruling.lead in (None, ahead)

    def _gives(self, people: bool, subject: str | None) -> str:
        """`subject` is the system that "it" stands for, if the sentence has named one."""
        grounds, ruling = self.grounds, self.ruling
        names = sorted((grounds.system, grounds.baseline), key=lambda name: name != subject)
        one = "it" if subject else names[0]
        other = names[1]
        who = "people give" if people else "the judge gives"
        if self._in_scores(people) and grounds.scoring:
            means, units = grounds.scoring.means, ScoreUnits.of(grounds, people)
            shown = [means[name].human_calibrated if people else means[name] for name in names]
            if None in shown:
                gap = grounds.scoring.scale.as_given(ruling.figure.estimate or 0)
                side = "above" if (gap > 0) == (names[0] == grounds.system) else "below"
                return f"people put {one} {units.size(gap)} {side} {other}"
            values = [(mean or Estimate()).estimate or 0 for mean in shown]
            first, second = (units.mean(grounds.scoring.scale.as_given(mean)) for mean in values)
            what = "a pass rate" if units.pass_fail else "a mean"
            return f"{who} {one} {what} of {first}, and {other} {second}"
        decides = people or (ruling.basis == "step" and ruling.decision != "inconclusive")
        rate = (ruling.figure if decides else self._start).estimate or 0
        what = "a win rate of " if grounds.scoring else ""
        if subject == grounds.baseline:
            return f"{who} it {what}{rounded(1 - rate)}, and {other} {rounded(rate)}"
        where = f" {STEPS[grounds.on].where}" if decides and grounds.on and not people else ""
        return f"{who} {one} {what}{rounded(rate)}{where}"

    def _standing(self, people: bool) -> str:
        """Who is ahead, or by how little either can be."""
        grounds, ruling = self.grounds, self.ruling
        figure: Estimate = ruling.figure if people else self._start
        even, units, per_win = 0.5, ScoreUnits(pass_fail=True), 1.0
        # Flips, ties and leniency shrink every gap, so they make the judge's ties look too close.
        attenuation = 1.0 if grounds.design == "randomised" else grounds.attenuation
        if self._in_scores(people) and grounds.scoring:
            attenuation = grounds.scoring.least_response
            figure = ruling.figure if people else grounds.scoring.difference
            even, units, per_win = 0.0, ScoreUnits.of(grounds, people), grounds.scoring.per_win
        low, high = figure.ci or (0.0, 1.0)
        ahead, behind = ruling.lead == "system", ruling.lead == "baseline"
        if people or ruling.in_scores:
            ahead, behind = low > even, high < even
        if ahead or behind:
            leader = grounds.system if ahead else grounds.baseline
            return f"{leader} is ahead: {self._gives(people, leader)}."
        if people:
            attenuation = 1.0
        margin = max(even - low, high - even)
        tie = "clearly ahead"
        if margin < _WIDEST_TIE * per_win * attenuation:
            tie = f"ahead by more than {units.at_most(margin / attenuation)}"
        return f"Neither is {tie}: {self._gives(people, None)}."

    def _against_the_bar(self, people: bool) -> str:
        """Where the bar is not the one that says who is ahead."""
        ruling, grounds = self.ruling, self.grounds
        if ruling.basis == "absent_step":
            return fill("{} names a step that this table cannot give.", Option("on", grounds.on))
        if ruling.basis == "step" and not people:
            where = STEPS[ruling.deciding[0]].where
            return f"The interval {where} {self._lies()}."
        if (ruling.threshold == 0.5 and ruling.max_drop is None) or people != ruling.by_people:
            return ""
        if ruling.doubts and ruling.doubts[0].cause == "too_close":
            return ""
        return f"The interval {self._lies()}."

    def _lies(self) -> str:
        sides = _GAP_SIDES if self.ruling.in_scores else _SIDES
        if self.ruling.max_drop is not None:
            sides = _DROP_SIDES
        return f"{sides[self.ruling.side]} {bar(self.ruling, self.grounds)}"

    def _dissent(self) -> str:
        if self.ruling.dissent is None:
            return ""
        on = " on the size" if self.ruling.dissent == "size" else ""
        if self.ruling.in_scores and self.grounds.scoring:
            gap = score_difference(self.grounds.scoring.difference, self.grounds, people=False)
            gives = f"a difference of {gap}"
        else:
            gives = f"{self.grounds.system} {rounded(self._start.estimate)}"
            _, controlled = style_range(self.steps)
            if controlled and not controlled.extrapolated:
                gives += f", and {rounded(controlled.estimate)} {STEPS[controlled.name].where}"
        return f"The judge disagrees{on}: it gives {gives}."

    def _backing(self) -> str:
        """What a decision rests on."""
        ruling, grounds = self.ruling, self.grounds
        if ruling.basis == "people":
            return self._dissent()
        if ruling.basis == "step":
            alone = fill("{} lets that step decide alone.", Option("on", grounds.on))
            return joined([alone, *(doubt.sentence for doubt in self.doubts[:1])])
        holds = ["whether or not style is real quality"] if len(ruling.deciding) > 1 else []
        winner = grounds.system if ruling.decision == "better" else grounds.baseline
        if grounds.favour and grounds.favour.own == winner:
            favour = worth(grounds.favour.limit, grounds)
            holds.append(f"if the judge favours its own model by {favour}")
        robust = f"That holds {', and even '.join(holds)}." if holds else ""
        return joined([robust, "It is the judge's view: no random human labels back it."])
