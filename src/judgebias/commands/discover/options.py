"""The options of `discover`."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from judgebias.model.flags import Flag
from judgebias.model.judging import Judging, Named, Spec
from judgebias.model.reading import ReadingOptions
from judgebias.model.text import Option, fill
from judgebias.workflow import options as shared
from judgebias.workflow.options import Destination, Reported


@dataclass(frozen=True)
class Options(Judging, ReadingOptions, Reported):
    source: shared.Files
    _: KW_ONLY
    reference: shared.ReferenceFiles = None
    judge: Annotated[
        Named | None,
        Flag(
            "Try the leading patterns on this live or saved judge, as in probe. Any other name "
            "keeps that judge of the table instead.",
            "SPEC|NAME",
            typed=str,
        ),
    ] = None
    rewriter: Annotated[
        Spec | None,
        Flag("A model that proposes and makes further changes to try.", "SPEC", typed=str),
    ] = None
    sample: Annotated[
        int,
        Flag(
            "How many pairs or responses to try each pattern on. The search does not see them.", "N"
        ),
    ] = 100
    out: Annotated[
        Destination | None,
        Flag(
            fill("Save the findings as .json, for the {} of probe.", Option("probes")),
            "FILE",
            typed=Path,
        ),
    ] = None
    tolerance: shared.Tolerance = 0.03
    confidence: shared.Confidence = 0.95
