"""Whatever a user gives as a source: files, folders, globs, standard input or a frame."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.periods import Over
from judgebias.model.phrases import count
from judgebias.model.reading import ReadSettings
from judgebias.model.text import Option, fill, joined
from judgebias.model.unsure import SeenColumn, Unsure
from judgebias.read.choices import for_files
from judgebias.read.doubts import doubts_in
from judgebias.read.formats.scans import read_together
from judgebias.read.layout.guess import inferred_that
from judgebias.read.names import key_of
from judgebias.read.open.batches import MANY_FILES, SEVERAL_FILES
from judgebias.read.open.files import SourceFile, arguments_of, files_of, rereadable
from judgebias.read.open.parts import file_names
from judgebias.read.options import checked, extended
from judgebias.read.progress import OnProgress, Watch
from judgebias.read.quoting import quoted
from judgebias.read.records import Seen, records_of
from judgebias.read.reduce.file import reduce_file
from judgebias.read.reduce.merge import merge
from judgebias.read.reduce.reduced import Reduced, file_number
from judgebias.read.reduce.systems import may_be_named_after, may_hide_systems
from judgebias.read.saved import opened_reading
from judgebias.table.verdict_table import Record, Table

_THREADS = min(os.cpu_count() or 1, 4)


class Source:
    """Copies of standard input live as long as the object."""

    def __init__(
        self,
        source: object,
        *,
        by: str | None = None,
        over: Over | None = None,
        reading: str | os.PathLike[str] | None = None,
        **how: object,
    ) -> None:
        self.saved = None if reading is None else opened_reading(reading)
        """The file that says how to read it, for suggested commands to carry."""
        typed = checked(how, by, over)
        self.options = self.saved.beneath(typed) if self.saved else typed
        self.warnings: list[str] = []
        """About the source as a whole; `records` adds those about its rows."""
        self.doubts: list[Notice] = []
        """What `records` finds besides the doubts of those warnings."""
        self.columns: tuple[SeenColumn, ...] = ()
        """Those of its first table, once it is read, if the options ask to have them described."""
        self.rows = 0
        """How many they have, once they are read."""
        source = rereadable(source)
        self.arguments = arguments_of(source)
        """The paths as they were given; None for data in memory."""
        scratch = tempfile.mkdtemp(prefix="judgebias-")
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self.files = files_of(source, Path(scratch), self.warnings)

    @cached_property
    def batches(self) -> list[SourceFile]:
        """What is read at a time, and what an origin's number counts."""
        return self._batched(MANY_FILES)

    def _batched(self, fewest: int) -> list[SourceFile]:
        if self.options.part_per and len(self.files) > 1:
            names = file_names([file.name for file in self.files])
            return [replace(file, part=name) for file, name in zip(self.files, names, strict=True)]
        return read_together(self.files, self.options, fewest)

    def tables(
        self, executor: Executor | None = None, progress: OnProgress | None = None
    ) -> list[Table]:
        """One table for each metric and kind, pairwise or pointwise; usually one."""
        if executor is not None and not hasattr(executor, "submit"):
            raise InputError("executor must be a concurrent.futures.Executor, or None.")
        if executor is None and (tables := self._several_as_one(progress)):
            return tables
        try:
            return self._tables(self.options, executor, progress)
        except Unsure as unsure:
            if not unsure.decided:
                raise
            choice = unsure.choices[0]
        self.options = extended(self.options, choice.options)
        note = f"Inferred from the values: {choice.meaning}."
        tables = self._tables(self.options, executor, progress)
        guess = inferred_that(tables[0].reading.sources[0], choice)
        return [_with_guess(table, note, guess) for table in tables]

    def _several_as_one(self, progress: OnProgress | None) -> list[Table]:
        """None of them, unless the files are plainly parts of one table that has no fault."""
        is_settled = "batches" in vars(self)  # Origins that were handed out must stay true.
        if is_settled or not SEVERAL_FILES <= len(self.files) < MANY_FILES:
            return []
        trial = copy(self)
        trial.batches = self._batched(SEVERAL_FILES)
        names = [name for batch in trial.batches for name in batch.names]
        if len(trial.batches) < len(self.files) and names == [file.name for file in self.files]:
            with suppress(InputError):
                tables = trial._tables(self.options, None, progress)
                if not any(map(self._needs_its_files_apart, tables)):
                    vars(self).update(vars(trial))
                    return tables
        return []

    def _needs_its_files_apart(self, table: Table) -> bool:
        told, may_be_rivals = table.reading, not (self.options.over or self.options.labels_for)
        # Each file's passes may show which way its scores run, where those of all together do not.
        is_doubtful = bool(told.warnings or told.doubts) or "status" in told.columns
        return is_doubtful or not told.has_items or (may_be_rivals and may_hide_systems(table))

    def _tables(
        self, options: ReadSettings, executor: Executor | None, progress: OnProgress | None
    ) -> list[Table]:
        with Watch(progress, len(self.batches)) as watch, ThreadPoolExecutor(_THREADS) as threads:
            reduced = self._reduce(options, executor, threads, watch)
        self.columns = next((each.described for each in reduced if each.parts), ())
        self.rows = sum(each.rows for each in reduced)
        notes = [*self.warnings, *(text for each in reduced for text in each.warnings)]
        parts = [part for each in reduced for part in each.parts]
        if parts:
            if options.search_folders:
                self.options = replace(self.options, search_folders=True)
            self._check_ignored(frozenset[str]().union(*(each.columns for each in reduced)))
            return _noted(merge(parts, options), notes, reduced, options)
        # A folder's totals and settings hold numbers too, so plainly named outcomes come first.
        if not options.search_folders and any(file.in_folder for file in self.files):
            return self._tables(replace(options, search_folders=True), executor, progress)
        where = self.files[0].name if len(self.files) == 1 else count(len(self.files), "file")
        raise InputError(joined([f"No judgments in {where}.", *notes[:3]]))

    def records(self, origins: Sequence[int] | None = None) -> Iterator[Record]:
        """Every row with its texts, or those with these origins in the order asked for."""
        if origins is None:
            yield from self._records(Seen())
            return
        wanted = [int(origin) for origin in origins]
        found = {
            record.origin: record
            for number in sorted({file_number(origin) for origin in wanted})
            for record in records_of(self.batches[number], number, self.options, wanted, Seen())
        }
        yield from (found[origin] for origin in wanted if origin in found)

    def labelled_records(self) -> Iterable[Record]:
        """The rows that have a label in a column, or all if the others could matter as well."""
        seen = Seen()
        records = list(self._records(seen, labelled=True))
        paths = [file.name for file in self.files]
        is_enough = records and not (seen.has_people or may_be_named_after(records, paths))
        return records if is_enough else self.records()

    def _records(self, seen: Seen, labelled: bool = False) -> Iterator[Record]:
        for number, file in enumerate(self.batches):
            yield from records_of(file, number, self.options, None, seen, labelled=labelled)
        self.warnings = list(dict.fromkeys([*self.warnings, *seen.warnings]))
        self.doubts = seen.doubts
        self._check_ignored(seen.columns)

    def _check_ignored(self, columns: Collection[str]) -> None:
        options = self.options
        if options.labels_for:
            return
        for name in options.ignore:
            is_elsewhere = f"column {name}" in options.in_reference or name in options.may_lack
            if key_of(name) not in columns and not is_elsewhere:
                said = "{} names {}, but no file has such a column."
                raise InputError(fill(said, Option("ignore"), quoted(name)))

    def _reduce(
        self, options: ReadSettings, executor: Executor | None, threads: Executor, watch: Watch
    ) -> list[Reduced]:
        def sent(number: int, file: SourceFile) -> Future[Reduced] | None:
            # A batch takes little memory, and its many short queries leave processors idle.
            workers = executor or (threads if file.members and self.batches[1:] else None)
            if workers is None or file.local:
                return None
            return workers.submit(reduce_file, file, number, options)

        futures = [sent(number, file) for number, file in enumerate(self.batches)]
        reduced = []
        try:
            for number, (file, future) in enumerate(zip(self.batches, futures, strict=True)):
                reduced.append(
                    future.result() if future else reduce_file(file, number, options, watch.follow)
                )
                watch.done += 1
        finally:
            for future in filter(None, futures):
                future.cancel()
        return reduced


def _with_guess(table: Table, note: str, guess: Notice) -> Table:
    told = table.reading
    # Letters are a matter of pairs alone.
    doubts = told.doubts if table.pointwise else (*told.doubts, guess)
    return replace(table, reading=replace(told, notes=(*told.notes, note), doubts=doubts))


def _noted(
    tables: list[Table], notes: list[str], reduced: list[Reduced], options: ReadSettings
) -> list[Table]:
    """With what the files without rows have to say, and with each warning's doubt."""
    rowless = [doubt for each in reduced for doubt in each.doubts]
    files = [each.columns for each in reduced if each.parts]
    found = []
    for table in tables:
        warnings = tuple(dict.fromkeys([*notes, *table.reading.warnings]))
        doubts = doubts_in(warnings, (*rowless, *table.reading.doubts))
        doubts = tuple(for_files(doubts, files, options))
        found.append(
            replace(table, reading=replace(table.reading, warnings=warnings, doubts=doubts))
        )
    return found
