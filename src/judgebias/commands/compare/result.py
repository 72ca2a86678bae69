"""The result of `compare`. Every rate is `system`'s win rate against `baseline`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from judgebias.model.grading import Kinder
from judgebias.model.notices import DoubtName
from judgebias.model.results import (
    INLINE,
    INTERNAL,
    Bucket,
    Decision,
    Design,
    Estimate,
    Needs,
    Result,
    Scale,
    SwapOutcomes,
)
from judgebias.model.steps import StepName
from judgebias.model.vocabulary import FeatureName

Lead = Literal["system", "baseline"]
Counted = str
"""What intervals count: "item", or the noun for a cluster, such as "session" or "user"."""
"""What an estimate's `items` counts."""

Cause = Literal[
    "one_order",
    "separate_judges",
    "second_order_chosen",
    "pairs_chosen",
    "unanswered",
    "unshared",
    "refuted",
    "labels_chosen",
    "no_lengths",
    "few_pairs",
    "extrapolated",
    "style",
    "flips",
    "undiscerning",
    "own",
    "uneven_items",
    "failures",
    "unscored",
    "few_items",
    "no_labels",
    "one_side_labelled",
    "too_close",
    "unconfirmed",
    "contradicted",
]
"""What gives rise to a doubt of `compare`."""

DOUBTS: Mapping[Cause, DoubtName] = {
    "one_order": "position",
    "separate_judges": "judges",
    "second_order_chosen": "selection",
    "pairs_chosen": "selection",
    "unanswered": "selection",
    "unshared": "unshared",
    "refuted": "labels",
    "labels_chosen": "labels",
    "no_lengths": "style",
    "few_pairs": "style",
    "extrapolated": "style",
    "style": "style",
    "flips": "flips",
    "undiscerning": "leniency",
    "own": "self_preference",
    "uneven_items": "selection",
    "failures": "failures",
    "unscored": "failures",
    "few_items": "chance",
    "no_labels": "no_labels",
    "one_side_labelled": "labels",
    "too_close": "chance",
    "unconfirmed": "labels",
    "contradicted": "labels",
}

Lack = Literal[
    "labels",
    "enough_labels",
    "random_labels",
    "random_order",
    "known_order",
    "second_order",
    "any_order",
    "each_order",
    "agreement",
    "lengths",
    "formatting",
    "counts",
    "pairs",
    "similar_lengths",
    "overlap",
    "convergence",
    "offset",
    "kinship",
]
"""What the data lack for a step."""

FEWEST_PAIRS, FEWEST_ITEMS = 10, 5
LOWER_BAR = 0.45

DEFAULT_OWN_LIMIT = 0.25
"""The most that a favour of 1 in log-odds adds to a win rate. On MT-Bench, GPT-4's favour for
itself is at most 0.77 in log-odds."""


@dataclass(frozen=True)
class FailedPairs:
    """Or failed answers, in an unpaired comparison."""

    failed: int
    pairs: int
    bounds: tuple[float, float]
    lean: str | None
    systems: tuple[str, str]
    doubtful: bool
    """Too many or too selective to be taken for chance."""


@dataclass(frozen=True)
class Extrapolation:
    """Hardly any pair is near equal in these features."""

    step: StepName
    features: tuple[FeatureName, ...]
    ahead: str | None = None
    """The system that nearly always has more, where one feature alone is the cause."""
    pairs_ahead: int = 0
    pairs: int = 0


