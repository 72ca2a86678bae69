"""A source and its reference, read for an analysis."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar, cast

import numpy as np

from judgebias.evidence.notices import unknown_name
from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.reading import ReadingOptions
from judgebias.model.results import Input
from judgebias.model.text import Blank, Command, Option, fill
from judgebias.model.unsure import Choice, Unsure
from judgebias.read.doubts import ignoring, inferred_options
from judgebias.read.grades import check_grading, graded
from judgebias.read.names import TRACE, key_of, squeezed
from judgebias.read.options import extended
from judgebias.read.progress import OnProgress
from judgebias.read.quoting import listed, quoted
from judgebias.read.reduce.systems import names_in
from judgebias.read.reference import KeyedByTrace, mapped_roles
from judgebias.read.source import Source
from judgebias.table.pairing.subsets import for_every_judge, judges_in, of_judges
from judgebias.table.pairing.unmatched import require_a_match
from judgebias.table.verdict_table import Table
from judgebias.workflow.privacy import with_quoted_slices
from judgebias.workflow.remembering import remember
from judgebias.workflow.tuning import as_remembered, name_in

_QUIET_SECONDS = 1.5
_MOST_NAMED_FILES = 6
_MOST_WARNINGS = 25
_IF_IT_HAS_THEM = ("reference", "by", "judge", "executor")
_WITH_THE_REFERENCE = ("compare", "validate", "estimate", "trend", "improve")
"""The commands that are suggested with it, and so need the names of its columns."""
_Read = TypeVar("_Read")


@dataclass(frozen=True)
class Loaded:
    source: Source
    tables: list[Table]
    references: list[Table | None]
    """People's labels for each of the tables, on its scale."""
    inputs: tuple[Input, ...]
    warnings: tuple[str, ...]
    chosen: str | None = None
    """The metric, where this is one of a source's several."""
    judge: str | None = None
    """The one that was kept, as the user named it."""
    whole: Sequence[Table] = ()
    """The tables as they were read, with every judge and before any pass mark."""

    @property
    def doubts(self) -> list[Notice]:
        return [*dict.fromkeys(doubt for read in self.inputs for doubt in read.doubts)]

    @property
    def has_labels(self) -> bool:
        inline = (t.is_reference.any() or not np.isnan(t.human).all() for t in self.tables)
        return any(one is not None for one in self.references) or any(inline)

    def evenly(self) -> Loaded:
        """For a command that cannot weigh: with as many saved votes as have the same chance."""
        for table in self.tables:
            if table.weight is not None and np.ptp(table.weight):
                raise cannot_weigh(table.reading.sources[0], table.reading.columns["weight"])
        if all(one is None for one in self.references):
            return self
        from judgebias.table.votes.matching import evenly

        references = [None if one is None else evenly(one) for one in self.references]
        changed = [
            new for new, old in zip(references, self.references, strict=True) if new is not old
        ]
        if not changed:
            return self
        said = (text for one in changed if one for text in one.reading.warnings)
        labels = {one.reading.metric: one for one in references if one is not None}
        return replace(
            self,
            references=references,
            inputs=tuple(map(_input, [*self.tables, *labels.values()])),
            warnings=tuple(dict.fromkeys([*self.warnings, *said])),
        )

    def check_one_kind(self) -> None:
        """Refuses pairs and scores of one metric."""
        if len({table.reading.metric for table in self.tables}) < len(self.tables):
            self.single()

    def by_metric(self) -> list[Loaded]:
        if len(self.tables) == 1:
            return [self]
        self.check_one_kind()
        return [
            replace(
                self,
                tables=[table],
                references=[labels],
                inputs=tuple(_input(one) for one in (table, labels) if one is not None),
                chosen=table.reading.metric or None,
            )
            for table, labels in zip(self.tables, self.references, strict=True)
        ]

    @property
    def reference(self) -> Table | None:
        """The labels, where all tables have the same."""
        kinds = {r and (r.reading.metric, r.reading.scale.lower_is_better) for r in self.references}
        if len(kinds) > 1:
            self.single()
        return self.references[0]

    def single(self) -> Table:
        if len(self.tables) == 1:
            return self.tables[0]
        metrics = sorted({table.reading.metric for table in self.tables})
        if len(metrics) > 1:
            problem = f"The source holds several metrics, which are never mixed: {listed(metrics)}."
            # With one system, the command may not apply whichever is chosen.
            fit = [t.reading.metric for t in self.tables if len(names_in(t, judged=True)) > 1]
            if not fit:
                raise InputError(
                    problem, fill(" Choose one with {}.", Option("metric", Blank("NAME")))
                )
            choices = [Choice(f"you want {quoted(m)}", (Option("metric", m),)) for m in fit[:3]]
            raise Unsure(problem, choices)
        pairs, scores = (table.reading.sources[0] for table in self.tables)
        raise InputError(
            f"{pairs} holds verdicts on pairs and {scores} holds scores, which are never mixed. "
            "Give files of one kind."
        )

    def command(self, name: str) -> Command:
        """The command that reads the same source in the same way."""
        sources = as_typed(self.source.arguments or [])
        options = replace(self.source.options, metric=self.chosen or self.source.options.metric)
        if options.column_per[:1] == ("",):
            options = extended(options, inferred_options(self.doubts))
        if name not in _WITH_THE_REFERENCE:
            used = {squeezed(c) for table in self.tables for c in table.reading.columns.values()}
            column = {
                role: column
                for role, column in options.column.items()
                if role not in options.in_reference or squeezed(column) in used
            }
            options = replace(options, column=column)
        saved = self.source.saved
        command = Command(name, sources, saved.shortened(options) if saved else options.given())
        would_call = name in ("run", "probe") or (name == "discover" and ":" in str(self.judge))
        return command if would_call else command.given(judge=self.judge)

    def grading(self) -> Command:
        """The `label` command for each system's own figure. Two would be drawn for a comparison."""
        label, scored = self.command("label"), [one for one in self.tables if one.pointwise]
        if len({name for one in scored for name in names_in(one, judged=True)}) != 2:
            return label
        label, (table, *others) = label.given(labels_chosen="random"), scored
        return label if others else label.given(scale=scale_of(table))


