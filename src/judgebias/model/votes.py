"""Blind labelling: what is put before people, and the votes that come back."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Literal

from judgebias.model.results import INTERNAL
from judgebias.model.stored import VOTES_MARKER

PageDraw = Literal["random", "by_verdict"]
"""What a user can ask for."""
DrawKind = Literal[PageDraw, "by_uncertainty", "by_difference"]
Lost = Literal["all", "day", "zone", "seconds"]

VOTES_VERSION = 3
PAIR_COLUMNS = (VOTES_MARKER, "table", "rater", "left", "right", "better", "time")
GRADE_COLUMNS = (VOTES_MARKER, "table", "rater", "response", "criterion", "scale", "grade", "time")
DRAW_COLUMNS = ("chosen", "chosen_by", "seed", "stop", "chance")
"""How the sample was drawn. Version 2 has the first three. Version 1 was always drawn at random."""
AT_THE_END = "at the end"
WHEN_DECIDED = "when decided or at "
"""The column `stop` holds the first, or the second and a number."""
LEFT_SHARE = {"left": 1.0, "tie": 0.5, "right": 0.0}
PASS_FAIL = {"pass": 1.0, "fail": 0.0}
PASS_OR_FAIL = "pass/fail"
UNDONE = "undone"
"""Stands in place of a vote that was taken back, so that it cancels the copy in an older file."""

BEFORE_STEPS = "s"
HIDDEN = "[name hidden]"
_DIFFERING = "differing"


@dataclass(frozen=True)
class Place:
    """Where the source holds one response, and the opaque key that stands for it."""

    key: str
    system: str
    origin: int
    role: str
    """response_a, response_b or response."""


@dataclass(frozen=True)
class Stratum:
    """Pairs or responses whose chances differ only by their weights. A random draw has just one."""

    number: int
    size: int

    def token(self, keys: Sequence[str], weight: float | None = None) -> str:
        """What the column `chance` holds. Plain numbers would show a rater the judge's verdict."""
        tail = ""
        if weight is not None:
            tail = f"w{int.from_bytes(struct.pack('>d', weight)) ^ _mask([*keys, 'w']):016x}"
        return f"c{(self.number << 32 | self.size) ^ _mask([*keys, tail]):016x}{tail}"

    @classmethod
    def of(cls, token: str, keys: Sequence[str]) -> tuple[Stratum | None, float | None]:
        """The stratum and any weight. No stratum unless the token was made for these keys."""
        if not (found := re.fullmatch(r"c([0-9a-f]{16})(w[0-9a-f]{16}|)", token)):
            return None, None
        tail, weight = found[2], None
        number, size = divmod(int(found[1], 16) ^ _mask([*keys, tail]), 1 << 32)
        if tail:
            (weight,) = struct.unpack(">d", (int(tail[1:], 16) ^ _mask([*keys, "w"])).to_bytes(8))
        return cls(number, size) if size and number < 1 << 16 else None, weight


def _mask(keys: Sequence[str]) -> int:
    return int.from_bytes(blake2b("".join(sorted(keys)).encode(), digest_size=8).digest())


@dataclass(frozen=True)
class Drawn:
    """A pair, left then right, or a single response."""

    places: tuple[Place, ...]
    stratum: Stratum
    criteria: tuple[int, ...] = (0,)
    """Which of the sample's tables hold it."""
    steps: str = ""
    """A digest of the tool calls and earlier answers, if there are any."""
    weight: float | None = None
    """Over the mean of its stratum; None unless the draw went by weights."""

    @property
    def chance(self) -> str:
        token = self.stratum.token([place.key for place in self.places], self.weight)
        return f"{token}{BEFORE_STEPS}{self.steps}" if self.steps else token


