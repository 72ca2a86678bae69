"""What a file itself says of which scores are the better ones."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from judgebias.model.errors import InputError
from judgebias.read.meanings import ScoresSeen
from judgebias.read.names import RATERS
from judgebias.read.quoting import quoted
from judgebias.read.reduce.calls import CallReader
from judgebias.read.reduce.selection import (
    ANSWER_WORD,
    PASS_WORD,
    STATUS_BAD,
    STATUS_GOOD,
    STATUS_NO,
    STATUS_YES,
)
from judgebias.table.columns import Bools, Floats, Ints
from judgebias.table.verdict_table import Reading


@dataclass(frozen=True)
class ScaleSigns:
    """For each row of a file of scores."""

    lower_is_better: Floats
    worded: dict[str, Bools]
    answered: dict[str, Bools]
    """Where a grade is yes, no, true or false."""
    score: Floats
    status: Ints | None

    @classmethod
    def of(cls, reader: CallReader, scores: Floats, people: Bools) -> ScaleSigns:
        found: dict[int, dict[str, Bools]] = {PASS_WORD: {}, ANSWER_WORD: {}}
        for role in ("score", "human", *RATERS):
            if (words := reader.words(role)) is not None:
                is_judges = ~people if role == "score" else np.False_
                for kind, known in found.items():
                    for whose, rows in (("score", is_judges), ("human", ~is_judges)):
                        known[whose] = ((words == kind) & rows) | known.get(whose, False)
        status = reader.extract.array("status") if "status" in reader.extract else None
        stated = reader.flags("lower_is_better")
        return cls(stated, found[PASS_WORD], found[ANSWER_WORD], scores, status)

    def noted(self, reading: Reading, rows: Bools | slice) -> Reading:
        """The reading of the metric that has these rows."""
        stated = self.lower_is_better[rows]
        lower, higher = bool((stated == 1).any()), bool((stated == 0).any())
        if lower and higher:
            raise two_directions(reading.metric, f"some rows of {reading.sources[0]}", "others")
        worded, answered = (
            frozenset(role for role, words in each.items() if words[rows].any())
            for each in (self.worded, self.answered)
        )
        two_valued = reading.two_valued | worded | answered
        passes_score_lower = False
        if self.status is not None:
            score, status = self.score[rows], self.status[rows]
            good, bad = (
                score[np.isin(status, words) & ~np.isnan(score)]
                for words in ((STATUS_GOOD, STATUS_YES), (STATUS_BAD, STATUS_NO))
            )
            if len(good) and len(bad):
                lower |= not higher and bool(good.max() < bad.min())
                passes_score_lower = bool(good.mean() < bad.mean())
            passes = ScoresSeen.of([score[status == STATUS_GOOD]])
            fails = ScoresSeen.of([score[status == STATUS_BAD]])
            higher |= not lower and passes.low > fails.high
            two_valued |= {"score"} if passes.is_all_ones else set()
        return replace(
            reading,
            lower_is_better=lower if lower or higher else None,
            passes_score_lower=passes_score_lower,
            worded=worded,
            two_valued=two_valued,
        )


def two_directions(metric: str, lower: str, higher: str) -> InputError:
    return InputError(
        f"A lower {quoted(metric) if metric else 'score'} is better in {lower}, and a higher one "
        f"in {higher}. They are different scales, and cannot be read together."
    )
