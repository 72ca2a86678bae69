"""Hashing and grouping of integer keys."""

from __future__ import annotations

from hashlib import blake2b

import numpy as np

from judgebias.table.columns import (
    MIXER,
    Bools,
    Ints,
    Keys,
    Labels,
    blocks,
    constant,
    is_constant,
    positions,
)
from judgebias.table.pairing.notices import too_many_meetings
from judgebias.table.verdict_table import Side

MOST_MEETINGS = 50_000_000

_HALF = np.uint64(32)


def mix(*parts: Keys | Ints) -> Keys:
    """One well-spread key per row; the order of the parts matters."""
    size = len(parts[0])
    mixed = np.empty(size, dtype=np.uint64)
    for rows in blocks(size):
        block = mixed[rows]
        block[:] = MIXER
        for part in parts:
            block ^= part[rows].astype(np.uint64, copy=False)
            for _ in range(2):
                block *= MIXER
                block ^= block >> _HALF
    return mixed


def name_keys(labels: Labels) -> Keys:
    digests = b"".join(
        blake2b(name.encode(errors="replace"), digest_size=8).digest() for name in labels.names
    )
    keys = np.frombuffer(digests, dtype="<u8")
    if is_constant(labels.codes):
        return constant(keys[labels.codes[0]], len(labels.codes), np.uint64)
    return keys[labels.codes]


def content_keys(side: Side) -> Keys:
    """What tells a response from its system's others: the text, or else its counts."""
    if not side.features or side.text.all():
        return side.text
    counts = np.zeros(len(side.text), dtype=np.uint64)
    for rows in blocks(len(counts)):
        block = counts[rows]
        for _, values in sorted(side.features.items()):
            known = np.fmax(values[rows], np.float32(-1e30))
            block += known.astype(np.float32, copy=False).view(np.uint32)
            block *= MIXER
    return np.where(side.text == 0, counts, side.text) if side.text.any() else counts


def all_distinct(keys: Keys | Ints) -> bool:
    if (keys[1:] > keys[:-1]).all():
        return True
    ordered = np.sort(keys)
    return bool((ordered[1:] != ordered[:-1]).all())


def group(keys: Keys | Ints) -> tuple[Ints, Ints]:
    """Each row's group, numbered in the order of the keys, and one row of each group."""
    if (keys[1:] >= keys[:-1]).all():
        starts = _run_starts(keys)
        if starts.all():
            return positions(len(keys)), positions(len(keys))
        first = np.flatnonzero(starts)
        if keys.dtype in (np.int64, np.uint64) and (keys[0], keys[-1]) == (0, len(first) - 1):
            return keys.view(np.int64), first  # They are codes already.
        return _numbered(starts), first
    order, ordered = _sorted(keys)
    starts = _run_starts(ordered)
    codes = np.empty(len(keys), dtype=np.intp)
    codes[order] = _numbered(starts)
    return codes, order[starts]


def occurrence(keys: Keys) -> Ints:
    """How many earlier rows have the same key."""
    order, ordered = _sorted(keys)
    position = np.arange(len(keys))
    numbers = np.empty(len(keys), dtype=np.intp)
    numbers[order] = position - np.maximum.accumulate(position * _run_starts(ordered))
    return numbers


def look_up(keys: Keys, values: Ints, wanted: Keys) -> Ints:
    """The value of each wanted key: -1 if it is absent, -2 if it has several values."""
    if not len(keys):
        return np.full(len(wanted), -1)
    codes, first = group(keys)
    single = values[first].astype(np.intp)
    single[codes[values != single[codes]]] = -2
    place = np.minimum(np.searchsorted(keys[first], wanted), len(first) - 1)
    return np.where(keys[first][place] == wanted, single[place], -1)


def where_in(keys: Keys | Ints, wanted: Keys | Ints) -> Ints:
    """Where the wanted ones are. Their last bits rule out nearly all others, without sorting."""
    sieve = np.zeros(1 << min(len(wanted).bit_length() + 8, 24), dtype=bool)
    last_bits = len(sieve) - 1
    sieve[wanted.astype(np.intp) & last_bits] = True
    near = np.flatnonzero(sieve[keys.astype(np.int32) & last_bits])
    return near[np.isin(keys[near], wanted)]


def meetings(codes: Ints, left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Every one of the `left` rows with every one of the `right` rows of the same group."""
    right = right[np.argsort(codes[right], kind="stable")]
    per_group = np.bincount(codes[right], minlength=codes.max(initial=0) + 1)
    partners = per_group[codes[left]]
    if partners.sum() > MOST_MEETINGS:
        raise too_many_meetings(int(partners.sum()), MOST_MEETINGS)
    offset = np.arange(partners.sum()) - np.repeat(np.cumsum(partners) - partners, partners)
    starts = (np.cumsum(per_group) - per_group)[codes[left]]
    return np.repeat(left, partners), right[np.repeat(starts, partners) + offset]


def _sorted(keys: Keys | Ints) -> tuple[Ints, Keys | Ints]:
    """A stable order of the keys, and the keys in it.

    Sorting values is several times as fast as sorting indices, so each row's number rides in the
    low bits of its key. The few keys that this cuts too short are put right afterwards.
    """
    if not len(keys):
        return np.arange(0), keys
    packed = keys.astype(np.uint64) - keys.min().astype(np.uint64)
    row_bits = len(keys).bit_length()
    packed >>= np.uint64(max(int(packed.max()).bit_length() + row_bits - 64, 0))
    packed <<= np.uint64(row_bits)
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= np.uint64((1 << row_bits) - 1)
    order = packed.view(np.int64)
    ordered = keys[order]
    if (ordered[1:] < ordered[:-1]).any():
        mended = np.argsort(ordered, kind="stable")
        return order[mended], ordered[mended]
    return order, ordered


def _numbered(starts: Bools) -> Ints:
    codes = starts.astype(np.intp)
    codes[0] = 0
    return np.cumsum(codes, out=codes)


def _run_starts(ordered: Keys | Ints) -> Bools:
    starts = np.ones(len(ordered), dtype=bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts
