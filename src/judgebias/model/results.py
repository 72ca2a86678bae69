"""What all results share: estimates, the count of calls, gates, and the JSON form."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from enum import IntEnum
from typing import Any, Literal, NoReturn, TypeVar

from judgebias.model.notices import DoubtName, Notice, NoticeCode
from judgebias.model.text import written

SCHEMA = 1

Design = Literal["both_orders", "pooled", "randomised", "fixed", "unknown", "pointwise"]
"""How a judge saw its pairs: twice, twice but merged, once in a random, a fixed or an unknown
order, or one response at a time."""

INTERNAL = {"internal": True}
"""Metadata of a field that the JSON form leaves out."""

INLINE = {"inline": True}
"""Metadata of a mapping whose keys the JSON form lifts into the record itself."""


@dataclass(frozen=True, kw_only=True)
class Estimate:
    estimate: float | None = None
    ci: tuple[float, float] | None = None
    n: int = 0
    """Pairs, or scored responses."""
    items: int = 0


OTHER_JUDGES, OTHER_SYSTEMS = "other judges", "other systems"
"""Why calls are excluded that the user did not ask about."""


@dataclass(frozen=True, kw_only=True)
class CallCount:
    """The judges' calls, without the reference's. read = used + excluded."""

    read: int = 0
    used: int = 0
    excluded: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Bucket(Estimate):
    """A win rate among the pairs whose length difference lies in one range."""

    label: str
    reference: Estimate | None = None


@dataclass(frozen=True, kw_only=True)
class MeanOutcome(Estimate):
    """A pass rate or a mean score over all responses, or the win rate of one of two systems."""

    system: str | None = None


@dataclass(frozen=True, kw_only=True)
class SwapOutcomes:
    """What two-order pairs did when the order was swapped; the four shares sum to 1."""

    pairs: int
    same: float
    first_slot_twice: float
    second_slot_twice: float
    tie_once: float


@dataclass(frozen=True, kw_only=True)
class Scale:
    """How scores were turned into a table's values, of which higher is always better."""

    lower_is_better: bool = False
    """Of the scores as the source gave them."""
    pass_at: float | None = None
    pass_fail: bool = False
    """Whether each of the judge's values is 1 for a pass or 0 for a fail."""
    negated: bool = False
    """Whether the values are the scores with their sign changed."""
    confirmed: tuple[float, ...] = field(default=(), metadata=INTERNAL, compare=False)
    """The numbers that `score_values` maps to, for which the user has vouched."""

    def as_given(self, value: float) -> float:
        """A value, a mean or a difference in the scale's own units, for showing to the user."""
        return 0.0 - value if self.negated else value


@dataclass(frozen=True, kw_only=True)
class Input:
    """How one table was understood."""

    sources: tuple[str, ...]
    format: str
    metric: str
    columns: Mapping[str, str]
    length_unit: str
    pointwise: bool
    unused: tuple[str, ...] = ()
    scale: Scale = Scale()
    doubts: tuple[Notice, ...] = field(default=(), metadata=INTERNAL)
    is_peoples: bool = field(default=False, metadata=INTERNAL)
    """Whether its scores or verdicts are people's labels."""
    notes: tuple[str, ...] = ()
    """What was inferred, or taken in an unusual way. A report says these at its top."""


@dataclass(frozen=True, kw_only=True)
class Flip:
    """Where the source holds a pair whose two orders disagreed."""

    judge: str
    origins: tuple[int, ...]


class Exit(IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    INCONCLUSIVE = 3


Decision = Literal["better", "worse", "inconclusive"]


@dataclass(frozen=True)
class Claim:
    """One thing that a gate is to show, such as that a system's pass rate is above the bar."""

    decision: Decision
    doubts: tuple[DoubtName, ...] = ()
    """What leaves it inconclusive, if that is more than chance."""
    judged: bool = True
    """False if no call gave a verdict on it."""


@dataclass(frozen=True, kw_only=True)
class Gate:
    exit: Exit
    passed: bool = field(init=False)
    """Whether the exit status is 0."""
    reason: str = ""
    doubts: tuple[NoticeCode, ...] = ()
    """The codes of what stood in the way."""
    stopped_by: tuple[Notice, ...] = field(default=(), metadata=INTERNAL)
    """Those doubts that ended it, beside its claims' own."""
    obstacle: str = field(default="", metadata=INTERNAL)
    """The part of `reason` that says them."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "passed", self.exit == Exit.PASSED)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "A gate is neither true nor false, or `assert result.gate` would pass one that failed. "
            "Use result.require() or result.gate.passed."
        )


@dataclass(frozen=True, kw_only=True)
class Result:
    headline: str = ""
    """The conclusion, in plain words. Like every sentence, it is set by the command's `words`."""
    calls: CallCount
    confidence: float = 0.95
    inputs: tuple[Input, ...] = ()
    warnings: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = field(default=(), metadata=INTERNAL)
    """The calculation's own part of `warnings`."""
    input_doubts: tuple[Notice, ...] = field(default=(), metadata=INTERNAL)
    """Those of a source that is not among `inputs`, such as the texts that were probed."""
    flips: tuple[Flip, ...] = field(default=(), metadata=INTERNAL)
    """Pairs that the report shows as examples."""
    gate: Gate | None = None
    """Set where the user asked for one; it decides the exit status."""

    def to_dict(self) -> dict[str, Any]:
        return {"schema": SCHEMA, **plain(self)}


AnyResult = TypeVar("AnyResult", bound=Result)


def warned(result: AnyResult) -> AnyResult:
    """With its notices among the warnings, after those that it has."""
    return replace(result, warnings=tuple(dict.fromkeys([*result.warnings, *result.notices])))


def plain(value: Any) -> Any:
    """A record as JSON's own types. A number that is not finite becomes None."""
    if is_dataclass(value):
        result: dict[str, Any] = {}
        for part in fields(value):
            if part.metadata == INLINE:
                result.update(plain(getattr(value, part.name)))
            elif part.metadata != INTERNAL:
                result[part.name] = plain(getattr(value, part.name))
        return result
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, str):
        return str(written(value, "shell"))
    if isinstance(value, IntEnum):
        return int(value)
    if hasattr(value, "item"):  # a NumPy scalar
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value


@dataclass(frozen=True, kw_only=True)
class Needs:
    """How much data, added to those at hand, would settle a question four times in five."""

    target: float
    """The true value that is assumed: the one seen, unless that is too near the bar."""
    as_seen: bool
    total: int
    more: int
    looking: int | None = None
    """For labels on pairs: `more`, under the wider intervals that allow for looks on the way."""
