"""The periods of a trend."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Span = Literal["day", "week", "month"]


@dataclass(frozen=True)
class Period:
    name: str
    """A value, a file's name, or such as 2026-03-02, 2026-W10 or 2026-03."""
    when: str
    """For the end of a sentence: "in v7", "on 2 March 2026", "in the week of 2 March 2026"."""
    is_open: bool = False
    """Whether it is a span of time that has not ended, or whose rows stop short of its end."""
