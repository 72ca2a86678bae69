"""Gathers all that a table knows of a response or a pair before people label it.

It estimates nothing: `stats.predicted` fits the labels to these columns. They are every judge's
opinion, length and formatting, overlap with a gold answer, categories, what other systems answered,
the row's weight, and the labels of systems that are labelled throughout. The labelled rows of
earlier periods, or else the table's other ones, are lent to the fit.

A column must not depend on whether its row was labelled, as it would if raters mended gold answers
or categories. So one whose gaps, mean or extremes differ on the labelled rows is left out.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from judgebias.evidence.graded import Graded, joined
from judgebias.stats.predicted import Examples, Prediction, Weighted, predict
from judgebias.table.columns import Bools, Floats, Ints, Keys, is_positions, tally
from judgebias.table.pairing import Verdicts
from judgebias.table.pairing.keys import group, mix, where_in
from judgebias.table.verdict_table import CATEGORY, OVERLAPS, Side

# The prior standard deviation of each column's effect on the log-odds of a label. These set only
# how fast the fit learns: a judge is expected to say more than a count of headings.
_LEVEL, _PANEL, _ONE_JUDGE, _ALL_JUDGES = 2.0, 1.5, 0.65, 2.0
_LENGTH, _NO_TEXT, _TRAIT, _CATEGORY = 0.7, 1.5, 0.3, 1.0
_OTHER_SYSTEMS, _SAME_ANSWER = 0.5, 3.0

_SAID = "said_by_"
_THROUGHOUT = 0.95
_BY_CHANCE = 0.001  # To each side. A column that is left out in error costs only width.
_FURTHEST = 4.0  # Standard deviations.
_MOST_VALUES = 30
_MOST_LENT = 1_000
"""Labels on other systems or periods that help a prediction. More cost time, and gain little."""
# A large table's mean prediction comes from a random part, of so many rows for each label.
_ROWS_A_LABEL, _FEWEST_ROWS, _MOST_ROWS = 50, 20_000, 100_000


@dataclass(frozen=True)
class Opinion:
    """A value for each of some responses or pairs, such as one judge's score."""

    index: Ints | Keys
    """In rising order."""
    values: Floats
    judge: str = ""

    @classmethod
    def mean_by(cls, keys: Ints | Keys, values: Floats) -> Opinion:
        codes, first = group(keys)
        return cls(keys[first], np.bincount(codes, values) / np.bincount(codes))

    def on(self, index: Ints | Keys) -> Floats:
        """NaN where it has none."""
        if not len(self.index):
            return np.full(len(index), np.nan)
        at = index if is_positions(self.index) else np.searchsorted(self.index, index)
        at = at.clip(0, len(self.index) - 1)
        return np.where(self.index[at] == index, self.values[at], np.nan)


def with_scores(graded: Graded, judges: Sequence[Graded], earlier: Graded | None = None) -> Graded:
    """`graded` holds every system's responses, whose labels all of the `judges` help to predict.

    `earlier` is from `to_lend`, with its clusters in the codes of this table.
    """
    opinions = [Opinion(one.index, one.finest, one.judge) for one in judges]
    return replace(graded, predictors=Predictors(opinions, graded, earlier))


def to_lend(graded: Graded, earlier: Graded | None = None) -> Graded:
    """The latest labelled rows, with what the judges said of them, for a later table's fit."""
    assert graded.predictors
    rows = graded.take(~np.isnan(graded.label))
    said = {_SAID + one.judge: one.on(rows.index) for one in graded.predictors.opinions}
    lent = Graded(
        judge=rows.judge,
        grades=rows.grades,
        index=np.arange(len(rows)) + (0 if earlier is None else earlier.index.max(initial=0) + 1),
        item=rows.item,
        cluster=rows.cluster,
        clusters=rows.clusters,
        side=replace(rows.side, extras={**rows.side.extras, **said}),
        score=rows.score,
        label=rows.label,
        row=rows.row,
        reference=None,
        weight=np.ones(len(rows)) if rows.weight is None else rows.weight,
        task=rows.task,
    )
    lent = lent if earlier is None else joined([earlier, lent])
    return lent.take(np.arange(len(lent))[-_MOST_LENT:])


def with_verdicts(graded: Graded, judges: Sequence[Verdicts]) -> Graded:
    """The same for pairs. A verdict is the mean of its two orders, even where they differ."""
    opinions = []
    for one in judges:
        both = (one.a_first + one.b_first) / 2
        opinions.append(Opinion.mean_by(one.pairs.index, np.where(np.isnan(both), one.score, both)))
    return replace(graded, predictors=Predictors(opinions))


