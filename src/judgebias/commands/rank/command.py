"""The function `rank`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from typing import Unpack, get_args

from judgebias.commands.rank.calculation import rank_table
from judgebias.commands.rank.layout import rank_layout
from judgebias.commands.rank.result import Control, Ranking
from judgebias.commands.rank.words import explain_rank
from judgebias.model.errors import InputError
from judgebias.model.options import ReadKeywords, explains_reading
from judgebias.model.text import Option
from judgebias.report.document import Layout
from judgebias.workflow.checks import check_confidence
from judgebias.workflow.destination import Destination
from judgebias.workflow.loading import load
from judgebias.workflow.presented import Presented


class RankResult(Presented, Ranking):
    """What `rank` returns: `systems`, best first."""

    def _layout(self) -> Layout:
        return rank_layout(self)

    def _rows(self) -> Iterable[object]:
        return self.systems


@explains_reading
def rank(
    source: object,
    *,
    baseline: str | None = None,
    control: Control = "style",
    confidence: float = 0.95,
    executor: Executor | None = None,
    html: Destination | None = None,
    **reading: Unpack[ReadKeywords],
) -> RankResult:
    """Rank systems by Bradley-Terry ratings, with intervals for ratings, win rates and ranks.

    The controlled figures treat all that goes with length and formatting as the judge's bias, and
    the raw ones treat none of it so. The truth is usually between them.

    Args:
        source: Verdicts or scores: a path, several paths, a frame or a list of dicts.
        baseline: Win rates are against this system, and else against the field. Ratings and ranks
            are the same either way.
        control: Holds equal length and formatting ("style"), "length", or nothing ("none"), as
            far as the table allows. `result.control` says how far that was.
        confidence: The level of the intervals.
        executor: Reads many files in parallel.
        html: Also writes the report here.

    Example:
        >>> ranking = rank("judgebias-demo/verdicts.csv", baseline="old prompt")
        >>> for one in ranking.systems:
        ...     print(one.system, f"{one.raw_win_rate:.0%} raw, {one.win_rate:.0%} controlled")
        new prompt 64% raw, 55% controlled
        old prompt 50% raw, 50% controlled
    """
    check_confidence(confidence)
    if control not in get_args(Control):
        raise InputError(Option("control"), f" is {control!r}. Use style, length or none.")
    loaded = load(source, executor=executor, **reading)
    record = rank_table(loaded.single(), baseline=baseline, control=control, confidence=confidence)
    record = replace(record, inputs=loaded.inputs, warnings=loaded.warnings)
    return RankResult._of(explain_rank(record), loaded, html)
