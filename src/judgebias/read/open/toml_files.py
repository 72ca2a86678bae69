"""The TOML files that judgebias saves and people edit, each of which states its version."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from judgebias.model.errors import InputError
from judgebias.model.phrases import printable
from judgebias.read import limits
from judgebias.read.open.text_files import open_text


def read_versioned(path: Path, name: str, kind: str, newest: int, megabytes: int) -> dict[str, Any]:
    """All but its version. `kind` is what it is to hold, such as "reading"."""
    import tomllib

    with open_text(path, name) as file:
        text = file.read(megabytes * limits.MEGABYTE + 1)
    if len(text) > megabytes * limits.MEGABYTE:
        raise InputError(f"{name} is larger than the limit of {megabytes} MB for a {kind}.")
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {printable(error)}.") from None
    return without_version(document, name, kind, newest)


def without_version(document: dict[str, Any], name: str, kind: str, newest: int) -> dict[str, Any]:
    version = document.get("version")
    if type(version) is not int or version < 1:
        start = f"version = {newest}" + (", without quotes" if isinstance(version, str) else "")
        raise InputError(f"{name} is not a saved {kind}: it must start with {start}.")
    if version > newest:
        raise InputError(
            f"{name} is a {kind} of version {version}, written by a newer judgebias; this one "
            f"reads version {newest}. Upgrade judgebias."
        )
    return {key: value for key, value in document.items() if key != "version"}
