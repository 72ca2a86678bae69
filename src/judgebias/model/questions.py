"""What is put to a live judge, and what comes back."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from judgebias.model.results import INTERNAL

Columns = tuple[tuple[str, str], ...]
"""Names and texts of the columns that the judge asks for."""

Speaker = Literal["system", "user", "assistant", "reasoning", "tool call", "tool result"]


@dataclass(frozen=True)
class Message:
    role: Speaker
    text: str
    source: str = field(default="", repr=False, metadata=INTERNAL)
    """As it was logged, in JSON, where that is more than a role and a text."""


Conversation = tuple[Message, ...]

RESULT_OF = "Result of {}:\n"
"""Leads a tool's result that comes before that of an older call."""

CONTEXT, REFERENCE, CRITERIA = GIVEN = ("context", "reference answer", "criteria")
"""What a harness gave its judge beside the conversation. A record has them among its roles."""

VERDICTS = {1.0: "first", 0.0: "second", 0.5: "tie"}


@dataclass(frozen=True)
class Context:
    """What belongs to one response, and changes places with it."""

    columns: Columns = ()
    """Without the ending `_a` or `_b`."""
    earlier: Conversation = ()
    """What came before the prompt: a system prompt, and earlier turns."""
    steps: Conversation = ()
    """What came between the prompt and the response, such as tool calls and their results."""


@dataclass(frozen=True)
class Question:
    first: str
    second: str | None
    """None asks for a score of `first` alone. In a conversation, both are final answers."""
    prompt: str = ""
    """In a conversation, the user's last message."""
    repeat: int = 0
    """Equal questions are one call; another repeat is another call."""
    solve_first: bool = False
    """Asks a promptable judge to solve the task before it judges."""
    columns: Columns = ()
    first_context: Context = Context()
    second_context: Context = Context()
    unclear_reply: str = field(default="", kw_only=True)
    """What the judge said to this question. It is then asked for its final verdict alone."""
    notes: Columns = field(default=(), kw_only=True, repr=False)
    """What the judge wrote beforehand, by tag. They are added last, when the order is settled."""

    @property
    def judged(self) -> str:
        return f"{self.first}\n{self.second or ''}"

    def swapped(self) -> Question:
        """The other order."""
        if self.second is None:
            return self
        return replace(
            self,
            first=self.second,
            second=self.first,
            first_context=self.second_context,
            second_context=self.first_context,
        )

    def alone(self) -> Question:
        """The first response without its rival."""
        return replace(self, second=None, second_context=Context())


@dataclass(frozen=True)
class Offered:
    """The columns that a judge can ask for, by their names as `identifier` writes them."""

    texts: Mapping[str, str] = field(default_factory=dict)
    """The table's own names for `prompt`, `first` and `second`."""
    shared: frozenset[str] = frozenset()
    sided: frozenset[str] = frozenset()
    """Without the ending `_a` or `_b`."""
    with_roles: frozenset[str] = frozenset()
    """Those of both kinds that mean something to a reader, such as `model`."""
    conversations: bool = False


def identifier(name: str) -> str:
    """A column's name as a placeholder or a parameter can have it: gold_answer for Gold Answer."""
    return re.sub(r"\W+", "_", name.strip().casefold())


class ScoreRange(NamedTuple):
    """What a judge of single responses may say."""

    low: float = -math.inf
    high: float = math.inf
    pass_fail: bool = False
    """A pass is 1 and a fail is 0; between them lies the probability of a pass."""


def scale_named(given: str | Sequence[float]) -> ScoreRange | None:
    """Of pass/fail, any, or a lowest and a highest score; None if it is none of these."""
    if re.fullmatch(r"pass\W?fail", name := str(given).strip().lower().replace("_", "/")):
        return ScoreRange(0.0, 1.0, pass_fail=True)
    if name == "any":
        return ScoreRange()
    number = r"\s*(-?\d+(?:\.\d+)?)\s*"
    match = re.fullmatch(rf"{number}(?:-|\.\.|,|:|to){number}", str(given))
    listed = () if isinstance(given, str) else given
    try:
        low, high = map(float, match.groups() if match else listed)
    except (TypeError, ValueError):
        return None
    return ScoreRange(low, high) if -math.inf < low < high < math.inf else None


@dataclass(frozen=True)
class Reply:
    value: float | None
    """First's share of the win, or the score; None for a failed call."""
    soft: bool = False
    failure: str = ""
    """A short reason from a small set, so that failures can be counted by it."""
    text: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    model: str = ""
    """Which model answered, and in which configuration, as far as the server says."""
    fingerprint: str = ""
    metrics: Mapping[str, float] = field(default_factory=dict, hash=False)
    """Where one call gives several values. `value` is then the first."""
    further_turn: bool = False
    """Whether the judge had to be asked for its final verdict."""

    def of(self, metric: str) -> Reply:
        return replace(self, value=self.metrics[metric]) if metric in self.metrics else self
