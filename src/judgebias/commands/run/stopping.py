"""Judging items or sessions in random order until a sequential comparison is decided."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from judgebias.commands.compare.command import compare
from judgebias.commands.compare.result import Comparison
from judgebias.commands.run.table import RunTable
from judgebias.model.errors import InputError
from judgebias.model.questions import Reply
from judgebias.read.texts import Entry
from judgebias.report.gates import asking
from judgebias.workflow.gates import doubts_of
from judgebias.workflow.judging import ReportingSession

_FIRST_LOOK = 20
_GROWTH = 1.2


class Stopping:
    def __init__(
        self,
        session: ReportingSession,
        table: RunTable,
        entries: Sequence[Entry],
        system: str | None,
        baseline: str | None,
    ) -> None:
        self._session, self._table = session, table
        self.keywords: dict[str, Any] = {"system": system, "baseline": baseline, "sequential": True}
        """Of `compare`."""
        self.keywords |= table.how_to_read()
        # Whatever `compare` would refuse, it refuses now, of made-up ties.
        tie = Reply(0.5, metrics=dict.fromkeys(session.metrics, 0.5))
        rows = table.rows(session.name, entries, [tie] * len(table.questions(entries)))
        trial = compare(rows, **self.keywords)
        if unknown := [doubt for doubt in doubts_of(trial) if doubt.code == "direction"]:
            raise asking(unknown)
        self.keywords |= {"system": trial.system, "baseline": trial.baseline}
        names = {name.casefold() for name in (trial.system, trial.baseline, "")}
        self.entries = [one for one in entries if set(map(str.casefold, one.systems)) <= names]

    def judged(self) -> tuple[list[Entry], Comparison | None]:
        """Those that it took, in the source's order, and the last comparison that could be made."""
        session, table = self._session, self._table
        questions = table.questions(self.entries)
        session.check_cap(session.cost(questions))
        session.announce(questions, at_most=True)
        noun, places = _places(self.entries)
        items = max(places) + 1
        size, comparison = _first_look(self.entries, places), None

        def between(start: int, end: int) -> list[Entry]:
            return [one for one, at in zip(self.entries, places, strict=True) if start <= at < end]

        while True:
            further = math.ceil(size * _GROWTH)
            if size < items and not session.cost(table.questions(between(size, further))).new:
                size = further  # A look is there to save calls, and this one would save none.
                continue
            # Whole turns, all answered: which calls are slow or cached then selects nothing.
            taken = between(0, size)
            rows = table.rows(session.name, taken, session.ask(table.questions(taken)))
            with suppress(InputError):  # too few calls have a verdict so far
                comparison = compare(rows, **self.keywords)
            if size >= items or (comparison and comparison.decision != "inconclusive"):
                return taken, comparison
            session.tell(f"Not decided after {size:,} of {items:,} {noun}.")
            size = further


def _places(entries: Sequence[Entry]) -> tuple[str, list[int]]:
    """What takes turns, and each entry's. That follows from its name, so a stopped run goes on."""
    items = list(map(_item, entries))
    sessions = [entry.cluster or item for entry, item in zip(entries, items, strict=True)]
    # Scores are compared by item, so no turn may part an item's answers.
    is_whole = len({*zip(items, sessions, strict=True)}) == len({*items})
    by_session = sessions != items and (is_whole or entries[0].question.second is not None)
    names = sessions if by_session else items
    keys = [hashlib.sha256(name.encode("utf-8", "replace")).digest() for name in names]
    turns = {key: turn for turn, key in enumerate(sorted({*keys}))}
    return "sessions" if by_session else "items", [turns[key] for key in keys]


def _item(entry: Entry) -> str:
    texts = sorted([entry.question.first, entry.question.second or ""])
    return entry.item or entry.record.roles.get("prompt") or "\0".join(texts)


def _first_look(entries: Sequence[Entry], places: Sequence[int]) -> int:
    """Late enough to have met the heavy turns, of which no interval could know before."""
    if not any(entry.weight or entry.cluster for entry in entries):
        return _FIRST_LOOK
    totals = np.bincount(places, [entry.weight or 1.0 for entry in entries])
    return round(_FIRST_LOOK * float(np.mean(totals**2) / np.mean(totals) ** 2))
