"""A question to the user, with the options that would answer it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from judgebias.model.credentials import redactor
from judgebias.model.errors import InputError
from judgebias.model.phrases import printable
from judgebias.model.text import Option, Quote, Text, joined

_MOST_SHOWN, _ROOM = 4, 32
_INTERNAL = {"internal": True}  # As in `results`, which imports this module.
KnownBy = Literal["name", "values", "format", "option"]


@dataclass(frozen=True, kw_only=True)
class SeenColumn:
    name: str
    role: str | None
    example: str
    known_by: KnownBy | None
    values: int = field(default=0, metadata=_INTERNAL)
    """How many different ones the first rows have."""
    days: int = field(default=0, metadata=_INTERNAL)
    """From the first to the last, if it holds times and has no role."""


class Choice(NamedTuple):
    """One way to read a source, and the options to add for it."""

    meaning: str
    options: tuple[Option, ...]
    example: str = ""
    """A few of the values that it speaks of."""

    def condition(self) -> Text:
        return Text(f"If {self.meaning}", Quote(f" ({self.example})", "") if self.example else "")


@dataclass(frozen=True)
class Picking:
    """A question as a list to pick from. It allows more answers than could be printed."""

    question: str
    examples: Mapping[str, str]
    """A few values of each thing on the list."""
    answer: Callable[[Sequence[str]], Choice | Picking]
    """Of the things that were picked, or a further question. It must be able to be pickled."""
    size: int | None = None
    """How many are to be picked, if not any number."""
    none: Choice | None = None
    """What it means to pick nothing, if that is an answer."""
    leads: bool = True
    """False if it is only for someone whom none of the question's choices suits."""


NONE = Choice("none of them", ())


def few(values: Sequence[str]) -> str:
    """The first of a column's distinct values, on one short line."""
    shown: list[str] = []
    for value in values[:_MOST_SHOWN]:
        if shown and len(", ".join([*shown, value])) > _ROOM:
            break
        shown.append(" ".join(redactor()(value).split()))
    line = printable(", ".join(shown))
    if len(line) > _ROOM:
        return line[:_ROOM].rstrip() + "..."
    return line + (", ..." if len(values) > len(shown) and max(map(len, shown)) < _ROOM / 2 else "")


class Unsure(InputError):
    """The data do not settle how a source is to be read."""

    def __init__(
        self,
        problem: str,
        choices: Sequence[Choice],
        picking: Picking | None = None,
        decided: bool = False,
    ) -> None:
        """`decided` says that they do, for the first choice, and it need only be taken."""
        self.problem, self.choices = problem, tuple(choices)
        self.picking, self.decided = picking, decided
        self.columns: tuple[SeenColumn, ...] = ()
        """The source's columns as far as they were understood, if they were to be described."""
        super().__init__(self._told("give", lambda options: joined(options, ", ")))

    def __reduce__(self) -> tuple[Any, ...]:
        given = self.problem, self.choices, self.picking, self.decided
        return Unsure, given, {"columns": self.columns}

    def as_commands(self, typed: str) -> Text:
        """The message with each choice as a whole command: the one that was typed, and more."""
        before, dashes, after = typed.partition(" -- ")

        def command(options: Sequence[Option]) -> str:
            return " ".join([before, *(o.written("shell") for o in options)]) + dashes + after

        return self._told("run", command)

    def _told(self, verb: str, how: Callable[[Sequence[Option]], str]) -> Text:
        each = (Text(one.condition(), f", {verb}:\n  ", how(one.options)) for one in self.choices)
        return joined([self.problem, *each], "\n\n")
