"""An API's answer in pages, each of which points to the next with a cursor."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Page(NamedTuple):
    cursor: object
    """None on the last page."""
    kinds: frozenset[object]
    """What its rows are of. That is all that tells one query's pages from another's."""


def lack_their_end(pages: Iterable[Page]) -> bool:
    """Whether some page points on, and no last page goes with it."""
    every = list(pages)
    ends = [page.kinds for page in every if not page.cursor]
    if frozenset() in ends:
        return False
    reached = frozenset().union(*ends)
    waiting = [page.kinds for page in every if page.cursor]
    while linked := [kinds for kinds in waiting if kinds & reached]:
        reached = reached.union(*linked)
        waiting = [kinds for kinds in waiting if kinds not in linked]
    return bool(waiting)
