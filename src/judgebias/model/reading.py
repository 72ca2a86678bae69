"""The options that every command takes for reading its source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal, Self

from judgebias.model.flags import REPEATED, Flag, Names, keywords_of
from judgebias.model.text import Option

Assignments = Mapping[str, object] | Mapping[int, object] | Mapping[float, object] | Names
"""A mapping, or the command line's spelling of one: "ROLE=NAME" or "1=a,2=b,0=tie"."""
OrderName = Literal["shown", "unknown", "pooled"]
Letters = Literal["slot", "column"]
CountedIn = Literal["characters", "words"]


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    heading = "Reading the table"

    column: Annotated[
        Assignments | None,
        Flag(
            "Give a column a role that its name does not show, such as verdict=pick.",
            "ROLE=NAME",
            typed=REPEATED,
        ),
    ] = None
    column_per: Annotated[
        Mapping[str, Sequence[str]] | Names | None,
        Flag(
            "Read several columns of outcomes, one for each metric, judge, system or repeat, such "
            "as metric=tone,facts.",
            "ROLE=NAME,...",
            typed=REPEATED,
        ),
    ] = None
    ignore: Annotated[
        Names | None,
        Flag(
            "Columns that are not to be used, in the source or the reference.",
            "NAME,...",
            typed=REPEATED,
        ),
    ] = None
    sides: Annotated[
        Names | None,
        Flag(
            "Name the two systems of a table that has no columns for them, such as old,new.",
            "A,B",
            typed=str,
        ),
    ] = None
    rows_in: Annotated[
        Names | None, Flag("Read the judgments from a nested list.", "NAME", typed=str)
    ] = None
    verdict_values: Annotated[
        Assignments | None,
        Flag(
            "Say what unusual verdicts mean, such as 1=a,2=b,0=tie, or '*[[A]]*=first'.",
            "VALUE=a|b|tie,...",
            typed=REPEATED,
        ),
    ] = None
    score_values: Annotated[
        Assignments | None,
        Flag(
            "Say what grades in words are worth, such as poor=1,fair=2,good=3.",
            "VALUE=NUMBER,...",
            typed=REPEATED,
        ),
    ] = None
    pass_at: Annotated[
        float | None, Flag("Count this score, or any better one, as a pass.", "SCORE")
    ] = None
    direction: Annotated[
        Assignments | None,
        Flag(
            "Which scores are the better ones for each metric, such as unsafe=lower.",
            "NAME=lower|higher,...",
            typed=REPEATED,
        ),
    ] = None
    lower_is_better: Annotated[bool, Flag("A lower score is a better one, as with toxicity.")] = (
        False
    )
    higher_is_better: Annotated[
        bool, Flag("A higher score is a better one, unless the source records otherwise.")
    ] = False
    same_answers: Annotated[
        bool,
        Flag(
            "The reference's labels were made on these very responses, so ids are enough to match "
            "them."
        ),
    ] = False
    order: Annotated[
        OrderName | None,
        Flag("Whether a was shown first, may not have been, or the verdict merges both orders."),
    ] = None
    swapped_labels: Annotated[
        Letters | None, Flag("What a and b name in a call that showed b first.")
    ] = None
    length_unit: Annotated[
        CountedIn | None, Flag("What length is counted in; characters unless given.")
    ] = None
    format: Annotated[
        str | None,
        Flag("The harness that wrote the files, where their content does not say.", "NAME"),
    ] = None
    metric: Annotated[
        str | None, Flag("Which metric to read from a source that holds several.", "NAME")
    ] = None
    sheet: Annotated[str | None, Flag("Which sheet of a workbook to read.", "NAME")] = None

    def reading(self) -> dict[str, Any]:
        """As keywords for `load` or `Source`."""
        return keywords_of(self, ReadingOptions)


KEYWORDS = tuple(field.name for field in fields(ReadingOptions))


@dataclass(frozen=True)
class ReadSettings(ReadingOptions):
    """The keywords, checked and in one form, and what one source is told of the other."""

    column: Mapping[str, str] = field(default_factory=dict)
    column_per: tuple[str, ...] = ()
    """The role, and then the columns."""
    ignore: tuple[str, ...] = ()
    sides: tuple[str, ...] = ()
    rows_in: tuple[str, ...] = ()
    verdict_values: Mapping[str, str] = field(default_factory=dict)
    score_values: Mapping[str, str] = field(default_factory=dict)
    direction: Mapping[str, str] = field(default_factory=dict)
    length_unit: CountedIn = "characters"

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
    def said_lower_is_better(self) -> bool | None:
        """Of all metrics at once; None if the user said neither way."""
        return self.lower_is_better if self.lower_is_better or self.higher_is_better else None

    def given(self, beyond: Self | None = None) -> tuple[Option, ...]:
        """The keywords that would read the source again, or what they add to other options."""
        given, earlier = [], beyond or ReadSettings()
        for name in KEYWORDS:
            value, before = getattr(self, name), getattr(earlier, name)
            if value == before:
                continue
            if isinstance(value, Mapping):
                value = {key: each for key, each in value.items() if before.get(key) != each}
                if name.endswith("_values"):
                    value = ",".join(map("=".join, value.items()))
            elif name == "column_per":
                role, *columns = value
                value = f"{role}={','.join(columns)}"
            elif isinstance(value, tuple):
                value = ",".join(value)
            given.append(Option(name, value))
        return tuple(given)
