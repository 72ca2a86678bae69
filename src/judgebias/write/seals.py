"""Telling a file that is still as judgebias wrote it from one that may hold people's work.

Each file carries a digest of itself, so it can be copied, committed or restored from a cache.
"""

from __future__ import annotations

import hashlib
import re
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

FileKind = Literal[
    "report", "label", "sheet", "run", "probe", "validate", "discover", "reading", "judge"
]
"""The report of any command, a saved reading or judge, or what the `out` of this command names."""

SealState = Literal["untouched", "changed", "unsealed", "foreign"]

_PREFIX, _DIGITS = "judgebias-seal-", 16
_SEAL = re.compile(rf"{_PREFIX}[0-9a-f]{{{_DIGITS}}}".encode())
_CHUNK_BYTES = 2**20

BLANK = _PREFIX + secrets.token_hex(_DIGITS // 2)
"""Stands where the seal is to go. It is random, so that no text of the user's holds it."""

_SIGNS: dict[FileKind, bytes] = {
    "report": rb"<dt>Made with</dt><dd>judgebias ",
    "label": rb'id="sheet">',
    "run": rb"judgebias_table",
    "probe": rb"judgebias_table",
    "validate": rb'\Areview[,\t](item|turn|system)|\{"review": "|\x06review',
    "discover": rb'"judgebias_probes"',
}
"""What shows the kind of a file from a release that put no seal on it."""

_NO_ROWS = re.compile(rb"\s*+(review|\[\s*\])?\s*")
"""An empty file, or a review sheet without a row to put a seal in."""


def sealed(content: bytes, kind: FileKind) -> bytes:
    """The content, with its seal in place of `BLANK`."""
    return content.replace(BLANK.encode(), _seal(iter([content]), kind))


def page_to_seal(page: str) -> bytes:
    return f"{page}<!-- {BLANK} -->\n".encode()


def toml_to_seal(text: str) -> bytes:
    return f"{text.rstrip()}\n\n# Once you edit this file, judgebias keeps it. {BLANK}\n".encode()


def state_of(path: Path, kind: FileKind) -> SealState:
    if seals := {seal for chunk in _chunks(path) for seal in _SEAL.findall(chunk)}:
        return "untouched" if _seal(_chunks(path), kind) in seals else "changed"
    if all(map(_NO_ROWS.fullmatch, _chunks(path))):
        return "untouched"
    has_sign = kind in _SIGNS and any(re.search(_SIGNS[kind], chunk) for chunk in _chunks(path))
    return "unsealed" if has_sign else "foreign"


def _seal(chunks: Iterator[bytes], kind: FileKind) -> bytes:
    digest = hashlib.sha256(kind.encode())
    for chunk in chunks:
        digest.update(_SEAL.sub(b"", chunk).replace(b"\r", b""))  # Git may change line endings.
    return (_PREFIX + digest.hexdigest()[:_DIGITS]).encode()


def _chunks(path: Path) -> Iterator[bytes]:
    """Whole lines, so that no seal is cut in two."""
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES) + file.readline():
            yield chunk
