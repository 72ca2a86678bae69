"""What a draw chooses among: a table's distinct responses, or its distinct pairs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from judgebias.table.columns import Bools, Ints, Keys
from judgebias.table.pairing.identical import identical
from judgebias.table.pairing.keys import group, look_up, meetings, mix
from judgebias.table.votes.responses import JudgedResponses, lots, pair_keys


@dataclass(frozen=True)
class Units:
    """In the order of their keys."""

    responses: JudgedResponses
    keys: Keys
    places: tuple[Ints, ...]
    """Where each one's response is among the table's, or its two."""

    @classmethod
    def singles(cls, responses: JudgedResponses) -> Units:
        _, first = group(responses.keys)
        return cls(responses, responses.keys[first], (first,))

    @classmethod
    def pairs(cls, responses: JudgedResponses, matchups: Iterable[Sequence[str]] = ()) -> Units:
        """Scores imply pairs only for the two systems of each of the `matchups`."""
        rows = responses.rows
        one: Ints = np.arange(len(rows))
        other: Ints = one + len(rows)
        if rows.pointwise:
            _, distinct = group(responses.keys)
            task, system = group(mix(rows.item, rows.turn))[0], responses.side.system
            met = [
                meetings(task, *(distinct[system.equals(name)[distinct]] for name in two))
                for two in matchups
            ]
            one, other = (np.concatenate([one[:0], *(x[side] for x in met)]) for side in (0, 1))
        keys = pair_keys(responses.keys[one], responses.keys[other])
        _, first = group(keys)
        return cls(responses, keys[first], (one[first], other[first]))

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Keys) -> Ints:
        """Each key's unit; negative if there is none."""
        return look_up(self.keys, np.arange(len(self)), keys)

    @cached_property
    def cell(self) -> Ints:
        """A code for each system, or for each two that meet."""
        system = self.responses.side.system
        one, other = (system.codes[self.places[side]].astype(np.int64) for side in (0, -1))
        return group(np.minimum(one, other) * len(system.names) + np.maximum(one, other))[0]

    def of_systems(self, names: Sequence[str]) -> Bools:
        """The responses of any of them, or the pairs of the two."""
        system = self.responses.side.system
        is_named = np.isin(system.names, names)
        one, other = (system.codes[self.places[side]] for side in (0, -1))
        return np.asarray(
            is_named[one] & is_named[other] & ((one != other) | (len(self.places) == 1))
        )

    @cached_property
    def task(self) -> Keys:
        rows = self.responses.rows
        at = self.places[0] % len(rows)
        return mix(rows.item[at], rows.turn[at])

    def lots(self, seed: int, *, by_task: bool) -> Keys:
        return lots(self.task if by_task else self.keys, seed)

    def identical(self, among: Bools) -> Bools:
        """Which of these, all of two systems, are pairs of equal answers or the halves of one."""
        side, rows = self.responses.side, self.responses.rows
        if not rows.pointwise:
            one, other = (side.text[at] for at in self.places)
            return np.asarray(among & (one == other) & (one != 0))
        at = np.concatenate([places[among] for places in self.places])
        count, found = int(among.sum()), np.zeros(len(self), dtype=bool)
        task = group(self.task[among])[0] if len(self.places) == 1 else np.tile(np.arange(count), 2)
        system, scores = side.system.codes[at], self.responses.mean_scores()[at]
        found[among] = identical(task, system == system[:1], side.text[at], scores)[:count]
        return found

    def shared(self, among: Bools) -> Bools:
        """Which of these responses, all of two systems, have a task that both answered."""
        task, _ = group(self.task)
        first = among & (self.cell == self.cell[among][:1])
        answers = (np.bincount(task, side) > 0 for side in (first, among & ~first))
        return np.asarray(among & np.logical_and(*answers)[task])
