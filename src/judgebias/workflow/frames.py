"""Records as a pandas frame."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pandas import DataFrame

from judgebias.model.results import plain


def frame_of(records: Iterable[object]) -> DataFrame:
    """A nested record becomes columns with its name in front, and an interval two columns."""
    return DataFrame([dict(_cells(plain(record), "")) for record in records])


def _cells(record: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        name = prefix + key
        if isinstance(value, Mapping):
            yield from _cells(value, f"{name}_")
        elif key == "ci" or key.endswith("_ci"):
            yield from zip((f"{name}_low", f"{name}_high"), value or (None, None), strict=True)
        else:
            yield name, value
