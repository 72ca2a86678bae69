"""Running probes on an open judge: from cases to findings."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

from judgebias.commands.probe import notices, words
from judgebias.commands.probe.calculation import answered, by_metric, can_rise, probing
from judgebias.commands.probe.result import ENOUGH_MOVABLE, Grading, ProbeRun, ProbeSample
from judgebias.model.probe_vocabulary import Low, Requirement
from judgebias.model.questions import Question
from judgebias.model.results import CallCount
from judgebias.model.usage import Cost
from judgebias.probes import planning
from judgebias.probes.cases import Case, in_sampling_order
from judgebias.probes.catalogue import Recipe
from judgebias.probes.ruin import ruined_case
from judgebias.probes.trials import Experiment, Trial
from judgebias.read.names import FAULT
from judgebias.read.texts import Entry
from judgebias.table.pairing.tally import with_excluded
from judgebias.workflow.judging import ReportingSession

_SEARCHED = 4
"""How many samples' worth of further responses may be graded in search of failing ones."""
_FEWEST_FAILING = 30  # Fewer show only a huge effect, so responses are ruined as well.


def cases_of(entries: Sequence[Entry]) -> list[Case]:
    """A case's item is what its intervals count: the cluster, unless items are the larger unit."""
    items = {one.item for one in entries}
    by_cluster = items == {""} or len({one.cluster or one.item for one in entries}) <= len(items)
    return [
        Case((by_cluster and one.cluster) or one.item, one.question, one.systems, one.human)
        for one in entries
    ]


def run_probes(
    session: ReportingSession,
    cases: Iterable[Case],
    recipes: Sequence[Recipe],
    *,
    size: int,
    tolerance: float,
    confidence: float,
    pass_at: float | None = None,
    lower_is_better: bool | None = None,
) -> ProbeRun:
    """The findings of these probes on a sample of the cases; in a dry run, their cost alone."""
    ordered = in_sampling_order(cases)
    chosen = dict(enumerate(ordered[:size]))
    grading = _grading(session, pass_at, lower_is_better)
    session.forewarn([case.question for case in chosen.values()])
    sample = ProbeSample(len(chosen), len(ordered), len({c.item for c in chosen.values()}), grading)
    experiments, planned = _plan(session, recipes, chosen)
    run = ProbeRun(
        judge=session.name,
        n=sample.size,
        sample=sample,
        rate="pass" if grading and grading.pass_fail else "win",
        experiments=tuple(experiments),
        planned=planned,
        tolerance=tolerance,
        confidence=confidence,
        dry_run=session.dry_run,
        calls=CallCount(),
        findings=(),
    )
    helping = [
        recipe
        for recipe, one in zip(recipes, experiments, strict=True)
        if one.trials and one.purpose.measure == "effect" and one.purpose.harmful != "down"
    ]
    seeks_failing = grading is not None and bool(helping) and grading.ends[1] < math.inf
    if session.dry_run:
        if seeks_failing:
            spare = session.cost([case.question for case in ordered[size : size * (1 + _SEARCHED)]])
            each = planned.calls / run.n
            wanted, fewest = _wanted(run)
            most = spare.new + round(each * (wanted * max(len(session.metrics), 1) + fewest))
            run = replace(run, notices=(notices.may_seek_failing(most),))
        return words.dry_run(replace(run, preview=session.preview(ordered[0].question)))
    run = _asked(session, run)
    if grading and seeks_failing:
        run = _with_failing(session, run, helping, ordered, grading)
    used = {one for trial in answered(run.trials, run.replies) for one in trial.questions}
    run = replace(run, calls=_count_calls(session, used), usage=session.usage)
    return words.explained(probing(run))


def _grading(
    session: ReportingSession, pass_at: float | None, lower_is_better: bool | None
) -> Grading | None:
    if not (scale := session.scale):
        if pass_at is not None or lower_is_better:
            raise notices.needs_a_scale("lower_is_better" if lower_is_better else "pass_at")
        return None
    if pass_at is not None and not scale.low <= pass_at <= scale.high:
        raise notices.off_the_scale(pass_at)
    faults = [key for key in session.keys if FAULT.search(key)]
    if lower_is_better is None and faults:
        raise notices.unknown_direction(faults[0], one_of_several=bool(session.metrics))
    return Grading(scale, pass_at, bool(lower_is_better))


def _asked(session: ReportingSession, run: ProbeRun) -> ProbeRun:
    new = [one for one in planning.distinct_questions(run.trials) if one not in run.replies]
    return replace(run, replies={**run.replies, **dict(zip(new, session.ask(new), strict=True))})


