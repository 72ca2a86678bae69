"""The options of `label`."""

import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from judgebias.model.flags import REPEATED, Flag, Names
from judgebias.model.reading import ReadingOptions
from judgebias.model.text import Mention, Option, fill
from judgebias.model.votes import PageDraw
from judgebias.workflow import options as shared
from judgebias.workflow.options import SETS_THE_GATE, Bars, Destination, Reported


@dataclass(frozen=True)
class Options(ReadingOptions, Reported):
    source: shared.Files
    _: KW_ONLY
    serve: Annotated[
        bool, Flag("Open the page on this machine, and save each vote as it is cast.")
    ] = False
    votes: Annotated[
        Destination,
        Flag("Where a served page's votes go. Those that it holds are kept.", "FILE", typed=Path),
    ] = "votes.csv"
    port: Annotated[
        int | None, Flag("The port to serve on; by default the last one, or any that is free.", "N")
    ] = None
    out: Annotated[
        Destination,
        Flag("Where to write a page to mail or, as FILE.csv, a sheet.", "FILE", typed=Path),
    ] = "labelling.html"
    require: Annotated[
        Bars | None,
        Flag(
            "Label until this win rate of pairs, or this pass rate or mean of single responses, "
            "is decided. Serving ends with the gate's report and exit status.",
            "[NAME=]RATE,...",
            typed=REPEATED,
            in_python=SETS_THE_GATE,
        ),
    ] = None
    max_drop: Annotated[
        Bars | None,
        Flag(
            "The same for two systems' scores: the system may be this much worse.",
            "[NAME=]SIZE,...",
            typed=REPEATED,
        ),
    ] = None
    sample: Annotated[
        int,
        Flag(
            fill(
                "How many to draw, at most 5,000. A gate may need fewer; {} says how many.",
                Mention("plan"),
            ),
            "N",
        ),
    ] = 200
    system: Annotated[
        str | None,
        Flag(
            fill("Draw only this system's responses, or set it against {}.", Option("baseline")),
            "NAME",
        ),
    ] = None
    baseline: Annotated[
        str | None, Flag(fill("The system that {} is compared with.", Option("system")), "NAME")
    ] = None
    judge: shared.OneJudge = None
    rubric: Annotated[
        str | os.PathLike[str] | None, Flag("What raters should look for.", "TEXT|FILE", typed=str)
    ] = None
    seed: Annotated[
        int | None, Flag("Another seed draws another sample. It is 0 unless given.", "N")
    ] = None
    scale: Annotated[
        str | tuple[float, float] | None,
        Flag(
            "Have single responses graded on this scale; by default, the judge's.",
            "pass/fail|LOW-HIGH",
            typed=str,
        ),
    ] = None
    show: Annotated[
        Names | None,
        Flag(
            "A column that raters need, such as the context. May be repeated.",
            "COLUMN",
            typed=REPEATED,
        ),
    ] = None
    labels_chosen: Annotated[
        PageDraw | None,
        Flag(
            "random gives every response the same chance, and by_verdict draws as many of each "
            "of the judge's grades. By default the draw is the one that needs the fewest labels."
        ),
    ] = None
    confidence: shared.Confidence = 0.95
    progress: Annotated[
        Callable[[str], None] | None,
        Flag(
            "Is given the page's address and each line of progress, in place of standard error.",
            only_in_python=True,
        ),
    ] = None

    @property
    def is_gated(self) -> bool:
        return self.require is not None or self.max_drop is not None
