"""The one place that writes a user's file. The file is then whole, or as it was before."""

from __future__ import annotations

import itertools
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

_STANDARD_STREAMS = (1, 2)


def write_whole(path: Path, content: bytes, *, keep_old: bool) -> Path | None:
    """With `keep_old`, a file that is in the way is renamed, and its new name is returned."""
    if is_stream(path):
        path.write_bytes(content)
        return None
    target, kept = _followed(path), None
    with drafts_beside(path) as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            _copy_access(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if keep_old and target.exists():
            # The name ends otherwise, so that a folder or a pattern does not read its rows twice.
            names = (target.with_name(f"{target.name}.kept-{n}") for n in itertools.count(1))
            kept = target.rename(next(name for name in names if not os.path.lexists(name)))
        draft.replace(target)
    return kept


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or a descriptor, for which no new file could stand in."""
    if not path.exists() or path.is_dir():
        return False
    for descriptor in _STANDARD_STREAMS:
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return True
    return not _followed(path).is_file()


def drafts_beside(path: Path) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix=".judgebias-", dir=_followed(path).absolute().parent)


def _followed(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def _copy_access(old: Path, new: Path) -> None:
    """As much as the system allows: only an administrator may give a file to another owner."""
    with suppress(OSError, AttributeError):
        os.chown(new, -1, old.stat().st_gid)
        os.chown(new, old.stat().st_uid, -1)
    with suppress(OSError):
        shutil.copystat(old, new)
