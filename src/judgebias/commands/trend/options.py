"""The options of `trend`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from judgebias.model.flags import REPEATED, Flag, Names
from judgebias.model.periods import Span
from judgebias.model.reading import ReadingOptions
from judgebias.workflow import options as shared
from judgebias.workflow.checks import check_tolerance
from judgebias.workflow.options import SETS_THE_GATE, Bars, Parallel, Reported


@dataclass(frozen=True)
class Options(Parallel, ReadingOptions, Reported):
    source: shared.Files
    _: KW_ONLY
    over: Annotated[
        str | None,
        Flag(
            "The column that names each row's period or holds its time, or the word file for a "
            "period a file.",
            "COLUMN|file",
        ),
    ] = None
    every: Annotated[
        Span | None, Flag("Cut the times into days, weeks from Monday, or months.")
    ] = None
    time_zone: Annotated[
        str | None,
        Flag("Whose midnight ends a day, such as Europe/Paris. The default is UTC.", "NAME"),
    ] = None
    system: Annotated[str | None, Flag("Only this system.", "NAME")] = None
    reference: shared.ReferenceFiles = None
    labels_chosen: shared.Chosen = None
    judge: shared.OneJudge = None
    fail_on: Annotated[
        Names | None,
        Flag(
            "Exit with 1 if the latest period is shown to be worse than those before it, and with "
            "3 if a drop is still possible.",
            "drop",
            typed=REPEATED,
            in_python=SETS_THE_GATE,
        ),
    ] = None
    require: Annotated[
        Bars | None,
        Flag(
            "Exit with 0 if the latest period is shown to beat this pass rate (such as 0.8) or "
            "mean, with 1 if it is shown to miss it, and otherwise with 3. Each metric may have "
            "its own bar.",
            "[NAME=]RATE,...",
            typed=REPEATED,
            in_python=SETS_THE_GATE,
        ),
    ] = None
    tolerance: Annotated[
        float,
        Flag(
            "A period is clear once a move of this size is ruled out; 0.1 is 10 points, or 10% of "
            "a scale's range.",
            "SIZE",
            check=check_tolerance,
        ),
    ] = 0.1
    trust_judge: shared.TrustJudge = False
    confidence: shared.Confidence = 0.95
