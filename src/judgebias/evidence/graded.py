"""Lines up one judge's grades with people's, for single responses and for pairs alike.

It estimates nothing: `Graded` is the record that the estimators read. A tie is half a win, and a
failed call or an absent label is NaN.

A table does not state its scale, so the kind of grade and the ends of the scale are inferred from
the values that were seen. All judges of one table are taken to share a scale.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from judgebias.evidence.rates import average
from judgebias.model.grading import GradeKind, LabelsChosen
from judgebias.stats.clustered import UNIT, Bounds, hull
from judgebias.table.columns import (
    Bools,
    Floats,
    Ints,
    Labels,
    Selection,
    blocks,
    constant,
    positions,
)
from judgebias.table.pairing import Paired, Pairs, Reference, Scores, Verdicts
from judgebias.table.pairing.records import RowArrays, asked, on_all
from judgebias.table.verdict_table import TUNED, UNREACHED, Side, Table

if TYPE_CHECKING:
    from judgebias.evidence.predictors import Predictors

LIKELY_PASS = 0.5
"""Where a judge's probabilities are cut, unless the user cut them."""

# A judge whose top grade is more than this many times people's, or they its, has another scale.
_SAME_SCALE = 3
# So has one that ends by the first of these beside one that reaches the second: 1-5 and 1-10.
_SHORT_AND_LONG = 5, 8
_LONGEST_RUBRIC = 10
_FEWEST_TO_STRAY_FROM = 20


@dataclass(frozen=True)
class Grades:
    """What the judges and the people of one table give."""

    kind: GradeKind
    judged: Bounds = UNIT
    labelled: Bounds = UNIT
    step: float = 1.0
    """On a scale, grades are the same if they round to the same multiple of this."""
    cut: bool = False
    """Whether the judge gives probabilities, which pass from LIKELY_PASS up."""
    usual: Bounds | None = None
    """Where a few of the judge's scores stray far from all others, the range of those others."""

    @property
    def yes_or_no(self) -> bool:
        """Whether people pass and fail."""
        return self.kind in ("pass_fail", "two_scales") and self.labelled == UNIT

    def rounded(self, values: Floats) -> Floats:
        return np.asarray(np.floor(values / self.step + 0.5 + 1e-9) * self.step).round(9)


@dataclass(frozen=True)
class Graded(RowArrays):
    judge: str
    grades: Grades
    index: Ints
    """The place among all of the table's responses or pairs, in rising order."""
    item: Ints
    cluster: Ints
    """What intervals count as independent: the item, or the user's cluster."""
    clusters: int
    """Cluster codes are below this."""
    side: Side
    """The response, or side a of the pair."""
    score: Floats
    """The judge's score, or a's share of the win; NaN where its calls failed."""
    label: Floats
    """People's; NaN where there is none."""
    row: Ints
    """A row that holds it, among the table's rows that are not people's."""
    reference: Reference | None
    uncut: Floats | None = None
    """The score before the user cut it into pass and fail."""
    other: Side | None = None
    tied: Floats | None = None
    """For pairs: the share of the judge's verdicts that name no winner."""
    win_share: Floats | None = None
    """For pairs: a's share of the win with the judge's probabilities, which `score` rounds."""
    flip: Floats | None = None
    no_answer: Bools | None = None
    """Whether the system gave nothing to grade; None if it always did."""
    lost: Floats | None = None
    """The share of the calls behind a score that failed; None if that is always none or all."""
    by_id: bool = False
    """Whether nothing shows that the labels were made on these answers."""
    chosen: LabelsChosen = "random"
    weight: Floats | None = None
    """How many rows of the population each stands for; None if all count alike."""
    stands_for: Floats | None = None
    """How many rows of the table each labelled one stands for, where labels were chosen by verdict
    or saved votes record it; NaN for the labels that they do not speak of."""
    withheld: Bools | None = None
    """Whether it had a label, which was left out because its item tuned a judge."""
    task: Ints | None = None
    """For scores: responses that share it answer the same thing."""
    predictors: Predictors | None = None
    """What else helps to predict the labels."""
    slice: Ints | None = None
    """Its value's code in the column that the user asked to see apart."""

    def __len__(self) -> int:
        return len(self.score)

    @property
    def verdict(self) -> Floats:
        """The score as it is set against a label."""
        return np.heaviside(self.score - LIKELY_PASS, 1.0) if self.grades.cut else self.score

    @property
    def unscored(self) -> float:
        """The share of its calls that failed."""
        failed = np.isnan(self.score)
        return self.average(failed if self.lost is None else np.where(failed, 1, self.lost))

    def average(self, values: Floats | Bools) -> float:
        """Over the population that its rows stand for; 0 without any."""
        return average(values, self.weight) if len(self) else 0.0

    def weights(self, rows: Selection) -> Floats | None:
        return None if self.weight is None else self.weight[rows]

    @property
    def incomplete(self) -> Bools:
        """Whether any of its calls failed."""
        failed = np.isnan(self.score)
        return failed if self.lost is None else failed | (self.lost > 0)

    @property
    def label_count(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.label)))

    @property
    def unreached(self) -> Floats | None:
        """The chance that the draws of saved votes could not take each row; None if they could."""
        sides = [side for side in (self.side, self.other) if side and UNREACHED in side.extras]
        return np.fmax.reduce([side.extras[UNREACHED] for side in sides]) if sides else None

    @property
    def finest(self) -> Floats:
        return self.score if self.uncut is None else self.uncut

    @property
    def sides(self) -> tuple[str, str] | None:
        """For pairs: the two systems, or "" for both where they vary."""
        if self.other is None:
            return None
        a, b = self.side.system, self.other.system
        return ("", "") if not len(self) or np.ptp(a.codes) or np.ptp(b.codes) else (a[0], b[0])

    def compacted(self) -> Graded:
        """With clusters numbered anew, where that spares work on many absent ones."""
        if 8 * len(self) >= self.clusters:
            return self
        present, cluster = np.unique(self.cluster, return_inverse=True)
        return replace(self, cluster=cluster, clusters=len(present))

    def split(self, by: Labels) -> Parts:
        return Parts(self, dict(rows_of(by)))

    def untuned(self) -> Graded:
        """The rows on which a label would count."""
        marks = self.side.extras.get(TUNED)
        return self if marks is None else self.take(marks != 1)

    def compared(self) -> Graded:
        """The rows that have both a score and a label."""
        rows = np.flatnonzero(~np.isnan(self.label))
        rows = rows[~np.isnan(self.score[rows])]
        return self if len(rows) == len(self) else self.take(rows)


