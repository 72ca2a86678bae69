"""The function `run`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, suppress
from dataclasses import replace
from functools import partial

from judgebias.commands.run.layout import run_layout
from judgebias.commands.run.notices import only_until_decided, other_systems
from judgebias.commands.run.options import Options
from judgebias.commands.run.result import Run
from judgebias.commands.run.stopping import Stopping
from judgebias.commands.run.table import RunTable
from judgebias.commands.run.words import explained
from judgebias.judge.notices import over_cap
from judgebias.model.errors import InputError
from judgebias.model.text import Blank, Command
from judgebias.read.source import Source
from judgebias.read.texts import Entry
from judgebias.report.document import Layout
from judgebias.workflow.checks import check_count
from judgebias.workflow.command import command
from judgebias.workflow.destination import check_distinct
from judgebias.workflow.directions import further_mark
from judgebias.workflow.judging import ReportingSession
from judgebias.workflow.presented import Presented
from judgebias.workflow.remembering import remember
from judgebias.workflow.worksheet import files_used, has_answer, open_worksheet

_MOST_REPEATS = 1000


class RunResult(Presented, Run):
    """What `run` returns. `rows` is the verdict table; the result itself also serves as one."""

    def _layout(self) -> Layout:
        return run_layout(self)

    def __iter__(self) -> Iterator[dict[str, object]]:
        return iter(self.rows)

    def _rows(self) -> Iterable[object]:
        return self.rows


@command(Options)
def run(options: Options) -> RunResult:
    """Ask a judge about each pair in both orders or, with `scale`, about each response.

    The result is a source for any analysis. If too many calls fail, the table is still written
    and `result.gate` says so. A run that stops early raises RunError, and the same call goes on
    from there.

    Example:
        >>> rows = [{"response": "Paris", "capital": city} for city in ("Paris", "Rome")]
        >>> def grade(response, capital):
        ...     return response == capital
        >>> [row["score"] for row in run(rows, grade, scale="pass/fail")]
        [1.0, 0.0]
    """
    check_count("repeats", options.repeats, 1, _MOST_REPEATS)
    if not options.until_decided and (options.system or options.baseline):
        raise only_until_decided("system" if options.system else "baseline")
    opened = Source(options.source, **options.how_to_read())
    with open_worksheet(opened, options.judge, "run", options, out=options.out) as (session, sheet):
        remember(options, opened, opened.doubts)
        to_save = _to_save(session, options, opened)
        session.name = options.name or session.name
        entries = sheet.entries
        table = RunTable(entries, options.repeats, session, opened.options)
        stopping = None
        if options.until_decided:
            stopping = Stopping(session, table, entries, options.system, options.baseline)
            entries = stopping.entries
        questions = table.questions(entries)
        planned = session.cost(questions)
        session.forewarn(questions)
        judged, comparison, rows = entries, None, []
        if not session.dry_run:
            judged, comparison = stopping.judged() if stopping else (entries, None)
            asked = table.questions(judged)
            replies, cached = session.ask(asked), map(session.is_cached, asked)
            rows = table.rows(
                session.name, judged, replies, cached=cached, until_decided=options.until_decided
            )
            sheet.save(rows)
        saved = options.save_judge if to_save and (session.dry_run or not session.gate()) else None
        if to_save and saved:
            to_save()

    notices = [*sheet.texts.notices_without(table.unasked()), *table.notices(), *session.notices()]
    if others := len(sheet.entries) - len(entries):
        notices.append(other_systems(others, bool(session.scale)))
    if session.dry_run and options.max_calls is not None and planned.new > options.max_calls:
        notices.append(over_cap(options.max_calls))
    decision = comparison.decision if comparison else "inconclusive"
    record = Run(
        calls=session.calls(),
        warnings=sheet.texts.warnings,
        notices=tuple(notices),
        gate=session.gate(),
        judge=session.name,
        out=str(options.out) if options.out and rows else None,
        saved_judge=str(saved) if saved else None,
        n=sum(map(has_answer, judged)),
        repeats=options.repeats,
        dry_run=session.dry_run,
        planned=planned,
        usage=session.usage,
        pointwise=bool(session.scale),
        metrics=session.metrics,
        decision=decision if stopping and rows else None,
        available=len(entries) if stopping else None,
        preview=session.preview(questions[0]) if session.dry_run else (),
        rows=rows,
    )
    following = _following(record.out, opened, entries, table.disputed())
    labels = (value for one in entries for of_metric in one.labels.values() for value in of_metric)
    if session.blueprint.pass_at is not None and max(labels, default=0) > 1:
        following = following.given(pass_at=Blank("SCORE"))  # People's grades need a mark too.
    if stopping:
        following = replace(following, name="compare").given(**stopping.keywords)
    return RunResult._of(explained(record, following, comparison.headline if comparison else ""))


def _to_save(
    session: ReportingSession, options: Options, source: Source
) -> Callable[[], None] | None:
    """What saves the judge, with the pass mark and the name that this run was given."""
    blueprint, mark = session.blueprint, further_mark(session.blueprint, source)
    if options.save_judge is None:
        return None
    from judgebias.workflow.saving import check_savable, save_judge  # It is slow to import.

    if mark is not None:
        blueprint = replace(blueprint, pass_at=mark)
    with chdir(session.home):
        check_distinct(
            save_judge=options.save_judge,
            cache=options.cache or None,
            save_reading=options.save_reading,
        )
        inputs = files_used(options.judge, options, source)
        check_savable(blueprint, options.save_judge, "save_judge", inputs)
    named = session.beside(replace(blueprint, name=options.name or "", files=()))
    return partial(save_judge, named, options.save_judge)


def _following(out: str | None, source: Source, entries: list[Entry], disputed: int) -> Command:
    """The command that reads the table, with the input if that holds labels that it does not."""
    files = [name for name in source.arguments or () if name != "-"]
    has_votes = bool(disputed)
    if out and files and not has_votes and any("judge" in entry.record.roles for entry in entries):
        with suppress(InputError):  # it has a judge's name, but no verdict
            has_votes = any(table.is_reference.any() for table in source.tables())
    reference = files[0] if len(files) == 1 else Blank("FILE")
    name = "audit"
    if entries[0].question.second is None:
        name = "validate" if has_votes or any(entry.labels for entry in entries) else "estimate"
    return Command(name, (out or "",)).given(reference=reference if files and has_votes else None)
