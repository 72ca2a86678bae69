"""The function `trend`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from judgebias.commands.estimate.command import checked_bars
from judgebias.commands.estimate.words import gate_reason as bars_reason, with_reasons
from judgebias.commands.trend import calculation, notices
from judgebias.commands.trend.layout import trend_layout
from judgebias.commands.trend.options import Options
from judgebias.commands.trend.result import Trend
from judgebias.commands.trend.words import concluded, explained, gate_reason
from judgebias.model.flags import Names
from judgebias.model.results import plain
from judgebias.report.document import Layout
from judgebias.workflow.bars import names_of, parsed
from judgebias.workflow.checks import comma_separated
from judgebias.workflow.command import command
from judgebias.workflow.gates import empty, gate_of
from judgebias.workflow.history import load_history
from judgebias.workflow.options import Bars
from judgebias.workflow.presented import Presented


class TrendResult(Presented, Trend):
    """What `trend` returns: `periods`, each with its `steps`, `change` and `status`."""

    def _layout(self) -> Layout:
        return trend_layout(self)

    def require(self, rate: Bars | None = None, *, trust_judge: bool | None = None) -> None:
        """Raise AssertionError unless the gate passes: the one that `trend` had, or else no drop.

        Args:
            rate: The rate or mean that the latest period must beat, or one for each metric.
            trust_judge: Takes the judge's word on a period without labels.
        """
        __tracebackhide__ = True
        bars, on_drop = parsed("require", rate, 0.8), False
        if not bars:
            gated = [one for one in self.now() if one.threshold is not None]
            bars = {self.metric_names[one.metric]: one.threshold or 0.0 for one in gated}
            on_drop = not bars or any(one.drop_claim for one in self.now())
        trusted = self.trust_judge if trust_judge is None else trust_judge
        gate = _gated(self, bars, on_drop, trusted).gate
        assert gate is not None
        self._insist(gate)

    def _rows(self) -> Iterable[object]:
        for one in self.periods:
            row = {name: getattr(one, name) for name in ("period", "metric", "system", "open")}
            judged, last = one.step("as_judged"), one.steps[-1] if one.steps else None
            yield row | {
                **(plain(last) if last else {}),
                "as_judged": judged.estimate if judged else None,
                "labels": one.labels,
                "change": one.change.estimate if one.change else None,
                "status": one.status,
                "judge_moved": one.judge_moved,
            }


@command(Options)
def trend(options: Options) -> TrendResult:
    """Follow the pass rate or mean that people would give, and say what moved and when.

    Each period is corrected by its own labels, and held against those before it. One small chance
    of a false alarm covers the whole history, however often this is run.

    Example:
        >>> result = trend("judgebias-demo/releases", over="release")
        >>> for one in result.periods:
        ...     if one.status == "drop":
        ...         print(one.period, one.metric, f"{one.change.estimate:+.2f}")
        v7 groundedness -0.16
    """
    bars, on_drop = parsed("require", options.require, 0.8), _fails_on_drop(options.fail_on)
    history = load_history(options, options.source, options.over, options.every, options.time_zone)
    loaded = history.loaded
    record = replace(
        calculation.trend(history.metrics, history.periods, options),
        time_zone=history.time_zone,
        inputs=loaded.inputs,
        warnings=loaded.warnings,
        metric_names=names_of([periods[0].table for periods in history.metrics]),
    )
    record = explained(record)
    if bars or on_drop:
        record = _gated(record, bars, on_drop, options.trust_judge)
    return TrendResult._of(concluded(record, loaded.grading()), loaded)


def _fails_on_drop(fail_on: Names | None) -> bool:
    if fail_on is None:
        return False
    if not (names := comma_separated(fail_on)):
        raise empty("fail_on", "drop")
    for name in names:
        if name not in ("drop", "any"):
            raise notices.only_drops(name)
    return True


def _gated(record: Trend, bars: Mapping[str, float], on_drop: bool, trust_judge: bool) -> Trend:
    each = checked_bars(bars, record.metric_names, record.now())
    record = calculation.held_to(record, each, on_drop, trust_judge)
    latest, of_bars = with_reasons(calculation.latest_of(record)), ""
    if any(one.claim for one in latest.systems):
        # It would otherwise name an option that a trend does not have.
        of_bars = bars_reason(replace(latest, sequential=True))
    reason = gate_reason(record, of_bars)
    claims = [claim for one in record.gated() for claim in (one.claim, one.drop_claim) if claim]
    ungated = set() if on_drop else record.metric_names.keys() - each.keys()
    lacking = each.keys() - {one.metric for one in record.now()}
    claims += [calculation.UNMEASURED] * len(lacking)
    stale = calculation.maybe_stale(record)
    found = [one for one in record.found if one.metric not in ungated]
    doubted = replace(record, notices=notices.gathered(found, record.latest))
    return replace(record, gate=gate_of(doubted, claims, reason, ungated=ungated, if_passing=stale))
