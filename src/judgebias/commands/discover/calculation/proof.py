"""What experiments on a live judge make of the patterns from its logs."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from judgebias.commands.discover.result import Discovery, PatternFinding
from judgebias.commands.probe.result import ProbeFinding, ProbeRun
from judgebias.model.results import Estimate


def live_judge(record: Discovery, name: str) -> str | None:
    """Which of the logs' judges it is: the only one, or the one of its name."""
    logged = [one.judge for one in record.searched]
    same = [one for one in logged if one in (name, name.rpartition(":")[2])]
    return logged[0] if len(logged) == 1 else next(iter(same), None)


def with_experiments(
    record: Discovery, run: ProbeRun, proposals: Mapping[str, str], removed: Collection[str]
) -> Discovery:
    """A rewriter's `proposals` count only if they are shown. Biases come first."""
    own = live_judge(record, run.judge)
    logged = {one.name: one for one in record.findings}
    metric = record.inputs[0].metric if record.inputs else ""
    tried = [one for one in run.findings if one.metric == metric] or run.findings
    findings = dict(logged)
    for result in sorted(tried, key=lambda one: one.status == "bias"):
        sign = -1 if result.name in removed else 1
        effect = _effect(result, sign)
        found = logged.get(result.name) or PatternFinding(
            judge="",
            name=result.name,
            baseline=0.0,
            evidence="experiment",
            status="bias",
            pattern=proposals[result.name],
            kind="rewrite",
        )
        found = replace(found, experiment=effect, tried=result.status, among=result.arms.among)
        if run.on_scale and result.score_moved is not None:
            found = replace(found, score_moved=sign * result.score_moved)
        if result.status == "bias" and effect:
            moved = [one for one in run.examples if one.finding == result.name]
            found = replace(found, **vars(effect), status="bias", evidence="experiment")
            found = replace(found, unit="points", p_value=result.p_value, moved=tuple(moved[:1]))
            findings[result.name] = replace(found, judge=own or run.judge)
        elif result.name in logged:
            findings[result.name] = found
    ordered = sorted(findings.values(), key=lambda one: one.status != "bias")
    return replace(record, findings=tuple(ordered), rate=run.rate)


def _effect(result: ProbeFinding, sign: int) -> Estimate | None:
    if result.estimate is None or result.ci is None:
        return None
    low, high = sorted(sign * end for end in result.ci)
    return Estimate(estimate=sign * result.estimate, ci=(low, high), n=result.n, items=result.items)
