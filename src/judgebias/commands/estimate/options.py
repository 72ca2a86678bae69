"""The options of `estimate`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from judgebias.model.flags import REPEATED, Flag
from judgebias.model.reading import ReadingOptions
from judgebias.workflow import options as shared
from judgebias.workflow.options import SETS_THE_GATE, Bars, Parallel, Reported


@dataclass(frozen=True)
class Options(Parallel, ReadingOptions, Reported):
    source: shared.Files
    _: KW_ONLY
    system: Annotated[str | None, Flag("Only this system.", "NAME")] = None
    reference: shared.ReferenceFiles = None
    labels_chosen: shared.Chosen = None
    judge: shared.OneJudge = None
    by: shared.ByColumn = None
    require: Annotated[
        Bars | None,
        Flag(
            "Exit with 0 if every system is shown to beat this pass rate (such as 0.8) or mean, "
            "with 1 if one is shown to miss it, and otherwise with 3. Each metric may have its "
            "own bar.",
            "[NAME=]RATE,...",
            typed=REPEATED,
            in_python=SETS_THE_GATE,
        ),
    ] = None
    trust_judge: shared.TrustJudge = False
    sequential: shared.Sequential = False
    budget: shared.Budget = None
    confidence: shared.Confidence = 0.95
