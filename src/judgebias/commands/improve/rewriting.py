"""Prompts that a model rewrites from the judge's errors, through gepa."""

from __future__ import annotations

import math
import random
from collections import Counter
from importlib.util import find_spec

from judgebias.commands.improve.lessons import Course
from judgebias.judge.blueprint import Blueprint
from judgebias.model.errors import InputError
from judgebias.model.text import Option, fill
from judgebias.workflow.judging import ReportingSession

ROUNDS = 6  # Each costs a call of the rewriter, and many of the judge.
SHOWN = 8
"""Rows that the rewriter is shown in a round. A proposal goes on only if it does better there."""
MOST_SELECTING = 60  # Every proposal that goes on pays for these rows.


def check_installed() -> None:
    """Before any call is paid for."""
    if find_spec("gepa") is None:
        raise InputError(fill("{} needs the package gepa: `pip install gepa`.", Option("rewriter")))


def most_calls(course: Course) -> tuple[int, int]:
    """How many questions the search puts at most to the judge, and how many to the rewriter."""
    rows = len(course.clusters) + ROUNDS * 2 * SHOWN + (1 + ROUNDS) * _most_selecting(course)
    return rows * course.calls, ROUNDS


def rewritten(start: ReportingSession, course: Course, seed: int) -> Blueprint | None:
    """The best prompt that was found; None if none beat that of `start`."""
    from judgebias.commands.improve.rewriting_adapter import Adapter

    reflecting, selecting = _halves(course, seed)
    if not reflecting or not selecting:
        return None
    rows = [*reflecting, *selecting]
    lessons = dict(zip(rows, course.taken(start.blueprint, rows), strict=True))
    # Most rows are judged rightly, and teach little: as many of them as of errors will do.
    ranked = sorted(reflecting, key=lambda row: lessons[row].credit)
    errors = [row for row in ranked if lessons[row].credit < 1][: ROUNDS * SHOWN // 2]
    if not errors:
        return None
    studied = [*errors, *ranked[len(errors) :][-max(len(errors), SHOWN - len(errors)) :]]
    adapter = Adapter(start, course, lessons)
    return adapter.search(studied, selecting, rounds=ROUNDS, shown=SHOWN, seed=seed)


def _most_selecting(course: Course) -> int:
    return min(MOST_SELECTING, math.ceil(len(course.clusters) / 2))


def _halves(course: Course, seed: int) -> tuple[list[int], list[int]]:
    """The rows that the rewriter may see, and those that select among its proposals."""
    chance, sizes = random.Random(seed), Counter(course.clusters)
    room, chosen = _most_selecting(course), set()
    for cluster in chance.sample(sorted(sizes), len(sizes))[1:]:
        if room > 0:
            chosen.add(cluster)
            room -= sizes[cluster]
    rows = chance.sample(range(len(course.clusters)), len(course.clusters))
    selecting = [row for row in rows if course.clusters[row] in chosen]
    reflecting = [row for row in rows if course.clusters[row] not in chosen]
    return reflecting, selecting[: _most_selecting(course)]
