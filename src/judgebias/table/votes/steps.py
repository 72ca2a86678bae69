"""What led up to a response: tool calls, their results and earlier answers.

A response's key holds only its last text, and an agent may end on "Done." whatever it did. So a
vote also holds a digest of those steps, and does not count where they have changed.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b

from judgebias.model.votes import Place, Vote, Votes
from judgebias.table.verdict_table import Record, Table
from judgebias.table.votes.responses import JudgedResponses

_STEPS = ("assistant", "tool call", "tool result")


def steps_of(places: Iterable[Place], records: Mapping[int, Record]) -> str:
    """Empty without any. It goes by each message's words, since a format may reorder JSON keys."""
    sides = []
    for place in sorted(places, key=lambda place: place.key):
        talks = records[place.origin].conversations or ((),)
        before = talks[-1 if place.role == "response_b" else 0][:-1]
        words = (sorted(re.findall(r"\w+", one.text)) for one in before if one.role in _STEPS)
        sides.append(list(filter(None, words)))
    return _digest(sides, 4) if any(sides) else ""


def on_these_steps(
    votes: Votes, tables: Sequence[Table], read: Callable[[Sequence[int]], Iterable[Record]]
) -> Votes:
    """Those that were cast on other steps become votes of another table, on other responses."""
    checked = {vote.keys for vote in votes if vote.steps}
    if not checked:
        return votes
    places: dict[str, Place] = {}
    for table in tables:
        responses = JudgedResponses.of(table, single=len(votes[0].keys) == 1)
        places |= responses.places(key for each in checked for key in each)
    records = {one.origin: one for one in read(sorted({x.origin for x in places.values()}))}
    now = {
        each: steps_of((places[key] for key in each), records)
        for each in checked
        if all(key in places for key in each)
    }
    return tuple(vote if vote.fits(now.get(vote.keys, "")) else _apart(vote) for vote in votes)


def _apart(vote: Vote) -> Vote:
    keys = tuple(f"k{_digest((key, vote.steps), 8)}" for key in vote.keys)
    return replace(vote, keys=keys, table=vote.table + vote.steps)


def _digest(value: object, size: int) -> str:
    return blake2b(ascii(value).encode(), digest_size=size).hexdigest()
