"""The function `rank`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

from judgebias.commands.rank.calculation import rank_table
from judgebias.commands.rank.layout import rank_layout
from judgebias.commands.rank.notices import unknown_control
from judgebias.commands.rank.options import Options
from judgebias.commands.rank.result import Control, Ranking
from judgebias.commands.rank.words import explain_rank
from judgebias.report.document import Layout
from judgebias.workflow.command import command
from judgebias.workflow.loading import load_for
from judgebias.workflow.presented import Presented


class RankResult(Presented, Ranking):
    """What `rank` returns: `systems`, best first."""

    def _layout(self) -> Layout:
        return rank_layout(self)

    def _rows(self) -> Iterable[object]:
        return self.systems


@command(Options)
def rank(options: Options) -> RankResult:
    """Rank systems by Bradley-Terry ratings, with intervals for ratings, win rates and ranks.

    The controlled figures treat all that goes with length and formatting as the judge's bias, and
    the raw ones treat none of it so. The truth is usually between them.

    Example:
        >>> ranking = rank("judgebias-demo/verdicts.csv", baseline="old prompt")
        >>> for one in ranking.systems:
        ...     print(one.system, f"{one.raw_win_rate:.0%} raw, {one.win_rate:.0%} controlled")
        new prompt 64% raw, 55% controlled
        old prompt 50% raw, 50% controlled
    """
    if options.control not in get_args(Control):
        raise unknown_control(options.control)
    loaded = load_for(options, options.source)
    record = rank_table(
        loaded.single(),
        baseline=options.baseline,
        control=options.control,
        confidence=options.confidence,
    )
    record = replace(record, inputs=loaded.inputs, warnings=loaded.warnings)
    return RankResult._of(explain_rank(record, loaded.has_labels), loaded)
