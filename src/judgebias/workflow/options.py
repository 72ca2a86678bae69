"""The options that several commands share. `--help` imports this, so it loads nothing heavy."""

import os
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from judgebias.model.flags import REPEATED, Flag, Names
from judgebias.model.grading import LabelsChosen
from judgebias.model.judging import Named
from judgebias.workflow.checks import (
    check_budget,
    check_confidence,
    check_labels_chosen,
    check_tolerance,
)

Destination = str | os.PathLike[str]
OwnOption = Mapping[str, Names] | Names | None
Bars = float | Mapping[str, float] | Names
"""A number, a mapping, or either as it is typed: "0.8" or "safety=0.95,tone=0.8"."""

OR_IN_MEMORY = "A frame or a list of dicts will do too."
SETS_THE_GATE = "That status is `result.gate.exit`, and `result.require()` raises unless it is 0."

Files = Annotated[
    object,
    Flag(
        "Verdict tables or harness logs: files, folders, or - for standard input.",
        "FILE",
        typed=REPEATED,
        is_argument=True,
        in_python=OR_IN_MEMORY,
    ),
]
TextFiles = Annotated[
    object,
    Flag(
        "Tables with the texts: prompt, and response_a and response_b, or just response.",
        "FILE",
        typed=REPEATED,
        is_argument=True,
        in_python=OR_IN_MEMORY,
    ),
]
ReferenceFiles = Annotated[
    object,
    Flag(
        "Human labels or saved votes for some of the same pairs or responses. May be repeated.",
        "FILE",
        typed=REPEATED,
        in_python=OR_IN_MEMORY,
    ),
]
LiveJudge = Annotated[
    Named,
    Flag(
        "openai:MODEL, openai-responses:MODEL, anthropic:MODEL, path/to/file.py:function, "
        "package.module:function, or a saved judge's FILE.toml. A function takes (first, second) "
        "and returns 'first', 'second', 'tie', the probability that first is better, or a "
        "model's reply. With a scale it takes (response) and returns the grade. A further "
        "parameter is given the prompt, or the column, of its name.",
        "SPEC",
        typed=str,
        in_python="Or the function itself, which may be async.",
    ),
]
OneJudge = Annotated[
    str | None,
    Flag("Only this judge of the table, by its name or its saved FILE.toml.", "NAME"),
]
System = Annotated[
    str | None,
    Flag("The system whose win rate counts. With two systems it can be left out.", "NEW"),
]
Baseline = Annotated[str | None, Flag("The system that it has to beat.", "OLD")]
ByColumn = Annotated[str | None, Flag("Also report each value of this column.", "COLUMN")]
OwnSystems = Annotated[
    OwnOption,
    Flag(
        "Which systems are a judge's own model, where the names do not say.",
        "JUDGE=SYSTEM,...",
        typed=REPEATED,
        in_python="Such as {'gpt-4': ['new']}.",
    ),
]
Tolerance = Annotated[
    float,
    Flag(
        "The largest bias that counts as none; 0.03 is 3 points, or 3% of a scale's range.",
        "SIZE",
        check=check_tolerance,
    ),
]
FailOn = Annotated[
    Names | None,
    Flag(
        "Exit with 1 if one of these findings is a bias, and with 3 if one of 10 points is "
        "still possible.",
        "NAME,...|any",
        typed=REPEATED,
        in_python=SETS_THE_GATE,
    ),
]
Chosen = Annotated[
    LabelsChosen | None,
    Flag(
        "How the labelled responses or pairs were picked: at random, so many of each of the "
        "judge's grades, or so many of each human grade. Saved votes say it themselves.",
        check=check_labels_chosen,
    ),
]
TrustJudge = Annotated[
    bool, Flag("Let the gate pass on the judge's word, where a system has no human labels.")
]
Sequential = Annotated[
    bool, Flag("Wider intervals that stay valid however often you add data and look again.")
]
Budget = Annotated[
    int | None,
    Flag(
        "The most labels that you will collect. You may then look after each one, with narrower "
        "intervals than without a limit. Saved votes say it themselves.",
        "N",
        check=check_budget,
    ),
]
Confidence = Annotated[float, Flag("The level of every interval.", "LEVEL", check=check_confidence)]


@dataclass(frozen=True, kw_only=True)
class Parallel:
    heading = "Reading the table"

    executor: Annotated[
        Executor | None, Flag("Reads many files in parallel.", only_in_python=True)
    ] = None


@dataclass(frozen=True, kw_only=True)
class Reported:
    heading = "Output"

    html: Annotated[
        Destination | None,
        Flag("Also write a report: one HTML file that works offline.", "FILE", typed=Path),
    ] = None
