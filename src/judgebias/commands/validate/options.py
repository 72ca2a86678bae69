"""The options of `validate`."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from judgebias.model.flags import REPEATED, Flag, Names
from judgebias.model.reading import ReadingOptions
from judgebias.workflow import options as shared
from judgebias.workflow.options import SETS_THE_GATE, Destination, Parallel, Reported

Requirements = Mapping[str, float] | Names
"""A mapping, or the command line's spelling of one: "specificity=0.8,kappa=0.6"."""


@dataclass(frozen=True)
class Options(Parallel, ReadingOptions, Reported):
    source: shared.Files
    _: KW_ONLY
    reference: shared.ReferenceFiles = None
    labels_chosen: shared.Chosen = None
    judge: shared.OneJudge = None
    baseline: Annotated[
        str | None,
        Flag(
            "The judge that the others are to beat. Each gets its gain over it, with the errors "
            "fixed and broken. No requirement applies to the baseline.",
            "JUDGE",
        ),
    ] = None
    by: shared.ByColumn = None
    require: Annotated[
        Requirements | None,
        Flag(
            "Such as specificity=0.8. Exit with 0 if every judge is shown to reach these, with 1 "
            "if one is shown not to, and otherwise with 3. For leniency it is the most, either "
            "way.",
            "NAME=RATE,...",
            typed=REPEATED,
            in_python=SETS_THE_GATE,
        ),
    ] = None
    out: Annotated[
        Destination | None,
        Flag(
            "Write every disagreement, and a range for each unlabelled response's grade.",
            "FILE",
            typed=Path,
        ),
    ] = None
    coverage: Annotated[
        float,
        Flag(
            "How many of people's grades those ranges hold, among bad and good responses alike.",
            "SHARE",
        ),
    ] = 0.9
    confidence: shared.Confidence = 0.95
