"""A source and its reference, read period by period."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from judgebias.evidence.notices import pairs_for_scores
from judgebias.model.errors import InputError
from judgebias.model.notices import Notice, remark
from judgebias.model.periods import FILE, Over, Period, Span
from judgebias.model.phrases import count, listing
from judgebias.model.reading import ReadingOptions
from judgebias.model.text import Blank, Mention, Option, fill
from judgebias.model.unsure import Unsure
from judgebias.model.votes import Vote, Votes
from judgebias.read import periods as calendars
from judgebias.read.doubts import with_warnings
from judgebias.read.grades import graded
from judgebias.read.periods import Calendar
from judgebias.read.quoting import listed, quoted
from judgebias.read.reduce import times
from judgebias.read.reduce.systems import names_in
from judgebias.read.reference import read_labels
from judgebias.read.source import Source
from judgebias.read.votes.files import votes_among
from judgebias.table.columns import Ints, Labels, Rows
from judgebias.table.history import (
    ELSEWHEN,
    SEVERAL,
    UNDATED,
    Draws,
    PeriodRows,
    as_it_was_drawn,
    is_a_test_set,
    periods_of_labels,
    rows_by_period,
)
from judgebias.table.pairing.keys import where_in
from judgebias.table.pairing.unmatched import require_a_match
from judgebias.table.verdict_table import Table
from judgebias.table.votes.blanks import refuse_guesses
from judgebias.table.votes.matching import Voted, votes_by_metric, votes_on
from judgebias.table.votes.notices import other_table
from judgebias.table.votes.steps import on_these_steps
from judgebias.workflow.loading import Loaded, assembled, read_with, with_only
from judgebias.workflow.remembering import remember
from judgebias.workflow.tuning import as_remembered


@dataclass(frozen=True)
class History:
    loaded: Loaded
    """Its warnings and doubts are those of the whole source."""
    metrics: list[list[PeriodRows]]
    """For each metric that is scored, the periods that have rows of it, oldest first."""
    periods: tuple[Period, ...]
    """Those of all metrics, oldest first."""
    time_zone: str | None = None
    """The one that cut the days, if any time had a zone."""


def load_history(
    options: ReadingOptions,
    source: object,
    over: str | None,
    every: Span | None,
    time_zone: str | None,
) -> History:
    if time_zone is not None and every is None:
        template = "{} says where a day ends, so it needs {}."
        raise InputError(fill(template, Option("time_zone"), Option("every")))
    how = Over(over == FILE, over if every and over != FILE else None, times.known_zone(time_zone))
    opened = Source(source, by=over, over=how, **options.how_to_read())
    reference = getattr(options, "reference", None)
    second = None
    if reference is not None:
        second = Source(reference, by=over, over=how, **options.how_to_read())
    votes = _votes_set_apart(opened, second)
    if over is None:
        raise _which_periods(opened)
    if how.files and len(opened.files) > 1:
        opened.options = replace(opened.options, by=None)
    second = second if second and second.files else None
    opened.options = replace(opened.options, clues="always" if second or votes else "beside_labels")
    executor: Executor | None = getattr(options, "executor", None)
    follows = getattr(options, "system", None) is None
    finish = partial(_history, votes=votes, every=every, executor=executor, follows=follows)
    history = read_with(finish, opened, second, getattr(options, "judge", None), executor)
    remember(options, opened, history.loaded.doubts)
    return history


def _votes_set_apart(opened: Source, second: Source | None) -> Votes:
    """A folder may hold each day's rows and its labels. Each source is left with its own files."""
    files = {(file.path or file.name): file for file in (second.files if second else ())}
    named = {path for path, file in files.items() if not file.in_folder}
    files |= {file.path: file for file in opened.files if file.path and file.path not in files}
    saved = votes_among(files.values(), opened.warnings)
    data = [file for file in opened.files if file.path not in saved]
    data = [file for file in data if not (file.in_folder and file.path in named)] or data
    opened.files = data or opened.files
    if second:
        taken = {*saved, *(file.path for file in data)} - (named - saved.keys()) - {None}
        second.files = [file for file in second.files if file.path not in taken]
    return tuple(vote for votes in saved.values() for vote in votes)


def _which_periods(opened: Source) -> InputError:
    first = copy(opened)
    first.files, first.options = opened.files[:1], replace(opened.options, describes=True)
    with suppress(InputError):
        first.tables()
    choices = calendars.likely_periods(first.columns, len(opened.files))
    over, by_file = Option("over", Blank("COLUMN")), Option("over", FILE)
    problem = fill("Say what a period is, with {} or {}.", over, by_file)
    return Unsure(problem, choices) if choices else InputError(problem)


