"""The options that every command takes for reading its source."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from judgebias.model.flags import REPEATED, Flag, Names, keywords_of
from judgebias.model.periods import Over
from judgebias.model.text import Option

Assignments = Mapping[str, object] | Mapping[int, object] | Mapping[float, object] | Names
"""A mapping, or the command line's spelling of one: "ROLE=NAME" or "1=a,2=b,0=tie"."""
OrderName = Literal["shown", "unknown", "pooled"]
Letters = Literal["slot", "column"]
CountedIn = Literal["characters", "words"]
PartRole = Literal["system", "judge", "metric", "repeat", "item", "batch"]


@dataclass(frozen=True, kw_only=True)
class HowToRead:
    """What a saved reading holds."""

    heading = "Reading the table"

    column: Annotated[
        Assignments | None,
        Flag(
            "Give a column a role that its name does not show, such as verdict=pick. It serves "
            "both the source and the reference.",
            "ROLE=NAME",
            typed=REPEATED,
        ),
    ] = None
    column_per: Annotated[
        Mapping[str, Sequence[str]] | Names | None,
        Flag(
            "Read several columns of outcomes, one for each metric, judge, system or repeat, such "
            "as metric=tone,facts. Without a role, the names tell it, or you are asked.",
            "ROLE=NAME,...",
            typed=REPEATED,
        ),
    ] = None
    part_per: Annotated[
        PartRole | None,
        Flag("What each sheet, top-level key or file stands for. A batch is just more rows."),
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
        Names | None,
        Flag(
            "Read the judgments from a nested list. Lists that stand side by side are read in "
            "step.",
            "NAME,...",
            typed=str,
        ),
    ] = None
    replies: Annotated[
        str | None,
        Flag(
            "The judge's column holds whole replies. Say what each gives: pair for a verdict on "
            "one, pass/fail, a scale such as 1-10, or any for any score.",
            "KIND",
        ),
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


KEYWORDS = tuple(field.name for field in fields(HowToRead))


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(HowToRead):
    heading = HowToRead.heading

    reading: Annotated[
        str | os.PathLike[str] | None,
        Flag("Read the table as this file says. Other options add to it.", "FILE.toml", typed=Path),
    ] = None
    save_reading: Annotated[
        str | os.PathLike[str] | None,
        Flag("Save how the table was read, to edit and to commit.", "FILE.toml", typed=Path),
    ] = None

    def how_to_read(self) -> dict[str, Any]:
        """As keywords for `load` or `Source`."""
        return keywords_of(self, HowToRead) | {"reading": self.reading}


def typable(name: str) -> str:
    """A name for an option's list, in which commas divide. Its punctuation does not matter."""
    return name.replace(",", " ")


@dataclass(frozen=True)
class ReadSettings(HowToRead):
    """The keywords, checked and in one form, and what one source is told of the other."""

    column: Mapping[str, str] = field(default_factory=dict)
    column_per: tuple[str, ...] = ()
    """The role, or "" if that is still to be found, and then the columns."""
    ignore: tuple[str, ...] = ()
    sides: tuple[str, ...] = ()
    rows_in: tuple[str, ...] = ()
    verdict_values: Mapping[str, str] = field(default_factory=dict)
    score_values: Mapping[str, str] = field(default_factory=dict)
    direction: Mapping[str, str] = field(default_factory=dict)
    length_unit: CountedIn = "characters"

    by: str | None = None
    over: Over | None = None
    """Set where the rows are to be cut into periods."""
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
    misnamed: frozenset[str] = frozenset()
    """The columns whose values show that they lack the role which their name would give them."""
    may_lack: frozenset[str] = frozenset()
    """Those of the columns to be ignored that no file needs to have."""
    describes: bool = False
    """Whether to list the columns with a sample of each, and all that could be asked of them."""
    clues: Literal["never", "beside_labels", "always"] = "never"
    """When to read what helps only to predict people's labels, such as a gold answer."""
    search_folders: bool = False
    """Whether a folder's files are searched for outcomes that their names do not show."""

    @property
    def by_option(self) -> Option:
        return Option("over" if self.over else "by")

    @property
    def needs_by(self) -> bool:
        """Labels need not name their period, and a file's name can stand in for the column."""
        return not (self.over and (self.labels_for or self.over.files))

    @property
    def said_lower_is_better(self) -> bool | None:
        """Of all metrics at once; None if the user said neither way."""
        return self.lower_is_better if self.lower_is_better or self.higher_is_better else None

    def given(self, beyond: Self | None = None) -> tuple[Option, ...]:
        """The keywords that would read the source again, or what they add to other options."""
        given, earlier = [], beyond or ReadSettings()
        for name in KEYWORDS:
            value, before = getattr(self, name), getattr(earlier, name)
            if value in (before, ()):
                continue
            if isinstance(value, Mapping):
                value = {key: each for key, each in value.items() if before.get(key) != each}
                if name.endswith("_values"):
                    value = ",".join(map("=".join, value.items()))
                elif name == "column":
                    value = {role: typable(column) for role, column in value.items()}
            elif name == "column_per":
                role, *columns = value
                value = f"{role}={','.join(map(typable, columns))}".removeprefix("=")
            elif isinstance(value, tuple):
                new = (one for one in value if name != "ignore" or one not in before)
                value = ",".join(map(typable, new))
            given.append(Option(name, value))
        return tuple(given)
