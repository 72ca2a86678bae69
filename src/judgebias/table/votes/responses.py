"""A table's responses under keys that depend on their content alone.

Saved votes hold these keys and fingerprints, so none of them may change.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from judgebias.model.votes import Place
from judgebias.table.columns import Bools, Floats, Ints, Keys, Labels, concatenate
from judgebias.table.pairing.dependence import exchange_weights, may_have_copies
from judgebias.table.pairing.keys import group, mix, name_keys, where_in
from judgebias.table.verdict_table import NO_ANSWER, Side, Table

_UNNAMED = ("a", "b")


@dataclass(frozen=True)
class JudgedResponses:
    """Every response that a judge saw. A pairwise table gives all of its a's, then its b's."""

    rows: Table
    side: Side
    keys: Keys
    seen: Bools
    """Which of the table's rows `rows` are."""

    @classmethod
    def of(cls, table: Table, *, single: bool = False) -> JudgedResponses:
        unseen = table.is_reference | table.call.failure.equals(NO_ANSWER)
        rows = table.take(~unseen) if unseen.any() else table
        sides = [rows.a] if rows.b is None else [rows.a, rows.b]
        keys = concatenate([_response_keys(rows, side, single) for side in sides])
        return cls(rows, Side.concatenate(sides) if sides[1:] else rows.a, keys, ~unseen)

    def fingerprint(self) -> str:
        """Depends on which pairs there are: not on verdicts, judges, row order or layout."""
        return digest("t", self._distinct[0])

    def rows_fingerprint(self) -> str:
        """The same as a sum, which lets `run_of_rows` find these rows among others."""
        return f"r{int(self._sums[-1]):016x}"

    def run_of_rows(self, fingerprint: str, held: Ints, sizes: Iterable[int]) -> Ints | None:
        """Where a table that was read as part of this one starts and ends, such as a day's file.

        It has the rows `held`, and is sought among runs up to each of these `sizes` in turn.
        """
        if not re.fullmatch(r"r[0-9a-f]{16}", fingerprint):
            return None
        rows, wanted = self.first_rows, np.uint64(int(fingerprint[1:], 16))
        first, last = np.searchsorted(rows, [held.min(), held.max()]).tolist()
        for size in sizes:
            earliest = max(last + 1 - size, 0)
            starts, ends = self._sums[earliest : first + 1], self._sums[last + 1 : first + size + 1]
            both = np.intersect1d(starts + wanted, ends, assume_unique=True)
            if len(both):
                start = earliest + np.argmax(starts + wanted == both[0])
                return np.array([rows[start], rows[last + np.argmax(ends == both[0])] + 1])
        return None

    @property
    def first_rows(self) -> Ints:
        """Of each distinct pair or response, in the table's order."""
        return self._distinct[1]

    @cached_property
    def row_keys(self) -> Keys:
        return self.keys if self.rows.pointwise else pair_keys(*np.split(self.keys, 2))

    @cached_property
    def _distinct(self) -> tuple[Keys, Ints]:
        return distinct(self.row_keys)

    @cached_property
    def _sums(self) -> Keys:
        return np.concatenate([np.zeros(1, np.uint64), np.cumsum(self.row_keys[self.first_rows])])

    @cached_property
    def weights(self) -> tuple[Floats, Floats] | None:
        """For each row: the weight of its pair or response, and of that one's lightest row.

        None if all count alike.
        """
        rows = self.rows
        if rows.weight is None and not may_have_copies(rows):
            return None
        recurs = len(self.first_rows) < len(rows)
        unit = group(self.row_keys)[0] if recurs else self.first_rows
        flipped = None if rows.pointwise else np.greater(*np.split(self.keys, 2))
        if (weight := exchange_weights(rows, unit, flipped)) is None:
            return None
        if not recurs:
            return weight, weight
        lightest = weight.copy()
        np.minimum.at(lightest, unit, 1.0 if rows.weight is None else rows.weight)
        return weight[unit], lightest[unit]

    @cached_property
    def mean_scores(self) -> Floats:
        """For each row of scores, the mean of all calls on its response; NaN if they all failed."""
        response, value = group(self.keys)[0], self.rows.call.value
        calls = np.bincount(response, ~np.isnan(value))
        return (np.bincount(response, np.nan_to_num(value)) / np.where(calls, calls, np.nan))[
            response
        ]

    def grades(self) -> tuple[Ints, Ints, Ints]:
        """A row of each distinct response, a code for its score, and the code for no score."""
        _, each = group(self.keys)
        mean = np.nan_to_num(self.mean_scores[each].round(9), nan=np.inf)
        grades, codes = np.unique(mean, return_inverse=True)
        return each, codes, np.flatnonzero(grades == np.inf)

    def grades_fingerprint(self) -> str:
        """Depends on which responses were graded alike, and not on what the grades are called."""
        each, codes, _ = self.grades()
        first_alike = np.unique(codes, return_index=True)[1][codes]
        return digest("g", mix(self.keys[each], first_alike))

    def places(self, keys: Iterable[str]) -> dict[str, Place]:
        """Of those of these saved keys that the table has."""
        wanted = np.array([int(key[1:], 16) for key in keys], np.uint64)
        return {one.key: one for one in map(self.place, where_in(self.keys, wanted).tolist())}

    def place(self, index: int) -> Place:
        column, row = divmod(int(index), len(self.rows))
        role = "response" if self.rows.pointwise else ("response_a", "response_b")[column]
        # The letter keeps a spreadsheet from taking the key for a number.
        key = f"k{int(self.keys[index]):016x}"
        return Place(key, self.side.system[index], int(self.rows.origin[row]), role)


def distinct(keys: Keys) -> tuple[Keys, Ints]:
    """The keys without their copies, sorted, and the places at which a new one comes."""
    ordered = np.sort(keys)
    if (ordered[1:] != ordered[:-1]).all():
        return ordered, np.arange(len(keys))
    first = group(keys)[1]
    return keys[first], np.sort(first)


def lots(keys: Keys, seed: int) -> Keys:
    """A random number for each key. The k lowest are a simple random sample of size k."""
    return mix(keys, name_keys(Labels.all(f"seed {seed}", len(keys))))


def pair_keys(one: Keys, other: Keys) -> Keys:
    return mix(np.minimum(one, other), np.maximum(one, other))


def _response_keys(rows: Table, side: Side, single: bool) -> Keys:
    # Names that no column holds may be given later, or not at all.
    default = dict(zip(rows.reading.sides, _UNNAMED, strict=False))
    names = tuple(default.get(name, name) for name in side.system.names)
    if not single:  # A pair is the same pair whichever column holds a text.
        names = tuple("" if name in _UNNAMED else name for name in names)
    return mix(rows.item, rows.turn, name_keys(Labels(side.system.codes, names)), side.text)


def digest(letter: str, keys: Keys) -> str:
    return letter + hashlib.sha256(keys.astype("<u8").tobytes()).hexdigest()[:16]