def _history(
    opened: Source,
    whole: list[Table],
    second: Source | None,
    judge: str | None,
    *,
    votes: Votes,
    every: Span | None,
    executor: Executor | None,
    follows: bool,
) -> History:
    if not (whole := [table for table in whole if table.pointwise]):
        template = "{} holds verdicts on pairs, and {} follows scores. Use {} for pairs."
        raise InputError(fill(template, opened.files[0].name, Mention("trend"), Mention("compare")))
    tables = with_only(whole, judge)
    over, column = opened.options.over or Over(), opened.options.by or FILE
    if every:
        calendar = calendars.of_spans(tables, over, every, quoted(column))
    else:
        calendar = calendars.of_names(opened, tables, executor)
    if not calendar.periods:
        raise InputError(f"No row has a period: {quoted(column)} is empty.")
    labels = read_labels(second, whole) if second else {}
    shares = _votes_by_metric(votes, tables, whole, opened)

    metrics = []
    for table, every_judge, share in zip(tables, whole, shares, strict=True):
        metric = _Metric(table, calendar, column)
        metric.add_labels(labels.get(table.reading.metric, labels.get("")))
        metric.add_votes(share, every_judge, opened)
        metric.put_on_one_scale(opened)
        metric.table = as_remembered(metric.table, metric.reference, opened, judge)
        if follows:
            metric.follow_one_system()
        metrics.append(metric)
    if votes and not any(metric.voted for metric in metrics):
        raise InputError(other_table(votes[0], tables[0].reading.sources[:3]))
    loaded = assembled(
        opened, [m.table for m in metrics], [m.reference for m in metrics], [], judge, whole
    )
    is_cut = any(times.cut_in(over.zone) in table.reading.notes for table in tables)
    found = [rows for metric in metrics if (rows := metric.periods())]
    return History(loaded, found, calendar.periods, over.zone if is_cut else None)


def _votes_by_metric(
    votes: Votes, tables: list[Table], whole: list[Table], opened: Source
) -> list[list[Vote]]:
    if not votes:
        return [[] for _ in tables]
    if any(len(vote.keys) > 1 for vote in votes):
        raise pairs_for_scores()
    refuse_guesses(votes, whole, opened.records)
    return votes_by_metric(tables, on_these_steps(votes, whole, opened.records))


