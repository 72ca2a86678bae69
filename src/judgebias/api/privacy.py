"""A result without the user's own texts, for a report that others may read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from judgebias.model.results import Result

if TYPE_CHECKING:
    from judgebias.api.loading import Loaded

TEXT_ROLES = ("prompt", "response", "response_a", "response_b", "reasoning", "reasoning_swapped")


def private_names(record: Result, loaded: Loaded | None) -> dict[str, str]:
    """Slices by a column of texts have those texts for names. Each gets a number in its place."""
    by = getattr(record, "by", None)
    texts = {read.columns.get(role, role) for read in record.inputs for role in TEXT_ROLES}
    if loaded is None or by not in {*texts, *TEXT_ROLES}:
        return {}
    names = sorted({name for table in loaded.tables for name in table.slice.names if name})
    return {name: f"{by} {number}" for number, name in enumerate(names, 1)}
