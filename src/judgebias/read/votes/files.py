"""The files of saved votes among many others, such as a year's daily tables."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from judgebias.model.notices import remark
from judgebias.model.votes import Votes
from judgebias.read.open.files import SourceFile
from judgebias.read.open.text_files import open_bytes
from judgebias.read.votes import read_votes, vote_rows, votes_in

_START = 8192


def votes_among(files: Iterable[SourceFile], warnings: list[str]) -> dict[Path | None, Votes]:
    """By path. In a folder, today's sheet may not have been filled in yet."""
    found: dict[Path | None, Votes] = {}
    for file in files:
        if not (file.path and _may_hold_votes(file.path, file.name)):
            continue
        if file.in_folder and (rows := vote_rows(file.path)) is not None:
            found[file.path] = votes_in(rows, file.name)
            if not found[file.path]:
                warnings.append(remark("{} holds no votes yet.", file.name))
        elif not file.in_folder and (votes := read_votes(file.path, file.name)):
            found[file.path] = votes
    return found


def _may_hold_votes(path: Path, name: str) -> bool:
    """Opening each table to see its columns would take as long as reading it."""
    with open_bytes(path, name) as file:
        start = file.read(_START).replace(b"\0", b"")
    return start.startswith(b"PK\3\4") or bool(re.search(rb"(?i)judgebias.?votes", start))
