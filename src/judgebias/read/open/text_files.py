"""Files as text, whatever their compression and encoding."""

from __future__ import annotations

import gzip
import io
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from charset_normalizer import from_bytes

from judgebias.model.errors import InputError
from judgebias.model.phrases import printable
from judgebias.read import limits

_SAMPLE_BYTES = 4 * limits.MEGABYTE


class _Unpacking(io.RawIOBase):
    """A gzip stream that stops at the limit on expansion."""

    def __init__(self, packed: BinaryIO, name: str) -> None:
        self._packed, self._name = packed, name
        self._stream = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto1(buffer)
        limits.check_expansion(self._name, self._packed.tell(), self._stream.tell())
        return size


@contextmanager
def open_bytes(path: Path, name: str | None = None) -> Iterator[BinaryIO]:
    """The file's bytes, unpacked if it is gzipped. `name` is what messages call it."""
    name = name or printable(path)
    try:
        with path.open("rb") as file:
            packed = file.peek(2)[:2] == b"\x1f\x8b"
            yield io.BufferedReader(_Unpacking(file, name), 2**16) if packed else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name} is a damaged or cut-off gzip file. Copy it again.") from error
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error


def _encoding(path: Path, name: str | None = None) -> str:
    with open_bytes(path, name) as file:
        sample = file.read(_SAMPLE_BYTES)
    if b"\0" not in sample[:99]:
        sample = sample.rstrip(bytes(range(0x80, 0x100)))  # It may end within a character.
    # With one byte to rate for plausibility, the first encoding that can decode the sample wins.
    match = from_bytes(
        sample,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise _not_text(name or printable(path))
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


@contextmanager
def open_text(path: Path, name: str | None = None, newline: str | None = "") -> Iterator[TextIO]:
    encoding = _encoding(path, name)
    try:
        with open_bytes(path, name) as file:
            yield io.TextIOWrapper(file, encoding=encoding, newline=newline)
    except UnicodeError as error:
        raise _not_text(name or printable(path)) from error


def as_utf8(path: Path, name: str, folder: Path) -> Path:
    """The file itself if DuckDB can read it as it is, or else an unpacked UTF-8 copy."""
    with path.open("rb") as file:
        marked = file.read(3).startswith((b"\x1f\x8b", b"\xef\xbb\xbf"))
    if not marked and _encoding(path, name) == "utf_8_sig":
        return path
    copy = folder / "utf8"
    with open_text(path, name) as text, copy.open("w", encoding="utf-8", newline="") as target:
        shutil.copyfileobj(text, target)
    return copy


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is not text in UTF-8, UTF-16 or Windows-1252 throughout, or it is cut off "
        "within a character. Save it as UTF-8."
    )
