"""The function `compare`: its steps in order, and the result that users hold."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from judgebias.commands.compare import calculation, notices
from judgebias.commands.compare.calculation import Settings
from judgebias.commands.compare.layout import compare_layout
from judgebias.commands.compare.options import Options
from judgebias.commands.compare.result import Comparison
from judgebias.commands.compare.words import explain_compare, finding, gate_reason, headline
from judgebias.model.errors import InputError
from judgebias.model.results import Input, plain
from judgebias.model.steps import STEPS
from judgebias.report.document import Layout
from judgebias.table.makers import Own
from judgebias.table.verdict_table import Table
from judgebias.workflow.bars import ALL, by_metric, names_of, parsed
from judgebias.workflow.checks import check_between
from judgebias.workflow.command import command
from judgebias.workflow.gates import gate_of
from judgebias.workflow.loading import Loaded, load_for
from judgebias.workflow.options import Bars, OwnOption
from judgebias.workflow.own import parse_own
from judgebias.workflow.presented import Presented


class CompareResult(Presented, Comparison):
    """What `compare` returns: the `steps`, the judge's `lead`, the `doubts` and the `decision`."""

    _names: Mapping[str, str]
    """What a bar calls each metric."""

    def _layout(self) -> Layout:
        return compare_layout(self)

    def _rows(self) -> Iterable[object]:
        if len(self.metrics) < 2:
            return _figures(self)
        return [
            {"metric": one.metric, **plain(row)} for one in self.metrics for row in _figures(one)
        ]

    def require(
        self,
        rate: Bars | None = None,
        *,
        max_drop: Bars | None = None,
        trust_judge: bool | None = None,
    ) -> None:
        """Raise AssertionError unless the gate passes: by default, the one that was compared by.

        Args:
            rate: The win rate that the system must be shown to beat, or one for each metric.
            max_drop: For scores, the most by which the system may be worse than the baseline, or
                that for each metric.
            trust_judge: Takes the judge's word on a drop where there are no labels.
        """
        __tracebackhide__ = True
        parts = self.metrics or (self,)
        bars = _Gates.of(rate, max_drop, self.unpaired).for_metrics(self._names)
        if not bars:
            gated = [one for one in parts if one.gate is not None] or parts
            bars = {
                one.metric: (None, one.max_drop) if one.max_drop else (one.threshold, None)
                for one in gated
            }

        def held(part: Comparison) -> Comparison:
            if part.metric not in bars:
                return replace(part, gate=None)
            assert part.grounds
            trusted = part.grounds.trust_judge if trust_judge is None else trust_judge
            threshold, drop = bars[part.metric]
            redecided = calculation.held_to(part, threshold or 0.5, drop, trusted)
            return _gated(explain_compare(redecided))

        gate = _together([held(part) for part in parts], self.inputs).gate
        assert gate is not None
        self._insist(gate)


def _figures(record: Comparison) -> Sequence[object]:
    """The steps, or else the differences under the names of their keys."""
    if not record.unpaired:
        return record.steps
    names = ("score_difference", "controlled_difference", "calibrated_difference")
    return [{"name": name, **plain(gap)} for name in names if (gap := getattr(record, name))]


@command(Options)
def compare(options: Options) -> CompareResult:
    """Say whether one system is better than another, once the judge's biases are allowed for.

    Human labels on a random sample decide where there are any. Otherwise the judge's preference
    must hold against every doubt, such as its liking for length or for its own model.

    Example:
        >>> result = compare("judgebias-demo/verdicts.csv", system="new prompt")
        >>> result.lead, result.decision, [doubt.name for doubt in result.doubts]
        ('system', 'inconclusive', ['style'])
        >>> result.require(0.45)
    """
    _check(options)
    gates = _Gates.of(options.require, options.max_drop, options.unpaired)
    loaded = load_for(options, options.source, corrects=True, weighs=True)
    names = names_of(loaded.tables)
    bars = gates.for_metrics(names)
    parts: list[CompareResult] = []
    for one in loaded.by_metric():
        metric = one.tables[0].reading.metric
        rate, drop = bars.get(metric, (None, None))
        own = own_systems(one.single(), options.own)
        settings = replace(Settings(**vars(options)), require=rate, max_drop=drop, own=own)
        try:
            record = measure(one, settings)
        except InputError as refused:
            if one is loaded:
                raise
            raise notices.on_one_metric(metric, refused) from None
        record = explain_compare(record, one.command)
        parts.append(CompareResult._of(_gated(record) if metric in bars else record, one))
        parts[-1]._names = {metric: names[metric]}

    whole = _together(parts, loaded.inputs)
    if gates.by_name and len(parts) == 1:
        whole = replace(whole, metrics=tuple(parts))
    result = CompareResult._of(whole, loaded)
    result._names = names
    return result


