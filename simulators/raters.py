"""Raters who vote on a draw as the table's own labels say, and tables with fewer labels."""

from dataclasses import replace

import numpy as np

from judgebias.model.votes import PASS_OR_FAIL, Time, Vote
from judgebias.table.votes.matching import votes_by_table
from judgebias.table.votes.responses import JudgedResponses


def votes_on(sample, table):
    """A vote on each of the sample's responses or pairs. `table` has a label on every row."""
    row_of = np.argsort(table.origin)
    votes = []
    for unit in sample.units:
        first = unit.places[0]
        label = table.human[row_of[np.searchsorted(table.origin, first.origin, sorter=row_of)]]
        votes.append(
            Vote(
                table=sample.tables[0],
                rater="rater",
                keys=tuple(place.key for place in unit.places),
                criterion=table.reading.metric,
                value=1 - label if first.role == "response_b" else label,
                scale=PASS_OR_FAIL if table.pointwise else "",
                time=Time(),
                draw=sample.draw,
                stratum=unit.stratum,
                weight=unit.weight,
                file="votes.csv",
                row=len(votes) + 1,
            )
        )
    return tuple(votes)


def voted(table, votes):
    """The table without its own labels, and the votes as its reference."""
    blank = labelled_on(table, np.zeros(len(table), dtype=bool))
    (found,) = votes_by_table([blank], [blank], votes, [])
    return found.table, found.reference


def labelled_on(table, rows):
    return replace(table, human=np.where(rows, table.human, np.nan), raters={})


def some_of(table, system, count, rng):
    """The rows of so many random responses of one system, or of so many pairs."""
    keys = JudgedResponses.of(table).keys[: len(table)]
    own = np.unique(keys[table.a.system.equals(system)] if system else keys)
    return np.isin(keys, rng.choice(own, min(count, len(own)), replace=False))


def resampled(table, rng):
    """As many items, drawn with replacement, each as a new one."""
    _, item = np.unique(table.item, return_inverse=True)
    copies = np.bincount(
        rng.integers(item.max() + 1, size=item.max() + 1), minlength=item.max() + 1
    )
    rows = np.repeat(np.arange(len(table)), copies[item])
    copy = np.arange(len(rows)) - np.searchsorted(rows, rows)
    new_item = (np.cumsum(copies) - copies)[item[rows]] + copy
    return replace(table.take(rows), item=new_item.astype(np.uint64), origin=np.arange(len(rows)))


def sampled_traffic(table, rng, heavy=1):
    """New grades and weights on the rows, whose sessions are runs of 20, and people's true rate.

    A session is good or poor. Rows with the judge's verdict `heavy` weigh 8 to 20, others 1 to 4.
    """
    size = len(table)
    chance = np.repeat(rng.choice([0.35, 0.85], size // 20), 20)
    human = 1.0 * (rng.random(size) < chance)
    score = 1.0 * (rng.random(size) < np.where(human, 0.9, 0.3))
    weight = 1.0 * np.where(score == heavy, rng.integers(8, 21, size), rng.integers(1, 5, size))
    is_heavy = np.array([0.9, 0.3]) if heavy else np.array([0.1, 0.7])
    mass = np.array([0.6, 0.4]) * (2.5 + 11.5 * is_heavy)
    cluster = (np.arange(size) // 20 + 1).astype(np.uint64)
    call = replace(table.call, value=score)
    return replace(table, human=human, call=call, weight=weight, cluster=cluster), mass[
        0
    ] / mass.sum()