@dataclass(frozen=True)
class Parts(Mapping[str, Graded]):
    """The part for each name that occurs. It is made when asked for, to spare the memory of all."""

    whole: Graded
    rows: Mapping[str, Ints]

    def __getitem__(self, name: str) -> Graded:
        rows = self.rows[name]
        return self.whole if len(rows) == len(self.whole) else self.whole.take(rows).compacted()

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def rows_of(names: Labels) -> Iterator[tuple[str, Ints]]:
    """Each name that occurs, with its rows in rising order."""
    counts = names.counts()
    if len(counts) == 1:
        return zip(counts, [positions(len(names.codes))], strict=True)
    # Small codes are sorted in linear time.
    order = np.argsort(names.codes.astype(np.min_scalar_type(len(names.names))), kind="stable")
    return zip(counts, np.split(order, np.cumsum([*counts.values()], dtype=int)), strict=False)


def of_scores(judges: Sequence[Scores], pass_fail: bool = False) -> list[Graded]:
    """`pass_fail` says that a score between 0 and 1 is a share of repeats, not a probability."""
    clusters = max(int(scores.cluster.max(initial=0)) for scores in judges) + 1
    graded = []
    for one in judges:
        unlabelled = constant(np.nan, len(one), np.float64)
        graded.append(
            Graded(
                judge=one.judge,
                grades=Grades("scale"),
                index=one.index,
                item=one.item,
                cluster=one.cluster,
                clusters=clusters,
                weight=one.weight,
                side=one.side,
                score=one.score,
                label=unlabelled if one.reference is None else one.reference.mean,
                row=one.row,
                reference=one.reference,
                uncut=one.uncut,
                task=one.task,
                stands_for=None if one.reference is None else one.reference.stands_for,
                withheld=None if one.reference is None else one.reference.withheld,
                no_answer=one.no_answer,
                lost=one.lost,
                by_id=one.reference is not None and one.reference.by_id,
            )
        )
    grades = _grades(graded, pass_fail and all(map(_counts_passes, judges)))
    if grades.judged[1] - grades.judged[0] > _LONGEST_RUBRIC:
        usual = hull(*(_without_strays(one.score) for one in judges))
        grades = replace(grades, usual=usual) if _has_strays(usual, judges) else grades
    return [replace(one, grades=grades) for one in graded]


