"""From reason codes to warnings and errors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import singledispatch
from typing import TypeVar

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice, Refused
from judgebias.model.options import Choice
from judgebias.model.results import Result

Record = TypeVar("Record", bound=Result)


@singledispatch
def sentence(notice: Notice) -> str:
    """A notice in words. The module that explains a command registers its own."""
    raise TypeError(f"no sentence is registered for {notice!r}")


@singledispatch
def choices(notice: Notice) -> Sequence[Choice]:
    """The options that would settle a notice's doubt; none if only more data can."""
    return ()


def warned(record: Record) -> Record:
    """The record with a warning for each of its notices, after those that it has."""
    warnings = (*record.warnings, *map(sentence, record.notices))
    return replace(record, warnings=tuple(dict.fromkeys(warnings)))


@contextmanager
def refusals() -> Iterator[None]:
    """Gives an analysis's refusal to the user, in words. It also decorates a function."""
    try:
        yield
    except Refused as refused:
        raise InputError(sentence(refused.notice)) from None
