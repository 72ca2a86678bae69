"""A table's responses under keys that depend on their content alone.

Saved votes hold these keys and fingerprints, so none of them may change.
"""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass

import numpy as np

from judgebias.model.votes import Place
from judgebias.table.columns import Bools, Floats, Ints, Keys, Labels
from judgebias.table.pairing.keys import group, mix, name_keys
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
        keys = np.concatenate([_response_keys(rows, side, single) for side in sides])
        return cls(rows, Side.concatenate(sides), keys, ~unseen)

    def fingerprint(self) -> str:
        """Depends on which pairs there are: not on verdicts, judges, row order or layout."""
        keys = self._row_keys()
        return digest("t", keys[group(keys)[1]])

    def rows_fingerprint(self) -> str:
        """The same as a sum, which lets `run_of_rows` find these rows among others."""
        keys = self._row_keys()
        return f"r{int(keys[group(keys)[1]].sum()):016x}"

    def run_of_rows(self, fingerprint: str) -> Bools | None:
        """The rows of a table that was read as part of this one, such as one day's file."""
        if not re.fullmatch(r"r[0-9a-f]{16}", fingerprint):
            return None
        keys = self._row_keys()
        codes, first = group(keys)
        order = np.argsort(first)
        sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(keys[first[order]])])
        wanted = sums + np.uint64(int(fingerprint[1:], 16))
        _, starts, ends = np.intersect1d(wanted, sums, return_indices=True)
        if not len(starts):
            return None
        return np.isin(codes, order[starts[0] : ends[0]])

    def _row_keys(self) -> Keys:
        return self.keys if self.rows.pointwise else pair_keys(*np.split(self.keys, 2))

    def mean_scores(self) -> Floats:
        """For each row of scores, the mean of all calls on its response; NaN if they all failed."""
        response, value = group(self.keys)[0], self.rows.call.value
        calls = np.bincount(response, ~np.isnan(value))
        return (np.bincount(response, np.nan_to_num(value)) / np.where(calls, calls, np.nan))[
            response
        ]

    def grades(self) -> tuple[Ints, Ints, Ints]:
        """A row of each distinct response, a code for its score, and the code for no score."""
        _, distinct = group(self.keys)
        mean = np.nan_to_num(self.mean_scores()[distinct].round(9), nan=np.inf)
        grades, codes = np.unique(mean, return_inverse=True)
        return distinct, codes, np.flatnonzero(grades == np.inf)

    def grades_fingerprint(self) -> str:
        """Depends on which responses were graded alike, and not on what the grades are called."""
        distinct, codes, _ = self.grades()
        first_alike = np.unique(codes, return_index=True)[1][codes]
        return digest("g", mix(self.keys[distinct], first_alike))

    def place(self, index: int) -> Place:
        column, row = divmod(int(index), len(self.rows))
        role = "response" if self.rows.pointwise else ("response_a", "response_b")[column]
        # The letter keeps a spreadsheet from taking the key for a number.
        key = f"k{int(self.keys[index]):016x}"
        return Place(key, self.side.system[index], int(self.rows.origin[row]), role)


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
