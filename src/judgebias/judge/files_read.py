"""The files that a function reads while it is called, on which its replies depend."""

from __future__ import annotations

import glob
import hashlib
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from judgebias.judge.loading import Use, file_digest, in_library

_MACHINES_OWN = (
    *("/proc", "/sys", "/dev", "/run", "/var/run", "/etc/ssl", "/usr/lib", "/usr/share"),
    *("~/.cache", "~/.aws", "~/.azure", "~/.config/gcloud", "~/.netrc"),
)
"""Clients read these for keys and about the machine."""
_CHANGED = "changed during the run"

_EARLIER: dict[str, dict[str, str]] = defaultdict(dict)
"""For each judge, what it has read in this process. It may still hold that without reading it."""

_own_reading = threading.local()


class FilesRead:
    """A function may read a file once and remember it, so each reply rests on all that it read."""

    def __init__(self, judge: str) -> None:
        self.digests = _EARLIER[judge]
        self._unsaved: dict[str, str | None] = dict(self.digests)
        self._seen: dict[Path, tuple[int, ...]] = {}
        self._written: set[Path] = set()
        self._home, self._lock = Path.cwd(), threading.Lock()
        self._ignored = tuple(os.path.expanduser(place) + os.sep for place in _MACHINES_OWN)  # noqa: PTH111

    def note(self, path: Path, use: Use) -> None:
        if getattr(_own_reading, "is_on", False) or not self._may_matter(path, use):
            return
        with self._lock:
            if use == "write":  # a log or a store of its own, and no setting
                self._written |= {path, path.parent}
                self._set(path, None)
                self._set(path.parent, None)
            elif path not in self._written and self._seen.get(path) != (stamp := _stamp(path)):
                now = _digest(path)
                is_new = path not in self._seen or now == self.digests.get(self._name(path))
                self._seen[path] = stamp
                self._set(path, now if is_new else _CHANGED)

    def take_changes(self) -> dict[str, str | None]:
        """Since the last time. None is a file that no longer counts."""
        with self._lock:
            for name, digest in self._unsaved.items():
                path = self._home / name
                if digest and not _stamp(path) and not _digest(path):  # only a temporary file
                    self.digests[name] = self._unsaved[name] = ""
            changes, self._unsaved = self._unsaved, {}
            return changes

    def are_unchanged(self, digests: Mapping[str, str]) -> bool:
        return all(_digest(self._home / name) == digest for name, digest in digests.items())

    def _may_matter(self, path: Path, use: Use) -> bool:
        if use == "list" and (path == self._home or str(path) in sys.path):
            return False  # an import looks there, and the run's own output lands there
        place = f"{path}{os.sep}"
        return not (".pyc" in path.suffixes or in_library(place) or place.startswith(self._ignored))

    def _name(self, path: Path) -> str:
        """From the working folder, so that a checkout can move with its cache."""
        return str(path.relative_to(self._home) if path.is_relative_to(self._home) else path)

    def _set(self, path: Path, digest: str | None) -> None:
        name = self._name(path)
        if digest is not None:
            self.digests[name] = self._unsaved[name] = digest
        elif self.digests.pop(name, None) is not None:
            self._unsaved[name] = None


def _stamp(path: Path) -> tuple[int, ...]:
    with suppress(OSError, ValueError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return ()


def _digest(path: Path) -> str:
    """Of a file, or of the names in a folder or under a pattern. Empty if there is nothing."""
    _own_reading.is_on = True
    try:
        if path.is_file():
            return file_digest(path)
        if path.is_dir():
            names = [one.name for one in path.iterdir() if one.name != "__pycache__"]
        else:
            pattern = str(path) if "*" in str(path) else ""
            names = [Path(one).name for one in glob.glob(pattern, recursive=True)]  # noqa: PTH207
        return hashlib.sha256(os.fsencode("\0".join(sorted(names)))).hexdigest() if names else ""
    except OSError:
        return ""
    finally:
        _own_reading.is_on = False
