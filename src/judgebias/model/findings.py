"""The findings that `audit`, `probe`, `drift` and `discover` share."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, Literal, TypeVar

from judgebias.model.results import INLINE, INTERNAL, Estimate, Result

Status = Literal[
    "bias", "drift", "blind", "association", "inconclusive", "clear", "not_measurable", "info"
]
Evidence = Literal["experiment", "reference", "observed"]
FindingUnit = Literal["share", "points", "correlation", "score"]
"""A share of pairs or calls; a signed difference in win rate or pass rate (a fraction of 1); a
correlation; a signed difference on the judge's scale, positive towards its better end."""

FindingReason = Literal[
    "design",  # The way in which the pairs were judged cannot show it.
    "second_order_chosen",
    "feature_unknown",
    "no_contrast",  # Nothing that is compared differs in the feature.
    "no_labels",
    "labels_too_alike",
    "labels_not_random",
    "no_repeats",
    "only_ties",
    "no_kin",  # No system is the judge's own, or of its family.
    "no_second_opinion",
    "too_few_items",
    "no_shared_signal",  # The judge and the reference do not clearly covary.
    "people_lean_as_much",
    "people_lean_more",
    "people_do_not_lean",
    "slot_or_system",  # The systems always had the same slot.
    "either_judge",  # The one other judge may be the biased one.
    "harsher",
    "other_cause",  # A favour that the stricter check does not bear out.
    "two_scales",  # The judge and the reference do not grade on the same one.
    "worse_than_chance",
    "no_better_than_chance",
    "lenient",
    "harsh",
]
"""Why a finding is not measurable, or what limits or qualifies it."""

AT_ODDS: tuple[FindingReason, ...] = (
    "worse_than_chance",
    "no_better_than_chance",
    "lenient",
    "harsh",
)
"""A judge so far from the reference that this matters more than any bias, the gravest first."""

SecondOpinion = Literal["reference", "other judges"]

T = TypeVar("T")


@dataclass(frozen=True)
class Detail(Generic[T]):
    """A typed property that reads one key of `details`, which alone holds the figure."""

    key: str
    if_absent: T

    def __get__(self, record: object, owner: type) -> T:
        value: T | None = getattr(record, "details", {}).get(self.key)
        return self.if_absent if value is None else value


@dataclass(frozen=True)
class Units:
    """What a judge's verdicts are counted in, and their range."""

    kind: Literal["wins", "pass_rate", "score"] = "wins"
    bounds: tuple[float, float] = (0.0, 1.0)
    usual: float = 1.0
    """The share of the range that is left without stray scores. Tolerances are shares of that."""

    @property
    def unit(self) -> FindingUnit:
        """Of a difference."""
        return "score" if self.kind == "score" else "points"

    @property
    def span(self) -> float:
        return self.bounds[1] - self.bounds[0]

    @property
    def usual_range(self) -> float:
        """Of a difference, in its unit."""
        return self.span * self.usual if self.kind == "score" else 1.0

    def of(self, difference: Estimate) -> Estimate:
        """From a share of the range to these units."""
        if difference.estimate is None or difference.ci is None:
            return difference
        low, high = (end * self.span for end in difference.ci)
        return replace(difference, estimate=difference.estimate * self.span, ci=(low, high))


@dataclass(frozen=True, kw_only=True)
class Finding(Estimate):
    judge: str
    name: str
    baseline: float | None
    evidence: Evidence
    status: Status
    unit: FindingUnit = "share"
    summary: str = ""
    """What was seen, in one plain sentence with the user's own numbers."""
    fix: str | None = None
    """The next command or change; None where nothing is to be done. Commands are in backticks."""
    p_value: float | None = None
    """Against the baseline, after Holm's correction; only where the finding could be `bias`."""
    details: Mapping[str, Any] = field(default_factory=dict, metadata=INLINE)
    """Figures of one kind of finding. A feature has `reference`, the reference's own lean as an
    Estimate; `agreement` has `kappa` and `reference_agreement`, and for scores `leniency` and
    `correlation`; a preference has `plain_gap` and `own_limit`. Code reads them by `Detail`."""
    reason: FindingReason | None = field(default=None, metadata=INTERNAL)
    largest: float = field(default=0.0, metadata=INTERNAL)
    """The largest harmful distance from the baseline that the interval allows."""
    items_needed: float | None = field(default=None, metadata=INTERNAL)
    """To settle it: None if there are too few to say, infinite if no number is likely to."""
    tests: int = field(default=0, metadata=INTERNAL)
    """How many of the report's findings share its one chance of a false alarm."""
    usual_range: float = field(default=1.0, metadata=INTERNAL)
    """Of what it measures, in its own unit and without stray scores."""
    failed_share: float = field(default=0.0, metadata=INTERNAL)
    """The share of that range which failed calls could hide."""

    people = Detail[Estimate | None]("reference", None)
    """The same figure for the reference."""

    has_own_plan: ClassVar[bool] = False
    """Whether its `fix` already says how much more data would settle it."""

    @property
    def is_main(self) -> bool:
        """Whether a gate on "any" must rule it out."""
        return self.name == "position"

    @property
    def shows_blind_judge(self) -> bool:
        """Whether the judge hardly tells good from bad, so that nothing could sway it."""
        like_a_coin = self.reason in ("worse_than_chance", "no_better_than_chance")
        return self.name == "agreement" and like_a_coin

    @property
    def open_size(self) -> float:
        """The largest bias or change that its interval allows, as a share of the range."""
        return 0.0 if self.status == "clear" else self.largest / self.usual_range

    @property
    def is_near_miss(self) -> bool:
        """Inconclusive, although its interval misses the baseline, since that could be chance."""
        if self.reason in ("harsher", "other_cause", "people_lean_more"):
            return False
        if self.status != "inconclusive" or self.ci is None or self.baseline is None:
            return False
        return not self.ci[0] <= self.baseline <= self.ci[1]

    @property
    def subject(self) -> str:
        """The name, but a feature's for its excess."""
        return self.name.removesuffix("_excess")


LARGE = 0.1
"""No gate passes while a bias or a change of this share of the range is still open."""


@dataclass(frozen=True, kw_only=True)
class GatedFindings:
    """How the findings that a gate names stand."""

    of: Literal["bias", "drift"]
    failing: tuple[tuple[Finding, str], ...] = ()
    """Each with its slice; "" for the whole table."""
    blind: bool = False
    """Whether the judge hardly tells good from bad, so that nothing could sway it."""
    unmeasured: tuple[Finding, ...] = ()
    too_wide: tuple[Finding, ...] = ()
    """Those of which a LARGE one is open."""
    items_needed: int | None = None
    """How many more would rule that out for the first of them, if it is truly none."""
    still_open: tuple[str, ...] = ()
    """Those of which a smaller one is, or which were not asked for by name."""
    untestable: tuple[tuple[str, FindingReason | None], ...] = ()
    """Those still open on which no result could have failed the gate, and why."""
    at_odds: bool = False
    """Whether a judge is lenient or harsh, which no finding's status says."""
    uses_labels: bool = False


@dataclass(frozen=True, kw_only=True)
class Findings(Result):
    tolerance: float
    findings: tuple[Finding, ...]

    looks_for: ClassVar[Literal["bias", "drift"]] = "bias"
    is_of_logs: ClassVar[bool] = False
    """Whether the data are logs, whose size nobody chose."""

    def in_slices(self) -> list[tuple[Finding, str]]:
        """Further findings, each with the name of its slice."""
        return []
