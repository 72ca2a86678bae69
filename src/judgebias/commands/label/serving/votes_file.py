"""The file that a served page's votes go to. Rows are only ever added to it."""

from __future__ import annotations

import codecs
from collections.abc import Mapping, Sequence
from pathlib import Path

from judgebias.commands.label.notices import not_votes, votes_of_another_kind
from judgebias.model.errors import InputError
from judgebias.model.phrases import printable
from judgebias.model.survey import Survey
from judgebias.model.text import Option
from judgebias.model.votes import Vote, Votes
from judgebias.read.names import squeezed
from judgebias.read.votes import vote_rows, votes_in
from judgebias.workflow.destination import check_writable
from judgebias.write.votes import line, write_lasting

_MARK = codecs.BOM_UTF8


class VotesFile:
    """Whoever calls `refresh` and then `add` holds the file's lock over both."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, printable(path)
        self.content = b""
        self.votes: list[Vote] = []
        self._rows: list[Mapping[str, str]] = []

    def open(self) -> Votes:
        if self.path.suffix.lower() != ".csv":
            raise InputError(Option("votes", str(self.path)), ": the name must end in .csv.")
        check_writable(self.path, "votes")
        self.refresh()
        return tuple(self.votes)

    def refresh(self) -> bool:
        """Whether someone else has changed it. A file that has gone is written again, whole."""
        content = self.path.read_bytes() if self.path.exists() else b""
        if content == self.content or not content.strip():
            return False
        if (rows := vote_rows(self.path)) is None:
            raise not_votes(self.path)
        self.votes = list(votes_in(rows, self.name))
        self.content, self._rows = content, list(rows)
        return True

    def check_kind(self, survey: Survey) -> None:
        """Refuses a file that no analysis would read once these votes were in it."""
        single = bool(survey.criteria)
        if self._rows and ("response" in map(squeezed, self._rows[0])) != single:
            held = "votes on pairs" if single else "grades of single responses"
            raise votes_of_another_kind(self.path, held, "single responses" if single else "pairs")
        scales = {one.name: one.scale for one in survey.criteria}
        for vote in self.votes:
            if (scale := scales.get(vote.criterion, vote.scale)) != vote.scale:
                raise votes_of_another_kind(self.path, f"grades of {vote.scale}", f"for {scale}")

    def add(self, rows: Sequence[Mapping[str, str]]) -> tuple[Votes, Path | None]:
        """The new votes once they are on disk, and where the old file was kept, if it had to be."""
        votes = votes_in(rows, self.name)
        names = {squeezed(name): name for name in rows[0]}
        for name in self._rows[0] if self._rows else ():
            names.setdefault(squeezed(name), name)

        def lines(some: Sequence[Mapping[str, str]]) -> bytes:
            cells = ({squeezed(name): cell for name, cell in row.items()} for row in some)
            return b"".join(line(row.get(name, "") for name in names) for row in cells)

        header, before = _MARK + line(names.values()), self.content
        # An older release or a spreadsheet wrote it, so its rows cannot be added to as they stand.
        is_other = not (before.startswith(header) and before.endswith(b"\n"))
        content = (header + lines(self._rows) if is_other else before) + lines(rows)
        kept = write_lasting(self.path, content, keep_old=is_other and bool(before))
        self.content = content
        self._rows += rows
        self.votes += votes
        return votes, kept