def _wanted(run: ProbeRun) -> tuple[int, int]:
    """How many failing responses to look for, and below how many to add as many ruined ones."""
    fewest = min(_FEWEST_FAILING, run.n)
    return max(math.ceil(ENOUGH_MOVABLE * run.n), fewest), fewest


def _with_failing(
    session: ReportingSession,
    run: ProbeRun,
    recipes: Sequence[Recipe],
    ordered: list[Case],
    grading: Grading,
) -> ProbeRun:
    """A bias that helps cannot show on a pass. If the sample has few fails, find or make more."""
    wanted, fewest = _wanted(run)
    has_grade = {question for question, reply in run.replies.items() if reply.value is not None}
    graded = {at: case for at, case in enumerate(ordered[: run.n]) if case.question in has_grade}
    found = _failing(run, graded, grading)
    short = [metric for metric in found if len(found[metric]) < ENOUGH_MOVABLE * len(graded)]
    if not short or session.gate() is not None:
        return run
    step = math.ceil(run.n / 2)
    for start in range(run.n, min(len(ordered), run.n * (1 + _SEARCHED)), step):
        if min(map(len, found.values())) >= wanted:
            break
        batch = dict(enumerate(ordered[start : start + step], start))
        trials = [Trial(at, one.item, "", (), (), (one.question,)) for at, one in batch.items()]
        cost = session.cost([one.question for one in batch.values()])
        run = replace(run, screened=(*run.screened, *trials), planned=run.planned + cost)
        run = _asked(session, run)
        graded |= batch
        found = _failing(run, graded, grading)

    cases: dict[Low, dict[int, Case]] = {
        "failing": {at: graded[at] for metric in short for at in found[metric][:wanted]}
    }
    if min(map(len, found.values())) < fewest:
        cases["ruined"] = dict(enumerate(map(ruined_case, ordered[:fewest]), len(ordered)))
    for kind, some in cases.items():
        more, cost = _plan(session, recipes, some, chosen_by_grade=True)
        added = {one.purpose: {kind: one.trials} for one in more}
        experiments = [
            replace(one, low={**one.low, **added.get(one.purpose, {})}) for one in run.experiments
        ]
        run = replace(run, experiments=tuple(experiments), planned=run.planned + cost)
        run = _asked(session, run)
    return run


def _failing(run: ProbeRun, graded: Mapping[int, Case], grading: Grading) -> dict[str, list[int]]:
    """For each metric, the places of the responses with room to rise."""
    questions = [case.question for case in graded.values()]
    return {
        metric: list(compress(graded, can_rise(grading, questions, replies)))
        for metric, replies in by_metric(run.replies).items()
    }


def abilities_of(session: ReportingSession) -> planning.Abilities:
    """Found out by looking at the calls that a question would lead to."""
    judge = session.judge
    trial = Question("one", None if session.scale else "another")
    calls = judge.calls(trial)

    def cleaned(text: str, prompt: str) -> str:
        return judge.calls(Question(text, None, prompt))[0].question.first

    has: dict[Requirement, bool] = {
        "pairs": not session.scale,
        "prompt": session.sees_prompt,
        "endpoint": session.promptable,
        "rewriter": session.can_rewrite,
    }
    return planning.Abilities(
        has=frozenset(one for one in has if has[one]),
        reorders=any(call.question.first == trial.second for call in calls),
        pass_fail=bool(session.scale and session.scale.pass_fail),
        cleaner=cleaned,
    )


def _plan(
    session: ReportingSession,
    recipes: Sequence[Recipe],
    chosen: Mapping[int, Case],
    *,
    chosen_by_grade: bool = False,
) -> tuple[list[Experiment], Cost]:
    """Calls the rewriter, if there is one. A dry run stands the responses in for its rewrites."""
    requests = planning.rewrite_requests(recipes, chosen.values()) if session.can_rewrite else {}
    cost = session.rewrite_cost(list(requests)) if requests else Cost()
    rewrites: dict[str, str | None] = {}
    if session.dry_run and cost.new:
        rewrites = {request: f"? {text}" for request, text in requests.items()}
    elif requests:
        rewrites = dict(zip(requests, session.rewrite(list(requests)), strict=True))
    abilities = abilities_of(session)
    experiments = [
        planning.experiment(one, chosen, abilities, rewrites, chosen_by_grade=chosen_by_grade)
        for one in recipes
    ]
    trials = [trial for one in experiments for trial in one.trials]
    return experiments, cost + session.cost(planning.distinct_questions(trials))


def _count_calls(session: ReportingSession, used: set[Question]) -> CallCount:
    """In the model's own calls, of which a panel or a debiased judge makes several a question."""
    made = session.calls()
    counted = {call for question in used for call in session.judge.calls(question)}
    return with_excluded(made, "another call on the pair failed", made.used - len(counted))