def scale_of(table: Table) -> str | Blank:
    """Of its scores, in a suggested command."""
    from judgebias.table.votes.criteria import criterion_of

    try:
        low, *_, high = criterion_of(table, None, {}).grades
    except InputError:
        return Blank("LOW-HIGH")
    return "pass/fail" if high == "pass" else f"{low}-{high}"


def cannot_weigh(source: str, column: str) -> Unsure:
    return Unsure(
        f"{source} says in {quoted(column)} how many rows each one stands for. This command "
        "cannot use weights, so its figures would hold for the table, and not for what it was "
        "drawn from.",
        [ignoring("every row is to count alike", column)],
    )


def as_typed(paths: list[str]) -> tuple[str | Blank, ...]:
    """A source in a suggested command."""
    if not 0 < len(paths) <= _MOST_NAMED_FILES:
        return (Blank("FILE..." if paths else "FILE"),)
    return tuple(f"./{path}" if path.startswith("-") and path != "-" else path for path in paths)


def load_for(
    options: ReadingOptions, source: object, *, weighs: bool = False, **more: Any
) -> Loaded:
    """`load` with a command's options. A source that is loaded already is not read again.

    `weighs` is for a command that can count each row and each vote by its weight.
    """
    if isinstance(source, Loaded):
        loaded = source
    else:
        shared: dict[str, Any] = {name: getattr(options, name, None) for name in _IF_IT_HAS_THEM}
        loaded = load(source, **(shared | more), **options.how_to_read())
        remember(options, loaded.source, loaded.doubts)
    return loaded if weighs else loaded.evenly()


def load(
    source: object,
    *,
    reference: object = None,
    by: str | None = None,
    judge: str | None = None,
    executor: Executor | None = None,
    one_of_two: bool = False,
    describes: bool = False,
    corrects: bool = False,
    expects_labels: bool = False,
    **reading: Any,
) -> Loaded:
    """With `one_of_two`, a column that is to be ignored may be in the other source alone.

    `corrects` is for a command that corrects a figure by labels, and `expects_labels` for one that
    is to get them later.
    """
    labelled = expects_labels or (corrects and reference is not None)
    opened = source if isinstance(source, Source) else Source(source, by=by, **reading)
    is_open = reference is None or isinstance(reference, Source)
    second = cast(Source | None, reference) if is_open else Source(reference, **reading)
    opened.options = replace(
        opened.options,
        may_lack=frozenset(opened.options.ignore) if one_of_two else opened.options.may_lack,
        describes=describes,
        clues="always" if labelled else "beside_labels" if corrects else "never",
    )
    return read_with(_labelled, opened, second, judge, executor)


