"""What a file itself says of which scores are the better ones."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from judgebias.model.columns import Bools, Floats, Ints
from judgebias.model.errors import InputError
from judgebias.model.table import Reading
from judgebias.model.text import Option, fill
from judgebias.read.names import RATERS
from judgebias.read.quoting import quoted
from judgebias.read.reduce.calls import CallReader
from judgebias.read.reduce.selection import BAD, GOOD, PASS_WORD


@dataclass(frozen=True)
class ScaleSigns:
    """For each row of a file of scores."""

    lower_is_better: Floats
    worded: dict[str, Bools]
    score: Floats
    status: Ints | None

    @classmethod
    def of(cls, reader: CallReader, scores: Floats, people: Bools) -> ScaleSigns:
        worded: dict[str, Bools] = {}
        for role in ("score", "human", *RATERS):
            if (words := reader.words(role)) is not None:
                passes, is_judges = words == PASS_WORD, ~people if role == "score" else np.False_
                for whose, rows in (("score", is_judges), ("human", ~is_judges)):
                    worded[whose] = (passes & rows) | worded.get(whose, False)
        status = reader.extract.array("status") if "status" in reader.extract else None
        return cls(reader.flags("lower_is_better"), worded, scores, status)

    def noted(self, reading: Reading, rows: Bools | slice) -> Reading:
        """The reading of the metric that has these rows."""
        stated = self.lower_is_better[rows]
        lower, higher = bool((stated == 1).any()), bool((stated == 0).any())
        if lower and higher:
            raise two_directions(reading.metric, f"some rows of {reading.sources[0]}", "others")
        if self.status is not None and not higher:
            score, status = self.score[rows], self.status[rows]
            worst_good = np.fmax.reduce(score[status == GOOD], initial=np.nan)
            lower |= bool(worst_good < np.fmin.reduce(score[status == BAD], initial=np.nan))
        scores = self.score[rows]
        if np.fmin.reduce(scores) == -1 and not (np.abs(scores) < 1).any() and (scores > 2).any():
            said = "{}: some scores are -1, and the rest 1 or more. If those calls failed, add {}."
            doubt = fill(said, reading.sources[0], Option("score_values", "-1=failed"))
            reading = replace(reading, warnings=(*reading.warnings, doubt))
        return replace(
            reading,
            lower_is_better=lower if lower or higher else None,
            worded=frozenset(role for role, words in self.worded.items() if words[rows].any()),
        )


def two_directions(metric: str, lower: str, higher: str) -> InputError:
    return InputError(
        f"A lower {quoted(metric) if metric else 'score'} is better in {lower}, and a higher one "
        f"in {higher}. They are different scales, and cannot be read together."
    )
