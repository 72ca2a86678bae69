"""The gate that the labels are for. It is that of `compare` or `estimate`, and theirs to report."""

from __future__ import annotations

import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from judgebias.commands.compare.command import CompareResult, compare
from judgebias.commands.estimate.command import EstimateResult, estimate
from judgebias.commands.label.drawing import systems_in
from judgebias.commands.label.notices import bar_on_two_of_many, cannot_pass
from judgebias.commands.label.options import Options
from judgebias.model.errors import InputError
from judgebias.model.notices import OF_LABELS, Notice
from judgebias.model.results import Exit
from judgebias.model.survey import Survey
from judgebias.model.text import Command
from judgebias.report.gates import asking
from judgebias.stats.sequential import FIRST_LOOK
from judgebias.workflow.loading import Loaded, with_votes
from judgebias.write.votes import line

GateResult = CompareResult | EstimateResult

_REHEARSED = 200


@dataclass(frozen=True)
class LabelGate:
    loaded: Loaded
    survey: Survey
    name: Literal["compare", "estimate"]
    keywords: dict[str, Any]

    @classmethod
    def of(cls, loaded: Loaded, survey: Survey, options: Options) -> LabelGate:
        system, baseline = survey.settings.system, survey.settings.baseline
        confidence = None if options.confidence == Options.confidence else options.confidence
        keywords: dict[str, Any] = {"system": system, "baseline": baseline}
        keywords |= {"require": options.require, "max_drop": options.max_drop}
        compares = options.max_drop is not None or not survey.criteria
        if not compares and baseline is not None:
            if len(systems_in(loaded)) > 2:
                raise bar_on_two_of_many()
            keywords |= {"system": None, "baseline": None}
        keywords["confidence"] = confidence
        given = {name: value for name, value in keywords.items() if value is not None}
        return cls(loaded, survey, "compare" if compares else "estimate", given)

    def command(self) -> Command:
        """It names the two systems that are compared, also where their names told which is new."""
        command, tried = self.loaded.command(self.name), self._rehearsal
        if isinstance(tried, CompareResult):
            command = command.given(system=tried.system, baseline=tried.baseline)
        return command.given(**self.keywords)

    def look(self, votes: Path) -> GateResult:
        analysis = compare if self.name == "compare" else estimate
        labelled = with_votes(self.loaded, votes)
        return analysis(labelled, reference=str(votes), judge=self.loaded.judge, **self.keywords)

    def may_be_decided(self, run: int) -> bool:
        """By the first `run` units of the draw."""
        if self.name == "compare":
            return run >= FIRST_LOOK
        units = self.survey.sample.units
        labels = Counter(unit.places[0].system for unit in units[:run])
        return min(labels[unit.places[0].system] for unit in units) >= FIRST_LOOK

    @cached_property
    def _rehearsal(self) -> GateResult:
        """On simulated votes. Without any, the bar would be held against the judge's scale."""
        survey = self.survey
        rows = [line(survey.columns)]
        for place in range(min(len(survey.units), _REHEARSED)):
            for step in survey.steps(place):
                choices = survey.choices(step[1])
                vote = choices[-(place // 2) % len(choices)]
                rows.append(line(survey.row(step, "simulated", vote).values()))
        with tempfile.TemporaryDirectory(prefix="judgebias-") as folder:
            (votes := Path(folder, "votes.csv")).write_bytes(b"".join(rows))
            return self.look(votes)

    def rehearse(self) -> list[Notice]:
        """Refuses now what the gate would refuse once people have voted."""
        gate = self._rehearsal.gate
        assert gate is not None
        # What is doubted of these labels says nothing of people's.
        read = self.loaded.doubts
        doubts = [one for one in gate.stopped_by if one.code not in OF_LABELS or one in read]
        if questions := [doubt for doubt in doubts if doubt.choices]:
            raise asking(questions)
        if gate.exit == Exit.BAD_INPUT and not gate.stopped_by:
            raise InputError(gate.reason)
        return [cannot_pass(doubt) for doubt in doubts if doubt in read]


def is_decided(result: GateResult) -> bool:
    """By people's labels. The judge's word can end a gate too, but that is no time to stop."""
    assert result.gate is not None
    if isinstance(result, CompareResult):
        rulings = [one.ruling for one in result.metrics or (result,) if one.gate is not None]
        claims = [(one.decision, one.by_people) for one in rulings if one]
    else:
        claims = [
            (one.claim.decision, one.basis == "labels") for one in result.systems if one.claim
        ]
    if result.gate.exit == Exit.FAILED:
        return ("worse", True) in claims
    return result.gate.passed and all(by_people for _, by_people in claims)