@dataclass(frozen=True)
class Predictors:
    opinions: Sequence[Opinion]
    responses: Graded | None = None
    """For scores: those of every system."""
    earlier: Graded | None = None

    def predict(self, rows: Graded, sample: Weighted) -> Prediction | None:
        """`sample` holds the labelled ones of the rows, in their order.

        None if they all count alike and one judge's grade is all there is to go by.
        """
        wanted = np.clip(_ROWS_A_LABEL * len(sample.labels), _FEWEST_ROWS, _MOST_ROWS)
        counted = np.ones(len(rows), dtype=bool)
        if len(rows) > wanted:
            counted = mix(rows.cluster) < np.uint64(2**64 * int(wanted) // len(rows))
            kept = counted | ~np.isnan(rows.label)
            rows, counted = rows.take(kept), counted[kept]
        labelled = ~np.isnan(rows.label)
        lent = self._lent(rows)
        parts = [rows] if lent is None else [rows, lent]
        columns = _Columns(rows, sample, sum(map(len, parts)))
        self._add_opinions(columns, parts)
        _add_traits(columns, parts)
        self._add_other_systems(columns, parts)
        is_plain = lent is None and sample.is_even and rows.weight is None
        if not counted.any() or (columns.count <= 1 and is_plain):
            return None
        own, others = np.split(columns.matrix(), [len(rows)])
        examples = None if lent is None else Examples(others, lent.label, lent.cluster)
        clusters, weights = rows.cluster[counted], rows.weights(counted)
        return predict(sample, own[labelled], own[counted], clusters, examples, weights)

    def _add_opinions(self, columns: _Columns, parts: Sequence[Graded]) -> None:
        def said(one: Opinion, part: Graded) -> Floats:
            if part is not self.earlier:
                return one.on(part.index)
            return part.side.extras.get(_SAID + one.judge, np.full(len(part), np.nan))

        each = (np.concatenate([said(one, part) for part in parts]) for one in self.opinions)
        opinions = columns.standard(*each)
        if opinions:
            panel = np.mean(opinions, axis=0)
            columns.add(_PANEL, columns.standard(panel))
            effect = min(_ONE_JUDGE, _ALL_JUDGES / math.sqrt(len(opinions)))
            columns.add(effect, [one - panel for one in opinions])

    def _add_other_systems(self, columns: _Columns, parts: Sequence[Graded]) -> None:
        if self.responses is None or len(self.responses.side.system.names) < 2:
            return
        rows, item = parts[0], np.concatenate([part.item for part in parts])
        answers = np.concatenate([_answers(part) for part in parts])
        if rows.side.text.any():
            theirs = _answers(self.responses.take(np.isin(self.responses.item, item, kind="table")))
            given, times = np.unique(theirs[theirs > 0], return_counts=True)
            columns.add(_OTHER_SYSTEMS, columns.standard(Opinion(given, np.log(times)).on(answers)))

        # Only labels that every item has can predict: others may lie on just our labelled items.
        known = self._throughout
        known = known.take(~np.isin(known.side.system.codes, np.unique(rows.side.system.codes)))
        if len(known):
            is_own, (low, high) = np.arange(len(item)) < len(rows), rows.grades.labelled
            signed = 2 * (known.label - low) / (high - low) - 1
            same = Opinion.mean_by(_answers(known), signed).on(answers)
            same[~is_own | (answers == 0)] = np.nan
            alike = np.where(is_own, Opinion.mean_by(known.item, signed).on(item), np.nan)
            columns.add(_OTHER_SYSTEMS, columns.standard(alike))
            columns.replace_where_known(_SAME_ANSWER, same)

    def _lent(self, rows: Graded) -> Graded | None:
        if self.responses is None or self.earlier:
            return self.earlier
        own = rows.index[where_in(rows.index, self._labelled.index)]
        others = self._labelled.take(~np.isin(self._labelled.index, own, kind="sort"))
        if len(others) > _MOST_LENT:
            lots = mix(others.cluster, others.side.system.codes)
            others = others.take(lots <= np.partition(lots, _MOST_LENT)[_MOST_LENT])
        return others if len(others) else None

    @cached_property
    def _labelled(self) -> Graded:
        assert self.responses is not None
        return self.responses.take(~np.isnan(self.responses.label))

    @cached_property
    def _throughout(self) -> Graded:
        """The labelled rows of the systems that have a label on nearly every row."""
        assert self.responses is not None
        every, codes = self.responses.side.system, self._labelled.side.system.codes
        size = len(every.names)
        is_whole = tally(codes, size) >= _THROUGHOUT * tally(every.codes, size)
        return self._labelled.take(is_whole[codes])


def _answers(rows: Graded) -> Keys:
    """Equal for one answer to one task, whoever gave it; 0 without a text."""
    assert rows.task is not None
    return np.where(rows.side.text == 0, np.uint64(0), mix(rows.task, rows.side.text))


def _add_traits(columns: _Columns, parts: Sequence[Graded]) -> None:
    traits = [_traits(part) for part in parts]
    for name in traits[0]:
        each = zip(traits, parts, strict=True)
        values = np.concatenate([x.get(name, np.full(len(part), np.nan)) for x, part in each])
        if name.startswith(CATEGORY):
            columns.add(_CATEGORY, columns.indicators(values))
        elif name == "length":
            columns.add(_LENGTH, columns.standard(values))
            if columns.is_even(np.isnan(values)):
                columns.add(_NO_TEXT, columns.standard(1.0 * np.isnan(values)))
        else:
            columns.add(_TRAIT, columns.standard(values))


def _traits(rows: Graded) -> dict[str, Floats]:
    """Of a response, or side a's less side b's."""

    def amounts(side: Side) -> dict[str, Floats]:
        found = {name: side.extras[name] for name in OVERLAPS if name in side.extras}
        for name, counts in side.features.items():
            found[name] = np.sign(counts) * np.log1p(np.abs(counts), dtype=np.float64)
        return found

    found = amounts(rows.side)
    if rows.other is not None:
        theirs = amounts(rows.other)
        found = {name: ours - theirs[name] for name, ours in found.items() if name in theirs}
    if rows.weight is not None:
        found["weight"] = np.log(rows.weight)
    return found | {name: x for name, x in rows.side.extras.items() if name.startswith(CATEGORY)}


class _Columns:
    """Over the rows to predict, which set each column's scale, and then the lent ones."""

    def __init__(self, rows: Graded, sample: Weighted, size: int) -> None:
        labelled, self._average = ~np.isnan(rows.label), rows.average
        self._labelled, self._own, self._size = np.flatnonzero(labelled), len(labelled), size
        self._shares = sample.shares
        self._draws = sample.effective_clusters / max(1 - labelled.mean(), 1 / self._own)
        self._columns: list[Floats] = []

    @property
    def count(self) -> int:
        return len(self._columns)

    def is_even(self, marked: Bools) -> bool:
        """Whether the labelled rows have about their share of the marked ones."""
        share = self._average(marked[: self._own])
        seen = self._draws * min(float(self._shares @ marked[self._labelled]), 1.0)
        rest = self._draws - seen
        tails = special.betainc(
            [seen + 1e-9, rest + 1e-9], [rest + 1, seen + 1], [share, 1 - share]
        )
        return bool(share in (0, 1) or tails.min() > _BY_CHANCE)

    def _is_fair(self, values: Floats, scaled: Floats) -> bool:
        own = values[: self._own]
        marks = np.isnan(own), own == np.nanmin(own), own == np.nanmax(own)
        centred = scaled - self._average(scaled[: self._own])
        spread = math.sqrt(self._average(centred[: self._own] ** 2))
        shift = abs(self._shares @ centred[self._labelled]) * math.sqrt(self._draws) / spread
        return bool(special.ndtr(-shift) > _BY_CHANCE) and all(map(self.is_even, marks))

    def standard(self, *columns: Floats) -> list[Floats]:
        """Those that vary, in standard deviations from their mean, which stands in for a gap."""
        found = []
        for values in columns:
            own = values[: self._own]
            own = own[~np.isnan(own)]
            if len(own) and np.ptp(own) > 1e-9:
                scaled = np.nan_to_num((values - own.mean()) / own.std())
                scaled = scaled.clip(-_FURTHEST, _FURTHEST)
                found += [scaled] if self._is_fair(values, scaled) else []
        return found

    def indicators(self, values: Floats) -> list[Floats]:
        values = np.nan_to_num(values, nan=-1)
        distinct, counts = np.unique(values[: self._own], return_counts=True)
        marks = [values == one for one in distinct[np.argsort(-counts, stable=True)[:_MOST_VALUES]]]
        is_fair = len(marks) > 1 and all(map(self.is_even, marks))
        return [1.0 * one for one in marks] if is_fair else []

    def add(self, effect: float, columns: Sequence[Floats]) -> None:
        self._columns += [effect * one for one in columns if np.abs(one).max() > 1e-9]

    def replace_where_known(self, effect: float, values: Floats) -> None:
        """Where this column has a value, it says all that the others could."""
        if self.is_even(unknown := np.isnan(values)):
            self._columns = [one * unknown for one in self._columns]
            self.add(effect, [np.nan_to_num(values)])

    def matrix(self) -> Floats:
        """With an intercept, and one for the lent rows, whose rate may be another."""
        is_lent = np.arange(self._size) >= self._own
        return np.column_stack([np.full(self._size, _LEVEL), is_lent, *self._columns])
