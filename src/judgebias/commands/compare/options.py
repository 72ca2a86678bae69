"""The options of `compare`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from judgebias.model.flags import REPEATED, Flag
from judgebias.model.reading import ReadingOptions
from judgebias.model.steps import StepName
from judgebias.workflow import options as shared
from judgebias.workflow.options import SETS_THE_GATE, Bars, Parallel, Reported


@dataclass(frozen=True)
class Options(Parallel, ReadingOptions, Reported):
    source: shared.Files
    _: KW_ONLY
    system: shared.System = None
    baseline: shared.Baseline = None
    reference: shared.ReferenceFiles = None
    judge: shared.OneJudge = None
    unpaired: Annotated[
        bool,
        Flag(
            "Compare the scores of two systems that answered different items, as in a live A/B "
            "test. The items must have been assigned to the systems at random."
        ),
    ] = False
    require: Annotated[
        Bars | None,
        Flag(
            "Exit with 0 if the win rate is shown to be above this (such as 0.5), with 1 if "
            "below, and otherwise with 3. Each metric may have its own bar.",
            "[NAME=]RATE,...",
            typed=REPEATED,
            in_python=SETS_THE_GATE,
        ),
    ] = None
    max_drop: Annotated[
        Bars | None,
        Flag(
            "The same gate for scores: the system may be this much worse, in the scale's units. "
            "0.02 is 2 points of pass rate.",
            "[NAME=]SIZE,...",
            typed=REPEATED,
            in_python="A bar for each metric is {'safety': 0.01, 'tone': 0.05}.",
        ),
    ] = None
    trust_judge: shared.TrustJudge = False
    sequential: shared.Sequential = False
    budget: shared.Budget = None
    labels_chosen: shared.Chosen = None
    on: Annotated[
        StepName | None,
        Flag(
            "Let this one step decide, such as both_orders, whatever the doubts about style, "
            "flips and favour.",
            "STEP",
        ),
    ] = None
    by: shared.ByColumn = None
    match_within: Annotated[
        float | None, Flag("Lengths that differ by less than this count as similar.", "N")
    ] = None
    own: shared.OwnSystems = None
    own_offset: Annotated[
        float | None, Flag("The self-preference that an audit measured, to subtract.", "SIZE")
    ] = None
    own_limit: Annotated[
        float | None,
        Flag(
            "The most that it can be. The default is 0.25, or twice the offset if that is more.",
            "SIZE",
        ),
    ] = None
    confidence: shared.Confidence = 0.95
