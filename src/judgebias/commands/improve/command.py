"""The function `improve`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from judgebias.commands.improve import candidates, rewriting
from judgebias.commands.improve.budget import most_cost
from judgebias.commands.improve.candidates import Variant
from judgebias.commands.improve.labels import labelled
from judgebias.commands.improve.layout import improve_layout
from judgebias.commands.improve.options import Options
from judgebias.commands.improve.proving import with_proof
from judgebias.commands.improve.result import ORIGINAL, Candidate, Improvement
from judgebias.commands.improve.search import Search
from judgebias.commands.improve.setting import Setting, check_judges, setting
from judgebias.commands.improve.words import explained, provenance
from judgebias.evidence.gain import RANKED_BY
from judgebias.judge.blueprint import Blueprint
from judgebias.judge.notices import over_cap, starting
from judgebias.model.results import CallCount
from judgebias.model.usage import Cost
from judgebias.read.open.files import rereadable
from judgebias.read.reference import mapped_roles
from judgebias.read.source import Source
from judgebias.report.document import Layout
from judgebias.workflow.checks import check_count
from judgebias.workflow.command import command
from judgebias.workflow.deployed import whole_call
from judgebias.workflow.destination import check_distinct
from judgebias.workflow.judging import ReportingSession
from judgebias.workflow.presented import Presented
from judgebias.workflow.remembering import remember
from judgebias.workflow.saving import check_savable, save_judge
from judgebias.workflow.worksheet import files_used, open_worksheet


class ImproveResult(Presented, Improvement):
    """What `improve` returns: the `candidates`, the one `chosen`, its `gain` and the `decision`."""

    def _layout(self) -> Layout:
        return improve_layout(self)

    def _has_report(self) -> bool:
        return not self.dry_run

    def _rows(self) -> Iterable[object]:
        return self.candidates


@command(Options)
def improve(options: Options) -> ImproveResult:
    """Find a judge that agrees with people more, and prove it on labels that had no part in that.

    Two in five labelled items choose one candidate, and the others test it, once. It is
    `better` if its gain is shown there, and worthless responses do not get past it more often.

    Example:
        >>> rows = [{"response": f"It is {n}.", "human": n % 10 > 6} for n in range(200)]
        >>> def lenient(response):
        ...     return (int(response[-2]) + 5) / 15 if response[-2:-1].isdigit() else 0
        >>> result = improve(rows, lenient, scale="pass/fail")
        >>> result.decision, result.chosen, result.pass_at
        ('better', 'pass mark', 0.8)
    """
    check_count("seed", options.seed, 0)
    check_distinct(out=options.out, html=options.html, cache=options.cache or None)
    if options.rewriter is not None:
        rewriting.check_installed()
    source, reference = _sources(options)
    out = None if options.out is None else Path(options.out).expanduser().absolute()
    offered: list[Variant] = []

    def rivals(judge: Blueprint) -> list[Blueprint]:
        offered.extend(candidates.offered(options.candidate, judge))
        # That step may ask for a column of sources, and columns are read before any search.
        checking = [candidates.step("sources").applied(judge)] * candidates.has_prompt(judge)
        return [*(one.blueprint for one in offered), *checking]

    opening = open_worksheet(
        source,
        options.judge,
        "judge",
        options,
        rewriter=options.rewriter,
        rivals=rivals,
        html=options.html,
        labelled=reference is None,
    )
    with opening as (session, sheet):
        remember(options, source, source.doubts)
        check_judges(session, offered, sheet.entries[0].record.names)
        if out:
            files = files_used(options.judge, options, source, reference)
            for judge in (session.blueprint, *(one.blueprint for one in offered)):
                check_savable(judge, out, "out", files)
        labels = labelled(source, reference, sheet.entries, session, options.labels_chosen)
        ready = setting(session, offered, labels, options.seed)
        given = [session, *session.rivals[: len(offered)]]
        for one in given:
            one.forewarn(labels.questions)
        planned, known = most_cost(ready)
        has_ideas = bool(known) or session.can_rewrite
        is_open = has_ideas or ready.has_free_edits
        record = _planned(session, ready, options, planned if is_open else Cost())
        if is_open and session.dry_run:
            record = _previewed(record, session, ready, known, options.max_calls)
        elif is_open:
            record, best = _searched(record, session, ready, has_ideas)
            if out and record.decision == "better":
                best = replace(best, name="", tuned_on=ready.tuned_on)
                save_judge(saved := session.beside(best), out, provenance(record))
                record = replace(record, out=str(options.out), call=whole_call(saved.judge))
        of_calls = [
            *(notice for one in given for notice in one.notices()),
            *session.rewriter_notices(),
        ]
    record = replace(
        record,
        usage=session.usage,
        warnings=(*sheet.texts.warnings, *labels.warnings, *sheet.texts.notices),
        notices=(*record.notices, *of_calls),
    )
    return ImproveResult._of(explained(record, options))


def _sources(options: Options) -> tuple[Source, Source | None]:
    source = Source(rereadable(options.source), **options.how_to_read())
    if options.reference is None:
        return source, None
    reference = Source(options.reference, **options.how_to_read())
    source.options = replace(source.options, in_reference=mapped_roles(reference))
    return source, reference


def _planned(
    session: ReportingSession, ready: Setting, options: Options, planned: Cost
) -> Improvement:
    exam, labels = ready.exam, ready.exam.labelled
    return Improvement(
        calls=CallCount(),
        confidence=options.confidence,
        inputs=labels.inputs,
        notices=tuple(ready.notices()),
        judge=session.name,
        ranked_by=RANKED_BY[exam.kind],
        choosing_labels=len(ready.split.choosing),
        held_out_labels=len(ready.split.held_out),
        seed=options.seed,
        dry_run=session.dry_run,
        planned=planned,
        kind=exam.kind,
        yes_or_no=labels.graded.grades.yes_or_no,
        is_promptable=candidates.has_prompt(session.blueprint),
    )


def _previewed(
    record: Improvement,
    session: ReportingSession,
    ready: Setting,
    known: list[Variant],
    cap: int | None,
) -> Improvement:
    exam = ready.exam
    if cap is not None and record.planned.new > cap:
        record = replace(record, notices=(*record.notices, over_cap(cap)))
    first = exam.labelled.questions[ready.split.choosing[0]]
    listed = (
        Candidate(name=one.name or ORIGINAL, calls=exam.open(one.blueprint).cost([first]).calls)
        for one in (ready.original, *known)
    )
    return replace(record, candidates=tuple(listed), preview=session.preview(first))


def _searched(
    record: Improvement, session: ReportingSession, ready: Setting, has_ideas: bool
) -> tuple[Improvement, Blueprint]:
    session.check_cap(record.planned)
    if most := record.planned.new:
        session.tell(starting("the judge and its candidates", Cost(new=most), at_most=True))
    if not has_ideas and ready.only_passes_or_fails():
        return replace(record, calls=session.calls()), ready.original.blueprint
    search = Search(ready.exam, ready.original, ready.split.looks())
    if search.try_free() and session.gate() is None:
        search.try_all(ready.offered)
        if session.can_rewrite:
            search.try_rewritten(record.seed)
    record = with_proof(record, search, ready)
    # A candidate's failed calls are used: they are its errors.
    made, lost = session.usage.new + session.usage.cached, record.calls.excluded
    calls = CallCount(read=made, used=made - sum(lost.values()), excluded=lost)
    return replace(record, calls=calls), search.best.variant.blueprint