@dataclass(frozen=True)
class Draw:
    chosen: DrawKind = "random"
    chosen_by: str = ""
    """What else the draw went by, as the words that `of` puts together."""
    seed: int = 0
    budget: int | None = None
    """If the drawing was to stop once a gate is decided: the most votes that it was to take."""

    @classmethod
    def of(cls, chosen: DrawKind, seed: int, *fingerprints: str, skips_identical: bool) -> Draw:
        """`fingerprints` are of the rows, the judge's grades, the systems and the weights."""
        words = *fingerprints, _DIFFERING if skips_identical else ""
        return cls(chosen, " ".join(filter(None, words)), seed)

    @property
    def rows(self) -> str:
        """A fingerprint by which its table can be found among the rows of a larger one."""
        return self._word("r")

    @property
    def grades(self) -> str:
        """A fingerprint of which responses the judge graded alike."""
        return self._word("g")

    @property
    def is_weighted(self) -> bool:
        """Whether a heavier row had a greater chance."""
        return bool(self._word("w"))

    @property
    def skips_identical(self) -> bool:
        return _DIFFERING in self.chosen_by.split()

    @property
    def lots(self) -> tuple[int, bool]:
        """The seed, and whether a lot is a task's. Draws that share these have the same lots."""
        return self.seed, self.chosen == "by_difference"

    def _word(self, letter: str) -> str:
        return next((word for word in self.chosen_by.split() if word.startswith(letter)), "")

    def cells(self) -> dict[str, str | int]:
        """Of the `DRAW_COLUMNS`, those that all of its votes share."""
        stop = AT_THE_END if self.budget is None else f"{WHEN_DECIDED}{self.budget}"
        return {"chosen": self.chosen, "chosen_by": self.chosen_by, "seed": self.seed, "stop": stop}


@dataclass(frozen=True)
class PageSample:
    tables: tuple[str, ...]
    """A fingerprint of each criterion's pairs or responses."""
    draw: Draw
    population: int
    systems: int
    units: tuple[Drawn, ...]
    """In the order in which they are to be shown."""


@dataclass(frozen=True)
class BlindText:
    title: str
    """Who speaks, or the name of a column."""
    text: str
    kind: Literal["column", "context", "tool", "answer", "judged"] = "context"
    """The vote is on what is `judged`; an earlier `answer` is there only to be read. A `tool` is a
    call or its result, whose lines and indents matter."""


@dataclass(frozen=True)
class BlindUnit:
    """All that a rater's page knows of a pair or a response."""

    keys: tuple[str, ...]
    criteria: tuple[int, ...]
    shared: tuple[BlindText, ...]
    sides: tuple[tuple[BlindText, ...], ...]


@dataclass(frozen=True, kw_only=True)
class GradedCriterion:
    """One thing that people grade."""

    name: str
    """The table's metric; "" if it names none."""
    grades: tuple[str, ...]
    """What they may give: fail and pass, or numbers from the lowest up."""
    lower_is_better: bool = False
    words: Mapping[str, str] = field(default_factory=dict, metadata=INTERNAL)
    """The table's own word for a grade."""

    @property
    def scale(self) -> str:
        """Not "1-5", which a spreadsheet takes for a date."""
        low, *_, high = self.grades
        return PASS_OR_FAIL if high in PASS_FAIL else f"{low} to {high}"


@dataclass(frozen=True, kw_only=True)
class PageSettings:
    """The options that a page hands on to the one that replaces it. None stands for not given."""

    rubric: str | None = None
    seed: int | None = None
    scale: str | None = None
    show: tuple[str, ...] | None = None
    labels_chosen: PageDraw | None = None
    system: str | None = None
    baseline: str | None = None


@dataclass(frozen=True, kw_only=True)
class EarlierPage:
    settings: PageSettings
    tables: tuple[str, ...]
    single: bool
    keys: frozenset[str]
    """Of the responses that it asked about."""
    draw: Draw
    version: int
    stores: Mapping[tuple[str, str], Sequence[str]] = field(default_factory=dict)
    """The names under which browsers keep its votes, by criterion and scale."""


@dataclass(frozen=True)
class Time:
    """The span in which a vote was cast, in seconds since 1970. A spreadsheet may widen it."""

    written: str = ""
    earliest: float = -math.inf
    latest: float = math.inf
    lost: Lost | None = "all"
    """The most that is no longer known: "day" is which number is the day. None if it is exact."""


@dataclass(frozen=True, kw_only=True)
class Vote:
    table: str
    rater: str
    keys: tuple[str, ...]
    """Of the left and the right response, or of the one that was graded."""
    criterion: str = ""
    value: float | None
    """The left response's share of the win, or the grade; None if the vote was undone."""
    scale: str = ""
    """pass/fail, or such as "1 to 5"; "" for a pair."""
    time: Time
    draw: Draw = Draw()
    stratum: Stratum | None = None
    """None before version 3."""
    weight: float | None = None
    """As it was drawn: over the mean of its stratum."""
    steps: str = ""
    file: str
    row: int

    def fits(self, steps: str) -> bool:
        """A vote or a table that records no steps shows no change."""
        return "" in (self.steps, steps) or self.steps == steps

    @property
    def where(self) -> str:
        return f"{self.file}, row {self.row}"


Votes = tuple[Vote, ...]
