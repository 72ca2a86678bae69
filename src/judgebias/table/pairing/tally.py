"""Accounting for calls: every one that was read is used, or excluded for a reason."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

from judgebias.model.results import CallCount


def total_calls(counts: Iterable[CallCount], unread: Mapping[str, int] | None = None) -> CallCount:
    """`unread` are calls that reached no row of the table, by reason."""
    excluded, used = Counter(unread), 0
    for count in counts:
        excluded.update(count.excluded)
        used += count.used
    return CallCount(
        read=used + excluded.total(), used=used, excluded=dict(sorted((+excluded).items()))
    )


def with_excluded(count: CallCount, reason: str, calls: int) -> CallCount:
    """Move used calls among the excluded."""
    return total_calls(
        [CallCount(used=count.used - calls, excluded=count.excluded)], {reason: calls}
    )
