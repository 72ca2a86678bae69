"""JSON and JSON Lines as a stream of Python values, within the stated limits."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from judgebias.model.errors import InputError
from judgebias.model.phrases import printable
from judgebias.read import limits
from judgebias.read.doubts import cut_off
from judgebias.read.open.text_files import open_text
from judgebias.read.quoting import quoted

_CHUNK = 2**16
_CONTENT = re.compile(r"[^\s\ufeff]")
_LAST_TOKEN = re.compile(r"[^\]}]{0,11}\s*")
"""What a cut can leave of a token, the longest being -Infinity."""


def json_records(path: Path, warnings: list[str], name: str | None = None) -> Iterator[Any]:
    """Each line of JSON Lines, each element of a JSON array, or a file's one JSON object.

    Reads only as far as it is consumed. A cut-off last line is left out and told in `warnings`;
    any other fault is an InputError. NaN and Infinity are read as floats.
    """
    with open_text(path, name, newline=None) as file:
        stream = _Stream(file, name or printable(path))
        first = True
        while char := stream.peek():
            if char == "[":
                yield from stream.array()
            else:
                try:
                    yield stream.value(limits.DOCUMENT_BYTES if first else limits.ROW_BYTES)
                except _CutOff:
                    if first:
                        raise
                    warnings.append(cut_off(stream.place()))
                    return
            first = False


class _CutOff(InputError):
    pass


class _Stream:
    def __init__(self, file: TextIO, name: str) -> None:
        self._file, self._name = file, name
        self._text, self._at, self._lines_before = "", 0, 0

    def place(self, at: int | None = None) -> str:
        lines = self._text.count("\n", 0, self._at if at is None else at)
        return f"{self._name}, line {self._lines_before + lines + 1}"

    def peek(self) -> str:
        """The next character that is not white space; "" at the end."""
        while not (found := _CONTENT.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read(_CHUNK):
                return ""
        self._at = found.start()
        return found.group()

    def array(self) -> Iterator[Any]:
        self._at += 1
        while self.peek() != "]":
            yield self.value(limits.ROW_BYTES)
            if (char := self.peek()) == ",":
                self._at += 1
            elif char != "]":
                raise self._invalid("a comma is missing", self._at) if char else self._cut_off()
        self._at += 1

    def value(self, limit: int) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                break
            except json.JSONDecodeError as error:
                near_end = _LAST_TOKEN.fullmatch(self._text, error.pos)
                if not (near_end or error.msg.startswith("Unterminated")):
                    raise self._invalid(error.msg.removesuffix(" at").lower(), error.pos) from None
            except RecursionError:
                raise self._too_deep() from None
            except ValueError:
                raise self._invalid("a number is too long", self._at) from None
            held = len(self._text) - self._at
            if held > limit:
                raise self._too_long(limit)
            if not self._read(min(max(3 * held, _CHUNK), limit + 1 - held)):
                raise self._cut_off()
        openings = sum(self._text.count(bracket, self._at, end) for bracket in "[{")
        if openings > limits.NESTING and _is_too_deep(value):
            raise self._too_deep()
        self._at = end
        return value

    def _read(self, size: int) -> bool:
        more = self._file.read(size)
        self._lines_before += self._text.count("\n", 0, self._at)
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _invalid(self, why: str, at: int) -> InputError:
        return InputError(
            f"{self.place(at)} is not valid JSON: {why}, at {quoted(self._text[at : at + 31], 30)}."
            " Mend or remove that line."
        )

    def _cut_off(self) -> InputError:
        return _CutOff(
            f"{self.place()}: the JSON that starts here is cut off or not valid. "
            "Write or copy the file again."
        )

    def _too_deep(self) -> InputError:
        return InputError(
            f"{self.place()} is nested more than the limit of {limits.NESTING} levels deep. "
            "Remove the nested field."
        )

    def _too_long(self, limit: int) -> InputError:
        if limit == limits.ROW_BYTES:
            return limits.row_too_long(self.place())
        return InputError(
            f"{self.place()} starts a JSON object longer than the limit of "
            f"{limit // limits.MEGABYTE} MB. Split it, or save it as JSON Lines."
        )


_DECODER = json.JSONDecoder()


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return not isinstance(value, str)
