"""Lists, arrays and Series to checked arrays, in which a missing value is NaN."""

from __future__ import annotations

import math
import reprlib
from array import array as PackedArray
from collections.abc import Collection, Iterable, Mapping, Set
from typing import Any

import numpy as np

from judgebias.model.errors import InputError
from judgebias.read import spellings
from judgebias.stats.clustered import UNBOUNDED, Array, Bounds

A_WON, B_WON, TIED, MISSING = range(4)
_CODES = {"a": A_WON, "b": B_WON, "tie": TIED}


def numbers(values: Iterable[Any], name: str, bounds: Bounds = UNBOUNDED) -> Array:
    """Finite floats within `bounds`, or NaN."""
    column = _column(values, name)
    try:
        array = _floats(column)
    except (TypeError, ValueError, OverflowError):
        array = np.array([_number(value, name, index) for index, value in enumerate(column)])
    wrong = np.isinf(array) | (array < bounds[0]) | (array > bounds[1])
    if wrong.any():
        index = int(wrong.argmax())
        if math.isfinite(bounds[1]):
            wanted = f"from {bounds[0]:g} to {bounds[1]:g}"
        else:
            wanted = "finite" if math.isinf(bounds[0]) else f"finite and at least {bounds[0]:g}"
        raise InputError(f"{name}[{index}] is {array[index]:g}, but its values must be {wanted}.")
    return array


def choices(values: Iterable[Any], name: str) -> Array:
    """A_WON, B_WON, TIED or MISSING for each verdict."""
    column: Any = _column(values, name)
    try:
        if hasattr(column, "factorize"):
            positions, distinct = column.factorize()
            # pandas gives a missing value the position -1.
            return np.take(
                np.array([*map(_choice, distinct), MISSING], np.uint8), np.asarray(positions)
            )
        listed = column if isinstance(column, list) else np.asarray(column).tolist()
        try:
            return np.frombuffer(bytearray(map(_CODES.__getitem__, listed)), np.uint8)
        except KeyError:
            codes = {value: _choice(value) for value in set(listed)}
            return np.frombuffer(bytearray(map(codes.__getitem__, listed)), np.uint8)
    except (TypeError, LookupError):
        index, value = next((i, v) for i, v in enumerate(column) if not _is_choice(v))
        shown = reprlib.repr(value.item() if isinstance(value, np.generic) else value)
        raise InputError(f'{name}[{index}] is {shown}. Use "a", "b" or "tie".') from None


def same_length(**columns: Array) -> None:
    if len({len(column) for column in columns.values()}) > 1:
        sizes = ", ".join(f"{name} has {len(column):,}" for name, column in columns.items())
        raise InputError(f"The inputs must have the same length, but {sizes}.")


def _column(values: Iterable[Any], name: str) -> Collection[Any]:
    unordered = isinstance(values, str | bytes | Mapping | Set)
    shape = getattr(values, "shape", None)
    if unordered or not isinstance(values, Iterable) or (shape is not None and len(shape) != 1):
        raise InputError(f"{name} must be a list, an array or a Series with one value per pair.")
    if isinstance(values, np.ma.MaskedArray):
        return list(values.tolist())
    keep = isinstance(values, list) or hasattr(values, "__array__")
    return values if keep else list(values)  # type: ignore[return-value]


def _floats(column: Collection[Any]) -> Array:
    if not isinstance(column, list):
        return np.asarray(column, np.float64)
    try:
        # Flags and lengths are mostly ints, which this reads five times as fast as NumPy does.
        return np.frombuffer(PackedArray("Q", column), np.uint64).astype(np.float64)
    except (TypeError, OverflowError):
        return np.fromiter(column, np.float64, len(column))


def _is_missing(value: object) -> bool:
    # pandas' NA is recognised by name, so that pandas need not be imported.
    if value is None or type(value).__name__ == "NAType":
        return True
    return isinstance(value, float | np.floating) and math.isnan(value)


def _number(value: Any, name: str, index: int) -> float:
    try:
        return math.nan if _is_missing(value) else float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name}[{index}] is {reprlib.repr(value)}, not a number.") from None


def _choice(value: object) -> int:
    if _is_missing(value):
        return MISSING
    if not isinstance(value, str):
        raise LookupError(value)
    meaning = spellings.standard(value)
    if meaning is None:
        raise LookupError(value)
    if math.isnan(meaning.value):
        return MISSING
    return A_WON if meaning.value > 0.5 else B_WON if meaning.value < 0.5 else TIED


def _is_choice(value: object) -> bool:
    try:
        _choice(value)
    except LookupError:
        return False
    return True
