"""What the labelling so far hands on: a page or a sheet that is replaced, or a file of votes."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from judgebias.model.votes import (
    PASS_OR_FAIL,
    UNDONE,
    VOTES_VERSION,
    EarlierPage,
    PageSettings,
    Votes,
)
from judgebias.read.votes import vote_rows, votes_in
from judgebias.report.html.labelling import earlier_page
from judgebias.table.votes.responses import JudgedResponses
from judgebias.workflow.loading import Loaded

_FEWEST_TO_TELL = 10
"""So many responses of one system alone, or of one pair of systems, were not drawn by chance."""


def from_page(
    path: Path, loaded: Loaded, compared: Collection[str], names: Collection[str]
) -> EarlierPage | None:
    """None unless it asked about responses that the table has."""
    text = path.read_bytes().decode(errors="replace") if path.is_file() else ""
    if (page := earlier_page(text, compared, names)) is None:
        return None
    if not (shared := _systems_of(page.keys, loaded, page.single)):
        return None
    drawn, size = sorted(set(shared.values())), 1 if page.single else 2
    is_told = page.version >= 3 or len(shared) < _FEWEST_TO_TELL * size
    if not is_told and len(drawn) == size < len(names):  # An older page does not record them.
        system, baseline = drawn[0], None if page.single else drawn[1]
        page = replace(page, settings=replace(page.settings, system=system, baseline=baseline))
    return page


def from_sheet(path: Path, loaded: Loaded) -> EarlierPage | None:
    """No one has written in it, but a copy of it may have been sent out."""
    rows = vote_rows(path) if path.is_file() else None
    marked = (row | {"grade" if "grade" in row else "better": UNDONE} for row in rows or ())
    return from_votes(votes_in(marked, str(path)), loaded)


def from_votes(votes: Votes, loaded: Loaded) -> EarlierPage | None:
    """The last draw from this table or, without any, from one that shares responses with it."""
    if not votes:
        return None
    single = len(votes[0].keys) == 1
    tables = {JudgedResponses.of(one, single=single).fingerprint() for one in loaded.tables}
    shared = _systems_of({vote.keys[0] for vote in votes}, loaded, single)
    near = [vote for vote in votes if vote.table in tables]
    if not (near := near or [vote for vote in votes if vote.keys[0] in shared]):
        return None
    last = near[-1]
    scales = {vote.scale for vote in near}
    scale = last.scale if last.scale == PASS_OR_FAIL else last.scale.replace(" to ", "-")
    near = [vote for vote in near if vote.draw == last.draw]
    return EarlierPage(
        settings=PageSettings(
            seed=last.draw.seed, scale=scale if single and len(scales) == 1 else None
        ),
        tables=tuple({vote.table for vote in near}),
        single=single,
        keys=frozenset(key for vote in near for key in vote.keys),
        draw=last.draw,
        version=VOTES_VERSION if last.stratum else 2,
    )


def systems_asked(earlier: EarlierPage, loaded: Loaded) -> set[str]:
    return set(_systems_of(earlier.keys, loaded, earlier.single).values())


def _systems_of(keys: Collection[str], loaded: Loaded, single: bool) -> dict[str, str]:
    """Whose response each key is, of those that the table has."""
    found: dict[str, str] = {}
    for table in loaded.tables:
        places = JudgedResponses.of(table, single=single).places(keys)
        found |= {key: place.system for key, place in places.items()}
    return found
