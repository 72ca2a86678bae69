"""Where the page is served. The same command gets the same address, so an open tab carries on."""

from __future__ import annotations

import hashlib
import os
import re
import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from judgebias.model.errors import InputError
from judgebias.model.text import Option, fill

LOOPBACK = "127.0.0.1"
_NOTE = re.compile(r"(\d{1,5}) ([0-9a-f]{32})")


@dataclass(frozen=True)
class Address:
    listener: socket.socket
    port: int
    token: str
    note: Path
    """Holds the port and the token for the next start. Only this user can read it."""

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/{self.token}/"

    def forget(self) -> None:
        with suppress(OSError):
            self.note.unlink()


def listen(votes: Path, port: int | None) -> Address:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    name = hashlib.sha256(os.fsencode(votes.resolve())).hexdigest()[:32]
    note = Path(caches, "judgebias", "addresses", name)
    last_port, token = _recalled(note)
    try:
        listener = socket.create_server((LOOPBACK, port or last_port))
    except OSError as error:
        if port:
            said = "{} cannot be used: {}. Choose another, or leave it out."
            why = os.strerror(error.errno) if error.errno else error
            raise InputError(fill(said, Option("port", port), why)) from None
        listener = socket.create_server((LOOPBACK, 0))
    port = int(listener.getsockname()[1])
    if port != last_port:  # Whoever has the last port now may have been sent its token.
        token = secrets.token_hex(16)
    with suppress(OSError):  # The next start then has another address, and prints it.
        note.parent.mkdir(0o700, parents=True, exist_ok=True)
        note.unlink(missing_ok=True)
        note.touch(0o600, exist_ok=False)
        note.write_text(f"{port} {token}")
    return Address(listener, port, token, note)


def _recalled(note: Path) -> tuple[int, str]:
    with suppress(OSError, ValueError):
        if (found := _NOTE.fullmatch(note.read_text())) and int(found[1]) < 1 << 16:
            return int(found[1]), found[2]
    return 0, ""