@dataclass(frozen=True, kw_only=True)
class Doubt:
    """Something that could overturn the decision. While it stands, no gate passes."""

    name: DoubtName
    sentence: str = ""
    tipping_point: float | None = None
    """How large the bias would have to be to undo the result. For style, the share of the judge's
    taste that is bias; for failures, the share of them that go against the result; for leniency,
    the share of a real drop that the judge misses; else win rate, where 0.1 is 10 points."""
    cause: Cause | None = field(default=None, metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class Step(Estimate):
    name: StepName
    change: float | None
    """The estimate less that of the step named in `change_from`."""
    change_from: StepName | None
    assumes: str = ""
    """What must hold for this to be the honest rate, in one plain sentence."""
    extrapolated: bool = False
    decides: bool = False
    note: str = ""
    """Anything to show beside the step, such as the other order's rate."""
    details: Mapping[str, Any] = field(default_factory=dict, metadata=INLINE)
    """Further figures, which no field repeats. `labels_worth` reads `human_calibrated`'s."""
    extrapolation: Extrapolation | None = field(default=None, metadata=INTERNAL)


@dataclass(frozen=True)
class LeftOut:
    """Steps that the data cannot support."""

    steps: tuple[StepName, ...]
    why: str = ""
    lack: Lack = "pairs"
    pairs: int = 0
    """How many there are of the kind that is lacking."""
    within: float = 0
    extrapolation: Extrapolation | None = None
    warning: str = ""


@dataclass(frozen=True, kw_only=True)
class LabelsWorth:
    """The `details` of `human_calibrated`, with their types."""

    labels: int
    labels_alone: Estimate
    labels_saved: int
    judge_weight: float
    random_sample: bool


def labels_worth(steps: Mapping[StepName, Step]) -> LabelsWorth | None:
    step = steps.get("human_calibrated")
    return LabelsWorth(**step.details) if step else None


def steps_of(part: Comparison | Subcomparison) -> Mapping[StepName, Step]:
    """What its decision was made on."""
    if part.grounds and part.grounds.unpaired:
        return part.grounds.as_win_rates
    return {step.name: step for step in part.steps}


def style_range(steps: Mapping[StepName, Step]) -> tuple[Step, Step | None]:
    """The step that takes all style for real quality, and the one that takes none of it."""
    start = steps.get("both_orders") or steps["as_judged"]
    return start, steps.get("style_controlled") or steps.get("length_controlled")


@dataclass(frozen=True, kw_only=True)
class Mean(Estimate):
    """A system's pass rate or mean score, as judged, on the items that both systems answered.

    In an unpaired comparison it is on all of its own.
    """

    labels: int = 0
    human_calibrated: Estimate | None = None
    """What people would give, from their labels on this system's own answers."""


@dataclass(frozen=True, kw_only=True)
class Subcomparison:
    """The comparison by one judge, or within one slice."""

    name: str
    steps: tuple[Step, ...]
    lead: Lead | None = None
    decision: Decision
    reason: str = ""
    doubts: tuple[Doubt, ...] = ()
    score_difference: Estimate | None = None
    controlled_difference: Estimate | None = None
    calibrated_difference: Estimate | None = None
    grounds: Grounds | None = field(default=None, metadata=INTERNAL)
    ruling: Ruling | None = field(default=None, metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class PanelVote:
    judges: tuple[str, ...]
    recused: tuple[str, ...]
    """Judges of the same family as one of the two systems."""
    independent_votes: float | None
    correlation_of: Literal["errors", "verdicts"] = "verdicts"
    """Errors are known only beside reference labels. Verdicts also agree on real quality, so
    that `independent_votes` is then too low."""


@dataclass(frozen=True, kw_only=True)
class Favour:
    """What the judge may add to the win rate of a system that is its own."""

    own: str
    offset: float | None
    limit: float

    def shifts(self, system: str) -> tuple[float, float]:
        """What taking it off may add to `system`'s win rate, at least and at most."""
        sign = -1 if self.own == system else 1
        # Against a much weaker or stronger rival a favour adds next to nothing, so 0 is possible.
        possible = [sign * size for size in (0.0, self.offset or 0.0, self.limit)]
        return min(possible), max(possible)


@dataclass(frozen=True)
class Allowance:
    """How much further down and up an interval reaches, with every missing score at its worst."""

    missing: int = 0
    """Answers or pairs whose calls failed, or that one of the systems lacks."""
    judged: tuple[float, float] = (0.0, 0.0)
    by_people: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """Two systems' scores, held so that higher is better."""

    scale: Scale
    means: Mapping[str, Mean]
    difference: Estimate
    calibrated: Estimate | None
    per_win: float
    """What the difference gains as the win rate goes from 0 to 1."""
    response: float
    """The share of a real difference that the judge registers; 1 where nothing shows it."""
    least_response: float
    """The lower end of its interval."""
    pass_fail: bool
    people_pass_fail: bool
    width: float
    """From end to end of the scale that the scores seem to be on."""
    one_scale: bool
    """Whether people and the judge grade on the same scale."""
    allowance: Allowance = Allowance()
    one_side: tuple[float, float] | None = None
    """The difference with one system by its labels and the other as judged, if just one has any."""
    kinder_by_id: Kinder | None = None
    identical: int = 0
    """The answers that both systems gave alike, and that count as equal without a label."""
    labels_worth: int = 0
    """So many random labels would say as much of the difference by themselves."""
    refuted: bool = False
    """Whether labels that are too few to correct a system already show the judge flattering it."""

    def difference_at(self, step: Step, start: Step) -> Estimate:
        """What the difference becomes as the win rate goes from `start` to this step."""
        value, low, high = (
            own + self.per_win * (after - before)
            for own, before, after in zip(
                *map(_points, (self.difference, start, step)), strict=True
            )
        )
        return Estimate(estimate=value, ci=(low, high), n=step.n, items=step.items)


def _points(figure: Estimate) -> tuple[float, float, float]:
    return figure.estimate or 0.0, *(figure.ci or (0.0, 1.0))


@dataclass(frozen=True, kw_only=True)
class Grounds:
    """What the decision rests on beside the steps, so that another threshold can be tried."""

    system: str
    baseline: str
    design: Design
    pairs: int = 0
    """Those that were judged, and those whose calls failed. Unpaired, the smaller arm's answers."""
    counted: Counted = "item"
    unpaired: bool = False
    as_win_rates: Mapping[StepName, Step] = field(default_factory=dict)
    """Unpaired: each difference as the win rate that it is worth, in place of the steps."""
    confidence: float = 0.95
    sequential: bool = False
    budget: int | None = None
    on: StepName | None = None
    has_texts: bool = False
    length_unit: str = "characters"
    longer: str | None = None
    """The system whose answers are the longer, if either's plainly are."""
    shown_first: float | None = None
    """With one call a pair: the share of the pairs that showed `system` first."""
    unbounded: tuple[Cause, ...] = ()
    """The biases whose size nothing in the table limits."""
    disattenuated: tuple[float, float] | None = None
    """Where the win rate would lie without flips and ties, if anything limits that."""
    attenuation: float = 1.0
    """The share of a true distance from 50% that flips and ties leave, at the least."""
    guessing: bool = False
    """Whether the judge never prefers an answer, or its two orders agree only by chance."""
    favour: Favour | None = None
    failed: FailedPairs | None = None
    by_item: tuple[float, float] | None = None
    """The win rate's interval with every item counted once, where that is another rate."""
    scoring: Scoring | None = None
    allowance: Allowance = Allowance()
    """For the win rate."""
    kinder_by_id: Kinder | None = None
    """Whether labels that only ids could match are clearly kinder to `system` than the judge."""
    few_labels: tuple[float, float] | None = None
    """The win rate by labels that are too few to decide."""
    by_few_items: tuple[float, float] | None = None
    """Where the result is lopsided on few items: its interval, were each item a single pair."""
    gated: bool = False
    """Whether a gate rests on the decision, which must then hold with everything at its worst."""
    trust_judge: bool = False


@dataclass(frozen=True, kw_only=True)
class Ruling:
    """A decision against one bar, and how it came about."""

    basis: Literal["nothing", "absent_step", "step", "people", "judge"]
    threshold: float
    max_drop: float | None = None
    in_scores: bool = False
    """Whether `figure` is a difference in score, and no win rate."""
    figure: Estimate = field(default_factory=Estimate)
    """What was set against the bar."""
    side: Decision = "inconclusive"
    """Where that figure's interval lies."""
    lead: Lead | None = None
    decision: Decision = "inconclusive"
    deciding: tuple[StepName, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    dissent: Literal["side", "size"] | None = None
    """On what the judge disagrees with the labels that decide."""
    labels: Needs | None = None
    pairs: Needs | None = None
    passes_lower_bar: bool = False

    @property
    def by_people(self) -> bool:
        """Whether `figure` is by the human labels, on their own merit or because it was asked."""
        return self.basis == "people" or self.deciding == ("human_calibrated",)

    @property
    def level(self) -> float:
        """The bar, in the units of `figure`."""
        return -(self.max_drop or 0.0) if self.in_scores else self.threshold


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    system: str
    baseline: str
    judge: str
    design: Design
    threshold: float
    max_drop: float | None = None
    unpaired: bool = False
    """Whether the systems answered different items. There are then no `steps`."""
    sequential: bool = False
    """Whether the intervals allow for looking again."""
    budget: int | None = None
    """The most labels that those looks were to take."""
    lead: Lead | None = None
    """Whom the judge prefers, if its whole interval is on one side of 0.5."""
    decision: Decision
    reason: str = ""
    doubts: tuple[Doubt, ...] = ()
    next_step: str | None = None
    """What would settle an inconclusive comparison."""
    ways: tuple[str, ...] = field(default=(), metadata=INTERNAL)
    """The parts of `next_step`."""
    steps: tuple[Step, ...] = ()
    mean_length: Mapping[str, float] = field(default_factory=dict)
    by_length: tuple[Bucket, ...] = ()
    flip_rate: Estimate | None = None
    swap: SwapOutcomes | None = None
    failure_bounds: tuple[float, float] | None = None
    """The win rate had every failed pair been lost, and won."""
    means: Mapping[str, Mean] | None = None
    """For scores, by system."""
    score_difference: Estimate | None = None
    """For scores: `system`'s less `baseline`'s, in the scale's own units."""
    controlled_difference: Estimate | None = None
    """Unpaired: the same at equal length and formatting, unless that is an extrapolation."""
    calibrated_difference: Estimate | None = None
    """The same as people would give it, where both systems have labels."""
    panel: PanelVote | None = None
    judges: tuple[Subcomparison, ...] = ()
    by: str | None = None
    slices: tuple[Subcomparison, ...] = ()
    metric: str = ""
    metrics: tuple[Comparison, ...] = ()
    """With several metrics, or a bar by name: each one's whole result. With several, `decision`
    is that of them all, and the figures are in these alone."""
    left_out: tuple[LeftOut, ...] = field(default=(), metadata=INTERNAL)
    """Each is among the `warnings` too."""
    grounds: Grounds | None = field(default=None, metadata=INTERNAL)
    ruling: Ruling | None = field(default=None, metadata=INTERNAL)