def own_systems(table: Table, own: OwnOption) -> Own:
    only_people = table.is_reference.all()
    judged_rows = only_people | ~table.is_reference
    judges = table.judge.take(judged_rows.nonzero()[0]).counts()
    systems = {*table.a.system.names, *(table.b or table.a).system.names}
    return parse_own(own, {*judges, "human"} if only_people else judges, systems)


def measure(loaded: Loaded, settings: Settings) -> Comparison:
    record = calculation.compare(loaded.single(), loaded.reference, settings)
    return replace(record, inputs=loaded.inputs, warnings=loaded.warnings)


def _gated(record: Comparison) -> Comparison:
    parts = [one for one in record.metrics if one.gate is not None] or [record]
    claims = [calculation.claim_of(one.ruling) for one in parts if one.ruling]
    ungated = {one.metric for one in record.metrics if one.gate is None}
    stale = [notice for one in parts for notice in calculation.maybe_stale(one)]
    gate = gate_of(record, claims, gate_reason(record), ungated=ungated, if_passing=stale)
    record = replace(record, gate=gate)
    return replace(record, headline=headline(record))


def _together(parts: Sequence[Comparison], inputs: tuple[Input, ...]) -> Comparison:
    if len(parts) == 1:
        return parts[0]
    shared = tuple(text for text in parts[0].warnings if all(text in one.warnings for one in parts))
    whole = replace(calculation.of_metrics(parts), inputs=inputs, warnings=shared)
    if len({(one.system, one.baseline) for one in parts}) > 1:
        raise notices.metrics_differ_in_systems()
    whole = replace(whole, headline=headline(whole), reason=finding(whole))
    return _gated(whole) if any(one.gate is not None for one in parts) else whole


@dataclass(frozen=True)
class _Gates:
    rates: dict[str, float]
    drops: dict[str, float]

    @classmethod
    def of(cls, require: Bars | None, max_drop: Bars | None, unpaired: bool) -> _Gates:
        gates = cls(parsed("require", require, 0.5), parsed("max_drop", max_drop, 0.02))
        for rate in gates.rates.values():
            check_between("require", rate, 0, 1, "0.55 for a win rate of 55%")
            if unpaired and rate != 0.5:
                raise notices.no_win_rate(rate)
        for drop in gates.drops.values():
            check_between("max_drop", drop, 0, math.inf, "0.02 for 2 points of pass rate")
        if both := gates.rates.keys() & gates.drops.keys():
            raise notices.rate_and_drop(min(both))
        return gates

    @property
    def by_name(self) -> bool:
        return bool({*self.rates, *self.drops} - {ALL})

    def for_metrics(self, names: Mapping[str, str]) -> dict[str, tuple[float | None, float | None]]:
        """The win rate or the drop of each metric that has either."""
        rates = by_metric("require", self.rates, names)
        drops = by_metric("max_drop", self.drops, names)
        if both := rates.keys() & drops.keys():
            raise notices.rate_and_drop(min(both))
        return {metric: (rates.get(metric), drops.get(metric)) for metric in rates | drops}


def _check(options: Options) -> None:
    offset, limit, on = options.own_offset, options.own_limit, options.on
    check_between("match_within", options.match_within, 0, math.inf, "50")
    check_between("own_offset", offset, -1, 1, "0.07 for 7 points")
    check_between("own_limit", limit, max(offset or 0, 0), 1, "0.15 for 15 points", closed=True)
    if on is not None and on not in STEPS:
        raise notices.unknown_step(on)
    if options.unpaired and options.match_within is not None:
        raise notices.nothing_to_match()
    if on == "self_corrected" and offset is None:
        raise notices.step_needs_offset()
