"""What a draw chooses among: a table's distinct responses, or its distinct pairs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from judgebias.table.columns import Bools, Floats, Ints, Keys, constant, is_constant
from judgebias.table.pairing.identical import identical
from judgebias.table.pairing.keys import group, look_up, meetings, mix, where_in
from judgebias.table.votes.responses import JudgedResponses, distinct, lots, pair_keys


@dataclass(frozen=True)
class Units:
    """In the order of their first rows, so those of one file lie together."""

    responses: JudgedResponses
    keys: Keys
    places: tuple[Ints, ...]
    """Where each one's response is among the table's, or its two."""

    @classmethod
    def singles(cls, responses: JudgedResponses) -> Units:
        first = responses.first_rows if responses.rows.pointwise else distinct(responses.keys)[1]
        return cls(responses, responses.keys[first], (first,))

    @classmethod
    def pairs(cls, responses: JudgedResponses, matchups: Iterable[Sequence[str]] = ()) -> Units:
        """Scores imply pairs only for the two systems of each of the `matchups`."""
        rows, first = responses.rows, responses.first_rows
        if not rows.pointwise:
            return cls(responses, responses.row_keys[first], (first, first + len(rows)))
        task, system = group(mix(rows.item, rows.turn))[0], responses.side.system
        met = [
            meetings(task, *(first[system.equals(name)[first]] for name in two)) for two in matchups
        ]
        one, other = (np.concatenate([first[:0], *(x[side] for x in met)]) for side in (0, 1))
        keys = pair_keys(responses.keys[one], responses.keys[other])
        kept = distinct(keys)[1]
        kept = kept[np.argsort(one[kept], kind="stable")]
        return cls(responses, keys[kept], (one[kept], other[kept]))

    def __len__(self) -> int:
        return len(self.keys)

    def part(self, span: slice) -> Units:
        """It has codes of its own in `cell`."""
        return Units(self.responses, self.keys[span], tuple(at[span] for at in self.places))

    def find(self, keys: Keys) -> Ints:
        """Each key's unit; negative if there is none."""
        near = where_in(self.keys, keys)
        return look_up(self.keys[near], near, keys)

    @cached_property
    def cell(self) -> Ints:
        """A code for each system, or for each two that meet."""
        system = self.responses.side.system
        if len(system.names) == 1:
            return constant(0, len(self), np.intp)
        one, other = (system.codes[self.places[side]].astype(np.int64) for side in (0, -1))
        if len(self.places) == 1:
            return one
        return group(np.minimum(one, other) * len(system.names) + np.maximum(one, other))[0]

    @cached_property
    def cells(self) -> int:
        """How many there are."""
        return 1 if is_constant(self.cell) else int(np.count_nonzero(np.bincount(self.cell)))

    def weights(self, tasks_among: Bools | None = None) -> tuple[Floats, Floats]:
        """Each one's, and that of its lightest row.

        With `tasks_among`, the mean of those that answer its task, since they are drawn together.
        """
        if self.responses.weights is None:
            return (constant(1, len(self), np.float64),) * 2
        places = self.places if self.responses.rows.pointwise else self.places[:1]
        task = None if tasks_among is None else group(self.task)[0]

        def mean(of_rows: Floats) -> Floats:
            own: Floats = of_rows.take(places[0], mode="wrap")
            own = (own + of_rows[places[1]]) / 2 if places[1:] else own
            if task is None or tasks_among is None:
                return own
            answers = np.maximum(np.bincount(task, tasks_among), 1)
            return np.where(
                tasks_among, (np.bincount(task, own * tasks_among) / answers)[task], own
            )

        weight, lightest = self.responses.weights
        return (mean(weight),) * 2 if lightest is weight else (mean(weight), mean(lightest))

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
        system, scores = side.system.codes[at], self.responses.mean_scores[at]
        found[among] = identical(task, system == system[:1], side.text[at], scores)[:count]
        return found

    def shared(self, among: Bools) -> Bools:
        """Which of these responses, all of two systems, have a task that both answered."""
        task, _ = group(self.task)
        first = among & (self.cell == self.cell[among][:1])
        answers = (np.bincount(task, side) > 0 for side in (first, among & ~first))
        return np.asarray(among & np.logical_and(*answers)[task])
