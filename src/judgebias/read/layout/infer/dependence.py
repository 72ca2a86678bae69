"""Unused columns which say that rows do not count alike, or are not independent."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from judgebias.model.notices import Notice
from judgebias.model.phrases import listing
from judgebias.read.doubts import ignoring
from judgebias.read.layout.rows import Rows
from judgebias.read.layout.sample import Sample
from judgebias.read.names import words
from judgebias.read.open import cells
from judgebias.read.quoting import quoted

_WEIGHT = re.compile(
    r"(?:.* )?(?:(?:sampl\w+|survey|row|item|case|design|importance|traffic) ?(?:weights?|wt)|"
    r"(?:sampling|inclusion|selection) (?:prob|probability|rate))|weights?|ipw"
)
_CLUSTER = re.compile(
    r"(?:.* )?(?:session|conversation|conv|thread|chat|dialog(?:ue)?|user|customer) ?(?:uu)?id|"
    r"session|thread"
)
_APART = ("system", "system_a", "system_b", "judge", "metric")
"""What has a figure of its own, so that a column which follows it changes nothing."""
_ITEM = (("item",), ("prompt",), ("response",), ("response_a", "response_b"))


def weights_and_clusters(sample: Sample, rows: Rows, unused: Sequence[str]) -> Iterator[Notice]:
    """`rows` are the sample's own, before any row is made into several."""
    apart = [cells.text(rows.roles[role]) for role in _APART if role in rows.roles]
    item = next((roles for roles in _ITEM if rows.roles.keys() >= {*roles}), ())
    texts = [cells.text(rows.roles[role]) for role in item]
    key = f"hash({', '.join(texts)})" if texts else "row_number() OVER ()"
    weights = [n for n in unused if _is_named(n, _WEIGHT) and _varies(sample, n, apart)]
    clusters = [n for n in unused if _is_named(n, _CLUSTER) and _varies(sample, n, apart, key)]
    if weights:
        yield Notice(
            "unused_column",
            f"{sample.scan.name}: no use was made of {listing(map(quoted, weights))}. If that says "
            "how many rows each one stands for, these figures hold for the table, and not for what "
            "it was drawn from.",
            ignoring("every row is to count alike", *weights),
        )
    if clusters:
        yield Notice(
            "unused_column",
            f"{sample.scan.name}: items share {listing(map(quoted, clusters))}, but count as "
            "independent. If such items tend to fare alike, intervals are too narrow.",
            ignoring("the items are to count as independent", *clusters),
        )


def may_be_either(name: str) -> bool:
    return _is_named(name, _WEIGHT) or _is_named(name, _CLUSTER)


def _is_named(name: str, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.fullmatch(" ".join(words(name.rpartition(".")[2]))))


def _varies(sample: Sample, name: str, apart: list[str], item: str = "") -> bool:
    """Whether it has several values within a system or metric, and if asked, one for two items."""
    scan, cell = sample.scan, cells.text(sample.column(name))
    cell = f"nullif(trim({cell}), '')" if item else f"coalesce(TRY_CAST({cell} AS DOUBLE), 1)"
    # The first rows can show that it does. Sorted or shuffled, they cannot show that it does not.
    first_rows, all_rows = f"LIMIT {sample.MOST_ROWS}", ""
    limits = [first_rows] if sample.is_whole else [first_rows, all_rows]
    for limit in limits:
        [(groups, in_groups, values, with_items)] = scan.space.rows(
            f"""SELECT count(DISTINCT part), count(DISTINCT hash(part, cell)),
                count(DISTINCT hash(cell)), count(DISTINCT hash(cell, item))
            FROM (SELECT {cell} AS cell, hash({", ".join(apart) or 1}) AS part, {item or 1} AS item
                FROM (FROM {scan.relation} {limit})) WHERE cell NOTNULL"""
        )
        if in_groups > groups and (not item or with_items > values):
            return True
    return False