class _Metric:
    """One metric's table, as it gets its periods and their labels."""

    def __init__(self, table: Table, calendar: Calendar, column: str) -> None:
        self.calendar, self.column = calendar, column
        self.codes = calendar.codes(table)
        self.days = calendar.days(table) if calendar.days else None
        self.table = _undated(table)
        self.labels: Table | None = None
        self.label_codes = self.codes[:0]
        self.voted: dict[int, Voted] = {}
        self.notices: dict[int, list[Notice]] = {}
        self.is_one_system = False
        self._say(*calendar.doubts, notes=calendar.notes)

        self.judges: Rows = slice(None)
        people = table.is_reference
        if people.any() and not people.all():
            self.judges, self.codes = np.flatnonzero(~people), self.codes.copy()
            self.codes[people] = self._placed(self.table.take(people), self.codes[people])
        if undated := int(np.count_nonzero(self.codes[self.judges] < 0)):
            template = "Left out {} with nothing in {}. Fill it in, or remove those rows."
            self._say(Notice("incomplete", fill(template, count(undated, "row"), quoted(column))))
        self.rows = {
            at: rows
            for at, rows in enumerate(rows_by_period(self.codes, len(calendar.periods)))
            if len(own := people[rows]) and (people.all() or not own.all())
        }

    def _say(self, *warnings: str, notes: Sequence[str] = ()) -> None:
        reading = with_warnings(self.table.reading, warnings)
        self.table = replace(self.table, reading=replace(reading, notes=(*reading.notes, *notes)))

    def _placed(self, labels: Table, said: Ints) -> Ints:
        judged = self.table.take(self.judges)
        found, notices = periods_of_labels(judged, self.codes[self.judges], labels, said)
        self._say(*notices)
        where = listing(labels.reading.sources, 3)
        if several := int(np.count_nonzero(found == SEVERAL)):
            template = "Left out {} in {} that could belong to several periods. Add the column {}."
            message = fill(template, count(several, "label"), where, quoted(self.column))
            self._say(Notice("labels", message))
        if others := int(np.count_nonzero(found == ELSEWHEN)):
            template = "Left out {} in {} that belong to none of these periods."
            self._say(remark(template, count(others, "label"), where))
        return found

    def add_labels(self, labels: Table | None) -> None:
        if labels is None:
            return
        if not labels.pointwise:
            raise pairs_for_scores()
        self.labels = _undated(labels)
        self.label_codes = self._placed(self.labels, self.calendar.codes(labels))
        codes = self.label_codes
        may_be_foreign = (codes >= 0).any() and not len(where_in(self.table.item, labels.item))
        if (codes == UNDATED).all() or (may_be_foreign and not labels.a.text.any()):
            require_a_match([self.table], self.labels)

    def add_votes(self, votes: list[Vote], whole: Table, opened: Source) -> None:
        """`whole` has every judge's rows, from which a page may have been drawn."""
        if not votes:
            return
        # A draw by verdict went by the judge's grades after their pass mark.
        table = graded(self.table, [], opened.options)[0]
        parts = everyones = {at: table.take(rows) for at, rows in self.rows.items()}
        if len(whole) != len(table):
            each = rows_by_period(self.calendar.codes(whole), len(self.calendar.periods))
            everyones = {at: whole.take(each[at]) for at in parts}
        if names := self.calendar.as_systems:
            parts, everyones = (
                {at: as_it_was_drawn(one, names[at], votes) for at, one in tables.items()}
                for tables in (parts, everyones)
            )
        called = [self.calendar.periods[at].name for at in parts]
        draws = Draws([*parts.values()], called, not is_a_test_set(table, self.codes))
        shares = draws.by_period(votes)
        self._say(*draws.notices)
        for (at, part), share in zip(parts.items(), shares, strict=True):
            if any(vote.value is not None for vote in share):
                notices = self.notices[at] = []
                self.voted[at] = votes_on(part, everyones[at], share, notices, is_a_part=True)
        used = {id(vote) for share in shares for vote in share}
        if left := [vote for vote in votes if id(vote) not in used]:
            template = "Left out {} in {}, whose draws were made on none of these periods."
            files = listing(dict.fromkeys(vote.file for vote in left), 3)
            self._say(remark(template, count(len(left), "vote"), files))

    def put_on_one_scale(self, opened: Source) -> None:
        voted = {at: one.reference for at, one in self.voted.items() if one.reference is not None}
        parts = [*voted.values(), *([] if self.labels is None else [self.labels])]
        self.table, scaled = graded(self.table, parts, opened.options)
        self.labels = None if self.labels is None else scaled[-1]
        for at, labels in zip(voted, scaled, strict=False):
            self.notices[at] += [one for one in labels.reading.warnings if isinstance(one, Notice)]
            reading = replace(labels.reading, warnings=(), doubts=())
            system = replace(labels.a.system, names=self.table.a.system.names)  # not as drawn
            own = replace(labels, a=replace(labels.a, system=system), reading=reading)
            self.voted[at] = replace(self.voted[at], reference=own)

    def follow_one_system(self) -> None:
        """Systems that take each other's place are one product, even if they overlap a while."""
        if len(self.table.a.system.names) == 1:
            return
        each = [names_in(self.table.take(rows), judged=True) for rows in self.rows.values()]
        times_seen = Counter(name for names in each for name in sorted(names))
        every, commonest = [*times_seen], {name for name, _ in times_seen.most_common(2)}
        is_rival = is_a_test_set(self.table, self.codes)
        together = sum(len(names if is_rival else names & commonest) > 1 for names in each)
        self.is_one_system = len(every) > 1 and 2 * together <= len(each)
        if self.is_one_system and every != [self.calendar.periods[at].name for at in self.rows]:
            template = "These systems are followed as one product: {}. {} follows one alone."
            self._say(notes=[fill(template, listed(every, 6), Option("system"))])

    @property
    def reference(self) -> Table | None:
        return _joined(self.labels, *(one.reference for one in self.voted.values()))

    def periods(self) -> list[PeriodRows]:
        # Calls that are in no row are in no period either.
        whole = replace(self.table, reading=replace(self.table.reading, excluded={}))
        found = []
        for at, rows in self.rows.items():
            table, labels, votes = whole.take(rows), None, None
            if self.labels is not None and (own := self.label_codes == at).any():
                labels = self.labels.take(own)
            if voted := self.voted.get(at):
                extras = {**voted.table.a.extras, **table.a.extras}
                table = replace(table, a=replace(table.a, extras=extras))
                votes = voted.reference
            reference = _joined(labels, votes)
            table = replace(
                table, slice=_strata(table, None if self.days is None else self.days[rows])
            )
            if self.is_one_system:
                table = _unnamed(table)
                reference = None if reference is None else _unnamed(reference)
            notices = tuple(self.notices.get(at, ()))
            found.append(PeriodRows(self.calendar.periods[at], table, reference, notices))
        return found


def _strata(table: Table, days: Ints | None) -> Labels:
    """One for each system and day. No period has more than 32 days."""
    system = table.a.system
    codes = system.codes if days is None else days % 32 + 32 * system.codes
    return Labels(codes, tuple(map(str, range(int(codes.max()) + 1))))


def _unnamed(table: Table) -> Table:
    side = replace(table.a, system=Labels.all("system", len(table)))
    return replace(table, a=side, reading=replace(table.reading, named_systems=False))


def _undated(table: Table) -> Table:
    return replace(table, slice=Labels.all("", len(table)), times={})


def _joined(*parts: Table | None) -> Table | None:
    given = [part for part in parts if part is not None]
    return Table.concatenate(given) if given else None
