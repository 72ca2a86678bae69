"""What pairing hands to the commands. Every value is side a's, whichever slot a was shown in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np

from judgebias.model.notices import Notice
from judgebias.model.results import CallCount, Design, Flip
from judgebias.model.vocabulary import FeatureName
from judgebias.table import columns
from judgebias.table.columns import Bools, Floats, Ints, Keys, Selection
from judgebias.table.verdict_table import Side

Columnar = TypeVar("Columnar", bound="RowArrays")


@dataclass(frozen=True)
class RowArrays:
    """A record whose arrays and nested records all have one entry per row."""

    def take(self: Columnar, rows: Selection) -> Columnar:
        if rows.dtype == np.bool_ and rows.all():
            return self
        chosen = columns.indices(rows)
        taken: dict[str, Any] = {}
        copies: dict[int, Any] = {}  # Items and clusters are mostly one array, and stay so.
        for part in fields(self):
            value = getattr(self, part.name)
            if isinstance(value, np.ndarray):
                if id(value) not in copies:
                    copies[id(value)] = columns.take(value, chosen)
                taken[part.name] = copies[id(value)]
            elif isinstance(value, RowArrays | Side):
                taken[part.name] = value.take(chosen)
        return replace(self, **taken)


@dataclass(frozen=True)
class Ballots:
    """Single raters' votes, each on the pair or response with that `index`."""

    index: Ints
    value: Floats


@dataclass(frozen=True)
class Reference(RowArrays):
    """The reference's votes on each pair, or its scores of each response."""

    counts: Floats | Ints
    """A row of three for each: `votes`, `for_a` and `for_b`, in bytes if they all fit."""
    mean: Floats
    """NaN where there is no label."""
    variance: Floats
    """Of one vote around the pair's true mean; NaN with fewer than two votes."""
    ballots: Ballots | None = None
    """Of the whole table, whichever rows were taken."""
    by_id: bool = False
    """Whether some came from another file with nothing to show which answers they were made on."""
    stands_for: Floats | None = None
    """How many rows each labelled one stands for; NaN unless saved votes record its chance."""
    withheld: Bools | None = None
    """Whether its labels were left out because its item tuned a judge."""

    @property
    def votes(self) -> Floats:
        """0 where there is no label."""
        return self.counts[:, 0].astype(np.float64)

    @property
    def for_a(self) -> Floats:
        return self.counts[:, 1].astype(np.float64)

    @property
    def for_b(self) -> Floats:
        return self.counts[:, 2].astype(np.float64)

    def turned(self) -> Reference:
        """With a and b exchanged."""
        return replace(self, counts=self.counts[:, [0, 2, 1]], mean=1 - self.mean)


@dataclass(frozen=True)
class Pairs(RowArrays):
    """Distinct pairs. Side a holds the system whose name sorts first; both share their names."""

    index: Ints
    """The pair's place among all of the table's pairs, which lines judges up."""
    item: Ints
    """As a small non-negative code."""
    cluster: Ints
    """The same for what intervals count as independent: the item, or the user's cluster."""
    key: Keys
    """A hash of the pair that does not depend on row order."""
    a: Side
    b: Side
    row: Ints
    """A row of the table that holds the pair, in either orientation."""
    reference: Reference | None = None
    weight: Floats | None = None
    """How many pairs each stands for; None if all count alike."""

    def __len__(self) -> int:
        return len(self.cluster)

    def has(self, feature: FeatureName) -> bool:
        return feature in self.a.features and feature in self.b.features

    def difference(self, feature: FeatureName) -> Floats:
        """a's count less b's; NaN where either is unknown."""
        return self.a.features[feature] - self.b.features[feature]

    def contrast(self, feature: FeatureName) -> Floats:
        """(a - b) / (a + b): bounded, free of units, and 0 between equals."""
        a, b = self.a.features[feature], self.b.features[feature]
        return np.asarray((a - b) / np.maximum(np.abs(a) + np.abs(b), np.float32(1e-9)))


