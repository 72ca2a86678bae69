"""Checks that a file can be written, before the work that fills it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

from judgebias.model.errors import InputError
from judgebias.model.results import Input
from judgebias.model.text import Option, fill

Destination = str | os.PathLike[str]


def check_destination(path: Destination, keyword: str, inputs: Iterable[Destination] = ()) -> None:
    """Raise InputError if `path` cannot be written, or if writing it would destroy an input."""
    target = Path(path).expanduser()
    try:
        problem = _problem(target, inputs)
    except OSError as error:
        problem = f"that cannot be written ({error.strerror}). Choose another place."
    if problem:
        raise InputError(Option(keyword, str(target)), f": {problem}")


def check_distinct(**paths: Destination | None) -> None:
    """Raise InputError if two options, by their keywords, name one file."""
    given = [(keyword, Path(path).expanduser()) for keyword, path in paths.items() if path]
    for (one, here), (other, there) in combinations(given, 2):
        if _same(here, there):
            said = "{} and {} are both {}. Give each its own file."
            raise InputError(fill(said, Option(one), Option(other), str(here)))


def files_read(inputs: Iterable[Input]) -> list[str]:
    return [name for read in inputs for name in read.sources]


def _problem(target: Path, inputs: Iterable[Destination]) -> str:
    if target.is_dir():
        return "that is a folder. Name a file in it."
    if not target.parent.is_dir():
        return f"there is no folder {target.parent}. Create it first."
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        return "no permission to write there. Choose another place."
    if target.exists() and any(_same(target, Path(source)) for source in inputs):
        return "that would overwrite the input. Choose another name."
    return ""


def _same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:  # not there yet
        return os.path.realpath(one) == os.path.realpath(other)
