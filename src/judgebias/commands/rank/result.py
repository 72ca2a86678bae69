"""The result of `rank`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from judgebias.model.results import INTERNAL, Estimate, Result
from judgebias.model.vocabulary import FeatureName

Control = Literal["style", "length", "none"]

RankObstacle = Literal[
    "slot", "style", "extrapolated", "unknown_order", "own_maker", "judges_apart", "chosen_pairs"
]
"""Why even a clear lead settles nothing."""


@dataclass(frozen=True)
class SystemCaveat:
    """Why one system's figures need care."""

    code: Literal[
        "baseline",
        "never_lost",
        "never_won",
        "few_items",
        "between_tiers",
        "always_more",
        "always_less",
        "partly_unknown",
        "odd_record",
    ]
    value: float = 0
    feature: FeatureName = "length"


@dataclass(frozen=True, kw_only=True)
class RankedSystem:
    system: str
    group: int
    """Systems that no chain of games connects are in different groups, counted from 1."""
    rank: int
    rank_ci: tuple[int, int]
    rating: float
    rating_ci: tuple[float, float]
    win_rate: float | None
    ci: tuple[float, float] | None
    raw_rank: int
    raw_rating: float
    raw_win_rate: float | None
    raw_ci: tuple[float, float] | None
    n: int
    items: int
    mean_length: float | None
    note: str = ""
    """Why the figures need care, such as "never lost"."""
    caveats: tuple[SystemCaveat, ...] = field(default=(), metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class Ranking(Result):
    baseline: str | None
    control: Control
    """The control that the table allowed."""
    systems: tuple[RankedSystem, ...]
    effects: Mapping[str, Estimate]
    """The fitted slot and style terms, in log-odds."""
    obstacle: RankObstacle | None = field(default=None, metadata=INTERNAL)
    most_styled: str | None = field(default=None, metadata=INTERNAL)
    """The system whose win rate the control moved most, if it clearly did."""
    separate_judges: tuple[str, ...] = field(default=(), metadata=INTERNAL)
    """The judges, where there is no ranking because each scored only one system."""