@dataclass(frozen=True)
class Verdicts(RowArrays):
    """One judge's verdict on each pair that it gave one. Repeats are averaged.

    Without repeats, the columns from `win_a` to `decisive`, but for `flip`, are of int8.
    """

    judge: str
    design: Design
    pairs: Pairs
    score: Floats
    """a's share of the win: after the two-order rule where the design has both orders."""
    a_first: Floats
    """a's share in the call that showed a first; NaN without such a call."""
    b_first: Floats
    """a's share in the call that showed b first; NaN without such a call."""
    slot: Floats
    """1 if a was shown first, -1 if b was, 0 for both orders or an unknown one."""
    column: Floats
    """As `slot`, but for an unknown order it takes the column for the slot."""
    win_a: Floats
    """1 if the score favours a."""
    win_b: Floats
    agreed: Floats
    """1 if there is a winner and no order said otherwise; differs from win_a + win_b only for
    probabilities and graded verdicts."""
    agreed_a: Floats
    """1 if `agreed` and the winner is a."""
    flip: Floats
    """1 if the two orders differ; NaN where that is not known."""
    first_twice: Floats
    """1 if the first slot won in both orders."""
    second_twice: Floats
    first_wins: Floats
    """Calls that the first slot won, of the `decisive` calls in a known order."""
    decisive: Floats
    lost: Floats
    """The share of its repeats, or of a panel's voters, whose calls failed."""
    row: Ints | None = None
    """Among this judge's own rows of the table, one that holds the verdict."""

    def __len__(self) -> int:
        return len(self.score)


@dataclass(frozen=True)
class Paired:
    pairs: Pairs
    judges: tuple[Verdicts, ...]
    """Sorted by name. A judge whose calls all failed has no pairs."""
    lost: dict[str, Pairs]
    """By judge, the pairs that failed calls left without a verdict."""
    chose_second_order: tuple[str, ...]
    """The judges whose first verdict decided whether the other order was asked."""
    calls: CallCount
    calls_by_judge: dict[str, CallCount]
    failures: dict[str, dict[str, int]]
    """By judge, failed calls by reason."""
    flips: tuple[Flip, ...]
    reference_labels: int
    anonymous: bool
    """The rows exchange their responses and name no system, so a and b mean nothing."""
    notices: tuple[Notice, ...]


def count_items(item: Ints, among: Bools | None = None) -> int:
    item = item if among is None else item[among]
    seen = np.zeros(item.max(initial=0) + 1, dtype=bool)
    seen[item] = True
    return int(np.count_nonzero(seen))


def mean_over_judges(judges: Sequence[Verdicts], column: str, pairs: Pairs) -> Floats:
    """For each of all the table's `pairs`, the mean of the judges that have a value; else NaN."""
    total, votes = np.zeros((2, len(pairs)))
    for judge in judges:
        values = getattr(judge, column)
        known = ~np.isnan(values)
        total[judge.pairs.index] += np.where(known, values, 0)
        votes[judge.pairs.index] += known
    return total / np.where(votes > 0, votes, np.nan)


def on_all(values: Floats, verdicts: Verdicts, pairs: Pairs) -> Floats:
    """One value for each of `pairs`, which hold the judged ones; NaN where there is no verdict."""
    if verdicts.pairs is pairs:
        return values
    spread = np.full(len(pairs), np.nan)
    spread[np.searchsorted(pairs.index, verdicts.pairs.index)] = values
    return spread


def asked(paired: Paired, judges: Sequence[Verdicts]) -> Bools:
    """For each pair, whether one of the judges was asked, even if the calls failed."""
    was_asked = np.zeros(len(paired.pairs), dtype=bool)
    for one in judges:
        was_asked[one.pairs.index] = was_asked[paired.lost[one.judge].index] = True
    return was_asked


def attempted(paired: Paired, judges: Sequence[Verdicts], verdicts: Verdicts) -> Pairs:
    """The pairs that the judges were asked about, of which `verdicts` has those with an answer."""
    if not any(len(paired.lost[one.judge]) for one in judges):
        return verdicts.pairs
    return paired.pairs.take(asked(paired, judges))
