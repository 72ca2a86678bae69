"""The result of `validate`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from judgebias.model.examples import ChangedError
from judgebias.model.grading import Agreement, FigureName, GradeKind, LabelsChosen, NotAsChosen
from judgebias.model.notices import DoubtName
from judgebias.model.results import INTERNAL, Decision, Estimate, Needs, Result


@dataclass(frozen=True, kw_only=True)
class AtScore:
    """What people gave where the judge gave one score, or one run of scores."""

    low: float
    high: float
    people: Estimate
    """Their mean grade, or their pass rate."""
    counts: Mapping[str, int]
    """Labelled responses by people's grade, rounded to the scale's step."""


@dataclass(frozen=True, kw_only=True)
class Subset(Agreement):
    by: Literal["system", "length", "slice"]
    name: str
    """By length: short, middling, long or unknown; for pairs, people chose longer or shorter."""
    stands_out: FigureName | None = None
    """The figure that differs from the whole table's by more than chance, over all subsets."""


@dataclass(frozen=True, kw_only=True)
class PassMark:
    pass_at: float
    """Chosen on all labels, in the scale's own units."""
    kappa: Estimate
    """Of marks that were each chosen without the labels that they are judged on."""
    in_use: float | None = None
    gain: Estimate | None = None
    """`kappa` less that of the mark in use."""


@dataclass(frozen=True, kw_only=True)
class Ranges:
    """How the conformal ranges for people's grades did on labels that they were not made from."""

    level: float
    coverage: Estimate
    coverage_bad: Estimate | None
    """Among the responses that people fail, or rate below the middle of the scale."""
    unlabelled: int
    need_a_person: int
    """Unlabelled responses whose range holds both bad and good grades."""


@dataclass(frozen=True, kw_only=True)
class Disagreement:
    """Grades are in the scale's own units; on pairs they are a's share of the win."""

    item: str = ""
    systems: tuple[str, ...]
    score: float
    human: float
    prompt: str = ""
    responses: tuple[str, ...] = ()
    reference: str = ""
    """The gold answer, where the table has one."""
    reasoning: str = ""
    origin: int = field(metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class Check:
    """One part of a gate."""

    name: FigureName
    threshold: float
    decision: Decision
    doubts: tuple[DoubtName, ...] = field(default=(), metadata=INTERNAL)
    needs: Needs | None = field(default=None, metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class ValidatedJudge(Agreement):
    judge: str
    metric: str = ""
    could_be_best: bool = True
    worse_than: tuple[str, ...] = ()
    """Those of the 20 best judges that are shown to be better on the same responses."""
    behind: Estimate | None = None
    """How far the first judge is ahead on the same responses, in the figure that ranks them."""
    before: Estimate | None = None
    """The baseline's figure that ranks them, on the labelled rows that both were given."""
    after: Estimate | None = None
    """Its own on those rows, with its failed calls as errors."""
    gain: Estimate | None = None
    against_baseline: Decision | None = None
    """By a wider interval than that of `gain`, where the report has several gains."""
    fixed: int | None = None
    """How many of the baseline's errors it does not make; None unless it was set against one."""
    broken: int | None = None
    changed_errors: tuple[ChangedError, ...] = ()
    """A few of each."""
    labels: int = 0
    judge_mean: float | None = None
    """The pass rate or mean on the labelled responses."""
    human_mean: float | None = None
    usage: Mapping[str, float] = field(default_factory=dict)
    """Tokens and cost for one response or pair, as far as the table says."""
    by_score: tuple[AtScore, ...] = ()
    subsets: tuple[Subset, ...] = ()
    best_pass_at: PassMark | None = None
    ranges: Ranges | None = None
    disagreements: int = 0
    examples: tuple[Disagreement, ...] = ()
    checks: tuple[Check, ...] = ()
    spans: Mapping[FigureName, tuple[float, float]] = field(default_factory=dict, metadata=INTERNAL)
    """Where each figure may lie, given responses without a score or at grades without labels."""
    rows: int = field(default=0, metadata=INTERNAL)
    """The responses or pairs that it was given."""
    unscored: float = field(default=0.0, metadata=INTERNAL)
    """The share of its calls that failed."""


@dataclass(frozen=True, kw_only=True)
class PanelTrial:
    """The majority verdict, or the mean score, of the best few judges or of all."""

    judges: tuple[str, ...]
    figure: Estimate
    gain: Estimate
    """Over its best member, on the same responses."""


@dataclass(frozen=True, kw_only=True)
class Criterion:
    metric: str
    kind: GradeKind
    ranked_by: FigureName
    labels_chosen: LabelsChosen | None
    """None where the labels are not as chosen."""
    people: Agreement | None = None
    """Each rater against the others, where responses have several."""
    panel: PanelTrial | None = None
    yes_or_no: bool = field(default=False, metadata=INTERNAL)
    """Whether people pass and fail."""
    scale: tuple[float, float] = field(default=(0.0, 1.0), metadata=INTERNAL)
    """The ends that people's scale seems to have."""
    has_scores: bool = field(default=False, metadata=INTERNAL)
    """Whether the judge says more than pass or fail."""
    not_as_chosen: NotAsChosen | None = field(default=None, metadata=INTERNAL)
    mixed_as_labelled: bool = field(default=False, metadata=INTERNAL)
    """Whether the figures are those of the mix of grades that was chosen for labelling."""
    is_weighted: bool = field(default=False, metadata=INTERNAL)
    """Whether some labels count for more than others."""


@dataclass(frozen=True, kw_only=True)
class Validation(Result):
    judges: tuple[ValidatedJudge, ...]
    """For each criterion in turn, best first."""
    criteria: tuple[Criterion, ...]
    baseline: str | None = None
    by: str | None = None
    out: str | None = None

    def of(self, criterion: Criterion) -> list[ValidatedJudge]:
        return [one for one in self.judges if one.metric == criterion.metric]
