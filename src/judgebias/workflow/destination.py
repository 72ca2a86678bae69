"""Where a command writes: checked before the work that fills the file, and then written.

A file is replaced only if this command wrote it and no one has changed it since.
"""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

from judgebias.model.errors import InputError, RunError
from judgebias.model.results import Input
from judgebias.model.text import Option, fill
from judgebias.workflow.options import Destination
from judgebias.write import files, seals, tables
from judgebias.write.seals import FileKind

_WRITE_BITS = 0o222
_NAMED_BY = {"report": "html", "reading": "save_reading"}
_IN_THE_WAY = {
    "changed": "has been changed since judgebias wrote it, or that another command wrote",
    "foreign": "this command did not write",
}


def check_destination(
    path: Destination, kind: FileKind, inputs: Iterable[Destination] = (), keyword: str = "out"
) -> None:
    """Raise InputError if `path` cannot be written, or if writing it could destroy anything."""
    target = Path(path).expanduser()
    try:
        problem = _problem(target, kind, inputs)
    except OSError as error:
        problem = f"that cannot be written ({error.strerror}). Choose another place."
    if problem:
        raise InputError(Option(_NAMED_BY.get(kind, keyword), str(target)), f": {problem}")


def check_writable(path: Path, keyword: str) -> None:
    """For a file that is added to, whose content is for the caller to check."""
    try:
        problem = _unwritable(path) or ("name a plain file." if files.is_stream(path) else "")
    except OSError as error:
        problem = f"that cannot be written ({error.strerror}). Choose another place."
    if problem:
        raise InputError(Option(keyword, str(path)), f": {problem}")


def save(path: Path, kind: FileKind, content: bytes, *, updates: bool = False) -> None:
    """Whatever is still in the way, such as a file from a release without seals, is renamed.

    `updates` says that the content was made from that file, and loses nothing of it.
    """
    with _naming(path):
        keep_old = not updates and _state(path, kind) != "untouched"
        kept = files.write_whole(path, seals.sealed(content, kind), keep_old=keep_old)
    if kept:
        said = "The earlier %s may hold someone's changes, so it was kept as %s."
        logging.getLogger("judgebias").warning(said, path, kept)


def save_page(path: Path, kind: FileKind, page: str) -> None:
    save(path, kind, seals.page_to_seal(page))


def save_table(
    path: Path, kind: FileKind, rows: tables.TableRows, names: Sequence[str] = ()
) -> None:
    with _naming(path):
        content = tables.encoded(rows, names, path.suffix.lower())
    save(path, kind, content)


def check_distinct(**paths: Destination | None) -> None:
    """Raise InputError if two options, by their keywords, name one file."""
    given = [(keyword, Path(path).expanduser()) for keyword, path in paths.items() if path]
    for (one, here), (other, there) in combinations(given, 2):
        if same_file(here, there):
            said = "{} and {} are both {}. Give each its own file."
            raise InputError(fill(said, Option(one), Option(other), str(here)))


def files_read(inputs: Iterable[Input]) -> list[str]:
    return [name for read in inputs for name in read.sources]


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(f"{path} could not be written: {error.strerror or error}.") from None


def _unwritable(target: Path) -> str:
    if target.is_dir():
        return "that is a folder. Name a file in it."
    if not target.parent.is_dir():
        return f"there is no folder {target.parent}. Create it first."
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & _WRITE_BITS):
        return "no permission to write there. Choose another place."
    if not files.is_stream(target):
        files.drafts_beside(target).cleanup()
    return ""


def _problem(target: Path, kind: FileKind, inputs: Iterable[Destination]) -> str:
    if problem := _unwritable(target):
        return problem
    if target.exists() and any(same_file(target, Path(source)) for source in inputs):
        return "that would overwrite the input. Choose another name."
    if kind in ("run", "probe", "validate") and target.suffix.lower() not in tables.WRITERS:
        return f"the name must end in one of {', '.join(tables.WRITERS)}."
    # People do not work in a report, so one that a later step changed need not stop a pipeline.
    is_report = kind == "report" and target.suffix.lower() in (".html", ".htm")
    if kind == "sheet" and _state(target, kind) == "changed":
        return "someone may have started to fill in that sheet. Choose another name."
    if not is_report and (why := _IN_THE_WAY.get(_state(target, kind))):
        return f"that would overwrite a file that {why}. Choose another name, or move the file."
    return ""


def _state(path: Path, kind: FileKind) -> seals.SealState:
    holds_nothing = not path.exists() or files.is_stream(path)
    return "untouched" if holds_nothing else seals.state_of(path, kind)


def same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:  # not there yet
        return os.path.realpath(one) == os.path.realpath(other)
