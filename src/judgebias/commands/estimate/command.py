"""The function `estimate`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Unpack

from judgebias.commands.estimate import calculation as analysis
from judgebias.commands.estimate.layout import estimate_layout
from judgebias.commands.estimate.result import Estimation, Rate
from judgebias.commands.estimate.words import explained, gate_reason
from judgebias.model.errors import InputError
from judgebias.model.grading import LabelsChosen, usual_scale
from judgebias.model.options import ReadKeywords, explains_reading
from judgebias.model.results import Gate, plain
from judgebias.model.text import Command, Option, fill
from judgebias.report.document import Layout
from judgebias.workflow.bars import Bars, by_metric, names_of, parsed
from judgebias.workflow.checks import check_between, check_confidence, check_labels_chosen
from judgebias.workflow.destination import Destination
from judgebias.workflow.gates import gate_of
from judgebias.workflow.loading import load
from judgebias.workflow.presented import Presented


class EstimateResult(Presented, Estimation):
    """What `estimate` returns: `systems`, each with its `steps`."""

    def _layout(self) -> Layout:
        return estimate_layout(self)

    def require(self, rate: Bars | None = None, *, trust_judge: bool | None = None) -> None:
        """Raise AssertionError unless the gate passes: by default, the one that `estimate` had.

        Args:
            rate: The rate or mean to beat, or one for each metric, as in {"safety": 0.95}.
            trust_judge: Takes the judge's word on systems without labels.
        """
        __tracebackhide__ = True
        bars = parsed("require", rate, 0.8) or {
            self.metric_names[one.metric]: one.threshold
            for one in self.systems
            if one.threshold is not None
        }
        if not bars:
            raise InputError("Say which rate is required, such as require(0.8).")
        trusted = self.trust_judge if trust_judge is None else trust_judge
        self._insist(_gate(explained(_held_to(self, bars, trusted), Command("label"))))

    def _rows(self) -> Iterable[object]:
        for one in (*self.systems, *self.slices):
            where = {"system": one.system, "metric": one.metric, "slice": one.slice}
            for step in one.steps:
                yield where | {"name": step.name, **plain(step), "labels": one.labels}


@explains_reading
def estimate(
    source: object,
    *,
    system: str | None = None,
    reference: object = None,
    labels_chosen: LabelsChosen | None = None,
    judge: str | None = None,
    by: str | None = None,
    require: Bars | None = None,
    trust_judge: bool = False,
    sequential: bool = False,
    confidence: float = 0.95,
    executor: Executor | None = None,
    html: Destination | None = None,
    **reading: Unpack[ReadKeywords],
) -> EstimateResult:
    """Estimate the pass rate or mean score that people would give each system.

    The judge grades every response and people grade a few. A system is corrected by the labels on
    its own responses alone, with the formula that fits the way in which they were chosen.

    Args:
        source: Scores: a path, several paths, a frame or a list of dicts.
        system: Only this system.
        reference: People's grades of some of the responses, in any of those forms.
        labels_chosen: How the labelled responses were picked: "random", "by_verdict" (so many of
            each of the judge's grades) or "by_label" (so many of each human grade). Saved votes
            say it themselves. Without it, labels that are plainly not random decide nothing.
        judge: Only this judge's scores. Otherwise several judges are averaged.
        by: A column whose values are estimated apart as well.
        require: The rate or mean that every system must be shown to beat, or one for each metric,
            as in {"safety": 0.95, "tone": 0.8}. Sets `result.gate`; `result.require()` raises.
        trust_judge: Lets a system without human labels pass the gate on the judge's word.
        sequential: Gives wider intervals that stay valid however often you look again.
        confidence: The level of the intervals.
        executor: Reads many files in parallel.
        html: Also writes the report here.

    Example:
        >>> (bot,) = estimate("judgebias-demo/grades.csv").systems
        >>> for step in bot.steps:
        ...     print(step.name, f"{step.estimate:.0%}")
        as_judged 81%
        human_calibrated 67%
    """
    check_confidence(confidence)
    check_labels_chosen(labels_chosen)
    bars = parsed("require", require, 0.8)
    loaded = load(source, reference=reference, by=by, executor=executor, **reading)
    settings = analysis.Settings(
        system=system,
        judge=judge,
        by=by,
        labels_chosen=labels_chosen,
        sequential=sequential,
        confidence=confidence,
    )
    record = analysis.estimate(loaded.tables, loaded.references, settings)
    record = replace(
        record,
        inputs=loaded.inputs,
        warnings=loaded.warnings,
        trust_judge=trust_judge,
        metric_names=names_of([table for table in loaded.tables if table.pointwise]),
    )
    if bars:
        record = _held_to(record, bars, trust_judge)
    record = explained(record, loaded.grading().given(system=system))
    return EstimateResult._of(replace(record, gate=_gate(record) if bars else None), loaded, html)


def _held_to(record: Estimation, bars: Mapping[str, float], trust_judge: bool) -> Estimation:
    each = by_metric("require", bars, record.metric_names)
    for system in record.systems:
        if system.steps and system.metric in each:
            _check_bar(each[system.metric], system.steps[-1])
    return analysis.held_to(record, each, trust_judge)


def _gate(record: Estimation) -> Gate:
    claims = [one.claim for one in record.systems if one.claim]
    ungated = {one.metric for one in record.systems if not one.claim}
    lacking = analysis.without_rows(record.systems)
    harmless = [notice for metric, notice in lacking.items() if metric in ungated]
    notices = [one for one in record.notices if one not in harmless]
    return gate_of(
        replace(record, notices=tuple(notices)),
        claims,
        gate_reason(record),
        ungated=ungated,
        if_passing=analysis.maybe_stale(record),
    )


def _check_bar(bar: float, step: Rate) -> None:
    """A bar that is not on the scale would make a gate that cannot fail, or cannot pass."""
    if step.lowest >= 0 and step.highest <= 1:
        check_between("require", bar, 0, 1, "0.8")
    if 0 < bar < 1 and step.lowest >= 1:
        said = (
            "{} is a rate, but the scores are on a scale. Give a mean, or say what passes with {}."
        )
        raise InputError(fill(said, Option("require", bar), Option("pass_at")))
    low, high = usual_scale(step.lowest, step.highest)
    if not low < bar < high:
        said = "{} must be a mean between the ends of the scale, which seem to be {:g} and {:g}."
        raise InputError(fill(said, Option("require", bar), low, high))