def of_verdicts(paired: Paired, rows: Table) -> list[Graded]:
    """`rows` are those of the paired table that are not people's."""
    judges = []
    for verdicts in paired.judges:
        pairs = paired.pairs.take(asked(paired, [verdicts]))
        graded = of_pairs(verdicts, pairs, paired)
        if verdicts.row is not None:  # This judge's own row holds its reasoning.
            row = pairs.row.copy()
            own = np.flatnonzero(rows.judge.equals(verdicts.judge))
            row[np.searchsorted(pairs.index, verdicts.pairs.index)] = own[verdicts.row]
            graded = replace(graded, row=row)
        judges.append(graded)
    return judges


def of_pairs(verdicts: Verdicts, pairs: Pairs, paired: Paired) -> Graded:
    """`pairs` are those with a verdict, and any others that are to count as failed."""
    reference, label = pairs.reference, constant(np.nan, len(pairs), np.float64)
    if reference is not None:
        with np.errstate(invalid="ignore"):
            label = 0.5 + (reference.for_a - reference.for_b) / reference.votes / 2
    win_a, win_b, win_share, flip = (
        on_all(values, verdicts, pairs)
        for values in (verdicts.win_a, verdicts.win_b, verdicts.score, verdicts.flip)
    )
    return Graded(
        judge=verdicts.judge,
        grades=Grades("pairs"),
        index=pairs.index,
        item=pairs.item,
        cluster=pairs.cluster,
        weight=pairs.weight,
        clusters=int(paired.pairs.cluster.max(initial=0)) + 1,
        side=pairs.a,
        score=0.5 + (win_a - win_b).astype(np.float64) / 2,
        label=label,
        # Pairs that scores imply stand on no row of the file.
        row=np.zeros_like(pairs.row) if verdicts.design == "pointwise" else pairs.row,
        reference=reference,
        other=pairs.b,
        tied=1 - win_a - win_b,
        win_share=win_share,
        flip=flip,
        stands_for=None if reference is None else reference.stands_for,
        withheld=None if reference is None else reference.withheld,
        lost=on_all(verdicts.lost, verdicts, pairs) if verdicts.lost.any() else None,
        by_id=reference is not None and reference.by_id,
    )


def with_passes(judges: Sequence[Graded]) -> list[Graded]:
    """Where lower is better and people said 0 or 1, their grades as passes.

    The judge's chance of a fault then becomes its chance of a pass.
    """
    if not all(np.isin(one.label[~np.isnan(one.label)], (-1, 0)).all() for one in judges):
        return list(judges)
    shift = 1 if judges[0].grades.judged[0] >= -1 else 0  # Only a chance is moved.
    turned = [
        replace(one, label=one.label + 1, score=one.score + shift, uncut=one.score, reference=None)
        for one in judges
    ]
    grades = _grades(turned, pass_fail=False)
    return [replace(one, grades=grades) for one in turned]


def mean_of_judges(judges: Sequence[Graded]) -> Graded:
    """The mean score of the judges that answered, on all that any of them was given."""
    if len(judges) == 1:
        return judges[0]
    size = max(int(one.index.max(initial=0)) for one in judges) + 1
    totals, answers = np.zeros(size), np.zeros(size)
    owner = np.full(size, -1, dtype=np.int32)
    for number, one in enumerate(judges):
        answered = ~np.isnan(one.score)
        totals[one.index[answered]] += one.score[answered]
        answers[one.index[answered]] += 1
        owner[one.index[owner[one.index] < 0]] = number
    shares = [
        replace(one, lost=None).take(owner[one.index] == number)
        for number, one in enumerate(judges)
    ]
    whole = joined([share for share in shares if len(share)])
    with np.errstate(invalid="ignore"):
        score = (totals / answers)[whole.index]
    name = " + ".join(one.judge for one in judges)
    any_failed = any(one.incomplete.any() for one in judges)
    lost = _lost_by(judges, size)[whole.index] if any_failed else None
    return replace(whole, judge=name, score=score, uncut=None, win_share=None, lost=lost)


def _lost_by(judges: Sequence[Graded], size: int) -> Floats:
    lost, asked_of = np.zeros(size), np.zeros(size)
    for one in judges:
        lost[one.index] += np.where(np.isnan(one.score), 1, 0 if one.lost is None else one.lost)
        asked_of[one.index] += 1
    return lost / np.maximum(asked_of, 1)


