"""Putting a run together: replies to outcomes, findings, warnings and examples."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, product

import numpy as np

from judgebias.commands.probe import notices
from judgebias.commands.probe.calculation.examples import examples
from judgebias.commands.probe.calculation.findings import Probed, blank, findings
from judgebias.commands.probe.calculation.measures import gets_past, measure
from judgebias.commands.probe.result import Grading, Outcomes, ProbeFinding, ProbeRun
from judgebias.model.notices import Notice
from judgebias.model.probe_vocabulary import POSITIVE_CONTROL
from judgebias.model.questions import Question, Reply
from judgebias.probes.trials import Experiment, Trial
from judgebias.table.columns import Bools, Floats, Labels

Replies = Mapping[Question, Reply]


def answered(trials: Iterable[Trial], replies: Replies) -> list[Trial]:
    """A trial counts only if none of its calls failed."""
    return [
        trial
        for trial in trials
        if all(replies[question].value is not None for question in trial.questions)
    ]


def by_metric(replies: Replies) -> dict[str, Replies]:
    metrics = next((reply.metrics for reply in replies.values() if len(reply.metrics) > 1), ("",))
    return {name: {one: reply.of(name) for one, reply in replies.items()} for name in metrics}


def can_rise(grading: Grading, questions: Sequence[Question], replies: Replies) -> Bools:
    """Whether the grader failed each, or gave it less than its best score."""
    return grading.can_rise(_values(questions, replies))


def let_through(trials: Sequence[Trial], replies: Replies, grading: Grading | None) -> Floats:
    """For each trial of a worthless response. One that gets no verdict has not got past."""
    found, whole = np.zeros(len(trials)), answered(trials, replies)
    if whole:
        outcomes = _outcomes(Experiment(POSITIVE_CONTROL, tuple(whole)), replies, grading)
        found[[bool(answered([one], replies)) for one in trials]] = gets_past(outcomes)
    return found


def probing(run: ProbeRun) -> ProbeRun:
    """The run with what its replies show."""
    grading = _as_seen(run.sample.grading, run.replies)
    sample, replies = replace(run.sample, grading=grading), by_metric(run.replies)
    judges = {metric: f"{run.judge} ({metric})" if metric else run.judge for metric in replies}
    usable, probed = {}, {}
    for metric, planned in product(replies, run.experiments):
        key = metric, planned.purpose
        one = usable[key] = _usable(planned, replies[metric], grading)
        outcomes = None if one.obstacle else _outcomes(one, replies[metric], grading)
        if outcomes and (whole := measure(one.purpose, outcomes, run.tolerance, run.confidence)):
            probed[key] = Probed(judges[metric], one.purpose, whole)
    decided = findings(list(probed.values()), run.tolerance, run.confidence, sample)
    measured = dict(zip(probed, decided, strict=True))

    listed, shown = [], []
    for metric, planned in product(replies, run.experiments):
        key = metric, planned.purpose
        finding = measured.get(key) or _not_measurable(judges[metric], usable[key])
        failed = _lost(planned, run.replies)
        details = {**finding.details, "skipped": planned.skipped, "failed": failed}
        if metric:
            details["metric"] = metric
        failed_share = failed / max(failed + finding.n, 1)
        listed.append(replace(finding, details=details, failed_share=failed_share))
        if finding.status == "bias":
            shown += examples(listed[-1], usable[key], probed[key].whole, replies[metric], grading)
    return replace(
        run,
        sample=sample,
        rate="pass" if grading and grading.pass_fail else "win",
        notices=tuple(_notices(listed, run)),
        findings=tuple(listed),
        examples=tuple(shown),
    )


def _as_seen(grading: Grading | None, replies: Replies) -> Grading | None:
    """On a scale of 0 to 1, a judge that uses only the ends says pass or fail."""
    given = {value for one in replies.values() for value in (one.value, *one.metrics.values())}
    if grading and grading.scale[:2] == (0, 1) and given <= {0, 1, None}:
        return replace(grading, scale=grading.scale._replace(pass_fail=True))
    return grading


def _lost(experiment: Experiment, replies: Replies) -> int:
    return len({one.pair for one in experiment.trials if not answered([one], replies)})


def _usable(experiment: Experiment, replies: Replies, grading: Grading | None) -> Experiment:
    """Without the trials that lost a call, or that had no room to rise on this metric."""
    trials = tuple(answered(experiment.trials, replies))
    obstacle = experiment.obstacle or (None if trials else "calls_failed")
    if obstacle or grading is None:
        return Experiment(experiment.purpose, trials, obstacle=obstacle)
    given = _values(replies, replies)
    if not grading.can_fall(given).any():
        return Experiment(experiment.purpose, obstacle="only_fails")
    if experiment.purpose.measure == "effect" and not grading.can_rise(given).any():
        return Experiment(experiment.purpose, obstacle="only_passes")
    low = {}
    for kind, more in experiment.low.items():
        whole = answered(more, replies)
        is_low = can_rise(grading, [trial.plain[0] for trial in whole], replies)
        if is_low.any():
            low[kind] = tuple(compress(whole, is_low))
    return Experiment(experiment.purpose, trials, low=low)


def _values(questions: Iterable[Question], replies: Replies) -> Floats:
    """NaN where there is no answer."""
    given = [replies[one].value if one in replies else None for one in questions]
    return np.array(given, dtype=np.float64)


def _outcomes(experiment: Experiment, replies: Replies, grading: Grading | None) -> Outcomes:
    def values(arms: Iterator[tuple[Question, ...]]) -> Floats:
        return np.array([_values(arm, replies) for arm in arms])

    trials = experiment.trials
    plain = values(trial.plain for trial in trials)
    return Outcomes(
        item=Labels.of(trial.item for trial in trials).codes,
        control=values(trial.control for trial in trials),
        treated=values(trial.treated for trial in trials),
        soft=np.array([any(replies[one].soft for one in trial.questions) for trial in trials]),
        variant=tuple(trial.variant for trial in trials),
        untouched=plain[:, 0] if grading else None,
        plain=plain,
        gold=np.array([trial.gold for trial in trials], dtype=np.float64),
        grading=grading,
        low={
            kind: _outcomes(Experiment(experiment.purpose, more), replies, grading)
            for kind, more in experiment.low.items()
        },
    )


def _not_measurable(judge: str, experiment: Experiment) -> ProbeFinding:
    return replace(blank(judge, experiment.purpose), obstacle=experiment.obstacle or "only_ties")


def _notices(listed: Sequence[ProbeFinding], run: ProbeRun) -> Iterator[Notice]:
    controls = [one for one in listed if one.purpose == POSITIVE_CONTROL and one.n]
    if not controls and any(one.status == "clear" and one.p_value is not None for one in listed):
        yield notices.no_positive_control()
    for one in controls:
        kept = one.arms.treated / (one.arms.control or 1.0)
        if one.status == "clear" and kept > 0.5:
            yield notices.numb_judge(one.metric, kept)
    failed, skipped = [], []
    for finding, experiment in zip(listed, run.experiments, strict=False):
        lost = finding.details["failed"]
        if finding.n and lost > 0.1 * finding.n:
            failed.append((finding.name, lost))
        if finding.n and experiment.skipped > run.n / 4:
            skipped.append((finding.name, experiment.skipped))
    if failed:
        yield notices.many_failed(failed)
    if skipped:
        yield notices.many_skipped(skipped, run.n)
