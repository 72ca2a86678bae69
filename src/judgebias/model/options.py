"""The options that every command takes for reading its source."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict, TypeVar

from judgebias.model.text import Option

Assignments = (
    Mapping[str, object] | Mapping[int, object] | Mapping[float, object] | Sequence[str] | str
)
"""A mapping, or the command line's spelling of one: "ROLE=NAME" or "1=a,2=b,0=tie"."""
OrderName = Literal["shown", "unknown", "pooled"]
Letters = Literal["slot", "column"]
CountedIn = Literal["characters", "words"]

_Function = TypeVar("_Function", bound=Callable[..., object])


class ReadKeywords(TypedDict, total=False):
    column: Assignments | None
    column_per: Mapping[str, Sequence[str]] | Sequence[str] | str | None
    ignore: Sequence[str] | str | None
    sides: Sequence[str] | str | None
    rows_in: Sequence[str] | str | None
    verdict_values: Assignments | None
    score_values: Assignments | None
    pass_at: float | None
    direction: Assignments | None
    lower_is_better: bool
    higher_is_better: bool
    same_answers: bool
    order: OrderName | None
    swapped_labels: Letters | None
    length_unit: CountedIn
    format: str | None
    metric: str | None
    sheet: str | None


HELP = {
    "column": "Give a column a role that its name does not show, such as verdict=pick.",
    "column_per": "Read several columns of outcomes, one for each metric, judge, system or repeat, "
    "such as metric=tone,facts.",
    "ignore": "Columns that are not to be used, in the source or the reference.",
    "sides": "Name the two systems of a table that has no columns for them, such as old,new.",
    "rows_in": "Read the judgments from a nested list.",
    "verdict_values": "Say what unusual verdicts mean, such as 1=a,2=b,0=tie, or '*[[A]]*=first'.",
    "score_values": "Say what grades in words are worth, such as poor=1,fair=2,good=3.",
    "pass_at": "Count this score, or any better one, as a pass.",
    "direction": "Which scores are the better ones for each metric, such as unsafe=lower.",
    "lower_is_better": "A lower score is a better one, as with toxicity.",
    "higher_is_better": "A higher score is a better one, unless the source records otherwise.",
    "same_answers": "The reference's labels were made on these very responses, so ids are enough "
    "to match them.",
    "order": "Whether a was shown first, may not have been, or the verdict merges both orders.",
    "swapped_labels": "What a and b name in a call that showed b first.",
    "length_unit": "What length is counted in; characters unless given.",
    "format": "The harness that wrote the files, where their content does not say.",
    "metric": "Which metric to read from a source that holds several.",
    "sheet": "Which sheet of a workbook to read.",
}


@dataclass(frozen=True)
class ReadSettings:
    """The keywords, checked and in one form, and what one source is told of the other."""

    column: Mapping[str, str] = field(default_factory=dict)
    column_per: tuple[str, ...] = ()
    """The role, and then the columns."""
    ignore: tuple[str, ...] = ()
    sides: tuple[str, ...] = ()
    rows_in: tuple[str, ...] = ()
    verdict_values: Mapping[str, str] = field(default_factory=dict)
    score_values: Mapping[str, str] = field(default_factory=dict)
    pass_at: float | None = None
    directions: Mapping[str, str] = field(default_factory=dict)
    """The keyword `direction`."""
    lower_is_better: bool = False
    higher_is_better: bool = False
    same_answers: bool = False
    order: OrderName | None = None
    swapped_labels: Letters | None = None
    length_unit: CountedIn = "characters"
    format: str | None = None
    metric: str | None = None
    sheet: str | None = None

    by: str | None = None
    labels_for: Literal["pairs", "scores"] | None = None
    """Set when the source is a reference. The other options were then written for the main
    source, and hold only where they fit."""
    judged_systems: tuple[str, ...] = ()
    """For a reference: the main source's systems, if it has just two."""
    in_reference: frozenset[str] = frozenset()
    """What the reference has, so that the main source need not: the roles whose mapped column it
    has, "column NAME" for each other column that an option names, and "file PATH"."""
    is_own_reference: bool = False
    """Whether this file is also given as the reference."""
    is_trial: bool = False
    """Whether these are only a guess, for which no rule says what swapped letters name."""
    search_folders: bool = False
    """Whether a folder's files are searched for outcomes that their names do not show."""

    @property
    def direction(self) -> bool | None:
        """Whether lower is better; None if the user said neither."""
        return self.lower_is_better if self.lower_is_better or self.higher_is_better else None

    def given(self, beyond: ReadSettings | None = None) -> tuple[Option, ...]:
        """The keywords that would read the source again, or what they add to other options."""
        given, beyond = [], beyond or ReadSettings()
        for name in HELP:
            value, before = getattr(self, field_of(name)), getattr(beyond, field_of(name))
            if value == before:
                continue
            if isinstance(value, Mapping):
                value = {key: each for key, each in value.items() if before.get(key) != each}
                if name.endswith("_values"):
                    value = ",".join(map("=".join, value.items()))
            elif isinstance(value, tuple):
                role = f"{value[0]}=" if name == "column_per" else ""
                value = role + ",".join(value[bool(role) :])
            given.append(Option(name, value))
        return tuple(given)


def field_of(keyword: str) -> str:
    return "directions" if keyword == "direction" else keyword


def explains(heading: str, keywords: Mapping[str, str]) -> Callable[[_Function], _Function]:
    """A decorator that adds these keywords to the docstring of a function that takes them."""

    def documented(function: _Function) -> _Function:
        lines = (
            textwrap.fill(f"{name}: {help}", 96, initial_indent="    ", subsequent_indent=" " * 8)
            for name, help in keywords.items()
        )
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", heading, *lines])
        return function

    return documented


explains_reading = explains("Reading keywords:", HELP)
