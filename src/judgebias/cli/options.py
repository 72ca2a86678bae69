"""The options that several commands share. Importing this loads nothing heavy.

A command takes a group as one parameter with a default, `reading: Reading = READING`, and passes
`**reading.keywords()` on to its `api` function, which it imports inside its own body.
"""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, cast

from cyclopts import Group, Parameter

from judgebias.model.errors import InputError
from judgebias.model.grading import LabelsChosen
from judgebias.model.options import HELP, CountedIn, Letters, OrderName, ReadKeywords
from judgebias.model.text import Option, fill
from judgebias.workflow.destination import check_destination

_READING = Group("Reading the table", sort_key=8)
_OUTPUT = Group("Output", sort_key=9)

Files = Annotated[
    str,
    Parameter(
        name="FILE",
        required=True,
        help="Verdict tables or harness logs: files, folders, or - for standard input.",
    ),
]
Reference = Annotated[
    list[str] | None,
    Parameter(
        metavar="FILE", help="Human labels for the same pairs, or some of them. May be repeated."
    ),
]
System = Annotated[str | None, Parameter(metavar="NEW", help="The system whose win rate counts.")]
Baseline = Annotated[str | None, Parameter(metavar="OLD", help="The system that it has to beat.")]
By = Annotated[
    str | None, Parameter(metavar="COLUMN", help="Also report each value of this column.")
]
Own = Annotated[
    list[str] | None,
    Parameter(
        metavar="JUDGE=SYSTEM,...",
        help="Which systems are a judge's own model, where the names do not say.",
    ),
]
Tolerance = Annotated[
    float, Parameter(metavar="SIZE", help="The largest bias that counts as none; 0.03 is 3 points.")
]
FailOn = Annotated[
    list[str] | None,
    Parameter(
        metavar="NAME,...|any",
        help="Exit with 1 if one of these findings is a bias, and with 3 if one of 10 points is "
        "still possible.",
    ),
]
Chosen = Annotated[
    LabelsChosen | None,
    Parameter(
        help="How the labelled responses were picked: at random, so many of each of the judge's "
        "grades, or so many of each human grade."
    ),
]
OneJudge = Annotated[str | None, Parameter(metavar="NAME", help="Only this judge of the table.")]
ScoresChosen = Annotated[
    LabelsChosen | None, Parameter(help="How the labelled responses or pairs were picked.")
]
TrustJudge = Annotated[
    bool,
    Parameter(
        show_default=False,
        help="Let the gate pass on the judge's word, where a system has no human labels.",
    ),
]
Confidence = Annotated[float, Parameter(metavar="LEVEL", help="The level of every interval.")]
Scheduler = Annotated[
    str | None,
    Parameter(
        metavar="ADDRESS", group=_READING, help="Read the files on the workers of a Dask cluster."
    ),
]
Json = Annotated[
    bool,
    Parameter(group=_OUTPUT, show_default=False, help="Print one JSON object and nothing else."),
]


def _flag(keyword: str, metavar: str | None = None) -> Parameter:
    return Parameter(help=HELP[keyword], metavar=metavar, show_default=False)


@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class Reading:
    column: Annotated[list[str] | None, _flag("column", "ROLE=NAME")] = None
    column_per: Annotated[list[str] | None, _flag("column_per", "ROLE=NAME,...")] = None
    ignore: Annotated[list[str] | None, _flag("ignore", "NAME,...")] = None
    sides: Annotated[str | None, _flag("sides", "A,B")] = None
    rows_in: Annotated[str | None, _flag("rows_in", "NAME")] = None
    verdict_values: Annotated[list[str] | None, _flag("verdict_values", "VALUE=a|b|tie,...")] = None
    score_values: Annotated[list[str] | None, _flag("score_values", "VALUE=NUMBER,...")] = None
    pass_at: Annotated[float | None, _flag("pass_at", "SCORE")] = None
    direction: Annotated[list[str] | None, _flag("direction", "NAME=lower|higher,...")] = None
    lower_is_better: Annotated[bool, _flag("lower_is_better")] = False
    higher_is_better: Annotated[bool, _flag("higher_is_better")] = False
    same_answers: Annotated[bool, _flag("same_answers")] = False
    order: Annotated[OrderName | None, _flag("order")] = None
    swapped_labels: Annotated[Letters | None, _flag("swapped_labels")] = None
    length_unit: Annotated[CountedIn | None, _flag("length_unit")] = None
    format: Annotated[str | None, _flag("format", "NAME")] = None
    metric: Annotated[str | None, _flag("metric", "NAME")] = None
    sheet: Annotated[str | None, _flag("sheet", "NAME")] = None

    def keywords(self) -> ReadKeywords:
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        return cast(ReadKeywords, {name: v for name, v in given.items() if v is not None})


@Parameter(name="*", group=_OUTPUT, show_default=False)
@dataclass(frozen=True, kw_only=True)
class Printing:
    """The output options of a command that has no HTML report."""

    json: Json = False
    markdown: bool = False
    """Print Markdown, for a pull-request comment or a job summary."""

    def check(self, *inputs: str | Path) -> None:
        """Refuse what cannot be done, before any work is spent. `inputs` are the files read."""
        if self.json and self.markdown:
            said = "{} and {} both print to standard output. Choose one."
            raise InputError(fill(said, Option("json"), Option("markdown")))


@Parameter(name="*", group=_OUTPUT, show_default=False)
@dataclass(frozen=True, kw_only=True)
class Output(Printing):
    html: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """Also write a report: one HTML file that works offline."""
    no_examples: bool = False
    """Keep prompts, responses, the judge's reasoning and your other texts out of the output."""

    def check(self, *inputs: str | Path) -> None:
        super().check()
        if self.html is not None:
            check_destination(self.html, "report", inputs)


READING = Reading()
PRINTING = Printing()
OUTPUT = Output()


def joined(values: Iterable[str] | None) -> str | None:
    """A repeated option as its one-argument spelling."""
    return None if values is None else ",".join(values)
