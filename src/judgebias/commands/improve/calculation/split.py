"""Dealing the labels into those that choose a judge and those that prove it."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import astuple, dataclass

import numpy as np

from judgebias.model.questions import Question
from judgebias.probes.cases import digest
from judgebias.table.columns import Ints
from judgebias.table.pairing.dependence import joined_by

CHOOSING = 0.4
"""The proof needs labels more than the choice does. On LLMBar, half and half chooses a judge that
is hardly better, and proves it less often."""
_FIRST_LOOK = 40
"""Labels on which every candidate is tried before any is dropped. So many choose, if that is no
more than half."""

FEWEST_GROUPS = 20  # Fewer leave too few held-out groups for an interval.
_LARGEST_GROUP = 0.25
"""A prompt on more of the rows is part of the task, and joins none of them."""


@dataclass(frozen=True)
class Split:
    group: Ints
    """Each row's. No group has rows on both sides, and intervals count groups."""
    choosing: Ints
    """Rows, group by group in a random order."""
    held_out: Ints
    tuned_on: frozenset[str]
    """The hashes that only choosing rows have."""

    def looks(self) -> list[Ints]:
        """Ever more of the choosing rows, and at last all of them."""
        ends = np.flatnonzero(np.diff(self.group[self.choosing], append=-1)) + 1
        sizes, wanted = [], _FIRST_LOOK
        while 1.5 * wanted <= len(self.choosing):
            sizes.append(int(ends[np.searchsorted(ends, wanted)]))
            wanted = math.ceil(1.6 * sizes[-1])
        return [self.choosing[:size] for size in dict.fromkeys([*sizes, len(self.choosing)])]


def split(group: Ints, hashes: Sequence[Set[str]], seed: int, spent: Sequence[bool]) -> Split:
    """Rows that are `spent` have tuned a judge, and can prove nothing.

    A group's place follows from its texts and not from its labels or its rows' order, so most
    groups keep their side, and their cached calls, when labels are added.
    """
    members: dict[int, list[int]] = defaultdict(list)
    for row in sorted(range(len(group)), key=lambda row: sorted(hashes[row])):
        members[int(group[row])].append(row)

    def is_spent(rows: list[int]) -> bool:
        return any(spent[row] for row in rows)

    def place(rows: list[int]) -> tuple[bool, int]:
        return not is_spent(rows), digest(str(seed), *sorted(hashes[rows[0]]))

    wanted = max(CHOOSING * len(group), min(len(group) / 2, _FIRST_LOOK))
    choosing: list[int] = []
    held_out: list[int] = []
    for rows in sorted(members.values(), key=place):
        has_room = len(choosing) + len(rows) / 2 <= wanted and not held_out
        (choosing if has_room or is_spent(rows) else held_out).extend(rows)
    own, others = ({one for row in rows for one in hashes[row]} for rows in (choosing, held_out))
    return Split(
        group, np.array(choosing, np.intp), np.array(held_out, np.intp), frozenset(own - others)
    )


def groups(cluster: Ints, questions: Sequence[Question]) -> Ints:
    """Clusters that share an exchange or a prompt are one, unless that leaves too few."""
    codes: Ints = np.unique(cluster, return_inverse=True)[1]
    size, exchanges = int(codes.max()) + 1, list(map(_exchange, questions))
    copies = _holders(codes, exchanges)
    prompts = _holders(codes, list(map(asked_in, questions)))
    of_one_prompt = [some for some in prompts if len(some) <= _LARGEST_GROUP * size]
    commonest = max(Counter(exchanges).values())
    largest = max(_LARGEST_GROUP * len(codes), np.bincount(codes).max(), commonest)
    for linked, fewest in ((copies + of_one_prompt, FEWEST_GROUPS), (copies, 0)):
        links = np.array([(min(some), one) for some in linked for one in some], np.intp)
        joined = joined_by(links[:, 0], links[:, 1], size)[codes]
        if np.bincount(joined).max() <= largest and joined.max() + 1 >= fewest:
            return joined
    return codes


def asked_in(question: Question) -> str:
    """The prompt, with whatever else the judge is told of it; empty without a prompt."""
    texts = (question.prompt, *(text for _, text in question.columns))
    return _letters(" ".join(texts)) if question.prompt else ""


def _holders(codes: Ints, keys: Sequence[str]) -> list[set[int]]:
    found: dict[str, set[int]] = defaultdict(set)
    for code, key in zip(codes.tolist(), keys, strict=True):
        found[key].add(code)
    return [some for key, some in found.items() if key]


def _exchange(question: Question) -> str:
    """What a judge is shown, in either order. It has the same luck on each copy."""
    sides = (question, question.swapped())
    return repr(sorted(_letters(repr(astuple(one))) for one in sides))


def _letters(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
