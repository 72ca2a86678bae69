"""A draw as people are asked it, on a page or in a sheet, and the rows that their votes make."""

from __future__ import annotations

from dataclasses import dataclass

from judgebias.model.stored import VOTES_MARKER
from judgebias.model.votes import (
    DRAW_COLUMNS,
    GRADE_COLUMNS,
    LEFT_SHARE,
    PAIR_COLUMNS,
    VOTES_VERSION,
    BlindUnit,
    GradedCriterion,
    PageSample,
    PageSettings,
)

Step = tuple[int, int]
"""What one vote is on: a unit's place in the draw, and the number of a question."""

_LONGEST_NUMBER = 10**11
"""A spreadsheet saves a longer one as 1.23457E+11."""


@dataclass(frozen=True)
class Survey:
    sample: PageSample
    units: tuple[BlindUnit, ...]
    criteria: tuple[GradedCriterion, ...]
    """A question for each. Without any, the one question is which of a pair is better."""
    settings: PageSettings

    @property
    def columns(self) -> tuple[str, ...]:
        return (*(GRADE_COLUMNS if self.criteria else PAIR_COLUMNS), *DRAW_COLUMNS)

    def steps(self, place: int) -> list[Step]:
        return [(place, number) for number in self.units[place].criteria]

    def asks(self, number: int) -> tuple[str, str]:
        """A question's criterion and scale, as votes hold them."""
        if not self.criteria:
            return "", ""
        return self.criteria[number].name, self.criteria[number].scale

    def choices(self, number: int) -> tuple[str, ...]:
        return self.criteria[number].grades if self.criteria else tuple(LEFT_SHARE)

    def cells(self, number: int) -> dict[str, str | int]:
        """Those that all votes on a question share."""
        draw = self.sample.draw
        cells = draw.cells()
        cells[VOTES_MARKER], cells["table"] = VOTES_VERSION, self.sample.tables[number]
        if abs(draw.seed) >= _LONGEST_NUMBER:
            cells["seed"] = f"'{draw.seed}"
        if self.criteria:
            cells["criterion"], cells["scale"] = self.asks(number)
        return cells

    def row(self, step: Step, rater: str = "", vote: str = "", time: str = "") -> dict[str, str]:
        place, number = step
        keys = self.units[place].keys
        cells = self.cells(number) | {"left": keys[0], "right": keys[-1], "response": keys[0]}
        cells |= {"rater": rater, "better": vote, "grade": vote, "time": time}
        cells["chance"] = self.sample.units[place].chance
        return {name: str(cells[name]) for name in self.columns}