def read_with(
    finish: Callable[[Source, list[Table], Source | None, str | None], _Read],
    opened: Source,
    second: Source | None,
    judge: str | None,
    executor: Executor | None,
) -> _Read:
    """`finish` gets the source's tables, and gives them the labels of the `second` source."""

    def read() -> list[Table]:
        with _progress() as progress:
            whole = with_quoted_slices(opened.tables(executor, progress), opened.options.by)
        whole = list(map(for_every_judge, whole))
        return whole if judge is None else _judged_by(name_in(whole, judge), whole)

    try:
        if second is None:
            return finish(opened, read(), None, judge)
        opened.options = replace(opened.options, in_reference=mapped_roles(second))
        typed, files, whole = second.options, second.files, read()
        try:
            return finish(opened, whole, second, judge)
        except KeyedByTrace as keyed:
            if second.files != files:  # Saved votes beside them have other keys.
                raise
            by_trace = keyed.choices[0].options
        second.options = extended(typed, by_trace)
        if any(key_of(table.reading.columns.get("item", "")) != TRACE for table in whole):
            optional = opened.options.in_reference | {"item"}
            opened.options = extended(replace(opened.options, in_reference=optional), by_trace)
            whole.clear()
            whole = read()
        return finish(opened, whole, second, judge)
    except Unsure as unsure:
        unsure.columns = unsure.columns or opened.columns
        raise


def with_votes(loaded: Loaded, votes: Path) -> Loaded:
    """The same source with these saved votes as its reference. Only the votes are read."""
    second = Source(votes)
    second.options = replace(loaded.source.options, clues="never")
    return _labelled(loaded.source, [*loaded.whole], second, loaded.judge)


def _labelled(
    opened: Source, whole: list[Table], second: Source | None, judge: str | None
) -> Loaded:
    notices: list[Notice] = []
    tables = with_only(whole, judge)
    labels: list[list[Table]] = [[] for _ in tables]
    if second is not None:
        from judgebias.workflow.references import labels_in

        with _progress() as progress:
            tables, labels = labels_in(opened, second, tables, whole, progress, notices)
    check_grading(tables, opened.options)
    both = [graded(*each, opened.options) for each in zip(tables, labels, strict=True)]
    tables = [table for table, _ in both]
    references = [Table.concatenate(parts) if parts else None for _, parts in both]
    distinct = {each.reading.metric: each for each in references if each is not None}
    for metric, each in distinct.items():
        shared = zip(tables, references, strict=True)
        require_a_match([t for t, r in shared if r and r.reading.metric == metric], each)
    tables = [as_remembered(*each, opened, judge) for each in zip(tables, references, strict=True)]
    return assembled(opened, tables, references, notices, judge, whole)


def with_only(whole: list[Table], judge: str | None) -> list[Table]:
    if judge is None:
        return whole
    name = name_in(whole, judge)
    return [of_judges(table, name) for table in whole]


def assembled(
    opened: Source,
    tables: list[Table],
    references: list[Table | None],
    notices: Sequence[Notice],
    judge: str | None,
    whole: list[Table],
) -> Loaded:
    """With all that was said of them on the way."""
    labels = {each.reading.metric: each for each in references if each is not None}
    every = [*tables, *labels.values()]
    warnings = list(dict.fromkeys(text for table in every for text in table.reading.warnings))
    warnings += notices
    if len(warnings) > _MOST_WARNINGS:
        # Notes on the whole source come last, and matter more than one more file's.
        rest = f"{len(warnings) - _MOST_WARNINGS:,} more notes on single files are not shown."
        warnings = [*warnings[: _MOST_WARNINGS - 10], rest, *warnings[-10:]]
    inputs = tuple(map(_input, every))
    return Loaded(opened, tables, references, inputs, tuple(warnings), judge=judge, whole=whole)


def _judged_by(judge: str, tables: list[Table]) -> list[Table]:
    """The metrics on which it gave a verdict."""
    names = list(map(judges_in, tables))
    if not any(judge in each for each in names):
        raise unknown_name("judge", judge, tuple({name: None for each in names for name in each}))
    return [table for table, each in zip(tables, names, strict=True) if judge in each]


def _input(table: Table) -> Input:
    reading = table.reading
    return Input(
        sources=reading.sources,
        format=reading.format,
        metric=reading.metric,
        columns=reading.columns,
        length_unit=reading.length_unit,
        pointwise=table.pointwise,
        unused=reading.unused,
        scale=reading.scale,
        notes=reading.notes,
        doubts=reading.doubts,
        is_peoples=bool(table.is_reference.all()),
    )


@contextmanager
def _progress() -> Iterator[OnProgress | None]:
    """A bar on standard error, if that is a terminal and the read turns out to be long."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    from rich import console, progress

    bar = progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task, started = bar.add_task("Reading"), monotonic()
    with ExitStack() as stack:

        def show(done: int, files: int, share: float) -> None:
            if files > 1:
                bar.update(task, description=f"Read {done:,} of {files:,} files")
            bar.update(task, total=files, completed=done + min(share, 0.99))
            if not bar.live.is_started and monotonic() - started > _QUIET_SECONDS:
                stack.enter_context(bar)

        yield show
