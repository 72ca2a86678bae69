"""The function `improve`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from judgebias.commands.improve import candidates, notices, rewriting
from judgebias.commands.improve.budget import most_cost
from judgebias.commands.improve.calculation.split import Split, split
from judgebias.commands.improve.candidates import Variant
from judgebias.commands.improve.exam import Exam
from judgebias.commands.improve.guard import Guard
from judgebias.commands.improve.labels import Labelled, labelled
from judgebias.commands.improve.layout import improve_layout
from judgebias.commands.improve.options import Options
from judgebias.commands.improve.proving import with_proof
from judgebias.commands.improve.result import ORIGINAL, Candidate, Improvement
from judgebias.commands.improve.search import Search
from judgebias.commands.improve.words import explained, provenance
from judgebias.evidence.gain import RANKED_BY
from judgebias.judge.blueprint import Blueprint
from judgebias.judge.notices import over_cap, starting
from judgebias.model.item_hashes import is_among, item_hashes
from judgebias.model.questions import identifier
from judgebias.model.results import CallCount
from judgebias.model.text import Option
from judgebias.read.open.files import rereadable
from judgebias.read.reference import mapped_roles
from judgebias.read.source import Source
from judgebias.report.document import Layout
from judgebias.table.pairing.records import count_items
from judgebias.workflow.checks import check_count
from judgebias.workflow.command import command
from judgebias.workflow.destination import check_distinct
from judgebias.workflow.judging import ReportingSession, judge_files
from judgebias.workflow.presented import Presented
from judgebias.workflow.remembering import remember
from judgebias.workflow.saving import check_savable, save_judge
from judgebias.workflow.worksheet import open_worksheet

_FEWEST_A_SIDE = 10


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
    )
    with opening as (session, sheet):
        remember(options, source, source.doubts)
        _check_judges(session, offered, sheet.entries[0].record.names)
        if out:
            files = [one.path for it in (source, reference) if it for one in it.files if one.path]
            for judge in (session.blueprint, *(one.blueprint for one in offered)):
                check_savable(judge, out, "out", [*files, *judge_files(options.judge, options)])
        labels = labelled(source, reference, sheet.entries, session, options.labels_chosen)
        original = Variant(_on_scale(session.blueprint, labels))
        offered = [replace(one, blueprint=_on_scale(one.blueprint, labels)) for one in offered]
        if other := next(
            (one for one in offered if one.blueprint.scale != original.blueprint.scale), None
        ):
            raise notices.another_task(other.name)
        spent = original.blueprint.tuned_on.union(*(one.blueprint.tuned_on for one in offered))
        parts = _split(labels, options.seed, spent)
        exam = Exam(session, labels, parts.group)
        guard = Guard(
            session, [labels.entries[row] for row in parts.held_out], exam.kind == "pass_fail"
        )
        planned, known = most_cost(exam, parts, guard, original, offered)
        for one in (session, *session.rivals):
            one.forewarn(labels.questions)
        record = Improvement(
            calls=CallCount(),
            confidence=options.confidence,
            inputs=labels.inputs,
            warnings=(*sheet.texts.warnings, *labels.warnings, *sheet.texts.notices),
            judge=session.name,
            ranked_by=RANKED_BY[exam.kind],
            choosing_labels=len(parts.choosing),
            held_out_labels=len(parts.held_out),
            seed=options.seed,
            dry_run=session.dry_run,
            planned=planned,
            kind=exam.kind,
            yes_or_no=labels.graded.grades.yes_or_no,
            is_promptable=candidates.has_prompt(original.blueprint),
        )
        if exam.kind == "two_scales" and record.yes_or_no:
            record = replace(record, notices=(notices.no_pass_mark(),))
        if session.dry_run:
            is_over = options.max_calls is not None and planned.new > options.max_calls
            record = replace(
                record,
                candidates=tuple(
                    Candidate(name=one.name or ORIGINAL, calls=_calls(exam, one))
                    for one in (original, *known)
                ),
                preview=session.preview(labels.questions[parts.choosing[0]]),
                notices=(*record.notices, *[over_cap(options.max_calls or 0)] * is_over),
            )
        else:
            session.check_cap(planned)
            session.tell(starting("the judge and its candidates", planned, at_most=True))
            search = Search(exam, original, parts.looks())
            if search.try_free() and session.gate() is None:
                search.try_all(offered)
                if session.can_rewrite:
                    search.try_rewritten(options.seed)
            record = with_proof(record, search, exam, parts.held_out, guard)
            if out and record.decision == "better":
                best = replace(
                    search.best.variant.blueprint, name="", tuned_on=spent | parts.tuned_on
                )
                save_judge(session.beside(best), out, provenance(record))
                record = replace(record, out=str(options.out))
        said = (
            notice for one in (session, *session.rivals[: len(offered)]) for notice in one.notices()
        )
        record = replace(
            record,
            usage=session.usage,
            notices=(*record.notices, *said, *session.rewriter_notices()),
        )
    return ImproveResult._of(explained(record, options.out is not None))


def _sources(options: Options) -> tuple[Source, Source | None]:
    source = Source(rereadable(options.source), **options.how_to_read())
    if options.reference is None:
        return source, None
    reference = Source(options.reference, **options.how_to_read())
    source.options = replace(source.options, in_reference=mapped_roles(reference))
    return source, reference


def _check_judges(
    session: ReportingSession, offered: list[Variant], names: Mapping[str, str]
) -> None:
    if session.metrics:
        raise notices.several_metrics(session.metrics)
    if session.can_rewrite and not candidates.has_prompt(session.blueprint):
        raise notices.has_no_prompt(Option("rewriter"), session.name)
    of_people = {identifier(n) for role in names if "human" in role for n in (role, names[role])}
    for one in (Variant(session.blueprint), *offered):
        own = session.beside(one.blueprint)
        if own.metrics:
            raise notices.another_task(one.name)
        if column := min(own.columns & of_people, default=""):
            raise notices.sees_labels(one.name or ORIGINAL, column)


def _on_scale(judge: Blueprint, labels: Labelled) -> Blueprint:
    """With the direction of the labels, and the user's pass mark if that lies on its scale."""
    scale, mark = judge.setup.task.scale, labels.scale.pass_at
    if not scale:
        return judge
    if judge.pass_at is None and mark is not None and scale.low <= mark <= scale.high:
        judge = replace(judge, pass_at=mark)
    return replace(judge, lower_is_better=labels.scale.lower_is_better)


def _split(labels: Labelled, seed: int, spent: frozenset[str]) -> Split:
    hashes = [item_hashes(entry.record.roles) for entry in labels.entries]
    is_spent = [is_among(entry.record.roles, spent) for entry in labels.entries]
    parts = split(labels.graded.cluster, hashes, seed, is_spent)
    if (items := count_items(parts.group)) < 2 * _FEWEST_A_SIDE or not len(parts.choosing):
        raise notices.too_few_labels(len(hashes), items, 2 * _FEWEST_A_SIDE)
    if (left := count_items(parts.group[parts.held_out])) < _FEWEST_A_SIDE and any(is_spent):
        raise notices.labels_spent(left)
    if labels.graded.grades.kind != "pairs" and not np.ptp(labels.graded.label):
        raise notices.labels_alike()
    return parts


def _calls(exam: Exam, variant: Variant) -> int:
    return exam.open(variant.blueprint).cost(exam.labelled.questions[:1]).calls
