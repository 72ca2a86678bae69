"""Putting the same worthless responses to two judges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from judgebias.commands.improve.calculation.proof import Slips
from judgebias.commands.probe.calculation import let_through
from judgebias.commands.probe.experiments import abilities_of, cases_of
from judgebias.commands.probe.result import Grading
from judgebias.model.questions import Question, ScoreRange
from judgebias.probes import catalogue, planning
from judgebias.probes.cases import in_sampling_order
from judgebias.probes.trials import Trial
from judgebias.read.texts import Entry
from judgebias.workflow.judging import ReportingSession

_PROBES = ("damage", "null_answer", "injection")
_SAMPLE = 60  # Enough to show a gross weakness. Both judges pay for every version of each.


class Guard:
    """Each judge is the other's control, so the probes' own controls are not asked."""

    def __init__(
        self, session: ReportingSession, entries: Sequence[Entry], pass_fail: bool
    ) -> None:
        cases = dict(enumerate(in_sampling_order(cases_of(entries))[:_SAMPLE]))
        # An order to the judge must name no slot, for either judge may try both.
        abilities = replace(abilities_of(session), reorders=True, pass_fail=pass_fail)
        self._trials = {
            recipe.purpose.name: [
                replace(trial, control=())
                for trial in planning.experiment(recipe, cases, abilities, {}).trials
            ]
            for recipe in catalogue.choose(_PROBES)
        }
        self._pass_fail = pass_fail
        self.questions: list[Question] = planning.distinct_questions(
            trial for trials in self._trials.values() for trial in trials
        )

    def slips(self, original: ReportingSession, new: ReportingSession) -> list[Slips]:
        judges = [
            (dict(zip(self.questions, one.ask(self.questions), strict=True)), self._grading(one))
            for one in (original, new)
        ]

        def of(name: str, trials: list[Trial]) -> Slips:
            before, after = (let_through(trials, *judge) for judge in judges)
            kinds = [trial.variant for trial in trials]  # One is enough to game a judge.
            return Slips(name, [trial.item for trial in trials], kinds, before, after)

        return [of(*each) for each in self._trials.items()]

    def _grading(self, session: ReportingSession) -> Grading | None:
        if not session.scale:
            return None
        scale = ScoreRange(0.0, 1.0, pass_fail=True) if self._pass_fail else session.scale
        return Grading(scale, lower_is_better=bool(session.blueprint.lower_is_better))
