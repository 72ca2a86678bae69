"""A table's responses under keys that depend on their content alone.

Saved votes hold these keys and fingerprints, so none of them may change.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import numpy as np

from judgebias.model.votes import Place
from judgebias.table.columns import Ints, Keys, Labels
from judgebias.table.pairing.keys import group, mix, name_keys
from judgebias.table.verdict_table import NO_ANSWER, Side, Table

_UNNAMED = ("a", "b")


@dataclass(frozen=True)
class JudgedResponses:
    """Every response that a judge saw. A pairwise table gives all of its a's, then its b's."""

    rows: Table
    side: Side
    keys: Keys

    @classmethod
    def of(cls, table: Table, *, single: bool = False) -> JudgedResponses:
        unseen = table.is_reference | table.call.failure.equals(NO_ANSWER)
        rows = table.take(~unseen) if unseen.any() else table
        sides = [rows.a] if rows.b is None else [rows.a, rows.b]
        keys = np.concatenate([_response_keys(rows, side, single) for side in sides])
        return cls(rows, Side.concatenate(sides), keys)

    def fingerprint(self) -> str:
        """Depends on which pairs there are: not on verdicts, judges, row order or layout."""
        keys = self.keys if self.rows.pointwise else pair_keys(*np.split(self.keys, 2))
        return _digest("t", keys[group(keys)[1]])

    def grades(self) -> tuple[Ints, Ints, Ints]:
        """A row of each distinct response, a code for its score, and the code for no score."""
        response, distinct = group(self.keys)
        value = self.rows.call.value
        calls = np.bincount(response, ~np.isnan(value))
        mean = np.bincount(response, np.nan_to_num(value)) / np.maximum(calls, 1)
        grades, codes = np.unique(np.where(calls, mean.round(9), np.inf), return_inverse=True)
        return distinct, codes, np.flatnonzero(grades == np.inf)

    def grades_fingerprint(self) -> str:
        """Depends on which responses were graded alike, and not on what the grades are called."""
        distinct, codes, _ = self.grades()
        first_alike = np.unique(codes, return_index=True)[1][codes]
        return _digest("g", mix(self.keys[distinct], first_alike))

    def place(self, index: int) -> Place:
        column, row = divmod(int(index), len(self.rows))
        role = "response" if self.rows.pointwise else ("response_a", "response_b")[column]
        # The letter keeps a spreadsheet from taking the key for a number.
        key = f"k{int(self.keys[index]):016x}"
        return Place(key, self.side.system[index], int(self.rows.origin[row]), role)


def fingerprints(table: Table) -> set[str]:
    """Those of its pages of pairs, and of single responses."""
    return {JudgedResponses.of(table, single=single).fingerprint() for single in (False, True)}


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


def _digest(letter: str, keys: Keys) -> str:
    return letter + hashlib.sha256(keys.astype("<u8").tobytes()).hexdigest()[:16]
