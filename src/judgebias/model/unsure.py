"""A question to the user, with the options that would answer it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from judgebias.model.errors import InputError
from judgebias.model.text import Option, Text, joined


class Choice(NamedTuple):
    """One way to read a source, and the options to add for it."""

    meaning: str
    options: tuple[Option, ...]


class Unsure(InputError):
    """The data do not settle how a source is to be read."""

    def __init__(self, problem: str, choices: Sequence[Choice], decided: bool = False) -> None:
        """`decided` says that they do, for the one choice, and it need only be taken."""
        self.problem, self.choices, self.decided = problem, tuple(choices), decided
        super().__init__(self._told("give", lambda options: joined(options, ", ")))

    def __reduce__(self) -> tuple[Any, ...]:
        return Unsure, (self.problem, self.choices, self.decided)

    def as_commands(self, typed: str) -> Text:
        """The message with each choice as a whole command: the one that was typed, and more."""
        before, dashes, after = typed.partition(" -- ")

        def command(options: Sequence[Option]) -> str:
            return " ".join([before, *(o.written("shell") for o in options)]) + dashes + after

        return self._told("run", command)

    def _told(self, verb: str, how: Callable[[Sequence[Option]], str]) -> Text:
        each = (Text(f"If {meaning}, {verb}:\n  ", how(more)) for meaning, more in self.choices)
        return joined([self.problem, *each], "\n\n")
