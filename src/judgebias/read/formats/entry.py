"""Checked access to a harness's JSON, so that a wrong shape is a message and not a traceback."""

from __future__ import annotations

import json
import math
import reprlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from judgebias.model.errors import InputError
from judgebias.model.phrases import printable
from judgebias.model.text import Option, Quote, fill


@dataclass(frozen=True)
class JsonObject:
    """A JSON object, and where it stands in its file. A null counts as absent."""

    data: Mapping[str, Any]
    place: str
    route: str = ""
    cells: Mapping[str, str] = field(default_factory=dict)
    """For a table's row: each cell as it was written, before nested values were parsed."""

    @classmethod
    def of(cls, value: object, place: str) -> JsonObject:
        if not isinstance(value, dict):
            raise InputError(
                f"{place} is ", Quote(reprlib.repr(value)), ", not a JSON object. ", _REMEDY
            )
        return cls(value, place)

    def __bool__(self) -> bool:
        return bool(self.data)

    def has(self, *keys: str) -> bool:
        """Whether all of the keys are there, even as null."""
        return all(key in self.data for key in keys)

    def get(self, key: str) -> Any:
        return self.data.get(key)

    def error(self, key: str, wanted: str) -> InputError:
        value = self.get(key)
        found = "missing" if value is None else Quote(reprlib.repr(value))
        name = printable(self.route + key)
        return InputError(f"{self.place}: {name} is ", found, f", but must be {wanted}. ", _REMEDY)

    def name(self, key: str, default: str | None = None) -> str:
        """An id or a name, which is required unless there is a default."""
        value = self.get(key)
        if value in (None, "") and default is not None:
            return default
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, str | int) or value == "":
            raise self.error(key, "a name or a whole number")
        return str(value)

    def text(self, key: str) -> str | None:
        """Text as it is, and any other value as JSON, which is how a judge is shown one."""
        value = self.get(key)
        if value is None or isinstance(value, str):
            return value
        return self.cells.get(key) or json.dumps(value, ensure_ascii=False)

    def number(self, key: str) -> float | None:
        """A finite number, or None for null and NaN."""
        value = self.get(key)
        try:
            number = math.nan if value is None else float(value)
        except (TypeError, ValueError, OverflowError):
            raise self.error(key, "a number") from None
        if math.isinf(number):
            raise self.error(key, "a finite number")
        return None if math.isnan(number) else number

    def number_or_other(self, key: str) -> object:
        """Like `number`, for a key that may rightly hold something else."""
        try:
            return self.number(key)
        except InputError:
            return self.text(key)

    def child(self, key: str) -> JsonObject:
        """An object, which is empty if absent."""
        if not isinstance(self.get(key), dict | None):
            raise self.error(key, "an object")
        return self.maybe(key)

    def maybe(self, key: str) -> JsonObject:
        """Like `child`, for a key that may rightly hold something else."""
        value = self.get(key)
        return JsonObject(
            value if isinstance(value, dict) else {}, self.place, f"{self.route}{key}."
        )

    def children(self, key: str) -> list[JsonObject]:
        """A list of objects, in which a null is an empty one."""
        values = [] if self.get(key) is None else self.get(key)
        if not isinstance(values, list) or not all(isinstance(v, dict | None) for v in values):
            raise self.error(key, "a list of objects")
        return [
            JsonObject(value or {}, self.place, f"{self.route}{key}[{index}].")
            for index, value in enumerate(values)
        ]

    def columns(self, prefix: str) -> dict[str, Any]:
        """The plain values, as columns to slice by."""
        return {prefix + k: v for k, v in self.data.items() if isinstance(v, str | int | float)}

    def content(self, key: str) -> str | None:
        """The text of a message, or of a list of messages or of typed parts."""
        return content_of(self.get(key))


def content_of(value: object) -> str | None:
    return None if value is None else "\n\n".join(_texts(value))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for part in value:
            yield from _texts(part)
    elif isinstance(value, dict):
        yield from _texts(value.get("content") or value.get("text") or value.get("answer"))


_REMEDY = fill(
    "Use the file as its harness wrote it, or {} to read it as a plain one.",
    Option("format", "table"),
)
