"""What only all of a metric's scores show: its direction, and whether it is a number at all."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from judgebias.read.formats.converted import UNREADABLE_REPLY, Converted, Row, scored


class Threshold(NamedTuple):
    """A score, and whether the harness let it pass."""

    metric: str
    score: float | None
    threshold: float | None
    passed: object


def directions(checks: Iterable[Threshold]) -> dict[str, bool]:
    """By metric, whether lower is better: a pass below the threshold or a failure above it."""
    votes: Counter[str] = Counter()
    for metric, score, threshold, passed in checks:
        if isinstance(passed, bool) and score is not None and threshold not in (None, score):
            votes[metric] += 1 if passed == (score < (threshold or 0)) else -1
    return {metric: lean > 0 for metric, lean in votes.items() if lean}


def numeric(rows: Iterable[Row], out: Converted) -> Iterator[Row]:
    """A stray word among a metric's numbers is a failed call. A metric of words is no score."""
    waiting: dict[str, list[Row]] = defaultdict(list)
    known: set[str] = set()
    worded: set[str] = set()
    for row in rows:
        metric = row["metric"]
        if isinstance(row["score"], float):
            known.add(metric)
        elif row["score"] is not None:
            worded.add(metric)
            row |= scored(None, UNREADABLE_REPLY, row["reasoning"])
        waiting[metric].append(row)
        if metric in known:
            yield from waiting.pop(metric)
    for metric, failed in waiting.items():
        if metric in worded:
            out.warn("{} was not read: it is not one number for each response.", metric)
            out.unread.append(metric)
        else:
            yield from failed
