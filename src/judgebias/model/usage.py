"""What calling a judge costs."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Cost:
    """What some questions would take, counted without calling."""

    new: int = 0
    cached: int = 0
    input_tokens: int = 0
    """Of the new calls, estimated from their length."""
    oldest_cached_days: int = 0

    @property
    def calls(self) -> int:
        return self.new + self.cached

    def __add__(self, other: Cost) -> Cost:
        return Cost(
            new=self.new + other.new,
            cached=self.cached + other.cached,
            input_tokens=self.input_tokens + other.input_tokens,
            oldest_cached_days=max(self.oldest_cached_days, other.oldest_cached_days),
        )


@dataclass(frozen=True, kw_only=True)
class Usage:
    """What was spent. Equal questions count once."""

    new: int = 0
    cached: int = 0
    failed: int = 0
    retries: int = 0
    further_turns: int = 0
    """Of the calls, new or cached, those that asked for the verdict of an unclear reply."""
    input_tokens: int = 0
    """Of the new calls, as the server reported them."""
    output_tokens: int = 0
