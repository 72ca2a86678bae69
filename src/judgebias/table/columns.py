"""Column types of the verdict table.

A column that a file lacks is a broadcast constant: it reads like any other and takes no memory.
On a large table, filling fresh memory costs more than the arithmetic, so copies are worth sparing.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Keys = NDArray[np.uint64]
Selection = Ints | Bools
Rows = Ints | slice
"""A slice gives views, and copies nothing."""

MIXER = np.uint64(0x9E3779B97F4A7C15)
"""An odd number, by which keys are multiplied to spread their bits."""

Scalar = TypeVar("Scalar", bound=np.generic)

_BLOCK = 1 << 15
_POSITIONS: WeakValueDictionary[int, Ints] = WeakValueDictionary()


def constant(value: float, size: int, dtype: DTypeLike) -> NDArray[Any]:
    return np.broadcast_to(np.array(value, dtype=dtype), (size,))


def is_constant(column: NDArray[Any]) -> bool:
    """Whether the column is a broadcast constant; a stored column of equal values is not."""
    return len(column) > 0 and column.strides == (0,)


def positions(size: int) -> Ints:
    """0, 1, 2 and so on. The many columns that only number their rows share one array."""
    if (found := _POSITIONS.get(size)) is None:
        found = _POSITIONS[size] = np.arange(size)
        found.flags.writeable = False
    return found


def is_positions(codes: Ints) -> bool:
    """Whether the column came from `positions`; a copy of it did not."""
    return codes is _POSITIONS.get(len(codes))


def blocks(size: int) -> Iterator[slice]:
    """So few rows at a time that several passes over them stay in the processor's cache."""
    return (slice(start, start + _BLOCK) for start in range(0, size, _BLOCK))


def tally(codes: Ints, size: int) -> Ints:
    """Rows for each of a few codes. `np.bincount` by itself would copy the column."""
    counts = np.zeros(size, np.intp)
    for rows in blocks(len(codes)) if size < _BLOCK else [slice(None)]:
        counts += np.bincount(codes[rows], minlength=size)
    return counts


def take(column: NDArray[Scalar], rows: Rows) -> NDArray[Scalar]:
    if is_constant(column) and not isinstance(rows, slice):
        return np.broadcast_to(column[:1].reshape(()), (len(rows),))
    return column[rows]


def concatenate(columns: Sequence[NDArray[Scalar]]) -> NDArray[Scalar]:
    if len(columns) == 1:
        return columns[0]
    if all(map(is_constant, columns)) and len({column[:1].tobytes() for column in columns}) == 1:
        return np.broadcast_to(columns[0][:1].reshape(()), (sum(map(len, columns)),))
    return np.concatenate(columns)


def indices(rows: Selection) -> Ints:
    return np.flatnonzero(rows) if rows.dtype == np.bool_ else rows  # type: ignore[return-value]


@dataclass(frozen=True)
class Labels:
    """A text column as codes into sorted names, so that codes do not depend on row order."""

    codes: Ints
    names: tuple[str, ...]

    @classmethod
    def of(cls, values: Iterable[str]) -> Labels:
        listed = list(values)
        names = tuple(sorted(set(listed)))
        code = {name: index for index, name in enumerate(names)}
        return cls(np.array([code[value] for value in listed], dtype=np.int32), names)

    @classmethod
    def all(cls, name: str, size: int) -> Labels:
        return cls(constant(0, size, np.int32), (name,))

    @classmethod
    def concatenate(cls, parts: Sequence[Labels]) -> Labels:
        names = tuple(sorted({name for part in parts for name in part.names}))
        return cls(concatenate([part.recoded(names).codes for part in parts]), names)

    def recoded(self, names: tuple[str, ...]) -> Labels:
        """The same values as codes into `names`, which must hold all of this column's."""
        if names == self.names:
            return self
        code = {name: index for index, name in enumerate(names)}
        new = np.array([code[name] for name in self.names], dtype=np.int32)
        if is_constant(self.codes):
            return Labels(constant(new[self.codes[0]], len(self.codes), np.int32), names)
        return Labels(new[self.codes], names)

    def take(self, rows: Rows) -> Labels:
        return Labels(take(self.codes, rows), self.names)

    def equals(self, name: str) -> Bools:
        code = self.names.index(name) if name in self.names else -1
        return np.asarray(self.codes == code)

    def counts(self) -> dict[str, int]:
        """Rows per name, for the names that occur."""
        if is_constant(self.codes):
            return {self[0]: len(self.codes)}
        counts = tally(self.codes, len(self.names))
        return {name: int(count) for name, count in zip(self.names, counts, strict=True) if count}

    def __getitem__(self, row: int) -> str:
        return self.names[int(self.codes[row])]
