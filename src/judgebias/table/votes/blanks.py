"""Pairs and responses that show a rater nothing, so that a vote on one can only be a guess."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from judgebias.model.votes import Place, Votes
from judgebias.table.verdict_table import Record, Table
from judgebias.table.votes.notices import vote_on_nothing
from judgebias.table.votes.responses import JudgedResponses


def shows_nothing(places: Iterable[Place], records: Mapping[int, Record]) -> bool:
    """An empty answer can be graded beside its prompt, or beside the other of a pair."""
    for place in places:
        row = records[place.origin]
        said = (one.text for talk in row.conversations for one in talk if one.role != "system")
        if any(
            text and text.strip() for text in (*map(row.roles.get, ("prompt", place.role)), *said)
        ):
            return False
    return True


def refuse_guesses(
    votes: Votes, tables: Sequence[Table], read: Callable[[Sequence[int]], Iterable[Record]]
) -> None:
    """`label` draws no such rows, but earlier releases did."""
    places: dict[str, Place] = {}
    for table in tables:
        if (empty := (table.a.text == 0) | ((table.b or table.a).text == 0)).any():
            responses = JudgedResponses.of(table.take(empty), single=len(votes[0].keys) == 1)
            places |= responses.places(key for vote in votes for key in vote.keys)
    doubted = [x for x in votes if x.value is not None and all(key in places for key in x.keys)]
    if not doubted:
        return
    records = {one.origin: one for one in read(sorted({x.origin for x in places.values()}))}
    for vote in doubted:
        own = [places[key] for key in vote.keys]
        # A table may have lost its column of prompts since the raters saw it.
        is_sure = vote.stratum is None or "prompt" in records[own[0].origin].names
        if is_sure and shows_nothing(own, records):
            raise vote_on_nothing(vote)