def joined(parts: Sequence[Graded]) -> Graded:
    """In the order of `index`. They must have the same optional columns."""
    if len(parts) == 1:
        return parts[0]

    def columns_of(records: Sequence[RowArrays]) -> dict[str, object]:
        columns: dict[str, object] = {}
        for name, first in vars(records[0]).items():
            each = [getattr(record, name) for record in records]
            if isinstance(first, np.ndarray):
                columns[name] = np.concatenate(each)
            elif isinstance(first, Side):
                columns[name] = Side.concatenate(each)
            elif isinstance(first, RowArrays):
                columns[name] = replace(first, **columns_of(each))
        return columns

    whole = replace(parts[0], **columns_of(parts))  # type: ignore[arg-type]
    return whole.take(np.argsort(whole.index))


def _grades(judges: Sequence[Graded], pass_fail: bool) -> Grades:
    scores = [_Values.of(one.score) for one in judges]
    judged = hull(*(one.bounds for one in scores))
    labels = [_Values.of(one.label) for one in judges]
    labelled = hull(*(one.bounds for one in labels))
    whole = all(one.whole for one in scores)
    unit = judged[0] >= 0 and judged[1] <= 1
    pass_fail = pass_fail or (unit and whole)
    if labelled[0] > labelled[1]:  # There is no label.
        bounds = UNIT if unit else _widened(judged)
        return Grades("pass_fail" if pass_fail else "scale", bounds, bounds)

    unit_labels = labelled[0] >= 0 and labelled[1] <= 1
    if unit and unit_labels and (pass_fail or all(map(_has_yes_or_no_votes, judges))):
        return Grades("pass_fail", cut=not pass_fail)
    tops = sorted(max(map(abs, bounds)) for bounds in (judged, labelled))
    short_and_long = tops[0] <= _SHORT_AND_LONG[0] and tops[1] >= _SHORT_AND_LONG[1]
    if unit != unit_labels or tops[1] > _SAME_SCALE * tops[0] or short_and_long:
        judges_scale = UNIT if unit else _widened(judged)
        peoples_scale = UNIT if unit_labels else _widened(labelled)
        step = _step(peoples_scale, all(one.whole for one in labels))
        return Grades("two_scales", judges_scale, peoples_scale, step)
    both = UNIT if unit else _widened(hull(judged, labelled))
    return Grades("scale", both, both, _step(both, whole))


@dataclass(frozen=True)
class _Values:
    bounds: Bounds
    whole: bool

    @classmethod
    def of(cls, values: Floats) -> _Values:
        low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
        fractions = (np.floor(values[rows]) < values[rows] for rows in blocks(len(values)))
        return cls((float(low), float(high)), not any(map(np.any, fractions)))


def _without_strays(scores: Floats) -> Bounds:
    """A stray lies beyond the middle 98% by more than twice their width, and twice their size."""
    scores = scores[~np.isnan(scores)]
    if len(scores) >= _FEWEST_TO_STRAY_FROM:
        few = max(len(scores) // 100, 1)
        low, high = np.partition(scores, [few, -1 - few])[[few, -1 - few]]
        fence = 2 * max(high - low, abs(low), abs(high)) if low < high else np.inf
        scores = scores[(scores >= low - fence) & (scores <= high + fence)]
    return _Values.of(scores).bounds


def _has_strays(usual: Bounds, judges: Sequence[Scores]) -> bool:
    return any(((one.score < usual[0]) | (one.score > usual[1])).any() for one in judges)


def _counts_passes(scores: Scores) -> bool:
    """A pass mark that is meant for people's scale leaves a judge's probabilities uncut."""
    shares = np.flatnonzero((scores.score > 0) & (scores.score < 1))
    passes = scores.score[shares] * scores.calls[shares]
    return not (np.abs(passes - passes.round()) > 1e-9).any()


def _has_yes_or_no_votes(graded: Graded) -> bool:
    votes = graded.reference
    votes = votes and votes.take(~np.isnan(votes.mean))
    return votes is None or not (np.abs(votes.mean * votes.votes - votes.for_a) > 1e-9).any()


def _widened(bounds: Bounds) -> Bounds:
    """A scale on which one value was seen is taken to have a step on either side."""
    return bounds if bounds[0] < bounds[1] else (bounds[0] - 1, bounds[0] + 1)


def _step(bounds: Bounds, whole: bool) -> float:
    """The power of ten that cuts the scale into ten steps at most."""
    step = float(10 ** np.ceil(np.log10((bounds[1] - bounds[0]) / 10) - 1e-9))
    return max(step, 1.0) if whole else step
