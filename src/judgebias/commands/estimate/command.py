"""The function `estimate`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from judgebias.commands.estimate import calculation
from judgebias.commands.estimate.layout import estimate_layout
from judgebias.commands.estimate.options import Options
from judgebias.commands.estimate.result import Estimation, Rate, SystemEstimate
from judgebias.commands.estimate.words import explained, gate_reason, headline
from judgebias.model.errors import InputError
from judgebias.model.grading import usual_scale
from judgebias.model.results import Gate, plain
from judgebias.model.text import Command, Option, fill
from judgebias.report.document import Layout
from judgebias.workflow.bars import by_metric, names_of, parsed
from judgebias.workflow.checks import check_between
from judgebias.workflow.command import command
from judgebias.workflow.gates import gate_of
from judgebias.workflow.loading import load_for
from judgebias.workflow.options import Bars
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


@command(Options)
def estimate(options: Options) -> EstimateResult:
    """Estimate the pass rate or mean score that people would give each system.

    The judge grades every response and people grade a few. A system is corrected by the labels on
    its own responses alone, with the formula that fits the way in which they were chosen.

    Example:
        >>> (bot,) = estimate("judgebias-demo/grades.csv").systems
        >>> for step in bot.steps:
        ...     print(step.name, f"{step.estimate:.0%}")
        as_judged 81%
        human_calibrated 68%
    """
    bars = parsed("require", options.require, 0.8)
    loaded = load_for(options, options.source, corrects=True, weighs=True)
    record = calculation.estimate(loaded.tables, loaded.references, options)
    record = replace(
        record,
        inputs=loaded.inputs,
        warnings=loaded.warnings,
        trust_judge=options.trust_judge,
        metric_names=names_of([table for table in loaded.tables if table.pointwise]),
    )
    if bars:
        record = _held_to(record, bars, options.trust_judge)
    label = loaded.grading().given(system=options.system)
    if bars and not options.trust_judge:
        label = label.given(serve=True, require=options.require)
    record = explained(record, label)
    record = replace(record, gate=_gate(record) if bars else None)
    return EstimateResult._of(replace(record, headline=headline(record)), loaded)


def _held_to(record: Estimation, bars: Mapping[str, float], trust_judge: bool) -> Estimation:
    each = checked_bars(bars, record.metric_names, record.systems)
    return calculation.held_to(record, each, trust_judge)


def checked_bars(
    bars: Mapping[str, float], names: Mapping[str, str], systems: Iterable[SystemEstimate]
) -> dict[str, float]:
    """Each metric's bar."""
    each = by_metric("require", bars, names)
    for system in systems:
        if system.steps and system.metric in each:
            _check_bar(each[system.metric], system.steps[-1])
    return each


def _gate(record: Estimation) -> Gate:
    claims = [one.claim for one in record.systems if one.claim]
    ungated = {one.metric for one in record.systems if not one.claim}
    lacking = calculation.without_rows(record.systems)
    harmless = [notice for metric, notice in lacking.items() if metric in ungated]
    notices = [one for one in record.notices if one not in harmless]
    return gate_of(
        replace(record, notices=tuple(notices)),
        claims,
        gate_reason(record),
        ungated=ungated,
        if_passing=calculation.maybe_stale(record),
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
