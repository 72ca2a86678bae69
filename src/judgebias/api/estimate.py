"""`estimate`: each system's pass rate or mean, as judged and as people would give it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from typing import Unpack

from judgebias.analysis import estimate as analysis
from judgebias.api.checks import check_between, check_confidence, check_labels_chosen
from judgebias.api.destination import Destination
from judgebias.api.loading import load
from judgebias.api.presented import Presented
from judgebias.explain import refusals
from judgebias.explain.estimate import explained
from judgebias.model.errors import InputError
from judgebias.model.estimation import Estimation
from judgebias.model.grading import LabelsChosen, usual_scale
from judgebias.model.options import ReadKeywords, explains_reading
from judgebias.model.results import plain
from judgebias.model.text import Command, Option, fill


class EstimateResult(Presented, Estimation):
    """What `estimate` returns: `systems`, each with its `steps`."""

    def require(self, rate: float | None = None) -> None:
        """Raise AssertionError unless `--require RATE` would pass; by default, the threshold."""
        __tracebackhide__ = True
        gate = self.gate if rate is None else explained(_gated(self, rate), Command("label")).gate
        if gate is None:
            raise InputError("Say which rate is required, such as require(0.8).")
        self._insist(gate)

    def _rows(self) -> Iterable[object]:
        for one in (*self.systems, *self.slices):
            where = {"system": one.system, "metric": one.metric, "slice": one.slice}
            for step in one.steps:
                yield where | {"name": step.name, **plain(step), "labels": one.labels}


@explains_reading
@refusals()
def estimate(
    source: object,
    *,
    system: str | None = None,
    reference: object = None,
    labels_chosen: LabelsChosen | None = None,
    judge: str | None = None,
    by: str | None = None,
    require: float | None = None,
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
        require: The rate or mean that every system must be shown to beat. Sets `result.gate`;
            `result.require()` raises.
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
    record = replace(record, inputs=loaded.inputs, warnings=loaded.warnings)
    if require is not None:
        record = _gated(record, require)
    label = loaded.grading().given(system=system)
    return EstimateResult._of(explained(record, label), loaded, html)


def _gated(record: Estimation, rate: float) -> Estimation:
    """A bar that is not on the scale would make a gate that cannot fail, or cannot pass."""
    deciding = [one.steps[-1] for one in record.systems if one.steps]
    if any(step.lowest >= 0 and step.highest <= 1 for step in deciding):
        check_between("require", rate, 0, 1, "0.8")
    check_between("require", rate, -math.inf, math.inf, "3.5")
    if 0 < rate < 1 and any(step.lowest >= 1 for step in deciding):
        said = (
            "{} is a rate, but the scores are on a scale. Give a mean, or say what passes with {}."
        )
        raise InputError(fill(said, Option("require", rate), Option("pass_at")))
    for step in deciding:
        low, high = usual_scale(step.lowest, step.highest)
        if not low < rate < high:
            said = (
                "{} must be a mean between the ends of the scale, which seem to be {:g} and {:g}."
            )
            raise InputError(fill(said, Option("require", rate), low, high))
    return analysis.gated(record, rate)
