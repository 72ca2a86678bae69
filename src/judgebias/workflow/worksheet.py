"""A source's texts and the judge that is to see them: what `run` and `probe` start from."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from judgebias.judge.fields import PROMPT
from judgebias.model.errors import RunError
from judgebias.model.judging import Judging, Named, Spec
from judgebias.model.questions import Offered
from judgebias.model.text import fill
from judgebias.read.source import Source
from judgebias.read.texts import Entry, Texts
from judgebias.table.verdict_table import NO_ANSWER, RESPONSE_ROLES
from judgebias.workflow.blueprints import outline_of
from judgebias.workflow.destination import (
    check_destination,
    check_distinct,
    save_table,
)
from judgebias.workflow.directions import directed
from judgebias.workflow.judging import ReportingSession, Rivals, judge_files, open_judge
from judgebias.workflow.options import Destination
from judgebias.write.seals import FileKind


@dataclass(frozen=True)
class Worksheet:
    entries: list[Entry]
    texts: Texts
    """Its warnings, notices and doubts are for the caller to report."""
    _out: Path | None
    _kind: FileKind
    _cached: bool

    def save(self, rows: list[dict[str, Any]]) -> None:
        """To `out`, if that was given."""
        try:
            if self._out and rows:
                save_table(self._out, self._kind, rows)
        except RunError as error:
            kept = (
                " The replies are in the cache: the same command writes the table again."
                if self._cached
                else fill(" In Python, the table is this exception's `partial` attribute.")
            )
            error.args, error.partial = (error.text + kept,), rows  # type: ignore[attr-defined]
            raise


@contextmanager
def open_worksheet(
    source: Source,
    judge: Named,
    kind: FileKind,
    options: Judging,
    *,
    rewriter: Spec | None = None,
    rivals: Rivals | None = None,
    out: Destination | None = None,
    html: Destination | None = None,
    labelled: bool = False,
) -> Iterator[tuple[ReportingSession, Worksheet]]:
    """Whatever would lose a paid reply, or a file, is refused here, before any call."""
    inputs = files_used(judge, options, source)
    check_distinct(out=out, html=html, cache=options.cache or None)
    if html is not None:
        check_destination(html, "report", inputs)
    path = None if out is None else Path(out).expanduser()
    if path:
        check_destination(path, kind, inputs)
        path = path.absolute()  # the judge may change folder
    scoring = bool(outline_of(judge, options, Offered()).scale)
    texts = Texts(source, scoring=scoring, labelled=labelled)
    with open_judge(
        judge,
        offered=texts.offered,
        rewriter=rewriter,
        rivals=rivals,
        resumable=True,
        directed=partial(directed, source=source),
        **options.judging(),
    ) as session:
        entries = texts.entries(session.columns.union(*(one.columns for one in session.rivals)))
        if any(PROMPT in backend.fields for backend in session.judge.backends):
            texts.offer_a_prompt(session.columns)
        session.begin([kind, str(out), *(entry.question for entry in entries)])
        cached = bool(options.cache)
        yield session, Worksheet(entries, texts, path, kind, cached)


def files_used(judge: Named, options: Judging, *sources: Source | None) -> list[Path]:
    """Those that no output may replace."""
    read = (file.path for source in sources if source for file in source.files if file.path)
    return [*read, *judge_files(judge, options)]


def has_answer(entry: Entry) -> bool:
    """Where the system crashed, a judge that graded the empty text would hide that."""
    return entry.record.roles.get("failure") != NO_ANSWER or not empty_texts(entry)


def empty_texts(entry: Entry) -> int:
    roles = entry.record.roles
    return sum(not roles[role] for role in RESPONSE_ROLES if role in roles)
